//! A release, as the pages' addresses name it.

use std::fmt::Display;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;

use super::link::Link;
use crate::logbook::{Finding, History, Release, Revision, Selector};
use crate::web::Problem;

/// The cluster is a parameter: its name may hold slashes, and most daemons know only one.
pub struct ReleaseAddress {
    pub cluster: Option<String>,
    pub namespace: String,
    pub release: String,
}

/// The top of a release's pages.
#[derive(Template)]
#[template(path = "heading.html")]
pub struct Heading<'a> {
    address: &'a ReleaseAddress,
    tabs: [(&'static str, Link); 4],
    current: &'static str,
}

impl HtmlSafe for Heading<'_> {}

impl ReleaseAddress {
    pub fn new(cluster: &str, namespace: &str, release: &str) -> Self {
        Self { cluster: Some(cluster.into()), namespace: namespace.into(), release: release.into() }
    }

    pub fn of(release: &Release) -> Self {
        Self::new(&release.cluster, &release.namespace, &release.release)
    }

    pub fn of_finding(finding: &Finding) -> Self {
        Self::new(&finding.cluster, &finding.namespace, &finding.release)
    }

    pub fn selector(&self) -> Selector {
        Selector {
            cluster: self.cluster.clone(),
            context: None,
            namespace: Some(self.namespace.clone()),
        }
    }

    pub fn history(&self) -> History {
        History { selector: self.selector(), release: self.release.clone() }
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

    /// As [`Self::diff`], but the first on record may have nothing to be compared with.
    pub fn revision(&self, revision: &Revision) -> Link {
        if revision.position == 0 { self.values(&revision.id) } else { self.diff(&revision.id) }
    }

    pub fn values(&self, revision_id: &str) -> Link {
        self.link().below("values").with("revision", revision_id)
    }

    pub fn blame(&self, path: impl Display) -> Link {
        self.link().below("blame").with("path", path)
    }

    pub fn heading(&self, current: &'static str) -> Heading<'_> {
        let changes = Link::local("/changes")
            .with("namespace", &self.namespace)
            .with("release", &self.release);
        let changes = changes.with("cluster", self.cluster.as_deref().unwrap_or_default());
        let tabs = [
            ("History", self.link()),
            ("Diff", self.diff("")),
            ("Values", self.values("")),
            ("Changes", changes),
        ];
        Heading { address: self, tabs, current }
    }
}

impl<S: Send + Sync> FromRequestParts<S> for ReleaseAddress {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let Path((namespace, release)) = Path::from_request_parts(parts, state).await?;
        let cluster = Link::local(&parts.uri.to_string())
            .parameter("cluster")
            .filter(|name| !name.is_empty());
        Ok(Self { cluster, namespace, release })
    }
}
