//! Values that stopped being in force: which they are, what that did, and whether it looks like an
//! accident.

mod blanks;
mod cause;
mod evidence;
mod ignored;
mod losses;
mod moves;
mod nonsense;
mod pinned;
mod ruling;
mod signs;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

pub use self::cause::Cause;
use self::evidence::Evidence;
pub(super) use self::evidence::amount;
use self::losses::{Losses, Repairs};
pub(super) use self::moves::is_telling;
pub(super) use self::nonsense::placeholders;
use self::ruling::Ruling;
use self::signs::{CredentialFinder, ScoredSign, brings_foreign_name};
use super::past::change_digest;
use super::versions::{is_older_value, names_version};
use super::{Case, Detail, FindingKey, Outcome, Report, Revision, Severity, Sign, effects};
use crate::release::{Record, digest_of};
use crate::text::{count, enumerate};
use crate::values::{Value, count_leaves};

/// Up to this many supplied values are taken as typed by hand. It is stricter than `SIZE_OF_A_SET`,
/// since it drops keys from a finding.
const MOST_TYPED: usize = 3;

const MOST_REASONS: usize = 3;

/// Parts of a path that mark the values whose loss tends to hurt most, worst first.
const VITAL_WORDS: [&str; 9] =
    ["persist", "volume", "storage", "replica", "autoscal", "ingress", "resources", "image", "env"];

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let (now, baseline) = (case.now, case.baseline?);
    let repairs = Repairs::of(case);
    let losses = Losses::between(baseline, case, &repairs);
    let pinned = pinned::changes(baseline, case, &repairs);
    let has_losses = losses.all_lost().next().is_some();
    if !has_losses && losses.replaced.is_empty() && losses.added.is_empty() && pinned.is_empty() {
        return None;
    }
    let evidence = Evidence::gather(case, baseline, &losses, &repairs);
    let mut ruling = Ruling::on(&evidence, &pinned);
    log(now, &ruling);
    // An ordinary change of values is no finding at all.
    if !has_losses && ruling.severity == Severity::Info {
        return None;
    }
    let keys = keys(&evidence, &ruling, pinned);
    keys.iter().find(|key| key.counts())?;
    let change = || change_digest(now, &keys, Some(ruling.cause));
    if ruling.severity > Severity::Info
        && !ruling.is_demanded
        && let Some(earlier) = case.past.meant_before(change(), evidence.harm())
    {
        ruling.severity = Severity::Info;
        ruling.reasons = vec![format!("Revision {earlier} did the same, and that was meant.")];
    }

    let gap = now.entry.follows_gap.then(|| {
        let baseline = baseline.record.revision;
        format!("Revisions after {baseline} are not on record, so the loss may have happened in one of them.")
    });
    let sentences = ruling.signs.iter().map(|sign| sign.sentence.clone());
    let mut reasons: Vec<_> = ruling.reasons.iter().cloned().chain(sentences).collect();
    reasons.truncate(MOST_REASONS - gap.iter().len());
    reasons.extend(gap);
    let sign = |seen: &ScoredSign| Sign { name: seen.name.to_string(), points: seen.points };
    let effects = effects::of_loss(evidence.effects(), &keys);
    Some(Report {
        severity: ruling.severity,
        // The advice depends on what the cluster still has, so it is given when someone asks.
        detail: Detail {
            summary: summarize(&evidence, &keys),
            harm: Some(evidence.harm()),
            score: Some(ruling.score()),
            nearly_paged: ruling.severity == Severity::Warning,
            cause: Some(ruling.cause),
            signs: ruling.signs.iter().map(sign).collect(),
            returns_to: ruling.returns_to,
            reasons,
            keys,
            ..Detail::for_undoing(baseline, now).having(effects, ruling.severity)
        },
    })
}

/// Most upgrades leave no finding, so this is the one place that shows why they did not page.
fn log(now: &Revision, ruling: &Ruling) {
    let signs = || {
        ruling
            .signs
            .iter()
            .map(|sign| format!("{}:{}={}", sign.name, sign.strength, sign.points))
            .collect::<Vec<_>>()
            .join(",")
    };
    let Record { namespace, name, revision, .. } = &now.record;
    tracing::debug!(target: "signs", namespace, release = name, revision, score = ruling.score(), signs = signs());
}

/// The finding's keys, worst first, followed by the changed keys that are only listed beside them.
fn keys(evidence: &Evidence, ruling: &Ruling, pinned: Vec<FindingKey>) -> Vec<FindingKey> {
    let Evidence { baseline, now, losses, .. } = evidence;
    let mut keys: Vec<_> = losses.all_lost().cloned().collect();
    let is_by_accident = ruling.cause != Cause::Edit
        && (ruling.pages() || keys.is_empty())
        && !matches!(
            ruling.cause,
            Cause::HandSet
                | Cause::ChartUpgrade
                | Cause::EmptyVariable
                | Cause::Placeholder
                | Cause::Indentation
        );

    // What someone typed by hand is the intended change, and no part of the loss.
    let supplied = count_leaves(&now.record.supplied);
    let was_typed = !keys.is_empty()
        && supplied <= MOST_TYPED
        && supplied == losses.replaced.len() + losses.added.len();
    let replaced = losses.replaced.iter().filter(|_| !was_typed);
    keys.extend(replaced.map(|key| FindingKey {
        accidental: is_by_accident && !is_new_build(key, evidence),
        ..key.clone()
    }));
    // An older checkout may do nothing but bring back what had been taken out.
    if is_by_accident && !keys.iter().any(FindingKey::counts) {
        let returned = losses
            .added
            .iter()
            .map(|path| FindingKey::lost(path, baseline, now, Outcome::Replaced));
        keys.extend(returned.map(|key| FindingKey { accidental: true, ..key }));
    }

    let pinned_paths: HashSet<_> = pinned.iter().map(|key| key.path.clone()).collect();
    keys.retain(|key| key.counts() || !pinned_paths.contains(&key.path));
    let listed: HashSet<_> = keys.iter().map(|key| key.path.clone()).collect();
    keys.extend(pinned.into_iter().filter(|key| !listed.contains(&key.path)));
    sort_worst_first(&mut keys, baseline);
    keys
}

/// Whether a replaced value is plainly what the upgrade was for: a version that is no older, and no
/// other environment's.
fn is_new_build(key: &FindingKey, evidence: &Evidence) -> bool {
    let age = evidence.case.past.age(&key.path);
    let ran_before = age.is_some_and(|age| age.former.contains(&digest_of(&key.after)));
    let is_prerelease = |version: &Value| {
        version.as_str().is_some_and(|version| {
            ["-rc", "-alpha", "-beta", "snapshot"]
                .iter()
                .any(|mark| version.to_lowercase().contains(mark))
        })
    };
    let is_foreign = brings_foreign_name(key, evidence.now)
        || (is_prerelease(&key.after) && !is_prerelease(&key.before));
    names_version(&key.path)
        && !ran_before
        && !is_older_value(&key.after, &key.before)
        && !is_foreign
}

fn summarize(evidence: &Evidence, keys: &[FindingKey]) -> String {
    let Evidence { baseline, now, losses, .. } = evidence;
    let counted: Vec<_> = keys.iter().filter(|key| key.counts()).collect();
    let routes = [
        (Outcome::Default, "fell back to a chart default", "fell back to chart defaults"),
        (Outcome::Ignored, "is no longer read by the chart", "are no longer read by the chart"),
        (Outcome::Blanked, "is now empty", "are now empty"),
        (Outcome::Garbled, "is now nonsense", "are now nonsense"),
        (Outcome::Replaced, "was replaced", "were replaced"),
    ];
    let routes = routes.iter().filter_map(|(outcome, one, many)| {
        let number = counted.iter().filter(|key| key.outcome == Some(*outcome)).count();
        (number > 0).then(|| format!("{number} {}", if number == 1 { one } else { many }))
    });
    let routes = Some(enumerate(routes, 5)).filter(|routes| !routes.is_empty());

    let mut source = format!("revision {}", baseline.record.revision);
    if baseline.entry.installation != now.entry.installation {
        source += " of the installation before";
    }
    let (revision, chart) = (now.record.revision, now.chart_change_since(baseline));
    if counted.iter().all(|key| losses.added.binary_search(&key.path).is_ok()) {
        let values = count(counted.len(), "value");
        return format!("Revision {revision}{chart} set {values} that {source} had left out.");
    }
    let lost = match now.in_chart.is_none()
        && counted.iter().all(|key| baseline.overrides.contains(&key.path))
    {
        true => format!(
            "{} of the {} that {source} overrode",
            counted.len(),
            count(losses.overridden, "value")
        ),
        false => format!("{} that {source} had", count(counted.len(), "value")),
    };
    format!(
        "Revision {revision}{chart} lost {lost}{}.",
        routes.map(|routes| format!("; {routes}")).unwrap_or_default()
    )
}

/// Keeps the keys of one top-level section together, and ranks a section by its worst key and then
/// by its size.
fn sort_worst_first(keys: &mut [FindingKey], baseline: &Revision) {
    let credentials = CredentialFinder::of(baseline);
    let harm = |key: &FindingKey| {
        let path = key.path.to_string().to_lowercase();
        let vital =
            VITAL_WORDS.iter().position(|word| path.contains(word)).unwrap_or(VITAL_WORDS.len());
        if credentials.include(&key.path, &key.before) { 0 } else { 1 + vital }
    };
    let mut sections = HashMap::new();
    for key in keys.iter().filter(|key| key.counts()) {
        let (worst, size) = sections.entry(key.path.prefix(1)).or_insert((usize::MAX, Reverse(0)));
        *worst = harm(key).min(*worst);
        size.0 += 1;
    }
    keys.sort_by_cached_key(|key| {
        let rank = sections.get(&key.path.prefix(1)).filter(|_| key.counts());
        (!key.counts(), rank.copied(), key.path.clone())
    });
}
