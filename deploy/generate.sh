#!/usr/bin/env bash
# Writes the files that derive from others: the plain manifests, and the chart's copy of the dashboard.
#
#   deploy/generate.sh [FOLDER]    writes under FOLDER instead of deploy/; HELM names the program
set -euo pipefail
deploy=$(dirname "$0")
out=${1:-$deploy}

mkdir -p "$out/chart/files"
cp "$deploy/../dashboards/helm-logbook.json" "$out/chart/files/dashboard.json"

{
  echo "# Generated from the chart by deploy/generate.sh. It needs the Secret helm-logbook-key: see docs/install.md."
  # Helm 3 and 4 differ in blank lines.
  "${HELM:-helm}" template helm-logbook "$deploy/chart" --namespace helm-logbook \
    --set sealingKey.existingSecret=helm-logbook-key |
    grep -v -e '^ *$' -e 'app.kubernetes.io/managed-by:' -e 'helm.sh/resource-policy:'
} >"$out/manifests.yaml"
