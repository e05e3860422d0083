//! Helm's merge of supplied values over a chart's defaults, as `helm get values --all` does it.

use super::{Tree, Value};

/// Helm's versions disagree about nulls, and about nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NullRules {
    /// As in 3.19.0: a supplied null deletes any default, and null defaults stay.
    Helm3,
    /// As in 4.2: null defaults go, so a nested supplied null finds none to delete and stays.
    Helm4,
}

/// The computed values. Maps merge by key; in every other case the supplied side wins whole.
pub fn coalesce(supplied: &Tree, defaults: &Tree, rules: NullRules) -> Tree {
    let mut computed = supplied.clone();
    fill(&mut computed, defaults, rules, true);
    computed
}

fn fill(computed: &mut Tree, defaults: &Tree, rules: NullRules, top_level: bool) {
    for (key, default) in defaults {
        let dropped = rules == NullRules::Helm4 && default.is_null();
        match (computed.get_mut(key), default) {
            (Some(Value::Null), _) if top_level || !dropped => {
                computed.remove(key);
            }
            (Some(Value::Object(map)), Value::Object(defaults)) => {
                fill(map, defaults, rules, false)
            }
            (None, Value::Object(defaults)) => {
                let mut map = Tree::new();
                fill(&mut map, defaults, rules, false);
                computed.insert(key.clone(), map.into());
            }
            (None, _) if !dropped => {
                computed.insert(key.clone(), default.clone());
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::values::tree;

    #[rstest]
    #[case::null_deletes_a_default(json!({"a": null}), json!({"a": 1}), json!({}), json!({}))]
    #[case::null_over_null(json!({"a": null}), json!({"a": null}), json!({}), json!({}))]
    #[case::null_over_nothing(json!({"a": null}), json!({}), json!({"a": null}), json!({"a": null}))]
    #[case::nested_null_over_null(json!({"m": {"a": null}}), json!({"m": {"a": null}}), json!({"m": {}}), json!({"m": {"a": null}}))]
    #[case::null_default(json!({}), json!({"m": {"a": null}}), json!({"m": {"a": null}}), json!({"m": {}}))]
    #[case::empty_map_clears_nothing(json!({"m": {}}), json!({"m": {"a": 1}}), json!({"m": {"a": 1}}), json!({"m": {"a": 1}}))]
    #[case::lists_are_replaced(json!({"l": [3]}), json!({"l": [1, 2]}), json!({"l": [3]}), json!({"l": [3]}))]
    #[case::scalar_beats_map(json!({"m": 1}), json!({"m": {"a": 1}}), json!({"m": 1}), json!({"m": 1}))]
    fn merges_as_each_helm_does(
        #[case] supplied: Value,
        #[case] defaults: Value,
        #[case] helm3: Value,
        #[case] helm4: Value,
    ) {
        let (supplied, defaults) = (tree(supplied), tree(defaults));
        assert_eq!(coalesce(&supplied, &defaults, NullRules::Helm3), tree(helm3));
        assert_eq!(coalesce(&supplied, &defaults, NullRules::Helm4), tree(helm4));
    }
}
