//! What to do when the database cannot be written. Nothing is dropped meanwhile: the workers stay
//! busy, and the sources wait for them.

use std::time::Duration;

use super::run::Run;
use crate::store::Result;

const DELAY: Duration = Duration::from_secs(2);

impl Run {
    /// The daemon is not ready from the first failure until this returns.
    pub async fn retrying<T, F: Future<Output = Result<T>>>(
        &self,
        mut attempt: impl FnMut() -> F,
    ) -> Result<T> {
        let (mut failures, mut unready) = (0_u32, None);
        loop {
            let error = match attempt().await {
                Err(error) => error,
                done => return done,
            };
            self.health.counters.store_errors.inc();
            if !self.keeps_trying {
                return Err(error);
            }
            unready.get_or_insert_with(|| self.health.failing_writes.clone());
            failures += 1;
            if failures.is_power_of_two() {
                tracing::error!(
                    "{error}. Trying again every {DELAY:?}; nothing is dropped meanwhile"
                );
            }
            // On a full disk, the log may be what holds the room that is left.
            _ = self.writer.scrub().await;
            self.stop.run_until_cancelled(tokio::time::sleep(DELAY)).await.ok_or(error)?;
        }
    }
}
