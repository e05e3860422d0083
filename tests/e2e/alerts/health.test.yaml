# For `promtool test rules`: the alerts on the state of releases, and on the daemon itself.
rule_files: [../../../deploy/chart/files/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: one revision that stays pending is stuck, and one slow upgrade after another is not
    interval: 1m
    input_series:
      - {series: 'helm_logbook_release_info{namespace="pay", release_namespace="pay", release="api", status="pending-upgrade"}', values: 1x60}
      - {series: 'helm_logbook_release_deployed_timestamp_seconds{namespace="pay", release_namespace="pay", release="api"}', values: 0x60}
      - {series: 'helm_logbook_release_info{namespace="pay", release_namespace="pay", release="slow", status="pending-upgrade"}', values: 1x60}
      - {series: 'helm_logbook_release_deployed_timestamp_seconds{namespace="pay", release_namespace="pay", release="slow"}', values: 0x19 1200x40}
      - {series: 'helm_logbook_release_info{namespace="pay", release_namespace="pay", release="fine", status="deployed"}', values: 1x60}
      - {series: 'helm_logbook_release_deployed_timestamp_seconds{namespace="pay", release_namespace="pay", release="fine"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 30m, alertname: HelmReleaseStuck}
      - eval_time: 40m
        alertname: HelmReleaseStuck
        exp_alerts:
          - exp_labels: &release {severity: warning, namespace: pay, release_namespace: pay, release: api}
            exp_annotations:
              summary: api in pay has been pending for 40m 0s
              description: Helm was probably interrupted, and refuses further upgrades until the release is rolled back.
              command: &history kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook history api -n pay

  - name: a failure is reported unless it is soon put right
    interval: 1m
    input_series:
      - {series: 'helm_logbook_release_info{namespace="pay", release_namespace="pay", release="api", status="failed"}', values: 1x30}
      - {series: 'helm_logbook_release_info{namespace="pay", release_namespace="pay", release="retried", status="failed"}', values: 1x10 stale}
    alert_rule_test:
      - eval_time: 16m
        alertname: HelmReleaseFailed
        exp_alerts:
          - exp_labels: *release
            exp_annotations:
              summary: The latest revision of api in pay failed
              description: Some of it may have been applied all the same. Fix the cause and upgrade, or roll back.
              command: *history

  - name: a record at nine tenths of the limit is a ticket, until an upgrade shrinks it
    interval: 1m
    input_series:
      - {series: 'helm_logbook_release_record_bytes{namespace="pay", release_namespace="pay", release="api"}', values: 943719x20 500000x20}
      - {series: 'helm_logbook_release_record_bytes{namespace="pay", release_namespace="pay", release="fits"}', values: 943718x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: HelmReleaseNearSizeLimit}
      - eval_time: 16m
        alertname: HelmReleaseNearSizeLimit
        exp_alerts:
          - exp_labels: *release
            exp_annotations:
              summary: api in pay is at 90% of Helm's size limit
              description: Helm cannot upgrade a release whose record would pass 1 MiB. Take files out of the chart, or split the release.
              command: *history
      - {eval_time: 35m, alertname: HelmReleaseNearSizeLimit}

  - name: ten deploys in an hour are churn, and a few are not
    interval: 1m
    input_series:
      - {series: 'helm_logbook_release_deployed_timestamp_seconds{namespace="pay", release_namespace="pay", release="api"}', values: 0+60x12 720x9}
      - {series: 'helm_logbook_release_deployed_timestamp_seconds{namespace="pay", release_namespace="pay", release="busy"}', values: 0+60x9 540x12}
    alert_rule_test:
      - eval_time: 20m
        alertname: HelmReleaseChurning
        exp_alerts:
          - exp_labels: *release
            exp_annotations:
              summary: api in pay was deployed 12 times in an hour
              description: A controller is probably retrying, or two deployers are undoing each other's work.
              command: *history

  - name: a daemon that was never scraped is absent
    interval: 1m
    input_series: []
    alert_rule_test:
      - eval_time: 16m
        alertname: HelmLogbookAbsent
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Prometheus gets no metrics from helm-logbook
              description: &absent Lost values page nobody until it is back.
              command: &describe kubectl describe -n helm-logbook deploy/helm-logbook

  - name: one daemon of several is missed, and one that moved to a new pod is not
    interval: 1m
    input_series:
      - {series: 'helm_logbook_last_sync_timestamp_seconds{kube_cluster="prod", namespace="ops"}', values: 0+60x5 stale}
      - {series: 'helm_logbook_last_sync_timestamp_seconds{kube_cluster="staging", pod="a"}', values: 0+60x5 stale}
      - {series: 'helm_logbook_last_sync_timestamp_seconds{kube_cluster="staging", pod="b"}', values: _x8 0 0 600+60x20}
    alert_rule_test:
      - {eval_time: 25m, alertname: HelmLogbookOutOfSync}
      - eval_time: 25m
        alertname: HelmLogbookAbsent
        exp_alerts:
          - exp_labels: &daemon {severity: warning, kube_cluster: prod, namespace: ops}
            exp_annotations:
              summary: Prometheus gets no metrics from helm-logbook for prod
              description: *absent
              command: *describe

  - name: a daemon that falls behind, is forbidden or meets unreadable records is reported
    interval: 1m
    input_series:
      - {series: 'helm_logbook_last_sync_timestamp_seconds{kube_cluster="prod", namespace="ops"}', values: 0+60x5 300x30}
      - {series: 'helm_logbook_forbidden_scopes{kube_cluster="prod", namespace="ops"}', values: 0x5 2x30}
      - {series: 'helm_logbook_unreadable_records{kube_cluster="prod", namespace="ops"}', values: 0x5 3x30}
    alert_rule_test:
      - {eval_time: 20m, alertname: HelmLogbookOutOfSync}
      - {eval_time: 20m, alertname: HelmLogbookForbidden}
      - {eval_time: 20m, alertname: HelmLogbookUnreadableRecords}
      - eval_time: 30m
        alertname: HelmLogbookOutOfSync
        exp_alerts:
          - exp_labels: *daemon
            exp_annotations:
              summary: helm-logbook is not in sync with prod
              description: New revisions are not recorded or judged, and Helm may prune them in the meantime.
              command: &logs kubectl logs -n helm-logbook deploy/helm-logbook
      - eval_time: 30m
        alertname: HelmLogbookForbidden
        exp_alerts:
          - exp_labels: *daemon
            exp_annotations:
              summary: helm-logbook may not read all that it should watch in prod
              description: Releases there are not recorded. The log names the namespace and the missing permission.
              command: *logs
      - eval_time: 30m
        alertname: HelmLogbookUnreadableRecords
        exp_alerts:
          - exp_labels: *daemon
            exp_annotations:
              summary: helm-logbook cannot read 3 of Helm's records in prod
              description: Those revisions are missing from the history. The log names each record and the cause.
              command: *logs

  - name: a release without a verdict is reported across a restart, until it has one
    interval: 1m
    input_series:
      - {series: 'helm_logbook_releases_unjudged{kube_cluster="prod", namespace="ops", pod="a"}', values: 0x4 2x10 stale}
      - {series: 'helm_logbook_releases_unjudged{kube_cluster="prod", namespace="ops", pod="b"}', values: _x18 2x5 0x20}
      - {series: 'helm_logbook_releases_unjudged{kube_cluster="staging", namespace="ops"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 9m, alertname: HelmLogbookUnjudgedReleases}
      - eval_time: 11m
        alertname: HelmLogbookUnjudgedReleases
        exp_alerts: &unjudged
          - exp_labels: *daemon
            exp_annotations:
              summary: helm-logbook cannot judge 2 releases in prod
              description: A loss there pages nobody. The command names each release and the cause.
              command: kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings -A
      - {eval_time: 17m, alertname: HelmLogbookUnjudgedReleases, exp_alerts: *unjudged}
      - {eval_time: 31m, alertname: HelmLogbookUnjudgedReleases}

  - name: store errors are reported while they go on
    interval: 1m
    input_series:
      - {series: 'helm_logbook_store_errors_total{namespace="ops", job="logbook", pod="a"}', values: 0x5 1+2x5 11x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: HelmLogbookStoreErrors}
      - eval_time: 8m
        alertname: HelmLogbookStoreErrors
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ops, job: logbook}
            exp_annotations:
              summary: helm-logbook cannot write to its database
              description: The volume is probably full. Nothing is recorded or judged until a write succeeds.
              command: *logs
      - {eval_time: 35m, alertname: HelmLogbookStoreErrors}

  - name: an archive that lags or refuses is reported, and a short outage is not
    interval: 1m
    input_series:
      - {series: 'helm_logbook_archive_lag_seconds{namespace="ops", job="logbook", kube_cluster="prod"}', values: 0x9 0+60x19 0x40}
      - {series: 'helm_logbook_archive_up{namespace="ops", job="logbook", kube_cluster="prod"}', values: 1 0x4 1x33 0x30}
    alert_rule_test:
      - {eval_time: 12m, alertname: HelmLogbookArchiveBehind}
      - eval_time: 28m
        alertname: HelmLogbookArchiveBehind
        exp_alerts: &behind
          - exp_labels: {namespace: ops, job: logbook, kube_cluster: prod, severity: warning}
            exp_annotations:
              summary: helm-logbook is not keeping the archive of prod up to date
              description: Recording and paging go on, but new history is only on the daemon's volume, and acknowledgements do not come back.
              command: *logs
      - {eval_time: 35m, alertname: HelmLogbookArchiveBehind}
      - {eval_time: 55m, alertname: HelmLogbookArchiveBehind, exp_alerts: *behind}

  - name: a revision that bypassed the guard is reported for an hour
    interval: 1m
    input_series:
      - {series: 'helm_logbook_guard_bypassed_total{namespace="ops", job="logbook"}', values: 0x5 1x70}
    alert_rule_test:
      - {eval_time: 5m, alertname: HelmLogbookGuardBypassed}
      - eval_time: 7m
        alertname: HelmLogbookGuardBypassed
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ops, job: logbook}
            exp_annotations:
              summary: Revisions were written without the API server calling helm-logbook's guard
              description: They could not be refused, and have no actor. A firewall or a certificate is probably in the way.
              command: *logs
      - {eval_time: 70m, alertname: HelmLogbookGuardBypassed}

  - name: a guard that often fails open is reported, and one that rarely does is not
    interval: 1m
    input_series:
      - {series: 'helm_logbook_guard_requests_total{job="often", outcome="late"}', values: 0+1x70}
      - {series: 'helm_logbook_guard_requests_total{job="often", outcome="passed"}', values: 0+3x70}
      - {series: 'helm_logbook_guard_requests_total{job="often", outcome="exempt"}', values: 0+90x70}
      - {series: 'helm_logbook_guard_requests_total{job="rarely", outcome="behind"}', values: 0x30 1x40}
      - {series: 'helm_logbook_guard_requests_total{job="rarely", outcome="passed"}', values: 0+1x70}
    alert_rule_test:
      - eval_time: 65m
        alertname: HelmLogbookGuardFailingOpen
        exp_alerts:
          - exp_labels: {severity: warning, job: often}
            exp_annotations:
              summary: helm-logbook's guard allowed 25% of the last hour's upgrades unjudged
              description: A loss in them could not be refused. The log gives the outcome of each.
              command: *logs
