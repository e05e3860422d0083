//! Two revisions side by side.

use std::collections::BTreeSet;

use askama::Template;
use askama::filters::HtmlSafe;
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::link::Link;
use super::pager::Pager;
use super::{Frame, PageResult, QueryString, show};
use crate::logbook::{
    Compared, Comparison, Delta, Diff, Hunk, Layer, Revision, RevisionRef, Source, Values,
};
use crate::text::printable;
use crate::values::{Change, Path, Tree, Value, leaves};
use crate::web::Site;

const DIFFERENCES_SHOWN: usize = 300;
const UNCHANGED_SHOWN: usize = 300;
const LAYERS: [(Compared, &str); 3] = [
    (Compared::Supplied, "Supplied"),
    (Compared::Computed, "Computed"),
    (Compared::Manifest, "Resources"),
];

#[derive(Deserialize)]
pub struct DiffQuery {
    from: Option<RevisionRef>,
    to: Option<RevisionRef>,
    #[serde(default)]
    layer: Compared,
}

#[derive(Template)]
#[template(path = "diff.html")]
struct SideBySide<'a> {
    address: &'a ReleaseAddress,
    /// This page with both revisions named, so that it stays the same after the next upgrade.
    pinned: Link,
    history: &'a [Revision],
    comparison: &'a Comparison,
    from_id: &'a str,
    layer: Compared,
    /// One group for each resource, or one for all values.
    groups: Vec<&'a [Delta]>,
    pager: Pager,
    unchanged: Vec<(Path, &'a Value)>,
}

pub async fn page(
    site: Site,
    frame: Frame,
    address: ReleaseAddress,
    QueryString(query): QueryString<DiffQuery>,
) -> PageResult {
    let (DiffQuery { from, to, layer }, release) = (query, address.release.clone());
    let question =
        Diff { selector: address.selector(), release, from, to, layer, ..Diff::default() };
    let comparison = site.ask(&question).await?;
    let history = site.ask(&address.history()).await?;
    let values_of = |layer| {
        let revision = Some(RevisionRef::Id(comparison.to.id.clone()));
        Values {
            selector: address.selector(),
            release: address.release.clone(),
            revision,
            at: None,
            layer,
        }
    };
    let values = match layer {
        Compared::Supplied => site.ask(&values_of(Layer::Supplied)).await?,
        Compared::Computed => site.ask(&values_of(Layer::Computed)).await?,
        Compared::Manifest => Tree::new(),
    };

    let from_id = comparison.from.as_ref().map_or("", |from| from.id.as_str());
    let (shown, pager) = Pager::paginate(&frame.here, &comparison.differences, DIFFERENCES_SHOWN);
    let page = SideBySide {
        address: &address,
        pinned: address.diff(&comparison.to.id).with("from", from_id),
        history: &history,
        comparison: &comparison,
        from_id,
        layer,
        groups: shown.chunk_by(|a, b| a.resource == b.resource).collect(),
        pager,
        unchanged: untouched(&values, &comparison.differences),
    };
    frame.show(&format!("{}: diff of revision {}", address.release, comparison.to.revision), &page)
}

/// The leaves that no difference lies at, above or within.
fn untouched<'a>(values: &'a Tree, differences: &[Delta]) -> Vec<(Path, &'a Value)> {
    let changed: BTreeSet<_> = differences.iter().map(|delta| delta.path.clone()).collect();
    let is_touched = |leaf: &Path| {
        changed.range(leaf..).next().is_some_and(|path| path.starts_with(leaf))
            || (1..leaf.segments().len()).any(|length| changed.contains(&leaf.prefix(length)))
    };
    leaves(values).into_iter().filter(|(path, _)| !is_touched(path)).collect()
}

/// A row of a table with the columns path, before and after.
#[derive(Template)]
#[template(path = "delta.html")]
pub struct DeltaRow<'a> {
    address: &'a ReleaseAddress,
    delta: &'a Delta,
}

impl HtmlSafe for DeltaRow<'_> {}

pub fn row<'a>(address: &'a ReleaseAddress, delta: &'a Delta) -> DeltaRow<'a> {
    DeltaRow { address, delta }
}

impl DeltaRow<'_> {
    fn change(&self) -> (&'static str, &'static str) {
        match self.delta.change {
            Change::Added => ("added", "+"),
            Change::Removed => ("removed", "−"),
            Change::Changed => ("changed", "~"),
        }
    }
}

/// One side of a row in a diff of text. Without a number, it only fills the gap opposite a line.
#[derive(Debug, Default, PartialEq)]
struct HunkLine {
    number: Option<usize>,
    class: &'static str,
    text: String,
}

/// A hunk's lines in pairs, with those that went opposite those that came.
fn paired(hunk: &Hunk) -> Vec<[HunkLine; 2]> {
    let (mut before, mut after, mut rows) = (hunk.before_line.., hunk.after_line.., Vec::new());
    let line = |numbers: &mut std::ops::RangeFrom<usize>, class, text: &String| HunkLine {
        number: numbers.next(),
        class,
        text: printable(text.get(1..).unwrap_or_default()).into(),
    };
    for run in hunk.lines.chunk_by(|a, b| !a.starts_with(' ') && !b.starts_with(' ')) {
        if let [same] = run
            && same.starts_with(' ')
        {
            rows.push([line(&mut before, "same", same), line(&mut after, "same", same)]);
            continue;
        }
        let (went, came): (Vec<_>, Vec<_>) = run.iter().partition(|text| text.starts_with('-'));
        for index in 0..went.len().max(came.len()) {
            let left = went.get(index).map(|text| line(&mut before, "went", text));
            let right = came.get(index).map(|text| line(&mut after, "came", text));
            rows.push([left, right].map(Option::unwrap_or_default));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_went_stand_opposite_those_that_came() {
        let lines = [" a", "-b", "+B", "+C", " d"].map(String::from).into();
        let rows = paired(&Hunk { before_line: 1, after_line: 11, lines });
        let side = |line: &HunkLine| format!("{}{}", line.number.unwrap_or_default(), line.text);
        let rows: Vec<_> =
            rows.iter().map(|[left, right]| format!("{} {}", side(left), side(right))).collect();
        assert_eq!(rows, ["1a 11a", "2b 12B", "0 13C", "3d 14d"]);
    }
}
