//! Following one scope of a cluster.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use jiff::Timestamp;
use tokio::time::Instant;

use super::sources::{Events, send};
use super::{Event, Health, RecordError};
use crate::cluster::{Cluster, ClusterError, Listing, WATCH_SECONDS, WatchEvent};
use crate::release::{Object, Scope};
use crate::store::{Store, Witness, fingerprint};
use crate::text::printable;

const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
/// With more changes than this, one list of everything is quicker than a request for each.
const MOST_FETCHED_BY_NAME: usize = 500;

pub struct Follower {
    pub cluster: Cluster,
    pub scope: Arc<Scope>,
    pub store: Store,
    pub health: Arc<Health>,
}

/// How far a follower has come.
#[derive(Default)]
struct Progress {
    /// The resource version from which to watch, or `None` if a list is needed.
    version: Option<String>,
    /// Since when nothing has failed.
    unbroken_since: Option<Timestamp>,
    failures: u32,
}

impl Follower {
    pub async fn scan(&self, events: &Events) -> Result<(), ClusterError> {
        self.list(events, &mut Progress::default()).await
    }

    /// Lists and then watches for ever, backing off after each failure.
    pub async fn follow(&self, events: &Events) {
        let mut progress = Progress::default();
        loop {
            let started = Instant::now();
            let result = match progress.version.clone() {
                None => self.list(events, &mut progress).await,
                Some(version) => {
                    // A proxy that ends every watch at once must not make this a busy loop.
                    tokio::join!(
                        self.watch(&version, events, &mut progress),
                        tokio::time::sleep_until(started + FIRST_DELAY)
                    )
                    .0
                }
            };
            let Err(error) = result else { continue };
            if matches!(error, ClusterError::Expired | ClusterError::Garbled) {
                progress.version = None;
            }
            let is_forbidden = matches!(error, ClusterError::Forbidden(_));
            let is_repeat = self.health.failed(&self.scope, is_forbidden) && is_forbidden;
            let least = if let ClusterError::Busy { retry_after } = error {
                retry_after
            } else {
                Duration::ZERO
            };
            let delay = backoff(progress.failures).max(least.min(LONGEST_DELAY));
            (progress.unbroken_since, progress.failures) = (None, progress.failures + 1);
            if !is_repeat {
                tracing::warn!(
                    "cannot follow {}: {}. Trying again in {delay:.1?}",
                    self.scope,
                    printable(&error.to_string())
                );
            }
            tokio::time::sleep(delay).await;
        }
    }

    async fn list(&self, events: &Events, progress: &mut Progress) -> Result<(), ClusterError> {
        let (scope, since) = (self.scope.clone(), Timestamp::now());
        events.send(Event::Listing(scope.clone()), 0).await;
        let mut present = HashSet::new();
        match self.fetch_changed(events, &mut present).await {
            Ok(version) => {
                events.send(Event::Listed { scope, present: Some(present) }, 0).await;
                (progress.version, progress.unbroken_since) = (Some(version), Some(since));
                self.confirm(events, since, Timestamp::now()).await;
                Ok(())
            }
            Err(error) => {
                // The rest will not come, so what is on record may as well be judged.
                if matches!(error, ClusterError::Forbidden(_)) {
                    events.send(Event::Listed { scope, present: None }, 0).await;
                }
                Err(error)
            }
        }
    }

    /// Sends on the objects that are new or have changed, and adds each that exists to `present`.
    async fn fetch_changed(
        &self,
        events: &Events,
        present: &mut HashSet<u64>,
    ) -> Result<String, ClusterError> {
        // Without this, everything is merely downloaded again.
        let known = self.store.known_objects(&self.scope).await.unwrap_or_default();
        let is_changed = |object: &Object, present: &mut HashSet<u64>| {
            let (namespace, name) = (&object.metadata.namespace, &object.metadata.name);
            present.insert(fingerprint(&[namespace, name]));
            !known.contains(&fingerprint(&[namespace, name, &object.version()]))
        };
        if !known.is_empty() {
            let mut changed = Vec::new();
            let note = |object: Object| {
                if is_changed(&object, present) && changed.len() <= MOST_FETCHED_BY_NAME {
                    changed.push((object.metadata.namespace, object.metadata.name));
                }
                std::future::ready(())
            };
            let version = self.cluster.list(&self.scope, Listing::Metadata, note).await?;
            if changed.len() <= MOST_FETCHED_BY_NAME {
                // One that is pruned before it is fetched still comes with its deletion, in the
                // watch from `version`.
                for (namespace, name) in changed {
                    let scope = Scope { namespace: Some(namespace), ..Scope::clone(&self.scope) };
                    self.cluster
                        .list(&scope, Listing::Named(&name), |object| {
                            self.see(events, Some(object))
                        })
                        .await?;
                }
                return Ok(version);
            }
        }
        present.clear();
        self.cluster
            .list(&self.scope, Listing::Whole, |object| {
                self.see(events, Some(object).filter(|object| is_changed(object, present)))
            })
            .await
    }

    async fn watch(
        &self,
        version: &str,
        events: &Events,
        progress: &mut Progress,
    ) -> Result<(), ClusterError> {
        let mut changes = std::pin::pin!(self.cluster.watch(&self.scope, version).await?);
        let opened = Timestamp::now();
        while let Some(change) = changes.try_next().await? {
            progress.version = change.resource_version().cloned().or(progress.version.take());
            match change {
                WatchEvent::Applied(object) => self.see(events, Some(object)).await,
                WatchEvent::Deleted(object) => {
                    let (namespace, name) =
                        (object.metadata.namespace.clone(), object.metadata.name.clone());
                    self.see(events, Some(object)).await;
                    events
                        .send(Event::Deleted { scope: self.scope.clone(), namespace, name }, 0)
                        .await;
                }
                WatchEvent::Bookmark(_) => {}
            }
            // A watch of an expired version opens well and fails at once, so only an event shows
            // that it has recovered.
            if progress.unbroken_since.is_none() {
                progress.unbroken_since = Some(opened);
                self.confirm(events, opened, opened).await;
            }
        }
        progress.failures = 0;
        // If a full disk kept this waiting, the server ended the watch long ago and has said
        // nothing of the time since.
        let until = Timestamp::now().min(opened + Duration::from_secs(WATCH_SECONDS.into()));
        self.confirm(events, *progress.unbroken_since.get_or_insert(opened), until).await;
        Ok(())
    }

    async fn confirm(&self, events: &Events, since: Timestamp, until: Timestamp) {
        events.send(Event::Watched { scope: self.scope.clone(), since, until }, 0).await;
    }

    async fn see(&self, events: &Events, object: Option<Object>) {
        if let Some(object) = object {
            send(events, &self.scope, Witness::Cluster, object).await;
        }
    }
}

/// Doubles with each failure, less up to a quarter at random so that followers do not return all at
/// once.
fn backoff(failures: u32) -> Duration {
    let delay = FIRST_DELAY.saturating_mul(2_u32.saturating_pow(failures)).min(LONGEST_DELAY);
    delay.mul_f64(1.0 - f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX) / 4.0)
}

/// A scope that is forbidden is only a warning, as long as another of its cluster could be read.
pub fn tolerate_forbidden(
    results: Vec<(&Follower, Result<(), ClusterError>)>,
) -> Result<(), RecordError> {
    let readable: HashSet<_> = results
        .iter()
        .filter(|(_, result)| result.is_ok())
        .map(|(follower, _)| &follower.scope.cluster)
        .collect();
    for (Follower { scope, .. }, result) in results {
        match result {
            Err(error @ ClusterError::Forbidden(_)) if readable.contains(&scope.cluster) => {
                tracing::warn!("cannot list {scope}: {}", printable(&error.to_string()));
            }
            other => other.map_err(|error| RecordError::Cluster(Scope::clone(scope), error))?,
        }
    }
    Ok(())
}
