//! Slowing wrong tokens.
//!
//! There is one queue for all callers, since behind a proxy or a forwarded port they share an
//! address. A token that is known to be right never joins it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use crate::web::Problem;

/// This many pass at once, and then one in each `INTERVAL`.
const BURST: u32 = 10;
const INTERVAL: Duration = Duration::from_millis(250);
/// A caller who waits holds a connection, so the queue is short.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Holds the time at which all turns taken so far will have been paid for.
pub struct Throttle(Mutex<Instant>);

impl Default for Throttle {
    fn default() -> Self {
        Self(Mutex::new(Instant::now()))
    }
}

impl Throttle {
    pub async fn take_turn(&self) -> Result<(), Problem> {
        let wait = self.reserve(Instant::now()).ok_or_else(|| {
            let message = "too many wrong tokens have been tried: try again in a few seconds";
            Problem::new(StatusCode::TOO_MANY_REQUESTS, message)
        })?;
        tokio::time::sleep(wait).await;
        Ok(())
    }

    /// For a turn whose token proved to be right.
    pub fn give_back(&self) {
        *self.paid_until() -= INTERVAL;
    }

    fn reserve(&self, now: Instant) -> Option<Duration> {
        let mut paid_until = self.paid_until();
        let debt = paid_until.saturating_duration_since(now) + INTERVAL;
        let wait = debt.saturating_sub(BURST * INTERVAL);
        if wait > LONGEST_WAIT {
            return None;
        }
        *paid_until = now + debt;
        Some(wait)
    }

    fn paid_until(&self) -> MutexGuard<'_, Instant> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_slowed_then_refused_and_then_forgotten() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        let waits: Vec<_> = (0..1000).map_while(|_| throttle.reserve(now)).collect();
        assert_eq!(waits[..10], [Duration::ZERO; 10]);
        assert_eq!(waits[10..12], [INTERVAL, 2 * INTERVAL]);
        assert_eq!(waits.len(), 30);
        assert_eq!(throttle.reserve(now + Duration::from_secs(8)), Some(Duration::ZERO));
    }

    #[test]
    fn right_tokens_slow_nobody() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        for _ in 0..1000 {
            assert_eq!(throttle.reserve(now), Some(Duration::ZERO));
            throttle.give_back();
        }
    }
}
