//! Release records as Helm 3 writes them, for tests with no cluster.
//!
//! ```ignore
//! let mut app = Release::new("shop", "app");
//! app.deploy(production());
//! app.deploy(hotfix()).status("failed").label("team", "pay");
//! let logbook = Logbook::of(&app.secrets());
//! ```

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

/// Reads every value, so that no key is unread and every change shows in the manifest.
const TEMPLATE: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicaCount }}
  template:
    metadata:
      annotations:
        checksum/values: {{ toJson .Values | sha256sum }}
";

/// What a pipeline supplies: nine overrides of the chart that [`Release`] and
/// `tests/charts/payments-api` share.
pub fn production() -> Value {
    json!({
        "replicaCount": 6,
        "image": {"tag": "1.4.0"},
        "config": {"profile": "prod", "gatewayUrl": "https://pay.example.org", "gatewayTimeout": "2s"},
        "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}, "limits": {"memory": "2Gi"}},
        "podAnnotations": {"example.org/team": "payments"},
    })
}

/// What `--set image.tag=1.4.1` supplies. After [`production`] it loses eight values, seven of them
/// to a default.
pub fn hotfix() -> Value {
    json!({"image": {"tag": "1.4.1"}})
}

/// The history of one release. The public fields apply to the revisions that follow.
#[derive(Clone)]
pub struct Release {
    namespace: String,
    name: String,
    pub chart_version: String,
    pub defaults: Value,
    /// When the next revision is deployed. It starts at 2026-03-02T09:00:00Z, and each revision
    /// adds an hour.
    pub clock: Timestamp,
    pub revisions: Vec<Revision>,
}

impl Release {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.into(),
            name: name.into(),
            chart_version: "1.0.0".into(),
            defaults: serde_saphyr::from_str(include_str!("../charts/payments-api/values.yaml"))
                .unwrap(),
            clock: "2026-03-02T09:00:00Z".parse().unwrap(),
            revisions: Vec::new(),
        }
    }

    /// An installation with [`production`], and then the [`hotfix`] that loses its values.
    pub fn with_accident(namespace: &str, name: &str) -> Self {
        let mut release = Self::new(namespace, name);
        release.deploy(production());
        release.deploy(hotfix());
        release
    }

    /// An installation with [`production`], and then an upgrade that loses almost enough to page.
    pub fn with_near_miss(namespace: &str, name: &str) -> Self {
        let mut release = Self::new(namespace, name);
        release.deploy(production());
        let mut fewer = production();
        fewer["config"] = json!({"profile": "quiet"});
        release.deploy(fewer);
        release
    }

    /// The same release with no history yet, as after `helm uninstall`.
    pub fn reinstalled(&self) -> Self {
        Self { revisions: Vec::new(), ..self.clone() }
    }

    /// `helm upgrade --install --reset-values`, with `supplied` as the only values. A hook shows them
    /// all, so that only credentials are masked.
    pub fn deploy(&mut self, supplied: Value) -> &mut Revision {
        let computed = merged(&self.defaults, &supplied);
        let manifest = TEMPLATE
            .replace("{{ .Release.Name }}", &self.name)
            .replace("{{ .Values.replicaCount }}", &computed["replicaCount"].to_string())
            .replace(
                "{{ toJson .Values | sha256sum }}",
                &blake3::hash(computed.to_string().as_bytes()).to_hex(),
            );
        let settings = json!({"kind": "Settings", "metadata": {"name": "app"}, "spec": computed});
        let record = json!({
            "name": self.name,
            "namespace": self.namespace,
            "chart": {
                "metadata": {"apiVersion": "v2", "name": "payments-api", "version": self.chart_version},
                "lock": null,
                "templates": [{"name": "templates/deployment.yaml", "data": BASE64_STANDARD.encode(TEMPLATE)}],
                "values": self.defaults,
                "schema": null,
                "files": null,
            },
            "config": supplied,
            "hooks": [{"manifest": settings.to_string()}],
            "manifest": format!("---\n# Source: payments-api/templates/deployment.yaml\n{manifest}"),
        });
        let description =
            if self.revisions.is_empty() { "Install complete" } else { "Upgrade complete" };
        self.push(Revision { record, labels: json!({}) }, description)
    }

    /// `helm upgrade --reuse-values`, which stores the last computed values as the chart's.
    pub fn reuse_values(&mut self) -> &mut Revision {
        let last = self.revisions.last().expect("a revision to reuse").record.clone();
        let computed = merged(&last["chart"]["values"], &last["config"]);
        let own = std::mem::replace(&mut self.defaults, computed);
        self.deploy(last["config"].clone());
        self.defaults = own;
        self.revisions.last_mut().unwrap()
    }

    /// `helm rollback`.
    pub fn rollback(&mut self, to: usize) -> &mut Revision {
        self.push(self.revisions[to - 1].clone(), &format!("Rollback to {to}"))
    }

    fn push(&mut self, mut revision: Revision, description: &str) -> &mut Revision {
        let now = json!(self.clock);
        self.clock += SignedDuration::from_hours(1);
        revision.record["version"] = json!(self.revisions.len() + 1);
        revision.record["info"] = json!({
            "first_deployed": self.revisions.first().map_or(&now, |first| &first.record["info"]["first_deployed"]),
            "last_deployed": now,
            "deleted": "",
            "description": description,
            "status": "deployed",
        });
        self.revisions.push_mut(revision)
    }

    /// The Secrets that the cluster would hold now, oldest first: all deployed revisions but the
    /// last are superseded.
    pub fn secrets(&self) -> Vec<Value> {
        let mut revisions = self.revisions.clone();
        for earlier in
            revisions.iter_mut().rev().filter(|r| r.record["info"]["status"] == "deployed").skip(1)
        {
            earlier.status("superseded");
        }
        revisions.iter().map(Revision::secret).collect()
    }
}

/// One record, open to any change.
#[derive(Clone)]
pub struct Revision {
    pub record: Value,
    /// Those of `--labels`.
    pub labels: Value,
}

impl Revision {
    pub fn status(&mut self, status: &str) -> &mut Self {
        self.record["info"]["status"] = status.into();
        self
    }

    pub fn description(&mut self, description: &str) -> &mut Self {
        self.record["info"]["description"] = description.into();
        self
    }

    /// All that it renders.
    pub fn manifest(&mut self, manifest: &str) -> &mut Self {
        self.record["hooks"] = json!([]);
        self.record["manifest"] = manifest.into();
        self
    }

    pub fn label(&mut self, name: &str, value: &str) -> &mut Self {
        self.labels[name] = value.into();
        self
    }

    pub fn secret(&self) -> Value {
        let (record, name) = (&self.record, self.record["name"].as_str().unwrap());
        let version = record["version"].to_string();
        let labels = json!({"owner": "helm", "name": name, "status": record["info"]["status"], "version": version});
        json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "type": "helm.sh/release.v1",
            "metadata": {
                "name": format!("sh.helm.release.v1.{name}.v{version}"),
                "namespace": record["namespace"],
                "labels": merged(&self.labels, &labels),
            },
            "data": {"release": encode(record.to_string())},
        })
    }
}

/// What `kubectl get -o json` prints for these objects.
pub fn dump(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "items": objects, "kind": "List", "metadata": {"resourceVersion": ""}}).to_string()
}

/// A Secret's `data.release` for any content, be it a record or not.
pub fn encode(content: impl AsRef<[u8]>) -> String {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(content.as_ref()).unwrap();
    BASE64_STANDARD.encode(BASE64_STANDARD.encode(gzip.finish().unwrap()))
}

/// The record in a Secret.
pub fn decode(secret: &Value) -> Value {
    let inner = BASE64_STANDARD.decode(secret["data"]["release"].as_str().unwrap()).unwrap();
    serde_json::from_reader(GzDecoder::new(BASE64_STANDARD.decode(inner).unwrap().as_slice()))
        .unwrap()
}

fn merged(under: &Value, over: &Value) -> Value {
    let (Value::Object(_), Value::Object(entries)) = (under, over) else { return over.clone() };
    let mut result = under.clone();
    for (key, value) in entries {
        result[key] = merged(&under[key], value);
    }
    result
}
