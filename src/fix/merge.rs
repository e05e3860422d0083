//! What a live object should be: with all that the manifest says, without what undone revisions put
//! there, and otherwise as it is.

use base64::Engine;
use serde_json::{Map, json};

use crate::release::{Resource, base64};
use crate::values::{Path, Value, as_text, same};

/// The fields by which Kubernetes tells the entries of a list apart.
const ENTRY_KEYS: [&str; 6] = ["mountPath", "devicePath", "containerPort", "port", "name", "ip"];
/// Others add to these maps, so they never go as a whole.
const SHARED_MAPS: [&str; 4] = ["metadata", "labels", "annotations", "data"];

/// A resource's fields as the API server would store them.
pub fn as_stored(resource: &Resource) -> Value {
    let mut body = Value::clone(&resource.body);
    if resource.is_secret() {
        for (name, text) in resource.body["stringData"].as_object().into_iter().flatten() {
            let text = text.as_str().unwrap_or_default();
            if !body["data"].is_object() {
                body["data"] = json!({});
            }
            body["data"][name] = base64().encode(text).into();
        }
    }
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|name, _| !["apiVersion", "status"].contains(&name.as_str()));
        fields.retain(|name, _| !resource.is_secret() || name != "stringData");
    }
    if let Some(metadata) = body["metadata"].as_object_mut() {
        metadata.retain(|name, _| ["labels", "annotations"].contains(&name.as_str()));
    }
    // Helm writes its own name over the chart's.
    if let Some(labels) = body.pointer_mut("/metadata/labels").and_then(Value::as_object_mut) {
        labels.remove("app.kubernetes.io/managed-by");
    }
    body
}

pub fn merged(live: &Value, wanted: &Value, undone: &[&Value]) -> Value {
    match (live, wanted) {
        (Value::Object(live), Value::Object(_) | Value::Null) => merged_map(live, wanted, undone),
        (Value::Array(live), Value::Array(wanted)) => merged_list(live, wanted, undone).into(),
        (Value::Array(live), Value::Null) => merged_list(live, &[], undone).into(),
        _ if same(live, wanted) => live.clone(),
        _ => wanted.clone(),
    }
}

fn merged_map(live: &Map<String, Value>, wanted: &Value, undone: &[&Value]) -> Value {
    let mut result = Map::new();
    for (key, value) in live {
        let undone: Vec<_> = undone.iter().map(|it| &it[key]).filter(|it| !it.is_null()).collect();
        let wanted = &wanted[key];
        // The defaults of one strategy are invalid under another.
        let changes_strategy = key.to_lowercase().ends_with("strategy")
            && wanted.get("type").is_some_and(|kind| *kind != value["type"]);
        let is_shared = value.is_array() || (value.is_object() && SHARED_MAPS.contains(&&**key));
        if changes_strategy {
            result.insert(key.clone(), wanted.clone());
        } else if !wanted.is_null() || is_shared {
            let merged = merged(value, wanted, &undone);
            let is_emptied = wanted.is_null() && merged != *value && merged == json!([]);
            result.extend((!is_emptied).then(|| (key.clone(), merged)));
        } else if !undone.iter().any(|undone| came_from(value, undone)) {
            result.insert(key.clone(), value.clone());
        }
    }
    for (key, value) in wanted.as_object().into_iter().flatten() {
        if !live.contains_key(key) && !value.is_null() {
            result.insert(key.clone(), value.clone());
        }
    }
    result.into()
}

/// A scalar with another value was set by someone else since.
fn came_from(live: &Value, undone: &Value) -> bool {
    match (live, undone) {
        (Value::Object(live), Value::Object(undone)) => live.is_empty() || !undone.is_empty(),
        (Value::String(text), Value::Number(number)) => *text == number.to_string(),
        _ => same(live, undone),
    }
}

fn merged_list(live: &[Value], wanted: &[Value], undone: &[&Value]) -> Vec<Value> {
    let undone_lists = || undone.iter().filter_map(|list| list.as_array());
    let Some(key) = entry_key(live, wanted) else {
        if wanted.is_empty() {
            let is_undone = |entry: &Value| undone_lists().flatten().any(|it| holds(entry, it));
            return live.iter().filter(|entry| !is_undone(entry)).cloned().collect();
        }
        if wanted.len() != live.len() {
            return wanted.to_vec();
        }
        let entry = |index: usize| {
            let undone: Vec<_> = undone_lists().filter_map(|list| list.get(index)).collect();
            merged(&live[index], &wanted[index], &undone)
        };
        return (0..live.len()).map(entry).collect();
    };
    let namesakes = |entry: &Value| -> Vec<&Value> {
        undone_lists().flatten().filter(|it| it[key] == entry[key]).collect()
    };
    let mut in_order = wanted.iter().map(|entry| {
        let live = live.iter().find(|it| it[key] == entry[key]);
        live.map_or_else(|| entry.clone(), |live| merged(live, entry, &namesakes(entry)))
    });
    // The entries that others added keep their places.
    let mut result = Vec::new();
    for entry in live {
        if wanted.iter().any(|it| it[key] == entry[key]) {
            result.extend(in_order.next());
        } else if namesakes(entry).is_empty() {
            result.push(entry.clone());
        }
    }
    result.extend(in_order);
    result
}

fn entry_key(live: &[Value], wanted: &[Value]) -> Option<&'static str> {
    let tells_apart = |key: &str, list: &[Value]| {
        let is_first = |index: usize| list[..index].iter().all(|it| it[key] != list[index][key]);
        (0..list.len()).all(|index| !list[index][key].is_null() && is_first(index))
    };
    ENTRY_KEYS.into_iter().find(|key| tells_apart(key, live) && tells_apart(key, wanted))
}

/// Whether `live` is `entry`, perhaps with defaults.
fn holds(live: &Value, entry: &Value) -> bool {
    live.is_object() == entry.is_object() && merged(live, entry, &[]) == *live
}

/// The JSON merge patch from one to the other.
pub fn patch(from: &Value, to: &Value) -> Value {
    let (Value::Object(from), Value::Object(to)) = (from, to) else { return to.clone() };
    let removed = from.keys().filter(|key| !to.contains_key(*key));
    let changed = to.iter().filter(|(key, value)| from.get(*key) != Some(value));
    let changed = changed
        .map(|(key, value)| (key.clone(), patch(from.get(key).unwrap_or(&Value::Null), value)));
    removed.map(|key| (key.clone(), Value::Null)).chain(changed).collect()
}

/// The paths among a manager's `fieldsV1` that `wanted` does not have.
pub fn fields_beside(fields: &Value, wanted: &Value, path: &Path) -> Vec<Path> {
    let mut paths = Vec::new();
    for (field, below) in fields.as_object().into_iter().flatten() {
        let (path, wanted) = match field.split_once(':') {
            Some(("f", name)) => (path.key(name), wanted.get(name)),
            Some(("k", key)) => {
                let key: Map<String, Value> = serde_json::from_str(key).unwrap_or_default();
                let Some(name) = ENTRY_KEYS.into_iter().find(|name| key.contains_key(*name)) else {
                    continue;
                };
                let mut entries = wanted.as_array().into_iter().flatten();
                (path.key(&as_text(&key[name])), entries.find(|entry| entry[name] == key[name]))
            }
            _ => continue,
        };
        match wanted.filter(|wanted| !wanted.is_null()) {
            Some(wanted) => paths.extend(fields_beside(below, wanted, &path)),
            None => paths.push(path),
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::defaults_stay(json!({"a": 1, "d": 2}), json!({"a": 3}), json!({}), json!({"a": 3, "d": 2}))]
    #[case::an_undone_field_goes_with_its_defaults(
        json!({"probe": {"path": "/", "period": 10}}), json!({}), json!({"probe": {"path": "/"}}), json!({}),
    )]
    #[case::a_value_that_another_set_since_stays(json!({"replicas": 9}), json!({}), json!({"replicas": 2}), json!({"replicas": 9}))]
    #[case::the_annotations_of_others_stay(
        json!({"annotations": {"a": "1", "b": "2"}}), json!({}), json!({"annotations": {"a": "1"}}), json!({"annotations": {"b": "2"}}),
    )]
    #[case::an_undone_sidecar_goes_and_an_injected_one_stays(
        json!([{"name": "mesh"}, {"name": "debug"}, {"name": "api", "image": "2"}]),
        json!([{"name": "api", "image": "1"}]),
        json!([{"name": "debug"}, {"name": "api", "image": "2"}]),
        json!([{"name": "mesh"}, {"name": "api", "image": "1"}]),
    )]
    #[case::a_reference_replaces_a_value(
        json!([{"name": "A", "value": "x"}]), json!([{"name": "A", "valueFrom": {}}]), json!([{"name": "A", "value": "x"}]),
        json!([{"name": "A", "valueFrom": {}}]),
    )]
    #[case::a_list_without_keys_is_replaced(json!(["a", "b"]), json!(["c"]), json!(null), json!(["c"]))]
    #[case::a_list_that_a_controller_fills_stays(json!([{"verbs": ["get"]}]), json!([]), json!([]), json!([{"verbs": ["get"]}]))]
    #[case::another_strategy_has_other_defaults(
        json!({"strategy": {"type": "RollingUpdate", "rollingUpdate": {}}}), json!({"strategy": {"type": "Recreate"}}), json!({}),
        json!({"strategy": {"type": "Recreate"}}),
    )]
    fn only_what_the_release_put_there_changes(
        #[case] live: Value,
        #[case] wanted: Value,
        #[case] undone: Value,
        #[case] expected: Value,
    ) {
        assert_eq!(merged(&live, &wanted, &[&undone]), expected);
    }
}
