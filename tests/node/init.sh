#!/bin/bash
# Process 1 of the guest that run.sh boots: starts a one-node cluster, runs checks.sh and powers off.
if (($$ != 1)); then
  echo "This starts a kubelet, and so runs only in the guest of tests/run --node." >&2
  exit 2
fi
export PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root KUBECONFIG=/lab/kubeconfig GOGC=400 NO_COLOR=1
cd /lab || exit

start() { "$@" >"/var/log/$1.log" 2>&1 & }

# await COMMAND...: tries it until it succeeds, for 90 seconds of the guest's time.
await() {
  local end=$((SECONDS + 90))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || { "$@"; return; }
    sleep 1
  done
}

# Starting kubectl costs far more than this under emulation.
api() { curl -sSf --cacert ca.pem -H 'Authorization: Bearer alice' "https://10.0.0.1:6443$1" "${@:2}"; }

machine() {
  mount -t cgroup2 none /sys/fs/cgroup
  mount --make-rshared /
  hostname node
  echo '127.0.0.1 localhost node' >/etc/hosts
  : >/etc/resolv.conf
  echo 0123456789abcdef0123456789abcdef >/etc/machine-id
  ln -sfn /proc/self/fd /dev/fd
  modprobe -a overlay br_netfilter veth nf_conntrack
  echo 1 >/proc/sys/net/ipv4/ip_forward
  ip link set lo up
  ip link add lan type bridge
  ip addr add 10.0.0.1/24 dev lan
  ip link set lan up
  ip route add default dev lan
}

configure() {
  mkdir -p /etc/cni/net.d
  cat >/etc/cni/net.d/pods.conflist <<END
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
 "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
  cat >/etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/busybox:1"
cni = {bin_dir = "/usr/lib/cni", conf_dir = "/etc/cni/net.d"}
END
  cat >kubeconfig <<END
{apiVersion: v1, kind: Config, current-context: lab, contexts: [{name: lab, context: {cluster: lab, user: alice}}],
 clusters: [{name: lab, cluster: {server: "https://10.0.0.1:6443", certificate-authority: /lab/ca.pem}}],
 users: [{name: alice, user: {token: alice}}]}
END
  cat >kubelet.yaml <<END
---
{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, cgroupDriver: cgroupfs,
 containerRuntimeEndpoint: "unix:///run/containerd/containerd.sock", tlsCertFile: /lab/cert.pem, tlsPrivateKeyFile: /lab/key.pem,
 authentication: {x509: {clientCAFile: /lab/ca.pem}, webhook: {enabled: false}}, authorization: {mode: AlwaysAllow}}
END
  chmod 600 kubeconfig
  echo alice,alice,1,system:masters >tokens
}

cluster() {
  local image disk
  start containerd
  start etcd --data-dir /var/lib/etcd --heartbeat-interval 500 --election-timeout 5000
  await ctr version
  for image in *.tar; do ctr -n k8s.io images import "$image"; done
  start kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address 10.0.0.1 --service-cluster-ip-range 10.96.0.0/24 \
    --tls-cert-file cert.pem --tls-private-key-file key.pem --token-auth-file tokens --authorization-mode RBAC \
    --service-account-issuer lab --service-account-key-file cert.pem --service-account-signing-key-file key.pem \
    --kubelet-client-certificate cert.pem --kubelet-client-key key.pem --kubelet-preferred-address-types InternalIP \
    --enable-priority-and-fairness=false
  await api /readyz
  start kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 --root-ca-file ca.pem \
    --service-account-private-key-file key.pem --enable-hostpath-provisioner
  start kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0
  start kube-proxy --kubeconfig kubeconfig --cluster-cidr 10.244.0.0/24 --conntrack-max-per-core 0
  start kubelet --kubeconfig kubeconfig --config kubelet.yaml --node-ip 10.0.0.1 --housekeeping-interval 60s

  # The default class has two blank disks, which the kubelet formats. The class "scratch" provisions and deletes, as a cloud's does.
  cat >storage.yaml <<END
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer,
 metadata: {name: disk, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: kubernetes.io/host-path, metadata: {name: scratch}}
END
  for disk in vdb vdc; do
    cat >>storage.yaml <<END
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: $disk}, spec: {storageClassName: disk, capacity: {storage: 5Gi},
 accessModes: [ReadWriteOnce], local: {path: /dev/$disk, fsType: ext4},
 nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node]}]}]}}}}
END
  done
  kubectl create --validate=false -f storage.yaml
  await api /api/v1/namespaces/default/serviceaccounts/default
  await api /api/v1/nodes/node
  kubectl wait --for condition=Ready node/node --timeout 5m
}

# stages FUNCTION...: runs them in turn, and stops at the first command that fails.
stages() (
  set -Eeuo pipefail
  shopt -s inherit_errexit
  trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO, in ${FUNCNAME[*]}: $BASH_COMMAND" >&2' ERR
  for stage; do
    echo "=== $stage, after $SECONDS s"
    "$stage"
  done
)

diagnose() {
  tail -n 3 /var/log/{containerd,etcd,kube*}.log
  kubectl get pod,pvc,pv -A
  kubectl get events -A --field-selector type=Warning,reason!=MissingClusterDNS
  tail -n 20 /var/log/pods/helm-logbook_*/*/*.log
}

# shellcheck source=tests/node/checks.sh
source checks.sh
# In a condition, Bash would ignore `set -e`.
stages machine configure cluster "${checks[@]}"
status=$?
if ((status == 0)); then echo "All checks passed, after $SECONDS s."; else diagnose; fi

if [[ ${1:-} == --shell ]]; then
  echo "Each line is now run as a command. Try 'stages ${checks[-1]}', and end with 'break'."
  while read -r line; do eval "$line" </dev/null; done
fi
echo o >/proc/sysrq-trigger
sleep 60
