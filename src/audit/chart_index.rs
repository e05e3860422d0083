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
        let snippets = snippets(&revision.computed);
        let digest = digest_of(&(revision.chart(), &snippets));
        let indexes = || INDEXES.lock().unwrap_or_else(PoisonError::into_inner);

        let kept = indexes()
            .iter()
            .find(|(known, _)| *known == digest)
            .map(|(_, chart_index)| chart_index.clone());
        let chart_index =
            kept.unwrap_or_else(|| Arc::new(Self::new(&revision.record.chart, snippets)));
        let mut indexes = indexes();
        indexes.retain(|(known, _)| *known != digest);
        indexes.push_back((digest, chart_index.clone()));
        if indexes.len() > INDEXES_KEPT {
            indexes.pop_front();
        }
        chart_index
    }

    fn new(chart: &Chart, snippets: Vec<&str>) -> Self {
        // A template that is not text stands as one that does not parse, so that the scan knows of
        // its gap.
        let templates: Vec<_> = chart
            .templates
            .iter()
            .map(|file| (&*file.name, file.text().unwrap_or_else(|| "{{".into())))
            .collect();
        let files: Vec<_> = chart.files.iter().filter_map(|file| file.text()).collect();
        let templates = templates.iter().map(|(name, text)| (*name, &**text));
        let reads = template::scan(templates, files.iter().map(String::as_str).chain(snippets));
        Self { reads, schema: Declared::parse(&chart.schema) }
    }

    /// What is read of a top-level key. Subcharts, whose templates are not stored, read some of
    /// those too.
    pub fn section(&self, chart: &Chart, key: &str) -> PathReads<'_> {
        let reads = self.reads.root().key(key);
        let is_shared =
            matches!(key, "global" | "tags") || chart.subcharts().any(|subchart| subchart == key);
        if is_shared { reads.shared() } else { reads }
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
