//! Reading the changes that a question matches, a stretch of time at once.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;

use super::paging::bad_cursor;
use super::{Changes, Delta, Logbook, LogbookError, Result, Selector, ValueChange};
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

/// How far a list of changes has been read: so many into this revision's.
pub struct Bookmark {
    pub time: Timestamp,
    pub revision_id: String,
    pub shown: usize,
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

    pub async fn count(&self, period: Period) -> Result<usize> {
        let (whole, lists) = self.filters(period);
        let mut count = self.reader.count_changes(whole).await?;
        for filter in lists {
            let leaves = self.reader.changes(filter).await?;
            count += leaves.iter().flat_map(|leaf| self.itemize(leaf)).count();
        }
        Ok(count)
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

    /// Those that come `after` a bookmark, until they are enough or at an end. They are whole
    /// revisions, and `about` so many are expected to be enough.
    pub async fn read(
        &self,
        period: Period,
        order: Order,
        after: Option<&Bookmark>,
        about: usize,
        is_enough: impl Fn(&[ValueChange]) -> bool,
    ) -> Result<Vec<ValueChange>> {
        let period = after.map_or(period, |after| period.from(after.time, order));
        let mut wanted = about + 1;
        loop {
            let horizon = self.horizon(period, order, wanted).await?;
            let stretch = horizon.map_or(period, |end| period.from(end, order.reversed()));
            let mut changes = self.all(stretch, order).await?;
            changes.drain(..after.map_or(0, |after| after.position_in(&changes, order)));
            if horizon.is_none() || is_enough(&changes) {
                return Ok(changes);
            }
            wanted *= 4;
        }
    }

    async fn horizon(
        &self,
        period: Period,
        order: Order,
        wanted: usize,
    ) -> Result<Option<Timestamp>> {
        let (whole, lists) = self.filters(period);
        let mut ends = Vec::new();
        for filter in lists.into_iter().chain([whole]) {
            ends.extend(self.reader.horizon(filter, order, wanted).await?);
        }
        Ok(ends.into_iter().min_by(|a, b| order.compare(a, b)))
    }

    async fn all(&self, period: Period, order: Order) -> Result<Vec<ValueChange>> {
        let (whole, lists) = self.filters(period);
        let mut leaves = Vec::new();
        for filter in lists.into_iter().chain([whole]) {
            leaves.extend(self.reader.changes(filter).await?);
        }
        leaves.sort_by(|a, b| {
            let [first, second] = [a, b].map(|leaf| (leaf.time(), &leaf.revision_id));
            order.compare(&first, &second).then_with(|| a.path.cmp(&b.path))
        });
        Ok(leaves.iter().flat_map(|leaf| self.itemize(leaf)).collect())
    }

    fn itemize(&self, leaf: &LeafChange) -> impl Iterator<Item = ValueChange> {
        itemize(leaf).filter(|ValueChange { delta, .. }| {
            let touches = |it: &Paths| it.pattern.touches(&delta.path, &delta.before, &delta.after);
            self.paths.as_ref().is_none_or(touches)
        })
    }
}

/// One change for each entry of a list that changed.
pub fn itemize(leaf: &LeafChange) -> impl Iterator<Item = ValueChange> {
    Delta::all(&leaf.path, leaf.before.as_ref(), leaf.after.as_ref()).into_iter().map(|delta| {
        ValueChange {
            cluster: leaf.cluster.clone(),
            namespace: leaf.namespace.clone(),
            release: leaf.release.clone(),
            installation: leaf.installation,
            revision: leaf.revision,
            revision_id: leaf.revision_id.clone(),
            status: leaf.status,
            deployed_at: leaf.deployed_at,
            written_at: leaf.written_at,
            actor: leaf.actor.clone(),
            was_deployed: leaf.was_deployed,
            follows_gap: leaf.follows_gap,
            delta: Delta { source: Some(leaf.source), ..delta },
        }
    })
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

impl Bookmark {
    /// At the end of a page that began at `start`.
    pub fn after(page: &[ValueChange], start: Option<&Self>) -> Option<Self> {
        let last @ ValueChange { revision_id, .. } = page.last()?;
        let earlier = start.filter(|start| start.revision_id == *revision_id);
        let here = page.iter().rev().take_while(|it| it.revision_id == *revision_id).count();
        let shown = earlier.map_or(0, |start| start.shown).saturating_add(here);
        Some(Self { time: last.time(), revision_id: revision_id.clone(), shown })
    }

    /// How many of `changes` lie before it.
    fn position_in(&self, changes: &[ValueChange], order: Order) -> usize {
        let own = (self.time, &self.revision_id);
        let passed = changes
            .partition_point(|it| order.compare(&(it.time(), &it.revision_id), &own).is_lt());
        let same = changes[passed..].iter().take_while(|it| it.revision_id == self.revision_id);
        passed + same.take(self.shown).count()
    }
}

impl fmt::Display for Bookmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}", self.time.as_nanosecond(), self.revision_id, self.shown)
    }
}

impl FromStr for Bookmark {
    type Err = LogbookError;

    fn from_str(cursor: &str) -> Result<Self> {
        let read = || {
            let [time, revision_id, shown] =
                cursor.split('_').collect::<Vec<_>>().try_into().ok()?;
            let time = Timestamp::from_nanosecond(time.parse().ok()?).ok()?;
            Some(Self { time, revision_id: revision_id.into(), shown: shown.parse().ok()? })
        };
        read().ok_or_else(bad_cursor)
    }
}
