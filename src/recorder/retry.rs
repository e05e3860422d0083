//! What to do when the database cannot be written. Nothing is dropped meanwhile: the workers stay
//! busy, and the sources wait for them.

use std::time::Duration;

use super::run::Run;
use crate::store::{Result, StoreError};

const DELAY: Duration = Duration::from_secs(2);

/// The failures of one piece of work. The daemon is not ready from the first until this is dropped.
pub struct Retries<'a> {
    run: &'a Run,
    failures: u32,
}

impl Run {
    pub fn retries(&self) -> Retries<'_> {
        Retries { run: self, failures: 0 }
    }

    pub async fn retrying<T, F: Future<Output = Result<T>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        let mut retries = self.retries();
        loop {
            match attempt().await {
                Err(error) => retries.after(error).await?,
                done => return done,
            }
        }
    }
}

impl Retries<'_> {
    /// Waits until it is time for the next attempt, or gives the error back if there is to be none.
    pub async fn after(&mut self, error: StoreError) -> Result<()> {
        let run = self.run;
        run.health.counters.store_errors.inc();
        if !run.keeps_trying {
            return Err(error);
        }
        if self.failures == 0 {
            run.health.store_fails();
        }
        self.failures += 1;
        if self.failures.is_power_of_two() {
            tracing::error!("{error}. Trying again every {DELAY:?}; nothing is dropped meanwhile");
        }
        // On a full disk, the log may be what holds the room that is left.
        _ = run.writer.scrub().await;
        run.stop.run_until_cancelled(tokio::time::sleep(DELAY)).await.ok_or(error)
    }
}

impl Drop for Retries<'_> {
    fn drop(&mut self) {
        if self.failures > 0 {
            self.run.health.store_recovers();
        }
    }
}
