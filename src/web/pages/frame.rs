//! What surrounds every page, and the page for an error.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::OnceLock;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use clap::ValueEnum;
use jiff::Timestamp;

use super::link::Link;
use super::mistake::{Mistake, Offer};
use super::sync::SyncNotice;
use super::{PageResult, assets, show};
use crate::logbook::{Cluster, Clusters};
use crate::web::{Problem, Site, Viewer};

pub struct Frame {
    pub(super) here: Link,
    viewer: Viewer,
    pub(super) sync: SyncNotice,
    /// Those that the caller sees.
    pub(super) clusters: Vec<Cluster>,
    /// The first that was made in the request. It gives the page its status.
    mistake: OnceLock<Mistake>,
}

#[derive(Template)]
#[template(path = "frame.html")]
struct Framed<'a> {
    frame: &'a Frame,
    title: &'a str,
    /// What a template made, and so has escaped.
    body: String,
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    title: &'a str,
    frame: &'a Frame,
}

impl Frame {
    pub async fn new(site: &Site, uri: &Uri) -> Result<Self, Problem> {
        let anonymous = Self::anonymous(uri);
        let clusters = site.ask(&Clusters {}).await?;
        let about = anonymous.here.filled("cluster");
        let sync = SyncNotice::new(site.health(), &clusters, about.as_deref(), Timestamp::now());
        Ok(Self { viewer: site.viewer.clone(), sync, clusters, ..anonymous })
    }

    /// For somebody who has not passed the access rules, and so learns nothing of the daemon.
    pub fn anonymous(uri: &Uri) -> Self {
        Self {
            here: Link::local(&uri.to_string()),
            viewer: Viewer::default(),
            sync: SyncNotice::default(),
            clusters: Vec::new(),
            mistake: OnceLock::new(),
        }
    }

    /// Keeps a mistake for the page to show, so that one bad field does not empty the others.
    pub(super) fn note<T>(&self, result: Result<T, impl Into<Mistake>>) -> Option<T> {
        result.map_err(|mistake| self.mistake.get_or_init(|| mistake.into())).ok()
    }

    pub(super) fn fail(&self, mistake: Mistake) {
        self.mistake.get_or_init(|| mistake);
    }

    pub(super) fn mistake(&self) -> Option<&Mistake> {
        self.mistake.get()
    }

    /// What was typed in the field with this `label`, unless that is blank or a mistake.
    pub(super) fn parse<T: FromStr<Err: Display>>(&self, label: &str, text: &str) -> Option<T> {
        let mistake = |why| Mistake::new(StatusCode::BAD_REQUEST, format!("{label}: {why}."));
        self.note(super::filled(text)?.parse().map_err(mistake))
    }

    /// The fixed word, such as a severity, that a `parameter` of the address holds.
    pub(super) fn word<T: ValueEnum + Display>(&self, parameter: &'static str) -> Option<T> {
        let text = self.here.filled(parameter)?;
        self.note(T::from_str(&text, true).map_err(|_| {
            let known = T::value_variants().iter();
            Mistake::new(StatusCode::BAD_REQUEST, format!("There is no {parameter} “{text}”."))
                .offering(known.map(|word| Offer::parameter(word, parameter, word)))
        }))
    }

    /// Whether there are several, so that each row must name its own.
    pub(super) fn has_clusters(&self) -> bool {
        self.clusters.len() > 1
    }

    pub(super) fn show(&self, title: &str, body: &impl Template) -> PageResult {
        let page = Framed { frame: self, title, body: body.render()? }.render()?;
        Ok((self.mistake().map_or(StatusCode::OK, |mistake| mistake.status), Html(page)))
    }

    pub fn problem(&self, problem: &Problem) -> Response {
        let title = match problem.status {
            StatusCode::NOT_FOUND => "Not on record",
            StatusCode::FORBIDDEN => "Refused",
            StatusCode::SERVICE_UNAVAILABLE => "No answer for now",
            status if status.is_client_error() => "That cannot be answered",
            _ => "Something went wrong",
        };
        self.fail(problem.clone().into());
        self.show(title, &ProblemPage { title, frame: self }).into_response()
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
