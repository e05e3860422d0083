#!/usr/bin/env bash
# Writes the files that derive from others: the plain manifests with their claim, and the chart's copy of the dashboard.
#
#   deploy/generate.sh [FOLDER]    writes under FOLDER instead of deploy/; HELM names the program
set -euo pipefail
deploy=$(dirname "$0")
out=${1:-$deploy}

mkdir -p "$out/chart/files" "$out/storage"
cp "$deploy/../dashboards/helm-logbook.json" "$out/chart/files/dashboard.json"

# Helm 3 and 4 differ in blank lines.
render() {
  "${HELM:-helm}" template helm-logbook "$deploy/chart" --namespace helm-logbook \
    --set sealingKey.existingSecret=helm-logbook-key "$@" |
    grep -v -e '^ *$' -e 'app.kubernetes.io/managed-by:' -e 'helm.sh/resource-policy:'
}

{
  echo "# Generated from the chart by deploy/generate.sh. It needs storage/claim.yaml and the Secret helm-logbook-key: see docs/install.md."
  render --set persistence.existingClaim=helm-logbook
} >"$out/manifests.yaml"

# The claim is apart, so that `kubectl delete -f` on the manifests or on this folder keeps the history.
{
  echo "# Generated from the chart by deploy/generate.sh. Deleting this claim deletes the history."
  render --show-only templates/volume.yaml
} >"$out/storage/claim.yaml"
