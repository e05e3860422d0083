//! Giving a list back the entries that it lost.

use crate::values::{ENTRY_NAMES, Value, is_emptied, pair_entries, same};

/// The list `now` with the entries that it lost since `before`, in their old places.
pub fn refill(
    before: &[Value],
    now: &[Value],
    mut displaced: impl FnMut(usize, &Value),
) -> Vec<Value> {
    // `--set 'env[2].value=x'` supplies nulls before that index, and there a part of an entry.
    let patches = |old: &Value, new: &Value| match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.keys().all(|key| old.contains_key(key) && !ENTRY_NAMES.contains(&key.as_str()))
        }
        _ => false,
    };
    let is_by_index = now.first().is_some_and(Value::is_null)
        || before.iter().zip(now).any(|(old, new)| patches(old, new));
    let pairs = match is_by_index {
        true => (0..before.len().max(now.len())).map(|index| (Some(index), Some(index))).collect(),
        false => pair_entries(before, now),
    };
    let entry = |(index, (old, new)): (usize, (Option<usize>, Option<usize>))| match (
        old.and_then(|old| before.get(old)),
        new.and_then(|new| now.get(new)).filter(|new| !new.is_null()),
    ) {
        (Some(old @ Value::Object(entry)), Some(new @ Value::Object(patch)))
            if patches(old, new) =>
        {
            Some(entry.clone().into_iter().chain(patch.clone()).collect())
        }
        (Some(old), Some(new)) if !same(old, new) => {
            displaced(index, old);
            Some(new.clone())
        }
        (old, new) => new.or(old).cloned(),
    };
    pairs.into_iter().enumerate().filter_map(entry).collect()
}

/// `now` with each empty text in it as it was `before`.
pub fn fill_blanks(before: &Value, now: &Value) -> Value {
    match (before, now) {
        (Value::Array(old), Value::Array(new)) => {
            let mut filled = new.clone();
            for (from, to) in
                pair_entries(old, new).into_iter().filter_map(|(from, to)| from.zip(to))
            {
                filled[to] = fill_blanks(&old[from], &new[to]);
            }
            filled.into()
        }
        (Value::Object(old), Value::Object(new)) => {
            let fill = |(key, value): (&String, &Value)| {
                (
                    key.clone(),
                    old.get(key).map_or_else(|| value.clone(), |old| fill_blanks(old, value)),
                )
            };
            new.iter().map(fill).collect()
        }
        _ if is_emptied(before, now) => before.clone(),
        _ => now.clone(),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_blank_is_filled_and_an_edit_beside_it_stays() {
        let before = json!([{"name": "A", "value": "key"}, {"name": "B", "value": "1"}]);
        let now = json!([{"name": "B", "value": "2"}, {"name": "A", "value": ""}]);
        assert_eq!(
            fill_blanks(&before, &now),
            json!([{"name": "B", "value": "2"}, {"name": "A", "value": "key"}])
        );
    }

    #[rstest]
    #[case::a_new_entry_follows_the_old_ones(
        json!([{"name": "A"}, {"name": "B"}]), json!([{"name": "C"}]), json!([{"name": "A"}, {"name": "B"}, {"name": "C"}]), 0,
    )]
    #[case::an_edited_entry_keeps_its_place(
        json!([{"name": "A", "value": 1}, {"name": "B", "value": 2}]), json!([{"name": "B", "value": 3}]),
        json!([{"name": "A", "value": 1}, {"name": "B", "value": 3}]), 1,
    )]
    #[case::set_by_index(json!(["a", "b", "c"]), json!([null, "x"]), json!(["a", "x", "c"]), 1)]
    #[case::set_within_an_entry(
        json!([{"name": "A", "value": 1}, {"name": "B"}]), json!([{"value": 3}]), json!([{"name": "A", "value": 3}, {"name": "B"}]), 0,
    )]
    #[case::scalars_that_were_dropped(json!(["a", "b", "c"]), json!(["c"]), json!(["a", "b", "c"]), 0)]
    fn a_shrunk_list_is_refilled(
        #[case] before: Value,
        #[case] now: Value,
        #[case] expected: Value,
        #[case] displaced: usize,
    ) {
        let mut count = 0;
        let list = refill(before.as_array().unwrap(), now.as_array().unwrap(), |_, _| count += 1);
        assert_eq!((Value::from(list), count), (expected, displaced));
    }
}
