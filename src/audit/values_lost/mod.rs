//! Overrides that a revision lost: which they are, what that did, and whether it looks like an accident.

mod effects;
mod evidence;
mod losses;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashMap;

use self::losses::Losses;
use super::{Case, Detail, Key, Outcome, Report, Revision};
use crate::seal::holds_credential;
use crate::text::count;
use crate::values::leaves;

/// A values file rarely has so few. Stricter than the evidence's size of a `--set`, since this leaves keys out of a finding.
const MOST_TYPED: usize = 3;

/// Parts of a path that mark the values whose loss tends to hurt most, worst first.
const VITAL_WORDS: [&str; 9] =
    ["persist", "volume", "storage", "replica", "autoscal", "ingress", "resources", "image", "env"];

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let (now, baseline) = (case.now, case.baseline?);
    let losses = Losses::between(baseline, now, case.policy)?;
    let effects = effects::between(&baseline.record, &now.record);
    let (severity, reasons) = evidence::weigh(case, baseline, &losses, &effects);

    let summary = summarize(baseline, now, &losses);
    // What someone typed by hand is the change that they meant, and no casualty of it.
    let supplied = leaves(&now.record.supplied).len();
    let was_typed = supplied <= MOST_TYPED && supplied == losses.replaced.len() + losses.added.len();
    let mut keys = losses.lost;
    sort_worst_first(&mut keys, baseline);
    keys.extend(losses.replaced.into_iter().filter(|_| !was_typed));
    // The advice depends on what the cluster still has, so it is given when someone asks.
    let detail = Detail { summary, reasons, effects: effects::describe(effects), advice: String::new(), keys };
    Some(Report { severity, detail })
}

fn summarize(baseline: &Revision, now: &Revision, losses: &Losses) -> String {
    let fell_back = match losses.lost.iter().filter(|key| key.outcome == Some(Outcome::Default)).count() {
        0 => String::new(),
        1 => "; 1 fell back to a chart default".to_owned(),
        many => format!("; {many} fell back to chart defaults"),
    };
    format!(
        "Revision {} lost {} of the {} that revision {} overrode{fell_back}.",
        now.record.revision,
        losses.lost.len(),
        count(losses.overridden, "value"),
        baseline.record.revision,
    )
}

/// Keeps the keys of one top-level section together, and ranks a section by its worst key and then by its size.
fn sort_worst_first(keys: &mut [Key], baseline: &Revision) {
    let harm = |key: &Key| {
        let path = key.path.to_string().to_lowercase();
        let vital = VITAL_WORDS.iter().position(|word| path.contains(word)).unwrap_or(VITAL_WORDS.len());
        if holds_credential(&baseline.record, &key.path, &key.before) { 0 } else { 1 + vital }
    };
    let mut sections = HashMap::new();
    for key in keys.iter() {
        let (worst, size) = sections.entry(key.path.prefix(1)).or_insert((usize::MAX, Reverse(0)));
        *worst = harm(key).min(*worst);
        size.0 += 1;
    }
    keys.sort_by_cached_key(|key| (sections[&key.path.prefix(1)], key.path.clone()));
}
