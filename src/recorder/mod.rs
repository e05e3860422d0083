//! From a cluster or a dump to the store.
//!
//! ```text
//! follower or dump ──▶ intake ──▶ a worker for each release: decode, record, review, commit
//! ```
//!
//! A source waits for a free worker, so a slow disk slows the download instead of filling memory.

mod actors;
mod counters;
mod decode;
mod dump;
mod follower;
#[cfg(test)]
mod fuzz;
mod health;
mod ingest;
mod intake;
mod memory;
mod renaming;
mod retention;
mod retry;
mod reviewer;
mod run;
mod upkeep;
mod worker;

use std::io::Read;
use std::sync::Arc;

use futures::future::{join_all, try_join_all};
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

pub use actors::{Actors, Intent};
pub use counters::Counters;
pub use health::Health;
pub use renaming::NameCheck;
pub use retention::Retention;

use self::follower::Follower;
use self::intake::Intake;
use self::run::Run;
use crate::cluster::{Cluster, ClusterError, DumpError};
use crate::policy::Policy;
use crate::release::Scope;
use crate::store::{SeenIn, StoreError, Writer};

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot list {0}: {1}")]
    Cluster(Scope, ClusterError),
    #[error(transparent)]
    Dump(#[from] DumpError),
    #[error(transparent)]
    Renamed(#[from] renaming::Renamed),
}

#[derive(Clone)]
pub struct Recorder {
    writer: Arc<Writer>,
    policy: Arc<Policy>,
    health: Arc<Health>,
    actors: Arc<Actors>,
    retention: Option<Retention>,
}

impl Recorder {
    pub fn new(writer: Writer, policy: Arc<Policy>) -> Self {
        let (health, actors) = Default::default();
        Self { writer: Arc::new(writer), policy, health, actors, retention: None }
    }

    /// Without a retention, history is kept for ever.
    pub fn retaining(self, retention: Option<Retention>) -> Self {
        Self { retention, ..self }
    }

    pub fn writer(&self) -> &Arc<Writer> {
        &self.writer
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    pub fn health(&self) -> &Arc<Health> {
        &self.health
    }

    pub fn actors(&self) -> &Arc<Actors> {
        &self.actors
    }

    /// Reviews whatever the database marks as stale.
    pub async fn review_all(&self) -> Result<(), RecordError> {
        Run::once(self).drive(&[], async { Ok(()) }).await
    }

    /// Records what `dump` holds in `namespaces`, or in all if none is named.
    pub async fn read_dump(
        &self,
        cluster: &str,
        namespaces: &[String],
        dump: impl Read + Send + 'static,
    ) -> Result<(), RecordError> {
        let run = Run::once(self);
        let intakes = Intake::each(&run, SeenIn::Dump, cluster, namespaces);
        run.drive(&intakes, dump::read(dump, intakes.clone())).await?;
        intakes.iter().for_each(|intake| self.health.synced(&intake.scope, Timestamp::now()));
        Ok(())
    }

    /// Records what the clusters have now. It is enough that one scope of each may be read.
    pub async fn scan(
        &self,
        clusters: &[Cluster],
        namespaces: &[String],
    ) -> Result<(), RecordError> {
        let run = Run::once(self);
        let (followers, intakes) = followers(&run, clusters, namespaces);
        for (check, followers) in self.name_checks(&followers).await? {
            check.cluster(followers).await?;
        }
        let scan = || async {
            let results = join_all(followers.iter().map(Follower::scan)).await;
            follower::tolerate_forbidden(followers.iter().zip(results).collect())
        };

        let damage = run.damage.subscribe();
        run.drive(&intakes, scan()).await?;
        if damage.has_changed().unwrap_or_default() {
            run.drive(&intakes, scan()).await?;
        }
        Ok(())
    }

    /// Records until `stop`, through any failure of a cluster or of the disk.
    pub async fn follow(
        &self,
        clusters: &[Cluster],
        namespaces: &[String],
        stop: &CancellationToken,
    ) -> Result<(), RecordError> {
        let run = Run::until(self, stop);
        let (followers, intakes) = followers(&run, clusters, namespaces);
        let checks = self.name_checks(&followers).await?;
        let each = checks.into_iter().map(|(check, followers)| async move {
            check.await_cluster(followers).await?;
            join_all(followers.iter().map(Follower::follow)).await;
            Ok::<_, RecordError>(())
        });
        run.drive(&intakes, async { try_join_all(each).await.map(drop) }).await
    }

    /// For each cluster, with its followers.
    async fn name_checks<'a>(
        &self,
        followers: &'a [Follower],
    ) -> Result<Vec<(NameCheck, &'a [Follower])>, RecordError> {
        let mut checks = Vec::new();
        for own in followers.chunk_by(|a, b| a.cluster.name == b.cluster.name) {
            checks.push((NameCheck::of(&own[0].cluster.name, self.writer.store()).await?, own));
        }
        Ok(checks)
    }
}

fn followers(
    run: &Arc<Run>,
    clusters: &[Cluster],
    namespaces: &[String],
) -> (Vec<Follower>, Vec<Arc<Intake>>) {
    let of_cluster = |cluster: &Cluster| {
        let (intakes, cluster) =
            (Intake::each(run, SeenIn::Cluster, &cluster.name, namespaces), cluster.clone());
        intakes.into_iter().map(move |it| (Follower::new(cluster.clone(), it.clone()), it))
    };
    clusters.iter().flat_map(of_cluster).unzip()
}
