//! Entries that are forgotten a fixed time after they were made.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const CAPACITY: usize = 4096;

/// Keyed by a hash, so that it holds no token.
pub struct Cache<V> {
    lifetime: Duration,
    entries: Mutex<Entries<V>>,
}

type Entries<V> = HashMap<blake3::Hash, (Instant, Arc<V>)>;

impl<V: Default> Cache<V> {
    pub fn new(lifetime: Duration) -> Self {
        Self { lifetime, entries: Mutex::default() }
    }

    /// A new entry is empty. Callers share it, so that only one of them has to fill it.
    pub fn entry(&self, key: blake3::Hash, now: Instant) -> Arc<V> {
        let mut entries = self.live_entries(now);
        if entries.len() >= CAPACITY && !entries.contains_key(&key) {
            entries.clear();
        }
        entries.entry(key).or_insert_with(|| (now + self.lifetime, Arc::default())).1.clone()
    }

    pub fn contains(&self, key: &blake3::Hash, now: Instant) -> bool {
        self.live_entries(now).contains_key(key)
    }

    pub fn remove(&self, key: &blake3::Hash, now: Instant) {
        self.live_entries(now).remove(key);
    }

    fn live_entries(&self, now: Instant) -> MutexGuard<'_, Entries<V>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, (end, _)| now < *end);
        entries
    }
}

#[cfg(test)]
mod tests {
    use std::sync::OnceLock;

    use super::*;

    #[test]
    fn use_does_not_prolong_an_entry() {
        let (lifetime, start) = (Duration::from_secs(50), Instant::now());
        let cache = Cache::<OnceLock<&str>>::new(lifetime);
        let key = blake3::hash(b"key");
        cache.entry(key, start).set("allowed").unwrap();
        assert_eq!(cache.entry(key, start + lifetime / 2).get(), Some(&"allowed"));
        assert_eq!(cache.entry(key, start + lifetime).get(), None);
    }
}
