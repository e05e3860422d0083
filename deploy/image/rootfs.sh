#!/usr/bin/env bash
# Lays out all that the image holds: the binary, the C libraries that it loads, CA certificates and a user.
# It takes the libraries and the certificates from this machine, which must be Debian 12 or the like.
#
#   deploy/image/rootfs.sh BINARY FOLDER
set -euo pipefail
umask 022
binary=${1:?name the binary}
root=${2:?name the folder}

install -D --mode 755 "$binary" "$root/usr/local/bin/helm-logbook"
libraries=$(ldd "$binary" | grep --only-matching '/[^ ]*')
for library in $libraries; do
  install -D --mode 755 "$library" "$root$library"
done
install -D --mode 644 /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/ca-certificates.crt"

echo 'nonroot:x:65532:65532::/home/nonroot:/sbin/nologin' >"$root/etc/passwd"
echo 'nonroot:x:65532:' >"$root/etc/group"
# glibc has both of these built in from 2.34 on.
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"
install -d --mode 1777 "$root/tmp"
# The database goes here if no flag names another place.
install -d --mode 755 "$root/home/nonroot"
# For the Dockerfile, which copies owners. build.sh sets them in the layer, and so needs no root.
if ((EUID == 0)); then
  chown 65532:65532 "$root/home/nonroot"
fi
