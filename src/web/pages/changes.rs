//! What happened and what changed anywhere, by period and path.

use askama::Template;
use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};

use super::address::ReleaseAddress;
use super::link::Link;
use super::mistake::{Mistake, Offer};
use super::pager::Pager;
use super::{Frame, PageResult, diff, show};
use crate::logbook::{
    Changes, CountReleases, EventKind, Journal, JournalPage, LatestReleases, Page, Selector,
    TypedPeriod,
};
use crate::time::{Typed, is_in_future};
use crate::web::{Problem, Site};

const ENTRIES_SHOWN: usize = 25;
const USUAL_PERIOD: SignedDuration = SignedDuration::from_hours(7 * 24);
/// So many of the latest releases are searched for one that is not dated in the future.
const RELEASES_SEARCHED: usize = 100;

#[derive(Template)]
#[template(path = "changes.html")]
struct ChangesPage<'a> {
    frame: &'a Frame,
    /// As it was typed, or else the usual start.
    since: String,
    question: Changes,
    /// This page with ages turned into times.
    pinned: Link,
    pager: Pager,
    journal: JournalPage,
}

pub async fn page(site: Site, frame: Frame) -> PageResult {
    let (here, selector) = (&frame.here, frame.here.selector());
    let mut since = here.typed("since");
    if ["since", "until", "path", "release"].iter().all(|name| here.parameter(name).is_none()) {
        since = usual_start(&site, &selector).await?;
    }
    let period = TypedPeriod {
        since: frame.parse("Since", &since),
        until: frame.parse("Until", &here.typed("until")),
    };
    let (release, path) = (here.filled("release"), frame.parse("Path", &here.typed("path")));
    let question = Changes { selector, release, period, path, source: None };
    let journal = match frame.mistake() {
        Some(_) => JournalPage::default(),
        None => frame.note(read(&site, &question, &here.typed("page")).await).unwrap_or_default(),
    };
    let start = period.since.map(|since| format!("{:.0}", since.start())).unwrap_or_default();
    let end = format!("{:.0}", period.until.map_or_else(Timestamp::now, Typed::end));
    let pinned = here.with("since", start).with("until", end);
    let pager = Pager::of_journal(here, &journal);
    frame.show("Changes", &ChangesPage { frame: &frame, since, question, pinned, pager, journal })
}

async fn read(site: &Site, changes: &Changes, cursor: &str) -> Result<JournalPage, Mistake> {
    let page = Page { size: ENTRIES_SHOWN, cursor: Some(cursor).filter(|it| it.contains('_')) };
    let journal = site.ask(&Journal(changes, page)).await?;
    let Some(near) = journal.near_paths else { return Ok(journal) };
    let offers = near.iter().map(|path| Offer::parameter(path, "path", path));
    Err(Mistake::new(StatusCode::NOT_FOUND, changes.unknown_path()).offering(offers))
}

/// A week before the latest revision, so that a quiet place still has something to show. One that a
/// wrong clock dated in the future would hide all others.
async fn usual_start(site: &Site, selector: &Selector) -> Result<String, Problem> {
    let (among, range) = (CountReleases(selector, ""), 0..RELEASES_SEARCHED);
    let releases = site.ask(&LatestReleases { among, range, recent_revisions: 0 }).await?;
    let latest = releases.iter().map(|(it, _)| it.deployed_at).find(|time| !is_in_future(*time));
    let start = latest.and_then(|latest| latest.checked_sub(USUAL_PERIOD).ok());
    Ok(start.map(|start| start.strftime("%Y-%m-%d").to_string()).unwrap_or_default())
}
