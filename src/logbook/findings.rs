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
        logbook.advised(findings).await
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
        self.advised(self.store.findings(filter).await?).await?.pop().ok_or_else(|| LogbookError::NoFinding(id.into()))
    }

    async fn advised(&self, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
        let names_cluster = self.store.has_several_clusters().await?;
        for finding in findings.iter_mut().filter(|finding| finding.kind == Kind::ValuesLost) {
            finding.detail.advice = advice(finding, names_cluster);
        }
        Ok(findings)
    }
}

/// Among several clusters, a command that named none would act on whichever context is current.
fn advice(finding: &Finding, names_cluster: bool) -> String {
    // A name that begins with a dash would read as a flag.
    let release = if finding.release.starts_with('-') { "RELEASE".into() } else { shell_word(&finding.release) };
    let place = |flag| {
        let cluster = if names_cluster { format!(" {flag} {}", shell_word(&finding.cluster)) } else { String::new() };
        format!("-n {}{cluster}", shell_word(&finding.namespace))
    };
    let rollback =
        format!("helm rollback {release} {} {}", finding.baseline.unwrap_or_default(), place("--kube-context"));
    let recovery = format!("helm-logbook recover-values {release} {} --reveal", place("--cluster"));
    match (finding.state, finding.rollback_driver) {
        (State::Resolved, _) => {
            let baseline = finding.baseline_id.as_deref().unwrap_or_default();
            format!("helm-logbook diff {release} {baseline} {} {}", finding.revision_id, place("--cluster"))
        }
        (_, Some(Driver::Secret)) => rollback,
        (_, Some(Driver::ConfigMap)) => format!("HELM_DRIVER=configmap {rollback}"),
        (State::Open, None) if finding.severity == Severity::Critical => recovery,
        (_, None) => format!("{recovery} --finding {}", finding.id),
    }
}
