//! Keeping an archive up to date. Nothing else in the daemon waits for this.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use prometheus::{GaugeVec, IntCounterVec, IntGaugeVec, Opts};

use crate::policy::Policy;
use crate::recorder::{Recorder, Retention};
use crate::store::{Archive, ArchiveAddress, ArchiveError, Writer};
use crate::text::{count, printable};

const LOOK_EVERY: Duration = Duration::from_millis(400);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
const LOOK_AT_OTHERS_EVERY: Duration = Duration::from_secs(15);

pub struct Publisher {
    archive: Archive,
    writer: Arc<Writer>,
    policy: Arc<Policy>,
    /// Each by cluster.
    lag: GaugeVec,
    is_up: IntGaugeVec,
    errors: IntCounterVec,
}

impl Publisher {
    pub fn new(address: ArchiveAddress, recorder: &Recorder) -> Self {
        let (counters, by) = (&recorder.health().counters, &["kube_cluster"]);
        let lag = Opts::new(
            "archive_lag_seconds",
            "How long the oldest change has waited for the archive.",
        );
        let is_up = Opts::new("archive_up", "1 while the archive takes what the daemon publishes.");
        let errors = Opts::new("archive_errors_total", "Failed attempts to publish.");
        Self {
            archive: Archive::new(address),
            writer: recorder.writer().clone(),
            policy: recorder.policy().clone(),
            lag: counters.add(GaugeVec::new(lag, by)),
            is_up: counters.add(IntGaugeVec::new(is_up, by)),
            errors: counters.add(IntCounterVec::new(errors, by)),
        }
    }

    /// Returns once the archive has all of the `watched` clusters.
    pub async fn publish_all(&self, watched: &[String]) -> Result<(), ArchiveError> {
        for cluster in watched {
            self.catch_up(cluster).await?;
        }
        self.publish_others(watched, &mut HashMap::new()).await
    }

    /// Goes on for ever, through any failure.
    pub async fn follow(self, watched: Vec<String>) {
        let others = self.keep_publishing_others(&watched);
        let publishing = join_all(watched.iter().map(|cluster| self.keep_publishing(cluster)));
        let measuring = join_all(watched.iter().map(|cluster| self.measure(cluster)));
        tokio::join!(others, publishing, measuring);
    }

    async fn catch_up(&self, cluster: &str) -> Result<(), ArchiveError> {
        let mut publication = self.archive.publication(&self.writer, &self.policy, cluster).await?;
        publication.collect().await?;
        while publication.publish().await? > 0 {}
        Ok(())
    }

    /// The clusters that are on record from earlier, as far as they are ours to publish.
    /// `refusals` holds what was last logged of each, so that it is logged once.
    async fn publish_others(
        &self,
        watched: &[String],
        refusals: &mut HashMap<String, String>,
    ) -> Result<(), ArchiveError> {
        let on_record = self.writer.store().reader().clusters().await?;
        for cluster in on_record.iter().map(|it| &it.name).filter(|name| !watched.contains(name)) {
            match self.catch_up(cluster).await {
                Ok(()) => _ = refusals.remove(cluster),
                Err(error) if error.is_refusal() => {
                    let refusal = printable(&error.to_string()).into_owned();
                    if refusals.get(cluster) != Some(&refusal) {
                        tracing::warn!("left out earlier history: {refusal}");
                        refusals.insert(cluster.clone(), refusal);
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Reviews, acknowledgements and the retention change these clusters too. Their names are held
    /// only during a pass, so that another daemon can take one over.
    async fn keep_publishing_others(&self, watched: &[String]) {
        let mut refusals = HashMap::new();
        loop {
            // An archive that does not work is reported for the watched clusters.
            _ = self.publish_others(watched, &mut refusals).await;
            tokio::time::sleep(LOOK_AT_OTHERS_EVERY).await;
        }
    }

    async fn keep_publishing(&self, cluster: &str) {
        let (is_up, errors) =
            (self.is_up.with_label_values(&[cluster]), self.errors.with_label_values(&[cluster]));
        let (mut pause, mut last_complaint) = (LOOK_EVERY, None);
        loop {
            let attempt = async {
                let mut publication =
                    self.archive.publication(&self.writer, &self.policy, cluster).await?;
                loop {
                    publication.collect().await?;
                    let published = publication.publish().await?;
                    if is_up.get() == 0 {
                        tracing::info!(cluster = %printable(cluster), "publishing to the archive");
                        is_up.set(1);
                        (pause, last_complaint) = (LOOK_EVERY, None);
                    }
                    if published == 0 {
                        tokio::time::sleep(LOOK_EVERY).await;
                    }
                }
            };
            let Err(error): Result<Infallible, ArchiveError> = attempt.await;
            is_up.set(0);
            errors.inc();
            let complaint = printable(&error.to_string()).into_owned();
            if last_complaint.as_ref() != Some(&complaint) {
                tracing::error!(cluster = %printable(cluster), "cannot publish, and will try again: {complaint}");
            }
            last_complaint = Some(complaint);
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// On its own, so that the lag grows while the archive keeps us waiting.
    async fn measure(&self, cluster: &str) {
        let lag = self.lag.with_label_values(&[cluster]);
        loop {
            if let Ok(since) = self.writer.unpublished_since(cluster).await {
                let waited = since.map(|since| Timestamp::now().duration_since(since));
                lag.set(waited.unwrap_or_default().as_secs_f64().max(0.0));
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}

/// Applies the archive's own retention, for ever.
pub async fn keep_retiring(archive: Archive, retention: Retention) {
    loop {
        let cutoff = retention.cutoff(Timestamp::now());
        match archive.retire(cutoff).await {
            Ok(0) => {}
            Ok(removed) => {
                tracing::info!("removed {} from before {cutoff:.0}", count(removed, "revision"))
            }
            Err(error) => tracing::error!("cannot remove old history, and will try again: {error}"),
        }
        tokio::time::sleep(retention.interval()).await;
    }
}
