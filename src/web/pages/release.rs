//! One release's history.

use askama::Template;

use super::address::ReleaseAddress;
use super::findings::FindingList;
use super::link::Link;
use super::pager::Pager;
use super::plot::Plot;
use super::{Frame, PageResult, show};
use crate::logbook::{self, Finding, Findings, Headlines, Revision};
use crate::text::count;
use crate::web::Site;

const REVISIONS_SHOWN: usize = 60;
const FINDINGS_SHOWN: usize = 4;

#[derive(Template)]
#[template(path = "release.html")]
struct HistoryPage<'a> {
    address: &'a ReleaseAddress,
    history: &'a [Revision],
    summary: String,
    open: usize,
    worst: FindingList<'a>,
    all_open: Link,
    plot: Plot<'a>,
    /// The ids that the form for comparing starts with.
    from: &'a str,
    to: &'a str,
    /// Latest first.
    rows: Vec<RevisionRow<'a>>,
    pager: Pager,
}

struct RevisionRow<'a> {
    revision: &'a Revision,
    /// How many overrides it has more than the revision before.
    growth: i64,
    is_reinstall: bool,
    findings: Vec<&'a Finding>,
}

pub async fn page(site: Site, frame: Frame, address: ReleaseAddress) -> PageResult {
    let history = site.ask(&address.history()).await?;
    let findings = Findings {
        selector: address.selector(),
        release: Some(address.release.clone()),
        ..Findings::default()
    };
    let findings = site.ask(&Headlines(&findings)).await?;
    let open: Vec<_> =
        findings.iter().filter(|finding| finding.state == logbook::State::Open).cloned().collect();

    let pager = Pager::new(&frame.here, history.len(), REVISIONS_SHOWN);
    let shown = history.len() - pager.range.end..history.len() - pager.range.start;
    let row = |index: usize| {
        let (revision, before) = (&history[index], history[..index].last());
        RevisionRow {
            revision,
            growth: before
                .map_or(0, |before| i64::from(revision.overrides) - i64::from(before.overrides)),
            is_reinstall: before.is_some_and(|before| before.installation != revision.installation),
            findings: findings
                .iter()
                .filter(|finding| finding.revision_id == revision.id)
                .collect(),
        }
    };
    let summary = match history.iter().filter(|revision| !revision.in_cluster).count() {
        0 => count(history.len(), "revision"),
        deleted => {
            format!("{}, of which Helm has deleted {deleted}", count(history.len(), "revision"))
        }
    };
    let all_open = Link::local("/findings")
        .with("namespace", &address.namespace)
        .with("release", &address.release);
    let id = |back| {
        history[shown.clone()].iter().rev().nth(back).map_or("", |revision| revision.id.as_str())
    };
    let page = HistoryPage {
        address: &address,
        history: &history,
        summary,
        open: open.len(),
        worst: FindingList(&open[..open.len().min(FINDINGS_SHOWN)]),
        all_open: all_open.with("cluster", address.cluster.as_deref().unwrap_or_default()),
        plot: Plot::new(&address, &history, shown.clone(), &findings),
        from: id(1),
        to: id(0),
        rows: shown.clone().rev().map(row).collect(),
        pager,
    };
    frame.show(&address.release, &page)
}
