use crate::cli::{Exit, Options};
use crate::daemon::{Daemon, GuardOptions, Listeners};
use crate::recorder::Retention;
use crate::text::{enumerate, printable};

/// Watch Helm's releases, record every revision, and serve the metrics and the web page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  helm-logbook serve --cluster prod -n pay-prod -n pay-staging")]
pub struct Args {
    /// Remove history that is older than this, such as 400d [default: keep it for ever]
    #[arg(long, env = "HELM_LOGBOOK_RETAIN", value_name = "AGE")]
    retain: Option<Retention>,

    #[command(flatten)]
    listeners: Listeners,

    #[command(flatten)]
    guard: GuardOptions,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        let admission = options.admission(&self.listeners, options.clusters()).await?;
        let (clusters, namespaces, location) =
            (options.clusters().await?, options.namespaces()?, options.location()?);
        let recorder = options.recorder(location.clone()).await?.retaining(self.retain);
        let logbook = options.logbook_of(&recorder, &options.accesses()?);
        let mut daemon =
            Daemon::start(&self.listeners, admission, &recorder, logbook.clone()).await?;
        daemon.guard(self.guard, &clusters, &namespaces, &recorder, logbook).await?;
        let watched = if namespaces.is_empty() {
            "all namespaces".into()
        } else {
            enumerate(&namespaces, 10)
        };
        let names = enumerate(clusters.iter().map(|cluster| printable(&cluster.name)), 10);
        tracing::info!(database = %location.database.display(), web = %daemon.web_address, metrics = %daemon.metrics_address, "watching {watched} of {names}");

        let followed = recorder.follow(&clusters, &namespaces, &daemon.stop).await;
        daemon.shut_down().await;
        recorder.writer().close().await;
        followed?;
        Ok(Exit::Clean)
    }
}
