//! The pipeline from a cluster or a dump to the store.
//!
//! ```text
//! sources ──▶ decode ──▶ committer ◀──▶ reviewers
//! (list, watch, dump)  (in parallel)  (one writer)  (one for each release)
//! ```
//!
//! The queues between them are bounded in bytes, so a slow disk slows the download instead of
//! filling memory.

mod actors;
mod committer;
mod counters;
mod decode;
mod follower;
#[cfg(test)]
mod fuzz;
mod health;
mod ingest;
mod lists;
mod memory;
mod queue;
mod renaming;
mod retention;
mod retry;
mod reviewer;
mod schedule;
mod sources;
mod upkeep;

use std::collections::HashSet;
use std::io::Read;
use std::num::NonZero;
use std::sync::Arc;

use futures::future::{join_all, try_join_all};
use jiff::Timestamp;
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;

pub use actors::{Actors, Intent};
pub use counters::Counters;
pub use health::Health;
pub use renaming::NameCheck;
pub use retention::Retention;

use self::committer::Committer;
use self::memory::Budget;
use self::retry::OnFailure;
use crate::cluster::{Cluster, ClusterError, DumpError};
use crate::policy::Policy;
use crate::release::{Charts, Object, Scope};
use crate::store::{SeenIn, StoreError, Writer};

const PACKED_QUEUE_BYTES: usize = 2 << 20;
const DECODED_QUEUE_BYTES: usize = 4 << 20;
/// Each may hold a record of the largest size, and the one connection to SQLite cannot keep more of
/// them busy.
const MOST_WORKERS: usize = 4;

/// What a source tells the committer, in order. `T` is an object before or after decoding.
enum Event<T> {
    Seen(T),
    Deleted {
        scope: Arc<Scope>,
        namespace: String,
        name: String,
    },
    /// Histories in this scope are half-read from now on, and must not be judged.
    Listing(Arc<Scope>),
    /// They are whole again. Only a full list from the cluster says which objects are `present`.
    Listed {
        scope: Arc<Scope>,
        present: Option<HashSet<u64>>,
    },
    /// Nothing in this scope was missed between these times.
    Watched {
        scope: Arc<Scope>,
        since: Timestamp,
        until: Timestamp,
    },
}

impl<T> Event<T> {
    fn seen(&self) -> Option<&T> {
        if let Self::Seen(seen) = self { Some(seen) } else { None }
    }
}

struct Packed {
    scope: Arc<Scope>,
    seen_in: SeenIn,
    object: Object,
}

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

pub struct Recorder {
    shared: Arc<Shared>,
    retention: Option<Retention>,
}

/// What all stages of the pipeline use.
struct Shared {
    writer: Arc<Writer>,
    policy: Arc<Policy>,
    health: Arc<Health>,
    actors: Arc<Actors>,
    charts: Charts,
    memory: Budget,
    backlog_workers: Semaphore,
    /// Tells the followers that a release was found damaged, so that they read it again.
    damage: watch::Sender<()>,
}

impl Recorder {
    pub fn new(writer: Writer, policy: Arc<Policy>) -> Self {
        let shared = Shared {
            writer: Arc::new(writer),
            policy,
            health: Arc::default(),
            actors: Arc::default(),
            charts: Charts::default(),
            memory: Budget::default(),
            // One more than there are workers, since one is usually waiting for the database.
            backlog_workers: Semaphore::new(workers() + 1),
            damage: watch::Sender::default(),
        };
        Self { shared: Arc::new(shared), retention: None }
    }

    /// Without a retention, history is kept for ever.
    pub fn retaining(self, retention: Option<Retention>) -> Self {
        Self { retention, ..self }
    }

    pub fn writer(&self) -> &Arc<Writer> {
        &self.shared.writer
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.shared.policy
    }

    pub fn health(&self) -> &Arc<Health> {
        &self.shared.health
    }

    pub fn actors(&self) -> &Arc<Actors> {
        &self.shared.actors
    }

    /// Reviews whatever the database marks as stale.
    pub async fn review_all(&self) -> Result<(), RecordError> {
        self.run(&[], OnFailure::Stop, |_| std::future::ready(Ok(()))).await
    }

    /// Records what `dump` holds in `namespaces`, or in all if none is named.
    pub async fn read_dump(
        &self,
        cluster: &str,
        namespaces: &[String],
        dump: impl Read + Send + 'static,
    ) -> Result<(), RecordError> {
        let scopes = in_arcs(Scope::each(cluster, namespaces));
        self.run(&scopes, OnFailure::Stop, |events| sources::dump(dump, scopes.clone(), events))
            .await?;
        scopes.iter().for_each(|scope| self.shared.health.synced(scope, Timestamp::now()));
        Ok(())
    }

    /// Records what the clusters have now. It is enough that one scope of each may be read.
    pub async fn scan(
        &self,
        clusters: &[Cluster],
        namespaces: &[String],
    ) -> Result<(), RecordError> {
        let (followers, scopes) = self.followers(clusters, namespaces);
        for (check, followers) in self.name_checks(&followers).await? {
            check.cluster(followers).await?;
        }
        let followers = &followers;
        let scan = |events| async move {
            let results = join_all(followers.iter().map(|follower| follower.scan(&events))).await;
            follower::tolerate_forbidden(followers.iter().zip(results).collect())
        };
        let damage = self.shared.damage.subscribe();
        self.run(&scopes, OnFailure::Stop, scan).await?;
        if damage.has_changed().unwrap_or_default() {
            self.run(&scopes, OnFailure::Stop, scan).await?;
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
        let (followers, scopes) = self.followers(clusters, namespaces);
        let checks = self.name_checks(&followers).await?;
        let follow = |events| async move {
            let events = &events;
            let each = checks.into_iter().map(|(check, followers)| async move {
                check.await_cluster(followers).await?;
                join_all(followers.iter().map(|follower| follower.follow(events))).await;
                Ok::<_, RecordError>(())
            });
            stop.run_until_cancelled(try_join_all(each)).await.transpose().map(drop)
        };
        self.run(&scopes, OnFailure::RetryUntil(stop.clone()), follow).await
    }

    /// For each cluster, with its followers.
    async fn name_checks<'a>(
        &self,
        followers: &'a [follower::Follower],
    ) -> Result<Vec<(NameCheck, &'a [follower::Follower])>, RecordError> {
        let mut checks = Vec::new();
        for own in followers.chunk_by(|a, b| a.cluster.name == b.cluster.name) {
            checks.push((NameCheck::of(&own[0].cluster.name, self.writer().store()).await?, own));
        }
        Ok(checks)
    }

    fn followers(
        &self,
        clusters: &[Cluster],
        namespaces: &[String],
    ) -> (Vec<follower::Follower>, Vec<Arc<Scope>>) {
        let mut followers = Vec::new();
        for cluster in clusters {
            for scope in in_arcs(Scope::each(&cluster.name, namespaces)) {
                followers.push(follower::Follower {
                    cluster: cluster.clone(),
                    scope,
                    store: self.shared.writer.store().clone(),
                    health: self.shared.health.clone(),
                    actors: self.shared.actors.clone(),
                    damage: self.shared.damage.subscribe(),
                });
            }
        }
        let scopes = followers.iter().map(|follower| follower.scope.clone()).collect();
        (followers, scopes)
    }

    /// Runs `source` through the pipeline, and returns when all that it sent is stored. Its
    /// `scopes` start half-read.
    async fn run<F: Future<Output = Result<(), RecordError>>>(
        &self,
        scopes: &[Arc<Scope>],
        on_failure: OnFailure,
        source: impl FnOnce(queue::Sender<Event<Packed>>) -> F,
    ) -> Result<(), RecordError> {
        self.shared.health.expect(scopes);
        let (events, packed) = queue::bounded(PACKED_QUEUE_BYTES);
        let (decoded, inbox) = queue::bounded(DECODED_QUEUE_BYTES);
        tokio::spawn(decode::run(packed, decoded, self.shared.clone()));
        let committer = Committer::new(self.shared.clone(), scopes, on_failure, self.retention);

        // If the committer fails, the source stops too, and its complaint is not the cause.
        let (read, written) = tokio::join!(source(events), committer.run(inbox));
        written?;
        read
    }
}

fn in_arcs(scopes: Vec<Scope>) -> Vec<Arc<Scope>> {
    scopes.into_iter().map(Arc::new).collect()
}

fn workers() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_WORKERS)
}
