replicaCount: 2
image:
  repository: registry.example.org/payments-api
  tag: "1.0.0"
logLevel: info
gateway:
  url: https://sandbox.gateway.example.org
  timeout: 30s
  retries: 3
database:
  host: localhost
  poolSize: 20
  password: ""
resources:
  requests:
    cpu: 50m
    memory: 256Mi
  limits:
    memory: 512Mi
ingress:
  enabled: false
  host: ""
