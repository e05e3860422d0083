//! What happened to a release.

use jiff::Timestamp;

use super::{Facts, RevisionPk};
use crate::words::words;

words! {
    pub enum EventKind {
        Install = "install",
        Upgrade = "upgrade",
        Rollback = "rollback",
        /// An install, upgrade or rollback that ended without being deployed.
        Failure = "failure",
        Uninstall = "uninstall",
        /// The cluster went back to an earlier revision, without a rollback.
        Restore = "restore",
        /// The guard refused a revision.
        Refusal = "refusal",
        Acknowledgement = "acknowledgement",
        /// An acknowledgement was taken back.
        Withdrawal = "withdrawal",
        /// A server showed someone a sensitive value.
        Reveal = "reveal",
        /// Someone changed the values in a revision's Secret, without a new revision.
        Rewrite = "rewrite",
        /// A critical finding opened.
        Page = "page",
        /// A critical finding was resolved.
        Resolution = "resolution",
    }
}

/// An event that follows from the revisions alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// Counts a release's events from 0.
    pub ordinal: i64,
    pub kind: EventKind,
    /// The one that was written, uninstalled or restored.
    pub revision: RevisionPk,
    pub at: Timestamp,
    /// Nobody saw it, so it may have come long before `at`.
    pub is_inferred: bool,
}

impl EventKind {
    pub(super) fn of_writing(facts: &Facts, begins_installation: bool) -> Self {
        if !facts.was_deployed() && !facts.status.is_pending() {
            Self::Failure
        } else if facts.is_rollback() {
            Self::Rollback
        } else if begins_installation {
            Self::Install
        } else {
            Self::Upgrade
        }
    }

    /// Whether it tells of a revision being written.
    pub fn is_writing(self) -> bool {
        self <= Self::Failure
    }
}
