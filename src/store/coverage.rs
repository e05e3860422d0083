//! Reading what is on record at all, when it was watched, and what was never seen or judged.

use std::collections::HashMap;

use futures::TryStreamExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::reader::Statement;
use super::sql::{Number, Stamp};
use super::{Namespace, Period, Reader, ReleaseFilter, Result, Store};
use crate::words::words;

words! {
    #[derive(Default)]
    pub enum GapKind {
        /// No daemon was watching.
        #[default]
        Unwatched = "gap",
        /// Revisions of one release were never seen.
        Missing = "missing",
    }
}

#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    sqlx::FromRow,
)]
pub struct Gap {
    #[sqlx(try_from = "String")]
    pub kind: GapKind,
    pub cluster: String,
    /// Null for all.
    pub namespace: Option<String>,
    /// This and the next three are only for missing revisions.
    pub release: Option<String>,
    #[sqlx(try_from = "Number")]
    pub installation: Option<u32>,
    #[sqlx(try_from = "Number")]
    pub first_revision: Option<u32>,
    #[sqlx(try_from = "Number")]
    pub last_revision: Option<u32>,
    #[sqlx(try_from = "Stamp")]
    pub since: Option<Timestamp>,
    /// Null while it lasts.
    #[sqlx(try_from = "Stamp")]
    pub until: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct Cluster {
    pub name: String,
    /// When a daemon last noted that it was watching. Null if only dumps have shown it.
    #[sqlx(try_from = "Stamp")]
    pub last_sync: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, sqlx::FromRow, thiserror::Error)]
#[error("{release} in {namespace} of cluster {cluster} is not judged: {cause}")]
pub struct UnjudgedRelease {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    /// Why it has no verdict, in words for people.
    pub cause: String,
}

/// A scope, and one stretch in which it was watched unless there is none.
#[derive(sqlx::FromRow)]
pub struct Watch {
    pub cluster: String,
    pub driver: String,
    /// `None` for all.
    pub namespace: Option<String>,
    pub since: Stamp,
    pub until: Stamp,
}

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
        let mut select = self.statement("SELECT * FROM ");
        select.places("cluster, namespace").push(" WHERE namespace <> '' ORDER BY 1, 2").all().await
    }

    pub async fn clusters(&self) -> Result<Vec<Cluster>> {
        let mut select = self.statement(
            "SELECT cluster AS name,
                    (SELECT max(until) FROM watch WHERE cluster = places.cluster) AS last_sync FROM ",
        );
        select.places("cluster").push(" ORDER BY 1").all().await
    }

    pub async fn unjudged(&self, releases: ReleaseFilter<'_>) -> Result<Vec<UnjudgedRelease>> {
        let mut select = self.statement(
            "SELECT cluster, namespace, name AS release, cause FROM unjudged l WHERE true",
        );
        select.of_releases(releases).push(" ORDER BY 1, 2, 3").all().await
    }

    /// The runs of revisions that were never seen, and may have been deployed in `period`.
    pub async fn missing(&self, releases: ReleaseFilter<'_>, period: Period) -> Result<Vec<Gap>> {
        let mut select = self.statement(
            "SELECT 'missing' AS kind, l.cluster, l.namespace, l.name AS release, r.installation,
                    r.missing_from AS first_revision, r.number - 1 AS last_revision,
                    r.missing_since AS since, r.deployed_at AS until
             FROM release l JOIN revision r ON r.release = l.pk WHERE r.missing_from IS NOT NULL",
        );
        select.of_releases(releases).and("r.deployed_at >", period.since);
        select.and("r.missing_since <", period.until).push(" ORDER BY since, r.id").all().await
    }

    /// Each scope that holds some of `releases` or could come to, with the stretches in which it
    /// was watched, the earliest first.
    pub async fn watches(&self, releases: ReleaseFilter<'_>) -> Result<Vec<Watch>> {
        let mut select = self.statement(
            "SELECT s.cluster, s.driver, nullif(s.namespace, '') AS namespace, w.since, w.until
             FROM (SELECT DISTINCT cluster, driver, CASE WHEN (cluster, driver, namespace) IN
                          (SELECT cluster, driver, namespace FROM watch)
                          THEN namespace ELSE '' END AS namespace
                   FROM (SELECT DISTINCT cluster, namespace, driver FROM release l WHERE true",
        );
        select.of_releases(releases).push(
            " UNION ALL SELECT cluster, namespace, driver
              FROM (SELECT *, NULL AS name FROM watch) l WHERE driver = 'secret'",
        );
        select.of_releases(releases).push(
            ") places) s LEFT JOIN watch w ON (w.cluster, w.driver) = (s.cluster, s.driver)
                 AND w.namespace IN ('', s.namespace)
             ORDER BY s.cluster, s.driver, s.namespace, w.since",
        );
        select.all().await
    }
}

impl Statement<'_> {
    /// Adds the table `places`, with these `columns` of whatever has a release or is watched. The
    /// namespace '' stands for all.
    fn places(&mut self, columns: &str) -> &mut Self {
        for (lead, table) in [("(", "release"), (" UNION ", "unjudged"), (" UNION ", "watch")] {
            self.push(format_args!("{lead}SELECT DISTINCT {columns} FROM {table} l WHERE true"));
            self.of_releases(ReleaseFilter::default());
        }
        self.push(") places")
    }
}
