//! Following one scope of a cluster.
//!
//! A follower makes a [`Pass`] over the objects, and then keeps a [`Watch`] on them until that can
//! no longer be trusted. Both keep their place through a failure, and both note in the
//! [`Inventory`] what they have sent.

mod inventory;
mod pass;
mod watch;

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use self::inventory::Inventory;
use self::pass::Pass;
use self::watch::Watch;
use super::RecordError;
use super::intake::Intake;
use crate::cluster::{Cluster, ClusterError};
use crate::release::Scope;
use crate::text::printable;

const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(30);

pub struct Follower {
    pub cluster: Cluster,
    pub scope: Arc<Scope>,
    intake: Arc<Intake>,
}

enum State {
    Listing(Pass),
    Watching(Watch),
}

impl Follower {
    pub fn new(cluster: Cluster, intake: Arc<Intake>) -> Self {
        Self { cluster, scope: intake.scope.clone(), intake }
    }

    /// Lists once.
    pub async fn scan(&self) -> Result<(), ClusterError> {
        let mut inventory = self.inventory().await;
        Pass::new(&inventory).run(self, &mut inventory).await.map(drop)
    }

    /// Goes on for ever. It starts over when a release is found damaged, to read its objects again.
    pub async fn follow(&self) {
        let mut damage = self.intake.run.damage.subscribe();
        loop {
            tokio::select! {
                never = self.list_and_watch() => match never {},
                Ok(()) = damage.changed() => {}
            }
        }
    }

    /// Backs off after each failure.
    async fn list_and_watch(&self) -> Infallible {
        let mut inventory = self.inventory().await;
        let mut state = State::Listing(Pass::new(&inventory));
        let mut failures = 0;
        loop {
            let Err(error) = self.run(&mut state, &mut inventory, &mut failures).await;
            if state.is_lost_by(&error) {
                state = State::Listing(Pass::new(&inventory));
            }
            let delay = backoff(failures, &error);
            failures += 1;
            self.report(&error, delay);
            tokio::time::sleep(delay).await;
        }
    }

    /// Goes on from `state` until something fails.
    async fn run(
        &self,
        state: &mut State,
        inventory: &mut Inventory,
        failures: &mut u32,
    ) -> Result<Infallible, ClusterError> {
        loop {
            match state {
                State::Listing(pass) => {
                    let version = pass.run(self, inventory).await?;
                    *state = State::Watching(Watch::new(version, pass.started()));
                }
                State::Watching(watch) => {
                    watch.run(self, inventory).await?;
                    *failures = 0;
                }
            }
        }
    }

    async fn inventory(&self) -> Inventory {
        // If the store cannot say what it has, everything is merely downloaded again.
        let known = self.intake.run.writer.store().known_objects(&self.scope).await;
        Inventory::new(known.unwrap_or_default())
    }

    /// A scope that stays forbidden is logged only once.
    pub fn report(&self, error: &ClusterError, delay: Duration) {
        let is_forbidden = matches!(error, ClusterError::Forbidden(_));
        let was_forbidden = self.intake.run.health.failed(&self.scope, is_forbidden);
        if !(is_forbidden && was_forbidden) {
            let error = error.to_string();
            let cause = printable(&error);
            tracing::warn!("cannot follow {}: {cause}. Trying again in {delay:.1?}", self.scope);
        }
    }
}

impl State {
    /// Whether there is no going on from here after `error`.
    fn is_lost_by(&self, error: &ClusterError) -> bool {
        match error {
            ClusterError::Expired { .. } | ClusterError::Diverged => true,
            // The pass has declared itself over.
            ClusterError::Forbidden(_) => matches!(self, Self::Listing(_)),
            // The watch would bring the same event again.
            ClusterError::Garbled => matches!(self, Self::Watching(_)),
            _ => false,
        }
    }
}

/// Doubles with each failure, less up to a quarter at random so that followers do not return all at
/// once. A busy server may ask for more.
pub fn backoff(failures: u32, error: &ClusterError) -> Duration {
    let doubled = FIRST_DELAY.saturating_mul(2_u32.saturating_pow(failures));
    let chance = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
    let delay = doubled.min(LONGEST_DELAY).mul_f64(1.0 - chance / 4.0);
    match error {
        ClusterError::Busy { retry_after } => delay.max(*retry_after).min(LONGEST_DELAY),
        _ => delay,
    }
}

/// A scope that is forbidden is only a warning, as long as another of its cluster could be read.
pub fn tolerate_forbidden(
    results: Vec<(&Follower, Result<(), ClusterError>)>,
) -> Result<(), RecordError> {
    let readable: HashSet<_> = results
        .iter()
        .filter(|(_, result)| result.is_ok())
        .map(|(follower, _)| &follower.scope.cluster)
        .collect();
    for (Follower { scope, .. }, result) in results {
        match result {
            Err(error @ ClusterError::Forbidden(_)) if readable.contains(&scope.cluster) => {
                tracing::warn!("cannot list {scope}: {}", printable(&error.to_string()));
            }
            other => other.map_err(|error| RecordError::Cluster(Scope::clone(scope), error))?,
        }
    }
    Ok(())
}
