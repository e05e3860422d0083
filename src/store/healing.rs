//! Replacing damaged records with intact bytes from a cluster or a dump.

use std::collections::HashSet;

use futures::TryStreamExt;
use sqlx::types::Json;

use super::parts::{hex_each, parts_of};
use super::{Result, StaleRelease, Transaction};
use crate::seal::ContentId;

impl Transaction {
    /// Removes those of these parts that do not open, so that they are stored anew. What this
    /// process has written is trusted until some release turns out to be damaged.
    pub(super) async fn drop_damaged_parts(&mut self, ids: &[ContentId]) -> Result<()> {
        let sql = "
            SELECT part.id, sealed FROM jsonb_each($1) wanted
            CROSS JOIN part ON part.id = unhex(wanted.value)
            WHERE part.rowid <= $2 OR EXISTS (SELECT 1 FROM release WHERE problem IS NOT NULL)";
        let key = self.key.clone();
        let if_damaged = |(id, sealed): (Vec<u8>, Vec<u8>)| {
            let id = ContentId::try_from(id).ok();
            std::future::ready(Ok(id.filter(|id| key.open(id, &sealed).is_err())))
        };
        let query = sqlx::query_as(sql).bind(Json(hex_each(ids))).bind(self.last_old_part);
        let damaged: Vec<_> =
            query.fetch(&mut *self.sql).try_filter_map(if_damaged).try_collect().await?;
        if !damaged.is_empty() {
            let sql = "DELETE FROM part WHERE id IN (SELECT unhex(value) FROM jsonb_each(?))";
            sqlx::query(sql).bind(Json(hex_each(&damaged))).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Whether the record with this `root` is on file and opens.
    pub(super) async fn is_whole(&mut self, root: &[u8]) -> Result<bool> {
        let Ok(root) = ContentId::try_from(root) else { return Ok(false) };
        let parts = parts_of(&mut self.sql, &self.key, &[root]).await?;
        let ids = Vec::from_iter(parts.into_iter().flatten().collect::<HashSet<_>>());
        self.drop_damaged_parts(&ids).await?;
        let sql = "SELECT count(*) FROM part WHERE id IN (SELECT unhex(value) FROM jsonb_each(?))";
        let query = sqlx::query_scalar(sql).bind(Json(hex_each(&ids)));
        let on_file: u32 = query.fetch_one(&mut *self.sql).await?;
        Ok(on_file as usize == ids.len())
    }

    /// Sets `release` aside, and says whether that is news. Its next review that succeeds ends this.
    pub async fn set_aside(&mut self, release: &StaleRelease, problem: &str) -> Result<bool> {
        let sql = "UPDATE release SET problem = $2 WHERE pk = $1 AND problem IS NOT $2";
        let query = sqlx::query(sql).bind(release.pk).bind(problem);
        Ok(query.execute(&mut *self.sql).await?.rows_affected() > 0)
    }
}
