//! Work on the database between rounds. Recording matters more, so no failure here stops that.

use std::sync::Arc;

use super::Shared;
use super::lists::Lists;
use super::retention::{self, Retention};
use crate::release::Scope;
use crate::store::{Derivation, Result, StaleRelease};

pub struct Upkeep {
    retention: Option<retention::Timetable>,
    /// Whether retention has left pages and paths to give back, once its reviews have ended.
    needs_shrinking: bool,
    /// Whether the file may hold a value that has since been masked. A process that was killed may
    /// have left one.
    needs_erasing: bool,
    /// The same of the write-ahead log, and of what retention has removed.
    needs_scrub: bool,
}

impl Upkeep {
    pub fn new(retention: Option<Retention>, scopes: &[Arc<Scope>]) -> Self {
        Self {
            retention: retention.map(|retention| retention::Timetable::new(retention, scopes)),
            needs_shrinking: false,
            needs_erasing: true,
            needs_scrub: true,
        }
    }

    pub fn note(&mut self, committed: &Derivation) {
        self.needs_erasing |= committed.masks_anew;
    }

    /// Does what is due, and returns the releases that must then be reviewed. What rewrites much of
    /// the file waits until the pipeline `is_quiet`.
    pub async fn run(
        &mut self,
        shared: &Shared,
        lists: &Lists,
        is_quiet: bool,
    ) -> Vec<StaleRelease> {
        let mut stale = Vec::new();
        if is_quiet {
            let retired = self.retire(shared, lists).await;
            stale = tolerate(retired, shared, "remove old history", "when it is next due");
        }
        if is_quiet && std::mem::take(&mut self.needs_erasing) {
            self.needs_scrub = true;
            let erased = shared.writer.erase_old_copies().await;
            let work = "erase what is left of newly masked values";
            tolerate(erased, shared, work, "at the next start");
        }
        if self.needs_scrub {
            let scrubbed = shared.writer.scrub().await;
            self.needs_scrub = !tolerate(scrubbed, shared, "empty the write-ahead log", "shortly");
        }
        stale
    }

    async fn retire(&mut self, shared: &Shared, lists: &Lists) -> Result<Vec<StaleRelease>> {
        if let Some(timetable) = &mut self.retention
            && let Some(stale) = timetable.apply(&shared.writer, lists).await?
        {
            self.needs_shrinking = true;
            if !stale.is_empty() {
                return Ok(stale);
            }
        }
        if std::mem::take(&mut self.needs_shrinking) {
            self.needs_scrub = true;
            shared.writer.shrink().await?;
        }
        Ok(Vec::new())
    }
}

fn tolerate<T: Default>(result: Result<T>, shared: &Shared, work: &str, again: &str) -> T {
    result.unwrap_or_else(|error| {
        shared.health.counters.store_errors.inc();
        tracing::error!("cannot {work}: {error}. Trying again {again}");
        T::default()
    })
}
