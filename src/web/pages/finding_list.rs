//! Findings as rows, each of which says where it is, what was lost and what that did.

use askama::Template;
use askama::filters::HtmlSafe;

use super::link::Link;
use super::show;
use crate::audit::{Acknowledgement, Acknowledger, Kind};
use crate::logbook::{Finding, Keys, State};

#[derive(Template)]
#[template(path = "finding_list.html")]
pub struct FindingList<'a> {
    findings: &'a [Finding],
    /// The list that a row's cluster and namespace narrow. `None` on a release's own page.
    list: Option<Link>,
    names_clusters: bool,
}

impl HtmlSafe for FindingList<'_> {}

impl<'a> FindingList<'a> {
    pub fn new(findings: &'a [Finding], list: Link, names_clusters: bool) -> Self {
        Self { findings, list: Some(list), names_clusters }
    }

    pub fn of_one_release(findings: &'a [Finding]) -> Self {
        Self { findings, list: None, names_clusters: false }
    }
}

/// The words that follow "Acknowledged by".
pub fn acknowledger(acknowledgement: &Acknowledgement) -> &str {
    match acknowledgement.by {
        Acknowledger::Person => acknowledgement.user.as_deref().unwrap_or("a person"),
        Acknowledger::Label => "the revision's label",
        Acknowledger::Policy => "the policy",
    }
}

/// The words that follow the release's name.
pub fn headline(kind: Kind) -> &'static str {
    match kind {
        Kind::ValuesLost => "lost values",
        Kind::StaleDefaults => "kept an old chart's defaults",
        Kind::UnreadKey => "was given keys that its chart does not read",
        Kind::NoEffect => "was given a change that had no effect",
        Kind::ListReplaced => "replaced a default list",
        Kind::TypeTrap => "was given a value of a doubtful type",
        Kind::ChartEffect => "was changed by its chart",
    }
}
