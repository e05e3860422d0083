//! The sensitive values of one release, gathered from all its revisions.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize, Serializer};

use super::appearance::{is_distinctive, is_setting};
use super::needles::Needles;
use super::shapes;
use super::spelling::{decoded_words, escapings, spellings};
use super::walk::{Exposure, Located, Location, rewrite};
use crate::policy::ReleasePolicy;
use crate::release::Record;
use crate::text::stands_alone;
use crate::values::{Path, Tree, Value};

/// Even as a word of its own, anything shorter stands in a text by chance.
const SHORTEST_WORD: usize = 3;
/// A shorter value counts as rendered into a Secret only where it is a whole entry.
const SHORTEST_PART: usize = 6;
/// So much of a spelling is enough to tell whether it stands somewhere.
const LONGEST_TOLD: usize = 4096;

/// Each recognised value, with the keys under which it was recognised.
type Labelled = BTreeMap<String, BTreeSet<String>>;

/// Only the values and their keys are stored. Their spellings are worked out as they are read.
#[derive(Default, Deserialize)]
#[serde(from = "Labelled")]
pub struct Secrets {
    labelled: Labelled,
    distinctive: Needles,
    short: Needles,
}

impl Secrets {
    /// Recognises the sensitive values of `record`, and returns the spellings of those that were
    /// not known in that place. Of a long spelling, that is only its beginning.
    pub fn learn(&mut self, record: &Record, policy: &ReleasePolicy) -> Vec<String> {
        self.learn_after(None, record, policy)
    }

    /// The same, for a record that follows one that was learned under this policy. What both share
    /// is passed over.
    pub fn learn_after(
        &mut self,
        before: Option<&Record>,
        record: &Record,
        policy: &ReleasePolicy,
    ) -> Vec<String> {
        let contents: Vec<_> = record.secret_contents().collect();
        // A value that has not changed may yet be rendered into a Secret for the first time.
        let renders_nothing_new = |before: &&Record| {
            contents.is_empty() || before.secret_contents().eq(contents.iter().copied())
        };
        let before = before.filter(renders_nothing_new);
        let (mut recognised, mut candidates) = (Vec::new(), Vec::new());
        let mut visit = |Located { location, text, exposure }: Located| {
            let entry = |text: &str| (text.to_owned(), location.label().to_owned());
            match exposure {
                Exposure::Sensitive => recognised.push(entry(text)),
                Exposure::Exempt => {}
                _ => recognised
                    .extend(shapes::find(text).into_iter().map(|range| entry(&text[range]))),
            }
            if exposure == Exposure::Open && !contents.is_empty() && !is_setting(text) {
                candidates.push(entry(text));
            }
            None
        };
        let supplied = unlike(&record.supplied, before.map(|before| &before.supplied));
        for (key, value) in
            supplied.chain(unlike(&record.chart.values, before.map(|before| &before.chart.values)))
        {
            rewrite(&Location::root().key(key, None), value, policy, &mut visit);
        }
        if !candidates.is_empty() {
            recognised.extend(rendered_into(&contents, candidates));
        }

        // Masking these wherever they occur would hide the name of every resource.
        let own_names = [&record.name, &record.namespace, &record.chart.metadata.name];
        let mut news = Labelled::new();
        for (text, label) in recognised {
            if !own_names.contains(&&text) && !self.has(&text, &label) {
                news.entry(text).or_default().insert(label);
            }
        }
        self.add(news)
    }

    pub fn absorb(&mut self, other: Self) {
        self.add(other.labelled);
    }

    /// Returns the beginnings of their spellings.
    fn add(&mut self, values: Labelled) -> Vec<String> {
        let beginning = |text: &String| text[..text.floor_char_boundary(LONGEST_TOLD)].to_owned();
        let mut beginnings = Vec::new();
        for (text, labels) in values {
            let spellings = spellings(&text);
            beginnings.extend(spellings.iter().map(beginning));
            if is_distinctive(&text) {
                self.distinctive.extend(spellings);
            } else if text.len() >= SHORTEST_WORD {
                self.short.extend(spellings);
            }
            self.labelled.entry(text).or_default().extend(labels);
        }
        beginnings
    }

    /// Whether `text` was recognised under this key.
    pub(super) fn has(&self, text: &str, label: &str) -> bool {
        self.labelled.get(text).is_some_and(|labels| labels.contains(label))
    }

    /// The spellings of the values that would not stand in a text by chance.
    pub(super) fn distinctive(&self) -> &Needles {
        &self.distinctive
    }

    /// The spellings of the others, which count only as words of their own.
    pub(super) fn short(&self) -> &Needles {
        &self.short
    }
}

impl From<Labelled> for Secrets {
    fn from(labelled: Labelled) -> Self {
        let mut secrets = Self::default();
        secrets.add(labelled);
        secrets
    }
}

impl Serialize for Secrets {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.labelled.serialize(serializer)
    }
}

fn unlike<'a>(
    tree: &'a Tree,
    before: Option<&'a Tree>,
) -> impl Iterator<Item = (&'a String, &'a Value)> {
    tree.iter()
        .filter(move |&(key, value)| before.and_then(|before| before.get(key)) != Some(value))
}

/// Whether `value`, which stands at `path`, is or holds a password, token or key.
///
/// Narrower than what is masked: it goes by the name and the shape alone.
pub fn holds_credential(path: &Path, value: &Value) -> bool {
    let mut is_credential = |scalar: Located| {
        (scalar.exposure == Exposure::Sensitive || !shapes::find(scalar.text).is_empty())
            .then(String::new)
    };
    rewrite(&Location::of(path), value, &ReleasePolicy::default(), &mut is_credential).is_some()
}

/// The candidates that are an entry of a Secret, or a word in one.
fn rendered_into(contents: &[&str], candidates: Vec<(String, String)>) -> Vec<(String, String)> {
    let forms: Vec<_> = candidates.iter().map(|(text, _)| escapings(telling_line(text))).collect();
    let parts = forms.iter().flatten().filter(|form| form.len() >= SHORTEST_PART);
    let needles = Needles::new(parts.cloned());
    let decoded: Vec<_> = contents.iter().flat_map(|content| decoded_words(content)).collect();

    let mut found = HashSet::new();
    for content in contents.iter().copied().chain(decoded.iter().map(String::as_str)) {
        let content = content.trim();
        let words = needles.find(content).filter(|range| stands_alone(content, range));
        found.extend(words.map(|range| &content[range]));
        found.insert(content);
    }
    let is_found = |forms: &BTreeSet<String>| forms.iter().any(|form| found.contains(&**form));
    let candidates = candidates.into_iter().zip(forms);
    candidates.filter(|(_, forms)| is_found(forms)).map(|(candidate, _)| candidate).collect()
}

/// The line that stands for a text of several, which a template may indent or pass through `tpl`.
fn telling_line(text: &str) -> &str {
    text.lines()
        .map(str::trim)
        .max_by_key(|line| (!line.is_empty() && !line.contains("{{"), line.len()))
        .unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::release::fixture::Fixture;

    #[test]
    fn an_unchanged_value_is_learned_once_a_secret_holds_it() {
        let [before, after] = ["other", "granted"].map(|entry| {
            let manifest = format!("kind: Secret\nstringData: {{a: {entry}}}");
            let revision = Fixture::new(1).supplied(json!({"motto": "granted"}));
            revision.with("/manifest", manifest).record()
        });
        let policy = ReleasePolicy::default();
        let mut secrets = Secrets::default();
        assert_eq!(secrets.learn(&before, &policy), [""; 0]);
        assert!(secrets.learn_after(Some(&before), &after, &policy).contains(&"granted".into()));
    }

    #[test]
    fn spellings_are_not_stored_and_are_found_after_reading() {
        let stored = r#"{"hunter-2":["password"]}"#;
        let secrets: Secrets = serde_json::from_str(stored).unwrap();
        assert!(secrets.distinctive().find("aHVudGVyLTI=").any(|range| range.len() == 12));
        assert_eq!(serde_json::to_string(&secrets).unwrap(), stored);
    }
}
