//! Telling a chart's true defaults from what `--reuse-values` stored in their place.
//!
//! That flag overwrites the record's `chart.values` with the computed values of the revision
//! before. The true defaults are then known only from the revision where the reuse began.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entry, Revision};
use crate::release::{Digest, Record};
use crate::values::{
    Path, Tree, Value, is_blank, leaves, mostly_restates, same_or_absent, same_trees,
};

const CHARTS_KEPT: usize = 4;
const REUSES_KEPT: usize = 64;

/// The defaults of one chart.
#[derive(Serialize, Deserialize)]
pub struct Defaults {
    pub chart: Digest,
    pub chart_version: String,
    pub values: Arc<Tree>,
    pub digest: Digest,
    /// Whether they may really be the computed values of an earlier revision that is not on record.
    pub are_doubtful: bool,
}

/// Where a revision's defaults come from.
pub struct DefaultsSource {
    /// The revision's own chart. After a reuse, `defaults` may be another's.
    pub chart: Digest,
    pub defaults: Arc<Defaults>,
    pub is_reused: bool,
}

/// The defaults of the latest charts, the most recently used last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KnownDefaults(Vec<KnownChart>);

#[derive(Clone, Serialize, Deserialize)]
struct KnownChart {
    defaults: Arc<Defaults>,
    /// The digests of the `chart.values` that `--reuse-values` stored in their place. A rollback
    /// brings those back.
    #[serde(rename = "stand_ins")]
    reused_digests: Vec<Digest>,
}

impl KnownDefaults {
    pub fn learn(
        &mut self,
        entry: &Entry,
        record: &Record,
        baseline: Option<&Revision>,
    ) -> DefaultsSource {
        let (chart, stored) = (record.chart.digest(), record.chart.values_digest());
        if let Some(baseline) = baseline {
            let reused_digests = &mut self.keep(&baseline.source.defaults).reused_digests;
            if !reused_digests.contains(&stored) && reuses(record, chart, baseline) {
                reused_digests.push(stored);
                reused_digests.drain(..reused_digests.len().saturating_sub(REUSES_KEPT));
            }
        }
        let could_be_told = record.revision == 1
            || (baseline.is_some() && !entry.follows_gap && !entry.is_rollback);
        let source = self
            .find(chart, stored)
            .filter(|source| source.is_reused || !source.defaults.are_doubtful);
        let source = source.unwrap_or_else(|| {
            let is_unchanged_doubt = baseline.is_some_and(|baseline| {
                baseline.source.defaults.are_doubtful
                    && same_trees(&baseline.computed, &record.chart.values)
            });
            DefaultsSource::own(
                record,
                chart,
                stored,
                (!could_be_told || is_unchanged_doubt)
                    && mostly_restates(&record.chart.values, &record.supplied),
            )
        });
        self.keep(&source.defaults);
        source
    }

    pub fn recall(&self, record: &Record) -> DefaultsSource {
        let (chart, stored) = (record.chart.digest(), record.chart.values_digest());
        self.find(chart, stored)
            .unwrap_or_else(|| DefaultsSource::own(record, chart, stored, false))
    }

    /// The defaults of `chart`, if a revision has shown them.
    pub fn of(&self, chart: Digest) -> Option<&Tree> {
        let mut latest_first = self.0.iter().rev().map(|known| &known.defaults);
        latest_first
            .find(|defaults| defaults.chart == chart && !defaults.are_doubtful)
            .map(|defaults| &*defaults.values)
    }

    fn find(&self, chart: Digest, stored: Digest) -> Option<DefaultsSource> {
        self.0.iter().rev().find_map(|KnownChart { defaults, reused_digests }| {
            let is_reused = reused_digests.contains(&stored);
            let is_own = (defaults.chart, defaults.digest) == (chart, stored);
            (is_reused || is_own).then(|| DefaultsSource {
                chart,
                defaults: defaults.clone(),
                is_reused,
            })
        })
    }

    fn keep(&mut self, defaults: &Arc<Defaults>) -> &mut KnownChart {
        let is_same = |known: &KnownChart| {
            (known.defaults.chart, known.defaults.digest) == (defaults.chart, defaults.digest)
        };
        let reused_digests =
            self.0.iter().position(is_same).map(|position| self.0.remove(position).reused_digests);
        self.0.drain(..self.0.len().saturating_sub(CHARTS_KEPT - 1));
        self.0.push_mut(KnownChart {
            defaults: defaults.clone(),
            reused_digests: reused_digests.unwrap_or_default(),
        })
    }
}

impl DefaultsSource {
    fn own(record: &Record, chart: Digest, digest: Digest, are_doubtful: bool) -> Self {
        let (chart_version, values) =
            (record.chart.metadata.version.clone(), record.chart.values.clone());
        Self {
            chart,
            defaults: Arc::new(Defaults { chart, chart_version, values, digest, are_doubtful }),
            is_reused: false,
        }
    }
}

/// Whether the record's defaults are the baseline's computed values, give or take what Helm does to
/// subcharts.
fn reuses(record: &Record, chart: Digest, baseline: &Revision) -> bool {
    let stored = &record.chart.values;
    let subcharts: HashSet<_> = record.chart.subcharts().collect();
    let is_in_subchart = |path: &Path| {
        baseline.is_in_subchart(path)
            || path.keys().next().is_some_and(|key| subcharts.contains(key))
    };
    // Newer Helms write a null that is supplied with the flag into the baseline's record, after
    // reading it.
    let was_nulled = |path: &Path| {
        (1..=path.segments().len())
            .any(|n| baseline.supplied(&path.prefix(n)) == Some(&Value::Null))
    };
    let agrees = |(path, _): &(Path, &Value)| {
        let (old, new) = (baseline.computed(path), path.get(stored));
        let is_helms_doing = || {
            is_in_subchart(path)
                && (old.is_none() || new.is_none() || path.keys().nth(1) == Some("global"))
        };
        same_or_absent(old, new)
            || (is_blank(old) && is_blank(new))
            || is_helms_doing()
            || was_nulled(path)
    };
    let shows = |path: &Path| same_or_absent(baseline.computed(path), path.get(stored));
    // A new chart may have adopted the user's values as its defaults, but then the user stops
    // supplying them.
    let is_still_supplied =
        || baseline.overrides.iter().any(|path| path.get(&record.supplied).is_some());

    baseline.overrides.iter().any(shows)
        && leaves(&baseline.computed).iter().all(agrees)
        && leaves(stored).iter().all(agrees)
        && (chart == baseline.chart() || is_still_supplied())
}
