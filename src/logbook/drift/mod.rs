//! One release across namespaces and clusters: what differs between the revisions that run.

mod compare;
mod rows;

use std::cmp::Reverse;

use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::rows::Running;
use super::paging::short_listing;
use super::{
    Cluster, Clusters, EventKind, Gap, Layer, Logbook, Question, Release, Result, Revision,
    Selector,
};
use crate::store::{EventFilter, Order, Period, Which};
use crate::text::{count, enumerate};
use crate::time::{Typed, in_utc, is_in_future};
use crate::values::Value;
use crate::words::words;

/// An archive answers over a network, but other questions need its connections too.
const READ_AT_ONCE: usize = 4;
const MOST_NAMED: usize = 4;

/// The charts, images and computed values that differ between the releases of one name.
#[derive(Serialize, Deserialize, ToSchema, clap::Args)]
pub struct Drift {
    #[serde(flatten)]
    #[arg(skip)]
    pub selector: Selector,
    /// The name of the releases to compare; a namespace or a cluster narrows them
    pub release: String,
    /// The revisions that were deployed at this time
    #[schema(value_type = Option<String>, format = DateTime)]
    #[arg(long, value_name = "TIME")]
    pub at: Option<Typed>,
}

short_listing!(Drift => DriftRow: rows);

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DriftTable {
    /// The instant that `at` was taken to mean. Null for now.
    pub at: Option<Timestamp>,
    /// By cluster and namespace, with an attempt after the revision that it was to replace.
    pub columns: Vec<DriftColumn>,
    /// The chart first, then images, then values.
    pub rows: Vec<DriftRow>,
    /// The releases that have no column, since no revision on record was deployed. Their
    /// `uninstalled_at` is as of `at`.
    pub not_deployed: Vec<Release>,
    /// With `at`: the releases whose latest revision may have run then, since its date is wrong.
    pub dated_in_future: Vec<Release>,
    /// The clusters that have no column, since they were no longer watched.
    pub gone: Vec<Cluster>,
    /// Where something else may have been running than the record says.
    pub gaps: Vec<Gap>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DriftColumn {
    pub cluster: String,
    pub namespace: String,
    pub revision: Revision,
    /// True for a later revision that failed or is pending. Helm may have applied any part of it.
    pub is_attempt: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DriftRow {
    pub aspect: Aspect,
    /// A field of the chart, a resource as `Kind/name`, or the path of a value.
    pub name: String,
    /// The name of the container, or of the entry in a list.
    pub entry: Option<String>,
    /// False if only masks that cannot be compared keep the cells apart.
    pub differs: bool,
    /// One for each column.
    pub cells: Vec<DriftCell>,
}

words! {
    pub enum Aspect {
        Chart = "chart",
        Image = "image",
        Value = "value",
        /// The order of the named entries that the lists share.
        Order = "order",
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DriftCell {
    /// Null where there is none.
    pub value: Value,
    /// It differs from more than half of the columns, and some other cell does not.
    pub is_odd: bool,
    /// False for a mask that may or may not hide what another cell holds.
    pub is_comparable: bool,
}

impl Question for Drift {
    type Answer = DriftTable;

    async fn answer(&self, logbook: &Logbook) -> Result<DriftTable> {
        let selector = logbook.resolve(&self.selector).await?;
        let mut releases = logbook.releases_named(&selector, &self.release).await?;
        let at = self.at.map(Typed::start);
        let moment = at.unwrap_or_else(Timestamp::now);
        let mut clusters = logbook.ask(&Clusters {}).await?;
        clusters.retain(|it| selector.cluster.as_ref().is_none_or(|name| *name == it.name));
        let has_release = |it: &&Cluster| releases.iter().any(|release| release.cluster == it.name);
        let gone = clusters.iter().filter(|it| it.is_gone(&clusters, moment)).filter(has_release);
        let gone: Vec<_> = gone.cloned().collect();
        releases.retain(|release| gone.iter().all(|cluster| cluster.name != release.cluster));

        let read = |release: &Release| may_run(logbook, release.clone(), at);
        let readings: Vec<_> = releases.iter().map(read).collect();
        let mut found: Vec<Vec<_>> =
            stream::iter(readings).buffered(READ_AT_ONCE).try_collect().await?;
        let mut sides = Vec::new();
        for (release, running) in releases.iter().zip(&mut found) {
            sides.extend(running.iter_mut().map(|it| (release, &it.revision, &mut it.leaves)));
        }
        let keys = logbook.make_comparable(&mut sides, Layer::Computed).await?;
        let scopes =
            logbook.mask_scopes(&sides.iter().map(|side| side.0).collect::<Vec<_>>()).await?;
        for (running, keys) in found.iter_mut().flatten().zip(keys.into_iter().zip(scopes)) {
            (running.key, running.image_key) = keys;
        }

        let is_misdated = |release: &&Release| {
            at.is_some_and(|at| at < release.deployed_at) && is_in_future(release.deployed_at)
        };
        let dated_in_future = releases.iter().filter(is_misdated).cloned().collect();
        let (mut columns, mut compared, mut not_deployed) = (Vec::new(), Vec::new(), Vec::new());
        for (release, running) in releases.into_iter().zip(found) {
            if running.is_empty() {
                let uninstalled_at = last_uninstall(logbook, &release, at).await?;
                not_deployed.push(Release { uninstalled_at, ..release });
                continue;
            }
            columns.extend(running.iter().map(|Running { revision, .. }| DriftColumn {
                cluster: release.cluster.clone(),
                namespace: release.namespace.clone(),
                is_attempt: !revision.was_deployed,
                revision: revision.clone(),
            }));
            compared.extend(running);
        }
        let gaps = logbook.gaps(&selector, Some(&self.release), Period::instant(moment)).await?;
        let rows = rows::all(&compared);
        Ok(DriftTable { at, columns, rows, not_deployed, dated_in_future, gone, gaps })
    }
}

/// The deployed revision, and the latest attempt to replace it.
async fn may_run(
    logbook: &Logbook,
    release: Release,
    at: Option<Timestamp>,
) -> Result<Vec<Running>> {
    let reader = &logbook.reader;
    // What runs now may be dated in the future, by a clock that is ahead.
    let moment = at.unwrap_or(Timestamp::MAX);
    let deployed = reader.revision(&release, Which::DeployedAt(moment)).await?;
    let latest = match at {
        Some(_) => {
            reader.revisions(&release).await?.into_iter().rfind(|it| it.deployed_at <= moment)
        }
        None => reader.revision(&release, Which::Current).await?,
    };
    let still_stands = |attempt: &Revision| match &deployed {
        Some(deployed) => attempt.baseline_id.as_ref() == Some(&deployed.id),
        None => {
            attempt.installation == release.installation
                && release.uninstalled_at.is_none_or(|uninstalled| moment < uninstalled)
        }
    };
    let attempt = latest.filter(|latest| !latest.was_deployed && still_stands(latest));

    let mut running = Vec::new();
    for revision in deployed.into_iter().chain(attempt) {
        let leaves = reader.leaves(&release, &revision).await?;
        let images = reader.images(&revision).await?;
        running.push(Running { revision, leaves, images, key: 0, image_key: 0 });
    }
    Ok(running)
}

/// The release may have been installed again since `at`, or been removed only later.
async fn last_uninstall(
    logbook: &Logbook,
    release: &Release,
    at: Option<Timestamp>,
) -> Result<Option<Timestamp>> {
    let filter = EventFilter {
        releases: release.filter(),
        period: Period { since: None, until: at },
        kind: Some(EventKind::Uninstall),
        ..EventFilter::default()
    };
    Ok(logbook.reader.event_time(filter, Order::LatestFirst, 0).await?)
}

impl DriftColumn {
    /// What has become of an attempt. Helm may have relabelled it since.
    fn outcome(&self) -> Option<&'static str> {
        let is_pending = self.revision.status.is_pending();
        self.is_attempt.then_some(if is_pending { "pending" } else { "failed" })
    }
}

impl DriftTable {
    /// The cluster is left out where all columns have the same.
    pub fn heading(&self, column: &DriftColumn) -> String {
        let place = match self.only_cluster() {
            Some(_) => column.namespace.clone(),
            None => format!("{}/{}", column.cluster, column.namespace),
        };
        match column.outcome() {
            Some(outcome) => format!("{place} ({outcome})"),
            None => place,
        }
    }

    fn only_cluster(&self) -> Option<&str> {
        let first = self.columns.first()?.cluster.as_str();
        self.columns.iter().all(|column| column.cluster == first).then_some(first)
    }

    /// Names the columns that differ from most, the oddest first.
    pub fn odd_ones(&self) -> Option<String> {
        let mut odd: Vec<(_, Vec<_>)> = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let rows = self.rows.iter().filter(|row| row.cells[index].is_odd);
            odd.push((self.heading(column), rows.map(DriftRow::label).collect()));
        }
        odd.retain(|(_, rows)| !rows.is_empty());
        odd.sort_by_key(|(_, rows)| Reverse(rows.len()));
        let (first, most) = odd.first()?;
        let in_rows = |(name, rows): &(_, Vec<_>)| format!("{name} ({})", count(rows.len(), "row"));
        Some(match odd.len() {
            1 => format!("The odd one out is {first}, in {}.", enumerate(most, MOST_NAMED)),
            many if many * 2 > self.columns.len() => {
                format!("Most differ from the rest somewhere, and {} most.", in_rows(&odd[0]))
            }
            _ => {
                format!("The odd ones out are {}.", enumerate(odd.iter().map(in_rows), MOST_NAMED))
            }
        })
    }

    /// What a reader must know beside the rows, in whole sentences.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.at.is_some_and(is_in_future) {
            remarks.push("That time is in the future, and more may be deployed by then.".into());
        }
        if self.columns.len() < 2 {
            remarks.push("There is nothing to compare: that takes two deployed releases.".into());
        } else if self.rows.is_empty() {
            remarks.push("All have the same chart, images and values.".into());
        }
        remarks.extend(self.only_cluster().map(|name| format!("This is only cluster {name}.")));
        for column @ DriftColumn { cluster, namespace, revision, .. } in &self.columns {
            let Some(outcome) = column.outcome() else { continue };
            remarks.push(format!(
                "Helm may have applied any part of the {outcome} revision {} in {cluster}/{namespace}.",
                revision.revision
            ));
        }
        for Release { cluster, namespace, revision, .. } in &self.dated_in_future {
            remarks.push(format!(
                "Revision {revision} in {cluster}/{namespace} is dated in the future, and may have run then."
            ));
        }
        for Release { cluster, namespace, uninstalled_at, .. } in &self.not_deployed {
            let why = match uninstalled_at {
                Some(at) => format!("it was uninstalled at {}", in_utc(*at)),
                None => "no revision on record was deployed".into(),
            };
            remarks.push(format!("Left out: {cluster}/{namespace}, where {why}."));
        }
        for Cluster { name, .. } in &self.gone {
            remarks.push(format!("Left out: cluster {name}, which is no longer watched."));
        }
        remarks
    }
}

impl DriftRow {
    pub fn label(&self) -> String {
        let entry = self.entry.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        match self.aspect {
            Aspect::Value => format!("{}{entry}", self.name),
            Aspect::Chart => format!("chart {}", self.name),
            Aspect::Image => format!("image of {}{entry}", self.name),
            Aspect::Order => format!("order of {}", self.name),
        }
    }
}
