//! Pictures of a history: a bar for each revision, as high as it has overrides, so that a loss is a
//! cliff.
//!
//! Across, all is in percent, so a picture fits any screen while its text keeps its size.

use std::collections::BTreeSet;
use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;

use super::link::Link;
use super::revisions::{Break, Entry, Revisions};
use crate::audit::Severity;
use crate::logbook::{Finding, Recent, Revision};
use crate::release::Status;
use crate::text::count;

pub const SPARKLINE_LENGTH: u32 = 20;
const SPARKLINE_HEIGHT: u32 = 22;
/// In pixels from the top, as in `plot.html`.
const FLOOR: u32 = 168;
const TALLEST: u32 = 104;
/// So that a short history does not get wide bars.
const FEWEST_SLOTS: usize = 8;
const MOST_LABELS: usize = 10;

/// Even a revision without overrides gets a bar.
fn height(overrides: u32, most: u32, tallest: u32) -> u32 {
    (overrides * tallest / most.max(1)).max(2)
}

fn class(status: Status, is_accident: bool, in_cluster: bool) -> String {
    let kind = if status == Status::Failed || status.is_pending() {
        "attempt"
    } else if is_accident {
        "accident"
    } else {
        "usual"
    };
    format!("bar {kind}{}", if in_cluster { "" } else { " pruned" })
}

/// The small picture in a list of releases.
#[derive(Template)]
#[template(path = "sparkline.html")]
pub struct Sparkline<'a> {
    /// Each with its height.
    bars: Vec<(&'a Recent, u32)>,
    most: u32,
    now: u32,
}

impl<'a> Sparkline<'a> {
    pub fn new(steps: &'a [Recent]) -> Self {
        let most = steps.iter().map(|step| step.overrides).max().unwrap_or_default();
        let bar = |step: &'a Recent| (step, height(step.overrides, most, SPARKLINE_HEIGHT));
        Self {
            bars: steps.iter().map(bar).collect(),
            most,
            now: steps.last().map_or(0, |step| step.overrides),
        }
    }
}

#[derive(Template)]
#[template(path = "plot.html")]
pub struct Plot<'a> {
    bars: Vec<Bar<'a>>,
    /// Each has a slot of its own, and comes with the left edge of that.
    breaks: Vec<(Break, f32)>,
    /// A bar's share of the width, in percent.
    slot: f32,
}

struct Bar<'a> {
    revision: &'a Revision,
    name: &'a str,
    link: Link,
    class: String,
    left: f32,
    top: u32,
    /// Its worst finding.
    finding: Option<&'a Finding>,
    is_new_chart: bool,
    names_chart: bool,
    /// Whether it has room for its number and date below, and whether for its count above.
    is_labelled: bool,
    is_counted: bool,
}

impl<'a> Plot<'a> {
    /// Of `revisions.all[shown]`. `findings` are the release's, worst first.
    pub fn new(revisions: &'a Revisions, shown: Range<usize>, findings: &'a [Finding]) -> Self {
        let entries = revisions.entries(shown.clone());
        let most = revisions.all[shown].iter().map(|it| it.overrides).max().unwrap_or_default();
        let slot = 100.0 / entries.len().max(FEWEST_SLOTS) as f32;
        let stride = entries.len().div_ceil(MOST_LABELS);
        let mut plot = Self { bars: Vec::new(), breaks: Vec::new(), slot };
        let mut last_named = None;
        for (column, entry) in entries.iter().enumerate() {
            let left = column as f32 * slot;
            let revision = match *entry {
                Entry::Revision(revision) => revision,
                Entry::Break(gap) => {
                    plot.breaks.push((gap, left));
                    continue;
                }
            };
            let finding = findings.iter().find(|finding| finding.revision_id == revision.id);
            let is_accident = finding.is_some_and(|finding| finding.severity == Severity::Critical);
            let is_new_chart = revisions.before(revision).is_some_and(|before| {
                (&before.chart, &before.chart_version) != (&revision.chart, &revision.chart_version)
            });
            let names_chart =
                last_named.is_none_or(|last| is_new_chart && column >= last + 2 * stride);
            if names_chart {
                last_named = Some(column);
            }
            let is_labelled = column % stride == stride / 2;
            plot.bars.push(Bar {
                revision,
                name: revisions.name(&revision.id),
                link: revisions.link_to(revision),
                class: class(revision.status, is_accident, revision.in_cluster),
                left,
                top: FLOOR - height(revision.overrides, most, TALLEST),
                finding,
                is_new_chart,
                names_chart,
                is_labelled,
                is_counted: is_labelled || entries.len() <= 2 * MOST_LABELS,
            });
        }
        plot
    }

    /// The marks of the breaks that it has, for the legend.
    fn kinds_of_break(&self) -> BTreeSet<(&'static str, &'static str)> {
        self.breaks.iter().map(|(gap, _)| mark(gap)).collect()
    }
}

/// The id of a break's symbol in `plot.html`, and what the legend calls it.
fn mark(gap: &Break) -> (&'static str, &'static str) {
    match gap {
        Break::Missing { .. } => ("missing", "revisions not on record"),
        Break::Reinstalled { .. } => ("reinstalled", "uninstalled and reinstalled"),
        Break::WentBack => ("went-back", "history went back"),
        Break::Uninstalled { .. } => ("uninstalled", "uninstalled"),
    }
}

impl Bar<'_> {
    fn tooltip(&self) -> String {
        let Revision { overrides, status, chart_version, deployed_at, .. } = self.revision;
        let overrides = count(*overrides as usize, "override");
        let time = crate::time::minute(*deployed_at);
        format!("Revision {}: {overrides}, {status}, chart {chart_version}, {time} UTC", self.name)
    }
}

impl HtmlSafe for Sparkline<'_> {}
impl HtmlSafe for Plot<'_> {}
