//! Two revisions side by side.

use std::collections::BTreeSet;
use std::ops::Range;

use askama::Template;
use askama::filters::HtmlSafe;

use super::address::ReleaseAddress;
use super::lines::{Lines, paired};
use super::link::Link;
use super::mistake::{Mistake, Mistakes, word};
use super::pager::Pager;
use super::reveal::DiffButton;
use super::revisions::Revisions;
use super::{Frame, StatusAndPage, show};
use crate::logbook::{
    Compared, Comparison, Delta, Diff, Layer, Revision, RevisionRef, Source, Values,
};
use crate::markdown;
use crate::release::Status;
use crate::values::{Change, Path, Tree, Value, leaves};
use crate::web::Site;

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
    here: &'a Link,
    revisions: &'a Revisions,
    choice: &'a Choice,
    /// This page with both revisions named, so that it stays the same after the next upgrade.
    pinned: &'a Link,
    reveal: Option<DiffButton>,
    /// Without the key, there are no resources to compare.
    has_key: bool,
    /// `None` where there is nothing to compare with.
    answer: Result<Option<SideBySide<'a>>, &'a Mistake>,
}

#[derive(Template)]
#[template(path = "side_by_side.html")]
struct SideBySide<'a> {
    revisions: &'a Revisions,
    pinned: &'a Link,
    comparison: &'a Comparison,
    layer: Compared,
    has_key: bool,
    differences: Differences<'a>,
    version_labels: Option<&'a str>,
    pager: Pager,
    unchanged: Vec<(Path, &'a Value)>,
}

impl HtmlSafe for SideBySide<'_> {}

/// What the form shows: ids, of which `from` is empty for an install. After a mistake, it holds as
/// much as could be read.
#[derive(Default)]
struct Choice {
    from: String,
    to: String,
    layer: Compared,
}

pub async fn page(site: Site, frame: Frame, address: ReleaseAddress) -> StatusAndPage {
    let revisions = Revisions::load(&site, &address).await?;
    let (choice, mistake) = Choice::read(&site, &frame.here, &revisions).await;
    let mut answer = match mistake {
        Some(mistake) => Err(mistake),
        None => compare(&site, &revisions, &choice).await,
    };
    let found = answer.as_mut().ok().and_then(Option::as_mut);
    let version_labels = found.and_then(|(comparison, _)| comparison.fold_version_labels());

    let from = Some(choice.from.as_str()).filter(|from| !from.is_empty());
    let reveal = DiffButton::new(&site, &revisions.release, from, &choice.to, choice.layer).await?;
    let pinned = revisions.address.diff(&choice.to).with("from", &choice.from);
    let pinned = pinned.with("layer", choice.layer);
    let side_by_side = |(comparison, values)| SideBySide {
        version_labels: version_labels.as_deref(),
        ..SideBySide::new(&site, &frame.here, &revisions, &pinned, choice.layer, comparison, values)
    };
    let shown = answer.as_ref().map(|found| found.as_ref().map(|(a, b)| side_by_side((a, b))));
    let page = DiffPage {
        reveal,
        has_key: site.has_key(),
        here: &frame.here,
        revisions: &revisions,
        choice: &choice,
        pinned: &pinned,
        answer: shown,
    };
    let title = format!("{}: diff of revision {}", address.release, revisions.name(&choice.to));
    Ok((Mistake::status_of(&answer), frame.show(&title, &page)?))
}

impl Choice {
    /// Where it is not known what ran before a revision, the one before it on record stands in.
    async fn read(site: &Site, here: &Link, revisions: &Revisions) -> (Self, Option<Mistake>) {
        let mut mistakes = Mistakes::default();
        let from = mistakes.note(revisions.named_by(site, here, "from").await);
        let to = mistakes.note(revisions.named_by(site, here, "to").await);
        let layer = mistakes.note(word(here, "layer")).unwrap_or_default();

        let to = to.unwrap_or(revisions.latest());
        let stand_in = revisions.before(to).filter(|_| !to.has_known_past);
        let from = from.or(revisions.baseline_of(to)).or(stand_in);
        let from = from.map(|from| from.id.clone()).unwrap_or_default();
        (Self { from, to: to.id.clone(), layer }, mistakes.first())
    }
}

/// The differences, and all values of the later side.
async fn compare(
    site: &Site,
    revisions: &Revisions,
    choice: &Choice,
) -> Result<Option<(Comparison, Tree)>, Mistake> {
    let from = revisions.with_id(&choice.from).map(|from| RevisionRef::Id(from.id.clone()));
    if from.is_none() && revisions.with_id(&choice.to).is_some_and(|to| !to.has_known_past) {
        return Ok(None);
    }
    let (selector, release) = (revisions.address.selector(), revisions.address.release.clone());
    let to = Some(RevisionRef::Id(choice.to.clone()));
    let values = Values {
        selector: selector.clone(),
        release: release.clone(),
        revision: to.clone(),
        at: None,
        layer: Layer::Supplied,
    };
    let values = match choice.layer {
        Compared::Supplied => site.ask(&values).await?,
        Compared::Computed => site.ask(&Values { layer: Layer::Computed, ..values }).await?,
        Compared::Manifest => Tree::new(),
    };
    let diff = Diff { selector, release, from, to, layer: choice.layer, ..Diff::default() };
    Ok(Some((site.ask(&diff).await?, values)))
}

impl<'a> SideBySide<'a> {
    fn new(
        site: &Site,
        here: &Link,
        revisions: &'a Revisions,
        pinned: &'a Link,
        layer: Compared,
        comparison: &'a Comparison,
        values: &'a Tree,
    ) -> Self {
        let (shown, pager) = Pager::paginate(here, &comparison.differences, DIFFERENCES_SHOWN);
        let name = |revision: &Revision| format!("Revision {}", revisions.name(&revision.id));
        let from = comparison.from.as_ref().map_or("Before the install".into(), name);
        let (address, sides) = (&revisions.address, [from, name(&comparison.to)]);
        Self {
            revisions,
            pinned,
            comparison,
            layer,
            has_key: site.has_key(),
            differences: Differences { address, sides, shown, total: pager.total },
            version_labels: None,
            pager,
            unchanged: untouched(values, &comparison.differences),
        }
    }

    /// Of the differences on this page.
    fn markdown(&self) -> show::Markdown {
        let Comparison { release, from, to, differences, .. } = self.comparison;
        let name = |revision: &Revision| format!("revision {}", self.revisions.name(&revision.id));
        let from = from.as_ref().map_or("before the install".into(), name);
        let mut heading = format!(
            "Diff ({}) of {release} of cluster {}, from {from} to {}.",
            self.layer,
            release.cluster,
            name(to)
        );
        let Range { start, end } = self.pager.range;
        if end - start < differences.len() {
            heading += &format!(" Differences {}-{end} of {}.", start + 1, differences.len());
        }
        heading.extend(self.version_labels.map(|line| format!(" {line}")));
        let table = markdown::differences(&differences[start..end]);
        show::markdown(markdown::paragraph(&heading) + &table)
    }

    /// Whether revisions between the two were never seen. They may have made some of the changes.
    fn spans_gap(&self, from: &Revision) -> bool {
        let ends = [from.position, self.comparison.to.position];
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

#[derive(Template)]
#[template(path = "differences.html")]
pub struct Differences<'a> {
    pub address: &'a ReleaseAddress,
    /// The headings of the columns before and after.
    pub sides: [String; 2],
    pub shown: &'a [Delta],
    pub total: usize,
}

impl HtmlSafe for Differences<'_> {}

impl Differences<'_> {
    /// One for each resource, or one for all values.
    fn groups(&self) -> impl Iterator<Item = &[Delta]> {
        self.shown.chunk_by(|a, b| a.resource == b.resource)
    }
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

    /// What does not fit the cells, and has no hunks to show it.
    fn large_sides(&self) -> Vec<Lines> {
        let Delta { before, after, hunks, .. } = self.delta;
        let sides = hunks.is_empty().then(|| Lines::of_change(before, after));
        sides.flatten().unwrap_or_default()
    }
}
