# Sequences of Helm commands on the release `app`, and what must be reported for each. scenarios.rs plays
# every one with Helm 3 and Helm 4, and also holds each revision's values against `helm get values`.
#
# charts   copies of tests/charts/payments-api, each with some text replaced
# steps    `helm` must succeed, `helm!` must fail
# expect   findings that must exist: their fields, some of their `keys` with an outcome or `any`, and text that
#          the summary, the advice or a note `mentions`
# never    findings that must not exist; `{}` matches all
# allow    findings that may page; any other that pages and is not expected fails the scenario
# hidden   text that no output, log or database file may hold

charts:
  v1: {}
  v2: # adds a default that the templates read
    "version: 1.0.0\ndependencies": "version: 2.0.0\ndependencies"
    "env: []": "env: []\nreadinessProbe:\n  httpGet: {path: /ready, port: 8080}"
    "# probes": "{{- with .Values.readinessProbe }}\n          readinessProbe: {{ toJson . }}\n          {{- end }}"
  v3: # renames `config` to `settings`
    "version: 1.0.0\ndependencies": "version: 3.0.0\ndependencies"
    "\nconfig:": "\nsettings:"
    ".Values.config": ".Values.settings"

files:
  prod.yaml: |
    replicaCount: 6
    image: {tag: "1.4.0"}
    config: {profile: prod, gatewayUrl: "https://pay.example.org", gatewayTimeout: 2s}
    resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 2Gi}}
    podAnnotations: {example.org/team: payments}
    cache: {ttl: 5}
  prod-without-timeout.yaml: |
    replicaCount: 6
    image: {tag: "1.4.0"}
    config: {profile: prod, gatewayUrl: "https://pay.example.org"}
    resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 2Gi}}
    podAnnotations: {example.org/team: payments}
    cache: {ttl: 5}
  prod-v3.yaml: |
    replicaCount: 6
    image: {tag: "1.4.0"}
    settings: {profile: prod, gatewayUrl: "https://pay.example.org", gatewayTimeout: 2s}
    resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 2Gi}}
    podAnnotations: {example.org/team: payments}
    cache: {ttl: 5}
  base.yaml: |
    replicaCount: 2
    config: {profile: dev, gatewayUrl: "https://sandbox.example.org", gatewayTimeout: 5s}
    resources: {requests: {cpu: 100m, memory: 256Mi}}
  octal.yaml: "config: {profile: 0755}"
  env.yaml: |
    env: [{name: POOL, value: "20"}, {name: MODE, value: live}, {name: ZONE, value: a}]
  nested.yaml: "payments-api: {config: {gatewayTimeout: 30s}}"
  float-tag.yaml: "image: {tag: 1.10}"
  big-number.yaml: "config: {maxBytes: 1500000}"
  norway.yaml: "config: {country: NO}"
  one-toleration.yaml: "tolerations: [{key: gpu, operator: Exists}]"
  empty-limits.yaml: "resources: {limits: {}}"
  credentials.yaml: |
    database: {password: correct-horse-7Qx}
    license: granted-to-example-4471
    env: [{name: API_TOKEN, value: tok-91b7c2e6d0}, {name: DSN, value: "postgres://app:s3cr3t-in-url@db/pay"}]

scenarios:
  # Losing values
  - name: hand-set-drops-the-values-file
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --set image.tag=1.4.1]
    expect:
      - {revision: 2, baseline: 1, kind: values-lost, severity: critical, state: open,
         keys: {replicaCount: default, config.profile: default, cache.ttl: default, 'podAnnotations.example\.org/team': removed}}
    never: [{keys: {image.tag: any}}]
  - name: reset-values
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --reset-values]
    expect: [{revision: 2, kind: values-lost, severity: critical, keys: {replicaCount: default, image.tag: default}}]
  - name: forgotten-file-leaves-every-key-at-its-default
    steps: [helm install app v1 -f v1/values.yaml -f prod.yaml, helm upgrade app v1 -f v1/values.yaml]
    expect: [{revision: 2, kind: values-lost, severity: critical, keys: {replicaCount: default, config.profile: default}}]
  - name: files-in-the-wrong-order
    steps: [helm install app v1 -f v1/values.yaml -f prod.yaml, helm upgrade app v1 -f prod.yaml -f v1/values.yaml]
    expect: [{revision: 2, kind: values-lost, severity: critical, keys: {replicaCount: default, config.gatewayUrl: default}}]
  - name: base-wins-over-prod
    steps: [helm install app v1 -f base.yaml -f prod.yaml, helm upgrade app v1 -f prod.yaml -f base.yaml]
    expect: [{revision: 2, kind: values-lost, severity: critical, keys: {replicaCount: default, config.profile: replaced}}]
  - name: configmap-storage
    env: {HELM_DRIVER: configmap}
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --set image.tag=1.4.1]
    expect: [{revision: 2, kind: values-lost, severity: critical}]
  - name: history-outlives-pruning
    steps:
      - helm install app v1 -f prod.yaml
      - helm upgrade app v1 --history-max 1 --set image.tag=a
      - helm upgrade app v1 --history-max 1 --set image.tag=b
      - helm upgrade app v1 --history-max 1 --set image.tag=c
    expect: [{revision: 2, baseline: 1, kind: values-lost, severity: critical, state: open}]

  # Keeping values
  - name: no-flags-keep-the-values
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v2]
    never: [{}]
  - name: reset-then-reuse-keeps-the-values
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v2 --reset-then-reuse-values --set image.tag=1.4.1]
    never: [{}]
  - name: dropping-an-override-that-equals-the-default
    steps: [helm install app v1 -f v1/values.yaml -f prod.yaml, helm upgrade app v1 -f prod.yaml]
    never: [{kind: values-lost}]
  - name: values-move-with-the-chart
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v3 -f prod-v3.yaml]
    never: [{kind: values-lost}]
  - name: switching-a-subchart-off
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 -f prod.yaml --set cache.enabled=false]
    never: [{kind: values-lost}]
  - name: null-deletes-a-default-on-purpose
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 -f prod.yaml --set tolerations=null]
    never: [{kind: values-lost}]

  # Telling an edit from an accident
  - name: one-key-removed-by-an-edit
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 -f prod-without-timeout.yaml]
    expect: [{revision: 2, kind: values-lost, severity: info, keys: {config.gatewayTimeout: default}}]
  - name: a-credential-vanishes
    steps: [helm install app v1 -f prod.yaml --set database.password=correct-horse-7Qx, helm upgrade app v1 -f prod.yaml]
    expect: [{revision: 2, kind: values-lost, severity: critical, keys: {database.password: default}}]
    hidden: [correct-horse-7Qx]
  - name: a-credential-gives-way-to-a-secret-reference
    steps:
      - helm install app v1 -f prod.yaml --set database.password=correct-horse-7Qx
      - helm upgrade app v1 -f prod.yaml --set database.existingSecret=db
    hidden: [correct-horse-7Qx]
  - name: declared-as-intended
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --reset-values --labels logbook-intended=CHG-1042]
    expect: [{revision: 2, kind: values-lost, state: acknowledged}]
  - name: an-inherited-declaration-covers-nothing
    steps: [helm install app v1 -f prod.yaml --labels logbook-intended=CHG-1042, helm upgrade app v1 --set image.tag=a]
    expect: [{revision: 2, kind: values-lost, severity: critical, state: open}]
  - name: setting-one-list-entry-drops-the-rest
    steps:
      - helm install app v1 -f prod.yaml -f env.yaml
      - helm upgrade app v1 --reuse-values --set 'env[0].name=POOL' --set-string 'env[0].value=40'
    expect: [{revision: 2, kind: values-lost, keys: {env: any}}]

  # How long a finding stays open
  - name: a-later-upgrade-does-not-hide-the-loss
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --set image.tag=a, helm upgrade app v1 --set image.tag=b]
    expect: [{revision: 2, kind: values-lost, severity: critical, state: open}]
  - name: the-pipeline-repairs-it
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --set image.tag=a, helm upgrade app v1 -f prod.yaml]
    expect: [{revision: 2, kind: values-lost, severity: critical, state: resolved}]
    never: [{revision: 3, kind: values-lost}]
  - name: a-rollback-repairs-it
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --set image.tag=a, helm rollback app 1]
    expect: [{revision: 2, kind: values-lost, severity: critical, state: resolved}]
  - name: a-rollback-past-new-values-pages-nobody
    steps: [helm install app v1 --set image.tag=a, helm upgrade app v1 -f prod.yaml, helm rollback app 1]
  - name: the-baseline-skips-a-failed-revision
    steps:
      - helm install app v1 -f prod.yaml
      - helm! upgrade app v1 -f prod.yaml -f env.yaml --set replicaCount=-1
      - helm upgrade app v1 -f prod.yaml
    never: [{kind: values-lost}]
  - name: a-failed-upgrade-may-have-applied-the-loss
    steps: [helm install app v1 -f prod.yaml, helm! upgrade app v1 --set replicaCount=-1]
    expect: [{revision: 2, baseline: 1, kind: values-lost, severity: critical, state: open, keys: {config.profile: default}}]
  - name: uninstalling-closes-findings-and-keeps-history
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --set image.tag=a, helm uninstall app]
    expect: [{revision: 2, kind: values-lost, severity: critical, state: resolved}]
  - name: a-reinstall-starts-at-one-again
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v2, helm uninstall app, helm install app v1 --set image.tag=a]
    expect: [{revision: 1, baseline: 2, kind: values-lost, severity: critical, state: open}]

  # --reuse-values
  - name: reuse-values-ignores-new-defaults
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v2 --reuse-values]
    expect: [{revision: 2, kind: stale-defaults, state: open, keys: {readinessProbe: any}}]
    never: [{kind: values-lost}]
  - name: reuse-values-on-the-same-chart-is-fine
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --reuse-values --set image.tag=1.4.1]
    never: [{}]
  - name: a-loss-after-reuse-values
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --reuse-values --set image.tag=a, helm upgrade app v1 --set image.tag=b]
    expect: [{revision: 3, baseline: 2, kind: values-lost, severity: critical, keys: {replicaCount: default}}]
  - name: a-nulled-value-lingers-and-goes-one-upgrade-later
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 --reuse-values --set replicaCount=null, helm upgrade app v1]
    expect: [{revision: 3, kind: values-lost, keys: {replicaCount: default}}]
    never: [{revision: 2, kind: values-lost}]

  # Values that do nothing
  - name: a-misspelled-key
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 -f prod.yaml --set replica=5]
    expect: [{revision: 2, kind: unread-key, keys: {replica: any}, mentions: replicaCount}]
  - name: values-nested-under-the-chart-name
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v1 -f prod.yaml -f nested.yaml]
    expect: [{revision: 2, kind: unread-key, keys: {payments-api: any}, mentions: config.gatewayTimeout}]
  - name: the-chart-renamed-a-key-and-the-file-did-not-follow
    steps: [helm install app v1 -f prod.yaml, helm upgrade app v3 -f prod.yaml]
    expect: [{revision: 2, kind: values-lost, severity: critical, keys: {config: ignored}}]
    allow: [{revision: 2}]
  - name: free-form-and-subchart-keys-are-read
    steps:
      - helm install app v1 -f prod.yaml --set podAnnotations.x=y,resources.limits.cpu=1,cache.shards=4,global.zone=a
    never: [{kind: unread-key}]
  - name: an-empty-map-clears-nothing
    steps: [helm install app v1 -f empty-limits.yaml]
    expect: [{revision: 1, kind: no-effect, keys: {resources.limits: any}, mentions: "null"}]
  - name: a-list-replaces-the-default-list
    steps: [helm install app v1 -f one-toleration.yaml]
    expect: [{revision: 1, kind: list-replaced, severity: info, keys: {tolerations: any}}]

  # Types
  - name: an-unquoted-version-becomes-a-float
    steps: [helm install app v1 -f float-tag.yaml]
    expect: [{revision: 1, kind: type-trap, keys: {image.tag: any}}]
  - name: a-country-becomes-a-boolean
    steps: [helm install app v1 -f norway.yaml]
    expect: [{revision: 1, kind: type-trap, keys: {config.country: any}}]
  - name: a-mode-becomes-a-decimal
    steps: [helm install app v1 -f octal.yaml]
    expect: [{revision: 1, kind: type-trap, keys: {config.profile: any}}]
  - name: set-string-turns-a-switch-into-text
    steps: [helm install app v1 --set-string cache.enabled=false]
    expect: [{revision: 1, kind: type-trap, keys: {cache.enabled: any}}]
  - name: a-big-number-renders-with-an-exponent
    steps: [helm install app v1 -f big-number.yaml]
    expect: [{revision: 1, kind: type-trap, keys: {config.maxBytes: any}, mentions: "1.5e+06"}]
  - name: reuse-turns-a-set-integer-into-an-exponent
    steps: [helm install app v1 --set config.maxBytes=1500000, helm upgrade app v1]
    expect: [{revision: 2, kind: type-trap, keys: {config.maxBytes: any}}]
    never: [{revision: 1, kind: type-trap}]

  # Secrets
  - name: credentials-stay-hidden
    steps: [helm install app v1 -f prod.yaml -f credentials.yaml, helm upgrade app v1 --reuse-values, helm upgrade app v1 --set image.tag=a]
    expect: [{revision: 3, kind: values-lost, severity: critical, keys: {license: default}}]
    hidden: [correct-horse-7Qx, granted-to-example-4471, tok-91b7c2e6d0, s3cr3t-in-url]
