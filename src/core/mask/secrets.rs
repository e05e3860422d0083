//! Which values of one release are credentials and which are no secret, from all its revisions.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize, Serializer};

use super::evidence::{Basis, Evidence};
use super::learn::{Lesson, lessons};
use super::spelling::Spellings;
use crate::policy::{Masking, ReleasePolicy};
use crate::release::{Digest, Record};

/// So much of a spelling is enough to tell whether it stands somewhere.
const LONGEST_TOLD: usize = 4096;

/// What is known of a text under one key. A later reason replaces an earlier one, and never the
/// other way round, so that no revision can unmask what another gave away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    /// Rules that kept no reason took it for sensitive.
    Inherited,
    /// It only seems sensitive: it refers to a Secret.
    Cleared,
    /// Strict masking hides it.
    Strict,
    Recognised,
    /// The policy names its path.
    Policy,
}

/// For each text, the reason under each key.
type Reasons = BTreeMap<String, BTreeMap<String, Reason>>;

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    WithEvidence(Reasons, Vec<(Digest, Basis)>),
    /// Up to version 4 of the rules.
    Reasons(Reasons),
    /// Up to version 2 of the rules.
    Keys(BTreeMap<String, BTreeSet<String>>),
}

/// Only the texts and their reasons are stored. Their spellings are worked out as they are read.
#[derive(Default, Deserialize)]
#[serde(from = "Stored")]
pub struct Secrets {
    reasons: Reasons,
    spellings: Spellings,
    evidence: Evidence,
}

impl Secrets {
    /// Recognises the sensitive values of `record`, and returns the spellings of those that were
    /// not known in that place. Of a long spelling, that is only its beginning.
    pub fn learn(&mut self, record: &Record, policy: &ReleasePolicy) -> Vec<String> {
        self.learn_after(None, record, policy)
    }

    /// The same, for a record that follows one that was learned under this policy. What both share
    /// is passed over.
    pub fn learn_after(
        &mut self,
        before: Option<&Record>,
        record: &Record,
        policy: &ReleasePolicy,
    ) -> Vec<String> {
        if before.is_none() && policy.masking() == Some(Masking::Standard) {
            self.rebuild(|reason| reason != Reason::Strict);
        }
        let named = self.evidence.gather(before, record).into_iter();
        let named = named.map(|(text, label)| (text, label, Reason::Recognised));
        let lessons = lessons(before, record, policy, self);
        // A resource may well speak of a credential where it refers to one.
        let cleared = lessons.iter().filter(|(.., reason)| *reason == Reason::Cleared);
        let cleared: std::collections::HashSet<_> =
            cleared.map(|(text, label, _)| (text, label)).collect();
        let is_cleared = |(text, label, _): &Lesson| cleared.contains(&(text, label));
        let named: Vec<_> = named.filter(|lesson| !is_cleared(lesson)).collect();
        // Masking these wherever they occur would hide the name of every resource.
        let lessons = lessons.into_iter().chain(named);
        self.add(lessons.filter(|(text, ..)| !record.own_names().contains(&text.as_str())))
    }

    /// Whether evidence has come, since this was last asked, for a text that was masked before.
    pub fn has_unmasked(&mut self) -> bool {
        self.evidence.has_unmasked()
    }

    /// For learning from revisions that no review passes: a text that is masked in the later ones
    /// must be masked in those too.
    pub fn unmask_nothing(&mut self) {
        self.evidence.make_final();
    }

    fn rebuild(&mut self, keeps: fn(Reason) -> bool) {
        self.spellings = Spellings::default();
        let lessons: Vec<_> = self.drain().filter(|(.., reason)| keeps(*reason)).collect();
        self.add(lessons.into_iter());
    }

    fn drain(&mut self) -> impl Iterator<Item = Lesson> + use<> {
        std::mem::take(&mut self.reasons).into_iter().flat_map(|(text, labels)| {
            labels.into_iter().map(move |(label, reason)| (text.clone(), label, reason))
        })
    }

    /// Returns the beginnings of the spellings of those that were not hidden before.
    fn add(&mut self, lessons: impl Iterator<Item = Lesson>) -> Vec<String> {
        let (mut hidden, mut has_cleared) = (BTreeSet::new(), false);
        for (text, label, reason) in lessons {
            let known = self.reason(&text, &label);
            if Some(reason) <= known {
                continue;
            }
            if reason == Reason::Cleared {
                has_cleared |= known.is_some();
            } else if known.is_none_or(|known| known == Reason::Cleared) {
                hidden.insert(text.clone());
            }
            self.reasons.entry(text).or_default().insert(label, reason);
        }
        if has_cleared {
            self.rebuild(|_| true);
        }

        let beginning = |text: &String| text[..text.floor_char_boundary(LONGEST_TOLD)].to_owned();
        let spellings = hidden.iter().flat_map(|text| self.spellings.add(text));
        spellings.map(|spelling| beginning(&spelling)).collect()
    }

    pub(super) fn reason(&self, text: &str, label: &str) -> Option<Reason> {
        self.reasons.get(text)?.get(label).copied()
    }

    pub(super) fn basis(&self, text: &str, label: &str) -> Option<Basis> {
        self.evidence.basis(text, label)
    }

    /// Each text that is masked for a reason of its own, with the weightiest.
    pub(super) fn hidden(&self) -> impl Iterator<Item = (&str, Reason)> {
        self.reasons.iter().filter_map(|(text, labels)| {
            Some((
                text.as_str(),
                labels.values().copied().filter(|it| *it != Reason::Cleared).max()?,
            ))
        })
    }

    pub(super) fn spellings(&self) -> &Spellings {
        &self.spellings
    }
}

impl From<Stored> for Secrets {
    fn from(stored: Stored) -> Self {
        let inherit =
            |labels: BTreeSet<_>| labels.into_iter().map(|it| (it, Reason::Inherited)).collect();
        let (reasons, bases) = match stored {
            Stored::WithEvidence(reasons, bases) => (reasons, bases),
            Stored::Reasons(reasons) => (reasons, Vec::new()),
            Stored::Keys(keys) => {
                let reasons = keys.into_iter().map(|(text, labels)| (text, inherit(labels)));
                (reasons.collect(), Vec::new())
            }
        };
        let mut secrets = Self { reasons, evidence: Evidence::of(bases), ..Self::default() };
        secrets.rebuild(|_| true);
        secrets
    }
}

impl Serialize for Secrets {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.reasons, self.evidence.bases()).serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_not_stored_and_are_found_after_reading() {
        let stored = r#"{"hunter-2":["password"]}"#;
        let secrets: Secrets = serde_json::from_str(stored).unwrap();
        assert!(secrets.spellings.distinctive.find("aHVudGVyLTI=").any(|range| range.len() == 12));
        let again = serde_json::to_string(&secrets).unwrap();
        assert_eq!(again, r#"[{"hunter-2":{"password":"Inherited"}},[]]"#);
    }
}
