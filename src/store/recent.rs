//! The latest revisions of many releases at once, with just enough to draw them.

use super::sql::json_text;
use super::{Result, Store};
use crate::release::Status;

#[derive(sqlx::FromRow)]
pub struct Recent {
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
    /// For the release of each revision in `ids`, its last `length` revisions, oldest first.
    pub async fn recent(&self, ids: &[&str], length: u32) -> Result<Vec<Vec<Recent>>> {
        let sql = r#"
            SELECT asked.key AS "index", r.shown_status AS status, r.overrides,
                   r.deleted_at IS NULL AS in_cluster,
                   EXISTS (SELECT 1 FROM finding WHERE revision = r.pk AND severity = 'critical')
                       AS is_accident
            FROM json_each(?) asked CROSS JOIN revision named ON named.id = asked.value
            CROSS JOIN revision r ON r.release = named.release
                AND r.position > (SELECT max(position) FROM revision WHERE release = named.release) - ?
            ORDER BY r.position"#;
        let query = sqlx::query_as(sql).bind(json_text(&ids)).bind(length);
        let rows: Vec<Recent> = query.fetch_all(&self.readers).await?;
        let mut releases: Vec<_> = ids.iter().map(|_| Vec::new()).collect();
        for row in rows {
            releases[row.index as usize].push(row);
        }
        Ok(releases)
    }
}
