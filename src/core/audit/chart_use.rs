//! Whether a chart still reads a value.
//!
//! The defaults, the templates and the manifest each tell only a part. Subcharts' templates are not
//! stored, a chart may read keys that its defaults do not list, and a switch never shows in the
//! manifest. So [`ChartUse`] holds what all three say.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::Revision;
use crate::mask::Needles;
use crate::release::{Dependency, Manifest, Record};
use crate::template::Usage;
use crate::text::stands_alone;
use crate::values::{Path, Value, scalars};

/// A shorter text could occur in a manifest by chance.
const SHORTEST_TEXT: usize = 4;
const LONGEST_TEXT: usize = 200;

/// What the stored templates do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    /// A template names it.
    Named,
    /// A template loops over, or prints, a map that holds it.
    Copied,
    /// A template that is not on record may read it.
    Unknown,
    Unread,
}

/// How the chart of one revision uses a value.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ChartUse {
    /// Whether the chart's defaults or its schema list it.
    pub is_declared: bool,
    pub reach: Reach,
    /// How often it occurs in the rendered resources.
    pub occurrences: usize,
    /// Whether it switches a subchart off, which runs all the same.
    #[serde(default)]
    pub is_overruled: bool,
}

impl ChartUse {
    /// Those of `paths` that the chart of `now` may have stopped using. This only saves time:
    /// searching all resources for each value is slow, and a new chart changes few lines.
    pub fn at_risk<'a>(baseline: &Revision, now: &Revision, paths: &[&'a Path]) -> Vec<&'a Path> {
        let (before, after) = (&baseline.record, &now.record);
        let added = after.manifest.documents_unlike(&before.manifest);
        let kept: HashSet<_> = added.flat_map(|document| document.text.lines()).collect();
        let removed = before.manifest.documents_unlike(&after.manifest);
        let mut gone: Vec<_> = removed.flat_map(|document| document.text.lines()).collect();
        gone.retain(|line| !kept.contains(line));
        gone.extend(before.hooks.iter().filter(|it| !after.hooks.contains(it)).map(Manifest::text));
        gone.extend(before.secret_contents());

        let terms: Vec<_> =
            paths.iter().map(|path| SearchTerm::of(path, baseline.computed(path)?)).collect();
        let in_gone_lines = SearchTerm::count_in(&terms, &[&gone.join("\n")]);
        let has_same_readers = std::ptr::eq(baseline.chart_index(), now.chart_index())
            && before.chart.subcharts().eq(after.chart.subcharts());
        let is_at_risk = |(path, in_gone_lines): &(&&Path, usize)| {
            *in_gone_lines > 0
                || baseline.computed(path) != now.computed(path)
                || now.overruling_subchart(path).is_some()
                || baseline.declares(path) != now.declares(path)
                || (!has_same_readers && baseline.reach(path) != now.reach(path))
        };
        paths.iter().zip(in_gone_lines).filter(is_at_risk).map(|(path, _)| *path).collect()
    }

    /// One for each of `paths`, with the value that `revision` has there.
    pub fn of(revision: &Revision, paths: &[&Path]) -> Vec<Self> {
        let terms: Vec<_> =
            paths.iter().map(|path| SearchTerm::of(path, revision.computed(path)?)).collect();
        let occurrences = SearchTerm::count(&terms, &revision.record);
        let chart_use = |(path, occurrences): (&&Path, usize)| Self {
            is_declared: revision.declares(path),
            reach: revision.reach(path),
            occurrences,
            is_overruled: revision.overruling_subchart(path).is_some(),
        };
        paths.iter().zip(occurrences).map(chart_use).collect()
    }

    /// Whether the defaults or the templates say that a later chart no longer reads the value.
    pub fn is_dropped_in(self, later: Self) -> bool {
        let is_still_rendered = later.occurrences > 0 && later.occurrences >= self.occurrences;
        let is_withdrawn = !later.is_declared && (self.is_declared || self.reach == Reach::Named);
        match later.reach {
            _ if later.is_overruled => !self.is_overruled,
            Reach::Named => false,
            Reach::Unread => self.reach != Reach::Unread,
            Reach::Unknown => is_withdrawn && !is_still_rendered,
            Reach::Copied => {
                is_withdrawn && self.reach == Reach::Named && later.occurrences < self.occurrences
            }
        }
    }

    /// Whether the value was in the rendered resources and is in none of the later ones.
    pub fn has_vanished_in(self, later: Self) -> bool {
        self.occurrences > 0 && later.occurrences == 0
    }

    pub fn is_lost_in(self, later: Self) -> bool {
        self.is_dropped_in(later) || self.has_vanished_in(later)
    }
}

impl Revision {
    /// The subchart that runs although a switch with its name, such as `cache.enabled`, is off.
    pub(super) fn overruling_subchart(&self, path: &Path) -> Option<&Dependency> {
        self.computed(path).filter(|value| **value == false)?;
        let name = path.keys().rfind(|key| !["enabled", "install", "deploy"].contains(key))?;
        let mut dependencies = self.record.chart.metadata.dependencies.iter();
        dependencies.find(|it| it.alias.as_ref().unwrap_or(&it.name) == name)
    }

    pub(super) fn declares(&self, path: &Path) -> bool {
        if self.default(path).is_some() {
            return true;
        }
        let mut keys = path.keys();
        let Some(last) = keys.next_back() else { return false };
        keys.fold(&self.chart_index().schema, |schema, key| schema.key(key)).has(last)
    }

    pub(super) fn reach(&self, path: &Path) -> Reach {
        let mut keys = path.keys();
        let Some(section) = keys.next() else { return Reach::Unknown };
        let mut is_named = self.chart_index().reads.root().has_name(section);
        let mut reads = self.reads_of_section(section);
        for key in keys {
            is_named = reads.has_name(key);
            reads = reads.key(key);
        }
        match reads.usage() {
            Usage::Read if is_named => Reach::Named,
            Usage::Read => Reach::Copied,
            Usage::Unknown => Reach::Unknown,
            Usage::Unread => Reach::Unread,
        }
    }

    /// Whether the chart declares or names this path itself, rather than copying a map that holds
    /// it.
    pub(super) fn expects(&self, path: &Path) -> bool {
        self.declares(path) || self.reach(path) == Reach::Named
    }
}

/// What to search for in rendered resources to find a value.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SearchTerm {
    /// A text that is distinctive by itself.
    Text(String),
    /// A switch or a small number, which is distinctive only together with its name.
    Setting { name: String, value: String },
}

impl SearchTerm {
    pub fn of(path: &Path, value: &Value) -> Option<Self> {
        let lines = scalars(value).filter_map(Value::as_str).flat_map(str::lines).map(str::trim);
        // A template may escape or fill in part of such a line.
        let verbatim = lines.filter(|line| {
            !line.contains("{{") && !line.contains(['"', '\'', '\\', '<', '>', '&'])
        });
        // YAML is folded at spaces, so a long line is found only by a word of it.
        let pieces = verbatim.flat_map(|line| line.split(if line.len() > 40 { " " } else { "\n" }));
        let longest = pieces.max_by_key(|piece| piece.len()).map(str::to_owned);
        let text = longest
            .or_else(|| (value.is_number() || value.is_boolean()).then(|| value.to_string()))?;

        let is_switch = matches!(&*text, "true" | "false");
        if text.len() >= SHORTEST_TEXT && !is_switch {
            return (text.len() <= LONGEST_TEXT).then_some(Self::Text(text));
        }
        let name = plain_name(path.keys().next_back()?);
        (name != "enabled" && !text.is_empty()).then_some(Self::Setting { name, value: text })
    }

    /// How often each of `terms` occurs in what `record` rendered, including the contents of its
    /// Secrets.
    pub fn count(terms: &[Option<Self>], record: &Record) -> Vec<usize> {
        if terms.is_empty() {
            return Vec::new();
        }
        let rendered = record.manifests().map(Manifest::text).chain(record.secret_contents());
        Self::count_in(terms, &Vec::from_iter(rendered))
    }

    fn count_in(terms: &[Option<Self>], rendered: &[&str]) -> Vec<usize> {
        let (mut texts, mut short_values) = (HashMap::default(), HashSet::default());
        for term in terms.iter().flatten() {
            match term {
                Self::Text(text) => _ = texts.insert(text.as_str(), 0),
                Self::Setting { value, .. } => _ = short_values.insert(value.as_str()),
            }
        }
        let rendered = || rendered.iter().copied();

        if !texts.is_empty() {
            let needles = Needles::new(texts.keys().map(|&text| text.to_owned()));
            for text in rendered() {
                for range in needles.find(text).filter(|range| stands_alone(text, range)) {
                    *texts.entry(&text[range]).or_default() += 1;
                }
            }
        }
        let mut settings = HashMap::default();
        if !short_values.is_empty() {
            let longest = short_values.iter().map(|value| value.len()).fold(0, usize::max);
            let is_wanted = |value: &str| value.len() <= longest && short_values.contains(value);
            let all = rendered().flat_map(str::lines).filter_map(setting_in);
            for (name, value) in all.filter(|(_, value)| is_wanted(value)) {
                *settings.entry((plain_name(name), value)).or_default() += 1;
            }
        }
        let count = |term: &Option<Self>| match term.as_ref()? {
            Self::Text(text) => texts.get(text.as_str()).copied(),
            Self::Setting { name, value } => settings.get(&(name.clone(), value.as_str())).copied(),
        };
        terms.iter().map(|term| count(term).unwrap_or(0)).collect()
    }
}

/// The name and the value in a line such as `replicas: 3` or `- --log.json=true`.
fn setting_in(line: &str) -> Option<(&str, &str)> {
    let sign = memchr::memrchr2(b':', b'=', line.as_bytes())?;
    Some((&line[..sign], line[sign + 1..].trim_matches([' ', '"', '\'', ',', '\r'])))
}

/// `maxBytes`, `MAX_BYTES` and `--max-bytes` are one name.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::release::fixture::Fixture;

    const MANIFEST: &str = "kind: Secret\ndata: {a: aHVudGVyMg==}\n---\nkind: A\nurl: https://pay.example.org/\n\
                            MAX_BYTES: \"12\"\nargs:\n- --log-json=true\nport: 80800";

    #[rstest]
    #[case::within_a_text("host", json!("pay.example.org"), 1)]
    #[case::in_a_list("hosts", json!([{"host": "pay.example.org", "path": "/"}]), 1)]
    #[case::in_a_secret("password", json!("hunter2"), 1)]
    #[case::a_number_after_its_name("maxBytes", json!(12), 1)]
    #[case::a_switch_as_a_flag("logJson", json!(true), 1)]
    #[case::a_number_after_another_name("workers", json!(12), 0)]
    #[case::part_of_a_number("port", json!(8080), 0)]
    fn a_value_is_found_in_the_manifest(
        #[case] key: &str,
        #[case] value: Value,
        #[case] expected: usize,
    ) {
        let record = Fixture::new(1).with("/manifest", MANIFEST).record();
        assert_eq!(
            SearchTerm::count(&[SearchTerm::of(&Path::root().key(key), &value)], &record),
            [expected]
        );
    }
}
