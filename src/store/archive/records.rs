//! Publishing the sealed parts of a release's records.

use std::collections::{HashMap, HashSet};

use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use sqlx::types::Json;

use super::Result;
use super::columns::patiently;
use super::step::Step;
use crate::seal::{ContentId, Key};
use crate::store::parts::{hex_each, parts_of};
use crate::store::sql::Stamp;
use crate::text::hex;

const RECORDS_AT_ONCE: usize = 256;
const BYTES_AT_ONCE: usize = 1 << 20;

impl Step<'_> {
    /// Those of the revisions that were sent, but for the records with `known` roots.
    pub(super) async fn records(&mut self, known: &HashSet<Vec<u8>>, key: &Key) -> Result<()> {
        let sql = "SELECT record, deployed_at FROM revision WHERE release = ? AND position >= ?";
        let query = sqlx::query_as(sql).bind(self.release.pk).bind(self.overlap.from);
        let mut records: Vec<(Vec<u8>, Stamp)> = query.fetch_all(&mut *self.logbook).await?;
        records.retain(|(root, _)| !known.contains(root));
        for records in records.chunks(RECORDS_AT_ONCE) {
            // A root that is damaged names no part.
            let root = |(root, _): &(Vec<u8>, _)| root[..].try_into().unwrap_or_default();
            let roots: Vec<_> = records.iter().map(root).collect();
            let mut uses = HashMap::<ContentId, Option<Timestamp>>::new();
            let parts = parts_of(self.logbook, key, &roots).await?;
            for (parts, (_, Stamp(deployed_at))) in parts.into_iter().zip(records) {
                for id in parts {
                    let used_at = uses.entry(id).or_default();
                    *used_at = (*used_at).max(*deployed_at);
                }
            }
            // The archive takes no use of a part that it cannot be sent.
            let sql = "SELECT id FROM part WHERE id IN (SELECT unhex(value) FROM jsonb_each(?))";
            let query = sqlx::query_scalar(sql).bind(Json(hex_each(uses.keys())));
            let on_file: HashSet<Vec<u8>> = query.fetch(&mut *self.logbook).try_collect().await?;
            uses.retain(|id, _| on_file.contains(&id[..]));
            let missing = self.note_uses(uses).await?;
            self.send_parts(missing).await?;
        }
        Ok(())
    }

    /// Returns the ids of the parts that the archive lacks.
    async fn note_uses(
        &mut self,
        uses: HashMap<ContentId, Option<Timestamp>>,
    ) -> Result<Vec<Vec<u8>>> {
        let sql = "
            WITH noted AS (
                INSERT INTO part_use AS u SELECT $1, $2, * FROM unnest($3::bytea[], $4::text[])
                ON CONFLICT (release, id) DO UPDATE SET used_at = excluded.used_at
                WHERE excluded.used_at > u.used_at)
            SELECT wanted FROM unnest($3::bytea[]) wanted
            WHERE (SELECT 1 FROM part WHERE cluster = $2 AND id = wanted) IS NULL";
        let (ids, times): (Vec<_>, Vec<_>) =
            uses.into_iter().map(|(id, time)| (id.to_vec(), Stamp(time).text())).unzip();
        let query = sqlx::query_scalar(sql).bind(self.pk).bind(&self.release.cluster);
        patiently(query.bind(ids).bind(times).fetch_all(&mut *self.archive)).await
    }

    async fn send_parts(&mut self, ids: Vec<Vec<u8>>) -> Result<()> {
        let sql = "SELECT part.id, sealed
                   FROM jsonb_each(?) wanted CROSS JOIN part ON part.id = unhex(wanted.value)";
        let ids: Vec<_> = ids.iter().map(|id| hex(id)).collect();
        let query = sqlx::query_as::<_, (Vec<u8>, Vec<u8>)>(sql).bind(Json(ids));
        let mut parts = query.fetch(&mut *self.logbook).fuse();
        loop {
            let (mut ids, mut sealed, mut bytes) = (Vec::new(), Vec::new(), 0);
            while bytes < BYTES_AT_ONCE
                && let Some(part) = parts.try_next().await?
            {
                bytes += part.1.len();
                ids.push(part.0);
                sealed.push(part.1);
            }
            if ids.is_empty() {
                return Ok(());
            }
            let sql = "INSERT INTO part SELECT $1, * FROM unnest($2::bytea[], $3::bytea[])";
            let insert = sqlx::query(sql).bind(&self.release.cluster).bind(ids).bind(sealed);
            patiently(insert.execute(&mut *self.archive)).await?;
        }
    }
}
