//! The latest revisions of many releases at once, with just enough to draw them.

use std::collections::HashMap;

use super::{Reader, Result};
use crate::release::Status;

#[derive(sqlx::FromRow)]
pub struct Recent {
    /// Which of the revisions that were named leads to it.
    named: String,
    #[sqlx(try_from = "String")]
    pub status: Status,
    #[sqlx(try_from = "i64")]
    pub overrides: u32,
    pub in_cluster: bool,
    /// Whether it has a critical finding, in whatever state.
    pub is_accident: bool,
}

impl Reader {
    /// For the release of each revision in `ids`, its last `length` revisions, oldest first.
    pub async fn recent(&self, ids: &[&str], length: u32) -> Result<Vec<Vec<Recent>>> {
        let sql = "
            SELECT named.id AS named, r.shown_status AS status, r.overrides,
                   r.deleted_at IS NULL AS in_cluster,
                   EXISTS (SELECT 1 FROM finding WHERE revision = r.pk AND +release = r.release
                           AND severity = 'critical') AS is_accident
            FROM revision named CROSS JOIN revision r
            WHERE r.release = named.release AND r.position >
                (SELECT max(position) FROM revision WHERE release = named.release) - $1";
        let mut select = self.statement(sql).with(length);
        select.and_among("named.id", ids.iter().map(|id| id.to_string()).collect::<Vec<_>>());
        let mut releases = HashMap::<_, Vec<_>>::new();
        for row in select.push(" ORDER BY r.position").all::<Recent>().await? {
            releases.entry(row.named.clone()).or_default().push(row);
        }
        Ok(ids.iter().map(|id| releases.remove(*id).unwrap_or_default()).collect())
    }
}
