//! Tracks an open finding through later revisions until it is resolved.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::chart_effect::{self, Removed};
use super::chart_use::ChartUse;
use super::environments::{Words, own_words};
use super::outstanding::Outstanding;
use super::past::{Past, Repaired};
use super::probes::{self, Probe};
use super::restoration::Restoration;
use super::{Case, Finding, Kind, NotRead, Outcome, Report, Retries, Revision, Severity};
use crate::release::{Digest, digest_of};
use crate::values::Path;

/// A loss that looks meant closes once this many later deployments have kept it.
const KEPT_AFTER: u32 = 3;
const BASELINES_KEPT: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct OpenFinding {
    pub id: String,
    kind: Kind,
    is_lasting: bool,
    is_critical: bool,
    /// Whether it stays open until it is acknowledged or repaired. Warnings from formats 1 and 2
    /// still close by themselves.
    #[serde(default)]
    is_warning: bool,
    is_declared: bool,
    /// A rollback has undone the loss and then timed out. Helm's deployed revision still has it,
    /// and the next upgrade may reuse that one's values, so the finding can open again.
    pub(super) is_rolled_back: bool,
    /// Only for a loss that a controller wrote.
    retries: Option<Retries>,
    /// How many revisions, and how many deployments, came before its revision.
    revision: u32,
    pub(super) deployment: u32,
    /// How many deployments have come since it last happened.
    kept_by: u32,
    chart: Digest,
    baseline_chart: Option<Digest>,
    #[serde(rename = "baseline_edition")]
    baseline_chart_with_defaults: Option<Digest>,
    /// Its own baseline, and those of the losses that were open when it began. A return to any of
    /// them resolves it.
    baselines: Vec<Baseline>,
    effects: Digest,
    /// The resources that a new chart removed.
    #[serde(default)]
    removed: Vec<Removed>,
    /// The resources that a critical loss created.
    #[serde(default)]
    pub(super) added: Vec<Removed>,
    keys: Vec<Outstanding>,
    /// The keys that are already repaired. A rollback may lose them again.
    put_right: Vec<Outstanding>,
    #[serde(default)]
    probes: Vec<Probe>,
    /// The indexes of the effects that a partial repair has put right.
    #[serde(default)]
    pub effects_put_right: Vec<usize>,
}

/// The state of a release before the loss of one finding.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Baseline {
    finding: String,
    state: Digest,
}

/// How a finding came to an end.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Repaired,
    Kept,
}

/// What the inspections found in a revision, computed once for all open findings.
pub(super) struct Inspected<'a> {
    now: &'a Revision,
    past: &'a Past,
    own_words: Words,
    reported: Vec<Reported<'a>>,
    restoration: Restoration<'a>,
}

/// What one inspection found in that revision.
struct Reported<'a> {
    kind: Kind,
    is_lasting: bool,
    is_critical: bool,
    paths: HashSet<&'a Path>,
    effects: Digest,
}

impl<'a> Inspected<'a> {
    pub(super) fn new(
        case: &Case<'a>,
        open: &[OpenFinding],
        reports: &'a [(Kind, bool, Report)],
    ) -> Self {
        let now = case.now;
        let reported = |&(kind, is_lasting, ref report): &'a (Kind, bool, Report)| Reported {
            kind,
            is_lasting,
            is_critical: report.severity == Severity::Critical,
            paths: report.detail.counted().map(|key| &key.path).collect(),
            effects: digest_of(&report.detail.effects),
        };
        let is_awaited =
            |(kind, ..): &&(Kind, bool, Report)| open.iter().any(|open| open.kind == *kind);
        let mut keys = Vec::new();
        let losses = open.iter().filter(|open| open.kind == Kind::ValuesLost);
        for loss in losses.filter(|loss| !loss.has_baseline_chart(now)) {
            keys.extend(&loss.keys);
            keys.extend(loss.put_right.iter().filter(|_| now.entry.is_rollback));
        }
        Self {
            now,
            past: case.past,
            own_words: own_words(now),
            reported: reports.iter().filter(is_awaited).map(reported).collect(),
            restoration: Restoration::new(case, &keys),
        }
    }
}

impl OpenFinding {
    pub(super) fn new(
        case: &Case,
        finding: &Finding,
        is_lasting: bool,
        earlier_baselines: &[Baseline],
    ) -> Self {
        let lost_from = case.baseline.filter(|_| finding.kind == Kind::ValuesLost);
        let is_chart_effect = finding.kind == Kind::ChartEffect;
        let effects = &finding.detail.effects_by_field;
        Self {
            id: finding.id.clone(),
            kind: finding.kind,
            is_lasting,
            is_critical: finding.severity == Severity::Critical,
            is_warning: finding.severity == Severity::Warning && finding.detail.harm.is_some(),
            is_declared: finding.acknowledgement.is_some(),
            is_rolled_back: false,
            retries: (finding.kind.is_loss() && case.now.entry.controller.is_some())
                .then(Retries::default),
            revision: case.past.revisions,
            deployment: case.past.deployments,
            kept_by: 0,
            chart: case.now.chart(),
            baseline_chart: case.baseline.map(|baseline| baseline.chart()),
            baseline_chart_with_defaults: case
                .baseline
                .map(|baseline| baseline.chart_with_defaults()),
            baselines: lost_from
                .map(|it| Baseline { finding: finding.id.clone(), state: it.state() })
                .map(|own| [earlier_baselines, &[own]].concat())
                .unwrap_or_default(),
            effects: digest_of(&finding.detail.effects),
            removed: if is_chart_effect { chart_effect::removed(case) } else { Vec::new() },
            added: match finding.severity {
                Severity::Critical => chart_effect::added(case),
                _ => Vec::new(),
            },
            keys: Outstanding::each(&finding.detail.counted().collect::<Vec<_>>(), case, lost_from),
            put_right: Vec::new(),
            probes: (case.baseline.filter(|_| !effects.is_empty()))
                .map(|baseline| probes::of(effects, &baseline.record, &case.now.record))
                .unwrap_or_default(),
            effects_put_right: Vec::new(),
        }
    }

    pub(super) fn is_condition(&self, kind: Kind) -> bool {
        self.is_lasting && self.kind == kind
    }

    /// The paths that it reports as unread. Each covers its whole subtree.
    pub(super) fn unread(&self) -> impl Iterator<Item = &Path> {
        let keys = if self.kind == Kind::UnreadKey { &self.keys[..] } else { &[] };
        keys.iter().map(|key| &key.path)
    }

    pub(super) fn is_undeclared_loss(&self) -> bool {
        self.kind.is_loss() && self.is_critical && !self.is_declared
    }

    /// Whether it is a critical loss that nobody has said was meant.
    pub(super) fn is_accident(&self, past: &Past) -> bool {
        self.is_undeclared_loss() && !past.is_meant(&self.id)
    }

    /// Whether this is a `chart-effect` finding, and `now` returns to the chart from before it.
    pub(super) fn is_left_by(&self, now: &Revision) -> bool {
        self.kind == Kind::ChartEffect && self.has_baseline_chart(now) && now.chart() != self.chart
    }

    /// Whether a failed or pending revision can change its state.
    pub(super) fn follows_failures(&self) -> bool {
        self.is_rolled_back || self.retries.is_some()
    }

    /// `None` until the controller has retried or rolled back.
    pub fn retries(&self) -> Option<Retries> {
        self.retries.filter(|retries| *retries != Retries::default())
    }

    /// What the auditor remembers of it once it is resolved.
    pub(super) fn as_repaired(&self) -> Option<Repaired> {
        let repaired = || Repaired { finding: self.id.clone(), since: self.revision };
        self.is_undeclared_loss().then(repaired)
    }

    /// The ids of the findings whose acknowledgement affects this one.
    pub(super) fn related(&self) -> impl Iterator<Item = &String> {
        self.baselines.iter().map(|baseline| &baseline.finding).chain([&self.id])
    }

    /// Worst first.
    pub fn outstanding(&self) -> &[Outstanding] {
        &self.keys
    }

    /// The outstanding keys that the current chart does not read.
    pub fn not_read(&self) -> Vec<NotRead> {
        let keys = self.keys.iter().filter(|key| !key.is_read);
        keys.map(|key| NotRead { path: key.path.clone(), moved_to: key.moved_to.clone() }).collect()
    }

    /// The keys that are supplied and ignored, with how the last chart that read them used them.
    pub(super) fn ignored(&self) -> impl Iterator<Item = (&Path, ChartUse)> {
        let ignored = self.keys.iter().filter(|key| key.outcome == Some(Outcome::Ignored));
        ignored.filter_map(|key| Some((&key.path, key.chart_use?)))
    }

    /// Updates the finding for a new revision, and returns how it ended, if it did.
    pub(super) fn update(&mut self, inspected: &Inspected) -> Option<Ending> {
        let entry = &inspected.now.entry;
        if self.outlasts_remediation(inspected) {
            return None;
        }
        if entry.was_deployed {
            self.is_rolled_back = false;
            return self.apply(inspected);
        }
        if !entry.is_applied() && !self.is_rolled_back {
            return None;
        }
        // Later revisions are still compared with the deployed one, so this works on a copy.
        let is_undone = self.clone().apply(inspected) == Some(Ending::Repaired);
        let was_never_deployed = self.deployment == inspected.past.deployments;
        self.is_rolled_back = is_undone && !was_never_deployed;
        (is_undone && was_never_deployed).then_some(Ending::Repaired)
    }

    /// Counts a controller's retry, and returns true if the revision is the controller's own
    /// rollback. That does not correct the controller's source, so the finding stays open.
    fn outlasts_remediation(&mut self, inspected: &Inspected) -> bool {
        let entry = &inspected.now.entry;
        let Some(Retries { count, is_remediated }) = self.retries else { return false };
        let awaits_retry = is_remediated || self.deployment == inspected.past.deployments;
        if !awaits_retry && !entry.is_remediation {
            return false;
        }
        let is_undone = self.clone().apply(inspected) == Some(Ending::Repaired);
        if entry.is_remediation && is_undone {
            let is_remediated = is_remediated || entry.is_applied();
            (self.retries, self.kept_by) = (Some(Retries { count, is_remediated }), 0);
        } else if !is_undone {
            let count = count + u32::from(entry.controller.is_some() && !entry.is_remediation);
            self.retries = Some(Retries { count, is_remediated: false });
        }
        entry.is_remediation && is_undone
    }

    /// Drops the keys that the revision puts right, given what it was found to do.
    fn apply(&mut self, inspected: &Inspected) -> Option<Ending> {
        let Inspected { now, past, .. } = inspected;
        let is_returned_to = |it: &Baseline| {
            it.state == now.state() && (it.finding == self.id || !past.is_meant(&it.finding))
        };
        let is_back_at_a_baseline = self.baselines.iter().any(is_returned_to);
        let is_alike =
            |report: &&Reported| report.kind == self.kind && report.is_lasting == self.is_lasting;
        let report = inspected.reported.iter().find(is_alike);
        self.kept_by += 1;
        let keys_before = self.keys.len();

        let is_repaired = match self.kind {
            _ if self.is_lasting => report.is_none_or(|report| self.retain_reported(report)),
            Kind::ValuesLost if is_back_at_a_baseline => true,
            Kind::ValuesLost => {
                self.update_loss(inspected, report.filter(|report| report.is_critical));
                self.keys.is_empty()
            }
            Kind::ChartEffect => {
                if report.is_some_and(|report| report.effects == self.effects) {
                    self.kept_by = 0;
                }
                match self.removed.is_empty() {
                    true => self.is_left_by(now),
                    false => chart_effect::are_back(&self.removed, now),
                }
            }
            _ => {
                self.keys.retain(|key| now.chart() == self.chart && key.is_unchanged_in(now));
                self.keys.is_empty()
            }
        };
        if is_repaired {
            return Some(Ending::Repaired);
        }
        // Check the effects again only after a repair, since a further accident also changes
        // fields.
        if self.kind != Kind::ValuesLost || self.keys.len() != keys_before || now.entry.is_rollback
        {
            self.effects_put_right = probes::put_right(&self.probes, &now.record);
        }
        let is_serious = self.is_critical || (self.is_warning && !self.is_declared);
        (self.kind.is_loss() && !is_serious && self.kept_by >= KEPT_AFTER).then_some(Ending::Kept)
    }

    /// `accident` is the revision's own loss, if that pages.
    fn update_loss(&mut self, inspected: &Inspected, accident: Option<&Reported>) {
        let Inspected { now, own_words, restoration, .. } = inspected;
        let has_baseline_chart = self.has_baseline_chart(now);
        // If one value names another environment, the others probably came from the same wrong
        // file.
        let is_foreign = self.keys.iter().any(|key| key.turns_foreign_in(now, own_words));
        for key in &mut self.keys {
            if is_foreign || accident.is_some_and(|accident| accident.paths.contains(&key.path)) {
                key.note_further_loss(now);
            }
        }
        if now.entry.is_rollback {
            self.keys.extend(self.put_right.extract_if(.., |key| key.is_unchanged_in(now)));
        }
        self.put_right.extend(self.keys.extract_if(.., |key| {
            if !has_baseline_chart {
                return restoration.restores(key);
            }
            key.is_read = true;
            key.is_set_in(now)
        }));
    }

    /// Whether `now` has the baseline's chart. Losing a subchart's switch changes the defaults too,
    /// so they are compared only if a key is ignored, which a new subchart version may cause.
    fn has_baseline_chart(&self, now: &Revision) -> bool {
        match self.ignored().next() {
            Some(_) => self.baseline_chart_with_defaults == Some(now.chart_with_defaults()),
            None => self.baseline_chart == Some(now.chart()),
        }
    }

    /// Keeps the keys that are still reported, and says whether the last of them went.
    fn retain_reported(&mut self, report: &Reported) -> bool {
        let had_keys = !self.keys.is_empty();
        self.keys.retain(|key| report.paths.contains(&key.path));
        had_keys && self.keys.is_empty()
    }
}

/// The baselines of the open accidents, oldest first.
pub(super) fn baselines(open: &[OpenFinding], past: &Past) -> Vec<Baseline> {
    let mut seen = HashSet::new();
    let all = open.iter().filter(|open| open.is_accident(past)).flat_map(|open| &open.baselines);
    all.filter(|it| seen.insert(it.state)).take(BASELINES_KEPT).cloned().collect()
}

/// Takes from `report` what an open finding already covers, and says whether anything is left.
pub(super) fn is_news(
    open: &[OpenFinding],
    kind: Kind,
    is_lasting: bool,
    report: &mut Report,
    most_attempts: usize,
) -> bool {
    let alike = open.iter().filter(|open| (open.kind, open.is_lasting) == (kind, is_lasting));
    let alike: Vec<_> = alike.filter(|open| !open.is_rolled_back).collect();
    let (is_critical, is_warning) =
        (report.severity == Severity::Critical, report.severity == Severity::Warning);
    let is_as_severe =
        |open: &OpenFinding| (open.is_critical, open.is_warning) == (is_critical, is_warning);
    if kind == Kind::ChartEffect {
        let effects = digest_of(&report.detail.effects);
        let attempts = alike.iter().filter(|open| open.effects == effects && is_as_severe(open));
        return attempts.count() < if is_critical { most_attempts } else { 1 };
    }
    let keys = &mut report.detail.keys;
    if !is_lasting {
        let paths = || keys.iter().filter(|key| key.counts()).map(|key| &key.path);
        let attempts =
            alike.iter().filter(|open| open.keys.iter().map(|key| &key.path).eq(paths()));
        // Findings of another severity are not counted, so that warnings cannot suppress a page.
        return attempts.filter(|open| is_as_severe(open)).count() < most_attempts;
    }
    let covered: HashSet<_> =
        alike.iter().flat_map(|open| &open.keys).map(|key| &key.path).collect();
    keys.retain(|key| !covered.contains(&key.path));
    alike.is_empty() || !keys.is_empty()
}
