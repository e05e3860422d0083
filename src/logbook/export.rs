//! A revision as the Secret or ConfigMap that Helm keeps it in.

use std::collections::BTreeMap;

use base64::Engine;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

use super::{Logbook, Release, Result, Revision};
use crate::mask::holds_mask;
use crate::release::{self, Driver, Status, base64};
use crate::seal::Tampered;
use crate::store::{StoreError, Stored};
use crate::values::{Tree, Value};

/// It holds every sensitive value of the revision.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct Export {
    pub release: Release,
    pub revision: Revision,
    /// For `kubectl create -f`.
    #[schema(value_type = Object)]
    pub object: Value,
}

impl Logbook {
    pub(super) async fn export(&self, release: &Release, revision: &Revision) -> Result<Value> {
        let store = self.store()?;
        let Stored { mut labels, json } = store.stored(&store.key().await?, revision).await?;

        // The record is as first seen, perhaps still pending. Helm takes a pending one for a lock,
        // and a deployed one for what runs.
        let status = match revision.status {
            Status::Deployed if revision.id == release.revision_id => Status::Deployed,
            Status::Deployed | Status::Superseded | Status::Uninstalling | Status::Uninstalled => {
                Status::Superseded
            }
            _ => Status::Failed,
        };
        let packed =
            pack(&json, status, &revision.description).map_err(|_| StoreError::from(Tampered))?;
        let (name, number) = (&release.release, revision.revision.to_string());
        let object_name = format!("sh.helm.release.v1.{name}.v{number}");
        let own =
            [("owner", "helm"), ("name", name), ("version", &number), ("status", status.as_str())];
        labels.extend(own.map(|(label, value)| (label.into(), value.into())));

        let mut object = json!({
            "apiVersion": "v1",
            "kind": revision.driver.kind(),
            "metadata": {"name": object_name, "namespace": release.namespace, "labels": labels},
            "data": {"release": packed},
        });
        if revision.driver == Driver::Secret {
            object["type"] = Driver::SECRET_TYPE.into();
            object["data"]["release"] = base64().encode(packed).into();
        }
        Ok(object)
    }
}

/// The record with another status, encoded as Helm does it. All but `info` stays byte for byte.
fn pack(json: &[u8], status: Status, description: &str) -> std::io::Result<String> {
    let mut record: BTreeMap<String, Box<RawValue>> = serde_json::from_slice(json)?;
    let mut info: Tree = serde_json::from_str(record.get("info").map_or("{}", |info| info.get()))?;
    info.insert("status".into(), status.as_str().into());
    if !holds_mask(&description.into()) {
        info.insert("description".into(), description.into());
    }
    record.insert("info".into(), to_raw_value(&info)?);
    release::pack(&serde_json::to_vec(&record)?)
}
