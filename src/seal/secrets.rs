//! The sensitive values of one release, gathered from all its revisions.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::appearance::is_setting;
use super::needles::Needles;
use super::shapes;
use super::spelling::{decoded_words, escapings, spellings};
use super::walk::{Exposure, Located, Location, rewrite};
use crate::policy::ReleasePolicy;
use crate::release::Record;
use crate::text::stands_alone;
use crate::values::{Path, Tree, Value};

/// Each recognised value, with the keys under which it was recognised.
#[derive(Default, Serialize, Deserialize)]
pub struct Secrets(BTreeMap<String, BTreeSet<String>>);

impl Secrets {
    /// Recognises the sensitive values of `record`, and returns those that were not known in that
    /// place.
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
        let contents = record.secret_contents();
        // A value that has not changed may yet be rendered into a Secret for the first time.
        let before = before.filter(|_| contents.is_empty());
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
        recognised.extend(rendered_into(&contents, &candidates).cloned());

        // Masking these wherever they occur would hide the name of every resource.
        let own_names = [&record.name, &record.namespace, &record.chart.metadata.name];
        recognised.retain(|(text, _)| !own_names.contains(&text));
        recognised
            .retain(|(text, label)| self.0.entry(text.clone()).or_default().insert(label.clone()));
        recognised.into_iter().flat_map(|(text, _)| spellings(&text)).collect()
    }

    pub fn absorb(&mut self, other: Self) {
        for (text, labels) in other.0 {
            self.0.entry(text).or_default().extend(labels);
        }
    }

    /// Whether `text` was recognised under this key.
    pub(super) fn has(&self, text: &str, label: &str) -> bool {
        self.0.get(text).is_some_and(|labels| labels.contains(label))
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

fn unlike<'a>(
    tree: &'a Tree,
    before: Option<&'a Tree>,
) -> impl Iterator<Item = (&'a String, &'a Value)> {
    tree.iter()
        .filter(move |&(key, value)| before.and_then(|before| before.get(key)) != Some(value))
}

/// Whether `value`, which stands at `path` in `record`, is or holds a password, token or key.
///
/// Narrower than what is masked: it goes by the name and the shape alone.
pub fn holds_credential(record: &Record, path: &Path, value: &Value) -> bool {
    let mut is_credential = |scalar: Located| {
        (scalar.exposure == Exposure::Sensitive || !shapes::find(scalar.text).is_empty())
            .then(String::new)
    };
    // A subchart's name says what it deals in, and not what its values are.
    let is_in_subchart = path.segments().len() > 1
        && record.chart.subcharts().any(|name| path.keys().next() == Some(name));
    let own_path = path.segments().iter().skip(is_in_subchart.into()).cloned().collect();
    rewrite(&Location::of(&own_path), value, &ReleasePolicy::default(), &mut is_credential)
        .is_some()
}

/// The candidates that are an entry of a Secret, or a word in one.
fn rendered_into<'a>(
    contents: &[String],
    candidates: &'a [(String, String)],
) -> impl Iterator<Item = &'a (String, String)> {
    let forms = candidates.iter().enumerate().flat_map(|(index, (text, _))| {
        escapings(telling_line(text)).into_iter().map(move |form| (index, form))
    });
    let (owners, forms): (Vec<_>, _) = forms.unzip();
    let needles = Needles::new(forms);
    let decoded: Vec<_> = contents.iter().flat_map(|content| decoded_words(content)).collect();
    let mut found = BTreeSet::new();
    for content in contents.iter().chain(&decoded).map(|content| content.trim()) {
        let counts = |range: &std::ops::Range<usize>| {
            range.len() == content.len() || (range.len() >= 6 && stands_alone(content, range))
        };
        found.extend(
            needles.find(content).filter(|(_, range)| counts(range)).map(|(form, _)| owners[form]),
        );
    }
    found.into_iter().map(|index| &candidates[index])
}

/// The line that stands for a text of several, which a template may indent or pass through `tpl`.
fn telling_line(text: &str) -> &str {
    text.lines()
        .map(str::trim)
        .max_by_key(|line| (!line.is_empty() && !line.contains("{{"), line.len()))
        .unwrap_or(text)
}
