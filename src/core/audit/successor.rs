//! Where a new chart has moved a key, going by its defaults and the old chart's.
//!
//! `recover-values` puts the value at that path, so a wrong guess is worse than none.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use crate::audit::Revision;
use crate::audit::chart_use::plain_name;
use crate::values::{Path, Tree, Value, same_or_absent};

/// Names that occur in so many sections that finding one elsewhere says nothing.
const COMMON_NAMES: [&str; 12] = [
    "enabled",
    "create",
    "name",
    "type",
    "port",
    "annotations",
    "labels",
    "config",
    "image",
    "tag",
    "repository",
    "path",
];
const MOST_CANDIDATES: usize = 64;

pub struct Successors<'a> {
    baseline: &'a Revision,
    now: &'a Revision,
    /// The paths, of maps too, that only the new chart has a default for.
    by_name: HashMap<String, Vec<Path>>,
    by_parent: HashMap<Path, Vec<Path>>,
    /// Where each path went that was asked about. All the keys of a section ask about the section.
    known: RefCell<HashMap<Path, Option<Path>>>,
}

impl<'a> Successors<'a> {
    pub fn between(baseline: &'a Revision, now: &'a Revision) -> Self {
        let mut successors = Self {
            baseline,
            now,
            by_name: HashMap::new(),
            by_parent: HashMap::new(),
            known: RefCell::default(),
        };
        successors.index(&Path::root(), now.defaults());
        successors
    }

    fn index(&mut self, at: &Path, defaults: &Tree) {
        for (key, value) in defaults {
            let path = at.key(key);
            if self.baseline.default(&path).is_none() {
                self.by_name.entry(plain_name(key)).or_default().push(path.clone());
                self.by_parent.entry(at.clone()).or_default().push(path.clone());
            }
            if let Value::Object(inner) = value {
                self.index(&path, inner);
            }
        }
    }

    pub fn of(&self, path: &Path) -> Option<Path> {
        if let Some(subchart) = self.now.overruling_subchart(path) {
            return subchart.condition.as_ref()?.split(',').next()?.trim().parse().ok();
        }
        if self.now.expects(path) {
            return None;
        }
        // A key in a map that the user fills, such as an annotation, goes where that map went.
        let ancestors = (1..=path.segments().len()).rev().map(|length| path.prefix(length));
        let mut vanished = ancestors.take_while(|ancestor| self.now.default(ancestor).is_none());
        vanished.find_map(|from| {
            let to = self.successor(&from)?;
            let rest = &path.segments()[from.segments().len()..];
            let moved: Path = to.segments().iter().chain(rest).cloned().collect();
            let is_free_form = self.baseline.default(path).is_none();
            (is_free_form || self.now.default(&moved).is_some()).then_some(moved)
        })
    }

    fn successor(&self, from: &Path) -> Option<Path> {
        let find = || self.namesake(from).or_else(|| self.renamed(from));
        self.known.borrow_mut().entry(from.clone()).or_insert_with(find).clone()
    }

    /// The one new path with the same name that is most like `from`.
    fn namesake(&self, from: &Path) -> Option<Path> {
        let name = plain_name(from.keys().next_back()?);
        let candidates =
            self.by_name.get(&name).filter(|candidates| candidates.len() <= MOST_CANDIDATES)?;
        let old = self.baseline.default(from)?;
        let likeness = |to: &Path| {
            let new = self.now.default(to)?;
            let (own, others) = (names(&from.parent()), names(&to.parent()));
            let shared = own.intersection(&others).count();
            // It was wrapped or unwrapped, rather than taken from one component to another.
            let is_same_component = shared == own.len().min(others.len());
            let has_same_default = same_or_absent(Some(old), Some(new));
            let is_likely = match COMMON_NAMES.contains(&name.as_str()) {
                true => {
                    is_same_component
                        && shared > 0
                        && from.parent().keys().next_back() == to.parent().keys().next_back()
                }
                false => {
                    is_same_component || (has_same_default && shared > 0 && are_related(from, to))
                }
            };
            let is_same_type =
                std::mem::discriminant(old) == std::mem::discriminant(new) || new.is_null();
            (is_likely && is_same_type).then_some((shared, has_same_default))
        };
        only_best(candidates.iter().filter_map(|to| Some((likeness(to)?, to))))
    }

    /// The one new sibling that has most of the keys of a map, or a like name and the same default.
    fn renamed(&self, from: &Path) -> Option<Path> {
        let siblings = self
            .by_parent
            .get(&from.parent())
            .filter(|siblings| siblings.len() <= MOST_CANDIDATES)?;
        let (old, name) = (self.baseline.default(from)?, plain_name(from.keys().next_back()?));
        let likeness = |to: &Path| match (old, self.now.default(to)?) {
            (Value::Object(old), Value::Object(new)) if old.len() >= 2 => {
                let shared = old.keys().filter(|key| new.contains_key(*key)).count();
                (shared >= 2 && shared * 4 >= old.len() * 3 && shared * 2 >= new.len())
                    .then_some(shared)
            }
            (old, new) => {
                let other = plain_name(to.keys().next_back()?);
                let has_stem = |long: &str, short: &str| {
                    short.len() >= 4 && long.starts_with(short.trim_end_matches('s'))
                };
                // Any two lists or maps are alike while they are empty.
                let is_same_scalar = old == new && !old.is_array() && !old.is_object();
                (is_same_scalar && (has_stem(&name, &other) || has_stem(&other, &name)))
                    .then_some(0)
            }
        };
        only_best(siblings.iter().filter_map(|to| Some((likeness(to)?, to))))
    }
}

/// Whether one top-level key is part of the other, as when `exporter` becomes the subchart
/// `node-exporter`.
fn are_related(a: &Path, b: &Path) -> bool {
    let [a, b] = [a, b].map(|path| path.keys().next().map(plain_name).unwrap_or_default());
    a.contains(&b) || b.contains(&a)
}

fn names(path: &Path) -> BTreeSet<String> {
    path.keys().map(plain_name).collect()
}

fn only_best<'p, L: Ord>(candidates: impl Iterator<Item = (L, &'p Path)>) -> Option<Path> {
    let mut ranked: Vec<_> = candidates.collect();
    ranked.sort();
    let (best, path) = ranked.pop()?;
    ranked.last().is_none_or(|(next, _)| *next < best).then(|| path.clone())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::audit::fixture::History;

    #[rstest]
    #[case::wrapped("disk.size", json!({"disk": {"size": "1Gi"}}), json!({"leader": {"disk": {"size": "2Gi"}}}), Some("leader.disk.size"))]
    #[case::a_section_renamed("config.name", json!({"config": {"name": "", "url": ""}}), json!({"settings": {"name": "", "url": ""}}), Some("settings.name"))]
    #[case::a_key_renamed("replicas", json!({"replicas": 1}), json!({"replicaCount": 1, "port": 1}), Some("replicaCount"))]
    #[case::in_a_free_map("podLabels.team", json!({"podLabels": {}}), json!({"server": {"podLabels": {}}}), Some("server.podLabels.team"))]
    #[case::split_in_two("nodeSelector.zone", json!({"nodeSelector": {}}), json!({"a": {"nodeSelector": {}}, "b": {"nodeSelector": {}}}), None)]
    #[case::another_component("proxy.replicas", json!({"proxy": {"replicas": 1}}), json!({"worker": {"replicas": 1}}), None)]
    #[case::another_components_probe("a.probe.delay", json!({"a": {"probe": {"delay": 1}}}), json!({"b": {"probe": {"delay": 1}}}), None)]
    #[case::another_list("hosts", json!({"hosts": []}), json!({"hostname": "", "extraHosts": [], "hostsExtra": []}), None)]
    #[case::a_common_name("edge.enabled", json!({"edge": {"enabled": false}}), json!({"tracing": {"enabled": false}}), None)]
    fn a_successor_is_named_only_where_it_is_plain(
        #[case] path: &str,
        #[case] old: Value,
        #[case] new: Value,
        #[case] expected: Option<&str>,
    ) {
        let [baseline, now] =
            [old, new].map(|defaults| History::new(defaults).upgrade(json!({})).revision);
        let successor = Successors::between(&baseline, &now).of(&path.parse().unwrap());
        assert_eq!(successor.map(|path| path.to_string()).as_deref(), expected);
    }
}
