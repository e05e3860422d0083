//! A revision as the auditor reads it: with the chart's true defaults, and so with its overrides.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, LazyLock, OnceLock};

use super::Controller;
use super::chart_index::ChartIndex;
use super::defaults::{Defaults, DefaultsSource};
use super::intent::is_declaration;
use super::values_files::{InChart, MergedFiles};
use crate::release::{Digest, Record, digest_of};
use crate::values::{Path, Tree, Value, is_empty_map, leaves, same_or_absent};
use crate::words::words;

/// What is known about a revision beside its record.
#[derive(Clone, Default)]
pub struct Entry {
    pub id: String,
    pub installation: u32,
    pub was_deployed: bool,
    pub is_rollback: bool,
    /// Whether it counts as a rollback only because a controller went back to what ran before.
    pub is_revert: bool,
    /// Whether it failed in the way of a rollback that was applied and whose `--wait` then ran out.
    pub timed_out: bool,
    /// Whether revisions just before this one are not on record.
    pub follows_gap: bool,
    /// The value of the label `logbook-intended`.
    pub intent: Option<String>,
    pub controller: Option<Controller>,
    /// Whether it is a controller's own rollback of an upgrade that failed.
    pub is_remediation: bool,
    /// The digest of the label that k3s sets.
    pub config_hash: Option<Digest>,
    /// The user who wrote it, where the guard saw that.
    pub actor: Option<String>,
    /// The program that wrote it, unless a dump left that out.
    pub client: Option<String>,
}

impl Entry {
    /// Whether all of its resources are known to have reached the cluster.
    pub(super) fn is_applied(&self) -> bool {
        self.was_deployed || (self.is_rollback && self.timed_out)
    }
}

words! {
    /// Where a computed value comes from.
    pub enum Origin {
        Supplied = "supplied",
        Default = "default",
        /// Supplied to an earlier revision, and kept in force by `--reuse-values`.
        Carried = "carried",
    }
}

pub struct Revision {
    pub entry: Entry,
    pub record: Record,
    pub computed: Tree,
    /// The leaves that the user set against the chart's defaults.
    pub overrides: BTreeSet<Path>,
    pub(super) source: DefaultsSource,
    /// Covers the defaults too, if Flux has merged files into them.
    pub(super) supplied_digest: Digest,
    /// Set only on a copy in which some defaults are judged as supplied values.
    pub(super) in_chart: Option<InChart>,
    chart_with_defaults: Digest,
    state: Digest,
    subcharts: HashSet<String>,
    supplies_the_defaults_file: OnceLock<bool>,
    chart_index: OnceLock<Arc<ChartIndex>>,
    merged_files: OnceLock<MergedFiles>,
}

impl Revision {
    pub(super) fn new(entry: Entry, record: Record, source: DefaultsSource) -> Self {
        let computed = record.computed();
        let supplied = digest_of(&record.supplied);
        let supplied_digest = match record.chart.has_values_files() {
            true => digest_of(&(supplied, record.chart.values_digest())),
            false => supplied,
        };
        let chart_with_defaults = digest_of(&(source.chart, source.defaults.digest));
        let subcharts = record.chart.subcharts().map(str::to_owned).collect();
        let mut revision = Self {
            entry,
            record,
            computed,
            overrides: BTreeSet::new(),
            source,
            supplied_digest,
            in_chart: None,
            chart_with_defaults,
            state: digest_of(&(chart_with_defaults, supplied)),
            subcharts,
            supplies_the_defaults_file: OnceLock::new(),
            chart_index: OnceLock::new(),
            merged_files: OnceLock::new(),
        };
        revision.overrides = revision.overrides_of(revision.defaults());
        revision
    }

    /// The same revision, with its values divided otherwise between the user and the chart.
    pub(super) fn read_with(&self, supplied: Tree, values: Tree, in_chart: InChart) -> Self {
        let own = &*self.source.defaults;
        let defaults =
            Defaults { values: values.into(), chart_version: own.chart_version.clone(), ..*own };
        let mut copy = Self {
            entry: self.entry.clone(),
            record: Record { supplied, ..self.record.clone() },
            computed: self.computed.clone(),
            overrides: in_chart.guessed.clone(),
            source: DefaultsSource { defaults: Arc::new(defaults), ..self.source },
            in_chart: Some(in_chart),
            subcharts: self.subcharts.clone(),
            supplies_the_defaults_file: OnceLock::new(),
            chart_index: OnceLock::new(),
            merged_files: OnceLock::new(),
            ..*self
        };
        copy.overrides.extend(copy.overrides_of(copy.defaults()));
        copy
    }

    pub(super) fn merged_files(&self) -> &MergedFiles {
        self.merged_files.get_or_init(|| MergedFiles::of(&self.record.chart))
    }

    pub(super) fn is_guessed_override(&self, path: &Path) -> bool {
        self.in_chart.as_ref().is_some_and(|it| it.guessed.contains(path))
    }

    /// The chart's true defaults. After `--reuse-values`, they differ from the record's
    /// `chart.values`.
    pub fn defaults(&self) -> &Tree {
        &self.source.defaults.values
    }

    /// Whether `--reuse-values` may have kept overrides that are no longer supplied.
    pub fn has_carried_values(&self) -> bool {
        self.source.is_reused
    }

    /// The digest of the chart, without its values.
    pub fn chart(&self) -> Digest {
        self.source.chart
    }

    /// The digest of the chart with its defaults, which also changes with a subchart's version.
    pub(super) fn chart_with_defaults(&self) -> Digest {
        self.chart_with_defaults
    }

    /// A digest that is equal for revisions with the same chart and the same values.
    pub(super) fn state(&self) -> Digest {
        self.state
    }

    /// A subchart that is switched on or off changes the defaults, and yet not the chart.
    pub(super) fn has_chart_of(&self, other: &Self) -> bool {
        let switches_subchart =
            || !self.record.chart.subcharts().eq(other.record.chart.subcharts());
        self.chart_with_defaults() == other.chart_with_defaults()
            || self.in_chart.as_ref().is_some_and(|it| it.keeps_chart)
            || (self.chart() == other.chart() && switches_subchart())
    }

    /// Whether this top-level key holds the values of an enabled subchart.
    pub(super) fn has_subchart(&self, key: &str) -> bool {
        self.subcharts.contains(key)
    }

    pub(super) fn is_in_subchart(&self, path: &Path) -> bool {
        path.keys().next().is_some_and(|key| self.has_subchart(key))
    }

    pub(super) fn chart_version(&self) -> &str {
        self.record.chart.plain_version()
    }

    /// Words to follow `Revision 8` in a sentence, if the chart's version changed.
    pub(super) fn chart_change_since(&self, baseline: &Self) -> String {
        match (baseline.chart_version(), self.chart_version()) {
            (old, new) if old == new => String::new(),
            (old, new) => format!(", which went from chart {old} to {new},"),
        }
    }

    pub(super) fn chart_index(&self) -> &ChartIndex {
        self.chart_index.get_or_init(|| ChartIndex::of(self))
    }

    pub fn supplied(&self, path: &Path) -> Option<&Value> {
        path.get(&self.record.supplied)
    }

    pub fn computed(&self, path: &Path) -> Option<&Value> {
        path.get(&self.computed)
    }

    /// The digest of the computed value. Every open finding asks for those of its keys, most of
    /// which are absent.
    pub(super) fn digest_at(&self, path: &Path) -> Digest {
        static ABSENT: LazyLock<Digest> = LazyLock::new(|| digest_of(&Value::Null));
        self.computed(path).map_or(*ABSENT, digest_of)
    }

    pub fn default(&self, path: &Path) -> Option<&Value> {
        path.get(self.defaults())
    }

    pub fn origin(&self, path: &Path) -> Origin {
        match self.supplied(path) {
            Some(_) => Origin::Supplied,
            None if self.overrides.contains(path) => Origin::Carried,
            None => Origin::Default,
        }
    }

    /// Whether most of the defaults are supplied, as when the chart's own `values.yaml` is passed.
    /// Supplying a default then says nothing about that key.
    pub(super) fn supplies_the_defaults_file(&self) -> bool {
        *self.supplies_the_defaults_file.get_or_init(|| {
            let defaults = leaves(self.defaults());
            let restated =
                defaults.iter().filter(|(path, default)| self.supplied(path) == Some(default));
            restated.count() * 2 > defaults.len()
        })
    }

    /// The overrides, if `defaults` were the chart's.
    pub(super) fn overrides_of(&self, defaults: &Tree) -> BTreeSet<Path> {
        let mut candidates = leaves(&self.record.supplied);
        if self.source.is_reused {
            candidates.extend(leaves(&self.computed));
        }
        let candidates =
            candidates.into_iter().filter(|(_, value)| !is_empty_map(value)).map(|(path, _)| path);
        let candidates = candidates.filter(|path| !is_declaration(path));
        let overrides =
            candidates.filter(|path| !same_or_absent(self.computed(path), path.get(defaults)));
        overrides
            .filter(|path| self.supplied(path).is_some() || !self.is_helms_own(path, defaults))
            .collect()
    }

    /// Whether Helm itself may have put this value among the stored defaults: it copies `global`
    /// into each subchart, and adds the defaults of a subchart that was switched on.
    fn is_helms_own(&self, path: &Path, defaults: &Tree) -> bool {
        self.is_in_subchart(path)
            && (path.keys().nth(1) == Some("global") || path.get(defaults).is_none())
    }
}
