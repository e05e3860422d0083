{{/* At most 53 characters, like a release name, which leaves room for a suffix. A Service's name has no dot. */}}
{{- define "helm-logbook.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-helm-logbook" .Release.Name) (contains "logbook" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | replace "." "-" | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{/* For objects outside the release's namespace, where another installation may have the same name. */}}
{{- define "helm-logbook.clusterwideName" -}}
{{ include "helm-logbook.fullname" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "helm-logbook.selectorLabels" -}}
app.kubernetes.io/name: helm-logbook
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "helm-logbook.labels" -}}
{{ include "helm-logbook.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The chart's labels with more of them: include "helm-logbook.labelsWith" (list . $more) */}}
{{- define "helm-logbook.labelsWith" -}}
{{ merge (include "helm-logbook.labels" (first .) | fromYaml) (last . | default dict) | toYaml }}
{{- end }}

{{- define "helm-logbook.serviceAccountName" -}}
{{ .Values.serviceAccount.name | default (include "helm-logbook.fullname" .) }}
{{- end }}

{{- define "helm-logbook.keySecretName" -}}
{{ .Values.sealingKey.existingSecret | default (printf "%s-key" (include "helm-logbook.fullname" .)) }}
{{- end }}

{{- define "helm-logbook.image" -}}
{{- if .Values.image.digest -}}
{{ .Values.image.repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end }}

{{/* The host part of an address that other pods can reach. */}}
{{- define "helm-logbook.bindHost" -}}
{{ ternary "[::]" "0.0.0.0" (eq .Values.bindAddress "::") }}
{{- end }}

{{/* Two names, so that the chart and cert-manager never fight over one Secret. */}}
{{- define "helm-logbook.guardSecretName" -}}
{{ include "helm-logbook.fullname" . }}-guard-{{ ternary "crt" "tls" .Values.guard.certManager.enabled }}
{{- end }}

{{/* With a default of its own, since an upgrade with --reuse-values does not see new defaults. */}}
{{- define "helm-logbook.guardPort" -}}
{{ .Values.guard.port | default 10250 }}
{{- end }}

{{/* The namespaces for which the API server does not call the guard, in JSON. */}}
{{- define "helm-logbook.guardExempt" -}}
{{ prepend (.Values.guard.exemptNamespaces | default list) .Release.Namespace | uniq | toJson }}
{{- end }}

{{/* `--reuse-values` from a chart without `auth` leaves that out. */}}
{{- define "helm-logbook.authMode" -}}
{{ (.Values.auth).mode | default "token" }}
{{- end }}

{{/* Empty if the web port asks for no token, and so stays on loopback. */}}
{{- define "helm-logbook.servesWeb" -}}
{{ if or .Values.web.token.existingSecret (ne (include "helm-logbook.authMode" .) "token") }}true{{ end }}
{{- end }}

{{/* Empty if this is the server of a fleet's archive, which watches no cluster. */}}
{{- define "helm-logbook.records" -}}
{{ if not (.Values.archive).serve }}true{{ end }}
{{- end }}
