//! Findings that were declared as intended before they were made.

use super::{Acknowledgement, Acknowledger, Case, Key, Kind, Report};

/// Set with `helm upgrade --labels logbook-intended=CHG-1042`.
pub const INTENT_LABEL: &str = "logbook-intended";

/// Acknowledges a report whose keys the policy all ignores, or a loss that the revision's label declares.
pub(super) fn acknowledge(case: &Case, kind: Kind, report: &mut Report) -> Option<Acknowledgement> {
    let at = case.now.record.last_deployed;
    let ignored = |key: &Key| case.policy.ignores(&key.path);
    let keys = &mut report.detail.keys;
    let reasons: Option<Vec<_>> = keys.iter().filter(|key| key.counts()).map(ignored).collect();
    if let Some(reason) = reasons.as_ref().and_then(|reasons| reasons.first()) {
        return Some(Acknowledgement { by: Acknowledger::Policy, reason: (*reason).to_owned(), at });
    }
    keys.retain(|key| ignored(key).is_none());

    let intent = case.now.entry.intent.as_ref().filter(|intent| kind == Kind::ValuesLost && is_fresh(case, intent))?;
    Some(Acknowledgement { by: Acknowledger::Label, reason: format!("{INTENT_LABEL}={intent}"), at })
}

/// Helm copies labels to later revisions and back from a rollback's target, so a known value counts only on a retry.
fn is_fresh(case: &Case, intent: &str) -> bool {
    case.past.first_supplied_with(intent).is_none_or(|supplied| supplied == case.now.supplied_digest)
}
