//! The page that an alert links to, and its form for acknowledging.

use askama::Template;
use axum::Form;
use axum::extract::Path;
use axum::extract::rejection::FormRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::lines::Lines;
use super::link::Link;
use super::mistake::Mistake;
use super::pager::Pager;
use super::plot::Plot;
use super::revisions::Revisions;
use super::{Frame, PageResult, filled, show};
use crate::audit::{Acknowledgement, Acknowledger, FindingKey, Kind, Outcome};
use crate::logbook::{Acknowledge, Compared, Finding, Findings, Keys, LogbookError, State};
use crate::policy::Verb;
use crate::text::is_command;
use crate::web::{Problem, Site};
use crate::{markdown, time};

const KEYS_SHOWN: usize = 200;
/// Of the effects and of the keys, so many go beside the fix. It must stay on a phone's screen.
const EFFECTS_SHOWN: usize = 3;
const WORST_SHOWN: usize = 2;
/// How many revisions the plot shows on each side of a finding's.
const CONTEXT: usize = 9;
const RESENT_WITHIN: SignedDuration = SignedDuration::from_mins(1);
const DURATIONS: [(&str, &str); 4] =
    [("", "for good"), ("4h", "4 hours"), ("1d", "a day"), ("7d", "a week")];

#[derive(Template)]
#[template(path = "finding.html")]
struct FindingPage<'a> {
    frame: &'a Frame,
    finding: &'a Finding,
    title: &'a str,
    revisions: &'a Revisions,
    diff: Link,
    may_reveal: bool,
    may_acknowledge: bool,
    has_key: bool,
    keys: &'a [FindingKey],
    pager: Pager,
    plot: Plot<'a>,
    /// What was typed in a form that was refused, or that was sent after its session had ended.
    form: AckForm,
}

/// Without a reason, the acknowledgement is taken back.
#[derive(Deserialize)]
pub struct AckForm {
    reason: Option<String>,
    /// Empty is for good.
    #[serde(default, rename = "for")]
    lasts: String,
    /// The time of the acknowledgement that the page showed, if it showed one.
    replaces: Option<Timestamp>,
}

pub async fn page(site: Site, frame: Frame, Path(id): Path<String>) -> PageResult {
    let (reason, lasts) = (frame.here.filled("reason"), frame.here.typed("for"));
    render(&site, &frame, &id, AckForm { reason, lasts, replaces: None }).await
}

pub async fn acknowledge(
    site: Site,
    frame: Frame,
    Path(id): Path<String>,
    form: Result<Form<AckForm>, FormRejection>,
) -> Result<Response, Problem> {
    let Form(form) = form?;
    Ok(match frame.note(submit(&site, &id, &form).await) {
        Some(()) => Redirect::to(&Link::finding(&id).to_string()).into_response(),
        None => render(&site, &frame, &id, form).await?.into_response(),
    })
}

async fn submit(site: &Site, id: &str, form: &AckForm) -> Result<(), Mistake> {
    let _turn = site.turn_to_acknowledge().await;
    let finding = find(site, id).await?;
    match finding.acknowledgement.filter(|given| Some(given.at) != form.replaces) {
        Some(given) if form.is_done(&given, site.viewer.user.clone()) => Ok(()),
        Some(_) => {
            let message =
                "Nothing was changed: this finding was acknowledged while you had it open.";
            Err(Mistake::new(StatusCode::CONFLICT, message))
        }
        None => {
            let (reason, lasts) = (form.reason.clone(), filled(&form.lasts));
            site.ask(&Acknowledge { id: finding.id, reason, lasts }).await?;
            Ok(())
        }
    }
}

impl AckForm {
    /// Whether `given` is what this form of `user` leads to, as after a double click.
    fn is_done(&self, given: &Acknowledgement, user: Option<String>) -> bool {
        let is_by_person = given.by == Acknowledger::Person;
        let Some(reason) = &self.reason else { return !is_by_person };
        let lasts_as_long = match (given.until, filled(&self.lasts)) {
            (Some(until), Some(lasts)) => {
                time::ahead(&lasts).is_ok_and(|end| end.duration_since(until).abs() < RESENT_WITHIN)
            }
            (until, lasts) => until.is_none() && lasts.is_none(),
        };
        is_by_person && given.user == user && given.reason == reason.trim() && lasts_as_long
    }
}

async fn find(site: &Site, id: &str) -> Result<Finding, Problem> {
    let mut found = site.ask(&Findings { id: Some(id.into()), ..Findings::default() }).await?;
    Ok(found.pop().ok_or_else(|| LogbookError::NoFinding(id.into()))?)
}

async fn render(site: &Site, frame: &Frame, id: &str, form: AckForm) -> PageResult {
    let finding = &find(site, id).await?;
    let address = ReleaseAddress::new(&finding.cluster, &finding.namespace, &finding.release);
    let revisions = Revisions::load(site, &address).await?;
    let others = revisions.findings(site).await?;

    let at = revisions.all.iter().position(|it| it.id == finding.revision_id).unwrap_or_default();
    let around = at.saturating_sub(CONTEXT)..revisions.all.len().min(at + CONTEXT + 1);
    let diff = match &finding.baseline_id {
        Some(baseline) => address.diff(&finding.revision_id).with("from", baseline),
        None => address.values(&finding.revision_id),
    };
    let (keys, pager) = Pager::paginate(&frame.here, &finding.detail.keys, KEYS_SHOWN);
    let title = format!("{} {}", finding.release, show::headline(&finding.kind));
    let page = FindingPage {
        may_reveal: site.may_reveal(&revisions.release.place()).await?,
        may_acknowledge: site.may(Verb::Acknowledge, &revisions.release.place()).await?,
        has_key: site.has_key(),
        frame,
        finding,
        title: &title,
        revisions: &revisions,
        diff,
        keys,
        pager,
        plot: Plot::new(&revisions, around, &others),
        form,
    };
    frame.show(&title, &page)
}

impl FindingPage<'_> {
    fn markdown(&self) -> String {
        let place = markdown::paragraph(&format!("In cluster {}.", self.finding.cluster));
        markdown::finding(self.finding) + &place
    }

    /// After a refusal, the form is at the top instead.
    fn asks_for_reason(&self) -> bool {
        self.may_acknowledge && self.finding.state == State::Open && self.form.reason.is_none()
    }

    fn outcome(&self, key: &FindingKey) -> &'static str {
        match key.outcome {
            Some(Outcome::Default) => "chart default",
            Some(Outcome::Removed) => "gone",
            Some(Outcome::Shrunk) => "lost entries",
            Some(Outcome::Replaced) => "replaced",
            Some(Outcome::Ignored) => "no longer read",
            Some(Outcome::Blanked) => "now empty",
            Some(Outcome::Garbled) => "now nonsense",
            None => "",
        }
    }

    /// While the finding as a whole still stands.
    fn is_put_right(&self, key: &FindingKey) -> bool {
        self.finding.resolved_at.is_none()
            && key.counts()
            && !self.finding.outstanding.contains(&key.path)
    }
}
