# Routes DOMAIN to `web` through a Traefik that is already running. Add it to either other Compose file.
services:
  web:
    networks: [default, traefik]
    # Traefik drops a router that two installs define differently, so each names its own. This is a list
    # because Compose fills in variables in values only.
    labels:
      - traefik.enable=true
      - traefik.docker.network=${TRAEFIK_NETWORK:-traefik}
      - traefik.http.routers.${COMPOSE_PROJECT_NAME}-web.rule=Host(`${DOMAIN:?}`)
      - traefik.http.routers.${COMPOSE_PROJECT_NAME}-web.entrypoints=${TRAEFIK_ENTRYPOINT:-websecure}
      - traefik.http.routers.${COMPOSE_PROJECT_NAME}-web.tls.certresolver=${TRAEFIK_RESOLVER:-letsencrypt}
      - traefik.http.services.${COMPOSE_PROJECT_NAME}-web.loadbalancer.server.port=8000

networks:
  traefik:
    name: ${TRAEFIK_NETWORK:-traefik}
    external: true
