//! What is open, every release, and how fresh each cluster is.

use askama::Template;

use super::address::ReleaseAddress;
use super::finding_list::FindingList;
use super::link::Link;
use super::pager::Pager;
use super::plot::{SPARKLINE_LENGTH, Sparkline};
use super::{Frame, PageResult, show};
use crate::logbook::{
    Cluster, CountCritical, CountReleases, Findings, Headlines, LatestReleases, Page, PageOf,
    ReleaseSummary, Selector,
};
use crate::text::count;
use crate::web::Site;

const RELEASES_SHOWN: usize = 50;
const FINDINGS_SHOWN: usize = 6;

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview<'a> {
    here: &'a Link,
    selector: &'a Selector,
    /// The list of the open findings in the same cluster and namespace.
    findings: Link,
    critical: usize,
    /// How many releases are on record there.
    on_record: usize,
    open: usize,
    /// Left out while one searches or turns pages.
    worst: Option<FindingList<'a>>,
    search: &'a str,
    has_clusters: bool,
    releases: &'a [ReleaseSummary],
    pager: Pager,
    clusters: Vec<&'a Cluster>,
    frame: &'a Frame,
}

pub async fn page(site: Site, mut frame: Frame) -> PageResult {
    frame.note_lapses(&site, None).await?;
    let here = &frame.here;
    let selector = here.selector();
    let open = Findings { selector: selector.clone(), ..Findings::awaiting_a_look() };
    let first = Page { size: FINDINGS_SHOWN, cursor: None };
    let open = site.ask(&PageOf(&Headlines(&open), first)).await?;
    let findings = Link::local("/findings").within(&selector);
    let has_clusters = frame.has_clusters();

    let search = here.parameter("q").unwrap_or_default();
    let on_record = site.ask(&CountReleases { selector: &selector, search: "" }).await?;
    let among = CountReleases { selector: &selector, search: &search };
    let found = if search.is_empty() { on_record } else { site.ask(&among).await? };
    let pager = Pager::new(here, found, RELEASES_SHOWN);
    let range = pager.range.clone();
    let releases =
        site.ask(&LatestReleases { among, range, recent_revisions: SPARKLINE_LENGTH }).await?;
    let is_selected =
        |cluster: &&Cluster| selector.cluster.as_ref().is_none_or(|name| *name == cluster.name);
    let overview = Overview {
        here,
        selector: &selector,
        critical: site.ask(&CountCritical(&selector)).await?,
        on_record,
        open: open.total,
        worst: (search.is_empty() && pager.is_first() && open.total > 0)
            .then(|| FindingList::new(&open.answer, findings.clone(), has_clusters)),
        findings,
        search: &search,
        has_clusters,
        releases: &releases,
        pager,
        clusters: frame.clusters.iter().filter(is_selected).collect(),
        frame: &frame,
    };
    frame.show("Overview", &overview)
}
