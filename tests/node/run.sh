#!/usr/bin/env bash
# Builds the disk of a one-node cluster, and runs checks.sh on it in QEMU. `tests/run --node` calls this.
# The guest has no network device and no KVM, and shares no folder, so its kubelet cannot touch this machine.
#
#   run.sh CACHE [--shell]    with --shell, the guest offers a shell when the checks have ended
set -euo pipefail
umask 022
cache=${1:?name the cache}/node mode=${2:-}
last_release=93b66f4
packages=busybox-static,conntrack,containerd,containernetworking-plugins,curl,e2fsprogs,iproute2,iptables,jq,kmod,linux-image-cloud-amd64,mount,runc
if ((EUID != 0)) || [[ $mode != "" && $mode != --shell ]]; then
  echo "Run this as root, with no argument but --shell." >&2
  exit 2
fi
mkdir -p "$cache"
work=$(mktemp -d -p "$cache")
trap 'rm -rf "$work"' EXIT
root=$work/root lab=$work/root/lab

# The guest runs this machine's release of Debian, from the same mirror.
install_system() {
  local suite mirror
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  if [[ $(cat "$cache/installed" 2>/dev/null) != "$suite $packages" ]]; then
    # shellcheck disable=SC2016 # apt fills in the field.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' "Codename: $suite" | sort -u | sed -n 1p)
    rm -rf "$cache/installed" "$cache/system"
    unshare --mount mmdebstrap --variant=essential --include="$packages" "$suite" "$cache/system" "$mirror"
    echo "$suite $packages" >"$cache/installed"
  fi
  cp --archive --link "$cache/system" "$root"
}

# build CHECKOUT: prints the path of a release binary.
build() {
  cargo build --release --locked --bin helm-logbook --manifest-path "$1/Cargo.toml" --target-dir "$1/target" >&2 &&
    echo "$1/target/release/helm-logbook"
}

# add_version NAME CHECKOUT BINARY: adds the chart NAME and the image helm-logbook:NAME.
add_version() {
  cp -r "$2/deploy/chart" "$lab/$1"
  "$2/deploy/image/build.sh" "$3" "$work/$1"
  skopeo copy --quiet "oci:$work/$1:latest" "docker-archive:$lab/$1.tar:helm-logbook:$1"
}

# One image serves as each pod's sandbox, and as the application.
add_busybox() {
  local image=$work/busybox:latest tool
  install -D "$root/bin/busybox" "$work/layer/bin/busybox"
  for tool in cat rm sh sleep; do ln -s busybox "$work/layer/bin/$tool"; done
  tar --create --file "$work/layer.tar" --directory "$work/layer" .
  umoci init --layout "$work/busybox"
  umoci new --image "$image"
  umoci raw add-layer --image "$image" "$work/layer.tar"
  umoci config --image "$image" --config.env PATH=/bin --config.cmd sleep --config.cmd 1000000
  skopeo copy --quiet "oci:$image" "docker-archive:$lab/busybox.tar:busybox:1"
}

certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 "$@" 2>/dev/null
}

checkout=$cache/$last_release
mkdir -p "$checkout"
git archive "$last_release" | tar --extract --directory "$checkout"
binary=${NODE_BINARY:-$(build .)}
last_binary=${NODE_LAST_BINARY:-$(build "$checkout")}

install_system
mkdir "$lab"
cp -r tests/node/{init.sh,checks.sh,shop} docs/install.md CHANGELOG.md "$lab"
for name in etcd kubectl kubelet kube-{apiserver,controller-manager,proxy,scheduler} helm3 helm4; do
  variable=E2E_$(tr 'a-z-' 'A-Z_' <<<"$name")
  install "${!variable}" "$root/usr/local/bin/$name"
done
ln -s helm4 "$root/usr/local/bin/helm"
install "$binary" "$root/usr/local/bin/helm-logbook"
add_version current . "$binary"
add_version last "$checkout" "$last_binary"
add_busybox
certificate -subj /CN=authority -keyout "$work/ca.key" -out "$lab/ca.pem"
certificate -subj /CN=node -keyout "$lab/key.pem" -out "$lab/cert.pem" -CA "$lab/ca.pem" -CAkey "$work/ca.key" \
  -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:10.0.0.1,IP:10.96.0.1
mke2fs -q -t ext4 -d "$root" "$work/vda" 6G
truncate --size 5G "$work"/{vdb,vdc}
drives=()
for disk in vda vdb vdc; do drives+=(-drive "file=$work/$disk,format=raw,if=virtio,cache=unsafe"); done

# With -icount the guest's clock counts its instructions, so a busy machine makes no probe or webhook time out.
qemu-system-x86_64 -accel tcg,tb-size=1024 -icount shift=0 -cpu Westmere -m 4G -nic none -nodefaults -display none -no-reboot \
  "${drives[@]}" -device virtio-rng-pci -chardev "stdio,id=console,logfile=$cache/console.log" -serial chardev:console \
  -kernel "$root"/boot/vmlinuz-* -initrd "$root"/boot/initrd.img-* \
  -append "root=/dev/vda rw console=ttyS0 quiet mitigations=off norandmaps panic=-1 init=/lab/init.sh -- $mode"
grep --quiet '^All checks passed' "$cache/console.log"
