//! Signs in what happened to the chart.

use crate::audit::effects::Harm;
use crate::audit::values_lost::evidence::Evidence;
use crate::audit::values_lost::ignored::{Ignored, edited_sections};
use crate::audit::versions::breaking_steps;
use crate::text::enumerate;

impl Evidence<'_> {
    fn crosses_major_version(&self) -> bool {
        breaking_steps(self.baseline.chart_version(), self.now.chart_version()) > 0
    }

    fn is_unedited(&self) -> bool {
        edited_sections(self.baseline, self.now).is_empty()
    }

    /// The ignored keys that someone would miss. A site hands its `global` values to every chart,
    /// read or not.
    fn missed(&self) -> Vec<&Ignored> {
        let ignored = &self.losses.ignored;
        let counts_global =
            !ignored.is_empty() && self.crosses_major_version() && self.is_unedited();
        let is_global = |ignored: &Ignored| ignored.key.path.keys().next() == Some("global");
        ignored
            .iter()
            .filter(|ignored| !ignored.was_idle && (counts_global || !is_global(ignored)))
            .collect()
    }
}

pub fn ignored(evidence: &Evidence) -> Option<String> {
    let missed = Some(evidence.missed()).filter(|missed| !missed.is_empty())?;
    Some(format!(
        "The new chart does not read {}.",
        enumerate(missed.iter().map(|ignored| &ignored.key.path), 3)
    ))
}

pub fn major_version(evidence: &Evidence) -> Option<String> {
    let (old, new) = (evidence.baseline.chart_version(), evidence.now.chart_version());
    (!evidence.missed().is_empty() && evidence.crosses_major_version())
        .then(|| format!("Chart {new} is another major version than {old}."))
}

/// Whoever knew of the change would have edited the values with it. A chart that keeps its version
/// is the team's own.
pub fn values_untouched(evidence: &Evidence) -> Option<String> {
    let is_new_version = evidence.baseline.chart_version() != evidence.now.chart_version();
    ignored(evidence).filter(|_| is_new_version && evidence.is_unedited())?;
    let removes = || evidence.effects().iter().any(|effect| effect.harm == Harm::Removal);
    (evidence.missed().iter().any(|ignored| ignored.left_the_manifest) || removes())
        .then(|| "The values were not edited for the new chart, and the resources show it.".into())
}

/// Taking back the last edit together with its chart is a revert.
pub fn older(evidence: &Evidence) -> Option<String> {
    let is_revert = evidence.repeats.is_some_and(|repeat| repeat.edits_undone == 1);
    let edits = evidence.baseline.supplied_digest != evidence.now.supplied_digest;
    // Lower versions that never ran here, with nothing else changed, are a downgrade that someone
    // chose.
    let is_downgrade = evidence.repeats.is_none()
        && evidence.changed.is_empty()
        && evidence.losses.added.is_empty();
    (evidence.has_older_chart && edits && !is_revert && !is_downgrade)
        .then(|| "The chart went back to an older one.".into())
}

/// Values that are edited together with the chart's defaults tend to follow them.
pub fn new_defaults(evidence: &Evidence) -> Option<String> {
    let Evidence { baseline, now, .. } = evidence;
    let is_chosen =
        !evidence.lost_a_subchart && !evidence.has_older_chart && !evidence.changed.is_empty();
    // Adapting some values to a major version does not excuse missing others.
    (is_chosen && major_version(evidence).is_none() && baseline.defaults() != now.defaults())
        .then(|| "The chart's defaults changed in the same step.".into())
}
