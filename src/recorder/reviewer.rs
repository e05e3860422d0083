//! Running the review of one release: loading what it asks for, and keeping what it derives.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::Shared;
use super::memory::Reservation;
use super::schedule::{Job, Priority};
use crate::blocking;
use crate::review::{Learned, NewFinding, Parsed, Plan, Review, Rules, digest_of_rules};
use crate::seal::{ContentId, Tampered};
use crate::store::{Derivation, Result, StaleRelease, Stored};
use crate::text::printable;

/// A revision that is older when it first turns up was restored, and not just written.
const LONGEST_LAG: SignedDuration = SignedDuration::from_hours(1);

/// Records that were parsed on their way in.
pub type ParsedRecords = HashMap<ContentId, (Parsed, Reservation)>;

pub struct Reviewed {
    pub derivation: Derivation,
    /// When Helm wrote each revision that a watch brought and that is judged for the first time.
    written: Vec<Timestamp>,
    /// Committing its rows takes about as much memory as deriving them did.
    room: Option<Reservation>,
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Checkpoint,
    FirstRevision,
}

enum Loaded {
    Parsed(Box<Parsed>),
    Stored(Stored),
}

/// `None` if the release has changed since the job was made, so that another job follows.
pub async fn review(
    job: &Job,
    parsed: &mut ParsedRecords,
    shared: &Arc<Shared>,
) -> Result<Option<Reviewed>> {
    let rules = shared.with_rules(&job.release, |rules| digest_of_rules(rules.policy));
    let is_outdated = job.release.rules.as_ref().is_some_and(|last| *last != rules);
    let first = match is_outdated {
        true => pass_over_all(job, parsed, None, shared).await?,
        false => pass(job, Start::Checkpoint, parsed, None, shared).await?,
    };
    let Some((mut reviewed, learned)) = first else { return Ok(None) };
    if learned.spellings.is_empty() && !learned.has_unmasked {
        return Ok(Some(reviewed));
    }

    // A value that is recognised only now may stand in the clear in what was derived before.
    let is_on_record = !learned.spellings.is_empty()
        && shared.writer.store().shows_any(&job.release, &learned.spellings).await?;
    let keeps_old_rows = reviewed.derivation.timeline.start.position() > 0;
    let must_repeat = learned.has_unmasked
        || (is_on_record && keeps_old_rows)
        || (learned.came_late && reviewed.derivation.shows_any(&learned.spellings)?);
    if must_repeat {
        reviewed.room = None;
        let first = Some(&reviewed.derivation);
        let second = pass_over_all(job, parsed, first, shared).await?;
        let Some((again, _)) = second else { return Ok(None) };
        reviewed = again;
    }
    reviewed.derivation.masks_anew |= is_on_record;
    reviewed.derivation.has_unmasked = learned.has_unmasked;
    reviewed.derivation.has_learned = true;
    Ok(Some(reviewed))
}

/// For masking all rows anew. An old record that cannot be read must not keep new ones from being
/// judged, so the rows before the checkpoint are then masked where they stand.
async fn pass_over_all(
    job: &Job,
    parsed: &mut ParsedRecords,
    earlier: Option<&Derivation>,
    shared: &Arc<Shared>,
) -> Result<Option<(Reviewed, Learned)>> {
    match pass(job, Start::FirstRevision, parsed, earlier, shared).await {
        Err(error) if error.is_of_one_release() => {
            pass(job, Start::Checkpoint, parsed, earlier, shared).await
        }
        result => result,
    }
}

/// It knows from its start the sensitive values that an `earlier` pass has recognised.
async fn pass(
    job: &Job,
    start: Start,
    parsed: &mut ParsedRecords,
    earlier: Option<&Derivation>,
    shared: &Arc<Shared>,
) -> Result<Option<(Reviewed, Learned)>> {
    let Shared { writer, memory, health, .. } = &**shared;
    let now = Timestamp::now();
    let snapshot = writer.store().snapshot(writer.key(), job.release.names()).await?;
    let Some(mut snapshot) = snapshot.filter(|it| it.release.ticket == job.release.ticket) else {
        return Ok(None);
    };
    let secrets = match earlier {
        Some(earlier) => Some(earlier.secrets(writer.key())?),
        None => snapshot.secrets(),
    };
    let resumed = match start {
        Start::Checkpoint if secrets.is_some() => snapshot.plan_from_checkpoint(now).await?,
        _ => None,
    };
    let plan = match resumed {
        Some(plan) => plan,
        None => snapshot.plan_from_start(now).await?,
    };
    let release = Arc::new(snapshot.into_release());
    let written =
        if job.priority == Priority::Urgent { just_written(&plan, now) } else { Vec::new() };

    let _turn = match job.priority {
        Priority::Backlog => Some(shared.backlog_workers.acquire().await),
        Priority::Urgent => None,
    };
    let room = memory.for_review(plan.revisions.values().map(|recorded| recorded.size)).await;
    let _timer = health.counters.review_duration.start_timer();
    let mut review = Review::new(plan, secrets.unwrap_or_default());
    let mut spool = writer.spool();
    loop {
        let wanted: Vec<_> = review.wanted().iter().map(|recorded| recorded.record).collect();
        let records = load(&wanted, parsed, shared).await?;
        let (shared, release) = (shared.clone(), release.clone());
        (review, spool) = blocking::run(move || -> Result<_> {
            let parse = |loaded| match loaded {
                Loaded::Parsed(parsed) => Ok(*parsed),
                Loaded::Stored(stored) => Stored::parse(stored, &shared.charts),
            };
            let records = records.into_iter().map(parse).collect::<Result<_, _>>()?;
            spool.push(&shared.with_rules(&release, |rules| review.feed(records, rules)))?;
            Ok((review, spool))
        })
        .await?;
        if review.wanted().is_empty() {
            break;
        }
    }

    let shared = shared.clone();
    let conclude = move || {
        let mut conclusion = shared.with_rules(&release, |rules| review.conclude(rules));
        let learned = std::mem::take(&mut conclusion.learned);
        let release = Arc::unwrap_or_clone(release);
        let derivation = Derivation::new(release, spool, conclusion, shared.writer.key());
        (Reviewed { derivation, written, room: Some(room) }, learned)
    };
    Ok(Some(blocking::run(conclude).await))
}

async fn load(
    wanted: &[ContentId],
    parsed: &mut ParsedRecords,
    shared: &Shared,
) -> Result<Vec<Loaded>> {
    let at_hand: Vec<_> = wanted.iter().map(|id| parsed.remove(id).map(|(it, _)| it)).collect();
    let missing = wanted.iter().zip(&at_hand).filter(|(_, parsed)| parsed.is_none());
    let missing: Vec<_> = missing.map(|(id, _)| *id).collect();
    let writer = &shared.writer;
    let mut stored = writer.store().records(writer.key(), &missing).await?.into_iter();
    let either = |parsed: Option<Parsed>| {
        parsed.map(Box::new).map(Loaded::Parsed).or_else(|| stored.next().map(Loaded::Stored))
    };
    Ok(at_hand.into_iter().map(either).collect::<Option<_>>().ok_or(Tampered)?)
}

fn just_written(plan: &Plan, now: Timestamp) -> Vec<Timestamp> {
    let new = plan.revisions.values().filter(|recorded| recorded.facts.position.is_none());
    let times = new.map(|recorded| recorded.facts.deployed_at);
    times.filter(|at| now.duration_since(*at) < LONGEST_LAG).collect()
}

impl Shared {
    fn with_rules<T>(&self, release: &StaleRelease, apply: impl FnOnce(Rules) -> T) -> T {
        let policy = release.policy(&self.policy);
        apply(Rules { policy: &policy, key: self.writer.key(), namespace: &release.namespace })
    }
}

impl Reviewed {
    /// Once it is committed.
    pub fn announce(&self, shared: &Shared) {
        let counters = &shared.health.counters;
        for written in &self.written {
            let lag = Timestamp::now().duration_since(*written);
            counters.verdict_lag.observe(lag.as_secs_f64().max(0.0));
        }
        let [cluster, namespace, release] = self.derivation.release.names().map(printable);
        for finding in &self.derivation.settlement.news {
            let NewFinding { id, revision, kind, severity, .. } = finding;
            counters.findings.with_label_values(&[kind.as_str(), severity.as_str()]).inc();
            let text = printable(&finding.text);
            macro_rules! log {
                ($level:ident) => {
                    tracing::$level!(
                        target: "finding",
                        %id, %cluster, %namespace, %release, revision, %kind, %severity, "{text}"
                    )
                };
            }
            if finding.pages { log!(warn) } else { log!(info) }
        }
    }
}
