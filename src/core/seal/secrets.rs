//! The sensitive values of one release, gathered from all its revisions.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize, Serializer};

use super::appearance::is_distinctive;
use super::learn::{Lesson, lessons};
use super::needles::Needles;
use super::spelling::spellings;
use crate::policy::{Masking, ReleasePolicy};
use crate::release::Record;

/// Even as a word of its own, anything shorter stands in a text by chance.
const SHORTEST_WORD: usize = 3;
/// So much of a spelling is enough to tell whether it stands somewhere.
const LONGEST_TOLD: usize = 4096;

/// What is known of a text under one key. A later reason replaces an earlier one, and never the
/// other way round, so that no revision can unmask what another gave away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    /// Rules that kept no reason took it for sensitive.
    Inherited,
    /// It only seems sensitive: it refers to a Secret, or a Secret merely has a copy.
    Cleared,
    /// Strict masking hides it.
    Strict,
    Recognised,
}

/// For each text, the reason under each key.
type Reasons = BTreeMap<String, BTreeMap<String, Reason>>;

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Reasons(Reasons),
    /// Up to version 2 of the rules.
    Keys(BTreeMap<String, BTreeSet<String>>),
}

/// Only the texts and their reasons are stored. Their spellings are worked out as they are read.
#[derive(Default, Deserialize)]
#[serde(from = "Stored")]
pub struct Secrets {
    reasons: Reasons,
    distinctive: Needles,
    short: Needles,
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
            *self = Self::of(self.drain().filter(|(.., reason)| *reason != Reason::Strict));
        }
        // Masking these wherever they occur would hide the name of every resource.
        let own_names = [&record.name, &record.namespace, &record.chart.metadata.name];
        let lessons = lessons(before, record, policy).into_iter();
        self.add(lessons.filter(|(text, ..)| !own_names.contains(&text)))
    }

    pub fn absorb(&mut self, mut other: Self) {
        // What is cleared in one release may be a credential in the other.
        let settled =
            |reason| if reason == Reason::Inherited { Reason::Recognised } else { reason };
        self.add(other.drain().map(|(text, label, reason)| (text, label, settled(reason))));
    }

    fn of(lessons: impl Iterator<Item = Lesson>) -> Self {
        let mut secrets = Self::default();
        secrets.add(lessons);
        secrets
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
            *self = Self::of(self.drain());
        }

        let beginning = |text: &String| text[..text.floor_char_boundary(LONGEST_TOLD)].to_owned();
        let mut beginnings = Vec::new();
        for text in hidden {
            let spellings = spellings(&text);
            beginnings.extend(spellings.iter().map(beginning));
            // A template may indent a text of several lines.
            let lines = text.lines().map(str::trim).filter(|_| text.contains('\n'));
            self.short.extend(lines.filter(|line| is_distinctive(line)).map(str::to_owned));
            if is_distinctive(&text) {
                self.distinctive.extend(spellings);
            } else if text.len() >= SHORTEST_WORD {
                self.short.extend(spellings);
            }
        }
        beginnings
    }

    pub(super) fn reason(&self, text: &str, label: &str) -> Option<Reason> {
        self.reasons.get(text)?.get(label).copied()
    }

    /// The spellings of the values that would not stand in a text by chance.
    pub(super) fn distinctive(&self) -> &Needles {
        &self.distinctive
    }

    /// The spellings of the others, and single lines, which count only as words of their own.
    pub(super) fn short(&self) -> &Needles {
        &self.short
    }
}

impl From<Stored> for Secrets {
    fn from(stored: Stored) -> Self {
        let inherit =
            |labels: BTreeSet<_>| labels.into_iter().map(|it| (it, Reason::Inherited)).collect();
        let reasons = match stored {
            Stored::Reasons(reasons) => reasons,
            Stored::Keys(keys) => {
                keys.into_iter().map(|(text, labels)| (text, inherit(labels))).collect()
            }
        };
        Self::of(Self { reasons, ..Self::default() }.drain())
    }
}

impl Serialize for Secrets {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.reasons.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::release::fixture::Fixture;

    #[test]
    fn an_unchanged_value_is_learned_once_a_secret_holds_it() {
        let [before, after] = ["other", "granted"].map(|entry| {
            let manifest = format!("kind: Secret\nstringData: {{a: {entry}}}");
            let revision = Fixture::new(1).supplied(json!({"motto": "granted"}));
            revision.with("/manifest", manifest).record()
        });
        let policy = ReleasePolicy::default();
        let mut secrets = Secrets::default();
        assert_eq!(secrets.learn(&before, &policy), [""; 0]);
        assert!(secrets.learn_after(Some(&before), &after, &policy).contains(&"granted".into()));
    }

    #[test]
    fn of_what_earlier_rules_learned_only_what_is_cleared_is_forgotten() {
        let stored = r#"{"setting-0":["key0"],"setting-1":["key1"],"retired-1":["password"]}"#;
        let mut secrets: Secrets = serde_json::from_str(stored).unwrap();
        let values: Value = (0..9).map(|n| (format!("key{n}"), format!("setting-{n}"))).collect();
        let copy = json!({"kind": "Secret", "stringData": {"values": values.to_string()}});
        let manifest = format!("{copy}\n---\nkind: ConfigMap\ndata: {{a: setting-0}}");
        let record = Fixture::new(1).supplied(values).with("/manifest", manifest).record();
        secrets.learn(&record, &ReleasePolicy::default());

        let is_hidden = |text| secrets.distinctive().find(text).next().is_some();
        assert_eq!(["setting-0", "setting-1", "retired-1"].map(is_hidden), [false, true, true]);
    }

    #[test]
    fn spellings_are_not_stored_and_are_found_after_reading() {
        let stored = r#"{"hunter-2":["password"]}"#;
        let secrets: Secrets = serde_json::from_str(stored).unwrap();
        assert!(secrets.distinctive().find("aHVudGVyLTI=").any(|range| range.len() == 12));
        let again = serde_json::to_string(&secrets).unwrap();
        assert_eq!(again, r#"{"hunter-2":{"password":"Inherited"}}"#);
    }
}
