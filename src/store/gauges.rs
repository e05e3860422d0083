//! The state that the metrics show, read at each scrape so that it is right after a restart.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sqlx::SqliteConnection;
use sqlx::types::Json;

use super::sql::Stamp;
use super::{Result, Store};
use crate::audit::{Harm, Kind, Severity};

/// A loss that the first sync finds is still news if it is no older than this.
const RECENT: SignedDuration = SignedDuration::from_hours(1);

pub struct Gauges {
    pub releases: Vec<ReleaseGauges>,
    pub critical: Vec<OpenCritical>,
    /// By cluster.
    pub unreadable: HashMap<String, u32>,
    /// The cluster, namespace and name of each release whose latest revision has no verdict.
    pub unjudged: BTreeSet<(String, String, String)>,
    /// By cluster.
    pub first_sync: BTreeMap<String, Timestamp>,
    pub size_bytes: u64,
}

/// Of a release that is installed.
#[derive(Deserialize)]
pub struct ReleaseGauges {
    pk: i64,
    pub cluster: String,
    pub namespace: String,
    pub resource_namespace: Option<String>,
    pub release: String,
    pub revision: u32,
    pub status: String,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    pub deployed_at: Timestamp,
    /// `None` if only a dump has shown it.
    pub record_bytes: Option<u32>,
    #[serde(skip)]
    pub open: Vec<OpenCount>,
}

#[derive(Deserialize)]
pub struct OpenCount {
    release: i64,
    pub kind: Kind,
    pub severity: Severity,
    pub findings: u32,
    pub keys: u32,
    pub defaulted: u32,
    pub nearly_paged: u32,
}

#[derive(Deserialize)]
pub struct OpenCritical {
    pub cluster: String,
    pub namespace: String,
    pub resource_namespace: Option<String>,
    pub release: String,
    pub id: String,
    pub kind: String,
    pub harm: Option<Harm>,
    pub revision: u32,
    pub baseline: Option<u32>,
    pub deployed_at: Timestamp,
    pub outstanding: Vec<String>,
    follows_first_sync: bool,
}

impl Gauges {
    /// The ids of the findings that page, the latest first.
    pub fn paging(&self) -> impl Iterator<Item = String> {
        let pages =
            |it: &&OpenCritical| self.first_sync.get(&it.cluster).is_some_and(|at| it.pages(*at));
        let mut paging: Vec<_> = self.critical.iter().filter(pages).collect();
        paging.sort_by_key(|finding| std::cmp::Reverse(finding.deployed_at));
        paging.into_iter().map(|finding| finding.id.clone())
    }

    pub fn is_unjudged(&self, release: &ReleaseGauges) -> bool {
        let ReleaseGauges { cluster, namespace, release, .. } = release;
        self.unjudged.contains(&(cluster.clone(), namespace.clone(), release.clone()))
    }
}

impl OpenCritical {
    /// Whether it wakes somebody. The alert rules take this as it is.
    ///
    /// Only a loss that was old when the logbook began does not: the release may have run like that
    /// for months. The deployer's clock is asked only about what the first sync found.
    pub fn pages(&self, first_sync: Timestamp) -> bool {
        self.follows_first_sync || self.deployed_at >= first_sync - RECENT
    }
}

impl Store {
    pub async fn gauges(&self) -> Result<Gauges> {
        const RELEASES: &str = "
            SELECT json_group_array(json_object(
                'pk', l.pk, 'cluster', cluster, 'namespace', namespace, 'release', name, 'revision', number, 'status', l.status,
                'chart', chart, 'chart_version', chart_version, 'app_version', app_version, 'deployed_at', deployed_at,
                'resource_namespace', resource_namespace,
                'record_bytes', (SELECT size FROM object o WHERE (o.cluster, o.driver, o.namespace, o.name)
                    = (l.cluster, r.driver, l.namespace, 'sh.helm.release.v1.' || l.name || '.v' || r.number))))
            FROM release l JOIN revision r ON r.pk = l.head WHERE l.uninstalled_at IS NULL";
        const OPEN: &str = "
            SELECT json_group_array(json_object(
                'release', release, 'kind', kind, 'severity', severity, 'findings', findings, 'keys', keys, 'defaulted', defaulted,
                'nearly_paged', nearly_paged))
            FROM (SELECT release, kind, severity, count(*) AS findings, sum(json_array_length(outstanding)) AS keys,
                         sum(defaulted) AS defaulted, sum((detail ->> 'nearly_paged') IS 1) AS nearly_paged
                  FROM standing WHERE resolved_at IS NULL AND state = 'open'
                  GROUP BY release, kind, severity)";
        const CRITICAL: &str = "
            SELECT json_group_array(json_object(
                'cluster', cluster, 'namespace', namespace, 'release', release, 'id', id, 'kind', kind, 'harm', harm, 'revision', revision,
                'baseline', baseline, 'deployed_at', deployed_at, 'outstanding', json((SELECT outstanding FROM finding WHERE id = v.id)),
                'resource_namespace', (SELECT resource_namespace FROM release l WHERE (l.name, l.namespace, l.cluster) = (v.release, v.namespace, v.cluster)),
                'follows_first_sync', json(iif((SELECT follows_first_sync FROM revision WHERE id = v.revision_id), 'true', 'false'))))
            FROM findings v WHERE resolved_at IS NULL AND state = 'open' AND severity = 'critical'";
        const UNREADABLE: &str =
            "SELECT cluster, count(*) FROM object WHERE problem IS NOT NULL GROUP BY cluster";
        const UNJUDGED: &str = "SELECT cluster, namespace, name FROM unjudged";
        const FIRST_SYNC: &str = "SELECT cluster, min(since) FROM watch GROUP BY cluster";

        // One snapshot, so that a finding and its release's counts appear together.
        let mut snapshot = self.readers.begin().await?;
        let first_sync: Vec<(String, Stamp)> =
            sqlx::query_as(FIRST_SYNC).fetch_all(&mut *snapshot).await?;
        let files = ["", "-wal"]
            .map(|suffix| self.location.companion(suffix).metadata().map_or(0, |file| file.len()));
        let open: Vec<OpenCount> = rows_as_json(OPEN, &mut snapshot).await?;
        let mut open = open.into_iter().into_group_map_by(|count| count.release);
        let mut releases: Vec<ReleaseGauges> = rows_as_json(RELEASES, &mut snapshot).await?;
        for release in &mut releases {
            release.open = open.remove(&release.pk).unwrap_or_default();
        }
        let unreadable = sqlx::query_as(UNREADABLE).fetch_all(&mut *snapshot).await?;
        let unjudged = sqlx::query_as(UNJUDGED).fetch_all(&mut *snapshot).await?;
        Ok(Gauges {
            releases,
            critical: rows_as_json(CRITICAL, &mut snapshot).await?,
            unreadable: HashMap::from_iter(unreadable),
            unjudged: BTreeSet::from_iter(unjudged),
            first_sync: first_sync.into_iter().filter_map(|(it, at)| Some((it, at.0?))).collect(),
            size_bytes: files.iter().sum(),
        })
    }
}

/// sqlx copies each cell of each row under SQLite's one lock on memory, which would take half of a
/// scrape.
async fn rows_as_json<T: DeserializeOwned + Send + Unpin + 'static>(
    sql: &'static str,
    connection: &mut SqliteConnection,
) -> Result<Vec<T>> {
    let Json(rows) = sqlx::query_scalar(sql).fetch_one(connection).await?;
    Ok(rows)
}
