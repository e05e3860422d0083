//! The forms in which a template may write a value.

use std::collections::BTreeSet;

use base64::Engine;

use super::appearance::is_distinctive;
use super::needles::Needles;
use crate::release::base64;
use crate::values::{Value, with_exponent};

/// A shorter stretch of base64, or a shorter line, may well be part of something else.
const SHORTEST_PIECE: usize = 8;

/// Even as a word of its own, anything shorter stands in a text by chance.
const SHORTEST_WORD: usize = 3;

/// The spellings of some values, to look for in texts.
#[derive(Default)]
pub struct Spellings {
    /// Those of the values that would not stand in a text by chance.
    pub distinctive: Needles,
    /// Those of the others, and single lines, which count only as words of their own.
    pub short: Needles,
}

impl Spellings {
    /// Also returns those of `text`.
    pub fn add(&mut self, text: &str) -> BTreeSet<String> {
        let spellings = spellings(text);
        // A template may indent a text of several lines.
        let lines = text.lines().map(str::trim).filter(|_| text.contains('\n'));
        self.short.extend(lines.filter(|line| is_distinctive(line)).map(str::to_owned));
        if is_distinctive(text) {
            self.distinctive.extend(spellings.iter().cloned());
        } else if text.len() >= SHORTEST_WORD {
            self.short.extend(spellings.iter().cloned());
        }
        spellings
    }
}

/// `text` as it is and after `trim`, `b64dec`, `b64enc`, `quote`, `toJson`, `toYaml`, `urlquery` or
/// `indent`.
pub fn spellings(text: &str) -> BTreeSet<String> {
    let decoded = base64().decode(text).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let decoded = decoded
        .as_deref()
        .map(str::trim)
        .filter(|decoded| !decoded.contains(|c: char| c.is_control() && c != '\n'));
    let others = [Some(text.trim()), decoded]
        .into_iter()
        .flatten()
        .filter(|other| *other != text && is_distinctive(other));

    let mut spellings = BTreeSet::new();
    for text in others.chain([text]) {
        spellings.extend(escapings(text));
        spellings.extend(within_base64(text).chain([base64().encode(text)]));
        if text.contains('\n') {
            spellings.extend(
                text.lines().map(str::trim).filter(|line| is_opaque(line)).map(str::to_owned),
            );
        }
    }
    spellings
}

/// Those spellings of `text` that can still be read, with that of a number that came from a file.
pub fn escapings(text: &str) -> BTreeSet<String> {
    let mut escapings = BTreeSet::from([text.to_owned()]);
    escapings.extend(text.parse::<u64>().ok().and_then(|number| with_exponent(number as f64)));
    if !text.bytes().all(is_unreserved) {
        let json = Value::from(text).to_string();
        let quoted = &json[1..json.len() - 1];
        let as_go = quoted.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026");
        escapings.extend([quoted.into(), as_go, text.replace('\'', "''")]);
        escapings.extend((!text.contains('\n')).then(|| query_escaped(text)));
    }
    escapings
}

/// What the base64 of a longer text holds wherever `text` stands in it: one of three stretches, by
/// its offset.
fn within_base64(text: &str) -> impl Iterator<Item = String> {
    let whole_groups = (0..3).filter_map(|skipped| text.as_bytes().get(skipped..)).map(|rest| {
        let mut encoded = base64().encode(rest);
        // The characters after these also depend on what follows.
        encoded.truncate(rest.len() * 4 / 3);
        encoded
    });
    whole_groups.filter(|encoded| encoded.len() >= SHORTEST_PIECE)
}

/// A line of a key, as against a line of a settings file, which other files may have too.
fn is_opaque(line: &str) -> bool {
    line.len() >= SHORTEST_PIECE
        && !line.contains([' ', ':'])
        && line.contains(|c: char| c.is_ascii_digit())
}

fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte)
}

fn query_escaped(text: &str) -> String {
    text.bytes().fold(String::with_capacity(text.len()), |mut escaped, byte| {
        match byte {
            b' ' => escaped.push('+'),
            _ if is_unreserved(byte) => escaped.push(byte.into()),
            _ => escaped += &format!("%{byte:02X}"),
        }
        escaped
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn is_found(value: &str, rendered: &str) -> bool {
        spellings(value).iter().any(|spelling| rendered.contains(spelling))
    }

    #[rstest]
    #[case("hunter-2\n", "is hunter-2.")]
    #[case("aHVudGVyLTI=", "is hunter-2.")]
    #[case("a&b \"c\"", r#"["a\u0026b \"c\""]"#)]
    #[case("a&b \"c\"", "?p=a%26b+%22c%22")]
    #[case("482917365012", "pin 4.82917365012e+11")]
    #[case("it's: mine", "'it''s: mine'")]
    #[case("MHcCAQEE1\nAwEHoUQD2\n", "  MHcCAQEE1\n  AwEHoUQD2")]
    fn a_value_is_found_as_a_template_writes_it(#[case] value: &str, #[case] rendered: &str) {
        assert!(is_found(value, rendered));
    }

    #[rstest]
    fn a_value_is_found_at_any_offset_in_base64(#[values("", "a:", "ab:", "abc:")] before: &str) {
        assert!(is_found("hunter-2", &base64().encode(format!("{before}hunter-2@db"))));
    }

    #[test]
    fn the_lines_of_a_settings_file_are_not_looked_for_one_by_one() {
        assert!(!is_found(
            "apiVersion: v1\ndatasources:\n",
            "kind: ConfigMap\napiVersion: v1\n  datasources:"
        ));
    }
}
