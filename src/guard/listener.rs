//! The guard's server: its limits, its certificate, and its count of failed connections.

use std::net::SocketAddr;
use std::time::Duration;

use prometheus::IntCounter;

use super::{Certificates, Guard};
use crate::server::{Limits, Server};
use crate::text::printable;

/// Tight, because an upgrade waits for each answer.
const LIMITS: Limits =
    Limits { connections: 32, opening: Duration::from_secs(2), exchange: Duration::from_secs(3) };

impl Guard {
    pub fn server(self, certificates: Certificates) -> Server {
        let failures = self.connection_errors.clone();
        Server::new(self.router(), LIMITS)
            .with_tls(move || certificates.current())
            .on_failure(move |peer, error| report(&failures, peer, &error))
    }
}

/// Logs ever more rarely, so that a client cannot flood the log.
fn report(failures: &IntCounter, peer: SocketAddr, error: &anyhow::Error) {
    failures.inc();
    if failures.get().is_power_of_two() {
        let cause = format!("{error:#}");
        tracing::warn!(%peer, "a connection to the guard failed: {}", printable(&cause));
    }
}
