//! Telling an accident from an edit.
//!
//! Each sign is a sentence that the on-call engineer can check, and adds or takes points. `benches/verdicts/fit.py` fits
//! the points to real histories, and `docs/findings.md` lists them for users: change all three together.

mod chart;
mod credential;
mod environment;
mod extent;
mod history;

pub use credential::Credentials;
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
        Blanked = "blanked",
        Slipped = "slipped",
        Ignored = "ignored",
        LeftTheManifest = "left-the-manifest",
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
        ResourcesGone = "resources-gone",
        NothingAdded = "nothing-added",
        NewDefaults = "new-defaults",
        OthersArrived = "others-arrived",
        JustAdded = "just-added",
    }
}

type Test = fn(&Evidence) -> Option<String>;

const SIGNS: &[(SignName, i32, Test)] = &[
    // The histories hold too few of these, or none, so their points are not fitted.
    (SignName::HandSet, 16, extent::hand_set),
    (SignName::CredentialGone, 14, credential::gone),
    (SignName::EnvironmentsSwapped, 7, environment::swapped),
    (SignName::AccidentRepeated, 7, history::accident_repeated),
    (SignName::UnusualDeployer, 7, history::unusual_deployer),
    (SignName::ValuesUntouched, 10, chart::values_untouched),
    // Fitted.
    (SignName::Blanked, 14, extent::blanked),
    (SignName::Slipped, 14, extent::slipped),
    (SignName::Ignored, 6, chart::ignored),
    (SignName::LeftTheManifest, 4, chart::left_the_manifest),
    (SignName::MajorVersion, 6, chart::major_version),
    (SignName::OlderChart, 8, chart::older),
    (SignName::OlderValues, 4, history::older_values),
    (SignName::SeveralEditsUndone, 2, history::several_edits_undone),
    (SignName::OlderVersion, 3, history::older_version),
    (SignName::EnvironmentGone, 5, environment::gone),
    (SignName::EnvironmentReplaced, 3, environment::replaced),
    (SignName::LittleLeft, 7, extent::little_left),
    (SignName::QuarterChanged, 4, extent::quarter_changed),
    (SignName::HalfChanged, 3, extent::half_changed),
    (SignName::LongHeld, 2, history::long_held),
    (SignName::LongHeldScattered, 4, history::long_held_scattered),
    (SignName::SwitchOff, 4, extent::switch_off),
    (SignName::DefaultsSupplied, 1, extent::defaults_supplied),
    (SignName::SameKeys, 1, extent::same_keys),
    (SignName::ResourcesGone, 0, extent::resources_gone),
    (SignName::NothingAdded, 0, extent::nothing_added),
    (SignName::NewDefaults, -2, chart::new_defaults),
    (SignName::OthersArrived, 0, extent::others_arrived),
    (SignName::JustAdded, -2, history::just_added),
];

/// The signs that apply, each with its sentence.
pub fn read(evidence: &Evidence) -> Vec<(Sign, String)> {
    SIGNS.iter().filter_map(|&(name, points, test)| Some((Sign { name, points }, test(evidence)?))).collect()
}
