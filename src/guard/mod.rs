//! A validating admission webhook on the creation of Helm's Secrets and ConfigMaps.
//!
//! It notes who asked, and judges an upgrade before Helm applies it. It must never be why a team
//! cannot deploy or recover, so the one way to a refusal is a critical loss, found in time, against
//! a history that is up to date.

mod admission;
mod certificates;
mod listener;
mod message;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use jiff::Timestamp;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};

pub use certificates::{CertificateFiles, Certificates};

use self::admission::{Candidate, Review};
use crate::audit::{Finding, Kind, Observed};
use crate::logbook::Logbook;
use crate::policy::{GuardMode, Policy};
use crate::recorder::{Actors, Health, Outlook, Recorder};
use crate::recovery::Plan;
use crate::release::Status;
use crate::seal::Key;
use crate::store::revision_id;
use crate::text::printable;
use crate::words::words;

const BUDGET: Duration = Duration::from_secs(1);
/// How much of the budget may go to waiting for the record of an upgrade that has only just ended.
const CATCHING_UP: Duration = Duration::from_millis(700);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// Each holds a few unpacked records, and one of the store's reading connections.
const JUDGED_AT_ONCE: usize = 2;
/// Kubernetes caps an object's data at 1 MiB, which base64 makes a third longer.
const LARGEST_REQUEST: usize = 2 << 20;

words! {
    /// What became of a request. All but `Refused` are allowed.
    enum Decision {
        Passed = "passed",
        Warned = "warned",
        Refused = "refused",
        Exempt = "exempt",
        Unreadable = "unreadable",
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
    health: Arc<Health>,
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
        // Each starts at 0, or `increase()` would miss the first refusal.
        let outcomes = <Decision as clap::ValueEnum>::value_variants()
            .iter()
            .map(|outcome| (outcome.as_str(), 0));
        recorder.health().count(|counts| counts.guard_requests.extend(outcomes));
        Self {
            mode,
            cluster: cluster.into(),
            namespaces: namespaces.into(),
            policy: recorder.policy().clone(),
            logbook,
            key: recorder.writer().key().clone(),
            actors: recorder.actors().clone(),
            health: recorder.health().clone(),
            turns: Arc::new(Semaphore::new(JUDGED_AT_ONCE)),
        }
    }

    fn router(self) -> Router {
        let validate = post(validate).layer(DefaultBodyLimit::max(LARGEST_REQUEST));
        Router::new().route("/validate", validate).with_state(Arc::new(self))
    }

    /// With the finding, if it is to be warned of or refused.
    async fn decide(self: &Arc<Self>, candidate: &Arc<Candidate>) -> (Decision, Option<Accident>) {
        let Candidate { namespace, release, status, .. } = &**candidate;
        let mode = self.policy.guard_mode(&self.cluster, namespace, release).unwrap_or(self.mode);
        let is_watched = self.namespaces.is_empty() || self.namespaces.contains(namespace);
        if *status == Status::PendingRollback || mode == GuardMode::Record || !is_watched {
            return (Decision::Exempt, None);
        }
        match timeout(BUDGET, self.judge_when_caught_up(candidate))
            .await
            .unwrap_or(Err(Decision::Late))
        {
            Ok(None) => (Decision::Passed, None),
            // While a release is not installed, refusing would only keep it down.
            Ok(loss) if mode == GuardMode::Deny && *status == Status::PendingUpgrade => {
                (Decision::Refused, loss)
            }
            Ok(loss) => (Decision::Warned, loss),
            Err(unjudged) => (unjudged, None),
        }
    }

    async fn judge_when_caught_up(
        self: &Arc<Self>,
        candidate: &Arc<Candidate>,
    ) -> Result<Option<Accident>, Decision> {
        let last_look = Instant::now() + CATCHING_UP;
        loop {
            // The turn goes with the work, which runs on when the budget is spent.
            let turn = self.turns.clone().acquire_owned().await;
            let (guard, candidate) = (self.clone(), candidate.clone());
            let judge = move || (Handle::current().block_on(guard.judge(&candidate)), turn).0;
            match tokio::task::spawn_blocking(judge).await.unwrap_or(Err(Decision::Failed)) {
                Err(Decision::Behind) if Instant::now() < last_look => sleep(BETWEEN_LOOKS).await,
                judged => return judged,
            }
        }
    }

    /// The loss that would page, or else why the candidate is not judged.
    async fn judge(&self, candidate: &Candidate) -> Result<Option<Accident>, Decision> {
        let Candidate { user, namespace, release, number, status, driver, object } = candidate;
        let policy = self.policy.for_release(&self.cluster, namespace, release);
        let is_install = *status == Status::PendingInstall;
        let predecessor = number.checked_sub(1).filter(|_| !is_install);
        let outlook = Outlook::after(
            predecessor,
            [&self.cluster, namespace, release],
            self.logbook.store(),
            &self.key,
            &policy,
        );
        let outlook = outlook.await.map_err(unreadable_history)?;
        let Outlook { preview, first_deployed } =
            outlook.ok_or(if is_install { Decision::Exempt } else { Decision::Behind })?;

        let record = object.record(*driver).map_err(|_| Decision::Unreadable)?;
        if (&record.name, record.revision, record.status) != (release, *number, *status) {
            return Err(Decision::Unreadable);
        } else if !record.is_new_at(Timestamp::now()) {
            return Err(Decision::Exempt);
        } else if !is_install && record.first_deployed != first_deployed {
            return Err(Decision::Behind);
        }
        let (id, labels) =
            (revision_id(&self.cluster, namespace, &record), object.metadata.labels.clone());
        let actor = Some(user.clone()).filter(|user| !user.is_empty());
        let observed = Observed {
            actor,
            client: object.client().map(Into::into),
            ..Observed::once(id, record, labels.unwrap_or_default())
        };
        let mut verdict = preview.conclude(observed, &self.key);
        let is_accident = |finding: &Finding| finding.kind == Kind::ValuesLost && finding.pages();
        let Some(position) = verdict.findings.iter().position(is_accident) else { return Ok(None) };
        let plan = self.logbook.plan_after([&self.cluster, namespace, release], &verdict, *driver);
        let plan = plan.await.map_err(unreadable_history)?;
        Ok(Some(Accident { finding: verdict.findings.swap_remove(position), plan }))
    }

    fn count(&self, outcome: Decision) {
        self.health
            .count(|counts| *counts.guard_requests.entry(outcome.as_str()).or_default() += 1);
    }

    /// A refused upgrade never becomes history, so this line is all that is left of it.
    fn log(&self, candidate: &Candidate, outcome: Decision, loss: Option<&Finding>) {
        let text = match (outcome, loss) {
            (Decision::Passed | Decision::Exempt, _) => return,
            (_, Some(loss)) => format!("{} {}", loss.detail.summary, message::keys(loss, 256)),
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
            guard.count(Decision::Exempt);
        }
        return Ok(Json(admission::allow(&request.uid, &[])));
    };

    // Noted first: the API server goes on without an answer that comes too late.
    let object_uid = candidate.object.metadata.uid.as_deref().unwrap_or_default();
    if !request.dry_run {
        guard.actors.expect(object_uid, &candidate.user);
    }
    let (outcome, loss) = guard.decide(&candidate).await;
    if !request.dry_run {
        guard.count(outcome);
        guard.log(&candidate, outcome, loss.as_ref().map(|loss| &loss.finding));
    }
    Ok(Json(match loss {
        Some(loss) if outcome == Decision::Refused => {
            guard.actors.withdraw(object_uid);
            admission::refuse(&request.uid, &message::refusal(&loss))
        }
        Some(loss) => admission::allow(&request.uid, &message::warnings(&loss)),
        None => admission::allow(&request.uid, &[]),
    }))
}
