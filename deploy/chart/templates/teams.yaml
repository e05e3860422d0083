{{- $auth := include "helm-logbook.authMode" . }}
{{- $records := include "helm-logbook.records" . }}
{{- if and .Values.rbac.create (or (eq $auth "kubernetes") (and $records (eq $auth "oidc"))) }}
{{- $name := include "helm-logbook.clusterwideName" . }}
{{- range $verb := ternary (list "get" "acknowledge" "reveal") list (not (empty $records)) }}
---
# For teams to bind in their own namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}.{{ $verb }}
  labels:
    {{- include "helm-logbook.labels" $ | nindent 4 }}
    {{- if has $verb ($.Values.rbac.aggregate | default list) }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    {{- end }}
rules:
  - apiGroups: [helm-logbook]
    resources: [releases]
    verbs: {{ list "get" $verb | uniq | toJson }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}.reviews
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
rules:
  {{- if $records }}
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- end }}
  {{- if eq $auth "kubernetes" }}
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}.reviews
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}.reviews
subjects:
  - kind: ServiceAccount
    name: {{ include "helm-logbook.serviceAccountName" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
