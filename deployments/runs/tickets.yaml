# The bundled example, retrained each night.
name: tickets
data: ../../examples/tickets.csv
schedule: 0 2 * * *
