//! What probably happened. The record does not say which flags or files were used, so this is a
//! guess.

use super::evidence::Evidence;
use super::signs::{ScoredSign, SignName};
use crate::audit::{FindingKey, Outcome};
use crate::text::enumerate;
use crate::values::leaves;
use crate::words::words;

words! {
    /// The probable cause of a loss.
    pub enum Cause {
        /// `--set` without the values files, or `--reset-values`.
        HandSet = "hand-set",
        /// The values were in force only through `--reuse-values`.
        ReuseLeftOut = "reuse-left-out",
        FileLeftOut = "file-left-out",
        FileOrder = "file-order",
        OtherEnvironment = "other-environment",
        OlderCheckout = "older-checkout",
        EmptyVariable = "empty-variable",
        /// A tool did not fill in, decrypt or look up a value.
        Placeholder = "placeholder",
        /// Or a misspelled key.
        Indentation = "indentation",
        ListReplaced = "list-replaced",
        ChartUpgrade = "chart-upgrade",
        Reinstall = "reinstall",
        Rollback = "rollback",
        /// Nothing points to an accident.
        Edit = "edit",
    }
}

impl Cause {
    /// Of a loss that looks like an accident.
    pub(super) fn of(evidence: &Evidence, signs: &[ScoredSign]) -> Self {
        let Evidence { now, baseline, losses, lost, .. } = evidence;
        let strength = |name| signs.iter().find(|it| it.name == name).map_or(0, |it| it.strength);
        let is_every_loss = |test: &dyn Fn(&FindingKey) -> bool| {
            !lost.is_empty() && lost.iter().all(|key| test(key))
        };
        let is_garbled = losses.blanked.iter().any(|key| key.outcome == Some(Outcome::Garbled));
        let has_the_same_keys = || {
            let [before, after] = [baseline, now].map(|revision| leaves(&revision.record.supplied));
            evidence.changed.len() >= 2
                && before.iter().map(|(path, _)| path).eq(after.iter().map(|(path, _)| path))
        };
        let brings_as_much = !losses.added.is_empty() || losses.replaced.len() >= lost.len();
        if now.entry.is_rollback {
            Self::Rollback
        } else if now.entry.installation != baseline.entry.installation && !lost.is_empty() {
            Self::Reinstall
        } else if is_every_loss(&|key| baseline.supplied(&key.path).is_none()) {
            Self::ReuseLeftOut
        } else if strength(SignName::HandSet) > 0 {
            Self::HandSet
        } else if strength(SignName::OlderValues) > 1 {
            Self::OlderCheckout
        } else if strength(SignName::Slipped) > 0 {
            Self::Indentation
        } else if losses.blanked.len() >= evidence.changed.len().max(1) {
            if is_garbled { Self::Placeholder } else { Self::EmptyVariable }
        } else if losses.ignored.len() >= evidence.changed.len().max(1) {
            Self::ChartUpgrade
        } else if evidence.restated() * 2 > evidence.changed.len() {
            Self::FileOrder
        } else if strength(SignName::OtherEnvironment) > 1
            && !losses.replaced.is_empty()
            && brings_as_much
        {
            Self::OtherEnvironment
        } else if lost.is_empty() || has_the_same_keys() {
            Self::FileOrder
        } else if is_every_loss(&|key| key.outcome == Some(Outcome::Shrunk)) {
            Self::ListReplaced
        } else {
            Self::FileLeftOut
        }
    }

    /// Whether whole other files were supplied, so that the keys that they added are part of the
    /// accident too.
    pub fn brings_other_files(self) -> bool {
        matches!(self, Self::OtherEnvironment | Self::OlderCheckout | Self::Rollback)
    }

    pub(super) fn describe(self, evidence: &Evidence) -> String {
        let Evidence { baseline, now, lost, .. } = evidence;
        let was_in_chart = |key: &&FindingKey| {
            now.in_chart.is_some()
                && key.path.get(&baseline.record.chart.values) == Some(&key.before)
        };
        let is_left_out = matches!(self, Self::HandSet | Self::FileLeftOut);
        if let Some(controller) = &now.entry.controller
            && is_left_out
            && !lost.iter().all(was_in_chart)
        {
            return format!(
                "Probably they were left out of {}.",
                controller.kind.place_of_values()
            );
        }
        let sentence = match self {
            _ if is_left_out && !lost.is_empty() && lost.iter().all(was_in_chart) => {
                "They stood among the chart's values: probably a file that is merged into those was left out or cut short."
            }
            Self::HandSet => return describe_hand_set(evidence),
            Self::ReuseLeftOut => {
                "They were in force only through `--reuse-values`, which this upgrade probably left out."
            }
            Self::FileLeftOut => "Probably a values file or a `--set` was left out.",
            Self::FileOrder if evidence.restated() > 0 => {
                "The chart's defaults were supplied in their place: probably a values file was left out or came in the wrong order."
            }
            Self::FileOrder => {
                "Other values took their place: probably the wrong values file, or files in the wrong order."
            }
            Self::OtherEnvironment => "Probably another environment's values file was used.",
            Self::OlderCheckout => {
                "Probably it was deployed from an older checkout or a stale branch."
            }
            Self::EmptyVariable => "Probably a variable of the pipeline was not set.",
            Self::Placeholder => {
                "Probably a step of the pipeline did not fill in, decrypt or look up a value."
            }
            Self::Indentation => {
                "Probably a section of a values file is wrongly indented or misspelled."
            }
            Self::ListReplaced => {
                "A shorter list was supplied: probably `--set` on one entry, which replaces the whole list."
            }
            Self::ChartUpgrade => "The chart changed, and the values did not follow it.",
            Self::Reinstall => {
                "The release was installed anew, without the values that it had before."
            }
            Self::Rollback if now.entry.is_revert => {
                "This is what ran before the last change: a `git revert`, or a source of values that went missing."
            }
            Self::Rollback => "This is a rollback, which someone asked for.",
            Self::Edit => "Probably an edit: too little points to an accident.",
        };
        sentence.into()
    }
}

fn describe_hand_set(evidence: &Evidence) -> String {
    let supplied = leaves(&evidence.now.record.supplied);
    if supplied.is_empty() {
        return "Nothing was supplied: probably `helm upgrade --reset-values`.".into();
    }
    let paths = enumerate(supplied.iter().map(|(path, _)| path), 3);
    let verb = if supplied.len() == 1 { "was" } else { "were" };
    format!("Only {paths} {verb} supplied: probably `helm upgrade --set` without the values files.")
}
