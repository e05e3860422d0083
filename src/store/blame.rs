//! Reading since when values have held, and every state that a path has had.

use std::collections::HashMap;

use jiff::Timestamp;
use sqlx::types::Text;

use super::history::{LeafAt, LeafRow};
use super::sql::{JsonText, Stamp};
use super::{Reader, Result, StoredPath, StoredRelease, StoredRevision};
use crate::release::Status;
use crate::values::Path;

/// As much of a revision as it takes to point at it.
#[derive(Clone, sqlx::FromRow)]
pub struct RevisionStub {
    pub id: String,
    #[sqlx(try_from = "i64")]
    pub installation: u32,
    #[sqlx(try_from = "i64")]
    pub number: u32,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub was_deployed: bool,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    pub actor: Option<String>,
}

/// For how long a leaf has been as it is.
#[derive(sqlx::FromRow)]
pub struct Held {
    /// Of its computed value.
    #[sqlx(flatten)]
    pub since: RevisionStub,
    origin_since: Option<i64>,
}

impl Held {
    /// The number of the revision that gave it its origin, if that came later than its value.
    pub fn origin_since(&self) -> Option<u32> {
        self.origin_since?.try_into().ok()
    }
}

#[derive(sqlx::FromRow)]
pub struct PastLeaf {
    #[sqlx(flatten, try_from = "LeafRow")]
    pub state: LeafAt,
    #[sqlx(flatten)]
    pub revision: RevisionStub,
}

/// What of a revision's record decides how its values are to be read.
#[derive(sqlx::FromRow)]
pub struct Layout {
    /// The top-level keys that hold the values of enabled subcharts.
    #[sqlx(try_from = "JsonText<Vec<String>>")]
    pub subcharts: Vec<String>,
    /// The major version of the Helm that wrote it.
    #[sqlx(try_from = "i64")]
    pub helm: u8,
}

const LANDMARK: &str = "r.id, r.installation, r.number, r.shown_status AS status, r.was_deployed, r.deployed_at, r.actor";

/// The leaves `v` of the release `$1`, found through `i`, of which only the index of paths is read.
/// Asked for whole rows of one path, SQLite reads through all of the release's.
const BY_PATH: &str = "leaf i CROSS JOIN leaf v
    WHERE i.release = $1 AND (v.release, v.position, v.path) = (i.release, i.position, i.path)";

impl Reader {
    pub async fn layout(&self, revision: &StoredRevision) -> Result<Layout> {
        let sql = "SELECT subcharts, helm FROM revision WHERE id = $1";
        self.statement(sql).with(revision.id.as_str()).one().await
    }

    /// For each leaf of `revision`, the revision of its installation since which its computed value
    /// has held. An attempt that failed counts only if none of those was deployed.
    pub async fn holding_since(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
    ) -> Result<HashMap<Path, Held>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            path: Text<Path>,
            #[sqlx(flatten)]
            held: Held,
        }
        let start =
            "CASE WHEN held.position > first.position THEN held.position ELSE first.position END";
        // A new row may say no more than that the origin or the hidden default changed.
        let sql = format!(
            "WITH first AS MATERIALIZED (
                SELECT position FROM revision WHERE release = $1 AND installation = $3
                ORDER BY position LIMIT 1
             ), held AS MATERIALIZED (
                SELECT path, origin, position AS latest, (
                    SELECT min(position) FROM leaf
                    WHERE path = now.path AND release = $1 AND position > coalesce((
                        SELECT i.position FROM {BY_PATH}
                          AND i.path = now.path AND i.position < now.position
                          AND (v.origin IS NULL OR v.value IS DISTINCT FROM now.value)
                        ORDER BY i.position DESC LIMIT 1), -1)) AS position
                FROM leaf now WHERE release = $1 AND position <= $2
                  AND coalesce(until > $2, true) AND origin IS NOT NULL)
             SELECT p.path, {LANDMARK}, CASE WHEN held.latest > r.position THEN (
                SELECT number FROM revision
                WHERE release = $1 AND position > r.position AND position = (
                    SELECT min(position) FROM leaf
                    WHERE path = held.path AND release = $1 AND position > (
                        SELECT i.position FROM {BY_PATH}
                          AND i.path = held.path AND i.position < held.latest
                          AND v.origin IS DISTINCT FROM held.origin
                        ORDER BY i.position DESC LIMIT 1))) END AS origin_since
             FROM first CROSS JOIN held CROSS JOIN path p CROSS JOIN revision r
             WHERE p.pk = held.path AND r.release = $1 AND r.position = coalesce((
                SELECT position FROM revision
                WHERE release = $1 AND position BETWEEN {start} AND $2 AND was_deployed
                ORDER BY position LIMIT 1), {start})"
        );
        let select = self.statement(sql).with(release.pk).with(revision.position);
        let rows: Vec<Row> = select.with(revision.installation).all().await?;
        Ok(rows.into_iter().map(|row| (row.path.0, row.held)).collect())
    }

    pub async fn first_of_installation(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
    ) -> Result<RevisionStub> {
        let sql = format!(
            "SELECT {LANDMARK} FROM revision r WHERE release = $1 AND installation = $2
             ORDER BY position"
        );
        self.statement(sql).with(release.pk).with(revision.installation).one().await
    }

    /// Every state up to `revision` of the leaves at `paths`, by path and then oldest first.
    pub async fn past_leaves(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
        paths: &[StoredPath],
    ) -> Result<Vec<PastLeaf>> {
        // The plus keeps SQLite from searching the revisions by that range, once for each leaf.
        let sql = format!(
            "SELECT p.path, v.origin, v.value, v.supplied, v.chart_default, r.position, {LANDMARK}
             FROM (SELECT v.* FROM {BY_PATH} AND +i.position <= $2"
        );
        let mut select = self.statement(sql).with(release.pk).with(revision.position);
        select.and_among("i.path", paths.iter().map(|path| path.pk).collect::<Vec<_>>());
        select.push(
            ") v CROSS JOIN path p CROSS JOIN revision r
             WHERE p.pk = v.path AND (r.release, r.position) = (v.release, v.position)
             ORDER BY p.path, v.position",
        );
        select.all().await
    }
}
