//! Reading the changes of values across releases.

use jiff::Timestamp;
use sqlx::QueryBuilder;
use sqlx::types::{Json, Text};

use super::sql::Stamp;
use super::{Period, ReleaseFilter, Result, Store};
use crate::release::Status;
use crate::values::{Path, Value};
use crate::words::words;

const FEW_REVISIONS: i64 = 2000;

words! {
    /// Who changed a computed value.
    pub enum Source {
        /// It is, or was, supplied or carried.
        User = "user",
        /// It follows the chart's defaults, and they changed.
        Chart = "chart",
    }
}

#[derive(Clone, Copy)]
pub struct ChangeFilter<'a> {
    pub releases: ReleaseFilter<'a>,
    pub period: Period,
    /// Patterns with `*` and `?`, of which one must match the path or a map above it. Empty for
    /// any path.
    pub paths: &'a [&'a str],
    pub source: Option<Source>,
}

/// A leaf whose computed value differs from that of the revision before.
#[derive(sqlx::FromRow)]
pub struct LeafChange {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub revision: u32,
    pub revision_id: String,
    #[sqlx(try_from = "String")]
    pub status: Status,
    #[sqlx(try_from = "Stamp")]
    pub deployed_at: Timestamp,
    pub actor: Option<String>,
    pub path: Text<Path>,
    pub before: Option<Json<Value>>,
    pub after: Option<Json<Value>>,
    #[sqlx(try_from = "String")]
    pub source: Source,
}

impl Store {
    /// At most `most` of them, in no order.
    pub async fn changes(&self, filter: ChangeFilter<'_>, most: usize) -> Result<Vec<LeafChange>> {
        let mut query = QueryBuilder::new(
            "SELECT cluster, namespace, release, installation, revision, revision_id, status, deployed_at, actor, path,
                    before, after, source
             FROM value_changes WHERE true",
        );
        filter.releases.push_to(&mut query, "release");
        filter.period.push_to(&mut query);
        if !filter.paths.is_empty() {
            // SQLite has no statistics to choose by. The plus makes it begin with the period, and
            // not with the paths.
            query.push(if self.is_short(filter.period).await? {
                " AND +path"
            } else {
                " AND path"
            });
            query.push(" IN (SELECT path FROM path WHERE false");
            for glob in filter.paths.iter().map(|pattern| pattern.replace('[', "[[]")) {
                query
                    .push(" OR path GLOB ")
                    .push_bind(format!("{glob}.*"))
                    .push(" OR path GLOB ")
                    .push_bind(glob);
            }
            query.push(")");
        }
        if let Some(source) = filter.source {
            query.push(" AND source = ").push_bind(source.as_str());
        }
        Ok(query
            .push(" LIMIT ")
            .push_bind(most as i64)
            .build_query_as()
            .fetch_all(&self.readers)
            .await?)
    }

    async fn is_short(&self, period: Period) -> Result<bool> {
        let mut query = QueryBuilder::new("SELECT NOT EXISTS (SELECT 1 FROM revision WHERE true");
        period.push_to(&mut query);
        query.push(" LIMIT 1 OFFSET ").push_bind(FEW_REVISIONS).push(")");
        Ok(query.build_query_scalar().fetch_one(&self.readers).await?)
    }
}

impl Period {
    fn push_to(self, query: &mut QueryBuilder<sqlx::Sqlite>) {
        for (comparison, time) in
            [(" AND deployed_at >= ", self.since), (" AND deployed_at <= ", self.until)]
        {
            if let Some(time) = time {
                query.push(comparison).push_bind(Stamp::from(time));
            }
        }
    }
}
