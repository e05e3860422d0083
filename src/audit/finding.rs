//! What the auditor reports.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Case;
use crate::seal::Masker;
use crate::values::{Path, Value};
use crate::words::words;

words! {
    pub enum Kind {
        ValuesLost = "values-lost",
        StaleDefaults = "stale-defaults",
        UnreadKey = "unread-key",
        NoEffect = "no-effect",
        ListReplaced = "list-replaced",
        TypeTrap = "type-trap",
    }
}

words! {
    pub enum Severity {
        /// Worth knowing when one looks.
        Info = "info",
        /// Real, but looks deliberate or cannot be told.
        Warning = "warning",
        /// Looks like an accident and changed what runs.
        Critical = "critical",
    }
}

words! {
    /// What became of an override.
    pub enum Outcome {
        /// It fell back to the chart's default.
        Default = "default",
        /// It is gone.
        Removed = "removed",
        /// A list lost entries.
        Shrunk = "shrunk",
        /// Another value was supplied in the same step. This does not count as lost.
        Replaced = "replaced",
    }
}

words! {
    pub enum Acknowledger {
        Person = "person",
        Label = "label",
        Policy = "policy",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Acknowledgement {
    pub by: Acknowledger,
    pub reason: String,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

/// One value that a finding is about. A side on which it is absent reads null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Key {
    #[schema(value_type = String)]
    pub path: Path,
    pub before: Value,
    pub after: Value,
    /// Only for `values-lost`.
    pub outcome: Option<Outcome>,
    pub note: Option<String>,
}

impl Key {
    pub(super) fn new(path: Path, before: Option<&Value>, after: Option<&Value>) -> Self {
        let side = |value: Option<&Value>| value.cloned().unwrap_or_default();
        Self { path, before: side(before), after: side(after), outcome: None, note: None }
    }

    pub(super) fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// The deepest subtree that holds all of `keys`.
    pub fn common_ancestor(keys: &[Self]) -> Path {
        let deepest = keys.first().map(|key| key.path.parent()).unwrap_or_default();
        let mut ancestors = (0..=deepest.segments().len()).rev().map(|length| deepest.prefix(length));
        ancestors.find(|ancestor| keys.iter().all(|key| key.path.starts_with(ancestor))).unwrap_or_default()
    }

    /// Whether the key is part of the finding, rather than listed beside it.
    pub fn counts(&self) -> bool {
        self.outcome != Some(Outcome::Replaced)
    }
}

/// What a finding says. Only the keys and their notes may quote a value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Detail {
    pub summary: String,
    /// The probable cause, and why the finding got its severity.
    pub reasons: Vec<String>,
    /// What happened to the rendered resources.
    pub effects: Vec<String>,
    /// For `values-lost`, a command that works now.
    pub advice: String,
    /// Worst first.
    pub keys: Vec<Key>,
}

/// The result of one inspection.
pub(super) struct Report {
    pub severity: Severity,
    pub detail: Detail,
}

pub struct Finding {
    /// The same whenever the same revision is judged.
    pub id: String,
    pub kind: Kind,
    pub severity: Severity,
    /// The number and the id of the revision that this one was held against.
    pub baseline: Option<(u32, String)>,
    pub acknowledgement: Option<Acknowledgement>,
    pub detail: Detail,
}

impl Finding {
    pub(super) fn new(
        case: &Case,
        kind: Kind,
        is_lasting: bool,
        report: Report,
        acknowledgement: Option<Acknowledgement>,
    ) -> Self {
        let identity = format!("{} {kind} {is_lasting}", case.now.entry.id);
        Self {
            id: blake3::hash(identity.as_bytes()).to_hex()[..12].to_owned(),
            kind,
            severity: report.severity,
            baseline: case.baseline.map(|baseline| (baseline.record.revision, baseline.entry.id.clone())),
            acknowledgement,
            detail: report.detail,
        }
    }

    pub fn pages(&self) -> bool {
        self.severity == Severity::Critical && self.acknowledgement.is_none()
    }

    /// The finding as it may be stored and shown.
    pub fn masked(mut self, masker: &Masker) -> Self {
        self.detail.mask(self.kind, masker);
        if let Some(acknowledgement) = &mut self.acknowledgement {
            acknowledgement.reason = masker.known(&acknowledgement.reason);
        }
        self
    }
}

impl Detail {
    /// The keys that are part of the finding, worst first.
    pub fn counted(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().filter(|key| key.counts())
    }

    pub fn advice_is_command(&self) -> bool {
        !self.advice.ends_with('.')
    }

    pub fn mask(&mut self, kind: Kind, masker: &Masker) {
        for key in &mut self.keys {
            let (before, after) = (masker.value(&key.path, &key.before), masker.value(&key.path, &key.after));
            let is_sensitive = before != key.before || after != key.after;
            (key.before, key.after) = (before, after);
            // Such a note spells the value in ways that the masker does not know, such as in octal.
            if is_sensitive && kind == Kind::TypeTrap {
                key.note = Some("This sensitive value is probably not of the type that was meant.".into());
            }
        }
        // The note on an unread key quotes only paths, which must stay whole to be of use.
        let notes = self.keys.iter_mut().filter(|_| kind != Kind::UnreadKey).filter_map(|key| key.note.as_mut());
        for text in notes.chain([&mut self.summary, &mut self.advice]).chain(&mut self.reasons).chain(&mut self.effects)
        {
            *text = masker.known(text);
        }
    }
}
