//! Findings, with advice that works now.

use serde::{Deserialize, Serialize};

use super::paging::short_listing;
use super::{
    Finding, Listing, Logbook, LogbookError, Page, Paged, Question, Result, Selector, State,
    UnjudgedRelease,
};
use crate::audit::{Kind, Severity};
use crate::store::{FindingFilter, FindingRef, ReleaseFilter};
use crate::words::words;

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

words! {
    /// A [`State`], as somebody chooses it.
    #[derive(Default)]
    pub enum StateFilter {
        #[default]
        Open = "open",
        Acknowledged = "acknowledged",
        Resolved = "resolved",
        All = "all",
    }
}

impl StateFilter {
    /// `None` is any.
    pub fn state(self) -> Option<State> {
        self.as_str().parse().ok()
    }
}

impl Findings {
    /// The open ones that somebody should look at.
    pub fn awaiting_a_look() -> Self {
        Self { state: Some(State::Open), hide_info: true, ..Self::default() }
    }

    /// The first `most` that match, and how many match in all.
    async fn first(&self, logbook: &Logbook, most: usize) -> Result<(Vec<FindingRef>, usize)> {
        let Self { ref selector, ref release, ref id, state, kind, severity, hide_info } = *self;
        let (selector, release, id) = match id {
            Some(id) => (Selector::default(), None, Some(logbook.headline(id).await?.id)),
            None => (logbook.scope(selector, release.as_deref()).await?, release.as_deref(), None),
        };
        let (releases, id) = (selector.filter(release), id.as_deref());
        let filter = FindingFilter { releases, among: None, id, state, kind, severity, hide_info };
        let refs = logbook.reader.finding_refs(filter, most).await?;
        let total = if refs.len() < most {
            refs.len()
        } else {
            logbook.reader.count_findings(filter).await?
        };
        Ok((refs, total))
    }
}

impl Question for Findings {
    type Answer = Vec<Finding>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Finding>> {
        logbook.findings_with_ids(&ids(&self.first(logbook, usize::MAX).await?.0)).await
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
        let (mut refs, total) = self.first(logbook, page.items_needed()?).await?;
        let next = page.cut(&mut refs, |it| (None, &it.id))?;
        let mut answer = logbook.reader.findings_for_json(&ids(&refs)).await?;
        logbook.advise(&mut answer).await?;
        Ok(Paged { answer, total, next })
    }
}

fn ids(findings: &[FindingRef]) -> Vec<String> {
    findings.iter().map(|finding| finding.id.clone()).collect()
}

/// Which findings match, in the same order.
pub struct FindingRefs<'a>(pub &'a Findings);

impl Question for FindingRefs<'_> {
    type Answer = Vec<FindingRef>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<FindingRef>> {
        Ok(self.0.first(logbook, usize::MAX).await?.0)
    }
}

/// Those findings without their plans, which take several more queries.
pub struct Headlines<'a>(pub &'a [FindingRef]);

impl Question for Headlines<'_> {
    type Answer = Vec<Finding>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Finding>> {
        Ok(logbook.reader.findings_with_ids(&ids(self.0)).await?)
    }
}

/// Every release whose latest revision has no verdict, by cluster, namespace and name. Wherever
/// "no findings" would stand, these stand too.
#[derive(Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Unjudged {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: Option<String>,
}

short_listing!(Unjudged => UnjudgedRelease);

impl Question for Unjudged {
    type Answer = Vec<UnjudgedRelease>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        let release = self.release.as_deref();
        // A release of which no record can be read is on record only here.
        let selector = match logbook.scope(&self.selector, release).await {
            Err(LogbookError::Unjudged(_)) => logbook.scope(&self.selector, None).await?,
            scope => scope?,
        };
        logbook.unjudged(selector.filter(release)).await
    }
}

impl Logbook {
    /// With their plans.
    pub async fn findings_with_ids(&self, ids: &[String]) -> Result<Vec<Finding>> {
        let mut findings = self.reader.findings_with_ids(ids).await?;
        self.advise(&mut findings).await?;
        Ok(findings)
    }

    /// By an id as somebody typed it.
    pub(super) async fn headline(&self, id: &str) -> Result<Finding> {
        let found = self.reader.findings_with_ids(&[id.trim().to_ascii_lowercase()]).await?.pop();
        found.ok_or_else(|| LogbookError::NoFinding(id.into()))
    }

    pub async fn unjudged(&self, releases: ReleaseFilter<'_>) -> Result<Vec<UnjudgedRelease>> {
        Ok(self.reader.unjudged(releases).await?)
    }

    /// Fails with the cause if any of `releases` has no verdict.
    pub async fn ensure_judged(&self, releases: ReleaseFilter<'_>) -> Result<()> {
        let first = self.unjudged(releases).await?.into_iter().next();
        first.map_or(Ok(()), |release| Err(LogbookError::Unjudged(release)))
    }
}
