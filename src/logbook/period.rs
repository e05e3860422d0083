//! The period of a question, as it was typed.

use serde::{Deserialize, Serialize};

use super::{LogbookError, Result};
use crate::store::Period;
use crate::time::{Typed, in_utc};

#[derive(Clone, Copy, Default, Serialize, Deserialize, utoipa::ToSchema, clap::Args)]
pub struct TypedPeriod {
    /// From this time on
    #[schema(value_type = Option<String>, format = DateTime)]
    #[arg(long, value_name = "TIME")]
    pub since: Option<Typed>,
    /// Up to and including this day, minute or second
    #[schema(value_type = Option<String>, format = DateTime)]
    #[arg(long, value_name = "TIME")]
    pub until: Option<Typed>,
}

impl TypedPeriod {
    pub fn instant(time: jiff::Timestamp) -> Self {
        Self { since: Some(time.into()), until: Some(time.into()) }
    }

    pub(super) fn resolve(self) -> Result<Period> {
        let (since, until) = (self.since.map(Typed::start), self.until.map(Typed::end));
        if let Some((since, until)) = since.zip(until).filter(|(since, until)| since > until) {
            let [since, until] = [since, until].map(in_utc);
            return Err(LogbookError::Invalid(format!(
                "the period ends before it begins: it would run from {since} to {until}"
            )));
        }
        Ok(Period { since, until })
    }
}
