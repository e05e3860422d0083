//! Findings, with advice that works now.

use serde::{Deserialize, Serialize};

use super::{
    Finding, Listing, Logbook, LogbookError, Page, Paged, Question, Result, Selector, State,
    Unjudged,
};
use crate::audit::{Kind, Severity};
use crate::store::{Alarms, FindingFilter};

/// Worst first: by severity, and then by the harm that was done.
#[derive(Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Findings {
    #[serde(flatten)]
    pub selector: Selector,
    /// Every release of that name.
    pub release: Option<String>,
    /// An id needs no selector, and ignores it.
    pub id: Option<String>,
    /// For this and the rest, null is any.
    pub state: Option<State>,
    pub kind: Option<Kind>,
    pub severity: Option<Severity>,
    /// Leaves out those of severity `info`, which ask nothing of anybody.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hide_info: bool,
}

impl Findings {
    /// The open ones that somebody should look at.
    pub fn awaiting_a_look() -> Self {
        Self { state: Some(State::Open), hide_info: true, ..Self::default() }
    }
}

impl Question for Findings {
    type Answer = Vec<Finding>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Finding>> {
        Ok(self.page(logbook, Page::WHOLE).await?.answer)
    }
}

impl Listing for Findings {
    type Item = Finding;

    fn list(answer: &mut Vec<Finding>) -> &mut Vec<Finding> {
        answer
    }

    fn unjudged(&self) -> Option<Unjudged> {
        let Self { selector, release, id, .. } = self;
        id.is_none().then(|| Unjudged { selector: selector.clone(), release: release.clone() })
    }

    async fn page(&self, logbook: &Logbook, page: Page<'_>) -> Result<Paged<Vec<Finding>>> {
        let mut paged = Headlines(self).page(logbook, page).await?;
        logbook.advise(&mut paged.answer).await?;
        Ok(paged)
    }
}

/// How many upgrades on record paged or warned, by namespace.
pub struct PastAlarms;

impl Question for PastAlarms {
    type Answer = Vec<Alarms>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Alarms>> {
        Ok(logbook.reader.alarms().await?)
    }
}

/// The same findings without their plans, which take several queries for each release.
pub struct Headlines<'a>(pub &'a Findings);

impl Question for Headlines<'_> {
    type Answer = Vec<Finding>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Finding>> {
        Ok(self.page(logbook, Page::WHOLE).await?.answer)
    }
}

impl Listing for Headlines<'_> {
    type Item = Finding;

    fn list(answer: &mut Vec<Finding>) -> &mut Vec<Finding> {
        answer
    }

    async fn page(&self, logbook: &Logbook, page: Page<'_>) -> Result<Paged<Vec<Finding>>> {
        let Findings { ref selector, ref release, ref id, state, kind, severity, hide_info } =
            *self.0;
        let any = FindingFilter { state, kind, severity, hide_info, ..FindingFilter::default() };
        let ids = if let Some(id) = id {
            let ids = [logbook.headline(id).await?.id];
            logbook.reader.finding_ids(FindingFilter { ids: Some(&ids), ..any }).await?
        } else {
            let selector = logbook.scope(selector, release.as_deref()).await?;
            let releases = selector.filter(release.as_deref());
            logbook.reader.finding_ids(FindingFilter { releases, ..any }).await?
        };
        let Paged { answer: shown, total, next } = page.of(&ids)?;
        let filter = FindingFilter { ids: Some(&ids[shown]), ..FindingFilter::default() };
        Ok(Paged { answer: logbook.findings(filter).await?, total, next })
    }
}

impl Logbook {
    /// Without their advice.
    pub(super) async fn findings(&self, filter: FindingFilter<'_>) -> Result<Vec<Finding>> {
        Ok(self.reader.findings(filter).await?.into_iter().map(Finding::from).collect())
    }

    /// With their advice.
    pub async fn findings_with_ids(&self, ids: &[String]) -> Result<Vec<Finding>> {
        let mut findings =
            self.findings(FindingFilter { ids: Some(ids), ..Default::default() }).await?;
        self.advise(&mut findings).await?;
        Ok(findings)
    }

    pub(super) async fn headline(&self, id: &str) -> Result<Finding> {
        let ids = [id.trim().to_ascii_lowercase()];
        let filter = FindingFilter { ids: Some(&ids), ..FindingFilter::default() };
        self.findings(filter).await?.pop().ok_or_else(|| LogbookError::NoFinding(id.into()))
    }

    pub(super) async fn finding(&self, id: &str) -> Result<Finding> {
        let mut finding = self.headline(id).await?;
        self.advise(std::slice::from_mut(&mut finding)).await?;
        Ok(finding)
    }
}
