//! Reading what is on record at all, when it was watched, and what was never seen or judged.

use std::collections::HashMap;

use futures::TryStreamExt;
use jiff::Timestamp;

use super::sql::Stamp;
use super::{Namespace, Period, Reader, ReleaseFilter, Result, Store};
use crate::release::{Driver, Scope};

#[derive(sqlx::FromRow)]
pub struct MissingRevisions {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    #[sqlx(try_from = "i64")]
    pub installation: u32,
    #[sqlx(try_from = "i64")]
    pub first_revision: u32,
    #[sqlx(try_from = "i64")]
    pub last_revision: u32,
    #[sqlx(try_from = "Stamp")]
    pub since: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub until: Timestamp,
}

#[derive(sqlx::FromRow)]
pub struct StoredCluster {
    pub name: String,
    #[sqlx(try_from = "Stamp")]
    pub last_sync: Option<Timestamp>,
}

#[derive(sqlx::FromRow)]
pub struct StoredUnjudged {
    pub cluster: String,
    pub namespace: String,
    pub name: String,
    pub cause: String,
}

/// A scope, and one stretch in which it was watched unless there is none.
#[derive(sqlx::FromRow)]
struct Watched {
    cluster: String,
    #[sqlx(try_from = "String")]
    driver: Driver,
    namespace: Option<String>,
    since: Stamp,
    until: Stamp,
}

/// Whatever has a release or is watched. The namespace '' stands for all.
const PLACES: &str = "(SELECT cluster, namespace FROM release
                       UNION SELECT cluster, namespace FROM unjudged
                       UNION SELECT cluster, namespace FROM watch) l";

impl Store {
    /// The cluster of each object on record, by UID. It is empty if `cluster` has a history already.
    pub async fn uids_unless_known(&self, cluster: &str) -> Result<HashMap<String, String>> {
        // An object that was created again, as by a restore, has its new UID only in `object`.
        let sql = "
            SELECT * FROM (
                SELECT uid, cluster FROM release l JOIN revision r ON r.release = l.pk
                WHERE r.deleted_at IS NULL
                UNION ALL SELECT substr(version, 1, instr(version, '/') - 1), cluster FROM object)
            WHERE uid <> '' AND NOT EXISTS (SELECT 1 FROM release WHERE cluster = $1)
              AND cluster <> $1";
        let query = sqlx::query_as::<_, (String, String)>(sql).bind(cluster);
        Ok(query.fetch(&self.readers).try_collect().await?)
    }
}

impl Reader {
    /// Those that have a release, or are watched by name.
    pub async fn namespaces(&self) -> Result<Vec<Namespace>> {
        let mut select = self.statement(format!("SELECT * FROM {PLACES} WHERE namespace <> ''"));
        select.of_releases(ReleaseFilter::default()).push(" ORDER BY 1, 2").all().await
    }

    pub async fn clusters(&self) -> Result<Vec<StoredCluster>> {
        let mut select = self.statement(format!(
            "SELECT name, (SELECT max(until) FROM watch WHERE cluster = name) AS last_sync
             FROM (SELECT DISTINCT cluster AS name FROM {PLACES} WHERE true"
        ));
        select.of_releases(ReleaseFilter::default()).push(") known ORDER BY name").all().await
    }

    pub async fn unjudged(&self, releases: ReleaseFilter<'_>) -> Result<Vec<StoredUnjudged>> {
        let mut select =
            self.statement("SELECT cluster, namespace, name, cause FROM unjudged l WHERE true");
        select.of_releases(releases).push(" ORDER BY 1, 2, 3").all().await
    }

    /// The runs of revisions that were never seen, and may have been deployed in `period`.
    pub async fn missing(
        &self,
        releases: ReleaseFilter<'_>,
        period: Period,
    ) -> Result<Vec<MissingRevisions>> {
        let mut select = self.statement(
            "SELECT l.cluster, l.namespace, l.name AS release, r.installation,
                    r.missing_from AS first_revision, r.number - 1 AS last_revision,
                    r.missing_since AS since, r.deployed_at AS until
             FROM release l CROSS JOIN revision r
             WHERE r.release = l.pk AND r.missing_from IS NOT NULL",
        );
        select.of_releases(releases).and("r.deployed_at >", period.since);
        select.and("r.missing_since <", period.until).push(" ORDER BY since, r.id").all().await
    }

    /// Each scope that holds some of `releases` or could come to, with the stretches in which it
    /// was watched, the earliest first.
    pub async fn watches(
        &self,
        releases: ReleaseFilter<'_>,
    ) -> Result<Vec<(Scope, Vec<(Timestamp, Timestamp)>)>> {
        let mut select = self.statement(
            "SELECT s.cluster, s.driver, nullif(s.namespace, '') AS namespace, w.since, w.until
             FROM (SELECT DISTINCT cluster, driver, CASE WHEN (cluster, driver, namespace) IN
                          (SELECT cluster, driver, namespace FROM watch)
                          THEN namespace ELSE '' END AS namespace
                   FROM (SELECT cluster, driver, namespace, name FROM release UNION ALL
                         SELECT cluster, driver, namespace, NULL FROM watch
                         WHERE driver = 'secret') l
                   WHERE true",
        );
        select.of_releases(releases).push(
            ") s LEFT JOIN watch w ON (w.cluster, w.driver) = (s.cluster, s.driver)
                 AND w.namespace IN ('', s.namespace)
             ORDER BY s.cluster, s.driver, s.namespace, w.since",
        );
        let rows: Vec<Watched> = select.all().await?;
        let scope = |row: &Watched| Scope {
            cluster: row.cluster.clone(),
            driver: row.driver,
            namespace: row.namespace.clone(),
        };
        let split = |rows: &[Watched]| {
            (scope(&rows[0]), rows.iter().filter_map(|row| row.since.0.zip(row.until.0)).collect())
        };
        Ok(rows.chunk_by(|a, b| scope(a) == scope(b)).map(split).collect())
    }
}
