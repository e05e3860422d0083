{{- if .Values.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "helm-logbook.fullname" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labelsWith" (list . .Values.dashboard.labels) | nindent 4 }}
  {{- with .Values.dashboard.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  helm-logbook.json: |
    {{- .Files.Get "files/dashboard.json" | replace "http://127.0.0.1:9731" (trimSuffix "/" .Values.web.url) | trim | nindent 4 }}
{{- end }}
