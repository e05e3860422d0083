//! Reading findings.

use jiff::Timestamp;

use super::reader::Statement;
use super::sql::{JsonText, Number, Stamp};
use super::{Reader, ReleaseFilter, Result, StoredRelease};
use crate::audit::{Acknowledgement, Acknowledger, Detail, Kind, Severity};
use crate::values::Path;
use crate::words::words;

const WORST_FIRST: &str = "
    ORDER BY f.severity <> 'critical', f.severity <> 'warning', f.harm DESC, r.deployed_at DESC, f.id";

words! {
    pub enum State {
        Open = "open",
        Acknowledged = "acknowledged",
        Resolved = "resolved",
    }
}

#[derive(Clone, sqlx::FromRow)]
pub struct StoredFinding {
    pub id: String,
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    #[sqlx(try_from = "i64")]
    pub installation: u32,
    #[sqlx(try_from = "i64")]
    pub revision: u32,
    pub revision_id: String,
    #[sqlx(try_from = "Number")]
    pub baseline: Option<u32>,
    pub baseline_id: Option<String>,
    #[sqlx(try_from = "String")]
    pub kind: Kind,
    #[sqlx(try_from = "String")]
    pub severity: Severity,
    #[sqlx(try_from = "String")]
    pub first_severity: Severity,
    #[sqlx(try_from = "String")]
    pub state: State,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub detected_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub resolved_at: Option<Timestamp>,
    #[sqlx(try_from = "Number")]
    pub resolved_revision: Option<u32>,
    #[sqlx(flatten, try_from = "LastWord")]
    pub acknowledgement: Option<Acknowledgement>,
    pub is_delivered: bool,
    pub actor: Option<String>,
    #[sqlx(try_from = "JsonText<Detail>")]
    pub detail: Detail,
    #[sqlx(try_from = "JsonText<Vec<Path>>")]
    pub outstanding: Vec<Path>,
}

impl From<JsonText<Self>> for Detail {
    fn from(json: JsonText<Self>) -> Self {
        json.0.unwrap_or_default()
    }
}

/// What a person has said of a finding, or else a label or the policy.
#[derive(sqlx::FromRow)]
struct LastWord {
    declaration: JsonText<Acknowledgement>,
    reason: Option<String>,
    acknowledged_at: Stamp,
    acknowledged_by: Option<String>,
    until: Stamp,
}

impl From<LastWord> for Option<Acknowledgement> {
    fn from(row: LastWord) -> Self {
        let by_person = row.reason.zip(row.acknowledged_at.0).map(|(reason, at)| Acknowledgement {
            by: Acknowledger::Person,
            reason,
            at,
            user: row.acknowledged_by,
            until: row.until.0,
        });
        by_person.or(row.declaration.0)
    }
}

#[derive(sqlx::FromRow)]
pub struct Alarms {
    pub cluster: String,
    pub namespace: String,
    pub paged: i64,
    pub warned: i64,
}

/// `None` matches any.
#[derive(Clone, Copy, Default)]
pub struct FindingFilter<'a> {
    pub releases: ReleaseFilter<'a>,
    pub among: Option<&'a [StoredRelease]>,
    pub ids: Option<&'a [String]>,
    pub state: Option<State>,
    pub kind: Option<Kind>,
    pub severity: Option<Severity>,
    pub hide_info: bool,
}

impl FindingFilter<'_> {
    pub fn open_critical() -> Self {
        Self { state: Some(State::Open), severity: Some(Severity::Critical), ..Self::default() }
    }
}

impl Reader {
    /// Worst first, and the latest first among equals.
    pub async fn findings(&self, filter: FindingFilter<'_>) -> Result<Vec<StoredFinding>> {
        let columns = "
            f.id, l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
            r.id AS revision_id, f.baseline, f.baseline_id, f.kind, f.severity, f.first_severity,
            f.state, r.deployed_at, f.detected_at, f.resolved_at, f.resolved_revision, r.actor,
            f.declaration, f.reason, f.acknowledged_at, f.acknowledged_by, f.until, f.detail,
            f.outstanding";
        let is_delivered = match self.archive() {
            Some(_) => {
                "NOT EXISTS (SELECT FROM event e
                             WHERE (e.finding, e.release) = (f.id, f.release) AND NOT e.is_delivered)"
            }
            None => "true",
        };
        let columns = format!("{columns}, {is_delivered} AS is_delivered");
        self.select_findings(&columns, filter).push(WORST_FIRST).all().await
    }

    /// Of the events with these ids, those that were made at the archive and have not yet reached
    /// their cluster.
    pub async fn undelivered(&self, events: Vec<String>) -> Result<Vec<String>> {
        if self.archive().is_none() {
            return Ok(Vec::new());
        }
        let mut select = self.statement("SELECT id FROM event WHERE NOT is_delivered");
        let rows: Vec<(String,)> = select.and_among("id", events).all().await?;
        Ok(rows.into_iter().map(|(id,)| id).collect())
    }

    /// The ids of the same, which take far less to read.
    pub async fn finding_ids(&self, filter: FindingFilter<'_>) -> Result<Vec<String>> {
        let rows: Vec<(String,)> =
            self.select_findings("f.id", filter).push(WORST_FIRST).all().await?;
        Ok(rows.into_iter().map(|(id,)| id).collect())
    }

    pub async fn count_findings(&self, filter: FindingFilter<'_>) -> Result<usize> {
        self.select_findings("count(*)", filter).count().await
    }

    /// For each namespace, how many upgrades had a critical finding, and how many only a warning.
    /// Those that a label or the policy acknowledged told nobody.
    pub async fn alarms(&self) -> Result<Vec<Alarms>> {
        let mut select = self.statement(
            "SELECT cluster, namespace, count(*) FILTER (WHERE critical > 0) AS paged,
                    count(*) FILTER (WHERE critical = 0) AS warned
             FROM (SELECT l.cluster, l.namespace,
                          count(*) FILTER (WHERE severity = 'critical') AS critical
                   FROM standing f JOIN release l ON l.pk = f.release
                   WHERE severity <> 'info' AND baseline IS NOT NULL
                     AND (declaration IS NULL OR reason IS NOT NULL)",
        );
        select.of_releases(ReleaseFilter::default());
        select.push(" GROUP BY 1, 2, f.revision) upgrade GROUP BY 1, 2").all().await
    }

    fn select_findings(&self, columns: &str, filter: FindingFilter<'_>) -> Statement<'_> {
        let mut select = self.statement(format!(
            "SELECT {columns} FROM standing f, release l, revision r
             WHERE l.pk = f.release AND r.pk = f.revision"
        ));
        select.of_releases(filter.releases);
        if let Some(releases) = filter.among {
            select.and_among("f.release", Vec::from_iter(releases.iter().map(|it| it.pk)));
        }
        if let Some(ids) = filter.ids {
            select.and_among("f.id", ids.to_vec());
        }
        if filter.state.is_some_and(|state| state != State::Resolved) {
            // Implied by the state, but this is what the index knows.
            select.push(" AND f.resolved_at IS NULL");
        }
        select.and("f.state =", filter.state.map(State::as_str));
        select.and("f.kind =", filter.kind.map(Kind::as_str));
        select.and("f.severity =", filter.severity.map(Severity::as_str));
        if filter.hide_info {
            select.push(" AND f.severity <> 'info'");
        }
        select
    }
}
