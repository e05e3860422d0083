//! Generated releases. Their text is words and numbers drawn from a seed, so that it compresses
//! about as real charts do.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufWriter, Write as _};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Logbook, Revision};

const WORDS: &str = "api batch cache client cluster config queue data default edge event export filter gateway group health \
    host index job limit log metric mode node page policy pool port probe proxy range region report retry route rule scale \
    search server service shard size source store stream target task timeout topic trace update user volume window worker zone";
const DISTINCT_CHARTS: usize = 100;
const VALUES_PER_SECTION: usize = 10;
/// One revision in this many is a hand-run `--set`.
const ACCIDENT_PERIOD: usize = 20;

#[derive(Clone, Copy)]
pub struct Size {
    values: usize,
    /// One value in this many is supplied.
    supplied_period: usize,
    resources: usize,
    lines_per_resource: usize,
}

impl Size {
    /// A Secret of about 17 KiB, as in real histories of in-house charts.
    pub const TYPICAL: Self =
        Self { values: 120, supplied_period: 5, resources: 10, lines_per_resource: 44 };
    /// A Secret close to the limit of 1 MiB, with a manifest of several MiB.
    pub const LARGE: Self =
        Self { values: 5000, supplied_period: 2, resources: 640, lines_per_resource: 76 };
    /// What a controller writes for a small chart.
    pub const SMALL: Self =
        Self { values: 40, supplied_period: 4, resources: 3, lines_per_resource: 20 };
}

struct Dice(blake3::OutputReader, Vec<&'static str>);

impl Dice {
    fn new(seed: usize) -> Self {
        Self(
            blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof(),
            WORDS.split_whitespace().collect(),
        )
    }

    fn below(&mut self, bound: usize) -> usize {
        let mut bytes = [0; 4];
        self.0.fill(&mut bytes);
        u32::from_le_bytes(bytes) as usize % bound
    }

    fn words(&mut self, count: usize, separator: &str) -> String {
        let picks: Vec<_> = (0..count).map(|_| self.below(self.1.len())).collect();
        picks.into_iter().map(|pick| self.1[pick]).collect::<Vec<_>>().join(separator)
    }
}

/// One release. Its revisions differ by an image tag, unless they are accidents.
pub struct Generated {
    pub namespace: String,
    pub name: String,
    number: usize,
    chart: Value,
    supplied: Value,
    /// Each resource with the supplied values, and with the defaults.
    resources: Vec<[String; 2]>,
    has_accidents: bool,
}

impl Generated {
    pub fn new(number: usize, size: Size) -> Self {
        let (mut dice, mut own) =
            (Dice::new(number % DISTINCT_CHARTS), Dice::new(DISTINCT_CHARTS + number));
        let (namespace, name) = (format!("team-{}", number / 10), format!("app-{number}"));
        let (mut defaults, mut supplied, mut paths) =
            (json!({"image": {"tag": "0"}}), json!({}), Vec::new());
        for index in 0..size.values {
            let section = format!("section{}", index / VALUES_PER_SECTION);
            let key = format!("{}{index}", dice.words(2, "_"));
            defaults[&section][&key] =
                if index % 3 == 0 { dice.below(1000).into() } else { dice.words(2, "-").into() };
            if index % size.supplied_period == 0 {
                supplied[&section][&key] = if index % 3 == 0 {
                    (1000 + own.below(1000)).into()
                } else {
                    own.words(3, "-").into()
                };
            }
            paths.push((section, key));
        }

        let (mut templates, mut resources) = (Vec::new(), Vec::new());
        for index in 0..size.resources {
            let head = |name: &str| {
                format!(
                    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}-{index}\ndata:\n"
                )
            };
            let (mut template, mut rendered) =
                (head("{{ .Release.Name }}"), [head(&name), head(&name)]);
            for line in 0..size.lines_per_resource {
                let (section, key) = &paths[(index * size.lines_per_resource + line) % paths.len()];
                let field =
                    format!("  app.example.org/configuration.{}.{line}", dice.words(2, "."));
                writeln!(template, "{field}: {{{{ .Values.{section}.{key} | quote }}}}").unwrap();
                let (default, set) = (&defaults[section][key], &supplied[section][key]);
                for (text, value) in
                    rendered.iter_mut().zip([if set.is_null() { default } else { set }, default])
                {
                    writeln!(text, "{field}: '{value}'").unwrap();
                }
            }
            // A large chart renders most of its resources in loops.
            if index < 80 {
                template += "  image: {{ .Values.image.tag }}\n";
                templates
                    .push(json!({"name": format!("templates/{index}.yaml"), "data": BASE64_STANDARD.encode(template)}));
            }
            resources.push(rendered);
        }
        let readme =
            json!({"name": "README.md", "data": BASE64_STANDARD.encode(dice.words(600, " "))});
        let metadata = json!({"apiVersion": "v2", "name": format!("chart-{}", number % DISTINCT_CHARTS), "version": "1.0.0"});
        let chart = json!({"metadata": metadata, "templates": templates, "values": defaults, "files": [readme]});
        Self { namespace, name, number, chart, supplied, resources, has_accidents: true }
    }

    pub fn without_accidents(self) -> Self {
        Self { has_accidents: false, ..self }
    }

    /// Revision `revision` of a history whose latest is `latest`. Revisions are a day apart, and
    /// releases a minute.
    pub fn secret(&self, revision: usize, latest: usize) -> Value {
        let is_accident = self.has_accidents
            && revision > 1
            && (revision + self.number).is_multiple_of(ACCIDENT_PERIOD);
        self.secret_as(revision, latest, is_accident)
    }

    pub fn secret_as(&self, revision: usize, latest: usize, is_accident: bool) -> Value {
        let start: Timestamp = "2026-01-01T00:00:00Z".parse().unwrap();
        let time = |revision: usize| {
            start + SignedDuration::from_mins((revision * 1440 + self.number) as i64)
        };
        let tag = format!("1.{revision}.0");
        let mut supplied = if is_accident { json!({}) } else { self.supplied.clone() };
        supplied["image"] = json!({"tag": tag});
        let mut manifest = String::new();
        for (index, rendered) in self.resources.iter().enumerate() {
            write!(
                manifest,
                "---\n# Source: chart/templates/{index}.yaml\n{}",
                rendered[usize::from(is_accident)]
            )
            .unwrap();
            if index < 3 {
                writeln!(manifest, "  image: {tag}").unwrap();
            }
        }
        let status = if revision == latest { "deployed" } else { "superseded" };
        let record = json!({
            "name": self.name, "namespace": self.namespace, "version": revision,
            "info": {"first_deployed": time(1), "last_deployed": time(revision), "status": status, "description": "Upgrade complete"},
            "chart": self.chart, "config": supplied, "manifest": manifest,
        });
        Revision { record, labels: json!({}) }.secret()
    }

    pub fn history(&self, revisions: usize) -> impl Iterator<Item = Value> {
        (1..=revisions).map(move |revision| self.secret(revision, revisions))
    }
}

/// What etcd holds of a Secret's record.
pub fn secret_bytes(secret: &Value) -> f64 {
    secret["data"]["release"].as_str().unwrap().len() as f64 * 3.0 / 4.0
}

/// Writes `dump.json` in the folder that the commands of `logbook` run in.
pub fn write_dump(logbook: &Logbook, secrets: impl IntoIterator<Item = Value>) {
    let mut dump = BufWriter::new(File::create(logbook.path("dump.json")).unwrap());
    write!(dump, r#"{{"apiVersion":"v1","kind":"List","items":["#).unwrap();
    for (position, secret) in secrets.into_iter().enumerate() {
        write!(dump, "{}{secret}", if position > 0 { "," } else { "" }).unwrap();
    }
    write!(dump, "]}}").unwrap();
    dump.flush().unwrap();
}
