//! The list of findings, and the page that an alert links to.

use askama::Template;
use askama::filters::HtmlSafe;
use axum::Form;
use axum::extract::Path;
use axum::extract::rejection::FormRejection;
use axum::response::Redirect;
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::link::Link;
use super::pager::Pager;
use super::plot::Plot;
use super::{Frame, PageResult, QueryString, show};
use crate::audit::{Acknowledger, FindingKey, Kind, Outcome};
use crate::logbook::{self, Acknowledge, Finding, Findings, Headlines, LogbookError};
use crate::text::is_command;
use crate::web::{Problem, Site};

const FINDINGS_SHOWN: usize = 50;
const KEYS_SHOWN: usize = 200;
/// How many revisions the plot shows on each side of a finding's.
const CONTEXT: usize = 9;

#[derive(Template)]
#[template(path = "finding_list.html")]
pub struct FindingList<'a>(pub &'a [Finding]);

impl HtmlSafe for FindingList<'_> {}

#[derive(Deserialize)]
pub struct FindingsQuery {
    state: Option<logbook::State>,
    namespace: Option<String>,
    release: Option<String>,
    cluster: Option<String>,
}

#[derive(Template)]
#[template(path = "findings.html")]
struct FindingsPage<'a> {
    here: &'a Link,
    state: logbook::State,
    release: Option<&'a str>,
    list: FindingList<'a>,
    pager: Pager,
}

pub async fn list(
    site: Site,
    frame: Frame,
    QueryString(filter): QueryString<FindingsQuery>,
) -> PageResult {
    let FindingsQuery { state, namespace, release, cluster } = filter;
    let (state, selector) = (
        state.unwrap_or(logbook::State::Open),
        logbook::Selector { cluster, namespace, context: None },
    );
    let question = Findings { selector, release, state: Some(state), ..Findings::default() };
    let findings = site.ask(&Headlines(&question)).await?;
    let (shown, pager) = Pager::paginate(&frame.here, &findings, FINDINGS_SHOWN);
    let release = question.release.as_deref();
    frame.show(
        "Findings",
        &FindingsPage { here: &frame.here, state, release, list: FindingList(shown), pager },
    )
}

#[derive(Template)]
#[template(path = "finding.html")]
struct FindingPage<'a> {
    finding: &'a Finding,
    title: &'a str,
    address: &'a ReleaseAddress,
    diff: Link,
    keys: &'a [FindingKey],
    pager: Pager,
    plot: Plot<'a>,
}

pub async fn page(site: Site, frame: Frame, Path(id): Path<String>) -> PageResult {
    let found = site.ask(&Findings { id: Some(id.clone()), ..Findings::default() }).await?;
    let finding = found.first().ok_or(LogbookError::NoFinding(id))?;
    let address = ReleaseAddress::of_finding(finding);
    let history = site.ask(&address.history()).await?;
    let others = Findings {
        selector: address.selector(),
        release: Some(address.release.clone()),
        ..Findings::default()
    };
    let others = site.ask(&Headlines(&others)).await?;

    let at =
        history.iter().position(|revision| revision.id == finding.revision_id).unwrap_or_default();
    let plot = Plot::new(
        &address,
        &history,
        at.saturating_sub(CONTEXT)..history.len().min(at + CONTEXT + 1),
        &others,
    );
    let diff = match &finding.baseline_id {
        Some(baseline) => address.diff(&finding.revision_id).with("from", baseline),
        None => address.values(&finding.revision_id),
    };
    let (keys, pager) = Pager::paginate(&frame.here, &finding.detail.keys, KEYS_SHOWN);
    let title = format!("{} {}", finding.release, headline(finding.kind));
    frame.show(
        &title,
        &FindingPage { finding, title: &title, address: &address, diff, keys, pager, plot },
    )
}

fn headline(kind: Kind) -> &'static str {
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

impl FindingPage<'_> {
    fn outcome(&self, key: &FindingKey) -> &'static str {
        match key.outcome {
            Some(Outcome::Default) => "chart default",
            Some(Outcome::Removed) => "gone",
            Some(Outcome::Shrunk) => "lost entries",
            Some(Outcome::Replaced) => "replaced",
            Some(Outcome::Ignored) => "no longer read",
            Some(Outcome::Blanked) => "now empty",
            None => "",
        }
    }

    /// While the finding as a whole still stands.
    fn is_put_right(&self, key: &FindingKey) -> bool {
        self.finding.resolved_at.is_none()
            && key.counts()
            && !self.finding.outstanding.contains(&key.path)
    }
}

/// Without a reason, the acknowledgement is taken back.
#[derive(Deserialize)]
pub struct AckForm {
    reason: Option<String>,
}

pub async fn acknowledge(
    site: Site,
    Path(id): Path<String>,
    form: Result<Form<AckForm>, FormRejection>,
) -> Result<Redirect, Problem> {
    let finding = site.ask(&Acknowledge { id, reason: form?.0.reason, lasts: None }).await?;
    Ok(Redirect::to(&Link::finding(&finding.id).to_string()))
}
