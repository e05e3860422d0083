# For `promtool test rules`.
rule_files: [../../../deploy/chart/files/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a loss pages at once, says what to do, and resolves with its repair
    interval: 1m
    input_series:
      - &first_sync {series: 'helm_logbook_first_sync_timestamp_seconds{kube_cluster="prod", pod="a"}', values: 0x60}
      - series: &finding helm_logbook_finding_paging{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", id="f1", kind="values-lost", harm="capacity", revision="8", baseline="7", pod="a"}
        values: _ _ 1x3 stale
      - series: &keys helm_logbook_finding_keys{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", id="f1", pod="a"}
        values: _ _ 9 9 1 1 stale
      - series: &text 'helm_logbook_finding_info{id="f1", summary="Revision 8 lost 9 values.", effects="Ingress/api is gone; Deployment/api: lost env", keys="Lost: env and ingress.{enabled,host}", cause="Probably a values file was left out.", caution="Do not restart the pod.", target="7", fix="helm rollback api 7 -n pay"}'
        values: _ _ 1 1 stale
      - {series: 'helm_logbook_finding_info{id="f1", summary="Revision 8 lost 9 values.", keys="Still lost: env"}', values: _ _ _ _ 1 1 stale}
      - {series: 'helm_logbook_finding_info{id="other", summary="Elsewhere."}', values: 1x9}
    alert_rule_test:
      - {eval_time: 1m, alertname: HelmValuesLost}
      - eval_time: 2m
        alertname: HelmValuesLost
        exp_alerts:
          - exp_labels: &page
              {severity: critical, kube_cluster: prod, namespace: pay, release_namespace: pay, release: api, id: f1, kind: values-lost, harm: capacity, revision: 8, baseline: 7}
            exp_annotations: &whole_text
              summary: "api in pay lost 9 values in revision 8 (harm: capacity). Ingress/api is gone"
              description: |-
                api (pay, prod): Revision 8 lost 9 values.
                Effect: Ingress/api is gone; Deployment/api: lost env
                Lost: env and ingress.{enabled,host}
                Cause: Probably a values file was left out.
                Do not restart the pod.
                Fix, back to revision 7: helm rollback api 7 -n pay
                In full: kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings --id f1
              command: &command kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings --id f1
              link: &link http://127.0.0.1:9731/findings/f1
      # A partial repair changes the text, but it is the same alert.
      - eval_time: 4m
        alertname: HelmValuesLost
        exp_alerts:
          - exp_labels: *page
            exp_annotations:
              summary: "api in pay lost 1 value in revision 8 (harm: capacity)"
              description: |-
                api (pay, prod): Revision 8 lost 9 values.
                Still lost: env
                In full: kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings --id f1
              command: *command
              link: *link
      - {eval_time: 6m, alertname: HelmValuesLost}
      - {eval_time: 3m, alertname: HelmValuesLostEarlier}

  - name: a chart that deletes data pages as a loss does, and is no ticket besides
    interval: 1m
    input_series:
      - *first_sync
      - series: helm_logbook_finding_paging{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", id="f1", kind="chart-effect", harm="data", revision="8", baseline="7"}
        values: 1x30
      - {series: *keys, values: 0x30}
      - series: helm_logbook_findings_open{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", kind="chart-effect", severity="critical"}
        values: 1x30
    alert_rule_test:
      - {eval_time: 20m, alertname: HelmChartEffect}
      - eval_time: 20m
        alertname: HelmValuesLost
        exp_alerts:
          - exp_labels:
              {severity: critical, kube_cluster: prod, namespace: pay, release_namespace: pay, release: api, id: f1, kind: chart-effect, harm: data, revision: 8, baseline: 7}
            exp_annotations:
              summary: "api in pay lost resources in revision 8 (harm: data)"
              description: |-
                Revision 8 of api (pay, prod) looks like an accident.
                In full: kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings --id f1
              command: *command
              link: *link

  - name: a page holds while the daemon is away, and is the same alert on the new pod
    interval: 1m
    input_series:
      - {series: 'helm_logbook_first_sync_timestamp_seconds{kube_cluster="prod", pod="a"}', values: 0x4 stale}
      - {series: *finding, values: 1x4 stale}
      - {series: *keys, values: 9x4 stale}
      - {series: *text, values: 1x4 stale}
      - {series: 'helm_logbook_first_sync_timestamp_seconds{kube_cluster="prod", pod="b"}', values: _x45 0x15}
      - series: helm_logbook_finding_paging{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", id="f1", kind="values-lost", harm="capacity", revision="8", baseline="7", pod="b"}
        values: _x45 1x15
      - series: helm_logbook_finding_keys{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", id="f1", pod="b"}
        values: _x45 9x15
      - {series: 'helm_logbook_first_sync_timestamp_seconds{kube_cluster="staging", pod="c"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 30m, alertname: HelmValuesLost, exp_alerts: [{exp_labels: *page, exp_annotations: *whole_text}]}
    promql_expr_test:
      - expr: &minutes_paged sum by (id) (count_over_time(ALERTS{alertname="HelmValuesLost", alertstate="firing"}[2d]))
        eval_time: 1h
        exp_samples: [{labels: '{id="f1"}', value: 61}]
      - expr: count(count_over_time(ALERTS{alertname="HelmValuesLost"}[2h]))
        eval_time: 1h
        exp_samples: [{labels: "{}", value: 1}]

  - name: a repaired loss does not page again when the daemon goes away
    interval: 1m
    input_series:
      - {series: 'helm_logbook_first_sync_timestamp_seconds{kube_cluster="prod", pod="a"}', values: 0x5 stale}
      - {series: *finding, values: 1x4 stale}
      - {series: *keys, values: 9x4 stale}
    promql_expr_test:
      - {expr: *minutes_paged, eval_time: 30m, exp_samples: [{labels: '{id="f1"}', value: 5}]}

  - name: a page ends a day after the daemon is gone for good
    interval: 1m
    input_series:
      - {series: 'helm_logbook_first_sync_timestamp_seconds{kube_cluster="prod", pod="a"}', values: 0 stale}
      - {series: *finding, values: 1 stale}
      - {series: *keys, values: 9 stale}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="HelmValuesLost"})', eval_time: 23h, exp_samples: [{labels: "{}", value: 1}]}
      - {expr: 'count(ALERTS{alertname="HelmValuesLost"})', eval_time: 24h5m}

  - name: a second accident is a second page
    interval: 1m
    input_series:
      - *first_sync
      - {series: *finding, values: 1x9}
      - {series: *keys, values: 9x9}
      - series: helm_logbook_finding_paging{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", id="f2", kind="values-lost", harm="capacity", revision="9", baseline="8", pod="a"}
        values: _x5 1x4
      - series: helm_logbook_finding_keys{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", id="f2", pod="a"}
        values: _x5 2x4
    promql_expr_test:
      - expr: *minutes_paged
        eval_time: 9m
        exp_samples: [{labels: '{id="f1"}', value: 10}, {labels: '{id="f2"}', value: 5}]

  - name: a first install lists last year's loss without paging
    interval: 1m
    input_series:
      - *first_sync
      - {series: *finding, values: 0x60}
      - {series: *keys, values: 9x60}
    promql_expr_test:
      - {expr: *minutes_paged, eval_time: 1h}
    alert_rule_test:
      - eval_time: 1h
        alertname: HelmValuesLostEarlier
        exp_alerts:
          - exp_labels: &info {severity: info, kube_cluster: prod, namespace: pay, release_namespace: pay, release: api}
            exp_annotations:
              summary: api in pay lost values before helm-logbook was installed
              description: They are still missing. Put them back, or acknowledge the finding.
              command: &findings kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings api -n pay

  - name: stale defaults and unread keys are reported after a while, across a restart, and never page
    interval: 1m
    input_series:
      - series: helm_logbook_findings_open{kube_cluster="prod", namespace="pay", release_namespace="pay", storage_namespace="flux", release="api", kind="stale-defaults", severity="warning"}
        values: 1x20 stale _x3 1x10
      - series: helm_logbook_findings_open{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", kind="unread-key", severity="warning"}
        values: 2x20 stale _x3 2x10
      - series: helm_logbook_findings_open{kube_cluster="prod", namespace="pay", release_namespace="pay", release="edited", kind="values-lost", severity="warning"}
        values: 1x40
    alert_rule_test:
      - {eval_time: 14m, alertname: HelmStaleDefaults}
      - {eval_time: 14m, alertname: HelmUnreadKeys}
      - {eval_time: 30m, alertname: HelmValuesLost}
      - eval_time: 23m
        alertname: HelmStaleDefaults
        exp_alerts:
          - exp_labels: {severity: warning, kube_cluster: prod, namespace: pay, release_namespace: pay, storage_namespace: flux, release: api}
            exp_annotations:
              summary: api in pay runs a new chart on an old chart's defaults
              description: It was probably upgraded with --reuse-values. Upgrade it again with its values files.
              command: kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook findings api -n flux
      - eval_time: 23m
        alertname: HelmUnreadKeys
        exp_alerts:
          - exp_labels: *info
            exp_annotations:
              summary: api in pay is given values that its chart does not read
              description: A key is misspelled or wrongly indented, or the chart has renamed it.
              command: *findings

  - name: a loss that nearly paged is one ticket across a restart, until its finding closes
    interval: 1m
    input_series:
      - series: helm_logbook_findings_nearly_paged{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", pod="a"}
        values: 1x20 stale
      - series: helm_logbook_findings_nearly_paged{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", pod="b"}
        values: _x25 2x10 stale
      - series: helm_logbook_findings_open{kube_cluster="prod", namespace="pay", release_namespace="pay", release="edited", kind="values-lost", severity="warning"}
        values: 1x60
    alert_rule_test:
      - {eval_time: 14m, alertname: HelmValuesNearlyLost}
      - eval_time: 23m
        alertname: HelmValuesNearlyLost
        exp_alerts: &nearly_lost
          - exp_labels: &warning {severity: warning, kube_cluster: prod, namespace: pay, release_namespace: pay, release: api}
            exp_annotations:
              summary: api in pay lost values, perhaps by accident
              description: Some signs point to an accident, but too few for a page. Put the values back, or acknowledge the finding.
              command: *findings
      - {eval_time: 33m, alertname: HelmValuesNearlyLost, exp_alerts: *nearly_lost}
      - {eval_time: 33m, alertname: HelmValuesLost}
      - {eval_time: 50m, alertname: HelmValuesNearlyLost}

  - name: a chart's own effect is a ticket after a while, and across a restart
    interval: 1m
    input_series:
      - series: helm_logbook_findings_open{kube_cluster="prod", namespace="pay", release_namespace="pay", release="api", kind="chart-effect", severity="warning"}
        values: 1x20 stale _x3 1x10 stale
      - series: helm_logbook_findings_open{kube_cluster="prod", namespace="pay", release_namespace="pay", release="other", kind="no-effect", severity="warning"}
        values: 1x60
    alert_rule_test:
      - {eval_time: 14m, alertname: HelmChartEffect}
      - eval_time: 23m
        alertname: HelmChartEffect
        exp_alerts:
          - exp_labels: *warning
            exp_annotations:
              summary: The chart of api in pay removed a workload or a volume, or changed a Secret
              description: No lost value explains it. A default or a switch may have changed, or a password was generated anew.
              command: *findings
      - {eval_time: 50m, alertname: HelmChartEffect}
