//! Lists in pages, which never skip or repeat an item.
//!
//! A cursor names the time from which to read on, how many items at that time have been shown, and
//! a digest of those. If they are no longer the same, the list has shifted and the cursor is
//! refused. The items of a short list have no time, so it is read from its start for each page.

use std::io::BufWriter;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{Logbook, LogbookError, Question, Result, Unjudged};
use crate::store::{Order, Period};

#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub size: usize,
    /// The `next` of the page before.
    pub cursor: Option<&'a str>,
}

#[derive(Default)]
pub struct Paged<A> {
    pub answer: A,
    /// The items of all pages.
    pub total: usize,
    pub next: Option<String>,
}

/// A question whose answer holds a list.
pub trait Listing: Question<Answer: Send> + Sync {
    type Item: Serialize;

    fn list(answer: &mut Self::Answer) -> &mut Vec<Self::Item>;

    /// For a list that could read as an all-clear: the releases that it cannot speak for.
    fn unjudged(&self) -> Option<Unjudged> {
        None
    }

    /// The answer with one page of its list.
    fn page(
        &self,
        logbook: &Logbook,
        page: Page<'_>,
    ) -> impl Future<Output = Result<Paged<Self::Answer>>> + Send {
        async move {
            let mut answer = self.answer(logbook).await?;
            let list = Self::list(&mut answer);
            let (total, next) = (list.len(), page.cut(list, |item| (None, item))?);
            Ok(Paged { answer, total, next })
        }
    }
}

/// Implements [`Listing`] for a question that is answered whole, and then cut.
macro_rules! short_listing {
    ($question:ty => $item:ty $(: $field:ident)?) => {
        impl $crate::logbook::Listing for $question {
            type Item = $item;

            fn list(answer: &mut Self::Answer) -> &mut Vec<$item> {
                &mut (*answer)$(.$field)?
            }
        }
    };
}
pub(super) use short_listing;

pub struct PageOf<'a, Q>(pub &'a Q, pub Page<'a>);

impl<Q: Listing> Question for PageOf<'_, Q> {
    type Answer = Paged<Q::Answer>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        self.0.page(logbook, self.1).await
    }
}

/// The time up to which to read. `None` is to the end.
pub(super) type Cutoff = Option<Timestamp>;

/// A list in the order of time that is too long to be read whole.
pub(super) trait Series: Sync {
    type Item;

    /// Its time, and what tells it from others at that time.
    fn key(item: &Self::Item) -> (Option<Timestamp>, &String);

    /// How much it adds to [`Self::count`].
    fn weight(_: &Self::Item) -> usize {
        1
    }

    /// Oldest first.
    async fn all(&self, period: Period) -> Result<Vec<Self::Item>>;

    async fn count(&self, period: Period) -> Result<usize>;

    /// How far to read in this order for about `wanted` items.
    async fn cutoff(&self, period: Period, order: Order, wanted: usize) -> Result<Cutoff>;

    /// At least the first `least` in this order, and all that share a time with one of them.
    async fn first(&self, period: Period, order: Order, least: usize) -> Result<Vec<Self::Item>> {
        let mut wanted = least;
        loop {
            let cutoff = self.cutoff(period, order, wanted).await?;
            let mut items = match (cutoff, order) {
                (None, _) => self.all(period).await?,
                (Some(end), Order::OldestFirst) => self.all(period.ending(end)).await?,
                (Some(end), Order::LatestFirst) => self.all(period.starting(end)).await?,
            };
            if order == Order::LatestFirst {
                items.reverse();
            }
            if cutoff.is_none() || items.len() >= least {
                return Ok(items);
            }
            wanted = wanted.saturating_mul(4);
        }
    }

    async fn page(
        &self,
        period: Period,
        order: Order,
        page: Page<'_>,
    ) -> Result<Paged<Vec<Self::Item>>> {
        let time = page.start()?.0;
        let rest = match (time, order) {
            (None, _) => period,
            (Some(time), Order::OldestFirst) => period.starting(time),
            (Some(time), Order::LatestFirst) => period.ending(time),
        };
        let mut items = self.first(rest, order, page.items_needed()?).await?;
        let next = page.cut(&mut items, Self::key)?;
        let total = match (page.cursor, &next) {
            (None, None) => items.iter().map(Self::weight).sum(),
            _ => self.count(period).await?,
        };
        Ok(Paged { answer: items, total, next })
    }

    /// With the latest first: how much comes before `page`, and the cursor of the page before it.
    async fn before(&self, period: Period, page: Page<'_>) -> Result<(usize, Option<String>)> {
        let (Some(time), shown) = page.start()? else { return Ok((0, None)) };
        let later =
            period.starting(time.checked_add(SignedDuration::from_nanos(1)).unwrap_or(time));
        let mut at_time = self.all(period.starting(time).ending(time)).await?;
        at_time.drain(..at_time.len().saturating_sub(shown));
        let count = at_time.iter().map(Self::weight).sum::<usize>() + self.count(later).await?;
        let mut items = at_time;
        items.extend(self.first(later, Order::OldestFirst, page.size + 1).await?);
        Ok((count, cursor_after(items.iter().skip(page.size).rev().map(Self::key))))
    }
}

impl Page<'_> {
    pub(super) const WHOLE: Self = Self { size: i32::MAX as usize, cursor: None };

    /// The time from which to read, and how many items at that time to skip.
    fn start(self) -> Result<(Option<Timestamp>, usize)> {
        let Some(cursor) = self.cursor else { return Ok((None, 0)) };
        let read = || {
            let [time, shown, _] = cursor.split('_').collect::<Vec<_>>().try_into().ok()?;
            let time = time.parse().ok().and_then(|time| Timestamp::from_nanosecond(time).ok());
            Some((time, shown.parse::<u32>().ok()? as usize))
        };
        let why = "a cursor is the Next-Cursor header of the page before";
        read().ok_or_else(|| LogbookError::Invalid(why.into()))
    }

    /// How many items to read from the cursor's time on, to fill it and see whether more follow.
    pub(super) fn items_needed(self) -> Result<usize> {
        Ok(self.start()?.1 + self.size + 1)
    }

    /// Cuts a list that begins at the cursor's time down to this page. Returns the next cursor.
    pub(super) fn cut<T, K: Serialize>(
        self,
        list: &mut Vec<T>,
        key: fn(&T) -> (Option<Timestamp>, &K),
    ) -> Result<Option<String>> {
        let start = self.start()?.1.min(list.len());
        if cursor_after(list[..start].iter().map(key)).as_deref() != self.cursor {
            return Err(LogbookError::ListChanged);
        }
        let has_more = list.len() > start + self.size;
        list.truncate(start + self.size);
        let next = has_more.then(|| cursor_after(list.iter().map(key))).flatten();
        list.drain(..start);
        Ok(next)
    }
}

fn cursor_after(
    keys: impl DoubleEndedIterator<Item = (Option<Timestamp>, impl Serialize)>,
) -> Option<String> {
    let mut keys = keys.rev().peekable();
    let time = keys.peek()?.0;
    let shown: Vec<_> = keys.take_while(|key| key.0 == time).map(|key| key.1).collect();
    let mut digest = blake3::Hasher::new();
    serde_json::to_writer(BufWriter::new(&mut digest), &shown).expect("answers serialize as JSON");
    let time = time.map(|time| time.as_nanosecond().to_string()).unwrap_or_default();
    Some(format!("{time}_{}_{}", shown.len(), &digest.finalize().to_hex()[..16]))
}
