# Publishes the binaries, the image and the chart for a tag such as v0.1.0.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: The tag names the version of the crate and of the chart
        run: |
          version=${GITHUB_REF_NAME#v}
          grep --fixed-strings --line-regexp "version = \"$version\"" Cargo.toml
          grep --fixed-strings --line-regexp "version: \"$version\"" deploy/chart/Chart.yaml

  linux:
    needs: version
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    # The builder of deploy/Dockerfile, so that the image gets the same libraries.
    container: docker.io/library/rust:1.95-bookworm
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update && apt-get install --yes --no-install-recommends umoci
      - run: cargo build --release --locked --bin helm-logbook
      - name: Pack the binary and build the image
        run: |
          target/release/helm-logbook --version
          deploy/package.sh target/release/helm-logbook "helm-logbook-linux-$ARCH.tar.gz"
          deploy/image/build.sh target/release/helm-logbook image
          tar -cf "image-$ARCH.tar" -C image .
      - uses: actions/upload-artifact@v4
        with:
          name: linux-${{ matrix.arch }}
          path: |
            helm-logbook-*.tar.gz
            image-*.tar

  macos:
    needs: version
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: macos-15-intel}
          - {arch: arm64, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --release --locked --bin helm-logbook
      - name: Pack the binary
        run: |
          target/release/helm-logbook --version
          deploy/package.sh target/release/helm-logbook "helm-logbook-darwin-$ARCH.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: darwin-${{ matrix.arch }}
          path: helm-logbook-*.tar.gz

  publish:
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Sign in to the registry
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          # A registry takes only lower case.
          echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_ENV"
      - name: Push the image
        run: |
          image=$REGISTRY/helm-logbook:${GITHUB_REF_NAME#v}
          for arch in amd64 arm64; do
            skopeo copy "oci-archive:dist/image-$arch.tar:latest" "docker://$image-$arch"
          done
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
      - name: Push the chart, with that image as its default
        run: |
          sed --in-place "s|^  repository: helm-logbook$|  repository: $REGISTRY/helm-logbook|" deploy/chart/values.yaml
          grep --fixed-strings "repository: $REGISTRY/helm-logbook" deploy/chart/values.yaml
          helm package deploy/chart --destination dist
          helm push dist/helm-logbook-*.tgz "oci://$REGISTRY/charts"
      - name: Create the release
        working-directory: dist
        run: |
          sha256sum helm-logbook-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes helm-logbook-* SHA256SUMS
