//! Loading what a review of one release reads.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use sqlx::Sqlite;
use sqlx::types::Json;

use super::sealed::open_inline;
use super::sql::{JsonText, Stamp};
use super::{Result, Sealed, StaleRelease, Store};
use crate::audit::{Acknowledgement, Detail, Finding, Kind, Severity};
use crate::mask::Secrets;
use crate::release::{Size, Status};
use crate::review::{Checkpoint, PastEnding, PastVerdict, Plan, PlanInput, Recorded};
use crate::seal::{Key, Tampered};
use crate::timeline::{Facts, Horizon, News, Restore, SeenStatus};

/// One release as it was at one moment. It neither waits for the writer nor holds it up.
pub struct Snapshot {
    sql: sqlx::Transaction<'static, Sqlite>,
    key: Arc<Key>,
    pub release: StaleRelease,
    pub(super) checkpoint: Option<Sealed>,
    secrets: Option<Sealed>,
    summary: Option<Sealed>,
}

#[derive(sqlx::FromRow)]
struct ReleaseRow {
    #[sqlx(flatten)]
    release: StaleRelease,
    checkpoint: Option<Sealed>,
    secrets: Option<Sealed>,
    summary: Option<Sealed>,
}

#[derive(sqlx::FromRow)]
struct HorizonRow {
    revision: i64,
    position: i64,
    installation: u32,
    installations: u32,
    deployment: i64,
    #[sqlx(try_from = "Stamp")]
    since: Timestamp,
    next_event: i64,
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
    baseline: Option<i64>,
    rules: Option<String>,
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
    revision: i64,
    baseline: Option<u32>,
    baseline_id: Option<String>,
    #[sqlx(try_from = "String")]
    kind: Kind,
    #[sqlx(try_from = "String")]
    severity: Severity,
    declaration: JsonText<Acknowledgement>,
    #[sqlx(json)]
    detail: Detail,
}

#[derive(sqlx::FromRow)]
struct EndingRow {
    id: String,
    revision: i64,
    #[sqlx(try_from = "String")]
    severity: Severity,
    #[sqlx(try_from = "Stamp")]
    resolved_at: Timestamp,
    resolved_revision: Option<u32>,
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
        Ok(row.map(|ReleaseRow { release, checkpoint, secrets, summary }| Snapshot {
            sql,
            key: key.clone(),
            release,
            checkpoint,
            secrets,
            summary,
        }))
    }
}

impl Snapshot {
    /// The plan from the last review's checkpoint, if there is one and it still holds.
    pub async fn plan_from_checkpoint(&mut self, now: Timestamp) -> Result<Option<Plan>> {
        let opened = self.checkpoint.as_ref().map(|sealed| sealed.open::<Checkpoint>(&self.key));
        let Some(Ok(mut checkpoint)) = opened else { return Ok(None) };
        let horizon = self.horizon().await?;
        if horizon.is_some_and(|horizon| checkpoint.cursor.position() <= horizon.position) {
            return self.plan_from_start(now).await.map(Some);
        }
        checkpoint.cursor.retired.horizon = horizon;
        Ok(Plan::new(self.history(checkpoint).await?, now).ok())
    }

    /// The plan from the horizon or, without one, from the first revision on record. If the summary
    /// is damaged, that is what is left, and the verdicts on record still stand.
    pub async fn plan_from_start(&mut self, now: Timestamp) -> Result<Plan> {
        let summary = self.summary.as_ref().and_then(|sealed| sealed.open(&self.key).ok());
        let start = match self.horizon().await?.zip(summary) {
            Some((horizon, summary)) => Checkpoint::at(horizon, summary),
            None => Checkpoint::start(self.release.retired_installations),
        };
        // Only a release without revisions has no plan, and no transaction leaves one.
        Ok(Plan::new(self.history(start).await?, now).or(Err(Tampered))?)
    }

    async fn horizon(&mut self) -> Result<Option<Horizon>> {
        let sql = "
            SELECT r.pk AS revision, r.position, r.installation, d.ordinal AS deployment, d.since,
                   (SELECT max(installation) FROM revision
                    WHERE release = l.pk AND position <= r.position) AS installations,
                   (SELECT min(ordinal) + 1 FROM event WHERE revision = r.pk) AS next_event
            FROM release l CROSS JOIN revision r ON r.pk = l.horizon
            CROSS JOIN deployment d ON d.revision = r.pk
            WHERE l.pk = ? ORDER BY d.ordinal LIMIT 1";
        let row = sqlx::query_as(sql).bind(self.release.pk).fetch_optional(&mut *self.sql).await?;
        Ok(row.map(HorizonRow::into_horizon))
    }

    /// Whether Helm has a readable record of the release that has no place in its timeline.
    async fn has_retired_in_cluster(&mut self) -> Result<bool> {
        let sql = "
            SELECT EXISTS (
                SELECT 1 FROM object o WHERE (cluster, driver, namespace) = ($1, $2, $3)
                AND name > $4 AND name < $4 || ':' AND rtrim(name, '0123456789') = $4
                AND revision IS NOT NULL AND NOT EXISTS (
                    SELECT 1 FROM revision WHERE id = o.revision AND position IS NOT NULL))";
        let StaleRelease { cluster, driver, namespace, name, .. } = &self.release;
        let query = sqlx::query_scalar(sql).bind(cluster).bind(driver.as_str()).bind(namespace);
        let stem = format!("sh.helm.release.v1.{name}.v");
        Ok(query.bind(stem).fetch_one(&mut *self.sql).await?)
    }

    async fn history(&mut self, mut checkpoint: Checkpoint) -> Result<PlanInput> {
        let sql = "
            SELECT pk, id, number, first_deployed, deployed_at, recorded_at, deleted_at, written_at,
                   was_seen_in_cluster, status, record, record_size, record_values, actor, client,
                   position, baseline, rules, ticket, is_altered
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

        if rows.iter().all(|row| row.deleted_at.0.is_some() || row.position.is_none()) {
            checkpoint.cursor.retired.is_in_cluster = self.has_retired_in_cluster().await?;
        }
        let mut statuses = self.statuses(&rows).await?;
        let mut findings = self.findings(&rows).await?;
        let endings = self.endings(&rows).await?;
        let recorded = |row: RevisionRow| {
            let statuses = statuses.remove(&row.pk).unwrap_or_default();
            let findings = findings.remove(&row.pk).unwrap_or_default();
            row.into_recorded(statuses, findings)
        };
        let revisions = rows.into_iter().map(recorded).collect::<Result<_, _>>()?;
        let (restores, is_meant) = (self.restores().await?, self.is_meant().await?);
        Ok(PlanInput { checkpoint, revisions, restores, is_meant, endings })
    }

    async fn findings(&mut self, of: &[RevisionRow]) -> Result<HashMap<i64, Vec<Finding>>> {
        let sql = "SELECT f.* FROM jsonb_each(?) CROSS JOIN finding f ON f.revision = value";
        let query = sqlx::query_as(sql).bind(keys_of(of));
        let rows: Vec<FindingRow> = query.fetch_all(&mut *self.sql).await?;
        let mut findings = HashMap::<_, Vec<_>>::new();
        for row in rows {
            findings.entry(row.revision).or_default().push(row.into_finding());
        }
        Ok(findings)
    }

    async fn is_meant(&mut self) -> Result<HashMap<String, bool>> {
        let sql = "SELECT id, declaration IS NOT NULL OR (reason IS NOT NULL AND until IS NULL)
                   FROM standing f WHERE release = ?
                   AND (declaration IS NOT NULL OR id IN (SELECT finding FROM event WHERE finding = f.id))";
        let query = sqlx::query_as(sql).bind(self.release.pk);
        Ok(query.fetch_all(&mut *self.sql).await?.into_iter().collect())
    }

    /// Those of the findings that are about one of these revisions, or that one may have ended.
    async fn endings(&mut self, of: &[RevisionRow]) -> Result<Vec<PastEnding>> {
        let sql = "
            SELECT id, revision, severity, resolved_at, resolved_revision FROM finding
            WHERE release = $1 AND resolved_at IS NOT NULL
              AND (resolved_at >= $2 OR revision IN (SELECT value FROM jsonb_each($3)))";
        let earliest = Stamp(of.iter().map(|row| row.deployed_at).min());
        let query = sqlx::query_as(sql).bind(self.release.pk).bind(earliest).bind(keys_of(of));
        let rows = query.fetch_all(&mut *self.sql).await?;
        Ok(rows.into_iter().map(EndingRow::into_ending).collect())
    }

    async fn statuses(&mut self, of: &[RevisionRow]) -> Result<HashMap<i64, Vec<SeenStatus>>> {
        let sql = "SELECT status.* FROM jsonb_each(?) CROSS JOIN status ON revision = value";
        let query = sqlx::query_as(sql).bind(keys_of(of));
        let mut rows: Vec<StatusRow> = query.fetch_all(&mut *self.sql).await?;
        rows.sort_by_key(|row| row.status);
        let mut statuses = HashMap::<_, Vec<_>>::new();
        for StatusRow { revision, status, at, description } in rows {
            // A verdict matters more than a description that is damaged.
            let description = open_inline(&self.key, &description).unwrap_or_default();
            let description = String::from_utf8_lossy(&description).into_owned();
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

    /// `None` before the first review, and if they are damaged. They must then be recognised anew.
    pub fn secrets(&self) -> Option<Secrets> {
        self.secrets.as_ref()?.open(&self.key).ok()
    }
}

fn keys_of(revisions: &[RevisionRow]) -> Json<Vec<i64>> {
    Json(revisions.iter().map(|row| row.pk).collect())
}

impl HorizonRow {
    fn into_horizon(self) -> Horizon {
        let Self { revision, position, installation, installations, deployment, since, next_event } =
            self;
        Horizon { revision, position, installation, installations, deployment, since, next_event }
    }
}

impl RevisionRow {
    fn into_recorded(
        self,
        statuses: Vec<SeenStatus>,
        findings: Vec<Finding>,
    ) -> Result<Recorded, Tampered> {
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
            verdict: self.position.map(|_| PastVerdict {
                rules: self.rules,
                baseline: self.baseline,
                findings,
            }),
        })
    }
}

impl FindingRow {
    fn into_finding(self) -> Finding {
        let Self { id, baseline, baseline_id, kind, severity, declaration, detail, .. } = self;
        let baseline = baseline.zip(baseline_id);
        Finding { id, kind, severity, baseline, acknowledgement: declaration.0, detail }
    }
}

impl EndingRow {
    fn into_ending(self) -> PastEnding {
        let Self { id: finding, revision, severity, resolved_at, resolved_revision } = self;
        PastEnding { finding, revision, severity, resolved_at, resolved_revision }
    }
}
