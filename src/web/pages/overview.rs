//! What is open, every release, and how fresh each cluster is.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;

use super::address::ReleaseAddress;
use super::finding_list::FindingList;
use super::link::Link;
use super::pager::Pager;
use super::plot::{SPARKLINE_LENGTH, Sparkline};
use super::{Frame, PageResult, drift, show};
use crate::audit::Severity;
use crate::logbook::{
    Cluster, Finding, Findings, Headlines, RecentRevisions, Release, Releases, Selector,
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
    /// How many releases and revisions are on record there.
    on_record: (usize, usize),
    /// Worst first.
    open: &'a [Finding],
    /// Left out while one searches or turns pages.
    worst: Option<FindingList<'a>>,
    search: &'a str,
    has_clusters: bool,
    releases: Vec<(&'a Release, Sparkline<'a>)>,
    /// The names that have a drift to look at.
    places: BTreeMap<String, usize>,
    pager: Pager,
    clusters: Vec<&'a Cluster>,
    frame: &'a Frame,
}

impl Overview<'_> {
    fn severity(&self, release: &Release) -> &'static str {
        let address = (&release.release, &release.namespace, &release.cluster);
        let worst = self
            .open
            .iter()
            .find(|finding| (&finding.release, &finding.namespace, &finding.cluster) == address);
        worst.map_or("", |finding| finding.severity.as_str())
    }
}

pub async fn page(site: Site, mut frame: Frame) -> PageResult {
    frame.note_lapses(&site, None).await?;
    let here = &frame.here;
    let selector = here.selector();
    let open = Findings { selector: selector.clone(), ..Findings::awaiting_a_look() };
    let open = site.ask(&Headlines(&open)).await?;
    let mut releases = site.ask(&Releases { selector: selector.clone() }).await?;
    let revisions = releases.iter().map(|release| release.revisions as usize).sum();
    let on_record = (releases.len(), revisions);
    let places = match selector.cluster.as_ref().or(selector.namespace.as_ref()) {
        Some(_) => drift::comparable(&site).await?,
        None => drift::places(&releases),
    };
    let has_clusters = frame.has_clusters();

    let search = here.parameter("q").unwrap_or_default();
    releases.retain(|release| matches(release, &search));
    releases.sort_by_key(|release| Reverse(release.deployed_at));
    let (shown, pager) = Pager::paginate(here, &releases, RELEASES_SHOWN);
    let recent = site.ask(&RecentRevisions { releases: shown, length: SPARKLINE_LENGTH }).await?;
    let findings = Link::local("/findings").within(&selector);
    let worst = &open[..open.len().min(FINDINGS_SHOWN)];
    let is_selected =
        |cluster: &&Cluster| selector.cluster.as_ref().is_none_or(|name| *name == cluster.name);
    let overview = Overview {
        here,
        selector: &selector,
        critical: open.iter().filter(|finding| finding.severity == Severity::Critical).count(),
        on_record,
        open: &open,
        worst: (search.is_empty() && pager.is_first() && !open.is_empty())
            .then(|| FindingList::new(worst, findings.clone(), has_clusters)),
        findings,
        search: &search,
        has_clusters,
        releases: shown.iter().zip(recent.iter().map(|steps| Sparkline::new(steps))).collect(),
        places,
        pager,
        clusters: frame.clusters.iter().filter(is_selected).collect(),
        frame: &frame,
    };
    frame.show("Overview", &overview)
}

fn matches(release: &Release, search: &str) -> bool {
    let Release { cluster, namespace, release, chart, status, .. } = release;
    let text = format!("{cluster}/{namespace}/{release} {chart} {status}").to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}
