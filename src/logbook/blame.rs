//! Where each value comes from, and since when.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::paging::short_listing;
use super::{
    Finding, Gap, Logbook, LogbookError, Question, Release, Result, Revision, RevisionSelector,
};
use crate::audit::{Kind, Origin};
use crate::release::Status;
use crate::review::Leaf;
use crate::store::{FindingFilter, LeafState, Leaves, Period, Which};
use crate::values::{Path, PathPattern, Segment, Value, same};

/// The values of one revision. With a path, those at and below it, and their history.
#[derive(Serialize, Deserialize, ToSchema, clap::Args)]
pub struct Blame {
    #[serde(flatten)]
    #[command(flatten)]
    pub of: RevisionSelector,
    /// Only this value or subtree, with its whole history; * and ? are wildcards
    #[schema(value_type = Option<String>)]
    #[arg(value_name = "KEY")]
    pub path: Option<PathPattern>,
}

short_listing!(Blame => Blamed: values);

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Attribution {
    pub release: Release,
    pub revision: Revision,
    /// The major version of the Helm that wrote the revision.
    pub helm: u8,
    pub values: Vec<Blamed>,
    /// The release's revisions that are not on record.
    pub gaps: Vec<Gap>,
    /// Where `--reuse-values` has kept an earlier chart's defaults: the finding that says so.
    pub stale_defaults: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Blamed {
    pub path: Path,
    #[serde(flatten)]
    pub holding: Holding,
    /// Where the value is older than its origin, as when a default is later typed out: the revision
    /// since which it has had that origin.
    pub origin_since: Option<u32>,
    /// The subchart that the value belongs to.
    pub subchart: Option<String>,
    /// For a subchart's copy of a `global` value: the parent's, where that differs. The subchart
    /// renders with it.
    pub renders_as: Option<Value>,
    /// If a path was asked for: each state that it has had, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Holding>,
}

/// A computed value, and the revision that brought it.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Holding {
    pub value: Value,
    /// Null where there is no such value.
    pub origin: Option<Origin>,
    /// The chart's default that a supplied or carried value hides.
    pub chart_default: Value,
    pub since: u32,
    /// Whether revisions just before `since` are not on record, so that it may be older.
    pub or_earlier: bool,
    pub installation: u32,
    pub revision_id: String,
    pub status: Status,
    #[serde(skip)]
    was_deployed: bool,
    pub deployed_at: Timestamp,
    pub actor: Option<String>,
}

impl Question for Blame {
    type Answer = Attribution;

    async fn answer(&self, logbook: &Logbook) -> Result<Attribution> {
        let (reader, (release, revision)) = (&logbook.reader, self.of.find(logbook).await?);
        let mut values = trace(logbook, &release, &revision, self.path.as_ref()).await?;
        if let Some(path) = self.path.as_ref().filter(|_| values.is_empty()) {
            let (path, release) = (path.to_string(), release.to_string());
            return Err(LogbookError::NoPath { path, release, revision: revision.revision });
        }
        let (helm, subcharts) = reader.helm_and_subcharts(&revision).await?;
        if !subcharts.is_empty() {
            let leaves = reader.leaves(&release, &revision).await?;
            values.iter_mut().for_each(|blamed| blamed.place_among(&subcharts, &leaves));
        }
        let past = Period { since: None, until: Some(revision.deployed_at) };
        let gaps = reader.missing(release.filter(), past).await?;
        let stale_defaults = stale_defaults(logbook, &release, &revision).await?;
        Ok(Attribution { release, revision, helm, values, gaps, stale_defaults })
    }
}

/// Such a finding stays open for as long as each deployment runs on the old defaults.
async fn stale_defaults(
    logbook: &Logbook,
    release: &Release,
    revision: &Revision,
) -> Result<Option<String>> {
    let is_later_deployment = |finding: &Finding| {
        revision.was_deployed
            && finding.installation == revision.installation
            && finding.revision < revision.revision
            && finding.resolved_at.is_none_or(|end| revision.deployed_at < end)
    };
    let kind = Some(Kind::StaleDefaults);
    let filter = FindingFilter { releases: release.filter(), kind, ..FindingFilter::default() };
    let mut findings = logbook.reader.findings(filter).await?.into_iter();
    let found = findings.find(|it| it.revision_id == revision.id || is_later_deployment(it));
    Ok(found.map(|finding| finding.id))
}

/// By path: what `pattern` has ever named, with its history, or else each value of `revision`.
async fn trace(
    Logbook { reader, .. }: &Logbook,
    release: &Release,
    revision: &Revision,
    pattern: Option<&PathPattern>,
) -> Result<Vec<Blamed>> {
    let mut paths = None;
    if let Some(pattern) = pattern {
        let mut all = reader.paths(pattern.prefix(), pattern.fragment()).await?;
        all.retain(|it| {
            pattern.covers(&it.path) || (it.has_list && pattern.may_reach_into(&it.path))
        });
        paths = Some(all.iter().map(|path| path.pk).collect_vec());
    }
    let states = reader.leaf_states(release, revision, paths.as_deref()).await?;
    let positions = states.iter().map(|state| state.position).unique().collect_vec();
    let revisions = reader.revisions_at(release, &positions).await?;
    let revisions: HashMap<_, _> = revisions.iter().map(|it| (it.position, it)).collect();
    let install =
        reader.revision(release, Which::FirstOfInstallation(revision.installation)).await?;
    let install = install.as_ref().unwrap_or(revision);

    let blame = |states: &[LeafState], path: Path| {
        let within = &path.segments()[states[0].path.segments().len()..];
        let holding = |it: &LeafState| {
            Some(Holding::new(it.leaf.as_ref(), within, revisions.get(&it.position)?))
        };
        let history =
            states.iter().filter_map(holding).skip_while(|it| it.origin.is_none()).collect();
        Blamed::new(path, history, install)
    };
    let mut values = Vec::new();
    for states in states.chunk_by(|a, b| a.path == b.path) {
        if let Some(pattern) = pattern {
            values
                .extend(places(pattern, states).into_iter().filter_map(|path| blame(states, path)));
        } else if let Some(unbroken) = states.chunk_by(|a, b| a.until == Some(b.position)).last() {
            let now =
                blame(unbroken, states[0].path.0.clone()).filter(|it| it.holding.origin.is_some());
            values.extend(now.map(|blamed| Blamed { history: Vec::new(), ..blamed }));
        }
    }
    values.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(values)
}

/// What `pattern` has ever named in one leaf: all of it, or places within its list.
fn places(pattern: &PathPattern, states: &[LeafState]) -> BTreeSet<Path> {
    let leaves = states.iter().filter_map(|state| state.leaf.as_ref());
    let values = leaves.map(|leaf| leaf.computed.as_ref().unwrap_or(&Value::Null));
    values.flat_map(|value| pattern.find(&states[0].path, value)).map(|(place, _)| place).collect()
}

impl Holding {
    /// The state of what lies `within` a leaf.
    fn new(leaf: Option<&Leaf>, within: &[Segment], since: &Revision) -> Self {
        let part = |value: Option<&Value>| Segment::follow(within, value?).cloned();
        // A supplied null has no computed value, yet it is the reason why there is none.
        let value = leaf.and_then(|leaf| {
            part(leaf.computed.as_ref().or(leaf.supplied.as_ref().filter(|value| value.is_null())))
        });
        let leaf = leaf.filter(|_| value.is_some());
        Self {
            value: value.unwrap_or_default(),
            origin: leaf.map(|leaf| leaf.origin),
            chart_default: part(leaf.and_then(|it| it.chart_default.as_ref())).unwrap_or_default(),
            since: since.revision,
            or_earlier: since.missing_from.is_some(),
            installation: since.installation,
            revision_id: since.id.clone(),
            status: since.status,
            was_deployed: since.was_deployed,
            deployed_at: since.deployed_at,
            actor: since.actor.clone(),
        }
    }
}

impl Blamed {
    /// From the states of `path`, oldest first. `install` began the present installation.
    fn new(path: Path, mut history: Vec<Holding>, install: &Revision) -> Option<Self> {
        history.dedup_by(|b, a| {
            a.origin == b.origin
                && same(&a.value, &b.value)
                && same(&a.chart_default, &b.chart_default)
                && (a.was_deployed || !b.was_deployed)
        });
        let now = history.last()?;
        // Where the run of states that are `alike` began: the earliest that went live, or else
        // the earliest attempt. An earlier installation's numbers mean nothing in this one.
        let start = |alike: &dyn Fn(&&Holding) -> bool| {
            let first = history.iter().rev().take_while(alike).max_by_key(|it| it.was_deployed)?;
            let is_inherited = now.origin.is_some() && first.installation < install.installation;
            Some(if is_inherited { Holding::new(None, &[], install) } else { first.clone() })
        };
        let holds = |it: &&Holding| {
            it.origin.is_some() == now.origin.is_some() && same(&it.value, &now.value)
        };
        let first = start(&holds)?;
        let origin_since = start(&|it| holds(it) && it.origin == now.origin)
            .filter(|it| it.revision_id != first.revision_id)
            .map(|it| it.since);
        let Holding { value, origin, chart_default, .. } = now.clone();
        let holding = Holding { value, origin, chart_default, ..first };
        Some(Self { path, holding, origin_since, subchart: None, renders_as: None, history })
    }

    /// Helm lays the parent's `global` over a subchart's when it renders, but not when it shows the
    /// computed values.
    fn place_among(&mut self, subcharts: &[String], leaves: &Leaves) {
        self.subchart =
            subcharts.iter().find(|name| self.path.keys().next() == Some(name)).cloned();
        if self.subchart.is_some() && self.path.keys().nth(1) == Some("global") {
            let parents: Path = self.path.segments()[1..].iter().cloned().collect();
            let value = leaves.get(&parents).and_then(|(_, leaf)| leaf.computed.as_ref());
            self.renders_as = value
                .filter(|value| !value.is_object() && !same(value, &self.holding.value))
                .cloned();
        }
    }
}
