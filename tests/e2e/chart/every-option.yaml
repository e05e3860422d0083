image:
  repository: registry.example.org:5000/helm-logbook
  tag: "0.10"
imagePullSecrets: [{name: registry}]
clusterName: prod
watchNamespaces: [shop, helm-logbook]
retain: 400d
logFormat: text
bindAddress: "::"
policy:
  rules:
    - namespace: shop
      ignore: ["*"]
      reason: The shop is closed.
sealingKey: {existingSecret: sealing, key: key}
persistence: {storageClass: fast, size: 10Gi, accessMode: ReadWriteOncePod}
web:
  token: {existingSecret: web, key: bearer}
  allowedHosts: [logbook.example.org]
  url: https://logbook.example.org/
serviceAccount:
  annotations: {example.org/team: sre}
serviceMonitor:
  enabled: true
  labels: {release: prometheus}
  interval: 15s
prometheusRule:
  enabled: true
  labels: {release: prometheus}
  alertLabels: {team: sre}
  disabled: [HelmUnreadKeys]
  runbookUrl: https://docs.example.org/alerts
dashboard:
  enabled: true
  annotations: {grafana_folder: Platform}
networkPolicy:
  enabled: true
  metricsFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  webFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}
  egress:
    - ports: [{port: 6443}]
resources:
  limits: {memory: 1Gi}
podLabels: {example.org/team: sre}
podAnnotations: {example.org/team: sre}
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: platform, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 1
        preference: {matchExpressions: [{key: spot, operator: DoesNotExist}]}
