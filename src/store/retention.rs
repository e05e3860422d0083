//! Removing from a logbook the history that is older than a cutoff, by the rule in `trim`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::TryStreamExt;
use jiff::Timestamp;
use sqlx::SqliteConnection;
use sqlx::types::Json;

use super::either::Either;
use super::parts::add_bases;
use super::records::{root_from, runs};
use super::sql::Stamp;
use super::summary::Summary;
use super::trim::Trim;
use super::{ObjectState, Result, StaleRelease, Transaction, Writer};
use crate::policy::Policy;
use crate::seal::{ContentId, Key};
use crate::text::hex;

/// A revision that is reviewed and has no position arrived after retention had passed it. An archive
/// that has not been sent everything must find out what it has missed.
const AFTER_TRIM: &str = "
    UPDATE unpublished SET leaves_from = 0, version = version + 1 WHERE release = $1;
    DELETE FROM revision WHERE release = $1 AND position IS NULL;
    UPDATE release SET retired_installations =
        (SELECT min(installation) - 1 FROM revision WHERE release = $1) WHERE pk = $1";

impl Writer {
    /// The releases that have a revision from before `cutoff`, but for those that are set aside.
    pub async fn releases_older_than(&self, cutoff: Timestamp) -> Result<Vec<StaleRelease>> {
        let sql = "SELECT * FROM release WHERE problem IS NULL
                   AND pk IN (SELECT release FROM revision WHERE deployed_at < ?)";
        Ok(sqlx::query_as(sql).bind(Stamp::from(cutoff)).fetch_all(&self.store.readers).await?)
    }

    /// Returns how many revisions it has removed, or `None` if the release must wait: it has
    /// changed meanwhile, or it `waits_for_archive` and is not yet published.
    ///
    /// The `object` rows stay, so that what Helm still keeps is not recorded again.
    pub async fn retire(
        &self,
        release: &StaleRelease,
        cutoff: Timestamp,
        policy: &Arc<Policy>,
        waits_for_archive: bool,
    ) -> Result<Option<usize>> {
        const MUST_WAIT: &str = "
            SELECT ticket IS NOT NULL OR ($2 AND pk IN (SELECT release FROM unpublished))
            FROM release WHERE pk = $1";
        let must_wait = || sqlx::query_scalar(MUST_WAIT).bind(release.pk).bind(waits_for_archive);

        let mut reader = self.store.readers.acquire().await?;
        let trim = Either::Logbook(&mut reader).plan_trim(release.pk, cutoff).await?;
        if trim == Trim::Nothing {
            return Ok(Some(0));
        }
        if must_wait().fetch_one(&mut *reader).await? {
            return Ok(None);
        }
        let horizon = Either::Logbook(&mut reader).present_horizon(release.pk).await?;
        drop(reader);

        // The slow part comes before the transaction, so that it holds up no recording.
        let mut new_horizon = None;
        if let Trim::Before(position) = trim
            && Some(position) > horizon
        {
            let summary =
                self.store.summarize(&self.key, policy, release.names(), position).await?;
            let Some(summary) = summary else { return Ok(None) };
            new_horizon = Some((position, summary));
        }

        let mut transaction = self.begin().await?;
        if must_wait().fetch_one(&mut *transaction.sql).await?
            || Either::Logbook(&mut transaction.sql).plan_trim(release.pk, cutoff).await? != trim
        {
            return Ok(None);
        }
        if let Some((position, summary)) = &new_horizon
            && !transaction.put_horizon(release, *position, summary).await?
        {
            return Ok(None);
        }
        let mut logbook = Either::Logbook(&mut transaction.sql);
        let removed = logbook.trim(release.pk, trim, cutoff).await?;
        logbook.execute(AFTER_TRIM, &[release.pk.into()]).await?;
        transaction.commit().await?;
        Ok(Some(removed))
    }

    pub async fn retire_watches(&self, cutoff: Timestamp) -> Result<()> {
        Either::Logbook(&mut *self.connection.acquire().await?).trim_watches(cutoff).await
    }

    /// Drops the parts and paths that nothing has any more, and gives the free pages back to the
    /// file system.
    pub async fn shrink(&self) -> Result<()> {
        // Most records are read before the transaction, so that they hold up no recording.
        let mut needs = Needs::default();
        needs.add(Either::Logbook(&mut *self.store.readers.acquire().await?), &self.key).await?;
        self.detach_from_unneeded_bases(&needs.parts).await?;

        let mut transaction = self.begin().await?;
        needs.add(Either::Logbook(&mut transaction.sql), &self.key).await?;
        transaction.sweep_parts(needs.parts).await?;
        transaction.commit().await?;

        let sql =
            "DELETE FROM path WHERE NOT EXISTS (SELECT 1 FROM leaf WHERE leaf.path = path.pk);
                   PRAGMA incremental_vacuum";
        sqlx::query(sql).execute(&self.connection).await?;
        Ok(())
    }

    /// So that no removed record lingers as the base of one that stays.
    async fn detach_from_unneeded_bases(&self, needed: &HashSet<ContentId>) -> Result<()> {
        for (id, base) in bases(&mut *self.store.readers.acquire().await?).await? {
            if needed.contains(&id) && base.is_some_and(|base| !needed.contains(&base)) {
                let mut transaction = self.begin_without_sync().await?;
                transaction.detach_part(id).await?;
                transaction.commit().await?;
            }
        }
        Ok(())
    }
}

/// Each part, with its base.
async fn bases(sql: &mut SqliteConnection) -> Result<HashMap<ContentId, Option<ContentId>>> {
    let parts = sqlx::query_as("SELECT id, base FROM part").fetch(sql);
    let ids =
        |(id, base): (Vec<u8>, Option<Vec<u8>>)| (root_from(&id), base.as_deref().map(root_from));
    Ok(parts.map_ok(ids).try_collect().await?)
}

/// The parts that the records with these roots are made of.
#[derive(Default)]
struct Needs {
    roots: HashSet<ContentId>,
    parts: HashSet<ContentId>,
}

impl Needs {
    /// Takes in the records that it has not seen.
    async fn add(&mut self, mut logbook: Either<'_>, key: &Arc<Key>) -> Result<()> {
        let sql = "SELECT record, record_size FROM revision ORDER BY release, number";
        let mut records: Vec<(Vec<u8>, i64)> = logbook.all(sql, &[]).await?;
        records.retain(|(root, _)| !self.roots.contains(&root_from(root)));
        for run in Vec::from_iter(runs(&records, |(_, size)| *size)) {
            let roots: Vec<_> = run.iter().map(|(root, _)| root_from(root)).collect();
            for (root, parts) in roots.iter().zip(logbook.parts_of(key, &roots).await?) {
                // One that is damaged may be healed before the second look.
                self.roots.extend((parts.len() > 1).then_some(*root));
                self.parts.extend(parts);
            }
        }
        Ok(())
    }
}

impl Transaction {
    /// False if the release has been reviewed since `summary` was made.
    async fn put_horizon(
        &mut self,
        release: &StaleRelease,
        position: i64,
        summary: &Summary,
    ) -> Result<bool> {
        let sql = "UPDATE review SET summary = $2 WHERE release = $1 AND checkpoint IS $3";
        let query = sqlx::query(sql).bind(release.pk).bind(&summary.memory);
        if query.bind(&summary.checkpoint).execute(&mut *self.sql).await?.rows_affected() == 0 {
            return Ok(false);
        }
        let sql = "
            UPDATE release
            SET horizon = (SELECT pk FROM revision WHERE release = $1 AND position = $2)
            WHERE pk = $1";
        sqlx::query(sql).bind(release.pk).bind(position).execute(&mut *self.sql).await?;
        Ok(true)
    }

    /// The ids of the revisions in `objects` that retention has removed. Helm shows each once more
    /// when it prunes it.
    pub async fn retired(&mut self, objects: &[&ObjectState]) -> Result<HashSet<String>> {
        let sql = "
            SELECT o.revision FROM jsonb_each(?) CROSS JOIN object o
            WHERE (o.cluster, o.driver, o.namespace, o.name)
                = (value ->> 'cluster', value ->> 'driver', value ->> 'namespace', value ->> 'name')
              AND o.revision IS NOT NULL
              AND NOT EXISTS (SELECT 1 FROM revision r WHERE r.id = o.revision)";
        Ok(sqlx::query_scalar(sql).bind(Json(objects)).fetch(&mut *self.sql).try_collect().await?)
    }

    /// Removes each part that is not `needed`, unless it is the base of one that is.
    async fn sweep_parts(&mut self, mut needed: HashSet<ContentId>) -> Result<()> {
        let bases = bases(&mut self.sql).await?;
        add_bases(&mut needed, |id| *bases.get(id)?);

        let unneeded = bases.keys().filter(|id| !needed.contains(*id)).map(|id| hex(id));
        let sql = "DELETE FROM part WHERE id IN (SELECT unhex(value) FROM jsonb_each(?))";
        sqlx::query(sql).bind(Json(Vec::from_iter(unneeded))).execute(&mut *self.sql).await?;
        Ok(())
    }
}
