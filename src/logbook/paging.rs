//! Lists in pages, which never skip or repeat an item.
//!
//! Changes and events only grow, so their cursor names the last item that was shown, and the store
//! goes on from there. Any other list may be reordered, so its cursor holds a digest of the items
//! before it, and a list that has shifted is refused.

use std::ops::Range;

use serde::Serialize;

use super::{
    Blame, Blamed, Cluster, Clusters, Coverage, Delta, Diff, Drift, DriftRow, Gap, History,
    Logbook, LogbookError, Question, Release, Releases, Result, Revision, Unjudged,
    UnjudgedRelease,
};

#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub size: usize,
    /// The `next` of the page before.
    pub cursor: Option<&'a str>,
}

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
            let Paged { answer: shown, total, next } = page.of(list)?;
            list.truncate(shown.end);
            list.drain(..shown.start);
            Ok(Paged { answer, total, next })
        }
    }
}

pub struct PageOf<'a, Q>(pub &'a Q, pub Page<'a>);

impl<Q: Listing> Question for PageOf<'_, Q> {
    type Answer = Paged<Q::Answer>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        self.0.page(logbook, self.1).await
    }
}

impl Page<'_> {
    pub(super) const WHOLE: Self = Self { size: i32::MAX as usize, cursor: None };

    /// Where it lies in a list that is at hand.
    pub(super) fn of(self, list: &[impl Serialize]) -> Result<Paged<Range<usize>>> {
        let start = self.cursor.map(|cursor| position(cursor, list)).transpose()?.unwrap_or(0);
        let end = list.len().min(start + self.size);
        let next = (end < list.len()).then(|| cursor_after(&list[..end]));
        Ok(Paged { answer: start..end, total: list.len(), next })
    }
}

pub(super) fn bad_cursor() -> LogbookError {
    LogbookError::Invalid("a cursor is the Next-Cursor header of the page before".into())
}

fn cursor_after(items: &[impl Serialize]) -> String {
    let mut digest = blake3::Hasher::new();
    serde_json::to_writer(std::io::BufWriter::new(&mut digest), items)
        .expect("answers serialize as JSON");
    format!("{}-{}", items.len(), &digest.finalize().to_hex()[..16])
}

fn position(cursor: &str, list: &[impl Serialize]) -> Result<usize> {
    let start = cursor.split_once('-').and_then(|(start, _)| start.parse().ok());
    let start = start.ok_or_else(bad_cursor)?;
    let holds = list.get(..start).is_some_and(|before| cursor_after(before) == cursor);
    if holds { Ok(start) } else { Err(LogbookError::ListChanged) }
}

/// The lists that one release, or the number of releases, keeps short.
macro_rules! short_listings {
    ($($question:ty => $item:ty $(: $field:ident)?;)+) => {$(
        impl Listing for $question {
            type Item = $item;

            fn list(answer: &mut Self::Answer) -> &mut Vec<$item> {
                &mut (*answer)$(.$field)?
            }
        }
    )+};
}

short_listings! {
    Clusters => Cluster;
    Releases => Release;
    History => Revision;
    Diff => Delta: differences;
    Blame => Blamed: values;
    Drift => DriftRow: rows;
    Coverage => Gap;
    Unjudged => UnjudgedRelease;
}
