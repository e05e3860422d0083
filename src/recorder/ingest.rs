//! Storing decoded objects as facts.

use std::collections::HashSet;

use super::Counters;
use super::decode::Decoded;
use crate::release::Scope;
use crate::store::{ObjectName, ObjectState, Observation, Result, SeenIn, Transaction};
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
    scope: &Scope,
    seen_in: SeenIn,
    decoded: &[Decoded],
) -> Result<Ingested> {
    let mut ingested = Ingested { seen: decoded.len(), ..Ingested::default() };
    for run in decoded.split_inclusive(|decoded| decoded.is_deleted) {
        let (states, observations) = identified(transaction, run).await?;
        ingested.revisions += record(transaction, seen_in, &states, &observations).await?;
        ingested.unreadable.extend(note_objects(transaction, seen_in, &states).await?);
        if let Some(Decoded { state, is_deleted: true, .. }) = run.last() {
            let name = ObjectName { namespace: state.namespace.clone(), name: state.name.clone() };
            transaction.delete_objects(scope, &[name]).await?;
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

/// What was decoded, with the ids under which it is stored. It is a copy, since a transaction may be
/// tried again.
async fn identified(
    transaction: &mut Transaction,
    decoded: &[Decoded],
) -> Result<(Vec<ObjectState>, Vec<Observation>)> {
    let mut observations: Vec<_> = decoded.iter().filter_map(|it| it.observation.clone()).collect();
    transaction.undo_reset_times(&mut Vec::from_iter(&mut observations)).await?;

    let mut states: Vec<_> = decoded.iter().map(|it| it.state.clone()).collect();
    let readable = states.iter_mut().filter(|state| state.problem.is_none());
    for (state, observation) in readable.zip(&observations) {
        state.revision = Some(observation.id().to_owned());
    }
    Ok((states, observations))
}

/// Returns how many revisions are new. One that retention has removed comes back only if it runs.
async fn record(
    transaction: &mut Transaction,
    seen_in: SeenIn,
    states: &[ObjectState],
    observations: &[Observation],
) -> Result<usize> {
    let retired = match seen_in {
        SeenIn::Cluster => transaction.retired(&Vec::from_iter(states)).await?,
        SeenIn::Dump => HashSet::new(),
    };
    let wanted = observations.iter().filter(|it| it.may_run() || !retired.contains(it.id()));
    transaction.record(&Vec::from_iter(wanted)).await
}

/// Notes the state of the objects that the cluster has, and of those that a dump has and that cannot
/// be read. Returns a complaint for each that cannot be read and has not been named before.
async fn note_objects(
    transaction: &mut Transaction,
    seen_in: SeenIn,
    states: &[ObjectState],
) -> Result<Vec<String>> {
    let (noted, dumped): (Vec<_>, Vec<_>) =
        states.iter().partition(|state| seen_in == SeenIn::Cluster || state.problem.is_some());
    transaction.forget_problems(&dumped).await?;
    if noted.is_empty() {
        return Ok(Vec::new());
    }
    let news = transaction.put_objects(&noted).await?;
    let mut named = HashSet::new();
    let unreadable = news.into_iter().map(|index| noted[index as usize]);
    Ok(unreadable.filter(|it| named.insert((&it.namespace, &it.name))).map(complaint).collect())
}

fn complaint(state: &ObjectState) -> String {
    let kind = state.driver.kind();
    let problem = state.problem.as_deref().unwrap_or_default();
    let (namespace, name, cluster) = (&state.namespace, &state.name, &state.cluster);
    printable(&format!("cannot read {kind} {namespace}/{name} of {cluster}: {problem}")).into()
}
