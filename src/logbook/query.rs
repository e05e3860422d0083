//! Any other question, in SQL.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Logbook, LogbookError, Question, Result, Rows};

/// One `SELECT` on the views, within limits of time and size.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Query {
    pub sql: String,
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
        answer.map_err(|error| LogbookError::Invalid(error.to_string()))
    }
}
