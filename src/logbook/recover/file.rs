//! The values file, as one accident after another is undone in it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::lists::{fill_blanks, refill};
use super::{Recovery, Replaced, Undo};
use crate::audit::{Cause, FindingKey, Outcome, names_version};
use crate::logbook::{Finding, Release, State};
use crate::values::{Path, Tree, Value, insert, leaves, remove, same, same_or_absent};

#[derive(Default)]
pub struct File {
    values: Tree,
    restored: BTreeSet<Path>,
    removed: BTreeSet<Path>,
    /// The former value of each path that keeps a later one.
    replaced: BTreeMap<Path, Value>,
}

/// The values on both sides of a finding.
pub struct Sides {
    /// What the user chose for the baseline, and what that came to.
    pub baseline: Tree,
    pub computed: Tree,
    /// What the user chose for the finding's revision.
    pub accident: Tree,
}

impl File {
    pub fn new(values: Tree) -> Self {
        Self { values, ..Self::default() }
    }

    /// Puts back what `finding` still lacks.
    pub fn undo(
        &mut self,
        finding: &Finding,
        Sides { baseline, computed, .. }: &Sides,
        undo: Undo,
    ) {
        let outstanding: HashSet<_> = finding.outstanding.iter().collect();
        for key in &finding.detail.keys {
            let now = key.path.get(&self.values);
            // A pinned default is not among what the user chose, nor is a value whose baseline's
            // defaults were in doubt.
            let before =
                key.path.get(baseline).or(key.path.get(computed)).cloned().unwrap_or_default();
            if now.is_some_and(|now| same(now, &before)) {
                continue;
            }
            let is_still_lost = match finding.state {
                // It has nothing outstanding. Whoever names it wants back what nobody supplies now.
                State::Resolved => key.counts() && now.is_none(),
                _ => outstanding.contains(&key.path),
            };
            let holds_another_value =
                matches!(key.outcome, Some(Outcome::Replaced | Outcome::Blanked));
            let was_edited = key.outcome == Some(Outcome::Ignored) && now.is_some();
            if !is_still_lost || was_edited || (undo == Undo::LostOnly && holds_another_value) {
                self.replaced.insert(key.path.clone(), before);
            } else if holds_another_value && key.path.get(baseline).is_none() {
                self.take_out(&key.path);
            } else {
                self.restore(key, before);
            }
        }
    }

    /// Takes out what came with the accident and was not set anew since: the keys of the wrong
    /// files, those at the wrong level, and dead ones whose successors are there.
    pub fn clear_away(&mut self, finding: &Finding, Sides { baseline, accident, .. }: &Sides) {
        let mut strays = Vec::new();
        if finding.detail.cause.is_some_and(Cause::brings_other_files) {
            let added = leaves(accident).into_iter().map(|(path, _)| path);
            strays
                .extend(added.filter(|path| path.get(baseline).is_none() && !names_version(path)));
        }
        for key in &finding.detail.keys {
            let has_successor =
                key.moved_to.as_ref().is_some_and(|to| to.get(&self.values).is_some());
            strays.extend(key.slipped_to.clone().or(has_successor.then(|| key.path.clone())));
        }
        for path in strays {
            if path.get(&self.values) == path.get(accident) {
                self.take_out(&path);
            }
        }
    }

    fn take_out(&mut self, path: &Path) {
        if remove(&mut self.values, path).is_some() {
            self.restored.remove(path);
            self.removed.insert(path.clone());
        }
    }

    fn restore(&mut self, key: &FindingKey, before: Value) {
        let path = &key.path;
        let value = match (key.outcome, &before, path.get(&self.values)) {
            (Some(Outcome::Shrunk), Value::Array(old), Some(Value::Array(new))) => {
                refill(old, new, |index, entry| {
                    _ = self.replaced.insert(path.index(index), entry.clone())
                })
                .into()
            }
            (Some(Outcome::Blanked), Value::Array(_), Some(now @ Value::Array(_))) => {
                fill_blanks(&before, now)
            }
            _ => before,
        };
        insert(&mut self.values, path, value);
        self.restored.insert(path.clone());
    }

    pub fn finish(mut self, release: Release, base: u32, findings: &[Finding]) -> Recovery {
        self.replaced.retain(|path, before| !same_or_absent(Some(before), path.get(&self.values)));
        let keys = findings.iter().flat_map(|finding| &finding.detail.not_read);
        let not_read: BTreeMap<_, _> = keys.map(|key| (&key.path, key)).collect();
        for (from, to) in
            not_read.values().filter_map(|key| Some((&key.path, key.moved_to.as_ref()?)))
        {
            if let Some(value) = remove(&mut self.values, from) {
                insert(&mut self.values, to, value);
                self.restored.insert(from.clone());
            }
        }
        Recovery {
            release,
            base,
            findings: findings.iter().map(|finding| finding.id.clone()).collect(),
            values: self.values,
            restored: self.restored.into_iter().collect(),
            replaced: self
                .replaced
                .into_iter()
                .map(|(path, before)| Replaced { path, before })
                .collect(),
            removed: self.removed.into_iter().collect(),
            not_read: not_read.into_values().cloned().collect(),
        }
    }
}
