//! What people do: each act is an event that is never rewritten, and a line in the log.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{EventKind, Finding, Logbook, LogbookError, Namespace, Question, Result, Right};
use crate::audit::{Acknowledgement, Acknowledger};
use crate::policy::Verb;
use crate::store::{Act, ReleaseFilter, Store};

const LONGEST_REASON: usize = 2000;
const DELIVERY_TIME: Duration = Duration::from_secs(2);

/// Acknowledges a finding, or without a reason takes that back.
#[derive(Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Acknowledge {
    pub id: String,
    pub reason: Option<String>,
    /// How long until the finding is open again, such as `4h` or `7d`. Null is for good.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub lasts: Option<String>,
}

impl Question for Acknowledge {
    type Answer = Finding;

    async fn needs(&self, logbook: &Logbook) -> Result<Option<Right>> {
        let Finding { cluster, namespace, .. } = logbook.headline(&self.id).await?;
        Ok(Some((Verb::Acknowledge, Namespace { cluster, namespace })))
    }

    async fn answer(&self, logbook: &Logbook) -> Result<Finding> {
        let finding = logbook.headline(&self.id).await?;
        let (reason, until) = (self.reason()?, self.until()?);
        // Answers about such a file come from a copy, which is thrown away.
        if logbook.store.as_ref().is_some_and(Store::is_in_earlier_format) {
            return Err(LogbookError::Invalid(
                "nothing was changed, since this database is in an earlier format: run `scan` or `serve` to upgrade it, or ask its daemon with --server".into(),
            ));
        }
        // What the revision was deployed under, be it a label or a rule, cannot be taken back.
        let came_later = |it: Acknowledgement| {
            it.by == Acknowledger::Person
                || (it.by == Acknowledger::Policy && it.at >= finding.detected_at)
        };
        if reason.is_some() || finding.acknowledgement.clone().is_some_and(came_later) {
            let act = Act {
                kind: reason.map_or(EventKind::Withdrawal, |_| EventKind::Acknowledgement),
                revision_id: Some(&finding.revision_id),
                actor: logbook.user.as_deref(),
                reason,
                finding: Some(&finding.id),
                until,
            };
            logbook.note(finding.names().into(), act).await?;
        }
        // A cluster that is in touch takes it at once, so only one that is not gets a warning.
        let deadline = Instant::now() + DELIVERY_TIME;
        while !logbook.headline(&finding.id).await?.is_delivered && Instant::now() < deadline {
            tokio::time::sleep(DELIVERY_TIME / 10).await;
        }
        let advised = logbook.findings_with_ids(&[finding.id]).await?.pop();
        advised.ok_or_else(|| LogbookError::NoFinding(self.id.clone()))
    }
}

impl Acknowledge {
    fn reason(&self) -> Result<Option<&str>> {
        let reason = self.reason.as_deref().map(str::trim);
        if reason.is_some_and(|it| it.is_empty() || it.chars().count() > LONGEST_REASON) {
            return Err(LogbookError::Invalid(format!(
                "a reason is 1 to {LONGEST_REASON} characters that say why this is fine"
            )));
        }
        Ok(reason)
    }

    fn until(&self) -> Result<Option<Timestamp>> {
        let Some(lasts) = &self.lasts else { return Ok(None) };
        match crate::time::ahead(lasts) {
            Ok(until) if self.reason.is_some() => Ok(Some(until)),
            _ => Err(LogbookError::Invalid(
                "`for` goes with a reason, and is a length of time such as 90m, 4h or 7d".into(),
            )),
        }
    }
}

impl Logbook {
    /// Notes that the guard refused a revision of this cluster, namespace and release. `why` must
    /// be masked.
    pub async fn note_refusal(
        &self,
        names: [&str; 3],
        actor: Option<&str>,
        why: &str,
    ) -> Result<()> {
        self.note(names.into(), Act { reason: Some(why), ..Act::new(EventKind::Refusal, actor) })
            .await
    }

    pub(super) async fn note(&self, filter: ReleaseFilter<'_>, act: Act<'_>) -> Result<()> {
        let ReleaseFilter { cluster, namespace, release } = filter;
        let Act { kind, actor: user, finding, revision_id, .. } = act;
        for stored in self.reader.releases(filter).await? {
            self.reader.note(&stored, act).await?;
            // A reason is a person's free text, which may quote anything, so it is not logged.
            tracing::info!(cluster, namespace, release, revision_id, finding, user, "{kind} noted");
        }
        Ok(())
    }
}
