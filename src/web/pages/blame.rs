//! Each value that one path has had.

use askama::Template;
use askama::filters::HtmlSafe;
use axum::http::StatusCode;

use super::address::ReleaseAddress;
use super::lines::{Lines, large_text};
use super::link::Link;
use super::mistake::{Mistake, Offer};
use super::pager::Pager;
use super::revisions::Revisions;
use super::{Frame, StatusAndPage, show};
use crate::logbook::{Attribution, Blame, Holding, RevisionRef};
use crate::release::Status;
use crate::values::{Path, Value};
use crate::web::Site;

const STATES_SHOWN: usize = 200;

#[derive(Template)]
#[template(path = "blame.html")]
struct BlamePage<'a> {
    here: &'a Link,
    revisions: &'a Revisions,
    /// The path, as it was typed.
    typed: &'a str,
    /// `None` if the release has never had a value there.
    history: Result<Option<PathHistory<'a>>, &'a Mistake>,
}

#[derive(Template)]
#[template(path = "path_history.html")]
struct PathHistory<'a> {
    revisions: &'a Revisions,
    typed: &'a str,
    answer: &'a Attribution,
    /// By path, and then latest first.
    states: Vec<PathState<'a>>,
    pager: Pager,
}

impl HtmlSafe for PathHistory<'_> {}

struct PathState<'a> {
    path: &'a Path,
    holding: &'a Holding,
    /// The value of the state before, or null.
    before: &'a Value,
}

impl PathState<'_> {
    /// A value that does not fit its cell, with the lines marked that changed.
    fn large(&self) -> Option<Vec<Lines>> {
        large_text(&self.holding.value)?;
        Lines::of_change(self.before, &self.holding.value)
    }
}

pub async fn page(site: Site, frame: Frame, address: ReleaseAddress) -> StatusAndPage {
    let here = &frame.here;
    let revisions = Revisions::load(&site, &address).await?;
    let typed = here.parameter("path").unwrap_or_default();
    let answer = trace(&site, &revisions, &typed).await;
    let history = answer.as_ref().map(|found| {
        found.as_ref().map(|answer| PathHistory::new(here, &revisions, &typed, answer))
    });
    let page = BlamePage { here, revisions: &revisions, typed: &typed, history };
    let title = format!("{}: {typed}", address.release);
    Ok((Mistake::status_of(&answer), frame.show(&title, &page)?))
}

async fn trace(
    site: &Site,
    revisions: &Revisions,
    typed: &str,
) -> Result<Option<Attribution>, Mistake> {
    let address = &revisions.address;
    let path = typed.parse().map_err(|why| {
        let values = address.values(&revisions.latest().id);
        Mistake::new(StatusCode::BAD_REQUEST, format!("That is no path: {why}."))
            .offering([Offer::page("Choose among the values", values)])
    })?;
    let question = Blame {
        selector: address.selector(),
        release: address.release.clone(),
        // After a restore, the one that Helm would use is not the last that was written.
        revision: revisions.all.last().map(|last| RevisionRef::Id(last.id.clone())),
        path: Some(path),
        ..Blame::default()
    };
    match site.ask(&question).await {
        Err(problem) if problem.status == StatusCode::NOT_FOUND => Ok(None),
        answer => Ok(Some(answer?)),
    }
}

impl<'a> PathHistory<'a> {
    fn new(here: &Link, revisions: &'a Revisions, typed: &'a str, answer: &'a Attribution) -> Self {
        let mut states = Vec::new();
        for leaf in &answer.values {
            for (index, holding) in leaf.history.iter().enumerate().rev() {
                let before = leaf.history[..index].last().map_or(&Value::Null, |it| &it.value);
                states.push(PathState { path: &leaf.path, holding, before });
            }
        }
        let pager = Pager::new(here, states.len(), STATES_SHOWN);
        let states = states.drain(pager.range.clone()).collect();
        Self { revisions, typed, answer, states, pager }
    }

    fn was_typed(&self, path: &Path) -> bool {
        path.to_string() == self.typed
    }

    fn by_path(&self) -> impl Iterator<Item = &[PathState<'a>]> {
        self.states.chunk_by(|a, b| a.path == b.path)
    }
}
