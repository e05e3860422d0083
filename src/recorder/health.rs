//! How the recording is going, for the probes and the daemon's own metrics.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;

use super::Counters;
use crate::release::Scope;

#[derive(Default)]
pub struct Health {
    scopes: Mutex<BTreeMap<Arc<Scope>, ScopeHealth>>,
    /// Each write that is failing holds a clone.
    pub(super) failing_writes: Arc<()>,
    pub counters: Counters,
    records_nothing: bool,
}

#[derive(Default)]
struct ScopeHealth {
    /// Until when all its changes are stored and judged.
    synced_at: Option<Timestamp>,
    is_failing: bool,
    is_forbidden: bool,
}

#[derive(Default)]
pub struct ClusterHealth {
    /// Of the scope that is furthest behind, leaving out those that were forbidden from the start.
    pub synced_at: Option<Timestamp>,
    /// Whether the last try at one of those scopes failed.
    pub has_errors: bool,
    pub forbidden_scopes: u32,
    is_failing: bool,
}

impl Health {
    /// Of a server that answers from an archive, and so has no first sync to wait for.
    pub fn without_recording() -> Self {
        Self { records_nothing: true, ..Self::default() }
    }

    fn scopes(&self) -> MutexGuard<'_, BTreeMap<Arc<Scope>, ScopeHealth>> {
        self.scopes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ready once the first sync is stored and judged. A cluster that fails holds back no other.
    pub fn readiness(&self) -> Result<(), &'static str> {
        if self.records_nothing {
            return Ok(());
        }
        let clusters = self.clusters();
        let is_synced = |cluster: &ClusterHealth| cluster.synced_at.is_some();
        if Arc::strong_count(&self.failing_writes) > 1 {
            Err("the database cannot be written")
        } else if clusters.values().any(is_synced)
            && clusters.values().all(|cluster| is_synced(cluster) || cluster.is_failing)
        {
            Ok(())
        } else {
            Err("the first sync is not complete")
        }
    }

    pub fn clusters(&self) -> BTreeMap<String, ClusterHealth> {
        let scopes = self.scopes();
        let scopes: Vec<_> = scopes.iter().collect();
        let summarize = |scopes: &[(&Arc<Scope>, &ScopeHealth)]| {
            let all = || scopes.iter().map(|(_, health)| health);
            let expected =
                || all().filter(|health| health.synced_at.is_some() || !health.is_forbidden);
            let health = ClusterHealth {
                synced_at: expected().map(|health| health.synced_at).min().flatten(),
                has_errors: expected().any(|health| health.is_failing),
                forbidden_scopes: all().map(|health| u32::from(health.is_forbidden)).sum(),
                is_failing: all().all(|health| health.is_failing || health.synced_at.is_some()),
            };
            (scopes[0].0.cluster.clone(), health)
        };
        scopes.chunk_by(|a, b| a.0.cluster == b.0.cluster).map(summarize).collect()
    }

    pub(super) fn expect<'a>(&self, scopes: impl Iterator<Item = &'a Arc<Scope>>) {
        let expected = |scope: &Arc<Scope>| {
            // It starts at 0, or `increase()` would miss the first failure.
            self.counters.watch_errors.with_label_values(&[&scope.cluster]);
            (scope.clone(), ScopeHealth::default())
        };
        *self.scopes() = scopes.map(expected).collect();
    }

    pub(super) fn synced(&self, scope: &Scope, until: Timestamp) {
        if let Some(health) = self.scopes().get_mut(scope) {
            *health = ScopeHealth { synced_at: Some(until), ..ScopeHealth::default() };
        }
    }

    /// Returns whether the scope was already known to be forbidden.
    pub(super) fn failed(&self, scope: &Scope, is_forbidden: bool) -> bool {
        self.counters.watch_errors.with_label_values(&[&scope.cluster]).inc();
        self.scopes().get_mut(scope).is_some_and(|health| {
            health.is_failing = true;
            std::mem::replace(&mut health.is_forbidden, is_forbidden)
        })
    }
}
