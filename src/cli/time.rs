//! Times as arguments.

use super::output;
use crate::time::{self, Reading, TimeError, Typed};

/// It says which day or year it took, where the text names none.
pub fn typed(text: &str) -> Result<Typed, TimeError> {
    let Reading { time, is_completed } = time::read(text)?;
    if is_completed {
        output::note(&format!("Taking '{text}' as {}.", time::in_utc(time.start())));
    }
    Ok(time)
}
