//! Publishing the sealed parts of a release's records.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::Result;
use super::columns::in_time;
use super::step::Step;
use crate::seal::{ContentId, Key};
use crate::store::either::Either;
use crate::store::parts::{SealedPart, SealedParts, add_bases};
use crate::store::records::{root_from, runs};
use crate::store::sql::Stamp;

impl Step<'_> {
    /// Those of the revisions that were sent, but for the records with `known` roots.
    pub(super) async fn records(&mut self, known: &HashSet<Vec<u8>>, key: &Arc<Key>) -> Result<()> {
        let sql = "SELECT record, record_size, deployed_at FROM revision
                   WHERE release = ? AND position >= ? ORDER BY position";
        let query = sqlx::query_as(sql).bind(self.release.pk).bind(self.overlap.from);
        let mut records: Vec<(Vec<u8>, i64, Stamp)> = query.fetch_all(&mut *self.logbook).await?;
        records.retain(|(root, ..)| !known.contains(root));

        for run in Vec::from_iter(runs(&records, |(_, size, _)| *size)) {
            let mut logbook = Either::Logbook(self.logbook);
            let roots: Vec<_> = run.iter().map(|(root, ..)| root_from(root)).collect();
            let named = logbook.parts_of(key, &roots).await?;
            let all = Vec::from_iter(named.iter().flatten().copied().collect::<HashSet<_>>());
            let SealedParts(mut parts) = logbook.sealed_parts("", &all).await?;

            let mut uses = HashMap::<ContentId, Option<Timestamp>>::new();
            for (mut ids, (.., Stamp(deployed_at))) in named.into_iter().zip(run) {
                add_bases(&mut ids, |id| parts.get(id)?.base);
                // The archive takes no use of a part that it cannot be sent.
                for id in ids.into_iter().filter(|id| parts.contains_key(id)) {
                    let used_at = uses.entry(id).or_default();
                    *used_at = (*used_at).max(*deployed_at);
                }
            }
            let whole = parts.iter().filter(|(_, part)| part.base.is_none());
            let missing = self.note_uses(uses, whole.map(|(id, _)| id.to_vec()).collect()).await?;
            self.send_parts(missing.iter().filter_map(|id| parts.remove_entry(&id[..])).collect())
                .await?;
        }
        Ok(())
    }

    /// Returns the ids of the parts that the archive lacks, or has as deltas although retention has
    /// made them `whole`. The logbook counts a chain from there, so the archive's would never end.
    async fn note_uses(
        &mut self,
        uses: HashMap<ContentId, Option<Timestamp>>,
        whole: Vec<Vec<u8>>,
    ) -> Result<Vec<Vec<u8>>> {
        let sql = "
            WITH noted AS (
                INSERT INTO part_use AS u SELECT $1, $2, * FROM unnest($3::bytea[], $4::text[])
                ON CONFLICT (release, id) DO UPDATE SET used_at = excluded.used_at
                WHERE excluded.used_at > u.used_at)
            SELECT wanted FROM unnest($3::bytea[]) wanted
            WHERE (SELECT 1 FROM part WHERE cluster = $2 AND id = wanted
                   AND (base IS NULL OR id <> ALL($5::bytea[]))) IS NULL";
        let (ids, times): (Vec<_>, Vec<_>) =
            uses.into_iter().map(|(id, time)| (id.to_vec(), Stamp(time).text())).unzip();
        let query = sqlx::query_scalar(sql).bind(self.pk).bind(&self.release.cluster);
        in_time(query.bind(ids).bind(times).bind(whole).fetch_all(&mut *self.archive)).await
    }

    async fn send_parts(&mut self, parts: Vec<(ContentId, SealedPart)>) -> Result<()> {
        let columns =
            parts.into_iter().map(|(id, it)| (id.to_vec(), it.sealed, it.base.map(Vec::from)));
        let (ids, sealed, bases): (Vec<_>, Vec<_>, Vec<_>) = columns.collect();
        let sql =
            "INSERT INTO part SELECT $1, * FROM unnest($2::bytea[], $3::bytea[], $4::bytea[])
             ON CONFLICT (cluster, id) DO UPDATE SET sealed = excluded.sealed, base = excluded.base";
        let insert = sqlx::query(sql).bind(&self.release.cluster).bind(ids).bind(sealed);
        in_time(insert.bind(bases).execute(&mut *self.archive)).await.map(drop)
    }
}
