use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rstest::rstest;
use serde_json::json;

use super::*;
use crate::values::{Segment, same_or_absent, tree};

fn lines(found: &[Difference]) -> Vec<String> {
    let line = |Difference { path, change, before, after }: &Difference| match change {
        Change::Added => format!("+ {path} {after}"),
        Change::Removed => format!("- {path} {before}"),
        Change::Changed => format!("~ {path} {before} {after}"),
    };
    found.iter().map(|difference| line(difference).replace('"', "")).collect()
}

#[rstest]
#[case::maps_by_leaf(json!({"a": {"b": 1, "c": 2}}), json!({"d": null}), &["- a.b 1", "- a.c 2", "+ d null"])]
#[case::numbers_by_value(json!({"n": 1_500_000}), json!({"n": 1.5e6}), &[])]
#[case::type_change(json!({"n": 1}), json!({"n": "1"}), &["~ n 1 1"])]
fn compares_maps(#[case] before: Value, #[case] after: Value, #[case] expected: &[&str]) {
    assert_eq!(lines(&diff(&tree(before), &tree(after))), expected);
}

#[rstest]
#[case::by_name(
    json!([{"name": "A"}, {"name": "B", "value": 2}]), json!([{"name": "B", "value": 3}]),
    &["- [0] {name:A}", "~ [1].value 2 3"],
)]
#[case::another_name_is_another_entry(
    json!([{"name": "A"}]), json!([{"name": "B"}]), &["- [0] {name:A}", "+ [0] {name:B}"],
)]
#[case::equal_entries_before_position(json!(["a", "b", "c"]), json!(["b", "c"]), &["- [0] a"])]
#[case::one_in_and_one_out(json!([1, 2, 3, 4]), json!([2, 3, 4, 5]), &["- [0] 1", "+ [3] 5"])]
#[case::repeated_entries(json!(["-e", "a", "-e", "b"]), json!(["-e", "b"]), &["- [1] a", "- [2] -e"])]
#[case::only_reordered(json!(["a", "b"]), json!(["b", "a"]), &["~  [a,b] [b,a]"])]
#[case::equal_by_chance(
    json!(["--low", "10", "--high", "50"]), json!(["--low", "50", "--high", "100"]),
    &["~ [1] 10 50", "~ [3] 50 100"],
)]
#[case::swapped_beside_an_edit(
    json!(["--low", "10", "--high", "50", "-v"]), json!(["--low", "50", "--high", "10", "-q"]),
    &["~ [1] 10 50", "~ [3] 50 10", "~ [4] -v -q"],
)]
#[case::the_first_moved_and_was_edited(
    json!([{"name": "A", "image": 1}, {"name": "B"}]), json!([{"name": "B"}, {"name": "A", "image": 2}]),
    &["+ [0] {name:B}", "~ [0].image 1 2", "- [1] {name:B}"],
)]
#[case::the_second_moved_and_was_edited(
    json!([{"name": "A"}, {"name": "B", "image": 1}]), json!([{"name": "B", "image": 2}, {"name": "A"}]),
    &["- [0] {name:A}", "~ [1].image 1 2", "+ [1] {name:A}"],
)]
fn compares_lists(#[case] before: Value, #[case] after: Value, #[case] expected: &[&str]) {
    assert_eq!(lines(&diff_at(&Path::root(), Some(&before), Some(&after))), expected);
}

#[test]
fn an_entry_that_moved_is_no_edit() {
    let before = json!([{"name": "A", "value": "a"}, {"name": "B"}, {"name": "C"}]);
    let after = json!([{"name": "B"}, {"name": "C"}, {"name": "A", "value": "b"}]);
    assert_eq!(lines(&edits_at(&Path::root(), &before, &after)), ["~ [2].value a b"]);
}

/// Marks a map that lost a key. The diff does not say whether one that lost them all is still there.
const LOST_A_KEY: &str = "lost a key";

/// Applies the `differences` below `value`, which lies `depth` steps along their paths.
fn apply(value: &mut Value, differences: &[&Difference], depth: usize) {
    let step = |difference: &Difference| difference.path.segments()[depth].clone();
    let (here, deeper): (Vec<&Difference>, Vec<_>) =
        differences.iter().partition(|difference| difference.path.segments().len() == depth + 1);
    for group in deeper.chunk_by(|a, b| step(a) == step(b)) {
        match step(group[0]) {
            Segment::Key(key) => apply(&mut value[&*key], group, depth + 1),
            Segment::Index(index) => apply(&mut value[index], group, depth + 1),
        }
    }
    let only = |change| here.iter().filter(move |difference| difference.change == change);
    let in_order =
        only(Change::Changed).chain(only(Change::Removed).rev()).chain(only(Change::Added));
    for difference in in_order {
        let after = difference.after.clone();
        match (step(difference), difference.change) {
            (Segment::Key(key), Change::Removed) => {
                value.as_object_mut().unwrap().remove(&*key).unwrap();
                value[LOST_A_KEY] = Value::Null;
            }
            (Segment::Key(key), _) => value[&*key] = after,
            (Segment::Index(index), Change::Changed) => value[index] = after,
            (Segment::Index(index), Change::Removed) => {
                value.as_array_mut().unwrap().remove(index);
            }
            (Segment::Index(index), Change::Added) => {
                value.as_array_mut().unwrap().insert(index, after);
            }
        }
    }
}

fn gives(applied: &Value, expected: &Value) -> bool {
    fn was_emptied(value: &Value) -> bool {
        let is_gone = |(key, value): (&String, &Value)| key == LOST_A_KEY || was_emptied(value);
        value.as_object().is_some_and(|map| !map.is_empty() && map.iter().all(is_gone))
    }
    match (applied, expected) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| gives(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).all(|key| match (a.get(key), b.get(key)) {
                (Some(a), Some(b)) => gives(a, b),
                (Some(a), None) if was_emptied(a) => true,
                (a, b) => same_or_absent(a, b),
            })
        }
        _ => same(applied, expected),
    }
}

/// Few keys and scalars, so that two documents have much in common.
fn value() -> impl Strategy<Value = Value> {
    let scalars = vec![json!(null), json!(1), json!(1.0), json!(2), json!("1"), json!("")];
    prop::sample::select(scalars).prop_recursive(3, 24, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            named_list(inner.clone()),
            prop::collection::btree_map("[ab]", inner, 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn named_list(inner: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let entry = |(name, value)| json!({"name": name, "a": value});
    prop::collection::btree_map("[A-E]", inner, 0..5)
        .prop_map(move |entries| entries.into_iter().map(entry).collect::<Vec<_>>())
        .prop_shuffle()
        .prop_map(Value::from)
}

fn document() -> impl Strategy<Value = Value> {
    (value(), named_list(value()), prop::collection::vec(0..4, 0..8))
        .prop_map(|(any, named, plain)| json!({"any": any, "named": named, "plain": plain}))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn applied_to_the_first_document_it_gives_the_second(before in document(), after in document()) {
        let found = diff_at(&Path::root(), Some(&before), Some(&after));
        for difference in &found {
            let steps = difference.path.segments();
            let stood = Segment::follow(steps, &before);
            match (difference.change, steps.last()) {
                (Change::Added, Some(Segment::Index(_))) => {}
                (Change::Added, _) => prop_assert_eq!(stood, None),
                _ => prop_assert_eq!(stood, Some(&difference.before)),
            }
            prop_assert!(difference.change != Change::Changed || !same(&difference.before, &difference.after));
        }
        let mut applied = before;
        apply(&mut applied, &found.iter().collect::<Vec<_>>(), 0);
        prop_assert!(gives(&applied, &after), "{applied} after {:?}", lines(&found));
    }
}
