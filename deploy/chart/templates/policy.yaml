apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "helm-logbook.fullname" . }}-policy
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
data:
  policy.yaml: |
    {{- toYaml .Values.policy | nindent 4 }}
