//! Reading releases.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::reader::Statement;
use super::sql::Stamp;
use super::{Namespace, Reader, ReleaseFilter, Result};
use crate::release::Status;

/// SQLite limits the depth of an expression.
const MOST_SEARCHED_WORDS: usize = 100;

const RELEASES: &str = "
    SELECT l.pk, l.cluster, l.namespace, l.name AS release, r.installation, r.number AS revision,
           r.id AS revision_id, l.status, r.chart, r.chart_version, r.app_version, r.deployed_at,
           l.uninstalled_at, u.cause AS unjudged,
           (SELECT count(position) FROM revision WHERE release = l.pk) AS revisions,
           (SELECT count(*) FROM standing f WHERE f.release = l.pk
            AND resolved_at IS NULL AND state = 'open' AND severity <> 'info') AS open_findings
    FROM release l JOIN revision r ON r.pk = l.head
    LEFT JOIN unjudged u ON (u.cluster, u.namespace, u.name) = (l.cluster, l.namespace, l.name)
    WHERE true";

/// A release, with the revision that Helm would use now.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema, sqlx::FromRow)]
pub struct Release {
    #[serde(skip)]
    pub pk: i64,
    pub cluster: String,
    /// Where Helm stores it.
    pub namespace: String,
    pub release: String,
    #[sqlx(try_from = "i64")]
    pub installation: u32,
    #[sqlx(try_from = "i64")]
    pub revision: u32,
    pub revision_id: String,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub uninstalled_at: Option<Timestamp>,
    /// How many revisions are on record.
    #[sqlx(try_from = "i64")]
    pub revisions: u32,
    /// Without those of severity `info`.
    #[sqlx(try_from = "i64")]
    pub open_findings: u32,
    /// Why its latest revision has no verdict, so that `open_findings` may be too low.
    pub unjudged: Option<String>,
}

impl Release {
    /// Matches this release alone.
    pub fn filter(&self) -> ReleaseFilter<'_> {
        [&*self.cluster, &self.namespace, &self.release].into()
    }

    pub fn place(&self) -> Namespace {
        Namespace { cluster: self.cluster.clone(), namespace: self.namespace.clone() }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.release, self.namespace)
    }
}

/// One of a release's latest revisions, with just enough to draw it.
#[derive(sqlx::FromRow)]
pub struct Recent {
    /// The release's key.
    pub release: i64,
    #[sqlx(try_from = "String")]
    pub status: Status,
    #[sqlx(try_from = "i64")]
    pub overrides: u32,
    pub in_cluster: bool,
    /// Whether it has a critical finding, in whatever state.
    pub is_accident: bool,
}

impl Reader {
    pub async fn releases(&self, filter: ReleaseFilter<'_>) -> Result<Vec<Release>> {
        self.statement(RELEASES).of_releases(filter).push(" ORDER BY 2, 3, 4").all().await
    }

    /// How many have each word of `search` in their names, chart or status.
    pub async fn count_releases(&self, filter: ReleaseFilter<'_>, search: &str) -> Result<usize> {
        let sql =
            "SELECT count(head) FROM release l LEFT JOIN revision r ON r.pk = l.head WHERE true";
        self.statement(sql).of_releases(filter).with_words(search).count().await
    }

    /// A range of the same, with the one that was deployed last first.
    pub async fn latest_releases(
        &self,
        filter: ReleaseFilter<'_>,
        search: &str,
        range: Range<usize>,
    ) -> Result<Vec<Release>> {
        const ORDER: &str = " ORDER BY r.deployed_at DESC, l.cluster, l.namespace, l.name";
        // The keys come first, so that only the releases in the range have their revisions counted.
        let mut select = self.statement(RELEASES);
        select.push(" AND l.pk IN (SELECT l.pk FROM release l, revision r WHERE r.pk = l.head");
        select.of_releases(filter).with_words(search).push(ORDER);
        select.push(" LIMIT ").bind(range.len()).push(" OFFSET ").bind(range.start);
        select.push(")").push(ORDER).all().await
    }

    /// The last `length` revisions of each of `releases`, oldest first.
    pub async fn recent(&self, releases: &[i64], length: u32) -> Result<Vec<Recent>> {
        let sql = "
            SELECT r.release, r.shown_status AS status, r.overrides,
                   r.deleted_at IS NULL AS in_cluster, EXISTS (
                       SELECT 1 FROM finding f WHERE (f.release, f.revision) = (r.release, r.pk)
                       AND severity = 'critical') AS is_accident
            FROM release l JOIN revision r ON r.release = l.pk
            WHERE r.position > (SELECT max(position) FROM revision WHERE release = l.pk) - $1";
        let mut select = self.statement(sql).with(length);
        select.and_among("l.pk", Some(releases)).push(" ORDER BY r.position").all().await
    }

    /// Of these names, or of all, those that are installed in several places, and in how many.
    pub async fn installed_more_than_once(
        &self,
        names: Option<&[String]>,
    ) -> Result<BTreeMap<String, i64>> {
        let mut select = self.statement(
            "SELECT name, count(*) FROM release l WHERE head IS NOT NULL AND uninstalled_at IS NULL",
        );
        select.and_among("name", names).of_releases(ReleaseFilter::default());
        Ok(select.push(" GROUP BY name HAVING count(*) > 1").all().await?.into_iter().collect())
    }
}

impl Statement<'_> {
    fn with_words(&mut self, search: &str) -> &mut Self {
        let text = "lower(l.cluster || '/' || l.namespace || '/' || l.name || ' ' || r.chart
                          || ' ' || l.status)";
        for word in search.to_ascii_lowercase().split_whitespace().take(MOST_SEARCHED_WORDS) {
            self.and_contains(text, word);
        }
        self
    }
}
