//! The long-running process: its listeners, and stopping them all together.

mod auth;
mod guard;
mod probes;

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use self::auth::AuthOptions;
pub use self::guard::GuardOptions;
use self::probes::Backend;
use crate::logbook::Logbook;
use crate::server::Server;
use crate::web::{self, AccessRules, Admission, AllowedHost, ServerUrl};

/// How long requests in flight may take once the daemon is told to stop.
const GRACE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[command(next_help_heading = "Listening")]
pub struct Listeners {
    /// Address of the web page and the API; any but loopback needs --token-file or --auth
    #[arg(
        long,
        env = "HELM_LOGBOOK_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:9731"
    )]
    listen: SocketAddr,

    /// A name that the web page and the API answer to, besides localhost [default with a token:
    /// any]
    #[arg(long, env = "HELM_LOGBOOK_ALLOWED_HOST", value_name = "NAME", value_delimiter = ',')]
    allowed_host: Vec<AllowedHost>,

    /// Address of /metrics, /livez and /readyz
    #[arg(
        long,
        env = "HELM_LOGBOOK_METRICS_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:9732"
    )]
    metrics_listen: SocketAddr,

    /// Where users reach the web page, for advice and for the OpenID provider [default: from each
    /// request]
    #[arg(long, env = "HELM_LOGBOOK_PUBLIC_URL", value_name = "URL")]
    public_url: Option<ServerUrl>,

    #[command(flatten)]
    pub auth: AuthOptions,
}

impl Listeners {
    /// Refuses an address that would be open to the network. It comes before anything is opened or
    /// bound.
    pub fn rules(&self, has_token: bool) -> anyhow::Result<AccessRules> {
        let needs_token = has_token || self.auth.names_users();
        AccessRules::new(
            self.listen,
            needs_token,
            self.allowed_host.clone(),
            self.public_url.clone(),
        )
    }
}

pub struct Daemon {
    /// Cancelled by SIGTERM and SIGINT.
    pub stop: CancellationToken,
    pub web_address: SocketAddr,
    pub metrics_address: SocketAddr,
    tasks: JoinSet<()>,
}

impl Daemon {
    pub async fn start(
        listeners: &Listeners,
        admission: Admission,
        backend: impl Into<Backend>,
        logbook: Logbook,
    ) -> anyhow::Result<Self> {
        let backend = backend.into();
        let stop = stop_on_signal()?;
        let web = bind(listeners.listen, "--listen").await?;
        let metrics = bind(listeners.metrics_listen, "--metrics-listen").await?;
        let mut daemon = Self {
            stop,
            web_address: web.local_addr()?,
            metrics_address: metrics.local_addr()?,
            tasks: JoinSet::new(),
        };
        daemon.serve(web, web::server(logbook.clone(), backend.health.clone(), admission));
        daemon.serve(metrics, probes::server(backend, logbook));
        Ok(daemon)
    }

    fn serve(&mut self, listener: TcpListener, server: Server) {
        self.tasks.spawn(server.run(listener, self.stop.clone()));
    }

    /// Runs `work` until the daemon is told to stop.
    pub fn alongside(&mut self, work: impl Future<Output = ()> + Send + 'static) {
        let work = self.stop.clone().run_until_cancelled_owned(work);
        self.tasks.spawn(async move { work.await.unwrap_or_default() });
    }

    pub async fn shut_down(self) {
        self.stop.cancel();
        _ = tokio::time::timeout(GRACE, self.tasks.join_all()).await;
    }
}

async fn bind(address: SocketAddr, flag: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address} (name another with {flag})"))
}

pub fn stop_on_signal() -> std::io::Result<CancellationToken> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let stop = CancellationToken::new();
    let cancel_on_drop = stop.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        drop(cancel_on_drop);
    });
    Ok(stop)
}
