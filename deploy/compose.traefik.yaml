# Routes DOMAIN to `web` through a Traefik that is already running. Add it to either other Compose file.
services:
  web:
    networks: [default, traefik]
    labels:
      traefik.enable: "true"
      traefik.docker.network: ${TRAEFIK_NETWORK:-traefik}
      traefik.http.routers.mentoring.rule: Host(`${DOMAIN:?}`)
      traefik.http.routers.mentoring.entrypoints: ${TRAEFIK_ENTRYPOINT:-websecure}
      traefik.http.routers.mentoring.tls.certresolver: ${TRAEFIK_RESOLVER:-letsencrypt}
      traefik.http.services.mentoring.loadbalancer.server.port: "8000"

networks:
  traefik:
    name: ${TRAEFIK_NETWORK:-traefik}
    external: true
