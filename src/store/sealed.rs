//! Small values that are sealed in a column of their own: an id, and then the ciphertext.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::packing::Content;
use super::sql::json_text;
use crate::seal::{Key, Tampered};

pub fn seal_inline(key: &Key, content: &[u8]) -> Vec<u8> {
    let id = key.name(content);
    [&id[..], &key.seal(&id, content)].concat()
}

pub fn open_inline(key: &Key, sealed: &[u8]) -> Result<Vec<u8>, Tampered> {
    let (id, sealed) = sealed.split_first_chunk().ok_or(Tampered)?;
    key.open(id, sealed)
}

/// A value that was compressed and sealed.
#[derive(sqlx::Type)]
#[sqlx(transparent)]
pub struct Sealed(Vec<u8>);

impl Sealed {
    pub fn new(key: &Key, value: &impl Serialize) -> Self {
        Self(seal_inline(key, &Content::plain(json_text(value).into()).pack(None)))
    }

    pub fn open<T: DeserializeOwned>(&self, key: &Key) -> Result<T, Tampered> {
        let json = Content::unpack(&open_inline(key, &self.0)?, None)?.bytes;
        serde_json::from_slice(&json).or(Err(Tampered))
    }
}
