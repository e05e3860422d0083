//! What to do when the database cannot be written.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::Shared;
use crate::store::{Result, StoreError};

const DELAY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub enum OnFailure {
    Stop,
    /// Nothing is dropped meanwhile: the queues fill up and the sources wait.
    RetryUntil(CancellationToken),
}

/// The failures of one piece of work. The daemon is not ready from the first until this is dropped.
pub struct Retries<'a> {
    on_failure: &'a OnFailure,
    shared: &'a Shared,
    failures: u32,
}

impl OnFailure {
    pub fn retries<'a>(&'a self, shared: &'a Shared) -> Retries<'a> {
        Retries { on_failure: self, shared, failures: 0 }
    }

    pub async fn stopped(&self) {
        match self {
            Self::Stop => std::future::pending().await,
            Self::RetryUntil(stop) => stop.cancelled().await,
        }
    }

    pub fn is_stopping(&self) -> bool {
        matches!(self, Self::RetryUntil(stop) if stop.is_cancelled())
    }
}

impl Retries<'_> {
    /// Waits until it is time for the next attempt, or gives the error back if there is to be none.
    pub async fn after(&mut self, error: StoreError) -> Result<()> {
        let Shared { writer, health, .. } = self.shared;
        health.counters.store_errors.inc();
        let OnFailure::RetryUntil(stop) = self.on_failure else { return Err(error) };
        if self.failures == 0 {
            health.store_fails();
        }
        self.failures += 1;
        if self.failures.is_power_of_two() {
            tracing::error!("{error}. Trying again every {DELAY:?}; nothing is dropped meanwhile");
        }
        // On a full disk, the log may be what holds the room that is left.
        _ = writer.scrub().await;
        stop.run_until_cancelled(tokio::time::sleep(DELAY)).await.ok_or(error)
    }
}

impl Drop for Retries<'_> {
    fn drop(&mut self) {
        if self.failures > 0 {
            self.shared.health.store_recovers();
        }
    }
}
