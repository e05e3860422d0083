//! Where a review starts, and what it goes through.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{PastEnding, PastVerdict};
use crate::audit::Memory;
use crate::release::Size;
use crate::seal::ContentId;
use crate::timeline::{Cursor, Facts, Horizon, NeedsWholeHistory, Restore, RevisionPk, Timeline};

/// What lets a review go on without reading the whole history again. It holds chart defaults, so it
/// is only ever stored sealed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    pub cursor: Cursor,
    pub(super) memory: Memory,
    /// The memory after the last written revision, if a restore has replaced it since.
    pub(super) memory_of_previous: Option<Memory>,
}

impl Checkpoint {
    /// Before the first revision, of a release of which retention has removed so many installations.
    pub fn start(retired_installations: u32) -> Self {
        Self { cursor: Cursor::after_installations(retired_installations), ..Self::default() }
    }

    /// Starts at the horizon, with the `summary` of the history up to there.
    pub fn at(horizon: Horizon, mut summary: Memory) -> Self {
        summary.renumber_installation(horizon.installation);
        Self { cursor: Cursor::at(horizon), memory: summary, memory_of_previous: None }
    }
}

/// A revision on record.
#[derive(Clone)]
pub struct Recorded {
    pub facts: Facts,
    pub id: String,
    /// Names its record in the store.
    pub record: ContentId,
    pub size: Size,
    pub actor: Option<String>,
    pub client: Option<String>,
    /// `None` until it has been judged.
    pub verdict: Option<PastVerdict>,
}

/// As much of a release's history as a timeline from the checkpoint needs.
pub struct PlanInput {
    pub checkpoint: Checkpoint,
    pub revisions: Vec<Recorded>,
    pub restores: Vec<Restore>,
    /// For each finding that has ever been acknowledged, whether that holds and has no end.
    pub is_meant: HashMap<String, bool>,
    pub endings: Vec<PastEnding>,
}

pub struct Plan {
    pub timeline: Timeline,
    pub revisions: HashMap<RevisionPk, Recorded>,
    pub(super) start: Checkpoint,
    pub(super) endings: Vec<PastEnding>,
    pub(super) is_meant: HashMap<String, bool>,
}

impl Plan {
    pub fn new(history: PlanInput, now: Timestamp) -> Result<Self, NeedsWholeHistory> {
        let PlanInput { checkpoint: mut start, revisions, restores, is_meant, endings } = history;
        start.memory.acknowledge(&is_meant);
        let facts = revisions.iter().map(|recorded| recorded.facts.clone()).collect();
        let timeline = Timeline::derive(start.cursor.clone(), facts, &restores, now)?;
        let revisions = revisions.into_iter().map(|recorded| (recorded.facts.pk, recorded));
        Ok(Self { timeline, revisions: revisions.collect(), start, endings, is_meant })
    }
}
