//! What the earlier revisions of an installation say about the next one.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::Revision;
use crate::release::{Digest, digest_of};
use crate::values::Path;

/// Bounded, so that the next revision of a long history costs what an early one did.
const REVISIONS_KEPT: usize = 50;

#[derive(Default, Serialize, Deserialize)]
pub struct Past {
    recent: VecDeque<Summary>,
    /// For each override of the baseline, the revision since which it has had its value.
    since: BTreeMap<Path, Age>,
    /// The same for those that the baseline lost or changed. A value that a repair brings back is not new.
    displaced: BTreeMap<Path, Age>,
    /// Each value that the label `logbook-intended` has had, with the values supplied when it first came.
    intents: BTreeMap<String, Digest>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Age {
    value: Digest,
    since: u32,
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
        self.since.get(path).map(|age| age.since)
    }

    pub fn first_supplied_with(&self, intent: &str) -> Option<Digest> {
        self.intents.get(intent).copied()
    }

    pub fn remember(&mut self, now: &Revision, paged: bool) {
        let (revision, was_deployed) = (now.record.revision, now.entry.was_deployed);
        let (supplied, overridden) = (now.supplied_digest, digest_of(&now.overrides));
        // Another hand-run upgrade on top of an accident loses nothing more, but is no better.
        let baseline = self.recent().find(|earlier| earlier.was_deployed);
        let prolongs_accident = baseline.is_some_and(|baseline| baseline.paged && baseline.overridden == overridden);
        let paged = paged || prolongs_accident;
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
            let mut before = std::mem::take(&mut self.since);
            for path in &now.overrides {
                let value = digest_of(&now.computed(path));
                let known = [&before, &self.displaced]
                    .into_iter()
                    .find_map(|ages| ages.get(path).filter(|age| age.value == value));
                self.since.insert(path.clone(), known.copied().unwrap_or(Age { value, since: revision }));
            }
            before.retain(|path, age| self.since.get(path) != Some(age));
            if prolongs_accident {
                before.append(&mut self.displaced);
            }
            self.displaced = before;
        }
    }
}
