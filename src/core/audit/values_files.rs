//! Values that reach Helm as a chart's defaults.
//!
//! Flux merges its `valuesFiles` into those, and a controller's chart often lies in Git with the
//! team's settings in its `values.yaml`. Where nothing else of the chart has changed, the defaults
//! that did are judged as supplied values. The true defaults are in no record, so this guesses
//! whether a value was set anew or fell back.

use std::collections::{BTreeSet, HashSet};

use super::Revision;
use super::harm::quantity;
use super::versions::names_version;
use crate::release::{Chart, Dependency};
use crate::values::{Path, Value, insert, is_blank, is_leaf, leaves, remove, same_or_absent};

/// An edit rarely takes something from so many top-level keys at once.
const MANY_SECTIONS: usize = 3;

/// What is known of a revision whose changed defaults are judged as supplied values.
pub(super) struct InChart {
    /// The overrides that stand among its defaults.
    pub overrides: BTreeSet<Path>,
    /// Whether the step between the two revisions took a whole file away.
    pub loses_file: bool,
}

/// Both revisions as if the defaults that differ had been supplied. `None` if there are none, or
/// if they are the chart's own doing.
pub(super) fn as_supplied(baseline: &Revision, now: &Revision) -> Option<[Revision; 2]> {
    let (old, new) = (&*baseline.record.chart, &*now.record.chart);
    if (now.entry.controller.is_none() && !old.has_values_files())
        || baseline.source.defaults.digest == now.source.defaults.digest
        || !is_same_but_for_values(old, new)
    {
        return None;
    }
    let changed = Some(changed(baseline, now)).filter(|changed| !changed.is_empty())?;
    let has_true_defaults =
        |chart: &Chart, other: &Chart| !chart.has_values_files() && other.has_values_files();
    let loses_file = has_true_defaults(new, old) || seems_to_lose_file(baseline, now, &changed);

    let mut defaults = baseline.defaults().clone();
    for path in changed.iter().filter(|_| !has_true_defaults(old, new)) {
        let (before, after) = (baseline.default(path), now.default(path));
        let default = match (is_blank(before), loses_file || is_blank(after)) {
            (_, true) => after,
            (true, _) => before,
            _ => Some(&Value::Null),
        };
        match default {
            Some(default) => insert(&mut defaults, path, default.clone()),
            None => _ = remove(&mut defaults, path),
        }
    }

    // Unchanged defaults count as overrides too, or a single edit would look as if it left none.
    // They do not if a supplied value was dropped, since they would hide that loss.
    let is_dropped = |path| baseline.supplied(path).is_some() && now.supplied(path).is_none();
    let mut kept = BTreeSet::new();
    if !has_true_defaults(new, old) && !baseline.overrides.iter().any(is_dropped) {
        let stays = |(path, value): &(Path, &Value)| {
            !is_off(Some(value))
                && [baseline, now].iter().all(|it| it.computed(path) == Some(value))
        };
        kept.extend(leaves(now.defaults()).into_iter().filter(stays).map(|(path, _)| path));
    }
    Some([baseline, now].map(|side| {
        let (mut supplied, mut overrides) = (side.record.supplied.clone(), &kept - &side.overrides);
        for path in changed.iter().filter(|path| side.supplied(path).is_none()) {
            if let Some(value) = side.computed(path).filter(|it| path.get(&defaults) != Some(it)) {
                insert(&mut supplied, path, value.clone());
                overrides.insert(path.clone());
            }
        }
        side.read_with(supplied, defaults.clone(), InChart { overrides, loses_file })
    }))
}

/// Whether only the values differ. The chart's files are not compared, since the values files are
/// among them.
fn is_same_but_for_values(old: &Chart, new: &Chart) -> bool {
    let is_upgraded = |subchart: &Dependency| {
        let mut earlier = old.metadata.dependencies.iter();
        earlier.any(|it| {
            (&it.name, &it.alias) == (&subchart.name, &subchart.alias)
                && it.version != subchart.version
        })
    };
    (&old.metadata.name, old.plain_version()) == (&new.metadata.name, new.plain_version())
        && (&old.templates, &old.schema) == (&new.templates, &new.schema)
        && !new.metadata.dependencies.iter().any(is_upgraded)
}

/// The leaves whose default changed, and their computed value with it.
fn changed(baseline: &Revision, now: &Revision) -> BTreeSet<Path> {
    let sides = [baseline, now];
    // Helm adds a subchart's own defaults while it is switched on.
    let switches_subchart = !baseline.record.chart.subcharts().eq(now.record.chart.subcharts());
    let has_changed = |path: &Path| {
        let defaults = sides.map(|side| side.default(path));
        !same_or_absent(defaults[0], defaults[1])
            && !same_or_absent(baseline.computed(path), now.computed(path))
            && !defaults.into_iter().all(is_blank)
            && defaults.iter().all(|it| it.map_or(!switches_subchart, is_leaf))
            && sides.iter().any(|side| side.supplied(path).is_none())
    };
    let all = sides.into_iter().flat_map(|side| leaves(side.defaults()));
    all.map(|(path, _)| path).filter(has_changed).collect()
}

/// A file mostly switches things on, fills them in and makes them larger, so its loss does the
/// opposite. The generation rises when the list of files changes, and not when a file does.
fn seems_to_lose_file(baseline: &Revision, now: &Revision, changed: &BTreeSet<Path>) -> bool {
    let [Some(old), new] = [baseline, now].map(|it| it.record.chart.values_files_generation())
    else {
        return false;
    };
    let falling = |from: &Revision, to: &Revision| -> Vec<&Path> {
        let falls = |path: &&Path| {
            let (before, after) = (from.computed(path), to.computed(path));
            let amounts = before.and_then(quantity).zip(after.and_then(quantity));
            (is_off(after) && !is_off(before)) || amounts.is_some_and(|(a, b)| b * 2.0 <= a)
        };
        changed.iter().filter(|path| !names_version(path)).filter(falls).collect()
    };
    let falls = falling(baseline, now);
    let sections: HashSet<_> = falls.iter().map(|path| path.prefix(1)).collect();
    let signs = [
        new != Some(old),
        sections.len() >= MANY_SECTIONS,
        falls.iter().any(|path| is_off(now.computed(path))),
        new != Some(old) && changed.iter().filter(|path| !names_version(path)).count() > 1,
    ];
    falls.len() > falling(now, baseline).len() && signs.iter().filter(|it| **it).count() >= 2
}

fn is_off(value: Option<&Value>) -> bool {
    is_blank(value) || value == Some(&Value::Bool(false))
}
