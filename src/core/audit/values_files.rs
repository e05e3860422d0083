//! Values that reach Helm as a chart's defaults, and are judged as if they had been supplied.
//!
//! Flux merges its `valuesFiles` into the defaults. Where those files lie in the chart, the record
//! has them too, and [`with_merged_files`] tells their values from the rest. Other files, and a
//! team's settings in its own `values.yaml`, leave no such trace. There
//! [`with_changed_defaults`] guesses whether a value was set anew or fell back.

use std::collections::{BTreeSet, HashSet};

use super::Revision;
use super::harm::quantity;
use super::versions::names_version;
use crate::release::{Chart, ChartFile, Dependency};
use crate::values::{
    Documents, Path, Tree, Value, ValuesFile, insert, is_blank, is_empty_map, is_leaf, leaves,
    overlay, remove, same_or_absent,
};

/// An edit rarely takes something from so many top-level keys at once.
const MANY_SECTIONS: usize = 3;

/// What is known of a revision some of whose defaults are judged as supplied values.
#[derive(Clone)]
pub(super) struct InChart {
    /// The defaults that are only guessed to be overrides.
    pub guessed: BTreeSet<Path>,
    /// Whether the step between the two revisions took a whole file away.
    pub loses_file: bool,
    /// Whether it left the chart's own templates and defaults as they were.
    pub keeps_chart: bool,
}

/// The chart's files that Flux has merged into its defaults.
#[derive(Default)]
pub(super) struct MergedFiles {
    names: Vec<String>,
    values: Tree,
}

impl MergedFiles {
    /// A file was merged if each of its values is in force, or gave way to another merged file.
    pub fn of(chart: &Chart) -> Self {
        let read = |file: &ChartFile| {
            let is_yaml = file.name.ends_with(".yaml") || file.name.ends_with(".yml");
            let text = (is_yaml && !file.name.starts_with("crds/")).then(|| file.text())??;
            let values = ValuesFile::read(text.as_bytes(), Documents::First).ok()?.values;
            Some((file.name.clone(), values))
        };
        let mut files: Vec<_> =
            chart.files.iter().filter(|_| chart.has_values_files()).filter_map(read).collect();
        let mut merged = Self::default();
        while let Some(index) = files.iter().position(|(_, file)| merged.explain(file, chart)) {
            let (name, mut values) = files.swap_remove(index);
            overlay(&mut values, &merged.values);
            merged.names.push(name);
            merged.values = values;
        }
        merged
    }

    fn explain(&self, file: &Tree, chart: &Chart) -> bool {
        let mut own = leaves(file);
        own.retain(|(path, value)| path.get(&self.values).is_none() && !is_empty_map(value));
        let is_in_force =
            |(path, value): &(Path, &Value)| same_or_absent(path.get(&chart.values), Some(value));
        !own.is_empty() && own.iter().all(is_in_force)
    }
}

/// Both revisions as if their merged files had been supplied. `None` if neither has any.
pub(super) fn with_merged_files(baseline: &Revision, now: &Revision) -> Option<[Revision; 2]> {
    now.entry.controller.as_ref()?;
    let (before, after) = (&baseline.merged_files().names, &now.merged_files().names);
    if before.is_empty() && after.is_empty() {
        return None;
    }
    let (old, new) = (&*baseline.record.chart, &*now.record.chart);
    let is_gone = |name: &String| {
        let is_deleted = || new.files.iter().all(|file| file.name != *name);
        !after.contains(name) && (lists_other_files(old, new) || is_deleted())
    };
    let defaults = [own_defaults(baseline, now), own_defaults(now, baseline)];
    let in_chart = InChart {
        guessed: BTreeSet::new(),
        loses_file: before.iter().any(is_gone),
        keeps_chart: is_same_version(old, new)
            && has_same_templates(old, new)
            && defaults[0] == defaults[1],
    };
    let read = |side: &Revision, defaults| {
        let mut supplied = side.merged_files().values.clone();
        overlay(&mut supplied, &side.record.supplied);
        side.read_with(supplied, defaults, in_chart.clone())
    };
    let [old_defaults, new_defaults] = defaults;
    Some([read(baseline, old_defaults), read(now, new_defaults)])
}

/// The defaults of `side` without its merged files. The default under a file's value is known only
/// if the `other` revision shows it.
fn own_defaults(side: &Revision, other: &Revision) -> Tree {
    let (mut visible, mut shown_by_other) = (side.defaults().clone(), BTreeSet::new());
    for (path, _) in leaves(&side.merged_files().values) {
        remove(&mut visible, &path);
        let mut ancestors = (1..=path.segments().len()).map(|length| path.prefix(length));
        shown_by_other.extend(ancestors.find(|it| it.get(&other.merged_files().values).is_none()));
    }
    let mut defaults = Tree::new();
    for path in shown_by_other {
        if let Some(default) = other.default(&path) {
            insert(&mut defaults, &path, default.clone());
        }
    }
    overlay(&mut defaults, &visible);
    defaults
}

/// Both revisions as if the defaults that differ had been supplied. `None` if there are none, or
/// if they are the chart's own doing.
pub(super) fn with_changed_defaults(baseline: &Revision, now: &Revision) -> Option<[Revision; 2]> {
    let (old, new) = (&*baseline.record.chart, &*now.record.chart);
    let keeps_chart = has_same_templates(old, new);
    let is_explained = now.in_chart.is_some() && baseline.record.supplied != now.record.supplied;
    if (now.entry.controller.is_none() && !old.has_values_files())
        || is_explained
        || baseline.source.defaults.digest == now.source.defaults.digest
        || !is_same_version(old, new)
        || !(keeps_chart || old.has_values_files())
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
        let (mut supplied, mut guessed) = (side.record.supplied.clone(), &kept - &side.overrides);
        for path in changed.iter().filter(|path| side.supplied(path).is_none()) {
            if let Some(value) = side.computed(path).filter(|it| path.get(&defaults) != Some(it)) {
                insert(&mut supplied, path, value.clone());
                guessed.insert(path.clone());
            }
        }
        side.read_with(supplied, defaults.clone(), InChart { guessed, loses_file, keeps_chart })
    }))
}

/// The generation rises when the list of files changes, and not when a file does.
fn lists_other_files(old: &Chart, new: &Chart) -> bool {
    old.values_files_generation() != new.values_files_generation()
}

/// The chart's other files are not compared, since the values files are among them.
fn has_same_templates(old: &Chart, new: &Chart) -> bool {
    (&old.templates, &old.schema) == (&new.templates, &new.schema)
}

fn is_same_version(old: &Chart, new: &Chart) -> bool {
    let is_upgraded = |subchart: &Dependency| {
        let mut earlier = old.metadata.dependencies.iter();
        earlier.any(|it| {
            (&it.name, &it.alias) == (&subchart.name, &subchart.alias)
                && it.version != subchart.version
        })
    };
    (&old.metadata.name, old.plain_version()) == (&new.metadata.name, new.plain_version())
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
/// opposite.
fn seems_to_lose_file(baseline: &Revision, now: &Revision, changed: &BTreeSet<Path>) -> bool {
    let (old, new) = (&*baseline.record.chart, &*now.record.chart);
    let settings = || changed.iter().filter(|path| !names_version(path));
    let falling = |from: &Revision, to: &Revision| -> Vec<&Path> {
        let falls = |path: &&Path| {
            let (before, after) = (from.computed(path), to.computed(path));
            let amounts = before.and_then(quantity).zip(after.and_then(quantity));
            (is_off(after) && !is_off(before)) || amounts.is_some_and(|(a, b)| b * 2.0 <= a)
        };
        settings().filter(falls).collect()
    };
    let (falls, rises) = (falling(baseline, now), falling(now, baseline));
    let switches_off = falls.iter().any(|path| is_off(now.computed(path)));
    let sections: HashSet<_> = falls.iter().map(|path| path.prefix(1)).collect();
    let is_likely = match lists_other_files(old, new) {
        true => switches_off || settings().count() > 1,
        // Whoever rewrites the templates also reworks the values.
        false => switches_off && sections.len() >= MANY_SECTIONS && has_same_templates(old, new),
    };
    old.has_values_files() && is_likely && (falls.len() > rises.len() || rises.is_empty())
}

fn is_off(value: Option<&Value>) -> bool {
    is_blank(value) || value == Some(&Value::Bool(false))
}
