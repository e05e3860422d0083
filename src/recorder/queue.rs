//! A channel that is bounded in bytes, since one record may be a thousand times the size of
//! another.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

/// What even an empty item counts for, which bounds their number too.
const OVERHEAD: usize = 2 << 10;

/// An item's share of the budget, which is free again when this is dropped.
pub type Share = OwnedSemaphorePermit;
pub type Receiver<T> = mpsc::UnboundedReceiver<(T, Share)>;

pub struct Sender<T> {
    items: mpsc::UnboundedSender<(T, Share)>,
    budget: Arc<Semaphore>,
    capacity: usize,
}

pub fn bounded<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    let (items, receiver) = mpsc::unbounded_channel();
    (Sender { items, budget: Arc::new(Semaphore::new(capacity)), capacity }, receiver)
}

impl<T> Sender<T> {
    /// Waits for room. An item larger than the whole budget goes alone. False if the receiver is
    /// gone.
    pub async fn send(&self, item: T, bytes: usize) -> bool {
        let share = self
            .budget
            .clone()
            .acquire_many_owned((bytes + OVERHEAD).min(self.capacity) as u32)
            .await;
        share.is_ok_and(|share| self.items.send((item, share)).is_ok())
    }
}
