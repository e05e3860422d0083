//! What changed anywhere in a period, or wherever a path matches.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::matches::{Bookmark, Matches};

use super::{
    Delta, Gap, Listing, Logbook, Page, Paged, Question, Result, Selector, Source, period,
};
use crate::release::Status;
use crate::store::Order;
use crate::time::{Typed, in_utc};
use crate::values::PathPattern;

/// Changes of computed values, each against the revision that was running.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Changes {
    #[serde(flatten)]
    pub selector: Selector,
    /// Every release of that name.
    pub release: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub since: Option<Typed>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub until: Option<Typed>,
    /// A path or subtree, with `*` and `?`. A leading `*.` matches at the top level too.
    #[schema(value_type = Option<String>)]
    pub path: Option<PathPattern>,
    pub source: Option<Source>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Timeline {
    /// Oldest first, with those of one revision together.
    pub changes: Vec<ValueChange>,
    pub gaps: Vec<Gap>,
    /// Only where `path` names nothing that these releases have ever had: the nearest that they
    /// have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near_paths: Option<Vec<String>>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct ValueChange {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub revision: u32,
    pub revision_id: String,
    pub status: Status,
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    /// Only where the clock of Helm's machine was plainly wrong. Periods and order then go by this.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub written_at: Option<Timestamp>,
    pub actor: Option<String>,
    /// False for an attempt that failed or is pending, whatever its status has become since.
    pub was_deployed: bool,
    /// Whether revisions just before it are not on record, and may have made this change.
    pub follows_gap: bool,
    #[serde(flatten)]
    pub delta: Delta,
}

impl ValueChange {
    pub fn time(&self) -> Timestamp {
        self.written_at.unwrap_or(self.deployed_at)
    }
}

impl Changes {
    /// The sentence for an answer that has `near_paths`.
    pub fn unknown_path(&self) -> String {
        let path = self.path.as_ref().map(ToString::to_string).unwrap_or_default();
        let release = self.release.as_ref().map(|name| format!(" of {name}")).unwrap_or_default();
        format!("No revision on record{release} in {} has a value at `{path}`.", self.selector)
    }

    /// The sentence for a period that is empty because it has not begun.
    pub fn future_start(&self) -> Option<String> {
        let start = self.since?.start();
        (start > Timestamp::now())
            .then(|| format!("The period begins in the future, at {}.", in_utc(start)))
    }
}

impl Question for Changes {
    type Answer = Timeline;

    async fn answer(&self, logbook: &Logbook) -> Result<Timeline> {
        Ok(self.page(logbook, Page::WHOLE).await?.answer)
    }
}

impl Listing for Changes {
    type Item = ValueChange;

    fn list(answer: &mut Timeline) -> &mut Vec<ValueChange> {
        &mut answer.changes
    }

    async fn page(&self, logbook: &Logbook, page: Page<'_>) -> Result<Paged<Timeline>> {
        let period = period::between(self.since, self.until)?;
        let selector = logbook.scope(&self.selector, self.release.as_deref()).await?;
        let matches = Matches::of(self, &selector, logbook).await?;
        let after = page.cursor.map(str::parse::<Bookmark>).transpose()?;

        let is_enough = |changes: &[ValueChange]| changes.len() > page.size;
        let mut changes =
            matches.read(period, Order::OldestFirst, after.as_ref(), page.size, is_enough).await?;
        let has_more = is_enough(&changes);
        changes.truncate(page.size);
        let next = Bookmark::after(&changes, after.as_ref()).filter(|_| has_more);

        let is_whole = after.is_none() && !has_more;
        let total = if is_whole { changes.len() } else { matches.count(period).await? };
        let gaps = logbook.gaps(&selector, self.release.as_deref(), period).await?;
        let next = next.map(|bookmark| bookmark.to_string());
        let near_paths = if total == 0 { matches.near_paths().await? } else { None };
        Ok(Paged { answer: Timeline { changes, gaps, near_paths }, total, next })
    }
}
