//! Reading the policy's patterns. One that can match nothing is refused, since its rule would
//! silently never apply.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::values::{Glob, null_as_empty};

fn checked<E: Error>(
    pattern: String,
    fault: impl Fn(&str) -> Option<&'static str>,
) -> Result<Glob, E> {
    match fault(&pattern).or(pattern.is_empty().then_some("it is empty")) {
        Some(fault) => {
            Err(E::custom(format!("the pattern `{pattern}` can match nothing: {fault}")))
        }
        None => Ok(pattern.into()),
    }
}

pub fn cluster<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Glob>, D::Error> {
    Option::deserialize(deserializer)?.map(|pattern| checked(pattern, |_| None)).transpose()
}

/// Of a namespace or a release. Those have no capitals, so a pattern that kept them would match
/// nothing.
pub fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Glob>, D::Error> {
    let fault = |pattern: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-.*?".contains(c);
        (!pattern.chars().all(is_allowed)).then_some(
            "a name has only letters, digits, `-` and `.`, and the wildcards are `*` and `?`",
        )
    };
    Option::<String>::deserialize(deserializer)?
        .map(|pattern| checked(pattern.to_ascii_lowercase(), fault))
        .transpose()
}

/// Of any place in the values, the entries of lists included.
pub fn path_patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Glob>, D::Error> {
    null_as_empty(deserializer)?.into_iter().map(|pattern| checked(pattern, path_fault)).collect()
}

/// Of the keys of findings, which end at a list.
pub fn leaf_patterns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Glob>, D::Error> {
    let fault = |pattern: &str| {
        let has_index = without_escapes(pattern).contains('[');
        path_fault(pattern)
            .or(has_index.then_some("a list counts as one value here, so leave out the index"))
    };
    null_as_empty(deserializer)?.into_iter().map(|pattern| checked(pattern, fault)).collect()
}

fn path_fault(pattern: &str) -> Option<&'static str> {
    let plain = without_escapes(pattern);
    let is_index = |text: &str| {
        let digits = text.split_once(']').map(|(digits, _)| digits);
        digits.is_some_and(|digits| {
            !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit() || "*?".contains(c))
        })
    };
    if plain.split('.').any(str::is_empty) && !plain.is_empty() {
        Some("a path is written as for --set, with one dot between keys and none at either end")
    } else if plain.contains([',', '=']) {
        Some("it is one path, without a value; within a key, `,` and `=` take a backslash")
    } else if plain.contains('\\') {
        Some("a backslash stands only before `.`, `[`, `,`, `=` or another backslash")
    } else if !plain.split('[').skip(1).all(is_index) {
        Some("`[` begins the index of a list's entry")
    } else {
        (plain.trim() != plain).then_some("it begins or ends with a space")
    }
}

/// With a letter for each character that is escaped, as it would be within a key.
fn without_escapes(pattern: &str) -> String {
    [r"\\", r"\.", r"\[", r"\,", r"\="]
        .iter()
        .fold(pattern.to_owned(), |text, escape| text.replace(escape, "x"))
}
