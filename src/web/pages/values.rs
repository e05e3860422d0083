//! A revision's values as a tree.

use askama::Template;
use regex::{Regex, RegexBuilder};

use super::address::ReleaseAddress;
use super::lines::{Lines, Mark, large_text};
use super::link::Link;
use super::pager::Pager;
use super::revisions::{Entry, Revisions};
use super::{Frame, PageResult, show};
use crate::audit::Origin;
use crate::logbook::{Attribution, Blame, Blamed, Holding, Revision, RevisionSelector, WhyMasked};
use crate::mask::{Reasons, holds_mask};
use crate::release::Status;
use crate::text::printable;
use crate::values::Path;
use crate::web::Site;

const VALUES_SHOWN: usize = 500;
/// The stylesheet indents no further.
const DEEPEST: usize = 6;

#[derive(Template)]
#[template(path = "values.html")]
struct ValuesPage<'a> {
    frame: &'a Frame,
    revisions: &'a Revisions,
    revision: &'a Revision,
    /// This page with its revision named.
    pinned: Link,
    origin: Option<Origin>,
    search: &'a str,
    /// How many of the values that were searched for have each origin.
    origins: [(Origin, usize); 3],
    matching: usize,
    answer: &'a Attribution,
    nodes: Vec<Node<'a>>,
    pattern: Option<Regex>,
    may_reveal: bool,
    reasons: Option<Reasons>,
    pager: Pager,
}

struct Node<'a> {
    path: Path,
    name: String,
    depth: usize,
    /// `None` for a map.
    leaf: Option<&'a Blamed>,
}

pub async fn page(site: Site, frame: Frame, address: ReleaseAddress) -> PageResult {
    let here = &frame.here;
    let revisions = Revisions::load(&site, &address).await?;
    let revision = revisions.named_by(&frame, "revision").unwrap_or(revisions.latest());
    let origin = frame.word("origin");
    let search = here.filled("q").unwrap_or_default();

    let question = Blame { of: RevisionSelector::of(&revisions.release, revision), path: None };
    let mut answer = site.ask(&question).await?;
    answer.values.retain(|value| mentions(value, &search));
    let matching = answer.values.len();
    let origins = [Origin::Supplied, Origin::Carried, Origin::Default].map(|origin| {
        (origin, answer.values.iter().filter(|it| it.holding.origin == Some(origin)).count())
    });
    answer.values.retain(|value| origin.is_none() || value.holding.origin == origin);

    let (shown, pager) = Pager::paginate(here, &answer.values, VALUES_SHOWN);
    let pattern = RegexBuilder::new(&regex::escape(&search)).case_insensitive(true).build();
    let page = ValuesPage {
        frame: &frame,
        revisions: &revisions,
        revision,
        pinned: revisions.address.values(&revision.id).with("q", &search),
        origin,
        search: &search,
        origins,
        matching,
        answer: &answer,
        nodes: nodes(shown),
        pattern: pattern.ok().filter(|_| !search.is_empty()),
        may_reveal: site.may_reveal(&revisions.release.place()).await?,
        reasons: site.ask(&WhyMasked(&revisions.release)).await?,
        pager,
    };
    let title = format!("{}: values of revision {}", address.release, revisions.name(&revision.id));
    frame.show(&title, &page)
}

/// Looks in every spelling that a page prints: the tree shows a key without the backslashes of its
/// path, and a large value without those of JSON.
fn mentions(value: &Blamed, search: &str) -> bool {
    let search = search.to_lowercase();
    let has = |text: String| text.to_lowercase().contains(&search);
    search.is_empty()
        || has(value.path.to_string())
        || has(printable(&value.path.keys().collect::<Vec<_>>().join(".")).into())
        || has(printable(&value.holding.value.to_string()).into())
        || large_text(&value.holding.value).is_some_and(has)
}

/// A value that does not fit its cell, and whether the lines that the default lacks are marked.
fn large(holding: &Holding, search: Option<&Regex>) -> Option<(Lines, bool)> {
    let Holding { value, chart_default, .. } = holding;
    large_text(value)?;
    let compared = large_text(chart_default).and_then(|_| Lines::compared(chart_default, value));
    let is_marked = compared.is_some();
    let lines = compared.map_or_else(|| Lines::whole(value, Mark::Same), Lines::without_removed);
    Some((search.into_iter().fold(lines, Lines::searched), is_marked))
}

/// The leaves, each after those maps above it that the one before is not in.
fn nodes(values: &[Blamed]) -> Vec<Node<'_>> {
    let (mut nodes, mut previous) = (Vec::new(), &Path::root());
    for value in values {
        let length = value.path.segments().len();
        for (depth, key) in value.path.keys().enumerate() {
            let (path, leaf) =
                (value.path.prefix(depth + 1), (depth + 1 == length).then_some(value));
            if leaf.is_some() || !previous.starts_with(&path) {
                let (name, depth) = (printable(key).into(), depth.min(DEEPEST));
                nodes.push(Node { path, name, depth, leaf });
            }
        }
        previous = &value.path;
    }
    nodes
}
