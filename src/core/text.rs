//! Putting users' text into sentences, terminals and shell commands.

use std::borrow::Cow;
use std::ops::Range;

/// `1 value`, `2 values`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b and c`, or `a, b and 7 more` when there are more than `most`.
pub fn enumerate<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

/// How many of `items` come to at most `room` bytes. The first always counts.
pub fn fitting(items: &[String], room: usize) -> usize {
    let mut length = 0;
    let fits = |(position, item): &(usize, &String)| {
        length += item.len();
        *position == 0 || length <= room
    };
    items.iter().enumerate().take_while(fits).count()
}

/// Whether a terminal would obey `c` rather than show it. Bidirectional overrides reorder a line.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// `text` on one line, with everything that a terminal would obey spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let spell =
        |c: char| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect::<String>().into()
}

/// `text` as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(&printable(text)).expect("a printable text has no NUL").into()
}

/// Whether a piece of advice is a line for a shell. Any other ends as a sentence does.
pub fn is_command(advice: &str) -> bool {
    !advice.ends_with(['.', ':'])
}

/// Whether `range` is not just a part of a longer word or number.
pub fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    !text[..range.start].ends_with(char::is_alphanumeric)
        && !text[range.end..].starts_with(char::is_alphanumeric)
}

/// In lower case.
pub fn hex(bytes: &[u8]) -> String {
    hex::encode(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_ends_with_how_many_are_left() {
        assert_eq!(enumerate(["a"], 2), "a");
        assert_eq!(enumerate(["a", "b"], 2), "a and b");
        assert_eq!(enumerate(["a", "b", "c", "d"], 2), "a, b and 2 more");
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("å\u{1b}[2J\n\u{9b}\u{202e}"), r"å\u{1b}[2J\n\u{9b}\u{202e}");
    }

    #[test]
    fn a_name_stays_one_word_in_a_shell() {
        assert_eq!(shell_word("payments-api"), "payments-api");
        assert_eq!(shell_word("a'; $(b)"), r#""a'; "'$(b)'"#);
        assert_eq!(
            shell_word("arn:aws:eks:eu-west-1:1:cluster/a"),
            "arn:aws:eks:eu-west-1:1:cluster/a"
        );
        assert_eq!([shell_word(""), shell_word("a b")], ["''", "'a b'"]);
    }
}
