//! Revisions in, findings out.
//!
//! An [`Auditor`] reads the revisions of one release in order and never looks ahead, so a history that is judged
//! afterwards gets the verdicts that it would have got live. Its [`Memory`] lets a later run go on where it stopped.

mod defaults;
mod finding;
#[cfg(test)]
mod fixture;
mod intent;
mod list_replaced;
mod no_effect;
mod observed;
mod open;
mod order;
mod past;
mod preview;
mod remarks;
mod revision;
mod schema;
mod stale_defaults;
mod survey;
mod swallowed;
mod type_trap;
mod unread_key;
mod values_lost;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use finding::{Acknowledgement, Acknowledger, Detail, Finding, Key, Kind, Outcome, Severity};
pub use intent::INTENT_LABEL;
pub use observed::Observed;
pub use open::OpenFinding;
pub use order::{Mark, sort};
pub use preview::Preview;
pub use revision::{Entry, Origin, Revision};

use self::defaults::KnownDefaults;
use self::finding::Report;
use self::past::Past;
use crate::policy::ReleasePolicy;
use crate::release::Record;

/// Raise this when a change here or in `seal` alters a result. Stored history is then judged again.
pub const RULES_VERSION: u32 = 1;

/// What an inspection may look at.
struct Case<'a> {
    now: &'a Revision,
    /// The latest earlier revision of this installation that was deployed.
    baseline: Option<&'a Revision>,
    past: &'a Past,
    defaults: &'a KnownDefaults,
    policy: &'a ReleasePolicy<'a>,
}

type Inspection = fn(&Case) -> Option<Report>;

/// Inspections of what a revision did. Each report is a finding of its own.
const EVENTS: &[(Kind, Inspection)] =
    &[(Kind::ValuesLost, values_lost::inspect), (Kind::NoEffect, no_effect::inspect_change)];

/// Inspections of how a revision is. A key is one finding from the revision where it is first reported until it no longer is.
const CONDITIONS: &[(Kind, Inspection)] = &[
    (Kind::StaleDefaults, stale_defaults::inspect),
    (Kind::NoEffect, no_effect::inspect_values),
    (Kind::ListReplaced, list_replaced::inspect),
    (Kind::UnreadKey, unread_key::inspect),
    (Kind::TypeTrap, type_trap::inspect),
];

/// All that the auditor keeps of earlier revisions. It holds chart defaults, so it is only ever stored sealed.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    installation: u32,
    baseline: Option<String>,
    defaults: KnownDefaults,
    past: Past,
    open: Vec<OpenFinding>,
}

impl Memory {
    /// The id of the revision that [`Auditor::resume`] needs.
    pub fn baseline(&self) -> Option<&str> {
        self.baseline.as_deref()
    }

    /// A revision that has just been judged, or the baseline, read as it was then.
    pub fn recall(&self, entry: Entry, record: Record) -> Revision {
        let source = self.defaults.recall(&record);
        Revision::new(entry, record, source)
    }
}

pub struct Auditor<'a> {
    policy: &'a ReleasePolicy<'a>,
    memory: Memory,
    baseline: Option<Arc<Revision>>,
    conditions: &'static [(Kind, Inspection)],
}

/// What one revision changed.
pub struct Verdict {
    pub revision: Arc<Revision>,
    /// With their values in the clear: see [`Finding::masked`].
    pub findings: Vec<Finding>,
    /// The ids of the earlier findings that it resolved.
    pub resolved: Vec<String>,
}

impl<'a> Auditor<'a> {
    pub fn resume(policy: &'a ReleasePolicy<'a>, memory: Memory, baseline: Option<Arc<Revision>>) -> Self {
        Self { policy, memory, baseline, conditions: CONDITIONS }
    }

    /// For when only losses matter and time is short: the conditions read every template of the chart.
    pub fn without_conditions(self) -> Self {
        Self { conditions: &[], ..self }
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn open_findings(&self) -> &[OpenFinding] {
        &self.memory.open
    }

    /// Judges the next revision, whatever its status: Helm applies a revision while it is pending, and may have before it failed.
    pub fn judge(&mut self, entry: Entry, record: Record) -> Verdict {
        let mut resolved = Vec::new();
        if entry.installation != self.memory.installation {
            let ended =
                std::mem::replace(&mut self.memory, Memory { installation: entry.installation, ..Memory::default() });
            resolved.extend(ended.open.into_iter().map(|open| open.id));
            self.baseline = None;
        }
        let Memory { defaults, past, open, .. } = &mut self.memory;
        let baseline = self.baseline.as_deref();
        let source = defaults.learn(&entry, &record, baseline);
        let now = Arc::new(Revision::new(entry, record, source));

        let case = Case { now: &now, baseline, past, defaults, policy: self.policy };
        let inspect = |inspections: &[(Kind, Inspection)]| -> Vec<(Kind, Report)> {
            let enabled = inspections.iter().filter(|(kind, _)| !self.policy.disables(*kind));
            enabled.filter_map(|(kind, inspect)| Some((*kind, inspect(&case)?))).collect()
        };
        let (events, conditions) = (inspect(EVENTS), inspect(self.conditions));

        // Only a revision that was deployed is known to have repaired anything.
        if now.entry.was_deployed {
            resolved.extend(open.extract_if(.., |open| open.settle(&now, &conditions)).map(|open| open.id));
        }

        let mut findings = Vec::new();
        let reports =
            events.into_iter().map(|report| (report, false)).chain(conditions.into_iter().map(|report| (report, true)));
        for ((kind, mut report), is_lasting) in reports {
            if !open::is_news(open, kind, is_lasting, &mut report) {
                continue;
            }
            let acknowledgement = intent::acknowledge(&case, kind, &mut report);
            let finding = Finding::new(&case, kind, is_lasting, report, acknowledgement);
            open.push(OpenFinding::new(&finding, is_lasting, &now));
            findings.push(finding);
        }

        past.remember(&now, findings.iter().any(Finding::pages));
        if now.entry.was_deployed {
            self.memory.baseline = Some(now.entry.id.clone());
            self.baseline = Some(now.clone());
        }
        Verdict { revision: now, findings, resolved }
    }
}
