//! Handing the objects of one scope to workers, a release at a time.
//!
//! A list comes in the order of names, so a release's objects arrive together. Workers decode side
//! by side, and store their facts in the order of arrival. A release is not reviewed before the
//! list has passed it. If a dump comes back to it, those revisions count as having arrived late.

use std::collections::HashSet;
use std::mem::take;
use std::sync::Arc;

use jiff::Timestamp;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::decode::Sighting;
use super::run::{Priority, Run};
use super::worker::Batch;
use crate::release::{Metadata, Object, Scope};
use crate::store::{Result, SeenIn, fingerprint};

/// A release with more goes to its workers in several batches.
const MOST_GATHERED_BYTES: usize = 1 << 20;
const MOST_GATHERED: usize = 256;

pub struct Intake {
    pub run: Arc<Run>,
    pub scope: Arc<Scope>,
    pub seen_in: SeenIn,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The objects of the release that the list is at.
    gathered: Vec<Object>,
    /// The [`fingerprint`] of each release that the list has left behind.
    passed: HashSet<u64>,
    /// Whether one of those has come up again, as it may in a dump.
    is_unordered: bool,
    /// Cancelled once the facts of the last batch are stored.
    last_stored: Option<CancellationToken>,
    tasks: JoinSet<()>,
}

impl Intake {
    /// One for each scope of `cluster`.
    pub fn each(
        run: &Arc<Run>,
        seen_in: SeenIn,
        cluster: &str,
        namespaces: &[String],
    ) -> Vec<Arc<Self>> {
        let new = |scope| Self {
            run: run.clone(),
            scope: Arc::new(scope),
            seen_in,
            state: Mutex::default(),
        };
        Scope::each(cluster, namespaces).into_iter().map(new).map(Arc::new).collect()
    }

    /// Returns when all that was brought so far is stored, and the reviews it called for have ended.
    /// A list begins with this, so that no review sees it half-way.
    pub async fn finish(self: &Arc<Self>) {
        let mut state = self.state.lock().await;
        self.hand_on_gathered(&mut state, false).await;
        (state.passed, state.is_unordered) = Default::default();
        join(&mut state.tasks).await;
    }

    /// Takes the next object of a list.
    pub async fn listed(self: &Arc<Self>, object: Object) {
        let mut state = self.state.lock().await;
        if let Some(last) = state.gathered.last() {
            let [last, next] = [last, &object].map(|it| Name::of(&it.metadata));
            let bytes: usize = state.gathered.iter().map(Object::packed_size).sum();
            if last.release() != next.release() {
                let (release, is_past) = (last.release(), next.is_past(&last));
                state.is_unordered |= is_past && !state.passed.insert(release);
                let is_whole = is_past && !state.is_unordered;
                self.hand_on_gathered(&mut state, is_whole).await;
            } else if bytes >= MOST_GATHERED_BYTES || state.gathered.len() >= MOST_GATHERED {
                self.hand_on_gathered(&mut state, false).await;
            }
        }
        state.gathered.push(object);
    }

    /// Has every stale release of the scope reviewed. Only a full list from the cluster says which
    /// objects are `present`.
    pub async fn end_list(self: &Arc<Self>, present: Option<HashSet<u64>>) {
        let Self { run, scope, .. } = &**self;
        let mut state = self.state.lock().await;
        let is_whole = !state.is_unordered;
        self.hand_on_gathered(&mut state, is_whole).await;
        join(&mut state.tasks).await;

        let stale = run.retrying(|| async {
            if let Some(present) = &present {
                let mut transaction = run.writer.begin().await?;
                transaction.reconcile(scope, present).await?;
                transaction.commit().await?;
            }
            run.writer.store().stale_releases(Some(scope)).await
        });
        let stale = run.or_stop(stale.await);
        state.tasks.spawn(run.clone().review_backlog(stale));
    }

    /// Takes what a watch has brought, and returns once that is stored.
    pub async fn changed(self: &Arc<Self>, sightings: Vec<Sighting>) {
        let mut state = self.state.lock().await;
        let batch = self.batch(&mut state, sightings, Priority::Urgent);
        state.tasks.spawn(batch.record_and_review_each());
        if let Some(stored) = &state.last_stored {
            stored.cancelled().await;
        }
    }

    /// Nothing was missed between these times. The scope is in sync once all of it is reviewed.
    pub async fn watched(&self, since: Timestamp, until: Timestamp) {
        let (run, scope) = (self.run.clone(), self.scope.clone());
        let stored: Result<_> = run
            .retrying(|| async {
                let mut transaction = run.writer.begin().await?;
                transaction.put_watch(&scope, since, until).await?;
                transaction.commit().await
            })
            .await;
        run.or_stop(stored);

        let mut state = self.state.lock().await;
        let mut earlier = take(&mut state.tasks);
        state.tasks.spawn(async move {
            join(&mut earlier).await;
            if !run.stop.is_cancelled() {
                run.erase().await;
                run.health.synced(&scope, until);
                run.retire_if_due().await;
            }
        });
    }

    async fn hand_on_gathered(self: &Arc<Self>, state: &mut State, is_whole: bool) {
        if state.gathered.is_empty() {
            return;
        }
        let worker = self.run.worker(Priority::Backlog).await;
        let mut objects = take(&mut state.gathered);
        // Names sort as v1, v10, v2, and a record is stored as a change of the one before.
        objects.sort_by_key(|object| object.metadata.name.len());
        let sightings = objects.into_iter().map(|object| Sighting { object, is_deleted: false });
        let batch = self.batch(state, sightings.collect(), Priority::Backlog);
        state.tasks.spawn(async move {
            batch.record_and_review_if_new(is_whole).await;
            drop(worker);
        });
    }

    fn batch(
        self: &Arc<Self>,
        state: &mut State,
        sightings: Vec<Sighting>,
        priority: Priority,
    ) -> Batch {
        while let Some(ended) = state.tasks.try_join_next() {
            resume_any_panic(ended);
        }
        let stored = CancellationToken::new();
        Batch {
            intake: self.clone(),
            priority,
            sightings: sightings.into(),
            previous: state.last_stored.replace(stored.clone()),
            stored: Some(stored.drop_guard()),
        }
    }
}

/// An object's name, which Helm makes of the release's name and the revision's number.
struct Name<'a> {
    namespace: &'a str,
    whole: &'a str,
    without_number: &'a str,
}

impl<'a> Name<'a> {
    fn of(Metadata { namespace, name, .. }: &'a Metadata) -> Self {
        let without_number = name.trim_end_matches(|it: char| it.is_ascii_digit());
        Self { namespace, whole: name, without_number }
    }

    fn release(&self) -> u64 {
        fingerprint(&[self.namespace, self.without_number])
    }

    /// `app.v1x.v1` comes between `app.v1` and `app.v2`.
    fn is_past(&self, earlier: &Self) -> bool {
        self.namespace != earlier.namespace || !self.whole.starts_with(earlier.without_number)
    }
}

pub async fn join(tasks: &mut JoinSet<()>) {
    while let Some(ended) = tasks.join_next().await {
        resume_any_panic(ended);
    }
}

fn resume_any_panic(ended: Result<(), tokio::task::JoinError>) {
    if let Err(Ok(panic)) = ended.map_err(|error| error.try_into_panic()) {
        std::panic::resume_unwind(panic);
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("shop", "app2.v1", true)]
    #[case("shop", "app.x.v1", true)]
    #[case("shop-two", "app.v1", true)]
    #[case("shop", "app.v1x.v1", false)]
    fn a_list_is_past_a_release_once_none_of_its_objects_can_follow(
        #[case] namespace: &str,
        #[case] name: &str,
        #[case] expected: bool,
    ) {
        let metadata = |namespace: &str, name| Metadata {
            namespace: namespace.into(),
            name: format!("sh.helm.release.v1.{name}"),
            ..Metadata::default()
        };
        let (earlier, next) = (metadata("shop", "app.v1"), metadata(namespace, name));
        assert_eq!(Name::of(&next).is_past(&Name::of(&earlier)), expected);
    }
}
