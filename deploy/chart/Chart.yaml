apiVersion: v2
name: helm-logbook
description: Keeps every Helm revision and pages when an upgrade loses values by accident
type: application
version: "0.2.0"
appVersion: "0.2.0"
kubeVersion: ">=1.25.0-0"
keywords: [helm, audit, prometheus]
