//! What a chart accepts: the values that its templates read and its schema declares.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use super::Revision;
use super::schema::Declared;
use crate::release::{Chart, Digest, digest_of};
use crate::template::{self, PathReads, Reads};
use crate::values::{Path, Tree, Value};

const INDEXES_KEPT: usize = 32;

/// Many revisions and releases share a chart. The most recently used is first.
static INDEXES: Mutex<VecDeque<(Digest, Arc<ChartIndex>)>> = Mutex::new(VecDeque::new());

pub struct ChartIndex {
    pub reads: Reads,
    pub schema: Declared,
}

impl ChartIndex {
    pub fn of(revision: &Revision) -> Arc<Self> {
        // Most new versions of a chart differ only in what the scan does not read.
        let chart = &revision.record.chart;
        let in_files = chart.snippets().iter().map(String::as_str);
        let snippets: Vec<_> = in_files.chain(snippets(&revision.computed)).collect();
        let digest = digest_of(&(chart.templates_digest(), &snippets));

        let lock = || INDEXES.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = lock().iter().find(|(known, _)| *known == digest).map(|(_, it)| it.clone());
        let index = kept.unwrap_or_else(|| Arc::new(Self::new(chart, snippets)));
        let mut indexes = lock();
        indexes.retain(|(known, _)| *known != digest);
        indexes.truncate(INDEXES_KEPT - 1);
        indexes.push_front((digest, index.clone()));
        index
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
