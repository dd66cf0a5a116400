# Labels new tickets with the current version of `tickets`.
flow: predict
model: tickets
data: ../../examples/new_tickets.csv
out: ../../labelled/tickets-{date}.csv
schedule: 0 6 * * *
