//! The period of a question, as it was typed.

use super::{LogbookError, Result};
use crate::store::Period;
use crate::time::Typed;

/// It includes all of the day, minute or second that each end names.
pub fn between(since: Option<Typed>, until: Option<Typed>) -> Result<Period> {
    let (since, until) = (since.map(Typed::start), until.map(Typed::end));
    if since.zip(until).is_some_and(|(since, until)| since > until) {
        let advice = "the period ends before it begins: swap `since` and `until`";
        return Err(LogbookError::Invalid(advice.into()));
    }
    Ok(Period { since, until })
}
