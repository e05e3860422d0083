//! Reading the changes of values across releases.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::types::Text;

use super::reader::Statement;
use super::sql::{JsonText, Stamp};
use super::{Order, Period, Reader, ReleaseFilter, Result};
use crate::release::Status;
use crate::review::Source;
use crate::values::{Path, Value};

#[derive(Clone, Copy, Default)]
pub struct ChangeFilter<'a> {
    pub releases: ReleaseFilter<'a>,
    pub period: Period,
    /// The keys of some [`StoredPath`]s.
    pub paths: Option<&'a [i64]>,
    /// What the JSON of either side must hold.
    pub text: Option<&'a str>,
    pub source: Option<Source>,
}

#[derive(sqlx::FromRow)]
pub struct StoredPath {
    pub pk: i64,
    pub path: Text<Path>,
    pub has_list: bool,
}

/// The revision that made a change.
#[derive(Clone, Serialize, Deserialize, utoipa::ToSchema, sqlx::FromRow)]
pub struct ChangedIn {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    #[sqlx(try_from = "i64")]
    pub installation: u32,
    #[sqlx(try_from = "i64")]
    pub revision: u32,
    pub revision_id: String,
    #[sqlx(try_from = "String")]
    pub status: Status,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    /// Only where the clock of Helm's machine was plainly wrong. Periods and order then go by this.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[sqlx(try_from = "Stamp")]
    pub written_at: Option<Timestamp>,
    pub actor: Option<String>,
    /// False for an attempt that failed or is pending, whatever its status has become since.
    pub was_deployed: bool,
    /// Whether revisions just before it are not on record, and may have made this change.
    pub follows_gap: bool,
}

/// A leaf whose computed value differs from the baseline's.
#[derive(sqlx::FromRow)]
pub struct LeafChange {
    #[sqlx(flatten)]
    pub of: ChangedIn,
    pub path: Text<Path>,
    #[sqlx(try_from = "JsonText<Value>")]
    pub before: Option<Value>,
    #[sqlx(try_from = "JsonText<Value>")]
    pub after: Option<Value>,
    #[sqlx(try_from = "String")]
    pub source: Source,
}

/// When the revision `r` was written, whatever Helm's clock said. An index has this expression.
const TIME: &str = "coalesce(r.written_at, r.deployed_at)";

const CHANGES: &str = "
    SELECT l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
           r.id AS revision_id, r.shown_status AS status, r.deployed_at, r.actor, r.was_deployed,
           r.missing_from IS NOT NULL AS follows_gap, p.path, v.before, v.source,
           CASE WHEN v.change <> 'removed' THEN v.value END AS after,
           nullif(r.written_at, r.deployed_at) AS written_at
    FROM revision r JOIN leaf v ON (v.release, v.position) = (r.release, r.position)
    JOIN release l ON l.pk = r.release JOIN path p ON p.pk = v.path WHERE v.change IS NOT NULL";

impl ChangedIn {
    pub fn time(&self) -> Timestamp {
        self.written_at.unwrap_or(self.deployed_at)
    }
}

impl Reader {
    /// Those that begin with `prefix`, and have held a list or are written with `part`.
    pub async fn paths(&self, prefix: &str, part: &str) -> Result<Vec<StoredPath>> {
        let sql = "SELECT pk, path, has_list FROM path
                   WHERE path >= $1 AND substr(path, 1, length($1)) = $1 AND (has_list OR true";
        self.statement(sql).with(prefix).and_contains("path", part).push(")").all().await
    }

    /// Those at which one of `releases` has had a value, of all or `among` some.
    pub async fn paths_of(
        &self,
        releases: ReleaseFilter<'_>,
        among: Option<&[i64]>,
    ) -> Result<Vec<Path>> {
        let mut select = self.statement(
            "SELECT path FROM path p WHERE EXISTS (SELECT 1 FROM leaf v WHERE v.path = p.pk",
        );
        select.of_releases_in("v.release", releases).push(")");
        Ok(select.and_among("p.pk", among).column().await?.into_iter().map(|Text(it)| it).collect())
    }

    /// Each value that `releases` have had at `paths`, if its JSON holds `text`.
    pub async fn values_at(
        &self,
        releases: ReleaseFilter<'_>,
        paths: &[i64],
        text: &str,
    ) -> Result<Vec<(Path, Value)>> {
        let sql = "SELECT DISTINCT p.path, v.value FROM path p, leaf v WHERE v.path = p.pk";
        let mut select = self.statement(sql);
        select.and_among("p.pk", Some(paths)).and_contains("v.value", text);
        let rows = select.of_releases_in("v.release", releases).all().await?.into_iter();
        Ok(rows.filter_map(|(Text(path), JsonText(value))| Some((path, value?))).collect())
    }

    /// In no order.
    pub async fn changes(&self, filter: ChangeFilter<'_>) -> Result<Vec<LeafChange>> {
        let mut select = self.statement(CHANGES);
        if filter.paths.is_some() {
            // An index alone tells which match, so that only those are read whole.
            select.push(" AND (v.release, v.position, v.path) IN (");
            select.push("SELECT release, position, path FROM leaf v WHERE true");
            select.changed_leaves(filter).push(")");
        } else {
            select.changed_leaves(filter);
        }
        select.during(TIME, filter.period).all().await
    }

    /// The first few of one revision, with the user's before the chart's.
    pub async fn first_changes(&self, revision_id: &str, most: usize) -> Result<Vec<LeafChange>> {
        let sql = format!("{CHANGES} AND r.id = $1 ORDER BY v.source DESC, p.path LIMIT $2");
        self.statement(sql).with(revision_id).with(most).all().await
    }

    /// How many differences [`Self::changes`] are shown as.
    pub async fn count_changes(&self, filter: ChangeFilter<'_>) -> Result<usize> {
        let mut select = self.statement("SELECT CAST(sum(changes) AS bigint) FROM (");
        select.tallies(filter);
        if filter.paths.is_some() {
            // The index knows only the second, so within the first and last the revision decides.
            for (comparison, end) in [(">=", filter.period.since), ("<=", filter.period.until)] {
                let Some(end) = end else { continue };
                select.push(" AND (v.changed_at <> ").bind(end.as_second()).push(format_args!(
                    " OR (SELECT {TIME} FROM revision r
                          WHERE (r.release, r.position) = (v.release, v.position)) "
                ));
                select.push(comparison).bind(end).push(")");
            }
        }
        select.push(") tallies").count().await
    }

    /// How far one must read in this order to meet about `wanted` changes. `None` if that is to the
    /// end.
    pub async fn cutoff(
        &self,
        filter: ChangeFilter<'_>,
        order: Order,
        wanted: usize,
    ) -> Result<Option<Timestamp>> {
        let mut select = self.statement("");
        select.tallies(filter).push(format_args!(" ORDER BY 1 {} LIMIT ", order.as_sql()));
        select.bind(wanted);
        let tallies: Vec<(Option<Timestamp>, i64)> = if filter.paths.is_some() {
            // To the far end of that second. Before 1970, seconds are rounded up.
            let beyond = if order == Order::OldestFirst { 1 } else { -1 };
            let rows = select.all::<(i64, i64)>().await?.into_iter();
            rows.map(|(second, n)| (Timestamp::from_second(second + beyond).ok(), n)).collect()
        } else {
            select.all().await?.into_iter().map(|(Stamp(time), n)| (time, n)).collect()
        };
        let mut left = wanted as i64;
        let reached = tallies.into_iter().find(|(_, changes)| {
            left -= changes;
            left <= 0
        });
        Ok(reached.and_then(|(time, _)| time))
    }
}

impl Statement<'_> {
    /// Selects a time and a number of changes, from an index alone: for each leaf where there are
    /// `paths`, and else for each revision.
    fn tallies(&mut self, filter: ChangeFilter<'_>) -> &mut Self {
        if filter.paths.is_some() {
            return self
                .push("SELECT v.changed_at, v.changes FROM leaf v WHERE true")
                .changed_leaves(filter);
        }
        let changes = match filter.source {
            Some(Source::User) => "user_changes",
            Some(Source::Chart) => "chart_changes",
            None => "user_changes + chart_changes",
        };
        self.push(format_args!(
            "SELECT {TIME} AS at, {changes} AS changes FROM revision r WHERE {changes} > 0"
        ));
        self.of_releases_in("release", filter.releases).during(TIME, filter.period)
    }

    fn changed_leaves(&mut self, filter: ChangeFilter<'_>) -> &mut Self {
        self.of_releases_in("v.release", filter.releases);
        if filter.paths.is_some() {
            self.push(" AND v.changes IS NOT NULL").and_among("v.path", filter.paths);
            self.and("v.changed_at >=", filter.period.since.map(Timestamp::as_second));
            self.and("v.changed_at <=", filter.period.until.map(Timestamp::as_second));
        }
        if let Some(text) = filter.text {
            self.and_contains("concat(v.before, v.value)", text);
        }
        self.and("v.source =", filter.source.map(Source::as_str))
    }
}
