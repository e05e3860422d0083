//! Accepting connections. `axum::serve` has no limit on their number, nor on the time for a
//! request's head.

use std::pin::pin;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::TIME_LIMIT;

/// More wait their turn, so that visitors cannot take the file descriptors that recording needs.
const MOST_CONNECTIONS: usize = 256;

/// Ends after `stop`, once the requests in flight are answered.
pub async fn serve(mut listener: TcpListener, router: Router, stop: CancellationToken) {
    let mut connections = JoinSet::new();
    while let Some((stream, _)) = stop.run_until_cancelled(Listener::accept(&mut listener)).await {
        connections.spawn(converse(stream, router.clone(), stop.clone()));
        if connections.len() == MOST_CONNECTIONS {
            connections.join_next().await;
        }
    }
    while connections.join_next().await.is_some() {}
}

/// An error here is a client that left or stayed silent.
async fn converse(stream: TcpStream, router: Router, stop: CancellationToken) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(TIME_LIMIT);
    let mut connection =
        pin!(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}
