//! What happened and what changed anywhere, by period and path.

use std::fmt::Display;
use std::str::FromStr;

use askama::Template;
use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::link::Link;
use super::mistake::{Mistake, Notice};
use super::{Frame, PageResult, QueryString, diff, filled, show};
use crate::logbook::{
    Changes, Cluster, Clusters, Entry, EventKind, Gap, Journal, Page, Releases, Selector,
};
use crate::time::Typed;
use crate::web::{Problem, Site};

const ENTRIES_SHOWN: usize = 25;
const CHANGES_SHOWN: usize = 12;
const GAPS_SHOWN: usize = 20;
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
    problem: Option<Notice<'a>>,
    /// This page with ages turned into times.
    pinned: Link,
    clusters: &'a [Cluster],
    /// Latest first.
    entries: Vec<(ReleaseAddress, &'a Entry)>,
    total: usize,
    gaps: &'a [Gap],
    latest: Option<Link>,
    earlier: Option<Link>,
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
) -> Result<(StatusCode, PageResult), Problem> {
    if ["since", "until", "path", "release"].iter().all(|name| frame.here.parameter(name).is_none())
    {
        search.since = usual_start(&site).await?;
    }
    let question = search.question();
    let answer = match &question {
        Ok(changes) => {
            let cursor = Some(search.page.as_str()).filter(|cursor| cursor.contains('_'));
            let page = Page { size: ENTRIES_SHOWN, cursor };
            site.ask(&Journal { changes, page, most_changes: CHANGES_SHOWN }).await
        }
        Err(problem) => Err(problem.clone()),
    };
    let (paged, gaps) = answer.as_ref().ok().map(|(paged, gaps)| (paged, &gaps[..])).unzip();
    let entries = paged.iter().flat_map(|paged| &paged.answer);
    let address = |Entry { event, .. }: &Entry| {
        ReleaseAddress::new(&event.cluster, &event.namespace, &event.release)
    };

    let Changes { since, until, .. } = question.unwrap_or_default();
    let since = since.map(|since| format!("{:.0}", since.start())).unwrap_or_default();
    let until = format!("{:.0}", until.map_or_else(Timestamp::now, Typed::end));
    let mistake = answer.as_ref().err().cloned().map(Mistake::from);
    let page = ChangesPage {
        search: &search,
        problem: mistake.as_ref().map(|mistake| mistake.notice(&frame.here)),
        pinned: frame.here.with("since", since).with("until", until),
        clusters: &site.ask(&Clusters {}).await?,
        entries: entries.map(|entry| (address(entry), entry)).collect(),
        total: paged.map_or(0, |paged| paged.total),
        gaps: gaps.unwrap_or_default(),
        latest: filled(&search.page).map(|_| frame.here.with("page", "")),
        earlier: paged.and_then(|paged| Some(frame.here.with("page", paged.next.as_ref()?))),
    };
    Ok((
        mistake.as_ref().map_or(StatusCode::OK, |problem| problem.status),
        frame.show("Changes", &page),
    ))
}

/// A week before the latest revision, so that a quiet cluster still has something to show.
async fn usual_start(site: &Site) -> Result<String, Problem> {
    let releases = site.ask(&Releases { selector: Selector::default() }).await?;
    let latest = releases.iter().map(|release| release.deployed_at).max();
    let start = latest.and_then(|latest| latest.checked_sub(USUAL_PERIOD).ok());
    Ok(start.map(|start| start.strftime("%Y-%m-%d").to_string()).unwrap_or_default())
}
