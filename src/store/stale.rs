//! The releases that are yet to be reviewed.
//!
//! A transaction puts its *ticket* on each release and revision that it changes. A review clears
//! only the tickets that it has seen, so facts can be recorded while it runs.

use jiff::Timestamp;
use sqlx::types::Json;

use super::sql::json_text;
use super::{Result, Store, Transaction};
use crate::audit::{Kind, acknowledgement_by_policy};
use crate::policy::{Policy, ReleasePolicy};
use crate::release::{Driver, Scope};
use crate::review::digest_of_rules;
use crate::values::Path;

#[derive(Clone, sqlx::FromRow)]
pub struct StaleRelease {
    pub pk: i64,
    pub cluster: String,
    pub namespace: String,
    pub name: String,
    pub resource_namespace: Option<String>,
    #[sqlx(try_from = "String")]
    pub driver: Driver,
    pub ticket: Option<i64>,
    /// Those of the last review.
    pub rules: Option<String>,
    pub retired_installations: u32,
}

impl StaleRelease {
    /// Its cluster, namespace and name.
    pub fn names(&self) -> [&str; 3] {
        [&self.cluster, &self.namespace, &self.name]
    }

    pub fn policy<'a>(&self, policy: &'a Policy) -> ReleasePolicy<'a> {
        let runs_in = self.resource_namespace.as_ref().unwrap_or(&self.namespace);
        policy.for_release(&self.cluster, runs_in, &self.name)
    }

    pub fn is_in(&self, scope: &Scope) -> bool {
        scope.holds(&self.cluster, self.driver, &self.namespace)
    }
}

impl Store {
    /// Those in `scope`, or all.
    pub async fn stale_releases(&self, scope: Option<&Scope>) -> Result<Vec<StaleRelease>> {
        let sql =
            "SELECT * FROM release WHERE ticket IS NOT NULL AND ($1 IS NULL OR namespace = $1)";
        let query = sqlx::query_as(sql).bind(scope.and_then(|scope| scope.namespace.as_deref()));
        let mut releases: Vec<StaleRelease> = query.fetch_all(&self.readers).await?;
        releases.retain(|release| scope.is_none_or(|scope| release.is_in(scope)));
        Ok(releases)
    }
}

impl Transaction {
    /// The releases that this transaction has changed.
    pub async fn changed_releases(&mut self) -> Result<Vec<StaleRelease>> {
        let query = sqlx::query_as("SELECT * FROM release WHERE ticket = ? ORDER BY pk");
        Ok(query.bind(self.ticket).fetch_all(&mut *self.sql).await?)
    }

    /// Sets `release` aside, and says whether that is news. Its next review that succeeds ends this.
    pub async fn set_aside(&mut self, release: &StaleRelease, problem: &str) -> Result<bool> {
        let sql = "UPDATE release SET problem = $2 WHERE pk = $1 AND problem IS NOT $2";
        let query = sqlx::query(sql).bind(release.pk).bind(problem);
        Ok(query.execute(&mut *self.sql).await?.rows_affected() > 0)
    }

    /// Marks each release whose last review had other rules or another policy, so that it is masked
    /// anew, and returns how many there are.
    pub async fn outdate(&mut self, policy: &Policy) -> Result<usize> {
        let query = sqlx::query_as("SELECT * FROM release WHERE rules IS NOT NULL");
        let releases: Vec<StaleRelease> = query.fetch_all(&mut *self.sql).await?;
        let mut outdated = Vec::new();
        for release in releases {
            let policy = release.policy(policy);
            if release.rules != Some(digest_of_rules(&policy)) {
                self.acknowledge_by_policy(release.pk, &policy).await?;
                outdated.push(release.pk);
            }
        }
        let sql = "UPDATE release SET ticket = $2 WHERE pk IN (SELECT value FROM jsonb_each($1))";
        sqlx::query(sql).bind(Json(&outdated)).bind(self.ticket).execute(&mut *self.sql).await?;
        Ok(outdated.len())
    }

    /// Acknowledges the unresolved findings that a rule names. That too is a fact, so they stay
    /// acknowledged if the rule goes.
    async fn acknowledge_by_policy(
        &mut self,
        release: i64,
        policy: &ReleasePolicy<'_>,
    ) -> Result<()> {
        let sql = "SELECT id, kind, outstanding FROM finding
                   WHERE release = ? AND resolved_at IS NULL AND declaration IS NULL";
        let findings: Vec<Unresolved> =
            sqlx::query_as(sql).bind(release).fetch_all(&mut *self.sql).await?;
        for Unresolved { id, kind, outstanding } in findings {
            let named =
                acknowledgement_by_policy(policy, kind, outstanding.iter(), Timestamp::now());
            let Some(acknowledgement) = named else { continue };
            let query = sqlx::query("UPDATE finding SET declaration = $2 WHERE id = $1").bind(id);
            query.bind(json_text(&acknowledgement)).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}

#[derive(sqlx::FromRow)]
struct Unresolved {
    id: String,
    #[sqlx(try_from = "String")]
    kind: Kind,
    #[sqlx(json)]
    outstanding: Vec<Path>,
}
