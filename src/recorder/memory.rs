//! The one budget for the records that are held in memory, whatever the number of cores.
//!
//! It has a share for each use, so that a large record never makes a small one wait. Whatever is
//! larger than its whole share goes alone.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::release::Size;

/// A record that unpacks to more is decoded alone, so that a run of gzip bombs takes no more memory
/// than one.
pub const ORDINARY_MEBIBYTES: usize = 8;

/// A review holds a few records at once, each with its values in several trees.
const REVIEW_BYTES_PER_BYTE: usize = 6;
const REVIEW_BYTES_PER_VALUE: usize = 1000;
/// Of a record that waits for its review, most of whose text is a chart that others share.
const PARSED_BYTES_PER_VALUE: usize = 40;

/// Part of the budget, which is free again when this is dropped.
pub type Reservation = OwnedSemaphorePermit;

pub struct Budget {
    large_decoding: Share,
    parsed: Share,
    small_reviews: Share,
    large_reviews: Share,
}

struct Share {
    bytes: usize,
    free: Arc<Semaphore>,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            large_decoding: Share::of(ORDINARY_MEBIBYTES << 20),
            parsed: Share::of(10 << 20),
            small_reviews: Share::of(32 << 20),
            large_reviews: Share::of(96 << 20),
        }
    }
}

impl Budget {
    pub async fn for_large_decoding(&self) -> Reservation {
        self.large_decoding.reserve(usize::MAX).await
    }

    /// For keeping a record until its review. If there is no room, that parses it again.
    pub fn for_parsed(&self, size: Size) -> Option<Reservation> {
        let bytes = size.bytes as usize / 2 + size.values as usize * PARSED_BYTES_PER_VALUE;
        self.parsed.free.clone().try_acquire_many_owned(bytes as u32).ok()
    }

    /// For a review that reads records of these sizes.
    pub async fn for_review(&self, records: impl Iterator<Item = Size>) -> Reservation {
        let need = |size: Size| {
            size.bytes as usize * REVIEW_BYTES_PER_BYTE
                + size.values as usize * REVIEW_BYTES_PER_VALUE
        };
        let bytes = records.map(need).max().unwrap_or_default();
        let is_small = bytes <= self.small_reviews.bytes / 8;
        if is_small { &self.small_reviews } else { &self.large_reviews }.reserve(bytes).await
    }
}

impl Share {
    fn of(bytes: usize) -> Self {
        Self { bytes, free: Arc::new(Semaphore::new(bytes)) }
    }

    async fn reserve(&self, bytes: usize) -> Reservation {
        let reserved = self.free.clone().acquire_many_owned(bytes.min(self.bytes) as u32).await;
        reserved.expect("the semaphore is never closed")
    }
}
