//! What a review of one release reads, and what it writes about revisions and their values.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::types::Json;
use tokio::sync::{Mutex, MutexGuard};

use super::packing::{Packer, Unpacker};
use super::parts::{Layer, assemble, open_inline, seal_inline};
use super::sql::{Stamp, json_text};
use super::{Leaf, Result, Store, Stored, Transaction, Writer};
use crate::release::{Driver, Status};
use crate::seal::{ContentId, Key, Tampered};
use crate::values::Path;

/// As `stale_from`: no revision that has been judged has changed.
pub(super) const AFTER_ALL: i64 = i64::MAX;

#[derive(Clone, sqlx::FromRow)]
pub struct StaleRelease {
    pub pk: i64,
    pub cluster: String,
    pub namespace: String,
    pub name: String,
    #[sqlx(try_from = "String")]
    pub driver: Driver,
    /// Those of the last review.
    pub rules: Option<String>,
    pub generation: i64,
    pub retired_installations: u32,
    stale_from: Option<i64>,
}

impl StaleRelease {
    /// The first position whose facts have changed since the last review.
    pub fn stale_from(&self) -> i64 {
        self.stale_from.unwrap_or(AFTER_ALL)
    }
}

/// A revision as it was recorded, without its record.
#[derive(sqlx::FromRow)]
pub struct Facts {
    pub pk: i64,
    pub id: String,
    pub number: u32,
    #[sqlx(try_from = "Stamp")]
    pub first_deployed: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Vec<u8>")]
    record: RecordId,
    pub record_size: u32,
    pub actor: Option<String>,
    pub client: Option<String>,
    /// From the last review.
    pub position: Option<i64>,
    pub installation: Option<u32>,
    pub generation: Option<i64>,
}

struct RecordId(ContentId);

impl TryFrom<Vec<u8>> for RecordId {
    type Error = Tampered;

    fn try_from(bytes: Vec<u8>) -> Result<Self, Tampered> {
        bytes.try_into().map(Self).map_err(|_| Tampered)
    }
}

/// What a review works out about a revision.
#[derive(Serialize)]
pub struct Derived {
    pub pk: i64,
    pub position: i64,
    pub installation: u32,
    pub was_deployed: bool,
    pub is_rollback: bool,
    /// Whether its number is not the one after that of the position before.
    pub is_out_of_step: bool,
    pub overrides: usize,
    pub description: String,
    /// Those that differ from the position before. `None` is a leaf that is gone.
    #[serde(skip)]
    pub leaves: Vec<(Path, Option<Leaf>)>,
}

/// A value that was compressed and sealed.
#[derive(sqlx::Type)]
#[sqlx(transparent)]
pub struct Sealed(Vec<u8>);

impl Sealed {
    pub fn new(key: &Key, value: &impl Serialize) -> Self {
        Self(seal_inline(key, &Packer::new().pack(json_text(value).as_bytes())))
    }

    pub fn open<T: DeserializeOwned>(&self, key: &Key) -> Result<T, Tampered> {
        serde_json::from_slice(&Unpacker::new().unpack(&open_inline(key, &self.0)?)?)
            .map_err(|_| Tampered)
    }
}

impl Writer {
    pub async fn stale_releases(&self) -> Result<Vec<StaleRelease>> {
        Ok(sqlx::query_as("SELECT * FROM release WHERE stale_from IS NOT NULL")
            .fetch_all(&self.connection)
            .await?)
    }
}

impl Store {
    /// The database as it is now, for reading only. It neither waits for the writer nor holds it
    /// up.
    pub async fn snapshot(&self, key: Arc<Key>) -> Result<Transaction> {
        Ok(Transaction { sql: self.readers.begin().await?, key })
    }
}

impl Transaction {
    /// A release as a review would find it, be it stale or not.
    pub async fn release(
        &mut self,
        cluster: &str,
        namespace: &str,
        name: &str,
    ) -> Result<Option<StaleRelease>> {
        let sql = "SELECT * FROM release WHERE (name, namespace, cluster) = (?, ?, ?)";
        let query = sqlx::query_as(sql).bind(name).bind(namespace).bind(cluster);
        Ok(query.fetch_optional(&mut *self.sql).await?)
    }

    /// Marks each release that was judged by other rules than `rules_for` its cluster, namespace
    /// and name gives.
    pub async fn outdate(
        &mut self,
        rules_for: impl Fn(&str, &str, &str) -> String,
    ) -> Result<usize> {
        let sql = "SELECT pk, cluster, namespace, name, rules FROM release WHERE rules IS NOT NULL";
        let releases: Vec<(i64, String, String, String, String)> =
            sqlx::query_as(sql).fetch_all(&mut *self.sql).await?;
        let outdated = releases.iter().filter(|(_, cluster, namespace, name, rules)| {
            *rules != rules_for(cluster, namespace, name)
        });
        let outdated: Vec<_> = outdated.map(|release| release.0).collect();
        let sql = "UPDATE release SET stale_from = 0, generation = generation + 1 WHERE pk IN (SELECT value FROM jsonb_each(?))";
        sqlx::query(sql).bind(Json(&outdated)).execute(&mut *self.sql).await?;
        Ok(outdated.len())
    }
}

/// One release's view of a transaction that several reviews share. Each holds it only for a
/// statement at a time.
pub struct UnderReview<'a> {
    pub release: &'a StaleRelease,
    pub key: &'a Arc<Key>,
    pub transaction: &'a Mutex<Transaction>,
}

impl UnderReview<'_> {
    pub(super) async fn lock(&self) -> MutexGuard<'_, Transaction> {
        self.transaction.lock().await
    }

    /// The checkpoint and the secrets that the last review left.
    pub async fn last_review(&self) -> Result<Option<(Sealed, Sealed)>> {
        if self.release.rules.is_none() {
            return Ok(None);
        }
        let query = sqlx::query_as("SELECT checkpoint, secrets FROM review WHERE release = ?")
            .bind(self.release.pk);
        Ok(query.fetch_optional(&mut *self.lock().await.sql).await?)
    }

    /// The revisions from `position` on, those that have none yet, and the one with the id `also`;
    /// in no order.
    pub async fn facts(&self, position: i64, also: Option<&str>) -> Result<Vec<Facts>> {
        let sql = "SELECT pk, id, number, first_deployed, deployed_at, record, record_size, actor, client, position, installation, generation
                   FROM revision WHERE pk IN (SELECT pk FROM revision WHERE release = $1 AND position >= $2
                                        UNION SELECT pk FROM revision WHERE release = $1 AND position IS NULL
                                        UNION SELECT pk FROM revision WHERE id = $3)";
        let query = sqlx::query_as(sql).bind(self.release.pk).bind(position).bind(also);
        Ok(query.fetch_all(&mut *self.lock().await.sql).await?)
    }

    pub async fn records(&self, revisions: &[&Facts]) -> Result<Vec<Stored>> {
        let roots: Vec<_> = revisions.iter().map(|facts| facts.record.0).collect();
        assemble(self.key, &roots, |ids| async {
            Layer::fetch(&mut self.lock().await.sql, ids).await
        })
        .await
    }

    /// For each of `revisions`, every status that it was seen in with its description, the earliest
    /// first.
    pub async fn statuses(&self, revisions: &[&Facts]) -> Result<Vec<Vec<(Status, String)>>> {
        let sql = "SELECT key, status, description FROM jsonb_each(?) CROSS JOIN status ON revision = value";
        let query = sqlx::query_as(sql)
            .bind(Json(revisions.iter().map(|facts| facts.pk).collect::<Vec<_>>()));
        let rows: Vec<(u32, String, Vec<u8>)> =
            query.fetch_all(&mut *self.lock().await.sql).await?;
        let mut statuses = vec![Vec::new(); revisions.len()];
        for (index, status, description) in rows {
            let description =
                String::from_utf8(open_inline(self.key, &description)?).map_err(|_| Tampered)?;
            statuses[index as usize]
                .push((Status::try_from(status).map_err(|_| Tampered)?, description));
        }
        statuses.iter_mut().for_each(|seen| seen.sort());
        Ok(statuses)
    }

    pub async fn clear_leaves_from(&self, position: i64) -> Result<()> {
        let query = sqlx::query("DELETE FROM leaf WHERE release = ? AND position >= ?")
            .bind(self.release.pk)
            .bind(position);
        query.execute(&mut *self.lock().await.sql).await?;
        Ok(())
    }

    pub async fn put_derived(&self, revisions: &[Derived]) -> Result<()> {
        let leaves = revisions.iter().flat_map(|revision| {
            revision
                .leaves
                .iter()
                .map(|(path, leaf)| (revision.position, path, leaf.as_ref().map(Leaf::columns)))
        });
        let sql = "
            UPDATE revision SET position = value ->> 'position', installation = value ->> 'installation',
                   was_deployed = value ->> 'was_deployed', is_rollback = value ->> 'is_rollback', overrides = value ->> 'overrides',
                   is_out_of_step = value ->> 'is_out_of_step', description = value ->> 'description',
                   generation = coalesce(generation, $3)
            FROM jsonb_each($1) WHERE pk = value ->> 'pk';

            INSERT OR IGNORE INTO path (path) SELECT value ->> 1 FROM jsonb_each($2);

            INSERT INTO leaf (release, position, path, origin, value, supplied, chart_default)
            SELECT $4, value ->> 0, path.pk, value ->> '$[2][0]', value ->> '$[2][1]', value ->> '$[2][2]', value ->> '$[2][3]'
            FROM jsonb_each($2) CROSS JOIN path ON path.path = value ->> 1";
        let query = sqlx::query(sql).bind(Json(revisions)).bind(Json(leaves.collect::<Vec<_>>()));
        query
            .bind(self.release.generation)
            .bind(self.release.pk)
            .execute(&mut *self.lock().await.sql)
            .await?;
        Ok(())
    }

    /// Marks the release as up to date, and returns when it was uninstalled, if it is.
    pub async fn finish(
        &self,
        rules: &str,
        checkpoint: &Sealed,
        secrets: &Sealed,
    ) -> Result<Option<Timestamp>> {
        let sql = "
            INSERT OR REPLACE INTO review VALUES ($1, $3, $4);

            UPDATE release SET stale_from = NULL, rules = $2, head = coalesce(
                (SELECT pk FROM revision WHERE release = $1 AND deleted_at IS NULL ORDER BY position DESC LIMIT 1),
                (SELECT pk FROM revision WHERE release = $1 ORDER BY position DESC LIMIT 1))
            WHERE pk = $1;

            UPDATE release SET uninstalled_at = (
                SELECT coalesce(s.at, r.deleted_at) FROM revision r
                LEFT JOIN status s ON s.revision = r.pk AND s.status = 'uninstalled' AND s.status = r.status
                WHERE r.pk = head)
            WHERE pk = $1 RETURNING uninstalled_at";
        let query = sqlx::query_scalar(sql)
            .bind(self.release.pk)
            .bind(rules)
            .bind(checkpoint)
            .bind(secrets);
        let uninstalled_at: Vec<Stamp> = query.fetch_all(&mut *self.lock().await.sql).await?;
        Ok(uninstalled_at.first().and_then(|stamp| stamp.0))
    }
}
