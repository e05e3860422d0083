//! Following a value that left its path: to a new name that the chart reads, or to a level where it
//! does nothing.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::audit::chart_use::{Reach, plain_name};
use crate::audit::past::Past;
use crate::audit::{FindingKey, Outcome, Revision};
use crate::release::digest_of;
use crate::values::{Path, Value, leaves, same_or_absent};

/// A value such as `true` may be new at many paths. Only so many are tried.
const MOST_TRIED: usize = 32;

pub struct Moves<'a> {
    baseline: &'a Revision,
    now: &'a Revision,
    past: &'a Past,
    arrivals: OnceCell<Arrivals<'a>>,
    taken: HashSet<Path>,
}

/// The paths at which each value newly stands, other than by falling back to its default.
#[derive(Default)]
struct Arrivals<'a> {
    by_value: HashMap<&'a Value, Vec<Path>>,
    by_name: HashMap<(&'a Value, String), Vec<Path>>,
    by_parent: HashMap<(&'a Value, Path), Vec<Path>>,
    /// The newly supplied paths, indexed by each path that is one level shorter.
    by_shortened: HashMap<Path, Vec<Path>>,
}

/// Whether two keys that have this value are likely to be one setting.
pub fn is_telling(value: &Value) -> bool {
    value.to_string().len() >= 8
}

impl<'a> Moves<'a> {
    pub fn new(baseline: &'a Revision, now: &'a Revision, past: &'a Past) -> Self {
        Self { baseline, now, past, arrivals: OnceCell::new(), taken: HashSet::new() }
    }

    /// The key, if its value is now supplied one level deeper or higher or under a misspelled key,
    /// where the chart does not look for it.
    pub fn slip(&self, key: &FindingKey, added: &mut BTreeSet<Path>) -> Option<FindingKey> {
        let from = &key.path;
        self.baseline.supplied(from).filter(|_| !added.is_empty())?;
        let deeper =
            self.arrivals().by_shortened.get(from).into_iter().flatten().take(MOST_TRIED).cloned();
        let higher = shortened(from).filter(|to| self.baseline.supplied(to).is_none());
        let to = deeper
            .chain(higher)
            .find(|to| self.is_same_setting(from, to) && self.is_slip(from, to))
            .or_else(|| self.misspelling(key))?;
        added.remove(&to);
        let note = format!("It now stands at {to}, where the chart does not look for it.");
        Some(FindingKey { slipped_to: Some(to), ..key.clone() }.noting(note))
    }

    /// The path that newly has the value, and is the same but for one key that the chart does not
    /// know, and that is spelled much like one that it does.
    fn misspelling(&self, key: &FindingKey) -> Option<Path> {
        let (from, now) = (&key.path, self.now);
        let is_misspelled = |to: &&Path| {
            let pairs = from.keys().zip(to.keys()).enumerate();
            let differing: Vec<_> = pairs.filter(|(_, (old, new))| old != new).collect();
            let [(level, (old, new))] = differing[..] else { return false };
            let distance = strsim::osa_distance(&plain_name(old), &plain_name(new));
            from.segments().len() == to.segments().len()
                && (distance == 0 || (distance <= old.len() / 5 && now.reach(to) != Reach::Copied))
                && now.expects(&from.prefix(level + 1))
                && !now.expects(&to.prefix(level + 1))
        };
        let arrivals = self.arrivals().by_value.get(&key.before)?;
        arrivals.iter().take(MOST_TRIED).find(is_misspelled).cloned()
    }

    /// Supplied copies of defaults that have slipped. The default still applies, but a map that is
    /// rendered whole now has the stray key.
    pub fn slipped_defaults(&self, added: &mut BTreeSet<Path>) -> Vec<FindingKey> {
        let (baseline, now) = (self.baseline, self.now);
        let has_left = |from: &Path| {
            baseline.supplied(from).is_some()
                && now.supplied(from).is_none()
                && !baseline.overrides.contains(from)
        };
        let origins: BTreeSet<_> = added.iter().flat_map(shortened).filter(has_left).collect();
        let keys =
            origins.iter().map(|from| FindingKey::lost(from, baseline, now, Outcome::Default));
        let slipped = keys.filter_map(|key| self.slip(&key, added));
        let is_copied = |key: &FindingKey| {
            key.slipped_to.as_ref().is_some_and(|to| now.reach(to) == Reach::Copied)
        };
        slipped.filter(is_copied).collect()
    }

    /// Whether `to` holds the setting of `from`. A section often slips while it is edited, so a
    /// former value counts too, and so does a sibling that moved with its value.
    fn is_same_setting(&self, from: &Path, to: &Path) -> bool {
        let (baseline, now) = (self.baseline, self.now);
        let Some(value) = now.supplied(to) else { return false };
        let had_it =
            || self.past.age(from).is_some_and(|age| age.former.contains(&digest_of(value)));
        let has_company = || {
            let mut siblings =
                now.supplied(&to.parent()).and_then(Value::as_object).into_iter().flatten();
            siblings.any(|(name, value)| {
                let old = from.parent().key(name);
                baseline.supplied(&old) == Some(value)
                    && now.supplied(&old) != Some(value)
                    && baseline.supplied(&to.parent().key(name)).is_none()
            })
        };
        baseline.supplied(from) == Some(value) || had_it() || has_company()
    }

    fn is_slip(&self, from: &Path, to: &Path) -> bool {
        let (baseline, now) = (self.baseline, self.now);
        // The section that was indented as a whole, in its old place and in its new one.
        let shared = from.segments().iter().zip(to.segments()).take_while(|(a, b)| a == b).count();
        let is_deeper = to.segments().len() > from.segments().len();
        let old_section = from.prefix(shared + 1 + usize::from(!is_deeper));
        let new_section = to.prefix(shared + 1 + usize::from(is_deeper));
        if now.expects(&new_section) || baseline.reach(from) == Reach::Unread {
            return false;
        }
        // Where the chart names neither place, a section that joins its neighbour is more often a
        // slip than not.
        let joins_neighbour = || {
            let neighbour = to.prefix(shared + 1);
            let is_in_chart = baseline.in_chart.is_some() && baseline.default(&neighbour).is_some();
            is_deeper && (is_in_chart || baseline.supplied(&neighbour).is_some())
        };
        now.expects(&old_section) || (!baseline.expects(&old_section) && joins_neighbour())
    }

    /// The path to which the value of `key` has moved. No path is given to two keys.
    pub fn take_destination(&mut self, key: &FindingKey) -> Option<Path> {
        let to = self.destination(key)?;
        self.taken.insert(to.clone());
        Some(to)
    }

    fn destination(&self, key: &FindingKey) -> Option<Path> {
        let (arrivals, value) = (self.arrivals(), &key.before);
        let lists = [
            arrivals.by_name.get(&(value, name(&key.path))),
            arrivals.by_parent.get(&(value, key.path.parent())),
            arrivals.by_value.get(value).filter(|_| is_telling(value)),
        ];
        let mut candidates = lists.into_iter().flatten().flat_map(|paths| {
            // Keys come in path order, and so those that are taken are at the front.
            let first_free = paths.partition_point(|path| self.taken.contains(path));
            paths[first_free..].iter().take(MOST_TRIED)
        });
        candidates.find(|to| !self.taken.contains(to) && self.is_move(key, to)).cloned()
    }

    /// Whether the value of `key`, which has newly appeared at `to`, is the same setting under a
    /// new name.
    fn is_move(&self, key: &FindingKey, to: &Path) -> bool {
        let (from, now) = (&key.path, self.now);
        let is_known = |path: &Path| now.default(&path.prefix(1)).is_some();
        let is_read = |revision: &Revision, path| revision.reach(path) != Reach::Unread;
        // Values under a key that the chart does not have, such as its own name, reach nothing.
        if (is_known(from) && !is_known(to)) || (is_read(self.baseline, from) && !is_read(now, to))
        {
            return false;
        }
        let ending = from
            .keys()
            .rev()
            .zip(to.keys().rev())
            .take_while(|(a, b)| plain_name(a) == plain_name(b))
            .count();
        let was_retired = now.default(from).is_none();
        match (now.supplied(to).is_some(), is_telling(&key.before)) {
            (true, true) => true,
            (true, false) => {
                ending >= 2 || (was_retired && (ending == 1 || from.parent() == to.parent()))
            }
            // The chart may have adopted the value as a default. A switch or a small number would
            // match by chance.
            (false, is_telling) => is_telling && was_retired && ending >= 1,
        }
    }

    fn arrivals(&self) -> &Arrivals<'a> {
        let (baseline, now) = (self.baseline, self.now);
        self.arrivals.get_or_init(|| {
            let mut arrivals = Arrivals::default();
            for (path, value) in leaves(&now.computed) {
                let fell_back = || {
                    [baseline, now].iter().all(|revision| revision.default(&path) == Some(value))
                };
                if same_or_absent(baseline.computed(&path), Some(value)) || fell_back() {
                    continue;
                }
                for shorter in
                    shortened(&path).filter(|shorter| baseline.supplied(shorter).is_some())
                {
                    arrivals.by_shortened.entry(shorter).or_default().push(path.clone());
                }
                arrivals.by_name.entry((value, name(&path))).or_default().push(path.clone());
                arrivals.by_parent.entry((value, path.parent())).or_default().push(path.clone());
                arrivals.by_value.entry(value).or_default().push(path);
            }
            arrivals
        })
    }
}

fn name(path: &Path) -> String {
    path.keys().next_back().map(plain_name).unwrap_or_default()
}

/// `path` without one of the levels above its last key, for each of them.
fn shortened(path: &Path) -> impl Iterator<Item = Path> {
    let segments = path.segments();
    let without =
        |level: usize| segments[..level].iter().chain(&segments[level + 1..]).cloned().collect();
    (0..segments.len().saturating_sub(1)).map(without)
}
