//! What Helm and the API server quote when they refuse something. It may be any piece of a value.

use std::ops::Range;

use foldhash::HashSet;

use super::appearance::pattern;

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[[:alnum:]]{{3,}}").find_iter(text).map(|word| word.as_str())
}

/// Where `message` quotes one of the `hidden` words, or a stretch of JSON that may cut one in two.
pub fn quoted_parts(message: &str, hidden: &HashSet<String>) -> Vec<Range<usize>> {
    if hidden.is_empty() {
        return Vec::new();
    }
    let quotes = pattern!(r#"(?s)"(?:\\.|[^"\\])*"|`[^`]*`|'[^']*'|\{{.*\}}|map\[.*\]"#);
    let quoted = quotes.find_iter(message).flat_map(|quote| words(quote.as_str()));
    let place = |word: &str| {
        let start = word.as_ptr().addr() - message.as_ptr().addr();
        start..start + word.len()
    };
    let stretches = pattern!(r"(?s)\.\.\.\|.*\|\.\.\.").find_iter(message).map(|it| it.range());
    quoted.filter(|word| hidden.contains(*word)).map(place).chain(stretches).collect()
}
