//! One fault is one finding: what a loss explains, no other kind reports again.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

use super::intent::is_declaration;
use super::{Case, Harm, Kind, OpenFinding, Outcome, Report};
use crate::values::Path;

pub(super) fn leave_to_the_loss(reports: &mut Vec<(Kind, bool, Report)>, case: &Case) {
    let losses = reports.iter().filter(|(kind, ..)| *kind == Kind::ValuesLost);
    let ignored = losses
        .clone()
        .flat_map(|(.., loss)| &loss.detail.keys)
        .filter(|key| key.outcome == Some(Outcome::Ignored));
    let newly_ignored: BTreeSet<_> = ignored.map(|key| key.path.clone()).collect();
    let explains_effects =
        |loss: &&Report| !newly_ignored.is_empty() || loss.detail.harm == Some(Harm::Data);
    let explained = losses.map(|(.., loss)| loss).find(explains_effects).map(|loss| loss.severity);
    // Supplying an ignored key again after it was dropped is a new mistake, and is still reported.
    let unread = LazyCell::new(|| -> HashSet<_> {
        case.open.iter().flat_map(OpenFinding::unread).collect()
    });
    let is_reported = |path: &Path| {
        (1..=path.segments().len()).any(|length| unread.contains(&path.prefix(length)))
    };
    let is_left_over = |path: &&Path| {
        case.baseline.is_some_and(|baseline| baseline.overrides.contains(path))
            && !is_reported(path)
    };
    let ignored: BTreeSet<_> =
        newly_ignored.iter().chain(case.past.ignored().filter(is_left_over)).cloned().collect();
    let holds_ignored =
        |path: &Path| ignored.range(path..).next().is_some_and(|next| next.starts_with(path));

    reports.retain_mut(|(kind, _, report)| match kind {
        Kind::ChartEffect => explained < Some(report.severity),
        // A key that the previous chart read is not misspelled.
        Kind::UnreadKey => {
            report
                .detail
                .keys
                .retain(|key| !holds_ignored(&key.path) && !is_declaration(&key.path));
            !report.detail.keys.is_empty()
        }
        _ => true,
    });
}
