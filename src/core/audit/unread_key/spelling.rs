//! Finding the known key that a written one resembles.

use strsim::osa_distance;

/// The limit for one revision. Beyond it, unknown keys get no suggestions.
const MOST_COMPARISONS: usize = 100_000;
const LONGEST_KEY: usize = 64;

pub struct Speller {
    comparisons_left: usize,
}

impl Speller {
    pub fn new() -> Self {
        Self { comparisons_left: MOST_COMPARISONS }
    }

    /// As many of these `comparisons` as the limit still allows.
    pub fn spend(&mut self, comparisons: usize) -> usize {
        let allowed = comparisons.min(self.comparisons_left);
        self.comparisons_left -= allowed;
        allowed
    }

    /// As many of `names` as the limit still allows.
    pub fn afford<'a>(
        &mut self,
        names: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = &'a str> {
        let affordable = names.take(self.comparisons_left).inspect(|_| self.comparisons_left -= 1);
        affordable.filter(|name| name.len() <= LONGEST_KEY)
    }

    /// The nearest name: the same but for case and separators, or for a letter or, in a long key,
    /// two.
    pub fn misspelling<'a>(
        &mut self,
        key: &str,
        names: impl Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let (key, allowed) = (plain(key), if key.len() < 10 { 1 } else { 2 });
        let similar_length = self.afford(names).filter(|name| name.len().abs_diff(key.len()) <= 4);
        let (length, letters) = (key.chars().count(), letters_in(&key));
        let distances = similar_length.filter_map(|name| {
            // The distance is slow to work out. Each slip adds one letter at most, and takes one.
            if name.is_ascii() && (letters ^ letters_in(name)).count_ones() as usize > 2 * allowed {
                return None;
            }
            let other = plain(name);
            let may_be_near = other.chars().count().abs_diff(length) <= allowed;
            may_be_near.then(|| (osa_distance(&key, &other), name))
        });
        distances.filter(|(distance, _)| *distance <= allowed).min().map(|(_, name)| name)
    }

    /// The shortest name that is `key` and one more word: `replicaCount` for `replica` or
    /// `replicas`.
    pub fn abbreviation<'a>(
        &mut self,
        key: &str,
        names: impl Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let stem = Some(key.trim_end_matches('s')).filter(|stem| stem.len() >= 4)?;
        let is_one_word = |rest: &str| {
            rest.starts_with(char::is_uppercase) && rest.matches(char::is_uppercase).count() == 1
        };
        self.afford(names)
            .filter(|name| name.strip_prefix(stem).is_some_and(is_one_word))
            .min_by_key(|name| name.len())
    }

    /// A name so near that `key` can hardly be meant as another.
    pub fn typo<'a>(&mut self, key: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        self.afford(names).find(|name| is_typo(key, name))
    }
}

fn is_typo(key: &str, name: &str) -> bool {
    if key.len().abs_diff(name.len()) > 1 || key.len().max(name.len()) < 5 {
        return false;
    }
    // Charts do have `port` beside `ports`, `http` beside `http2`, and `zoneA` beside `zoneB`.
    let stem = |text: &str| text.strip_suffix('s').unwrap_or(text).replace(char::is_numeric, "");
    let is_series = [key, name].iter().all(|text| {
        text.ends_with(char::is_uppercase) || text.rfind(['-', '_']) == Some(text.len() - 2)
    });
    key.eq_ignore_ascii_case(name)
        || (osa_distance(key, name) == 1 && stem(key) != stem(name) && !is_series)
}

/// A bit for each letter of the English alphabet that `text` has.
fn letters_in(text: &str) -> u32 {
    let letters = text.bytes().filter(u8::is_ascii_alphabetic);
    letters.fold(0, |bits, letter| bits | 1 << (letter.to_ascii_lowercase() - b'a'))
}

fn plain(key: &str) -> String {
    key.to_lowercase().replace(['-', '_'], "")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("replicaCuont", "replicaCount", true)]
    #[case("replicacount", "replicaCount", true)]
    #[case("enable", "enabled", true)]
    #[case("ports", "port", false)]
    #[case("http2", "http", false)]
    #[case("zoneA", "zoneB", false)]
    #[case("zone-a", "zone-b", false)]
    #[case("post", "host", false)]
    #[case("minReplicas", "maxReplicas", false)]
    fn a_slip_is_one_letter_that_makes_no_other_key(
        #[case] key: &str,
        #[case] name: &str,
        #[case] expected: bool,
    ) {
        assert_eq!(is_typo(key, name), expected);
    }
}
