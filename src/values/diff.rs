//! Differences between two trees, by path.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Path, Tree, Value, same};

/// The fields by which the entries of a list are told apart, the likeliest first.
pub const ENTRY_NAMES: [&str; 3] = ["name", "key", "id"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

/// One path whose value differs. A side on which it is absent reads null.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub path: Path,
    pub change: Change,
    pub before: Value,
    pub after: Value,
}

/// The differences in path order. A null counts as a value, since a supplied null deletes a
/// default.
pub fn diff(before: &Tree, after: &Tree) -> Vec<Difference> {
    let mut found = Vec::new();
    diff_maps(&Path::root(), before, after, &mut found);
    found
}

/// The differences at and below `path`.
pub fn diff_at(path: &Path, before: Option<&Value>, after: Option<&Value>) -> Vec<Difference> {
    let mut found = Vec::new();
    diff_values(path, before, after, &mut found);
    found
}

/// The entries of `before` that `after` has no counterpart for.
pub fn missing_entries<'a>(before: &'a [Value], after: &'a [Value]) -> Vec<&'a Value> {
    let pairs = pair_entries(before, after).into_iter();
    pairs.filter_map(|(old, new)| Some(&before[old.filter(|_| new.is_none())?])).collect()
}

fn diff_maps(at: &Path, before: &Tree, after: &Tree, found: &mut Vec<Difference>) {
    let (mut olds, mut news) = (before.iter().peekable(), after.iter().peekable());
    // Both are sorted, so the next key is the lesser of the two in front.
    while let Some(key) =
        [olds.peek(), news.peek()].into_iter().flatten().map(|(key, _)| *key).min()
    {
        let old = olds.next_if(|(next, _)| *next == key).map(|(_, value)| value);
        let new = news.next_if(|(next, _)| *next == key).map(|(_, value)| value);
        if old != new {
            diff_values(&at.key(key), old, new, found);
        }
    }
}

fn diff_values(
    at: &Path,
    before: Option<&Value>,
    after: Option<&Value>,
    found: &mut Vec<Difference>,
) {
    use Value::{Array, Object};
    let change = match (before, after) {
        (Some(Object(old)), Some(Object(new))) => return diff_maps(at, old, new, found),
        (Some(Object(old)), None) if !old.is_empty() => {
            return diff_maps(at, old, &Tree::new(), found);
        }
        (None, Some(Object(new))) if !new.is_empty() => {
            return diff_maps(at, &Tree::new(), new, found);
        }
        (Some(old), Some(new)) if same(old, new) => return,
        (Some(Array(old)), Some(Array(new))) => {
            let earlier = found.len();
            diff_lists(at, old, new, found);
            if found.len() > earlier {
                return;
            }
            // The same entries in another order.
            Change::Changed
        }
        (Some(_), Some(_)) => Change::Changed,
        (Some(_), None) => Change::Removed,
        (None, Some(_)) => Change::Added,
        (None, None) => return,
    };
    found.push(difference(at.clone(), change, before, after));
}

fn diff_lists(at: &Path, before: &[Value], after: &[Value], found: &mut Vec<Difference>) {
    for pair in pair_entries(before, after) {
        match pair {
            (Some(old), Some(new)) => {
                diff_values(&at.index(new), before.get(old), after.get(new), found)
            }
            (Some(old), None) => {
                found.push(difference(at.index(old), Change::Removed, before.get(old), None))
            }
            (None, Some(new)) => {
                found.push(difference(at.index(new), Change::Added, None, after.get(new)))
            }
            (None, None) => {}
        }
    }
}

fn difference(
    path: Path,
    change: Change,
    before: Option<&Value>,
    after: Option<&Value>,
) -> Difference {
    let side = |value: Option<&Value>| value.cloned().unwrap_or_default();
    Difference { path, change, before: side(before), after: side(after) }
}

/// Pairs the positions of two lists: by `name`, `key` or `id` where every entry has its own,
/// else equal entries first and the rest in order.
pub fn pair_entries(before: &[Value], after: &[Value]) -> Vec<(Option<usize>, Option<usize>)> {
    let identifies = |field: &str, list: &[Value]| {
        let names: HashSet<_> = list.iter().filter_map(|entry| entry.get(field)).collect();
        names.len() == list.len()
    };
    let field =
        ENTRY_NAMES.into_iter().find(|field| identifies(field, before) && identifies(field, after));

    let mut unpaired: HashMap<&Value, Vec<usize>> = HashMap::new();
    for (position, entry) in after.iter().enumerate().rev() {
        unpaired.entry(field.map_or(entry, |field| &entry[field])).or_default().push(position);
    }
    let partners: Vec<_> = before
        .iter()
        .map(|entry| {
            unpaired.get_mut(field.map_or(entry, |field| &entry[field])).and_then(Vec::pop)
        })
        .collect();

    let mut spare = unpaired.into_values().flatten().collect::<BTreeSet<_>>().into_iter();
    let mut pairs = Vec::new();
    for (old, new) in partners.into_iter().enumerate() {
        pairs.push((Some(old), if new.is_none() && field.is_none() { spare.next() } else { new }));
    }
    pairs.extend(spare.map(|new| (None, Some(new))));
    pairs
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::values::tree;

    #[rstest]
    #[case::maps_by_leaf(json!({"a": {"b": 1, "c": 2}}), json!({"d": null}), &["Removed a.b", "Removed a.c", "Added d"])]
    #[case::numbers_by_value(json!({"n": 1_500_000}), json!({"n": 1.5e6}), &[])]
    #[case::type_change(json!({"n": 1}), json!({"n": "1"}), &["Changed n"])]
    #[case::entries_by_name(
        json!({"env": [{"name": "A", "value": 1}, {"name": "B", "value": 2}]}),
        json!({"env": [{"name": "B", "value": 3}]}),
        &["Removed env[0]", "Changed env[0].value"],
    )]
    #[case::equal_entries_before_position(json!({"l": ["a", "b", "c"]}), json!({"l": ["b", "c"]}), &["Removed l[0]"])]
    #[case::reordering(json!({"l": ["a", "b"]}), json!({"l": ["b", "a"]}), &["Changed l"])]
    fn reports(#[case] before: Value, #[case] after: Value, #[case] expected: &[&str]) {
        let found = diff(&tree(before), &tree(after));
        assert_eq!(
            found.iter().map(|d| format!("{:?} {}", d.change, d.path)).collect::<Vec<_>>(),
            expected
        );
    }
}
