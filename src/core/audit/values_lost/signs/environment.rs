//! Signs that the values are another environment's. The sentences quote only its name, or a word of
//! the namespace.

use crate::audit::environments::{Words, is_environment, own_words, words_in};
use crate::audit::values_lost::evidence::Evidence;
use crate::audit::{FindingKey, Revision};

fn overridden_words(revision: &Revision) -> Words {
    revision
        .overrides
        .iter()
        .filter_map(|path| revision.computed(path))
        .flat_map(words_in)
        .collect()
}

/// The words that a key's value lost, and those that it gained.
fn exchange(key: &FindingKey) -> (Words, Words) {
    let (before, after) = (words_in(&key.before), words_in(&key.after));
    (&before - &after, &after - &before)
}

/// Whether the new value names an environment that is not the release's own.
pub fn brings_foreign_name(key: &FindingKey, now: &Revision) -> bool {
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
    // One address that changes is a move. Another file changes more.
    if evidence.changed.len() + evidence.losses.added.len() < 2 {
        return None;
    }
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
    let swap = |key: &&FindingKey| {
        let (lost, gained) = exchange(key);
        let from = lost.into_iter().find(|word| is_environment(word))?;
        let to = gained.into_iter().find(|word| is_environment(word) && !own.contains(word))?;
        // A profile that changes from `development` to `production`, or a gateway that leaves its
        // sandbox, has come of age.
        let is_address_of_own = own.contains(&from) && words_in(&key.after).len() > 1;
        (to != "prod" || is_address_of_own || evidence.changed.len() >= 4).then_some((
            key.path.clone(),
            from,
            to,
        ))
    };
    let mut swaps = evidence.changed.iter().filter_map(swap).peekable();
    let left = swaps.peek().map(|_| overridden_words(evidence.now))?;
    let (path, from, to) = swaps.find(|(_, from, _)| !left.contains(from))?;
    Some(format!("{path} names `{to}` in place of `{from}`, which no override names any more."))
}
