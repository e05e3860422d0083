//! Release records for unit tests.

use base64::Engine;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{Record, base64};
use crate::values::Value;

/// A deployed revision of the release `app`, an hour after the one before.
#[derive(Clone)]
pub struct Fixture(Value);

impl Fixture {
    pub fn new(revision: u32) -> Self {
        let installed: Timestamp = "2026-03-01T00:00:00Z".parse().unwrap();
        let deployed = installed + SignedDuration::from_hours(i64::from(revision) - 1);
        Self(json!({
            "name": "app", "namespace": "prod", "version": revision,
            "info": {"first_deployed": installed, "last_deployed": deployed, "status": "deployed", "description": "Upgrade complete"},
            "chart": {"metadata": {"name": "app", "version": "1.0.0"}, "values": {}, "templates": [], "files": [], "schema": null},
            "config": {}, "manifest": null,
        }))
    }

    /// Replaces the field at a JSON pointer.
    pub fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        *self.0.pointer_mut(pointer).unwrap() = value.into();
        self
    }

    pub fn defaults(self, values: Value) -> Self {
        self.with("/chart/values", values)
    }

    pub fn supplied(self, values: Value) -> Self {
        self.with("/config", values)
    }

    pub fn template(mut self, name: &str, text: &str) -> Self {
        let templates = self.0["chart"]["templates"].as_array_mut().unwrap();
        templates.push(json!({"name": name, "data": base64().encode(text)}));
        self
    }

    /// Unless a manifest was given, it is one that changes whenever a computed value does.
    pub fn json(&self) -> Value {
        let mut json = self.0.clone();
        if json["manifest"].is_null() {
            let values = Record::parse(json.to_string().as_bytes()).unwrap().computed();
            json["manifest"] =
                json!({"kind": "Settings", "metadata": {"name": "app"}, "spec": values})
                    .to_string()
                    .into();
        }
        json
    }

    pub fn record(&self) -> Record {
        Record::parse(self.json().to_string().as_bytes()).unwrap()
    }
}
