//! Snapshots of verdicts and masks.
//!
//! A verdict on record is told from one of today's rules by `RULES_VERSION`, and history is masked
//! anew when that rises. So neither snapshot may change without it.

use std::fmt::Write;
use std::fs;

use jiff::SignedDuration;
use serde::Deserialize;

use super::*;
use crate::audit::{Finding, Origin};
use crate::expected::{assert_holds, difference, repository};

#[track_caller]
fn assert_snapshot(name: &str, text: &str) {
    let file = repository("src/core/review/tests").join(name);
    let heading = format!("RULES_VERSION {RULES_VERSION}\n");
    let stored = fs::read_to_string(&file).unwrap_or_default();
    if let Some(old) = stored.strip_prefix(&heading).filter(|old| *old != text) {
        panic!(
            "{}\nIf this change is meant, raise RULES_VERSION. If no release has had version \
             {RULES_VERSION} yet, delete {name} instead. Then write the snapshots with \
             `WRITE_EXPECTED=1 cargo test --lib expected`.",
            difference(old, text)
        );
    }
    assert_holds(&file, &(heading + text));
}

/// Reads every value, so that no key is unread.
const TEMPLATE: &str = "replicas: {{ .Values.replicaCount }}\nspec: {{ toJson .Values }}";

/// A team that mostly edits its values file, and now and then has an accident.
struct Team {
    random: fastrand::Rng,
    file: Value,
    earlier_files: Vec<Value>,
    defaults: Value,
    chart_version: String,
    clock: Timestamp,
}

impl Team {
    fn new(seed: u64) -> Self {
        let defaults = fs::read_to_string(repository("tests/charts/payments-api/values.yaml"));
        let file = json!({
            "replicaCount": 6,
            "image": {"tag": "1.4.0"},
            "config": {"profile": "prod", "gatewayUrl": "https://pay.example.org", "gatewayTimeout": "2s"},
            "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}, "limits": {"memory": "2Gi"}},
            "podAnnotations": {"example.org/team": "payments"},
        });
        Self {
            random: fastrand::Rng::with_seed(seed),
            earlier_files: vec![file.clone()],
            file,
            defaults: serde_saphyr::from_str(&defaults.unwrap()).unwrap(),
            chart_version: "1.0.0".into(),
            clock: Fixture::new(1).record().first_deployed,
        }
    }

    /// What the team does next, and the values that it supplies.
    fn step(&mut self) -> (&'static str, Value) {
        let mut supplied = self.file.clone();
        let what = match self.random.u8(0..16) {
            0 => {
                supplied = json!({"image": {"tag": "1.4.1"}});
                "--set without the file"
            }
            1 => {
                supplied["config"]["gatewayUrl"] = json!("");
                "an empty variable"
            }
            2 => {
                let resources = supplied.as_object_mut().unwrap().remove("resources");
                supplied["image"]["resources"] = resources.unwrap();
                "a wrong indentation"
            }
            3 => {
                supplied = self.random.choice(&self.earlier_files).unwrap().clone();
                "an earlier file"
            }
            4 => {
                supplied["config"] =
                    json!({"profile": "staging", "gatewayUrl": "https://pay.staging.example.org"});
                "the settings of staging"
            }
            5 => {
                supplied.as_object_mut().unwrap().retain(|_, _| self.random.bool());
                "a part of the file"
            }
            6 => {
                supplied["replicaCuont"] = json!(3);
                "a misspelled key"
            }
            7 => self.change_chart(),
            edit => {
                let what = self.edit(edit);
                supplied = self.file.clone();
                what
            }
        };
        self.earlier_files.push(self.file.clone());
        self.clock += SignedDuration::from_hours(1 + self.random.i64(0..400));
        (what, supplied)
    }

    fn change_chart(&mut self) -> &'static str {
        let major = self.random.u8(1..4);
        self.chart_version = format!("{major}.0.0");
        let defaults = self.defaults.as_object_mut().unwrap();
        let section = defaults.remove("config").or_else(|| defaults.remove("settings")).unwrap();
        defaults.insert(if major == 3 { "settings" } else { "config" }.into(), section);
        if major == 3 { "a chart that calls `config` `settings`" } else { "a chart with `config`" }
    }

    fn edit(&mut self, kind: u8) -> &'static str {
        let Self { file, random, .. } = self;
        match kind {
            8 => {
                file["replicaCount"] = json!(random.u8(3..20));
                "an edit of the replicas"
            }
            9 => {
                file["database"] = json!({"password": format!("pass-{}", random.u32(..))});
                "a new password"
            }
            10 => {
                file.as_object_mut().unwrap().remove("podAnnotations");
                "an edit that drops the annotations"
            }
            11 => {
                let variable = |n| json!({"name": format!("V{n}"), "value": "x"});
                file["env"] = (0..random.u8(1..4)).map(variable).collect();
                "an edit of the variables"
            }
            _ => {
                file["image"]["tag"] = json!(format!("1.{}.0", self.earlier_files.len() + 4));
                "a new image"
            }
        }
    }

    fn revision(&self, number: u32, supplied: Value) -> Fixture {
        let revision = Fixture::new(number)
            .defaults(self.defaults.clone())
            .supplied(supplied)
            .template("templates/all.yaml", TEMPLATE)
            .with("/chart/metadata/version", &*self.chart_version)
            .with("/info/last_deployed", self.clock.to_string());
        let computed = revision.record().computed();
        let resource = |kind: &str, spec: Value| json!({"kind": kind, "metadata": {"name": "app"}, "spec": spec});
        let deployment = resource("Deployment", json!({"replicas": computed["replicaCount"]}));
        let settings = resource("Settings", computed.into());
        revision.with("/manifest", format!("{deployment}\n---\n{settings}"))
    }
}

fn write_finding(text: &mut String, finding: &Finding, status: &FindingStatus) -> std::fmt::Result {
    let Finding { id, kind, severity, detail, .. } = finding;
    let score = detail.score.map(|score| format!(", {score} points")).unwrap_or_default();
    writeln!(text, "    {severity} {kind} {id}{score}: {}", detail.summary)?;
    for reason in &detail.reasons {
        writeln!(text, "      - {reason}")?;
    }
    for key in &detail.keys {
        let outcome = key.outcome.map(|outcome| format!(" ({outcome})")).unwrap_or_default();
        let remarks = [
            key.accidental.then(|| "accidental".into()),
            key.moved_to.as_ref().map(|path| format!("moved to {path}")),
            key.slipped_to.as_ref().map(|path| format!("slipped to {path}")),
            status.outstanding.contains(&key.path).then(|| "outstanding".into()),
            key.note.clone(),
        ];
        let remarks: String = remarks.iter().flatten().map(|it| format!(", {it}")).collect();
        writeln!(text, "      {}: {} -> {}{outcome}{remarks}", key.path, key.before, key.after)?;
    }
    match status.resolved_revision {
        Some(revision) if status.is_kept => writeln!(text, "      closed by revision {revision}"),
        Some(revision) => writeln!(text, "      resolved by revision {revision}"),
        None => writeln!(text, "      open"),
    }
}

#[test]
fn verdicts_change_only_with_the_version_of_the_rules() {
    let mut text = String::new();
    for seed in 0..12 {
        let (mut team, mut release) = (Team::new(seed), Release::default());
        release.add(team.revision(1, team.file.clone()));
        let mut steps = vec!["the install".to_owned()];
        for number in 2..=26 {
            let (what, supplied) = team.step();
            let facts = &mut release.add(team.revision(number, supplied)).facts;
            if team.random.u8(0..12) == 0 {
                facts.status = Status::Failed;
                facts.statuses[0].status = Status::Failed;
                steps.push(format!("{what}, which fails"));
            } else {
                steps.push(what.into());
            }
        }

        let derived = release.review();
        writeln!(text, "\nTeam {seed}").unwrap();
        for (number, what) in (1..).zip(steps) {
            writeln!(text, "  {number}: {what}").unwrap();
            let all = derived.findings.iter().chain(&derived.other_findings);
            for Written { finding, .. } in all.filter(|it| it.revision == number) {
                write_finding(&mut text, finding, derived.status(&finding.id)).unwrap();
            }
        }
    }
    for outcome in ["default", "removed", "shrunk", "replaced", "ignored", "blanked"] {
        assert!(text.contains(&format!("({outcome})")), "no history has a key that is {outcome}");
    }
    assert_snapshot("verdicts.txt", &text);
}

#[derive(Deserialize)]
struct Form {
    software: String,
    form: String,
    values: String,
}

/// How each supplied value of a first revision is stored.
fn masked_values(revision: Fixture) -> Vec<(String, Value)> {
    let mut release = Release::default();
    release.add(revision);
    let leaves = release.review().rows.remove(0).leaves.into_iter();
    let leaves = leaves.filter_map(|row| Some((row.path, row.leaf?)));
    let supplied = leaves.filter(|(_, leaf)| leaf.origin == Origin::Supplied);
    supplied.map(|(path, leaf)| (path.to_string(), leaf.supplied.unwrap())).collect()
}

#[test]
fn masks_change_only_with_the_version_of_the_rules() {
    let table = fs::read_to_string(repository("tests/masking/forms-1.yaml")).unwrap();
    let mut text = String::new();
    for Form { software, form, values } in serde_saphyr::from_str::<Vec<Form>>(&table).unwrap() {
        let file = json!({"kind": "ConfigMap", "data": {"file": values}}).to_string();
        let supplied: Value = serde_saphyr::from_str(&values).unwrap();
        let supplied = serde_json::from_str(&supplied.to_string().replace("@PW@", "sunflower"));
        let revision = Fixture::new(1).supplied(supplied.unwrap());
        let in_fields = masked_values(revision.clone());
        let in_a_file = masked_values(revision.clone().with("/manifest", file));
        let nowhere = masked_values(revision.with("/manifest", ""));

        writeln!(text, "\n{software}: {form}").unwrap();
        for (index, (path, value)) in in_fields.iter().enumerate() {
            writeln!(text, "  {path}: {value}").unwrap();
            for (way, masked) in [("only in a file", &in_a_file), ("nowhere", &nowhere)] {
                let (_, other) = &masked[index];
                if other != value {
                    writeln!(text, "    if rendered {way}: {other}").unwrap();
                }
            }
        }
    }
    assert_snapshot("masks.txt", &text);
}
