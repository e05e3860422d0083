replicaCount: 1
logLevel: debug
gateway:
  timeout: 5s
database:
  host: payments.db.staging.example.org
  password: fake-password-for-staging
ingress:
  enabled: true
  host: pay.staging.example.org
