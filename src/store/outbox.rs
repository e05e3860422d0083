//! What is yet to be published to an archive.
//!
//! Each commit marks from where on a release has changed, whether or not there is an archive. So
//! the database itself is the queue, which holds one row for each release at most.

use std::collections::HashMap;

use jiff::Timestamp;
use sqlx::types::Json;

use super::sql::Stamp;
use super::{Derivation, Result, Transaction, Writer, random_id};

/// A release that has changed. Each `from` is the first position or ordinal that has.
#[derive(sqlx::FromRow)]
pub struct Unpublished {
    pub pk: i64,
    pub cluster: String,
    pub namespace: String,
    pub name: String,
    pub resource_namespace: String,
    /// Its own row, as JSON.
    pub row: String,
    pub has_horizon: bool,
    /// Goes up with each change.
    pub version: i64,
    pub revisions_from: i64,
    pub leaves_from: i64,
    pub findings_from: i64,
    pub deployments_from: i64,
    pub events_from: i64,
    has_learned: bool,
}

/// Selects at most `$2` of cluster `$1`, those that have waited longest, once they are reviewed.
pub const UNPUBLISHED: &str = "
    SELECT l.pk, l.cluster, l.namespace, l.name, u.*, l.horizon IS NOT NULL AS has_horizon,
           coalesce(l.resource_namespace, l.namespace) AS resource_namespace,
           json_object('cluster', l.cluster, 'namespace', l.namespace, 'name', l.name,
                       'driver', l.driver, 'rules', l.rules,
                       'status', l.status, 'uninstalled_at', l.uninstalled_at,
                       'resource_namespace', l.resource_namespace,
                       'head', (SELECT id FROM revision WHERE pk = l.head),
                       'current', (SELECT id FROM revision WHERE pk = l.current)) AS row
    FROM unpublished u CROSS JOIN release l ON l.pk = u.release
    WHERE l.cluster = $1 AND l.ticket IS NULL ORDER BY u.since LIMIT $2";

/// Which logbook this is, and how far its transactions have got.
#[derive(sqlx::FromRow)]
pub struct Lineage {
    pub logbook: String,
    /// The last that is known to have arrived.
    pub sequence: i64,
    /// The last that may have.
    pub attempted: i64,
    /// Whether what earlier releases have published has been given digests.
    pub has_digests: bool,
}

impl Unpublished {
    pub fn may_mask_more(&self) -> bool {
        self.has_learned || self.leaves_from == 0
    }

    /// Its cluster, namespace and name.
    pub fn names(&self) -> [&str; 3] {
        [&self.cluster, &self.namespace, &self.name]
    }
}

impl Writer {
    pub async fn lineage(&self, cluster: &str) -> Result<Lineage> {
        let id = random_id::<16>()?;
        let sql = "INSERT OR IGNORE INTO lineage (cluster, logbook) VALUES ($1, $2);
                   SELECT * FROM lineage WHERE cluster = $1";
        Ok(sqlx::query_as(sql).bind(cluster).bind(id).fetch_one(&self.connection).await?)
    }

    pub async fn mark_digests_made(&self, cluster: &str) -> Result<()> {
        let query = sqlx::query("UPDATE lineage SET has_digests = true WHERE cluster = ?");
        query.bind(cluster).execute(&self.connection).await?;
        Ok(())
    }

    /// Numbers a transaction before it is sent. So only a copy from before then can be behind it.
    pub async fn next_attempt(&self, cluster: &str) -> Result<i64> {
        let sql =
            "UPDATE lineage SET attempted = attempted + 1 WHERE cluster = ? RETURNING attempted";
        let mut transaction = self.begin().await?;
        let attempt =
            sqlx::query_scalar(sql).bind(cluster).fetch_one(&mut *transaction.sql).await?;
        transaction.commit().await?;
        Ok(attempt)
    }

    /// For an archive that is new, or has lost some of what it was sent.
    pub async fn unpublish(&self, cluster: &str) -> Result<()> {
        let sql = "
            INSERT INTO unpublished (release, since) SELECT pk, $2 FROM release WHERE cluster = $1
            ON CONFLICT DO UPDATE SET leaves_from = 0, version = version + 1";
        sqlx::query(sql).bind(cluster).bind(Stamp::now()).execute(&self.connection).await?;
        Ok(())
    }

    /// Clears the marks of those `releases` that have not changed again.
    pub async fn mark_published(
        &self,
        cluster: &str,
        sequence: i64,
        releases: &[(i64, i64)],
    ) -> Result<()> {
        let sql = "
            UPDATE lineage SET sequence = $2 WHERE cluster = $1;
            DELETE FROM unpublished
            WHERE (release, version) IN (SELECT CAST(key AS INTEGER), value FROM jsonb_each($3))";
        let versions: HashMap<_, _> = releases.iter().copied().collect();
        let query = sqlx::query(sql).bind(cluster).bind(sequence).bind(Json(versions));
        query.execute(&self.connection).await?;
        Ok(())
    }

    /// Since when something of `cluster` has waited.
    pub async fn unpublished_since(&self, cluster: &str) -> Result<Option<Timestamp>> {
        let sql = "SELECT min(since) FROM unpublished u CROSS JOIN release l ON l.pk = u.release
                   WHERE l.cluster = ?";
        let since: Stamp =
            sqlx::query_scalar(sql).bind(cluster).fetch_one(&self.store.readers).await?;
        Ok(since.0)
    }
}

impl Transaction {
    /// This comes before the derivation is put, which clears the tickets.
    pub(super) async fn mark_unpublished(&mut self, derivation: &Derivation) -> Result<()> {
        let sql = "
            INSERT INTO unpublished
            SELECT $1, $2, 0,
                   (SELECT min($3, coalesce(min(position), $3)) FROM revision WHERE pk IN (
                       SELECT pk FROM revision WHERE release = $1 AND ticket IS NOT NULL
                       UNION ALL SELECT value FROM jsonb_each($6))),
                   $3,
                   (SELECT min($3, coalesce(min(position), $3)) FROM revision WHERE pk IN (
                       SELECT revision FROM finding WHERE id IN (SELECT value FROM jsonb_each($7)))),
                   $4, $5, $8
            WHERE true ON CONFLICT DO UPDATE SET version = version + 1,
                revisions_from = min(revisions_from, excluded.revisions_from),
                leaves_from = min(leaves_from, excluded.leaves_from),
                findings_from = min(findings_from, excluded.findings_from),
                deployments_from = min(deployments_from, excluded.deployments_from),
                events_from = min(events_from, excluded.events_from),
                has_learned = has_learned OR excluded.has_learned";
        let Derivation { release, timeline, updates, .. } = derivation;
        let revisions: Vec<_> = timeline.statuses.keys().collect();
        let findings: Vec<_> = updates.statuses.keys().chain(&updates.retracted).collect();
        let start = &timeline.start;
        let query = sqlx::query(sql).bind(release.pk).bind(Stamp::now()).bind(start.position());
        let query = query.bind(start.ordinal()).bind(start.events());
        let query = query.bind(Json(revisions)).bind(Json(findings));
        query.bind(derivation.has_learned || derivation.masks_anew).execute(&mut *self.sql).await?;
        Ok(())
    }
}
