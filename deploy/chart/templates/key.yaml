{{- if and (include "helm-logbook.records" .) (not .Values.sealingKey.existingSecret) }}
{{- $name := include "helm-logbook.keySecretName" . }}
{{- $existing := lookup "v1" "Secret" .Release.Namespace $name -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
# A tool that renders the chart without a cluster makes a new key each time. The API server then refuses it.
immutable: true
data:
  {{ .Values.sealingKey.key | quote }}: {{ dig "data" .Values.sealingKey.key (randAlphaNum 48 | b64enc) $existing | quote }}
{{- end }}
