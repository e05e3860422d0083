//! Any other question, in SQL.

use serde::{Deserialize, Serialize};

use super::{Logbook, LogbookError, Question, Result, Rows};

/// One `SELECT` on the views, within limits of time and size.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct Query {
    pub sql: String,
}

impl Question for Query {
    type Answer = Rows;

    async fn answer(&self, logbook: &Logbook) -> Result<Rows> {
        logbook
            .store
            .query(&self.sql)
            .await
            .map_err(|error| LogbookError::Invalid(error.to_string()))
    }
}
