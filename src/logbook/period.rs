//! The period of a question, as it was typed.

use super::{LogbookError, Result};
use crate::store::Period;
use crate::text::count;
use crate::time::Typed;

/// Each end is the instant at which the typed time starts.
pub fn between(since: Option<Typed>, until: Option<Typed>) -> Result<Period> {
    let [since, until] = [since, until].map(|time| time.map(Typed::start));
    if since.zip(until).is_some_and(|(since, until)| since > until) {
        let advice = "the period ends before it begins: swap `since` and `until`";
        return Err(LogbookError::Invalid(advice.into()));
    }
    Ok(Period { since, until })
}

/// The rest of the day, minute or second that `until` names, which the period leaves out.
pub fn rest_of(until: Option<Typed>) -> Option<Period> {
    let until = until.filter(|until| until.end() > until.start())?;
    let since = until.start() + jiff::SignedDuration::from_nanos(1);
    Some(Period { since: Some(since), until: Some(until.end()) })
}

/// A note that `rest` has so many items, unless it has none.
pub fn left_out(rest: Period, items: usize, noun: &str) -> Option<String> {
    let end = rest.until.filter(|_| items > 0)?;
    Some(format!(
        "`until` means the start of the time that it names, which leaves out {}. To take in the rest, give {end}.",
        count(items, noun)
    ))
}
