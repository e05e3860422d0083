//! Reading releases, revisions and their values.

use std::collections::BTreeMap;

use jiff::Timestamp;
use sqlx::types::Text;

use super::reader::Statement;
use super::sql::{JsonText, Number, Stamp};
use super::{Reader, ReleaseFilter, Result};
use crate::audit::Origin;
use crate::release::{Driver, Labels, Status};
use crate::review::Leaf;
use crate::values::{Path, Value};

#[derive(Clone, sqlx::FromRow)]
pub struct StoredRelease {
    pub(super) pk: i64,
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    #[sqlx(try_from = "i64")]
    pub installation: u32,
    #[sqlx(try_from = "i64")]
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
    #[sqlx(try_from = "i64")]
    pub revisions: u32,
    #[sqlx(try_from = "i64")]
    pub open_findings: u32,
}

#[derive(Clone, sqlx::FromRow)]
pub struct StoredRevision {
    #[sqlx(rename = "revision_id")]
    pub id: String,
    #[sqlx(try_from = "i64")]
    pub revision: u32,
    #[sqlx(try_from = "i64")]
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
    pub uid: Option<String>,
    pub in_cluster: bool,
    #[sqlx(try_from = "String")]
    pub driver: Driver,
    pub is_rollback: bool,
    #[sqlx(try_from = "i64")]
    pub overrides: u32,
    pub position: i64,
    pub was_deployed: bool,
    /// Whether it is known what ran before it, be that nothing.
    pub has_known_past: bool,
    pub baseline_id: Option<String>,
    #[sqlx(try_from = "Number")]
    pub missing_from: Option<u32>,
    #[sqlx(try_from = "JsonText<Labels>")]
    pub labels: Option<Labels>,
}

/// Every leaf of a revision, with the position since which it has been so.
pub type Leaves = BTreeMap<Path, (i64, Leaf)>;

/// A path's state from one position on. `leaf` is `None` where it ceased to be a leaf.
pub struct LeafAt {
    pub path: Path,
    pub position: i64,
    pub leaf: Option<Leaf>,
}

#[derive(sqlx::FromRow)]
pub(super) struct LeafRow {
    path: Text<Path>,
    position: i64,
    origin: Option<String>,
    value: JsonText<Value>,
    supplied: JsonText<Value>,
    chart_default: JsonText<Value>,
}

impl From<LeafRow> for LeafAt {
    fn from(row: LeafRow) -> Self {
        let [computed, supplied, chart_default] =
            [row.value, row.supplied, row.chart_default].map(|json| json.0);
        let leaf = row.origin.and_then(|origin| Origin::try_from(origin).ok()).map(|origin| {
            let supplied =
                supplied.or_else(|| computed.clone().filter(|_| origin == Origin::Supplied));
            Leaf { origin, computed, supplied, chart_default }
        });
        Self { path: row.path.0, position: row.position, leaf }
    }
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

impl Reader {
    pub async fn releases(&self, filter: ReleaseFilter<'_>) -> Result<Vec<StoredRelease>> {
        let mut select = self.statement(
            "SELECT l.pk, l.cluster, l.namespace, l.name AS release, r.installation,
                    r.number AS revision, r.id AS revision_id, l.status, r.chart, r.chart_version,
                    r.app_version, r.deployed_at, l.uninstalled_at,
                    (SELECT count(position) FROM revision WHERE release = l.pk) AS revisions,
                    (SELECT count(*) FROM standing f WHERE f.release = l.pk
                     AND resolved_at IS NULL AND state = 'open' AND severity <> 'info') AS open_findings
             FROM release l CROSS JOIN revision r WHERE r.pk = l.head",
        );
        select.of_releases(filter).push(" ORDER BY l.cluster, l.namespace, l.name").all().await
    }

    /// Oldest first.
    pub async fn revisions(&self, release: &StoredRelease) -> Result<Vec<StoredRevision>> {
        self.revisions_of(release).push(" ORDER BY position").all().await
    }

    /// The path that the release has taken to where it is, oldest first. It leaves out what a
    /// restore has undone.
    pub async fn ancestry(&self, release: &StoredRelease) -> Result<Vec<StoredRevision>> {
        let ancestors = " AND pk IN (
            WITH RECURSIVE ancestor (pk) AS (
                SELECT current FROM release WHERE pk = $1
                UNION SELECT parent FROM ancestor JOIN revision USING (pk))
            SELECT pk FROM ancestor) ORDER BY position";
        self.revisions_of(release).push(ancestors).all().await
    }

    pub async fn revision(
        &self,
        release: &StoredRelease,
        which: Which<'_>,
    ) -> Result<Option<StoredRevision>> {
        let mut select = self.revisions_of(release);
        match which {
            Which::Id(id) => select.push(" AND id = ").bind(id),
            Which::Number(number) => {
                select.push(" AND number = ").bind(number);
                select.push(" ORDER BY in_cluster DESC, position DESC")
            }
            Which::DeployedAt(time) => {
                select.push(" AND pk = (SELECT revision FROM deployment WHERE release = $1");
                select.push(" AND since <= ").bind(time);
                select.push(" AND coalesce(until, '~') > ").bind(time);
                select.push(" ORDER BY ordinal DESC LIMIT 1)")
            }
            Which::BaselineOf(revision) => {
                select.push(" AND id = ").bind(revision.baseline_id.as_deref())
            }
        };
        select.first().await
    }

    fn revisions_of(&self, release: &StoredRelease) -> Statement<'_> {
        let sql = "
            SELECT id AS revision_id, number AS revision, installation, shown_status AS status,
                   chart, chart_version, app_version, deployed_at, recorded_at, description, actor,
                   client, uid, deleted_at IS NULL AS in_cluster, driver, is_rollback, overrides,
                   position, was_deployed, has_known_past, missing_from, labels,
                   (SELECT id FROM revision b WHERE b.pk = r.baseline) AS baseline_id
            FROM revision r WHERE +position IS NOT NULL AND release = $1";
        self.statement(sql).with(release.pk)
    }

    pub async fn leaves(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
    ) -> Result<Leaves> {
        self.leaves_at(release, revision.position, -1).await
    }

    /// Those of `revision` that `other` does not have as they are.
    pub async fn leaves_unlike(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
        other: &StoredRevision,
    ) -> Result<Leaves> {
        self.leaves_at(release, revision.position, other.position).await
    }

    async fn leaves_at(&self, release: &StoredRelease, at: i64, not_at: i64) -> Result<Leaves> {
        let sql = "SELECT p.path, position, origin, value, supplied, chart_default
                   FROM leaf CROSS JOIN path p
                   WHERE p.pk = leaf.path AND release = $1 AND origin IS NOT NULL
                     AND position <= $2 AND coalesce(until > $2, true)
                     AND NOT (position <= $3 AND coalesce(until > $3, true))";
        let rows: Vec<LeafRow> =
            self.statement(sql).with(release.pk).with(at).with(not_at).all().await?;
        let leaves = rows.into_iter().map(LeafAt::from);
        Ok(leaves.filter_map(|it| Some((it.path, (it.position, it.leaf?)))).collect())
    }

    /// The resource, name and image of each container that `revision` rendered.
    pub async fn images(&self, revision: &StoredRevision) -> Result<Vec<[String; 3]>> {
        let select = self.statement("SELECT images FROM revision WHERE id = $1");
        let (JsonText(images),) = select.with(revision.id.as_str()).one().await?;
        Ok(images.unwrap_or_default())
    }
}

impl StoredRelease {
    /// Matches this release alone.
    pub fn filter(&self) -> ReleaseFilter<'_> {
        let Self { cluster, namespace, release, .. } = self;
        ReleaseFilter { cluster: Some(cluster), namespace: Some(namespace), release: Some(release) }
    }
}
