//! Which values of one release are credentials and which are no secret, from all its revisions.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize, Serializer};

use super::evidence::{Basis, Evidence};
use super::learn::{Classified, classify};
use super::spelling::Spellings;
use crate::policy::{Masking, ReleasePolicy};
use crate::release::{Digest, Record};

/// This much of a spelling is enough to search for it.
const LONGEST_SEARCHED: usize = 4096;

/// What is known of a text under one key. A later reason replaces an earlier one, and never the
/// other way round, so that no revision can unmask what another gave away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    /// Format 1, which kept no reason, took it for sensitive.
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

/// A migration has no key, so the older forms are converted as they are read. A release's next
/// review stores the current one.
#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    WithEvidence(Reasons, Vec<(Digest, Basis)>),
    /// Format 2.
    Reasons(Reasons),
    /// Format 1.
    Keys(BTreeMap<String, BTreeSet<String>>),
}

/// Only the texts and their reasons are stored. Their spellings are worked out as they are read.
#[derive(Default, Deserialize)]
#[serde(from = "Stored")]
pub struct Secrets {
    reasons: Reasons,
    pub(super) spellings: Spellings,
    pub(super) evidence: Evidence,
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
        let classified = classify(before, record, policy, self);
        // A resource may well speak of a credential where it refers to one.
        let cleared = classified.iter().filter(|(.., reason)| *reason == Reason::Cleared);
        let cleared: std::collections::HashSet<_> =
            cleared.map(|(text, label, _)| (text, label)).collect();
        let is_cleared = |(text, label, _): &Classified| cleared.contains(&(text, label));
        let named: Vec<_> = named.filter(|entry| !is_cleared(entry)).collect();
        // Masking these wherever they occur would hide the name of every resource.
        let classified = classified.into_iter().chain(named);
        self.add(classified.filter(|(text, ..)| !record.own_names().contains(&text.as_str())))
    }

    /// Whether evidence has come, since this was last asked, for a text that was masked before.
    pub fn has_unmasked(&mut self) -> bool {
        self.evidence.has_unmasked()
    }

    /// Keeps every masked text masked. This is for revisions that no review reads again, whose
    /// masks must agree with those of later ones.
    pub fn unmask_nothing(&mut self) {
        self.evidence.make_final();
    }

    fn rebuild(&mut self, keeps: fn(Reason) -> bool) {
        self.spellings = Spellings::default();
        let classified =
            std::mem::take(&mut self.reasons).into_iter().flat_map(|(text, labels)| {
                labels.into_iter().map(move |(label, reason)| (text.clone(), label, reason))
            });
        self.add(classified.filter(|(.., reason)| keeps(*reason)));
    }

    /// Returns the beginnings of the spellings of those that were not hidden before.
    fn add(&mut self, classified: impl Iterator<Item = Classified>) -> Vec<String> {
        let (mut hidden, mut has_cleared) = (BTreeSet::new(), false);
        for (text, label, reason) in classified {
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

        let beginning =
            |text: &String| text[..text.floor_char_boundary(LONGEST_SEARCHED)].to_owned();
        let spellings = hidden.iter().flat_map(|text| self.spellings.add(text));
        spellings.map(|spelling| beginning(&spelling)).collect()
    }

    pub(super) fn reason(&self, text: &str, label: &str) -> Option<Reason> {
        self.reasons.get(text)?.get(label).copied()
    }

    /// Each text that is recognised as sensitive, with its strongest reason.
    pub(super) fn hidden(&self) -> impl Iterator<Item = (&str, Reason)> {
        self.reasons.iter().filter_map(|(text, labels)| {
            Some((
                text.as_str(),
                labels.values().copied().filter(|it| *it != Reason::Cleared).max()?,
            ))
        })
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
