//! Which environment a text speaks of: by the usual names, and by the words of the namespace.

use std::collections::BTreeSet;

use super::Revision;
use crate::release::Record;
use crate::values::{Value, scalars};

/// Each environment with the other spellings of its name.
const ENVIRONMENTS: &[(&str, &[&str])] = &[
    ("prod", &["production", "prd"]),
    ("preprod", &[]),
    ("staging", &["stage", "stg"]),
    ("dev", &["development"]),
    ("test", &["testing"]),
    ("int", &["integration"]),
    ("qa", &[]),
    ("uat", &[]),
    ("sandbox", &[]),
];

pub type Words = BTreeSet<String>;

/// In lower case, and each environment in one spelling.
fn words_of(text: &str) -> impl Iterator<Item = String> {
    // As in `/dev/stdout`.
    let text = text.strip_prefix("/dev/").unwrap_or(text);
    let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_ascii_lowercase).map(|word| {
        let environment =
            ENVIRONMENTS.iter().find(|(_, spellings)| spellings.contains(&word.as_str()));
        environment.map_or(word, |(name, _)| (*name).to_owned())
    })
}

pub fn words_in(value: &Value) -> Words {
    scalars(value).filter_map(Value::as_str).flat_map(words_of).collect()
}

pub fn is_environment(word: &str) -> bool {
    ENVIRONMENTS.iter().any(|(name, _)| *name == word)
}

/// What the namespace says about where the release runs: `euprod` is also `prod`.
///
/// Other words than an environment's name count only after the release's own, as in `api-paris`.
/// Elsewhere they are more likely those of a team or a product.
pub fn own_words(revision: &Revision) -> Words {
    let Record { namespace, name, .. } = &revision.record;
    let suffix = namespace
        .strip_prefix(name.as_str())
        .and_then(|rest| rest.strip_prefix('-'))
        .unwrap_or_default();
    let mut own: Words = words_of(suffix).filter(|word| word.len() >= 3).collect();
    own.extend(words_of(namespace).filter(|word| is_environment(word)));
    let is_ending = |name: &str| {
        own.iter().any(|word| {
            !is_environment(word) && word.len() >= name.len() + 2 && word.ends_with(name)
        })
    };
    let endings: Vec<_> = ENVIRONMENTS
        .iter()
        .filter(|(name, _)| is_ending(name))
        .map(|(name, _)| name.to_string())
        .collect();
    own.extend(endings);
    own
}

pub fn environments_in(value: &Value) -> Words {
    words_in(value).into_iter().filter(|word| is_environment(word)).collect()
}
