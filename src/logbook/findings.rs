//! Findings, with advice that works now, and acknowledging them.

use serde::{Deserialize, Serialize};

use super::{Logbook, LogbookError, Question, Result, Selector, State};
use crate::audit::{Kind, Severity};
use crate::release::Driver;
use crate::store::FindingFilter;
pub use crate::store::FindingRow as Finding;
use crate::text::shell_word;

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
        let filter =
            FindingFilter { releases: self.selector.filter(self.release.as_deref()), id: None, state: self.state };
        let findings = logbook.store.findings(filter).await?;
        // A misspelled name must not read as a clean bill of health.
        if let Some(name) = self.release.as_ref().filter(|_| findings.is_empty())
            && let Err(error @ LogbookError::NoRelease { .. }) = logbook.release(&self.selector, name).await
        {
            return Err(error);
        }
        Ok(findings.into_iter().map(advised).collect())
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
        if reason.is_some_and(|reason| reason.is_empty() || reason.chars().count() > LONGEST_REASON) {
            return Err(LogbookError::Invalid(format!(
                "a reason is 1 to {LONGEST_REASON} characters that say why this is fine"
            )));
        }
        logbook.store.acknowledge(&id, reason).await?;
        logbook.finding(&id).await
    }
}

impl Logbook {
    pub(super) async fn finding(&self, id: &str) -> Result<Finding> {
        let filter = FindingFilter { id: Some(&id.trim().to_ascii_lowercase()), ..FindingFilter::default() };
        self.store.findings(filter).await?.pop().map(advised).ok_or_else(|| LogbookError::NoFinding(id.into()))
    }
}

fn advised(mut finding: Finding) -> Finding {
    if finding.kind != Kind::ValuesLost {
        return finding;
    }
    // A name that begins with a dash would read as a flag.
    let release = shell_word(&finding.release);
    let (release, namespace) =
        (if release.starts_with('-') { "RELEASE".into() } else { release }, shell_word(&finding.namespace));
    let (baseline, id) = (finding.baseline.unwrap_or_default(), &finding.id);
    finding.detail.advice = match (finding.state, finding.rollback_driver) {
        (State::Resolved, _) => {
            format!(
                "helm-logbook diff {release} {} {} -n {namespace}",
                finding.baseline_id.as_deref().unwrap_or_default(),
                finding.revision_id
            )
        }
        (_, Some(Driver::Secret)) => format!("helm rollback {release} {baseline} -n {namespace}"),
        (_, Some(Driver::ConfigMap)) => {
            format!("HELM_DRIVER=configmap helm rollback {release} {baseline} -n {namespace}")
        }
        (State::Open, None) if finding.severity == Severity::Critical => {
            format!("helm-logbook recover-values {release} -n {namespace} --reveal")
        }
        (_, None) => format!("helm-logbook recover-values {release} -n {namespace} --reveal --finding {id}"),
    };
    finding
}
