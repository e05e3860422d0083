//! Comparing masked values across releases, where the answer may be that nobody can tell.

use std::collections::HashMap;

use super::DriftCell;
use crate::seal::{around_masks, holds_mask};
use crate::values::{Value, same};

/// The greater decides for a map or a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    Unknown,
    Different,
}

/// A masked value, and a number that is the same wherever masks were made with the same key.
pub(super) type Masked<'a> = (&'a Value, usize);

/// Whether the values are known to differ, and a cell for each. `None` if all are the same.
pub(super) fn cells(row: &[Masked]) -> Option<(bool, Vec<DriftCell>)> {
    if row.iter().all(|(value, _)| *value == row[0].0) {
        return None;
    }
    // A fleet has many columns and few distinct values, so each of those is compared once.
    let distinct =
        |&(value, key): &Masked| (value.clone(), if holds_mask(value) { key } else { 0 });
    let mut counts = HashMap::<_, usize>::new();
    for masked in row {
        *counts.entry(distinct(masked)).or_default() += 1;
    }
    let tally = |(value, key): &(Value, usize)| {
        let (mut different, mut unknown) = (0, 0);
        for ((other, other_key), count) in &counts {
            match likeness(value, other, key == other_key) {
                Likeness::Same => {}
                Likeness::Unknown => unknown += count,
                Likeness::Different => different += count,
            }
        }
        (different, unknown)
    };
    let tallies: HashMap<_, _> = counts.keys().map(|value| (value, tally(value))).collect();
    if tallies.values().all(|tally| *tally == (0, 0)) {
        return None;
    }

    let differs_from_most = |different: usize| different * 2 > row.len();
    let has_a_norm = tallies.values().any(|(different, _)| !differs_from_most(*different));
    let cell = |masked: &Masked| {
        let (different, unknown) = tallies[&distinct(masked)];
        DriftCell {
            value: masked.0.clone(),
            is_odd: has_a_norm && differs_from_most(different),
            is_comparable: unknown == 0 || !holds_mask(masked.0),
        }
    };
    let differs = tallies.values().any(|(different, _)| *different > 0);
    Some((differs, row.iter().map(cell).collect()))
}

fn likeness(a: &Value, b: &Value, share_a_key: bool) -> Likeness {
    let inner = |a, b| likeness(a, b, share_a_key);
    let parts: Vec<_> = match (a, b) {
        _ if same(a, b) => return Likeness::Same,
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).map(|(a, b)| inner(a, b)).collect()
        }
        (Value::Object(first), Value::Object(second)) => {
            first.keys().chain(second.keys()).map(|key| inner(&a[key], &b[key])).collect()
        }
        _ => {
            let texts = as_text(a).zip(as_text(b));
            let is_unknown = texts.is_some_and(|(a, b)| may_hide_the_same(&a, &b, share_a_key));
            return if is_unknown { Likeness::Unknown } else { Likeness::Different };
        }
    };
    parts.into_iter().max().unwrap_or(Likeness::Same)
}

/// What a mask may stand for.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Of two texts that are not the same as they stand.
fn may_hide_the_same(a: &str, b: &str, share_a_key: bool) -> bool {
    let (a, b) = (around_masks(a), around_masks(b));
    if a.len() == b.len() {
        return a.len() > 1 && a == b && !share_a_key;
    }
    // One release masks what the other shows, which leaves only their ends to go by.
    let (first_a, first_b) = (a[0], b[0]);
    let (last_a, last_b) = (a[a.len() - 1], b[b.len() - 1]);
    (first_a.starts_with(first_b) || first_b.starts_with(first_a))
        && (last_a.ends_with(last_b) || last_b.ends_with(last_a))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::Likeness::*;
    use super::*;

    const ONE: &str = "<masked:11111111>";
    const TWO: &str = "<masked:22222222>";

    #[rstest]
    #[case(json!(ONE), json!(ONE), Same, Same)]
    #[case(json!(ONE), json!(TWO), Different, Unknown)]
    #[case::masked_in_only_one(json!(ONE), json!(1234), Unknown, Unknown)]
    #[case::lost(json!(ONE), json!(""), Different, Different)]
    #[case::absent(json!(ONE), json!(null), Different, Different)]
    #[case(json!(format!("pg://{ONE}@eu")), json!(format!("pg://{TWO}@eu")), Different, Unknown)]
    #[case(json!(format!("pg://{ONE}@eu")), json!(format!("pg://{TWO}@us")), Different, Different)]
    #[case(json!(format!("pg://{ONE}@eu")), json!("pg://us"), Different, Different)]
    #[case(json!([{"a": ONE, "b": 1}]), json!([{"a": TWO, "b": 1.0}]), Different, Unknown)]
    #[case(json!([{"a": ONE, "b": 1}]), json!([{"a": TWO, "b": 2}]), Different, Different)]
    #[case(json!(1), json!("1"), Different, Different)]
    fn masks_compare_only_under_one_key(
        #[case] a: Value,
        #[case] b: Value,
        #[case] under_one_key: Likeness,
        #[case] under_two: Likeness,
    ) {
        for (a, b) in [(&a, &b), (&b, &a)] {
            assert_eq!((likeness(a, b, true), likeness(a, b, false)), (under_one_key, under_two));
        }
    }

    /// Each column has a key of its own. `*` marks an odd cell and `?` one that is not comparable.
    #[rstest]
    #[case(json!([1, 1.0]), None)]
    #[case(json!([1, 2]), Some((true, "..")))]
    #[case(json!([1, 2, 1]), Some((true, ".*.")))]
    #[case(json!([1, 2, 3]), Some((true, "...")))]
    #[case(json!([1, 1, 2, 2]), Some((true, "....")))]
    #[case(json!([1, 1, 2, 3]), Some((true, "..**")))]
    #[case(json!([ONE, TWO, TWO]), Some((false, "???")))]
    #[case(json!([ONE, TWO, null]), Some((true, "??*")))]
    fn the_odd_one_differs_from_most(#[case] row: Value, #[case] expected: Option<(bool, &str)>) {
        let row: Vec<_> = row.as_array().unwrap().iter().zip(0..).collect();
        let mark = |cell: &DriftCell| match (cell.is_odd, cell.is_comparable) {
            (true, _) => '*',
            (_, false) => '?',
            _ => '.',
        };
        let found = cells(&row).map(|(differs, cells)| (differs, cells.iter().map(mark).collect()));
        assert_eq!(found, expected.map(|(differs, marks)| (differs, marks.to_owned())));
    }
}
