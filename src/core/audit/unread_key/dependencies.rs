//! Keys that no template needs to read, because Helm itself does or because they belong to a
//! disabled dependency.
//!
//! The record does not list a disabled dependency, so both its section and its condition have to be
//! guessed.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use crate::audit::Revision;
use crate::mask::Needles;
use crate::values::{Path, leaves_where};

/// Of a condition such as `global.redis.enabled`.
const MAX_CONDITION_LENGTH: usize = 3;

pub struct Dependencies<'a> {
    now: &'a Revision,
    conditions: OnceCell<BTreeSet<Path>>,
    disabled: OnceCell<HashSet<String>>,
}

impl<'a> Dependencies<'a> {
    pub fn new(now: &'a Revision) -> Self {
        Self { now, conditions: OnceCell::new(), disabled: OnceCell::new() }
    }

    /// Whether the condition of an enabled dependency is at `path` or below it.
    pub fn have_condition_in(&self, path: &Path) -> bool {
        let conditions = self.conditions.get_or_init(|| conditions(self.now));
        conditions.range(path..).next().is_some_and(|condition| condition.starts_with(path))
    }

    /// Whether `path` lies in a top-level section that a condition or a tag may have switched off.
    pub fn may_have_disabled(&self, path: &Path) -> bool {
        let disabled = self.disabled.get_or_init(|| maybe_disabled(self.now));
        path.keys().next().is_some_and(|section| disabled.contains(&section.to_lowercase()))
    }
}

fn conditions(now: &Revision) -> BTreeSet<Path> {
    let dependencies = &now.record.chart.metadata.dependencies;
    let lists = dependencies.iter().filter_map(|dependency| dependency.condition.as_deref());
    let written = lists.flat_map(|list| list.split(','));
    written.filter_map(|path| path.trim().parse().ok()).collect()
}

/// The supplied sections, in lower case, that some `false` near the top may be the switch for.
fn maybe_disabled(now: &Revision) -> HashSet<String> {
    let sections = || now.record.supplied.keys().map(|section| section.to_lowercase());
    let needles = Needles::new(sections());
    let mut disabled = HashSet::new();
    for (path, _) in leaves_where(&now.computed, |value| *value == false) {
        if path.segments().len() > MAX_CONDITION_LENGTH {
            continue;
        }
        let keys: Vec<_> = path.keys().map(str::to_lowercase).collect();
        let home = &keys[0];
        if home == "tags" {
            return sections().collect();
        }
        // Within its own section, only a switch such as `redis.enabled` counts.
        if matches!(&keys[..], [_, name] if is_named_like_a_condition(name)) {
            disabled.insert(home.clone());
        }
        // Elsewhere it names the section, as `global.redis.enabled` or `installRedis` does.
        for key in &keys {
            let named = needles.find(key).map(|range| &key[range]);
            let named = named.filter(|section| section == key || is_named_like_a_condition(key));
            disabled.extend(named.filter(|section| section != home).map(str::to_owned));
        }
    }
    disabled
}

pub fn is_named_like_a_condition(key: &str) -> bool {
    let key = key.to_lowercase();
    ["enable", "install", "deploy", "create"].iter().any(|word| key.contains(word))
}
