replicaCount: 4
gateway:
  url: https://gateway.example.org
  timeout: 5s
database:
  host: payments.db.example.org
  password: fake-password-for-the-demo-1
resources:
  requests:
    cpu: 500m
    memory: 1Gi
  limits:
    memory: 2Gi
ingress:
  enabled: true
  host: pay.example.org
