//! The walk through the supplied values that finds the keys which never arrive.

use super::dependencies::{Dependencies, is_named_like_a_condition};
use super::level::Level;
use super::rendered::{Presence, RenderedTexts};
use super::spelling::Speller;
use super::{Fault, Unread, library, stray};
use crate::audit::Revision;
use crate::template::Usage;
use crate::values::{Path, Tree, Value, is_blank};

pub fn run(now: &Revision) -> Vec<Unread> {
    let mut search = UnreadSearch {
        now,
        rendered: RenderedTexts::new(now),
        dependencies: Dependencies::new(now),
        speller: Speller::new(),
        above: Vec::new(),
        found: Vec::new(),
    };
    search.map(&now.record.supplied, &Level::root(now.chart_index(), now.defaults()));
    search.found
}

struct UnreadSearch<'a> {
    now: &'a Revision,
    rendered: RenderedTexts<'a>,
    dependencies: Dependencies<'a>,
    speller: Speller,
    /// The maps around the one that is being searched, the outermost first.
    above: Vec<Level<'a>>,
    found: Vec<Unread>,
}

/// A supplied key, with the map that holds it.
struct SuppliedKey<'s, 'a> {
    key: &'s str,
    value: &'s Value,
    siblings: &'s Tree,
    level: &'s Level<'a>,
    /// Whether a library can read the map, but probably leaves it to the chart.
    is_library_only_helping: bool,
}

impl<'a> UnreadSearch<'a> {
    fn value(&mut self, value: &Value, level: &Level<'a>) {
        match value {
            Value::Object(map) => self.map(map, level),
            Value::Array(list) => {
                let nested = list.iter().enumerate().filter(|(_, entry)| is_nested(entry));
                nested.for_each(|(index, entry)| self.value(entry, &level.entry(index)));
            }
            _ => {}
        }
    }

    fn map(&mut self, map: &Tree, level: &Level<'a>) {
        let is_top = self.above.is_empty();
        let is_library_only_helping = library::is_only_helping(level, self.now);
        for (key, value) in map.iter().filter(|(key, _)| !(is_top && holds_anchors(key))) {
            let mut below = if is_top { self.section(level, key) } else { level.key(key) };
            let supplied =
                SuppliedKey { key, value, siblings: map, level, is_library_only_helping };
            if let Some((fault, meant)) = self.judge(&supplied, &below) {
                self.found.push(Unread { path: below.path, fault, meant });
                continue;
            }
            // Something that is not on record may read what the chart's author expects.
            if level.declares(key) && below.reads.usage() != Usage::Read {
                below.reads = below.reads.shared();
            }
            if is_nested(value) {
                self.above.push(level.clone());
                self.value(value, &below);
                self.above.pop();
            }
        }
    }

    fn section(&self, root: &Level<'a>, key: &str) -> Level<'a> {
        let reads = self.now.reads_of_section(key);
        let reads = if self.may_be_unlisted_subchart(key) { reads.shared() } else { reads };
        Level { reads, ..root.key(key) }
    }

    /// What is wrong with a key, and the path that was probably meant.
    fn judge(
        &mut self,
        supplied: &SuppliedKey<'_, 'a>,
        below: &Level<'a>,
    ) -> Option<(Fault, Option<Path>)> {
        let SuppliedKey { key, value, level, .. } = *supplied;
        // A map that templates only test for being empty may hold anything.
        let is_looked_into = level.reads.names().next().is_some();
        match below.reads.usage() {
            Usage::Unread if is_looked_into && level.default(key).is_some() => {
                self.is_overridden_in_vain(&below.path, value).then_some((Fault::Offered, None))
            }
            _ if level.declares(key) => None,
            Usage::Unread if self.dependencies.have_condition_in(&below.path) => None,
            Usage::Unread if is_looked_into => {
                let meant = self.meant(supplied);
                (meant.is_some() || !is_blank(Some(value))).then_some((Fault::Unread, meant))
            }
            Usage::Read => self.strayed(supplied),
            Usage::Unread | Usage::Unknown => {
                self.strayed(supplied).or_else(|| self.suspect(supplied, below))
            }
        }
    }

    /// Whether the user changed something in a part of the defaults that no template reads, and
    /// meant it to arrive.
    fn is_overridden_in_vain(&self, path: &Path, value: &Value) -> bool {
        let overrides = self.now.overrides.range(path..).take_while(|leaf| leaf.starts_with(path));
        let set: Vec<_> = overrides.filter(|leaf| !is_blank(self.now.computed(leaf))).collect();
        let is_plain_setting = path.segments().len() > 1
            && !value.is_object()
            && !path.keys().any(is_named_like_a_condition);
        let may_disable = !is_plain_setting
            && set.iter().any(|leaf| self.now.computed(leaf) == Some(&Value::Bool(false)));
        !set.is_empty()
            && !may_disable
            && !self.dependencies.have_condition_in(path)
            && !self.dependencies.may_have_disabled(path)
            // It may be a YAML anchor, and arrive under another key.
            && self.rendered.presence(value) != Presence::Present
    }

    fn strayed(&self, supplied: &SuppliedKey) -> Option<(Fault, Option<Path>)> {
        let home = stray::home(supplied.key, supplied.value, supplied.level, &self.above)?;
        let is_at_home_too = self.now.supplied(&home) == Some(supplied.value);
        (!is_at_home_too).then_some((Fault::Strayed, Some(home)))
    }

    /// Judges a key that the chart does not know, but that a template which is not on record could
    /// read.
    fn suspect(
        &mut self,
        supplied: &SuppliedKey<'_, 'a>,
        below: &Level<'a>,
    ) -> Option<(Fault, Option<Path>)> {
        if let Some(meant) = self.typo(supplied) {
            return Some((Fault::ProbablyUnread, Some(meant)));
        }
        if self.needs_no_visible_reader(supplied, &below.path) {
            return None;
        }
        let SuppliedKey { key, value, level, .. } = *supplied;
        // An umbrella chart without templates has no readers at all at its top level.
        let has_no_reader = self.above.is_empty() && below.reads.usage() == Usage::Unread;
        let is_left_to_the_chart = supplied.is_library_only_helping && below.reads.is_only_lent();
        let has_no_likely_reader = has_no_reader || is_left_to_the_chart;
        let meant = if has_no_likely_reader {
            self.meant(supplied)
        } else {
            level.home_of(key, value, self.above.last(), &mut self.speller)
        };
        let meant = meant.filter(|meant| self.is_vacant(meant));
        if meant.is_none() && !is_left_to_the_chart {
            return None;
        }
        let is_suspect = match self.rendered.presence(value) {
            Presence::Present => false,
            Presence::Absent => true,
            Presence::Unknown => meant.is_some() && has_no_likely_reader,
        };
        is_suspect.then_some((Fault::ProbablyUnread, meant))
    }

    fn meant(&mut self, supplied: &SuppliedKey<'_, 'a>) -> Option<Path> {
        let SuppliedKey { key, value, level, .. } = *supplied;
        let parent = self.above.last();
        let resembled = level.meant_by(key, value, parent, &mut self.speller);
        let home = level.home_of(key, value, parent, &mut self.speller);
        // A whole section that fits says more than a resemblance. A single key says less.
        match (resembled, home) {
            (Some(resembled), Some(home)) if value.is_object() && !resembled.starts_with(&home) => {
                Some(home)
            }
            (resembled, home) => resembled.or(home),
        }
    }

    /// The known key that this one misses by one letter, unless that is supplied too or this one
    /// was rendered.
    fn typo(&mut self, supplied: &SuppliedKey) -> Option<Path> {
        let SuppliedKey { key, siblings, level, .. } = *supplied;
        let meant =
            self.speller.typo(key, level.names()).filter(|meant| !siblings.contains_key(*meant))?;
        (!self.rendered.may_contain(key)).then(|| level.path.key(meant))
    }

    /// Whether the key holds nothing, or is there for Helm, a subchart or a library.
    fn needs_no_visible_reader(&self, supplied: &SuppliedKey, path: &Path) -> bool {
        let SuppliedKey { key, value, .. } = *supplied;
        let is_subchart = self.above.is_empty()
            && (self.now.has_subchart(key) || self.may_be_unlisted_subchart(key));
        is_subchart
            || is_blank(Some(value))
            || library::is_conventional(key)
            || path.keys().any(|key| key == "global")
            || self.dependencies.have_condition_in(path)
    }

    /// A disabled dependency is missing from the record, and so is a chart that merely lies in
    /// `charts/`.
    fn may_be_unlisted_subchart(&self, section: &str) -> bool {
        let Some(values) = self.now.computed.get(section).filter(|values| values.is_object())
        else {
            return false;
        };
        values["enabled"] == false || self.rendered.has_subchart(section)
    }

    /// Whether a value could have been meant for `path`. A library's own section is no such place:
    /// it renders nothing, and holds the defaults of what it reads at the top level.
    fn is_vacant(&self, path: &Path) -> bool {
        let section = path.keys().next().unwrap_or_default();
        let is_library = self.now.has_subchart(section) && !self.rendered.has_subchart(section);
        self.now.supplied(path).is_none() && !is_library
    }
}

fn is_nested(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

/// By convention, such a top-level key only holds YAML anchors for use elsewhere in the file.
fn holds_anchors(key: &str) -> bool {
    key.starts_with("x-") || key.starts_with(['_', '.'])
}
