//! What a chart accepts: the values that its templates read and its schema declares.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use super::Revision;
use super::schema::Declared;
use crate::release::{Chart, Digest, digest_of};
use crate::template::{self, PathReads, Reads};
use crate::values::{Path, Tree, Value};

const INDEXES_KEPT: usize = 64;

/// Many revisions and releases share a chart. The most recently used is last.
static INDEXES: Mutex<VecDeque<(Digest, Arc<ChartIndex>)>> = Mutex::new(VecDeque::new());

pub struct ChartIndex {
    pub reads: Reads,
    pub schema: Declared,
}

impl ChartIndex {
    pub fn of(revision: &Revision) -> Arc<Self> {
        let chart = &revision.record.chart;
        let in_values = snippets(&revision.computed);
        remembered(digest_of(&(revision.chart(), &in_values)), || {
            // Most new versions of a chart differ only in what the scan does not read.
            let files = chart.files.iter().filter_map(|file| file.text());
            let in_files: Vec<_> = files.filter(|text| template::is_snippet(text)).collect();
            let snippets: Vec<_> = in_files.iter().map(String::as_str).chain(in_values).collect();
            remembered(digest_of_input(chart, &snippets), || Arc::new(Self::new(chart, snippets)))
        })
    }

    fn new(chart: &Chart, snippets: Vec<&str>) -> Self {
        // A template that is not UTF-8 is replaced by one that does not parse, so that the scan
        // knows that it is incomplete.
        let templates: Vec<_> = chart
            .templates
            .iter()
            .map(|file| (&*file.name, file.text().unwrap_or_else(|| "{{".into())))
            .collect();
        let templates = templates.iter().map(|(name, text)| (*name, &**text));
        Self { reads: template::scan(templates, snippets), schema: Declared::parse(&chart.schema) }
    }

    /// The keys that templates name and `values` lacks, other than in a map that is left empty for
    /// the user to fill.
    pub fn undefined(&self, values: &Tree) -> BTreeSet<Path> {
        let mut undefined = BTreeSet::new();
        let mut pending = vec![(Path::root(), self.reads.root(), values)];
        while let Some((path, reads, map)) = pending.pop() {
            for name in reads.names().collect::<BTreeSet<_>>() {
                match map.get(name) {
                    None => undefined.extend([path.key(name)]),
                    Some(Value::Object(inner)) if !inner.is_empty() => {
                        pending.push((path.key(name), reads.key(name), inner))
                    }
                    Some(_) => {}
                }
            }
        }
        undefined
    }
}

impl Revision {
    /// What is read of a top-level key. Subcharts, whose templates are not stored, read some of
    /// those too.
    pub(super) fn reads_of_section(&self, key: &str) -> PathReads<'_> {
        let reads = self.chart_index().reads.root().key(key);
        let is_shared = matches!(key, "global" | "tags") || self.has_subchart(key);
        if is_shared { reads.shared() } else { reads }
    }
}

fn remembered(digest: Digest, make: impl FnOnce() -> Arc<ChartIndex>) -> Arc<ChartIndex> {
    let lock = || INDEXES.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = lock().iter().find(|(known, _)| *known == digest).map(|(_, index)| index.clone());
    let index = kept.unwrap_or_else(make);

    let mut indexes = lock();
    indexes.retain(|(known, _)| *known != digest);
    indexes.push_back((digest, index.clone()));
    if indexes.len() > INDEXES_KEPT {
        indexes.pop_front();
    }
    index
}

/// A digest of everything that [`ChartIndex::new`] reads.
fn digest_of_input(chart: &Chart, snippets: &[&str]) -> Digest {
    let names: Vec<_> = chart.templates.iter().map(|file| &file.name).collect();
    // A space is a safe separator, since base64 has none.
    let encoded: Vec<_> = chart.templates.iter().map(|file| &*file.data).collect();
    let templates = Digest::from(blake3::hash(encoded.join(" ").as_bytes()));
    digest_of(&(names, templates, &chart.schema, snippets))
}

/// The keys and strings among `values` that could read other values through `tpl`.
fn snippets(values: &Tree) -> Vec<&str> {
    let mut found: Vec<_> = values.keys().map(String::as_str).collect();
    let mut pending: Vec<_> = values.values().collect();
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => found.push(text),
            Value::Array(list) => pending.extend(list),
            Value::Object(map) => {
                found.extend(map.keys().map(String::as_str));
                pending.extend(map.values());
            }
            _ => {}
        }
    }
    found.retain(|text| template::is_snippet(text));
    found.sort_unstable();
    found.dedup();
    found
}
