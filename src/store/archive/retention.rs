//! Removing from the archive what was over before a cutoff. This needs no key, so it also reaches
//! the history of clusters that are gone.

use jiff::Timestamp;

use super::{Archive, Result};
use crate::store::sql::Stamp;

/// The first position of release `$1` that must stay: it was written or in force after the cutoff
/// `$2`, somebody has acted on it since, an open finding needs it, or the release is at it.
const HORIZON: &str = "
    SELECT (
        SELECT min(r.position) FROM revision r WHERE r.release = l.pk AND (r.deployed_at >= $2
            OR r.pk IN (SELECT revision FROM deployment
                        WHERE release = l.pk AND coalesce(until, '~') >= $2)
            OR r.pk IN (SELECT unnest(ARRAY[revision, baseline_id]) FROM finding
                        WHERE release = l.pk AND resolved_at IS NULL)
            OR r.pk IN (SELECT revision FROM event WHERE release = l.pk AND ordinal IS NULL AND at >= $2)
            OR (r.pk IN (l.head, l.current) AND coalesce(l.uninstalled_at, '~') >= $2)))
    FROM release l WHERE l.pk = $1";

/// Each is about release `$1`, its horizon `$2` and the cutoff `$3`.
const TRIM: [&str; 9] = [
    "DELETE FROM leaf WHERE release = $1 AND position < $2 AND (origin IS NULL OR until <= $2)",
    // What still holds now begins at the horizon, where it is no change.
    "UPDATE leaf SET position = $2, (change, before, source, changed_at, changes) =
            (NULL, NULL, NULL, NULL, NULL) WHERE release = $1 AND position < $2",
    "DELETE FROM revision WHERE release = $1 AND position < $2",
    "UPDATE revision SET has_known_past = false WHERE release = $1 AND baseline IS NOT NULL
     AND baseline NOT IN (SELECT pk FROM revision WHERE release = $1) AND has_known_past",
    "DELETE FROM status WHERE release = $1 AND revision NOT IN (SELECT pk FROM revision WHERE release = $1)",
    "DELETE FROM deployment WHERE release = $1 AND revision NOT IN (SELECT pk FROM revision WHERE release = $1)",
    "DELETE FROM finding WHERE release = $1 AND revision NOT IN (SELECT pk FROM revision WHERE release = $1)",
    "DELETE FROM event WHERE release = $1 AND (ordinal IS NOT NULL OR at < $3)
     AND coalesce(revision NOT IN (SELECT pk FROM revision WHERE release = $1), true)",
    "DELETE FROM part_use WHERE release = $1
     AND used_at < (SELECT min(deployed_at) FROM revision WHERE release = $1)",
];

/// The first stretch of each scope stays: it says since when a cluster is on record.
const SWEEP: [&str; 3] = [
    "DELETE FROM part p
     WHERE NOT EXISTS (SELECT FROM part_use u WHERE (u.id, u.cluster) = (p.id, p.cluster))",
    "DELETE FROM restore WHERE NOT EXISTS (SELECT FROM revision WHERE pk = restore.revision)",
    "DELETE FROM watch w WHERE until < $1 AND since > (SELECT min(since) FROM watch
     WHERE (cluster, driver, namespace) = (w.cluster, w.driver, w.namespace))",
];

impl Archive {
    /// Returns how many revisions it has removed.
    pub async fn retire(&self, cutoff: Timestamp) -> Result<usize> {
        let cutoff = Stamp::from(cutoff).text();
        let sql = "SELECT DISTINCT release FROM revision WHERE deployed_at < $1";
        let releases: Vec<i64> =
            sqlx::query_scalar(sql).bind(&cutoff).fetch_all(&self.pool).await?;
        let mut removed = 0;
        for release in releases {
            let mut transaction = self.pool.begin().await?;
            // First the lock, so that the horizon is that of what was last published.
            let lock = sqlx::query("SELECT FROM release WHERE pk = $1 FOR UPDATE").bind(release);
            lock.execute(&mut *transaction).await?;
            let query = sqlx::query_scalar(HORIZON).bind(release).bind(&cutoff);
            let horizon: Option<i64> = query.fetch_optional(&mut *transaction).await?.flatten();
            let sql = "SELECT count(*) FROM revision WHERE release = $1 AND coalesce(position < $2, true)";
            let query = sqlx::query_scalar(sql).bind(release).bind(horizon);
            let old: i64 = query.fetch_one(&mut *transaction).await?;
            let statements = match horizon {
                _ if old == 0 => continue,
                Some(_) => &TRIM[..],
                None => &["DELETE FROM release WHERE pk = $1"],
            };
            for &sql in statements {
                sqlx::query(sql)
                    .bind(release)
                    .bind(horizon)
                    .bind(&cutoff)
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await?;
            removed += old as usize;
        }
        for sql in SWEEP {
            sqlx::query(sql).bind(&cutoff).execute(&self.pool).await?;
        }
        Ok(removed)
    }
}
