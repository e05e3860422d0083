//! The HTTP server behind each of the daemon's listeners.
//!
//! A connection carries one request, so that the limits on connections are limits on everything.
//! `axum::serve` has none: not on their number, nor on how long a client may hold one.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustls::ServerConfig;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy)]
pub struct Limits {
    /// More wait to be accepted, so that clients cannot take the file descriptors that recording
    /// needs.
    pub connections: usize,
    /// For the TLS handshake, and again for the head of the request.
    pub opening: Duration,
    /// For the whole request to arrive, be answered, and have its answer read.
    pub exchange: Duration,
}

type TlsConfig = Arc<dyn Fn() -> Arc<ServerConfig> + Send + Sync>;
type OnFailure = Box<dyn Fn(SocketAddr, anyhow::Error) + Send + Sync>;

pub struct Server {
    router: Router,
    limits: Limits,
    tls: Option<TlsConfig>,
    on_failure: OnFailure,
}

impl Server {
    pub fn new(router: Router, limits: Limits) -> Self {
        Self { router, limits, tls: None, on_failure: Box::new(|_, _| {}) }
    }

    /// `config` is called for each connection, and may block.
    pub fn with_tls(self, config: impl Fn() -> Arc<ServerConfig> + Send + Sync + 'static) -> Self {
        Self { tls: Some(Arc::new(config)), ..self }
    }

    /// `report` hears of each client that left early, broke the protocol or ran out of time.
    pub fn on_failure(
        self,
        report: impl Fn(SocketAddr, anyhow::Error) + Send + Sync + 'static,
    ) -> Self {
        Self { on_failure: Box::new(report), ..self }
    }

    /// Answers until `stop`, and then finishes the requests in flight.
    pub async fn run(self, mut listener: TcpListener, stop: CancellationToken) {
        let server = Arc::new(self);
        let mut connections = JoinSet::new();
        // axum's `accept` waits out a shortage of file descriptors.
        while let Some(accepted) = stop.run_until_cancelled(Listener::accept(&mut listener)).await {
            let (stream, peer) = accepted;
            connections.spawn(server.clone().serve(stream, peer, stop.clone()));
            // A task counts until it is joined, and one that has ended is joined at once.
            if connections.len() == server.limits.connections {
                connections.join_next().await;
            }
        }
        drop(listener);
        while connections.join_next().await.is_some() {}
    }

    async fn serve(self: Arc<Self>, stream: TcpStream, peer: SocketAddr, stop: CancellationToken) {
        if let Err(error) = self.open(stream, &stop).await {
            (self.on_failure)(peer, error);
        }
    }

    async fn open(&self, stream: TcpStream, stop: &CancellationToken) -> anyhow::Result<()> {
        stream.set_nodelay(true)?;
        let Some(config) = self.tls.clone() else { return self.exchange(stream, stop).await };
        let handshake = async {
            let config = tokio::task::spawn_blocking(move || config()).await?;
            TlsAcceptor::from(config).accept(stream).await
        };
        let stream = timeout(self.limits.opening, handshake)
            .await
            .context("no TLS handshake")?
            .context("the TLS handshake failed; check the certificates on both sides")?;
        self.exchange(stream, stop).await
    }

    async fn exchange(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        stop: &CancellationToken,
    ) -> anyhow::Result<()> {
        let mut http = http1::Builder::new();
        http.keep_alive(false).timer(TokioTimer::new()).header_read_timeout(self.limits.opening);
        let service = TowerToHyperService::new(self.router.clone());
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
        let exchange = async {
            if let Some(ended) = stop.run_until_cancelled(connection.as_mut()).await {
                return ended;
            }
            // This closes a connection on which no request has begun.
            connection.as_mut().graceful_shutdown();
            connection.await
        };
        match timeout(self.limits.exchange, exchange).await.context("the request took too long")? {
            // The client has its answer, and hung up first.
            Err(error) if error.is_shutdown() => Ok(()),
            ended => Ok(ended?),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use axum::body::{Body, Bytes};
    use axum::routing::{get, post};
    use rstest::rstest;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::sync::mpsc;

    use super::*;

    /// Only a failing test waits this long.
    const PATIENCE: Duration = Duration::from_secs(60);
    const LENIENT: Limits = Limits { connections: 8, opening: PATIENCE, exchange: PATIENCE };

    async fn connect_to(server: Server, stop: &CancellationToken) -> TcpStream {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(server.run(listener, stop.clone()));
        TcpStream::connect(address).await.unwrap()
    }

    #[rstest]
    #[case::that_never_sends_its_body("POST / HTTP/1.1\r\ncontent-length: 9\r\n\r\n")]
    #[case::that_never_reads_its_answer("GET / HTTP/1.1\r\n\r\n")]
    #[tokio::test]
    async fn a_client_is_dropped(#[case] request: &str) {
        let endless = || futures::stream::repeat(Ok::<_, Infallible>(Bytes::from(vec![0; 4096])));
        let router = Router::new()
            .route("/", get(async move || Body::from_stream(endless())))
            .route("/", post(async |body: Bytes| body));
        let (report, mut failures) = mpsc::unbounded_channel();
        let server = Server::new(router, Limits { exchange: Duration::from_millis(50), ..LENIENT })
            .on_failure(move |_, error| report.send(error.to_string()).unwrap());

        let mut client = connect_to(server, &CancellationToken::new()).await;
        client.write_all(request.as_bytes()).await.unwrap();
        let failure = timeout(PATIENCE, failures.recv()).await.unwrap();
        assert_eq!(failure.unwrap(), "the request took too long");
    }

    #[tokio::test]
    async fn a_request_in_flight_is_answered_after_the_stop() {
        let stop = CancellationToken::new();
        let stop_midway = {
            let stop = stop.clone();
            async move || {
                stop.cancel();
                tokio::task::yield_now().await;
                "answered"
            }
        };
        let server = Server::new(Router::new().route("/", get(stop_midway)), LENIENT);

        let mut client = connect_to(server, &stop).await;
        client.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
        let mut answer = String::new();
        client.read_to_string(&mut answer).await.unwrap();
        assert!(answer.ends_with("answered"), "{answer}");
    }
}
