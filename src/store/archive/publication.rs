//! One cluster's connection to the archive, over which its history goes out and acknowledgements
//! come back.

use std::sync::Arc;

use sqlx::types::Json;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection, SqliteConnection};

use super::catch_up::{send_deletions, uninstall_absent_releases};
use super::columns::{EVENT, WATCH, in_time, replace_nul, send};
use super::digests::Digests;
use super::step::Step;
use super::{Archive, ArchiveError, Result};
use crate::policy::Policy;
use crate::store::Writer;
use crate::store::open::key_check;
use crate::store::outbox::{Lineage, UNPUBLISHED, Unpublished};
use crate::store::sealed::Sealed;

const RELEASES_AT_ONCE: i64 = 16;

pub struct Publication {
    writer: Arc<Writer>,
    policy: Arc<Policy>,
    cluster: String,
    lineage: Lineage,
    /// Its own, so that a slow archive holds up no question.
    logbook: SqliteConnection,
    /// Holds the lock on the cluster's name.
    archive: PgConnection,
    /// The last stretch of each scope, as it was sent.
    sent_stretches: Vec<Stretch>,
    /// The logbook's count of deletions, and its releases without a verdict, as last sent.
    sent_deletions: Option<i64>,
    sent_unjudged: Option<String>,
    has_sent_installed: bool,
}

/// A time in which a scope was watched. Only the last of a scope can change, and it may also shrink.
#[derive(PartialEq, serde::Serialize, sqlx::FromRow)]
struct Stretch {
    driver: String,
    namespace: String,
    since: String,
    until: String,
}

impl Archive {
    /// Claims the name of `cluster` for the logbook of `writer`, unless it is another's.
    pub async fn publication(
        &self,
        writer: &Arc<Writer>,
        policy: &Arc<Policy>,
        cluster: &str,
    ) -> Result<Publication> {
        let mut archive = self.connect_and_set_up().await?;
        let own = writer.lineage(cluster).await?;
        let sql = "SELECT logbook, sequence, sequence AS attempted, false AS has_digests
                   FROM cluster WHERE cluster = $1";
        let query = sqlx::query_as(sql).bind(cluster);
        let known: Option<Lineage> = in_time(query.fetch_optional(&mut archive)).await?;
        if known.as_ref().is_some_and(|known| known.logbook != own.logbook) {
            return Err(ArchiveError::OtherLogbook(cluster.into()));
        }
        let lock = sqlx::query_scalar("SELECT pg_try_advisory_lock(hashtextextended($1, 0))");
        if !in_time(lock.bind(cluster).fetch_one(&mut archive)).await? {
            return Err(ArchiveError::Occupied(cluster.into()));
        }

        // An archive that is behind may have been restored from before it had digests.
        if !own.has_digests || known.as_ref().is_some_and(|known| known.sequence < own.sequence) {
            Digests::adopt(&mut archive, writer.key(), cluster).await?;
            writer.mark_digests_made(cluster).await?;
        }

        // It is ahead if the last transaction arrived, and the news of that did not.
        let lineage = match known {
            Some(known) if known.sequence > own.attempted => {
                return Err(ArchiveError::OlderCopy(cluster.into()));
            }
            Some(known) if known.sequence >= own.sequence => {
                writer.mark_published(cluster, known.sequence, &[]).await?;
                known
            }
            _ => {
                writer.unpublish(cluster).await?;
                let mut logbook = writer.store.readers.acquire().await?;
                let mut transaction = in_time(archive.begin()).await?;
                register(&mut transaction, cluster, &own, writer).await?;
                uninstall_absent_releases(&mut logbook, &mut transaction, cluster, writer.key())
                    .await?;
                in_time(transaction.commit()).await?;
                own
            }
        };
        let options = writer.store.location.options().read_only(true).row_buffer_size(8);
        Ok(Publication {
            writer: writer.clone(),
            policy: policy.clone(),
            cluster: cluster.into(),
            lineage,
            logbook: options.connect().await?,
            archive,
            sent_stretches: Vec::new(),
            sent_deletions: None,
            sent_unjudged: None,
            has_sent_installed: false,
        })
    }
}

async fn register(
    archive: &mut PgConnection,
    cluster: &str,
    lineage: &Lineage,
    writer: &Writer,
) -> Result<()> {
    const INSUFFICIENT_PRIVILEGE: &str = "42501";
    let sql = "INSERT INTO cluster VALUES ($1, $2, $3, $4)
               ON CONFLICT (cluster) DO UPDATE SET sequence = excluded.sequence";
    let query = sqlx::query(sql).bind(cluster).bind(&lineage.logbook).bind(lineage.sequence);
    let check = key_check(writer.key());
    let is_forbidden = |error: &sqlx::Error| {
        let code = error.as_database_error().and_then(|error| error.code());
        code.is_some_and(|code| code == INSUFFICIENT_PRIVILEGE)
    };
    match in_time(async { Ok(query.bind(&check[..]).execute(archive).await) }).await? {
        Err(error) if is_forbidden(&error) => Err(ArchiveError::NotPublisher(cluster.into())),
        registered => Ok(registered.map(drop)?),
    }
}

impl Publication {
    /// Sends the releases that have waited longest, in one transaction, and returns how many.
    pub async fn publish(&mut self) -> Result<usize> {
        self.send_state_of_cluster().await?;
        let Self { writer, policy, cluster, lineage, logbook, archive, sent_stretches, .. } = self;
        let mut snapshot = logbook.begin().await?;
        let query = sqlx::query_as(UNPUBLISHED).bind(&*cluster).bind(RELEASES_AT_ONCE);
        let releases: Vec<Unpublished> = query.fetch_all(&mut *snapshot).await?;
        let marks: Vec<_> = releases.iter().map(|release| (release.pk, release.version)).collect();
        if releases.is_empty() {
            *sent_stretches = send_watches(&mut snapshot, archive, cluster, sent_stretches).await?;
            if !self.has_sent_installed {
                send_installed(&mut snapshot, archive, cluster, writer).await?;
                self.has_sent_installed = true;
            }
            snapshot.rollback().await?;
            return Ok(0);
        }
        self.has_sent_installed = false;
        send_paths(&mut snapshot, archive, &marks).await?;

        let attempt = writer.next_attempt(cluster).await?;
        let mut transaction = in_time(archive.begin()).await?;
        let sql = "UPDATE cluster SET sequence = $4
                   WHERE (cluster, logbook, sequence) = ($1, $2, $3)";
        let next = sqlx::query(sql).bind(&*cluster).bind(&lineage.logbook).bind(lineage.sequence);
        if in_time(next.bind(attempt).execute(&mut *transaction)).await?.rows_affected() == 0 {
            return Err(ArchiveError::Occupied(cluster.clone()));
        }
        for release in releases {
            let step = Step::begin(&mut snapshot, &mut transaction, release, writer.key()).await?;
            step.send(writer, policy).await?;
        }
        snapshot.rollback().await?;
        in_time(transaction.commit()).await?;
        lineage.sequence = attempt;
        writer.mark_published(cluster, lineage.sequence, &marks).await?;
        Ok(marks.len())
    }

    /// What is in no release's rows, if it has changed.
    async fn send_state_of_cluster(&mut self) -> Result<()> {
        let Self { cluster, logbook, archive, .. } = self;
        let sql = "
            SELECT deletions, (
                SELECT json_group_array(json_object('namespace', namespace, 'name', name,
                                                    'cause', cause))
                FROM unjudged WHERE cluster = $1)
            FROM lineage WHERE cluster = $1";
        let (deletions, unjudged): (i64, String) =
            sqlx::query_as(sql).bind(&*cluster).fetch_one(&mut *logbook).await?;
        if self.sent_unjudged.as_ref() != Some(&unjudged) {
            let update = sqlx::query("UPDATE cluster SET unjudged = $2 WHERE cluster = $1");
            let update = update.bind(&*cluster).bind(replace_nul(unjudged.clone()));
            in_time(update.execute(&mut *archive)).await?;
        }
        if self.sent_deletions != Some(deletions) {
            send_deletions(logbook, archive, cluster).await?;
        }
        (self.sent_deletions, self.sent_unjudged) = (Some(deletions), Some(unjudged));
        Ok(())
    }

    /// Brings home what people have done at the archive.
    pub async fn collect(&mut self) -> Result<()> {
        let sql = "
            SELECT array_agg(id), json_agg(act)::text FROM (
                SELECT e.*, l.cluster, l.namespace, l.name FROM event e JOIN release l ON l.pk = e.release
                WHERE NOT e.is_delivered AND l.cluster = $1 LIMIT 500) act";
        let query = sqlx::query_as(sql).bind(&self.cluster);
        let (Some(ids), Some(acts)): (Option<Vec<String>>, Option<String>) =
            in_time(query.fetch_one(&mut self.archive)).await?
        else {
            return Ok(());
        };
        let insert = EVENT.insert_into_logbook(&super::restore::ACT);
        let mut transaction = self.writer.begin().await?;
        sqlx::query(AssertSqlSafe(insert)).bind(acts).execute(&mut *transaction.sql).await?;
        transaction.commit().await?;
        let delivered = sqlx::query("UPDATE event SET is_delivered = true WHERE id = ANY($1)");
        in_time(delivered.bind(ids).execute(&mut self.archive)).await.map(drop)
    }
}

/// All clusters share the paths. So these go ahead of the transaction, in which two that add the
/// same ones would wait for each other.
async fn send_paths(
    logbook: &mut SqliteConnection,
    archive: &mut PgConnection,
    releases: &[(i64, i64)],
) -> Result<()> {
    let select = "
        SELECT json_object('path', path, 'has_list', has_list) FROM path WHERE pk IN (
            SELECT path FROM leaf WHERE release IN (SELECT value FROM jsonb_each(?)))";
    let insert = "
        INSERT INTO path SELECT key_of(path), path, bool_or(has_list)
        FROM json_populate_recordset(null::store.path, $1::json) t
        WHERE (SELECT 1 FROM path p WHERE p.pk = key_of(t.path) AND p.has_list >= t.has_list) IS NULL
        GROUP BY path ORDER BY 1
        ON CONFLICT (pk) DO UPDATE SET has_list = excluded.has_list";
    let releases = Vec::from_iter(releases.iter().map(|(release, _)| release));
    send(sqlx::query_scalar(select).bind(Json(releases)).fetch(logbook), insert, archive).await
}

/// For `verify`, which could not otherwise tell that a release is gone from the archive.
async fn send_installed(
    logbook: &mut SqliteConnection,
    archive: &mut PgConnection,
    cluster: &str,
    writer: &Writer,
) -> Result<()> {
    let sql = "SELECT namespace, name FROM release WHERE cluster = ? AND uninstalled_at IS NULL
               AND ticket IS NULL ORDER BY pk";
    let installed: Vec<(String, String)> =
        sqlx::query_as(sql).bind(cluster).fetch_all(logbook).await?;
    let sql =
        "UPDATE cluster SET installed = $2 WHERE cluster = $1 AND installed IS DISTINCT FROM $2";
    let update = sqlx::query(sql).bind(cluster).bind(Sealed::new(writer.key(), &installed));
    in_time(update.execute(archive)).await.map(drop)
}

/// They say that nothing is missing, so they go only when no release waits. Each scope's go from
/// the last that was `sent` on. Returns the last of each scope.
async fn send_watches(
    logbook: &mut SqliteConnection,
    archive: &mut PgConnection,
    cluster: &str,
    sent: &[Stretch],
) -> Result<Vec<Stretch>> {
    // SQLite takes `until` from the row that has the maximum.
    let sql = "SELECT driver, namespace, max(since) AS since, until FROM watch WHERE cluster = ?
               GROUP BY driver, namespace ORDER BY driver, namespace";
    let latest: Vec<Stretch> = sqlx::query_as(sql).bind(cluster).fetch_all(&mut *logbook).await?;
    if latest != sent {
        let select = format!(
            "WITH sent (driver, namespace, since) AS MATERIALIZED (
                 SELECT value ->> 'driver', value ->> 'namespace', value ->> 'since'
                 FROM jsonb_each($2))
             {} FROM watch t LEFT JOIN sent USING (driver, namespace)
             WHERE t.cluster = $1 AND t.since >= coalesce(sent.since, '')",
            WATCH.select_as_json("")
        );
        let insert = WATCH.insert_into_archive()
            + " ON CONFLICT (cluster, driver, namespace, since) DO UPDATE SET until = excluded.until";
        let rows = sqlx::query_scalar(AssertSqlSafe(select)).bind(cluster).bind(Json(sent));
        send(rows.fetch(logbook), &insert, archive).await?;
    }
    Ok(latest)
}
