//! A values file as Helm reads it, with the line of each value.
//!
//! Helm reads YAML 1.1 with go-yaml v2, and turns that into JSON. No error here quotes the file,
//! which may hold credentials.

mod parse;
mod scalar;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{self, Read};

pub use self::parse::resource as read_resource;
use super::{Path, Tree, Value};
use crate::bom;

const MOST_MEBIBYTES: usize = 16;

/// What Helm does with a file of several documents.
#[derive(Clone, Copy, PartialEq)]
pub enum Documents {
    /// Helm 3 ignores all but the first.
    First,
    /// Helm 4 merges them as if each were a file.
    All,
}

/// It has no `Debug`, so that its values cannot be logged.
#[derive(Default)]
pub struct ValuesFile {
    pub values: Tree,
    /// The line of each key that leads to a value, counting from 1.
    pub lines: BTreeMap<Path, usize>,
    /// In the order of their lines.
    pub surprises: Vec<Surprise>,
}

/// A place where the YAML does not mean what it says.
pub struct Surprise {
    pub line: usize,
    pub path: Path,
    pub kind: SurpriseKind,
}

#[derive(Clone)]
pub enum SurpriseKind {
    /// An unquoted scalar such as `1.10`, `NO` or `0755`.
    Value { written: String, read: Value },
    /// A key such as `on`. The path ends in what it was read as.
    Key { written: String },
    /// The same key on this earlier line counts for nothing.
    Repeats(usize),
    /// The same key on this earlier line is overwritten by a `<<` below it.
    MergesOver(usize),
    /// Helm 3 reads no further.
    IgnoredDocument,
}

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is larger than {MOST_MEBIBYTES} MiB, far more than Helm can store")]
    TooLarge,
    #[error("line {0}: {1}")]
    Invalid(usize, String),
}

impl ValuesFile {
    pub fn read(source: impl Read, documents: Documents) -> Result<Self, FileError> {
        let (mut text, most) = (String::new(), MOST_MEBIBYTES << 20);
        if bom::decode(source).take(most as u64 + 1).read_to_string(&mut text)? > most {
            return Err(FileError::TooLarge);
        }
        parse::file(&text, documents)
    }
}

/// Lays a later file over the earlier ones. Maps merge by key; anything else, a null too, replaces
/// what was there.
pub fn overlay(earlier: &mut Tree, later: &Tree) {
    for (key, value) in later {
        match (earlier.get_mut(key), value) {
            (Some(Value::Object(earlier)), Value::Object(later)) => overlay(earlier, later),
            _ => _ = earlier.insert(key.clone(), value.clone()),
        }
    }
}
