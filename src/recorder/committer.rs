//! The one writer. Each round commits the events that have come and the reviews that have ended,
//! and then starts the reviews that those call for.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use jiff::Timestamp;
use tokio::task::{JoinError, JoinSet};

use super::decode::Decoded;
use super::ingest::{self, Ingested};
use super::lists::Lists;
use super::retry::OnFailure;
use super::reviewer::{self, ParsedRecords, Reviewed};
use super::schedule::{Job, Priority, Schedule};
use super::upkeep::Upkeep;
use super::{DECODED_QUEUE_BYTES, Retention, Shared, queue};
use crate::release::Scope;
use crate::store::{Result, SeenIn, StaleRelease, StoreError};
use crate::text::{count, printable};

type Event = super::Event<Box<Decoded>>;
type Ended = (Job, Result<Option<Reviewed>>);

const EVENTS_PER_ROUND: usize = 512;
/// How long to let work gather that is not urgent. Each transaction writes whole pages and waits for
/// the disk.
const GATHERING: Duration = Duration::from_millis(25);

pub struct Committer {
    shared: Arc<Shared>,
    on_failure: OnFailure,
    lists: Lists,
    schedule: Schedule,
    reviews: JoinSet<Ended>,
    upkeep: Upkeep,
    /// By cluster, namespace and name.
    parsed: HashMap<[String; 3], ParsedRecords>,
    round: u64,
    /// Until when a scope has been watched, as of a round whose reviews are yet to end.
    watched: Vec<(Arc<Scope>, Timestamp, u64)>,
}

impl Committer {
    /// Its `scopes` start half-read.
    pub fn new(
        shared: Arc<Shared>,
        scopes: &[Arc<Scope>],
        on_failure: OnFailure,
        retention: Option<Retention>,
    ) -> Self {
        Self {
            shared,
            on_failure,
            lists: Lists::awaiting(scopes),
            schedule: Schedule::default(),
            reviews: JoinSet::new(),
            upkeep: Upkeep::new(retention, scopes),
            parsed: HashMap::new(),
            round: 0,
            watched: Vec::new(),
        }
    }

    /// Returns when the inbox is closed and all is reviewed. After a stop, what is not stays stale
    /// for the next run.
    pub async fn run(mut self, mut inbox: queue::Receiver<Event>) -> Result<()> {
        for release in self.left_stale().await? {
            self.schedule.add(release, Priority::Backlog, 0);
        }
        loop {
            self.start_reviews();
            let is_drained = inbox.is_closed() && inbox.is_empty();
            if is_drained && (self.reviews.is_empty() || self.on_failure.is_stopping()) {
                return Ok(());
            }

            let mut batch = Vec::new();
            let mut ended = Vec::new();
            tokio::select! {
                _ = inbox.recv_many(&mut batch, EVENTS_PER_ROUND), if !is_drained => {}
                Some(review) = self.reviews.join_next() => ended.push(joined(review)),
                () = self.on_failure.stopped(), if is_drained => {}
            }
            batch.extend(std::iter::from_fn(|| inbox.try_recv().ok()).take(EVENTS_PER_ROUND));
            ended.extend(std::iter::from_fn(|| self.reviews.try_join_next()).map(joined));

            let (events, shares): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
            let is_listing = self.play_round(events, ended).await?;
            let bytes: usize = shares.into_iter().map(|share| share.num_permits()).sum();
            if is_listing && bytes < DECODED_QUEUE_BYTES / 4 {
                self.start_reviews();
                tokio::time::sleep(GATHERING).await;
            }
        }
    }

    /// Those that the last run left, and those whose rules have changed.
    async fn left_stale(&self) -> Result<Vec<StaleRelease>> {
        let Shared { writer, policy, .. } = &*self.shared;
        let attempt = async || {
            let mut transaction = writer.begin().await?;
            let outdated = transaction.outdate(policy).await?;
            transaction.commit().await?;
            if outdated > 0 {
                let releases = count(outdated, "release");
                tracing::info!("the rules or the policy have changed: masking {releases} anew");
            }
            writer.stale_releases().await
        };
        let mut retries = self.on_failure.retries(&self.shared);
        loop {
            match attempt().await {
                Ok(releases) => return Ok(releases),
                Err(error) => retries.after(error).await?,
            }
        }
    }

    /// Returns whether a list brought the last of the events.
    async fn play_round(&mut self, events: Vec<Event>, ended: Vec<Ended>) -> Result<bool> {
        self.round += 1;
        let (mut reviewed, mut failed) = (Vec::new(), Vec::new());
        for (job, result) in ended {
            self.schedule.finish(job.release.pk);
            match result {
                // One release must not stop the others.
                Err(error) if error.is_of_one_release() => failed.push((job.release, error)),
                result => reviewed.extend(result?),
            }
        }

        let mut retries = self.on_failure.retries(&self.shared);
        let (ingested, changed) = loop {
            match self.commit(&events, &mut reviewed, &failed).await {
                Ok(committed) => break committed,
                Err(error) => retries.after(error).await?,
            }
        };
        drop(retries);
        ingested.announce(&self.shared.health.counters);
        for review in reviewed {
            review.announce(&self.shared);
            self.upkeep.note(&review.derivation);
        }

        let is_listing = self.follow(events, changed);
        self.start_reviews();
        let is_quiet = !self.schedule.has_backlog();
        self.upkeep.run(&self.shared, &self.lists, is_quiet).await;
        let has_caught_up = |(scope, _, round): &mut (Arc<Scope>, _, u64)| {
            self.schedule.has_caught_up(scope, *round)
        };
        for (scope, until, _) in self.watched.extract_if(.., has_caught_up) {
            self.shared.health.synced(&scope, until);
        }
        Ok(is_listing)
    }

    /// Returns the releases that the events have changed.
    async fn commit(
        &self,
        events: &[Event],
        reviewed: &mut [Reviewed],
        failed: &[(StaleRelease, StoreError)],
    ) -> Result<(Ingested, Vec<StaleRelease>)> {
        let mut transaction = self.shared.writer.begin().await?;
        for Reviewed { derivation, .. } in reviewed {
            transaction.put_derivation(derivation, &self.shared.policy).await?;
        }
        let mut is_damage_new = false;
        for (release, error) in failed {
            let is_new = transaction.set_aside(release, &error.to_string()).await?;
            is_damage_new |= is_new && matches!(error, StoreError::Tampered(_));
        }
        let ingested = ingest::store(&mut transaction, events).await?;
        let changed = transaction.changed_releases().await?;
        transaction.commit().await?;

        for (StaleRelease { namespace, name, .. }, error) in failed {
            tracing::error!("{}", printable(&format!("cannot judge {namespace}/{name}: {error}")));
            self.shared.health.counters.store_errors.inc();
        }
        if is_damage_new {
            self.shared.damage.send_replace(());
        }
        Ok((ingested, changed))
    }

    /// Takes note of events that are committed, and says whether a list brought the last of them.
    fn follow(&mut self, events: Vec<Event>, changed: Vec<StaleRelease>) -> bool {
        let mut priorities: HashMap<_, _> =
            changed.iter().map(|release| (release.names(), Priority::Urgent)).collect();
        let mut is_listing = false;
        for event in events {
            // What a list brings or ends with is no news of this moment.
            for release in changed.iter().filter(|_| event.seen().is_none()) {
                if self.lists.is_listing(release) {
                    priorities.insert(release.names(), Priority::Backlog);
                }
            }
            match event {
                Event::Seen(seen) => {
                    is_listing = seen.seen_in == SeenIn::Dump || self.lists.pass(&seen.state);
                    self.keep_parsed(*seen, |names| priorities.contains_key(&names));
                }
                Event::Listing(scope) => self.lists.begin(scope),
                Event::Listed { scope, .. } => self.lists.end(&scope),
                Event::Watched { scope, until, .. } => {
                    self.watched.push((scope, until, self.round))
                }
                Event::Deleted { .. } => {}
            }
        }
        for release in &changed {
            let is_listed = self.lists.is_listing(release);
            let priority = if is_listed { Priority::Backlog } else { priorities[&release.names()] };
            self.schedule.add(release.clone(), priority, self.round);
        }
        is_listing
    }

    fn keep_parsed(&mut self, seen: Decoded, is_stale: impl Fn([&str; 3]) -> bool) {
        let Some((observation, parsed)) = seen.observation.zip(seen.parsed) else { return };
        if is_stale(observation.release()) {
            let records = self.parsed.entry(observation.release().map(Into::into)).or_default();
            records.insert(observation.record(), parsed);
        }
    }

    fn start_reviews(&mut self) {
        if self.on_failure.is_stopping() {
            return;
        }
        for job in self.schedule.start(&self.lists) {
            let parsed = self.parsed.remove(&job.release.names().map(Into::into));
            let (shared, on_failure) = (self.shared.clone(), self.on_failure.clone());
            self.reviews.spawn(async move {
                let result = review(&job, parsed.unwrap_or_default(), &shared, &on_failure).await;
                (job, result)
            });
        }
    }
}

async fn review(
    job: &Job,
    mut parsed: ParsedRecords,
    shared: &Arc<Shared>,
    on_failure: &OnFailure,
) -> Result<Option<Reviewed>> {
    let mut retries = on_failure.retries(shared);
    loop {
        let review = AssertUnwindSafe(reviewer::review(job, &mut parsed, shared));
        match review.catch_unwind().await.unwrap_or(Err(StoreError::Panic)) {
            Err(error) if !error.is_of_one_release() => retries.after(error).await?,
            result => return result,
        }
    }
}

fn joined(review: Result<Ended, JoinError>) -> Ended {
    review.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
