//! Parsing a text once for all the records in memory that have it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::Unreadable;

/// By the hash of the text. It keeps nothing alive.
pub struct InUse<T>(Mutex<BTreeMap<[u8; blake3::OUT_LEN], Weak<T>>>);

impl<T> InUse<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get_or_parse(
        &self,
        text: &[u8],
        parse: impl FnOnce() -> Result<T, Unreadable>,
    ) -> Result<Arc<T>, Unreadable> {
        let hash = *blake3::hash(text).as_bytes();
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().get(&hash).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let (parsed, mut in_use) = (Arc::new(parse()?), lock());
        in_use.retain(|_, parsed| parsed.strong_count() > 0);
        in_use.insert(hash, Arc::downgrade(&parsed));
        Ok(parsed)
    }
}
