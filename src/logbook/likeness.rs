//! Comparing masked values across releases, where the answer may be that nobody can tell.

use std::collections::HashMap;

use super::{Layer, Logbook, Release, Result, Revision};
use crate::mask::{align_masks, around_masks, holds_mask};
use crate::store::Leaves;
use crate::values::{Path, Value, same};

impl Logbook {
    /// For each of the `releases`, a number that is the same where masks were made alike.
    pub(super) async fn mask_scopes(&self, releases: &[&Release]) -> Result<Vec<usize>> {
        let keys = self.reader.key_numbers().await?;
        let scopes: Vec<_> =
            releases.iter().map(|it| (keys.get(&it.cluster), &it.namespace)).collect();
        let number = |scope| scopes.iter().position(|it| it == scope).unwrap_or_default();
        Ok(scopes.iter().map(number).collect())
    }

    /// The same for the values of the `sides`. Each namespace has masks of its own, so with the key
    /// at hand, equal values get equal masks first.
    pub(super) async fn make_comparable(
        &self,
        sides: &mut [(&Release, &Revision, &mut Leaves)],
        layer: Layer,
    ) -> Result<Vec<usize>> {
        let releases: Vec<_> = sides.iter().map(|(release, ..)| *release).collect();
        let numbers = self.mask_scopes(&releases).await?;
        if numbers.iter().all(|number| *number == 0) {
            return Ok(numbers);
        }

        // The distinct values at each path, masked and plain.
        let mut seen = HashMap::<Path, Vec<(Value, Value)>>::new();
        for (_, revision, leaves) in sides {
            let values = leaves.iter_mut().filter_map(|(path, (_, leaf))| {
                let value =
                    if layer == Layer::Supplied { &mut leaf.supplied } else { &mut leaf.computed };
                Some((path, value.as_mut().filter(|value| holds_mask(value))?))
            });
            let values: Vec<_> = values.collect();
            if values.is_empty() {
                continue;
            }
            let Ok(record) = self.record(revision).await else { return Ok(numbers) };
            let tree = layer.of(record);
            for (path, masked) in values {
                let Some(plain) = path.get(&tree) else { continue };
                let others = seen.entry(path.clone()).or_default();
                for (other_masked, other_plain) in others.iter() {
                    align_masks((masked, plain), (other_masked, other_plain));
                }
                if others.iter().all(|(other, _)| other != masked) {
                    others.push((masked.clone(), plain.clone()));
                }
            }
        }
        Ok(vec![0; numbers.len()])
    }
}

/// The greater decides for a map or a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    Unknown,
    Different,
}

pub fn likeness(a: &Value, b: &Value, share_a_key: bool) -> Likeness {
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
    if share_a_key && a.iter().chain(&b).all(|piece| piece.trim().is_empty()) {
        return false;
    }
    let (first_a, first_b) = (a[0], b[0]);
    let (last_a, last_b) = (a[a.len() - 1], b[b.len() - 1]);
    if a.len() == b.len() && (a.len() == 1 || (first_a, last_a) == (first_b, last_b)) {
        return a.len() > 1 && a == b && !share_a_key;
    }
    // One release masks what the other shows, which leaves only their ends to go by.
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
    #[case::masked_further_in_one(json!(ONE), json!(format!("pg://{TWO}@eu")), Unknown, Unknown)]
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
}
