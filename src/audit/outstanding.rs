//! A key of an open finding, and when its value is in force again.

use std::cell::LazyCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::environments::{Words, environments_in, is_environment};
use super::footing::{Footing, Reach, Trace, plain_name};
use super::successor::Successors;
use super::values_lost::is_telling;
use super::{Case, FindingKey, Outcome, Revision};
use crate::release::{Digest, digest_of};
use crate::values::{Path, Value, is_empty_text, same_or_absent};

/// A key that is not yet put right.
#[derive(Serialize, Deserialize)]
pub struct Outstanding {
    pub path: Path,
    pub outcome: Option<Outcome>,
    /// Of a lost value, in the baseline.
    pub(super) footing: Option<Footing>,
    /// What it left in the baseline's resources, if less of that is in those of the finding's
    /// revision.
    trace: Option<Trace>,
    /// Whether the latest chart reads the path and, if not, where it looks instead.
    pub(super) is_read: bool,
    pub(super) moved_to: Option<Path>,
    before: Digest,
    after: Digest,
    /// The values that it had before that one.
    former: Vec<Digest>,
    entries_before: usize,
    blanks_before: usize,
    /// Those that its former value named.
    environments: Words,
    is_telling: bool,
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
            footing: None,
            trace: None,
            is_read: true,
            moved_to: key.moved_to.clone(),
            before: digest_of(&key.before),
            after: digest_of(&now.computed(&key.path)),
            former: case.past.age(&key.path).map(|age| age.former.clone()).unwrap_or_default(),
            entries_before: entries(&key.before),
            blanks_before: blanks(&key.before),
            environments: environments_in(&key.before),
            is_telling: is_telling(&key.before),
            was_supplied: now.supplied(&key.path).is_some(),
        };
        let mut all: Vec<_> = keys.iter().map(outstanding).collect();
        let Some(baseline) = baseline else { return all };

        let paths: Vec<_> = keys.iter().map(|key| &key.path).collect();
        let footings = Footing::of(baseline, &paths);
        let traces: Vec<_> = keys.iter().map(|key| Trace::of(&key.path, &key.before)).collect();
        let left = Trace::count(&traces, &now.record);
        for (((key, footing), trace), left) in all.iter_mut().zip(footings).zip(traces).zip(left) {
            key.footing = Some(footing);
            key.trace = trace.filter(|_| left < footing.occurrences);
        }
        if !baseline.has_chart_of(now) {
            all.iter_mut()
                .zip(Footing::of(now, &paths))
                .for_each(|(key, later)| key.is_read = key.is_read_with(later));
        }
        all
    }

    pub(super) fn is_unchanged_in(&self, now: &Revision) -> bool {
        digest_of(&now.computed(&self.path)) == self.after
    }

    pub(super) fn has_former_value_in(&self, now: &Revision) -> bool {
        digest_of(&now.computed(&self.path)) == self.before
    }

    /// Whether the value is back at its path, or someone has decided on another there.
    fn is_set_in(&self, now: &Revision, supplies_the_defaults_file: impl Fn() -> bool) -> bool {
        let (supplied, computed) = (now.supplied(&self.path), now.computed(&self.path));
        let is_whole = |list: &Value| {
            entries(list) >= self.entries_before && blanks(list) <= self.blanks_before
        };
        let is_set_anew = match supplied {
            None => false,
            Some(_) if self.outcome == Some(Outcome::Ignored) => true,
            // Another accident is no decision.
            Some(Value::Null) => false,
            Some(value) if is_empty_text(Some(value)) || (value.is_array() && !is_whole(value)) => {
                false
            }
            Some(_) if same_or_absent(computed, now.default(&self.path)) => {
                (!self.was_supplied || !self.is_unchanged_in(now)) && !supplies_the_defaults_file()
            }
            Some(_) => !self.is_unchanged_in(now),
        };
        self.has_former_value_in(now) || is_set_anew
    }

    /// Whether the key has just been given a text that names another environment than the release's
    /// `own`, or than it did.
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

    /// Notes that a further accident has changed the value, which is then no more set anew than it
    /// was.
    pub(super) fn suffer(&mut self, now: &Revision) {
        self.after = digest_of(&now.computed(&self.path));
        self.was_supplied = now.supplied(&self.path).is_some();
    }

    /// Whether a chart other than the baseline's, in which the path has this footing, reads it.
    fn is_read_with(&self, later: Footing) -> bool {
        // A value that is not supplied leaves no trace, whether the chart would read it or not.
        self.footing.is_none_or(|footing| match self.outcome {
            Some(Outcome::Ignored) => !footing.is_lost_in(later),
            _ => !footing.is_dropped_in(later),
        })
    }

    /// Whether the value is supplied where the chart now looks for it.
    fn has_moved(&self, now: &Revision, arrivals: &HashMap<Digest, Vec<&Path>>) -> bool {
        let name = |path: &Path| path.keys().next_back().map(plain_name);
        let is_same_setting = |to: &&Path| self.is_telling || name(to) == name(&self.path);
        let is_read =
            |to: &&Path| **to != self.path && (now.expects(to) || now.reach(to) == Reach::Copied);
        let by_text = self.trace.iter().flat_map(|trace| arrivals.get(&digest_of(trace)));
        let mut places = arrivals.get(&self.before).into_iter().chain(by_text).flatten();
        let is_at_successor = |to: &Path| {
            now.overrides.contains(to)
                || (now.computed(to).is_some() && digest_of(&now.computed(to)) == self.before)
        };
        self.moved_to.as_ref().is_some_and(is_at_successor)
            || places.any(|to| is_same_setting(to) && is_read(to))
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

/// Takes out of `keys` those whose values are in force again. Being supplied again is not enough
/// for that.
pub(super) fn take_restored(
    keys: &mut Vec<Outstanding>,
    case: &Case,
    has_baseline_chart: bool,
) -> Vec<Outstanding> {
    let now = case.now;
    let supplies_the_defaults_file = LazyCell::new(|| now.supplies_the_defaults_file());
    let is_set = |key: &Outstanding| key.is_set_in(now, || *supplies_the_defaults_file);
    if has_baseline_chart {
        keys.iter_mut().for_each(|key| key.is_read = true);
        return keys.extract_if(.., |key| is_set(key)).collect();
    }

    let footings = Footing::of(now, &keys.iter().map(|key| &key.path).collect::<Vec<_>>());
    let rendered =
        Trace::count(&keys.iter().map(|key| key.trace.clone()).collect::<Vec<_>>(), &now.record);
    let arrivals = LazyCell::new(|| arrivals(case));
    let mut measures = footings.into_iter().zip(rendered);
    let last_chart = case.baseline.filter(|baseline| !baseline.has_chart_of(now));
    let successors =
        LazyCell::new(|| last_chart.map(|baseline| Successors::between(baseline, now)));
    let restored = keys.extract_if(.., |key| {
        let Some((footing, rendered)) = measures.next() else { return false };
        key.is_read = key.is_read_with(footing);
        if key.is_read {
            return is_set(key);
        }
        if let Some(successors) = &*successors {
            let place = key.moved_to.as_ref().unwrap_or(&key.path);
            key.moved_to = successors
                .of(place)
                .or(key.moved_to.clone().filter(|to| now.reach(to) != Reach::Unread));
        }
        // A host's name may be back as part of a URL, and still be missing from the ingress.
        let is_rendered_again =
            rendered > 0 && key.footing.is_some_and(|footing| rendered >= footing.occurrences);
        is_rendered_again || key.has_moved(now, &arrivals)
    });
    restored.collect()
}

/// The paths that the revision newly overrides, by their value and by its trace: a list of one host
/// may become a text.
fn arrivals<'a>(case: &Case<'a>) -> HashMap<Digest, Vec<&'a Path>> {
    let mut arrivals = HashMap::<_, Vec<_>>::new();
    for path in &case.now.overrides {
        let value = case.now.computed(path);
        if case.baseline.is_none_or(|baseline| !same_or_absent(baseline.computed(path), value)) {
            arrivals.entry(digest_of(&value)).or_default().push(path);
            if let Some(trace @ Trace::Text(_)) = value.and_then(|value| Trace::of(path, value)) {
                arrivals.entry(digest_of(&trace)).or_default().push(path);
            }
        }
    }
    arrivals
}
