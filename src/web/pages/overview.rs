//! What is open, and every release.

use std::cmp::Reverse;

use askama::Template;

use super::address::ReleaseAddress;
use super::findings::FindingList;
use super::pager::Pager;
use super::plot::{SPARKLINE_LENGTH, Sparkline};
use super::{Frame, PageResult, show};
use crate::audit::Severity;
use crate::logbook::{
    self, Finding, Findings, Headlines, RecentRevisions, Release, Releases, Selector,
};
use crate::text::count;
use crate::web::Site;

const RELEASES_SHOWN: usize = 50;
const FINDINGS_SHOWN: usize = 6;

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview<'a> {
    headline: String,
    on_record: String,
    /// Worst first.
    open: &'a [Finding],
    /// Left out while one searches or turns pages.
    worst: Option<FindingList<'a>>,
    search: &'a str,
    has_clusters: bool,
    releases: Vec<(&'a Release, Sparkline<'a>)>,
    pager: Pager,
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

pub async fn page(site: Site, frame: Frame) -> PageResult {
    let open = site
        .ask(&Headlines(&Findings { state: Some(logbook::State::Open), ..Findings::default() }))
        .await?;
    let mut releases = site.ask(&Releases { selector: Selector::default() }).await?;
    let revisions = releases.iter().map(|release| release.revisions as usize).sum();
    let on_record = format!(
        "{} of {} on record",
        count(revisions, "revision"),
        count(releases.len(), "release")
    );
    let has_clusters = releases.iter().any(|release| release.cluster != releases[0].cluster);
    let headline =
        match open.iter().filter(|finding| finding.severity == Severity::Critical).count() {
            _ if releases.is_empty() => "Nothing is on record yet".into(),
            0 => "No critical finding is open".into(),
            critical => format!("{} open", count(critical, "critical finding")),
        };

    let search = frame.here.parameter("q").unwrap_or_default();
    releases.retain(|release| matches(release, &search));
    releases.sort_by_key(|release| Reverse(release.deployed_at));
    let (shown, pager) = Pager::paginate(&frame.here, &releases, RELEASES_SHOWN);
    let recent = site.ask(&RecentRevisions { releases: shown, length: SPARKLINE_LENGTH }).await?;
    let worst = &open[..open.len().min(FINDINGS_SHOWN)];
    let overview = Overview {
        headline,
        on_record,
        open: &open,
        worst: (search.is_empty() && pager.is_first() && !open.is_empty())
            .then_some(FindingList(worst)),
        search: &search,
        has_clusters,
        releases: shown.iter().zip(recent.iter().map(|steps| Sparkline::new(steps))).collect(),
        pager,
    };
    frame.show("Overview", &overview)
}

fn matches(release: &Release, search: &str) -> bool {
    let Release { cluster, namespace, release, chart, status, .. } = release;
    let text = format!("{cluster}/{namespace}/{release} {chart} {status}").to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| text.contains(word))
}
