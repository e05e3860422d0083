//! Where each value comes from, and since when.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Finding, Gap, Logbook, LogbookError, Question, Release, Result, Revision, RevisionRef, Selector,
};
use crate::audit::{Kind, Origin};
use crate::release::Status;
use crate::review::Leaf;
use crate::store::{
    FindingFilter, Leaves, PastLeaf, Period, RevisionStub, StoredRelease, StoredRevision,
};
use crate::values::{Path, PathPattern, Segment, Value, same};

/// The values of one revision, by default the latest. With a path, those at and below it, and their
/// history.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Blame {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: String,
    #[schema(value_type = Option<String>)]
    pub revision: Option<RevisionRef>,
    /// The revision that was the deployed one then.
    #[schema(value_type = Option<String>, format = DateTime)]
    #[serde(default, deserialize_with = "crate::time::optional")]
    pub at: Option<Timestamp>,
    /// As for `--set` or in a template, with `*` and `?`.
    #[schema(value_type = Option<String>)]
    pub path: Option<PathPattern>,
}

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
    #[schema(value_type = String)]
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
    #[schema(value_type = String, format = DateTime)]
    pub deployed_at: Timestamp,
    pub actor: Option<String>,
}

/// The installation and number of each revision that follows missing ones.
struct AfterGaps(HashSet<(u32, u32)>);

impl Question for Blame {
    type Answer = Attribution;

    async fn answer(&self, logbook: &Logbook) -> Result<Attribution> {
        let store = &logbook.reader;
        let release = logbook.release(&self.selector, &self.release).await?;
        let revision = logbook.revision_or_at(&release, self.revision.as_ref(), self.at).await?;
        let layout = store.layout(&revision).await?;
        let gaps = store
            .missing(release.filter(), Period { since: None, until: Some(revision.deployed_at) })
            .await?;
        let after_gaps =
            AfterGaps(gaps.iter().map(|gap| (gap.installation, gap.last_revision + 1)).collect());
        let leaves = store.leaves(&release, &revision).await?;

        let mut values = match &self.path {
            None => {
                let since = store.holding_since(&release, &revision).await?;
                let blame = |(path, (_, leaf)): (&Path, &(i64, Leaf))| {
                    let held = since.get(path)?;
                    let holding = after_gaps.holding(Some(leaf), &[], &held.since);
                    Some(Blamed::new(path.clone(), holding, held.origin_since(), Vec::new()))
                        .filter(|blamed| blamed.holding.origin.is_some())
                };
                leaves.iter().filter_map(blame).collect()
            }
            Some(path) => trace(logbook, &release, &revision, path, &after_gaps).await?,
        };
        for blamed in &mut values {
            blamed.place_among(&layout.subcharts, &leaves);
        }
        let stale_defaults = stale_defaults(logbook, &release, &revision).await?;
        Ok(Attribution {
            stale_defaults,
            release: release.into(),
            revision: revision.into(),
            helm: layout.helm,
            values,
            gaps: gaps.into_iter().map(Gap::from).collect(),
        })
    }
}

/// Such a finding stays open for as long as each deployment runs on the old defaults.
async fn stale_defaults(
    logbook: &Logbook,
    release: &StoredRelease,
    revision: &StoredRevision,
) -> Result<Option<String>> {
    let is_later_deployment = |finding: &Finding| {
        revision.was_deployed
            && finding.installation == revision.installation
            && finding.revision < revision.revision
            && finding.resolved_at.is_none_or(|end| revision.deployed_at < end)
    };
    let kind = Some(Kind::StaleDefaults);
    let filter = FindingFilter { releases: release.filter(), kind, ..FindingFilter::default() };
    let mut findings = logbook.findings(filter).await?.into_iter();
    let found = findings.find(|it| it.revision_id == revision.id || is_later_deployment(it));
    Ok(found.map(|finding| finding.id))
}

async fn trace(
    logbook: &Logbook,
    release: &StoredRelease,
    revision: &StoredRevision,
    pattern: &PathPattern,
    after_gaps: &AfterGaps,
) -> Result<Vec<Blamed>> {
    let mut paths = logbook.reader.paths(pattern.prefix(), pattern.fragment()).await?;
    paths
        .retain(|it| pattern.covers(&it.path) || (it.has_list && pattern.may_reach_into(&it.path)));
    let past = logbook.reader.past_leaves(release, revision, &paths).await?;

    let follow = |states: &[PastLeaf], path: Path| {
        let within = &path.segments()[states[0].state.path.segments().len()..];
        let states_of = states
            .iter()
            .map(|past| after_gaps.holding(past.state.leaf.as_ref(), within, &past.revision));
        let mut history: Vec<_> = states_of.skip_while(|state| state.origin.is_none()).collect();
        history.dedup_by(|b, a| {
            a.origin == b.origin
                && same(&a.value, &b.value)
                && same(&a.chart_default, &b.chart_default)
                && (a.was_deployed || !b.was_deployed)
        });
        let now = history.last()?;
        let holds = |state: &&Holding| {
            state.origin.is_some() == now.origin.is_some() && same(&state.value, &now.value)
        };
        // The earliest that went live, or else the earliest attempt.
        let start = |run: Vec<&Holding>| run.into_iter().max_by_key(|it| it.was_deployed).cloned();
        let first = start(history.iter().rev().take_while(holds).collect())?;
        let has_origin = |state: &&Holding| holds(state) && state.origin == now.origin;
        let origin_since = start(history.iter().rev().take_while(has_origin).collect())?;
        let origin_since = Some(origin_since)
            .filter(|it| it.revision_id != first.revision_id)
            .filter(|it| it.installation == revision.installation)
            .map(|it| it.since);
        let holding =
            Holding { origin: now.origin, chart_default: now.chart_default.clone(), ..first };
        Some(Blamed::new(path, holding, origin_since, history))
    };
    let mut values = Vec::new();
    for states in past.chunk_by(|a, b| a.state.path == b.state.path) {
        values.extend(places(pattern, states).into_iter().filter_map(|path| follow(states, path)));
    }
    if values.is_empty() {
        return Err(LogbookError::NoPath {
            path: pattern.to_string(),
            release: release.to_string(),
            revision: revision.revision,
        });
    }

    // An earlier installation's numbers mean nothing in this one.
    let is_inherited = |blamed: &Blamed| {
        blamed.holding.origin.is_some() && blamed.holding.installation < revision.installation
    };
    if values.iter().any(is_inherited) {
        let install = logbook.reader.first_of_installation(release, revision).await?;
        for Blamed { holding, origin_since, .. } in values.iter_mut().filter(|it| is_inherited(it))
        {
            origin_since.take_if(|since| *since == install.number);
            let (value, chart_default) = (holding.value.take(), holding.chart_default.take());
            *holding = Holding {
                value,
                origin: holding.origin,
                chart_default,
                ..after_gaps.holding(None, &[], &install)
            };
        }
    }
    values.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(values)
}

/// What `pattern` has ever named in one leaf: all of it, or places within its list.
fn places(pattern: &PathPattern, states: &[PastLeaf]) -> BTreeSet<Path> {
    let path = &states[0].state.path;
    let leaves = states.iter().filter_map(|past| past.state.leaf.as_ref());
    let values = leaves.map(|leaf| leaf.computed.as_ref().unwrap_or(&Value::Null));
    values.flat_map(|value| pattern.find(path, value)).map(|(place, _)| place).collect()
}

impl AfterGaps {
    /// The state of what lies `within` a leaf.
    fn holding(&self, leaf: Option<&Leaf>, within: &[Segment], since: &RevisionStub) -> Holding {
        let part = |value: Option<&Value>| Segment::follow(within, value?).cloned();
        // A supplied null has no computed value, yet it is the reason why there is none.
        let value = leaf.and_then(|leaf| {
            part(leaf.computed.as_ref().or(leaf.supplied.as_ref().filter(|value| value.is_null())))
        });
        let leaf = leaf.filter(|_| value.is_some());
        Holding {
            value: value.unwrap_or_default(),
            origin: leaf.map(|leaf| leaf.origin),
            chart_default: leaf
                .and_then(|leaf| part(leaf.chart_default.as_ref()))
                .unwrap_or_default(),
            since: since.number,
            or_earlier: self.0.contains(&(since.installation, since.number)),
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
    fn new(path: Path, holding: Holding, origin_since: Option<u32>, history: Vec<Holding>) -> Self {
        Self { path, holding, origin_since, subchart: None, renders_as: None, history }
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
