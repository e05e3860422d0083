//! The one writer: it stores each batch of events in a transaction, and then has the releases that
//! changed reviewed.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::decode::Decoded;
use super::review::{Reviewer, rules_for};
use super::{DECODED_QUEUE_BYTES, Health, queue, retention};
use crate::policy::Policy;
use crate::release::{Driver, Scope};
use crate::store::{Result, StaleRelease, Transaction, Witness, Writer};
use crate::text::{count, printable};

type Event = super::Event<Box<Decoded>>;

const EVENTS_PER_BATCH: usize = 512;
/// During a list, how long to let events gather. Each transaction writes whole pages and waits for
/// the disk.
const GATHERING: Duration = Duration::from_millis(30);
const RETRY_DELAY: Duration = Duration::from_secs(2);

pub enum OnFailure {
    Stop,
    /// Nothing is dropped meanwhile: the queues fill up and the sources wait.
    RetryUntil(CancellationToken),
}

pub struct Scribe {
    pub writer: Arc<Writer>,
    pub policy: Arc<Policy>,
    pub health: Arc<Health>,
    pub on_failure: OnFailure,
    pub retention: Option<retention::Schedule>,
    pub half_read: HashSet<Arc<Scope>>,
}

impl Scribe {
    pub async fn run(mut self, mut inbox: queue::Receiver<Event>) -> Result<()> {
        let mut reviewer =
            Reviewer::new(self.writer.clone(), self.policy.clone(), self.health.clone());
        self.insist(async || self.outdate().await).await?;

        let mut batch = Vec::new();
        while inbox.recv_many(&mut batch, EVENTS_PER_BATCH).await > 0 {
            let (events, shares): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
            self.insist(async || self.store(&events).await).await?;

            let (mut may_be_stale, mut is_listing, mut watched) = (false, false, Vec::new());
            for event in events {
                match event {
                    Event::Seen(seen) => {
                        is_listing = self.is_half_read(
                            &seen.state.cluster,
                            seen.state.driver,
                            &seen.state.namespace,
                        );
                        may_be_stale |= !is_listing;
                    }
                    Event::Listing(scope) => _ = self.half_read.insert(scope),
                    Event::Listed { scope, .. } => may_be_stale |= self.half_read.remove(&scope),
                    Event::Deleted { .. } => may_be_stale = true,
                    Event::Watched { scope, until, .. } => watched.push((scope, until)),
                }
            }
            let bytes: usize = shares.into_iter().map(|share| share.num_permits()).sum();
            if may_be_stale {
                self.insist(async || self.review(&mut reviewer).await).await?;
            } else if is_listing && bytes < DECODED_QUEUE_BYTES / 4 {
                tokio::time::sleep(GATHERING).await;
            }
            if let Some(cutoff) =
                self.retention.as_mut().and_then(|schedule| schedule.due(&self.half_read))
                && let Err(error) = self.retire(cutoff, &mut reviewer).await
            {
                // Recording matters more, so this is not insisted on.
                self.health.count(|counts| counts.store_errors += 1);
                tracing::error!(
                    "cannot remove old history: {error}. Trying again when it is next due"
                );
            }
            self.insist(async || reviewer.scrub().await).await?;
            watched.iter().for_each(|(scope, until)| self.health.synced(scope, *until));
        }
        Ok(())
    }

    async fn review(&self, reviewer: &mut Reviewer) -> Result<()> {
        reviewer.review_stale(|release| self.is_whole(release), || self.is_stopping()).await
    }

    async fn retire(&self, cutoff: jiff::Timestamp, reviewer: &mut Reviewer) -> Result<()> {
        if retention::apply(&self.writer, cutoff, |release| self.is_whole(release)).await? {
            self.review(reviewer).await?;
            self.writer.shrink().await?;
            self.writer.scrub().await?;
        }
        Ok(())
    }

    fn is_whole(&self, release: &StaleRelease) -> bool {
        !self.is_half_read(&release.cluster, release.driver, &release.namespace)
    }

    fn is_half_read(&self, cluster: &str, driver: Driver, namespace: &str) -> bool {
        self.half_read.iter().any(|scope| scope.holds(cluster, driver, namespace))
    }

    fn is_stopping(&self) -> bool {
        matches!(&self.on_failure, OnFailure::RetryUntil(stop) if stop.is_cancelled())
    }

    async fn insist(&self, mut attempt: impl AsyncFnMut() -> Result<()>) -> Result<()> {
        let mut failures = 0_u32;
        while let Err(error) = attempt().await {
            self.health.count(|counts| counts.store_errors += 1);
            self.health.set_store_failing(true);
            let OnFailure::RetryUntil(stop) = &self.on_failure else { return Err(error) };
            failures += 1;
            if failures.is_power_of_two() {
                tracing::error!(
                    "{error}. Trying again every {RETRY_DELAY:?}; nothing is dropped meanwhile"
                );
            }
            // On a full disk, the log may be what holds the room that is left.
            _ = self.writer.scrub().await;
            stop.run_until_cancelled(tokio::time::sleep(RETRY_DELAY)).await.ok_or(error)?;
        }
        self.health.set_store_failing(false);
        Ok(())
    }

    async fn outdate(&self) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let outdated = transaction
            .outdate(|cluster, namespace, name| {
                rules_for(&self.policy.for_release(cluster, namespace, name))
            })
            .await?;
        if outdated > 0 {
            tracing::info!(
                "the rules or the policy have changed: judging {} again",
                count(outdated, "release")
            );
        }
        transaction.commit().await
    }

    async fn store(&self, events: &[Event]) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let (mut recorded, mut unreadable) = (0, Vec::new());
        for run in events.chunk_by(|a, b| matches!((a, b), (Event::Seen(_), Event::Seen(_)))) {
            match &run[0] {
                Event::Seen(_) => {
                    let seen: Vec<_> = run
                        .iter()
                        .filter_map(|event| {
                            if let Event::Seen(seen) = event { Some(&**seen) } else { None }
                        })
                        .collect();
                    recorded += record(&mut transaction, &seen).await?;
                    unreadable.extend(newly_unreadable(&mut transaction, seen).await?);
                }
                Event::Deleted { scope, namespace, name } => {
                    transaction.delete_objects(scope, &[(namespace.clone(), name.clone())]).await?
                }
                Event::Listed { scope, present: Some(present) } => {
                    transaction.reconcile(scope, present).await?
                }
                Event::Watched { scope, since, until } => {
                    transaction.put_watch(scope, *since, *until).await?
                }
                Event::Listing(_) | Event::Listed { .. } => {}
            }
        }
        transaction.commit().await?;

        for Decoded { state, .. } in &unreadable {
            let (kind, problem) =
                (state.driver.kind(), state.problem.as_deref().unwrap_or_default());
            tracing::warn!(
                "{}",
                printable(&format!(
                    "cannot read {kind} {}/{} of {}: {problem}",
                    state.namespace, state.name, state.cluster
                ))
            );
        }
        self.health.count(|counts| {
            counts.records_seen +=
                events.iter().filter(|event| matches!(event, Event::Seen(_))).count() as u64;
            counts.records_unreadable += unreadable.len() as u64;
            counts.revisions_recorded += recorded as u64;
        });
        Ok(())
    }
}

/// Records the revisions that retention has not removed, and returns how many are new.
async fn record(transaction: &mut Transaction, seen: &[&Decoded]) -> Result<usize> {
    let live: Vec<_> = seen
        .iter()
        .filter(|seen| seen.witness == Witness::Cluster)
        .map(|seen| &seen.state)
        .collect();
    let retired = transaction.retired(&live).await?;
    let sightings = seen.iter().filter_map(|seen| seen.sighting.as_ref());
    transaction
        .record(&sightings.filter(|sighting| !retired.contains(sighting.id())).collect::<Vec<_>>())
        .await
}

/// Notes the state of the objects that the cluster has, and returns those that cannot be read and
/// have not been named before.
async fn newly_unreadable<'a>(
    transaction: &mut Transaction,
    seen: Vec<&'a Decoded>,
) -> Result<Vec<&'a Decoded>> {
    let (live, mut unreadable): (Vec<_>, Vec<_>) =
        seen.into_iter().partition(|seen| seen.witness == Witness::Cluster);
    unreadable.retain(|seen| seen.sighting.is_none());
    if !live.is_empty() {
        let news = transaction
            .put_objects(&live.iter().map(|seen| &seen.state).collect::<Vec<_>>())
            .await?;
        unreadable.extend(news.into_iter().map(|index| live[index as usize]));
    }
    let mut named = HashSet::new();
    unreadable.retain(|Decoded { state, .. }| {
        named.insert((&state.cluster, state.driver, &state.namespace, &state.name))
    });
    Ok(unreadable)
}
