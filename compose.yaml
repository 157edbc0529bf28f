# The full stack: nginx, two app replicas, PostgreSQL, Redis and an S3 store.
# It takes its secrets from a .env file beside this one; see docs/deployment.md.
name: facemash

services:
  nginx:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes:
      - ./deploy/nginx/nodes.compose.conf:/etc/nginx/conf.d/nodes.conf:ro
      - ./deploy/nginx/site.conf:/etc/nginx/conf.d/default.conf:ro
      - ${TLS_FOLDER:?name a folder with fullchain.pem and privkey.pem}:/etc/nginx/tls:ro
    depends_on:
      # nginx looks the replicas up only when it starts.
      app: { condition: service_healthy, restart: true }

  app:
    build: .
    restart: unless-stopped
    deploy: { replicas: 2 }
    stop_grace_period: 40s
    environment:
      FACEMASH_PUBLIC_URL: ${PUBLIC_URL:?set the address that visitors use}
      FACEMASH_TRUSTED_PROXIES: "1"
      FACEMASH_DATABASE_URL: postgresql://facemash:${POSTGRES_PASSWORD:?make a secret}@postgres/facemash
      FACEMASH_RATELIMIT_STORAGE_URL: redis://redis:6379
      FACEMASH_STORAGE_URL: s3://facemash/pictures
      AWS_ENDPOINT_URL: http://s3:8333
      AWS_REGION: us-east-1
      AWS_ACCESS_KEY_ID: facemash
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?make a secret}
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
      s3: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: facemash
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make a secret}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "facemash"]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It holds only rate limit counts, which need not survive a restart.
    command: ["redis-server", "--save", ""]

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port asks for keys, so the others stay on the container's loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=1024
      -volume.max=0 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: facemash
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?make a secret}
    volumes: ["pictures:/data"]
    healthcheck:
      # Also makes the bucket, the first time.
      test: >-
        wget -qO /dev/null http://127.0.0.1:8333/healthz &&
        { wget -qO /dev/null http://127.0.0.1:8888/buckets/facemash/ ||
        { echo s3.bucket.create -name facemash | weed shell -master=127.0.0.1:9333; false; }; }
      interval: 5s
      start_period: 90s

volumes:
  postgres:
  pictures:
