replicaCount: 1
image:
  repository: registry.example.org/placeholder
  tag: latest
env: {}
nodeSelector: {}
resources:
  requests:
    cpu: 50m
    memory: 128Mi
