//! Where a review starts, and which revisions it goes through.

use serde::{Deserialize, Serialize};

use crate::audit::{self, Mark, Memory};
use crate::store::{Facts, Result, Sealed, UnderReview};

/// The auditor's memory just before the revision at `position`. That revision was the latest, and
/// may yet change status.
#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint<M = Memory> {
    pub position: i64,
    pub memory: M,
}

pub struct Plan {
    pub start: Checkpoint,
    /// The revision just before the start.
    pub previous: Option<Facts>,
    /// The baseline at the start, unless that is `previous`.
    pub baseline: Option<Facts>,
    /// In their order.
    pub revisions: Vec<Facts>,
}

impl Plan {
    /// Goes on from `checkpoint` if nothing before it has changed, and all that is new comes after
    /// it.
    pub async fn new(store: &UnderReview<'_>, checkpoint: Option<Sealed>) -> Result<Self> {
        // A change of rules marks position 0, so a checkpoint of an older shape is never opened.
        if let Some(checkpoint) = checkpoint.filter(|_| store.release.stale_from() > 0) {
            let start: Checkpoint = checkpoint.open(store.key)?;
            if start.position <= store.release.stale_from()
                && let Some(plan) = Self::resuming(store, start).await?
            {
                return Ok(plan);
            }
        }
        let mut revisions = store.facts(0, None).await?;
        audit::sort(&mut revisions, mark);
        Ok(Self { start: Checkpoint::default(), previous: None, baseline: None, revisions })
    }

    async fn resuming(store: &UnderReview<'_>, start: Checkpoint) -> Result<Option<Self>> {
        let mut revisions = store.facts(start.position - 1, start.memory.baseline()).await?;
        let mut take = |is_wanted: &dyn Fn(i64) -> bool| {
            revisions.extract_if(.., |facts| facts.position.is_some_and(is_wanted)).next()
        };
        let previous = take(&|position| position == start.position - 1);
        let baseline = take(&|position| position < start.position);
        revisions.sort_by_key(|facts| (facts.position.is_none(), mark(facts)));
        let is_in_order = revisions.windows(2).all(|pair| mark(&pair[1]).follows(mark(&pair[0])));
        Ok(is_in_order.then_some(Self { start, previous, baseline, revisions }))
    }
}

fn mark(facts: &Facts) -> Mark {
    Mark {
        first_deployed: facts.first_deployed,
        number: facts.number,
        deployed_at: facts.deployed_at,
    }
}
