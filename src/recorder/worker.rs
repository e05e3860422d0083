//! What a worker does with a batch of objects: it decodes them, stores them as facts, and reviews
//! the releases that they have changed.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::FutureExt;
use futures::future::join_all;
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::decode::{Decoded, Sighting};
use super::ingest;
use super::intake::{self, Intake};
use super::reviewer::{Job, ParsedRecords};
use super::run::{Priority, Run};
use crate::store::{Result, StaleRelease, StoreError, Transaction};
use crate::text::printable;

pub struct Batch {
    pub intake: Arc<Intake>,
    pub priority: Priority,
    pub sightings: VecDeque<Sighting>,
    /// Cancelled once the batch before this one is stored.
    pub previous: Option<CancellationToken>,
    /// Says the same to the next one.
    pub stored: Option<DropGuard>,
}

impl Batch {
    /// Only the end of a list shows what was deleted, which matters to a release that was reviewed
    /// before. A new one is reviewed as soon as it `is_whole`.
    pub async fn record_and_review_if_new(mut self, is_whole: bool) {
        let (changed, mut parsed) = self.record().await;
        for release in changed.filter(|release| is_whole && release.rules.is_none()) {
            self.intake.run.review(&release, take(&mut parsed), self.priority).await;
        }
    }

    pub async fn record_and_review_each(mut self) {
        let (changed, _) = self.record().await;
        let run = &self.intake.run;
        let review = |release| async move {
            let _worker = run.worker(Priority::Urgent).await;
            run.review(&release, ParsedRecords::default(), Priority::Urgent).await;
        };
        join_all(changed.map(review)).await;
        run.erase().await;
    }

    async fn record(&mut self) -> (impl Iterator<Item = StaleRelease> + use<>, ParsedRecords) {
        let (mut changed, mut parsed) = (BTreeMap::new(), ParsedRecords::default());
        while !self.sightings.is_empty() {
            let mut decoded = self.decode(Intake::decode_ordinary).await;
            if let Some(previous) = &self.previous {
                previous.cancelled().await;
            }
            let mut room = None;
            if decoded.is_empty() {
                room = Some(self.intake.run.memory.for_large_decoding().await);
                decoded = self.decode(Intake::decode_one_of_any_size).await;
            }
            decoded.iter_mut().for_each(|decoded| parsed.take_from(decoded));

            let stored = self.intake.run.retrying(|| self.store(&decoded)).await;
            changed.extend(self.intake.run.or_stop(stored).into_iter().map(|it| (it.pk, it)));
            drop(room);
        }
        self.stored = None;
        (changed.into_values(), parsed)
    }

    async fn decode(
        &mut self,
        decode: fn(&Intake, &mut VecDeque<Sighting>) -> Vec<Decoded>,
    ) -> Vec<Decoded> {
        let (intake, mut sightings) = (self.intake.clone(), take(&mut self.sightings));
        let decoded;
        (decoded, self.sightings) =
            self.priority.compute(move || (decode(&intake, &mut sightings), sightings)).await;
        decoded
    }

    /// Returns the releases that have changed.
    async fn store(&self, decoded: &[Decoded]) -> Result<Vec<StaleRelease>> {
        let Intake { run, scope, seen_in, .. } = &*self.intake;
        let mut transaction = run.begin(self.priority).await?;
        let ingested = ingest::store(&mut transaction, scope, *seen_in, decoded).await?;
        let changed = transaction.changed_releases().await?;
        transaction.commit().await?;
        ingested.announce(&run.health.counters);
        Ok(changed)
    }
}

impl Run {
    pub async fn review_backlog(self: Arc<Self>, releases: Vec<StaleRelease>) {
        let mut reviews = JoinSet::new();
        for release in releases {
            let (run, worker) = (self.clone(), self.worker(Priority::Backlog).await);
            reviews.spawn(async move {
                run.review(&release, ParsedRecords::default(), Priority::Backlog).await;
                drop(worker);
            });
        }
        intake::join(&mut reviews).await;
    }

    async fn review(
        self: &Arc<Self>,
        release: &StaleRelease,
        mut parsed: ParsedRecords,
        priority: Priority,
    ) {
        let review = async {
            let _turn = self.turn_to_review(release).await;
            let job = Job { run: self, release, priority };
            self.retrying(|| self.review_or_set_aside(job, take(&mut parsed))).await
        };
        self.or_stop(self.stop.run_until_cancelled(review).await.transpose());
    }

    /// One release that cannot be judged must not stop the others.
    async fn review_or_set_aside(&self, job: Job<'_>, parsed: ParsedRecords) -> Result<()> {
        let attempt = AssertUnwindSafe(self.review_and_commit(job, parsed)).catch_unwind();
        let error = match attempt.await.unwrap_or(Err(StoreError::Panic)) {
            Err(error) if error.is_of_one_release() => error,
            result => return result,
        };
        let mut transaction = self.writer.begin().await?;
        let is_new = transaction.set_aside(job.release, &error.to_string()).await?;
        transaction.commit().await?;
        if is_new && matches!(error, StoreError::Tampered(_)) {
            self.damage.send_replace(());
        }
        let StaleRelease { namespace, name, .. } = job.release;
        tracing::error!("{}", printable(&format!("cannot judge {namespace}/{name}: {error}")));
        self.health.counters.store_errors.inc();
        Ok(())
    }

    async fn review_and_commit(&self, job: Job<'_>, parsed: ParsedRecords) -> Result<()> {
        let Some(reviewed) = job.review(parsed).await? else { return Ok(()) };
        let mut transaction = self.begin(job.priority).await?;
        transaction.put_derivation(&reviewed.derivation, &self.policy).await?;
        transaction.commit().await?;
        self.needs_erasing.fetch_or(reviewed.derivation.masks_anew, Ordering::Relaxed);
        reviewed.announce(&self.health.counters);
        Ok(())
    }

    /// A backlog can be read again after a power cut, so its commits do not wait for the disk. The
    /// commit that ends its list does.
    async fn begin(&self, priority: Priority) -> Result<Transaction> {
        match priority {
            Priority::Urgent => self.writer.begin().await,
            Priority::Backlog => self.writer.begin_without_sync().await,
        }
    }
}
