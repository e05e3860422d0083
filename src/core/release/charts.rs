//! The charts of the records that are in memory. Many revisions share one, and it is most of a record.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::Chart;

/// By the hash of their JSON.
#[derive(Default)]
pub struct Charts(Mutex<HashMap<blake3::Hash, Weak<Chart>>>);

impl Charts {
    fn in_use(&self) -> MutexGuard<'_, HashMap<blake3::Hash, Weak<Chart>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get(&self, source: blake3::Hash) -> Option<Arc<Chart>> {
        self.in_use().get(&source)?.upgrade()
    }

    pub(super) fn share(&self, source: blake3::Hash, chart: &Arc<Chart>) {
        let mut in_use = self.in_use();
        in_use.retain(|_, chart| chart.strong_count() > 0);
        in_use.insert(source, Arc::downgrade(chart));
    }
}
