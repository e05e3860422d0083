//! Storing a batch of events as facts.

use std::collections::HashSet;

use super::decode::Decoded;
use super::{Counters, Event};
use crate::store::{Result, SeenIn, Transaction};
use crate::text::printable;

/// What a batch added, to be made known once it is committed.
#[derive(Default)]
pub struct Ingested {
    seen: usize,
    revisions: usize,
    /// A sentence for each object that cannot be read and has not been named before.
    unreadable: Vec<String>,
}

pub async fn store(
    transaction: &mut Transaction,
    events: &[Event<Box<Decoded>>],
) -> Result<Ingested> {
    let mut ingested = Ingested::default();
    for run in events.chunk_by(|a, b| a.seen().is_some() && b.seen().is_some()) {
        match &run[0] {
            Event::Seen(_) => {
                let identified = identified(transaction, run).await?;
                let seen: Vec<&Decoded> = identified.iter().collect();
                ingested.seen += seen.len();
                ingested.revisions += record(transaction, &seen).await?;
                let unreadable = newly_unreadable(transaction, seen).await?;
                ingested.unreadable.extend(unreadable.into_iter().map(complaint));
            }
            Event::Deleted { scope, namespace, name } => {
                transaction.delete_objects(scope, &[(namespace.clone(), name.clone())]).await?;
            }
            Event::Listed { scope, present: Some(present) } => {
                transaction.reconcile(scope, present).await?;
            }
            Event::Watched { scope, since, until } => {
                transaction.put_watch(scope, *since, *until).await?;
            }
            Event::Listing(_) | Event::Listed { .. } => {}
        }
    }
    Ok(ingested)
}

impl Ingested {
    pub fn announce(&self, counters: &Counters) {
        for complaint in &self.unreadable {
            tracing::warn!("{complaint}");
        }
        counters.records_seen.inc_by(self.seen as u64);
        counters.records_unreadable.inc_by(self.unreadable.len() as u64);
        counters.revisions_recorded.inc_by(self.revisions as u64);
    }
}

/// What `events` saw, with the ids under which it is stored. It is a copy, since a transaction may
/// be tried again.
async fn identified(
    transaction: &mut Transaction,
    events: &[Event<Box<Decoded>>],
) -> Result<Vec<Decoded>> {
    let copy = |seen: &Decoded| Decoded {
        seen_in: seen.seen_in,
        state: seen.state.clone(),
        observation: seen.observation.clone(),
        parsed: None,
    };
    let mut seen: Vec<_> = events.iter().filter_map(Event::seen).map(|it| copy(it)).collect();
    let mut observations: Vec<_> =
        seen.iter_mut().filter_map(|it| it.observation.as_mut()).collect();
    transaction.undo_reset_times(&mut observations).await?;
    for Decoded { state, observation, .. } in &mut seen {
        state.revision = observation.as_ref().map(|it| it.id().to_owned());
    }
    Ok(seen)
}

/// Returns how many revisions are new. One that retention has removed comes back only if it runs.
async fn record(transaction: &mut Transaction, seen: &[&Decoded]) -> Result<usize> {
    let in_cluster = seen.iter().filter(|seen| seen.seen_in == SeenIn::Cluster);
    let retired =
        transaction.retired(&in_cluster.map(|seen| &seen.state).collect::<Vec<_>>()).await?;
    let observations = seen.iter().filter_map(|seen| seen.observation.as_ref());
    let wanted: Vec<_> =
        observations.filter(|it| it.may_run() || !retired.contains(it.id())).collect();
    transaction.record(&wanted).await
}

/// Notes the state of the objects that the cluster has, and of those that a dump has and that cannot
/// be read. Returns those that cannot be read and have not been named before.
async fn newly_unreadable<'a>(
    transaction: &mut Transaction,
    seen: Vec<&'a Decoded>,
) -> Result<Vec<&'a Decoded>> {
    let (noted, dumped): (Vec<_>, Vec<_>) = seen
        .into_iter()
        .partition(|seen| seen.seen_in == SeenIn::Cluster || seen.observation.is_none());
    let states = |all: &[&'a Decoded]| all.iter().map(|seen| &seen.state).collect::<Vec<_>>();
    transaction.forget_problems(&states(&dumped)).await?;
    let news = transaction.put_objects(&states(&noted)).await?;
    let mut unreadable: Vec<_> = news.into_iter().map(|index| noted[index as usize]).collect();
    let mut named = HashSet::new();
    unreadable.retain(|Decoded { state, .. }| {
        named.insert((&state.cluster, state.driver, &state.namespace, &state.name))
    });
    Ok(unreadable)
}

fn complaint(Decoded { state, .. }: &Decoded) -> String {
    let kind = state.driver.kind();
    let problem = state.problem.as_deref().unwrap_or_default();
    let (namespace, name, cluster) = (&state.namespace, &state.name, &state.cluster);
    printable(&format!("cannot read {kind} {namespace}/{name} of {cluster}: {problem}")).into()
}
