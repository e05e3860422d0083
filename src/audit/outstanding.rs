//! A key of an open finding, and when its value is in force again.

use std::cell::LazyCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::environments::{Words, environments_in};
use super::footing::{Footing, Reach, Trace, plain_name};
use super::successor::Successors;
use super::values_lost::is_telling;
use super::{Case, Key, Outcome, Revision};
use crate::release::{Digest, digest_of};
use crate::values::{Path, Value, is_empty_text, same_or_absent};

/// A key that is not yet put right.
#[derive(Serialize, Deserialize)]
pub struct Outstanding {
    pub path: Path,
    pub outcome: Option<Outcome>,
    /// Of a lost value, in the baseline.
    pub(super) footing: Option<Footing>,
    /// What it left in the baseline's resources, if none of that is in those of the finding's revision.
    trace: Option<Trace>,
    /// Whether the latest chart reads the path and, if not, where it looks instead.
    pub(super) is_read: bool,
    pub(super) moved_to: Option<Path>,
    before: Digest,
    after: Digest,
    entries_before: usize,
    /// Those that its former value named.
    environments: Words,
    is_telling: bool,
    was_supplied: bool,
}

impl Outstanding {
    /// `baseline` is given for keys that were lost.
    pub(super) fn each(keys: &[&Key], now: &Revision, baseline: Option<&Revision>) -> Vec<Self> {
        let outstanding = |key: &&Key| Self {
            path: key.path.clone(),
            outcome: key.outcome,
            footing: None,
            trace: None,
            is_read: true,
            moved_to: key.moved_to.clone(),
            before: digest_of(&key.before),
            after: digest_of(&now.computed(&key.path)),
            entries_before: key.before.as_array().map_or(0, Vec::len),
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
            key.trace = trace.filter(|_| footing.occurrences > 0 && left == 0);
        }
        if !baseline.has_chart_of(now) {
            all.iter_mut().zip(Footing::of(now, &paths)).for_each(|(key, later)| key.is_read = key.is_read_with(later));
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
        let is_set_anew = match self.outcome {
            Some(Outcome::Shrunk) => {
                let is_long_enough = |list: &Vec<Value>| list.len() >= self.entries_before;
                !self.is_unchanged_in(now) && computed.and_then(Value::as_array).is_some_and(is_long_enough)
            }
            Some(Outcome::Ignored) => supplied.is_some(),
            _ if supplied.is_none() => false,
            // Another accident is no decision.
            _ if is_empty_text(supplied) || self.is_of_other_environment(computed) => false,
            _ if same_or_absent(computed, now.default(&self.path)) => {
                (!self.was_supplied || !self.is_unchanged_in(now)) && !supplies_the_defaults_file()
            }
            _ => !self.is_unchanged_in(now),
        };
        self.has_former_value_in(now) || is_set_anew
    }

    fn is_of_other_environment(&self, value: Option<&Value>) -> bool {
        let named = value.filter(|_| !self.environments.is_empty()).map(environments_in).unwrap_or_default();
        !named.is_empty() && named.is_disjoint(&self.environments)
    }

    /// Notes that a further accident has changed the value, which is then no more set anew than it was.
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
        let is_read = |to: &&Path| **to != self.path && (now.expects(to) || now.reach(to) == Reach::Copied);
        let mut places = arrivals.get(&self.before).into_iter().flatten();
        let is_at_successor = |to: &Path| {
            now.overrides.contains(to) || (now.computed(to).is_some() && digest_of(&now.computed(to)) == self.before)
        };
        self.moved_to.as_ref().is_some_and(is_at_successor) || places.any(|to| is_same_setting(to) && is_read(to))
    }
}

/// Takes out of `keys` those whose values are in force again. Being supplied again is not enough for that.
pub(super) fn drop_restored(keys: &mut Vec<Outstanding>, case: &Case, has_baseline_chart: bool) {
    let now = case.now;
    let supplies_the_defaults_file = LazyCell::new(|| now.supplies_the_defaults_file());
    let is_set = |key: &Outstanding| key.is_set_in(now, || *supplies_the_defaults_file);
    if has_baseline_chart {
        keys.iter_mut().for_each(|key| key.is_read = true);
        return keys.retain(|key| !is_set(key));
    }

    let footings = Footing::of(now, &keys.iter().map(|key| &key.path).collect::<Vec<_>>());
    let rendered = Trace::count(&keys.iter().map(|key| key.trace.clone()).collect::<Vec<_>>(), &now.record);
    let arrivals = LazyCell::new(|| arrivals(case));
    let mut witnesses = footings.into_iter().zip(rendered);
    let last_chart = case.baseline.filter(|baseline| !baseline.has_chart_of(now));
    let successors = LazyCell::new(|| last_chart.map(|baseline| Successors::between(baseline, now)));
    keys.retain_mut(|key| {
        let Some((footing, rendered)) = witnesses.next() else { return true };
        key.is_read = key.is_read_with(footing);
        if key.is_read {
            return !is_set(key);
        }
        if let Some(successors) = &*successors {
            let place = key.moved_to.as_ref().unwrap_or(&key.path);
            key.moved_to = successors.of(place).or(key.moved_to.clone().filter(|to| now.reach(to) != Reach::Unread));
        }
        rendered == 0 && !key.has_moved(now, &arrivals)
    });
}

/// The paths that the revision newly overrides, by their value.
fn arrivals<'a>(case: &Case<'a>) -> HashMap<Digest, Vec<&'a Path>> {
    let mut arrivals = HashMap::<_, Vec<_>>::new();
    for path in &case.now.overrides {
        let value = case.now.computed(path);
        if case.baseline.is_none_or(|baseline| !same_or_absent(baseline.computed(path), value)) {
            arrivals.entry(digest_of(&value)).or_default().push(path);
        }
    }
    arrivals
}
