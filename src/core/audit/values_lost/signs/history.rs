//! Signs in the release's past: since when each value had held, what came before it, and who
//! deploys.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::extent::leaves_little;
use super::{CredentialFinder, Strength};
use crate::audit::past::Age;
use crate::audit::values_lost::evidence::{Evidence, Repeat, amount};
use crate::audit::versions::{is_older_value, names_version};
use crate::audit::{FindingKey, Outcome};
use crate::release::digest_of;
use crate::text::{count, enumerate};
use crate::values::Value;

const DAY: SignedDuration = SignedDuration::from_hours(24);

impl Evidence<'_> {
    /// Whoever edits a key by hand again and again will also empty it, or take it back, on purpose.
    /// A new build or a rotated password is not such an edit.
    pub(super) fn is_often_edited(&self, key: &FindingKey) -> bool {
        self.age(key).is_some_and(|age| age.former.len() >= 2)
            && !names_version(&key.path)
            && !CredentialFinder::of(self.baseline).include(&key.path, &key.before)
    }

    /// How many different upgrades had set what now goes or changes.
    fn upgrades_undone(&self) -> usize {
        let upgrades = self.all().filter_map(|key| Some(self.age(key)?.last_change));
        upgrades.collect::<BTreeSet<_>>().len()
    }

    /// Whether it only sets switches or, taking back one upgrade, amounts. Those have few values,
    /// and so return to an earlier state in the ordinary course of things.
    fn only_toggles(&self) -> bool {
        let has_few_values = |value: &Value| {
            value.is_null()
                || value.is_boolean()
                || (amount(value).is_some() && self.upgrades_undone() < 2)
        };
        let added = self.losses.added.iter().filter_map(|path| self.now.computed(path));
        let edited = self.edits.iter().flat_map(|edit| [&edit.before, &edit.after]);
        !self.all().any(|key| names_version(&key.path)) && edited.chain(added).all(has_few_values)
    }

    fn age(&self, key: &FindingKey) -> Option<&Age> {
        self.case.past.age(&key.path)
    }

    /// The keys that went or changed, versions included.
    fn all(&self) -> impl Iterator<Item = &FindingKey> {
        self.lost.iter().copied().chain(&self.losses.replaced).chain(&self.losses.blanked)
    }

    /// Teams edit a few keys again and again. The others stand for as long as the release does.
    fn long_held(&self) -> impl Iterator<Item = &FindingKey> {
        let has_held = |key: &&FindingKey| {
            let Some(age) = self.age(key) else { return false };
            let deployments = self.case.past.deployments - age.deployment;
            let time = self.now.record.last_deployed.duration_since(age.at);
            // A new release is still being tuned.
            let is_settled =
                key.outcome != Some(Outcome::Replaced) || deployments >= 3 || time >= DAY * 30;
            (age.deployment == 0 && is_settled) || (deployments >= 20 && time >= DAY * 90)
        };
        self.changed.iter().copied().filter(has_held).filter(|_| !self.is_one_decision)
    }
}

pub fn long_held(evidence: &Evidence) -> Strength {
    let sections = evidence.sections(evidence.long_held().map(|key| &key.path));
    if sections.len() >= 2 {
        let (strength, sections) = (sections.len().min(3), enumerate(sections, 4));
        return Some((
            strength,
            format!("Values that had long held changed together in {sections}."),
        ));
    }
    let key = evidence.long_held().next()?;
    let Age { revision, at, .. } = evidence.age(key)?;
    let date = at.strftime("%F");
    Some((1, format!("{} had not changed since revision {revision}, of {date}.", key.path)))
}

/// A revert takes back what one edit did. An older checkout takes back all that came since.
pub fn older_values(evidence: &Evidence) -> Strength {
    let Evidence { case, now, losses, .. } = evidence;
    let has_older_chart = brings_older_chart(evidence);
    let mut strength = match has_older_chart {
        true if evidence.all().next().is_none() || !evidence.only_toggles() => 3,
        _ => usize::from(has_older_chart),
    };
    let Some(repeat) = evidence.repeats.filter(|repeat| repeat.edits_undone >= 2) else {
        let is_older =
            |key: &&FindingKey| names_version(&key.path) && is_older_value(&key.after, &key.before);
        return match losses.replaced.iter().find(is_older) {
            _ if has_older_chart => Some((strength, "The chart went back to an older one.".into())),
            // By itself, that is how a bad build is taken back.
            key => {
                let strength = if evidence.changed.is_empty() { 1 } else { 2 };
                Some((strength, format!("{} went back to a lower version.", key?.path)))
            }
        };
    };

    let Repeat { revision, edits_undone, at, is_exact } = repeat;
    let is_old = at.is_some_and(|at| now.record.last_deployed.duration_since(at) >= DAY * 14);
    let undoes_several = evidence.upgrades_undone() >= 2;
    if edits_undone >= 3 && undoes_several && evidence.all().count() >= 3 {
        strength = 3;
    } else if is_old && !evidence.only_toggles() && !case.past.has_gone_back() {
        // Only dropping what one upgrade had set is more likely the end of a trial.
        let brings_back = undoes_several || !losses.replaced.is_empty() || !losses.added.is_empty();
        strength = strength.max(if is_exact && brings_back { 3 } else { 2 });
    }
    let undone = count(edits_undone, "edit");
    let sentence =
        format!("These are the values of revision {revision}, from before the last {undone}.");
    Some((strength.max(1), sentence))
}

/// Taking back the last edit together with its chart is a revert.
fn brings_older_chart(evidence: &Evidence) -> bool {
    let is_revert = evidence.repeats.is_some_and(|repeat| repeat.edits_undone == 1);
    let edits = evidence.baseline.supplied_digest != evidence.now.supplied_digest;
    // Lower versions that never ran here, with nothing else changed, are a downgrade that someone
    // chose.
    let is_downgrade = evidence.repeats.is_none()
        && evidence.changed.is_empty()
        && evidence.losses.added.is_empty();
    evidence.has_older_chart && edits && !is_revert && !is_downgrade
}

/// Environments differ most in size, and a team scales by smaller steps, or back to where it was.
pub fn rescaled(evidence: &Evidence) -> Strength {
    let is_a_leap = |key: &&&FindingKey| {
        let name = key.path.keys().next_back().unwrap_or_default().to_lowercase();
        let sides = key.before.as_f64().zip(key.after.as_f64());
        let was_steady = |age: &Age| {
            let time = evidence.now.record.last_deployed.duration_since(age.at);
            (evidence.case.past.deployments - age.last_change >= 3 || time >= DAY * 30)
                && !age.former.contains(&digest_of(&key.after))
        };
        name.contains("replica")
            && sides.is_some_and(|(old, new)| old.max(new) >= 3.0 * old.min(new).max(1.0))
            && evidence.age(key).is_some_and(was_steady)
    };
    let key = evidence.changed.iter().find(is_a_leap)?;
    Some((1, format!("{} had been steady, and changed threefold or more.", key.path)))
}

/// The upgrade changes only keys that the team has been editing.
pub fn routine(evidence: &Evidence) -> Strength {
    let goes_far_back = evidence.repeats.is_some_and(|repeat| repeat.edits_undone >= 2);
    if goes_far_back || !evidence.losses.blanked.is_empty() || leaves_little(evidence) {
        return None;
    }
    evidence.all().next()?;
    let settings: Vec<_> = evidence.all().filter(|key| !names_version(&key.path)).collect();
    let sentence = if evidence.all().all(|key| evidence.case.past.has_just_changed(&key.path)) {
        let baseline = evidence.baseline.record.revision;
        format!("It changes only what revision {baseline} had just brought in.")
    } else if !settings.is_empty() && settings.iter().all(|key| evidence.is_often_edited(key)) {
        let paths = enumerate(settings.iter().map(|key| &key.path), 3);
        format!("Earlier upgrades edited {paths} again and again.")
    } else {
        return None;
    };
    Some((1, sentence))
}

/// Someone other than the usual deployer, who made at least three, and three quarters, of the last
/// ten deployments that did not page.
pub fn unusual_deployer(evidence: &Evidence) -> Strength {
    let actor = evidence.now.entry.actor.as_ref().filter(|_| !evidence.lost.is_empty())?;
    let past = evidence.case.past;
    let sound = past.deployed().filter(|earlier| !past.was_accident(earlier));
    let known: Vec<_> = sound.filter_map(|earlier| earlier.actor.as_ref()).take(10).collect();
    let is_usual = |made: usize| made >= 3 && made * 4 >= known.len() * 3;
    let usual =
        known.iter().find(|user| is_usual(known.iter().filter(|other| other == user).count()))?;
    (*usual != actor).then(|| {
        (1, format!("It was deployed by {actor}, and this release's usual deployer is {usual}."))
    })
}
