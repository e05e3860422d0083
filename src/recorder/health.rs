//! How the recording is going, for the probes and the daemon's own metrics.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;

use crate::audit::{Kind, Severity};
use crate::release::Scope;

#[derive(Default)]
pub struct Health(Mutex<State>);

#[derive(Default)]
struct State {
    scopes: BTreeMap<Arc<Scope>, ScopeHealth>,
    is_store_failing: bool,
    counts: Counts,
}

#[derive(Default)]
struct ScopeHealth {
    /// Until when all its changes are stored and judged.
    synced_at: Option<Timestamp>,
    is_failing: bool,
    is_forbidden: bool,
    errors: u64,
}

/// Since the process started.
#[derive(Clone, Default)]
pub struct Counts {
    pub records_seen: u64,
    pub records_unreadable: u64,
    pub revisions_recorded: u64,
    pub store_errors: u64,
    pub findings: BTreeMap<(Kind, Severity), u64>,
    /// By outcome. Empty while the guard is off.
    pub guard_requests: BTreeMap<&'static str, u64>,
    pub guard_connection_errors: u64,
}

#[derive(Default)]
pub struct ClusterHealth {
    /// Of the scope that is furthest behind, leaving out those that were forbidden from the start.
    pub synced_at: Option<Timestamp>,
    pub errors: u64,
    pub forbidden_scopes: u32,
    is_failing: bool,
}

impl Health {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ready once the first sync is stored and judged. A cluster that fails holds back no other.
    pub fn readiness(&self) -> Result<(), &'static str> {
        let clusters = self.clusters();
        let is_synced = |cluster: &ClusterHealth| cluster.synced_at.is_some();
        if self.state().is_store_failing {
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
        let state = self.state();
        let scopes: Vec<_> = state.scopes.iter().collect();
        let summarize = |scopes: &[(&Arc<Scope>, &ScopeHealth)]| {
            let all = || scopes.iter().map(|(_, health)| health);
            let expected =
                all().filter(|health| health.synced_at.is_some() || !health.is_forbidden);
            let health = ClusterHealth {
                synced_at: expected.map(|health| health.synced_at).min().flatten(),
                errors: all().map(|health| health.errors).sum(),
                forbidden_scopes: all().map(|health| u32::from(health.is_forbidden)).sum(),
                is_failing: all().all(|health| health.is_failing || health.synced_at.is_some()),
            };
            (scopes[0].0.cluster.clone(), health)
        };
        scopes.chunk_by(|a, b| a.0.cluster == b.0.cluster).map(summarize).collect()
    }

    pub fn counts(&self) -> Counts {
        self.state().counts.clone()
    }

    pub fn count(&self, add: impl FnOnce(&mut Counts)) {
        add(&mut self.state().counts);
    }

    pub(super) fn expect(&self, scopes: &[Arc<Scope>]) {
        self.state().scopes =
            scopes.iter().map(|scope| (scope.clone(), ScopeHealth::default())).collect();
    }

    pub(super) fn synced(&self, scope: &Scope, until: Timestamp) {
        if let Some(health) = self.state().scopes.get_mut(scope) {
            *health = ScopeHealth {
                synced_at: Some(until),
                errors: health.errors,
                ..ScopeHealth::default()
            };
        }
    }

    /// Returns whether the scope was already known to be forbidden.
    pub(super) fn failed(&self, scope: &Scope, is_forbidden: bool) -> bool {
        self.state().scopes.get_mut(scope).is_some_and(|health| {
            (health.is_failing, health.errors) = (true, health.errors + 1);
            std::mem::replace(&mut health.is_forbidden, is_forbidden)
        })
    }

    pub(super) fn set_store_failing(&self, is_failing: bool) {
        self.state().is_store_failing = is_failing;
    }
}
