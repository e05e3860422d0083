replicaCount: 5
image:
  repository: registry.example.org/storefront
env:
  CDN_URL: https://cdn.example.org
  PAYMENTS_URL: https://pay.example.org
  SALE_BANNER: black-friday
nodeSelector:
  pool: web
resources:
  requests:
    cpu: 250m
    memory: 512Mi
