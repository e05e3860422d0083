#!/usr/bin/env bash
# Records recording.json, the Secrets that `helm-logbook demo` replays.
#
#   KUBECONFIG=scratch.yaml HELM3=helm3 HELM4=helm4 src/demo/record.sh
#
# Real Helm writes every record, into a scratch cluster that needs no nodes. Only the times are
# changed afterwards, to the date in front of each command below. Needs kubectl, jq and GNU tools.
set -euo pipefail
: "${KUBECONFIG:?name a scratch cluster}" "${HELM3:?name Helm 3}" "${HELM4:?name Helm 4}"

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here"/charts/* "$here"/values/* "$work"
cd "$work"

# release NAMESPACE NAME HELM: the release that the following commands act on.
release() {
  namespace=$1 name=$2 helm=$3 revision=0
}

# on TIME COMMAND ARGUMENT...: runs a Helm command that writes a revision, to be dated TIME in 2026.
on() {
  revision=$((revision + 1))
  echo "$namespace $name $revision 2026-$1Z" >>schedule
  "$helm" "$2" "$name" "${@:3}" --namespace "$namespace" >/dev/null
}

# Prints the Secret of a revision, with its times moved.
redated() {
  local namespace=$1 name=$2 revision=$3 deployed=$4 installed=$5 secret record
  secret=$(kubectl get secret "sh.helm.release.v1.$name.v$revision" --namespace "$namespace" \
    --output json --show-managed-fields)
  record=$(jq -r '.data.release | @base64d' <<<"$secret" | base64 -d | gunzip |
    jq -cj --arg deployed "$deployed" --arg installed "$installed" '
      .info += {first_deployed: $installed, last_deployed: $deployed}
      | (.. | objects | select(has("modtime")).modtime) = $deployed' | gzip -9n | base64 -w0)
  jq --arg record "$record" --arg deployed "$deployed" '
    .data.release = ($record | @base64)
    | (.metadata | .creationTimestamp, .managedFields[].time) = $deployed
    | (.metadata.labels | (.createdAt, .modifiedAt) | values) = ($deployed | fromdate | tostring)
  ' <<<"$secret"
}

for namespace in pay-prod pay-staging shop platform; do
  kubectl create namespace "$namespace"
done

# The next version of payments-api changes a default that production relies on.
cp -r payments-api payments-api-next
sed -i 's/^version: .*/version: 2.4.0/' payments-api-next/Chart.yaml
sed -i 's/poolSize: 20/poolSize: 10/' payments-api-next/values.yaml

# The next version of web-service adds a default that its template reads.
cp -r web-service web-service-next
sed -i 's/^version: .*/version: 1.1.0/' web-service-next/Chart.yaml
echo 'readinessProbe: {httpGet: {path: /ready, port: 8080}}' >>web-service-next/values.yaml
cat >>web-service-next/templates/deployment.yaml <<'TEMPLATE'
          {{- with .Values.readinessProbe }}
          readinessProbe:
            {{- toYaml . | nindent 12 }}
          {{- end }}
TEMPLATE

# The next major version of wiki moves the section sso, which ends its values, to auth.sso.
cp -r wiki wiki-next
sed -i 's/^version: .*/version: 5.0.0/' wiki-next/Chart.yaml
sed -i -e '/^sso:/i auth:' -e '/^sso:/,$s/^/  /' wiki-next/values.yaml
sed -i 's/\.Values\.sso/.Values.auth.sso/' wiki-next/templates/settings.yaml

release pay-prod payments-api "$HELM3"
on 11-09T10:12:40 install payments-api -f payments-prod.yaml --set image.tag=1.2.0
on 11-17T09:31:05 upgrade payments-api -f payments-prod.yaml --set image.tag=1.2.1
sed -i 's/replicaCount: 4/replicaCount: 6/' payments-prod.yaml
on 11-24T15:48:22 upgrade payments-api -f payments-prod.yaml --set image.tag=1.2.1
on 12-02T11:05:37 upgrade payments-api-next -f payments-prod.yaml --set image.tag=1.3.0
# A request above the limit, which the API server refuses.
sed -i 's/memory: 1Gi/memory: 3Gi/' payments-prod.yaml
if on 12-08T13:20:14 upgrade payments-api-next -f payments-prod.yaml --set image.tag=1.3.0; then
  echo "revision $revision of $name was meant to fail" >&2
  exit 1
fi
sed -i 's/memory: 2Gi/memory: 4Gi/' payments-prod.yaml
on 12-08T13:41:52 upgrade payments-api-next -f payments-prod.yaml --set image.tag=1.3.0
sed -i 's/for-the-demo-1/for-the-demo-2/' payments-prod.yaml
on 12-15T10:02:29 upgrade payments-api-next -f payments-prod.yaml --set image.tag=1.4.0
# The incident: a hotfix by hand, without the values file.
on 12-18T14:07:11 upgrade payments-api-next --set image.tag=1.4.1

release pay-staging payments-api "$HELM3"
on 11-06T14:25:03 install payments-api -f payments-staging.yaml --set image.tag=1.2.0
on 11-16T16:10:48 upgrade payments-api -f payments-staging.yaml --set image.tag=1.2.1
on 11-30T09:55:19 upgrade payments-api-next -f payments-staging.yaml --set image.tag=1.3.0
on 12-14T11:37:56 upgrade payments-api-next -f payments-staging.yaml --set image.tag=1.4.0
on 12-18T13:44:30 upgrade payments-api-next -f payments-staging.yaml --set image.tag=1.4.1

release shop storefront "$HELM4"
on 11-10T08:45:12 install web-service -f storefront.yaml --set image.tag=7.0.2
on 11-18T12:03:44 upgrade web-service -f storefront.yaml --set image.tag=7.1.0
# The same accident, noticed and rolled back.
on 11-26T21:17:09 upgrade web-service --set image.tag=7.1.1
on 11-26T21:39:58 rollback 2
on 11-27T08:20:31 upgrade web-service -f storefront.yaml --set image.tag=7.1.1
# One key removed on purpose.
sed -i '/SALE_BANNER/d' storefront.yaml
on 12-01T09:00:26 upgrade web-service -f storefront.yaml --set image.tag=7.1.1

release shop search "$HELM4"
on 11-12T13:30:50 install web-service -f search.yaml --set image.tag=3.8.0
# The chart reads replicaCount.
echo 'replicas: 3' >>search.yaml
on 12-10T16:22:07 upgrade web-service -f search.yaml --set image.tag=3.8.0
on 12-18T14:31:45 upgrade web-service -f search.yaml --set image.tag=3.9.0

release platform mailer "$HELM3"
on 11-11T11:11:36 install web-service -f mailer.yaml --set image.tag=0.9.4
# The new chart's readiness probe never arrives.
on 12-04T15:09:18 upgrade web-service-next --reuse-values --set image.tag=0.9.5

release platform wiki "$HELM4"
on 11-13T10:26:51 install wiki -f wiki.yaml --set image.tag=2.5.0
# The values file is unchanged, but the new chart does not read sso: anybody can now get in.
on 12-16T11:18:33 upgrade wiki-next -f wiki.yaml --set image.tag=2.5.0

while read -r namespace name revision deployed; do
  if ((revision == 1)); then installed=$deployed; fi
  redated "$namespace" "$name" "$revision" "$deployed" "$installed"
done <schedule | jq -cs '{
  apiVersion: "v1",
  items: sort_by(.metadata | .namespace, .name),
  kind: "List",
  metadata: {resourceVersion: ""}
}' >recording.json
mv recording.json "$here"
