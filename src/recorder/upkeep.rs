//! Work on the database beside the recording, which matters more: no failure here stops that.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use tokio::task::JoinSet;

use super::retention::retire;
use super::run::Run;
use crate::store::Result;

#[derive(Default)]
pub struct Upkeep {
    /// The run of retention that is under way, if any.
    pub retiring: JoinSet<()>,
    next_retention: Option<Instant>,
    /// The clusters whose first sync is over.
    synced: HashSet<String>,
    /// False while the write-ahead log may hold a value that has since been masked.
    is_scrubbed: bool,
}

impl Run {
    /// Erases what is left of newly masked values. That rewrites much of the file, so it waits for
    /// the end of a backlog, which may mask more.
    pub async fn erase(&self) {
        let mut upkeep = self.upkeep.lock().await;
        if !self.has_backlog() && self.needs_erasing.swap(false, Ordering::Relaxed) {
            upkeep.is_scrubbed = false;
            let work = "erase what is left of newly masked values";
            self.tolerate(self.writer.erase_old_copies().await, work, "at the next start");
        }
        if !upkeep.is_scrubbed {
            let scrubbed = self.writer.scrub().await;
            upkeep.is_scrubbed = self.tolerate(scrubbed, "empty the write-ahead log", "shortly");
        }
    }

    /// Retention runs as soon as each cluster has been read, and then a few times a day.
    pub async fn retire_if_due(self: &Arc<Self>) {
        let Some(retention) = self.retention else { return };
        let Upkeep { retiring, next_retention, synced, .. } = &mut *self.upkeep.lock().await;
        retiring.try_join_next();
        if !retiring.is_empty() || self.has_backlog() {
            return;
        }
        let (clusters, known, now) = (self.health.clusters(), synced.len(), Instant::now());
        synced.extend(clusters.into_iter().filter_map(|it| it.1.synced_at.map(|_| it.0)));
        let next = next_retention.get_or_insert(now + retention.interval());
        if synced.len() > known || now >= *next {
            *next = now + retention.interval();
            let run = self.clone();
            retiring.spawn(async move {
                let retired = retire(&run, retention).await;
                run.tolerate(retired, "remove old history", "when it is next due");
            });
        }
    }

    fn tolerate<T: Default>(&self, result: Result<T>, work: &str, again: &str) -> T {
        result.unwrap_or_else(|error| {
            self.health.counters.store_errors.inc();
            tracing::error!("cannot {work}: {error}. Trying again {again}");
            T::default()
        })
    }
}
