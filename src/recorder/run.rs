//! What the workers of one `scan` or `serve` share, and how that begins and ends.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore, watch};
use tokio_util::sync::CancellationToken;

use super::intake::Intake;
use super::memory::Budget;
use super::upkeep::Upkeep;
use super::{RecordError, Recorder};
use crate::blocking;
use crate::store::{Result, StaleRelease, StoreError};
use crate::text::count;

const URGENT_WORKERS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Priority {
    /// A change that a watch has brought: somebody may have to be paged.
    Urgent,
    /// The work of a list or of new rules, which has workers of its own.
    Backlog,
}

impl Priority {
    pub async fn compute<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> T {
        match self {
            Self::Urgent => blocking::run(work).await,
            Self::Backlog => blocking::run_in_bulk(work).await,
        }
    }
}

pub struct Run {
    recorder: Recorder,
    pub memory: Budget,
    /// Tells the followers that a release was found damaged, so that they read it again.
    pub damage: watch::Sender<()>,
    pub upkeep: tokio::sync::Mutex<Upkeep>,
    /// Whether the file may hold a value that has since been masked. A process that was killed may
    /// have left one.
    pub needs_erasing: AtomicBool,
    /// Whether a write that fails is tried again until `stop`.
    pub keeps_trying: bool,
    pub stop: CancellationToken,
    failure: Mutex<Option<StoreError>>,
    urgent_workers: Arc<Semaphore>,
    backlog_workers: Arc<Semaphore>,
    /// By the release's key. Its reviews take turns.
    reviews: Mutex<HashMap<i64, Arc<tokio::sync::Mutex<()>>>>,
}

impl Deref for Run {
    type Target = Recorder;

    fn deref(&self) -> &Recorder {
        &self.recorder
    }
}

impl Run {
    /// One that ends at the first write that fails.
    pub fn once(recorder: &Recorder) -> Arc<Self> {
        Self::new(recorder, CancellationToken::new(), false)
    }

    pub fn until(recorder: &Recorder, stop: &CancellationToken) -> Arc<Self> {
        Self::new(recorder, stop.child_token(), true)
    }

    fn new(recorder: &Recorder, stop: CancellationToken, keeps_trying: bool) -> Arc<Self> {
        Arc::new(Self {
            recorder: recorder.clone(),
            memory: Budget::default(),
            damage: watch::Sender::default(),
            upkeep: Default::default(),
            needs_erasing: AtomicBool::new(true),
            keeps_trying,
            stop,
            failure: Mutex::default(),
            urgent_workers: Arc::new(Semaphore::new(URGENT_WORKERS)),
            backlog_workers: Arc::new(Semaphore::new(backlog_workers())),
            reviews: Mutex::default(),
        })
    }

    /// Runs `source`, which feeds `intakes`, and returns when all that it brought is stored and
    /// reviewed. After a stop, what is not reviewed stays stale for the next run.
    pub async fn drive(
        self: &Arc<Self>,
        intakes: &[Arc<Intake>],
        source: impl Future<Output = Result<(), RecordError>>,
    ) -> Result<(), RecordError> {
        self.health.expect(intakes.iter().map(|intake| &intake.scope));
        let mut stale = self.left_stale().await?;
        // The others wait for their list, which may change them.
        stale.retain(|release| !intakes.iter().any(|intake| release.is_in(&intake.scope)));

        let read = async {
            let read = self.stop.run_until_cancelled(source).await.unwrap_or(Ok(()));
            if read.is_err() && self.keeps_trying {
                self.stop.cancel();
            }
            read
        };
        let (read, ()) = tokio::join!(read, self.clone().review_backlog(stale));
        for intake in intakes {
            intake.finish().await;
        }
        if !self.stop.is_cancelled() {
            self.erase().await;
        }
        self.upkeep.lock().await.retiring.shutdown().await;

        // If a write fails, the source stops too, and its complaint is not the cause.
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        failure.map_or(read, |error| Err(error.into()))
    }

    /// Those that the last run left, and those whose rules have changed.
    async fn left_stale(&self) -> Result<Vec<StaleRelease>> {
        self.retrying(|| async {
            let mut transaction = self.writer.begin().await?;
            let outdated = transaction.outdate(&self.policy).await?;
            transaction.commit().await?;
            if outdated > 0 {
                let releases = count(outdated, "release");
                tracing::info!("the rules or the policy have changed: masking {releases} anew");
            }
            self.writer.store().stale_releases(None).await
        })
        .await
    }

    /// Ends the run if `result` is an error.
    pub fn or_stop<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            self.stop.cancel();
            T::default()
        })
    }

    pub async fn worker(&self, priority: Priority) -> OwnedSemaphorePermit {
        let workers = match priority {
            Priority::Urgent => &self.urgent_workers,
            Priority::Backlog => &self.backlog_workers,
        };
        workers.clone().acquire_owned().await.expect("the semaphore is never closed")
    }

    pub fn has_backlog(&self) -> bool {
        self.backlog_workers.available_permits() < backlog_workers()
    }

    pub async fn turn_to_review(&self, release: &StaleRelease) -> OwnedMutexGuard<()> {
        let turns = {
            let mut reviews = self.reviews.lock().unwrap_or_else(PoisonError::into_inner);
            reviews.retain(|_, turns| Arc::strong_count(turns) > 1);
            reviews.entry(release.pk).or_default().clone()
        };
        turns.lock_owned().await
    }
}

/// One more than there are cores, since one is usually waiting for the database.
fn backlog_workers() -> usize {
    *blocking::CORES + 1
}
