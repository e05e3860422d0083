//! Reading revisions and their values.

use std::collections::BTreeMap;

use jiff::Timestamp;
use sqlx::types::Text;

use super::reader::Statement;
use super::sql::{JsonText, Number, Stamp};
use super::{Reader, Result, StoredRelease};
use crate::audit::Origin;
use crate::release::{Driver, Labels, Status};
use crate::review::Leaf;
use crate::values::{Path, Value};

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

fn leaves_of(rows: Vec<LeafRow>) -> Leaves {
    let leaves = rows.into_iter().map(LeafAt::from);
    leaves.filter_map(|it| Some((it.path, (it.position, it.leaf?)))).collect()
}

/// A way to name one revision of a release.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    Id(&'a str),
    /// The record with this number that Helm has, or else the latest that it had.
    Number(u32),
    DeployedAt(Timestamp),
    /// The last of the release's [`Reader::ancestries`].
    Current,
    /// The revision that was running when this one was written.
    BaselineOf(&'a StoredRevision),
}

impl Reader {
    /// Oldest first.
    pub async fn revisions(&self, release: &StoredRelease) -> Result<Vec<StoredRevision>> {
        self.revisions_of(release).push(" ORDER BY position").all().await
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
            Which::Current => select.push(" AND pk = (SELECT current FROM release WHERE pk = $1)"),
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
        let sql = "SELECT p.path, position, origin, value, supplied, chart_default
                   FROM leaf CROSS JOIN path p
                   WHERE p.pk = leaf.path AND release = $1 AND origin IS NOT NULL
                     AND position <= $2 AND coalesce(until > $2, true)";
        let mut select = self.statement(sql).with(release.pk).with(revision.position);
        Ok(leaves_of(select.all().await?))
    }

    /// Of the leaves at each of two positions, those that the other does not have as they are.
    pub async fn differing_leaves(
        &self,
        release: &StoredRelease,
        [first, second]: [i64; 2],
    ) -> Result<[Leaves; 2]> {
        let sql = "
            SELECT p.path, position, origin, value, supplied, chart_default FROM (
                SELECT * FROM leaf WHERE release = $1 AND until > $2 AND until <= $3 AND position <= $2
                UNION ALL
                SELECT * FROM leaf WHERE release = $1 AND position > $2 AND position <= $3
                    AND coalesce(until > $3, true)) leaf
            JOIN path p ON p.pk = leaf.path WHERE origin IS NOT NULL";
        let (earlier, later) = (first.min(second), first.max(second));
        let rows = self.statement(sql).with(release.pk).with(earlier).with(later).all().await?;
        let is_of_first = |row: &LeafRow| (row.position <= earlier) == (first == earlier);
        let (of_first, of_second) = rows.into_iter().partition(is_of_first);
        Ok([of_first, of_second].map(leaves_of))
    }

    /// The resource, name and image of each container that `revision` rendered.
    pub async fn images(&self, revision: &StoredRevision) -> Result<Vec<[String; 3]>> {
        let select = self.statement("SELECT images FROM revision WHERE id = $1");
        let (JsonText(images),) = select.with(revision.id.as_str()).one().await?;
        Ok(images.unwrap_or_default())
    }
}
