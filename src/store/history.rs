//! Reading releases, revisions and their values.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use sqlx::types::{Json, Text};

use super::sql::Stamp;
use super::{Result, Sealed, Store, Stored};
use crate::audit::Origin;
use crate::release::{Driver, Status};
use crate::review::Leaf;
use crate::seal::{Key, Secrets, Tampered};
use crate::values::{Path, Value};

#[derive(Clone, sqlx::FromRow)]
pub struct StoredRelease {
    pub(super) pk: i64,
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub revision: u32,
    pub revision_id: String,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub uninstalled_at: Option<Timestamp>,
    pub revisions: u32,
    pub open_findings: u32,
}

#[derive(Clone, sqlx::FromRow)]
pub struct StoredRevision {
    #[sqlx(rename = "revision_id")]
    pub id: String,
    pub revision: u32,
    pub installation: u32,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub recorded_at: Timestamp,
    pub description: String,
    pub actor: Option<String>,
    pub client: Option<String>,
    pub in_cluster: bool,
    #[sqlx(try_from = "String")]
    pub driver: Driver,
    pub is_rollback: bool,
    pub overrides: u32,
    pub position: i64,
    pub was_deployed: bool,
    /// Whether it is known what ran before it, be that nothing.
    pub has_known_past: bool,
}

/// Every leaf of a revision, with the position since which it has been so.
pub type Leaves = BTreeMap<Path, (i64, Leaf)>;

/// A path's state from one position on. `leaf` is `None` where it ceased to be a leaf.
pub struct LeafAt {
    pub path: Path,
    pub position: i64,
    pub leaf: Option<Leaf>,
}

impl sqlx::FromRow<'_, sqlx::sqlite::SqliteRow> for LeafAt {
    fn from_row(row: &sqlx::sqlite::SqliteRow) -> sqlx::Result<Self> {
        use sqlx::Row;
        let value = |column| {
            row.try_get::<Option<Json<Value>>, _>(column).map(|json| json.map(|json| json.0))
        };
        let origin = row.try_get::<Option<String>, _>("origin")?.map(Origin::try_from).transpose();
        let (computed, supplied, chart_default) =
            (value("value")?, value("supplied")?, value("chart_default")?);
        let leaf = origin.map_err(|error| sqlx::Error::Decode(error.into()))?.map(|origin| {
            let supplied =
                supplied.or_else(|| computed.clone().filter(|_| origin == Origin::Supplied));
            Leaf { origin, computed, supplied, chart_default }
        });
        Ok(Self {
            path: row.try_get::<Text<Path>, _>("path")?.0,
            position: row.try_get("position")?,
            leaf,
        })
    }
}

/// `None` matches any.
#[derive(Clone, Copy, Default)]
pub struct ReleaseFilter<'a> {
    pub cluster: Option<&'a str>,
    /// Stands for `cluster` if one is on record by that name.
    pub context: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub release: Option<&'a str>,
}

/// A way to name one revision of a release.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    Id(&'a str),
    /// The record with this number that Helm has, or else the latest that it had.
    Number(u32),
    DeployedAt(Timestamp),
    /// The revision that was running when this one was written.
    BaselineOf(&'a StoredRevision),
}

impl Store {
    pub async fn releases(&self, filter: ReleaseFilter<'_>) -> Result<Vec<StoredRelease>> {
        let mut query = sqlx::QueryBuilder::new(
            "SELECT l.pk, l.cluster, l.namespace, l.name AS release, r.installation,
                    r.number AS revision, r.id AS revision_id, l.status, r.chart, r.chart_version,
                    r.app_version, r.deployed_at, l.uninstalled_at,
                    (SELECT max(position) + 1 FROM revision WHERE release = l.pk) AS revisions,
                    (SELECT count(*) FROM finding f
                     WHERE f.release = l.pk AND resolved_at IS NULL AND declaration IS NULL
                       AND f.id NOT IN (SELECT finding FROM acknowledgement)) AS open_findings
             FROM release l CROSS JOIN revision r ON r.pk = l.head WHERE true",
        );
        filter.push_to(&mut query, "l.name");
        query.push(" ORDER BY l.cluster, l.namespace, l.name");
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }

    pub async fn has_several_clusters(&self) -> Result<bool> {
        let sql = "SELECT coalesce(min(cluster) < max(cluster), false) FROM release";
        Ok(sqlx::query_scalar(sql).fetch_one(&self.readers).await?)
    }

    /// Oldest first.
    pub async fn revisions(&self, release: &StoredRelease) -> Result<Vec<StoredRevision>> {
        Ok(revisions_of(release)
            .push(" ORDER BY position")
            .build_query_as()
            .fetch_all(&self.readers)
            .await?)
    }

    /// The path that the release has taken to where it is, oldest first. It leaves out what a
    /// restore has undone.
    pub async fn ancestry(&self, release: &StoredRelease) -> Result<Vec<StoredRevision>> {
        let mut query = revisions_of(release);
        query.push(" AND pk IN (WITH RECURSIVE ancestor (pk) AS (SELECT current FROM release");
        query.push(" WHERE pk = ").push_bind(release.pk);
        query.push(" UNION SELECT parent FROM ancestor JOIN revision USING (pk))");
        query.push(" SELECT pk FROM ancestor) ORDER BY position");
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }

    pub async fn revision(
        &self,
        release: &StoredRelease,
        which: Which<'_>,
    ) -> Result<Option<StoredRevision>> {
        let mut query = revisions_of(release);
        match which {
            Which::Id(id) => query.push(" AND id = ").push_bind(id),
            Which::Number(number) => {
                query.push(" AND number = ").push_bind(number);
                query.push(" ORDER BY in_cluster DESC, position DESC")
            }
            Which::DeployedAt(time) => {
                query.push(" AND pk = (SELECT revision FROM deployment WHERE release = ");
                query.push_bind(release.pk).push(" AND since <= ").push_bind(Stamp::from(time));
                query.push(" AND coalesce(until, '~') > ").push_bind(Stamp::from(time));
                query.push(" ORDER BY ordinal DESC)")
            }
            Which::BaselineOf(revision) => {
                query.push(" AND pk = (SELECT baseline FROM revision WHERE id = ");
                query.push_bind(&revision.id).push(")")
            }
        };
        Ok(query.push(" LIMIT 1").build_query_as().fetch_optional(&self.readers).await?)
    }

    pub async fn leaves(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
    ) -> Result<Leaves> {
        let sql = "SELECT path.path, position, origin, value, supplied, chart_default
                   FROM leaf CROSS JOIN path ON path.pk = leaf.path
                   WHERE release = $1 AND position <= $2 AND coalesce(until > $2, true)
                     AND origin IS NOT NULL";
        let query = sqlx::query_as(sql).bind(release.pk).bind(revision.position);
        let rows: Vec<LeafAt> = query.fetch_all(&self.readers).await?;
        Ok(rows.into_iter().filter_map(|row| Some((row.path, (row.position, row.leaf?)))).collect())
    }

    /// The sensitive values that all revisions of `release` have shown.
    pub async fn secrets(&self, key: &Key, release: &StoredRelease) -> Result<Secrets> {
        let query =
            sqlx::query_scalar("SELECT secrets FROM review WHERE release = ?").bind(release.pk);
        let sealed: Option<Sealed> = query.fetch_optional(&self.readers).await?;
        Ok(sealed.ok_or(Tampered)?.open(key)?)
    }

    /// The whole record of `revision`, unmasked.
    pub async fn stored(&self, key: &Arc<Key>, revision: &StoredRevision) -> Result<Stored> {
        let query =
            sqlx::query_scalar("SELECT record FROM revision WHERE id = ?").bind(&revision.id);
        let root: Vec<u8> = query.fetch_one(&self.readers).await?;
        let root = root.try_into().or(Err(Tampered))?;
        Ok(self.records(key, &[root]).await?.pop().ok_or(Tampered)?)
    }
}

impl StoredRelease {
    /// Matches this release alone.
    pub fn filter(&self) -> ReleaseFilter<'_> {
        let Self { cluster, namespace, release, .. } = self;
        ReleaseFilter {
            cluster: Some(cluster),
            context: None,
            namespace: Some(namespace),
            release: Some(release),
        }
    }
}

impl ReleaseFilter<'_> {
    /// Adds its conditions to a `WHERE` clause in which `name` is the column of the release's name.
    pub(super) fn push_to(&self, query: &mut sqlx::QueryBuilder<sqlx::Sqlite>, name: &'static str) {
        for (column, wanted) in
            [("cluster", self.cluster), ("namespace", self.namespace), (name, self.release)]
        {
            if let Some(wanted) = wanted {
                query.push(format_args!(" AND {column} = ")).push_bind(wanted);
            }
        }
        if let (None, Some(context)) = (self.cluster, self.context) {
            query.push(" AND cluster = coalesce((SELECT known.cluster FROM release known WHERE known.cluster = ");
            query.push_bind(context).push("), cluster)");
        }
    }
}

fn revisions_of(release: &StoredRelease) -> sqlx::QueryBuilder<sqlx::Sqlite> {
    let mut query = sqlx::QueryBuilder::new(
        "SELECT id AS revision_id, number AS revision, installation, shown_status AS status, chart,
                chart_version, app_version, deployed_at, recorded_at, description, actor, client,
                deleted_at IS NULL AS in_cluster, driver, is_rollback, overrides, position,
                was_deployed, has_known_past
         FROM revision WHERE +position IS NOT NULL AND release = ",
    );
    query.push_bind(release.pk);
    query
}
