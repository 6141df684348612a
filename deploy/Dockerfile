# From the top of the repository: docker build -f deploy/Dockerfile -t mentoring .
FROM python:3.11-slim-bookworm AS build
# Any of postgres, bullmq, sentry and apprise, comma-separated.
ARG EXTRAS=sentry,apprise
WORKDIR /source
COPY . .
RUN python -m venv /opt/mentoring \
    && /opt/mentoring/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.11-slim-bookworm
# A new named volume takes its owner from this folder.
RUN useradd --uid 10001 --user-group --no-create-home mentoring \
    && install -d -o mentoring -g mentoring -m 700 /data
COPY --from=build /opt/mentoring /opt/mentoring
ENV PATH=/opt/mentoring/bin:$PATH MENTORING_DATA_DIR=/data
# A number, because Kubernetes cannot tell that a name is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
# Not /health: a proxy takes an unhealthy container out, and a late heartbeat must not take the site down.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/live')"]
CMD ["mentoring", "serve", "--host", "0.0.0.0", "--port", "8000"]
