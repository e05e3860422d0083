//! Revisions in, findings out.
//!
//! An [`Auditor`] reads the revisions of one release in order and never looks ahead, so a history
//! that is judged afterwards gets the verdicts that it would have got live. Its [`Memory`] lets a
//! later run go on where it stopped.

mod chart_effect;
mod chart_index;
mod chart_use;
mod controller;
mod defaults;
mod effects;
mod environments;
mod finding;
#[cfg(test)]
mod fixture;
mod harm;
mod intent;
mod list_replaced;
mod no_effect;
mod observed;
mod open;
mod outstanding;
mod overlap;
mod past;
mod preview;
mod probes;
mod recorded;
mod remarks;
mod restoration;
mod revision;
mod schema;
mod stale_defaults;
mod successor;
mod swallowed;
mod type_trap;
mod unread_key;
mod values_files;
mod values_lost;
mod versions;

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use controller::{Controller, ControllerKind, Retries};
pub use effects::{Effect, EffectKind};
pub use finding::{
    Acknowledgement, Acknowledger, Detail, Finding, FindingKey, NotRead, Outcome, Severity, Sign,
};
pub use harm::{Harm, names_access};
pub use intent::{INTENT_LABEL, acknowledgement_by_policy};
pub use observed::Observed;
pub use open::OpenFinding;
pub use preview::Preview;
pub use recorded::RecordedVerdict;
pub use revision::{Entry, Origin, Revision};
pub use values_lost::Cause;
pub use versions::{breaking_steps, is_version_label, names_version};

use self::defaults::KnownDefaults;
use self::finding::Report;
use self::open::{Ending, Inspected};
use self::past::Past;
pub use crate::policy::Kind;
use crate::policy::ReleasePolicy;
use crate::release::Record;

/// Raise this when a change here or in `mask` alters a result. Stored history is then masked
/// again, and keeps its verdicts.
pub const RULES_VERSION: u32 = 6;

/// How many findings repeated attempts at the same loss may open. A controller gets only one, since
/// it may retry for ever.
const MOST_ATTEMPTS: usize = 3;

/// What an inspection may look at.
#[derive(Clone, Copy)]
struct Case<'a> {
    now: &'a Revision,
    /// The latest earlier revision that was deployed, even if it is of the previous installation.
    baseline: Option<&'a Revision>,
    past: &'a Past,
    open: &'a [OpenFinding],
    defaults: &'a KnownDefaults,
    policy: &'a ReleasePolicy<'a>,
}

impl<'a> Case<'a> {
    /// With the baseline and the revision as `sides` has them, if it does.
    fn reading(self, sides: &'a Option<[Revision; 2]>) -> Self {
        let Some([baseline, now]) = sides else { return self };
        Self { now, baseline: self.baseline.and(Some(baseline)), ..self }
    }
}

type Inspection = fn(&Case) -> Option<Report>;

/// Inspections of what a revision did. Each report is a finding of its own.
const EVENTS: &[(Kind, Inspection)] = &[
    (Kind::ValuesLost, values_lost::inspect),
    (Kind::ChartEffect, chart_effect::inspect),
    (Kind::NoEffect, no_effect::inspect_change),
];

/// Inspections of a revision's state. A key stays in one finding from the revision that first
/// reports it until one no longer does.
const CONDITIONS: &[(Kind, Inspection)] = &[
    (Kind::StaleDefaults, stale_defaults::inspect),
    (Kind::NoEffect, no_effect::inspect_values),
    (Kind::ListReplaced, list_replaced::inspect),
    (Kind::UnreadKey, unread_key::inspect),
    (Kind::TypeTrap, type_trap::inspect),
];

/// All that the auditor keeps of earlier revisions. It holds chart defaults, so it is only ever
/// stored sealed. Its field names are a stored format: it replaces the history that retention has
/// removed, and after an upgrade the guard reads the old one until the release is reviewed again.
#[derive(Clone, Default, Serialize, Deserialize)]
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

    pub fn open_findings(&self) -> impl Iterator<Item = &OpenFinding> {
        self.open.iter().filter(|open| !open.is_rolled_back)
    }

    /// Notes which findings are acknowledged without an end, and which no longer are.
    pub fn acknowledge(&mut self, is_meant: &HashMap<String, bool>) {
        self.past.note_meant(is_meant, &self.open);
    }

    /// An archive may count installations from further back than the logbook did.
    pub fn renumber_installation(&mut self, installation: u32) {
        self.installation = installation;
    }

    /// Rebuilds a revision that was judged earlier, such as the baseline, with the defaults that it
    /// had then.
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
    reports_every_attempt: bool,
}

/// What one revision changed.
pub struct Verdict {
    pub revision: Arc<Revision>,
    /// With their values in the clear: see [`Finding::masked`].
    pub findings: Vec<Finding>,
    /// The ids of the earlier findings that it resolved.
    pub resolved: Vec<String>,
    /// The resolved findings that were not repaired, but closed because deployments kept the
    /// change.
    pub kept: Vec<String>,
}

impl<'a> Auditor<'a> {
    pub fn resume(
        policy: &'a ReleasePolicy<'a>,
        memory: Memory,
        baseline: Option<Arc<Revision>>,
    ) -> Self {
        Self { policy, memory, baseline, conditions: CONDITIONS, reports_every_attempt: false }
    }

    /// For when only losses matter and time is short: the conditions read every template of the
    /// chart.
    pub fn without_conditions(self) -> Self {
        Self { conditions: &[], ..self }
    }

    pub fn into_memory(self) -> Memory {
        self.memory
    }

    /// Judges the next revision, whatever its status: Helm applies a revision while it is pending,
    /// and may have before it failed.
    pub fn judge(&mut self, entry: Entry, record: Record, recorded: RecordedVerdict) -> Verdict {
        let RecordedVerdict { mut findings, ended, is_final } = recorded;
        let mut resolved = Vec::new();
        if entry.installation != self.memory.installation {
            resolved.extend(self.begin_installation(entry.installation, &record));
        }
        let now = Arc::new(self.read(entry, record));

        // The inspections see the open findings as they were before this revision. Their reports
        // then update those findings.
        let mut open = std::mem::take(&mut self.memory.open);
        let Memory { defaults, past, .. } = &self.memory;
        let as_written = Case {
            now: &now,
            baseline: self.baseline.as_deref(),
            past,
            open: &[],
            defaults,
            policy: self.policy,
        };
        let merged = values_files::with_merged_files(as_written.baseline.unwrap_or(&now), &now);
        let known = as_written.reading(&merged);
        let guessed =
            known.baseline.and_then(|it| values_files::with_changed_defaults(it, known.now));
        let case = known.reading(&guessed);
        findings.iter_mut().for_each(|finding| finding.unmask_values(&case));
        let cases = [case, as_written].map(|case| Case { open: &open, ..case });
        let reports = self.inspect(&cases, &findings, is_final);

        let earlier_baselines = open::baselines(&open, past);
        let (mut kept, mut repaired) = (Vec::new(), Vec::new());
        if now.entry.is_applied() || open.iter().any(OpenFinding::follows_failures) {
            let inspected = Inspected::new(&case, &open, &reports);
            open.retain_mut(|finding| {
                let was_open = !finding.is_rolled_back;
                let ending = finding.update(&inspected);
                let id = || finding.id.clone();
                resolved
                    .extend((was_open && (ending.is_some() || finding.is_rolled_back)).then(id));
                kept.extend((ending == Some(Ending::Kept)).then(id));
                repaired.extend(ending.and_then(|_| finding.as_repaired()));
                ending.is_none()
            });
        }

        for finding in &findings {
            if open.iter().all(|open| open.id != finding.id) {
                let is_lasting = finding.is_lasting(&case);
                open.push(OpenFinding::new(&case, finding, is_lasting, &earlier_baselines));
            }
        }
        let most_attempts = match now.entry.controller {
            _ if self.reports_every_attempt => usize::MAX,
            Some(_) => 1,
            None => MOST_ATTEMPTS,
        };
        for (kind, is_lasting, mut report) in reports.into_iter().filter(|_| !is_final) {
            let id = Finding::id_of(&now, kind, is_lasting);
            if !self.policy.disables(kind)
                && findings.iter().all(|finding| finding.id != id)
                && open::is_news(&open, kind, is_lasting, &mut report, most_attempts)
            {
                let acknowledgement = intent::acknowledge(&case, kind, &mut report);
                let mut finding = Finding::new(&case, kind, is_lasting, report, acknowledgement);
                let opened = OpenFinding::new(&case, &finding, is_lasting, &earlier_baselines);
                finding.detail.not_read = opened.not_read();
                open.push(opened);
                findings.push(finding);
            }
        }
        let is_over = |open: &mut OpenFinding| ended.contains(&open.id) && !open.is_rolled_back;
        repaired.extend(open.extract_if(.., is_over).filter_map(|open| open.as_repaired()));

        let (before, after) = match &merged {
            Some([before, after]) => (Some(before), after),
            None => (self.baseline.as_deref(), &*now),
        };
        self.memory.past.remember(after, before, &findings, repaired, &open);
        self.memory.open = open;
        if now.entry.was_deployed {
            self.memory.baseline = Some(now.entry.id.clone());
            self.baseline = Some(now.clone());
        }
        Verdict { revision: now, findings, resolved, kept }
    }

    /// Returns the ids of the findings that end with the previous installation. If the chart is the
    /// same, the new installation is compared with the old one's values, and its critical losses
    /// stay open.
    fn begin_installation(&mut self, installation: u32, record: &Record) -> Vec<String> {
        let mut ended = std::mem::take(&mut self.memory.open);
        let is_same_chart =
            |baseline: &Revision| baseline.record.chart.metadata.name == record.chart.metadata.name;
        if self.baseline.as_deref().is_some_and(is_same_chart) {
            self.memory.open = ended.extract_if(.., |open| open.is_undeclared_loss()).collect();
        } else {
            (self.memory, self.baseline) = (Memory::default(), None);
        }
        self.memory.installation = installation;
        self.memory.past.begin_installation();
        ended.into_iter().filter(|open| !open.is_rolled_back).map(|open| open.id).collect()
    }

    fn read(&mut self, entry: Entry, record: Record) -> Revision {
        // Helm reuses nothing of another installation.
        let baseline = self
            .baseline
            .as_deref()
            .filter(|baseline| baseline.entry.installation == entry.installation);
        let source = self.memory.defaults.learn(&entry, &record, baseline);
        let mut now = Revision::new(entry, record, source);
        let past = &self.memory.past;
        if baseline.is_some() && past.explains_config_hash(&now) {
            now.entry
                .controller
                .take_if(|it| it.kind == ControllerKind::K3s && now.entry.actor.is_none());
        }
        // A person's rollback copies the marks of a controller too.
        let follows_failure = past.recent().next().is_some_and(|latest| !latest.was_deployed);
        now.entry.is_remediation &= now.entry.client.is_some() || follows_failure;
        now.entry.is_rollback |=
            now.entry.timed_out && past.recent().any(|earlier| earlier.is_repeated_by(&now));
        let may_revert = now.entry.controller.is_some() && baseline.is_some();
        now.entry.is_revert = may_revert && !now.entry.is_rollback && past.is_reverted_by(&now);
        now.entry.is_rollback |= now.entry.is_revert;
        now
    }

    /// Runs the inspections, and returns each report with its kind and whether it is of a lasting
    /// condition. A `recorded` finding takes the place of an inspection of what the revision did.
    fn inspect(
        &self,
        [case, as_written]: &[Case; 2],
        recorded: &[Finding],
        is_final: bool,
    ) -> Vec<(Kind, bool, Report)> {
        let may_find = |kind| !is_final && !self.policy.disables(kind);
        let events = EVENTS.iter().filter_map(|&(kind, inspect)| {
            let report = match recorded.iter().find(|it| it.kind == kind && !it.is_lasting(case)) {
                Some(finding) => finding.report(),
                None => may_find(kind).then(|| inspect(case))??,
            };
            Some((kind, false, report))
        });
        // Only its inspection tells whether an open condition still holds.
        let is_wanted = |kind| may_find(kind) || case.open.iter().any(|it| it.is_condition(kind));
        let conditions = self.conditions.iter().filter(|(kind, _)| is_wanted(*kind));
        let conditions =
            conditions.filter_map(|(kind, inspect)| Some((*kind, true, inspect(as_written)?)));
        let mut reports = events.chain(conditions).collect();
        overlap::leave_to_the_loss(&mut reports, as_written);
        reports
    }
}
