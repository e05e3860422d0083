//! Charts that have been parsed. Many revisions and releases share one, and it is most of a record.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Chart;

const MOST_BYTES: usize = 6 << 20;

/// The most recently used is last.
#[derive(Default)]
pub struct Charts(Mutex<VecDeque<Kept>>);

struct Kept {
    source: blake3::Hash,
    /// Roughly what it takes in memory.
    bytes: usize,
    chart: Arc<Chart>,
}

impl Charts {
    fn kept(&self) -> MutexGuard<'_, VecDeque<Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The chart whose JSON has this hash.
    pub(super) fn get(&self, source: blake3::Hash) -> Option<Arc<Chart>> {
        let mut kept = self.kept();
        let position = kept.iter().rposition(|it| it.source == source)?;
        let found = kept.remove(position)?;
        Some(kept.push_back_mut(found).chart.clone())
    }

    pub(super) fn keep(&self, source: blake3::Hash, bytes: usize, chart: &Arc<Chart>) {
        let mut kept = self.kept();
        kept.push_back(Kept { source, bytes, chart: chart.clone() });
        let mut total: usize = kept.iter().map(|it| it.bytes).sum();
        while total > MOST_BYTES
            && let Some(oldest) = kept.pop_front()
        {
            total -= oldest.bytes;
        }
    }
}
