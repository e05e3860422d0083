//! The latest revisions of many releases at once, with just enough to draw them.

use super::sql::json_text;
use super::{Release, Result, Store};
use crate::release::Status;

#[derive(sqlx::FromRow)]
pub struct Step {
    /// Which of the releases that were asked for.
    index: u32,
    #[sqlx(try_from = "String")]
    pub status: Status,
    pub overrides: u32,
    pub in_cluster: bool,
    /// Whether it has a critical finding, in whatever state.
    pub is_accident: bool,
}

impl Store {
    /// For each of `releases`, its last `length` revisions, oldest first.
    pub async fn trails(&self, releases: &[Release], length: u32) -> Result<Vec<Vec<Step>>> {
        let sql = "SELECT asked.key AS \"index\", r.shown_status AS status, r.overrides, r.deleted_at IS NULL AS in_cluster,
                          EXISTS (SELECT 1 FROM finding WHERE revision = r.pk AND severity = 'critical') AS is_accident
                   FROM json_each(?) asked CROSS JOIN revision r ON r.release = asked.value
                       AND r.position > (SELECT max(position) FROM revision WHERE release = asked.value) - ?
                   ORDER BY r.position";
        let keys: Vec<_> = releases.iter().map(|release| release.pk).collect();
        let steps: Vec<Step> = sqlx::query_as(sql)
            .bind(json_text(&keys))
            .bind(length)
            .fetch_all(&self.readers)
            .await?;
        let mut trails: Vec<_> = releases.iter().map(|_| Vec::new()).collect();
        for step in steps {
            trails[step.index as usize].push(step);
        }
        Ok(trails)
    }
}
