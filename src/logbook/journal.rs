//! Events with their changes, latest first, as one reads them after an incident.

use std::ops::Range;

use jiff::Timestamp;

use super::events::EventSeries;
use super::matches::{Matches, itemize};
use super::paging::{Cutoff, Series};
use super::{Changes, Delta, Event, Gap, Logbook, Page, Question, Result, ValueChange};
use crate::store::{EventFilter, Order, Period};

/// How many changes to give for each revision.
const MOST_CHANGES: usize = 12;

/// With a path, only the revisions that changed it.
pub struct Journal<'a>(pub &'a Changes, pub Page<'a>);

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
    /// As in [`super::ChangeList`].
    pub near_paths: Option<Vec<String>>,
}

pub struct Entry {
    pub event: Event,
    pub changes: Vec<Delta>,
    /// How many more there are.
    pub more: usize,
}

impl Entry {
    /// With the first of `count` changes.
    fn new(event: Event, changes: impl Iterator<Item = Delta>, count: usize) -> Self {
        let changes: Vec<_> = changes.take(MOST_CHANGES).collect();
        Self { event, more: count.saturating_sub(changes.len()), changes }
    }
}

impl Question for Journal<'_> {
    type Answer = JournalPage;

    async fn answer(&self, logbook: &Logbook) -> Result<JournalPage> {
        let Self(question, page) = *self;
        let (period, release) = (question.period.resolve()?, question.release.as_deref());
        let selector = logbook.scope(&question.selector, release).await?;
        let matches = Matches::of(question, &selector, logbook).await?;
        let mut journal = JournalPage::default();
        if question.path.is_some() {
            let revisions = journal.read(&ByRevision(&matches), period, page).await?;
            let ids: Vec<_> = revisions.iter().map(|it| it[0].of.revision_id.clone()).collect();
            let filter = EventFilter { revision_ids: Some(&ids), ..EventFilter::default() };
            let events = logbook.reader.events(filter).await?;
            for (changes, id) in revisions.into_iter().zip(ids) {
                let wrote =
                    |it: &&Event| it.kind.is_writing() && it.revision_id.as_ref() == Some(&id);
                let Some(event) = events.iter().find(wrote) else { continue };
                let (count, deltas) = (changes.len(), changes.into_iter().map(|it| it.delta));
                journal.entries.push(Entry::new(event.clone(), deltas, count));
            }
        } else {
            let filter =
                EventFilter { releases: selector.filter(release), ..EventFilter::default() };
            for event in
                journal.read(&EventSeries::new(logbook, filter).await?, period, page).await?
            {
                let (mut leaves, mut count) = (Vec::new(), 0);
                if let Some(id) = event.revision_id.as_ref().filter(|_| event.kind.is_writing()) {
                    leaves = logbook.reader.first_changes(id, MOST_CHANGES).await?;
                    count = event.changes.unwrap_or_default() as usize;
                }
                journal.entries.push(Entry::new(event, leaves.iter().flat_map(itemize), count));
            }
        }
        journal.gaps = logbook.gaps(&selector, release, period).await?;
        if journal.total == 0 {
            journal.near_paths = matches.near_paths().await?;
        }
        Ok(journal)
    }
}

impl JournalPage {
    /// The items of `page`. It notes where they lie among the others.
    async fn read<S: Series>(
        &mut self,
        series: &S,
        period: Period,
        page: Page<'_>,
    ) -> Result<Vec<S::Item>> {
        let paged = series.page(period, Order::LatestFirst, page).await?;
        let (start, previous) = series.before(period, page).await?;
        self.range = start..start + paged.answer.iter().map(S::weight).sum::<usize>();
        (self.total, self.previous, self.next) = (paged.total, previous, paged.next);
        Ok(paged.answer)
    }
}

/// The changes of each revision as one item.
struct ByRevision<'a>(&'a Matches<'a>);

impl Series for ByRevision<'_> {
    type Item = Vec<ValueChange>;

    fn key(changes: &Self::Item) -> (Option<Timestamp>, &String) {
        Matches::key(&changes[0])
    }

    fn weight(changes: &Self::Item) -> usize {
        changes.len()
    }

    async fn all(&self, period: Period) -> Result<Vec<Self::Item>> {
        let changes = self.0.all(period).await?;
        Ok(changes.chunk_by(|a, b| a.of.revision_id == b.of.revision_id).map(Vec::from).collect())
    }

    async fn count(&self, period: Period) -> Result<usize> {
        self.0.count(period).await
    }

    async fn cutoff(&self, period: Period, order: Order, wanted: usize) -> Result<Cutoff> {
        self.0.cutoff(period, order, wanted).await
    }
}
