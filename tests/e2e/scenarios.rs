//! Plays `scenarios.yaml` and `in-force.yaml` with both Helms while the daemon watches.
//! `SCENARIO=text` chooses some by name.

use std::collections::BTreeMap;
use std::{env, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;

use crate::support::{Cluster, Daemon, HelmVersion, Logbook, eventually, rows};

type Texts = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    charts: BTreeMap<String, Texts>,
    files: Texts,
    scenarios: Vec<Scenario>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Scenario {
    name: String,
    env: Texts,
    steps: Vec<String>,
    expect: Vec<Pattern>,
    never: Vec<Pattern>,
    allow: Vec<Pattern>,
    hidden: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Pattern {
    keys: Texts,
    mentions: String,
    #[serde(flatten)]
    fields: BTreeMap<String, Value>,
}

impl Pattern {
    fn matches(&self, finding: &Value) -> bool {
        let keys = rows(&finding["keys"]);
        let has_key = |(path, outcome): (&String, &String)| {
            keys.iter().any(|key| {
                let below = key["path"].as_str().unwrap().strip_prefix(path.as_str());
                below.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
                    && (outcome == "any" || key["outcome"] == **outcome)
            })
        };
        let prose = [&finding["summary"], &finding["advice"]]
            .into_iter()
            .chain(keys.iter().map(|key| &key["note"]));
        // A misspelled field would otherwise make a `never` that cannot fail.
        self.fields
            .iter()
            .all(|(name, value)| finding.get(name).expect("a field of findings") == value)
            && self.keys.iter().all(has_key)
            && prose.filter_map(Value::as_str).any(|text| text.contains(&self.mentions))
    }
}

/// A scenario that one Helm has played.
struct Played<'a> {
    scenario: &'a Scenario,
    version: HelmVersion,
    namespace: String,
    revisions_written: usize,
    /// The supplied and computed values of each revision of the last installation, as Helm gave
    /// them at the time.
    values: Vec<[Value; 2]>,
    exact_nulls: bool,
}

impl<'a> Played<'a> {
    fn play(
        cluster: &Cluster,
        scenario: &'a Scenario,
        version: HelmVersion,
        namespace: String,
        exact_nulls: bool,
    ) -> Self {
        let helm = scenario
            .env
            .iter()
            .fold(cluster.helm(version, &namespace), |helm, (name, v)| helm.env(name, v));
        let (mut revisions_written, mut values) = (0, Vec::new());
        for step in &scenario.steps {
            let (program, args) = step.split_once(' ').unwrap();
            helm.try_run(args).exits(i32::from(program == "helm!"));
            if args.starts_with("uninstall") {
                values.clear();
            } else {
                revisions_written += 1;
                values.push([helm.values("app"), helm.values("app --all")]);
            }
        }
        Self { scenario, version, namespace, revisions_written, values, exact_nulls }
    }

    fn faults(&self, logbook: &Logbook, daemon: &Daemon) -> Vec<String> {
        let faults = [
            self.history_faults(logbook),
            self.finding_faults(logbook),
            self.leaks(logbook, daemon),
        ]
        .concat();
        faults
            .iter()
            .map(|fault| format!("{} ({}): {fault}", self.scenario.name, self.version))
            .collect()
    }

    fn about_app(&self, command: &str) -> String {
        let (name, flags) = command.split_once(' ').unwrap_or((command, ""));
        format!("{name} app -n {} {flags}", self.namespace)
    }

    fn history_faults(&self, logbook: &Logbook) -> Vec<String> {
        let mut faults = Vec::new();
        let recorded = rows(&logbook.json(self.about_app("history"))).len();
        if recorded != self.revisions_written {
            faults.push(format!(
                "{recorded} revisions on record, but Helm wrote {}",
                self.revisions_written
            ));
        }
        for (revision, both) in (1..).zip(&self.values) {
            for (flag, helms) in ["", "--all"].iter().zip(both) {
                let command = format!("values --revision {revision} --reveal {flag}");
                let ours = logbook.json(self.about_app(&command));
                if !crate::merge::agree(&ours, helms, self.exact_nulls) {
                    faults.push(format!("`{command}` gives {ours}, but Helm {helms}"));
                }
            }
        }
        faults
    }

    fn finding_faults(&self, logbook: &Logbook) -> Vec<String> {
        let Scenario { expect, never, allow, .. } = self.scenario;
        let findings = logbook.json(self.about_app("findings --state all"));
        let missing = expect
            .iter()
            .filter(|pattern| !rows(&findings).iter().any(|finding| pattern.matches(finding)));
        let unwanted = rows(&findings).iter().filter(|finding| {
            let among =
                |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(finding));
            let pages = finding["severity"] == "critical" && finding["state"] != "acknowledged";
            among(never) || (pages && !among(expect) && !among(allow))
        });
        let missing = missing.map(|pattern| format!("no {pattern:?} in {findings}"));
        missing.chain(unwanted.map(|finding| format!("unwanted {finding}"))).collect()
    }

    fn leaks(&self, logbook: &Logbook, daemon: &Daemon) -> Vec<String> {
        if self.scenario.hidden.is_empty() {
            return Vec::new();
        }
        let mut places = vec![
            ("the log".to_string(), daemon.log()),
            ("the metrics".into(), daemon.metrics().text),
            ("the database".into(), String::from_utf8_lossy(&logbook.stored_bytes()).into()),
        ];
        let commands =
            ["findings --state all", "diff", "diff --all", "diff --manifest"].map(String::from);
        let values =
            (1..=self.values.len()).map(|revision| format!("values --revision {revision} --all"));
        for command in commands.into_iter().chain(values) {
            let outcome = logbook.run(self.about_app(&command)).exits(0);
            places.push((format!("`{command}`"), outcome.stdout + &outcome.stderr));
        }
        let mut leaks = Vec::new();
        for secret in self
            .scenario
            .hidden
            .iter()
            .flat_map(|text| [text.clone(), BASE64_STANDARD.encode(text)])
        {
            let holders = places.iter().filter(|(_, content)| content.contains(&secret));
            leaks.extend(holders.map(|(place, _)| format!("{secret} is in {place}")));
        }
        leaks
    }
}

/// Watches deliver in order, so once a last accident shows for each kind of storage, all before it
/// is judged.
fn wait_until_caught_up(cluster: &Cluster, daemon: &Daemon) {
    for driver in ["secret", "configmap"] {
        let helm = cluster.helm(HelmVersion::V3, driver).env("HELM_DRIVER", driver);
        helm.run("install last v1 -f prod.yaml");
        helm.run("upgrade last v1 --reset-values");
        let lost = || daemon.metrics().find("values_lost", &[("namespace", driver)]);
        eventually("the daemon has caught up", || lost().filter(|&keys| keys > 0.0));
    }
}

#[test]
#[ignore = "needs tests/run"]
fn every_scenario_raises_its_findings_and_no_other_page() {
    let mut script: Script = serde_saphyr::from_str(include_str!("scenarios.yaml")).unwrap();
    let in_force: Script = serde_saphyr::from_str(include_str!("in-force.yaml")).unwrap();
    script.charts.extend(in_force.charts);
    script.files.extend(in_force.files);
    script.scenarios.extend(in_force.scenarios);
    let wanted = env::var("SCENARIO").unwrap_or_default();
    script.scenarios.retain(|scenario| scenario.name.contains(&wanted));
    assert!(!script.scenarios.is_empty(), "no scenario has {wanted:?} in its name");

    let cluster = Cluster::empty();
    for (name, edits) in &script.charts {
        cluster.copy_chart(name, |text| {
            edits.iter().fold(text, |text, (old, new)| text.replace(old, new))
        });
    }
    for (name, content) in &script.files {
        cluster.write(name, content);
    }
    let logbook = Logbook::on(&cluster);
    let daemon = logbook.serve("");

    let play_all = |version| -> Vec<Played> {
        let exact_nulls = cluster.helm(version, "default").has_reference_null_rules();
        let numbered = script.scenarios.iter().enumerate();
        numbered
            .map(|(n, scenario)| {
                Played::play(&cluster, scenario, version, format!("{version}-{n}"), exact_nulls)
            })
            .collect()
    };
    let played = thread::scope(|scope| {
        HelmVersion::BOTH
            .map(|version| scope.spawn(move || play_all(version)))
            .map(|player| player.join().unwrap())
    });
    wait_until_caught_up(&cluster, &daemon);

    let faults: Vec<_> =
        played.iter().flatten().flat_map(|played| played.faults(&logbook, &daemon)).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
