//! What the auditor reports.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::values_lost::Cause;
use super::{Case, Controller, Effect, Harm, Kind, Retries, Revision, effects};
use crate::mask::Masker;
use crate::release::Resource;
use crate::values::{Path, Value};
use crate::words::words;

words! {
    pub enum Severity {
        /// On record, and asks nothing of anybody.
        Info = "info",
        /// Worth a look, and stays until somebody has looked.
        Warning = "warning",
        /// Looks like an accident, and wakes somebody.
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
        /// Another value was supplied. This counts as lost only where the key is `accidental`.
        Replaced = "replaced",
        /// It is still supplied, and the chart no longer reads it.
        Ignored = "ignored",
        /// An empty text took its place.
        Blanked = "blanked",
        /// A placeholder took its place, or the same text with a part missing.
        Garbled = "garbled",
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
    pub at: Timestamp,
    /// Who gave it: a server's user, or the operating system's.
    pub user: Option<String>,
    /// When the finding is open again, if it was given for a time.
    pub until: Option<Timestamp>,
}

/// One value that a finding is about. A side on which it is absent reads null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Key)]
pub struct FindingKey {
    pub path: Path,
    pub before: Value,
    pub after: Value,
    /// Only for `values-lost`.
    pub outcome: Option<Outcome>,
    pub note: Option<String>,
    /// Of a replaced value: whether it is part of the loss, rather than an edit that came with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accidental: bool,
    /// Where the new chart looks for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<Path>,
    /// Where it is supplied by mistake.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slipped_to: Option<Path>,
}

/// One reason to think that a loss was an accident or, with points below zero, an edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Sign {
    /// A verdict keeps the names of the rules that it was made by.
    pub name: String,
    pub points: i32,
}

impl FindingKey {
    pub(super) fn new(path: Path, before: Option<&Value>, after: Option<&Value>) -> Self {
        let side = |value: Option<&Value>| value.cloned().unwrap_or_default();
        Self { path, before: side(before), after: side(after), ..Self::default() }
    }

    pub(super) fn lost(path: &Path, baseline: &Revision, now: &Revision, outcome: Outcome) -> Self {
        Self {
            outcome: Some(outcome),
            ..Self::new(path.clone(), baseline.computed(path), now.computed(path))
        }
    }

    pub(super) fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// Whether the key is part of the finding, rather than listed beside it.
    pub fn counts(&self) -> bool {
        self.outcome != Some(Outcome::Replaced) || self.accidental
    }
}

/// A lost key that the release's present chart does not read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NotRead {
    pub path: Path,
    /// Where that chart looks for it, if that is known.
    pub moved_to: Option<Path>,
}

/// What a finding says. Only the keys and their notes may quote a value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Detail {
    pub summary: String,
    /// The worst that it did. Null where the verdict is older than this field.
    pub harm: Option<Harm>,
    /// The probable cause, and why the finding got its severity.
    pub reasons: Vec<String>,
    /// What happened to the rendered resources.
    pub effects: Vec<String>,
    /// The worst effects as data. Only for a warning or a critical loss.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects_by_field: Vec<Effect>,
    /// The indexes in `effects_by_field` of the effects that a partial repair has put right.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects_put_right: Vec<usize>,
    /// For `values-lost` and whatever is critical, one line for a shell wherever a command can do it.
    pub advice: String,
    /// Worst first.
    pub keys: Vec<FindingKey>,
    /// Only for `values-lost`.
    pub cause: Option<Cause>,
    /// The sum of the signs' points. Only for `values-lost`.
    pub score: Option<i32>,
    #[serde(default)]
    pub signs: Vec<Sign>,
    /// Whether it is a loss that got a warning for its score.
    #[serde(default)]
    pub nearly_paged: bool,
    pub chart_version: Option<String>,
    pub baseline_chart_version: Option<String>,
    /// Whether it was resolved by later deployments keeping the change, and not by a repair.
    #[serde(default)]
    pub kept: bool,
    /// Of a rollback: the ids of the resolved findings whose loss it brings back.
    #[serde(default)]
    pub returns_to: Vec<String>,
    /// The outstanding keys that the current chart does not read.
    #[serde(default)]
    pub not_read: Vec<NotRead>,
    /// The controller that wrote the revision, if one did. Only for a loss.
    pub controller: Option<Controller>,
    /// While it is unresolved, if that controller has tried again or rolled back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<Retries>,
    /// Where the resources are, which under Flux need not be where the release is stored. Only for
    /// a loss.
    pub resource_namespace: Option<String>,
    /// The names of the PersistentVolumeClaims that Helm deleted. Only for a loss.
    #[serde(default)]
    pub deleted_claims: Vec<String>,
    /// Whether `helm rollback` undoes the revision, whatever is done to the live objects first.
    #[serde(default)]
    pub is_plain_rollback_enough: bool,
}

/// The result of one inspection.
pub(super) struct Report {
    pub severity: Severity,
    pub detail: Detail,
}

#[derive(Clone)]
pub struct Finding {
    /// The same whenever the same revision is judged.
    pub id: String,
    pub kind: Kind,
    pub severity: Severity,
    /// The number and the id of the revision that this one was compared with.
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
        Self {
            id: Self::id_of(case.now, kind, is_lasting),
            kind,
            severity: report.severity,
            baseline: case
                .baseline
                .map(|baseline| (baseline.record.revision, baseline.entry.id.clone())),
            acknowledgement,
            detail: Detail {
                // A value trap leaves a process with other settings than were meant.
                harm: report.detail.harm.or(Some(Harm::Configuration)),
                chart_version: Some(case.now.record.chart.metadata.version.clone()),
                baseline_chart_version: case
                    .baseline
                    .map(|baseline| baseline.record.chart.metadata.version.clone()),
                ..report.detail
            },
        }
    }

    pub(super) fn id_of(revision: &Revision, kind: Kind, is_lasting: bool) -> String {
        let identity = format!("{} {kind} {is_lasting}", revision.entry.id);
        blake3::hash(identity.as_bytes()).to_hex()[..12].to_owned()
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
    /// A detail with the fields that a recovery plan needs.
    pub(super) fn for_undoing(baseline: &Revision, now: &Revision) -> Self {
        let dropped = effects::dropped(&baseline.record, &now.record);
        let records = [&baseline.record, &now.record];
        let claims = dropped.iter().filter(|it| it.kind == Resource::CLAIM && !it.is_kept());
        Self {
            controller: now.entry.controller.clone(),
            resource_namespace: Some(now.record.namespace.clone()).filter(|it| !it.is_empty()),
            deleted_claims: claims.map(|claim| claim.name.clone()).collect(),
            is_plain_rollback_enough: effects::is_plain_rollback_enough(records, &dropped),
            ..Self::default()
        }
    }

    pub fn is_remediated(&self) -> bool {
        self.retries.is_some_and(|retries| retries.is_remediated)
    }

    /// The keys that are part of the finding, worst first.
    pub fn counted(&self) -> impl Iterator<Item = &FindingKey> {
        self.keys.iter().filter(|key| key.counts())
    }

    /// Sets the effects, which come worst first.
    pub(super) fn having(self, mut effects: Vec<Effect>, severity: Severity) -> Self {
        let described = effects::describe(&effects);
        effects.truncate(if severity == Severity::Info { 0 } else { effects::MOST_KEPT });
        Self { effects: described, effects_by_field: effects, ..self }
    }

    fn effects_left(&self) -> impl Iterator<Item = &Effect> {
        let all = self.effects_by_field.iter().enumerate();
        all.filter(|(index, _)| !self.effects_put_right.contains(index)).map(|(_, effect)| effect)
    }

    /// Takes out of `effects` what a partial repair has put right.
    pub fn as_it_stands(mut self) -> Self {
        if !self.effects_put_right.is_empty() {
            self.effects = effects::describe(self.effects_left());
            let may_have_more = self.effects_by_field.len() == effects::MOST_KEPT;
            self.effects.extend(may_have_more.then(|| "and others, which may be put right".into()));
        }
        self
    }

    /// The resources that are still harmed, worst first. This quotes no value.
    pub fn harmed_resources(&self) -> Vec<String> {
        effects::by_resource(self.effects_left().filter(|_| !self.is_remediated()))
    }

    /// Orders the findings of one severity: by harm, and then by size. Earlier formats stored only
    /// the size, which puts their findings among those of `configuration`.
    pub fn rank(&self) -> i64 {
        let harm = self.harm.map_or(0, |harm| harm as i64 - Harm::Configuration as i64);
        (harm << 32) + (self.counted().count() + self.effects.len()) as i64
    }

    pub fn mask(&mut self, kind: Kind, masker: &Masker) {
        for key in &mut self.keys {
            let (before, after) = (
                masker.earlier().value(&key.path, &key.before),
                masker.value(&key.path, &key.after),
            );
            let is_sensitive = before != key.before || after != key.after;
            let names = |list: &Value| -> Vec<Value> {
                list.as_array().into_iter().flatten().map(|entry| entry["name"].clone()).collect()
            };
            // The note of a list that has shrunk ends with the names of its entries.
            if key.outcome == Some(Outcome::Shrunk) && names(&before) != names(&key.before) {
                let without_names = |note: &String| Some(format!("{}.", note.split_once(':')?.0));
                key.note = key.note.as_ref().and_then(without_names).or(key.note.take());
            }
            (key.before, key.after) = (before, after);
            // Such a note spells the value in ways that the masker does not know, such as in octal.
            if is_sensitive && kind == Kind::TypeTrap {
                key.note =
                    Some("This sensitive value is probably not of the type that was meant.".into());
            }
        }
        // These notes quote only paths, which must stay whole to be of use.
        let may_quote_value = |key: &&mut FindingKey| {
            kind != Kind::UnreadKey && key.moved_to.is_none() && key.slipped_to.is_none()
        };
        let notes =
            self.keys.iter_mut().filter(may_quote_value).filter_map(|key| key.note.as_mut());
        let of_effects = self.effects_by_field.iter_mut().flat_map(|effect| {
            let values = effect.values.iter_mut().flat_map(|(before, after)| [before, after]);
            values.chain([&mut effect.resource, &mut effect.field])
        });
        for text in notes
            .chain(of_effects)
            .chain([&mut self.summary, &mut self.advice])
            .chain(&mut self.reasons)
            .chain(&mut self.effects)
        {
            *text = masker.known(text);
        }
    }
}
