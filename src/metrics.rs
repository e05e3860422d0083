//! The Prometheus metrics, made anew for each scrape so that a series goes with its release.

use std::collections::BTreeMap;

use jiff::Timestamp;
use prometheus::TextEncoder;
use prometheus::proto::{Counter, Gauge, LabelPair, Metric, MetricFamily, MetricType};

use crate::audit::{Kind, Severity};
use crate::recorder::Health;
use crate::store::{Gauges, OpenCritical, ReleaseGauges};

/// How many of a finding's keys get a series, for the text of its alert.
const KEYS_NAMED: usize = 3;
/// A key is the user's text, and may be of any length.
const LONGEST_PATH: usize = 120;

/// Each name, after `helm_logbook_`, with its help. One that ends in `_total` is a counter.
const FAMILIES: &[(&str, &str)] = &[
    ("build_info", "Always 1, with the version of helm-logbook."),
    ("finding_key_info", "Always 1, for each of the worst few keys of an open critical finding."),
    ("finding_keys", "Keys of an open critical finding that are not yet put right."),
    ("finding_timestamp_seconds", "When the revision of an open critical finding was deployed."),
    ("findings_open", "Open findings."),
    ("findings_total", "Findings opened since the process started."),
    ("first_sync_timestamp_seconds", "When this database first recorded the cluster."),
    ("forbidden_scopes", "Lists of Secrets or ConfigMaps that the API server refuses."),
    ("guard_connection_errors_total", "Connections to the guard that ended without an answer."),
    ("guard_requests_total", "Admission requests that the guard answered."),
    (
        "last_sync_timestamp_seconds",
        "Until when all of the cluster's changes are stored and judged; 0 before the first sync.",
    ),
    ("release_deployed_timestamp_seconds", "When the latest revision was deployed."),
    ("release_info", "Always 1, with the chart and status of the latest revision."),
    ("release_revision", "The number of the latest revision."),
    ("revisions_recorded_total", "Revisions recorded since the process started."),
    ("store_errors_total", "Failed attempts to write to the database."),
    ("store_size_bytes", "Size of the database and its write-ahead log."),
    ("unreadable_records", "Helm Secrets and ConfigMaps in the cluster that cannot be read."),
    ("values_defaulted", "Keys of open values-lost findings that fell back to a chart default."),
    ("values_lost", "Keys of open values-lost findings that are not yet put right."),
    ("watch_errors_total", "Failed lists and watches."),
];

#[derive(Default)]
struct Page(BTreeMap<&'static str, Vec<Metric>>);

pub fn render(gauges: &Gauges, health: &Health) -> prometheus::Result<String> {
    let mut page = Page::default();
    page.add_health(health);
    page.add_store(gauges, health);
    gauges.releases.iter().for_each(|release| page.add_release(release));
    gauges.critical.iter().for_each(|finding| page.add_finding(finding));
    let mut families = page.into_families();
    // The default registry holds the process metrics, on Linux.
    families.extend(prometheus::gather());
    TextEncoder::new().encode_to_string(&families)
}

impl Page {
    fn add(&mut self, name: &'static str, labels: &[&[(&str, &str)]], value: f64) {
        let pair = |(name, value): &(&str, &str)| {
            let mut pair = LabelPair::default();
            pair.set_name((*name).into());
            pair.set_value((*value).into());
            pair
        };
        let mut metric = Metric::from_label(labels.iter().copied().flatten().map(pair).collect());
        if is_counter(name) {
            let mut counter = Counter::default();
            counter.set_value(value);
            metric.set_counter(counter);
        } else {
            let mut gauge = Gauge::default();
            gauge.set_value(value);
            metric.set_gauge(gauge);
        }
        self.0.entry(name).or_default().push(metric);
    }

    fn into_families(mut self) -> Vec<MetricFamily> {
        let family = |(name, help): &(&'static str, &str)| {
            let mut family = MetricFamily::default();
            family.set_metric(self.0.remove(name)?);
            family.set_name(format!("helm_logbook_{name}"));
            family.set_help((*help).into());
            family.set_field_type(if is_counter(name) { MetricType::COUNTER } else { MetricType::GAUGE });
            Some(family)
        };
        let families = FAMILIES.iter().filter_map(family).collect();
        debug_assert!(self.0.is_empty(), "every metric is among FAMILIES");
        families
    }

    fn add_health(&mut self, health: &Health) {
        let counts = health.counts();
        self.add("build_info", &[&[("version", env!("CARGO_PKG_VERSION"))]], 1.0);
        self.add("revisions_recorded_total", &[], counts.revisions_recorded as f64);
        self.add("store_errors_total", &[], counts.store_errors as f64);
        // Each starts at 0, or `increase()` would miss the first finding.
        for &kind in <Kind as clap::ValueEnum>::value_variants() {
            for &severity in <Severity as clap::ValueEnum>::value_variants() {
                let opened = counts.findings.get(&(kind, severity)).copied().unwrap_or(0);
                self.add(
                    "findings_total",
                    &[&[("kind", kind.as_str()), ("severity", severity.as_str())]],
                    opened as f64,
                );
            }
        }
        for (outcome, requests) in &counts.guard_requests {
            self.add("guard_requests_total", &[&[("outcome", outcome)]], *requests as f64);
        }
        if !counts.guard_requests.is_empty() {
            self.add("guard_connection_errors_total", &[], counts.guard_connection_errors as f64);
        }
        for (cluster, health) in health.clusters() {
            let labels: &[&[_]] = &[&[("kube_cluster", cluster.as_str())]];
            self.add("last_sync_timestamp_seconds", labels, health.synced_at.map_or(0.0, seconds));
            self.add("watch_errors_total", labels, health.errors as f64);
            self.add("forbidden_scopes", labels, health.forbidden_scopes.into());
        }
    }

    fn add_store(&mut self, gauges: &Gauges, health: &Health) {
        self.add("store_size_bytes", &[], gauges.size_bytes as f64);
        for cluster in health.clusters().keys() {
            let unreadable = gauges.unreadable.iter().find(|(name, _)| name == cluster).map_or(0, |(_, count)| *count);
            self.add("unreadable_records", &[&[("kube_cluster", cluster)]], unreadable.into());
        }
        for (cluster, since) in &gauges.first_sync {
            self.add("first_sync_timestamp_seconds", &[&[("kube_cluster", cluster)]], seconds(*since));
        }
    }

    fn add_release(&mut self, release: &ReleaseGauges) {
        let own = &release_labels(&release.cluster, &release.namespace, &release.release);
        let ReleaseGauges { chart, chart_version, app_version, status, .. } = release;
        let info =
            [("chart", &**chart), ("chart_version", chart_version), ("app_version", app_version), ("status", status)];
        self.add("release_info", &[own, &info], 1.0);
        self.add("release_revision", &[own], release.revision.into());
        self.add("release_deployed_timestamp_seconds", &[own], seconds(release.deployed_at));
        for open in &release.open {
            self.add(
                "findings_open",
                &[own, &[("kind", open.kind.as_str()), ("severity", open.severity.as_str())]],
                open.findings.into(),
            );
        }
        for severity in [Severity::Critical, Severity::Warning] {
            let open = release.open.iter().find(|open| (open.kind, open.severity) == (Kind::ValuesLost, severity));
            let labels: &[&[_]] = &[own, &[("severity", severity.as_str())]];
            self.add("values_lost", labels, open.map_or(0, |open| open.keys).into());
            self.add("values_defaulted", labels, open.map_or(0, |open| open.defaulted).into());
        }
    }

    fn add_finding(&mut self, finding: &OpenCritical) {
        let own = &release_labels(&finding.cluster, &finding.namespace, &finding.release);
        let id = &[("id", finding.id.as_str())];
        let (revision, baseline) =
            (finding.revision.to_string(), finding.baseline.map(|number| number.to_string()).unwrap_or_default());
        let about = [("kind", &*finding.kind), ("revision", &revision), ("baseline", &baseline)];
        self.add("finding_timestamp_seconds", &[own, id, &about], seconds(finding.deployed_at));
        self.add("finding_keys", &[own, id], finding.outstanding.len() as f64);
        for (rank, path) in (1..=KEYS_NAMED).zip(&finding.outstanding) {
            let path = crate::text::printable(&path[..path.floor_char_boundary(LONGEST_PATH)]);
            self.add("finding_key_info", &[own, id, &[("rank", &rank.to_string()), ("path", &path)]], 1.0);
        }
    }
}

fn release_labels<'a>(cluster: &'a str, namespace: &'a str, release: &'a str) -> [(&'static str, &'a str); 3] {
    [("kube_cluster", cluster), ("namespace", namespace), ("release", release)]
}

fn is_counter(name: &str) -> bool {
    name.ends_with("_total")
}

fn seconds(time: Timestamp) -> f64 {
    time.as_millisecond() as f64 / 1000.0
}
