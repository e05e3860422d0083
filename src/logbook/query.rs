//! Any other question, in SQL.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Logbook, LogbookError, Question, Result};
use crate::store::Table;
use crate::values::Value;

/// One `SELECT` on the views, within limits of time and size.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Query {
    pub sql: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Rows {
    /// No two are the same: a repeated name gets a suffix such as `:2`.
    pub columns: Vec<String>,
    /// Numbers, strings and nulls. A blob is written in hex.
    pub rows: Vec<Vec<Value>>,
}

impl Question for Query {
    type Answer = Rows;

    async fn answer(&self, logbook: &Logbook) -> Result<Rows> {
        if !logbook.reader.sees_all() {
            return Err(LogbookError::Forbidden("SQL needs the right to see every namespace"));
        }
        let answer = match logbook.reader.archive() {
            Some(archive) => archive.query(&self.sql).await,
            None => logbook.store()?.query(&self.sql).await,
        };
        match answer {
            Ok(Table { columns, rows }) => Ok(Rows { columns, rows }),
            Err(error) => Err(LogbookError::Invalid(error.to_string())),
        }
    }
}
