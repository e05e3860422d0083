//! The ways in which a history can be large. Most make two things grow at once, since that is where
//! a rule may come to hold each of the one against each of the other.

use serde_json::{Value, json};

use crate::draft::{Draft, map, resource, token};

pub struct Shape {
    pub name: &'static str,
    /// The smaller of the two sizes. It must take clearly longer than the start of the process.
    pub size: usize,
    pub history: fn(usize) -> Vec<Draft>,
    /// The kind of finding that shows that the history reached the rule that it is for.
    pub raises: Option<&'static str>,
}

const LOSS: Option<&str> = Some("values-lost");
const CHART_EFFECT: Option<&str> = Some("chart-effect");
const UNREAD: Option<&str> = Some("unread-key");

pub const SHAPES: &[Shape] = &[
    Shape { name: "lost texts and Secrets", size: 300, history: lost_texts, raises: LOSS },
    Shape { name: "renamed switches", size: 1000, history: renamed_switches, raises: LOSS },
    Shape { name: "tokens and descriptions", size: 100, history: new_tokens, raises: None },
    Shape { name: "texts that begin alike", size: 1000, history: similar_texts, raises: LOSS },
    Shape { name: "copies of a secret", size: 2000, history: copied_secret, raises: None },
    Shape { name: "blanked texts", size: 500, history: blanked_texts, raises: LOSS },
    Shape { name: "ignored and unread keys", size: 1000, history: ignored_keys, raises: LOSS },
    Shape { name: "offered keys", size: 500, history: offered_keys, raises: UNREAD },
    Shape { name: "subcharts", size: 700, history: subcharts, raises: UNREAD },
    Shape { name: "workloads that go", size: 1000, history: gone_workloads, raises: CHART_EFFECT },
    Shape { name: "rotated Secrets", size: 500, history: rotated_secrets, raises: CHART_EFFECT },
    Shape { name: "open findings", size: 100, history: open_findings, raises: LOSS },
    Shape { name: "a long list", size: 800, history: long_list, raises: LOSS },
    Shape { name: "a long text", size: 2000, history: long_text, raises: None },
    Shape {
        name: "a secret that repeats itself",
        size: 100_000,
        history: repetitive,
        raises: None,
    },
];

fn secret(number: usize, content: &str) -> String {
    resource("Secret", &format!("secret-{number}"), "stringData", &json!({"entry": content}))
}

/// A template that names each of the keys in `section` of `values`.
fn naming(section: &str, values: &Value) -> String {
    let keys = values[section].as_object().unwrap().keys();
    keys.map(|key| format!("{{{{ .Values.{section}.{key} }}}}\n")).collect()
}

fn hotfix() -> Draft {
    Draft::supplying(json!({"tag": "2"}))
}

fn lost_texts(size: usize) -> Vec<Draft> {
    let texts = map(size, |n| (format!("text{n}"), token(n)));
    let secrets: String = (0..size / 10).map(|n| secret(n, &token(n))).collect();
    let mut history = vec![Draft::supplying(json!({"texts": texts})), hotfix()];
    for draft in &mut history {
        draft.manifest += &secrets;
    }
    history
}

/// A new chart drops the switches, and an upgrade later as many others are supplied.
fn renamed_switches(size: usize) -> Vec<Draft> {
    let chart = |chart_version, section: &str, is_supplied: bool| {
        let switches = |on: bool| json!({section: map(size, |n| (format!("{section}{n}"), on))});
        let defaults = switches(false);
        let template = naming(section, &defaults);
        let draft = if is_supplied { Draft::supplying(switches(true)) } else { hotfix() };
        Draft { chart_version, defaults, template, ..draft }
    };
    vec![chart("1.0.0", "old", true), chart("2.0.0", "new", false), chart("2.0.0", "new", true)]
}

fn new_tokens(size: usize) -> Vec<Draft> {
    let revision = |n| Draft {
        description: format!("Deployed by pipeline {n}"),
        ..Draft::supplying(json!({"apiToken": token(n)}))
    };
    (0..size).map(revision).collect()
}

fn similar_texts(size: usize) -> Vec<Draft> {
    let url = |n| format!("https://artifacts.example.org/releases/stable/{}", token(n));
    let urls = map(size, |n| (format!("mirror{n}"), url(n)));
    let mut first = Draft::supplying(urls.clone());
    first.manifest += &resource("Secret", "mirrors", "stringData", &urls);
    vec![first, hotfix()]
}

fn copied_secret(size: usize) -> Vec<Draft> {
    let copies = map(size, |n| (format!("copy{n}"), token(0)));
    let manifest = resource("Secret", "copies", "stringData", &copies);
    vec![Draft { manifest, ..Draft::supplying(copies) }]
}

/// The chart's defaults are empty too, and as many others are not supplied.
fn blanked_texts(size: usize) -> Vec<Draft> {
    let defaults = map(size * 2, |n| (format!("text{n}"), ""));
    let filled = map(size, |n| (format!("text{n}"), token(n)));
    let blank = map(size, |n| (format!("text{n}"), ""));
    let revision = |supplied| Draft { defaults: defaults.clone(), ..Draft::supplying(supplied) };
    vec![revision(filled), revision(blank)]
}

/// One half was never read, and a new chart stops reading the other.
fn ignored_keys(size: usize) -> Vec<Draft> {
    let numbers = map(size, |n| (format!("key{n}"), n));
    let mut supplied = numbers.clone();
    supplied["read"] = numbers;
    let template = naming("read", &supplied);
    let old = Draft { template, ..Draft::supplying(supplied) };
    let template = "{{ .Values.other }}".into();
    let new = Draft { chart_version: "2.0.0", template, manifest: String::new(), ..old.clone() };
    vec![old, new.clone(), new]
}

/// No template reads the sections, and any of the switches might be a subchart's condition.
fn offered_keys(size: usize) -> Vec<Draft> {
    let sections = |count: usize| map(size, |n| (format!("part{n}"), json!({"count": count})));
    let mut defaults = sections(1);
    defaults["features"] = map(size, |n| (format!("feature{n}"), false));
    let template = "{{ toYaml .Values.features }}".into();
    vec![Draft { defaults, template, ..Draft::supplying(sections(2)) }]
}

fn subcharts(size: usize) -> Vec<Draft> {
    let subchart = |n| json!({"name": format!("sub{n}"), "condition": format!("sub{n}.enabled")});
    let subcharts = (0..size).map(subchart).collect();
    let supplied = map(size, |n| (format!("key{n}"), n));
    let template = "{{ .Values.other }}".into();
    vec![Draft { subcharts, template, ..Draft::supplying(supplied) }]
}

/// A new chart switches off half of its workloads, and changes the others.
fn gone_workloads(size: usize) -> Vec<Draft> {
    let chart = |chart_version, workloads: usize| {
        let spec = json!({"version": chart_version});
        let workload = |n| resource("Deployment", &format!("worker-{n}"), "spec", &spec);
        let manifest = (0..workloads).map(workload).collect();
        let defaults = map(size, |n| (format!("switch{n}"), n < workloads));
        Draft { chart_version, defaults, manifest, ..hotfix() }
    };
    vec![chart("1.0.0", size), chart("2.0.0", size / 2)]
}

/// Templates make up new passwords, while as many other values are edited.
fn rotated_secrets(size: usize) -> Vec<Draft> {
    let revision = |round: usize| {
        let manifest = (0..size).map(|n| secret(n, &token(round * size + n))).collect();
        let supplied = map(size, |n| (format!("size{n}"), format!("{round}{n}Mi")));
        Draft { manifest, ..Draft::supplying(supplied) }
    };
    vec![revision(1), revision(2)]
}

/// Each revision loses all that the one before supplied, and none of it is ever put right.
fn open_findings(size: usize) -> Vec<Draft> {
    let revision = |n: usize| {
        let chart_version = if n < size / 2 { "1.0.0" } else { "1.1.0" };
        let supplied = json!({format!("host{n}"): token(n)});
        Draft { chart_version, ..Draft::supplying(supplied) }
    };
    (0..size).map(revision).collect()
}

fn long_list(size: usize) -> Vec<Draft> {
    let variable = |n| json!({"name": format!("TOKEN_{n}"), "value": token(n)});
    let revision = |step| {
        let variables: Value = (0..size).step_by(step).map(variable).collect();
        Draft::supplying(json!({"env": variables}))
    };
    vec![revision(1), revision(2)]
}

/// A settings file with a password for each of its accounts.
fn long_text(size: usize) -> Vec<Draft> {
    let account = |n| format!("account{n}:\n  password: {}\n", token(n));
    let file: String = (0..size).map(account).collect();
    vec![Draft::supplying(json!({"file": file}))]
}

fn repetitive(size: usize) -> Vec<Draft> {
    vec![Draft::supplying(json!({"password": "A".repeat(size / 2), "motto": "A".repeat(size)}))]
}
