//! The pipeline from a cluster or a dump to the store.
//!
//! ```text
//! sources ──▶ decode ──▶ scribe ──▶ review
//! (list, watch, dump)  (in parallel)  (facts, in batches)  (values and findings, by release)
//! ```
//!
//! The queues between them are bounded in bytes, so a slow disk slows the download instead of
//! filling memory.

mod actors;
mod decode;
mod follower;
#[cfg(test)]
mod fuzz;
mod health;
mod queue;
mod retention;
mod review;
mod scribe;
mod sources;

use std::collections::HashSet;
use std::io::Read;
use std::num::NonZero;
use std::sync::Arc;

use futures::future::join_all;
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

pub use actors::Actors;
pub use health::Health;
pub use retention::Retention;
pub use review::Outlook;

use self::scribe::{OnFailure, Scribe};
use crate::cluster::{Cluster, ClusterError, DumpError};
use crate::policy::Policy;
use crate::release::{Object, Scope};
use crate::store::{StoreError, Witness, Writer};

const PACKED_QUEUE_BYTES: usize = 2 << 20;
const DECODED_QUEUE_BYTES: usize = 4 << 20;
/// Each may hold a record of the largest size, and the one connection to SQLite cannot keep more of
/// them busy.
const MOST_WORKERS: usize = 4;

/// What a source tells the scribe, in order. `T` is an object before or after decoding.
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

struct Packed {
    scope: Arc<Scope>,
    witness: Witness,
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
}

pub struct Recorder {
    writer: Arc<Writer>,
    policy: Arc<Policy>,
    health: Arc<Health>,
    actors: Arc<Actors>,
    retention: Option<Retention>,
}

impl Recorder {
    pub fn new(writer: Writer, policy: Arc<Policy>) -> Self {
        Self {
            writer: Arc::new(writer),
            policy,
            health: Arc::default(),
            actors: Arc::default(),
            retention: None,
        }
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

    /// Records what `dump` holds in `namespaces`, or in all if none is named.
    pub async fn read_dump(
        &self,
        cluster: &str,
        namespaces: &[String],
        dump: impl Read + Send + 'static,
    ) -> Result<(), RecordError> {
        let scopes = shared(Scope::each(cluster, namespaces));
        self.run(&scopes, OnFailure::Stop, |events| sources::dump(dump, scopes.clone(), events))
            .await?;
        scopes.iter().for_each(|scope| self.health.synced(scope, Timestamp::now()));
        Ok(())
    }

    /// Records what the clusters have now. It is enough that one scope of each may be read.
    pub async fn scan(
        &self,
        clusters: &[Cluster],
        namespaces: &[String],
    ) -> Result<(), RecordError> {
        let (followers, scopes) = self.followers(clusters, namespaces);
        let scan = |events| async move {
            let results = join_all(followers.iter().map(|follower| follower.scan(&events))).await;
            follower::tolerate_forbidden(followers.iter().zip(results).collect())
        };
        self.run(&scopes, OnFailure::Stop, scan).await
    }

    /// Records until `stop`, through any failure of a cluster or of the disk.
    pub async fn follow(
        &self,
        clusters: &[Cluster],
        namespaces: &[String],
        stop: &CancellationToken,
    ) -> Result<(), RecordError> {
        let (followers, scopes) = self.followers(clusters, namespaces);
        let follow = |events| async move {
            stop.run_until_cancelled(join_all(
                followers.iter().map(|follower| follower.follow(&events)),
            ))
            .await;
            Ok(())
        };
        self.run(&scopes, OnFailure::RetryUntil(stop.clone()), follow).await
    }

    fn followers(
        &self,
        clusters: &[Cluster],
        namespaces: &[String],
    ) -> (Vec<follower::Follower>, Vec<Arc<Scope>>) {
        let mut followers = Vec::new();
        for cluster in clusters {
            for scope in shared(Scope::each(&cluster.name, namespaces)) {
                let (cluster, store, health) =
                    (cluster.clone(), self.writer.store().clone(), self.health.clone());
                followers.push(follower::Follower { cluster, scope, store, health });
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
        self.health.expect(scopes);
        let (events, packed) = queue::bounded(PACKED_QUEUE_BYTES);
        let (decoded, inbox) = queue::bounded(DECODED_QUEUE_BYTES);
        tokio::spawn(decode::run(packed, decoded, self.writer.key().clone(), self.actors.clone()));

        let (writer, policy, health) =
            (self.writer.clone(), self.policy.clone(), self.health.clone());
        let retention = self.retention.map(|retention| retention::Schedule::new(retention, scopes));
        let scribe = Scribe {
            writer,
            policy,
            health,
            on_failure,
            retention,
            half_read: scopes.iter().cloned().collect(),
        };
        // It compresses, seals and judges, which must not hold up the threads that serve requests.
        let runtime = tokio::runtime::Handle::current();
        let scribe = tokio::task::spawn_blocking(move || runtime.block_on(scribe.run(inbox)));
        let scribe = async {
            scribe.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
        };

        // If the scribe fails, the source stops too, and its complaint is not the cause.
        let (read, written) = tokio::join!(source(events), scribe);
        written?;
        read
    }
}

fn shared(scopes: Vec<Scope>) -> Vec<Arc<Scope>> {
    scopes.into_iter().map(Arc::new).collect()
}

fn workers() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_WORKERS)
}
