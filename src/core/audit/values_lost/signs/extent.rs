//! Signs in what changed, and in how much of it.

use std::cell::LazyCell;

use super::{Replacements, Strength};
use crate::audit::chart_use::SearchTerm;
use crate::audit::values_lost::evidence::Evidence;
use crate::audit::versions::names_version;
use crate::audit::{FindingKey, Harm, Outcome};
use crate::mask::names_credential;
use crate::text::{count, enumerate};
use crate::values::{Value, count_leaves, is_blank};

/// The most values that a `--set` on one command line plausibly holds.
const SIZE_OF_A_SET: usize = 6;

/// Helm keeps none of the earlier values once any is given.
pub fn hand_set(evidence: &Evidence) -> Strength {
    let Evidence { baseline, now, losses, .. } = evidence;
    let is_dropped = |path| now.supplied(path).is_none() && !baseline.is_guessed_override(path);
    let dropped = losses.lost.iter().filter(|key| is_dropped(&key.path)).count();
    let supplied = (dropped > 0).then(|| count_leaves(&now.record.supplied))?;
    // The same tag may well be typed again.
    let keeps_nothing = evidence.survivors().all(|path| dropped >= 2 && names_version(path));
    (supplied <= SIZE_OF_A_SET && keeps_nothing && losses.moved == 0).then(|| {
        let how_few = match now.entry.controller {
            Some(_) => String::new(),
            None => format!(", and {} would fit a `--set`", count(supplied, "value")),
        };
        (1, format!("None of the earlier settings was kept{how_few}."))
    })
}

/// A whole file of Flux's `valuesFiles` went.
pub fn values_file(evidence: &Evidence) -> Strength {
    evidence.now.in_chart.as_ref().filter(|it| it.loses_file)?;
    let sections = evidence.sections(evidence.lost.iter().map(|key| &key.path));
    sections.first()?;
    let strength = if sections.len() >= 3 || evidence.harm() >= Harm::Capacity { 2 } else { 1 };
    let sections = enumerate(sections, 4);
    Some((strength, format!("One of Flux's `valuesFiles` seems to be gone: {sections} fell back.")))
}

pub fn blanked(evidence: &Evidence) -> Strength {
    let Evidence { now, losses, .. } = evidence;
    let garbled = losses.blanked.iter().filter(|key| key.outcome == Some(Outcome::Garbled));
    let garbled = enumerate(garbled.map(|key| &key.path), 3);
    if !garbled.is_empty() {
        return Some((2, format!("A text that nobody would mean took the place of {garbled}.")));
    }
    // Typing out the empty default is meant where the feature is switched off, or a Secret now has
    // the value.
    let replacements = LazyCell::new(|| Replacements::among(losses, now));
    let is_meant = |key: &&FindingKey| {
        let gives_way =
            || names_credential(&key.path) && replacements.has_reference_beside(&key.path);
        let is_filled_in = names_credential(&key.path) || names_version(&key.path);
        // Deleting a default is the intended use of null.
        let deletes_a_default =
            now.supplied(&key.path) == Some(&Value::Null) && !is_blank(now.default(&key.path));
        (deletes_a_default && !is_filled_in)
            || evidence.is_in_retired_feature(&key.path)
            || refers_to_retired_feature(key, evidence)
            || (now.default(&key.path) == now.supplied(&key.path) && gives_way())
    };
    let blanked: Vec<_> = losses.blanked.iter().filter(|key| !is_meant(key)).collect();
    let paths = enumerate(blanked.iter().map(|key| &key.path), 3);
    let strength = if blanked.iter().all(|key| evidence.is_often_edited(key)) { 1 } else { 2 };
    (!blanked.is_empty()).then(|| (strength, format!("An empty text took the place of {paths}.")))
}

/// Whether a blanked text referred to a feature that was removed, as a public URL does to the host
/// of an Ingress.
fn refers_to_retired_feature(key: &FindingKey, evidence: &Evidence) -> bool {
    let Evidence { losses, is_one_decision, .. } = evidence;
    let is_the_one_key_elsewhere = *is_one_decision && losses.blanked.len() == 1;
    let Some(text) = key.before.as_str().filter(|_| is_the_one_key_elsewhere) else { return false };
    let mut terms = losses.lost.iter().filter_map(|lost| SearchTerm::of(&lost.path, &lost.before));
    terms.any(|term| matches!(term, SearchTerm::Text(name) if text.contains(&name)))
}

pub fn slipped(evidence: &Evidence) -> Strength {
    let paths = enumerate(evidence.losses.slipped.iter().map(|key| &key.path), 3);
    (!paths.is_empty())
        .then(|| (1, format!("The values of {paths} stand where the chart does not look.")))
}

/// Teams do harm on purpose too, so it counts in full only where nothing shows a purpose: values
/// went, and no setting came or changed.
pub fn harm(evidence: &Evidence) -> Strength {
    let Evidence { now, lost, losses, .. } = evidence;
    let is_only_dropped = lost.iter().all(|key| now.supplied(&key.path).is_none())
        && losses
            .added
            .iter()
            .chain(losses.replaced.iter().map(|key| &key.path))
            .all(names_version);
    let (strength, what) = match (lost.first().map(|_| evidence.harm())?, is_only_dropped) {
        (Harm::Data, false) => return Some((1, "Data went with the values.".into())),
        (Harm::Data, true) => (3, "data"),
        // An entry of a list is a setting together with its use.
        (Harm::Access, true) if lost.iter().any(|key| !key.before.is_array()) => (2, "a safeguard"),
        (Harm::Service, true) => (1, "a service"),
        (Harm::Capacity, true) => (1, "capacity"),
        _ => return None,
    };
    Some((strength, format!("Values were only dropped, and {what} went with them.")))
}

pub fn extent(evidence: &Evidence) -> Strength {
    let Evidence { now, lost, changed, losses, .. } = evidence;
    if lost.is_empty() || evidence.is_one_decision {
        return None;
    }
    if leaves_little(evidence) {
        return Some((2, format!("Little is left: {}.", count(now.overrides.len(), "override"))));
    }
    let share = changed.len() * 100 / losses.overridden.max(1);
    let is_much = (share >= 50 && changed.len() >= 2) || (share >= 25 && changed.len() >= 3);
    is_much.then(|| (1, format!("{share}% of the overrides went or changed at once.")))
}

pub fn leaves_little(evidence: &Evidence) -> bool {
    let Evidence { now, lost, .. } = evidence;
    if lost.is_empty() || now.overrides.len() > SIZE_OF_A_SET {
        return false;
    }
    let sections = evidence.sections(&now.overrides);
    let is_apart = sections.len() <= 1
        && sections.is_disjoint(&evidence.sections(lost.iter().map(|key| &key.path)));
    // Typing out one default is a decision, however little it leaves.
    let is_typed_out = evidence.restated() == lost.len()
        && (lost.len() == 1 || now.source.is_reused)
        && !now.supplies_the_defaults_file();
    (is_apart || now.overrides.len() < lost.len()) && !is_typed_out
}

/// Switches went off or defaults were supplied, as when the wrong file wins.
pub fn back_to_defaults(evidence: &Evidence) -> Strength {
    let is_among_others = evidence.changed.len() >= 2 && !evidence.is_one_decision;
    let switch = evidence.changed.iter().find(|key| key.before == true);
    if let Some(key) = switch.filter(|_| is_among_others || evidence.lost_a_subchart) {
        return Some((1, format!("The switch {} is no longer on.", key.path)));
    }
    let restated = count(evidence.restated(), "key");
    (is_among_others && evidence.restated() > 0)
        .then(|| (1, format!("The chart's own default was supplied for {restated}.")))
}
