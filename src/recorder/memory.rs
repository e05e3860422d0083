//! Having large records take turns. Ordinary ones are limited only by the number of workers, so a
//! large record never makes a small one wait.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::release::Size;

/// A record that unpacks to more is decoded alone, so that a run of gzip bombs takes no more memory
/// than one.
pub const ORDINARY_MEBIBYTES: usize = 4;

/// A review holds a few records at once, each with its values in several trees.
const COPIES_IN_A_REVIEW: usize = 6;
const ORDINARY_REVIEW_BYTES: usize = 4 << 20;

/// Whatever needs more than all of it goes alone.
const BYTES: usize = 96 << 20;

/// Part of the budget, which is free again when this is dropped.
pub type Reservation = OwnedSemaphorePermit;

pub struct Budget(Arc<Semaphore>);

impl Default for Budget {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(BYTES)))
    }
}

impl Budget {
    pub async fn for_large_decoding(&self) -> Reservation {
        self.reserve(BYTES / 2 + 1).await
    }

    /// For a review that reads records of these sizes.
    pub async fn for_review(&self, records: impl Iterator<Item = Size>) -> Option<Reservation> {
        let need = |size: Size| size.parsed_bytes() * COPIES_IN_A_REVIEW;
        let bytes = records.map(need).max().filter(|&bytes| bytes > ORDINARY_REVIEW_BYTES)?;
        Some(self.reserve(bytes).await)
    }

    async fn reserve(&self, bytes: usize) -> Reservation {
        let reserved = self.0.clone().acquire_many_owned(bytes.min(BYTES) as u32).await;
        reserved.expect("the semaphore is never closed")
    }
}
