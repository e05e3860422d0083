//! Each value that one path has had.

use askama::Template;
use axum::http::StatusCode;

use super::address::ReleaseAddress;
use super::lines::{Lines, large_text};
use super::link::Link;
use super::mistake::{Mistake, Offer};
use super::pager::Pager;
use super::revisions::Revisions;
use super::{Frame, PageResult, show};
use crate::logbook::{Attribution, Blame, Holding, RevisionSelector};
use crate::release::Status;
use crate::values::{Path, Value};
use crate::web::Site;

const STATES_SHOWN: usize = 200;

#[derive(Template)]
#[template(path = "blame.html")]
struct BlamePage<'a> {
    frame: &'a Frame,
    revisions: &'a Revisions,
    /// The path, as it was typed.
    typed: &'a str,
    /// `None` if the release has never had a value there.
    answer: Option<&'a Attribution>,
    /// Those of each path, latest first.
    paths: Vec<&'a [PathState<'a>]>,
    pager: Pager,
}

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

pub async fn page(site: Site, frame: Frame, address: ReleaseAddress) -> PageResult {
    let revisions = &Revisions::load(&site, &address).await?;
    let typed = &frame.here.typed("path");
    let answer = frame.note(trace(&site, revisions, typed).await).flatten();
    let mut states = Vec::new();
    for leaf in answer.iter().flat_map(|answer| &answer.values) {
        for (index, holding) in leaf.history.iter().enumerate().rev() {
            let before = leaf.history[..index].last().map_or(&Value::Null, |it| &it.value);
            states.push(PathState { path: &leaf.path, holding, before });
        }
    }
    let (states, pager) = Pager::paginate(&frame.here, &states, STATES_SHOWN);
    let paths = states.chunk_by(|a, b| a.path == b.path).collect();
    let page = BlamePage { frame: &frame, revisions, typed, answer: answer.as_ref(), paths, pager };
    frame.show(&format!("{}: {typed}", address.release), &page)
}

async fn trace(
    site: &Site,
    revisions: &Revisions,
    typed: &str,
) -> Result<Option<Attribution>, Mistake> {
    let path = typed.parse().map_err(|why| {
        let values = revisions.address.values(&revisions.latest().id);
        Mistake::new(StatusCode::BAD_REQUEST, format!("That is no path: {why}."))
            .offering([Offer::page("Choose among the values", values)])
    })?;
    // After a restore, the one that Helm would use is not the last that was written.
    let last = revisions.all.last().unwrap_or(revisions.latest());
    match site
        .ask(&Blame { of: RevisionSelector::of(&revisions.release, last), path: Some(path) })
        .await
    {
        Err(problem) if problem.status == StatusCode::NOT_FOUND => Ok(None),
        answer => Ok(Some(answer?)),
    }
}
