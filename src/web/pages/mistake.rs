//! Why a page has no answer, in the page's own terms and with links to what there is instead.

use std::fmt::Display;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::http::StatusCode;
use clap::ValueEnum;

use super::address::ReleaseAddress;
use super::link::Link;
use super::show;
use crate::logbook::{LogbookError, Namespace};
use crate::store::StoreError;
use crate::web::Problem;

pub struct Mistake {
    pub status: StatusCode,
    /// Whole sentences. None begins with a name, which must keep its letter case.
    message: String,
    offers: Vec<Offer>,
}

/// A link to something that can be answered.
pub struct Offer {
    label: String,
    target: Target,
}

enum Target {
    /// The same page, with another value for one parameter.
    Parameter(&'static str, String),
    /// The same page, for another release.
    Release(ReleaseAddress),
    Page(Link),
}

impl Offer {
    pub fn parameter(label: impl Display, name: &'static str, value: impl Display) -> Self {
        Self { label: label.to_string(), target: Target::Parameter(name, value.to_string()) }
    }

    pub fn page(label: impl Display, link: Link) -> Self {
        Self { label: label.to_string(), target: Target::Page(link) }
    }

    fn link(&self, here: &Link) -> Link {
        match &self.target {
            Target::Parameter(name, value) => here.naming(name, value),
            Target::Release(ReleaseAddress { cluster, namespace, release }) => here
                .naming("cluster", cluster.as_deref().unwrap_or_default())
                .naming("namespace", namespace)
                .naming("release", release),
            Target::Page(link) => link.clone(),
        }
    }
}

impl Mistake {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), offers: Vec::new() }
    }

    pub fn offering(mut self, offers: impl IntoIterator<Item = Offer>) -> Self {
        self.offers.extend(offers);
        self
    }

    pub fn notice<'a>(&'a self, here: &'a Link) -> Notice<'a> {
        Notice { mistake: self, here }
    }

    /// The status of a page that shows either an answer or this.
    pub fn status_of<T>(answer: &Result<T, Self>) -> StatusCode {
        answer.as_ref().err().map_or(StatusCode::OK, |mistake| mistake.status)
    }
}

/// Collects them while a form is read, so that one bad field does not empty the others.
#[derive(Default)]
pub struct Mistakes(Vec<Mistake>);

impl Mistakes {
    pub fn note<T>(&mut self, field: Result<Option<T>, Mistake>) -> Option<T> {
        field.map_err(|mistake| self.0.push(mistake)).ok().flatten()
    }

    pub fn first(self) -> Option<Mistake> {
        self.0.into_iter().next()
    }
}

impl From<Problem> for Mistake {
    fn from(problem: Problem) -> Self {
        let explained = problem.cause.as_deref().and_then(explain);
        let plain = || (format!("That did not work: {}.", problem.error), Vec::new());
        let (message, offers) = explained.unwrap_or_else(plain);
        Self { status: problem.status, message, offers }
    }
}

/// The errors whose own words speak of commands and flags.
fn explain(error: &LogbookError) -> Option<(String, Vec<Offer>)> {
    let places = |places: &[Namespace], release: &str| -> Vec<_> {
        let offer = |Namespace { cluster, namespace }: &Namespace| Offer {
            label: format!("{cluster} / {namespace} / {release}"),
            target: Target::Release(ReleaseAddress::new(cluster, namespace, release)),
        };
        places.iter().map(offer).collect()
    };
    let names = |parameter, names: &[String]| -> Vec<_> {
        names.iter().map(|name| Offer::parameter(name, parameter, name)).collect()
    };
    Some(match error {
        LogbookError::AmbiguousRelease { name, places: several } => {
            (format!("There are several releases named {name}. Choose one:"), places(several, name))
        }
        LogbookError::NoRelease { name, scope, elsewhere, nearest } => {
            let mut offers = places(elsewhere, name);
            if offers.is_empty() {
                offers = names("release", nearest);
            }
            (format!("No release {name} is on record in {scope}."), offers)
        }
        LogbookError::NoCluster { name, nearest } => {
            (format!("No cluster {name} is on record."), names("cluster", nearest))
        }
        LogbookError::NoNamespace { name, nearest } => (
            format!(
                "Nothing is on record in namespace {name}: it is unknown, or was never watched."
            ),
            names("namespace", nearest),
        ),
        LogbookError::NoFinding(id) => (
            format!("No finding {id} is on record."),
            vec![Offer::page("All findings", Link::local("/findings?state=all"))],
        ),
        LogbookError::Store(StoreError::ArchiveDown(cause)) => (
            format!(
                "The archive's PostgreSQL does not answer: {cause}. Recording and alerts do not \
                 depend on it, and each cluster's own daemon shows that cluster's findings."
            ),
            vec![Offer::parameter("Try again", "page", "")],
        ),
        _ => return None,
    })
}

/// The fixed word, such as a severity, that a `parameter` of the address holds, if it is filled.
pub fn word<T: ValueEnum + Display>(
    here: &Link,
    parameter: &'static str,
) -> Result<Option<T>, Mistake> {
    let read = |text: String| {
        T::from_str(&text, true).map_err(|_| {
            let known = T::value_variants().iter();
            let message = format!("There is no {parameter} “{text}”.");
            Mistake::new(StatusCode::BAD_REQUEST, message)
                .offering(known.map(|word| Offer::parameter(word, parameter, word)))
        })
    };
    here.filled(parameter).map(read).transpose()
}

#[derive(Template)]
#[template(path = "mistake.html")]
pub struct Notice<'a> {
    mistake: &'a Mistake,
    here: &'a Link,
}

impl HtmlSafe for Notice<'_> {}
