//! What happened and what changed anywhere, by period and path.

use std::fmt::Display;
use std::str::FromStr;

use askama::Template;
use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::link::Link;
use super::mistake::{Mistake, Notice, Offer};
use super::pager::Pager;
use super::{Frame, QueryString, StatusAndPage, diff, filled, show};
use crate::logbook::{
    Changes, Cluster, Entry, EventKind, Gap, Journal, JournalPage, Page, Release, Releases,
    Selector,
};
use crate::time::{Typed, is_in_future};
use crate::web::{Problem, Site};

const ENTRIES_SHOWN: usize = 25;
const CHANGES_SHOWN: usize = 12;
const USUAL_PERIOD: SignedDuration = SignedDuration::from_hours(7 * 24);

/// As it was typed, so that the form can show it again.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ChangesQuery {
    since: String,
    until: String,
    path: String,
    cluster: String,
    namespace: String,
    release: String,
    /// The cursor of the page.
    page: String,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct ChangesPage<'a> {
    search: &'a ChangesQuery,
    question: &'a Changes,
    problem: Option<Notice<'a>>,
    /// This page with ages turned into times.
    pinned: Link,
    clusters: &'a [Cluster],
    /// Latest first.
    entries: Vec<(ReleaseAddress, &'a Entry)>,
    gaps: &'a [Gap],
    pager: Pager,
}

impl ChangesQuery {
    fn question(&self) -> Result<Changes, Problem> {
        fn field<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<Option<T>, Problem> {
            let parsed = filled(text).map(|text| text.parse()).transpose();
            parsed.map_err(|why| Problem::bad_request(format!("{name}: {why}")))
        }
        Ok(Changes {
            selector: Selector {
                cluster: filled(&self.cluster),
                context: None,
                namespace: filled(&self.namespace),
            },
            release: filled(&self.release),
            since: field("Since", &self.since)?,
            until: field("Until", &self.until)?,
            path: field("Path", &self.path)?,
            source: None,
        })
    }
}

pub async fn page(
    site: Site,
    frame: Frame,
    QueryString(mut search): QueryString<ChangesQuery>,
) -> StatusAndPage {
    let here = &frame.here;
    if ["since", "until", "path", "release"].iter().all(|name| here.parameter(name).is_none()) {
        search.since = usual_start(&site, &here.selector()).await?;
    }
    let question = search.question();
    let answer = match &question {
        Ok(changes) => read(&site, changes, &search.page).await,
        Err(problem) => Err(problem.clone().into()),
    };
    let (question, empty) = (question.unwrap_or_default(), JournalPage::default());
    let journal = answer.as_ref().unwrap_or(&empty);
    let address = |Entry { event, .. }: &Entry| {
        ReleaseAddress::new(&event.cluster, &event.namespace, &event.release)
    };
    let since = question.since.map(|since| format!("{:.0}", since.start())).unwrap_or_default();
    let until = format!("{:.0}", question.until.map_or_else(Timestamp::now, Typed::end));
    let page = ChangesPage {
        search: &search,
        question: &question,
        problem: answer.as_ref().err().map(|mistake| mistake.notice(here)),
        pinned: here.with("since", since).with("until", until),
        clusters: &frame.clusters,
        entries: journal.entries.iter().map(|entry| (address(entry), entry)).collect(),
        gaps: &journal.gaps,
        pager: Pager::of_journal(here, journal),
    };
    Ok((Mistake::status_of(&answer), frame.show("Changes", &page)?))
}

async fn read(site: &Site, changes: &Changes, cursor: &str) -> Result<JournalPage, Mistake> {
    let page = Page { size: ENTRIES_SHOWN, cursor: Some(cursor).filter(|it| it.contains('_')) };
    let journal = site.ask(&Journal { changes, page, most_changes: CHANGES_SHOWN }).await?;
    let Some(near) = journal.near_paths else { return Ok(journal) };
    let offers = near.iter().map(|path| Offer::parameter(path, "path", path));
    Err(Mistake::new(StatusCode::NOT_FOUND, changes.unknown_path()).offering(offers))
}

/// A week before the latest revision, so that a quiet place still has something to show. One that a
/// wrong clock dated in the future would hide all others.
async fn usual_start(site: &Site, selector: &Selector) -> Result<String, Problem> {
    let releases = site.ask(&Releases { selector: Selector::default() }).await?;
    let is_selected = |release: &&Release| {
        selector.cluster.as_ref().is_none_or(|name| *name == release.cluster)
            && selector.namespace.as_ref().is_none_or(|name| *name == release.namespace)
    };
    let times = releases.iter().filter(is_selected).map(|release| release.deployed_at);
    let latest = times.filter(|time| !is_in_future(*time)).max();
    let start = latest.and_then(|latest| latest.checked_sub(USUAL_PERIOD).ok());
    Ok(start.map(|start| start.strftime("%Y-%m-%d").to_string()).unwrap_or_default())
}
