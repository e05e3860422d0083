//! Signs in what changed, and in how much of it.

use std::cell::LazyCell;

use super::credential::Replacements;
use crate::audit::FindingKey;
use crate::audit::footing::Trace;
use crate::audit::values_lost::evidence::Evidence;
use crate::audit::versions::names_version;
use crate::mask::names_credential;
use crate::text::{count, enumerate};
use crate::values::{Value, count_leaves, is_blank, leaves};

/// The most values that a `--set` on one command line plausibly holds.
const SIZE_OF_A_SET: usize = 6;

/// Helm keeps none of the earlier values once any is given.
pub fn hand_set(evidence: &Evidence) -> Option<String> {
    let Evidence { now, losses, .. } = evidence;
    let dropped = losses.lost.iter().filter(|key| now.supplied(&key.path).is_none()).count();
    let supplied = (dropped > 0).then(|| count_leaves(&now.record.supplied))?;
    // The same tag may well be typed again.
    let keeps_nothing = evidence.survivors().all(|path| dropped >= 2 && names_version(path));
    (supplied <= SIZE_OF_A_SET && keeps_nothing && losses.moved == 0).then(|| {
        format!(
            "None of the earlier settings was kept, and {} would fit a `--set`.",
            count(supplied, "value")
        )
    })
}

pub fn blanked(evidence: &Evidence) -> Option<String> {
    let Evidence { now, losses, .. } = evidence;
    // Typing out the empty default is meant where the feature is switched off, or a Secret now has
    // the value.
    let replacements = LazyCell::new(|| Replacements::in_revision(evidence));
    let is_meant = |key: &&FindingKey| {
        let gives_way =
            || names_credential(&key.path) && replacements.has_reference_beside(&key.path);
        let is_filled_in = names_credential(&key.path) || names_version(&key.path);
        // That is what null is for.
        let deletes_a_default =
            now.supplied(&key.path) == Some(&Value::Null) && !is_blank(now.default(&key.path));
        (deletes_a_default && !is_filled_in)
            || evidence.is_in_retired_feature(&key.path)
            || refers_to_retired_feature(key, evidence)
            || (now.default(&key.path) == now.supplied(&key.path) && gives_way())
    };
    let blanked =
        enumerate(losses.blanked.iter().filter(|key| !is_meant(key)).map(|key| &key.path), 3);
    (!blanked.is_empty()).then(|| format!("An empty text took the place of {blanked}."))
}

/// As a public URL does to the host of an ingress that goes.
fn refers_to_retired_feature(key: &FindingKey, evidence: &Evidence) -> bool {
    let is_the_one_key_elsewhere = evidence.is_one_decision && evidence.losses.blanked.len() == 1;
    let Some(text) = key.before.as_str().filter(|_| is_the_one_key_elsewhere) else { return false };
    let mut traces = evidence.lost.iter().filter_map(|lost| Trace::of(&lost.path, &lost.before));
    traces.any(|trace| matches!(trace, Trace::Text(name) if text.contains(&name)))
}

pub fn slipped(evidence: &Evidence) -> Option<String> {
    let slipped = &evidence.losses.slipped;
    (!slipped.is_empty()).then(|| {
        format!(
            "The same values moved by one level, from {}.",
            enumerate(slipped.iter().map(|key| &key.path), 3)
        )
    })
}

pub fn little_left(evidence: &Evidence) -> Option<String> {
    let Evidence { now, lost, .. } = evidence;
    if lost.is_empty() || now.overrides.len() > SIZE_OF_A_SET || evidence.is_one_decision {
        return None;
    }
    let sections = evidence.sections(&now.overrides);
    let is_apart = sections.len() <= 1
        && sections.is_disjoint(&evidence.sections(lost.iter().map(|key| &key.path)));
    // Typing out one default is a decision, however little it leaves.
    let is_typed_out = evidence.restated() == lost.len()
        && (lost.len() == 1 || now.source.is_reused)
        && !now.supplies_the_defaults_file();
    ((is_apart || now.overrides.len() < lost.len()) && !is_typed_out)
        .then(|| format!("Little is left: {}.", count(now.overrides.len(), "override")))
}

/// The percentage of the overrides that changed, if any was lost.
fn share(evidence: &Evidence) -> Option<usize> {
    let is_many =
        !evidence.lost.is_empty() && evidence.changed.len() >= 2 && !evidence.is_one_decision;
    is_many.then(|| evidence.changed.len() * 100 / evidence.losses.overridden.max(1))
}

pub fn quarter_changed(evidence: &Evidence) -> Option<String> {
    let share = share(evidence)
        .filter(|&share| share >= 50 || (share >= 25 && evidence.changed.len() >= 3))?;
    Some(format!("{share}% of the overrides went or changed at once."))
}

pub fn half_changed(evidence: &Evidence) -> Option<String> {
    share(evidence)
        .filter(|&share| share >= 50)
        .map(|_| "At most half of the overrides are as they were.".into())
}

pub fn switch_off(evidence: &Evidence) -> Option<String> {
    let key = evidence.changed.iter().find(|key| key.before == true)?;
    let is_among_others = evidence.changed.len() >= 2 && !evidence.is_one_decision;
    (is_among_others || evidence.lost_a_subchart)
        .then(|| format!("The switch {} is no longer on.", key.path))
}

/// What another file does when it wins over the right one.
pub fn defaults_supplied(evidence: &Evidence) -> Option<String> {
    let restated = evidence.restated();
    (restated > 0 && evidence.changed.len() >= 2 && !evidence.is_one_decision)
        .then(|| format!("The chart's own default was supplied for {}.", count(restated, "key")))
}

/// The same files in another order supply the same keys.
pub fn same_keys(evidence: &Evidence) -> Option<String> {
    if evidence.changed.len() < 2 || evidence.is_one_decision {
        return None;
    }
    let [before, after] =
        [evidence.baseline, evidence.now].map(|revision| leaves(&revision.record.supplied));
    let is_same = before.iter().map(|(path, _)| path).eq(after.iter().map(|(path, _)| path));
    is_same.then(|| "The very same keys are supplied, with other values.".into())
}
