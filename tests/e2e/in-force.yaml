# Values that stop being in force although no key went, and edits that must not page.
# scenarios.yaml describes the form. Its charts and files are used here too, so a name may stand in only one of the two.
# A chart's replacements are made in no set order, so none may depend on the result of another.

charts:
  generated: # makes up a password when none is given
    ".Values.database.password | b64enc": ".Values.database.password | default (randAlphaNum 20) | b64enc"
  stateful1: # a StatefulSet with a volume, by default
    "env: []": "env: []\nstateful:\n  enabled: true"
    "kind: Deployment": 'kind: {{ ternary "StatefulSet" "Deployment" .Values.stateful.enabled }}'
    "# probes": |-
      # volumes
      {{- if .Values.stateful.enabled }}
        serviceName: {{ .Release.Name }}
        volumeClaimTemplates:
          - metadata: {name: data}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      {{- end }}
  stateful2: # another switch, whose default is a Deployment
    "version: 1.0.0\ndependencies": "version: 2.0.0\ndependencies"
    "env: []": "env: []\nworkload: Deployment"
    "kind: Deployment": "kind: {{ .Values.workload }}"
    "# probes": |-
      # volumes
      {{- if eq .Values.workload "StatefulSet" }}
        serviceName: {{ .Release.Name }}
        volumeClaimTemplates:
          - metadata: {name: data}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      {{- end }}
  edge1: # an optional proxy
    "env: []": "env: []\nedge:\n  enabled: false\n  replicas: 1"
    "# probes": |-
      # proxy
      {{- if .Values.edge.enabled }}
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: {{ .Release.Name }}-edge}
      spec:
        replicas: {{ .Values.edge.replicas }}
        selector: {matchLabels: {app: edge}}
        template:
          metadata: {labels: {app: edge}}
          spec: {containers: [{name: edge, image: example.org/edge}]}
      ---
      apiVersion: v1
      kind: Service
      metadata: {name: {{ .Release.Name }}-edge}
      spec: {selector: {app: edge}, ports: [{port: 443}]}
      {{- end }}
  edge2: # the proxy and its keys are gone
    "version: 1.0.0\ndependencies": "version: 2.0.0\ndependencies"
  sub1: # the subchart has a volume unless `persistence.enabled` is false
    "policy: lru": "policy: lru\npersistence:\n  enabled: true"
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-cache": |-
      {{- if .Values.persistence.enabled }}
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: {{ .Release.Name }}-cache}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      ---
      {{- end }}
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: {{ .Release.Name }}-cache
  sub2: # its next major version moves that switch under `leader`
    "version: 1.0.0": "version: 2.0.0"
    "policy: lru": "policy: lru\nleader:\n  persistence:\n    enabled: true"
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-cache": |-
      {{- if .Values.leader.persistence.enabled }}
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: {{ .Release.Name }}-cache}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      ---
      {{- end }}
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: {{ .Release.Name }}-cache
  zero: # `default` takes 0 for unset
    "{{ .Values.replicaCount }}": "{{ .Values.replicaCount | default 1 }}"
  dead-key: # offers `storage`, which no template reads
    "env: []": "env: []\nstorage:\n  enabled: false\n  size: 1Gi"
  library: # the subchart has a section `server`, and the parent hands `.` to a helper of a dependency, as charts on a library chart do
    "policy: lru": "policy: lru\nserver:\n  service:\n    type: LoadBalancer"
    "  TTL:": "  EXPOSE: {{ .Values.server.service.type | quote }}\n  TTL:"
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-cache": "{{- define \"shared.name\" }}{{ .Release.Name }}{{ end }}\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-cache"
    "kind: Deployment\nmetadata:\n  name: {{ .Release.Name }}": "kind: Deployment\nmetadata:\n  name: {{ include \"shared.name\" . }}"
  alerting: # renders a list of receivers whole into a Secret, as Alertmanager's chart does
    "env: []": "env: []\nalerting:\n  receivers:\n    - name: nobody"
    "  LICENSE:": "  alertmanager.yaml: {{ toYaml .Values.alerting | b64enc | quote }}\n  LICENSE:"
  ingress: # an optional Ingress, and a setting for the address that it serves
    "env: []": "env: []\nexternalUrl: ''\ningress:\n  enabled: false\n  className: ''\n  host: chart.example.org\n  tlsSecret: ''"
    "  COUNTRY:": "  EXTERNAL_URL: {{ .Values.externalUrl | quote }}\n  COUNTRY:"
    "# probes": |-
      # ingress
      {{- if .Values.ingress.enabled }}
      ---
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: {{ .Release.Name }}}
      spec:
        ingressClassName: {{ .Values.ingress.className }}
        tls: [{hosts: [{{ .Values.ingress.host }}], secretName: {{ .Values.ingress.tlsSecret }}}]
        rules: [{host: {{ .Values.ingress.host }}}]
      {{- end }}
  patch: # the next version, with the same defaults
    "version: 1.0.0\ndependencies": "version: 1.0.1\ndependencies"
  all-in-a-secret: # copies all of its values into one Secret, as JupyterHub's chart does, and each setting also as an entry
    "LICENSE:": |-
      values.yaml: {{ toYaml .Values | b64enc | quote }}
        {{- range $name, $value := .Values.config }}
        config.{{ $name }}: {{ toString $value | b64enc | quote }}
        {{- end }}
        LICENSE:

files:
  edge.yaml: "edge: {enabled: true, replicas: 3}"
  unnested.yaml: "server: {service: {type: ClusterIP}}"
  no-cache-volume.yaml: "cache: {persistence: {enabled: false}}"
  staging.yaml: |
    replicaCount: 1
    image: {tag: "1.5.0-rc1"}
    config: {profile: test, gatewayUrl: "https://pay.test.example.org", gatewayTimeout: 9s}
    resources: {requests: {cpu: 100m, memory: 300Mi}, limits: {memory: 600Mi}}
    podAnnotations: {example.org/team: payments}
    cache: {ttl: 1}
  storage.yaml: "storage: {enabled: true, size: 20Gi}"
  old.yaml: |
    replicaCount: 3
    image: {tag: "1.1.0"}
    config: {profile: prod, gatewayUrl: "https://old-pay.example.org", gatewayTimeout: 4s}
    resources: {requests: {cpu: 200m, memory: 512Mi}, limits: {memory: 1Gi}}
    podAnnotations: {example.org/team: payments}
    cache: {ttl: 5}
  bigger.yaml: |
    replicaCount: 8
    resources: {requests: {cpu: "1", memory: 2Gi}, limits: {memory: 4Gi}}
  env-with-token.yaml: |
    env: [{name: POOL, value: "20"}, {name: MODE, value: live}, {name: TRACING_TOKEN, value: tok-5d1e77a0c2}, {name: ZONE, value: a}]
  prod-slipped.yaml: |
    replicaCount: 6
    image:
      tag: "1.4.0"
      config: {profile: prod, gatewayUrl: "https://pay.example.org", gatewayTimeout: 2s}
    resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 2Gi}}
    podAnnotations: {example.org/team: payments}
    cache: {ttl: 5}
  three-receivers.yaml: |
    alerting:
      receivers:
        - {name: on-call, pagerduty_configs: [{routing_key: 4f0a9c17e2b85d36}]}
        - name: retired-team
          webhook_configs:
            - url: https://hooks.example.org/services/T0/B0/9d2c61f7a0b3
              http_config: {bearer_token: tok-83c0f5e1b9}
        - {name: tickets, email_configs: [{to: tickets@example.org}]}
  two-receivers.yaml: |
    alerting:
      receivers:
        - {name: on-call, pagerduty_configs: [{routing_key: 4f0a9c17e2b85d36}]}
        - {name: tickets, email_configs: [{to: tickets@example.org}]}
  exposed.yaml: |
    replicaCount: 3
    config: {profile: prod}
    resources: {limits: {memory: 2Gi}}
    externalUrl: https://app.example.org
    ingress: {enabled: true, className: nginx, host: app.example.org, tlsSecret: app-tls}
  internal.yaml: |
    replicaCount: 3
    config: {profile: prod}
    resources: {limits: {memory: 2Gi}}
  four-overrides.yaml: |
    replicaCount: 3
    config: {profile: prod}
    image: {tag: "0.9.7"}
    resources: {limits: {memory: 2Gi}}
  two-overrides.yaml: |
    replicaCount: 3
    config: {profile: prod}
  unfilled.yaml: 'config: {gatewayUrl: "https://${GATEWAY_HOST}"}'
  country.yaml: "config: {country: united-kingdom}"

scenarios:
  # The chart stops reading a value
  - name: the-chart-drops-a-section-and-its-workloads
    steps: [helm install app edge1 -f prod.yaml -f edge.yaml, helm upgrade app edge2 -f prod.yaml -f edge.yaml]
    expect:
      - {revision: 2, severity: critical, keys: {edge: any}}
  - name: a-subchart-moves-a-key
    steps: [helm install app sub1 -f prod.yaml -f no-cache-volume.yaml, helm upgrade app sub2 -f prod.yaml -f no-cache-volume.yaml]
    expect: [{revision: 2, kind: values-lost, severity: critical, keys: {cache.persistence: ignored}}]
  - name: an-ignored-key-is-told-where-it-moved
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v3 -f prod.yaml]
    expect:
      - {revision: 2, baseline: 1, kind: values-lost, severity: critical, state: open,
         keys: {config.gatewayUrl: ignored, config.profile: ignored}, mentions: settings.gatewayUrl}
  - name: following-the-rename-repairs-it
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v3 -f prod.yaml, helm upgrade app v3 -f prod-v3.yaml]
    expect: [{revision: 2, severity: critical, state: resolved, keys: {config: any}}]
    never: [{state: open}]

  # Other values take their place
  - name: another-environments-file-with-the-same-keys
    steps:
      - helm install app v1 -f prod.yaml
      - helm upgrade app v1 -f prod.yaml --set image.tag=1.4.1
      - helm upgrade app v1 -f prod.yaml --set image.tag=1.4.2
      - helm upgrade app v1 -f prod.yaml --set image.tag=1.4.3
      - helm upgrade app v1 -f staging.yaml
    expect: [{revision: 5, severity: critical, state: open, keys: {config.gatewayUrl: any, replicaCount: any}}]
  - name: a-stale-checkout
    steps:
      - helm install app v1 -f old.yaml
      - helm upgrade app v1 -f old.yaml --set replicaCount=6
      - helm upgrade app v2 -f old.yaml --set replicaCount=6,config.gatewayUrl=https://pay.example.org
      - helm upgrade app v2 -f prod.yaml
      - helm upgrade app v1 -f old.yaml
    expect: [{revision: 5, severity: critical, state: open, keys: {config.gatewayUrl: any}}]
  - name: an-unset-variable-blanks-a-value
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 -f prod.yaml --set config.gatewayUrl=]
    expect: [{revision: 2, severity: critical, keys: {config.gatewayUrl: any}}]
  - name: a-blanked-value-is-repaired-by-the-next-run
    steps:
      - helm install app v1 -f prod.yaml
      - helm upgrade app v1 -f prod.yaml --set config.gatewayUrl=
      - helm upgrade app v1 -f prod.yaml
    expect: [{revision: 2, kind: values-lost, severity: critical, state: resolved, keys: {config.gatewayUrl: blanked}}]
    never: [{revision: 3, kind: values-lost}]

  - name: a-variable-is-not-filled-in
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 -f prod.yaml -f unfilled.yaml]
    expect: [{revision: 2, severity: critical, cause: placeholder, harm: configuration, keys: {config.gatewayUrl: garbled}}]

  # They slip under another key
  - name: a-section-is-indented-under-its-neighbour
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 -f prod-slipped.yaml]
    expect:
      - {revision: 2, kind: values-lost, severity: critical, state: open, keys: {config.gatewayUrl: default, config.profile: default}}

  # The release is installed anew
  - name: a-controller-reinstalls-after-the-failed-upgrade
    steps:
      - helm install app v1 -f prod.yaml
      - helm! upgrade app v1 --set replicaCount=-1
      - helm uninstall app
      - helm install app v1 --set image.tag=a
    expect: [{severity: critical, state: open, keys: {config.gatewayUrl: default}}]
    allow: [{revision: 2}]
  - name: a-reinstall-with-the-same-values
    steps: [helm install app v1 -f prod.yaml, helm uninstall app, helm install app v2 -f prod.yaml]
    never: [{}]

  # The chart's own doing
  - name: a-new-default-drops-the-statefulset
    steps: [helm install app stateful1, helm upgrade app stateful2]
    expect: [{revision: 2, kind: chart-effect, severity: critical, harm: data, mentions: StatefulSet}]
  - name: a-generated-password-rotates
    steps: [helm install app generated -f prod.yaml, helm upgrade app generated -f prod.yaml --set image.tag=1.4.1]
    expect: [{revision: 2, kind: chart-effect, severity: warning, harm: access, mentions: DB_PASSWORD}]

  # A value that never arrives
  - name: zero-falls-to-the-templates-default
    steps: [helm install app zero -f prod.yaml, helm upgrade app zero -f prod.yaml --set replicaCount=0]
    expect: [{revision: 2, kind: no-effect, severity: warning, keys: {replicaCount: any}}]
  - name: an-offered-key-that-no-template-reads
    steps: [helm install app dead-key -f prod.yaml -f storage.yaml]
    expect: [{revision: 1, keys: {storage: any}}]
  - name: subchart-values-at-the-top-level-beside-a-library
    steps: [helm install app library -f unnested.yaml]
    expect: [{revision: 1, kind: unread-key, keys: {server: any}, mentions: cache.server}]

  # Edits
  - name: scaling-up
    steps:
      - helm install app v1 -f prod.yaml
      - helm upgrade app v1 -f prod.yaml --set image.tag=1.4.1
      - helm upgrade app v1 -f prod.yaml --set image.tag=1.4.2
      - helm upgrade app v1 -f prod.yaml --set image.tag=1.4.3
      - helm upgrade app v1 -f prod.yaml -f bigger.yaml --set image.tag=1.5.0
    never: [{}]
  - name: retiring-one-variable-that-held-a-token
    steps: [helm install app v1 -f prod.yaml -f env-with-token.yaml, helm upgrade app v1 -f prod.yaml -f env.yaml]
    expect: [{revision: 2, kind: values-lost, severity: info, keys: {env: shrunk}}]
    hidden: [tok-5d1e77a0c2]
  - name: switching-a-feature-off
    steps: [helm install app edge1 -f prod.yaml -f edge.yaml, helm upgrade app edge1 -f prod.yaml -f edge.yaml --set edge.enabled=false]
  - name: retiring-one-receiver-with-its-webhook-and-token
    steps:
      - helm install app alerting -f prod.yaml -f three-receivers.yaml
      - helm upgrade app alerting -f prod.yaml -f two-receivers.yaml
    hidden: [tok-83c0f5e1b9]
  - name: removing-the-ingress-and-the-url-beside-it
    steps: [helm install app ingress -f exposed.yaml, helm upgrade app ingress -f internal.yaml]
  - name: dropping-an-image-pin-and-a-limit-with-a-chart-bump
    steps: [helm install app v1 -f four-overrides.yaml, helm upgrade app patch -f two-overrides.yaml]
  - name: removing-a-plain-setting-that-the-chart-copies-into-a-secret
    steps: [helm install app all-in-a-secret -f prod.yaml -f country.yaml, helm upgrade app all-in-a-secret -f prod.yaml]

  # Rollbacks. No pod ever runs here, so --wait always times out.
  - name: a-rollback-that-times-out-is-still-a-rollback
    steps:
      - helm install app v1 --set image.tag=a
      - helm upgrade app v1 -f prod.yaml
      - helm upgrade app v1 -f prod.yaml --set image.tag=1.4.1
      - helm! rollback app 1 --wait --timeout 2s
