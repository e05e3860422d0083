//! Which clusters mask with the same key.

use std::collections::HashMap;

use super::reader::Database;
use super::{Reader, Result};

impl Reader {
    /// For each cluster, a number that stands for its key. This is empty for a logbook, whose
    /// clusters all share one.
    pub async fn key_numbers(&self) -> Result<HashMap<String, usize>> {
        if matches!(self.database, Database::Sqlite { .. }) {
            return Ok(HashMap::new());
        }
        let sql = "SELECT cluster, dense_rank() OVER (ORDER BY key_check) FROM cluster";
        let rows: Vec<(String, i64)> = self.statement(sql).all().await?;
        Ok(rows.into_iter().map(|(cluster, number)| (cluster, number as usize)).collect())
    }
}
