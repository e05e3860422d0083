//! The queryable form of a revision's values: the masked state of each path where it differs from
//! the revision before, and how it differs from what was running.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use crate::audit::{Origin, Revision};
use crate::mask::Masker;
use crate::values::{
    Change, Path, Tree, Value, diff_at, is_empty_map, is_leaf, leaves, same_or_absent,
};
use crate::words::words;

/// The state of one leaf path, masked.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    pub origin: Origin,
    /// `None` where a null deleted it, or where `{}` was supplied over a map.
    pub computed: Option<Value>,
    pub supplied: Option<Value>,
    /// The default that a supplied or carried value hides.
    pub chart_default: Option<Value>,
}

#[derive(Debug, PartialEq)]
pub struct LeafRow {
    pub path: Path,
    /// `None` for a path that is not a leaf.
    pub leaf: Option<Leaf>,
    /// Whether it was a leaf at the position before.
    pub replaces: bool,
    pub change: Option<LeafChange>,
}

/// How a computed value differs from the baseline's.
#[derive(Debug, PartialEq)]
pub struct LeafChange {
    pub kind: Change,
    pub before: Option<Value>,
    pub source: Source,
    /// How many differences it is shown as, since each entry of a list gets its own.
    pub count: usize,
}

words! {
    /// Who changed a computed value.
    pub enum Source {
        /// It is, or was, supplied or carried.
        User = "user",
        /// It follows the chart's defaults, and they changed.
        Chart = "chart",
    }
}

/// The leaves that the user decided on, on either side of a comparison.
#[derive(Default)]
pub struct Choices(BTreeSet<Path>);

impl Choices {
    pub fn add(&mut self, path: &Path, leaf: &Leaf) {
        let is_idle = |supplied| is_idle(supplied, || leaf.chart_default.as_ref());
        if leaf.origin != Origin::Default && !leaf.supplied.as_ref().is_some_and(is_idle) {
            self.0.insert(path.clone());
        }
    }

    fn of<'a>(sides: impl Iterator<Item = &'a Revision>) -> Self {
        let chosen = |side: &'a Revision| {
            let mut supplied = leaves(&side.record.supplied);
            supplied.retain(|(path, value)| !is_idle(value, || side.default(path)));
            let carried = side.overrides.iter().filter(|_| side.has_carried_values()).cloned();
            supplied.into_iter().map(|(path, _)| path).chain(carried)
        };
        Self(sides.flat_map(chosen).collect())
    }

    /// The user, if they set `path`, something below it, or something in place of a map above it.
    pub fn source(&self, path: &Path) -> Source {
        let is_above = (1..path.segments().len()).any(|n| self.0.contains(&path.prefix(n)));
        let is_below = self.0.range(path..).next().is_some_and(|chosen| chosen.starts_with(path));
        if is_above || is_below { Source::User } else { Source::Chart }
    }
}

/// `{}` clears nothing from a map, but does take the place of any other default.
fn is_idle<'a>(supplied: &Value, default: impl FnOnce() -> Option<&'a Value>) -> bool {
    is_empty_map(supplied) && default().is_none_or(|value| value.is_object() || value.is_null())
}

/// `baseline` is `None` if it is not known what was running, and holds `None` if nothing was.
pub fn rows(
    now: &Revision,
    previous: Option<&Revision>,
    baseline: Option<Option<&Revision>>,
    masker: &Masker,
) -> Vec<LeafRow> {
    let identity = |revision: Option<&Revision>| revision.map(std::ptr::from_ref);
    let other_baseline = baseline.filter(|baseline| identity(*baseline) != identity(previous));
    let mut paths = BTreeSet::new();
    for other in [previous].into_iter().chain(other_baseline) {
        add_candidates(other, now, &mut paths);
    }
    let choices = LazyCell::new(|| Choices::of(baseline.flatten().into_iter().chain([now])));

    let mut rows = Vec::new();
    for path in paths {
        let leaf_of = |revision: Option<&Revision>| leaf_at(revision?, &path, masker);
        let leaf = leaf_of(Some(now));
        let earlier = leaf_of(previous);
        let differs = leaf != earlier;
        let replaces = earlier.is_some();
        let running = other_baseline.map_or(earlier, leaf_of);
        let change = baseline.and_then(|_| change(running.as_ref(), leaf.as_ref()));
        let change = change.map(|(kind, before)| {
            let after = leaf.as_ref().and_then(|leaf| leaf.computed.as_ref());
            let count = match kind {
                Change::Changed => diff_at(&path, before.as_ref(), after).len(),
                Change::Added | Change::Removed => 1,
            };
            LeafChange { kind, before, source: choices.source(&path), count }
        });
        if differs || change.is_some() {
            rows.push(LeafRow { path, leaf, replaces, change });
        }
    }
    rows
}

/// Null, `{}` and absent are all the same here: Helm's versions disagree about which nulls survive
/// the merge, and so about which maps end up empty.
fn change(before: Option<&Leaf>, after: Option<&Leaf>) -> Option<(Change, Option<Value>)> {
    let [before, after] = [before, after].map(|leaf| {
        leaf?.computed.as_ref().filter(|value| !value.is_null() && !is_empty_map(value))
    });
    let kind = match (before, after) {
        _ if same_or_absent(before, after) => return None,
        (None, _) => Change::Added,
        (_, None) => Change::Removed,
        _ => Change::Changed,
    };
    Some((kind, before.cloned()))
}

/// Adds each path whose state may not be the same in both.
fn add_candidates(other: Option<&Revision>, now: &Revision, paths: &mut BTreeSet<Path>) {
    let Some(other) = other else {
        let all = [&now.computed, &now.record.supplied].into_iter().flat_map(leaves);
        return paths.extend(all.map(|(path, _)| path));
    };
    add_differing(&Path::root(), &other.computed, &now.computed, paths);
    add_differing(&Path::root(), &other.record.supplied, &now.record.supplied, paths);
    add_differing(&Path::root(), other.defaults(), now.defaults(), paths);
    paths.extend(&other.overrides ^ &now.overrides);
}

/// Adds each path at which the trees differ, which takes in the maps above a leaf that does.
fn add_differing(at: &Path, before: &Tree, after: &Tree, paths: &mut BTreeSet<Path>) {
    if std::ptr::eq(before, after) {
        return;
    }
    let empty = Tree::new();
    for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
        let (old, new) = (before.get(key), after.get(key));
        if old != new {
            let [old, new] = [old, new].map(|side| side.and_then(Value::as_object));
            let path = at.key(key);
            add_differing(&path, old.unwrap_or(&empty), new.unwrap_or(&empty), paths);
            paths.insert(path);
        }
    }
}

fn leaf_at(revision: &Revision, path: &Path, masker: &Masker) -> Option<Leaf> {
    let computed = revision.computed(path).filter(|value| is_leaf(value));
    let supplied = revision.supplied(path).filter(|value| is_leaf(value));
    computed.or(supplied)?;
    let origin = revision.origin(path);
    let mask = |value: &Value| masker.value(path, value);
    let masked = computed.map(mask);
    Some(Leaf {
        origin,
        supplied: if supplied == computed { masked.clone() } else { supplied.map(mask) },
        computed: masked,
        chart_default: revision.default(path).filter(|_| origin != Origin::Default).map(mask),
    })
}
