//! Keys that no template needs to read, because Helm itself does or because they belong to a
//! disabled dependency.
//!
//! The record does not list a disabled dependency, so both its section and its condition have to be
//! guessed.

use std::cell::OnceCell;

use crate::audit::Revision;
use crate::values::{Path, leaves};

/// Of a condition such as `global.redis.enabled`.
const MAX_CONDITION_LENGTH: usize = 3;

pub struct Dependencies<'a> {
    now: &'a Revision,
    switches_off: OnceCell<Vec<Vec<String>>>,
}

impl<'a> Dependencies<'a> {
    pub fn new(now: &'a Revision) -> Self {
        Self { now, switches_off: OnceCell::new() }
    }

    /// Whether the condition of an enabled dependency is at `path` or below it.
    pub fn have_condition_in(&self, path: &Path) -> bool {
        let dependencies = &self.now.record.chart.metadata.dependencies;
        let conditions =
            dependencies.iter().filter_map(|dependency| dependency.condition.as_deref());
        let mut paths = conditions.flat_map(|condition| condition.split(','));
        paths.any(|written| {
            written.trim().parse::<Path>().is_ok_and(|condition| condition.starts_with(path))
        })
    }

    /// Whether `path` lies in a top-level section that a condition or a tag may have switched off.
    pub fn may_have_disabled(&self, path: &Path) -> bool {
        let Some(section) = path.keys().next().map(str::to_lowercase) else { return false };
        let disables = |switch: &Vec<String>| match &switch[..] {
            [first, ..] if first == "tags" => true,
            [first, name] if *first == section => is_named_like_a_condition(name),
            [first, ..] if *first == section => false,
            keys => keys.iter().any(|key| {
                *key == section || (key.contains(&section) && is_named_like_a_condition(key))
            }),
        };
        self.switches_off.get_or_init(|| switches_off(self.now)).iter().any(disables)
    }
}

/// The keys, in lower case, of each path near the top whose value is `false`.
fn switches_off(now: &Revision) -> Vec<Vec<String>> {
    let mut switches = leaves(&now.computed);
    switches
        .retain(|(path, value)| *value == false && path.segments().len() <= MAX_CONDITION_LENGTH);
    switches.iter().map(|(path, _)| path.keys().map(str::to_lowercase).collect()).collect()
}

pub fn is_named_like_a_condition(key: &str) -> bool {
    let key = key.to_lowercase();
    ["enable", "install", "deploy", "create"].iter().any(|word| key.contains(word))
}
