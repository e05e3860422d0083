//! Publishing what has changed of one release. It replaces rows, so doing it twice does no harm.

use std::collections::HashSet;
use std::sync::Arc;

use sqlx::{AssertSqlSafe, PgConnection, SqliteConnection};

use super::Result;
use super::columns::*;
use super::digests::{Altered, Digests};
use super::overlap::{Overlap, PLACED, Placed};
use crate::mask::Secrets;
use crate::policy::Policy;
use crate::seal::Key;
use crate::store::Writer;
use crate::store::either::Either;
use crate::store::outbox::Unpublished;
use crate::store::sealed::Sealed;

/// The id of the revision with a key.
fn id_of(key: &str) -> String {
    format!("(SELECT id FROM revision named WHERE named.pk = {key})")
}

/// What the archive's retention has removed must not come back in part.
const OF_ARCHIVED_REVISION: &str =
    "WHERE t.revision IS NULL OR EXISTS (SELECT FROM revision WHERE pk = t.revision)";

pub struct Step<'a> {
    pub logbook: &'a mut SqliteConnection,
    pub archive: &'a mut PgConnection,
    pub release: Unpublished,
    /// The release's key in the archive.
    pub pk: i64,
    pub overlap: Overlap,
    /// Those of deployments and of events. `None` if the archive may have missed something, so
    /// that all from the overlap on is sent.
    ordinal_offsets: Option<[i64; 2]>,
    summary_of: Option<String>,
    altered: Altered,
}

impl<'a> Step<'a> {
    /// Writes the release's own row, which also locks it.
    pub async fn begin(
        logbook: &'a mut SqliteConnection,
        archive: &'a mut PgConnection,
        release: Unpublished,
        key: &Key,
    ) -> Result<Self> {
        let sql =
            "SELECT pk FROM release WHERE (name, namespace, cluster) = ($1, $2, $3) FOR UPDATE";
        let query = sqlx::query_scalar(sql).bind(&release.name).bind(&release.namespace);
        let altered =
            match in_time(query.bind(&release.cluster).fetch_optional(&mut *archive)).await? {
                Some(pk) => Digests::read(archive, key, pk).await?.altered(),
                None => Altered::default(),
            };

        let sql = "
            INSERT INTO release (cluster, namespace, name, driver, rules, head, current, status,
                                 uninstalled_at, resource_namespace)
            SELECT cluster, namespace, name, driver, rules, head, current, status, uninstalled_at,
                   resource_namespace
            FROM json_populate_record(null::release, $1::json)
            ON CONFLICT (name, namespace, cluster) DO UPDATE
            SET (driver, rules, head, current, status, uninstalled_at, resource_namespace) =
                (excluded.driver, excluded.rules, excluded.head, excluded.current, excluded.status,
                 excluded.uninstalled_at, excluded.resource_namespace)
            RETURNING pk, deployment_offset, event_offset, summary_of";
        let row = sqlx::query_as(sql).bind(replace_nul(release.row.clone()));
        let (pk, deployments, events, summary_of): (_, Option<i64>, Option<i64>, _) =
            in_time(row.fetch_one(&mut *archive)).await?;
        let ordinal_offsets = deployments.zip(events).map(Into::into);
        let overlap = Overlap::default();
        let mut step =
            Self { logbook, archive, release, pk, overlap, ordinal_offsets, summary_of, altered };

        match step.overlap_at_change().await? {
            Some(overlap) => step.overlap = overlap,
            None => {
                let (archived, local) = step.placed(0, 0).await?;
                step.overlap = Overlap::of(&archived, &local);
                (step.ordinal_offsets, step.summary_of) = (None, None);
                (step.release.revisions_from, step.release.findings_from) = (0, 0);
            }
        }
        Ok(step)
    }

    /// The overlap just before what has changed, if the archive has all up to there.
    async fn overlap_at_change(&mut self) -> Result<Option<Overlap>> {
        let sql = "SELECT id, position FROM revision WHERE release = ? AND position < ?
                   ORDER BY position DESC LIMIT 1";
        let query = sqlx::query_as(sql).bind(self.release.pk).bind(self.release.leaves_from);
        let unchanged: Option<(String, i64)> = query.fetch_optional(&mut *self.logbook).await?;
        let Some((id, position)) = unchanged.filter(|_| self.ordinal_offsets.is_some()) else {
            return Ok(None);
        };
        let query = sqlx::query_scalar("SELECT position FROM revision WHERE pk = $1").bind(id);
        let Some(archived_position) = in_time(query.fetch_optional(&mut *self.archive)).await?
        else {
            return Ok(None);
        };
        let (archived, local) = self.placed(archived_position, position).await?;
        Ok(Overlap::of_ends(&archived, &local))
    }

    /// The revisions of the archive and of the logbook, each from a position on.
    async fn placed(&mut self, archived: i64, local: i64) -> Result<(Vec<Placed>, Vec<Placed>)> {
        let archived = sqlx::query_as(PLACED).bind(self.pk).bind(archived);
        let local = sqlx::query_as(PLACED).bind(self.release.pk).bind(local);
        let archived = in_time(archived.fetch_all(&mut *self.archive)).await?;
        Ok((archived, local.fetch_all(&mut *self.logbook).await?))
    }

    pub async fn send(mut self, writer: &Writer, policy: &Arc<Policy>) -> Result<()> {
        let known = self.revisions().await?;
        self.records(&known, writer.key()).await?;
        let may_mask_more = self.release.may_mask_more() || self.ordinal_offsets.is_none();
        self.sensitive_values(may_mask_more, writer.key(), policy).await?;
        self.leaves(may_mask_more).await?;
        self.timeline().await?;
        self.findings().await?;
        if self.ordinal_offsets.is_none() {
            self.close_what_ended_unseen().await?;
        }
        Digests::renew(self.archive, writer.key(), self.pk, &self.altered).await?;
        self.summary(writer, policy).await
    }

    /// Returns the roots of the records that the archive had already.
    async fn revisions(&mut self) -> Result<HashSet<Vec<u8>>> {
        let Overlap { from, position_offset, installation_offset, .. } = self.overlap;
        let sql = "DELETE FROM revision WHERE release = $1 AND position >= $2 RETURNING record";
        let query = sqlx::query_scalar(sql).bind(self.pk).bind(self.overlap.archived_from());
        let known = in_time(query.fetch_all(&mut *self.archive)).await?;

        let select = REVISION.select_as_json(&format!(
            "'pk', t.id, 'release', $2, 'parent', {}, 'baseline', {},
             'position', t.position + {position_offset},
             'installation', t.installation + {installation_offset}",
            id_of("t.parent"),
            id_of("t.baseline"),
        ));
        let select = format!("{select} FROM revision t WHERE release = $1 AND position >= $3");
        // One that Helm has gone back to from behind the horizon has a new place.
        let place = ["position", "installation", "parent", "baseline"];
        self.copy(&select, from, &REVISION.upsert_into_archive("", "pk", &place)).await?;
        let sql = "UPDATE revision SET follows = NULL, digest = NULL
                   WHERE release = $1 AND position >= $2 AND digest IS NOT NULL";
        let query = sqlx::query(sql).bind(self.pk).bind(self.overlap.archived_from());
        in_time(query.execute(&mut *self.archive)).await?;
        if self.release.revisions_from < from {
            let earlier = "
                UPDATE revision r SET (status, shown_status, deleted_at, was_deployed) =
                    (t.status, t.shown_status, t.deleted_at, t.was_deployed)
                FROM json_populate_recordset(null::revision, $1::json) t WHERE r.pk = t.pk";
            let select = format!("{select} AND position < {from}");
            self.copy(&select, self.release.revisions_from, earlier).await?;
        }

        let statuses = format!(
            "{} FROM revision r CROSS JOIN status t ON t.revision = r.pk
             WHERE r.release = $1 AND r.position >= $3",
            STATUS.select_as_json("'release', $2, 'revision', r.id")
        );
        self.add(&statuses, self.release.revisions_from.min(from), &STATUS).await?;
        let pairs = format!(
            "'release', $2, 'revision', {}, 'after', {}",
            id_of("t.revision"),
            id_of("t.after")
        );
        let restores = RESTORE.select_as_json(&pairs);
        self.add(&format!("{restores} FROM restore t WHERE release = $1"), 0, &RESTORE).await?;
        Ok(known.into_iter().collect())
    }

    /// Deployments and events, and what people have done.
    async fn timeline(&mut self) -> Result<()> {
        let Unpublished { deployments_from, events_from, .. } = self.release;
        let series = [(&DEPLOYMENT, deployments_from), (&EVENT, events_from)];
        for (index, (columns, changed_from)) in series.into_iter().enumerate() {
            let table = columns.table;
            let (from, offset) = match self.ordinal_offsets {
                Some(offsets) => (changed_from, offsets[index]),
                None => self.line_up(table).await?,
            };
            let delete = format!("DELETE FROM {table} WHERE release = $1 AND ordinal >= $2");
            self.execute(&delete, from + offset).await?;
            let more = format!(
                "'release', $2, 'revision', r.id, 'ordinal', t.ordinal + {offset},
                 'id', r.id || '-' || (t.ordinal + {offset}), 'is_delivered', true"
            );
            let select = format!(
                "{} FROM {table} t CROSS JOIN revision r ON r.pk = t.revision
                 WHERE t.release = $1 AND t.ordinal >= $3",
                columns.select_as_json(&more)
            );
            self.add(&select, from, columns).await?;
        }
        let more = format!(
            "'release', $2, 'revision', {}, 'id', t.id, 'is_delivered', true",
            id_of("t.revision")
        );
        let acts =
            EVENT.select_as_json(&more) + " FROM event t WHERE release = $1 AND ordinal IS NULL";
        // A recent act belongs to the trail even if its revision is too old for the archive.
        let insert = format!(
            "{} {OF_ARCHIVED_REVISION}
             OR t.at >= (SELECT min(deployed_at) FROM revision WHERE release = t.release)
             ON CONFLICT DO NOTHING",
            EVENT.insert_into_archive()
        );
        self.copy(&acts, 0, &insert).await
    }

    /// The first of the logbook's ordinals in `table` that belongs to the overlap, and the offset
    /// that puts it after those of earlier revisions in the archive, which are all that it keeps.
    async fn line_up(&mut self, table: &str) -> Result<(i64, i64)> {
        let first = format!(
            "SELECT min(t.ordinal) FROM {table} t JOIN revision r ON r.pk = t.revision
             WHERE t.release = $1 AND r.position >= $2"
        );
        let delete = format!(
            "DELETE FROM {table} WHERE release = $1 AND ordinal IS NOT NULL
             AND (ordinal >= ({first}) OR revision NOT IN (SELECT pk FROM revision WHERE release = $1))"
        );
        let shared = i64::from(self.overlap.is_continuous);
        self.execute(&delete, self.overlap.archived_from() - shared).await?;

        let next = format!("SELECT coalesce(max(ordinal) + 1, 0) FROM {table} WHERE release = $1");
        let own = [self.release.pk.into(), (self.overlap.from - shared).into()];
        let first = format!("SELECT coalesce(({first}), ({next}))");
        let from = Either::Logbook(self.logbook).number(&first, &own).await?.unwrap_or_default();
        let next = Either::Archive(self.archive).number(&next, &[self.pk.into()]).await?;
        let offset = (next.unwrap_or_default() - from).max(0);
        self.execute(&format!("UPDATE release SET {table}_offset = $2 WHERE pk = $1"), offset)
            .await?;
        Ok((from, offset))
    }

    async fn findings(&mut self) -> Result<()> {
        let delete = "DELETE FROM finding WHERE release = $1 AND (revision IN (
                          SELECT pk FROM revision WHERE release = $1 AND position >= $2))";
        self.execute(delete, self.overlap.archived_from()).await?;
        let select = format!(
            "{} FROM finding t CROSS JOIN revision r ON r.pk = t.revision
             WHERE t.release = $1 AND r.position >= $3",
            FINDING.select_as_json("'release', $2, 'revision', r.id")
        );
        let insert = FINDING.upsert_into_archive(OF_ARCHIVED_REVISION, "id", &[]);
        self.copy(&select, self.release.findings_from.min(self.overlap.from), &insert).await
    }

    /// A logbook keeps every finding that is unresolved, so one that it lacks is over.
    async fn close_what_ended_unseen(&mut self) -> Result<()> {
        let sql = "SELECT id FROM finding WHERE release = ? AND resolved_at IS NULL";
        let query = sqlx::query_scalar(sql).bind(self.release.pk);
        let unresolved = query.fetch_all(&mut *self.logbook).await?;
        Ok(Either::Archive(self.archive).close_what_ended_unseen(self.pk, unresolved).await?)
    }

    /// Sends them, and masks with them what only the archive has.
    async fn sensitive_values(
        &mut self,
        may_mask_more: bool,
        key: &Arc<Key>,
        policy: &Policy,
    ) -> Result<()> {
        let select = REVIEW.select_as_json("'release', $2") + " FROM review t WHERE release = $1";
        self.copy(&select, 0, &REVIEW.upsert_into_archive("", "release", &[])).await?;

        let Overlap { position_offset, .. } = self.overlap;
        if may_mask_more && (self.release.has_horizon || position_offset != 0) {
            let query = sqlx::query_scalar("SELECT secrets FROM review WHERE release = ?");
            let sealed: Sealed = query.bind(self.release.pk).fetch_one(&mut *self.logbook).await?;
            let secrets: Secrets = sealed.open(key).unwrap_or_default();
            let (before, names) = (self.overlap.archived_from(), self.release.names());
            let Unpublished { cluster, resource_namespace, name, .. } = &self.release;
            let policy = policy.for_release(cluster, resource_namespace, name);
            Either::Archive(self.archive)
                .remask(self.pk, before, names, secrets, key, &policy)
                .await?;
        }
        Ok(())
    }

    /// The archive has no key, so it is given the summary that its own retention will need.
    async fn summary(&mut self, writer: &Writer, policy: &Arc<Policy>) -> Result<()> {
        let mut logbook = Either::Logbook(self.logbook);
        let Some(position) = logbook.latest_horizon(self.release.pk).await? else {
            return Ok(());
        };
        let query =
            sqlx::query_scalar("SELECT id FROM revision WHERE release = ? AND position = ?");
        let id: String =
            query.bind(self.release.pk).bind(position).fetch_one(&mut *self.logbook).await?;
        if self.summary_of.as_ref() == Some(&id) && position < self.overlap.from {
            return Ok(());
        }
        let names = self.release.names();
        let summary = match writer.store.summarize(writer.key(), policy, names, position).await {
            Err(error) if error.is_of_one_release() => None,
            summary => summary?,
        };
        let Some(summary) = summary else { return Ok(()) };
        let sql = "UPDATE release SET (summary, summary_of) = ($2, $3) WHERE pk = $1";
        let query = sqlx::query(sql).bind(self.pk).bind(summary.memory).bind(id);
        in_time(query.execute(&mut *self.archive)).await.map(drop)
    }

    /// Runs a statement on the archive, about this release (`$1`) and a number (`$2`).
    pub(super) async fn execute(&mut self, sql: &str, number: i64) -> Result<()> {
        let query = sqlx::query(AssertSqlSafe(sql)).bind(self.pk).bind(number);
        in_time(query.execute(&mut *self.archive)).await.map(drop)
    }

    /// Copies those rows that the archive lacks.
    async fn add(&mut self, select: &str, from: i64, columns: &Columns) -> Result<()> {
        let insert = columns.insert_into_archive();
        self.copy(select, from, &format!("{insert} {OF_ARCHIVED_REVISION} ON CONFLICT DO NOTHING"))
            .await
    }

    /// `select` gets the release's key in the logbook (`$1`) and in the archive (`$2`), and `from`
    /// (`$3`).
    pub(super) async fn copy(&mut self, select: &str, from: i64, insert: &str) -> Result<()> {
        let select = sqlx::query_scalar(AssertSqlSafe(select)).bind(self.release.pk).bind(self.pk);
        send(select.bind(from).fetch(&mut *self.logbook), insert, self.archive).await
    }
}
