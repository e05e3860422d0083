# shellcheck shell=bash
# What the guest checks. Each function goes on from the state that the one before leaves.

# shellcheck disable=SC2034 # init.sh runs them.
checks=(install_chart accident restart backup_and_restore fix_from_outside deleted_claim guard reinstall upgrade way_back)

password=correct-horse-7Qx
production=(--set "replicaCount=2,database.host=db.prod.example.org,database.password=$password")

# is EXPECTED COMMAND...: the command succeeds, and prints just that.
is() {
  local actual
  actual=$("${@:2}") || return
  [[ $actual == "$1" ]] || { echo "expected '$1', but '${*:2}' gave '$actual'" >&2 && return 1; }
}

# exits STATUS TEXT COMMAND...: the command ends with that status, and says that among other things.
exits() {
  local status=0
  "${@:3}" >output 2>&1 || status=$?
  cat output
  is "$1" echo "$status"
  [[ $(tr -s ' \n' ' ' <output) == *"$2"* ]]
}

# chart HELM VERSION FLAG...: installs or upgrades the chart "current" or "last", with its image.
chart() {
  "$1" upgrade --install helm-logbook "./$2" -n helm-logbook --create-namespace --set "image.tag=$2" \
    --wait --timeout 5m --hide-notes --disable-openapi-validation "${@:3}"
}

deploy() { helm upgrade --install "$1" ./shop -n shop --create-namespace --disable-openapi-validation "${@:2}"; }
logbook() { kubectl exec -n helm-logbook deploy/helm-logbook -- helm-logbook "$@"; }
ask() { logbook "${@:2}" -n shop -o json | jq -cr "$1"; }
field() { api "$1" | jq -cr "$2"; }
address() { field "/api/v1/namespaces/helm-logbook/services/$1" .spec.clusterIP; }
ready_pods() { field "/apis/apps/v1/namespaces/shop/deployments/$1" .status.readyReplicas; }
password_of() { ask .database.password values shop --revision "$1" --reveal; }

# metric NAME LABEL=VALUE...: the values of the series that match, as scraped through the Service.
metric() {
  local series label
  series=$(curl -sSf --max-time 10 "http://$(address helm-logbook):9732/metrics") || return
  for label in "${@:2}"; do series=$(sed -n "/[{,]${label/=/=\"}\"/p" <<<"$series"); done
  sed -n "s/^helm_logbook_$1{.* //p" <<<"$series"
}

pages() { metric finding_paging "id=$1"; }

# Waits until this revision of a release is on record as deployed.
recorded() {
  await is "$2" metric release_revision "release=$1"
  await is 1 metric release_info "release=$1" status=deployed
}

# critical RELEASE REVISION: prints the open critical finding of that revision.
critical() {
  recorded "$1" "$2"
  await is 1 ask "map(select(.revision == $2)) | length" findings "$1" --severity critical
  ask '.[0]' findings "$1" --severity critical
}

# From then on, only the logbook has this revision of "shop".
prune() { api "/api/v1/namespaces/shop/secrets/sh.helm.release.v1.shop.v$1" -X DELETE >/dev/null; }

# The first accident pages, and the pruned revision before it opens with the key.
history_is_whole() {
  await is 1 pages "$(jq -r .id finding.json)"
  is "$password" password_of 1
}

install_chart() {
  chart helm4 current
  is '[]' logbook findings -o json
  is '65532 65532 0000000000000000 1 2' privileges
  is '65532:65532 600' stat -c '%u:%g %a' /var/lib/kubelet/pods/*/volumes/kubernetes.io~local-volume/*/logbook.db
}

# The daemon's user, group and capabilities, and whether no_new_privs and a seccomp filter are on.
privileges() {
  sed -nE 's/^(Uid|Gid|CapEff|NoNewPrivs|Seccomp):\t(\w+).*/\2/p' "/proc/$(pidof -s helm-logbook)/status" | paste -sd ' '
}

accident() {
  deploy shop "${production[@]}"
  await is 2 ready_pods shop
  deploy shop --set note=hotfix
  await is 1 ready_pods shop
  critical shop 2 >finding.json
  is '["database.host","database.password","replicaCount"]' jq -c '.outstanding | sort' finding.json
  prune 1
  history_is_whole
  exits 1 '' grep -r "$password" finding.json /var/log/pods
}

restart() {
  kubectl delete -n helm-logbook pod --all
  history_is_whole
}

# The commands are the manual's. The acknowledgement tells the restored database from the one that it replaces.
backup_and_restore() {
  local id
  id=$(jq -r .id finding.json)
  manual 'helm-logbook backup - >'
  logbook ack "$id" --reason 'after the backup'
  await is '' pages "$id"
  manual 'kubectl run -n helm-logbook restore'
  history_is_whole
}

# manual TEXT [OLD NEW]: runs the code block of docs/install.md that has this text, with NEW in place of OLD.
manual() {
  local block
  block=$(jq -Rrse --arg text "$1" 'split("```sh\n")[1:] | map(split("```")[0] | select(contains($text)))[0]' install.md)
  bash -euxo pipefail -c "${block/"${2:-}"/"${3:-}"}"
}

# The target is pruned, so `fix` must get it from the pod.
fix_from_outside() {
  exits 0 'The live objects match revision 3' sh -c "$(ask '.[0].advice' findings shop)"
  await is 2 ready_pods shop
  is "$password" field /api/v1/namespaces/shop/secrets/shop '.data.password | @base64d'
  recorded shop 3
  await is '[]' ask . findings shop
}

# The accident's own pod never starts, so the old one holds the deleted claim. The steps are those of docs/after-an-incident.md.
deleted_claim() {
  local claim=/api/v1/namespaces/shop/persistentvolumeclaims/db advice volume
  deploy db --set persistence.enabled=true
  await is 1 ready_pods db
  kubectl exec -n shop deploy/db -- sh -c 'echo precious >/data/orders'
  volume=$(field "$claim" .spec.volumeName)
  deploy db --set image.tag=absent
  critical db 2 >claim.json
  is '["data",["db"]]' jq -c '[.harm, .deleted_claims]' claim.json
  advice=$(jq -r .advice claim.json)

  exits 1 'PersistentVolumeClaim/db is Terminating' sh -c "$advice"
  is Retain field "/api/v1/persistentvolumes/$volume" .spec.persistentVolumeReclaimPolicy
  # By now Helm's records say that all is well.
  recorded db 3
  exits 1 'PersistentVolumeClaim/db is Terminating' sh -c "$advice"
  is true field "$claim" '.metadata | has("deletionTimestamp")'

  kubectl delete -n shop pod -l app=db
  await is '[]' field "${claim%/db}" .items
  exits 0 'The live objects match' sh -c "$advice"
  await is 1 ready_pods db
  is precious kubectl exec -n shop deploy/db -- cat /data/orders
  await is '[]' ask . findings db
}

guard() {
  chart helm4 current --set guard.enabled=true,guard.mode=deny
  # Any answer shows that the Service leads to the pod.
  await curl --insecure --max-time 10 "https://$(address helm-logbook-guard)/"
  deploy shop "${production[@]}" --set note=edit
  recorded shop 4
  exits 1 'this upgrade looks like an accident' deploy shop --set note=accident
  is '[4,"alice"]' ask 'max_by(.revision) | [.revision, .actor]' history shop
  is 1 metric guard_requests_total outcome=refused
  is 2 ready_pods shop
}

reinstall() {
  helm4 uninstall helm-logbook -n helm-logbook --wait
  is '[]' field /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations .items
  chart helm3 current
  is "$password" password_of 1
}

# The last release starts on a blank disk, and writes its own database.
upgrade() {
  local id
  helm3 uninstall helm-logbook -n helm-logbook --wait
  kubectl delete -n helm-logbook pvc/helm-logbook secret/helm-logbook-key
  chart helm4 last
  deploy shop --set note=again
  id=$(critical shop 5 | jq -r .id)
  prune 4
  manual 'helm-logbook backup - >'

  chart helm4 current
  await is 1 pages "$id"
  is "$password" password_of 4
  exits 0 'The live objects match revision 6' sh -c "$(ask '.[0].advice' findings shop)"
  recorded shop 6
  await is '[]' ask . findings shop
}

# As the changelog gives it.
way_back() {
  local copy
  copy=$(grep -o 'image: "busybox.*]' CHANGELOG.md)
  helm4 rollback helm-logbook -n helm-logbook
  manual 'kubectl run -n helm-logbook restore' 'args: ["restore", "-"]' "$copy"
  recorded shop 6
  is "$password" password_of 4
  is helm-logbook:last field /api/v1/namespaces/helm-logbook/pods '.items[].spec.containers[].image'
}
