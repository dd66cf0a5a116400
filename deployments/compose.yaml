# Prefect with PostgreSQL, a Dask cluster, an S3 server and the schedules, on one machine.
# Put the four secrets below into deployments/.env, then: docker compose up --build
name: wec

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?Set S3_ACCESS_KEY}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?Set S3_SECRET_KEY}

x-s3-client: &s3-client
  <<: *s3-keys
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"

x-wec: &wec
  build:
    context: ..
    dockerfile: deployments/Dockerfile
  restart: unless-stopped

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, with letters and digits only}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --username, prefect, --host, 127.0.0.1]
      interval: 5s
      retries: 20

  prefect:
    <<: *wec
    command: [prefect, server, start, --host, 0.0.0.0]
    environment:
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres/prefect
      PREFECT_SERVER_API_AUTH_STRING: ${PREFECT_AUTH:?Set PREFECT_AUTH to user:password}
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/wec/ui
    ports:
      - 127.0.0.1:4200:4200
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:4200/api/health').raise_for_status()"]
      interval: 5s
      retries: 30

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port asks for keys, so the other ports stay inside this container.
    command: [server, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0, -master.telemetry=false]
    environment: *s3-keys
    ports:
      - 127.0.0.1:8333:8333
    volumes:
      - s3:/data

  bucket:
    <<: *wec
    restart: on-failure
    command: [python, -c, "import s3fs; s3fs.S3FileSystem().makedirs('wec', exist_ok=True)"]
    environment: *s3-client
    depends_on: [s3]

  # A Dask scheduler runs the code of anyone who reaches it, so it publishes no port.
  scheduler:
    <<: *wec
    command: [dask, scheduler, --no-dashboard]

  # Dask spills, pauses and restarts a worker as it nears its limit, before the kernel kills it.
  worker:
    <<: *wec
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --memory-limit, "${WORKER_MEMORY_GB:-4}GiB", --no-dashboard]
    environment: *s3-client
    depends_on: [scheduler]
    deploy:
      replicas: 2
      resources:
        limits:
          memory: ${WORKER_MEMORY_GB:-4}g

  schedules:
    <<: *wec
    environment:
      <<: *s3-client
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: ${PREFECT_AUTH:?Set PREFECT_AUTH to user:password}
      WEC_STORE: s3://wec/store
      WEC_CLUSTER: tcp://scheduler:8786
    depends_on:
      prefect: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}
      worker: {condition: service_started}

volumes:
  postgres:
  s3:
