//! What a review changes in the findings on record.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Recorded;
use crate::audit::{Finding, Kind, NotRead, OpenFinding, Outcome, Retries, Severity, Verdict};
use crate::mask::Masker;
use crate::text::enumerate;
use crate::timeline::RevisionPk;
use crate::values::Path;

/// A finding, masked, with the revision that it is about.
pub struct Written {
    pub revision: RevisionPk,
    pub finding: Finding,
}

/// Whether a finding is over, and if not, what is left of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FindingStatus {
    pub resolved_at: Option<Timestamp>,
    pub resolved_revision: Option<u32>,
    /// Whether it ended by later deployments keeping the change.
    pub is_kept: bool,
    pub outstanding: Vec<Path>,
    /// How many of those fell back to a default.
    pub defaulted: usize,
    pub not_read: Vec<NotRead>,
    pub retries: Option<Retries>,
    pub effects_put_right: Vec<usize>,
}

/// A finding that is new and still open, for the log.
pub struct NewFinding {
    pub id: String,
    pub revision: u32,
    pub kind: Kind,
    pub severity: Severity,
    pub text: String,
    pub pages: bool,
}

/// The changes to findings that are known only at the end of a review, by their ids.
#[derive(Default)]
pub struct FindingUpdates {
    pub statuses: BTreeMap<String, FindingStatus>,
    /// The findings that were made while revisions were missing, and no longer hold.
    pub retracted: Vec<String>,
    pub news: Vec<NewFinding>,
}

impl FindingUpdates {
    /// Returns the findings that are to be written.
    pub(super) fn add(
        &mut self,
        recorded: &Recorded,
        verdict: Verdict,
        masker: &Masker,
    ) -> Vec<Written> {
        let Verdict { findings, resolved, kept, .. } = verdict;
        let facts = &recorded.facts;
        for id in resolved {
            let status = FindingStatus {
                resolved_revision: Some(facts.number).filter(|_| !facts.is_install()),
                is_kept: kept.contains(&id),
                ..FindingStatus::resolved(facts.deployed_at)
            };
            self.statuses.insert(id, status);
        }

        let on_record = || recorded.verdict.iter().flat_map(|it| &it.findings);
        let not_made_again = on_record().filter(|old| findings.iter().all(|it| it.id != old.id));
        self.retracted.extend(not_made_again.map(|old| old.id.clone()));
        let write = |finding: Finding| {
            let finding = finding.masked(masker);
            if on_record().all(|old| old.id != finding.id) {
                self.news.push(NewFinding::of(&finding, facts.number));
            }
            Written { revision: facts.pk, finding }
        };
        findings.into_iter().map(write).collect()
    }

    /// Notes the findings that a restore has `ended`.
    pub(super) fn restore(&mut self, at: Timestamp, ended: Vec<String>) {
        for id in ended {
            // A restore may also go forward, past the revision that repaired the finding.
            self.statuses.entry(id).or_default().resolved_at = Some(at);
        }
    }

    /// `open` are the findings that the auditor holds open at the end.
    pub(super) fn finish<'a>(
        &mut self,
        open: impl Iterator<Item = &'a OpenFinding>,
        uninstalled_at: Option<Timestamp>,
    ) {
        let Self { statuses, news, .. } = self;
        for finding in open {
            let status =
                uninstalled_at.map_or_else(|| FindingStatus::of(finding), FindingStatus::resolved);
            statuses.insert(finding.id.clone(), status);
        }
        news.retain(|it| statuses.get(&it.id).is_some_and(|it| it.resolved_at.is_none()));
    }
}

impl FindingStatus {
    fn of(open: &OpenFinding) -> Self {
        let keys = open.outstanding();
        Self {
            outstanding: keys.iter().map(|key| key.path.clone()).collect(),
            defaulted: keys.iter().filter(|key| key.outcome == Some(Outcome::Default)).count(),
            not_read: open.not_read(),
            retries: open.retries(),
            effects_put_right: open.effects_put_right.clone(),
            ..Self::default()
        }
    }

    fn resolved(at: Timestamp) -> Self {
        Self { resolved_at: Some(at), ..Self::default() }
    }
}

impl NewFinding {
    fn of(finding: &Finding, revision: u32) -> Self {
        let Finding { id, kind, severity, detail, .. } = finding;
        let keys = enumerate(detail.counted().map(|key| &key.path), 3);
        let text = match keys.is_empty() {
            true => detail.summary.clone(),
            false => format!("{} Keys: {keys}.", detail.summary),
        };
        let pages = finding.pages();
        Self { id: id.clone(), revision, kind: *kind, severity: *severity, text, pages }
    }
}
