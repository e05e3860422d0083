//! Reading when the daemon was watching, and which revisions it never saw.

use jiff::Timestamp;
use sqlx::QueryBuilder;
use sqlx::types::Json;

use super::sql::Stamp;
use super::{ReleaseFilter, Result, Store};
use crate::release::{Driver, Scope};

/// Both ends belong to it, and `None` leaves one open.
#[derive(Clone, Copy, Default)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    pub fn overlaps(self, other: Self) -> bool {
        let precedes =
            |a: Self, b: Self| a.until.zip(b.since).is_some_and(|(end, start)| end < start);
        !precedes(self, other) && !precedes(other, self)
    }
}

#[derive(sqlx::FromRow)]
pub struct MissingRevisions {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    pub installation: u32,
    pub first_revision: u32,
    pub last_revision: u32,
    #[sqlx(try_from = "Stamp")]
    pub since: Timestamp,
    #[sqlx(try_from = "Stamp")]
    pub until: Timestamp,
}

#[derive(sqlx::FromRow)]
struct Watched {
    cluster: String,
    #[sqlx(try_from = "String")]
    driver: Driver,
    namespace: Option<String>,
    stretches: Json<Vec<(Timestamp, Timestamp)>>,
}

impl Store {
    /// The runs of revisions that were never seen, and may have been deployed in `period`.
    pub async fn missing(
        &self,
        releases: ReleaseFilter<'_>,
        period: Period,
    ) -> Result<Vec<MissingRevisions>> {
        let mut query = QueryBuilder::new("SELECT * FROM coverage WHERE kind = 'missing'");
        releases.push_to(&mut query, "release");
        // The plus keeps SQLite on the index of gaps, and off that of all times.
        query.push(" AND +until > coalesce(").push_bind(Stamp(period.since)).push(", '')");
        query
            .push(" AND since < coalesce(")
            .push_bind(Stamp(period.until))
            .push(", '~') ORDER BY since");
        Ok(query.build_query_as().fetch_all(&self.readers).await?)
    }

    /// Each scope that holds some of `releases`, with the stretches in which it was watched, the
    /// earliest first.
    pub async fn watches(
        &self,
        releases: ReleaseFilter<'_>,
    ) -> Result<Vec<(Scope, Vec<(Timestamp, Timestamp)>)>> {
        let mut query = QueryBuilder::new(
            "SELECT cluster, driver, nullif(namespace, '') AS namespace,
                    (SELECT json_group_array(json_array(since, until) ORDER BY since) FROM watch w
                     WHERE (w.cluster, w.driver) = (s.cluster, s.driver) AND w.namespace IN ('', s.namespace)) AS stretches
             FROM (SELECT DISTINCT cluster, driver,
                          iif((cluster, driver, namespace) IN (SELECT cluster, driver, namespace FROM watch), namespace, '') AS namespace
                   FROM release WHERE true",
        );
        releases.push_to(&mut query, "name");
        let rows: Vec<Watched> =
            query.push(") s").build_query_as().fetch_all(&self.readers).await?;
        let split = |Watched { cluster, driver, namespace, stretches }| {
            (Scope { cluster, driver, namespace }, stretches.0)
        };
        Ok(rows.into_iter().map(split).collect())
    }
}
