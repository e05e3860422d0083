//! Telling an accident from an edit.
//!
//! Each sign adds or takes points, and a loss that reaches [`PAGES_AT`] is critical. `docs/findings.md` states the same
//! rule for users, with how it scores on real histories: change both together.

use std::collections::BTreeSet;

use super::effects::{Effect, Harm};
use super::losses::Losses;
use crate::audit::past::Summary;
use crate::audit::{Case, Key, Outcome, Revision, Severity};
use crate::release::digest_of;
use crate::seal::{holds_credential, names_credential};
use crate::text::{count, enumerate};
use crate::values::{Path, Value, missing_entries};

const PAGES_AT: i32 = 3;
/// The most values that a `--set` on one command line plausibly holds.
const SIZE_OF_A_SET: usize = 6;

type Sign = Option<(i32, String)>;

/// The severity, and the reasons for it with the probable cause first.
pub fn weigh(case: &Case, baseline: &Revision, losses: &Losses, effects: &[Effect]) -> (Severity, Vec<String>) {
    let now = case.now;
    let lost_a_switch = lost_a_subchart_switch(baseline, now, losses);
    let is_retired =
        |key: &&Key| !lost_a_switch && baseline.default(&key.path).is_some() && now.default(&key.path).is_none();
    let (retired, lost): (Vec<_>, Vec<_>) = losses.lost.iter().partition(is_retired);
    let scene =
        Scene { case, now, baseline, losses, effects, section_depth: section_depth(baseline), lost, lost_a_switch };

    if let Some(key) = losses.lost.iter().find(|key| case.policy.always_pages(&key.path)) {
        return (Severity::Critical, vec![scene.cause(), format!("The policy file always pages for {}.", key.path)]);
    }
    let retirement =
        format!("The chart dropped {} in the same step.", enumerate(retired.iter().map(|key| &key.path), 3));
    let harmless = if now.entry.is_rollback {
        Some("This is a rollback, which someone asked for.".to_owned())
    } else if now.record.renders_as(&baseline.record) {
        Some("The rendered resources did not change.".to_owned())
    } else {
        scene.lost.is_empty().then(|| retirement.clone())
    };
    if let Some(reason) = harmless {
        return (Severity::Warning, vec![reason]);
    }

    let mut signs: Vec<_> = SIGNS.iter().filter_map(|sign| sign(&scene)).collect();
    signs.extend((!retired.is_empty()).then_some((0, retirement)));
    let pages = signs.iter().map(|(points, _)| points).sum::<i32>() >= PAGES_AT;
    // What decided it comes first.
    signs.sort_by_key(|&(points, _)| if pages { -points } else { points });
    let (severity, opening) = match pages {
        true => (Severity::Critical, scene.cause()),
        false => (Severity::Warning, "Probably an edit: too little points to an accident.".into()),
    };
    (severity, [opening].into_iter().chain(signs.into_iter().map(|(_, reason)| reason)).chain(scene.caveat()).collect())
}

const SIGNS: &[fn(&Scene) -> Sign] = &[
    credential_gone,
    much_lost,
    little_left,
    others_arrived,
    scattered,
    of_different_ages,
    overwritten,
    resources_gone,
    unusual_deployer,
    seen_before,
    new_defaults,
];

struct Scene<'a> {
    case: &'a Case<'a>,
    now: &'a Revision,
    baseline: &'a Revision,
    losses: &'a Losses,
    /// Without the keys that the chart dropped, which nobody could have kept.
    lost: Vec<&'a Key>,
    effects: &'a [Effect],
    section_depth: usize,
    lost_a_switch: bool,
}

/// A subchart takes its defaults along when it goes. If nobody switched it off, that is not the chart's doing.
fn lost_a_subchart_switch(baseline: &Revision, now: &Revision, losses: &Losses) -> bool {
    let is_switch = |key: &Key| key.before == Value::Bool(true) && now.supplied(&key.path).is_none();
    let mut gone = baseline.record.chart.subcharts().filter(|&old| now.record.chart.subcharts().all(|new| new != old));
    baseline.chart() == now.chart()
        && gone.any(|subchart| {
            losses.lost.iter().any(|key| is_switch(key) && key.path.keys().any(|name| name == subchart))
        })
}

/// Sections are the top-level keys, unless everything is under one, as in a chart that wraps another.
fn section_depth(baseline: &Revision) -> usize {
    let (Some(first), Some(last)) = (baseline.overrides.first(), baseline.overrides.last()) else { return 1 };
    1 + first.parent().segments().iter().zip(last.segments()).take_while(|(a, b)| a == b).count()
}

impl Scene<'_> {
    fn sections<'p>(&self, paths: impl IntoIterator<Item = &'p Path>) -> BTreeSet<Path> {
        paths.into_iter().map(|path| path.prefix(self.section_depth)).collect()
    }

    fn lost_sections(&self) -> BTreeSet<Path> {
        self.sections(self.lost.iter().map(|key| &key.path))
    }

    /// Lost keys that are still supplied, but with the chart's default.
    fn restated(&self) -> usize {
        self.lost
            .iter()
            .filter(|key| key.outcome == Some(Outcome::Default) && self.now.supplied(&key.path).is_some())
            .count()
    }

    /// The record does not say which flags were used, so this is a guess.
    fn cause(&self) -> String {
        let supplied = crate::values::leaves(&self.now.record.supplied);
        if self.lost.iter().all(|key| self.baseline.supplied(&key.path).is_none()) {
            "They were in force only through `--reuse-values`, which this upgrade probably left out.".into()
        } else if supplied.is_empty() {
            "Nothing was supplied: probably `helm upgrade --reset-values`.".into()
        } else if self.lost.iter().all(|key| key.outcome == Some(Outcome::Shrunk)) {
            "A shorter list was supplied: probably `--set` on one entry, which replaces the whole list.".into()
        } else if supplied.len() <= SIZE_OF_A_SET && supplied.len() < self.lost.len() {
            let paths = enumerate(supplied.iter().map(|(path, _)| path), 3);
            let verb = if supplied.len() == 1 { "was" } else { "were" };
            format!("Only {paths} {verb} supplied: probably `helm upgrade --set` without the values files.")
        } else if self.restated() * 2 > self.lost.len() {
            "The chart's defaults were supplied in their place: probably a values file was left out or came in the wrong order.".into()
        } else {
            "Probably a values file or a `--set` was left out.".into()
        }
    }

    fn caveat(&self) -> Option<String> {
        let baseline = self.baseline.record.revision;
        self.now.entry.follows_gap.then(|| {
            format!("Revisions after {baseline} are not on record, so the loss may have happened in one of them.")
        })
    }
}

fn credential_gone(scene: &Scene) -> Sign {
    let holds = |path: &Path, value: &Value| holds_credential(&scene.baseline.record, path, value);
    let key = scene.lost.iter().find(|key| match (&key.before, &key.after) {
        (Value::Array(old), Value::Array(new)) => {
            missing_entries(old, new).into_iter().any(|entry| holds(&key.path, entry))
        }
        (before, _) => holds(&key.path, before),
    })?;
    let is_successor =
        |path: &Path| path.starts_with(&key.path.parent()) && key.path.segments().len() > 1 || names_credential(path);
    // The reference may have come in an earlier step.
    let refers_to_secret = |path: &Path| {
        let name = path.keys().next_back().unwrap_or_default().to_lowercase();
        path.starts_with(&key.path.parent())
            && ["existingsecret", "secretname", "secretref"].iter().any(|word| name.contains(word))
    };
    let has_successor = scene.losses.added.iter().any(is_successor) || scene.now.overrides.iter().any(refers_to_secret);
    (!has_successor).then(|| (PAGES_AT, format!("The credential in {} went with nothing in its place.", key.path)))
}

fn much_lost(scene: &Scene) -> Sign {
    let (lost, of) = (scene.lost.len(), scene.losses.overridden);
    let points = if lost * 2 >= of { 2 } else { i32::from(lost * 4 >= of) };
    (lost >= 2 && points > 0).then(|| (points, format!("{}% of the overrides went at once.", lost * 100 / of)))
}

fn little_left(scene: &Scene) -> Sign {
    let left = &scene.now.overrides;
    let sections = scene.sections(left);
    let is_apart = sections.len() <= 1 && sections.is_disjoint(&scene.lost_sections());
    let is_little = left.len() <= SIZE_OF_A_SET && (is_apart || left.len() < scene.lost.len());
    // Typing out one default is a decision, however little it leaves.
    let is_typed_out = scene.restated() == scene.lost.len()
        && (scene.lost.len() == 1 || scene.now.source.is_reused)
        && !scene.now.supplies_the_defaults_file();
    (is_little && !is_typed_out)
        .then(|| (2, format!("What is left, {}, is the size of a `--set`.", count(left.len(), "override"))))
}

fn others_arrived(scene: &Scene) -> Sign {
    let is_beside = |path: &&Path| {
        scene.lost.iter().any(|key| key.path.prefix(scene.section_depth) == path.prefix(scene.section_depth))
    };
    let (added, lost) = (&scene.losses.added, scene.lost.len());
    let beside = added.iter().filter(is_beside).count() + scene.losses.moved;
    match added.len() + scene.losses.moved {
        0 => Some((1, "Nothing was added.".into())),
        _ => (beside * 2 >= lost).then(|| (-2, format!("{} arrived beside them.", count(beside, "other override")))),
    }
}

fn scattered(scene: &Scene) -> Sign {
    let (sections, subtree) = (scene.lost_sections(), Key::common_ancestor(&scene.losses.lost));
    if sections.len() >= 2 {
        return Some((1, format!("They are scattered over {}.", enumerate(sections, 4))));
    }
    let is_one_feature = scene.lost.len() >= 2 && subtree.segments().len() > scene.section_depth;
    is_one_feature.then(|| (-1, format!("They all belong to {subtree}.")))
}

/// An edit tends to take out what one earlier edit put in.
fn of_different_ages(scene: &Scene) -> Sign {
    let ages: BTreeSet<_> = scene.lost.iter().filter_map(|key| scene.case.past.since(&key.path)).collect();
    (ages.len() >= 2).then(|| (1, format!("They were set at different times, in revisions {}.", enumerate(ages, 4))))
}

/// What another file does when it wins over the right one.
fn overwritten(scene: &Scene) -> Sign {
    let changed = scene.lost.iter().copied().chain(&scene.losses.replaced);
    let (restated, sections) = (scene.restated(), scene.sections(changed.map(|key| &key.path)).len());
    (restated > 0 && sections >= 3).then(|| {
        (2, format!("The chart's default was supplied for {restated} of them, and values changed in {sections} sections at once."))
    })
}

fn resources_gone(scene: &Scene) -> Sign {
    scene
        .effects
        .iter()
        .any(|effect| effect.harm == Harm::Removal)
        .then(|| (1, "Replicas, volumes, hosts or whole resources went.".into()))
}

/// The usual deployer made at least three, and three quarters, of the last ten deployments that paged nobody.
fn unusual_deployer(scene: &Scene) -> Sign {
    let actor = scene.now.entry.actor.as_ref()?;
    let sound = scene.case.past.recent().filter(|earlier| earlier.was_deployed && !earlier.paged);
    let known: Vec<_> = sound.filter_map(|earlier| earlier.actor.as_ref()).take(10).collect();
    let is_usual = |made: usize| made >= 3 && made * 4 >= known.len() * 3;
    let usual = known.iter().find(|user| is_usual(known.iter().filter(|other| other == user).count()))?;
    (*usual != actor).then(|| (2, format!("It was deployed by {actor}, and this release's usual deployer is {usual}.")))
}

fn seen_before(scene: &Scene) -> Sign {
    let overridden = digest_of(&scene.now.overrides);
    let earlier: Vec<_> = scene.case.past.recent().filter(|earlier| earlier.was_deployed).skip(1).collect();
    let is_same = |earlier: &&&Summary| earlier.supplied == scene.now.supplied_digest && !earlier.paged;
    let baseline = scene.baseline.record.revision;
    let is_undo =
        !earlier.is_empty() && scene.lost.iter().all(|key| scene.case.past.since(&key.path) == Some(baseline));
    if is_undo {
        let is_revert = earlier.first().filter(is_same).is_some();
        let reason = format!("It takes back only what revision {baseline} had just brought in.");
        return Some((if is_revert { -6 } else { -3 }, reason));
    }
    if let Some(accident) = earlier.iter().find(|earlier| earlier.paged && earlier.overridden == overridden) {
        return Some((2, format!("Revision {} was in this reduced state, and was repaired.", accident.revision)));
    }
    earlier
        .iter()
        .find(is_same)
        .map(|quiet| (-1, format!("Revision {} ran with the same values and paged nobody.", quiet.revision)))
}

fn new_defaults(scene: &Scene) -> Sign {
    (!scene.lost_a_switch && scene.baseline.defaults() != scene.now.defaults())
        .then(|| (-1, "The chart's defaults changed in the same step.".into()))
}
