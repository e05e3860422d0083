//! Filling a new logbook from the archive, a cluster at a time.
//!
//! It takes every row. A review then goes over each release, from its first revision if the archive
//! has all of them, and otherwise from the summary that was published with it.

use futures::StreamExt;
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};

use super::columns::*;
use super::{Archive, ArchiveError, Result};
use crate::seal::Key;
use crate::store::open::key_check;
use crate::store::sql::Stamp;
use crate::store::{Writer, digests};

const RELEASE: (&str, &str) = (
    "release",
    "(SELECT pk FROM release WHERE (name, namespace, cluster) =
        (t.value ->> 'name', t.value ->> 'namespace', t.value ->> 'cluster'))",
);
const OF_REVISION: (&str, &str) =
    ("revision", "(SELECT pk FROM revision WHERE id = t.value ->> 'revision')");
/// What an event needs beside its plain columns, given the names of its release.
pub const ACT: [(&str, &str); 3] = [("id", "t.value ->> 'id'"), RELEASE, OF_REVISION];

const RELEASES: Columns = Columns {
    table: "release",
    plain: "cluster namespace name driver rules resource_namespace",
    blobs: "",
};
const REVIEWS: Columns = Columns { table: "review", plain: "", blobs: "secrets summary" };
const PATHS: Columns = Columns { table: "path", plain: "path has_list", blobs: "" };
const PARTS: Columns = Columns { table: "part", plain: "", blobs: "id base sealed" };
const LINEAGE: Columns = Columns { table: "lineage", plain: "cluster logbook sequence", blobs: "" };

impl Archive {
    /// Whether the archive has `cluster`, sealed with `key`.
    pub async fn check_key(&self, cluster: &str, key: &Key) -> Result<()> {
        let query = sqlx::query_scalar("SELECT key_check = $2 FROM cluster WHERE cluster = $1");
        match query.bind(cluster).bind(&key_check(key)[..]).fetch_optional(&self.pool).await? {
            Some(true) => Ok(()),
            Some(false) => Err(ArchiveError::WrongKey(cluster.into())),
            None => Err(ArchiveError::NoCluster(cluster.into())),
        }
    }

    /// Changes nothing in the archive, and returns how many revisions `cluster` has.
    pub async fn restore(&self, cluster: &str, writer: &Writer) -> Result<usize> {
        let mut connection = self.connect().await?;
        let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        let mut snapshot = connection.begin_with(begin).await?;
        let mut transaction = writer.begin().await?;
        let mut copy = Copy {
            archive: &mut snapshot,
            logbook: &mut transaction.sql,
            cluster,
            key: writer.key(),
        };

        copy.of_cluster("cluster", &LINEAGE, &[("attempted", "t.value ->> 'sequence'")]).await?;
        copy.of_cluster("watch", &WATCH, &[]).await?;
        copy.of_cluster("part", &PARTS, &[]).await?;
        copy.of_cluster("release", &RELEASES, &[("ticket", "1")]).await?;
        let reviews = "(SELECT release, secrets, summary FROM review JOIN release ON pk = release)";
        copy.of_releases_from(reviews, REVIEWS.insert_into_logbook(&[RELEASE]), "").await?;
        let placed = [
            RELEASE,
            ("position", "t.value ->> 'position'"),
            ("installation", "t.value ->> 'installation'"),
        ];
        copy.of_releases(&REVISION, &placed, "ORDER BY t.release, t.position").await?;
        copy.of_releases(&STATUS, &[OF_REVISION], "").await?;
        let after = ("after", "(SELECT pk FROM revision WHERE id = t.value ->> 'after')");
        copy.of_releases(&RESTORE, &[RELEASE, OF_REVISION, after], "ORDER BY t.at").await?;
        copy.of_releases(&FINDING, &[RELEASE, OF_REVISION], "").await?;
        let ordinal = ("ordinal", "t.value ->> 'ordinal'");
        copy.of_releases(&EVENT, &[&ACT[..], &[ordinal]].concat(), "").await?;
        copy.of_releases(&DEPLOYMENT, &[RELEASE, OF_REVISION, ordinal], "").await?;
        copy.leaves().await?;
        copy.links().await?;

        // With no version, each object is read again, or is found to have been deleted.
        let finish = "
            INSERT OR IGNORE INTO object (cluster, driver, namespace, name, version, revision)
            SELECT l.cluster, r.driver, l.namespace, 'sh.helm.release.v1.' || l.name || '.v' || r.number, '', r.id
            FROM revision r JOIN release l ON l.pk = r.release
            WHERE r.was_seen_in_cluster AND r.deleted_at IS NULL;
            UPDATE release SET retired_installations =
                (SELECT min(installation) - 1 FROM revision WHERE release = release.pk);
            INSERT OR REPLACE INTO unpublished (release, since) SELECT pk, $2 FROM release;
            SELECT count(*) FROM revision r JOIN release l ON l.pk = r.release WHERE l.cluster = $1";
        let revisions: u32 = sqlx::query_scalar(finish)
            .bind(cluster)
            .bind(Stamp::now())
            .fetch_one(&mut *transaction.sql)
            .await?;
        transaction.commit().await?;
        Ok(revisions as usize)
    }
}

struct Copy<'a> {
    archive: &'a mut PgConnection,
    logbook: &'a mut SqliteConnection,
    cluster: &'a str,
    key: &'a Key,
}

impl Copy<'_> {
    async fn of_cluster(
        &mut self,
        table: &str,
        into: &Columns,
        more: &[(&str, &str)],
    ) -> Result<()> {
        let select = format!("SELECT to_json(t)::text FROM {table} t WHERE cluster = $1");
        self.rows(select, into.insert_into_logbook(more)).await
    }

    async fn of_releases(
        &mut self,
        into: &Columns,
        more: &[(&str, &str)],
        rest: &str,
    ) -> Result<()> {
        self.of_releases_from(into.table, into.insert_into_logbook(more), rest).await
    }

    async fn of_releases_from(&mut self, source: &str, insert: String, rest: &str) -> Result<()> {
        let select = format!(
            "SELECT (SELECT to_json(named)::text FROM (SELECT t.*, l.cluster, l.namespace, l.name) named)
             FROM {source} t JOIN release l ON l.pk = t.release WHERE l.cluster = $1 {rest}"
        );
        self.rows(select, insert).await
    }

    async fn leaves(&mut self) -> Result<()> {
        let paths = "SELECT to_json(p)::text FROM path p WHERE pk IN (
                         SELECT path FROM leaf JOIN release l ON l.pk = release WHERE cluster = $1)";
        self.rows(paths.into(), PATHS.insert_into_logbook(&[])).await?;
        let more = [
            RELEASE,
            ("position", "t.value ->> 'position'"),
            ("until", "t.value ->> 'until'"),
            ("path", "(SELECT pk FROM path WHERE path = t.value ->> 'written')"),
        ];
        let leaves = "(SELECT v.*, p.path AS written FROM leaf v JOIN path p ON p.pk = v.path)";
        self.of_releases_from(leaves, LEAF.insert_into_logbook(&more), "").await
    }

    /// The columns that name other revisions, once all of those are there.
    async fn links(&mut self) -> Result<()> {
        let key = |name| format!("(SELECT pk FROM revision r WHERE r.id = t.value ->> '{name}')");
        let update = format!(
            "UPDATE revision SET parent = {}, baseline = {}
             FROM jsonb_each($1) t WHERE revision.id = t.value ->> 'id'",
            key("parent"),
            key("baseline")
        );
        self.of_releases_from("(SELECT release, id, parent, baseline FROM revision)", update, "")
            .await?;

        let trimmed = "(SELECT pk AS release, summary_of FROM release WHERE (
                            SELECT count(*) <= max(position) FROM revision WHERE release = release.pk))";
        let update = format!(
            "UPDATE release SET horizon = {} FROM jsonb_each($1) t WHERE release.pk = {}",
            key("summary_of"),
            RELEASE.1
        );
        self.of_releases_from(trimmed, update, "").await
    }

    async fn rows(&mut self, select: String, insert: String) -> Result<()> {
        let query = sqlx::query_scalar(AssertSqlSafe(select)).bind(self.cluster);
        let mut rows = query.fetch(&mut *self.archive).fuse();
        while let Some(batch) = next_batch(&mut rows).await? {
            sqlx::query(AssertSqlSafe(insert.as_str()))
                .bind(batch)
                .execute(&mut *self.logbook)
                .await?;
            // The list of changed rows is in memory.
            digests::update(self.logbook, self.key).await?;
        }
        Ok(())
    }
}
