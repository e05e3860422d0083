//! Value trees: paths, Helm's merge, and differences.
//!
//! A *leaf* is anything but a non-empty map. Lists are leaves, because Helm replaces them whole.

mod diff;
mod file;
mod lists;
mod merge;
mod path;
mod pattern;

use serde::{Deserialize, Deserializer};

pub use diff::{Change, Difference, diff, diff_at, edits, edits_at};
pub use file::{Documents, Surprise, SurpriseKind, ValuesFile, overlay, read_resource};
pub use lists::{ENTRY_NAMES, missing_entries, pair_entries};
pub use merge::{NullRules, coalesce};
pub use path::{Glob, Path, Segment};
pub use pattern::PathPattern;
pub use serde_json::Value;

/// A values document. Its keys are sorted, as in Helm's output.
pub type Tree = serde_json::Map<String, Value>;

pub fn is_leaf(value: &Value) -> bool {
    !value.is_object() || is_empty_map(value)
}

pub fn is_empty_map(value: &Value) -> bool {
    value.as_object().is_some_and(Tree::is_empty)
}

/// A string without its quotes, and anything else as JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Whether at least half of what is supplied is also among the defaults, as it is after
/// `--reuse-values`.
pub fn mostly_restates(defaults: &Tree, supplied: &Tree) -> bool {
    let supplied = leaves(supplied);
    let is_restated =
        |(path, value): &&(Path, &Value)| same_or_absent(Some(value), path.get(defaults));
    let restated = supplied.iter().filter(is_restated).count();
    restated > 0 && restated * 2 >= supplied.len()
}

/// How a template prints a float64 of a million or more: 1500000 as `1.5e+06`.
pub fn with_exponent(number: f64) -> Option<String> {
    let scientific = (number.abs() >= 1e6).then(|| format!("{:e}", number.abs()))?;
    let (digits, exponent) = scientific.split_once('e')?;
    Some(format!("{digits}e+{exponent:0>2}"))
}

/// Every leaf of `tree`, in path order.
pub fn leaves(tree: &Tree) -> Vec<(Path, &Value)> {
    leaves_where(tree, |_| true)
}

/// Those of the [`leaves`] that are wanted. Making its path is most of what a leaf costs.
pub fn leaves_where(tree: &Tree, is_wanted: fn(&Value) -> bool) -> Vec<(Path, &Value)> {
    fn walk<'a>(
        tree: &'a Tree,
        at: &Path,
        is_wanted: fn(&Value) -> bool,
        found: &mut Vec<(Path, &'a Value)>,
    ) {
        for (key, value) in tree {
            match value {
                Value::Object(map) if !map.is_empty() => walk(map, &at.key(key), is_wanted, found),
                leaf if is_wanted(leaf) => found.push((at.key(key), leaf)),
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    walk(tree, &Path::root(), is_wanted, &mut found);
    found
}

/// How many leaves `tree` has.
pub fn count_leaves(tree: &Tree) -> usize {
    let below = |value: &Value| value.as_object().map_or(1, |map| count_leaves(map).max(1));
    tree.values().map(below).sum()
}

/// Every text, number and switch in `value`, at any depth.
pub fn scalars(value: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                Value::Array(list) => pending.extend(list),
                Value::Object(map) => pending.extend(map.values()),
                Value::Null => {}
                scalar => return Some(scalar),
            }
        }
    })
}

/// Whether a text gave way to what an unset variable leaves in YAML: an empty text in quotes, and
/// null without.
pub fn is_emptied(before: &Value, after: &Value) -> bool {
    before.as_str().is_some_and(|text| !text.is_empty())
        && (after.is_null() || is_empty_text(Some(after)))
}

pub fn is_empty_text(value: Option<&Value>) -> bool {
    value.and_then(Value::as_str).is_some_and(str::is_empty)
}

/// Sets `value` at a path of keys, replacing any leaf that is in the way.
pub fn insert(tree: &mut Tree, path: &Path, value: Value) {
    let (mut map, mut keys) = (tree, path.keys());
    let Some(last) = keys.next_back() else { return };
    for key in keys {
        let slot = map.entry(key).or_insert(Value::Null);
        if !slot.is_object() {
            *slot = Tree::new().into();
        }
        map = slot.as_object_mut().expect("it is a map by now");
    }
    map.insert(last.into(), value);
}

/// Takes out the value at a path of keys, and the maps that held nothing else.
pub fn remove(tree: &mut Tree, path: &Path) -> Option<Value> {
    fn descend(tree: &mut Tree, keys: &[&str]) -> Option<Value> {
        let (key, rest) = keys.split_first()?;
        if rest.is_empty() {
            return tree.remove(*key);
        }
        let inner = tree.get_mut(*key)?.as_object_mut()?;
        let value = descend(inner, rest)?;
        if inner.is_empty() {
            tree.remove(*key);
        }
        Some(value)
    }
    descend(tree, &path.keys().collect::<Vec<_>>())
}

/// Equality as Helm sees it: numbers are float64 once read back, and in a map a null is as good as
/// no key.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => same_trees(a, b),
        _ => a == b,
    }
}

/// [`same`], for whole documents.
pub fn same_trees(a: &Tree, b: &Tree) -> bool {
    a.iter().all(|(key, value)| same_or_absent(Some(value), b.get(key)))
        && b.iter().all(|(key, value)| value.is_null() || a.contains_key(key))
}

/// [`same`], for values that may be absent.
pub fn same_or_absent(a: Option<&Value>, b: Option<&Value>) -> bool {
    same(a.unwrap_or(&Value::Null), b.unwrap_or(&Value::Null))
}

/// Whether a value holds nothing: absent, null, `""`, `[]`, or a map of such.
pub fn is_blank(value: Option<&Value>) -> bool {
    match value {
        None | Some(Value::Null) => true,
        Some(Value::String(text)) => text.is_empty(),
        Some(Value::Array(list)) => list.is_empty(),
        Some(Value::Object(map)) => map.values().all(|value| is_blank(Some(value))),
        Some(_) => false,
    }
}

/// For `deserialize_with`. Go writes an empty list as null, and so does YAML whose entries are all
/// commented out.
pub fn null_as_empty<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

#[cfg(test)]
pub(crate) fn tree(value: Value) -> Tree {
    serde_json::from_value(value).expect("a map")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn leaves_put_back_together_give_the_same_tree() {
        let original = tree(json!({"a": {"b": [1, {"c": 2}], "empty": {}, "": null}, "x.y": "z"}));
        let mut rebuilt = Tree::new();
        for (path, value) in leaves(&original) {
            insert(&mut rebuilt, &path, value.clone());
        }
        assert_eq!(rebuilt, original);
    }

    #[test]
    fn numbers_compare_by_value_and_null_equals_absent() {
        assert!(same(&json!({"n": 1_500_000, "gone": null}), &json!({"n": 1.5e6})));
        assert!(!same(&json!(1), &json!("1")));
        assert!(!same(&json!({}), &json!({"n": 0})));
    }
}
