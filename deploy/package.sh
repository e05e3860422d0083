#!/usr/bin/env bash
# Packs a binary for a release. The archive holds one folder, which is also a Helm plugin.
#
#   deploy/package.sh BINARY ARCHIVE.tar.gz
set -euo pipefail
binary=${1:?name the binary}
archive=${2:?name the archive}
deploy=$(dirname "$0")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

folder=$stage/helm-logbook
mkdir "$folder"
cp "$binary" "$folder/helm-logbook"
cp "$deploy/../LICENSE" "$folder"
# Helm expands the variable, when it runs the plugin.
# shellcheck disable=SC2016
sed 's|^command: .*|command: $HELM_PLUGIN_DIR/helm-logbook|' "$deploy/plugin/plugin.yaml" >"$folder/plugin.yaml"
tar -czf "$archive" -C "$stage" helm-logbook
