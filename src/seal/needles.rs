//! Looking for many texts at once.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// The automaton holds only this much of each needle, so that a certificate costs it no more than a
/// password.
const PREFIX: usize = 32;

pub struct Needles {
    needles: Vec<String>,
    prefixes: Option<AhoCorasick>,
}

impl Needles {
    pub fn new(needles: Vec<String>) -> Self {
        let prefixes = (!needles.is_empty()).then(|| {
            let prefixes =
                needles.iter().map(|needle| &needle.as_bytes()[..needle.len().min(PREFIX)]);
            let automaton = AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .build(prefixes);
            automaton.expect("a record's limits keep the automaton far below 2^31 states")
        });
        Self { needles, prefixes }
    }

    /// Each occurrence in `text`, with the position of its needle in the list.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, Range<usize>)> + 'a {
        self.prefixes
            .iter()
            .flat_map(move |prefixes| prefixes.find_overlapping_iter(text))
            .filter_map(move |found| {
                let (index, start) = (found.pattern().as_usize(), found.start());
                let needle = self.needles[index].as_bytes();
                text.as_bytes()[start..]
                    .starts_with(needle)
                    .then_some((index, start..start + needle.len()))
            })
    }
}
