//! What the resources of a revision say about the values that went into them.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::appearance::pattern;
use super::needles::Needles;
use super::shapes;
use super::spelling::{decoded_words, escapings};
use crate::release::{Manifest, Record};
use crate::text::stands_alone;

/// A shorter value counts as rendered into a Secret only where it is a whole entry.
const SHORTEST_PART: usize = 6;
/// An entry of a Secret with so many values in it is a copy of whole sections. A URL or a login has
/// fewer.
const VALUES_OF_A_COPY: usize = 8;

/// Where a value turns up, the most telling last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// In a Secret's copy of whole sections, and in the clear in another resource.
    CopiedAndShown,
    /// Only in such a copy.
    Copied,
    /// In a Secret for its own sake.
    Secret,
}

fn documents(record: &Record) -> impl Iterator<Item = &str> {
    record.manifests().flat_map(Manifest::documents)
}

/// The texts that a template names as credentials, as in `{name: DB_PASSWORD, value: ...}`. What
/// `before` rendered too is passed over.
pub fn named_as_credentials<'a>(record: &'a Record, before: Option<&Record>) -> HashSet<&'a str> {
    let parts = |record| documents(record).chain(Record::secret_contents(record));
    let known: HashSet<_> =
        before.into_iter().flat_map(|it| documents(it).chain(it.secret_contents())).collect();
    let mut named = HashSet::new();
    for text in parts(record).filter(|text| !known.contains(text) && !Manifest::is_schema(text)) {
        for found in shapes::find_in_resource(text) {
            // A value without quotes is read to the end of its line.
            let value = &text[found.range];
            let first_word = value.split(' ').next().unwrap_or(value);
            named.extend([value, first_word.trim_end_matches([',', ';', '}', ']'])]);
            named.extend(value.split_once(':').map(|(_user, password)| password));
        }
    }
    named
}

/// The names of the Secrets that resources refer to, and of the entries that they take from them.
pub fn references(record: &Record) -> HashSet<&str> {
    let reference =
        pattern!(r"secretName:.*|secret(?:Key)?Ref:(?:\s+(?:name|key|optional):.*){{1,3}}");
    let references = documents(record).flat_map(|document| reference.find_iter(document));
    let lines = references.flat_map(|reference| reference.as_str().lines());
    lines
        .filter_map(|line| Some(line.split_once(':')?.1.trim().trim_matches(['"', '\''])))
        .collect()
}

/// The place of each of `texts` that is an entry of a Secret, or a word in one.
pub fn places<'a>(
    record: &Record,
    texts: impl Iterator<Item = &'a str>,
) -> HashMap<&'a str, Place> {
    let mut by_form = HashMap::<String, BTreeSet<&str>>::new();
    for text in texts {
        for form in escapings(telling_line(text)) {
            by_form.entry(form).or_default().insert(text);
        }
    }
    if by_form.is_empty() {
        return HashMap::new();
    }
    let needles = Needles::new(by_form.keys().filter(|form| form.len() >= SHORTEST_PART).cloned());
    let texts_in = |content: &str| -> BTreeSet<&'a str> {
        let words = needles.find(content).filter(|range| stands_alone(content, range));
        let forms: HashSet<_> = words.map(|range| &content[range]).chain([content]).collect();
        forms.into_iter().filter_map(|form| by_form.get(form)).flatten().copied().collect()
    };

    let mut places = HashMap::new();
    for content in record.secret_contents() {
        for content in decoded_words(content).chain([content.to_owned()]) {
            let held = texts_in(content.trim());
            let place = if held.len() >= VALUES_OF_A_COPY { Place::Copied } else { Place::Secret };
            for text in held {
                places.entry(text).and_modify(|known| *known = place.max(*known)).or_insert(place);
            }
        }
    }
    if places.values().any(|place| *place == Place::Copied) {
        let others = documents(record).filter(|document| !Manifest::may_hold_secret(document));
        for text in others.flat_map(texts_in) {
            if let Some(place @ Place::Copied) = places.get_mut(text) {
                *place = Place::CopiedAndShown;
            }
        }
    }
    places
}

/// The line that stands for a text of several, which a template may indent or pass through `tpl`.
fn telling_line(text: &str) -> &str {
    text.lines()
        .map(str::trim)
        .max_by_key(|line| (!line.is_empty() && !line.contains("{{"), line.len()))
        .unwrap_or(text)
}
