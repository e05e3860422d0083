//! The queryable form of a revision's values: the masked state of each path, where it differs from
//! the revision before.

use std::collections::BTreeSet;

use crate::audit::{Origin, Revision};
use crate::seal::Masker;
use crate::store::Leaf;
use crate::values::{Path, Tree, Value, is_leaf, leaves};

/// `None` for a path that is no longer a leaf.
pub fn changed(
    previous: Option<&Revision>,
    now: &Revision,
    masker: &Masker,
) -> Vec<(Path, Option<Leaf>)> {
    let mut paths = BTreeSet::new();
    match previous {
        None => paths.extend(
            [&now.computed, &now.record.supplied]
                .into_iter()
                .flat_map(leaves)
                .map(|(path, _)| path),
        ),
        Some(previous) => {
            differing(&Path::root(), &previous.computed, &now.computed, &mut paths);
            differing(&Path::root(), &previous.record.supplied, &now.record.supplied, &mut paths);
            differing(&Path::root(), previous.defaults(), now.defaults(), &mut paths);
            // A default that changes below an override is a change of what the override hides.
            let ancestors: Vec<_> = paths
                .iter()
                .flat_map(|path| (1..path.segments().len()).map(|length| path.prefix(length)))
                .collect();
            paths.extend(ancestors.into_iter().chain(&previous.overrides ^ &now.overrides));
        }
    }
    let change = |path: Path| {
        let leaf = leaf_at(now, &path, masker);
        (leaf != previous.and_then(|previous| leaf_at(previous, &path, masker)))
            .then_some((path, leaf))
    };
    paths.into_iter().filter_map(change).collect()
}

/// Adds each path at which the trees differ, and every leaf below it.
fn differing(at: &Path, before: &Tree, after: &Tree, paths: &mut BTreeSet<Path>) {
    let empty = Tree::new();
    for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
        let (old, new) = (before.get(key), after.get(key));
        if old != new {
            let [old, new] =
                [old, new].map(|side| side.and_then(Value::as_object).unwrap_or(&empty));
            differing(&at.key(key), old, new, paths);
            paths.insert(at.key(key));
        }
    }
}

fn leaf_at(revision: &Revision, path: &Path, masker: &Masker) -> Option<Leaf> {
    let [computed, supplied] = [revision.computed(path), revision.supplied(path)]
        .map(|side| side.filter(|value| is_leaf(value)));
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
