//! Telling the archive what no row of the logbook shows any more, because retention has removed it.

use jiff::Timestamp;
use sqlx::types::Json;
use sqlx::{PgConnection, SqliteConnection};

use super::Result;
use super::columns::in_time;
use super::digests::Digests;
use crate::seal::Key;
use crate::store::either::Either;
use crate::store::sql::Stamp;
use crate::store::trim::BRIDGE_GAPS;

/// Each is about release `$1`, of which the findings `$2` are still unresolved, at the time `$3`.
const CLOSE: [&str; 3] = [
    "UPDATE deployment d SET until = greatest(since, ended) FROM (
         SELECT ordinal, coalesce(lead(since) OVER (ORDER BY ordinal),
                                  (SELECT uninstalled_at FROM release WHERE pk = $1)) AS ended
         FROM deployment WHERE release = $1) next
     WHERE d.release = $1 AND d.ordinal = next.ordinal AND until IS NULL AND ended IS NOT NULL",
    "UPDATE revision r SET shown_status = 'superseded'
     WHERE release = $1 AND shown_status = 'deployed'
       AND NOT EXISTS (SELECT FROM deployment WHERE revision = r.pk AND until IS NULL)",
    "UPDATE finding SET resolved_at = $3, outstanding = '[]', defaulted = 0
     WHERE release = $1 AND resolved_at IS NULL AND id <> ALL($2)",
];

impl Either<'_> {
    /// For an archive that was restored from a backup, and has missed revisions that the logbook no
    /// longer has.
    pub(super) async fn close_what_ended_unseen(
        &mut self,
        release: i64,
        unresolved: Vec<String>,
    ) -> crate::store::Result<()> {
        let arguments = [release.into(), unresolved.into(), Timestamp::now().into()];
        for sql in CLOSE.into_iter().chain(BRIDGE_GAPS) {
            self.execute(sql, &arguments).await?;
        }
        Ok(())
    }
}

/// A logbook removes a release whole only after it was uninstalled.
pub async fn uninstall_absent_releases(
    logbook: &mut SqliteConnection,
    archive: &mut PgConnection,
    cluster: &str,
    key: &Key,
) -> Result<()> {
    let sql = "SELECT json_group_array(namespace || '/' || name) FROM release WHERE cluster = ?";
    let Json(present): Json<Vec<String>> =
        sqlx::query_scalar(sql).bind(cluster).fetch_one(logbook).await?;
    let sql = "SELECT pk FROM release WHERE cluster = $1 AND uninstalled_at IS NULL
               AND namespace || '/' || name <> ALL($2) FOR UPDATE";
    let query = sqlx::query_scalar(sql).bind(cluster).bind(present);
    for release in in_time(query.fetch_all(&mut *archive)).await? {
        let altered = Digests::read(archive, key, release).await?.altered();
        let sql = "UPDATE release SET status = 'uninstalled', uninstalled_at = $2 WHERE pk = $1";
        Either::Archive(archive).execute(sql, &[release.into(), Timestamp::now().into()]).await?;
        Either::Archive(archive).close_what_ended_unseen(release, Vec::new()).await?;
        Digests::renew(archive, key, release, &altered).await?;
    }
    Ok(())
}

/// Marks each revision that the archive takes to be in the cluster, and that is not.
pub async fn send_deletions(
    logbook: &mut SqliteConnection,
    archive: &mut PgConnection,
    cluster: &str,
) -> Result<()> {
    let sql = "SELECT r.pk FROM revision r JOIN release l ON l.pk = r.release
               WHERE l.cluster = $1 AND r.was_seen_in_cluster AND r.deleted_at IS NULL";
    let believed: Vec<String> =
        in_time(sqlx::query_scalar(sql).bind(cluster).fetch_all(&mut *archive)).await?;
    let sql = "SELECT value FROM jsonb_each(?)
               EXCEPT SELECT revision FROM object WHERE cluster = ? EXCEPT SELECT id FROM revision";
    let gone: Vec<String> =
        sqlx::query_scalar(sql).bind(Json(believed)).bind(cluster).fetch_all(logbook).await?;
    let mark = sqlx::query("UPDATE revision SET deleted_at = $2 WHERE pk = ANY($1)").bind(gone);
    in_time(mark.bind(Stamp::now().text()).execute(archive)).await.map(drop)
}
