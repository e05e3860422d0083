//! Values that are still supplied, and that the new chart no longer reads.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::losses::Losses;
use super::moves::Moves;
use crate::audit::chart_use::{ChartUse, Reach, SearchTerm};
use crate::audit::versions::names_version;
use crate::audit::{Case, FindingKey, Outcome, Revision};
use crate::values::{Path, edits, same_or_absent};

pub struct Ignored {
    pub key: FindingKey,
    /// It was in the baseline's resources, and occurs less often in the new ones.
    pub left_the_manifest: bool,
    /// It is a text that would have shown in the baseline's resources and did not, as when its
    /// feature is off.
    pub was_idle: bool,
}

/// In path order.
pub fn between(
    baseline: &Revision,
    case: &Case,
    losses: &Losses,
    moves: &mut Moves,
) -> Vec<Ignored> {
    let now = case.now;
    if baseline.has_chart_of(now) {
        return Vec::new();
    }
    let reported: HashSet<_> = losses.all_lost().map(|key| &key.path).collect();
    let edited = LazyCell::new(|| edited_sections(baseline, now));
    let is_switched_off = |path: &Path| {
        baseline.is_in_subchart(path)
            && !now.is_in_subchart(path)
            && edited.contains(&path.prefix(1))
    };
    let is_candidate = |path: &&Path| {
        let is_still_supplied = now.supplied(path).is_some_and(|value| !value.is_null());
        is_still_supplied
            && !case.past.ignores(path)
            && !reported.contains(path)
            && !is_switched_off(path)
    };
    let paths: Vec<_> = baseline.overrides.iter().filter(is_candidate).collect();
    if paths.is_empty() {
        return Vec::new();
    }
    let paths = ChartUse::at_risk(baseline, now, &paths);
    let chart_uses = ChartUse::of(baseline, &paths).into_iter().zip(ChartUse::of(now, &paths));

    let mut ignored = Vec::new();
    for (path, (before, after)) in paths.iter().zip(chart_uses) {
        let is_unchanged = same_or_absent(baseline.computed(path), now.computed(path));
        // The user's own edit may have switched off what used it.
        let has_vanished =
            is_unchanged && before.has_vanished_in(after) && !edited.contains(&path.prefix(1));
        if !before.is_dropped_in(after) && !has_vanished {
            continue;
        }
        let key =
            FindingKey::lost(path, baseline, now, Outcome::Ignored).noting(describe(before, after));
        if moves.take_destination(&key).is_none() {
            let is_text = key.before.is_string()
                && matches!(SearchTerm::of(path, &key.before), Some(SearchTerm::Text(_)));
            let left_the_manifest = after.occurrences < before.occurrences || after.is_overruled;
            ignored.push(Ignored {
                key,
                left_the_manifest,
                was_idle: is_text && before.occurrences == 0,
            });
        }
    }
    ignored
}

/// The top-level keys under which something other than a version was edited.
pub fn edited_sections(baseline: &Revision, now: &Revision) -> HashSet<Path> {
    let edits = edits(&baseline.record.supplied, &now.record.supplied);
    edits.iter().filter(|edit| !names_version(&edit.path)).map(|edit| edit.path.prefix(1)).collect()
}

fn describe(before: ChartUse, after: ChartUse) -> &'static str {
    if after.is_overruled {
        "The subchart that it switched off now runs."
    } else if after.reach == Reach::Unread {
        "No template of the new chart reads it."
    } else if before.has_vanished_in(after) {
        "It stood in the rendered resources, and no longer does."
    } else if before.is_declared {
        "It left the chart's defaults, and no stored template names it."
    } else {
        "The old templates named it, and the new ones do not."
    }
}
