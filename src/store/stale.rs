//! The releases that are yet to be reviewed.
//!
//! A transaction puts its *ticket* on each release and revision that it changes. A review clears
//! only the tickets that it has seen, so facts can be recorded while it runs.

use sqlx::types::Json;

use super::{Result, Transaction, Writer};
use crate::release::{Driver, Scope};

#[derive(Clone, sqlx::FromRow)]
pub struct StaleRelease {
    pub pk: i64,
    pub cluster: String,
    pub namespace: String,
    pub name: String,
    #[sqlx(try_from = "String")]
    pub driver: Driver,
    pub ticket: Option<i64>,
    /// Those of the last review.
    pub rules: Option<String>,
    pub generation: i64,
    pub retired_installations: u32,
}

impl StaleRelease {
    /// Its cluster, namespace and name.
    pub fn names(&self) -> [&str; 3] {
        [&self.cluster, &self.namespace, &self.name]
    }

    pub fn is_in(&self, scope: &Scope) -> bool {
        scope.holds(&self.cluster, self.driver, &self.namespace)
    }
}

impl Writer {
    pub async fn stale_releases(&self) -> Result<Vec<StaleRelease>> {
        let query = sqlx::query_as("SELECT * FROM release WHERE ticket IS NOT NULL");
        Ok(query.fetch_all(&self.connection).await?)
    }
}

impl Transaction {
    /// The releases that this transaction has changed.
    pub async fn changed_releases(&mut self) -> Result<Vec<StaleRelease>> {
        let query = sqlx::query_as("SELECT * FROM release WHERE ticket = ? ORDER BY pk");
        Ok(query.bind(self.ticket).fetch_all(&mut *self.sql).await?)
    }

    /// Marks each release that was judged by other rules than `rules_for` its cluster, namespace
    /// and name gives, and returns how many there are.
    pub async fn outdate(&mut self, rules_for: impl Fn([&str; 3]) -> String) -> Result<usize> {
        let query = sqlx::query_as("SELECT * FROM release WHERE rules IS NOT NULL");
        let mut releases: Vec<StaleRelease> = query.fetch_all(&mut *self.sql).await?;
        releases.retain(|it| it.rules != Some(rules_for(it.names())));
        self.begin_generation(&releases.iter().map(|it| it.pk).collect::<Vec<_>>()).await?;
        Ok(releases.len())
    }

    /// Has these releases reviewed from their start, with the verdicts so far settled.
    pub(super) async fn begin_generation(&mut self, releases: &[i64]) -> Result<()> {
        let sql = "
            UPDATE release SET ticket = $2, generation = generation + 1
            WHERE pk IN (SELECT value FROM jsonb_each($1));
            UPDATE review SET checkpoint = NULL WHERE release IN (SELECT value FROM jsonb_each($1))";
        sqlx::query(sql).bind(Json(releases)).bind(self.ticket).execute(&mut *self.sql).await?;
        Ok(())
    }
}
