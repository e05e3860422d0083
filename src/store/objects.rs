//! Which of Helm's objects the cluster has, and when it was being watched.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use futures::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;
use sqlx::AssertSqlSafe;
use sqlx::types::Json;

use super::sql::Stamp;
use super::{Result, Store, Transaction};
use crate::release::{Driver, Scope};

/// An object as it is now.
#[derive(Clone, Serialize)]
pub struct ObjectState {
    pub cluster: String,
    pub driver: Driver,
    pub namespace: String,
    pub name: String,
    pub version: String,
    /// In bytes, as Kubernetes counts them.
    pub size: usize,
    /// The id of the revision that it holds, if it can be read.
    pub revision: Option<String>,
    pub problem: Option<String>,
}

#[derive(Serialize, sqlx::FromRow)]
pub struct ObjectName {
    pub namespace: String,
    pub name: String,
}

/// Stands for names in a set, which keeps a cluster's worth of them small. It is never stored.
pub fn fingerprint(names: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    names.hash(&mut hasher);
    hasher.finish()
}

impl Store {
    /// The [`fingerprint`] of namespace, name and version of each object in `scope` that has been
    /// read. Those of a release that is set aside are read again, since that may heal it.
    pub async fn known_objects(&self, scope: &Scope) -> Result<HashSet<u64>> {
        let sql = "SELECT namespace, name, version FROM object
                   WHERE cluster = $1 AND driver = $2 AND ($3 IS NULL OR namespace = $3)
                     AND problem IS NULL AND coalesce(revision NOT IN (
                         SELECT r.id FROM release l CROSS JOIN revision r ON r.release = l.pk
                         WHERE l.problem IS NOT NULL), true)";
        let query = sqlx::query_as(sql)
            .bind(&scope.cluster)
            .bind(scope.driver.as_str())
            .bind(&scope.namespace);
        let known = |(namespace, name, version): (String, String, String)| {
            fingerprint(&[&namespace, &name, &version])
        };
        Ok(query.fetch(&self.readers).map_ok(known).try_collect().await?)
    }
}

impl Transaction {
    /// Returns the positions in `objects` of those whose problem is news.
    pub async fn put_objects(&mut self, objects: &[&ObjectState]) -> Result<Vec<u32>> {
        let sql = "
            SELECT key FROM jsonb_each($1) WHERE value ->> 'problem' IS NOT NULL AND NOT EXISTS (
                SELECT 1 FROM object o WHERE (o.cluster, o.driver, o.namespace, o.name, o.problem) =
                    (value ->> 'cluster', value ->> 'driver', value ->> 'namespace', value ->> 'name', value ->> 'problem'));

            INSERT INTO object (cluster, driver, namespace, name, version, revision, problem, size)
            SELECT value ->> 'cluster', value ->> 'driver', value ->> 'namespace', value ->> 'name', value ->> 'version',
                   value ->> 'revision', value ->> 'problem', value ->> 'size'
            FROM jsonb_each($1) WHERE true
            ON CONFLICT DO UPDATE SET version = excluded.version, problem = excluded.problem,
                                      revision = coalesce(excluded.revision, revision), size = excluded.size";
        Ok(sqlx::query_scalar(sql).bind(Json(objects)).fetch_all(&mut *self.sql).await?)
    }

    /// For objects that a dump has shown intact.
    pub async fn forget_problems(&mut self, objects: &[&ObjectState]) -> Result<()> {
        let sql = "
            DELETE FROM object WHERE problem IS NOT NULL AND (cluster, driver, namespace, name) IN (
                SELECT value ->> 'cluster', value ->> 'driver', value ->> 'namespace',
                       value ->> 'name' FROM jsonb_each(?))";
        if !objects.is_empty() {
            sqlx::query(sql).bind(Json(objects)).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Notes that these objects are gone. Their revisions stay.
    pub async fn delete_objects(&mut self, scope: &Scope, names: &[ObjectName]) -> Result<()> {
        self.note_deletions_of_retired(scope, names).await?;
        let sql = "DELETE FROM object WHERE cluster = $1 AND driver = $2
                   AND (namespace, name) IN (SELECT value ->> 'namespace', value ->> 'name' FROM jsonb_each($3))
                   RETURNING revision";
        let query = sqlx::query_scalar(sql)
            .bind(&scope.cluster)
            .bind(scope.driver.as_str())
            .bind(Json(names));
        let revisions: Vec<Option<String>> = query.fetch_all(&mut *self.sql).await?;
        self.mark_deleted(&revisions).await
    }

    /// No revision on record shows that these are gone. Yet the last of them ends its release, and
    /// an archive may have each.
    async fn note_deletions_of_retired(
        &mut self,
        scope: &Scope,
        names: &[ObjectName],
    ) -> Result<()> {
        const RETIRED: &str = "
            SELECT o.namespace, rtrim(o.name, '0123456789') AS stem FROM jsonb_each($3)
            CROSS JOIN object o ON (o.cluster, o.driver, o.namespace, o.name)
                = ($1, $2, value ->> 'namespace', value ->> 'name')
            WHERE o.revision IS NOT NULL AND NOT EXISTS (SELECT 1 FROM revision WHERE id = o.revision)";
        let sql = format!(
            "UPDATE lineage SET deletions = deletions + 1 WHERE cluster = $1 AND EXISTS ({RETIRED});
             UPDATE release SET ticket = $4 WHERE cluster = $1 AND (name, namespace) IN (
                 SELECT substr(stem, 20, length(stem) - 21), namespace FROM ({RETIRED}))"
        );
        let query = sqlx::query(AssertSqlSafe(sql)).bind(&scope.cluster);
        let query = query.bind(scope.driver.as_str()).bind(Json(names)).bind(self.ticket);
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Takes a full list of `scope`, as the [`fingerprint`] of each namespace and name: whatever it
    /// lacks is gone.
    pub async fn reconcile(&mut self, scope: &Scope, present: &HashSet<u64>) -> Result<()> {
        let sql = "SELECT namespace, name FROM object WHERE cluster = $1 AND driver = $2 AND ($3 IS NULL OR namespace = $3)";
        let query = sqlx::query_as(sql)
            .bind(&scope.cluster)
            .bind(scope.driver.as_str())
            .bind(&scope.namespace);
        let is_gone = |ObjectName { namespace, name }: &ObjectName| {
            std::future::ready(!present.contains(&fingerprint(&[namespace, name])))
        };
        let gone: Vec<_> = query.fetch(&mut *self.sql).try_filter(is_gone).try_collect().await?;
        self.delete_objects(scope, &gone).await?;

        // Revisions from a dump have no object, and an object's name may have been used again
        // meanwhile.
        let sql = "SELECT r.id FROM release l JOIN revision r ON r.release = l.pk
                   WHERE l.cluster = $1 AND r.driver = $2 AND ($3 IS NULL OR l.namespace = $3) AND r.deleted_at IS NULL
                     AND r.id NOT IN (SELECT revision FROM object WHERE cluster = $1 AND revision IS NOT NULL
                                      AND driver = $2 AND ($3 IS NULL OR namespace = $3))";
        let query = sqlx::query_scalar(sql)
            .bind(&scope.cluster)
            .bind(scope.driver.as_str())
            .bind(&scope.namespace);
        let orphans: Vec<Option<String>> = query.fetch_all(&mut *self.sql).await?;
        self.mark_deleted(&orphans).await
    }

    pub(super) async fn mark_deleted(&mut self, revisions: &[Option<String>]) -> Result<()> {
        let sql = "
            UPDATE release SET ticket = $3 WHERE pk IN (
                SELECT release FROM revision
                WHERE deleted_at IS NULL AND id IN (SELECT value FROM jsonb_each($1)));
            UPDATE revision SET deleted_at = $2, ticket = $3
            WHERE deleted_at IS NULL AND id IN (SELECT value FROM jsonb_each($1))";
        let query = sqlx::query(sql).bind(Json(revisions)).bind(Stamp::now()).bind(self.ticket);
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Begins or extends a stretch in which nothing in `scope` was missed.
    pub async fn put_watch(
        &mut self,
        scope: &Scope,
        since: Timestamp,
        until: Timestamp,
    ) -> Result<()> {
        let sql = "INSERT INTO watch VALUES (?, ?, coalesce(?, ''), ?, ?) ON CONFLICT DO UPDATE SET until = excluded.until";
        let query = sqlx::query(sql)
            .bind(&scope.cluster)
            .bind(scope.driver.as_str())
            .bind(&scope.namespace);
        query.bind(Stamp::from(since)).bind(Stamp::from(until)).execute(&mut *self.sql).await?;
        Ok(())
    }
}
