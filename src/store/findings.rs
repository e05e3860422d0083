//! Reading findings.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::de::value::MapDeserializer;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::reader::Statement;
use super::sql::{JsonText, Number, Stamp};
use super::{Reader, ReleaseFilter, Result};
use crate::audit::{Acknowledgement, Acknowledger, Detail, Kind, Severity};
use crate::recovery::Route;
use crate::values::Path;
use crate::words::words;

words! {
    pub enum State {
        Open = "open",
        Acknowledged = "acknowledged",
        Resolved = "resolved",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema, sqlx::FromRow)]
pub struct Finding {
    pub id: String,
    /// The release's key.
    #[serde(skip)]
    pub release_pk: i64,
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
    /// The severity when the revision was first judged. Later rules or another policy do not
    /// change it.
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
    /// Null also for a finding that an uninstall, or a change of the rules or the policy,
    /// resolved.
    #[sqlx(try_from = "Number")]
    pub resolved_revision: Option<u32>,
    #[sqlx(flatten, try_from = "AcknowledgementColumns")]
    pub acknowledgement: Option<Acknowledgement>,
    /// False while its cluster has not taken an acknowledgement or a withdrawal that was made at
    /// the archive. Until then, that cluster's alerts go on as before.
    pub is_delivered: bool,
    pub actor: Option<String>,
    #[serde(flatten)]
    #[sqlx(try_from = "JsonText<Detail>")]
    pub detail: Detail,
    /// In place of the detail's own, from [`Reader::findings_for_json`].
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    #[sqlx(skip)]
    pub effects_by_field: Option<Box<RawValue>>,
    /// The paths among `keys` that are not yet put right.
    #[sqlx(try_from = "JsonText<Vec<Path>>")]
    pub outstanding: Vec<Path>,
    /// A few sentences that go with the advice.
    #[sqlx(skip)]
    pub steps: Vec<String>,
    /// How the advice brings the values back.
    #[sqlx(skip)]
    pub route: Option<Route>,
    /// The one of `steps` that says where the advice leads, and what else it undoes.
    #[sqlx(skip)]
    pub outcome: Option<String>,
    /// The revision whose values the advice brings back.
    #[sqlx(skip)]
    pub target: Option<u32>,
    #[sqlx(skip)]
    pub target_id: Option<String>,
    /// Of a resolved loss: the ids of the critical ones that the release still has.
    #[sqlx(skip)]
    pub also_open: Vec<String>,
}

impl From<JsonText<Self>> for Detail {
    fn from(json: JsonText<Self>) -> Self {
        let mut detail = json.0.unwrap_or_default().as_it_stands();
        detail.summary.extend(detail.retries.map(|it| format!(" {}", it.describe())));
        detail
    }
}

/// Enough of a finding to count it and to read it later.
#[derive(sqlx::FromRow)]
pub struct FindingRef {
    pub id: String,
    pub release_pk: i64,
    pub namespace: String,
    #[sqlx(try_from = "String")]
    pub severity: Severity,
}

/// What a person has said of a finding, or else a label or the policy.
#[derive(sqlx::FromRow)]
struct AcknowledgementColumns {
    declaration: JsonText<Acknowledgement>,
    reason: Option<String>,
    acknowledged_at: Stamp,
    acknowledged_by: Option<String>,
    until: Stamp,
}

impl From<AcknowledgementColumns> for Option<Acknowledgement> {
    fn from(row: AcknowledgementColumns) -> Self {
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
    /// The keys of releases.
    pub among: Option<&'a [i64]>,
    pub id: Option<&'a str>,
    pub state: Option<State>,
    pub kind: Option<Kind>,
    pub severity: Option<Severity>,
    pub hide_info: bool,
}

impl Reader {
    /// The first `most`: worst first, and the latest first among equals.
    pub async fn finding_refs(
        &self,
        filter: FindingFilter<'_>,
        most: usize,
    ) -> Result<Vec<FindingRef>> {
        let mut select = self.statement(
            "SELECT f.id, l.pk AS release_pk, l.namespace, f.severity
             FROM finding f JOIN release l ON l.pk = f.release",
        );
        select.matching_findings(filter).push(
            " ORDER BY f.severity <> 'critical', f.severity <> 'warning', f.harm DESC,
                       f.revision_time DESC, f.id LIMIT ",
        );
        select.bind(most).all().await
    }

    pub async fn count_findings(&self, filter: FindingFilter<'_>) -> Result<usize> {
        self.statement("SELECT count(*) FROM finding f").matching_findings(filter).count().await
    }

    /// Worst first. They have no plans yet.
    pub async fn findings(&self, filter: FindingFilter<'_>) -> Result<Vec<Finding>> {
        let ids = self.finding_refs(filter, usize::MAX).await?.into_iter().map(|it| it.id);
        self.findings_with_ids(&Vec::from_iter(ids)).await
    }

    /// In the order of `ids`.
    pub async fn findings_with_ids(&self, ids: &[String]) -> Result<Vec<Finding>> {
        let mut select = self.statement("SELECT f.detail");
        Ok(in_order(ids, select.finding_rows().and_among("f.id", Some(ids)).all().await?))
    }

    /// The same, for an answer that is only written as JSON. Most of a finding's bytes are its
    /// `effects_by_field`, which nothing reads once it is resolved, so there they stay text.
    pub async fn findings_for_json(&self, ids: &[String]) -> Result<Vec<Finding>> {
        #[derive(sqlx::FromRow)]
        struct Row {
            #[sqlx(flatten)]
            finding: Finding,
            stored: String,
        }
        let read = |Row { mut finding, stored }| {
            let mut fields: HashMap<&str, &RawValue> = serde_json::from_str(&stored)?;
            let is_partly_repaired =
                fields.get("effects_put_right").is_some_and(|it| it.get() != "[]");
            if finding.state == State::Resolved && !is_partly_repaired {
                finding.effects_by_field = fields.remove("effects_by_field").map(ToOwned::to_owned);
            }
            let detail = Detail::deserialize(MapDeserializer::new(fields.into_iter()))?;
            Ok(Finding { detail: JsonText(Some(detail)).into(), ..finding })
        };
        let mut select = self.statement("SELECT CAST(NULL AS TEXT) AS detail, f.detail AS stored");
        let rows = select.finding_rows().and_among("f.id", Some(ids)).all().await?;
        let findings = rows.into_iter().map(read).collect::<serde_json::Result<_>>();
        Ok(in_order(ids, findings.map_err(|error| sqlx::Error::Decode(error.into()))?))
    }

    /// The critical findings of `releases`, for their plans. Of a resolved one, a plan asks the
    /// detail only about a controller's retries, so without those it is left empty.
    pub async fn losses(&self, releases: &[i64]) -> Result<Vec<Finding>> {
        let mut select = self.statement("SELECT CASE WHEN f.resolved_at IS NULL OR true");
        select.and_contains("f.detail", r#""retries":{"#).push(" THEN f.detail END AS detail");
        select.finding_rows().and_among("f.release", Some(releases));
        select
            .push(" AND f.severity = 'critical' ORDER BY f.harm DESC, r.deployed_at DESC, f.id")
            .all()
            .await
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
}

fn in_order(ids: &[String], mut findings: Vec<Finding>) -> Vec<Finding> {
    let ranks: HashMap<_, _> = ids.iter().zip(0..).collect();
    findings.sort_by_cached_key(|finding| ranks.get(&finding.id).copied());
    findings
}

impl Statement<'_> {
    /// Goes on from the column `detail` to all the others of the findings that may be seen.
    fn finding_rows(&mut self) -> &mut Self {
        let is_delivered = match self.reader.archive() {
            Some(_) => {
                "NOT EXISTS (SELECT FROM event e
                             WHERE (e.finding, e.release) = (f.id, f.release) AND NOT e.is_delivered)"
            }
            None => "true",
        };
        self.push(format_args!(
            ", f.id, l.pk AS release_pk, l.cluster, l.namespace, l.name AS release, r.installation,
               r.number AS revision, r.id AS revision_id, f.baseline, f.baseline_id, f.kind,
               f.severity, f.first_severity, f.state, r.deployed_at, f.detected_at, f.resolved_at,
               f.resolved_revision, r.actor, f.declaration, f.reason, f.acknowledged_at,
               f.acknowledged_by, f.until, f.outstanding, {is_delivered} AS is_delivered
             FROM standing f, release l, revision r WHERE l.pk = f.release AND r.pk = f.revision"
        ));
        self.of_releases(ReleaseFilter::default())
    }

    fn matching_findings(&mut self, filter: FindingFilter<'_>) -> &mut Self {
        self.push(" WHERE true").of_releases_in("f.release", filter.releases);
        self.and_among("f.release", filter.among).and("f.id =", filter.id);
        match filter.state {
            None => &mut *self,
            Some(State::Resolved) => self.push(" AND f.resolved_at IS NOT NULL"),
            Some(state) => {
                self.push(" AND f.id IN (SELECT id FROM standing WHERE resolved_at IS NULL");
                self.and_among("release", filter.among)
                    .and("state =", Some(state.as_str()))
                    .push(")")
            }
        };
        self.and("f.kind =", filter.kind.map(Kind::as_str));
        self.and("f.severity =", filter.severity.map(Severity::as_str));
        self.and("f.severity <>", filter.hide_info.then_some("info"))
    }
}
