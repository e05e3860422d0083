//! What a review writes about findings.

use jiff::Timestamp;
use serde::Serialize;
use sqlx::types::Json;

use super::sql::{Stamp, json_text};
use super::{Result, UnderReview};
use crate::audit::{Detail, Finding, Kind, NotRead, OpenFinding, Outcome, Severity};
use crate::values::Path;

/// A finding as the last review left it.
#[derive(sqlx::FromRow)]
pub struct Earlier {
    pub id: String,
    pub baseline_id: Option<String>,
    #[sqlx(try_from = "String")]
    pub kind: Kind,
    #[sqlx(try_from = "String")]
    pub severity: Severity,
    /// Whether a label or the policy acknowledged it.
    pub is_declared: bool,
    /// Whether its revision was first judged by other rules, or with more history.
    pub is_settled: bool,
    /// Whether a later revision put it right.
    pub is_repaired: bool,
    pub is_resolved: bool,
    pub nearly_paged: bool,
}

/// A finding, masked, with the revision that it is about.
pub struct Written {
    pub revision: i64,
    pub finding: Finding,
    /// The verdict first given stands, whatever this one is.
    pub is_settled: bool,
}

/// Whether a finding is over, and if not, what is left of it.
#[derive(Default, Serialize)]
pub struct Standing {
    pub id: String,
    resolved_at: Stamp,
    resolved_revision: Option<u32>,
    outstanding: Vec<Path>,
    defaulted: usize,
    is_kept: bool,
    not_read: Vec<NotRead>,
}

impl Standing {
    pub fn open(finding: &OpenFinding) -> Self {
        let keys = finding.outstanding();
        Self {
            id: finding.id.clone(),
            outstanding: keys.iter().map(|key| key.path.clone()).collect(),
            defaulted: keys.iter().filter(|key| key.outcome == Some(Outcome::Default)).count(),
            not_read: finding.not_read(),
            ..Self::default()
        }
    }

    pub fn resolved(id: String, at: Timestamp, by_revision: Option<u32>) -> Self {
        Self { id, resolved_at: at.into(), resolved_revision: by_revision, ..Self::default() }
    }

    /// Marks a resolved finding as one that later deployments kept.
    pub fn kept_if(self, is_kept: bool) -> Self {
        Self { is_kept, ..self }
    }
}

impl UnderReview<'_> {
    pub async fn findings_from(&self, position: i64) -> Result<Vec<Earlier>> {
        let sql = "SELECT f.id, baseline_id, kind, severity, declaration IS NOT NULL AS is_declared, r.generation < $3 AS is_settled,
                          resolved_revision IS NOT NULL AS is_repaired, resolved_at IS NOT NULL AS is_resolved,
                          (detail ->> 'nearly_paged') IS 1 AS nearly_paged
                   FROM revision r CROSS JOIN finding f ON f.revision = r.pk WHERE r.release = $1 AND r.position >= $2";
        let query =
            sqlx::query_as(sql).bind(self.release.pk).bind(position).bind(self.release.generation);
        Ok(query.fetch_all(&mut *self.lock().await.sql).await?)
    }

    pub async fn put_findings(&self, findings: &[Written]) -> Result<()> {
        let sql = "
            INSERT INTO finding (id, release, revision, baseline, baseline_id, kind, severity, first_severity, detected_at, declaration, detail)
            SELECT value ->> 'id', $2, value ->> 'revision', value ->> '$.baseline[0]', value ->> '$.baseline[1]', value ->> 'kind',
                   value ->> 'severity', value ->> 'severity', $3, value ->> 'declaration', value ->> 'detail'
            FROM jsonb_each($1) WHERE true
            ON CONFLICT DO UPDATE SET baseline = excluded.baseline, baseline_id = excluded.baseline_id, severity = excluded.severity,
                                      declaration = excluded.declaration, detail = excluded.detail;

            UPDATE finding SET first_severity = severity
            WHERE first_severity <> severity AND id IN (SELECT value ->> 'id' FROM jsonb_each($1) WHERE NOT value ->> 'is_settled')";
        let row = |Written { revision, finding, is_settled }: &Written| {
            serde_json::json!({
                "id": finding.id, "revision": revision, "baseline": finding.baseline, "kind": finding.kind,
                "severity": finding.severity, "declaration": finding.acknowledgement.as_ref().map(json_text),
                "detail": json_text(&finding.detail), "is_settled": is_settled,
            })
        };
        if !findings.is_empty() {
            let query = sqlx::query(sql)
                .bind(Json(findings.iter().map(row).collect::<Vec<_>>()))
                .bind(self.release.pk);
            query.bind(Stamp::now()).execute(&mut *self.lock().await.sql).await?;
        }
        Ok(())
    }

    pub async fn put_standings(&self, standings: &[Standing]) -> Result<()> {
        let sql = "UPDATE finding SET resolved_at = value ->> 'resolved_at', resolved_revision = value ->> 'resolved_revision',
                          outstanding = value -> 'outstanding', defaulted = value ->> 'defaulted',
                          detail = json_set(detail, '$.kept', value -> 'is_kept', '$.not_read', value -> 'not_read')
                   FROM jsonb_each(?) WHERE finding.id = value ->> 'id'";
        if !standings.is_empty() {
            sqlx::query(sql).bind(Json(standings)).execute(&mut *self.lock().await.sql).await?;
        }
        Ok(())
    }

    /// Removes a finding that came of a history with pieces missing.
    pub async fn retract(&self, id: &str) -> Result<()> {
        sqlx::query("DELETE FROM finding WHERE id = ?")
            .bind(id)
            .execute(&mut *self.lock().await.sql)
            .await?;
        Ok(())
    }

    /// Makes a warning of a finding, for this reason.
    pub async fn demote(&self, id: &str, reason: &str) -> Result<()> {
        let sql = "UPDATE finding SET severity = 'warning', detail = json_insert(detail, '$.reasons[#]', ?) WHERE id = ?";
        sqlx::query(sql).bind(reason).bind(id).execute(&mut *self.lock().await.sql).await?;
        Ok(())
    }

    /// Closes a finding that today's rules do not make.
    pub async fn withdraw(&self, id: &str) -> Result<()> {
        let sql = "UPDATE finding SET severity = 'info', resolved_at = ?, outstanding = '[]', defaulted = 0
                   WHERE id = ? AND resolved_at IS NULL";
        sqlx::query(sql).bind(Stamp::now()).bind(id).execute(&mut *self.lock().await.sql).await?;
        Ok(())
    }

    /// Has `mask` go over a finding that is not written anew.
    pub async fn mask_again(&self, id: &str, mask: impl FnOnce(&mut Detail)) -> Result<()> {
        let mut transaction = self.lock().await;
        let query = sqlx::query_scalar("SELECT detail FROM finding WHERE id = ?").bind(id);
        let Json(mut detail) = query.fetch_one(&mut *transaction.sql).await?;
        mask(&mut detail);
        let sql = "UPDATE finding SET detail = ? WHERE id = ?";
        sqlx::query(sql).bind(Json(detail)).bind(id).execute(&mut *transaction.sql).await?;
        Ok(())
    }
}
