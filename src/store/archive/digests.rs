//! A keyed digest of each revision with all its rows, by which `verify` finds what was changed
//! without the cluster's key.
//!
//! The archive's retention has no key, so a digest takes in nothing that retention changes: it has
//! the values that are in force at the revision, wherever their rows begin. Each revision names the one
//! before it, and the release names its last.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use futures::TryStreamExt;
use sqlx::{Connection, PgConnection};

use super::columns::in_time;
use super::{Archive, ArchiveError, Result};
use crate::seal::{ContentId, Key};
use crate::store::acts;
use crate::store::either::Either;
use crate::store::open::key_check;
use crate::store::sealed::{Sealed, open_inline};
use crate::store::sql::json_text;
use crate::store::verify::Verification;
use crate::text::enumerate;

const RELEASE: &str = "
    SELECT cluster, namespace, name, digest, ROW(head, current, status, uninstalled_at,
        (SELECT id FROM revision WHERE release = $1 ORDER BY position DESC LIMIT 1),
        (SELECT count(*) FROM event WHERE release = $1 AND ordinal IS NOT NULL AND NOT EXISTS (
            SELECT FROM revision WHERE release = $1 AND pk = event.revision)))::text AS content
    FROM release WHERE pk = $1";

const REVISIONS: &str = "
    SELECT id, number, position, follows, digest, sha256(convert_to(ROW(
        id, number, position, installation, follows, first_deployed, deployed_at, recorded_at,
        written_at, record, shown_status, chart, chart_version, app_version, client, actor,
        was_deployed, is_rollback, overrides, description, labels, images, user_changes,
        chart_changes,
        ARRAY(SELECT ROW(status, at, actor, description)::text FROM status
              WHERE release = $1 AND revision = r.pk ORDER BY status),
        ARRAY(SELECT ROW(since, until, is_restore)::text FROM deployment
              WHERE release = $1 AND revision = r.pk ORDER BY ordinal),
        ARRAY(SELECT ROW(kind, at, actor, reason, finding, until)::text FROM event
              WHERE release = $1 AND revision = r.pk AND (ordinal IS NOT NULL OR is_in_digest)
              ORDER BY at, id),
        ARRAY(SELECT ROW(id, baseline, baseline_id, kind, severity, first_severity, detected_at,
                         resolved_at, resolved_revision, declaration, outstanding, harm, detail)::text
              FROM finding WHERE release = $1 AND revision = r.pk ORDER BY id))::text, 'UTF8')) AS content
    FROM revision r WHERE release = $1 ORDER BY position";

/// Each state of a value and each change, with the positions from and until which it counts.
const LEAVES: &str = "
    SELECT position, until, sha256(convert_to(
        ROW(p.path, origin, value, supplied, chart_default)::text, 'UTF8'))
    FROM leaf JOIN path p ON p.pk = leaf.path WHERE release = $1 AND origin IS NOT NULL
    UNION ALL SELECT position, position + 1, sha256(convert_to(
        ROW(p.path, change, before, source, changed_at, changes)::text, 'UTF8'))
    FROM leaf JOIN path p ON p.pk = leaf.path WHERE release = $1 AND change IS NOT NULL";

/// The revisions that retention may leave before a gap.
const SPARED: &str = "
    SELECT revision FROM finding WHERE release = $1
    UNION SELECT baseline_id FROM finding WHERE release = $1 AND baseline_id IS NOT NULL
    UNION SELECT revision FROM event WHERE release = $1 AND ordinal IS NULL AND revision IS NOT NULL";

#[derive(sqlx::FromRow)]
struct Release {
    cluster: String,
    namespace: String,
    name: String,
    digest: Option<Vec<u8>>,
    content: String,
}

#[derive(sqlx::FromRow)]
struct Revision {
    id: String,
    number: i64,
    position: i64,
    follows: Option<String>,
    digest: Option<Vec<u8>>,
    content: Vec<u8>,
}

/// The digests that a release has, and those that its rows come to.
pub struct Digests {
    release: (Release, ContentId),
    revisions: Vec<(Revision, ContentId)>,
}

/// What did not match its digest before the publisher changed a release. It gets no new digest, so
/// that publishing cannot make an altered row pass.
#[derive(Default)]
pub struct Altered {
    is_release: bool,
    revisions: HashSet<String>,
}

impl Digests {
    pub async fn read(archive: &mut PgConnection, key: &Key, pk: i64) -> Result<Self> {
        let release: Release =
            in_time(sqlx::query_as(RELEASE).bind(pk).fetch_one(&mut *archive)).await?;
        let revisions: Vec<Revision> =
            in_time(sqlx::query_as(REVISIONS).bind(pk).fetch_all(&mut *archive)).await?;

        // By how much the sum of the leaves' hashes changes at each position.
        let mut steps = BTreeMap::<i64, u128>::new();
        let add = |(position, until, content): (i64, Option<i64>, Vec<u8>)| {
            let hash = u128::from_le_bytes(key.name(&content));
            for (at, hash) in [(position, hash), (until.unwrap_or(i64::MAX), hash.wrapping_neg())] {
                let step = steps.entry(at).or_default();
                *step = step.wrapping_add(hash);
            }
            std::future::ready(Ok(()))
        };
        in_time(sqlx::query_as(LEAVES).bind(pk).fetch(archive).try_for_each(add)).await?;

        let names = json_text(&[&release.cluster, &release.namespace, &release.name]);
        let digest = |content: &[&[u8]]| key.name(&[names.as_bytes(), &content.concat()].concat());
        let (mut steps, mut values) = (steps.into_iter().peekable(), 0_u128);
        let with_digest = |revision: Revision| {
            while let Some((_, step)) = steps.next_if(|(at, _)| *at <= revision.position) {
                values = values.wrapping_add(step);
            }
            let digest = digest(&[&revision.content, &values.to_le_bytes()]);
            (revision, digest)
        };
        let revisions = revisions.into_iter().map(with_digest).collect();
        let own = digest(&[release.content.as_bytes()]);
        Ok(Self { release: (release, own), revisions })
    }

    /// Gives digests to the releases of `cluster` that have none, as those of archive format 1.
    pub async fn adopt(archive: &mut PgConnection, key: &Key, cluster: &str) -> Result<()> {
        let sql = "SELECT pk FROM release l WHERE cluster = $1 AND digest IS NULL AND NOT EXISTS (
                       SELECT FROM revision WHERE release = l.pk AND digest IS NOT NULL)";
        for pk in in_time(sqlx::query_scalar(sql).bind(cluster).fetch_all(&mut *archive)).await? {
            let mut transaction = in_time(archive.begin()).await?;
            let lock = sqlx::query("SELECT FROM release WHERE pk = $1 FOR UPDATE").bind(pk);
            if in_time(lock.execute(&mut *transaction)).await?.rows_affected() > 0 {
                Self::renew(&mut transaction, key, pk, &Altered::default()).await?;
            }
            in_time(transaction.commit()).await?;
        }
        Ok(())
    }

    pub fn altered(&self) -> Altered {
        let (release, digest) = &self.release;
        Altered {
            is_release: release.digest.as_deref() != Some(digest),
            revisions: self.outdated().map(|(revision, _)| revision.id.clone()).collect(),
        }
    }

    fn outdated(&self) -> impl Iterator<Item = &(Revision, ContentId)> {
        self.revisions.iter().filter(|(it, digest)| it.digest.as_deref() != Some(digest))
    }

    /// For a release that the publisher has just changed.
    pub async fn renew(
        archive: &mut PgConnection,
        key: &Key,
        pk: i64,
        altered: &Altered,
    ) -> Result<()> {
        let sql = "
            WITH acts AS (UPDATE event SET is_in_digest = true
                          WHERE release = $1 AND ordinal IS NULL AND is_delivered AND is_in_digest IS NULL)
            UPDATE revision r SET follows = (
                SELECT id FROM revision WHERE release = $1 AND position < r.position
                ORDER BY position DESC LIMIT 1)
            WHERE release = $1 AND digest IS NULL AND follows IS NULL";
        in_time(sqlx::query(sql).bind(pk).execute(&mut *archive)).await?;

        let digests = Self::read(archive, key, pk).await?;
        let renewed = digests.outdated().filter(|(it, _)| !altered.revisions.contains(&it.id));
        let (ids, new): (Vec<_>, Vec<_>) =
            renewed.map(|(it, digest)| (it.id.as_str(), digest.to_vec())).unzip();
        let own = (!altered.is_release).then_some(&digests.release.1[..]);
        let sql = "
            WITH own AS (UPDATE release SET digest = $2 WHERE pk = $1)
            UPDATE revision SET digest = new.digest
            FROM unnest($3::text[], $4::bytea[]) new (id, digest) WHERE pk = new.id";
        let update = sqlx::query(sql).bind(pk).bind(own).bind(ids).bind(new);
        in_time(update.execute(archive)).await.map(drop)
    }

    /// What is wrong, to follow the release's name in a sentence.
    fn problem(&self, spared: &[String]) -> Option<String> {
        let altered = self.altered();
        let numbers = self.outdated().map(|(revision, _)| revision.number);
        let ids: HashSet<_> = self.revisions.iter().map(|(revision, _)| &revision.id).collect();
        let revisions = self.revisions.iter().map(|(revision, _)| revision);
        let mut after_first = revisions.skip_while(|it| spared.contains(&it.id)).skip(1);
        let follows_removed =
            |it: &&Revision| it.follows.as_ref().is_some_and(|id| !ids.contains(id));

        if self.release.0.digest.is_none() && self.revisions.iter().all(|it| it.0.digest.is_none())
        {
            Some("cannot be vouched for: it has no digests".into())
        } else if !altered.revisions.is_empty() {
            Some(format!("is altered at revision {}", enumerate(numbers, 10)))
        } else if let Some(revision) = after_first.find(follows_removed) {
            Some(format!("has lost the revision before {}", revision.number))
        } else {
            let problem = "is altered: its state or its last revision is not as published";
            altered.is_release.then(|| problem.into())
        }
    }
}

impl Archive {
    /// Checks `cluster`, or else each cluster that was sealed with `key`.
    pub async fn verify(&self, cluster: Option<&str>, key: &Arc<Key>) -> Result<Verification> {
        if let Some(cluster) = cluster {
            self.check_key(cluster, key).await?;
        }
        let mut connection = self.connect().await?;
        let mut snapshot =
            connection.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
        let sql = "SELECT cluster, installed FROM cluster
                   WHERE key_check = $1 AND cluster = coalesce($2, cluster) ORDER BY cluster";
        let query = sqlx::query_as(sql).bind(key_check(key).to_vec()).bind(cluster);
        let clusters: Vec<(String, Option<Sealed>)> = query.fetch_all(&mut *snapshot).await?;
        if clusters.is_empty() {
            return Err(ArchiveError::NoClusterWithKey);
        }

        let mut found = Verification::default();
        for (cluster, installed) in clusters {
            found.check_cluster(&mut snapshot, key, &cluster, installed).await?;
            found.notes.push(format!("Checked cluster {cluster}."));
        }
        Ok(found)
    }
}

impl Verification {
    async fn check_cluster(
        &mut self,
        archive: &mut PgConnection,
        key: &Arc<Key>,
        cluster: &str,
        installed: Option<Sealed>,
    ) -> Result<()> {
        let installed = installed.and_then(|sealed| sealed.open(key).ok());
        let mut absent: HashSet<(String, String)> = installed.unwrap_or_else(|| {
            self.problems.push(format!("Cluster {cluster} has no intact list of its releases."));
            HashSet::new()
        });

        let sql = "SELECT pk, summary, secrets FROM release LEFT JOIN review ON release = pk
                   WHERE cluster = $1 ORDER BY namespace, name";
        type Row = (i64, Option<Vec<u8>>, Option<Vec<u8>>);
        let releases: Vec<Row> = sqlx::query_as(sql).bind(cluster).fetch_all(&mut *archive).await?;
        let mut damaged = Either::Archive(archive).damaged_records(key, Some(cluster)).await?;
        for (pk, summary, secrets) in releases {
            if summary.iter().chain(&secrets).any(|sealed| open_inline(key, sealed).is_err()) {
                damaged.entry(pk).or_default();
            }
            let digests = Digests::read(archive, key, pk).await?;
            let spared = sqlx::query_scalar(SPARED).bind(pk).fetch_all(&mut *archive).await?;
            let Release { namespace, name, .. } = &digests.release.0;
            absent.remove(&(namespace.clone(), name.clone()));
            let problem = digests.problem(&spared);
            self.problems.extend(
                problem.map(|it| format!("{name} in {namespace} of cluster {cluster} {it}.")),
            );
            self.releases += 1;
            self.revisions += digests.revisions.len() as i64;
        }
        for (namespace, name) in absent {
            self.problems.push(format!("{name} in {namespace} of cluster {cluster} was removed."));
        }
        let damage = Either::Archive(archive).name_damage(damaged).await?;
        self.problems.extend(damage.iter().map(ToString::to_string));

        self.note_unsigned_acts(
            acts::unsigned(Either::Archive(archive), Some(cluster), key).await?,
        );
        Ok(())
    }
}
