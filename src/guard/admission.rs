//! As much of Kubernetes' `AdmissionReview` as the guard reads and writes.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::release::{Driver, Object, Status};

#[derive(Deserialize)]
pub struct Review<'a> {
    #[serde(borrow)]
    pub request: Request<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request<'a> {
    pub uid: String,
    operation: String,
    namespace: String,
    user_info: UserInfo,
    pub dry_run: bool,
    /// Parsed apart, so that an object of any shape still gets an answer.
    #[serde(borrow)]
    object: Option<&'a RawValue>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UserInfo {
    username: String,
}

/// A revision that Helm is about to write, as its labels describe it.
pub struct Candidate {
    pub user: String,
    pub namespace: String,
    pub release: String,
    pub number: u32,
    pub status: Status,
    pub driver: Driver,
    pub object: Object,
}

impl Request<'_> {
    pub fn user(&self) -> &str {
        &self.user_info.username
    }

    /// The UID of the record, if this is the update with which Helm begins to uninstall a release.
    pub fn uninstalled_uid(&self) -> Option<String> {
        let is_uninstalling =
            |object: &Object| object.labelled_status() == Some(Status::Uninstalling);
        let (old, new) = (parse(self.old_object)?, parse(self.object)?);
        let begins = self.operation == "UPDATE" && is_uninstalling(&new) && !is_uninstalling(&old);
        new.metadata.uid.filter(|_| begins)
    }

    /// Helm creates every record as pending, so any other is a copy of an old one.
    pub fn candidate(&self) -> Option<Candidate> {
        let object = parse(self.object.filter(|_| self.operation == "CREATE"))?;
        let label = |name: &str| object.metadata.labels.as_ref()?.get(name).cloned();
        Some(Candidate {
            user: self.user().into(),
            namespace: self.namespace.clone(),
            release: label("name")?,
            number: label("version")?.parse().ok()?,
            status: object.labelled_status().filter(|status| status.is_pending())?,
            driver: object.driver()?,
            object,
        })
    }
}

fn parse(object: Option<&RawValue>) -> Option<Object> {
    serde_json::from_str(object?.get()).ok()
}

pub fn allow(uid: &str, warnings: &[String]) -> Value {
    answer(json!({"uid": uid, "allowed": true, "warnings": warnings}))
}

pub fn refuse(uid: &str, message: &str) -> Value {
    answer(
        json!({"uid": uid, "allowed": false, "status": {"code": 403, "reason": "Forbidden", "message": message}}),
    )
}

fn answer(response: Value) -> Value {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
}
