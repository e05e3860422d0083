//! Reading events.

use jiff::Timestamp;

use super::reader::Statement;
use super::sql::{JsonText, Number, Stamp};
use super::{Order, Period, Reader, ReleaseFilter, Result};
use crate::audit::Acknowledgement;
use crate::release::{Labels, Status};
use crate::timeline::EventKind;

#[derive(sqlx::FromRow)]
pub struct StoredEvent {
    pub id: String,
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    #[sqlx(try_from = "String")]
    pub kind: EventKind,
    #[sqlx(try_from = "Stamp")]
    pub at: Timestamp,
    pub actor: Option<String>,
    pub reason: Option<String>,
    pub finding: Option<String>,
    #[sqlx(try_from = "Stamp")]
    pub until: Option<Timestamp>,
    /// These are of its revision, if it has one.
    #[sqlx(try_from = "Number")]
    pub installation: Option<u32>,
    #[sqlx(try_from = "Number")]
    pub revision: Option<u32>,
    pub revision_id: Option<String>,
    status: Option<String>,
    pub chart: Option<String>,
    pub chart_version: Option<String>,
    pub baseline_chart_version: Option<String>,
    pub description: Option<String>,
    #[sqlx(try_from = "JsonText<Labels>")]
    pub labels: Option<Labels>,
    pub follows_gap: bool,
    #[sqlx(try_from = "Number")]
    pub changes: Option<u32>,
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
    pub labels: Option<Labels>,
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

impl StoredEvent {
    pub fn status(&self) -> Option<Status> {
        self.status.clone()?.try_into().ok()
    }
}

impl Reader {
    /// At most `most` of those that come after the event with this time and id.
    pub async fn events(
        &self,
        filter: EventFilter<'_>,
        order: Order,
        after: Option<(Timestamp, &str)>,
        most: usize,
    ) -> Result<Vec<StoredEvent>> {
        let mut select = self.statement(
            "SELECT e.id, l.cluster, l.namespace, l.name AS release, e.kind, e.at, e.actor,
                    e.reason, e.finding, e.until, r.installation, r.number AS revision,
                    r.id AS revision_id, r.shown_status AS status, r.chart, r.chart_version,
                    r.description, r.labels, r.missing_from IS NOT NULL AS follows_gap,
                    r.user_changes + r.chart_changes AS changes,
                    (SELECT chart_version FROM revision b WHERE b.pk = r.baseline)
                        AS baseline_chart_version
             FROM (SELECT e.id",
        );
        select.matching_events(filter);
        if let Some((at, id)) = after {
            let beyond = if order == Order::OldestFirst { ">" } else { "<" };
            select.push(format_args!(" AND (e.at, e.id) {beyond} ("));
            select.bind(at).push(", ").bind(id).push(")");
        }
        let order = format!(" ORDER BY e.at {0}, e.id {0}", order.as_sql());
        select.push(&order).push(" LIMIT ").bind(most).push(
            ") page JOIN event e ON e.id = page.id JOIN release l ON l.pk = e.release
             LEFT JOIN revision r ON r.pk = e.revision",
        );
        select.push(order).all().await
    }

    pub async fn count_events(&self, filter: EventFilter<'_>) -> Result<usize> {
        self.statement("SELECT count(*)").matching_events(filter).count().await
    }

    /// Of the critical findings that match, whatever the filter's period and kind.
    pub async fn finding_times(&self, filter: EventFilter<'_>) -> Result<Vec<FindingTimes>> {
        let mut select = self.statement(
            "SELECT e.id, coalesce(r.written_at, r.deployed_at) AS written_at, e.detected_at,
                    coalesce(r.follows_first_sync, false) AS follows_first_sync, e.resolved_at,
                    e.declaration, r.labels
             FROM finding e CROSS JOIN revision r
             WHERE r.pk = e.revision AND e.severity = 'critical'",
        );
        select.and("e.id =", filter.finding).of_revisions(filter).all().await
    }
}

impl Statement<'_> {
    fn matching_events(&mut self, filter: EventFilter<'_>) -> &mut Self {
        self.push(" FROM event e WHERE +e.release IS NOT NULL");
        self.during("e.at", filter.period);
        self.and("e.kind =", filter.kind.map(EventKind::as_str)).and("e.finding =", filter.finding);
        self.of_revisions(filter)
    }

    /// Keeps the rows, called `e`, whose release and revision match.
    fn of_revisions(&mut self, filter: EventFilter<'_>) -> &mut Self {
        self.of_releases_in("e.release", filter.releases);
        if let Some(ids) = filter.revision_ids {
            self.push(" AND e.revision IN (SELECT pk FROM revision WHERE true");
            self.and_among("id", ids.to_vec()).push(")");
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
