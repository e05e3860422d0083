//! Running the review of one release: loading what it asks for, and keeping what it derives.

use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;

use itertools::Either;
use jiff::{SignedDuration, Timestamp};

use super::Counters;
use super::decode::Decoded;
use super::memory::Reservation;
use super::run::{Priority, Run};
use crate::review::{Learned, NewFinding, Parsed, Plan, Review, Rules, digest_of_rules};
use crate::seal::{ContentId, Tampered};
use crate::store::{Derivation, LastParts, PendingRows, Result, StaleRelease, Stored};
use crate::text::printable;

/// A revision that is older when it first turns up was restored, and not just written.
const LONGEST_LAG: SignedDuration = SignedDuration::from_hours(1);

/// How much JSON a worker keeps in its parsed form. It reads the rest from the store again.
const MOST_PARSED_BYTES: u32 = 2 << 20;

/// Records that were parsed on their way in.
#[derive(Default)]
pub struct ParsedRecords {
    by_root: HashMap<ContentId, Parsed>,
    bytes: u32,
}

impl ParsedRecords {
    pub fn take_from(&mut self, decoded: &mut Decoded) {
        if let Some((observation, parsed)) = decoded.observation.as_ref().zip(decoded.parsed.take())
        {
            self.bytes = self.bytes.saturating_add(observation.size().bytes);
            if self.bytes <= MOST_PARSED_BYTES {
                self.by_root.insert(observation.record(), parsed);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub run: &'a Arc<Run>,
    pub release: &'a StaleRelease,
    pub priority: Priority,
}

pub struct Reviewed {
    pub derivation: Derivation,
    learned: Learned,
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

impl Job<'_> {
    /// `None` if the release is no longer stale.
    pub async fn review(self, mut parsed: ParsedRecords) -> Result<Option<Reviewed>> {
        let Self { run, release, .. } = self;
        let rules = run.with_rules(release, |rules| digest_of_rules(rules.policy));
        let first = match release.rules.as_ref().is_some_and(|last| *last != rules) {
            true => self.pass_over_all(&mut parsed, None).await?,
            false => self.pass(Start::Checkpoint, &mut parsed, None).await?,
        };
        let Some(mut reviewed) = first else { return Ok(None) };
        let Learned { spellings, has_unmasked } = take(&mut reviewed.learned);

        // A value that is recognised only now may stand in the clear in what was derived before.
        let is_on_record =
            !spellings.is_empty() && run.writer.store().shows_any(release, &spellings).await?;
        let keeps_old_rows = reviewed.derivation.timeline.start.position() > 0;
        if keeps_old_rows && (is_on_record || has_unmasked) {
            reviewed.room = None;
            let second = self.pass_over_all(&mut parsed, Some(&reviewed.derivation)).await?;
            let Some(again) = second else { return Ok(None) };
            reviewed = again;
        }
        reviewed.derivation.masks_anew |= is_on_record;
        reviewed.derivation.has_unmasked = has_unmasked;
        reviewed.derivation.has_learned = has_unmasked || !spellings.is_empty();
        Ok(Some(reviewed))
    }

    /// For masking all rows anew. An old record that cannot be read must not keep new ones from being
    /// judged, so the rows before the checkpoint are then masked where they stand.
    async fn pass_over_all(
        self,
        parsed: &mut ParsedRecords,
        earlier: Option<&Derivation>,
    ) -> Result<Option<Reviewed>> {
        match self.pass(Start::FirstRevision, parsed, earlier).await {
            Err(error) if error.is_of_one_release() => {
                self.pass(Start::Checkpoint, parsed, earlier).await
            }
            result => result,
        }
    }

    /// It knows from its start the sensitive values that an `earlier` pass has recognised.
    async fn pass(
        self,
        start: Start,
        parsed: &mut ParsedRecords,
        earlier: Option<&Derivation>,
    ) -> Result<Option<Reviewed>> {
        let (run, writer, priority) = (self.run, &self.run.writer, self.priority);
        let now = Timestamp::now();
        let snapshot = writer.store().snapshot(writer.key(), self.release.names()).await?;
        // A change since the earlier pass brings a review of its own.
        let is_wanted = |it: &StaleRelease| {
            it.ticket.is_some() && earlier.is_none_or(|earlier| earlier.release.ticket == it.ticket)
        };
        let Some(mut snapshot) = snapshot.filter(|it| is_wanted(&it.release)) else {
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
            if priority == Priority::Urgent { just_written(&plan, now) } else { Vec::new() };

        let room =
            run.memory.for_review(plan.revisions.values().map(|recorded| recorded.size)).await;
        let _timer = run.health.counters.review_duration.start_timer();
        let mut review = Review::new(plan, secrets.unwrap_or_default());
        let (mut rows, mut last_parts) = (PendingRows::default(), LastParts::default());
        loop {
            let wanted: Vec<_> = review.wanted().iter().map(|recorded| recorded.record).collect();
            let records = load(&wanted, parsed, &mut last_parts, run).await?;
            let (run, release) = (run.clone(), release.clone());
            (review, rows) = priority
                .compute(move || -> Result<_> {
                    let parse = |loaded: Either<Parsed, Stored>| loaded.either(Ok, Stored::parse);
                    let records = records.into_iter().map(parse).collect::<Result<_, _>>()?;
                    rows.push(&run.with_rules(&release, |rules| review.feed(records, rules)));
                    Ok((review, rows))
                })
                .await?;
            if review.wanted().is_empty() {
                break;
            }
        }

        let run = run.clone();
        let conclude = move || {
            let mut conclusion = run.with_rules(&release, |rules| review.conclude(rules));
            let learned = take(&mut conclusion.learned);
            let release = Arc::unwrap_or_clone(release);
            let derivation = Derivation::new(release, rows, conclusion, run.writer.key());
            Reviewed { derivation, learned, written, room }
        };
        Ok(Some(priority.compute(conclude).await))
    }
}

async fn load(
    wanted: &[ContentId],
    parsed: &mut ParsedRecords,
    last_parts: &mut LastParts,
    run: &Run,
) -> Result<Vec<Either<Parsed, Stored>>> {
    let at_hand: Vec<_> = wanted.iter().map(|id| parsed.by_root.remove(id)).collect();
    let missing = wanted.iter().zip(&at_hand).filter(|(_, parsed)| parsed.is_none());
    let missing: Vec<_> = missing.map(|(id, _)| *id).collect();
    let writer = &run.writer;
    let mut stored =
        writer.store().next_records(writer.key(), &missing, last_parts).await?.into_iter();
    let either = |parsed: Option<Parsed>| {
        parsed.map(Either::Left).or_else(|| stored.next().map(Either::Right))
    };
    Ok(at_hand.into_iter().map(either).collect::<Option<_>>().ok_or(Tampered)?)
}

fn just_written(plan: &Plan, now: Timestamp) -> Vec<Timestamp> {
    let new = plan.revisions.values().filter(|recorded| recorded.facts.position.is_none());
    let times = new.map(|recorded| recorded.facts.deployed_at);
    times.filter(|at| now.duration_since(*at) < LONGEST_LAG).collect()
}

impl Run {
    fn with_rules<T>(&self, release: &StaleRelease, apply: impl FnOnce(Rules) -> T) -> T {
        let policy = release.policy(&self.policy);
        apply(Rules { policy: &policy, key: self.writer.key(), namespace: &release.namespace })
    }
}

impl Reviewed {
    /// Once it is committed.
    pub fn announce(&self, counters: &Counters) {
        for written in &self.written {
            let lag = Timestamp::now().duration_since(*written);
            counters.verdict_lag.observe(lag.as_secs_f64().max(0.0));
        }
        let [cluster, namespace, release] = self.derivation.release.names().map(printable);
        for finding in &self.derivation.updates.news {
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
