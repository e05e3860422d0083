//! Reading releases.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::Timestamp;

use super::reader::Statement;
use super::sql::Stamp;
use super::{Reader, ReleaseFilter, Result};
use crate::release::Status;

/// SQLite limits the depth of an expression.
const MOST_SEARCHED_WORDS: usize = 100;

#[derive(Clone, sqlx::FromRow)]
pub struct StoredRelease {
    pub(super) pk: i64,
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
    pub chart: String,
    pub chart_version: String,
    pub app_version: String,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub uninstalled_at: Option<Timestamp>,
    #[sqlx(try_from = "i64")]
    pub revisions: u32,
    #[sqlx(try_from = "i64")]
    pub open_findings: u32,
}

impl StoredRelease {
    /// Matches this release alone.
    pub fn filter(&self) -> ReleaseFilter<'_> {
        let Self { cluster, namespace, release, .. } = self;
        ReleaseFilter { cluster: Some(cluster), namespace: Some(namespace), release: Some(release) }
    }
}

impl Reader {
    pub async fn releases(&self, filter: ReleaseFilter<'_>) -> Result<Vec<StoredRelease>> {
        self.select_releases(filter).push(" ORDER BY l.cluster, l.namespace, l.name").all().await
    }

    pub async fn releases_with_findings(&self, ids: Vec<String>) -> Result<Vec<StoredRelease>> {
        let mut select = self.select_releases(ReleaseFilter::default());
        select.push(" AND l.pk IN (SELECT release FROM finding WHERE true");
        select.and_among("id", ids).push(")").all().await
    }

    /// How many have each word of `search` in their names, chart or status.
    pub async fn count_releases(&self, filter: ReleaseFilter<'_>, search: &str) -> Result<usize> {
        let mut select = self.statement(match search.is_empty() {
            true => "SELECT count(head) FROM release l WHERE true",
            false => "SELECT count(*) FROM release l JOIN revision r ON r.pk = l.head WHERE true",
        });
        select.of_releases(filter).with_words(search).count().await
    }

    /// A range of the same, with the one that was deployed last first.
    pub async fn latest_releases(
        &self,
        filter: ReleaseFilter<'_>,
        search: &str,
        range: Range<usize>,
    ) -> Result<Vec<StoredRelease>> {
        const ORDER: &str = " ORDER BY r.deployed_at DESC, l.cluster, l.namespace, l.name";
        // The keys come first, so that only the releases in the range have their revisions counted.
        let mut select = self.select_releases(ReleaseFilter::default());
        select.push(" AND l.pk IN (SELECT l.pk FROM release l CROSS JOIN revision r");
        select.push(" WHERE r.pk = l.head").of_releases(filter).with_words(search).push(ORDER);
        select.push(" LIMIT ").bind(range.len()).push(" OFFSET ").bind(range.start);
        select.push(")").push(ORDER).all().await
    }

    /// Of these names, or of all, those that are installed in several places, and in how many.
    pub async fn installed_more_than_once(
        &self,
        names: Option<Vec<String>>,
    ) -> Result<BTreeMap<String, i64>> {
        let mut select = self.statement(
            "SELECT name, count(*) FROM release l WHERE head IS NOT NULL AND uninstalled_at IS NULL",
        );
        if let Some(names) = names {
            select.and_among("name", names);
        }
        select.of_releases(ReleaseFilter::default()).push(" GROUP BY name HAVING count(*) > 1");
        Ok(select.all().await?.into_iter().collect())
    }

    fn select_releases(&self, filter: ReleaseFilter<'_>) -> Statement<'_> {
        let mut select = self.statement(
            "SELECT l.pk, l.cluster, l.namespace, l.name AS release, r.installation,
                    r.number AS revision, r.id AS revision_id, l.status, r.chart, r.chart_version,
                    r.app_version, r.deployed_at, l.uninstalled_at,
                    (SELECT count(position) FROM revision WHERE release = l.pk) AS revisions,
                    (SELECT count(*) FROM standing f WHERE f.release = l.pk
                     AND resolved_at IS NULL AND state = 'open' AND severity <> 'info') AS open_findings
             FROM release l CROSS JOIN revision r WHERE r.pk = l.head",
        );
        select.of_releases(filter);
        select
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
