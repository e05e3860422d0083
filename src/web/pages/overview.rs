//! What is open, every release, and how fresh each cluster is.

use std::collections::BTreeMap;

use askama::Template;

use super::address::ReleaseAddress;
use super::link::Link;
use super::pager::Pager;
use super::plot::{SPARKLINE_LENGTH, Sparkline};
use super::{Frame, PageResult, show};
use crate::audit::Severity;
use crate::logbook::{
    CountReleases, Finding, FindingRef, FindingRefs, Findings, Headlines, LatestReleases,
    Namesakes, Recent, Release, Selector,
};
use crate::text::count;
use crate::web::{Problem, Site};

const RELEASES_SHOWN: usize = 50;
const FINDINGS_SHOWN: usize = 6;

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview<'a> {
    frame: &'a Frame,
    selector: &'a Selector,
    search: &'a str,
    /// Worst first.
    open: Vec<FindingRef>,
    /// The first few of those.
    listed: Vec<Finding>,
    on_record: usize,
    releases: Vec<(Release, Vec<Recent>)>,
    namesakes: BTreeMap<String, i64>,
    pager: Pager,
}

pub async fn page(site: Site, mut frame: Frame) -> PageResult {
    let (selector, search) = (&frame.here.selector(), &frame.here.typed("q"));
    let findings = async {
        let question = Findings { selector: selector.clone(), ..Findings::awaiting_a_look() };
        let open = site.ask(&FindingRefs(&question)).await?;
        let listed = site.ask(&Headlines(&open[..open.len().min(FINDINGS_SHOWN)])).await?;
        Ok::<_, Problem>((open, listed))
    };
    let releases = async {
        let on_record = site.ask(&CountReleases(selector, "")).await?;
        let among = CountReleases(selector, search);
        let found = if search.is_empty() { on_record } else { site.ask(&among).await? };
        let pager = Pager::new(&frame.here, found, RELEASES_SHOWN);
        let (range, recent_revisions) = (pager.range.clone(), SPARKLINE_LENGTH);
        let releases = site.ask(&LatestReleases { among, range, recent_revisions }).await?;
        let names: Vec<_> = releases.iter().map(|(it, _)| it.release.clone()).collect();
        Ok((on_record, pager, releases, site.ask(&Namesakes(Some(&names))).await?))
    };
    let sync = frame.sync.look_closer(&site, selector.clone(), None, &frame.clusters);
    let ((), (open, listed), (on_record, pager, releases, namesakes)) =
        futures::try_join!(sync, findings, releases)?;
    let frame = &frame;
    let page =
        Overview { frame, selector, search, open, listed, on_record, releases, namesakes, pager };
    frame.show("Overview", &page)
}

impl Overview<'_> {
    fn critical(&self) -> &[FindingRef] {
        &self.open[..self.open.partition_point(|it| it.severity == Severity::Critical)]
    }

    fn has_open_critical(&self, release: &Release) -> bool {
        self.critical().iter().any(|finding| finding.release_pk == release.pk)
    }
}
