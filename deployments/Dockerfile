# One image for the schedules, the Dask scheduler and its workers, as their versions must match.
# From the project's root: docker build -f deployments/Dockerfile -t wec .
FROM python:3.15-slim

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY wec wec
COPY flows flows
COPY tasks tasks
RUN pip install --no-cache-dir --only-binary :all: --constraint constraints.txt . \
    && useradd --create-home wec

USER wec
WORKDIR /home/wec
ENV DO_NOT_TRACK=1 PREFECT_SERVER_ANALYTICS_ENABLED=false
COPY --chown=wec examples examples
COPY --chown=wec deployments/runs deployments/runs

CMD ["wec", "schedule", "deployments/runs/tickets.yaml"]
