//! How far a value in free text reaches. In doubt it reaches further.

use std::ops::Range;

use super::appearance::pattern;

/// What may come before a value: spaces, and a quote with the prefix that a language gives it.
const LEAD: &str =
    r#"^(?:[ \t]|\\\r?\n)*(?:(?:[NEbr]|<<|\( *)?("{3}|'{3}|\\?["'])|(<!\[CDATA\[))?"#;

/// Where a value ends that has no quotes of its own.
#[derive(Clone, Copy)]
pub enum End {
    Word,
    Line,
    Element,
    /// At the next `name=` after this separator.
    Field(char),
    /// With the quotes that hold the name too.
    Quote(char),
}

/// The value that begins at `start` or after some spaces, without its quotes.
pub fn value_at(text: &str, start: usize, end: End) -> Range<usize> {
    let Some(lead) = pattern!("{LEAD}").captures(&text[start..]) else { return start..start };
    let start = start + lead.get_match().end();
    let rest = &text[start..];
    let up_to = |end: Option<usize>| end.unwrap_or(rest.len());
    let first = |pattern: &regex::Regex| up_to(pattern.find(rest).map(|found| found.start()));

    let length = match (lead.get(1), end) {
        // Any of a call's arguments may be the password.
        (Some(quote), _) if text[..start - quote.len()].ends_with('(') => {
            first(pattern!(r#"["'] *\)|\n"#))
        }
        (Some(quote), _) => up_to(closing_quote(rest, quote.as_str())),
        _ if lead.get(2).is_some() => up_to(rest.find("]]>")),
        (_, End::Element) => first(pattern!("</|<[A-Za-z][^<>]{{0,80}}>")),
        // A map or a list, whose entries have names of their own.
        _ if pattern!(r#"^[{{\[](?:[\s\\"'\]}}]|\{{\s*"|\w+: |$)"#).is_match(rest) => 0,
        _ if pattern!(r"^[|>][-+]?\r?\n").is_match(rest) => return block_scalar(text, start),
        (_, End::Word) if rest.starts_with("{{") => up_to(rest.find("}}").map(|at| at + 2)),
        (_, End::Word) => first(pattern!(r#"["']?(?:\s|$)"#)),
        (_, End::Line) => up_to(rest.find(['\r', '\n'])),
        (_, End::Quote(quote)) => up_to(closing_quote(rest, quote.encode_utf8(&mut [0; 4]))),
        (_, End::Field(';')) => {
            first(pattern!(r#"; ?[A-Za-z][A-Za-z ]{{2,30}}=|;?"?(?:[\r\n]|$)"#))
        }
        (_, End::Field('&')) => first(pattern!(r#"&[a-z][\w.-]{{2,30}}=|["']?(?:\s|$)"#)),
        (_, End::Field(_)) => first(pattern!(r#",[a-z][\w.-]{{1,30}}=|["']?(?:\s|$)"#)),
    };
    trimmed(text, start..start + length)
}

/// A quote in the middle of a word is part of the password.
fn closing_quote(text: &str, quote: &str) -> Option<usize> {
    let closes = |&at: &usize| {
        let goes_on = |c: char| !c.is_whitespace() && !",;:.)]}>/\\\"".contains(c);
        !text[..at].ends_with('\\') && !text[at + quote.len()..].starts_with(goes_on)
    };
    text.match_indices(quote).map(|(at, _)| at).find(closes)
}

/// The lines after the one at `header` that are indented as deep as the first of them.
fn block_scalar(text: &str, header: usize) -> Range<usize> {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let start = header + text[header..].find('\n').map_or(0, |at| at + 1);
    let lines = text[start..].split_inclusive('\n');
    let depth = lines.clone().find(|line| !line.trim().is_empty()).map_or(0, indentation).max(1);
    let inside = lines.take_while(|line| line.trim().is_empty() || indentation(line) >= depth);
    trimmed(text, start..start + inside.map(str::len).sum::<usize>())
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[range].trim().len()
}
