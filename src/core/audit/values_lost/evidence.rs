//! What the signs have to go on: the losses of one revision, measured once.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::losses::Losses;
use crate::audit::effects::{self, Effect};
use crate::audit::footing::Reach;
use crate::audit::past::{Summary, settings_digest};
use crate::audit::versions::{is_older, names_version};
use crate::audit::{Case, FindingKey, Outcome, Revision};
use crate::release::Digest;
use crate::values::{Path, Value};

pub struct Evidence<'a> {
    pub case: &'a Case<'a>,
    pub now: &'a Revision,
    pub baseline: &'a Revision,
    pub losses: &'a Losses,
    /// Without the keys that the chart dropped in the same step, which nobody could have kept.
    pub lost: Vec<&'a FindingKey>,
    /// Those and the replaced ones, without versions.
    pub changed: Vec<&'a FindingKey>,
    pub has_older_chart: bool,
    pub lost_a_subchart: bool,
    /// Whether the changes read as one decision about several keys, whose number then says
    /// nothing.
    pub is_one_decision: bool,
    pub repeats: Option<Repeat>,
    section_depth: usize,
    effects: OnceCell<Vec<Effect>>,
}

/// An earlier revision whose values are supplied again.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub revision: u32,
    pub edits_undone: usize,
}

impl<'a> Evidence<'a> {
    pub fn gather(case: &'a Case<'a>, baseline: &'a Revision, losses: &'a Losses) -> Self {
        let now = case.now;
        let has_older_chart = has_older_chart(case, baseline);
        let lost_a_subchart = lost_a_subchart(baseline, now, losses);
        let has_new_chart = !baseline.has_chart_of(now);
        let is_retired = |key: &FindingKey| {
            let left_the_defaults =
                baseline.default(&key.path).is_some() && now.default(&key.path).is_none();
            let left_the_templates = || {
                now.reach(&key.path) == Reach::Unread && baseline.reach(&key.path) != Reach::Unread
            };
            let was_dropped = has_new_chart && (left_the_defaults || left_the_templates());
            was_dropped && key.moved_to.is_none() && !lost_a_subchart && !has_older_chart
        };
        let lost: Vec<_> = losses.lost.iter().filter(|key| !is_retired(key)).collect();
        let changed = lost
            .iter()
            .copied()
            .chain(&losses.replaced)
            .filter(|key| !names_version(&key.path))
            .collect();
        let mut evidence = Self {
            case,
            now,
            baseline,
            losses,
            lost,
            changed,
            has_older_chart,
            lost_a_subchart,
            is_one_decision: false,
            repeats: repeated_revision(case, losses),
            section_depth: section_depth(baseline),
            effects: OnceCell::new(),
        };
        evidence.is_one_decision = evidence.is_resizing()
            || evidence.removes_one_feature()
            || evidence.follows_the_chart();
        evidence
    }

    /// Worst first. It parses the resources that changed, so it is asked for last.
    pub fn effects(&self) -> &[Effect] {
        self.effects.get_or_init(|| effects::between(&self.baseline.record, &self.now.record))
    }

    pub fn section(&self, path: &Path) -> Path {
        path.prefix(self.section_depth)
    }

    pub fn sections<'p>(&self, paths: impl IntoIterator<Item = &'p Path>) -> BTreeSet<Path> {
        paths.into_iter().map(|path| self.section(path)).collect()
    }

    /// Lost keys that are still supplied, but with the chart's default.
    pub fn restated(&self) -> usize {
        let is_restated = |key: &FindingKey| {
            key.outcome == Some(Outcome::Default) && self.now.supplied(&key.path).is_some()
        };
        self.lost.iter().filter(|key| is_restated(key)).count()
    }

    /// The baseline's overrides that still have their value.
    pub fn survivors(&self) -> impl Iterator<Item = &Path> {
        let kept = self.baseline.overrides.intersection(&self.now.overrides);
        kept.filter(|path| self.baseline.computed(path) == self.now.computed(path))
    }

    fn is_resizing(&self) -> bool {
        let is_amount =
            |key: &&FindingKey| amount(&key.before).is_some() && amount(&key.after).is_some();
        self.lost.is_empty() && self.changed.iter().all(is_amount)
    }

    /// Whether a pinned version was dropped for that of a newer chart, with at most one other key.
    fn follows_the_chart(&self) -> bool {
        let drops_a_pin = self.lost.iter().any(|key| names_version(&key.path));
        drops_a_pin
            && self.changed.len() <= 1
            && is_older(self.baseline.chart_version(), self.now.chart_version())
    }

    /// Whether one subtree went or was switched off, with at most one key elsewhere, such as an
    /// ingress and its URL.
    fn removes_one_feature(&self) -> bool {
        if self.changed.len() < 2 || !self.survivors().any(is_own_setting) {
            return false;
        }
        let in_use: HashSet<_> =
            self.now.overrides.iter().flat_map(|path| self.ancestors(path)).collect();
        let mut sizes = HashMap::<Path, usize>::new();
        for key in &self.changed {
            let is_gone = |subtree: &Path| {
                !in_use.contains(subtree) && self.now.supplied(&key.path).is_none()
            };
            let subtree = self
                .ancestors(&key.path)
                .find(|subtree| is_gone(subtree) || self.is_switched_off(subtree));
            if let Some(subtree) = subtree {
                *sizes.entry(subtree).or_default() += 1;
            }
        }
        let largest = sizes.into_values().max().unwrap_or_default();
        largest >= 2 && self.changed.len() - largest <= 1
    }

    /// Whether someone typed `enabled: false` for the feature that holds `path`.
    pub fn is_in_retired_feature(&self, path: &Path) -> bool {
        self.ancestors(path).any(|subtree| self.is_switched_off(&subtree))
    }

    fn is_switched_off(&self, feature: &Path) -> bool {
        let switch = feature.key("enabled");
        let is_off = self.now.supplied(&switch) == Some(&Value::Bool(false));
        is_off
            && self.baseline.computed(&switch) == Some(&Value::Bool(true))
            && !self.now.supplies_the_defaults_file()
    }

    /// From its section down to its parent.
    fn ancestors<'p>(&self, path: &'p Path) -> impl Iterator<Item = Path> + 'p {
        (self.section_depth..path.segments().len()).map(|length| path.prefix(length))
    }
}

/// Neither a version nor a `global` value, which a pipeline passes beside the values files.
fn is_own_setting(path: &Path) -> bool {
    !names_version(path) && path.keys().next() != Some("global")
}

/// The number in `3`, `500m`, `2Gi` or `30s`, without its unit.
pub fn amount(value: &Value) -> Option<f64> {
    let Value::String(text) = value else { return value.as_f64() };
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    number.parse().ok().filter(|_| text.len() - number.len() <= 2)
}

fn has_older_chart(case: &Case, baseline: &Revision) -> bool {
    let (old, new) = (&baseline.record.chart.metadata, &case.now.record.chart.metadata);
    // A chart that lives beside the values often keeps its version for ever.
    let ran_before = || case.past.deployed().any(|earlier| earlier.chart == case.now.chart());
    is_older(&new.version, &old.version)
        || (new.version == old.version && case.now.chart() != baseline.chart() && ran_before())
}

/// A subchart takes its defaults along when it goes. If nobody switched it off, that is not the
/// chart's doing.
fn lost_a_subchart(baseline: &Revision, now: &Revision, losses: &Losses) -> bool {
    let is_switch =
        |key: &FindingKey| key.before == Value::Bool(true) && now.supplied(&key.path).is_none();
    let is_gone = |name: &str| baseline.has_subchart(name) && !now.has_subchart(name);
    baseline.chart() == now.chart()
        && losses.lost.iter().any(|key| is_switch(key) && key.path.keys().any(is_gone))
}

/// The latest deployment, before the baseline, that had these very values, or had them but for the
/// versions.
fn repeated_revision(case: &Case, losses: &Losses) -> Option<Repeat> {
    let find = |digest: fn(&Summary) -> Digest, wanted: Digest| {
        let mut states: Vec<_> = case.past.deployed().collect();
        states.dedup_by_key(|earlier| digest(earlier));
        let edits_undone = states
            .iter()
            .position(|earlier| digest(earlier) == wanted)
            .filter(|&edits| edits > 0)?;
        Some(Repeat { revision: states[edits_undone].revision, edits_undone })
    };
    // Settings also repeat by chance, when a chart takes one in as its default.
    let goes_further_back = || {
        losses.lost.iter().chain(&losses.replaced).any(|key| !case.past.has_just_changed(&key.path))
    };
    let but_for_versions = || find(|earlier| earlier.settings, settings_digest(case.now));
    find(|earlier| earlier.supplied, case.now.supplied_digest).or_else(|| {
        but_for_versions().filter(|repeat| repeat.edits_undone == 1 || goes_further_back())
    })
}

/// Sections are the top-level keys, unless everything is under one, as in a chart that wraps
/// another.
fn section_depth(baseline: &Revision) -> usize {
    let (Some(first), Some(last)) = (baseline.overrides.first(), baseline.overrides.last()) else {
        return 1;
    };
    1 + first.parent().segments().iter().zip(last.segments()).take_while(|(a, b)| a == b).count()
}
