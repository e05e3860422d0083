//! Findings, with advice that works now, and acknowledging them.

use serde::{Deserialize, Serialize};

use super::{Finding, Logbook, LogbookError, Question, Result, Selector, State};
use crate::store::FindingFilter;

const LONGEST_REASON: usize = 2000;

/// Worst first.
#[derive(Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Findings {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: Option<String>,
    /// An id needs no selector, and ignores it.
    pub id: Option<String>,
    /// `None` is any.
    pub state: Option<State>,
}

impl Question for Findings {
    type Answer = Vec<Finding>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Finding>> {
        if let Some(id) = &self.id {
            let finding = logbook.finding(id).await?;
            return Ok(Some(finding)
                .filter(|finding| self.state.is_none_or(|state| state == finding.state))
                .into_iter()
                .collect());
        }
        let mut findings = Headlines(self).answer(logbook).await?;
        logbook.advise(&mut findings).await?;
        Ok(findings)
    }
}

/// The same findings without their plans, which take several queries for each release.
pub struct Headlines<'a>(pub &'a Findings);

impl Question for Headlines<'_> {
    type Answer = Vec<Finding>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Finding>> {
        let Findings { selector, release, state, .. } = self.0;
        let filter = FindingFilter {
            releases: selector.filter(release.as_deref()),
            id: None,
            state: *state,
        };
        let findings = logbook.findings(filter).await?;
        // A misspelled name must not read as a clean bill of health.
        if let Some(name) = release.as_ref().filter(|_| findings.is_empty())
            && let Err(error @ LogbookError::NoRelease { .. }) =
                logbook.release(selector, name).await
        {
            return Err(error);
        }
        Ok(findings)
    }
}

/// Acknowledges a finding, or without a reason takes that back.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct Acknowledge {
    pub id: String,
    pub reason: Option<String>,
}

impl Question for Acknowledge {
    type Answer = Finding;

    async fn answer(&self, logbook: &Logbook) -> Result<Finding> {
        let id = logbook.finding(&self.id).await?.id;
        let reason = self.reason.as_deref().map(str::trim);
        if reason.is_some_and(|reason| reason.is_empty() || reason.chars().count() > LONGEST_REASON)
        {
            return Err(LogbookError::Invalid(format!(
                "a reason is 1 to {LONGEST_REASON} characters that say why this is fine"
            )));
        }
        logbook.store.acknowledge(&id, reason).await?;
        logbook.finding(&id).await
    }
}

impl Logbook {
    /// Without their advice.
    pub(super) async fn findings(&self, filter: FindingFilter<'_>) -> Result<Vec<Finding>> {
        Ok(self.store.findings(filter).await?.into_iter().map(Finding::from).collect())
    }

    pub(super) async fn finding(&self, id: &str) -> Result<Finding> {
        let filter =
            FindingFilter { id: Some(&id.trim().to_ascii_lowercase()), ..FindingFilter::default() };
        let mut found = self.findings(filter).await?;
        self.advise(&mut found).await?;
        found.pop().ok_or_else(|| LogbookError::NoFinding(id.into()))
    }
}
