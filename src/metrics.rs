//! The Prometheus metrics, made anew for each scrape so that a series goes with its release.
//!
//! The gauges' text is written directly. The prometheus crate holds each label of each series in strings of
//! its own, which for a thousand releases takes a third of the daemon's memory.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use jiff::Timestamp;
use prometheus::TextEncoder;

use crate::audit::{Harm, Kind, Severity};
use crate::logbook::{Finding, Keys};
use crate::recorder::Health;
use crate::recovery::deleted_claims;
use crate::store::{Gauges, OpenCritical, ReleaseGauges};
use crate::text::{is_command, printable};

const PREFIX: &str = "helm_logbook_";
/// How many of a finding's keys get a series, for the text of its alert.
const KEYS_NAMED: usize = 3;
/// A key is the user's text, and may be of any length.
const LONGEST_PATH: usize = 120;
const RESOURCES_NAMED: usize = 5;
/// Mimir refuses a series with a label of more than 2,048 bytes.
const LONGEST_TEXT: usize = 1000;

/// Each gauge's name, after the prefix, with its help.
const FAMILIES: &[(&str, &str)] = &[
    ("build_info", "Always 1, with the version of helm-logbook."),
    ("finding_info", "Always 1, with the text of the alert for a finding that pages."),
    ("finding_key_info", "Always 1, for each of the worst few keys of an open critical finding."),
    ("finding_keys", "Keys of an open critical finding that are not yet put right."),
    ("finding_paging", "1 if an open critical finding pages; 0 if it was old at the first sync."),
    ("finding_timestamp_seconds", "When the revision of an open critical finding was deployed."),
    ("findings_nearly_paged", "Open values-lost warnings that may be accidents."),
    ("findings_open", "Open findings."),
    ("first_sync_timestamp_seconds", "When this database first recorded the cluster."),
    ("forbidden_scopes", "Lists of Secrets or ConfigMaps that the API server refuses."),
    (
        "last_sync_timestamp_seconds",
        "Until when all of the cluster's changes are stored and judged; 0 before the first sync.",
    ),
    ("release_deployed_timestamp_seconds", "When the latest revision was deployed."),
    ("release_info", "Always 1, with the chart and status of the latest revision."),
    ("release_record_bytes", "Size of the latest record, as Kubernetes counts it against 1 MiB."),
    ("release_revision", "The number of the latest revision."),
    ("releases_unjudged", "Releases whose latest revision has no verdict."),
    ("store_size_bytes", "Size of the database and its write-ahead log."),
    ("unreadable_records", "Helm Secrets and ConfigMaps in the cluster that cannot be read."),
    ("values_defaulted", "Keys of open values-lost findings that fell back to a chart default."),
    ("values_lost", "Keys of open values-lost findings that are not yet put right."),
];

/// The lines of each family's series.
#[derive(Default)]
struct Page(BTreeMap<&'static str, String>);

/// Labels as they stand between the braces of a series.
#[derive(Default)]
struct Labels(String);

/// `paging` are the findings whose alerts get a text.
pub fn render(
    gauges: Option<&Gauges>,
    paging: &[Finding],
    health: &Health,
) -> prometheus::Result<String> {
    let mut page = Page::default();
    page.add_health(health);
    if let Some(gauges) = gauges {
        page.add_store(gauges, health);
        for release in &gauges.releases {
            page.add_release(release, gauges.is_unjudged(release));
        }
        for finding in &gauges.critical {
            page.add_finding(finding, gauges.first_sync.get(&finding.cluster).copied());
        }
    }
    paging.iter().for_each(|finding| page.add_text(finding));
    // The default registry holds the process metrics, on Linux.
    let own = [health.counters.gather(), prometheus::gather()].concat();
    Ok(page.finish(&TextEncoder::new().encode_to_string(&own)?))
}

impl Labels {
    fn of(pairs: &[(&str, &str)]) -> Self {
        Self::default().and(pairs)
    }

    /// Alerts are routed by where a release runs. That stands twice, since some scrapes overwrite
    /// `namespace` with the daemon's own.
    fn of_release(cluster: &str, stored_in: &str, runs_in: Option<&str>, release: &str) -> Self {
        let namespace = runs_in.unwrap_or(stored_in);
        let labels = Self::of(&[
            ("kube_cluster", cluster),
            ("namespace", namespace),
            ("release_namespace", namespace),
            ("release", release),
        ]);
        if namespace == stored_in {
            labels
        } else {
            labels.and(&[("storage_namespace", stored_in)])
        }
    }

    fn and(&self, pairs: &[(&str, &str)]) -> Self {
        let mut text = String::with_capacity(self.0.len() + 128) + &self.0;
        for (name, value) in pairs {
            let separator = if text.is_empty() { "" } else { "," };
            text.extend([separator, name, "=\""]);
            for c in value.chars() {
                match c {
                    '\\' | '"' => text.extend(['\\', c]),
                    '\n' => text += r"\n",
                    _ => text.push(c),
                }
            }
            text.push('"');
        }
        Self(text)
    }
}

impl Page {
    fn add(&mut self, name: &'static str, Labels(labels): &Labels, value: impl Display) {
        let (open, close) = if labels.is_empty() { ("", "") } else { ("{", "}") };
        let lines = self.0.entry(name).or_default();
        lines.extend([PREFIX, name, open, labels, close, " "]);
        _ = writeln!(lines, "{value}");
    }

    fn finish(mut self, own: &str) -> String {
        let mut pieces = Vec::new();
        for (name, help) in FAMILIES {
            let Some(series) = self.0.remove(name) else { continue };
            pieces.push(format!("# HELP {PREFIX}{name} {help}\n# TYPE {PREFIX}{name} gauge\n"));
            pieces.push(series);
        }
        debug_assert!(self.0.is_empty(), "every metric is among FAMILIES");
        pieces.push(own.into());
        pieces.concat()
    }

    fn add_health(&mut self, health: &Health) {
        self.add("build_info", &Labels::of(&[("version", env!("CARGO_PKG_VERSION"))]), 1);
        for (cluster, health) in health.clusters() {
            let labels = &Labels::of(&[("kube_cluster", &cluster)]);
            self.add("last_sync_timestamp_seconds", labels, health.synced_at.map_or(0.0, seconds));
            self.add("forbidden_scopes", labels, health.forbidden_scopes);
        }
    }

    fn add_store(&mut self, gauges: &Gauges, health: &Health) {
        self.add("store_size_bytes", &Labels::default(), gauges.size_bytes);
        for cluster in health.clusters().keys() {
            let unjudged = gauges.unjudged.iter().filter(|(name, ..)| name == cluster).count();
            let labels = &Labels::of(&[("kube_cluster", cluster)]);
            self.add("unreadable_records", labels, gauges.unreadable.get(cluster).unwrap_or(&0));
            self.add("releases_unjudged", labels, unjudged);
        }
        for (cluster, since) in &gauges.first_sync {
            let labels = &Labels::of(&[("kube_cluster", cluster)]);
            self.add("first_sync_timestamp_seconds", labels, seconds(*since));
        }
    }

    fn add_release(&mut self, release: &ReleaseGauges, is_unjudged: bool) {
        let runs_in = release.resource_namespace.as_deref();
        let own =
            &Labels::of_release(&release.cluster, &release.namespace, runs_in, &release.release);
        let ReleaseGauges { chart, chart_version, app_version, status, .. } = release;
        let info = [
            ("chart", &**chart),
            ("chart_version", chart_version),
            ("app_version", app_version),
            ("status", status),
        ];
        self.add("release_info", &own.and(&info), 1);
        self.add("release_revision", own, release.revision);
        self.add("release_deployed_timestamp_seconds", own, seconds(release.deployed_at));
        if let Some(bytes) = release.record_bytes {
            self.add("release_record_bytes", own, bytes);
        }
        for open in &release.open {
            let labels =
                own.and(&[("kind", open.kind.as_str()), ("severity", open.severity.as_str())]);
            self.add("findings_open", &labels, open.findings);
            if open.nearly_paged > 0 && open.severity == Severity::Warning {
                self.add("findings_nearly_paged", own, open.nearly_paged);
            }
        }
        for severity in [Severity::Critical, Severity::Warning, Severity::Info] {
            let mut losses = release.open.iter().filter(|open| open.kind == Kind::ValuesLost);
            let open = losses.find(|open| open.severity == severity);
            // Without a verdict, 0 would be an all-clear that nobody gave. Nobody alerts on
            // `info`, so its zeros would only cost series.
            if (is_unjudged || severity == Severity::Info) && open.is_none() {
                continue;
            }
            let labels = &own.and(&[("severity", severity.as_str())]);
            self.add("values_lost", labels, open.map_or(0, |open| open.keys));
            self.add("values_defaulted", labels, open.map_or(0, |open| open.defaulted));
        }
    }

    fn add_finding(&mut self, finding: &OpenCritical, first_sync: Option<Timestamp>) {
        let runs_in = finding.resource_namespace.as_deref();
        let own =
            &Labels::of_release(&finding.cluster, &finding.namespace, runs_in, &finding.release)
                .and(&[("id", &finding.id)]);
        let baseline = finding.baseline.map(|number| number.to_string()).unwrap_or_default();
        let about = &own.and(&[
            ("kind", &finding.kind),
            ("harm", finding.harm.map_or("", Harm::as_str)),
            ("revision", &finding.revision.to_string()),
            ("baseline", &baseline),
        ]);
        self.add("finding_timestamp_seconds", about, seconds(finding.deployed_at));
        if let Some(first_sync) = first_sync {
            self.add("finding_paging", about, u8::from(finding.pages(first_sync)));
        }
        self.add("finding_keys", own, finding.outstanding.len());
        for (rank, path) in (1..=KEYS_NAMED).zip(&finding.outstanding) {
            let path = printable(&path[..path.floor_char_boundary(LONGEST_PATH)]);
            let labels = own.and(&[("rank", &rank.to_string()), ("path", &path)]);
            self.add("finding_key_info", &labels, 1);
        }
    }

    /// What somebody who has only a phone must know. It names resources and keys, and no value.
    fn add_text(&mut self, finding: &Finding) {
        let Finding { cluster, namespace, release, id, detail, .. } = finding;
        let (harmed, keys) = (detail.harmed_resources(), Keys::of(finding));
        let (named, others) = harmed.split_at(harmed.len().min(RESOURCES_NAMED));
        let others = (!others.is_empty()).then(|| format!("and {} more", others.len()));
        let lost = (!keys.all.is_empty()).then(|| format!("{}: {}", keys.label, keys.outline()));
        let texts = [
            ("summary", detail.summary.clone()),
            ("effects", named.iter().cloned().chain(others).collect::<Vec<_>>().join("; ")),
            ("keys", lost.unwrap_or_default()),
            ("cause", detail.reasons.first().cloned().unwrap_or_default()),
            ("caution", deleted_claims(&detail.deleted_claims).unwrap_or_default()),
        ];
        let runs_in = detail.resource_namespace.as_deref();
        let mut labels =
            Labels::of_release(cluster, namespace, runs_in, release).and(&[("id", id)]);
        for (name, text) in texts {
            let text = printable(&text);
            labels = labels.and(&[(name, &text[..text.floor_char_boundary(LONGEST_TEXT)])]);
        }
        // A command that was cut short would do something else.
        if let Some(target) = finding.target.filter(|_| detail.advice.len() <= LONGEST_TEXT) {
            let target =
                if is_command(&detail.advice) { target.to_string() } else { String::new() };
            labels = labels.and(&[("target", &target), ("fix", &detail.advice)]);
        }
        self.add("finding_info", &labels, 1);
    }
}

fn seconds(time: Timestamp) -> f64 {
    time.as_millisecond() as f64 / 1000.0
}

#[cfg(test)]
mod tests {
    use prometheus::{Gauge, Opts, core::Collector};

    use super::*;

    #[test]
    fn a_series_reads_as_the_prometheus_crate_writes_it() {
        let (name, help) = FAMILIES[0];
        let hostile = "a\"} 1\nforged{b=\"\\ é";
        let gauge = Gauge::with_opts(
            Opts::new(format!("{PREFIX}{name}"), help).const_label("version", hostile),
        )
        .unwrap();
        gauge.set(1_766_678_400.25);

        let mut page = Page::default();
        page.add(name, &Labels::of(&[("version", hostile)]), gauge.get());
        assert_eq!(page.finish(""), TextEncoder::new().encode_to_string(&gauge.collect()).unwrap());
    }
}
