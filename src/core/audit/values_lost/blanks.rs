//! Supplied texts that gave way to nothing or to nonsense, as when a pipeline's variable is not set.

use std::collections::BTreeMap;

use super::nonsense;
use crate::audit::chart_use::SearchTerm;
use crate::audit::versions::{is_older, names_version};
use crate::audit::{FindingKey, Outcome, Revision};
use crate::text::enumerate;
use crate::values::{Change, Path, Value, edits_at, is_emptied, is_empty_text, leaves_where};

/// The keys that were blanked or garbled, also those that were not overrides.
pub fn between(baseline: &Revision, now: &Revision) -> BTreeMap<Path, FindingKey> {
    if baseline.supplied_digest == now.supplied_digest && now.in_chart.is_none() {
        return BTreeMap::new();
    }
    let may_be_blank =
        |value: &Value| value.is_null() || value.is_array() || is_empty_text(Some(value));
    let mut blanked = Vec::new();
    for (path, after) in leaves_where(&now.record.supplied, may_be_blank) {
        let Some(before) = baseline.supplied(&path).filter(|before| *before != after) else {
            continue;
        };
        let key = || FindingKey::lost(&path, baseline, now, Outcome::Blanked);
        if is_emptied(before, after) || (before.is_number() && is_empty_text(Some(after))) {
            blanked.push(key());
        } else if let Some(places) = emptied_within(&path, before, after) {
            blanked.push(key().noting(format!("Now empty: {places}.")));
        }
    }
    blanked.retain(|key| !is_back_at_default(key, baseline, now));
    drop_nulls_still_rendered(&mut blanked, baseline, now);
    let keys = garbled(baseline, now).into_iter().chain(blanked);
    keys.map(|key| (key.path.clone(), key)).collect()
}

fn garbled(baseline: &Revision, now: &Revision) -> Vec<FindingKey> {
    let key = |path: &Path| {
        let before = baseline.computed(path)?;
        let after = now.computed(path).filter(|after| *after != before)?;
        let note = edits_at(path, before, after).iter().find_map(|edit| {
            let what =
                nonsense::describe(&edit.path, [&edit.before, &edit.after], [baseline, now])?;
            Some(match edit.path == *path {
                true => format!("It is now {what}."),
                false => format!("{} is now {what}.", edit.path),
            })
        })?;
        Some(FindingKey::lost(path, baseline, now, Outcome::Garbled).noting(note))
    };
    now.overrides.iter().filter_map(key).collect()
}

/// The places in a list that were emptied, if it lost no entry.
fn emptied_within(path: &Path, before: &Value, after: &Value) -> Option<String> {
    before
        .as_array()
        .zip(after.as_array())
        .filter(|(before, after)| before.len() <= after.len())?;
    let mut changes = edits_at(path, before, after);
    changes.retain(|change| {
        change.change == Change::Changed && is_emptied(&change.before, &change.after)
    });
    (!changes.is_empty()).then(|| enumerate(changes.iter().map(|change| &change.path), 3))
}

/// Whether the blank is just the chart's default. That shows when an override is removed and the
/// chart's own `values.yaml` is among the files. An empty tag also asks for a new chart's own
/// version.
fn is_back_at_default(key: &FindingKey, baseline: &Revision, now: &Revision) -> bool {
    let follows_the_chart =
        names_version(&key.path) && is_older(baseline.chart_version(), now.chart_version());
    now.default(&key.path) == now.supplied(&key.path)
        && (follows_the_chart || now.supplies_the_defaults_file())
}

/// Newer Helms also write a null that comes with `--reuse-values` into the previous record, whose
/// manifest still has the value. Such a null is no loss.
fn drop_nulls_still_rendered(blanked: &mut Vec<FindingKey>, baseline: &Revision, now: &Revision) {
    let is_null = |key: &FindingKey| now.supplied(&key.path).is_some_and(Value::is_null);
    let terms: Vec<_> = blanked
        .iter()
        .map(|key| SearchTerm::of(&key.path, &key.before).filter(|_| is_null(key)))
        .collect();
    let [before, after] =
        [baseline, now].map(|revision| SearchTerm::count(&terms, &revision.record));
    let mut is_rendered =
        before.into_iter().zip(after).map(|(before, after)| before > 0 && after >= before);
    blanked.retain(|_| is_rendered.next() != Some(true));
}
