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

use super::decode::{Decoded, Decoder, Sighting};
use super::reviewer::{self, ParsedRecords, Reviewed};
use super::run::{Priority, Run};
use super::{ingest, intake};
use crate::release::Scope;
use crate::store::{Result, SeenIn, StaleRelease, StoreError, Transaction};
use crate::text::printable;

pub struct Batch {
    pub run: Arc<Run>,
    pub scope: Arc<Scope>,
    pub seen_in: SeenIn,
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
            self.run.review(&release, &mut parsed, self.priority).await;
        }
    }

    pub async fn record_and_review_each(mut self) {
        let (changed, _) = self.record().await;
        let run = &self.run;
        let review = |release| async move {
            let _worker = run.worker(Priority::Urgent).await;
            run.review(&release, &mut ParsedRecords::default(), Priority::Urgent).await;
        };
        join_all(changed.map(review)).await;
        run.erase().await;
    }

    async fn record(&mut self) -> (impl Iterator<Item = StaleRelease> + use<>, ParsedRecords) {
        let (mut changed, mut parsed) = (BTreeMap::new(), ParsedRecords::default());
        while !self.sightings.is_empty() {
            let mut decoded = self.decode(Decoder::ordinary).await;
            if let Some(previous) = &self.previous {
                previous.cancelled().await;
            }
            let mut room = None;
            if decoded.is_empty() {
                room = Some(self.run.memory.for_large_decoding().await);
                decoded = self.decode(Decoder::one_of_any_size).await;
            }
            decoded.iter_mut().for_each(|decoded| parsed.take_from(decoded));

            let stored = self.run.retrying(|| self.store(&decoded)).await;
            changed.extend(self.run.or_stop(stored).into_iter().map(|it| (it.pk, it)));
            drop(room);
        }
        self.stored = None;
        (changed.into_values(), parsed)
    }

    async fn decode(
        &mut self,
        decode: fn(&Decoder, &mut VecDeque<Sighting>) -> Vec<Decoded>,
    ) -> Vec<Decoded> {
        let decoder =
            Decoder { run: self.run.clone(), scope: self.scope.clone(), seen_in: self.seen_in };
        let mut sightings = take(&mut self.sightings);
        let decoded;
        (decoded, self.sightings) =
            self.priority.compute(move || (decode(&decoder, &mut sightings), sightings)).await;
        decoded
    }

    /// Returns the releases that have changed.
    async fn store(&self, decoded: &[Decoded]) -> Result<Vec<StaleRelease>> {
        let mut transaction = self.run.begin(self.priority).await?;
        let ingested = ingest::store(&mut transaction, &self.scope, self.seen_in, decoded).await?;
        let changed = transaction.changed_releases().await?;
        transaction.commit().await?;
        ingested.announce(&self.run.health.counters);
        Ok(changed)
    }
}

impl Run {
    pub async fn review_backlog(self: Arc<Self>, releases: Vec<StaleRelease>) {
        let mut reviews = JoinSet::new();
        for release in releases {
            let (run, worker) = (self.clone(), self.worker(Priority::Backlog).await);
            reviews.spawn(async move {
                run.review(&release, &mut ParsedRecords::default(), Priority::Backlog).await;
                drop(worker);
            });
        }
        intake::join(&mut reviews).await;
    }

    async fn review(
        self: &Arc<Self>,
        release: &StaleRelease,
        parsed: &mut ParsedRecords,
        priority: Priority,
    ) {
        let review = async {
            let _turn = self.turn_to_review(release).await;
            let mut retries = self.retries();
            loop {
                let attempt = AssertUnwindSafe(self.review_and_commit(release, parsed, priority));
                match attempt.catch_unwind().await.unwrap_or(Err(StoreError::Panic)) {
                    // One release must not stop the others.
                    Err(error) if error.is_of_one_release() => {
                        return self.set_aside(release, error).await;
                    }
                    Err(error) => retries.after(error).await?,
                    Ok(()) => return Ok(()),
                }
            }
        };
        self.or_stop(self.stop.run_until_cancelled(review).await.transpose());
    }

    async fn review_and_commit(
        self: &Arc<Self>,
        release: &StaleRelease,
        parsed: &mut ParsedRecords,
        priority: Priority,
    ) -> Result<()> {
        let Some(reviewed) = reviewer::review(release, priority, parsed, self).await? else {
            return Ok(());
        };
        let Reviewed { derivation, .. } = &reviewed;
        let mut transaction = self.begin(priority).await?;
        transaction.put_derivation(derivation, &self.policy).await?;
        transaction.commit().await?;
        self.needs_erasing.fetch_or(derivation.masks_anew, Ordering::Relaxed);
        reviewed.announce(&self.health.counters);
        Ok(())
    }

    async fn set_aside(&self, release: &StaleRelease, error: StoreError) -> Result<()> {
        let problem = error.to_string();
        let set_aside = || async {
            let mut transaction = self.writer.begin().await?;
            let is_new = transaction.set_aside(release, &problem).await?;
            transaction.commit().await.map(|()| is_new)
        };
        if self.retrying(set_aside).await? && matches!(error, StoreError::Tampered(_)) {
            self.damage.send_replace(());
        }
        let StaleRelease { namespace, name, .. } = release;
        tracing::error!("{}", printable(&format!("cannot judge {namespace}/{name}: {problem}")));
        self.health.counters.store_errors.inc();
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
