//! How severe a loss is: by the policy, by what kind of revision it is, or else by its points.

use super::cause::Cause;
use super::evidence::Evidence;
use super::signs::{self, ScoredSign};
use crate::audit::{FindingKey, Harm, Severity};

pub struct Ruling {
    pub severity: Severity,
    pub cause: Cause,
    pub signs: Vec<ScoredSign>,
    /// The reasons that are listed before those of the signs.
    pub reasons: Vec<String>,
    pub returns_to: Vec<String>,
    /// Whether the policy pages for it, whatever anybody meant.
    pub is_demanded: bool,
}

impl Ruling {
    /// `pinned` are the keys whose change the policy pages for.
    pub fn on(evidence: &Evidence, pinned: &[FindingKey]) -> Self {
        let Evidence { case, now, baseline, losses, .. } = evidence;
        // A bare `helm rollback` goes one step back, and after a repair that step is the accident.
        let accidents = now.entry.is_rollback.then(|| case.past.accidents_returned_to(now));
        let mut ruling = if let Some((returns_to, reason)) = accidents.flatten() {
            Self {
                severity: Severity::Critical,
                returns_to,
                ..Self::meant(Cause::Rollback, reason)
            }
        } else if now.entry.is_rollback && !now.entry.is_revert {
            Self::meant(Cause::Rollback, Cause::Rollback.describe(evidence))
        } else if now.record.renders_as(&baseline.record) {
            Self::meant(Cause::Edit, "The rendered resources did not change.".into())
        } else {
            Self::by_points(evidence)
        };

        let lost = losses.all_lost().find(|key| case.policy.always_pages(&key.path));
        let demand = match (pinned.first(), lost) {
            (Some(key), _) => format!("The policy file pins {}.", key.path),
            (None, Some(key)) => format!("The policy file always pages for {}.", key.path),
            (None, None) => return ruling,
        };
        ruling.reasons.insert(usize::from(ruling.pages()), demand);
        Self { severity: Severity::Critical, is_demanded: true, ..ruling }
    }

    pub fn pages(&self) -> bool {
        self.severity == Severity::Critical
    }

    pub fn score(&self) -> i32 {
        self.signs.iter().map(|sign| sign.points).sum()
    }

    fn meant(cause: Cause, reason: String) -> Self {
        Self {
            severity: Severity::Info,
            cause,
            signs: Vec::new(),
            reasons: vec![reason],
            returns_to: Vec::new(),
            is_demanded: false,
        }
    }

    fn by_points(evidence: &Evidence) -> Self {
        let mut signs = signs::read(evidence);
        let score = signs.iter().map(|sign| sign.points).sum();
        let sensitivity = evidence.case.policy.sensitivity();
        let mut severity = signs::severity(score, sensitivity);
        // Data does not come back, so somebody should look however much it seems meant.
        if !evidence.lost.is_empty() && evidence.harm() == Harm::Data {
            severity = severity.max(Severity::Warning);
        }
        // A source of values that goes missing leaves the same record as `git revert`. A page, or
        // the guard's refusal, would get in the way of whoever is taking back a bad change.
        if evidence.now.entry.is_revert {
            severity = severity.min(Severity::Warning);
        }
        if severity == Severity::Info {
            signs.sort_by_key(|sign| sign.points > 0);
            let cause = if evidence.now.entry.is_revert { Cause::Rollback } else { Cause::Edit };
            return Self { signs, ..Self::meant(cause, cause.describe(evidence)) };
        }
        let cause = Cause::of(evidence, &signs);
        let mut reason = cause.describe(evidence);
        if severity == Severity::Warning {
            let pages_at = signs::pages_at(sensitivity);
            let points = format!(", with {score} of {pages_at} points");
            let points = if (1..pages_at).contains(&score) { &points } else { "" };
            reason = format!("It may be an accident{points}. {reason}");
        }
        Self { severity, signs, ..Self::meant(cause, reason) }
    }
}
