//! What changed anywhere in a period, or wherever a path matches.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::matches::Matches;
use super::paging::Series;
use super::{
    Delta, Gap, Listing, Logbook, Page, Paged, Question, Result, Selector, Source, TypedPeriod,
};
use crate::store::{ChangedIn, Order};
use crate::time::in_utc;
use crate::values::PathPattern;

/// Changes of computed values, each against the revision that was running.
#[derive(Default, Serialize, Deserialize, ToSchema, clap::Args)]
pub struct Changes {
    #[serde(flatten)]
    #[arg(skip)]
    pub selector: Selector,
    /// Only the releases of this name
    pub release: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub period: TypedPeriod,
    /// Only the values at and below this path, in which * and ? are wildcards
    #[schema(value_type = Option<String>)]
    #[arg(long, value_name = "KEY")]
    pub path: Option<PathPattern>,
    /// Only what the user changed, or only what came with the chart
    #[arg(long, ignore_case = true)]
    pub source: Option<Source>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ChangeList {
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
    #[serde(flatten)]
    pub of: ChangedIn,
    #[serde(flatten)]
    pub delta: Delta,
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
        let start = self.period.since?.start();
        (start > Timestamp::now())
            .then(|| format!("The period begins in the future, at {}.", in_utc(start)))
    }
}

impl Question for Changes {
    type Answer = ChangeList;

    async fn answer(&self, logbook: &Logbook) -> Result<ChangeList> {
        Ok(self.page(logbook, Page::WHOLE).await?.answer)
    }
}

impl Listing for Changes {
    type Item = ValueChange;

    fn list(answer: &mut ChangeList) -> &mut Vec<ValueChange> {
        &mut answer.changes
    }

    async fn page(&self, logbook: &Logbook, page: Page<'_>) -> Result<Paged<ChangeList>> {
        let period = self.period.resolve()?;
        let selector = logbook.scope(&self.selector, self.release.as_deref()).await?;
        let matches = Matches::of(self, &selector, logbook).await?;
        let Paged { answer: changes, total, next } =
            matches.page(period, Order::OldestFirst, page).await?;
        let gaps = logbook.gaps(&selector, self.release.as_deref(), period).await?;
        let near_paths = if total == 0 { matches.near_paths().await? } else { None };
        Ok(Paged { answer: ChangeList { changes, gaps, near_paths }, total, next })
    }
}
