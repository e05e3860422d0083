//! What the manifest shows of a supplied key. For templates that are not stored, that is the only
//! evidence.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;

use crate::audit::Revision;
use crate::text::stands_alone;
use crate::values::Value;

/// The limit for one revision. Beyond it, everything counts as rendered.
const MOST_SEARCHES: usize = 256;
/// How many texts of one key are searched for.
const MOST_TEXTS: usize = 8;
/// A shorter text could occur in any manifest by chance.
const SHORTEST_TEXT: usize = 4;

/// Whether the texts in a value got into the manifest.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Present,
    Absent,
    /// It holds no text that could be recognised.
    Unknown,
}

pub struct RenderedTexts<'a> {
    now: &'a Revision,
    searches: Cell<usize>,
    subcharts: OnceCell<HashSet<&'a str>>,
    default_texts: OnceCell<HashSet<&'a str>>,
}

impl<'a> RenderedTexts<'a> {
    pub fn new(now: &'a Revision) -> Self {
        Self {
            now,
            searches: Cell::new(0),
            subcharts: OnceCell::new(),
            default_texts: OnceCell::new(),
        }
    }

    pub fn may_contain(&self, word: &str) -> bool {
        self.searches.set(self.searches.get() + 1);
        if self.searches.get() > MOST_SEARCHES {
            return true;
        }
        let is_in = |text: &str| {
            text.match_indices(word).any(|(at, _)| stands_alone(text, &(at..at + word.len())))
        };
        self.manifests().chain(self.now.record.secret_contents()).any(is_in)
    }

    pub fn presence(&self, value: &Value) -> Presence {
        // A word that the defaults hold too, such as `ClusterIP`, may have come from there.
        let defaults = self
            .default_texts
            .get_or_init(|| self.now.defaults().values().flat_map(texts).collect());
        let mut texts = texts(value);
        texts.retain(|text| is_recognisable(text) && !defaults.contains(text));
        texts.truncate(MOST_TEXTS);
        let present = texts.iter().filter(|text| self.may_contain(text)).count();
        match texts.len() {
            0 => Presence::Unknown,
            all if present * 2 >= all => Presence::Present,
            _ => Presence::Absent,
        }
    }

    /// Whether a subchart of this name rendered a resource.
    pub fn has_subchart(&self, name: &str) -> bool {
        let subcharts = || {
            let sources = self.manifests().flat_map(|text| {
                memchr::memmem::find_iter(text.as_bytes(), "# Source: ")
                    .filter_map(move |at| text[at..].lines().next())
            });
            sources
                .filter_map(|source| {
                    source.split_once('/')?.1.strip_prefix("charts/")?.split('/').next()
                })
                .collect()
        };
        self.subcharts.get_or_init(subcharts).contains(name)
    }

    fn manifests(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.now.record.manifests().map(|manifest| manifest.text())
    }
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(list) => list.iter().flat_map(texts).collect(),
        Value::Object(map) => map.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// Whether a template would print it as it is, rather than fold, escape or expand it.
fn is_recognisable(text: &str) -> bool {
    text.len() >= SHORTEST_TEXT
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@=".contains(c))
}
