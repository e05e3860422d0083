//! Work on the database beside the recording, which matters more: no failure here stops that.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::task::JoinSet;

use super::retention::{Retention, Timetable};
use super::run::Run;
use crate::store::Result;

pub struct Upkeep {
    retention: Option<Timetable>,
    /// The run of retention that is under way, if any.
    retiring: JoinSet<()>,
    /// Whether the write-ahead log may hold a value that has since been masked.
    needs_scrub: bool,
}

impl Upkeep {
    pub fn new(retention: Option<Retention>) -> Self {
        let retention = retention.map(Timetable::new);
        Self { retention, retiring: JoinSet::new(), needs_scrub: true }
    }

    pub async fn end(&mut self) {
        self.retiring.shutdown().await;
    }
}

impl Run {
    /// Erases what is left of newly masked values. That rewrites much of the file, so it waits for
    /// the end of a backlog, which may mask more.
    pub async fn erase(&self) {
        let mut upkeep = self.upkeep.lock().await;
        if !self.has_backlog() && self.needs_erasing.swap(false, Ordering::Relaxed) {
            upkeep.needs_scrub = true;
            let work = "erase what is left of newly masked values";
            self.tolerate(self.writer.erase_old_copies().await, work, "at the next start");
        }
        if upkeep.needs_scrub {
            let scrubbed = self.writer.scrub().await;
            upkeep.needs_scrub = !self.tolerate(scrubbed, "empty the write-ahead log", "shortly");
        }
    }

    pub async fn retire_if_due(self: &Arc<Self>) {
        let Upkeep { retention, retiring, .. } = &mut *self.upkeep.lock().await;
        retiring.try_join_next();
        if retiring.is_empty()
            && !self.has_backlog()
            && let Some(work) = retention.as_mut().and_then(|timetable| timetable.due(self))
        {
            let run = self.clone();
            retiring.spawn(async move {
                run.tolerate(work.await, "remove old history", "when it is next due");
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
