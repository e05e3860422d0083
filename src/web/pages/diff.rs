//! Two revisions side by side.

use std::collections::BTreeSet;
use std::ops::Range;

use askama::Template;

use super::address::ReleaseAddress;
use super::lines::Lines;
use super::link::Link;
use super::pager::Pager;
use super::revisions::{Entry, Revisions};
use super::{Frame, PageResult, diff, show};
use crate::logbook::{
    Compared, Comparison, Delta, Diff, Layer, Revision, RevisionRef, RevisionSelector, Values,
};
use crate::markdown;
use crate::release::Status;
use crate::values::{Path, Tree, Value, leaves};
use crate::web::{Problem, Site};

const DIFFERENCES_SHOWN: usize = 300;
const UNCHANGED_SHOWN: usize = 300;
const LAYERS: [(Compared, &str); 3] = [
    (Compared::Supplied, "Supplied"),
    (Compared::Computed, "Computed"),
    (Compared::Manifest, "Resources"),
];

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    frame: &'a Frame,
    revisions: &'a Revisions,
    /// `None` for an install.
    from: Option<&'a Revision>,
    to: &'a Revision,
    layer: Compared,
    /// This page with both revisions named, so that it stays the same after the next upgrade.
    pinned: Link,
    may_reveal: bool,
    /// Without the key, there are no resources to compare.
    has_key: bool,
    is_compared: bool,
    shown: &'a [Delta],
    pager: Pager,
    version_labels: Option<String>,
    unchanged: Vec<(Path, &'a Value)>,
}

pub async fn page(site: Site, frame: Frame, address: ReleaseAddress) -> PageResult {
    let revisions = &Revisions::load(&site, &address).await?;
    let from = revisions.named_by(&frame, "from");
    let to = revisions.named_by(&frame, "to").unwrap_or(revisions.latest());
    // Where it is not known what ran before a revision, take the one before it on record.
    let before = revisions.before(to).filter(|_| !to.has_known_past);
    let from = from.or(revisions.baseline_of(to)).or(before);
    let layer = frame.word("layer").unwrap_or_default();

    let mut answer = None;
    if frame.mistake().is_none() && (from.is_some() || to.has_known_past) {
        answer = frame.note(compare(&site, revisions, from, to, layer).await);
    }
    let version_labels = answer.as_mut().and_then(|(it, _)| it.fold_version_labels());
    let is_compared = answer.is_some();
    let (differences, values) =
        answer.map(|(it, values)| (it.differences, values)).unwrap_or_default();
    let (shown, pager) = Pager::paginate(&frame.here, &differences, DIFFERENCES_SHOWN);
    let pinned = revisions.address.diff(&to.id).with("from", from.map_or("", |from| &from.id));
    let page = DiffPage {
        frame: &frame,
        revisions,
        from,
        to,
        layer,
        pinned: pinned.with("layer", layer),
        may_reveal: site.may_reveal(&revisions.release.place()).await?,
        has_key: site.has_key(),
        is_compared,
        shown,
        pager,
        version_labels,
        unchanged: untouched(&values, &differences),
    };
    frame.show(&format!("{}: diff of revision {}", address.release, revisions.name(&to.id)), &page)
}

/// The differences, and all values of the later side.
async fn compare(
    site: &Site,
    revisions: &Revisions,
    from: Option<&Revision>,
    to: &Revision,
    layer: Compared,
) -> Result<(Comparison, Tree), Problem> {
    let of = RevisionSelector::of(&revisions.release, to);
    let (selector, release, to) = (of.selector.clone(), of.release.clone(), of.revision.clone());
    let values = match layer {
        Compared::Supplied => site.ask(&Values { of, layer: Layer::Supplied }).await?,
        Compared::Computed => site.ask(&Values { of, layer: Layer::Computed }).await?,
        Compared::Manifest => Tree::new(),
    };
    let from = from.map(|from| RevisionRef::Id(from.id.clone()));
    Ok((site.ask(&Diff { selector, release, from, to, layer, ..Diff::default() }).await?, values))
}

impl DiffPage<'_> {
    fn id_of_from(&self) -> &str {
        self.from.map_or("", |from| &from.id)
    }

    /// The headings of the columns before and after.
    fn sides(&self) -> [String; 2] {
        let name = |revision: &Revision| format!("Revision {}", self.revisions.name(&revision.id));
        [self.from.map_or("Before the install".into(), name), name(self.to)]
    }

    /// Of the differences on this page.
    fn markdown(&self) -> String {
        let (release, layer) = (&self.revisions.release, self.layer);
        let [from, to] = self.sides().map(|side| side[..1].to_lowercase() + &side[1..]);
        let mut heading = format!(
            "Diff ({layer}) of {release} of cluster {}, from {from} to {to}.",
            release.cluster
        );
        let Pager { range: Range { start, end }, total, .. } = self.pager;
        if end - start < total {
            heading += &format!(" Differences {}-{end} of {total}.", start + 1);
        }
        heading.extend(self.version_labels.as_ref().map(|line| format!(" {line}")));
        markdown::paragraph(&heading) + &markdown::differences(self.shown)
    }

    /// Whether revisions between the two were never seen. They may have made some of the changes.
    fn spans_gap(&self, from: &Revision) -> bool {
        let ends = [from.position, self.to.position];
        let between = ends[0].min(ends[1]) + 1..=ends[0].max(ends[1]);
        let mut all = self.revisions.all.iter();
        all.any(|revision| between.contains(&revision.position) && revision.missing_from.is_some())
    }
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

/// One for each resource, or one for all values.
pub fn groups(deltas: &[Delta]) -> impl Iterator<Item = &[Delta]> {
    deltas.chunk_by(|a, b| a.resource == b.resource)
}

/// What does not fit the cells, and has no hunks to show it.
pub fn large_sides(Delta { before, after, hunks, .. }: &Delta) -> Vec<Lines> {
    hunks.is_empty().then(|| Lines::of_change(before, after)).flatten().unwrap_or_default()
}
