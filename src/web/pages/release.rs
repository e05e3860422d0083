//! One release's history.

use askama::Template;

use super::address::ReleaseAddress;
use super::link::Link;
use super::pager::Pager;
use super::plot::Plot;
use super::revisions::{Break, Entry, Revisions};
use super::{Frame, PageResult, show};
use crate::audit::Severity;
use crate::logbook::{Finding, Revision, State, Unjudged};
use crate::release::Status;
use crate::text::count;
use crate::web::Site;

const REVISIONS_SHOWN: usize = 60;
const FINDINGS_SHOWN: usize = 4;

#[derive(Template)]
#[template(path = "release.html")]
struct HistoryPage<'a> {
    frame: &'a Frame,
    revisions: &'a Revisions,
    /// In any state, worst first.
    findings: &'a [Finding],
    open: usize,
    /// The worst of those that are open.
    listed: &'a [&'a Finding],
    plot: Plot<'a>,
    /// The ids that the form for comparing starts with.
    from: &'a str,
    to: &'a str,
    /// Oldest first.
    entries: Vec<Entry<'a>>,
    pager: Pager,
}

pub async fn page(site: Site, mut frame: Frame, address: ReleaseAddress) -> PageResult {
    let revisions = Revisions::load(&site, &address).await?;
    let (selector, release) = (revisions.address.selector(), Some(address.release.clone()));
    frame.sync.unjudged = site.ask(&Unjudged { selector, release }).await?;
    let findings = revisions.findings(&site).await?;
    let awaits_a_look = |it: &&Finding| it.state == State::Open && it.severity > Severity::Info;
    let open: Vec<_> = findings.iter().filter(awaits_a_look).collect();

    let total = revisions.all.len();
    let pager = Pager::new(&frame.here, total, REVISIONS_SHOWN);
    let shown = total - pager.range.end..total - pager.range.start;
    let to = revisions.all[shown.clone()].last();
    let from = to.and_then(|to| revisions.baseline_of(to).or(revisions.before(to)));
    let page = HistoryPage {
        frame: &frame,
        revisions: &revisions,
        findings: &findings,
        open: open.len(),
        listed: &open[..open.len().min(FINDINGS_SHOWN)],
        plot: Plot::new(&revisions, shown.clone(), &findings),
        from: from.map_or("", |from| &from.id),
        to: to.map_or("", |to| &to.id),
        entries: revisions.entries(shown),
        pager,
    };
    frame.show(&address.release, &page)
}

impl HistoryPage<'_> {
    fn summary(&self) -> String {
        let all = count(self.revisions.all.len(), "revision");
        match self.revisions.all.iter().filter(|revision| !revision.in_cluster).count() {
            0 => all,
            deleted => format!("{all}, of which Helm has deleted {deleted}"),
        }
    }

    /// How many overrides it has more than its baseline.
    fn growth(&self, revision: &Revision) -> i64 {
        let baseline = self.revisions.baseline_of(revision).unwrap_or(revision);
        i64::from(revision.overrides) - i64::from(baseline.overrides)
    }

    fn findings_of(&self, revision: &Revision) -> Vec<&Finding> {
        self.findings.iter().filter(|finding| finding.revision_id == revision.id).collect()
    }
}
