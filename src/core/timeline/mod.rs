//! What ran when. Every answer about that comes from here.
//!
//! A release's revisions have one order, that of their writing, and each has its *position* in it.
//! Each also has a *parent*: the revision that the release was at when it was written. That is the
//! one before it, unless a [`Restore`] took the release back in between. So the history is a tree,
//! and the release is as the path from the root to its current revision left it.
//!
//! A [`Timeline`] can go on from the [`Cursor`] of an earlier one, and then needs only the end of
//! the history. Positions are never renumbered: after retention it begins at the [`Horizon`].

mod event;
mod facts;
mod horizon;
mod link;
mod order;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::event::{Event, EventKind};
pub use self::facts::{Facts, News, Restore, RevisionPk, SeenStatus};
pub use self::horizon::{Horizon, Retired};
pub use self::link::Link;
use self::walk::Walk;
use crate::release::Status;

pub struct Timeline {
    /// Where it began, and where the next one can.
    pub start: Cursor,
    pub checkpoint: Cursor,
    /// How many of the steps lie before the checkpoint. A last revision does not, since Helm may
    /// still be at work on it.
    pub steps_to_checkpoint: usize,
    pub steps: Vec<Step>,
    /// The deployments, from the one that was open at the start.
    pub deployments: Vec<Deployment>,
    /// The events since the start.
    pub events: Vec<Event>,
    /// The restores that it has discovered, which must be stored.
    pub new_restores: Vec<Restore>,
    /// The status to show, for each revision for which that may have changed.
    pub statuses: BTreeMap<RevisionPk, Status>,
    /// The last revision on the path that the release has taken.
    pub current: Node,
    /// The revision that Helm would use now or, once all are deleted, the one that was current.
    pub head: RevisionPk,
    /// The status of the head, or `uninstalled`.
    pub status: Status,
    pub installations: u32,
    pub uninstalled_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Write(Placement),
    /// The revision at the horizon, which keeps the place and the verdict that it has.
    Resume(Node),
    /// The release goes back to how it was at this revision.
    Restore {
        to: Node,
        at: Timestamp,
    },
}

/// Where a revision stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub node: Node,
    pub parent: Option<RevisionPk>,
    /// What was running when it was written, even if that is of the previous installation.
    pub baseline: Option<RevisionPk>,
    /// Whether it is known what ran before it. For a release's first install, that is nothing.
    pub has_known_past: bool,
    pub missing: Option<Missing>,
    pub written_at: Option<Timestamp>,
    /// Whether it is from before the horizon, and Helm has gone back to it.
    pub has_returned: bool,
}

/// A revision, with what its ancestors say of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub pk: RevisionPk,
    pub position: i64,
    pub link: Link,
    deployed_at: Timestamp,
    /// The latest that was deployed, of itself and its ancestors.
    pub running: Option<Running>,
    /// The same, unless it has been uninstalled since.
    in_force: Option<RevisionPk>,
    /// Whether its ancestors are all on record, back to an install.
    has_whole_ancestry: bool,
    /// Whether `helm uninstall --keep-history` ended at it.
    is_uninstalled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Running {
    pub pk: RevisionPk,
    pub installation: u32,
    number: u32,
}

/// The revisions just before one, which were never seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Missing {
    pub first_number: u32,
    pub since: Timestamp,
}

/// A stretch of time in which one revision was the deployed one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deployment {
    /// Counts a release's deployments from 0.
    pub ordinal: i64,
    pub revision: RevisionPk,
    pub since: Timestamp,
    pub until: Option<Timestamp>,
    pub is_restore: bool,
}

/// All that a timeline needs of the steps before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    /// The revision that was written last.
    pub previous: Option<Node>,
    pub current: Option<Node>,
    installations: u32,
    /// The current deployment, and how many have ended.
    open: Option<Deployment>,
    ended: i64,
    /// How many events there have been.
    events: i64,
    /// No deployment begins or ends before this.
    clock: Option<Timestamp>,
    /// Retention changes this between timelines, so it is never stored with the rest.
    #[serde(skip)]
    pub retired: Retired,
}

/// Something before the cursor has changed, or is needed.
#[derive(Debug, PartialEq)]
pub struct NeedsWholeHistory;

impl Node {
    /// Whether Helm can have written this revision with no restore in between. It may have deleted
    /// attempts that came after the one that runs.
    pub fn leads_to(&self, first_deployed: Timestamp, number: u32) -> bool {
        let running = self.running.filter(|it| it.installation == self.link.installation);
        let kept = running.map_or(self.link.number, |running| running.number);
        self.link.first_deployed == first_deployed && kept.min(self.link.number) < number
    }
}

impl Cursor {
    /// The start of a history of which retention has removed so many installations.
    pub fn after_installations(installations: u32) -> Self {
        Self { installations, ..Self::default() }
    }

    /// The start of a history that retention has cut at `horizon`.
    pub fn at(horizon: Horizon) -> Self {
        Self {
            installations: horizon.installations,
            ended: horizon.deployment,
            events: horizon.next_event,
            retired: Retired { horizon: Some(horizon), is_in_cluster: false },
            ..Self::default()
        }
    }

    /// The position of the next revision.
    pub fn position(&self) -> i64 {
        let last = self.previous.map(|previous| previous.position);
        last.or(self.retired.horizon.map(|horizon| horizon.position)).map_or(0, |last| last + 1)
    }

    /// The ordinal of the first deployment that has not ended.
    pub fn ordinal(&self) -> i64 {
        self.ended
    }

    /// The ordinal of the next event.
    pub fn events(&self) -> i64 {
        self.events
    }

    /// The earlier revisions whose facts a timeline from here needs.
    pub fn revisions(&self) -> impl Iterator<Item = RevisionPk> {
        let running = self.current.and_then(|current| current.running);
        let nodes = [self.previous, self.current].into_iter().flatten();
        let horizon = self.retired.horizon.map(|horizon| horizon.revision);
        nodes.map(|node| node.pk).chain(running.map(|running| running.pk)).chain(horizon)
    }
}

impl Timeline {
    /// `revisions` are those from the cursor on, those that it names, those with news and the
    /// highest in the cluster. There must be at least one.
    pub fn derive(
        start: Cursor,
        mut revisions: Vec<Facts>,
        restores: &[Restore],
        now: Timestamp,
    ) -> Result<Self, NeedsWholeHistory> {
        let horizon = start.retired.horizon;
        let at_horizon = horizon.and_then(|it| revisions.iter().find(|of| of.pk == it.revision));
        // Giving it a `written_at` makes any later revision with a lower number begin a branch.
        let at_horizon = at_horizon.map(|it| Facts { written_at: Some(it.time()), ..it.clone() });
        let returned = at_horizon.as_ref().and_then(|it| horizon::take_older(&mut revisions, it));
        order::date_arrivals(&mut revisions);
        if let Some(returned) = returned {
            revisions.push(order::dated_last(returned, &revisions, now));
        }

        let is_ahead = |facts: &&Facts| facts.position.is_none_or(|at| at >= start.position());
        let (mut ahead, behind): (Vec<_>, Vec<_>) = revisions.iter().partition(is_ahead);
        ahead.extend(&at_horizon);
        order::sort(&mut ahead);
        ahead.retain(|facts| horizon.is_none_or(|horizon| horizon.revision != facts.pk));
        if let Some(previous) = start.previous {
            let previous = behind.iter().find(|facts| facts.pk == previous.pk);
            let goes_on = previous.is_some_and(|previous| only_adds(previous, &ahead));
            if !goes_on || behind.iter().any(|facts| reaches_back(facts, &start)) {
                return Err(NeedsWholeHistory);
            }
        }

        let resumed = horizon.zip(at_horizon.as_ref()).filter(|_| start.previous.is_none());
        let mut walk = Walk::new(start, &revisions, restores);
        if let Some((horizon, facts)) = resumed {
            walk.resume(horizon, facts)?;
        }
        for facts in ahead {
            walk.write(facts)?;
        }
        walk.finish(now)
    }
}

/// Whether the revisions that had a place keep it, and the new ones come after them.
fn only_adds(previous: &Facts, ahead: &[&Facts]) -> bool {
    let lasts = std::iter::once(previous).chain(ahead.iter().copied());
    lasts.zip(ahead).all(|(last, next)| match next.position {
        Some(position) => last.position == Some(position - 1),
        None => order::follows(next, last),
    })
}

/// Whether what is new about a revision before the cursor changes what was derived up to there.
fn reaches_back(facts: &Facts, cursor: &Cursor) -> bool {
    let is_running = cursor.open.is_some_and(|open| open.revision == facts.pk);
    let has_ended_one = facts.first_seen_as(Status::Uninstalled).is_some();
    match facts.news {
        None => false,
        Some(News::State) => (facts.status == Status::Deployed && !is_running) || has_ended_one,
        Some(News::Substance) => true,
    }
}
