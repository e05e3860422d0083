//! Why a page has no answer, in the page's own terms and with links to what there is instead.

use std::fmt::Display;

use axum::http::StatusCode;

use super::link::Link;
use crate::logbook::{LogbookError, Namespace};
use crate::store::StoreError;
use crate::web::Problem;

pub struct Mistake {
    pub status: StatusCode,
    /// Whole sentences. None begins with a name, which must keep its letter case.
    pub message: String,
    pub offers: Vec<Offer>,
}

/// A link to something that can be answered.
pub struct Offer {
    pub label: String,
    /// `None` is the page that has the mistake.
    page: Option<Link>,
    /// What to change in its address.
    parameters: Vec<(&'static str, String)>,
}

impl Offer {
    pub fn parameter(label: impl Display, name: &'static str, value: impl Display) -> Self {
        Self { label: label.to_string(), page: None, parameters: vec![(name, value.to_string())] }
    }

    pub fn page(label: &str, link: Link) -> Self {
        Self { label: label.into(), page: Some(link), parameters: Vec::new() }
    }

    pub fn link(&self, here: &Link) -> Link {
        let page = self.page.as_ref().unwrap_or(here).clone();
        self.parameters.iter().fold(page, |link, (name, value)| link.naming(name, value))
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
            page: None,
            parameters: vec![
                ("cluster", cluster.clone()),
                ("namespace", namespace.clone()),
                ("release", release.into()),
            ],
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
