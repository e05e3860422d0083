//! Findings that were declared as intended before they were made.

use jiff::Timestamp;

use super::{Acknowledgement, Acknowledger, Case, Kind, Report, Revision};
use crate::policy::ReleasePolicy;
use crate::values::{Path, Value};

/// Set with `helm upgrade --labels logbook-intended=CHG-1042`, or supplied as a value by what
/// cannot set labels.
pub const INTENT_LABEL: &str = "logbook-intended";

/// Acknowledges a report whose keys the policy all ignores, or a loss that the revision's label
/// declares.
pub(super) fn acknowledge(case: &Case, kind: Kind, report: &mut Report) -> Option<Acknowledgement> {
    let at = case.now.record.last_deployed;
    let keys = &mut report.detail.keys;
    let paths = keys.iter().filter(|key| key.counts()).map(|key| &key.path);
    if let Some(acknowledgement) = acknowledgement_by_policy(case.policy, kind, paths, at) {
        return Some(acknowledgement);
    }
    keys.retain(|key| case.policy.ignores(&key.path).is_none());

    let intent = case.now.intents().find(|intent| kind.is_loss() && is_fresh(case, intent))?;
    Some(Acknowledgement {
        by: Acknowledger::Label,
        reason: format!("{INTENT_LABEL}={intent}"),
        at,
        user: None,
        until: None,
    })
}

/// For a finding about `paths`, if a rule names its kind or each of those.
pub fn acknowledgement_by_policy<'a>(
    policy: &ReleasePolicy,
    kind: Kind,
    paths: impl Iterator<Item = &'a Path>,
    at: Timestamp,
) -> Option<Acknowledgement> {
    let reasons: Option<Vec<_>> = paths.map(|path| policy.ignores(path)).collect();
    let reason = match policy.disables(kind) {
        true => format!("the policy file disables {kind}"),
        false => reasons?.first()?.to_string(),
    };
    Some(Acknowledgement { by: Acknowledger::Policy, reason, at, user: None, until: None })
}

/// Whether the label's value declares this revision. Helm copies labels to later revisions and from
/// a rollback's target, so a value that was seen before counts only on a retry.
fn is_fresh(case: &Case, intent: &str) -> bool {
    case.past.intents.get(intent).is_none_or(|state| *state == case.now.state())
}

/// Where the declaration may be supplied as a value: under `global`, which most schemas leave open,
/// or at the top.
fn declarations() -> [Path; 2] {
    [Path::root().key("global").key(INTENT_LABEL), Path::root().key(INTENT_LABEL)]
}

/// Such a value is for helm-logbook, so it is neither an override nor a key that the chart fails to
/// read.
pub(super) fn is_declaration(path: &Path) -> bool {
    path.keys().next_back() == Some(INTENT_LABEL) && declarations().contains(path)
}

impl Revision {
    pub(super) fn intents(&self) -> impl Iterator<Item = String> {
        let text = |value: &Value| {
            value.as_str().map(str::to_owned).or_else(|| Some(value.as_number()?.to_string()))
        };
        let supplied = declarations().map(|path| self.supplied(&path).and_then(text));
        self.entry
            .intent
            .clone()
            .into_iter()
            .chain(supplied.into_iter().flatten())
            .filter(|intent| !intent.is_empty())
    }
}
