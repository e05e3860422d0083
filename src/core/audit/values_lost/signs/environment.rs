//! The sign that the values are another environment's. The sentences quote only its name, or a word
//! of the namespace or the release's name.

use std::cell::LazyCell;

use super::Strength;
use crate::audit::environments::{Words, is_environment, own_words, words_in};
use crate::audit::values_lost::evidence::Evidence;
use crate::audit::{FindingKey, Revision};
use crate::values::{Path, Value};

/// The words that one text lost, and those that it gained.
struct Exchange<'a> {
    path: &'a Path,
    lost: Words,
    gained: Words,
    is_one_word: bool,
}

impl<'a> Exchange<'a> {
    fn new(path: &'a Path, before: &Value, after: &Value) -> Self {
        let (before, after) = (words_in(before), words_in(after));
        let is_one_word = after.len() == 1;
        Self { path, lost: &before - &after, gained: &after - &before, is_one_word }
    }

    /// A profile that becomes `production` says how a program logs, and not where it runs.
    fn is_production_profile(&self) -> bool {
        self.is_one_word && self.gained.contains("prod")
    }
}

/// Whether the new value names an environment that is not the release's own.
pub fn brings_foreign_name(key: &FindingKey, now: &Revision) -> bool {
    let own = own_words(now);
    let gained = Exchange::new(&key.path, &key.before, &key.after).gained;
    gained.iter().any(|word| is_environment(word) && !own.contains(word))
}

pub fn other(evidence: &Evidence) -> Strength {
    let Evidence { now, edits, .. } = evidence;
    let own = own_words(now);
    let exchanges: Vec<_> =
        edits.iter().map(|edit| Exchange::new(&edit.path, &edit.before, &edit.after)).collect();
    // Whoever corrects a copied file changes texts the other way.
    if exchanges.iter().any(|text| !text.gained.is_disjoint(&own)) {
        return None;
    }
    if let Some(sentence) = names_another(evidence, &exchanges, &own) {
        return Some((3, sentence));
    }

    let left = LazyCell::new(|| -> Words {
        now.overrides.iter().filter_map(|path| now.computed(path)).flat_map(words_in).collect()
    });
    let gone = |names: &Words| {
        let texts = exchanges.iter().filter(|text| !text.is_production_profile());
        let mut lost = texts.flat_map(|text| text.lost.intersection(names));
        lost.find(|word| word.len() >= 3 && !left.contains(*word)).cloned()
    };
    if let Some(word) = gone(&own).filter(|_| !evidence.is_one_decision) {
        return Some((2, format!("No override says `{word}` any more, as the namespace does.")));
    }
    let word = gone(&words_in(&format!("{} {}", now.record.namespace, now.record.name).into()))?;
    Some((1, format!("No override says `{word}` any more, as the release's address does.")))
}

/// Another name took the place of the release's own or, where the namespace tells nothing, came
/// into several texts at once.
fn names_another(evidence: &Evidence, exchanges: &[Exchange], own: &Words) -> Option<String> {
    let is_elsewhere = own.iter().any(|word| is_environment(word) && word != "prod");
    let foreign = |text: &Exchange| {
        let is_foreign = |word: &&String| match word.as_str() {
            // A change to `prod` may be a promotion, as of a payment gateway that leaves its
            // sandbox.
            "prod" => {
                (is_elsewhere && !text.is_production_profile()) || evidence.changed.len() >= 4
            }
            // Environments other than production often share their services.
            word => is_environment(word) && (!is_elsewhere || !text.lost.is_disjoint(own)),
        };
        text.gained.iter().find(is_foreign).cloned()
    };
    let with_foreign = exchanges.iter().filter_map(foreign).count();
    let is_among_others = exchanges.len() + evidence.losses.added.len() >= 2;
    exchanges.iter().find_map(|text| {
        let Exchange { path, lost, gained, .. } = text;
        let was_own = lost.intersection(own).next();
        let Some(to) = foreign(text) else {
            let is_exchanged = lost.len() == 1 && gained.len() == 1 && !gained.contains("prod");
            let from = was_own.filter(|_| is_exchanged)?;
            return Some(format!("{path} said `{from}`, as the namespace does, and no longer."));
        };
        let from = was_own.or(lost.iter().find(|word| is_among_others && is_environment(word)));
        match from {
            Some(from) => Some(format!("{path} names `{to}` in place of `{from}`.")),
            None => (with_foreign >= 2).then(|| format!("{path} and others now name `{to}`.")),
        }
    })
}
