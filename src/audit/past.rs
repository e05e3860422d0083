//! What the earlier revisions of an installation say about the next one.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::Revision;
use crate::release::{Digest, digest_of};
use crate::values::{Path, same_or_absent};

/// Bounded, so that the next revision of a long history costs what an early one did.
const REVISIONS_KEPT: usize = 50;

#[derive(Default, Serialize, Deserialize)]
pub struct Past {
    recent: VecDeque<Summary>,
    /// For each override of the baseline, the revision since which it has had its value.
    since: BTreeMap<Path, u32>,
    /// Each value that the label `logbook-intended` has had, with the values supplied when it first came.
    intents: BTreeMap<String, Digest>,
}

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub revision: u32,
    pub was_deployed: bool,
    pub paged: bool,
    pub actor: Option<String>,
    pub supplied: Digest,
    /// Of the paths that it overrode, whatever their values.
    pub overridden: Digest,
}

impl Past {
    /// The latest first.
    pub fn recent(&self) -> impl Iterator<Item = &Summary> {
        self.recent.iter().rev()
    }

    pub fn since(&self, path: &Path) -> Option<u32> {
        self.since.get(path).copied()
    }

    pub fn first_supplied_with(&self, intent: &str) -> Option<Digest> {
        self.intents.get(intent).copied()
    }

    pub fn remember(&mut self, now: &Revision, baseline: Option<&Revision>, paged: bool) {
        let (revision, was_deployed) = (now.record.revision, now.entry.was_deployed);
        let (supplied, overridden) = (now.supplied_digest, digest_of(&now.overrides));
        self.recent.push_back(Summary {
            revision,
            was_deployed,
            paged,
            actor: now.entry.actor.clone(),
            supplied,
            overridden,
        });
        self.recent.drain(..self.recent.len().saturating_sub(REVISIONS_KEPT));

        if let Some(intent) = &now.entry.intent {
            self.intents.entry(intent.clone()).or_insert(supplied);
        }
        if was_deployed {
            let is_unchanged =
                |path| baseline.is_some_and(|baseline| same_or_absent(baseline.computed(path), now.computed(path)));
            let since = |path| self.since(path).filter(|_| is_unchanged(path)).unwrap_or(revision);
            self.since = now.overrides.iter().map(|path| (path.clone(), since(path))).collect();
        }
    }
}
