//! Reading the changes that a question matches, for a period.

use jiff::Timestamp;

use super::paging::{Cutoff, Series};
use super::{Changes, Delta, Logbook, Result, Selector, ValueChange};
use crate::store::{ChangeFilter, LeafChange, Order, Period, Reader, StoredPath};
use crate::values::PathPattern;

pub struct Matches<'a> {
    reader: &'a Reader,
    filter: ChangeFilter<'a>,
    paths: Option<Paths<'a>>,
}

/// The stored paths that a pattern may name. A list is stored as one leaf.
struct Paths<'a> {
    pattern: &'a PathPattern,
    covered: Vec<i64>,
    /// Lists that it may reach into, by whether their path has its fragment.
    named_lists: Vec<i64>,
    other_lists: Vec<i64>,
}

impl<'a> Matches<'a> {
    pub async fn of(
        question: &'a Changes,
        selector: &'a Selector,
        logbook: &'a Logbook,
    ) -> Result<Self> {
        let releases = selector.filter(question.release.as_deref());
        let filter = ChangeFilter { releases, source: question.source, ..ChangeFilter::default() };
        let paths = match &question.path {
            Some(pattern) => {
                let stored = logbook.reader.paths(pattern.prefix(), pattern.fragment()).await?;
                Some(Paths::new(pattern, stored))
            }
            None => None,
        };
        Ok(Self { reader: &logbook.reader, filter, paths })
    }

    /// The filter of the leaves that match whole, and those of the lists that may match in part.
    fn filters(&self, period: Period) -> (ChangeFilter<'_>, Vec<ChangeFilter<'_>>) {
        let all = ChangeFilter { period, ..self.filter };
        let Some(paths) = &self.paths else { return (all, Vec::new()) };
        let text = Some(paths.pattern.fragment());
        let mut lists = vec![
            ChangeFilter { paths: Some(&paths.named_lists), ..all },
            ChangeFilter { paths: Some(&paths.other_lists), text, ..all },
        ];
        lists.retain(|filter| filter.paths.is_some_and(|paths| !paths.is_empty()));
        (ChangeFilter { paths: Some(&paths.covered), ..all }, lists)
    }

    /// `None` unless the pattern names nothing that the releases have ever had, when "no change" would
    /// mislead. Then it is the patterns most like it that do.
    pub async fn near_paths(&self) -> Result<Option<Vec<String>>> {
        let Some(Paths { pattern, covered, named_lists, other_lists }) = &self.paths else {
            return Ok(None);
        };
        let releases = self.filter.releases;
        if !self.reader.paths_of(releases, Some(covered)).await?.is_empty() {
            return Ok(None);
        }
        for (lists, text) in [(named_lists, ""), (other_lists, pattern.fragment())] {
            let lists = self.reader.values_at(releases, lists, text).await?;
            if lists.iter().any(|(path, list)| !pattern.find(path, list).is_empty()) {
                return Ok(None);
            }
        }
        Ok(Some(pattern.nearest(&self.reader.paths_of(releases, None).await?)))
    }

    fn itemize(&self, leaf: &LeafChange) -> impl Iterator<Item = ValueChange> {
        let matching = itemize(leaf).filter(|delta| {
            let touches = |it: &Paths| it.pattern.touches(&delta.path, &delta.before, &delta.after);
            self.paths.as_ref().is_none_or(touches)
        });
        matching.map(|delta| ValueChange { of: leaf.of.clone(), delta })
    }
}

impl Series for Matches<'_> {
    type Item = ValueChange;

    fn key(change: &ValueChange) -> (Option<Timestamp>, &String) {
        (Some(change.of.time()), &change.of.revision_id)
    }

    async fn all(&self, period: Period) -> Result<Vec<ValueChange>> {
        let (whole, lists) = self.filters(period);
        let mut leaves = Vec::new();
        for filter in lists.into_iter().chain([whole]) {
            leaves.extend(self.reader.changes(filter).await?);
        }
        leaves.sort_by(|a, b| {
            (a.of.time(), &a.of.revision_id, &a.path).cmp(&(
                b.of.time(),
                &b.of.revision_id,
                &b.path,
            ))
        });
        Ok(leaves.iter().flat_map(|leaf| self.itemize(leaf)).collect())
    }

    async fn count(&self, period: Period) -> Result<usize> {
        let (whole, lists) = self.filters(period);
        let mut count = self.reader.count_changes(whole).await?;
        for filter in lists {
            let leaves = self.reader.changes(filter).await?;
            count += leaves.iter().flat_map(|leaf| self.itemize(leaf)).count();
        }
        Ok(count)
    }

    async fn cutoff(&self, period: Period, order: Order, wanted: usize) -> Result<Cutoff> {
        let (whole, lists) = self.filters(period);
        let mut ends = Vec::new();
        for filter in lists.into_iter().chain([whole]) {
            ends.extend(self.reader.cutoff(filter, order, wanted).await?);
        }
        Ok(ends.into_iter().min_by(|a, b| order.compare(a, b)))
    }
}

/// One change for each entry of a list that changed.
pub fn itemize(leaf: &LeafChange) -> impl Iterator<Item = Delta> {
    let deltas = Delta::all(&leaf.path, leaf.before.as_ref(), leaf.after.as_ref());
    deltas.into_iter().map(|delta| Delta { source: Some(leaf.source), ..delta })
}

impl<'a> Paths<'a> {
    fn new(pattern: &'a PathPattern, stored: Vec<StoredPath>) -> Self {
        let (mut covered, mut named_lists, mut other_lists) = (Vec::new(), Vec::new(), Vec::new());
        for StoredPath { pk, path, has_list } in stored {
            let may_hold_it = has_list && pattern.may_reach_into(&path);
            if pattern.covers(&path) {
                covered.push(pk);
            } else if may_hold_it && path.to_string().contains(pattern.fragment()) {
                named_lists.push(pk);
            } else if may_hold_it {
                other_lists.push(pk);
            }
        }
        Self { pattern, covered, named_lists, other_lists }
    }
}
