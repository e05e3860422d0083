//! A revision's values as a tree, and the history of one path.

use askama::Template;
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::link::Link;
use super::pager::Pager;
use super::{Frame, PageResult, QueryString, show};
use crate::audit::Origin;
use crate::logbook::{Attribution, Blame, Blamed, Holding, Revision, RevisionRef};
use crate::release::Status;
use crate::text::printable;
use crate::values::Path;
use crate::web::Site;

const VALUES_SHOWN: usize = 500;
const STATES_SHOWN: usize = 200;
/// The stylesheet indents no further.
const DEEPEST: usize = 6;

#[derive(Deserialize)]
pub struct ValuesQuery {
    revision: Option<RevisionRef>,
    origin: Option<Origin>,
    #[serde(default)]
    q: String,
}

#[derive(Template)]
#[template(path = "values.html")]
struct ValueTree<'a> {
    address: &'a ReleaseAddress,
    /// This page with its revision named.
    pinned: Link,
    history: &'a [Revision],
    revision: &'a Revision,
    filter: &'a ValuesQuery,
    /// How many of the values that were searched for have each origin.
    origins: [(Origin, usize); 3],
    matching: usize,
    nodes: Vec<Node<'a>>,
    pager: Pager,
}

struct Node<'a> {
    path: Path,
    name: String,
    depth: usize,
    /// `None` for a map.
    leaf: Option<&'a Blamed>,
}

pub async fn tree(
    site: Site,
    frame: Frame,
    address: ReleaseAddress,
    QueryString(filter): QueryString<ValuesQuery>,
) -> PageResult {
    let (selector, release, revision) =
        (address.selector(), address.release.clone(), filter.revision.clone());
    let Attribution { revision, mut values, .. } =
        site.ask(&Blame { selector, release, revision, ..Blame::default() }).await?;
    let history = site.ask(&address.history()).await?;

    let search = filter.q.trim().to_lowercase();
    let mentions = |text: String| text.to_lowercase().contains(&search);
    values.retain(|value| {
        mentions(value.path.to_string()) || mentions(value.holding.value.to_string())
    });
    let tally = |origin| {
        (origin, values.iter().filter(|value| value.holding.origin == Some(origin)).count())
    };
    let (origins, matching) =
        ([Origin::Supplied, Origin::Carried, Origin::Default].map(tally), values.len());
    values.retain(|value| filter.origin.is_none() || value.holding.origin == filter.origin);

    let (shown, pager) = Pager::paginate(&frame.here, &values, VALUES_SHOWN);
    let tree = ValueTree {
        address: &address,
        pinned: frame.here.with("revision", &revision.id),
        history: &history,
        revision: &revision,
        filter: &filter,
        origins,
        matching,
        nodes: nodes(shown),
        pager,
    };
    frame.show(&format!("{}: values of revision {}", address.release, revision.revision), &tree)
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
                nodes.push(Node {
                    path,
                    name: printable(key).into(),
                    depth: depth.min(DEEPEST),
                    leaf,
                });
            }
        }
        previous = &value.path;
    }
    nodes
}

#[derive(Deserialize)]
pub struct BlameQuery {
    path: Path,
}

#[derive(Template)]
#[template(path = "blame.html")]
struct PathHistory<'a> {
    address: &'a ReleaseAddress,
    path: &'a Path,
    /// Each leaf at or below the path, with its states, latest first.
    leaves: Vec<&'a [(&'a Blamed, &'a Holding)]>,
    answer: &'a Attribution,
    everywhere: Link,
    pager: Pager,
}

pub async fn history(
    site: Site,
    frame: Frame,
    address: ReleaseAddress,
    QueryString(BlameQuery { path }): QueryString<BlameQuery>,
) -> PageResult {
    let (selector, release) = (address.selector(), address.release.clone());
    let answer = site
        .ask(&Blame { selector, release, path: Some(path.clone()), ..Blame::default() })
        .await?;
    let states: Vec<_> = answer
        .values
        .iter()
        .flat_map(|leaf| leaf.history.iter().rev().map(move |state| (leaf, state)))
        .collect();
    let (shown, pager) = Pager::paginate(&frame.here, &states, STATES_SHOWN);
    let leaves = shown.chunk_by(|a, b| a.0.path == b.0.path).collect();
    let everywhere = Link::local("/changes").with("path", &path);
    let page =
        PathHistory { address: &address, path: &path, leaves, answer: &answer, everywhere, pager };
    frame.show(&format!("{}: {path}", address.release), &page)
}
