//! Events with their changes, latest first, as one reads them after an incident.

use super::matches::{Bookmark, Matches, itemize};
use super::{
    Changes, Delta, Event, Gap, Logbook, Page, Paged, Question, Result, Selector, ValueChange,
    period,
};
use crate::store::{EventFilter, Order, Period};

/// With a path, only the revisions that changed it, and the total counts those changes.
pub struct Journal<'a> {
    pub changes: &'a Changes,
    pub page: Page<'a>,
    /// How many changes to give for each revision.
    pub most_changes: usize,
}

pub struct Entry {
    pub event: Event,
    pub changes: Vec<Delta>,
    /// How many more there are.
    pub more: usize,
}

impl Question for Journal<'_> {
    type Answer = (Paged<Vec<Entry>>, Vec<Gap>);

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        let Changes { selector, release, since, until, path, .. } = self.changes;
        let period = period::between(*since, *until)?;
        let selector = logbook.scope(selector, release.as_deref()).await?;
        let entries = match path {
            Some(_) => self.by_changes(logbook, &selector, period).await?,
            None => self.by_events(logbook, &selector, period).await?,
        };
        Ok((entries, logbook.gaps(&selector, release.as_deref(), period).await?))
    }
}

impl Journal<'_> {
    async fn by_events(
        &self,
        logbook: &Logbook,
        selector: &Selector,
        period: Period,
    ) -> Result<Paged<Vec<Entry>>> {
        let releases = selector.filter(self.changes.release.as_deref());
        let filter = EventFilter { releases, period, ..EventFilter::default() };
        let Paged { answer: events, total, next } =
            logbook.events(filter, Order::LatestFirst, self.page).await?;
        let mut entries = Vec::new();
        for event in events {
            let entry = match event.revision_id.as_ref().filter(|_| event.kind.is_writing()) {
                Some(id) => {
                    let leaves = logbook.reader.first_changes(id, self.most_changes).await?;
                    let changes: Vec<_> = leaves.iter().flat_map(itemize).collect();
                    let count = event.changes.unwrap_or_default() as usize;
                    self.entry(event, &changes, count)
                }
                None => self.entry(event, &[], 0),
            };
            entries.push(entry);
        }
        Ok(Paged { answer: entries, total, next })
    }

    async fn by_changes(
        &self,
        logbook: &Logbook,
        selector: &Selector,
        period: Period,
    ) -> Result<Paged<Vec<Entry>>> {
        let Page { size, cursor } = self.page;
        let matches = Matches::of(self.changes, selector, logbook).await?;
        let after = cursor.map(str::parse::<Bookmark>).transpose()?;
        let is_enough = |changes: &[ValueChange]| by_revision(changes).count() > size;
        let changes =
            matches.read(period, Order::LatestFirst, after.as_ref(), size, is_enough).await?;
        let shown: Vec<_> = by_revision(&changes).take(size).collect();
        let last = shown.last().filter(|_| is_enough(&changes));
        let next = last.and_then(|last| Bookmark::after(last, None)).map(|it| it.to_string());

        let ids: Vec<_> = shown.iter().map(|changes| changes[0].revision_id.clone()).collect();
        let filter = EventFilter { revision_ids: Some(&ids), ..EventFilter::default() };
        let events = logbook.events(filter, Order::LatestFirst, Page::WHOLE).await?.answer;
        let entries = shown.iter().zip(&ids).filter_map(|(changes, id)| {
            let wrote = |it: &&Event| it.kind.is_writing() && it.revision_id.as_ref() == Some(id);
            Some(self.entry(events.iter().find(wrote)?.clone(), changes, changes.len()))
        });
        Ok(Paged { answer: entries.collect(), total: matches.count(period).await?, next })
    }

    fn entry(&self, event: Event, changes: &[ValueChange], count: usize) -> Entry {
        let shown = changes.iter().take(self.most_changes);
        let changes: Vec<_> = shown.map(|change| change.delta.clone()).collect();
        Entry { event, more: count.saturating_sub(changes.len()), changes }
    }
}

fn by_revision(changes: &[ValueChange]) -> impl Iterator<Item = &[ValueChange]> {
    changes.chunk_by(|a, b| a.revision_id == b.revision_id)
}
