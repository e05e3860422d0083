//! Histories that are written out by hand, where a benchmark needs one particular shape.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::Revision;

/// One revision, before it has a release and a number.
#[derive(Clone)]
pub struct Draft {
    pub chart_version: &'static str,
    pub subcharts: Value,
    pub defaults: Value,
    pub template: String,
    pub supplied: Value,
    pub manifest: String,
    pub description: String,
}

impl Draft {
    /// A revision of a chart that prints all its values into one resource.
    pub fn supplying(supplied: Value) -> Self {
        Self {
            chart_version: "1.0.0",
            subcharts: json!([]),
            defaults: json!({}),
            template: "{{ toYaml .Values }}".into(),
            manifest: resource("ConfigMap", "values", "data", &supplied),
            supplied,
            description: "Upgrade complete".into(),
        }
    }
}

/// A document of a manifest, with `content` under `field`.
pub fn resource(kind: &str, name: &str, field: &str, content: &Value) -> String {
    let content = format!("{content:#}").replace('\n', "\n  ");
    format!("---\nkind: {kind}\nmetadata:\n  name: {name}\n{field}:\n  {content}\n")
}

/// A map of `size` entries, each made from its number.
pub fn map<V: Into<Value>>(size: usize, entry: impl Fn(usize) -> (String, V)) -> Value {
    (0..size).map(entry).collect()
}

/// Sixteen hex digits that depend on `seed` alone.
pub fn token(seed: usize) -> String {
    blake3::hash(&seed.to_le_bytes()).to_hex()[..16].to_owned()
}

/// The Secrets of a release that was upgraded once a day.
pub fn secrets(name: &str, drafts: &[Draft]) -> Vec<Value> {
    let installed: Timestamp = "2020-01-01T00:00:00Z".parse().unwrap();
    let secret = |(position, draft): (usize, &Draft)| {
        let is_latest = position + 1 == drafts.len();
        let info = json!({
            "first_deployed": installed,
            "last_deployed": installed + SignedDuration::from_hours(24 * position as i64),
            "status": if is_latest { "deployed" } else { "superseded" },
            "description": draft.description,
        });
        let template = BASE64_STANDARD.encode(&draft.template);
        let chart = json!({
            "metadata": {
                "name": "app", "version": draft.chart_version, "dependencies": draft.subcharts,
            },
            "templates": [{"name": "templates/all.yaml", "data": template}],
            "values": draft.defaults,
        });
        let record = json!({
            "name": name, "namespace": "prod", "version": position + 1, "info": info,
            "chart": chart, "config": draft.supplied, "manifest": draft.manifest,
        });
        Revision { record, labels: json!({}) }.secret()
    };
    drafts.iter().enumerate().map(secret).collect()
}
