//! A key of an open finding, and when its value is in force again.

use serde::{Deserialize, Serialize};

use super::chart_use::{ChartUse, SearchTerm};
use super::environments::{Words, environments_in, is_environment};
use super::values_lost::{is_telling, placeholders};
use super::{Case, FindingKey, Outcome, Revision};
use crate::release::{Digest, digest_of};
use crate::values::{Path, Value, is_empty_text, same_or_absent};

/// A key that is not yet put right.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outstanding {
    pub path: Path,
    pub outcome: Option<Outcome>,
    /// How the baseline's chart used a lost value.
    #[serde(rename = "footing")]
    pub(super) chart_use: Option<ChartUse>,
    /// How to find the value in the resources, if the finding's revision rendered it less often
    /// than the baseline.
    #[serde(rename = "trace")]
    pub(super) term: Option<SearchTerm>,
    /// Whether the latest chart reads the path and, if not, where it looks instead.
    pub(super) is_read: bool,
    pub(super) moved_to: Option<Path>,
    /// Where the accident put the value instead.
    pub(super) slipped_to: Option<Path>,
    pub(super) before: Digest,
    after: Digest,
    /// Its values from before `before`.
    former: Vec<Digest>,
    entries_before: usize,
    blanks_before: usize,
    #[serde(default)]
    placeholders_before: usize,
    /// The environments that its former value named.
    environments: Words,
    pub(super) is_telling: bool,
    was_supplied: bool,
}

impl Outstanding {
    /// `baseline` is given for keys that were lost.
    pub(super) fn each(
        keys: &[&FindingKey],
        case: &Case,
        baseline: Option<&Revision>,
    ) -> Vec<Self> {
        let now = case.now;
        let outstanding = |key: &&FindingKey| Self {
            path: key.path.clone(),
            outcome: key.outcome,
            chart_use: None,
            term: None,
            is_read: true,
            moved_to: key.moved_to.clone(),
            slipped_to: key.slipped_to.clone(),
            before: digest_of(&key.before),
            after: now.digest_at(&key.path),
            former: case.past.age(&key.path).map(|age| age.former.clone()).unwrap_or_default(),
            entries_before: entries(&key.before),
            blanks_before: blanks(&key.before),
            placeholders_before: placeholders(&key.before),
            environments: environments_in(&key.before),
            is_telling: is_telling(&key.before),
            was_supplied: now.supplied(&key.path).is_some(),
        };
        let mut all: Vec<_> = keys.iter().map(outstanding).collect();
        let Some(baseline) = baseline else { return all };

        let paths: Vec<_> = keys.iter().map(|key| &key.path).collect();
        let chart_uses = ChartUse::of(baseline, &paths);
        let terms: Vec<_> = keys.iter().map(|key| SearchTerm::of(&key.path, &key.before)).collect();
        let left = SearchTerm::count(&terms, &now.record);
        for (((key, chart_use), term), left) in all.iter_mut().zip(chart_uses).zip(terms).zip(left)
        {
            key.chart_use = Some(chart_use);
            key.term = term.filter(|_| left < chart_use.occurrences);
        }
        if !baseline.has_chart_of(now) {
            all.iter_mut()
                .zip(ChartUse::of(now, &paths))
                .for_each(|(key, later)| key.is_read = key.is_read_with(later));
        }
        all
    }

    pub(super) fn is_unchanged_in(&self, now: &Revision) -> bool {
        now.digest_at(&self.path) == self.after
    }

    pub(super) fn has_former_value_in(&self, now: &Revision) -> bool {
        now.digest_at(&self.path) == self.before
    }

    /// Whether the value is back at its path, or someone has decided on another there.
    pub(super) fn is_set_in(&self, now: &Revision) -> bool {
        let (supplied, computed) = (now.supplied(&self.path), now.computed(&self.path));
        let is_whole = |list: &Value| {
            entries(list) >= self.entries_before && blanks(list) <= self.blanks_before
        };
        let is_set_anew = match supplied {
            None => false,
            Some(_) if self.outcome == Some(Outcome::Ignored) => true,
            // A null, a placeholder or a blank is another accident, and not a new choice.
            Some(Value::Null) => false,
            Some(value) if placeholders(value) > self.placeholders_before => false,
            Some(value) if is_empty_text(Some(value)) || (value.is_array() && !is_whole(value)) => {
                false
            }
            Some(_) if same_or_absent(computed, now.default(&self.path)) => {
                (!self.was_supplied || !self.is_unchanged_in(now))
                    && !now.supplies_the_defaults_file()
            }
            Some(_) => !self.is_unchanged_in(now),
        };
        self.has_former_value_in(now) || is_set_anew
    }

    /// Whether the key's new text names an environment that is neither the release's `own` nor one
    /// that its former value named.
    pub(super) fn turns_foreign_in(&self, now: &Revision, own: &Words) -> bool {
        let Some(value) = now.supplied(&self.path).filter(|_| !self.is_unchanged_in(now)) else {
            return false;
        };
        let (named, expected) = (environments_in(value), &self.environments | own);
        // The value that was lost may itself have come by accident.
        let has_run = self.former.contains(&digest_of(value));
        !named.is_empty()
            && expected.iter().any(|word| is_environment(word))
            && named.is_disjoint(&expected)
            && !has_run
    }

    /// Notes that a further accident has changed the value, so that the change does not count as a
    /// repair.
    pub(super) fn note_further_loss(&mut self, now: &Revision) {
        self.after = now.digest_at(&self.path);
        self.was_supplied = now.supplied(&self.path).is_some();
    }

    /// Whether a later chart, which uses the path as `later` says, reads it.
    pub(super) fn is_read_with(&self, later: ChartUse) -> bool {
        // A value that is not supplied is missing from the manifest anyway, so that proves nothing
        // about the chart.
        self.chart_use.is_none_or(|chart_use| match self.outcome {
            Some(Outcome::Ignored) => !chart_use.is_lost_in(later),
            _ => !chart_use.is_dropped_in(later),
        })
    }
}

fn entries(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

/// How many empty texts and nulls it holds, at any depth.
fn blanks(value: &Value) -> usize {
    match value {
        Value::Array(list) => list.iter().map(blanks).sum(),
        Value::Object(map) => map.values().map(blanks).sum(),
        other => usize::from(other.is_null() || is_empty_text(Some(other))),
    }
}
