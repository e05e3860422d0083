# Generated from the chart by deploy/generate.sh. Deleting this claim deletes the history.
---
# Source: helm-logbook/templates/volume.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: helm-logbook
  namespace: "helm-logbook"
  labels:
    app.kubernetes.io/name: helm-logbook
    app.kubernetes.io/instance: "helm-logbook"
    app.kubernetes.io/version: "0.2.0"
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
