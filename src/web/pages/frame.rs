//! What surrounds every page, and the page for an error.

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use jiff::Timestamp;

use super::link::Link;
use super::mistake::{Mistake, Notice};
use super::sync::SyncNotice;
use super::{PageResult, assets};
use crate::logbook::{Cluster, Clusters, Coverage, Selector, Unjudged};
use crate::web::{Problem, Site, Viewer};

pub struct Frame {
    pub(super) here: Link,
    viewer: Viewer,
    pub(super) sync: SyncNotice,
    /// Those that the caller sees.
    pub(super) clusters: Vec<Cluster>,
}

#[derive(Template)]
#[template(path = "frame.html")]
struct Framed<'a> {
    frame: &'a Frame,
    title: &'a str,
    body: Rendered,
}

/// What a template made, and so has escaped.
struct Rendered(String);

impl std::fmt::Display for Rendered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl HtmlSafe for Rendered {}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    title: &'a str,
    notice: Notice<'a>,
}

impl Frame {
    pub async fn new(site: &Site, uri: &Uri) -> Result<Self, Problem> {
        let anonymous = Self::anonymous(uri);
        let clusters = site.ask(&Clusters {}).await?;
        let about = anonymous.here.filled("cluster");
        let sync = SyncNotice::new(site.health(), &clusters, about.as_deref(), Timestamp::now());
        Ok(Self { viewer: site.viewer(), sync, clusters, ..anonymous })
    }

    /// For somebody who has not passed the access rules, and so learns nothing of the daemon.
    pub fn anonymous(uri: &Uri) -> Self {
        Self {
            here: Link::local(&uri.to_string()),
            viewer: Viewer::default(),
            sync: SyncNotice::default(),
            clusters: Vec::new(),
        }
    }

    /// For a page that could read as an all-clear: a cluster may be in sync while one of its
    /// namespaces is no longer watched.
    pub(super) async fn note_lapses(
        &mut self,
        site: &Site,
        release: Option<String>,
    ) -> Result<(), Problem> {
        let now = Some(Timestamp::now());
        let selector = self.here.selector();
        let gaps = site.ask(&Coverage { selector, release: None, since: now, until: now }).await?;
        self.sync.add_lapses(gaps, &self.clusters);
        self.note_unjudged(site, self.here.selector(), release).await
    }

    pub(super) async fn note_unjudged(
        &mut self,
        site: &Site,
        selector: Selector,
        release: Option<String>,
    ) -> Result<(), Problem> {
        self.sync.unjudged = site.ask(&Unjudged { selector, release }).await?;
        Ok(())
    }

    /// Whether there are several, so that each row must name its own.
    pub(super) fn has_clusters(&self) -> bool {
        self.clusters.len() > 1
    }

    pub(super) fn show(&self, title: &str, body: &impl Template) -> PageResult {
        Ok(Html(Framed { frame: self, title, body: Rendered(body.render()?) }.render()?))
    }

    pub fn problem(&self, problem: &Problem) -> Response {
        let title = match problem.status {
            StatusCode::NOT_FOUND => "Not on record",
            StatusCode::FORBIDDEN => "Refused",
            StatusCode::SERVICE_UNAVAILABLE => "No answer for now",
            status if status.is_client_error() => "That cannot be answered",
            _ => "Something went wrong",
        };
        let mistake = Mistake::from(problem.clone());
        let page = ProblemPage { title, notice: mistake.notice(&self.here) };
        (problem.status, self.show(title, &page)).into_response()
    }

    fn sections(&self) -> [(&'static str, &'static str, bool); 4] {
        let sections = [
            ("Overview", "/"),
            ("Findings", "/findings"),
            ("Changes", "/changes"),
            ("Drift", "/drift"),
        ];
        sections.map(|(name, path)| (name, path, self.here.path() == path))
    }
}

impl<S: Sync> FromRequestParts<S> for Frame {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        Self::new(&Site::from_request_parts(parts, state).await?, &parts.uri).await
    }
}
