//! What changed anywhere, by period and path.

use askama::Template;
use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::link::Link;
use super::pager::Pager;
use super::{Frame, PageResult, QueryString, diff, filled, show};
use crate::logbook::{Changes, Gap, Releases, Selector, ValueChange};
use crate::release::Status;
use crate::time;
use crate::web::{Problem, Site};

const REVISIONS_SHOWN: usize = 25;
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
}

#[derive(Template)]
#[template(path = "changes.html")]
struct ChangesPage<'a> {
    search: &'a ChangesQuery,
    problem: Option<&'a Problem>,
    /// This page with ages turned into times.
    pinned: Link,
    /// Latest first.
    revisions: Vec<(ReleaseAddress, &'a [ValueChange])>,
    gaps: &'a [Gap],
    pager: Pager,
}

impl ChangesQuery {
    fn question(&self) -> Result<Changes, Problem> {
        let time = |name, text: &str| {
            let parsed = filled(text).map(|text| time::parse(&text)).transpose();
            parsed.map_err(|why| Problem::bad_request(format!("{name}: {why}")))
        };
        Ok(Changes {
            selector: Selector {
                cluster: filled(&self.cluster),
                context: None,
                namespace: filled(&self.namespace),
            },
            release: filled(&self.release),
            since: time("Since", &self.since)?,
            until: time("Until", &self.until)?,
            path: filled(&self.path),
            ..Changes::default()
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
        Ok(question) => site.ask(question).await,
        Err(problem) => Err(problem.clone()),
    };
    let (changes, gaps) =
        answer.as_ref().map_or((&[][..], &[][..]), |answer| (&answer.changes, &answer.gaps));
    let by_revision: Vec<_> =
        changes.chunk_by(|a, b| a.revision_id == b.revision_id).rev().collect();
    let (shown, pager) = Pager::paginate(&frame.here, &by_revision, REVISIONS_SHOWN);
    let address = |change: &ValueChange| {
        ReleaseAddress::new(&change.cluster, &change.namespace, &change.release)
    };

    let Changes { since, until, .. } = question.unwrap_or_default();
    let since = since.map(|since| format!("{since:.0}")).unwrap_or_default();
    let page = ChangesPage {
        search: &search,
        problem: answer.as_ref().err(),
        pinned: frame
            .here
            .with("since", since)
            .with("until", format!("{:.0}", until.unwrap_or_else(Timestamp::now))),
        revisions: shown.iter().map(|&changes| (address(&changes[0]), changes)).collect(),
        gaps,
        pager,
    };
    Ok((
        page.problem.map_or(StatusCode::OK, |problem| problem.status),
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
