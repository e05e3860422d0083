//! Loading what a review of one release reads.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use sqlx::Sqlite;
use sqlx::types::Json;

use super::parts::open_inline;
use super::sql::Stamp;
use super::{Result, Sealed, StaleRelease, Store};
use crate::audit::{Detail, Kind, Severity};
use crate::release::{Size, Status};
use crate::review::{Checkpoint, Earlier, History, Plan, Precedent, Recorded};
use crate::seal::{Key, Secrets, Tampered};
use crate::timeline::{Facts, News, Restore, SeenStatus};

/// One release as it was at one moment. It neither waits for the writer nor holds it up.
pub struct Snapshot {
    sql: sqlx::Transaction<'static, Sqlite>,
    key: Arc<Key>,
    pub release: StaleRelease,
    checkpoint: Option<Sealed>,
    secrets: Option<Sealed>,
}

#[derive(sqlx::FromRow)]
struct ReleaseRow {
    #[sqlx(flatten)]
    release: StaleRelease,
    checkpoint: Option<Sealed>,
    secrets: Option<Sealed>,
}

#[derive(sqlx::FromRow)]
struct RevisionRow {
    pk: i64,
    id: String,
    number: u32,
    #[sqlx(try_from = "Stamp")]
    first_deployed: Timestamp,
    #[sqlx(try_from = "Stamp")]
    deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    recorded_at: Timestamp,
    deleted_at: Stamp,
    written_at: Stamp,
    was_seen_in_cluster: bool,
    #[sqlx(try_from = "String")]
    status: Status,
    record: Vec<u8>,
    record_size: u32,
    record_values: u32,
    actor: Option<String>,
    client: Option<String>,
    position: Option<i64>,
    generation: Option<i64>,
    ticket: Option<i64>,
    is_altered: bool,
}

#[derive(sqlx::FromRow)]
struct StatusRow {
    revision: i64,
    #[sqlx(try_from = "String")]
    status: Status,
    #[sqlx(try_from = "Stamp")]
    at: Timestamp,
    description: Vec<u8>,
}

#[derive(sqlx::FromRow)]
struct RestoreRow {
    revision: i64,
    after: i64,
    #[sqlx(try_from = "Stamp")]
    at: Timestamp,
}

#[derive(sqlx::FromRow)]
struct FindingRow {
    id: String,
    baseline_id: Option<String>,
    #[sqlx(try_from = "String")]
    kind: Kind,
    #[sqlx(try_from = "String")]
    severity: Severity,
    is_declared: bool,
    is_repaired: bool,
    is_resolved: bool,
    generation: i64,
    #[sqlx(json)]
    detail: Detail,
}

impl Store {
    pub async fn snapshot(
        &self,
        key: &Arc<Key>,
        [cluster, namespace, name]: [&str; 3],
    ) -> Result<Option<Snapshot>> {
        let mut sql = self.readers.begin().await?;
        let query = sqlx::query_as(
            "SELECT * FROM release LEFT JOIN review ON review.release = pk
             WHERE (name, namespace, cluster) = (?, ?, ?)",
        );
        let row = query.bind(name).bind(namespace).bind(cluster).fetch_optional(&mut *sql).await?;
        Ok(row.map(|ReleaseRow { release, checkpoint, secrets }| Snapshot {
            sql,
            key: key.clone(),
            release,
            checkpoint,
            secrets,
        }))
    }
}

impl Snapshot {
    /// The plan from the last review's checkpoint, if there is one and it still holds.
    pub async fn plan_from_checkpoint(&mut self, now: Timestamp) -> Result<Option<Plan>> {
        let Some(sealed) = &self.checkpoint else { return Ok(None) };
        let checkpoint = sealed.open(&self.key)?;
        Ok(Plan::new(self.history(checkpoint).await?, now).ok())
    }

    pub async fn plan_from_start(&mut self, now: Timestamp) -> Result<Plan> {
        let start = Checkpoint::start(self.release.retired_installations);
        // Only a release without revisions has no plan, and no transaction leaves one.
        Ok(Plan::new(self.history(start).await?, now).or(Err(Tampered))?)
    }

    async fn history(&mut self, checkpoint: Checkpoint) -> Result<History> {
        let sql = "
            SELECT pk, id, number, first_deployed, deployed_at, recorded_at, deleted_at, written_at,
                   was_seen_in_cluster, status, record, record_size, record_values, actor, client,
                   position, generation, ticket, is_altered
            FROM revision WHERE pk IN (
                SELECT pk FROM revision WHERE release = $1 AND position >= $2
                UNION SELECT pk FROM revision WHERE release = $1 AND position IS NULL
                UNION SELECT pk FROM revision WHERE release = $1 AND ticket IS NOT NULL
                UNION SELECT value FROM jsonb_each($3)
                UNION SELECT * FROM (
                    SELECT pk FROM revision
                    WHERE release = $1 AND deleted_at IS NULL AND was_seen_in_cluster
                    ORDER BY number DESC LIMIT 1))";
        let cursor = &checkpoint.cursor;
        let named = Json(cursor.revisions().collect::<Vec<_>>());
        let query = sqlx::query_as(sql).bind(self.release.pk).bind(cursor.position()).bind(named);
        let rows: Vec<RevisionRow> = query.fetch_all(&mut *self.sql).await?;

        let mut statuses = self.statuses(&rows).await?;
        let recorded = |row: RevisionRow| {
            let statuses = statuses.remove(&row.pk).unwrap_or_default();
            row.into_recorded(statuses)
        };
        let revisions = rows.into_iter().map(recorded).collect::<Result<_, _>>()?;
        Ok(History { checkpoint, revisions, restores: self.restores().await? })
    }

    async fn statuses(&mut self, of: &[RevisionRow]) -> Result<HashMap<i64, Vec<SeenStatus>>> {
        let sql = "SELECT status.* FROM jsonb_each(?) CROSS JOIN status ON revision = value";
        let query = sqlx::query_as(sql).bind(Json(of.iter().map(|row| row.pk).collect::<Vec<_>>()));
        let mut rows: Vec<StatusRow> = query.fetch_all(&mut *self.sql).await?;
        rows.sort_by_key(|row| row.status);
        let mut statuses = HashMap::<_, Vec<_>>::new();
        for StatusRow { revision, status, at, description } in rows {
            let description = open_inline(&self.key, &description)?;
            let description = String::from_utf8(description).or(Err(Tampered))?;
            statuses.entry(revision).or_default().push(SeenStatus { status, at, description });
        }
        Ok(statuses)
    }

    async fn restores(&mut self) -> Result<Vec<Restore>> {
        let query = sqlx::query_as("SELECT * FROM restore WHERE release = ? ORDER BY rowid");
        let rows = query.bind(self.release.pk).fetch_all(&mut *self.sql).await?;
        let restore = |RestoreRow { revision, after, at }| Restore { revision, after, at };
        Ok(rows.into_iter().map(restore).collect())
    }

    pub fn into_release(self) -> StaleRelease {
        self.release
    }

    pub fn secrets(&self) -> Result<Secrets> {
        let secrets = self.secrets.as_ref().map(|sealed| sealed.open(&self.key));
        Ok(secrets.transpose()?.unwrap_or_default())
    }

    pub async fn precedent(&mut self, plan: &Plan) -> Result<Precedent> {
        let sql = "
            SELECT f.id, baseline_id, kind, severity, declaration IS NOT NULL AS is_declared,
                   resolved_revision IS NOT NULL AS is_repaired,
                   resolved_at IS NOT NULL AS is_resolved, r.generation, detail
            FROM revision r CROSS JOIN finding f ON f.revision = r.pk
            WHERE r.release = ? AND r.position >= ?";
        let query = sqlx::query_as(sql).bind(self.release.pk).bind(plan.timeline.start.position());
        let findings: Vec<FindingRow> = query.fetch_all(&mut *self.sql).await?;
        Ok(Precedent {
            rules: self.release.rules.clone(),
            generation: self.release.generation,
            secrets: self.secrets()?,
            findings: findings.into_iter().map(FindingRow::into_earlier).collect(),
        })
    }
}

impl RevisionRow {
    fn into_recorded(self, statuses: Vec<SeenStatus>) -> Result<Recorded, Tampered> {
        let news = if self.is_altered { News::Substance } else { News::State };
        let facts = Facts {
            pk: self.pk,
            number: self.number,
            first_deployed: self.first_deployed,
            deployed_at: self.deployed_at,
            recorded_at: self.recorded_at,
            deleted_at: self.deleted_at.0,
            was_seen_in_cluster: self.was_seen_in_cluster,
            status: self.status,
            statuses,
            written_at: self.written_at.0,
            position: self.position,
            news: self.ticket.map(|_| news),
        };
        Ok(Recorded {
            facts,
            id: self.id,
            record: self.record.try_into().or(Err(Tampered))?,
            size: Size { bytes: self.record_size, values: self.record_values },
            actor: self.actor,
            client: self.client,
            generation: self.generation,
        })
    }
}

impl FindingRow {
    fn into_earlier(self) -> Earlier {
        Earlier {
            id: self.id,
            baseline_id: self.baseline_id,
            kind: self.kind,
            severity: self.severity,
            is_declared: self.is_declared,
            is_repaired: self.is_repaired,
            is_resolved: self.is_resolved,
            generation: self.generation,
            detail: self.detail,
        }
    }
}
