# Rules for Prometheus 2.42 or later. docs/alerts.md has a runbook section for each alert.
#
# Every expression aggregates away the labels of the scrape, since a new pod must not make a new alert. `cluster` is
# kept for rulers that see several Prometheus servers.
#
# Texts name a release's namespace by `release_namespace`, since OpenShift overwrites `namespace` with the daemon's own.
# Commands need `storage_namespace`, which a release has only if it is stored elsewhere than it runs.
groups:
  - name: helm-logbook.values
    rules:
      # One series for each finding that pages, with the number of values still lost.
      #
      # The daemon decides what pages. While it does not answer, the rule repeats its last result, for up to a day:
      # silence is no repair.
      - record: finding:helm_logbook_finding_keys:paging
        expr: |
          max by (cluster, kube_cluster, id) (helm_logbook_finding_keys)
          * on (cluster, kube_cluster, id) group_right ()
          group by (cluster, kube_cluster, namespace, release_namespace, release, id, kind, harm, revision, baseline) (
            helm_logbook_finding_paging == 1
          )
          or (
            finding:helm_logbook_finding_keys:paging
            and on (cluster, kube_cluster) last_over_time(helm_logbook_first_sync_timestamp_seconds[1d])
            unless on (cluster, kube_cluster) helm_logbook_first_sync_timestamp_seconds
          )

      # Its text, which lasts as long as it pages.
      - record: finding:helm_logbook_finding_info:paging
        expr: |
          (
            group by (id, summary, effects, keys, cause, caution, target, fix) (helm_logbook_finding_info)
            or on (id) finding:helm_logbook_finding_info:paging
          )
          and on (id) finding:helm_logbook_finding_keys:paging

      # The count and the text are annotations. As labels, they would page anew after a partial repair.
      - alert: HelmValuesLost
        expr: finding:helm_logbook_finding_keys:paging
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.release }} in {{ $labels.release_namespace }} lost
            {{ if eq $labels.kind "chart-effect" }}resources{{ else }}{{ $value }} value{{ if ne $value 1.0 }}s{{ end }}{{ end }}
            in revision {{ $labels.revision }}{{ with $labels.harm }} (harm: {{ . }}){{ end }}
            {{- with printf "finding:helm_logbook_finding_info:paging{id=%q}" $labels.id | query }}
            {{- with first . | label "effects" }}. {{ reReplaceAll "; .*" "" . }}{{ end }}{{ end }}
          description: |-
            {{ with printf "finding:helm_logbook_finding_info:paging{id=%q}" $labels.id | query }}{{ $text := (first .).Labels -}}
            {{ $labels.release }} ({{ $labels.release_namespace }}, {{ $labels.kube_cluster }}): {{ $text.summary }}
            {{ with $text.effects }}Effect: {{ . }}
            {{ end }}{{ with $text.keys }}{{ . }}
            {{ end }}{{ with $text.cause }}Cause: {{ . }}
            {{ end }}{{ with $text.caution }}{{ . }}
            {{ end }}{{ with $text.fix }}Fix{{ with $text.target }}, back to revision {{ . }}{{ end }}: {{ . }}
            {{ end }}{{ else -}}
            Revision {{ $labels.revision }} of {{ $labels.release }} ({{ $labels.release_namespace }}, {{ $labels.kube_cluster }}) looks like an accident.
            {{ end -}}
            In full: kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings --id {{ $labels.id }}
          command: kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings --id {{ $labels.id }}
          link: http://127.0.0.1:9731/findings/{{ $labels.id }}

      - alert: HelmValuesLostEarlier
        expr: |
          count by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (
            group by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release, id) (helm_logbook_finding_paging == 0)
          )
        keep_firing_for: 10m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.release }} in {{ $labels.release_namespace }} lost values before helm-logbook was installed"
          description: They are still missing. Put them back, or acknowledge the finding.
          command: &findings >-
            kubectl exec -n helm-logbook deploy/helm-logbook --
            helm-logbook findings {{ $labels.release }} -n {{ or $labels.storage_namespace $labels.release_namespace }}

      - alert: HelmValuesNearlyLost
        expr: max by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (helm_logbook_findings_nearly_paged) > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.release }} in {{ $labels.release_namespace }} lost values, perhaps by accident"
          description: Some signs point to an accident, but too few for a page. Put the values back, or acknowledge the finding.
          command: *findings

      - alert: HelmChartEffect
        expr: |
          max by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (
            helm_logbook_findings_open{kind="chart-effect", severity="warning"}
          ) > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The chart of {{ $labels.release }} in {{ $labels.release_namespace }} removed a workload or a volume, or changed a Secret"
          description: No lost value explains it. A default or a switch may have changed, or a password was generated anew.
          command: *findings

      - alert: HelmStaleDefaults
        expr: |
          max by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (
            helm_logbook_findings_open{kind="stale-defaults"}
          ) > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.release }} in {{ $labels.release_namespace }} runs a new chart on an old chart's defaults"
          description: It was probably upgraded with --reuse-values. Upgrade it again with its values files.
          command: *findings

      - alert: HelmUnreadKeys
        expr: |
          max by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (
            helm_logbook_findings_open{kind="unread-key"}
          ) > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.release }} in {{ $labels.release_namespace }} is given values that its chart does not read"
          description: A key is misspelled or wrongly indented, or the chart has renamed it.
          command: *findings

  - name: helm-logbook.releases
    rules:
      # By the revision's age, so that one slow upgrade after another does not add up.
      - alert: HelmReleaseStuck
        expr: |
          time() - max by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (helm_logbook_release_deployed_timestamp_seconds) > 1800
          and on (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) helm_logbook_release_info{status=~"pending-.+"}
        for: 5m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.release }} in {{ $labels.release_namespace }} has been pending for {{ $value | humanizeDuration }}"
          description: Helm was probably interrupted, and refuses further upgrades until the release is rolled back.
          command: &history >-
            kubectl exec -n helm-logbook deploy/helm-logbook --
            helm-logbook history {{ $labels.release }} -n {{ or $labels.storage_namespace $labels.release_namespace }}

      - alert: HelmReleaseFailed
        expr: group by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (helm_logbook_release_info{status="failed"})
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The latest revision of {{ $labels.release }} in {{ $labels.release_namespace }} failed"
          description: Some of it may have been applied all the same. Fix the cause and upgrade, or roll back.
          command: *history

      # By the time of deployment, since revision numbers start again when a controller reinstalls.
      - alert: HelmReleaseChurning
        expr: |
          max by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (
            changes(helm_logbook_release_deployed_timestamp_seconds[1h])
          ) >= 10
        keep_firing_for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.release }} in {{ $labels.release_namespace }} was deployed {{ $value }} times in an hour"
          description: A controller is probably retrying, or two deployers are undoing each other's work.
          command: *history

      - alert: HelmReleaseNearSizeLimit
        expr: |
          max by (cluster, kube_cluster, namespace, release_namespace, storage_namespace, release) (helm_logbook_release_record_bytes)
          / (1024 * 1024) >= 0.9
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.release }} in {{ $labels.release_namespace }} is at {{ $value | humanizePercentage }} of Helm's size limit"
          description: Helm cannot upgrade a release whose record would pass 1 MiB. Take files out of the chart, or split the release.
          command: *history

  # Here `namespace` is the daemon's own, if the scrape adds it.
  - name: helm-logbook.daemon
    rules:
      # The first half notices one cluster gone among several; the second, a daemon that was never scraped.
      - alert: HelmLogbookAbsent
        expr: |
          (
            group by (cluster, kube_cluster, namespace) (last_over_time(helm_logbook_last_sync_timestamp_seconds[1d]))
            unless on (cluster, kube_cluster, namespace) helm_logbook_last_sync_timestamp_seconds
          )
          or absent_over_time(helm_logbook_last_sync_timestamp_seconds[1d])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Prometheus gets no metrics from helm-logbook{{ with $labels.kube_cluster }} for {{ . }}{{ end }}
          description: Lost values page nobody until it is back.
          command: kubectl describe -n helm-logbook deploy/helm-logbook

      - alert: HelmLogbookOutOfSync
        expr: time() - max by (cluster, kube_cluster, namespace) (helm_logbook_last_sync_timestamp_seconds) > 300
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: helm-logbook is not in sync with {{ $labels.kube_cluster }}
          description: New revisions are not recorded or judged, and Helm may prune them in the meantime.
          command: &logs kubectl logs -n helm-logbook deploy/helm-logbook

      - alert: HelmLogbookForbidden
        expr: max by (cluster, kube_cluster, namespace) (helm_logbook_forbidden_scopes) > 0
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: helm-logbook may not read all that it should watch in {{ $labels.kube_cluster }}
          description: Releases there are not recorded. The log names the namespace and the missing permission.
          command: *logs

      - alert: HelmLogbookUnjudgedReleases
        expr: max by (cluster, kube_cluster, namespace) (helm_logbook_releases_unjudged) > 0
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: helm-logbook cannot judge {{ $value }} release{{ if ne $value 1.0 }}s{{ end }} in {{ $labels.kube_cluster }}
          description: A loss there pages nobody. The command names each release and the cause.
          command: kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings -A

      - alert: HelmLogbookUnreadableRecords
        expr: max by (cluster, kube_cluster, namespace) (helm_logbook_unreadable_records) > 0
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: helm-logbook cannot read {{ $value }} of Helm's records in {{ $labels.kube_cluster }}
          description: Those revisions are missing from the history. The log names each record and the cause.
          command: *logs

      - alert: HelmLogbookStoreErrors
        expr: max by (cluster, namespace, job) (increase(helm_logbook_store_errors_total[10m])) > 0
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: helm-logbook cannot write to its database
          description: The volume is probably full. Nothing is recorded or judged until a write succeeds.
          command: *logs

      - alert: HelmLogbookArchiveBehind
        expr: |
          max by (cluster, namespace, job, kube_cluster) (helm_logbook_archive_lag_seconds) > 300
          or max by (cluster, namespace, job, kube_cluster) (helm_logbook_archive_up) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: helm-logbook is not keeping the archive of {{ $labels.kube_cluster }} up to date
          description: Recording and paging go on, but new history is only on the daemon's volume, and acknowledgements do not come back.
          command: *logs

      - alert: HelmLogbookGuardBypassed
        expr: max by (cluster, namespace, job) (increase(helm_logbook_guard_bypassed_total[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: Revisions were written without the API server calling helm-logbook's guard
          description: They could not be refused, and have no actor. A firewall or a certificate is probably in the way.
          command: *logs

      - alert: HelmLogbookGuardFailingOpen
        expr: |
          sum by (cluster, namespace, job) (
            increase(helm_logbook_guard_requests_total{outcome=~"unreadable|unjudged|behind|late|failed"}[1h])
          )
          / sum by (cluster, namespace, job) (increase(helm_logbook_guard_requests_total{outcome!="exempt"}[1h]))
          > 0.1
        labels:
          severity: warning
        annotations:
          summary: helm-logbook's guard allowed {{ $value | humanizePercentage }} of the last hour's upgrades unjudged
          description: A loss in them could not be refused. The log gives the outcome of each.
          command: *logs
