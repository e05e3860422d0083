{{- if .Values.guard.enabled }}
{{- $guard := .Values.guard }}
{{- $name := printf "%s-guard" (include "helm-logbook.fullname" .) }}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $secret := include "helm-logbook.guardSecretName" . }}
{{- $tls := dict -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "helm-logbook.selectorLabels" . | nindent 4 }}
  ports:
    - {name: guard, port: 443, targetPort: guard}
{{- if not $guard.certManager.enabled }}
{{- $tls = (lookup "v1" "Secret" .Release.Namespace $secret).data }}
{{- if not $tls }}
{{- $authority := genCA "helm-logbook-guard" 3650 }}
{{- $signed := genSignedCert $name nil (list $host) 3650 $authority }}
{{- $tls = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $signed.Cert) "tls.key" (b64enc $signed.Key) }}
{{- end }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $secret }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
data:
  {{- toYaml $tls | nindent 2 }}
{{- else }}
{{- if not $guard.certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
spec:
  secretName: {{ $secret }}
  commonName: {{ $name }}
  dnsNames: [{{ $host }}]
  issuerRef:
    {{- $guard.certManager.issuerRef | default (dict "name" $name) | toYaml | nindent 4 }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "helm-logbook.clusterwideName" . }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
  annotations:
    # AKS would otherwise rewrite the namespaceSelector, and Helm 4's next upgrade would fail on the conflict.
    admissions.enforcer/disabled: "true"
    {{- if $guard.certManager.enabled }}
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
    {{- end }}
webhooks:
  {{- /* Of Helm's many updates, only the one that begins an uninstall is of interest. */}}
  {{- range list
    (dict "name" "guard" "operation" "CREATE" "labels" (dict "owner" "helm"))
    (dict "name" "uninstall" "operation" "UPDATE" "labels" (dict "owner" "helm" "status" "uninstalling")) }}
  - name: {{ .name }}.helm-logbook.internal
    admissionReviewVersions: [v1]
    # The guard must never be why a team cannot deploy. It answers within one second.
    failurePolicy: Ignore
    timeoutSeconds: 2
    # It notes who deployed, but not for a dry run.
    sideEffects: NoneOnDryRun
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [{{ .operation }}], resources: [secrets, configmaps], scope: Namespaced}
    objectSelector:
      matchLabels: {{ toJson .labels }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ include "helm-logbook.guardExempt" $ }}
        {{- with $.Values.watchNamespaces }}
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ toJson . }}
        {{- end }}
    clientConfig:
      service:
        name: {{ $name }}
        namespace: {{ $.Release.Namespace | quote }}
        path: /validate
      {{- with get $tls "ca.crt" }}
      caBundle: {{ . }}
      {{- end }}
  {{- end }}
{{- end }}
