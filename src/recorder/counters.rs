//! What the daemon counts and times, since it started.

use clap::ValueEnum;
use prometheus::core::Collector;
use prometheus::proto::MetricFamily;
use prometheus::{Histogram, HistogramOpts, IntCounter, IntCounterVec, Opts, Registry};

use crate::audit::{Kind, Severity};
use crate::text::count;

const SECONDS: [f64; 12] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, 120.0];
const FIXED_NAMES: &str = "the names are fixed, and each is registered once";

pub struct Counters {
    registry: Registry,
    /// These two are only for progress lines and the summary of `scan`.
    pub records_seen: IntCounter,
    pub records_unreadable: IntCounter,
    pub revisions_recorded: IntCounter,
    pub store_errors: IntCounter,
    /// By kind and severity.
    pub findings: IntCounterVec,
    /// By cluster.
    pub watch_errors: IntCounterVec,
    pub review_duration: Histogram,
    pub verdict_lag: Histogram,
}

impl Default for Counters {
    fn default() -> Self {
        let unexported = |name| IntCounter::new(name, name).expect(FIXED_NAMES);
        let registry = Registry::new_custom(Some("helm_logbook".into()), None).expect(FIXED_NAMES);
        let histogram = |name, help| {
            let options = HistogramOpts::new(name, help).buckets(SECONDS.into());
            register(&registry, Histogram::with_opts(options))
        };
        let counter = |name, help| register(&registry, IntCounter::new(name, help));
        let by = |name, help, labels| {
            register(&registry, IntCounterVec::new(Opts::new(name, help), labels))
        };
        let counters = Self {
            records_seen: unexported("records_seen"),
            records_unreadable: unexported("records_unreadable"),
            revisions_recorded: counter(
                "revisions_recorded_total",
                "Revisions recorded since the process started.",
            ),
            store_errors: counter(
                "store_errors_total",
                "Failed attempts to write to the database.",
            ),
            findings: by(
                "findings_total",
                "Findings opened since the process started.",
                &["kind", "severity"],
            ),
            watch_errors: by("watch_errors_total", "Failed lists and watches.", &["kube_cluster"]),
            review_duration: histogram(
                "review_duration_seconds",
                "How long it took to derive a release's values and findings.",
            ),
            verdict_lag: histogram(
                "verdict_lag_seconds",
                "From Helm's writing of a revision, by its own clock, until its verdict is stored.",
            ),
            registry,
        };
        // Each starts at 0, or `increase()` would miss the first finding.
        for kind in Kind::value_variants() {
            for severity in Severity::value_variants() {
                counters.findings.with_label_values(&[kind.as_str(), severity.as_str()]);
            }
        }
        counters
    }
}

impl Counters {
    /// How far a first sync has come. The API server does not say how much is left.
    pub fn progress(&self) -> String {
        let records = count(self.records_seen.get() as usize, "record");
        let reviews = count(self.review_duration.get_sample_count() as usize, "review");
        format!("{records} read, {reviews} done")
    }

    /// Exports a counter of a part that is not always on, such as the guard.
    pub fn add<C: Collector + Clone + 'static>(&self, counter: prometheus::Result<C>) -> C {
        register(&self.registry, counter)
    }

    pub fn gather(&self) -> Vec<MetricFamily> {
        self.registry.gather()
    }
}

fn register<C: Collector + Clone + 'static>(registry: &Registry, made: prometheus::Result<C>) -> C {
    let collector = made.expect(FIXED_NAMES);
    registry.register(Box::new(collector.clone())).expect(FIXED_NAMES);
    collector
}
