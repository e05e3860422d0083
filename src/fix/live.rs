//! The objects in the cluster, of any kind.

use std::collections::HashMap;
use std::fmt;

use anyhow::Context;
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SelfSubjectAccessReview};
use kube::api::{
    Api, ApiResource, DeleteParams, DynamicObject, ListParams, Patch, PatchParams, PostParams,
};
use kube::core::GroupVersion;
use kube::discovery::{self, ApiCapabilities, Scope};
use tokio::sync::Mutex;

use crate::release::Resource;
use crate::text::enumerate;
use crate::values::Value;

/// Fields that Helm sets later must not conflict with ours.
pub const HELM: &str = "helm";

pub struct Live {
    client: kube::Client,
    /// The namespace of the resources that name none.
    namespace: String,
    /// By `apiVersion`, or by group for its preferred version.
    kinds: Mutex<HashMap<String, Vec<(ApiResource, ApiCapabilities)>>>,
}

/// Where an object is, or would be.
#[derive(Clone)]
pub struct ObjectRef {
    api: Api<DynamicObject>,
    kind: ApiResource,
    pub namespace: Option<String>,
    pub name: String,
}

/// A request that failed. The API server's message about an invalid object may quote its values, so
/// only the fields are named.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("{0}")]
    Forbidden(String),
    #[error("{0} cannot be changed")]
    Immutable(String),
    #[error("the API server calls {0} invalid")]
    Invalid(String),
    #[error("it keeps changing")]
    Conflict,
    #[error("{0}")]
    Other(String),
}

impl From<kube::Error> for RequestError {
    fn from(error: kube::Error) -> Self {
        let kube::Error::Api(status) = error else { return Self::Other(error.to_string()) };
        let causes = || status.details.iter().flat_map(|details| &details.causes);
        let fields = enumerate(causes().map(|cause| &cause.field), 3);
        let is_immutable = ["immutable", "updates to statefulset spec", "can not be less than"]
            .iter()
            .any(|words| status.message.contains(words));
        match status.code {
            403 => Self::Forbidden(status.message),
            409 => Self::Conflict,
            422 if is_immutable => Self::Immutable(fields),
            422 => Self::Invalid(if fields.is_empty() { "the change".into() } else { fields }),
            code => Self::Other(format!("the API server answered {code} {}", status.reason)),
        }
    }
}

impl Live {
    pub fn new(client: kube::Client, namespace: &str) -> Self {
        Self { client, namespace: namespace.into(), kinds: Mutex::default() }
    }

    /// `None` if the cluster does not serve that kind.
    pub async fn locate(&self, resource: &Resource) -> anyhow::Result<Option<ObjectRef>> {
        let version = resource.body["apiVersion"].as_str().unwrap_or_default();
        self.locate_in(version, &resource.kind, resource.namespace.as_deref(), &resource.name).await
    }

    /// `api` is an `apiVersion`, or the name of a group.
    pub async fn locate_in(
        &self,
        api: &str,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> anyhow::Result<Option<ObjectRef>> {
        let mut kinds = self.kinds.lock().await;
        if !kinds.contains_key(api) {
            let served = self.discover(api).await;
            kinds.insert(api.into(), served.with_context(|| format!("cannot look up {api}"))?);
        }
        let Some((kind, abilities)) = kinds[api].iter().find(|(it, _)| it.kind == kind) else {
            return Ok(None);
        };
        let namespace = namespace.filter(|name| !name.is_empty()).unwrap_or(&self.namespace);
        let namespace = (abilities.scope == Scope::Namespaced).then(|| namespace.to_owned());
        let api = match &namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, kind),
            None => Api::all_with(self.client.clone(), kind),
        };
        Ok(Some(ObjectRef { api, kind: kind.clone(), namespace, name: name.into() }))
    }

    async fn discover(&self, api: &str) -> anyhow::Result<Vec<(ApiResource, ApiCapabilities)>> {
        let group = match api == "v1" || api.contains('/') {
            true => discovery::pinned_group(&self.client, &api.parse::<GroupVersion>()?).await,
            false => discovery::group(&self.client, api).await,
        };
        match group {
            Ok(group) => Ok(group.recommended_resources()),
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(Vec::new()),
            Err(kube::Error::Discovery(_)) => Ok(Vec::new()),
            Err(error) => Err(error.into()),
        }
    }

    /// An object of a kind that every cluster has, or all of that kind if `name` is empty.
    pub async fn core(&self, kind: &str, name: &str) -> anyhow::Result<ObjectRef> {
        let located = self.locate_in("v1", kind, None, name).await?;
        located.with_context(|| format!("the cluster serves no {kind}"))
    }

    pub async fn may(&self, verb: &str, object: &ObjectRef) -> anyhow::Result<bool> {
        let attributes = ResourceAttributes {
            verb: Some(verb.into()),
            group: Some(object.kind.group.clone()),
            resource: Some(object.kind.plural.clone()),
            namespace: object.namespace.clone(),
            name: (verb != "create").then(|| object.name.clone()),
            ..ResourceAttributes::default()
        };
        let mut review = SelfSubjectAccessReview::default();
        review.spec.resource_attributes = Some(attributes);
        let answer = Api::all(self.client.clone()).create(&PostParams::default(), &review).await;
        Ok(answer.context("cannot ask what you may do")?.status.is_some_and(|it| it.allowed))
    }
}

impl ObjectRef {
    pub async fn get(&self) -> anyhow::Result<Option<Value>> {
        let object = self.api.get_opt(&self.name).await.map_err(RequestError::from);
        Ok(object.with_context(|| format!("cannot read {self}"))?.as_ref().map(as_value))
    }

    /// All of its kind in its namespace.
    pub async fn list(&self) -> anyhow::Result<Vec<Value>> {
        Ok(self.api.list(&ListParams::default()).await?.items.iter().map(as_value).collect())
    }

    pub async fn create(&self, object: &Value) -> anyhow::Result<()> {
        let object = serde_json::from_value(object.clone())?;
        self.api.create(&PostParams::default(), &object).await.map_err(RequestError::from)?;
        Ok(())
    }

    /// `patch` is a JSON merge patch.
    pub async fn patch(&self, manager: &str, patch: &Value) -> anyhow::Result<()> {
        let patched =
            self.api.patch(&self.name, &PatchParams::apply(manager), &Patch::Merge(patch)).await;
        patched
            .map(drop)
            .map_err(RequestError::from)
            .with_context(|| format!("cannot change {self}"))
    }

    /// What the object would be after `patch`.
    pub async fn try_patch(&self, patch: &Value) -> Result<Value, RequestError> {
        let params = PatchParams::apply(HELM).dry_run();
        Ok(as_value(&self.api.patch(&self.name, &params, &Patch::Merge(patch)).await?))
    }

    pub async fn delete(&self) -> anyhow::Result<()> {
        let deleted = self.api.delete(&self.name, &DeleteParams::background()).await;
        deleted
            .map(drop)
            .map_err(RequestError::from)
            .with_context(|| format!("cannot delete {self}"))
    }

    /// Whether both name one object, in whatever version of its API.
    pub fn is(&self, other: &Self) -> bool {
        (&self.kind.group, &self.kind.kind, &self.namespace, &self.name)
            == (&other.kind.group, &other.kind.kind, &other.namespace, &other.name)
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            "" => f.write_str(&self.kind.plural),
            name => write!(f, "{}/{name}", self.kind.kind),
        }
    }
}

fn as_value(object: &DynamicObject) -> Value {
    serde_json::to_value(object).expect("it was read from JSON")
}

pub fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// The entries of `managedFields` that are not about the status.
pub fn managers(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
    let entries = entries.filter(|entry| entry["subresource"] != "status");
    entries.map(|entry| (entry["manager"].as_str().unwrap_or_default(), entry))
}
