//! Differences between two trees, by path.

use super::lists::{Pair, align, have_same_entries, pair_entries};
use super::{Path, Tree, Value, same};
use crate::words::words;

words! {
    pub enum Change {
        Added = "added",
        Removed = "removed",
        Changed = "changed",
    }
}

/// One path whose value differs. A side on which it is absent reads null.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub path: Path,
    pub change: Change,
    pub before: Value,
    pub after: Value,
}

/// The differences, in the order of the documents. Applied to `before`, they give `after`.
///
/// An index counts in the earlier list, except the last of an entry that was added. An entry that
/// moved is removed and added, and a list that was only reordered is one change. A null counts as a
/// value, since a supplied null deletes a default.
pub fn diff(before: &Tree, after: &Tree) -> Vec<Difference> {
    Differ::run(Order::Counts, |differ| differ.maps(&Path::root(), before, after))
}

/// The [`diff`] at and below `path`.
pub fn diff_at(path: &Path, before: Option<&Value>, after: Option<&Value>) -> Vec<Difference> {
    Differ::run(Order::Counts, |differ| differ.values(path, before, after))
}

/// As [`diff`], but following each entry of a list to where it went, so that one that moved is not
/// taken for lost. An index counts in the later list, except that of an entry that was removed.
pub fn edits(before: &Tree, after: &Tree) -> Vec<Difference> {
    Differ::run(Order::Ignored, |differ| differ.maps(&Path::root(), before, after))
}

/// The [`edits`] at and below `path`.
pub fn edits_at(path: &Path, before: &Value, after: &Value) -> Vec<Difference> {
    Differ::run(Order::Ignored, |differ| differ.values(path, Some(before), Some(after)))
}

/// Of the entries of lists.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Counts,
    Ignored,
}

struct Differ {
    order: Order,
    found: Vec<Difference>,
}

impl Differ {
    fn run(order: Order, compare: impl FnOnce(&mut Self)) -> Vec<Difference> {
        let mut differ = Self { order, found: Vec::new() };
        compare(&mut differ);
        differ.found
    }

    fn maps(&mut self, at: &Path, before: &Tree, after: &Tree) {
        let (mut olds, mut news) = (before.iter().peekable(), after.iter().peekable());
        // Both are sorted, so the next key is the lesser of the two in front.
        while let Some(key) =
            [olds.peek(), news.peek()].into_iter().flatten().map(|(key, _)| *key).min()
        {
            let old = olds.next_if(|(next, _)| *next == key).map(|(_, value)| value);
            let new = news.next_if(|(next, _)| *next == key).map(|(_, value)| value);
            if old != new {
                self.values(&at.key(key), old, new);
            }
        }
    }

    fn values(&mut self, at: &Path, before: Option<&Value>, after: Option<&Value>) {
        use Value::{Array, Object};
        match (before, after) {
            (Some(Object(old)), Some(Object(new))) => self.maps(at, old, new),
            (Some(Object(old)), None) if !old.is_empty() => self.maps(at, old, &Tree::new()),
            (None, Some(Object(new))) if !new.is_empty() => self.maps(at, &Tree::new(), new),
            (Some(old), Some(new)) if same(old, new) => {}
            (Some(Array(old)), Some(Array(new))) if !have_same_entries(old, new) => {
                self.lists(at, old, new);
            }
            _ => self.whole(at.clone(), before, after),
        }
    }

    fn lists(&mut self, at: &Path, before: &[Value], after: &[Value]) {
        let pairs: Vec<Pair> = match self.order {
            Order::Counts => align(before, after),
            Order::Ignored => pair_entries(before, after),
        };
        for pair in pairs {
            match pair {
                (Some(old), Some(new)) => {
                    let index = if self.order == Order::Counts { old } else { new };
                    self.values(&at.index(index), before.get(old), after.get(new));
                }
                (Some(old), None) => self.whole(at.index(old), before.get(old), None),
                (None, Some(new)) => self.whole(at.index(new), None, after.get(new)),
                (None, None) => {}
            }
        }
    }

    fn whole(&mut self, path: Path, before: Option<&Value>, after: Option<&Value>) {
        let change = match (before, after) {
            (Some(_), Some(_)) => Change::Changed,
            (Some(_), None) => Change::Removed,
            (None, Some(_)) => Change::Added,
            (None, None) => return,
        };
        let side = |value: Option<&Value>| value.cloned().unwrap_or_default();
        self.found.push(Difference { path, change, before: side(before), after: side(after) });
    }
}

#[cfg(test)]
mod tests;
