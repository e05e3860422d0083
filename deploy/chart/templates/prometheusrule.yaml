{{- if .Values.prometheusRule.enabled }}
{{- $options := .Values.prometheusRule }}
{{- $deployment := printf "-n %s deploy/%s" .Release.Namespace (include "helm-logbook.fullname" .) }}
{{- $file := .Files.Get "files/alerts.yaml"
  | replace "-n helm-logbook deploy/helm-logbook" $deployment
  | replace "http://127.0.0.1:9731" (trimSuffix "/" .Values.web.url)
  | fromYaml }}
{{- $alerts := list }}
{{- range $group := $file.groups }}
  {{- $rules := list }}
  {{- range $rule := $group.rules }}
    {{- if $rule.alert }}
      {{- $alerts = append $alerts $rule.alert }}
      {{- $_ := merge $rule.labels ($options.alertLabels | default dict) }}
      {{- with $options.runbookUrl }}
        {{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" . (lower $rule.alert)) }}
      {{- end }}
    {{- end }}
    {{- if not (has $rule.alert $options.disabled) }}
      {{- $rules = append $rules $rule }}
    {{- end }}
  {{- end }}
  {{- $_ := set $group "rules" $rules }}
{{- end }}
{{- range $options.disabled }}
  {{- if not (has . $alerts) }}
    {{- fail (printf "prometheusRule.disabled: there is no alert %s (there are: %s)" . (join ", " $alerts)) }}
  {{- end }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "helm-logbook.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labelsWith" (list . $options.labels) | nindent 4 }}
spec:
  {{- toYaml $file | nindent 2 }}
{{- end }}
