use anyhow::ensure;

use super::PROGRESS_INTERVAL;
use crate::cli::{Exit, Options};
use crate::daemon::{Daemon, GuardOptions, Listeners};
use crate::publisher::{self, Publisher};
use crate::recorder::{Recorder, Retention};
use crate::store::{Archive, ArchiveAddress};
use crate::text::{enumerate, printable};

/// Record every revision as it happens, and serve the metrics and the web pages
#[derive(clap::Args)]
#[command(after_help = "\
With an archive's URL as --db, it records nothing, and answers for the whole fleet.

Example:\n  helm-logbook serve --cluster prod -n pay-prod -n pay-staging")]
pub struct Args {
    /// Remove history that is older than this, such as 400d [default: keep it for ever]
    #[arg(long, env = "HELM_LOGBOOK_RETAIN", value_name = "AGE")]
    retain: Option<Retention>,

    /// Also publish to this PostgreSQL database, which is set up on first use
    #[arg(long, env = "HELM_LOGBOOK_ARCHIVE", value_name = "URL")]
    archive: Option<String>,

    #[command(flatten)]
    listeners: Listeners,

    #[command(flatten)]
    guard: GuardOptions,
}

impl Args {
    pub async fn run(self, options: &Options) -> anyhow::Result<Exit> {
        match options.archive()? {
            Some(address) => self.answer_for_fleet(address, options).await,
            None => self.record(options).await,
        }
    }

    async fn answer_for_fleet(
        self,
        address: ArchiveAddress,
        options: &Options,
    ) -> anyhow::Result<Exit> {
        ensure!(
            self.archive.is_none() && !self.guard.is_on(),
            "a server of the archive records nothing, so it takes neither --archive nor --guard"
        );
        // There is no cluster to ask, so the policy says who may do what.
        let admission = options.admission(&self.listeners, async { Ok(Vec::new()) }).await?;
        let archive = Archive::open(address).await?;
        let logbook = options.logbook_in(&archive)?;
        let mut daemon = Daemon::start(&self.listeners, admission, &archive, logbook).await?;
        tracing::info!(web = %daemon.web_address, metrics = %daemon.metrics_address, "answering from the archive");
        if let Some(retention) = self.retain {
            daemon.alongside(publisher::keep_retiring(archive, retention));
        }
        daemon.stop.cancelled().await;
        daemon.shut_down().await;
        Ok(Exit::Clean)
    }

    async fn record(self, options: &Options) -> anyhow::Result<Exit> {
        let admission = options.admission(&self.listeners, options.clusters()).await?;
        let archive = self.archive.map(|url| options.archive_address(&url)).transpose()?;
        let retention = self.retain.map(|retention| retention.publishing(archive.is_some()));
        let (clusters, location) = (options.clusters().await?, options.location()?);
        let namespaces = options.namespaces_to_record(&clusters).await?;
        let recorder = options.recorder(location.clone()).await?.retaining(retention);
        let logbook = options.logbook_of(&recorder, &options.accesses()?);
        let mut daemon =
            Daemon::start(&self.listeners, admission, &recorder, logbook.clone()).await?;
        daemon.guard(self.guard, &clusters, &namespaces, &recorder, logbook).await?;
        if let Some(address) = archive {
            let names = clusters.iter().map(|cluster| cluster.name.clone()).collect();
            daemon.alongside(Publisher::new(address, &recorder).follow(names));
        }
        let watched = if namespaces.is_empty() {
            "all namespaces".into()
        } else {
            enumerate(&namespaces, 10)
        };
        let names = enumerate(clusters.iter().map(|cluster| printable(&cluster.name)), 10);
        tracing::info!(database = %location.database.display(), web = %daemon.web_address, metrics = %daemon.metrics_address, "watching {watched} of {names}");

        daemon.alongside(log_first_sync(recorder.clone()));
        let followed = recorder.follow(&clusters, &namespaces, &daemon.stop).await;
        daemon.shut_down().await;
        recorder.writer().close().await;
        followed?;
        Ok(Exit::Clean)
    }
}

/// A sync that is quick logs nothing, and one that is stuck does not repeat itself.
async fn log_first_sync(recorder: Recorder) {
    let mut logged = None;
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        let progress = recorder.health().counters.progress();
        if recorder.health().readiness().is_ok() {
            logged.inspect(|_| tracing::info!("the first sync is complete: {progress}"));
            return;
        }
        if logged.as_ref() != Some(&progress) {
            tracing::info!("the first sync is under way: {progress}");
            logged = Some(progress);
        }
    }
}
