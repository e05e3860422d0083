//! HTTPS with one request on each connection, so that a limit on connections is a limit on
//! everything.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::{Certificates, Guard};
use crate::text::printable;

/// Further ones wait to be accepted, for as long as the API server cares to.
const MOST_CONNECTIONS: usize = 32;
const LONGEST_HANDSHAKE: Duration = Duration::from_secs(2);
const LONGEST_EXCHANGE: Duration = Duration::from_secs(3);

/// Answers until `stop`, and then finishes the requests in flight.
pub async fn serve(
    guard: Guard,
    mut listener: TcpListener,
    certificates: Certificates,
    stop: CancellationToken,
) {
    let (health, router, certificates) =
        (guard.health.clone(), guard.router(), Arc::new(certificates));
    let mut connections = JoinSet::new();
    // axum's `accept` waits out a shortage of file descriptors.
    while let Some((stream, peer)) = stop.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        let (answered, health) =
            (answer(stream, certificates.clone(), router.clone()), health.clone());
        connections.spawn(async move {
            let Err(error) = answered.await else { return };
            health.count(|counts| counts.guard_connection_errors += 1);
            if health.counts().guard_connection_errors.is_power_of_two() {
                tracing::warn!(%peer, "a connection to the guard failed: {}", printable(&format!("{error:#}")));
            }
        });
        // A task counts until it is joined, and one that has ended is joined at once.
        if connections.len() == MOST_CONNECTIONS {
            connections.join_next().await;
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn answer(
    stream: TcpStream,
    certificates: Arc<Certificates>,
    router: Router,
) -> anyhow::Result<()> {
    stream.set_nodelay(true)?;
    let handshake = async {
        let config = tokio::task::spawn_blocking(move || certificates.current()).await?;
        TlsAcceptor::from(config).accept(stream).await
    };
    let stream = timeout(LONGEST_HANDSHAKE, handshake).await.context("no TLS handshake")?;
    let stream = TokioIo::new(
        stream.context("the TLS handshake failed; check the certificates on both sides")?,
    );
    let exchange = http1::Builder::new()
        .keep_alive(false)
        .serve_connection(stream, TowerToHyperService::new(router));
    match timeout(LONGEST_EXCHANGE, exchange).await.context("no whole request")? {
        // The client has its answer, and hung up first.
        Err(error) if error.is_shutdown() => Ok(()),
        ended => Ok(ended?),
    }
}
