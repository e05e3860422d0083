//! What is known of a release before anything is worked out.

use std::ops::Range;

use jiff::Timestamp;

use crate::release::Status;

/// The store's key for a revision.
pub type RevisionPk = i64;

/// A revision as it was recorded, without its record.
#[derive(Clone, Debug)]
pub struct Facts {
    pub pk: RevisionPk,
    pub number: u32,
    /// The same for every revision of one installation.
    pub first_deployed: Timestamp,
    /// By the clock of Helm's machine.
    pub deployed_at: Timestamp,
    pub recorded_at: Timestamp,
    pub deleted_at: Option<Timestamp>,
    /// False for one that only a dump has shown.
    pub was_seen_in_cluster: bool,
    /// As last seen.
    pub status: Status,
    /// Each status that it was seen in, in the order of a revision's life.
    pub statuses: Vec<SeenStatus>,
    /// When it was written, if the cluster showed that it came after all that were on record.
    pub written_at: Option<Timestamp>,
    /// Its place in the last timeline, unless it is new.
    pub position: Option<i64>,
    pub news: Option<News>,
}

#[derive(Clone, Debug)]
pub struct SeenStatus {
    pub status: Status,
    pub at: Timestamp,
    pub description: String,
}

/// What has been learned of a revision since the last timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    /// It was superseded, deleted or brought back.
    State,
    /// Something that may change its verdict.
    Substance,
}

/// The cluster was found to have gone back to an earlier revision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Restore {
    pub revision: RevisionPk,
    /// The last revision that had been written by then.
    pub after: RevisionPk,
    pub at: Timestamp,
}

impl Facts {
    pub fn was_deployed(&self) -> bool {
        Status::was_deployed(self.seen())
    }

    pub fn is_install(&self) -> bool {
        self.first_deployed == self.deployed_at
    }

    pub(super) fn is_rollback(&self) -> bool {
        Status::is_rollback(self.seen())
    }

    fn seen(&self) -> impl Iterator<Item = (Status, &str)> {
        self.statuses.iter().map(|seen| (seen.status, &*seen.description))
    }

    /// As far as is known. A dump shows no deletions, so this is false for what only a dump has.
    pub(super) fn is_in_cluster(&self) -> bool {
        self.was_seen_in_cluster && self.deleted_at.is_none()
    }

    pub(super) fn was_seen_pending(&self) -> bool {
        self.statuses.iter().any(|seen| seen.status.is_pending())
    }

    pub(super) fn first_seen_as(&self, status: Status) -> Option<Timestamp> {
        self.statuses.iter().find(|seen| seen.status == status).map(|seen| seen.at)
    }

    /// When `helm uninstall --keep-history` ended at this revision, unless a restore undid that.
    pub(super) fn uninstalled_at(&self) -> Option<Timestamp> {
        self.first_seen_as(Status::Uninstalled).filter(|_| self.status >= Status::Uninstalling)
    }

    /// The first sign, `within` a period, that it left the cluster. The status `uninstalling` stays
    /// on record even if a restore undoes the deletion.
    pub(super) fn departure(&self, within: Range<Timestamp>) -> Option<Timestamp> {
        let signs = [self.deleted_at, self.first_seen_as(Status::Uninstalling)];
        signs.into_iter().flatten().find(|at| within.contains(at))
    }

    /// The best that is known of when it was written.
    pub(super) fn time(&self) -> Timestamp {
        self.written_at.unwrap_or(self.deployed_at.max(self.first_deployed))
    }
}
