# From the repository's root: docker build -f deploy/Dockerfile -t helm-logbook:0.2.0 .
# deploy/image/build.sh makes the same image without a container engine.

FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/build/target \
    cargo build --release --locked --bin helm-logbook && deploy/image/rootfs.sh target/release/helm-logbook /rootfs

FROM scratch
COPY --from=build /rootfs /
LABEL org.opencontainers.image.title="helm-logbook"
LABEL org.opencontainers.image.licenses="Apache-2.0"
ENV PATH="/usr/local/bin"
# A number, since the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
EXPOSE 9731/tcp 9732/tcp
ENTRYPOINT ["helm-logbook"]
CMD ["serve", "--metrics-listen=0.0.0.0:9732"]
