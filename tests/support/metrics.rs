//! Reading Prometheus's text format.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

static LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\w+)="((?:[^"\\]|\\.)*)""#).unwrap());

/// One scrape.
#[derive(Debug)]
pub struct Metrics {
    pub text: String,
}

#[derive(Debug, PartialEq)]
pub struct Sample {
    pub labels: BTreeMap<String, String>,
    pub value: f64,
}

impl Metrics {
    /// The series of `helm_logbook_<name>` that have all of `labels`.
    pub fn samples(&self, name: &str, labels: &[(&str, &str)]) -> Vec<Sample> {
        let prefix = format!("helm_logbook_{name}");
        let parse = |line: &str| {
            let rest = line.strip_prefix(&prefix).filter(|rest| rest.starts_with(['{', ' ']))?;
            let (series, value) = rest.rsplit_once(' ')?;
            let labels = LABEL
                .captures_iter(series)
                .map(|label| (label[1].into(), label[2].into()))
                .collect();
            Some(Sample { labels, value: value.parse().unwrap() })
        };
        let wanted = |sample: &Sample| {
            labels.iter().all(|(k, v)| sample.labels.get(*k).is_some_and(|own| own == v))
        };
        self.text.lines().filter_map(parse).filter(wanted).collect()
    }

    /// The sum of those series, or `None` if there are none.
    pub fn find(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        let values = self.samples(name, labels).into_iter().map(|sample| sample.value);
        values.reduce(|sum, value| sum + value)
    }

    /// The sum of those series, of which there must be one: a misspelt name must not read as 0.
    #[track_caller]
    pub fn sum(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        let Some(sum) = self.find(name, labels) else {
            panic!("no series {name} with {labels:?} in\n{}", self.text)
        };
        sum
    }
}
