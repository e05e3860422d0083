//! Pictures of a history: a bar for each revision, as high as it has overrides, so that a loss is a
//! cliff.
//!
//! Across, all is in percent, so a picture fits any screen while its text keeps its size.

use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;

use super::address::ReleaseAddress;
use super::link::Link;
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
    let kind = match status {
        Status::Failed => "failed",
        _ if is_accident => "accident",
        _ => "usual",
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
    /// A bar's share of the width, in percent.
    slot: f32,
}

struct Bar<'a> {
    revision: &'a Revision,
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
    /// Of `history[shown]`. `findings` are the release's, worst first.
    pub fn new(
        address: &ReleaseAddress,
        history: &'a [Revision],
        shown: Range<usize>,
        findings: &'a [Finding],
    ) -> Self {
        let most = history[shown.clone()]
            .iter()
            .map(|revision| revision.overrides)
            .max()
            .unwrap_or_default();
        let (slot, stride) =
            (100.0 / shown.len().max(FEWEST_SLOTS) as f32, shown.len().div_ceil(MOST_LABELS));
        let mut last_named = None;
        let bar = |index: usize| {
            let (revision, before, column) =
                (&history[index], history[..index].last(), index - shown.start);
            let finding = findings.iter().find(|finding| finding.revision_id == revision.id);
            let is_accident = finding.is_some_and(|finding| finding.severity == Severity::Critical);
            let is_new_chart = before.is_some_and(|before| {
                (&before.chart, &before.chart_version) != (&revision.chart, &revision.chart_version)
            });
            let has_room = last_named.is_none_or(|last| column >= last + 2 * stride);
            let names_chart = (is_new_chart || column == 0) && has_room;
            last_named = if names_chart { Some(column) } else { last_named };
            let is_labelled = column % stride == stride / 2;
            Bar {
                revision,
                link: address.revision(revision),
                class: class(revision.status, is_accident, revision.in_cluster),
                left: column as f32 * slot,
                top: FLOOR - height(revision.overrides, most, TALLEST),
                finding,
                is_new_chart,
                names_chart,
                is_labelled,
                is_counted: is_labelled || shown.len() <= 2 * MOST_LABELS,
            }
        };
        Self { bars: shown.clone().map(bar).collect(), slot }
    }
}

impl Bar<'_> {
    fn tooltip(&self) -> String {
        let Revision { revision, overrides, status, chart_version, deployed_at, .. } =
            self.revision;
        let (overrides, time) =
            (count(*overrides as usize, "override"), deployed_at.strftime("%Y-%m-%d %H:%M"));
        format!("Revision {revision}: {overrides}, {status}, chart {chart_version}, {time} UTC")
    }
}

impl HtmlSafe for Sparkline<'_> {}
impl HtmlSafe for Plot<'_> {}
