//! A release, as the pages' addresses name it.

use std::fmt::Display;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;

use super::link::Link;
use crate::logbook::{Release, Selector};
use crate::web::Problem;

/// The cluster is a parameter: its name may hold slashes, and most daemons know only one.
pub struct ReleaseAddress {
    pub cluster: Option<String>,
    pub namespace: String,
    pub release: String,
}

impl ReleaseAddress {
    pub fn new(cluster: &str, namespace: &str, release: &str) -> Self {
        Self { cluster: Some(cluster.into()), namespace: namespace.into(), release: release.into() }
    }

    pub fn of(release: &Release) -> Self {
        Self::new(&release.cluster, &release.namespace, &release.release)
    }

    pub fn selector(&self) -> Selector {
        Selector {
            cluster: self.cluster.clone(),
            context: None,
            namespace: Some(self.namespace.clone()),
        }
    }

    pub fn link(&self) -> Link {
        let link = Link::local("/releases").below(&self.namespace).below(&self.release);
        link.with("cluster", self.cluster.as_deref().unwrap_or_default())
    }

    /// Of a revision against its baseline. Links name revisions by id, since numbers repeat after a
    /// reinstall.
    pub fn diff(&self, revision_id: &str) -> Link {
        self.link().below("diff").with("to", revision_id)
    }

    pub fn values(&self, revision_id: &str) -> Link {
        self.link().below("values").with("revision", revision_id)
    }

    pub fn blame(&self, path: impl Display) -> Link {
        self.link().below("blame").with("path", path)
    }

    /// A `list` of all releases' findings or changes, narrowed to this one.
    pub fn narrow(&self, list: &str) -> Link {
        Link::local(list).within(&self.selector()).with("release", &self.release)
    }
}

impl<S: Send + Sync> FromRequestParts<S> for ReleaseAddress {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let Path((namespace, release)) = Path::from_request_parts(parts, state).await?;
        let cluster = Link::local(&parts.uri.to_string()).filled("cluster");
        Ok(Self { cluster, namespace, release })
    }
}
