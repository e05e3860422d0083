//! Signs that the values are another environment's.
//!
//! An environment shows in texts by its usual names, and by the words of the namespace. The sentences quote only those.

use std::collections::BTreeSet;

use crate::audit::values_lost::evidence::Evidence;
use crate::audit::{Key, Revision};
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

type Words = BTreeSet<String>;

/// In lower case, and each environment in one spelling.
fn words_of(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_ascii_lowercase).map(|word| {
        let environment = ENVIRONMENTS.iter().find(|(_, spellings)| spellings.contains(&word.as_str()));
        environment.map_or(word, |(name, _)| (*name).to_owned())
    })
}

fn words_in(value: &Value) -> Words {
    scalars(value).filter_map(Value::as_str).flat_map(words_of).collect()
}

fn is_environment(word: &str) -> bool {
    ENVIRONMENTS.iter().any(|(name, _)| *name == word)
}

/// What the namespace says about where the release runs: `euprod` is also `prod`.
fn own_words(revision: &Revision) -> Words {
    let mut own: Words =
        words_of(&revision.record.namespace).filter(|word| word.len() >= 3 || is_environment(word)).collect();
    for word in words_of(&revision.record.name).filter(|word| !is_environment(word)) {
        own.remove(&word);
    }
    let is_ending = |name: &str| {
        own.iter().any(|word| !is_environment(word) && word.len() >= name.len() + 2 && word.ends_with(name))
    };
    let endings: Vec<_> =
        ENVIRONMENTS.iter().filter(|(name, _)| is_ending(name)).map(|(name, _)| name.to_string()).collect();
    own.extend(endings);
    own
}

fn overridden_words(revision: &Revision) -> Words {
    revision.overrides.iter().filter_map(|path| revision.computed(path)).flat_map(words_in).collect()
}

/// The words that a key's value lost, and those that it gained.
fn exchange(key: &Key) -> (Words, Words) {
    let (before, after) = (words_in(&key.before), words_in(&key.after));
    (&before - &after, &after - &before)
}

/// Whether the new value names an environment that is not the release's own.
pub fn brings_foreign_name(key: &Key, now: &Revision) -> bool {
    let own = own_words(now);
    exchange(key).1.iter().any(|word| is_environment(word) && !own.contains(word))
}

pub fn gone(evidence: &Evidence) -> Option<String> {
    if evidence.is_one_decision {
        return None;
    }
    let own = own_words(evidence.now);
    let lost = evidence.changed.iter().flat_map(|key| exchange(key).0);
    let mut lost = lost.filter(|word| own.contains(word)).peekable();
    let left = lost.peek().map(|_| overridden_words(evidence.now))?;
    let word = lost.find(|word| !left.contains(word))?;
    Some(format!("No override says `{word}` any more, as the namespace does."))
}

/// Whoever corrects a copied file changes texts the other way.
pub fn replaced(evidence: &Evidence) -> Option<String> {
    let own = own_words(evidence.now);
    let texts = evidence.changed.iter().filter(|key| !words_in(&key.after).is_empty());
    let exchanges: Vec<_> = texts.map(|key| (&key.path, exchange(key))).collect();
    if exchanges.iter().any(|(_, (_, gained))| !gained.is_disjoint(&own)) {
        return None;
    }
    exchanges.iter().find_map(|(path, (lost, _))| {
        let word = lost.intersection(&own).next()?;
        Some(format!("{path} said `{word}`, as the namespace does, and now says something else."))
    })
}

/// It needs nothing of the namespace, which often names a team and not an environment.
pub fn swapped(evidence: &Evidence) -> Option<String> {
    let own = own_words(evidence.now);
    let swap = |key: &&Key| {
        let (lost, gained) = exchange(key);
        let from = lost.into_iter().find(|word| is_environment(word))?;
        let to = gained.into_iter().find(|word| is_environment(word) && !own.contains(word))?;
        // A profile that changes from `development` to `production` has merely come of age.
        (to != "prod" || words_in(&key.after).len() > 1).then_some((key.path.clone(), from, to))
    };
    let mut swaps = evidence.changed.iter().filter_map(swap).peekable();
    let left = swaps.peek().map(|_| overridden_words(evidence.now))?;
    let (path, from, to) = swaps.find(|(_, from, _)| !left.contains(from))?;
    Some(format!("{path} names `{to}` in place of `{from}`, which no override names any more."))
}
