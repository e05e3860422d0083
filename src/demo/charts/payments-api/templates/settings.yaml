apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  LOG_LEVEL: {{ .Values.logLevel | quote }}
  GATEWAY_URL: {{ .Values.gateway.url | quote }}
  GATEWAY_TIMEOUT: {{ .Values.gateway.timeout | quote }}
  GATEWAY_RETRIES: {{ .Values.gateway.retries | quote }}
  DB_HOST: {{ .Values.database.host | quote }}
  DB_POOL_SIZE: {{ .Values.database.poolSize | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  DB_PASSWORD: {{ .Values.database.password | b64enc | quote }}
