image:
  # The chart of a release names that release's image. From a clone, build one as in docs/install.md and name it here.
  repository: helm-logbook
  # Empty for the chart's appVersion. Quote it: YAML reads 1.10 as 1.1.
  tag: ""
  # sha256:…, which takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The cluster's name in findings and in the kube_cluster label. History is kept under it, so choose it once.
clusterName: in-cluster
# Empty for the whole cluster, with a ClusterRole. Otherwise each namespace gets a Role.
watchNamespaces: []
# How long to keep history, such as 400d. Empty for ever.
retain: ""
# text or json.
logFormat: json
# "::" in a cluster whose pods have IPv6 addresses.
bindAddress: "0.0.0.0"

# The policy file. Changing it restarts the pod.
policy:
  rules: []
  # - namespace: "preview-*"
  #   ignore: ["*"]
  #   reason: Previews are thrown away.
  # Who may do what on a fleet's server, which has no cluster to ask:
  # access:
  #   - {groups: [payments], namespace: "pay-*", verbs: [get, acknowledge]}

# The key that seals the database. Without existingSecret the chart makes one, which outlives the release.
# Argo CD and `helm template` cannot look up the key of an earlier run, so they need existingSecret.
sealingKey:
  existingSecret: ""
  key: logbook.key

# The volume outlives the release. SQLite needs a block device or a local disk, not NFS.
persistence:
  existingClaim: ""
  # Empty for the cluster's default class.
  storageClass: ""
  size: 5Gi
  # ReadWriteOncePod needs Kubernetes 1.32: before that, such a volume gets no fsGroup and the pod cannot write to it.
  accessMode: ReadWriteOnce

# The fleet's archive on PostgreSQL: docs/fleet.md.
archive:
  # A Secret with the archive's URL. With one, the daemon also publishes there.
  existingSecret: ""
  urlKey: url
  # Empty if the password is in the URL, or none is needed.
  passwordKey: password
  # The authority of PostgreSQL's certificate. Empty to trust those of the image.
  caKey: ""
  # Answer from the archive instead of recording: no volume, no key and no access to Secrets. `retain` is then the archive's.
  serve: false
  replicas: 2

# The web page and the API. Without a token they listen on loopback, for `kubectl port-forward`.
web:
  token:
    existingSecret: ""
    key: token
  # Host names under which they are reached, such as that of your Ingress.
  allowedHosts: []
  # Where the links in alerts and on the dashboard lead.
  url: http://127.0.0.1:9731

# Who says who a caller is: docs/security.md. With kubernetes or oidc, Roles decide who sees which namespace.
auth:
  # token, kubernetes or oidc.
  mode: token
  oidc:
    issuer: ""
    clientId: ""
    # Without one, the client is public.
    clientSecret:
      existingSecret: ""
      key: client-secret
    # The authority of the provider's certificate. Without it, those of the image are trusted.
    ca:
      existingSecret: ""
      key: ca.crt
    scopes: [email, profile]
    userClaim: email
    groupsClaim: groups
    # What your bindings put before the names, such as "oidc:".
    userPrefix: ""
    groupsPrefix: ""

# The admission webhook that records who deployed, and warns of or refuses an upgrade that would page: docs/prevention.md.
guard:
  enabled: false
  # record, warn or deny. A rule of the policy may set another with `guard`.
  mode: warn
  # The pod's port. Without a firewall rule, the control plane of a private GKE cluster reaches only 443 and 10250.
  port: 10250
  # The API server does not call it for these, nor for the release's own namespace.
  exemptNamespaces: []
  # Without cert-manager, the chart makes a certificate that lasts ten years.
  certManager:
    enabled: false
    # Such as {kind: ClusterIssuer, name: internal}. Empty for a self-signed Issuer.
    issuerRef: {}
  # The authority of the API server's client certificate. Without it, any client that reaches the port is answered.
  clientCa:
    existingSecret: ""
    key: ca.crt

rbac:
  create: true
  # Which of get, acknowledge and reveal come with the ClusterRoles edit and admin, unless auth.mode is token.
  aggregate: []
serviceAccount:
  create: true
  # Empty for the Deployment's name.
  name: ""
  annotations: {}

# These two need the Prometheus Operator. Their labels are those that your Prometheus selects by, such as
# `release: kube-prometheus-stack`.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
  # Added to every alert.
  alertLabels: {}
  # Names of alerts to leave out.
  disabled: []
  # Where you publish docs/alerts.md. Each alert then has a runbook_url.
  runbookUrl: ""

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

networkPolicy:
  enabled: false
  # The peers that may reach each port. Empty for anyone, as in a NetworkPolicy.
  metricsFrom: []
  webFrom: []
  # The API server's addresses, as ipBlock peers.
  guardFrom: []
  # Egress rules; the daemon needs the API server, and the archive if it has one. Empty leaves egress open.
  egress: []

resources:
  requests:
    cpu: 20m
    memory: 128Mi
  limits:
    memory: 512Mi

# With securityContext, this meets the restricted Pod Security Standard.
# On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  # "Always" would open the database to the group at each start.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

fullnameOverride: ""
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
