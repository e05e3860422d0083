//! Telling an accident from an edit.
//!
//! Each sign is a sentence that the on-call engineer can check, and adds or takes points.
//! `benches/verdicts/fit.py` fits the points to real histories, and `docs/findings.md` lists them
//! for users: change all three together.

mod chart;
mod credential;
mod environment;
mod extent;
mod history;

pub use credential::CredentialFinder;
pub use environment::brings_foreign_name;

use super::evidence::Evidence;
use crate::audit::Sign;
use crate::policy::Sensitivity;
use crate::words::words;

/// A loss that falls short by no more than this has nearly paged.
pub const MARGIN: i32 = 3;

pub fn pages_at(sensitivity: Sensitivity) -> i32 {
    const NORMAL: i32 = 10;
    match sensitivity {
        Sensitivity::Low => NORMAL + MARGIN,
        Sensitivity::Normal => NORMAL,
        Sensitivity::High => NORMAL - MARGIN,
    }
}

words! {
    pub enum SignName {
        HandSet = "hand-set",
        CredentialGone = "credential-gone",
        EnvironmentsSwapped = "environments-swapped",
        AccidentRepeated = "accident-repeated",
        UnusualDeployer = "unusual-deployer",
        ValuesUntouched = "values-untouched",
        ManyEditsUndone = "many-edits-undone",
        Blanked = "blanked",
        Slipped = "slipped",
        Ignored = "ignored",
        MajorVersion = "major-version",
        OlderChart = "older-chart",
        OlderValues = "older-values",
        SeveralEditsUndone = "several-edits-undone",
        OlderVersion = "older-version",
        EnvironmentGone = "environment-gone",
        EnvironmentReplaced = "environment-replaced",
        LittleLeft = "little-left",
        QuarterChanged = "quarter-changed",
        HalfChanged = "half-changed",
        LongHeld = "long-held",
        LongHeldScattered = "long-held-scattered",
        SwitchOff = "switch-off",
        DefaultsSupplied = "defaults-supplied",
        SameKeys = "same-keys",
        NewDefaults = "new-defaults",
        OftenEdited = "often-edited",
        JustAdded = "just-added",
    }
}

type Test = fn(&Evidence) -> Option<String>;

const SIGNS: &[(SignName, i32, Test)] = &[
    // The histories hold too few of these, or none, so their points are not fitted.
    (SignName::HandSet, 24, extent::hand_set),
    (SignName::CredentialGone, 15, credential::gone),
    (SignName::EnvironmentsSwapped, 10, environment::swapped),
    (SignName::AccidentRepeated, 3, history::accident_repeated),
    (SignName::UnusualDeployer, 10, history::unusual_deployer),
    (SignName::ValuesUntouched, 10, chart::values_untouched),
    (SignName::ManyEditsUndone, 4, history::many_edits_undone),
    // Few histories have one file for all of a release's values, and there this is the only sign
    // of forgetting it.
    (SignName::LittleLeft, 9, extent::little_left),
    // Fitted.
    (SignName::Blanked, 14, extent::blanked),
    (SignName::Slipped, 14, extent::slipped),
    (SignName::Ignored, 3, chart::ignored),
    (SignName::MajorVersion, 8, chart::major_version),
    (SignName::OlderChart, 9, chart::older),
    (SignName::OlderValues, 3, history::older_values),
    (SignName::SeveralEditsUndone, 2, history::several_edits_undone),
    (SignName::OlderVersion, 4, history::older_version),
    (SignName::EnvironmentGone, 6, environment::gone),
    (SignName::EnvironmentReplaced, 3, environment::replaced),
    (SignName::QuarterChanged, 6, extent::quarter_changed),
    (SignName::HalfChanged, 2, extent::half_changed),
    (SignName::LongHeld, 1, history::long_held),
    (SignName::LongHeldScattered, 4, history::long_held_scattered),
    (SignName::SwitchOff, 4, extent::switch_off),
    (SignName::DefaultsSupplied, 1, extent::defaults_supplied),
    (SignName::SameKeys, 2, extent::same_keys),
    (SignName::NewDefaults, -4, chart::new_defaults),
    (SignName::OftenEdited, -5, history::often_edited),
    (SignName::JustAdded, -2, history::just_added),
];

/// The signs that apply, each with its sentence.
pub fn read(evidence: &Evidence) -> Vec<(Sign, String)> {
    SIGNS
        .iter()
        .filter_map(|&(name, points, test)| Some((Sign { name, points }, test(evidence)?)))
        .collect()
}
