# Generated from the chart by deploy/generate.sh. It needs storage/claim.yaml and the Secret helm-logbook-key: see docs/install.md.
---
# Source: helm-logbook/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "helm-logbook"
  namespace: "helm-logbook"
  labels:
    app.kubernetes.io/name: helm-logbook
    app.kubernetes.io/instance: "helm-logbook"
    app.kubernetes.io/version: "0.2.0"
---
# Source: helm-logbook/templates/policy.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: helm-logbook-policy
  namespace: "helm-logbook"
  labels:
    app.kubernetes.io/name: helm-logbook
    app.kubernetes.io/instance: "helm-logbook"
    app.kubernetes.io/version: "0.2.0"
data:
  policy.yaml: |
    rules: []
---
# Source: helm-logbook/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: helm-logbook.helm-logbook
  labels:
    app.kubernetes.io/name: helm-logbook
    app.kubernetes.io/instance: "helm-logbook"
    app.kubernetes.io/version: "0.2.0"
rules:
  # The daemon asks only for those labelled owner=helm, but RBAC cannot select by label.
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [list, watch]
---
# Source: helm-logbook/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: helm-logbook.helm-logbook
  labels:
    app.kubernetes.io/name: helm-logbook
    app.kubernetes.io/instance: "helm-logbook"
    app.kubernetes.io/version: "0.2.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: helm-logbook.helm-logbook
subjects:
  - kind: ServiceAccount
    name: "helm-logbook"
    namespace: "helm-logbook"
---
# Source: helm-logbook/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: helm-logbook
  namespace: "helm-logbook"
  labels:
    app.kubernetes.io/name: helm-logbook
    app.kubernetes.io/instance: "helm-logbook"
    app.kubernetes.io/version: "0.2.0"
spec:
  selector:
    app.kubernetes.io/name: helm-logbook
    app.kubernetes.io/instance: "helm-logbook"
  ports:
    - {name: metrics, port: 9732, targetPort: metrics}
---
# Source: helm-logbook/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: helm-logbook
  namespace: "helm-logbook"
  labels:
    app.kubernetes.io/name: helm-logbook
    app.kubernetes.io/instance: "helm-logbook"
    app.kubernetes.io/version: "0.2.0"
spec:
  # SQLite has one writer, so the old pod ends before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  # The pod is ready only when the first sync is stored and judged.
  progressDeadlineSeconds: 3600
  selector:
    matchLabels:
      app.kubernetes.io/name: helm-logbook
      app.kubernetes.io/instance: "helm-logbook"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: helm-logbook
        app.kubernetes.io/name: helm-logbook
        app.kubernetes.io/version: 0.2.0
      annotations:
        checksum/policy: "00eb8a0ecfecb77c25d7e28890b0a2d479966fd1b88274af09fd5c70b7fc0f71"
    spec:
      serviceAccountName: "helm-logbook"
      automountServiceAccountToken: true
      # A Service's variables would start with HELM_LOGBOOK_, like the daemon's settings.
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: helm-logbook
          image: "helm-logbook:0.2.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --listen=127.0.0.1:9731
            - --metrics-listen=0.0.0.0:9732
            - --log-format=json
          # Variables rather than flags, so that commands run by `kubectl exec` have them too.
          env:
            - name: HELM_LOGBOOK_CLUSTER
              value: "in-cluster"
            - name: HELM_LOGBOOK_RUNS_IN
              value: "helm-logbook/helm-logbook"
            - name: HELM_LOGBOOK_DB
              value: /var/lib/helm-logbook/logbook.db
            - name: HELM_LOGBOOK_KEY_FILE
              value: /etc/helm-logbook/key/logbook.key
            - name: HELM_LOGBOOK_CONFIG
              value: /etc/helm-logbook/policy/policy.yaml
          ports:
            - name: metrics
              containerPort: 9732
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
            limits:
              memory: 512Mi
            requests:
              cpu: 20m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: data, mountPath: /var/lib/helm-logbook}
            # SQLite spills large sorts here.
            - {name: tmp, mountPath: /tmp}
            - {name: key, mountPath: /etc/helm-logbook/key, readOnly: true}
            - {name: policy, mountPath: /etc/helm-logbook/policy, readOnly: true}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: "helm-logbook"
        - name: tmp
          emptyDir: {}
        - name: key
          secret:
            secretName: "helm-logbook-key"
            items:
              - {key: "logbook.key", path: logbook.key}
        - name: policy
          configMap:
            name: helm-logbook-policy
