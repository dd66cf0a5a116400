# Deployments for a process work pool whose workers have wec installed. From the project's root:
#
#   prefect work-pool create wec --type process
#   prefect deploy --all --prefect-file deployments/prefect.yaml
#   prefect worker start --pool wec
#
# Runs start in the folder from which you deploy. Relative paths and the store .wec lie there.
name: wec

pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ $PWD }}"

deployments:
  - name: tickets
    entrypoint: wec.cli.entrypoints.train
    work_pool:
      name: wec
    parameters:
      name: tickets
      data: examples/tickets.csv
    schedules:
      - cron: 0 2 * * *

  - name: label-tickets
    entrypoint: wec.cli.entrypoints.predict
    work_pool:
      name: wec
    parameters:
      model: tickets
      data: examples/new_tickets.csv
      out: labelled/tickets-{date}.csv
    schedules:
      - cron: 0 6 * * *
