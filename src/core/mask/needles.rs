//! Looking for many texts at once.
//!
//! A release's secrets are learned one by one, and many begin alike, as URLs and keys in PEM do. So
//! this is a sorted set, which can grow, rather than an automaton, which would be built again.

use std::cmp::min;
use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use foldhash::{HashMap, HashSet};

const LONG: usize = 256;

#[derive(Default)]
pub struct Needles {
    sorted: BTreeSet<Box<[u8]>>,
    heads: Heads,
    /// The first [`LONG`] bytes of those that have so many.
    long: HashSet<Box<[u8]>>,
}

impl Needles {
    pub fn new(needles: impl IntoIterator<Item = String>) -> Self {
        let mut all = Self::default();
        all.extend(needles);
        all
    }

    /// Each occurrence of a needle in `text`, in the order of their starts. They may overlap, but
    /// a long needle is not looked for where it would overlap itself: that takes quadratic time.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let text = text.as_bytes();
        let mut from = 0;
        let starts = std::iter::from_fn(move || {
            let start = from + self.heads.first_in(&text[from..])?;
            from = start + 1;
            Some(start)
        });
        // For each beginning of a long needle, how far the text has been compared with it.
        let mut compared = HashMap::<&[u8], usize>::default();
        starts.flat_map(move |start| {
            let mut rest = &text[start..];
            if let Some(beginning) = rest.get(..LONG).filter(|it| self.long.contains(*it)) {
                let until = compared.entry(beginning).or_default();
                if start + LONG < *until {
                    rest = beginning;
                } else {
                    *until = start + self.longest_shared(rest);
                }
            }
            self.prefixes_of(rest).map(move |length| start..start + length)
        })
    }

    /// The most bytes that any needle shares with the beginning of `text`.
    fn longest_shared(&self, text: &[u8]) -> usize {
        let before = self.sorted.range::<[u8], _>((Bound::Unbounded, Bound::Included(text)));
        let after = self.sorted.range::<[u8], _>((Bound::Excluded(text), Bound::Unbounded));
        let neighbours = before.rev().take(1).chain(after.take(1));
        neighbours.map(|needle| shared_length(needle, text)).max().unwrap_or(0)
    }

    /// The lengths of the needles that `text` begins with, the longest first.
    fn prefixes_of<'a>(&'a self, mut text: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        std::iter::from_fn(move || {
            loop {
                // Any needle that begins `text` also begins the last one that sorts no later.
                let up_to_text = (Bound::Unbounded, Bound::Included(text));
                let nearest = self.sorted.range::<[u8], _>(up_to_text).next_back()?;
                let shared = shared_length(nearest, text);
                if shared == nearest.len() {
                    text = &text[..shared - 1];
                    return Some(shared);
                }
                text = &text[..shared];
            }
        })
    }
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// An empty text is no needle, and is left out.
impl Extend<String> for Needles {
    fn extend<I: IntoIterator<Item = String>>(&mut self, needles: I) {
        for needle in needles.into_iter().filter(|needle| !needle.is_empty()) {
            let needle = needle.into_bytes().into_boxed_slice();
            if needle.len() < self.heads.length || self.sorted.len() >= self.heads.capacity() {
                let length = self.sorted.iter().map(|known| known.len()).fold(needle.len(), min);
                self.heads = Heads::new(length, self.sorted.len() + 1);
                self.sorted.iter().for_each(|known| self.heads.insert(known));
            }
            self.long.extend(needle.get(..LONG).map(Box::from));
            self.heads.insert(&needle);
            self.sorted.insert(needle);
        }
    }
}

/// A Bloom filter of the needles' first bytes, by which most places in a text are passed over at
/// once. It has a word of 64 bits for each needle.
#[derive(Default)]
struct Heads {
    /// How many bytes make a head. No needle is shorter.
    length: usize,
    /// A power of two in number.
    words: Vec<u64>,
}

impl Heads {
    const LONGEST: usize = size_of::<u64>();

    fn new(shortest_needle: usize, needles: usize) -> Self {
        let words = vec![0; needles.next_power_of_two().max(256)];
        Self { length: shortest_needle.min(Self::LONGEST), words }
    }

    fn capacity(&self) -> usize {
        self.words.len()
    }

    fn insert(&mut self, needle: &[u8]) {
        let (word, bit) = self.bit_for(needle[..self.length].iter().fold(0, shift_in));
        self.words[word] |= bit;
    }

    /// The first place in `text` where a needle may begin.
    fn first_in(&self, text: &[u8]) -> Option<usize> {
        let (first, rest) = text.split_at_checked(self.length.checked_sub(1)?)?;
        let mut last_bytes = first.iter().fold(0, shift_in);
        rest.iter().position(|byte| {
            last_bytes = shift_in(last_bytes, byte);
            let (word, bit) = self.bit_for(last_bytes);
            self.words[word] & bit != 0
        })
    }

    #[inline]
    fn bit_for(&self, last_bytes: u64) -> (usize, u64) {
        let head = last_bytes & (u64::MAX >> (8 * (Self::LONGEST - self.length)));
        // Fibonacci hashing, whose upper bits are the well-mixed ones.
        let hash = head.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let word = hash >> (u64::BITS - self.words.len().trailing_zeros());
        (word as usize, 1 << ((hash >> 32) % 64))
    }
}

fn shift_in(last_bytes: u64, byte: &u8) -> u64 {
    last_bytes << 8 | u64::from(*byte)
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn earlier_needles_are_still_found_as_more_and_shorter_ones_are_added() {
        let words: Vec<_> = (0..1000).rev().map(|number| format!("<{number}>")).collect();
        let text = words.concat();
        let needles = Needles::new(words.clone());
        assert_eq!(needles.find(&text).map(|range| &text[range]).collect::<Vec<_>>(), words);
    }

    #[test]
    fn a_long_needle_is_found_again_only_near_its_own_end() {
        let needles = Needles::new(["a".repeat(1000), "b".repeat(300)]);
        let text = "a".repeat(2000) + &"b".repeat(300);
        assert_eq!(needles.find(&text).collect::<Vec<_>>(), [0..1000, 744..1744, 2000..2300]);
    }

    proptest! {
        #[test]
        fn it_finds_what_trying_each_needle_at_each_place_finds(
            needles in btree_set("[abé]{0,7}", 0..20),
            text in "[abé]{0,40}",
        ) {
            let mut expected = Vec::new();
            for (start, _) in text.char_indices() {
                let longest_first = needles.iter().rev().filter(|needle| !needle.is_empty());
                let here = longest_first.filter(|needle| text[start..].starts_with(*needle));
                expected.extend(here.map(|needle| start..start + needle.len()));
            }
            prop_assert_eq!(Needles::new(needles).find(&text).collect::<Vec<_>>(), expected);
        }
    }
}
