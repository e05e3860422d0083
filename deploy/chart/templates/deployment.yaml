{{- $name := include "helm-logbook.fullname" . }}
{{- $token := .Values.web.token }}
{{- $auth := include "helm-logbook.authMode" . }}
{{- if and $token.existingSecret (ne $auth "token") }}
{{- fail (printf "with auth.mode %s there is no shared token: leave out web.token.existingSecret" $auth) }}
{{- end }}
{{- $oidc := ternary (.Values.auth).oidc dict (eq $auth "oidc") }}
{{- $servesWeb := include "helm-logbook.servesWeb" . }}
{{- $guard := .Values.guard }}
{{- $clientCa := and $guard.enabled $guard.clientCa.existingSecret }}
{{- /* `--reuse-values` from a chart without `archive` leaves its defaults out. */}}
{{- $archive := .Values.archive | default dict }}
{{- $records := include "helm-logbook.records" . }}
{{- if and (not $records) (or (not $archive.existingSecret) $guard.enabled .Values.prometheusRule.enabled) }}
{{- fail "archive.serve needs archive.existingSecret, and has no guard and no alerts: each cluster has its own" }}
{{- end }}
{{- $host := include "helm-logbook.bindHost" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "helm-logbook.labels" . | nindent 4 }}
spec:
  {{- if $records }}
  # SQLite has one writer, so the old pod ends before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  # The pod is ready only when the first sync is stored and judged.
  progressDeadlineSeconds: 3600
  {{- else }}
  replicas: {{ $archive.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "helm-logbook.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "helm-logbook.labelsWith" (list . .Values.podLabels) | nindent 8 }}
      annotations:
        checksum/policy: {{ toYaml .Values.policy | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "helm-logbook.serviceAccountName" . | quote }}
      automountServiceAccountToken: {{ or (not (empty $records)) (eq $auth "kubernetes") }}
      # A Service's variables would start with HELM_LOGBOOK_, like the daemon's settings.
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: helm-logbook
          image: {{ include "helm-logbook.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen={{ if $servesWeb }}{{ $host }}{{ else }}127.0.0.1{{ end }}:9731
            - --metrics-listen={{ $host }}:9732
            - --log-format={{ .Values.logFormat }}
            {{- range .Values.watchNamespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- with .Values.retain }}
            - --retain={{ . }}
            {{- end }}
            {{- if $token.existingSecret }}
            - --token-file=/etc/helm-logbook/token/token
            {{- end }}
            {{- if ne $auth "token" }}
            - --auth={{ $auth }}
            - {{ printf "--public-url=%s" .Values.web.url | quote }}
            {{- end }}
            {{- with $oidc }}
            - {{ printf "--oidc-issuer=%s" (required "auth.mode oidc needs auth.oidc.issuer" .issuer) | quote }}
            - {{ printf "--oidc-client-id=%s" (required "auth.mode oidc needs auth.oidc.clientId" .clientId) | quote }}
            {{- $settings := dict "scope" (join "," .scopes) "user-claim" .userClaim "groups-claim" .groupsClaim "user-prefix" .userPrefix "groups-prefix" .groupsPrefix }}
            {{- range $flag, $value := $settings }}
            {{- if $value }}
            - {{ printf "--oidc-%s=%s" $flag $value | quote }}
            {{- end }}
            {{- end }}
            {{- end }}
            {{- if ($oidc.clientSecret).existingSecret }}
            - --oidc-client-secret-file=/etc/helm-logbook/oidc-client/secret
            {{- end }}
            {{- if ($oidc.ca).existingSecret }}
            - --oidc-ca-file=/etc/helm-logbook/oidc-ca/ca.crt
            {{- end }}
            {{- range .Values.web.allowedHosts }}
            - {{ printf "--allowed-host=%s" . | quote }}
            {{- end }}
            {{- if $guard.enabled }}
            - --guard={{ $guard.mode }}
            - --guard-listen={{ $host }}:{{ include "helm-logbook.guardPort" . }}
            - --guard-exempt={{ include "helm-logbook.guardExempt" . | fromJsonArray | join "," }}
            - --guard-cert=/etc/helm-logbook/guard/tls.crt
            - --guard-key=/etc/helm-logbook/guard/tls.key
            {{- end }}
            {{- if $clientCa }}
            - --guard-client-ca=/etc/helm-logbook/client-ca/ca.crt
            {{- end }}
          # Variables rather than flags, so that commands run by `kubectl exec` have them too.
          env:
            {{- if $records }}
            - name: HELM_LOGBOOK_CLUSTER
              value: {{ .Values.clusterName | quote }}
            - name: HELM_LOGBOOK_RUNS_IN
              value: {{ printf "%s/%s" .Release.Namespace (include "helm-logbook.fullname" .) | quote }}
            - name: HELM_LOGBOOK_DB
              value: /var/lib/helm-logbook/logbook.db
            - name: HELM_LOGBOOK_KEY_FILE
              value: /etc/helm-logbook/key/logbook.key
            {{- end }}
            {{- if $archive.existingSecret }}
            - name: HELM_LOGBOOK_{{ if $records }}ARCHIVE{{ else }}DB{{ end }}
              valueFrom:
                secretKeyRef: {name: {{ $archive.existingSecret | quote }}, key: {{ $archive.urlKey | default "url" | quote }}}
            {{- with dig "passwordKey" "password" $archive }}
            - name: HELM_LOGBOOK_ARCHIVE_PASSWORD_FILE
              value: {{ printf "/etc/helm-logbook/archive/%s" . | quote }}
            {{- end }}
            {{- with $archive.caKey }}
            - name: PGSSLROOTCERT
              value: {{ printf "/etc/helm-logbook/archive/%s" . | quote }}
            {{- end }}
            {{- end }}
            - name: HELM_LOGBOOK_CONFIG
              value: /etc/helm-logbook/policy/policy.yaml
          ports:
            - name: metrics
              containerPort: 9732
            {{- if $servesWeb }}
            - name: web
              containerPort: 9731
            {{- end }}
            {{- if $guard.enabled }}
            - name: guard
              containerPort: {{ include "helm-logbook.guardPort" . }}
            {{- end }}
          # /livez answers during the first sync. Before it listens, the daemon may have a database to migrate.
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            {{- if $records }}
            - {name: data, mountPath: /var/lib/helm-logbook}
            # SQLite spills large sorts here.
            - {name: tmp, mountPath: /tmp}
            - {name: key, mountPath: /etc/helm-logbook/key, readOnly: true}
            {{- end }}
            {{- if $archive.existingSecret }}
            - {name: archive, mountPath: /etc/helm-logbook/archive, readOnly: true}
            {{- end }}
            - {name: policy, mountPath: /etc/helm-logbook/policy, readOnly: true}
            {{- if $token.existingSecret }}
            - {name: token, mountPath: /etc/helm-logbook/token, readOnly: true}
            {{- end }}
            {{- if ($oidc.clientSecret).existingSecret }}
            - {name: oidc-client, mountPath: /etc/helm-logbook/oidc-client, readOnly: true}
            {{- end }}
            {{- if ($oidc.ca).existingSecret }}
            - {name: oidc-ca, mountPath: /etc/helm-logbook/oidc-ca, readOnly: true}
            {{- end }}
            {{- if $guard.enabled }}
            - {name: guard, mountPath: /etc/helm-logbook/guard, readOnly: true}
            {{- end }}
            {{- if $clientCa }}
            - {name: client-ca, mountPath: /etc/helm-logbook/client-ca, readOnly: true}
            {{- end }}
      volumes:
        {{- if $records }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default $name | quote }}
        - name: tmp
          emptyDir: {}
        - name: key
          secret:
            secretName: {{ include "helm-logbook.keySecretName" . | quote }}
            items:
              - {key: {{ .Values.sealingKey.key | quote }}, path: logbook.key}
        {{- end }}
        {{- with $archive.existingSecret }}
        - name: archive
          secret:
            secretName: {{ quote . }}
        {{- end }}
        - name: policy
          configMap:
            name: {{ $name }}-policy
        {{- if $token.existingSecret }}
        - name: token
          secret:
            secretName: {{ $token.existingSecret | quote }}
            items:
              - {key: {{ $token.key | quote }}, path: token}
        {{- end }}
        {{- if ($oidc.clientSecret).existingSecret }}
        - name: oidc-client
          secret:
            secretName: {{ $oidc.clientSecret.existingSecret | quote }}
            items:
              - {key: {{ $oidc.clientSecret.key | quote }}, path: secret}
        {{- end }}
        {{- if ($oidc.ca).existingSecret }}
        - name: oidc-ca
          secret:
            secretName: {{ $oidc.ca.existingSecret | quote }}
            items:
              - {key: {{ $oidc.ca.key | quote }}, path: ca.crt}
        {{- end }}
        {{- if $guard.enabled }}
        - name: guard
          secret:
            secretName: {{ include "helm-logbook.guardSecretName" . }}
        {{- end }}
        {{- if $clientCa }}
        - name: client-ca
          secret:
            secretName: {{ $clientCa | quote }}
            items:
              - {key: {{ $guard.clientCa.key | quote }}, path: ca.crt}
        {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
