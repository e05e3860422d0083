//! Reading the changes of values across releases.

use jiff::Timestamp;
use sqlx::QueryBuilder;
use sqlx::types::{Json, Text};

use super::sql::Stamp;
use super::{Period, ReleaseFilter, Result, Store};
use crate::release::Status;
use crate::review::Source;
use crate::values::{Path, Value};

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
            "SELECT cluster, namespace, name AS release, installation, number AS revision,
                    id AS revision_id, shown_status AS status, deployed_at, actor, p.path, before,
                    iif(change = 'removed', NULL, value) AS after, source FROM ",
        );
        if filter.paths.is_empty() {
            query.push(
                "release l JOIN revision r ON r.release = l.pk
                 CROSS JOIN leaf v ON (v.release, v.position) = (r.release, r.position)
                 CROSS JOIN path p ON p.pk = v.path WHERE change IS NOT NULL",
            );
        } else {
            query.push(
                "path p CROSS JOIN leaf v ON v.path = p.pk CROSS JOIN release l ON l.pk = v.release
                 CROSS JOIN revision r ON (r.release, r.position) = (v.release, v.position)
                 WHERE change IS NOT NULL AND (false",
            );
            for glob in filter.paths.iter().map(|pattern| pattern.replace('[', "[[]")) {
                query.push(" OR p.path GLOB ").push_bind(format!("{glob}.*"));
                query.push(" OR p.path GLOB ").push_bind(glob);
            }
            query.push(")");
        }
        filter.releases.push_to(&mut query, "name");
        for (comparison, time) in [(">=", filter.period.since), ("<=", filter.period.until)] {
            if let Some(time) = time {
                query
                    .push(format_args!(" AND deployed_at {comparison} "))
                    .push_bind(Stamp::from(time));
                query
                    .push(format_args!(" AND changed_at {comparison} "))
                    .push_bind(time.as_second());
            }
        }
        if let Some(source) = filter.source {
            query.push(" AND source = ").push_bind(source.as_str());
        }
        query.push(" LIMIT ").push_bind(most as i64);
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }
}
