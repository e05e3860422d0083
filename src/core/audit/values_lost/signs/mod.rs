//! Telling an accident from an edit.
//!
//! Each sign is a sentence that the on-call engineer can check, and adds or takes points.
//! `benches/verdicts/fit.py` fits the points to real histories. The table in `docs/findings.md`
//! is written from the points and the doc comments here.

mod chart;
mod credential;
mod environment;
mod extent;
mod history;
#[cfg(test)]
mod tests;

pub use credential::{CredentialFinder, Replacements};
pub use environment::brings_foreign_name;

use super::evidence::Evidence;
use crate::audit::Severity;
use crate::policy::Sensitivity;
use crate::words::words;

pub fn pages_at(sensitivity: Sensitivity) -> i32 {
    match sensitivity {
        Sensitivity::Low => 13,
        Sensitivity::Normal => 10,
        Sensitivity::High => 7,
    }
}

pub fn severity(score: i32, sensitivity: Sensitivity) -> Severity {
    let warns_at = if sensitivity == Sensitivity::Low { 7 } else { 4 };
    match score {
        _ if score >= pages_at(sensitivity) => Severity::Critical,
        _ if score >= warns_at => Severity::Warning,
        _ => Severity::Info,
    }
}

words! {
    pub enum SignName {
        /// At most six values are supplied, and none of the earlier settings is among them.
        HandSet = "hand-set",
        /// A credential is gone, although what used it stays.
        CredentialGone = "credential-gone",
        /// One of Flux's `valuesFiles` seems to be gone.
        ValuesFile = "values-file",
        /// A value became nonsense, or empty although its feature stays.
        Blanked = "blanked",
        /// The same values stand one level off, or under a misspelled key.
        Slipped = "slipped",
        /// Values went, and the guard saw someone other than the usual deployer.
        UnusualDeployer = "unusual-deployer",
        /// A new chart stops reading a value that was in use.
        Ignored = "ignored",
        /// Dropped values took capacity, a service, access or data with them.
        Harm = "harm",
        /// A version went down, or the values are those of an older revision.
        OlderValues = "older-values",
        /// The values no longer name this release or environment, or name another.
        OtherEnvironment = "other-environment",
        /// A quarter of the overrides went or changed, or few are left.
        Extent = "extent",
        /// Values changed that had stood for a long time.
        LongHeld = "long-held",
        /// Among other changes, a switch went off or a default was supplied.
        BackToDefaults = "back-to-defaults",
        /// A steady number of replicas changed threefold.
        Rescaled = "rescaled",
        /// Only new or often edited values changed.
        Routine = "routine",
        /// The chart's defaults changed in the same step.
        NewDefaults = "new-defaults",
    }
}

/// How strongly a sign applies, from 1 up, and the sentence that says why.
type Strength = Option<(usize, String)>;
/// A sign, with its points at each strength.
type Rule = (SignName, &'static [i32], fn(&Evidence) -> Strength);

/// The real histories have too few cases of these signs, so their points are set and not fitted. If
/// one of them is enough for a page, the signs of an edit are not counted.
const PLAIN: &[Rule] = &[
    (SignName::HandSet, &[24], extent::hand_set),
    (SignName::CredentialGone, &[15], credential::gone),
    (SignName::ValuesFile, &[4, 10], extent::values_file),
    (SignName::Blanked, &[7, 14], extent::blanked),
    (SignName::Slipped, &[14], extent::slipped),
    (SignName::UnusualDeployer, &[10], history::unusual_deployer),
    (SignName::Ignored, &[4, 11], chart::ignored),
    (SignName::Harm, &[1, 4, 10], extent::harm),
];

const OF_AN_ACCIDENT: &[Rule] = &[
    (SignName::OlderValues, &[2, 4, 13], history::older_values),
    (SignName::OtherEnvironment, &[5, 8, 14], environment::other),
    (SignName::Extent, &[5, 10], extent::extent),
    (SignName::LongHeld, &[2, 3, 5], history::long_held),
    (SignName::BackToDefaults, &[5], extent::back_to_defaults),
    (SignName::Rescaled, &[6], history::rescaled),
];

const OF_AN_EDIT: &[Rule] = &[
    (SignName::Routine, &[-8], history::routine),
    (SignName::NewDefaults, &[-9], chart::new_defaults),
];

/// A sign that applies.
pub struct ScoredSign {
    pub name: SignName,
    pub strength: usize,
    pub points: i32,
    pub sentence: String,
}

/// The signs that apply, with the most points first.
pub fn read(evidence: &Evidence) -> Vec<ScoredSign> {
    let read = |rules: &[Rule]| -> Vec<ScoredSign> {
        let seen = |&(name, points, test): &Rule| {
            let (strength, sentence) = test(evidence)?;
            Some(ScoredSign { name, strength, points: points[strength - 1], sentence })
        };
        rules.iter().filter_map(seen).collect()
    };
    let mut signs = read(PLAIN);
    let is_plain = signs.iter().any(|sign| sign.points >= pages_at(Sensitivity::Normal));
    signs.extend(read(OF_AN_ACCIDENT));
    if !is_plain {
        signs.extend(read(OF_AN_EDIT));
    }
    // New defaults explain why values go, but not why they are another environment's.
    if signs.iter().any(|sign| (sign.name, sign.strength) == (SignName::OtherEnvironment, 3)) {
        signs.retain(|sign| sign.name != SignName::NewDefaults);
    }
    signs.sort_by_key(|sign| -sign.points);
    signs
}
