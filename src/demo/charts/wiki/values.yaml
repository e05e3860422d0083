image:
  repository: registry.example.org/wiki
  tag: latest
ingress:
  enabled: false
  host: wiki.local
sso:
  enabled: false
  issuerUrl: ""
  clientId: ""
