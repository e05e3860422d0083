//! Whether lost values are in force again under another chart than the one that lost them.
//!
//! That takes a search of the manifest and of all the overrides, so it is done once for the keys of
//! all open findings together.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::chart_use::{ChartUse, Reach, SearchTerm, plain_name};
use super::outstanding::Outstanding;
use super::successor::Successors;
use super::{Case, Outcome, Revision};
use crate::release::{Digest, digest_of};
use crate::values::{Path, same_or_absent};

pub struct Restoration<'a> {
    now: &'a Revision,
    baseline: Option<&'a Revision>,
    chart_uses: HashMap<Path, ChartUse>,
    /// How often the values of the keys that the chart does not read occur in the resources.
    rendered: HashMap<SearchTerm, usize>,
    successors: OnceCell<Option<Successors<'a>>>,
    arrivals: OnceCell<Arrivals<'a>>,
}

/// The paths that the revision newly overrides and the chart reads, by the digest of their value
/// and of its [`SearchTerm`], since a list of one host may become a text. Each is there with its
/// last name and without.
type Arrivals<'a> = HashMap<(Digest, Option<String>), Vec<&'a Path>>;

impl<'a> Restoration<'a> {
    /// `keys` are all that it will be asked about.
    pub fn new(case: &Case<'a>, keys: &[&Outstanding]) -> Self {
        let now = case.now;
        let paths: Vec<_> = keys.iter().map(|key| &key.path).collect();
        let chart_uses = ChartUse::of(now, &paths);
        let unread = keys.iter().zip(&chart_uses).filter(|(key, later)| !key.is_read_with(**later));
        let terms: Vec<_> = unread.map(|(key, _)| key.term.clone()).collect();
        let counts = SearchTerm::count(&terms, &now.record);
        let counted = terms.into_iter().zip(counts);
        Self {
            now,
            baseline: case.baseline,
            chart_uses: paths.into_iter().cloned().zip(chart_uses).collect(),
            rendered: counted.filter_map(|(term, count)| Some((term?, count))).collect(),
            successors: OnceCell::new(),
            arrivals: OnceCell::new(),
        }
    }

    /// Notes in `key` where the chart looks for it, and says whether its value is in force again.
    /// Being supplied again is not enough for that.
    pub fn restores(&self, key: &mut Outstanding) -> bool {
        let now = self.now;
        key.is_read = key.is_read_with(self.chart_uses[&key.path]);
        if key.is_read {
            let has_moved = key.outcome == Some(Outcome::Ignored) && self.is_at_successor(key);
            return key.is_set_in(now) || has_moved;
        }
        if let Some(successors) = self.successors() {
            let successor = successors.of(key.moved_to.as_ref().unwrap_or(&key.path));
            let known = key.moved_to.take().filter(|to| now.reach(to) != Reach::Unread);
            key.moved_to = successor.or(known);
        }
        self.is_rendered_again(key) || self.is_at_successor(key) || self.has_arrived(key)
    }

    /// Only where this very revision changed the chart.
    fn successors(&self) -> Option<&Successors<'a>> {
        let find = || {
            let baseline = self.baseline.filter(|baseline| !baseline.has_chart_of(self.now))?;
            Some(Successors::between(baseline, self.now))
        };
        self.successors.get_or_init(find).as_ref()
    }

    /// It must occur as often as before: a host name may be back in a URL, and still be missing
    /// from the Ingress.
    fn is_rendered_again(&self, key: &Outstanding) -> bool {
        let rendered = key.term.as_ref().map_or(0, |term| self.rendered[term]);
        rendered > 0 && key.chart_use.is_some_and(|chart_use| rendered >= chart_use.occurrences)
    }

    fn is_at_successor(&self, key: &Outstanding) -> bool {
        let Some(to) = &key.moved_to else { return false };
        let has_value = || self.now.computed(to).is_some_and(|new| digest_of(new) == key.before);
        self.now.overrides.contains(to) || has_value()
    }

    /// Whether the value is newly supplied at another path. A switch or a small number must have
    /// kept its name.
    fn has_arrived(&self, key: &Outstanding) -> bool {
        let arrivals = self.arrivals.get_or_init(|| self.find_arrivals());
        let name = last_name(&key.path).filter(|_| !key.is_telling);
        let digests = key.term.iter().map(digest_of).chain([key.before]);
        digests
            .filter_map(|it| arrivals.get(&(it, name.clone())))
            .flatten()
            .any(|to| **to != key.path)
    }

    fn find_arrivals(&self) -> Arrivals<'a> {
        let now = self.now;
        let mut arrivals = Arrivals::new();
        for path in &now.overrides {
            let value = now.computed(path);
            let is_new = self.baseline.is_none_or(|old| !same_or_absent(old.computed(path), value));
            if !is_new || !(now.expects(path) || now.reach(path) == Reach::Copied) {
                continue;
            }
            let term = value.and_then(|value| SearchTerm::of(path, value));
            let text = term.filter(|term| matches!(term, SearchTerm::Text(_)));
            for digest in text.iter().map(digest_of).chain([digest_of(&value)]) {
                arrivals.entry((digest, None)).or_default().push(path);
                arrivals.entry((digest, last_name(path))).or_default().push(path);
            }
        }
        arrivals
    }
}

fn last_name(path: &Path) -> Option<String> {
    path.keys().next_back().map(plain_name)
}
