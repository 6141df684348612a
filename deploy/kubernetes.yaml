# Web replicas and workers, for a PostgreSQL, a Redis and an ingress that you already have.
# It needs an image built with EXTRAS=postgres,bullmq and a Secret named mentoring: see docs/platform/deploying.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mentoring-web
spec:
  replicas: 2
  selector:
    matchLabels: {app: mentoring-web}
  template:
    metadata:
      labels: {app: mentoring-web}
    spec:
      terminationGracePeriodSeconds: 45
      # Otherwise the Service below would add MENTORING_* variables of its own.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true}
      containers:
        - name: web
          image: mentoring:0.1.0
          envFrom: [{secretRef: {name: mentoring}}]
          env:
            - {name: MENTORING_TRUSTED_PROXIES, value: "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7"}
          ports: [{name: http, containerPort: 8000}]
          # Not /health: restarting every replica would not bring a database back.
          startupProbe: {httpGet: {path: /health/live, port: http}, periodSeconds: 2, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /health/live, port: http}, timeoutSeconds: 5}
          # Requests go on arriving until the ingress has learnt that the pod is leaving.
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mentoring-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: mentoring-worker}
  template:
    metadata:
      labels: {app: mentoring-worker}
    spec:
      terminationGracePeriodSeconds: 45
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true}
      # Only workers wait for this, so that the site can still be deployed while Redis is down.
      initContainers:
        - name: sync
          image: mentoring:0.1.0
          command: [mentoring, sync]
          envFrom: [{secretRef: {name: mentoring}}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      containers:
        - name: worker
          image: mentoring:0.1.0
          command: [mentoring, worker]
          envFrom: [{secretRef: {name: mentoring}}]
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata:
  name: mentoring
spec:
  selector: {app: mentoring-web}
  ports: [{name: http, port: 80, targetPort: http}]
