//! Signs in what happened to the chart.

use super::Strength;
use crate::audit::Harm;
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

pub fn ignored(evidence: &Evidence) -> Strength {
    let missed = Some(evidence.missed()).filter(|missed| !missed.is_empty())?;
    let (old, new) = (evidence.baseline.chart_version(), evidence.now.chart_version());
    let paths = enumerate(missed.iter().map(|ignored| &ignored.key.path), 3);
    let shows = || {
        missed.iter().any(|ignored| ignored.left_the_manifest)
            || evidence.effects().first().is_some_and(|effect| effect.harm >= Harm::Capacity)
    };
    // Whoever knew of the change would have edited the values with it. Adapting some of them to a
    // major version does not excuse missing others, but a team's own chart often stays below 1.0.
    let is_unedited = old != new && evidence.is_unedited();
    if evidence.crosses_major_version() && (is_unedited || !new.starts_with("0.")) {
        Some((2, format!("Chart {new} is another major version, and does not read {paths}.")))
    } else if is_unedited && shows() {
        Some((2, format!("The values were not edited for chart {new}, which ignores {paths}.")))
    } else {
        (old != new && shows()).then(|| (1, format!("The new chart does not read {paths}.")))
    }
}

/// Values that are edited together with the chart's defaults tend to follow them. Each version of
/// a published chart changes some default, so there it must be one in the same section.
pub fn new_defaults(evidence: &Evidence) -> Strength {
    let Evidence { baseline, now, .. } = evidence;
    let is_chosen =
        !evidence.lost_a_subchart && !evidence.has_older_chart && !evidence.changed.is_empty();
    let is_near = || {
        let sections = evidence.sections(evidence.changed.iter().map(|key| &key.path));
        baseline.chart_version() == now.chart_version()
            || sections.iter().any(|section| baseline.default(section) != now.default(section))
    };
    (is_chosen && baseline.defaults() != now.defaults() && is_near())
        .then(|| (1, "The chart's defaults changed in the same step.".into()))
}
