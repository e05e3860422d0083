//! Finding the odd one out in a row.

use std::collections::HashMap;

use itertools::Itertools;

use super::DriftCell;
use crate::logbook::likeness::{Likeness, likeness};
use crate::mask::holds_mask;
use crate::values::Value;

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
    let counts = row.iter().counts_by(distinct);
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

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    const ONE: &str = "<masked:11111111>";
    const TWO: &str = "<masked:22222222>";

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
