//! A validating admission webhook on Helm's Secrets and ConfigMaps.
//!
//! It notes who deploys or uninstalls, and judges an upgrade before Helm applies it. It must never be why a team
//! cannot deploy or recover, so the one way to a refusal is a critical loss, found in time, against
//! a history that is up to date.

mod admission;
mod bypass;
mod certificates;
mod listener;
mod message;
mod refusals;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use jiff::Timestamp;
use prometheus::{IntCounter, IntCounterVec, Opts};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep, timeout};

pub use bypass::report_bypasses;
pub use certificates::{CertificateFiles, Certificates};

use self::admission::{Candidate, Review};
use self::refusals::Refusals;
use crate::audit::{Finding, Observed, Verdict};
use crate::blocking;
use crate::logbook::{Logbook, RecentHistory};
use crate::policy::{GuardMode, Policy};
use crate::recorder::{Actors, Intent, Recorder};
use crate::recovery::Plan;
use crate::release::Status;
use crate::review::Previewer;
use crate::seal::Key;
use crate::store::{ReleaseFilter, revision_id};
use crate::text::printable;
use crate::words::words;

const BUDGET: Duration = Duration::from_secs(1);
/// How much of the budget may go to waiting for the record of an upgrade that has only just ended.
const CATCHING_UP: Duration = Duration::from_millis(700);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// Each holds a few unpacked records, and one of the store's reading connections.
const JUDGED_AT_ONCE: usize = 2;
/// Kubernetes caps an object's data at 1 MiB, which base64 makes a third longer. An update has it
/// twice.
const LARGEST_REQUEST: usize = 3 << 20;

words! {
    /// What became of a request. All but `Refused` are allowed.
    enum Decision {
        Passed = "passed",
        Warned = "warned",
        Refused = "refused",
        Exempt = "exempt",
        Unreadable = "unreadable",
        Unjudged = "unjudged",
        Behind = "behind",
        Late = "late",
        Failed = "failed",
    }
}

/// A loss that would page, with the way back once it has happened.
struct Accident {
    finding: Finding,
    plan: Option<Plan>,
}

pub struct Guard {
    mode: GuardMode,
    cluster: String,
    /// Those that the daemon watches; empty for all.
    namespaces: Vec<String>,
    policy: Arc<Policy>,
    logbook: Logbook,
    key: Arc<Key>,
    actors: Arc<Actors>,
    refusals: Refusals,
    requests: IntCounterVec,
    connection_errors: IntCounter,
    turns: Arc<Semaphore>,
}

impl Guard {
    pub fn new(
        mode: GuardMode,
        cluster: &str,
        namespaces: &[String],
        recorder: &Recorder,
        logbook: Logbook,
    ) -> Self {
        let counters = &recorder.health().counters;
        let options =
            Opts::new("guard_requests_total", "Admission requests that the guard answered.");
        let requests = counters.add(IntCounterVec::new(options, &["outcome"]));
        // Each starts at 0, or `increase()` would miss the first refusal.
        for decision in <Decision as clap::ValueEnum>::value_variants() {
            requests.with_label_values(&[decision.as_str()]);
        }
        let connection_errors = counters.add(IntCounter::new(
            "guard_connection_errors_total",
            "Connections to the guard that ended without an answer.",
        ));
        Self {
            mode,
            cluster: cluster.into(),
            namespaces: namespaces.into(),
            policy: recorder.policy().clone(),
            logbook,
            key: recorder.writer().key().clone(),
            actors: recorder.actors().clone(),
            refusals: Refusals::default(),
            requests,
            connection_errors,
            turns: Arc::new(Semaphore::new(JUDGED_AT_ONCE)),
        }
    }

    fn router(self) -> Router {
        let validate = post(validate).layer(DefaultBodyLimit::max(LARGEST_REQUEST));
        Router::new().route("/validate", validate).with_state(Arc::new(self))
    }

    /// With the finding, if it is to be warned of or refused.
    async fn decide(self: &Arc<Self>, candidate: &Arc<Candidate>) -> (Decision, Option<Accident>) {
        let Candidate { namespace, status, .. } = &**candidate;
        let is_watched = self.namespaces.is_empty() || self.namespaces.contains(namespace);
        if *status == Status::PendingRollback || !is_watched {
            return (Decision::Exempt, None);
        }
        let judged = async {
            match self.mode_for(candidate).await {
                GuardMode::Record => Err(Decision::Exempt),
                mode => Ok((mode, self.judge_when_caught_up(candidate).await?)),
            }
        };
        match timeout(BUDGET, judged).await.unwrap_or(Err(Decision::Late)) {
            Ok((_, None)) => (Decision::Passed, None),
            // While a release is not installed, refusing would only keep it down.
            Ok((GuardMode::Deny, loss)) if *status == Status::PendingUpgrade => {
                (Decision::Refused, loss)
            }
            Ok((_, loss)) => (Decision::Warned, loss),
            Err(unjudged) => (unjudged, None),
        }
    }

    /// Rules go by where the release runs, which only its record says.
    async fn mode_for(&self, candidate: &Arc<Candidate>) -> GuardMode {
        if !self.policy.sets_guard_mode() {
            return self.mode;
        }
        let (turn, read) = (self.turns.clone().acquire_owned().await, candidate.clone());
        let runs_in = blocking::run(move || {
            let (_turn, Candidate { namespace, driver, object, .. }) = (turn, &*read);
            object.record(*driver).map_or(namespace.clone(), |it| it.runs_in(namespace).into())
        });
        self.policy
            .guard_mode(&self.cluster, &runs_in.await, &candidate.release)
            .unwrap_or(self.mode)
    }

    async fn judge_when_caught_up(
        self: &Arc<Self>,
        candidate: &Arc<Candidate>,
    ) -> Result<Option<Accident>, Decision> {
        let last_look = Instant::now() + CATCHING_UP;
        loop {
            match self.judge(candidate).await {
                Err(Decision::Behind) if Instant::now() < last_look => sleep(BETWEEN_LOOKS).await,
                judged => return judged,
            }
        }
    }

    /// The loss that would page, or else why the candidate is not judged.
    async fn judge(
        self: &Arc<Self>,
        candidate: &Arc<Candidate>,
    ) -> Result<Option<Accident>, Decision> {
        let Candidate { namespace, release, number, status, driver, .. } = &**candidate;
        let names = [&self.cluster, namespace, release].map(String::as_str);
        let is_install = *status == Status::PendingInstall;
        let predecessor = number.checked_sub(1).filter(|_| !is_install);

        let turn = self.turns.clone().acquire_owned().await.or(Err(Decision::Failed))?;
        let [cluster, in_namespace, named] = names.map(Some);
        let own = ReleaseFilter { cluster, namespace: in_namespace, release: named };
        if !self.logbook.unjudged(own).await.map_err(unreadable_history)?.is_empty() {
            return Err(Decision::Unjudged);
        }
        let store = self.logbook.store().or(Err(Decision::Failed))?;
        let history = RecentHistory::load(store, &self.key, names, predecessor, Previewer::quick);
        let history = history.await.map_err(unreadable_history)?;
        let history =
            history.ok_or(if is_install { Decision::Exempt } else { Decision::Behind })?;
        let (guard, judged) = (self.clone(), candidate.clone());
        let mut verdict = blocking::run(move || guard.verdict(&judged, history, turn)).await?;

        let Some(position) = verdict.findings.iter().position(Finding::pages) else {
            return Ok(None);
        };
        let plan = self.logbook.plan_after(names, &verdict, *driver).await;
        let plan = plan.map_err(unreadable_history)?;
        Ok(Some(Accident { finding: verdict.findings.swap_remove(position), plan }))
    }

    /// It holds the permit, since this work goes on after the request has timed out.
    fn verdict(
        &self,
        candidate: &Candidate,
        history: RecentHistory,
        _turn: OwnedSemaphorePermit,
    ) -> Result<Verdict, Decision> {
        let Candidate { user, namespace, release, number, status, driver, object } = candidate;
        let mut record = object.record(*driver).map_err(|_| Decision::Unreadable)?;
        history.undo_reset_times(&mut record, object.client());
        if (&record.name, record.revision, record.status) != (release, *number, *status) {
            return Err(Decision::Unreadable);
        } else if !record.is_new_at(Timestamp::now()) {
            return Err(Decision::Exempt);
        } else if *status != Status::PendingInstall && !history.leads_to(&record) {
            return Err(Decision::Behind);
        }
        let id = revision_id(&self.cluster, namespace, &record);
        let policy = self.policy.for_release(&self.cluster, record.runs_in(namespace), release);
        let labels = object.metadata.labels.clone().unwrap_or_default();
        let observed = Observed {
            actor: Some(user.clone()).filter(|user| !user.is_empty()),
            client: object.client().map(Into::into),
            ..Observed::once(id, record, labels)
        };
        let preview = history.preview(&policy).map_err(unreadable_history)?;
        Ok(preview.conclude(observed, &self.key))
    }

    fn count(&self, decision: Decision) {
        self.requests.with_label_values(&[decision.as_str()]).inc();
    }

    fn log(&self, candidate: &Candidate, outcome: Decision, loss: Option<&Finding>) {
        let text = match (outcome, loss) {
            (Decision::Passed | Decision::Exempt, _) => return,
            (_, Some(loss)) => message::one_line(loss),
            (_, None) => "It was allowed without being judged.".into(),
        };
        let [cluster, namespace, release, actor, text] =
            [&self.cluster, &candidate.namespace, &candidate.release, &candidate.user, &text]
                .map(|text| printable(&text[..text.floor_char_boundary(1024)]));
        let revision = candidate.number;
        tracing::warn!(%outcome, %cluster, %namespace, %release, revision, %actor, "the guard saw an upgrade. {text}");
    }
}

fn unreadable_history(error: impl std::fmt::Display) -> Decision {
    tracing::error!("the guard cannot read the history of a release: {error}");
    Decision::Failed
}

async fn validate(
    State(guard): State<Arc<Guard>>,
    body: Bytes,
) -> Result<Json<serde_json::Value>, (StatusCode, &'static str)> {
    // serde's own message would quote the body.
    let review = serde_json::from_slice::<Review>(&body)
        .ok()
        .filter(|review| !review.request.uid.is_empty());
    let request = review
        .ok_or((StatusCode::BAD_REQUEST, "the body is not an AdmissionReview with a request\n"))?
        .request;
    let Some(candidate) = request.candidate().map(Arc::new) else {
        if !request.dry_run {
            if let Some(uid) = request.uninstalled_uid() {
                guard.actors.expect(Intent::Uninstall, &uid, request.user());
            }
            guard.count(Decision::Exempt);
        }
        return Ok(Json(admission::allow(&request.uid, &[])));
    };

    // Noted first: the API server goes on without an answer that comes too late.
    let object_uid = candidate.object.metadata.uid.as_deref().unwrap_or_default();
    if !request.dry_run {
        guard.actors.expect(Intent::Deploy, object_uid, &candidate.user);
    }
    let (outcome, loss) = guard.decide(&candidate).await;
    if !request.dry_run {
        guard.count(outcome);
        guard.log(&candidate, outcome, loss.as_ref().map(|loss| &loss.finding));
    }
    Ok(Json(match loss {
        Some(loss) if outcome == Decision::Refused => {
            guard.actors.withdraw(object_uid);
            if !request.dry_run {
                guard.note_refusal(&candidate, &loss.finding);
            }
            admission::refuse(&request.uid, &message::refusal(&loss))
        }
        Some(loss) => admission::allow(&request.uid, &message::warnings(&loss)),
        None if outcome == Decision::Unjudged => {
            admission::allow(&request.uid, &[message::unjudged()])
        }
        None => admission::allow(&request.uid, &[]),
    }))
}
