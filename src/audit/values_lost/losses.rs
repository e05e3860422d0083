//! Which of the baseline's overrides are lost.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::audit::{Key, Outcome, Revision};
use crate::policy::ReleasePolicy;
use crate::text::{count, enumerate};
use crate::values::{Path, Value, leaves, missing_entries, same_or_absent};

pub struct Losses {
    /// Never empty.
    pub lost: Vec<Key>,
    /// Overrides that were given another value in the same step.
    pub replaced: Vec<Key>,
    /// Paths that are overridden now and were not before, apart from those that a value moved to.
    pub added: Vec<Path>,
    /// How many overrides went on living under another path.
    pub moved: usize,
    /// How many overrides the baseline had.
    pub overridden: usize,
}

impl Losses {
    pub fn between(baseline: &Revision, now: &Revision, policy: &ReleasePolicy) -> Option<Self> {
        // If the baseline's defaults may hold the user's own values, the new revision's are the better guess.
        let overrides = match baseline.source.defaults.are_doubtful {
            true => Cow::Owned(&baseline.overrides | &baseline.overrides_of(now.defaults())),
            false => Cow::Borrowed(&baseline.overrides),
        };
        let (mut lost, replaced): (Vec<_>, Vec<_>) =
            overrides.iter().filter_map(|path| fate(baseline, now, path)).partition(Key::counts);
        if lost.is_empty() {
            return None;
        }

        let mut added = &now.overrides - &overrides;
        let mut arrivals = arrivals(baseline, now);
        let moves = lost.extract_if(.., |key| {
            let Some(candidates) = arrivals.get_mut(&key.before) else { return false };
            let destination =
                candidates.iter().position(|to| is_move(now, key, to)).map(|position| candidates.remove(position));
            destination.inspect(|to| _ = added.remove(to)).is_some()
        });
        let moved = moves.count();

        // A report of ignored keys alone is acknowledged as a whole. Beside others, they must not tip the scale.
        if lost.iter().any(|key| policy.ignores(&key.path).is_none()) {
            lost.retain(|key| policy.ignores(&key.path).is_none());
        }
        (!lost.is_empty()).then(|| Self {
            lost,
            replaced,
            added: added.into_iter().collect(),
            moved,
            overridden: overrides.len(),
        })
    }
}

/// What became of the override at `path`, if its computed value changed.
fn fate(baseline: &Revision, now: &Revision, path: &Path) -> Option<Key> {
    let (before, after) = (baseline.computed(path), now.computed(path));
    if same_or_absent(before, after) {
        return None;
    }
    let key = |outcome| Key { outcome: Some(outcome), ..Key::new(path.clone(), before, after) };
    let is_overridden = now.supplied(path).is_some() && !same_or_absent(after, now.default(path));
    Some(match (before, after) {
        (_, None | Some(Value::Null)) if !is_overridden => key(Outcome::Removed),
        _ if !is_overridden => key(Outcome::Default),
        (Some(Value::Array(old)), Some(Value::Array(new))) => match missing_entries(old, new)[..] {
            [] => key(Outcome::Replaced),
            ref missing => key(Outcome::Shrunk).noting(describe_missing(missing, old.len())),
        },
        _ => key(Outcome::Replaced),
    })
}

fn describe_missing(missing: &[&Value], of: usize) -> String {
    let names: Option<Vec<_>> = missing.iter().map(|entry| entry["name"].as_str()).collect();
    let names = names.map(|names| format!(": {}", enumerate(names, 5))).unwrap_or_default();
    format!("Lost {} of {}{names}.", missing.len(), count(of, "item"))
}

/// The paths at which each value newly stands, other than by falling back to its default.
fn arrivals(baseline: &Revision, now: &Revision) -> HashMap<Value, Vec<Path>> {
    let mut arrivals: HashMap<_, Vec<_>> = HashMap::new();
    for (path, value) in leaves(&now.computed) {
        let fell_back = || [baseline, now].iter().all(|revision| revision.default(&path) == Some(value));
        if !same_or_absent(baseline.computed(&path), Some(value)) && !fell_back() {
            arrivals.entry(value.clone()).or_default().push(path);
        }
    }
    arrivals
}

/// Whether the value of `key`, which has newly appeared at `to`, is the same setting under a new name.
fn is_move(now: &Revision, key: &Key, to: &Path) -> bool {
    let from = &key.path;
    let is_known = |path: &Path| now.default(&path.prefix(1)).is_some();
    // Values nested under a key that the chart does not have, such as its own name, reach nothing.
    if key.outcome == Some(Outcome::Shrunk) || (is_known(from) && !is_known(to)) {
        return false;
    }
    let shared_ending = from.keys().rev().zip(to.keys().rev()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let is_telling = key.before.to_string().len() >= 8;
    let was_retired = now.default(from).is_none();
    match (now.supplied(to).is_some(), is_telling) {
        (true, true) => true,
        (true, false) => shared_ending >= 2 || (was_retired && (shared_ending == 1 || from.parent() == to.parent())),
        // The chart may have taken the value in as a default.
        (false, _) => was_retired && shared_ending >= 1,
    }
}
