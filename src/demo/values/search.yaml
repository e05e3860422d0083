image:
  repository: registry.example.org/search
env:
  INDEX: products
resources:
  requests:
    memory: 2Gi
