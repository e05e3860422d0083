ingress:
  enabled: true
  host: wiki.example.org
sso:
  enabled: true
  issuerUrl: https://login.example.org
  clientId: staff-wiki
