# From the repository's root: docker build -f deploy/Dockerfile -t helm-logbook:0.1.0 .

FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/build/target \
    cargo build --release --locked --bin helm-logbook && cp target/release/helm-logbook /helm-logbook

# The builder's Debian release, so that glibc matches. It has no shell and no package manager.
FROM gcr.io/distroless/cc-debian12:nonroot
LABEL org.opencontainers.image.title="helm-logbook" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /helm-logbook /usr/local/bin/helm-logbook
# A number, since the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
EXPOSE 9731 9732
ENTRYPOINT ["helm-logbook"]
CMD ["serve", "--metrics-listen=0.0.0.0:9732"]
