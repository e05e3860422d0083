//! Reading since when values have held, and every state that a path has had.

use std::collections::HashMap;

use jiff::Timestamp;
use sqlx::types::{Json, Text};

use super::history::LeafAt;
use super::sql::Stamp;
use super::{Leaves, Result, Store, StoredRelease, StoredRevision};
use crate::release::Status;
use crate::values::Path;

/// As much of a revision as it takes to point at it.
#[derive(Clone, sqlx::FromRow)]
pub struct Landmark {
    pub id: String,
    pub installation: u32,
    pub number: u32,
    #[sqlx(try_from = "String")]
    pub status: Status,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    pub actor: Option<String>,
}

#[derive(sqlx::FromRow)]
pub struct PastLeaf {
    #[sqlx(flatten)]
    pub state: LeafAt,
    #[sqlx(flatten)]
    pub revision: Landmark,
}

/// What of a revision's record decides how its values are to be read.
#[derive(sqlx::FromRow)]
pub struct Layout {
    /// The top-level keys that hold the values of enabled subcharts.
    #[sqlx(json)]
    pub subcharts: Vec<String>,
    /// The major version of the Helm that wrote it.
    pub helm: u8,
}

impl Store {
    pub async fn layout(&self, revision: &StoredRevision) -> Result<Layout> {
        let query =
            sqlx::query_as("SELECT subcharts, helm FROM revision WHERE id = ?").bind(&revision.id);
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// For each of the `leaves` of `revision`, the revision of its installation since which its
    /// computed value has held.
    pub async fn holding_since(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
        leaves: &Leaves,
    ) -> Result<HashMap<Path, Landmark>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            path: Text<Path>,
            #[sqlx(flatten)]
            since: Landmark,
        }
        // A new row may say no more than that the origin or the hidden default changed.
        let sql = "
            SELECT p.path, r.id, r.installation, r.number, r.shown_status AS status, r.deployed_at, r.actor
            FROM jsonb_each($2) wanted
            CROSS JOIN path p ON p.path = wanted.value ->> 0
            CROSS JOIN leaf now ON (now.release, now.position, now.path) = ($1, wanted.value ->> 1, p.pk)
            CROSS JOIN revision r ON r.release = $1 AND r.position = max(
                (SELECT position FROM revision WHERE release = $1 AND installation = $3 ORDER BY position LIMIT 1),
                (SELECT min(position) FROM leaf WHERE path = p.pk AND release = $1 AND position > coalesce(
                    (SELECT position FROM leaf INDEXED BY leaf_by_path
                     WHERE path = p.pk AND release = $1 AND position < now.position
                     AND (origin IS NULL OR value IS NOT now.value) ORDER BY position DESC LIMIT 1), -1)))";
        let wanted: Vec<_> = leaves.iter().map(|(path, (position, _))| (path, position)).collect();
        let query =
            sqlx::query_as(sql).bind(release.pk).bind(Json(wanted)).bind(revision.installation);
        let rows: Vec<Row> = query.fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|row| (row.path.0, row.since)).collect())
    }

    pub async fn first_of_installation(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
    ) -> Result<Landmark> {
        let sql = "SELECT id, installation, number, shown_status AS status, deployed_at, actor FROM revision
                   WHERE release = ? AND installation = ? ORDER BY position LIMIT 1";
        Ok(sqlx::query_as(sql)
            .bind(release.pk)
            .bind(revision.installation)
            .fetch_one(&self.readers)
            .await?)
    }

    /// Every state up to `revision` of the leaves at and below `path`, by path and then oldest
    /// first.
    pub async fn past_leaves(
        &self,
        release: &StoredRelease,
        revision: &StoredRevision,
        path: &Path,
    ) -> Result<Vec<PastLeaf>> {
        // `/` is the character after the dot.
        let sql = "
            SELECT p.path, v.origin, v.value, v.supplied, v.chart_default,
                   r.position, r.id, r.installation, r.number, r.shown_status AS status, r.deployed_at, r.actor
            FROM path p
            CROSS JOIN leaf v INDEXED BY leaf_by_path ON v.path = p.pk AND v.release = $1 AND v.position <= $2
            CROSS JOIN revision r ON (r.release, r.position) = (v.release, v.position)
            WHERE p.path >= $3 AND p.path < $3 || '/' AND (p.path = $3 OR p.path >= $3 || '.')
            ORDER BY p.path, v.position";
        let query =
            sqlx::query_as(sql).bind(release.pk).bind(revision.position).bind(path.to_string());
        Ok(query.fetch_all(&self.readers).await?)
    }
}
