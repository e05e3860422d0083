apiVersion: v1
kind: Service
metadata:
  name: {{ include "helm-logbook.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "helm-logbook.selectorLabels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 9732, targetPort: metrics}
    {{- if include "helm-logbook.servesWeb" . }}
    - {name: web, port: 9731, targetPort: web}
    {{- end }}
