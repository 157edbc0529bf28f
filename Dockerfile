FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/facemash \
    && /opt/facemash/bin/pip install --no-cache-dir --constraint requirements.txt ".[postgres,redis,s3]"

FROM python:3.13-slim
COPY --from=build /opt/facemash /opt/facemash
# For the text in SVG files.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-liberation \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --no-create-home --home-dir /data facemash \
    && install -d -o facemash -g facemash -m 700 /data
ENV PATH=/opt/facemash/bin:$PATH FACEMASH_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=15s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
CMD ["facemash", "serve", "--host", "0.0.0.0", "--port", "8000"]
