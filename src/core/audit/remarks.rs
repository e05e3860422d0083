//! Turning what is wrong at some paths into the keys of a finding.

use std::collections::HashMap;

use super::{Case, FindingKey};
use crate::text::count;
use crate::values::{Path, Segment};

const MOST_PER_LIST: usize = 3;

/// One key for each remark, in their order. Remarks on a list's entries share the list's key:
/// positions shift between revisions, and only the whole entry shows whether a value is sensitive.
pub fn keys(case: &Case, remarks: impl IntoIterator<Item = (Path, String)>) -> Vec<FindingKey> {
    let mut groups = Vec::<(Path, Vec<String>)>::new();
    let mut positions = HashMap::new();
    for (path, note) in remarks {
        let list = path.segments().iter().position(|segment| matches!(segment, Segment::Index(_)));
        let (path, note) = match list {
            Some(length) => (path.prefix(length), format!("{path}: {note}")),
            None => (path, note),
        };
        let position = *positions.entry(path.clone()).or_insert_with(|| {
            groups.push((path, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(note);
    }
    let key = |(path, mut notes): (Path, Vec<String>)| {
        if notes.len() > MOST_PER_LIST {
            let left_out = notes.drain(MOST_PER_LIST..).count();
            notes.push(format!("And {} in this list.", count(left_out, "more place")));
        }
        let before = case.baseline.and_then(|baseline| baseline.computed(&path));
        FindingKey::new(path.clone(), before, case.now.computed(&path)).noting(notes.join(" "))
    };
    groups.into_iter().map(key).collect()
}
