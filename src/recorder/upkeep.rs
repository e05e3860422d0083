//! Work on the database between rounds. Recording matters more, so no failure here stops that.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::Shared;
use super::lists::Lists;
use super::retention::{self, Retention};
use crate::release::Scope;
use crate::store::{Derivation, Result};

pub struct Upkeep {
    retention: Option<retention::Timetable>,
    /// The run of retention that is under way, if any.
    retiring: JoinSet<()>,
    /// Whether the file may hold a value that has since been masked. A process that was killed may
    /// have left one.
    needs_erasing: bool,
    /// The same of the write-ahead log.
    needs_scrub: bool,
}

impl Upkeep {
    pub fn new(retention: Option<Retention>, scopes: &[Arc<Scope>]) -> Self {
        Self {
            retention: retention.map(|retention| retention::Timetable::new(retention, scopes)),
            retiring: JoinSet::new(),
            needs_erasing: true,
            needs_scrub: true,
        }
    }

    pub fn note(&mut self, committed: &Derivation) {
        self.needs_erasing |= committed.masks_anew;
    }

    /// Does what is due. What rewrites much of the file waits until the pipeline `is_quiet`.
    pub async fn run(&mut self, shared: &Arc<Shared>, lists: &Lists, is_quiet: bool) {
        self.retiring.try_join_next();
        if is_quiet
            && self.retiring.is_empty()
            && let Some(work) = self.retention.as_mut().and_then(|it| it.due(shared, lists))
        {
            let shared = shared.clone();
            self.retiring.spawn(async move {
                tolerate(work.await, &shared, "remove old history", "when it is next due");
            });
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
    }
}

fn tolerate<T: Default>(result: Result<T>, shared: &Shared, work: &str, again: &str) -> T {
    result.unwrap_or_else(|error| {
        shared.health.counters.store_errors.inc();
        tracing::error!("cannot {work}: {error}. Trying again {again}");
        T::default()
    })
}
