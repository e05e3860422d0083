//! The values file, as one accident after another is undone in it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::lists::{fill_blanks, refill};
use super::{Recovery, Replaced, Undo};
use crate::audit::{Cause, FindingKey, Outcome, names_version};
use crate::logbook::{Finding, Release, State};
use crate::store::Leaves;
use crate::values::{Path, Tree, Value, insert, is_blank, leaves, remove, same, same_or_absent};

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
    pub changes_chart: bool,
    /// Of a rollback: what the user chose just before each loss that it brings back, but for the
    /// keys that the chart of that loss ignores.
    pub before_losses: Vec<Tree>,
}

impl File {
    pub fn new(values: Tree) -> Self {
        Self { values, ..Self::default() }
    }

    /// Another environment's file on top of the latest loss loses nothing more, so it has no finding
    /// of its own. It shows by keys that are supplied anew and yet outstanding. This takes out what
    /// else came with those, by the positions of the `running` leaves.
    pub fn clear_later_files(&mut self, finding: &Finding, sides: &Sides, running: &Leaves) {
        let is_wrong = |path: &&Path| {
            !is_blank(path.get(&self.values)) && !self.is_as_in(&sides.accident, path)
        };
        let wrong = finding.outstanding.iter().filter(is_wrong);
        let positions: HashSet<_> = wrong.filter_map(|path| Some(running.get(path)?.0)).collect();
        for (path, (since, _)) in running {
            let is_new = [&sides.baseline, &sides.accident].iter().all(|it| path.get(it).is_none());
            if positions.contains(since) && is_new && !names_version(path) {
                self.take_out(path);
            }
        }
    }

    /// Puts back what `finding` still lacks.
    pub fn undo(
        &mut self,
        finding: &Finding,
        Sides { baseline, computed, accident, .. }: &Sides,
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
            let holds_another_value = matches!(
                key.outcome,
                Some(Outcome::Replaced | Outcome::Blanked | Outcome::Garbled)
            );
            let was_edited = key.outcome == Some(Outcome::Ignored) && now.is_some();
            if !is_still_lost || was_edited || (undo == Undo::LostOnly && holds_another_value) {
                self.replaced.insert(key.path.clone(), before);
            } else if holds_another_value
                && key.path.get(baseline).is_none()
                && key.path.get(accident).is_some()
            {
                self.take_out(&key.path);
            } else {
                self.restore(key, before);
            }
        }
    }

    /// Takes out what came with the accident and was not set anew since: the keys of the wrong
    /// files, those at the wrong level, and dead ones whose successors are there.
    pub fn clear_away(&mut self, finding: &Finding, sides: &Sides) {
        if finding.detail.cause.is_some_and(Cause::brings_other_files) {
            self.clear_other_files(sides);
        }
        for key in &finding.detail.keys {
            let has_successor =
                key.moved_to.as_ref().is_some_and(|to| to.get(&self.values).is_some());
            if has_successor && self.is_as_in(&sides.accident, &key.path) {
                self.take_out(&key.path);
            }
        }
        // A section slips whole, with the keys whose loss another file hides.
        let sections: HashSet<_> = finding.detail.keys.iter().filter_map(stray_section).collect();
        for (path, _) in leaves(&sides.accident) {
            let is_stray =
                (1..=path.segments().len()).any(|it| sections.contains(&path.prefix(it)));
            if is_stray
                && path.get(&sides.baseline).is_none()
                && self.is_as_in(&sides.accident, &path)
            {
                self.take_out(&path);
            }
        }
    }

    /// A key that is only another chart's name for one of the baseline's gets that one's value.
    fn clear_other_files(&mut self, sides: &Sides) {
        let Sides { baseline, accident, changes_chart, before_losses, .. } = sides;
        let mut left_behind = HashMap::<_, Vec<_>>::new();
        for (path, value) in leaves(baseline) {
            if *changes_chart && path.get(accident).or(path.get(&self.values)).is_none() {
                left_behind.entry(path.segments().last().cloned()).or_default().push((path, value));
            }
        }
        for (path, _) in leaves(accident) {
            let is_added = path.get(baseline).is_none() && !names_version(&path);
            if !is_added || !self.is_as_in(accident, &path) {
                continue;
            }
            let namesakes = left_behind.get(&path.segments().last().cloned()).into_iter().flatten();
            match namesakes.max_by_key(|(other, _)| shared_ending(&path, other)) {
                None if before_losses.iter().any(|sound| path.get(sound).is_some()) => {}
                None => self.take_out(&path),
                Some(&(_, value)) if path.get(accident) == Some(value) => {}
                Some(&(_, value)) => {
                    insert(&mut self.values, &path, value.clone());
                    self.restored.insert(path);
                }
            }
        }
    }

    fn is_as_in(&self, values: &Tree, path: &Path) -> bool {
        path.get(&self.values) == path.get(values)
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
        let replaced = self.replaced.into_iter().map(|(path, before)| Replaced { path, before });
        Recovery {
            release,
            base,
            findings: findings.iter().map(|finding| finding.id.clone()).collect(),
            values: self.values,
            restored: self.restored.into_iter().collect(),
            replaced: replaced.collect(),
            removed: self.removed.into_iter().collect(),
            not_read: not_read.into_values().cloned().collect(),
            needs_set: Vec::new(),
        }
    }
}

/// Where the section of a key that slipped now stands.
fn stray_section(key: &FindingKey) -> Option<Path> {
    let to = key.slipped_to.as_ref()?;
    let below = shared_ending(&key.path, to).saturating_sub(1);
    Some(to.prefix(to.segments().len() - below))
}

/// How many segments the paths have in common at their end.
fn shared_ending(one: &Path, other: &Path) -> usize {
    let pairs = one.segments().iter().rev().zip(other.segments().iter().rev());
    pairs.take_while(|(a, b)| a == b).count()
}
