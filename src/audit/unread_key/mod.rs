//! A supplied key that the chart does not read. Helm accepts any key, so a misspelled one silently does nothing.
//!
//! A wrong accusation costs more than a miss. A key that the defaults or the schema know is never reported, and where
//! templates that are not on record could read a key, only a slip of one letter is.

mod level;
mod spelling;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::collections::HashSet;

use self::level::Level;
use self::spelling::Speller;
use super::survey::Survey;
use super::{Case, Detail, Report, Revision, Severity, remarks};
use crate::template::Usage;
use crate::text::stands_alone;
use crate::values::{Path, Tree, Value, is_blank};

/// Each costs a search of the manifest.
const MOST_SLIPS: usize = 32;

pub(super) fn inspect(case: &Case) -> Option<Report> {
    let now = case.now;
    if now.record.supplied.is_empty() {
        return None;
    }
    let survey = Survey::of(now);
    let mut search = Search {
        now,
        survey: &survey,
        speller: Speller::new(),
        slips: 0,
        subcharts: OnceCell::new(),
        found: Vec::new(),
    };
    search.map(&now.record.supplied, &Level::root(&survey, now.defaults()), None);

    let mut found = search.found;
    found.sort_by_key(|unread| unread.meant.is_none());
    let keys = remarks::keys(now, found.into_iter().map(Unread::into_remark));
    let mut advice = "Correct each key's spelling or nesting, or remove it.".to_owned();
    if now.record.chart.schema.is_empty() {
        advice += " The chart has no values.schema.json: with one that sets additionalProperties to false, Helm refuses such keys.";
    }
    (!keys.is_empty()).then(|| Report {
        severity: Severity::Warning,
        detail: Detail {
            summary: format!("Revision {} supplies values that the chart does not read.", now.record.revision),
            reasons: vec!["Neither the stored templates, the defaults nor a schema know these keys, and Helm ignores them without a word.".into()],
            advice,
            keys,
            ..Detail::default()
        },
    })
}

struct Unread {
    path: Path,
    meant: Option<Path>,
    /// Whether all templates that could read it were seen.
    is_certain: bool,
}

impl Unread {
    fn into_remark(self) -> (Path, String) {
        let verdict =
            if self.is_certain { "No template reads this key." } else { "Probably no template reads this key." };
        (self.path, self.meant.map_or_else(|| verdict.into(), |meant| format!("{verdict} Did you mean {meant}?")))
    }
}

struct Search<'a> {
    now: &'a Revision,
    survey: &'a Survey,
    speller: Speller,
    slips: usize,
    subcharts: OnceCell<HashSet<&'a str>>,
    found: Vec<Unread>,
}

impl<'a> Search<'a> {
    fn value(&mut self, value: &Value, level: &Level<'a>, parent: &Level<'a>) {
        match value {
            _ if level.place.is_used_whole() => {}
            Value::Object(map) => self.map(map, level, Some(parent)),
            Value::Array(list) => {
                let nested = list.iter().enumerate().filter(|(_, entry)| is_nested(entry));
                nested.for_each(|(index, entry)| self.value(entry, &level.entry(index), parent));
            }
            _ => {}
        }
    }

    fn map(&mut self, map: &Tree, level: &Level<'a>, parent: Option<&Level<'a>>) {
        // A map that templates only test for being empty may hold anything.
        let is_looked_into = level.place.names().next().is_some();
        for (key, value) in map {
            let mut below = level.key(key);
            if parent.is_none() {
                if holds_anchors(key) {
                    continue;
                }
                below.place = self.survey.section(&self.now.record.chart, key);
                if value.is_object() && self.may_be_undeclared_subchart(key) {
                    below.place = below.place.shared();
                }
            }
            match below.place.usage() {
                Usage::Read => self.value(value, &below, level),
                // The chart's author expects it. It may be a dependency's condition, or belong to a disabled one.
                _ if level.declares(key) => self.value(value, &Level { place: below.place.shared(), ..below }, level),
                Usage::Unread if is_looked_into => {
                    let meant = level.meant_by(key, value, parent, &mut self.speller);
                    if meant.is_some() || !is_blank(Some(value)) {
                        self.found.push(Unread { path: below.path, meant, is_certain: true });
                    }
                }
                _ => match self.slip(key, map, level) {
                    Some(meant) => self.found.push(Unread { path: below.path, meant: Some(meant), is_certain: false }),
                    None => self.value(value, &below, level),
                },
            }
        }
    }

    /// The known key that `key` misses by one letter, unless that is supplied too or `key` was rendered.
    fn slip(&mut self, key: &str, siblings: &Tree, level: &Level) -> Option<Path> {
        let meant = self.speller.slip(key, level.names()).filter(|meant| !siblings.contains_key(*meant))?;
        self.slips += 1;
        let is_in = |text: &str| text.match_indices(key).any(|(at, _)| stands_alone(text, &(at..at + key.len())));
        (self.slips <= MOST_SLIPS && !rendered(self.now).any(is_in)).then(|| level.path.key(meant))
    }

    /// A disabled dependency is missing from the record, and so is a chart that merely lies in `charts/`.
    fn may_be_undeclared_subchart(&self, section: &str) -> bool {
        let subcharts = || {
            let sources = rendered(self.now).flat_map(|text| {
                memchr::memmem::find_iter(text.as_bytes(), "# Source: ").filter_map(move |at| text[at..].lines().next())
            });
            sources.filter_map(|source| source.split_once('/')?.1.strip_prefix("charts/")?.split('/').next()).collect()
        };
        let is_disabled = self.now.computed.get(section).is_some_and(|values| values["enabled"] == false);
        is_disabled || self.subcharts.get_or_init(subcharts).contains(section)
    }
}

fn rendered(revision: &Revision) -> impl Iterator<Item = &str> {
    revision.record.manifests().map(|manifest| manifest.text())
}

fn is_nested(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

/// By convention, such a top-level key only holds YAML anchors for use elsewhere in the file.
fn holds_anchors(key: &str) -> bool {
    key.starts_with("x-") || key.starts_with(['_', '.'])
}
