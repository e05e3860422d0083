//! Which of the baseline's values are no longer in force, and by which route.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use super::blanks;
use super::ignored::{self, Ignored};
use super::moves::Moves;
use crate::audit::successor::Successors;
use crate::audit::{Case, FindingKey, Outcome, Revision};
use crate::text::{count, enumerate};
use crate::values::{Path, Value, missing_entries, same_or_absent};

#[derive(Default)]
pub struct Losses {
    /// Overrides that nobody supplies any more, and lists that lost entries.
    pub lost: Vec<FindingKey>,
    /// Values that are now supplied at another level, where they do not do what they did.
    pub slipped: Vec<FindingKey>,
    /// Values that became empty, or nonsense.
    pub blanked: Vec<FindingKey>,
    pub ignored: Vec<Ignored>,
    /// Overrides that were given another value.
    pub replaced: Vec<FindingKey>,
    /// Paths that are overridden now and were not before, apart from those that a value moved or
    /// slipped to.
    pub added: Vec<Path>,
    /// How many overrides moved to another path that the chart reads.
    pub moved: usize,
    /// How many overrides the baseline had.
    pub overridden: usize,
}

impl Losses {
    pub fn between(baseline: &Revision, case: &Case, repairs: &Repairs) -> Self {
        let now = case.now;
        // If the baseline's defaults may hold the user's own values, the new revision's are the
        // better guess.
        let overrides = match baseline.source.defaults.are_doubtful {
            true => Cow::Owned(&baseline.overrides | &baseline.overrides_of(now.defaults())),
            false => Cow::Borrowed(&baseline.overrides),
        };
        let mut losses = Self { overridden: overrides.len(), ..Self::default() };
        let mut added = &now.overrides - &overrides;
        added.retain(|path| !same_or_absent(baseline.computed(path), now.computed(path)));

        let blanked = blanks::between(baseline, now);
        let mut changed: Vec<_> = overrides
            .iter()
            .filter(|path| !blanked.contains_key(path))
            .filter_map(|path| fate(baseline, now, path))
            .collect();
        added.retain(|path| !blanked.contains_key(path));
        changed.extend(blanked.into_values());

        let mut moves = Moves::new(baseline, now, case.past);
        for key in changed {
            // What the baseline's chart did not read cannot be lost again.
            if !case.past.ignores(&key.path) && !repairs.restore(&key.path) {
                let came_by_accident = repairs.undo_the_setting_of(case, &key.path);
                losses.file(key, came_by_accident, &mut moves, &mut added);
            }
        }
        losses.slipped.extend(moves.slipped_defaults(&mut added));
        losses.ignored = ignored::between(baseline, case, &losses, &mut moves);
        losses.replaced.retain(|key| {
            losses.ignored.binary_search_by_key(&&key.path, |other| &other.key.path).is_err()
        });
        losses.added = added.into_iter().collect();
        losses.name_successors(baseline, now);
        losses.leave_out_what_the_policy_ignores(case);
        losses
    }

    /// Puts a changed key into the list for what happened to its value. A replaced value may have
    /// slipped too, and uncovered that of another file.
    fn file(
        &mut self,
        key: FindingKey,
        came_by_accident: bool,
        moves: &mut Moves,
        added: &mut BTreeSet<Path>,
    ) {
        let is_blanked = matches!(key.outcome, Some(Outcome::Blanked | Outcome::Garbled));
        if !is_blanked && let Some(slipped) = moves.slip(&key, added) {
            self.slipped
                .push(FindingKey { accidental: key.outcome == Some(Outcome::Replaced), ..slipped });
        } else if came_by_accident {
            // The repair of that accident takes it away.
        } else if is_blanked {
            self.blanked.push(key);
        } else if key.outcome == Some(Outcome::Replaced) {
            self.replaced.push(key);
        } else if let Some(to) =
            (key.outcome != Some(Outcome::Shrunk)).then(|| moves.take_destination(&key)).flatten()
        {
            added.remove(&to);
            self.moved += 1;
        } else {
            self.lost.push(key);
        }
    }

    /// Where the chart has moved a key, names the new path. A key that is supplied there is not
    /// lost.
    fn name_successors(&mut self, baseline: &Revision, now: &Revision) {
        if baseline.has_chart_of(now) || (self.lost.is_empty() && self.ignored.is_empty()) {
            return;
        }
        let successors = Successors::between(baseline, now);
        let mut is_still_lost = |key: &mut FindingKey| {
            key.moved_to = successors.of(&key.path);
            let Some(to) = &key.moved_to else { return true };
            key.note = Some(format!("The chart has moved it to {to}."));
            let has_followed =
                now.overrides.contains(to) || same_or_absent(now.computed(to), Some(&key.before));
            self.moved += usize::from(has_followed);
            !has_followed
        };
        self.lost.retain_mut(&mut is_still_lost);
        self.ignored.retain_mut(|ignored| is_still_lost(&mut ignored.key));
    }

    /// Drops the keys that the policy ignores, so that they add no points. If there are no others
    /// they stay, and the whole finding is acknowledged.
    fn leave_out_what_the_policy_ignores(&mut self, case: &Case) {
        let matters = |key: &FindingKey| case.policy.ignores(&key.path).is_none();
        if self.all_lost().any(matters) || self.all_lost().next().is_none() {
            for keys in [&mut self.lost, &mut self.slipped, &mut self.blanked, &mut self.replaced] {
                keys.retain(matters);
            }
            self.ignored.retain(|ignored| matters(&ignored.key));
        }
    }

    /// All lost keys. Replaced ones are not among them, since they count as lost only in an
    /// accident.
    pub fn all_lost(&self) -> impl Iterator<Item = &FindingKey> {
        let ignored = self.ignored.iter().map(|ignored| &ignored.key);
        self.lost.iter().chain(&self.slipped).chain(&self.blanked).chain(ignored)
    }
}

/// What became of the override at `path`, if its computed value changed.
pub fn fate(baseline: &Revision, now: &Revision, path: &Path) -> Option<FindingKey> {
    let (before, after) = (baseline.computed(path), now.computed(path));
    if same_or_absent(before, after) {
        return None;
    }
    let key = |outcome| FindingKey::lost(path, baseline, now, outcome);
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

/// The changes by which a revision undoes an accident. They are no loss of their own.
pub struct Repairs<'a> {
    /// The paths that get back the value that an accident took, and those to which one made a
    /// value slip.
    restored: HashSet<&'a Path>,
    /// The deployments of the accidents that are being undone.
    undone: HashSet<u32>,
}

impl<'a> Repairs<'a> {
    pub fn of(case: &Case<'a>) -> Self {
        let (mut restored, mut undone) = (HashSet::new(), HashSet::new());
        for open in case.open.iter().filter(|open| open.is_accident(case.past)) {
            let changed = open.outstanding().iter().filter(|key| !key.is_unchanged_in(case.now));
            for key in changed.filter(|key| key.has_former_value_in(case.now)) {
                undone.insert(open.deployment);
                restored.insert(&key.path);
            }
            restored.extend(open.outstanding().iter().flat_map(|key| &key.slipped_to));
        }
        Self { restored, undone }
    }

    /// The number of deployments since the earliest accident that is being undone, that one
    /// included.
    pub fn deployments_undone(&self, case: &Case) -> usize {
        self.undone.iter().min().map_or(0, |first| case.past.deployments - first) as usize
    }

    /// Whether the baseline's value at `path` came with an accident that is being undone.
    fn undo_the_setting_of(&self, case: &Case, path: &Path) -> bool {
        case.past.age(path).is_some_and(|age| self.undone.contains(&age.held_since))
    }

    pub fn restore(&self, path: &Path) -> bool {
        self.restored.contains(path)
    }
}
