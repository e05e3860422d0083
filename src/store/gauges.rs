//! The state that the metrics show, read at each scrape so that it is right after a restart.

use jiff::Timestamp;
use serde::Deserialize;

use super::sql::Stamp;
use super::{Result, Store};
use crate::audit::{Kind, Severity};

pub struct Gauges {
    pub releases: Vec<ReleaseGauges>,
    pub critical: Vec<OpenCritical>,
    /// By cluster.
    pub unreadable: Vec<(String, u32)>,
    /// By cluster.
    pub first_sync: Vec<(String, Timestamp)>,
    pub size_bytes: u64,
}

/// Of a release that is installed.
#[derive(sqlx::FromRow)]
pub struct ReleaseGauges {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub revision: u32,
    pub status: String,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(json)]
    pub open: Vec<OpenCount>,
}

#[derive(Deserialize)]
pub struct OpenCount {
    pub kind: Kind,
    pub severity: Severity,
    pub findings: u32,
    pub keys: u32,
    pub defaulted: u32,
}

#[derive(sqlx::FromRow)]
pub struct OpenCritical {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub id: String,
    pub kind: String,
    pub revision: u32,
    pub baseline: Option<u32>,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(json)]
    pub outstanding: Vec<String>,
}

impl Store {
    pub async fn gauges(&self) -> Result<Gauges> {
        const RELEASES: &str = "
            SELECT l.cluster, l.namespace, l.name AS release, r.number AS revision, r.status, r.chart, r.chart_version,
                   r.app_version, r.deployed_at,
                   (SELECT json_group_array(json_object('kind', kind, 'severity', severity, 'findings', findings,
                                                        'keys', keys, 'defaulted', defaulted))
                    FROM (SELECT kind, severity, count(*) AS findings, sum(json_array_length(outstanding)) AS keys,
                                 sum(defaulted) AS defaulted
                          FROM finding f WHERE f.release = l.pk AND resolved_at IS NULL AND declaration IS NULL
                           AND f.id NOT IN (SELECT finding FROM acknowledgement) GROUP BY kind, severity)) AS open
            FROM release l CROSS JOIN revision r ON r.pk = l.head WHERE l.uninstalled_at IS NULL";
        const CRITICAL: &str = "
            SELECT cluster, namespace, release, id, kind, revision, baseline, deployed_at,
                   (SELECT outstanding FROM finding WHERE id = v.id) AS outstanding
            FROM findings v WHERE resolved_at IS NULL AND state = 'open' AND severity = 'critical'";
        const UNREADABLE: &str = "SELECT cluster, count(*) FROM object WHERE problem IS NOT NULL GROUP BY cluster";
        const FIRST_SYNC: &str = "SELECT cluster, min(since) FROM watch GROUP BY cluster";

        // One snapshot, so that a finding and its release's counts appear together.
        let mut snapshot = self.readers.begin().await?;
        let first_sync: Vec<(String, Stamp)> = sqlx::query_as(FIRST_SYNC).fetch_all(&mut *snapshot).await?;
        let files = ["", "-wal"].map(|suffix| self.location.companion(suffix).metadata().map_or(0, |file| file.len()));
        Ok(Gauges {
            releases: sqlx::query_as(RELEASES).fetch_all(&mut *snapshot).await?,
            critical: sqlx::query_as(CRITICAL).fetch_all(&mut *snapshot).await?,
            unreadable: sqlx::query_as(UNREADABLE).fetch_all(&mut *snapshot).await?,
            first_sync: first_sync.into_iter().filter_map(|(cluster, since)| Some((cluster, since.0?))).collect(),
            size_bytes: files.iter().sum(),
        })
    }
}
