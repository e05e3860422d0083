//! Reading events.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::reader::Statement;
use super::sql::{JsonText, Number, Stamp};
use super::{Order, Period, Reader, ReleaseFilter, Result};
use crate::audit::Acknowledgement;
use crate::release::{Labels, Status};
use crate::timeline::EventKind;

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema, sqlx::FromRow)]
pub struct Event {
    #[serde(skip)]
    pub id: String,
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    #[sqlx(try_from = "String")]
    pub kind: EventKind,
    #[sqlx(try_from = "Stamp")]
    pub at: Timestamp,
    /// Who did it, where the guard or a server saw that.
    pub actor: Option<String>,
    /// Why it paged, ended or was acknowledged or refused, or what was revealed or rewritten.
    pub reason: Option<String>,
    /// The id of the finding that it is about.
    pub finding: Option<String>,
    /// When an acknowledgement runs out.
    #[sqlx(try_from = "Stamp")]
    pub until: Option<Timestamp>,
    /// False for what was done at the archive, until its cluster has taken it.
    pub is_delivered: bool,
    /// This and the rest are of its revision. A refusal has none.
    #[sqlx(try_from = "Number")]
    pub installation: Option<u32>,
    #[sqlx(try_from = "Number")]
    pub revision: Option<u32>,
    pub revision_id: Option<String>,
    #[sqlx(try_from = "MaybeStatus")]
    pub status: Option<Status>,
    pub chart: Option<String>,
    pub chart_version: Option<String>,
    /// That of the revision that was running before.
    pub baseline_chart_version: Option<String>,
    pub description: Option<String>,
    #[schema(value_type = Object)]
    #[sqlx(try_from = "JsonText<Labels>")]
    pub labels: Labels,
    /// Whether revisions just before it are not on record.
    pub follows_gap: bool,
    /// How many rows `changes` has for it.
    #[sqlx(try_from = "Number")]
    pub changes: Option<u32>,
}

#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
struct MaybeStatus(Option<String>);

impl From<MaybeStatus> for Option<Status> {
    fn from(word: MaybeStatus) -> Self {
        word.0?.try_into().ok()
    }
}

/// When a critical finding began and ended.
#[derive(sqlx::FromRow)]
pub struct FindingTimes {
    pub id: String,
    /// That of its revision's own event.
    #[sqlx(try_from = "Stamp")]
    pub written_at: Timestamp,
    pub follows_first_sync: bool,
    #[sqlx(try_from = "Stamp")]
    pub detected_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub resolved_at: Option<Timestamp>,
    #[sqlx(try_from = "JsonText<Acknowledgement>")]
    pub declaration: Option<Acknowledgement>,
    #[sqlx(try_from = "JsonText<Labels>")]
    pub labels: Labels,
}

#[derive(Clone, Copy, Default)]
pub struct EventFilter<'a> {
    pub releases: ReleaseFilter<'a>,
    pub period: Period,
    pub kind: Option<EventKind>,
    pub finding: Option<&'a str>,
    pub revision_ids: Option<&'a [String]>,
    /// The revision must have them all.
    pub labels: Option<&'a Labels>,
}

impl Reader {
    /// In no order.
    pub async fn events(&self, filter: EventFilter<'_>) -> Result<Vec<Event>> {
        let is_delivered = if self.archive().is_some() { "e.is_delivered" } else { "true" };
        let mut select = self.statement(format!(
            "SELECT e.id, l.cluster, l.namespace, l.name AS release, e.kind, e.at, e.actor,
                    e.reason, e.finding, e.until, r.installation, r.number AS revision,
                    r.id AS revision_id, r.shown_status AS status, r.chart, r.chart_version,
                    r.description, r.labels, r.missing_from IS NOT NULL AS follows_gap,
                    r.user_changes + r.chart_changes AS changes, {is_delivered} AS is_delivered,
                    b.chart_version AS baseline_chart_version
             FROM event e JOIN release l ON l.pk = e.release
             LEFT JOIN revision r ON r.pk = e.revision LEFT JOIN revision b ON b.pk = r.baseline"
        ));
        select.matching_events(filter).all().await
    }

    /// The time of the event that comes after `skipped` others in this order.
    pub async fn event_time(
        &self,
        filter: EventFilter<'_>,
        order: Order,
        skipped: usize,
    ) -> Result<Option<Timestamp>> {
        let mut select = self.statement("SELECT e.at FROM event e");
        select.matching_events(filter).push(" ORDER BY e.at ").push(order.as_sql());
        let mut times = select.push(" LIMIT 1 OFFSET ").bind(skipped).column().await?;
        Ok(times.pop().and_then(|Stamp(time)| time))
    }

    pub async fn count_events(&self, filter: EventFilter<'_>) -> Result<usize> {
        self.statement("SELECT count(*) FROM event e").matching_events(filter).count().await
    }

    /// Of the critical findings that match, whatever the filter's period and kind.
    pub async fn finding_times(&self, filter: EventFilter<'_>) -> Result<Vec<FindingTimes>> {
        let mut select = self.statement(
            "SELECT e.id, coalesce(r.written_at, r.deployed_at) AS written_at, e.detected_at,
                    coalesce(r.follows_first_sync, false) AS follows_first_sync, e.resolved_at,
                    e.declaration, r.labels
             FROM finding e JOIN revision r ON r.pk = e.revision WHERE e.severity = 'critical'",
        );
        select.and("e.id =", filter.finding).of_revisions(filter).all().await
    }
}

impl Statement<'_> {
    fn matching_events(&mut self, filter: EventFilter<'_>) -> &mut Self {
        // An acknowledgement of the first format may be of no release.
        self.push(" WHERE e.release IS NOT NULL").during("e.at", filter.period);
        self.and("e.kind =", filter.kind.map(EventKind::as_str)).and("e.finding =", filter.finding);
        self.of_revisions(filter)
    }

    /// Keeps the rows, called `e`, whose release and revision match.
    fn of_revisions(&mut self, filter: EventFilter<'_>) -> &mut Self {
        self.of_releases_in("e.release", filter.releases);
        if filter.revision_ids.is_some() {
            self.push(" AND e.revision IN (SELECT pk FROM revision WHERE true");
            self.and_among("id", filter.revision_ids).push(")");
        }
        if let Some(labels) = filter.labels.filter(|labels| !labels.is_empty()) {
            self.push(" AND e.revision IN (SELECT pk FROM revision WHERE labels IS NOT NULL");
            for (name, value) in labels {
                let pair = [name, value].map(super::sql::json_text).join(":");
                self.and_contains("labels", &pair);
            }
            self.push(")");
        }
        self
    }
}
