//! A page and its end as events. They are read from the finding, so the two cannot disagree.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{Event, EventKind, Finding, Logbook, Result};
use crate::audit::Acknowledger;
use crate::release::Labels;
use crate::store::FindingTimes;

/// An event of a critical finding, before the finding has been read.
pub(super) struct FindingEvent {
    pub at: Timestamp,
    pub kind: EventKind,
    finding: String,
    /// What the finding itself does not say.
    remark: Option<String>,
    labels: Labels,
}

impl Logbook {
    pub(super) async fn spell_out(&self, events: Vec<&FindingEvent>) -> Result<Vec<Event>> {
        if events.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<_> = events.iter().map(|event| event.finding.clone()).collect();
        let findings = self.reader.findings_with_ids(&ids).await?;
        let by_id: HashMap<_, _> = findings.iter().map(|finding| (&finding.id, finding)).collect();
        Ok(events.iter().filter_map(|event| Some(event.of(by_id.get(&event.finding)?))).collect())
    }
}

impl FindingEvent {
    pub fn all_of(finding: FindingTimes) -> Vec<Self> {
        let FindingTimes { id, written_at, detected_at, resolved_at, declaration, labels, .. } =
            finding;
        // A loss that was declared beforehand woke nobody.
        if declaration
            .as_ref()
            .is_some_and(|it| it.by != Acknowledger::Policy || it.at < detected_at)
        {
            return Vec::new();
        }
        // One that was found in past history belongs beside its revision, and not at the time of a scan.
        let was_watched =
            finding.follows_first_sync && resolved_at.is_none_or(|end| end > detected_at);
        let start = if was_watched { detected_at.max(written_at) } else { written_at };
        let life = [
            Some((EventKind::Page, start, (!was_watched).then(|| "Found afterwards.".into()))),
            declaration.map(|rule| {
                (
                    EventKind::Acknowledgement,
                    rule.at,
                    Some(format!("By the policy: {}", rule.reason)),
                )
            }),
            resolved_at.map(|end| (EventKind::Resolution, end.max(start), None)),
        ];
        let event = |(kind, at, remark)| Self {
            at,
            kind,
            finding: id.clone(),
            remark,
            labels: labels.clone(),
        };
        life.into_iter().flatten().map(event).collect()
    }

    fn of(&self, finding: &Finding) -> Event {
        let said = match (self.kind, finding.resolved_revision) {
            (EventKind::Page, _) => {
                let harm = finding.harm_done().map(|harm| format!(" Harm: {harm}."));
                Some(format!("{}{}", finding.detail.summary, harm.unwrap_or_default()))
            }
            (EventKind::Resolution, Some(number)) => {
                Some(format!("Revision {number} put it right."))
            }
            (EventKind::Resolution, None) => {
                Some("It ended with an uninstall, an install or a restore.".into())
            }
            _ => None,
        };
        Event {
            // It sorts after the ids of stored events, and so after the revision that caused it.
            id: format!("of-{}-{}", finding.id, self.kind),
            cluster: finding.cluster.clone(),
            namespace: finding.namespace.clone(),
            release: finding.release.clone(),
            kind: self.kind,
            at: self.at,
            actor: None,
            reason: said.into_iter().chain(self.remark.clone()).reduce(|a, b| format!("{a} {b}")),
            finding: Some(finding.id.clone()),
            until: None,
            is_delivered: true,
            installation: Some(finding.installation),
            revision: Some(finding.revision),
            revision_id: Some(finding.revision_id.clone()),
            status: None,
            chart: None,
            chart_version: finding.detail.chart_version.clone(),
            baseline_chart_version: finding.detail.baseline_chart_version.clone(),
            description: None,
            labels: self.labels.clone(),
            follows_gap: false,
            changes: None,
        }
    }
}
