//! Deriving a release's order, values and findings from its records.
//!
//! The result depends only on the records, not on the order in which they came. Usually a review
//! takes up a checkpoint from just before the latest revision. If anything earlier has changed, it
//! starts from the first.

mod leaves;
mod outlook;
mod pass;
mod plan;
mod verdicts;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

pub use self::outlook::Outlook;
use self::pass::Pass;
use self::plan::Plan;
use self::verdicts::News;
use super::{Health, workers};
use crate::audit::RULES_VERSION;
use crate::policy::{Policy, ReleasePolicy};
use crate::seal::{Needles, Secrets};
use crate::store::{Result, StaleRelease, Store, StoreError, UnderReview, Writer};
use crate::text::printable;

/// Each transaction waits for its slowest release and for the disk. But its findings, and a stop,
/// wait for its end.
const TIME_PER_TRANSACTION: Duration = Duration::from_secs(3);

pub struct Reviewer {
    writer: Arc<Writer>,
    policy: Arc<Policy>,
    health: Arc<Health>,
    /// Releases whose records do not open. They must not stop the others.
    damaged: HashSet<i64>,
    /// Whether the file may hold a value that has since been masked. A process that was killed may
    /// have left one.
    needs_erasing: bool,
    /// The same of the write-ahead log.
    needs_scrub: bool,
}

struct Reviewed {
    news: Vec<News>,
    masked_anew: bool,
}

/// Changes whenever the same records might be judged or masked differently.
pub fn rules_for(policy: &ReleasePolicy) -> String {
    let policy = serde_json::to_vec(policy).expect("a policy serializes as JSON");
    format!("{RULES_VERSION}-{}", &blake3::hash(&policy).to_hex()[..16])
}

impl Reviewer {
    pub fn new(writer: Arc<Writer>, policy: Arc<Policy>, health: Arc<Health>) -> Self {
        Self {
            writer,
            policy,
            health,
            damaged: HashSet::new(),
            needs_erasing: true,
            needs_scrub: true,
        }
    }

    /// Reviews each stale release that `is_whole`. Those that are left when it `is_stopping` stay
    /// stale for the next run.
    pub async fn review_stale(
        &mut self,
        is_whole: impl Fn(&StaleRelease) -> bool,
        is_stopping: impl Fn() -> bool,
    ) -> Result<()> {
        let mut stale = self.writer.stale_releases().await?;
        stale.retain(|release| is_whole(release) && !self.damaged.contains(&release.pk));
        let mut rest = stale.as_slice();
        while !rest.is_empty() && !is_stopping() {
            let taken = AtomicUsize::new(0);
            let result = self.review_together(rest, &taken).await;
            let group = &rest[..taken.into_inner().min(rest.len())];
            rest = &rest[group.len()..];
            match result {
                Err(StoreError::Tampered(_)) => self.review_apart(group).await?,
                other => other?,
            }
        }
        Ok(())
    }

    pub async fn scrub(&mut self) -> Result<()> {
        if std::mem::take(&mut self.needs_erasing) {
            self.needs_scrub = true;
            // This takes room that recording does not need, so its failure must not stop that.
            if let Err(error) = self.writer.erase_residue().await {
                self.health.count(|counts| counts.store_errors += 1);
                tracing::error!(
                    "cannot erase what is left of newly masked values: {error}. The next start tries again"
                );
            }
        }
        self.needs_scrub = self.needs_scrub && !self.writer.scrub().await?;
        Ok(())
    }

    async fn review_apart(&mut self, releases: &[StaleRelease]) -> Result<()> {
        for release in releases {
            match self.review_together(std::slice::from_ref(release), &AtomicUsize::new(0)).await {
                Err(StoreError::Tampered(error)) => {
                    tracing::error!(
                        "cannot judge {}: {error}",
                        printable(&format!("{}/{}", release.namespace, release.name))
                    );
                    self.health.count(|counts| counts.store_errors += 1);
                    self.damaged.insert(release.pk);
                }
                other => other?,
            }
        }
        Ok(())
    }

    /// Reviews as many of `releases` as one transaction has time for, in parallel, and counts them
    /// in `taken`.
    async fn review_together(
        &mut self,
        releases: &[StaleRelease],
        taken: &AtomicUsize,
    ) -> Result<()> {
        let transaction = Mutex::new(self.writer.begin().await?);
        let (started, runtime) = (Instant::now(), tokio::runtime::Handle::current());
        let has_time =
            || taken.load(Ordering::Relaxed) == 0 || started.elapsed() < TIME_PER_TRANSACTION;
        let work = || -> Result<Vec<Reviewed>> {
            let share = std::iter::from_fn(|| {
                has_time().then(|| releases.get(taken.fetch_add(1, Ordering::Relaxed)))?
            });
            let under_review = share.map(|release| UnderReview {
                release,
                key: self.writer.key(),
                transaction: &transaction,
            });
            under_review
                .map(|release| {
                    runtime.block_on(review(&release, self.writer.store(), &self.policy))
                })
                .collect()
        };
        let outcomes: Result<Vec<_>> = std::thread::scope(|scope| {
            // One more than there are workers, since one is usually waiting for the transaction.
            let threads: Vec<_> =
                (0..(workers() + 1).min(releases.len())).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .map(|thread| {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        let outcomes = outcomes?;
        transaction.into_inner().commit().await?;

        for outcome in outcomes.into_iter().flatten() {
            self.needs_erasing |= outcome.masked_anew;
            outcome.news.iter().for_each(|news| news.announce(&self.health));
        }
        Ok(())
    }
}

async fn review(store: &UnderReview<'_>, committed: &Store, policy: &Policy) -> Result<Reviewed> {
    let StaleRelease { cluster, namespace, name, .. } = store.release;
    let policy = policy.for_release(cluster, namespace, name);
    let (checkpoint, secrets) = store.last_review().await?.unzip();
    let had_history = checkpoint.is_some();
    let mut secrets: Secrets =
        secrets.map(|sealed| sealed.open(store.key)).transpose()?.unwrap_or_default();

    let plan = Plan::new(store, checkpoint).await?;
    let mut passed = Pass::run(store, &policy, &mut secrets, plan).await?;

    // A value that is recognised only now may stand in the clear in what was derived before.
    if passed.learned.is_empty() || !(passed.learned_late || had_history) {
        return Ok(Reviewed { news: passed.news, masked_anew: false });
    }
    let learned = Needles::new(passed.learned);
    let must_repeat = passed.learned_late && store.shows_any(&learned).await?;
    if must_repeat {
        let again = Pass::run(store, &policy, &mut secrets, Plan::new(store, None).await?).await?;
        passed.news.extend(again.news);
    }
    // Or it did in what this pass has replaced.
    let masked_anew =
        must_repeat || (had_history && committed.shows_any(store.release, &learned).await?);
    if masked_anew {
        store.note_residue().await?;
    }
    Ok(Reviewed { news: passed.news, masked_anew })
}
