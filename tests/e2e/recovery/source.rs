//! What a team keeps in Git: a chart version, an image tag, a common values file and one for each
//! environment.

use serde_json::{Value, json};

use super::charts::Chart;
use crate::support::Cluster;

pub const PASSWORD: &str = "correct-horse-7Qx";
pub const LICENSE: &str = "granted-to-example-4471";

/// One commit. Its values are written for the first chart, and none that ends up in force equals a
/// default.
#[derive(Clone, PartialEq)]
pub struct Source {
    pub chart: Chart,
    pub tag: String,
    pub common: Value,
    pub production: Value,
}

impl Source {
    pub fn first() -> Self {
        let common = json!({
            "replicaCount": 2,
            "config": {"profile": "dev", "gatewayUrl": "https://sandbox.example.org", "country": "FI"},
            "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}},
            "podAnnotations": {"team": "payments"},
            "cache": {"ttl": 5},
        });
        let production = json!({
            "replicaCount": 6,
            "config": {"profile": "prod", "gatewayUrl": "https://pay.example.org", "gatewayTimeout": "2s"},
            "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}, "limits": {"memory": "2Gi"}},
            "env": [{"name": "DB_HOST", "value": "db.prod.example.org"}, {"name": "POOL", "value": "20"}],
            "database": {"password": PASSWORD},
            "license": LICENSE,
        });
        Self { chart: Chart::First, tag: "1.4.0".into(), common, production }
    }

    /// All that a sound deployment supplies.
    pub fn values(&self) -> Value {
        let tag = json!({"image": {"tag": self.tag}});
        merged(&merged(&self.common, &self.production), &tag)
    }

    pub fn has_claim(&self) -> bool {
        self.production.get("persistence").is_some()
    }

    /// Writes `common.yaml`, `prod.yaml` and `staging.yaml`.
    pub fn check_out(&self, cluster: &Cluster) {
        for (name, values) in
            [("common", &self.common), ("prod", &self.production), ("staging", &staging())]
        {
            cluster.write(&format!("{name}.yaml"), adapted(values, self.chart).to_string());
        }
    }
}

/// It lacks some of production's keys, and has some of its own.
pub fn staging() -> Value {
    json!({
        "replicaCount": 1,
        "config": {"profile": "staging", "gatewayUrl": "https://pay.staging.example.org", "maxBytes": 4096},
        "resources": {"requests": {"cpu": "150m", "memory": "300Mi"}, "limits": {"memory": "600Mi"}},
        "env": [{"name": "DB_HOST", "value": "db.staging.example.org"}, {"name": "POOL", "value": "2"}],
        "podAnnotations": {"debug": "verbose"},
        "database": {"password": "staging-staple-2Zk"},
    })
}

/// Values for the first chart, as `chart` wants them.
pub fn adapted(values: &Value, chart: Chart) -> Value {
    let mut values = values.as_object().unwrap().clone();
    if let Some(section) = values.remove("config") {
        values.insert(chart.section().into(), section);
    }
    if chart >= Chart::Dropped {
        values.remove("license");
    }
    values.into()
}

pub fn merged(under: &Value, over: &Value) -> Value {
    let (Value::Object(_), Value::Object(entries)) = (under, over) else { return over.clone() };
    let mut result = under.clone();
    for (key, value) in entries {
        result[key] = merged(&under[key], value);
    }
    result
}
