#!/usr/bin/env bash
# Builds the image for this machine's architecture, with GNU tar, umoci and no container engine.
#
#   deploy/image/build.sh BINARY LAYOUT    writes an OCI layout to the new folder LAYOUT, with the tag "latest"
#   skopeo copy oci:LAYOUT:latest docker://registry.example.org/helm-logbook:0.2.0
set -euo pipefail
binary=${1:?name the binary}
layout=${2:?name the folder to write}
image=$layout:latest
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root
layer=$work/layer.tar

install -d --mode 755 "$root"
"$(dirname "$0")/rootfs.sh" "$binary" "$root"
# `umoci insert` of 0.4.7 leaves the archive without its end, which GNU tar and scanners refuse.
# The owners are given here, so that they do not depend on who builds.
pack=(tar --file "$layer" --directory "$root" --numeric-owner --sort name)
"${pack[@]}" --create --owner 0 --group 0 --exclude ./home/nonroot .
"${pack[@]}" --append --owner 65532 --group 65532 ./home/nonroot

umoci init --layout "$layout"
umoci new --image "$image"
umoci raw add-layer --image "$image" "$layer"
# As in deploy/Dockerfile.
umoci config --image "$image" \
  --config.label org.opencontainers.image.title=helm-logbook \
  --config.label org.opencontainers.image.licenses=Apache-2.0 \
  --config.env PATH=/usr/local/bin \
  --config.user 65532:65532 \
  --config.exposedports 9731/tcp --config.exposedports 9732/tcp \
  --config.entrypoint helm-logbook \
  --config.cmd serve --config.cmd --metrics-listen=0.0.0.0:9732
umoci gc --layout "$layout"
