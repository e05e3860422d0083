//! Signs in the release's past: since when each value had held, what came before it, and who
//! deploys.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::CredentialFinder;
use crate::audit::past::Age;
use crate::audit::values_lost::evidence::Evidence;
use crate::audit::versions::{is_older_value, names_version};
use crate::audit::{FindingKey, Outcome};
use crate::release::digest_of;
use crate::text::{count, enumerate};

const DAY: SignedDuration = SignedDuration::from_hours(24);

impl Evidence<'_> {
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
            let deployments = self.case.past.deployments() - age.deployment;
            let time = self.now.record.last_deployed.duration_since(age.at);
            // A new release is still being tuned.
            let is_settled =
                key.outcome != Some(Outcome::Replaced) || deployments >= 3 || time >= DAY * 30;
            (age.deployment == 0 && is_settled) || (deployments >= 20 && time >= DAY * 90)
        };
        self.changed.iter().copied().filter(has_held).filter(|_| !self.is_one_decision)
    }
}

pub fn long_held(evidence: &Evidence) -> Option<String> {
    let key = evidence.long_held().next()?;
    let Age { revision, at, .. } = evidence.age(key)?;
    Some(format!(
        "{} had not changed since revision {revision}, of {}.",
        key.path,
        at.strftime("%F")
    ))
}

pub fn long_held_scattered(evidence: &Evidence) -> Option<String> {
    let sections = evidence.sections(evidence.long_held().map(|key| &key.path));
    (sections.len() >= 2).then(|| {
        format!("Values that had long held changed together in {}.", enumerate(sections, 4))
    })
}

pub fn older_values(evidence: &Evidence) -> Option<String> {
    let repeat = evidence.repeats.filter(|repeat| repeat.edits_undone >= 2)?;
    let undone = count(repeat.edits_undone, "edit");
    Some(format!(
        "These are the values of revision {}, from before the last {undone}.",
        repeat.revision
    ))
}

/// A revert takes back what one edit did. An older checkout takes back all that came since.
pub fn several_edits_undone(evidence: &Evidence) -> Option<String> {
    let edits: BTreeSet<_> =
        evidence.all().filter_map(|key| Some(evidence.age(key)?.last_change)).collect();
    let has_former_value = |key: &FindingKey| {
        evidence.age(key).is_some_and(|age| age.former.contains(&digest_of(&key.after)))
    };
    let goes_back = |key: &&FindingKey| match key.outcome {
        Some(Outcome::Default | Outcome::Removed) => {
            evidence.age(key).is_some_and(|age| age.deployment > 0)
        }
        _ => has_former_value(key),
    };
    let goes_back_key_by_key = || {
        let Evidence { changed, losses, .. } = evidence;
        changed.iter().all(goes_back)
            && losses.replaced.iter().any(has_former_value)
            && losses.added.is_empty()
    };
    (edits.len() >= 2 && (older_values(evidence).is_some() || goes_back_key_by_key()))
        .then(|| format!("It takes back what {} different upgrades had set.", edits.len()))
}

/// Where the chart lives beside the values it goes back too, and tells more. Elsewhere there is
/// only this.
pub fn many_edits_undone(evidence: &Evidence) -> Option<String> {
    evidence.repeats.filter(|repeat| repeat.edits_undone >= 3)?;
    several_edits_undone(evidence)?;
    (evidence.all().count() >= 3)
        .then(|| format!("{} go back at once.", count(evidence.all().count(), "value")))
}

pub fn older_version(evidence: &Evidence) -> Option<String> {
    let is_older =
        |key: &&FindingKey| names_version(&key.path) && is_older_value(&key.after, &key.before);
    let key = evidence.losses.replaced.iter().find(is_older)?;
    Some(format!("{} went back to a lower version.", key.path))
}

pub fn just_added(evidence: &Evidence) -> Option<String> {
    let is_new = |key: &FindingKey| evidence.case.past.has_just_changed(&key.path);
    let baseline = evidence.baseline.record.revision;
    (evidence.all().next().is_some()
        && evidence.all().all(is_new)
        && older_values(evidence).is_none())
    .then(|| format!("It changes only what revision {baseline} had just brought in."))
}

/// Whoever edits a key by hand again and again will also empty it, or take it back, on purpose.
pub fn often_edited(evidence: &Evidence) -> Option<String> {
    let settings: Vec<_> = evidence.all().filter(|key| !names_version(&key.path)).collect();
    // A password that is rotated is not being tuned.
    let credentials = CredentialFinder::of(evidence.baseline);
    let is_often_edited = |key: &&FindingKey| {
        evidence.age(key).is_some_and(|age| age.former.len() >= 2)
            && !credentials.include(&key.path, &key.before)
    };
    (!settings.is_empty() && settings.iter().all(is_often_edited)).then(|| {
        format!(
            "Earlier upgrades edited {} again and again.",
            enumerate(settings.iter().map(|key| &key.path), 3)
        )
    })
}

pub fn accident_repeated(evidence: &Evidence) -> Option<String> {
    let overridden = (!evidence.lost.is_empty()).then(|| digest_of(&evidence.now.overrides))?;
    let past = evidence.case.past;
    let mut earlier = past.deployed().skip(1);
    let accident = earlier.find(|it| past.was_accident(it) && it.overridden == overridden)?;
    Some(format!("Revision {} was in this reduced state, and that paged.", accident.revision))
}

/// The usual deployer made at least three, and three quarters, of the last ten deployments that
/// paged nobody.
pub fn unusual_deployer(evidence: &Evidence) -> Option<String> {
    let actor = evidence.now.entry.actor.as_ref().filter(|_| !evidence.lost.is_empty())?;
    let past = evidence.case.past;
    let sound = past.deployed().filter(|earlier| !past.was_accident(earlier));
    let known: Vec<_> = sound.filter_map(|earlier| earlier.actor.as_ref()).take(10).collect();
    let is_usual = |made: usize| made >= 3 && made * 4 >= known.len() * 3;
    let usual =
        known.iter().find(|user| is_usual(known.iter().filter(|other| other == user).count()))?;
    (*usual != actor).then(|| {
        format!("It was deployed by {actor}, and this release's usual deployer is {usual}.")
    })
}
