//! The paths that the policy pins, whose every change pages.

use std::collections::BTreeSet;

use super::losses::{Repairs, fate};
use crate::audit::{Case, FindingKey, Outcome, Revision};
use crate::values::{is_empty_map, leaves, same_or_absent};

/// The pinned leaves whose computed value changed, other than back to what an open finding says
/// that it was.
pub fn changes(baseline: &Revision, case: &Case, repairs: &Repairs) -> Vec<FindingKey> {
    if !case.policy.pins_any() {
        return Vec::new();
    }
    let now = case.now;
    let all = [baseline, now].into_iter().flat_map(|revision| leaves(&revision.computed));
    let paths: BTreeSet<_> =
        all.filter(|(_, value)| !is_empty_map(value)).map(|(path, _)| path).collect();
    let changed =
        paths.iter().filter(|path| !same_or_absent(baseline.computed(path), now.computed(path)));
    let keys = changed.filter(|path| case.policy.pins(path)).filter_map(|path| {
        let key = fate(baseline, now, path)?;
        let is_charts_doing = baseline.supplied(path).is_none() && now.supplied(path).is_none();
        let key = if is_charts_doing && !baseline.overrides.contains(path) {
            key.noting("The chart's default changed.")
        } else {
            key
        };
        Some(FindingKey { accidental: key.outcome == Some(Outcome::Replaced), ..key })
    });
    keys.filter(|key| !repairs.restore(&key.path)).collect()
}
