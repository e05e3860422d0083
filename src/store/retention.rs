//! Removing history that is older than a cutoff.

use std::collections::HashSet;

use futures::TryStreamExt;
use jiff::Timestamp;
use sqlx::types::Json;

use super::parts::parts_of;
use super::sql::Stamp;
use super::{ObjectState, Result, StaleRelease, Transaction, Writer};
use crate::seal::{ContentId, Tampered};

const ROOTS_AT_ONCE: usize = 256;

impl Transaction {
    /// The releases whose review is up to date and that have a revision from before `cutoff`.
    pub async fn releases_older_than(&mut self, cutoff: Timestamp) -> Result<Vec<StaleRelease>> {
        let sql = "SELECT * FROM release WHERE ticket IS NULL AND pk IN (SELECT release FROM revision WHERE deployed_at < ?)";
        Ok(sqlx::query_as(sql).bind(Stamp::from(cutoff)).fetch_all(&mut *self.sql).await?)
    }

    /// Removes the revisions of `releases` that were over before `cutoff` and that nothing needs,
    /// and returns how many.
    ///
    /// What is left of each release is marked for a review in which its verdicts are settled. The
    /// `object` rows stay, so that what Helm still keeps is not recorded again.
    pub async fn retire(&mut self, releases: &[StaleRelease], cutoff: Timestamp) -> Result<usize> {
        // The horizon is the first revision that was written or in force after the cutoff. All from
        // there on stay, whatever a client's clock said. A release that pages, or will again, keeps
        // everything: judged without the history that made it page, its loss would lapse.
        let sql = "
            WITH horizon AS MATERIALIZED (
                SELECT l.pk, l.head, l.current, coalesce(l.uninstalled_at, '~') >= $2 AS is_recent,
                       (SELECT min(r.position) FROM revision r
                        LEFT JOIN deployment d ON d.revision = r.pk
                        WHERE r.release = l.pk AND (r.deployed_at >= $2
                            OR (d.since IS NOT NULL AND coalesce(d.until, '~') >= $2))) AS position,
                       (SELECT iif(was_deployed, pk, baseline) FROM revision
                        WHERE pk = l.current) AS running
                FROM jsonb_each($1) wanted CROSS JOIN release l ON l.pk = wanted.value
                WHERE NOT EXISTS (
                    SELECT 1 FROM standing f WHERE f.release = l.pk AND f.resolved_at IS NULL
                    AND f.severity = 'critical' AND (f.state = 'open' OR f.until IS NOT NULL)))
            DELETE FROM revision WHERE pk IN (
                SELECT r.pk FROM horizon h CROSS JOIN revision r ON r.release = h.pk
                WHERE (h.position IS NULL OR r.position < h.position)
                  AND NOT (h.is_recent AND (r.pk IN (h.head, h.current) OR r.pk IS h.running))
                  AND NOT EXISTS (
                      SELECT 1 FROM finding f WHERE f.release = h.pk AND f.resolved_at IS NULL
                      AND (f.revision = r.pk OR f.baseline_id = r.id))
                  AND NOT EXISTS (
                      SELECT 1 FROM event e WHERE e.revision = r.pk AND e.ordinal IS NULL AND e.at >= $2))
            RETURNING release";
        let releases: Vec<_> = releases.iter().map(|release| release.pk).collect();
        let query = sqlx::query_scalar(sql).bind(Json(releases)).bind(Stamp::from(cutoff));
        let mut touched: Vec<i64> = query.fetch_all(&mut *self.sql).await?;
        let removed = touched.len();
        if removed == 0 {
            return Ok(0);
        }
        touched.dedup();

        let sql = "
            DELETE FROM leaf WHERE release IN (
                SELECT value FROM jsonb_each($1)
                WHERE NOT EXISTS (SELECT 1 FROM revision WHERE release = value));
            DELETE FROM release WHERE pk IN (SELECT value FROM jsonb_each($1))
            AND NOT EXISTS (SELECT 1 FROM revision WHERE release = release.pk);

            UPDATE release SET retired_installations =
                (SELECT min(installation) - 1 FROM revision WHERE release = release.pk)
            WHERE pk IN (SELECT value FROM jsonb_each($1));

            DELETE FROM event WHERE revision IS NULL AND release IN (SELECT value FROM jsonb_each($1))
            AND (at < $2 OR release NOT IN (SELECT pk FROM release))";
        sqlx::query(sql)
            .bind(Json(&touched))
            .bind(Stamp::from(cutoff))
            .execute(&mut *self.sql)
            .await?;
        self.begin_generation(&touched).await?;
        self.sweep_parts().await?;
        Ok(removed)
    }

    /// The first stretch of each scope stays: it says since when a cluster is on record, and makes
    /// the rest a gap.
    pub async fn retire_watches(&mut self, cutoff: Timestamp) -> Result<()> {
        let sql = "DELETE FROM watch WHERE until < ? AND since > (
                       SELECT min(since) FROM watch first
                       WHERE (first.cluster, first.driver, first.namespace) = (watch.cluster, watch.driver, watch.namespace))";
        sqlx::query(sql).bind(Stamp::from(cutoff)).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// The ids of the revisions in `objects` that retention has removed. Helm shows each once more
    /// when it prunes it.
    pub async fn retired(&mut self, objects: &[&ObjectState]) -> Result<HashSet<String>> {
        let sql = "SELECT o.revision FROM jsonb_each(?) CROSS JOIN object o
                   WHERE (o.cluster, o.driver, o.namespace, o.name) = (value ->> 0, value ->> 1, value ->> 2, value ->> 3)
                     AND o.revision IS NOT NULL AND NOT EXISTS (SELECT 1 FROM revision r WHERE r.id = o.revision)";
        let names: Vec<_> =
            objects.iter().map(|o| (&o.cluster, o.driver, &o.namespace, &o.name)).collect();
        Ok(sqlx::query_scalar(sql).bind(Json(names)).fetch(&mut *self.sql).try_collect().await?)
    }

    /// Removes each part that no record is made of. A recipe that does not open is an error, since
    /// it may name any.
    async fn sweep_parts(&mut self) -> Result<()> {
        let roots: Vec<Vec<u8>> =
            sqlx::query_scalar("SELECT record FROM revision").fetch_all(&mut *self.sql).await?;
        let roots: Vec<_> = roots
            .into_iter()
            .map(ContentId::try_from)
            .collect::<Result<_, _>>()
            .or(Err(Tampered))?;
        let mut needed = HashSet::new();
        for roots in roots.chunks(ROOTS_AT_ONCE) {
            needed.extend(parts_of(&mut self.sql, &self.key, roots).await?.into_iter().flatten());
        }
        let unneeded = |(row, id): (i64, Vec<u8>)| {
            std::future::ready(Ok((!needed.contains(&id[..])).then_some(row)))
        };
        let parts = sqlx::query_as("SELECT rowid, id FROM part").fetch(&mut *self.sql);
        let rows: Vec<_> = parts.try_filter_map(unneeded).try_collect().await?;
        let sql = "DELETE FROM part WHERE rowid IN (SELECT value FROM jsonb_each(?))";
        sqlx::query(sql).bind(Json(rows)).execute(&mut *self.sql).await?;
        Ok(())
    }
}

impl Writer {
    /// Drops the paths that no value has any more, and gives the free pages back to the file
    /// system.
    pub async fn shrink(&self) -> Result<()> {
        let sql =
            "DELETE FROM path WHERE NOT EXISTS (SELECT 1 FROM leaf WHERE leaf.path = path.pk);
                   PRAGMA incremental_vacuum";
        sqlx::query(sql).execute(&self.connection).await?;
        Ok(())
    }
}
