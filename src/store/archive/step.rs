//! Publishing what has changed of one release. It replaces rows, so doing it twice does no harm.

use std::collections::HashSet;

use sqlx::{AssertSqlSafe, PgConnection, SqliteConnection};

use super::Result;
use super::columns::*;
use super::seam::{NUMBERED, Numbered, Seam};
use crate::store::outbox::Unpublished;
use crate::store::sql::{JsonText, json_text};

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
    pub seam: Seam,
}

impl<'a> Step<'a> {
    /// Writes the release's own row, which also locks it.
    pub async fn begin(
        logbook: &'a mut SqliteConnection,
        archive: &'a mut PgConnection,
        mut release: Unpublished,
    ) -> Result<Self> {
        let sql = "
            INSERT INTO release AS l (cluster, namespace, name, driver, rules, generation, head,
                                      current, status, uninstalled_at)
            SELECT cluster, namespace, name, driver, rules, generation, head, current, status,
                   uninstalled_at FROM json_populate_record(null::release, $1::json)
            ON CONFLICT (name, namespace, cluster) DO UPDATE
            SET (driver, rules, generation, head, current, status, uninstalled_at) =
                (excluded.driver, excluded.rules, excluded.generation, excluded.head,
                 excluded.current, excluded.status, excluded.uninstalled_at)
            RETURNING pk, seam, (SELECT min(position) FROM revision WHERE release = l.pk)";
        let row = sqlx::query_as(sql).bind(replace_nul(release.row.clone()));
        let (pk, JsonText(seam), oldest): (i64, JsonText<Seam>, Option<i64>) =
            patiently(row.fetch_one(&mut *archive)).await?;

        let mut seam = seam.unwrap_or_default();
        match oldest.map(|oldest| oldest - seam.positions.shift) {
            Some(oldest) if release.leaves_from > oldest.max(0) => {
                seam.positions.first = seam.positions.first.max(oldest);
            }
            _ => {
                release.start_over();
                let archived = sqlx::query_as(NUMBERED).bind(pk).fetch_all(&mut *archive);
                let archived: Vec<Numbered> = patiently(archived).await?;
                let local = sqlx::query_as(NUMBERED).bind(release.pk).fetch_all(&mut *logbook);
                seam = Seam::between(&archived, &local.await?);
                let keep = sqlx::query("UPDATE release SET seam = $2 WHERE pk = $1").bind(pk);
                patiently(keep.bind(json_text(&seam)).execute(&mut *archive)).await?;
            }
        }
        Ok(Self { logbook, archive, release, pk, seam })
    }

    /// Returns the roots of the records that the archive had already.
    pub async fn revisions(&mut self) -> Result<HashSet<Vec<u8>>> {
        let (from, archived_from) = self.seam.positions.start(self.release.revisions_from);
        let sql = "DELETE FROM revision WHERE release = $1 AND position >= $2 RETURNING record";
        let query = sqlx::query_scalar(sql).bind(self.pk).bind(archived_from);
        let known = patiently(query.fetch_all(&mut *self.archive)).await?;

        let Seam { positions, installations, .. } = self.seam;
        let select = REVISION.select_as_json(&format!(
            "'pk', t.id, 'release', $2, 'parent', {}, 'baseline', {}, 'position', t.position + {},
             'installation', t.installation + {installations}",
            id_of("t.parent"),
            id_of("t.baseline"),
            positions.shift,
        ));
        let select = format!("{select} FROM revision t WHERE release = $1 AND position >= $3");
        self.copy(&select, from, &REVISION.insert_into_archive()).await?;
        if self.release.revisions_from < from {
            let before_seam = "
                UPDATE revision r SET (status, shown_status, deleted_at, was_deployed) =
                    (t.status, t.shown_status, t.deleted_at, t.was_deployed)
                FROM json_populate_recordset(null::revision, $1::json) t WHERE r.pk = t.pk";
            let select = format!("{select} AND position < {from}");
            self.copy(&select, self.release.revisions_from, before_seam).await?;
        }

        let statuses = format!(
            "{} FROM revision r CROSS JOIN status t ON t.revision = r.pk
             WHERE r.release = $1 AND r.position >= $3",
            STATUS.select_as_json("'release', $2, 'revision', r.id")
        );
        self.add(&statuses, self.release.revisions_from, &STATUS).await?;
        let pairs = format!(
            "'release', $2, 'revision', {}, 'after', {}",
            id_of("t.revision"),
            id_of("t.after")
        );
        let restores = RESTORE.select_as_json(&pairs);
        self.add(&format!("{restores} FROM restore t WHERE release = $1"), 0, &RESTORE).await?;
        Ok(known.into_iter().collect())
    }

    pub async fn leaves(&mut self) -> Result<()> {
        let (from, archived_from) = self.seam.positions.start(self.release.leaves_from);
        self.execute("DELETE FROM leaf WHERE release = $1 AND position >= $2", archived_from)
            .await?;
        // A logbook's first position has every leaf, so there all earlier ones end.
        let ending = if from == 0 { "$2" } else { "NULL::bigint" };
        let sql = format!(
            "UPDATE leaf SET until = {ending} WHERE release = $1 AND origin IS NOT NULL
             AND coalesce(until, $2) >= $2 AND until IS DISTINCT FROM {ending}"
        );
        self.execute(&sql, archived_from).await?;

        let shift = self.seam.positions.shift;
        let select = LEAF.select_as_json(&format!(
            "'release', $2, 'position', t.position + {shift}, 'until', t.until + {shift},
             'written', p.path"
        ));
        let select = format!(
            "{select} FROM leaf t CROSS JOIN path p ON p.pk = t.path
             WHERE t.release = $1 AND t.position >= $3"
        );
        let insert = "
            INSERT INTO leaf SELECT release, position, key_of(written), until, changed_at, changes,
                                    origin, value, supplied, chart_default, change, before, source
            FROM json_to_recordset($1::json) t (release bigint, position bigint, written text,
                until bigint, changed_at bigint, changes bigint, origin text, value text,
                supplied text, chart_default text, change text, before text, source text)";
        self.copy(&select, from, insert).await?;

        let end_replaced = "
            UPDATE leaf SET until = next.position
            FROM (SELECT path, min(position) AS position FROM leaf
                  WHERE release = $1 AND position >= $2 AND $2 > 0 GROUP BY path) next
            WHERE leaf.release = $1 AND leaf.path = next.path AND leaf.position < $2
              AND leaf.until IS NULL AND leaf.origin IS NOT NULL";
        self.execute(end_replaced, archived_from).await?;
        if self.release.leaves_from == 0 && from > 0 {
            self.leaves_at_seam(from - 1).await?;
        }
        Ok(())
    }

    /// A value that does not change after the seam has its only row before it. So the leaves in
    /// force at `position`, the last before the seam, take their state from the logbook. How they
    /// changed stays, since only the archive knows that.
    async fn leaves_at_seam(&mut self, position: i64) -> Result<()> {
        let select = LEAF.select_as_json("'release', $2, 'revision', r.id, 'written', p.path")
            + " FROM revision r CROSS JOIN leaf t ON t.release = r.release
                CROSS JOIN path p ON p.pk = t.path
                WHERE r.release = $1 AND r.position = $3 AND t.origin IS NOT NULL
                  AND t.position <= $3 AND (t.until IS NULL OR t.until > $3)";
        let update = "
            UPDATE leaf v SET (origin, value, supplied, chart_default) =
                (t.origin, t.value, t.supplied, t.chart_default)
            FROM json_to_recordset($1::json) t (release bigint, revision text, written text,
                origin text, value text, supplied text, chart_default text)
            JOIN revision r ON r.pk = t.revision
            WHERE v.release = t.release AND v.path = key_of(t.written) AND v.origin IS NOT NULL
              AND v.position <= r.position AND (v.until IS NULL OR v.until > r.position)
              AND (v.origin, v.value, v.supplied, v.chart_default)
                  IS DISTINCT FROM (t.origin, t.value, t.supplied, t.chart_default)";
        self.copy(&select, position, update).await
    }

    pub async fn timeline(&mut self) -> Result<()> {
        let Seam { deployments, events, .. } = self.seam;
        let named =
            |shift: i64| format!("'release', $2, 'revision', r.id, 'ordinal', t.ordinal + {shift}");
        let series = [
            (
                &DEPLOYMENT,
                deployments.start(self.release.deployments_from),
                named(deployments.shift),
            ),
            (
                &EVENT,
                events.start(self.release.events_from),
                format!(
                    "{}, 'id', r.id || '-' || (t.ordinal + {}), 'is_delivered', true",
                    named(events.shift),
                    events.shift
                ),
            ),
        ];
        for (columns, (from, archived_from), more) in series {
            let table = columns.table;
            let delete = format!("DELETE FROM {table} WHERE release = $1 AND ordinal >= $2");
            self.execute(&delete, archived_from).await?;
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

    pub async fn findings(&mut self) -> Result<()> {
        let (_, archived_from) = self.seam.positions.start(self.release.findings_from);
        let delete = "DELETE FROM finding WHERE release = $1 AND revision IN (
                          SELECT pk FROM revision WHERE release = $1 AND position >= $2)";
        self.execute(delete, archived_from).await?;
        let select = format!(
            "{} FROM finding t CROSS JOIN revision r ON r.pk = t.revision
             WHERE t.release = $1 AND r.position >= $3",
            FINDING.select_as_json("'release', $2, 'revision', r.id")
        );
        let updates: Vec<_> =
            FINDING.names().map(|name| format!("{name} = excluded.{name}")).collect();
        let insert = format!(
            "{} {OF_ARCHIVED_REVISION} ON CONFLICT (id) DO UPDATE SET {}",
            FINDING.insert_into_archive(),
            updates.join(", ")
        );
        self.copy(&select, self.release.findings_from, &insert).await
    }

    pub async fn sensitive_values(&mut self) -> Result<()> {
        if !self.release.may_mask_more() {
            return Ok(());
        }
        let select = REVIEW.select_as_json("'release', $2") + " FROM review t WHERE release = $1";
        let insert = REVIEW.insert_into_archive()
            + " ON CONFLICT (release) DO UPDATE SET secrets = excluded.secrets";
        self.copy(&select, 0, &insert).await
    }

    /// Runs a statement on the archive, about this release (`$1`) `from` a number on (`$2`).
    async fn execute(&mut self, sql: &str, from: i64) -> Result<()> {
        let query = sqlx::query(AssertSqlSafe(sql)).bind(self.pk).bind(from);
        patiently(query.execute(&mut *self.archive)).await.map(drop)
    }

    /// Copies those rows that the archive lacks.
    async fn add(&mut self, select: &str, from: i64, columns: &Columns) -> Result<()> {
        let insert = columns.insert_into_archive();
        self.copy(select, from, &format!("{insert} {OF_ARCHIVED_REVISION} ON CONFLICT DO NOTHING"))
            .await
    }

    /// `select` gets the release's key in the logbook (`$1`) and in the archive (`$2`), and `from`
    /// (`$3`).
    async fn copy(&mut self, select: &str, from: i64, insert: &str) -> Result<()> {
        let select = sqlx::query_scalar(AssertSqlSafe(select)).bind(self.release.pk).bind(self.pk);
        send(select.bind(from).fetch(&mut *self.logbook), insert, self.archive).await
    }
}
