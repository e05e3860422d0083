//! Watching a scope, and verifying that the watch misses nothing.
//!
//! Once etcd is restored, a watch from the old resource version is silent until the counter has
//! passed that version again, and never brings what was undone or written meanwhile. A proxy may
//! hide the restart altogether. So two checks go with the watch:
//!
//! - After each request, the cluster must have reached the version that the watch is at.
//! - After each failure, and otherwise now and then, a list of names must match the [`Inventory`].
//!
//! If either fails, the time since the last list that matched no longer counts as watched.

use std::collections::HashSet;
use std::pin::pin;
use std::time::Duration;

use futures::stream::TryReadyChunksError;
use futures::{FutureExt, StreamExt, TryStreamExt};
use jiff::Timestamp;
use kube::api::WatchEvent;
use tokio::time::{Instant, sleep};

use super::inventory::{Inventory, name_of};
use super::{FIRST_DELAY, Follower};
use crate::cluster::{ClusterError, Listing, WATCH_SECONDS};
use crate::recorder::decode::Sighting;

/// The pause after a list is this many times as long as the list took, so that verifying takes the
/// same small share of the API server's time in a cluster of any size.
const PAUSE_PER_LIST: u32 = 100;
const LONGEST_PAUSE: Duration = Duration::from_mins(15);

/// Those that have arrived together share a transaction.
const CHANGES_AT_ONCE: usize = 16;

pub struct Watch {
    /// The resource version from which to go on.
    version: String,
    /// Since when nothing has failed.
    since: Timestamp,
    /// When a list last matched.
    verified_at: Timestamp,
    next_list: Instant,
    is_broken: bool,
}

impl Watch {
    /// Follows on a list that began at `listed_at` and has just ended.
    pub fn new(version: String, listed_at: Timestamp) -> Self {
        let took = Timestamp::now().duration_since(listed_at).unsigned_abs();
        Self {
            version,
            since: listed_at,
            verified_at: listed_at,
            next_list: next_list(took),
            is_broken: false,
        }
    }

    /// Sends on the changes that one request brings, and then says until when nothing was missed.
    pub async fn run(
        &mut self,
        follower: &Follower,
        inventory: &mut Inventory,
    ) -> Result<(), ClusterError> {
        let result = self.watch_and_verify(follower, inventory).await;
        self.is_broken = result.is_err();
        let watched_until = match result {
            Ok(until) => until,
            Err(ClusterError::Diverged) => self.verified_at,
            Err(error) => return Err(error),
        };
        follower.intake.watched(self.since, watched_until).await;
        result.map(drop)
    }

    /// Returns until when nothing was missed.
    async fn watch_and_verify(
        &mut self,
        follower: &Follower,
        inventory: &mut Inventory,
    ) -> Result<Timestamp, ClusterError> {
        let Follower { cluster, scope, .. } = follower;
        if self.is_broken {
            cluster.check_reached(scope, &self.version).await?;
        }

        // The list runs beside the watch, so that it delays no change. Even after a failure the
        // watch goes on from where it was, since only it can bring what was pruned meanwhile.
        let opened = Timestamp::now();
        let is_list_due = self.is_broken || self.next_list <= Instant::now();
        let list = async { if is_list_due { list(follower).await.map(Some) } else { Ok(None) } };
        // A proxy that ends every watch at once must not make this a busy loop.
        let pause = sleep(FIRST_DELAY);
        let watch = self.forward_changes(follower, inventory);
        let (changed, listed, ()) = tokio::try_join!(watch, list.map(Ok), pause.map(Ok))?;
        // If a full disk kept this waiting, the server ended the watch long ago and has said
        // nothing of the time since.
        let until = Timestamp::now().min(opened + Duration::from_secs(WATCH_SECONDS.into()));

        cluster.check_reached(scope, &self.version).await?;
        if let Some((listed, took)) = listed? {
            // The list may show an object from before or after a change that the watch brought.
            if !inventory.agrees_with(&listed, &changed) {
                return Err(ClusterError::Diverged);
            }
            self.verified_at = opened;
            self.next_list = next_list(took);
        }
        if self.is_broken {
            self.since = opened;
        }
        Ok(until)
    }

    /// Returns the [`name_of`] each object that changed.
    async fn forward_changes(
        &mut self,
        follower: &Follower,
        inventory: &mut Inventory,
    ) -> Result<HashSet<u64>, ClusterError> {
        let changes = follower.cluster.watch(&follower.scope, &self.version).await?;
        let mut changes = pin!(changes.try_ready_chunks(CHANGES_AT_ONCE));
        let mut changed = HashSet::new();
        while let Some(arrived) = changes.next().await {
            let (arrived, mut failure) = match arrived {
                Ok(arrived) => (arrived, None),
                Err(TryReadyChunksError(arrived, error)) => (arrived, Some(error)),
            };
            let mut sightings = Vec::new();
            for change in arrived {
                if let WatchEvent::Added(object) = &change {
                    follower.intake.run.actors.note_creation(object);
                }
                let (object, is_deleted) = match change {
                    WatchEvent::Added(object) | WatchEvent::Modified(object) => (object, false),
                    WatchEvent::Deleted(object) => (object, true),
                    WatchEvent::Bookmark(bookmark) => {
                        self.version = bookmark.metadata.resource_version;
                        continue;
                    }
                    WatchEvent::Error(status) => {
                        failure = Some((*status).into());
                        break;
                    }
                };
                if let Some(version) = &object.metadata.resource_version {
                    self.version.clone_from(version);
                }
                changed.insert(name_of(&object));
                if is_deleted {
                    inventory.remove(&object)
                } else {
                    inventory.insert(&object)
                }
                sightings.push(Sighting { object, is_deleted });
            }
            if !sightings.is_empty() {
                follower.intake.changed(sightings).await;
            }
            failure.map_or(Ok(()), Err)?;
        }
        Ok(changed)
    }
}

/// What the cluster has, and how long it took to say so.
async fn list(follower: &Follower) -> Result<(Inventory, Duration), ClusterError> {
    let started = Instant::now();
    let mut listed = Inventory::default();
    let note = |object| {
        listed.insert(&object);
        async {}
    };
    follower.cluster.list(&follower.scope, Listing::Metadata, note).await?;
    Ok((listed, started.elapsed()))
}

fn next_list(last_took: Duration) -> Instant {
    Instant::now() + last_took.saturating_mul(PAUSE_PER_LIST).min(LONGEST_PAUSE)
}
