//! The period of a question, as it was typed.

use super::{LogbookError, Result};
use crate::store::Period;
use crate::time::{Typed, in_utc};

/// It includes all of the day, minute or second that each end names.
pub fn between(since: Option<Typed>, until: Option<Typed>) -> Result<Period> {
    let (since, until) = (since.map(Typed::start), until.map(Typed::end));
    if let Some((since, until)) = since.zip(until).filter(|(since, until)| since > until) {
        let [since, until] = [since, until].map(in_utc);
        return Err(LogbookError::Invalid(format!(
            "the period ends before it begins: it would run from {since} to {until}"
        )));
    }
    Ok(Period { since, until })
}
