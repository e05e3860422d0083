//! Waiting for a condition, never for a length of time.

use std::fmt::Debug;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Generous, since only a failing test waits this long.
pub(super) const PATIENCE: Duration = Duration::from_secs(120);

/// Tries `attempt` until it gives a result. `None` means "not yet".
#[track_caller]
pub fn eventually<T>(what: &str, attempt: impl FnMut() -> Option<T>) -> T {
    poll(attempt).unwrap_or_else(|| panic!("waited {PATIENCE:?} in vain until {what}"))
}

/// Waits until `observe` gives `expected`, and shows what it last gave if it never does.
#[track_caller]
pub fn eventually_eq<T: PartialEq + Debug>(expected: T, mut observe: impl FnMut() -> T) {
    if poll(|| (observe() == expected).then_some(())).is_none() {
        assert_eq!(observe(), expected, "after {PATIENCE:?}");
    }
}

fn poll<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(result) = attempt() {
            return Some(result);
        }
        sleep((start.elapsed() / 5).clamp(Duration::from_millis(10), Duration::from_millis(500)));
    }
    None
}
