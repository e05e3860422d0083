#!/usr/bin/env bash
# Builds the image for this machine's architecture, with umoci and no container engine.
#
#   deploy/image/build.sh BINARY LAYOUT    writes an OCI layout to the new folder LAYOUT, with the tag "latest"
#   skopeo copy oci:LAYOUT:latest docker://registry.example.org/helm-logbook:0.2.0
set -euo pipefail
binary=${1:?name the binary}
layout=${2:?name the folder to write}
image=$layout:latest
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"

ownership=()
if ((EUID != 0)); then
  ownership=(--rootless)
fi

"$(dirname "$0")/rootfs.sh" "$binary" "$root"
umoci init --layout "$layout"
umoci new --image "$image"
umoci insert "${ownership[@]}" --image "$image" "$root" /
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
