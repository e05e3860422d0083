//! Events with their changes, latest first, as one reads them after an incident.

use std::ops::Range;

use jiff::Timestamp;

use super::matches::{Bookmark, Matches, itemize};
use super::paging::bad_cursor;
use super::{
    Changes, Delta, Event, Gap, Logbook, Page, Paged, Question, Result, Selector, ValueChange,
    period,
};
use crate::store::{EventFilter, Order, Period};

/// With a path, only the revisions that changed it.
pub struct Journal<'a> {
    pub changes: &'a Changes,
    pub page: Page<'a>,
    /// How many changes to give for each revision.
    pub most_changes: usize,
}

#[derive(Default)]
pub struct JournalPage {
    pub entries: Vec<Entry>,
    /// Which of the `total` are on it. Both count events or, with a path, changes.
    pub range: Range<usize>,
    pub total: usize,
    /// The cursors of the pages beside it. The first page has none.
    pub previous: Option<String>,
    pub next: Option<String>,
    pub gaps: Vec<Gap>,
    /// As in [`super::Timeline`].
    pub near_paths: Option<Vec<String>>,
}

pub struct Entry {
    pub event: Event,
    pub changes: Vec<Delta>,
    /// How many more there are.
    pub more: usize,
}

/// An event with those of its changes that match the path, if there is one.
type Row = (Event, Vec<ValueChange>);

impl Question for Journal<'_> {
    type Answer = JournalPage;

    async fn answer(&self, logbook: &Logbook) -> Result<JournalPage> {
        let Changes { selector, release, since, until, path, .. } = self.changes;
        let period = period::between(*since, *until)?;
        let selector = logbook.scope(selector, release.as_deref()).await?;
        let matches = Matches::of(self.changes, &selector, logbook).await?;
        let read = async |period, order, page| match path {
            Some(_) => by_changes(logbook, &matches, period, order, page).await,
            None => self.by_events(logbook, &selector, period, order, page).await,
        };
        let Paged { answer: rows, total, next } =
            read(period, Order::LatestFirst, self.page).await?;

        let (mut start, mut previous) = (0, None);
        if let Some(cursor) = self.page.cursor {
            let time = time_of(cursor).ok_or_else(bad_cursor)?;
            // Read backwards, a page ends where the one before this begins.
            let later = period.from(time, Order::OldestFirst);
            let backwards = read(later, Order::OldestFirst, self.page).await?;
            // Of what happened at the cursor's own instant, some may be still to come.
            let (instant, rest) = (
                later.from(time, Order::LatestFirst),
                Page { size: Page::WHOLE.size, ..self.page },
            );
            let to_come = read(instant, Order::LatestFirst, rest).await?.answer;
            (start, previous) = (backwards.total.saturating_sub(count(&to_come)), backwards.next);
        }
        let range = start..start + count(&rows);

        let mut entries = Vec::new();
        for row in rows {
            entries.push(self.entry(logbook, row).await?);
        }
        let gaps = logbook.gaps(&selector, release.as_deref(), period).await?;
        let near_paths = if total == 0 { matches.near_paths().await? } else { None };
        Ok(JournalPage { entries, range, total, previous, next, gaps, near_paths })
    }
}

impl Journal<'_> {
    async fn by_events(
        &self,
        logbook: &Logbook,
        selector: &Selector,
        period: Period,
        order: Order,
        page: Page<'_>,
    ) -> Result<Paged<Vec<Row>>> {
        let releases = selector.filter(self.changes.release.as_deref());
        let filter = EventFilter { releases, period, ..EventFilter::default() };
        let Paged { answer: events, total, next } = logbook.events(filter, order, page).await?;
        let answer = events.into_iter().map(|event| (event, Vec::new())).collect();
        Ok(Paged { answer, total, next })
    }

    async fn entry(&self, logbook: &Logbook, (event, mut changes): Row) -> Result<Entry> {
        let mut count = changes.len();
        if let Some(id) =
            event.revision_id.as_ref().filter(|_| count == 0 && event.kind.is_writing())
        {
            let leaves = logbook.reader.first_changes(id, self.most_changes).await?;
            changes = leaves.iter().flat_map(itemize).collect();
            count = event.changes.unwrap_or_default() as usize;
        }
        let shown = changes.into_iter().take(self.most_changes);
        let changes: Vec<_> = shown.map(|change| change.delta).collect();
        Ok(Entry { event, more: count.saturating_sub(changes.len()), changes })
    }
}

async fn by_changes(
    logbook: &Logbook,
    matches: &Matches<'_>,
    period: Period,
    order: Order,
    Page { size, cursor }: Page<'_>,
) -> Result<Paged<Vec<Row>>> {
    let after = cursor.map(str::parse::<Bookmark>).transpose()?;
    let is_enough = |changes: &[ValueChange]| by_revision(changes).count() > size;
    let changes = matches.read(period, order, after.as_ref(), size, is_enough).await?;
    let shown: Vec<_> = by_revision(&changes).take(size).collect();
    let last = shown.last().filter(|_| is_enough(&changes));
    let next = last.and_then(|last| Bookmark::after(last, None)).map(|it| it.to_string());

    let ids: Vec<_> = shown.iter().map(|changes| changes[0].revision_id.clone()).collect();
    let filter = EventFilter { revision_ids: Some(&ids), ..EventFilter::default() };
    let events = logbook.events(filter, order, Page::WHOLE).await?.answer;
    let rows = shown.iter().zip(&ids).filter_map(|(changes, id)| {
        let wrote = |it: &&Event| it.kind.is_writing() && it.revision_id.as_ref() == Some(id);
        Some((events.iter().find(wrote)?.clone(), changes.to_vec()))
    });
    Ok(Paged { answer: rows.collect(), total: matches.count(period).await?, next })
}

fn count(rows: &[Row]) -> usize {
    rows.iter().map(|(_, changes)| changes.len().max(1)).sum()
}

/// The cursors of events and of changes both begin with it.
fn time_of(cursor: &str) -> Option<Timestamp> {
    Timestamp::from_nanosecond(cursor.split_once('_')?.0.parse().ok()?).ok()
}

fn by_revision(changes: &[ValueChange]) -> impl Iterator<Item = &[ValueChange]> {
    changes.chunk_by(|a, b| a.revision_id == b.revision_id)
}
