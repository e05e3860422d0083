//! What the signs have to go on: the losses of one revision, measured once.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;

use super::losses::{Losses, Repairs};
use super::signs::{CredentialFinder, Replacements};
use crate::audit::chart_use::Reach;
use crate::audit::effects::{self, Effect};
use crate::audit::harm::{Harm, names_access};
use crate::audit::past::{Summary, settings_digest};
use crate::audit::versions::{is_older, is_older_value, names_version};
use crate::audit::{Case, FindingKey, Outcome, Revision};
use crate::release::Digest;
use crate::values::{Difference, Path, Value, edits_at};

pub struct Evidence<'a> {
    pub case: &'a Case<'a>,
    pub now: &'a Revision,
    pub baseline: &'a Revision,
    pub losses: &'a Losses,
    /// The lost keys, without those that plainly had to go: the chart dropped them in the same
    /// step, someone switched their feature off, or they are credentials that now come from
    /// elsewhere.
    pub lost: Vec<&'a FindingKey>,
    /// The lost and the replaced keys, without versions.
    pub changed: Vec<&'a FindingKey>,
    /// `changed` field by field, so that each entry of a list shows.
    pub edits: Vec<Difference>,
    pub has_older_chart: bool,
    pub lost_a_subchart: bool,
    /// Whether the changes read as one decision about several keys, whose number then says
    /// nothing.
    pub is_one_decision: bool,
    pub repeats: Option<Repeat>,
    section_depth: usize,
    effects: OnceCell<Vec<Effect>>,
    harm: OnceCell<Harm>,
}

/// An earlier revision whose values are supplied again.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub revision: u32,
    pub edits_undone: usize,
    pub at: Option<Timestamp>,
    /// Whether the versions are the same too.
    pub is_exact: bool,
}

impl<'a> Evidence<'a> {
    pub fn gather(
        case: &'a Case<'a>,
        baseline: &'a Revision,
        losses: &'a Losses,
        repairs: &Repairs,
    ) -> Self {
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
        let mut evidence = Self {
            case,
            now,
            baseline,
            losses,
            lost: Vec::new(),
            changed: Vec::new(),
            edits: Vec::new(),
            has_older_chart,
            lost_a_subchart,
            is_one_decision: false,
            repeats: repeated_revision(case, losses, repairs),
            section_depth: section_depth(baseline),
            effects: OnceCell::new(),
            harm: OnceCell::new(),
        };
        let credentials = CredentialFinder::of(baseline);
        let replacements = LazyCell::new(|| Replacements::among(losses, now));
        let is_explained = |key: &FindingKey| {
            let gives_way = || {
                !key.before.is_array()
                    && replacements.replace(&key.path)
                    && credentials.include(&key.path, &key.before)
            };
            is_retired(key) || evidence.is_in_retired_feature(&key.path) || gives_way()
        };
        evidence.lost = losses.lost.iter().filter(|key| !is_explained(key)).collect();
        let changed = evidence.lost.iter().copied().chain(&losses.replaced);
        evidence.changed = changed.filter(|key| !names_version(&key.path)).collect();
        let edits = |key: &&FindingKey| edits_at(&key.path, &key.before, &key.after);
        evidence.edits = evidence.changed.iter().flat_map(edits).collect();
        evidence.is_one_decision = evidence.is_resizing()
            || evidence.removes_one_feature()
            || evidence.follows_the_chart()
            || evidence.gives_way_to_other_keys();
        evidence
    }

    /// Worst first. It parses the resources that changed, so it is asked for last.
    pub fn effects(&self) -> &[Effect] {
        let was_off = || self.losses.all_lost().any(|key| key.before == false);
        self.effects
            .get_or_init(|| effects::between(&self.baseline.record, &self.now.record, was_off()))
    }

    pub fn harm(&self) -> Harm {
        *self.harm.get_or_init(|| self.worst_harm())
    }

    /// The harm by the effects and by the lost keys, since a changed config file does not show what
    /// it configures.
    fn worst_harm(&self) -> Harm {
        let credentials = CredentialFinder::of(self.baseline);
        let of_key = |key: &FindingKey| {
            let guards = key.before != false && names_access(&key.path);
            if guards || credentials.include(&key.path, &key.before) {
                Harm::Access
            } else if names_version(&key.path) {
                Harm::Configuration
            } else {
                Harm::None
            }
        };
        if self.now.record.renders_as(&self.baseline.record) {
            return Harm::None;
        }
        let has_other_hooks = self.now.record.hooks != self.baseline.record.hooks;
        let Losses { slipped, blanked, ignored, .. } = self.losses;
        let keys = self.lost.iter().copied().chain(slipped).chain(blanked);
        let keys = keys.chain(ignored.iter().map(|ignored| &ignored.key));
        let keys = keys.filter(|key| !key.before.is_array()).map(of_key);
        let is_older = |key: &FindingKey| is_older_value(&key.after, &key.before);
        let has_older_build = self.losses.replaced.iter().any(is_older);
        let effects = self.effects().iter().map(|effect| effect.harm);
        let otherwise =
            if has_other_hooks || has_older_build { Harm::Configuration } else { Harm::None };
        effects.chain(keys).fold(otherwise, Harm::max)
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

    /// Whether each lost key has a new key beside it, as when a preset replaces `resources`.
    fn gives_way_to_other_keys(&self) -> bool {
        let settings = self.losses.added.iter().filter(|path| !names_version(path));
        let with_additions: HashSet<_> = settings.map(Path::parent).collect();
        let gives_way = |key: &&FindingKey| {
            let mut above = (1..key.path.segments().len()).map(|length| key.path.prefix(length));
            key.outcome != Some(Outcome::Replaced) && above.any(|it| with_additions.contains(&it))
        };
        self.changed.iter().all(gives_way)
    }

    /// Whether one subtree went, with at most one key elsewhere, such as an ingress and its URL.
    fn removes_one_feature(&self) -> bool {
        if self.changed.len() < 2 || !self.survivors().any(is_own_setting) {
            return false;
        }
        let chosen = self.now.overrides.iter().filter(|path| !self.now.is_guessed_override(path));
        let in_use: HashSet<_> = chosen.flat_map(|path| self.ancestors(path)).collect();
        let mut sizes = HashMap::<Path, usize>::new();
        for key in &self.changed {
            let is_gone = |subtree: &Path| {
                !in_use.contains(subtree) && self.now.supplied(&key.path).is_none()
            };
            let is_over = |subtree: &Path| is_gone(subtree) || self.is_switched_off(subtree);
            if let Some(subtree) = self.ancestors(&key.path).find(is_over) {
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
    let (old, new) = (baseline.chart_version(), case.now.chart_version());
    // A chart that lives beside the values often keeps its version for ever.
    let ran_before = || case.past.deployed().any(|earlier| earlier.chart == case.now.chart());
    is_older(new, old) || (new == old && case.now.chart() != baseline.chart() && ran_before())
}

/// Whether a subchart went because its switch was lost. Its defaults go with it, which must not be
/// taken for a change of the chart.
fn lost_a_subchart(baseline: &Revision, now: &Revision, losses: &Losses) -> bool {
    let is_switch =
        |key: &FindingKey| key.before == Value::Bool(true) && now.supplied(&key.path).is_none();
    let is_gone = |name: &str| baseline.has_subchart(name) && !now.has_subchart(name);
    baseline.chart() == now.chart()
        && losses.lost.iter().any(|key| is_switch(key) && key.path.keys().any(is_gone))
}

/// The latest deployment, before the baseline, that had these very values, or had them but for the
/// versions.
fn repeated_revision(case: &Case, losses: &Losses, repairs: &Repairs) -> Option<Repeat> {
    // Deployments since an accident that is being repaired do not count as edits that are undone.
    let undone = repairs.deployments_undone(case);
    let find = |digest: fn(&Summary) -> Digest, wanted: Digest| {
        let mut states: Vec<_> = case.past.deployed().skip(undone).collect();
        states.dedup_by_key(|earlier| digest(earlier));
        let edits_undone = states
            .iter()
            .position(|earlier| digest(earlier) == wanted)
            .filter(|&edits| edits > 0)?;
        let Summary { revision, at, supplied, .. } = *states[edits_undone];
        Some(Repeat { revision, edits_undone, at, is_exact: supplied == case.now.supplied_digest })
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
