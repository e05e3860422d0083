apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  BASE_URL: https://{{ .Values.ingress.host }}
  {{- if .Values.sso.enabled }}
  SIGN_IN: oidc
  OIDC_ISSUER_URL: {{ .Values.sso.issuerUrl | quote }}
  OIDC_CLIENT_ID: {{ .Values.sso.clientId | quote }}
  {{- else }}
  SIGN_IN: anonymous
  {{- end }}
