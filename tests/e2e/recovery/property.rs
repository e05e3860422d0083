//! Whatever the history, an accident pages, a fix brings back the live objects of the last good
//! revision, and `recover-values` gives what the team meant.
//!
//! Which revisions are good comes from the generated history, never from helm-logbook.
//! `RECOVERY_SEEDS=60` plays the first 60 seeds with each Helm, and `RECOVERY_SEEDS=17..18` only
//! seed 17.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::{env, thread};

use serde_json::Value;

use super::app::{App, text};
use super::charts::{Chart, cluster_with_charts};
use super::history::{Action, History, Reaction, Step, generate, running};
use super::source::adapted;
use crate::support::{Cluster, HelmVersion, decode, rows};

const KEPT_CLAIM: &str = "
{{- if (.Values.persistence).enabled }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: app-data, annotations: {helm.sh/resource-policy: keep}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end }}
";

/// The first thing that went wrong.
type Checked<T = ()> = Result<T, String>;

fn seeds() -> Range<u64> {
    let wanted = env::var("RECOVERY_SEEDS").unwrap_or_else(|_| "4".into());
    let (start, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    let number =
        |text: &str| text.parse().expect("RECOVERY_SEEDS is a number, or a range such as 17..18");
    number(start)..number(end)
}

/// Scans, and gives the critical losses that are open or only silenced, the latest first.
fn losses(app: &App) -> Vec<Value> {
    app.pages();
    let mut losses = rows(&app.logbook.json("findings --state all")).to_vec();
    losses.retain(|finding| {
        let is_silenced =
            finding["state"] == "acknowledged" && !finding["acknowledgement"]["until"].is_null();
        finding["severity"] == "critical" && (finding["state"] == "open" || is_silenced)
    });
    losses.sort_by_key(|loss| std::cmp::Reverse(loss["revision"].as_u64()));
    losses
}

fn expect_none(losses: &[Value]) -> Checked {
    let Some(loss) = losses.first() else { return Ok(()) };
    Err(format!("revision {} still pages for {}", loss["revision"], loss["outstanding"]))
}

/// Plays the last of `steps`, after which a loss must be open just if what runs is not sound.
fn perform(app: &App, steps: &[Step]) -> Checked {
    let step = steps.last().unwrap();
    let mut command = step.command.clone();
    for (index, values) in step.files.iter().enumerate() {
        let name = format!("{}/{index}.yaml", app.helm.namespace);
        app.cluster.write(&name, values.to_string());
        command += &format!(" -f {name}");
    }
    app.helm.try_run(command).exits(step.fails().into());

    let mut open = losses(app);
    if let Some(flags) = step.acknowledgement {
        for loss in &open {
            app.logbook.run(format!("ack {} --reason seen {flags}", text(&loss["id"]))).success();
        }
        open = losses(app);
    }
    match (running(steps).is_sound, step.action) {
        // A failed upgrade may have applied a part of its loss.
        (true, Action::Failure) => Ok(()),
        (true, _) => expect_none(&open),
        (false, action) if open.is_empty() => Err(format!("nothing pages after {action:?}")),
        (false, _) => Ok(()),
    }
}

fn react(app: &App, reaction: Reaction, good: usize) {
    let kubectl = |command| app.cluster.kubectl(format!("{command} -n {}", app.helm.namespace));
    match reaction {
        Reaction::Scale => drop(kubectl("scale deployment app --replicas=9").success()),
        Reaction::SetResources => {
            kubectl("set resources deployment app --limits=memory=99Gi --requests=cpu=3").success();
        }
        // Helm 4 meets a conflict, and leaves it half applied. Helm 3 would end the incident.
        Reaction::ConflictingRollback if app.helm.version == HelmVersion::V4 => {
            app.helm.try_run(format!("rollback app {good}")).exits(1);
        }
        Reaction::ConflictingRollback => {}
    }
}

/// Values by their dotted path. A list is one value.
fn leaves(value: &Value) -> BTreeMap<String, Value> {
    let Value::Object(entries) = value else { return [(String::new(), value.clone())].into() };
    let mut all = BTreeMap::new();
    for (key, inner) in entries {
        for (path, leaf) in leaves(inner) {
            all.insert(if path.is_empty() { key.clone() } else { format!("{key}.{path}") }, leaf);
        }
    }
    all
}

/// Each leaf of `actual` must be as in one of `allowed`.
fn expect_same(what: &str, actual: &Value, allowed: &[Value]) -> Checked {
    let (actual, allowed): (_, Vec<_>) = (leaves(actual), allowed.iter().map(leaves).collect());
    let paths: BTreeSet<_> = actual.keys().chain(allowed[0].keys()).collect();
    let show = |value: Option<&Value>| value.map_or("absent".into(), Value::to_string);
    let differences: Vec<_> = paths
        .into_iter()
        .filter(|&path| allowed.iter().all(|one| one.get(path) != actual.get(path)))
        .map(|path| {
            format!("{path} is {}, not {}", show(actual.get(path)), show(allowed[0].get(path)))
        })
        .collect();
    if differences.is_empty() { Ok(()) } else { Err(format!("{what}: {}", differences.join("; "))) }
}

/// It must give what the team means now. A rollback since the last good revision also brings back
/// what the team meant at the time of its target.
fn check_recovered_values(app: &App, steps: &[Step], good: usize) -> Checked {
    let (chart, latest) = (running(steps).chart, steps.last().unwrap());
    let targets = steps[good..].iter().filter_map(|step| match step.action {
        Action::Rollback(number) => Some(&steps[number - 1]),
        _ => None,
    });
    let mut allowed: Vec<_> =
        [latest].into_iter().chain(targets).map(|it| adapted(&it.meant.values(), chart)).collect();
    let mut recovered = app.logbook.json("recover-values app --reveal");
    // No value is right or wrong where the chart reads none.
    if chart == Chart::Dropped || latest.meant.chart == Chart::Dropped {
        for values in allowed.iter_mut().chain([&mut recovered]) {
            values.as_object_mut().unwrap().remove("license");
        }
    }
    expect_same("recover-values", &recovered, &allowed)
}

/// What was supplied to each revision after `number`.
fn supplied_after(app: &App, number: usize) -> Vec<Value> {
    let selection = format!("secrets -n {} -l owner=helm,version>{number}", app.helm.namespace);
    let secrets = app.cluster.kubectl(format!("get {selection} -o json")).json();
    rows(&secrets["items"]).iter().map(|secret| decode(secret)["config"].clone()).collect()
}

fn check(app: &App, history: &History) -> Checked {
    let History { steps, reactions, pastes_advice } = history;
    // A rollback that timed out is a copy of a good revision, which Helm does not count as deployed.
    let is_good = |step: &Step| step.is_sound && !step.fails();
    let good = steps.iter().rposition(is_good).unwrap() + 1;
    let mut good_objects = Value::Null;
    for number in 1..=steps.len() {
        perform(app, &steps[..number]).map_err(|fault| format!("at {number}, {fault}"))?;
        if number == good {
            good_objects = app.live();
        }
    }
    let good_objects = [good_objects];
    let recovered = check_recovered_values(app, steps, good);
    reactions.iter().for_each(|&reaction| react(app, reaction, good));

    let fix = format!(
        "helm-logbook fix app -n {} --db '{}' --yes",
        app.helm.namespace,
        app.logbook.db().display()
    );
    let open = losses(app);
    let loss = open.first().ok_or("the page ended though nothing repaired the loss")?;
    let first = if *pastes_advice { text(&loss["advice"]) } else { &fix };
    // The second finds nothing to do, and must do no harm.
    for line in [first, &fix] {
        let outcome = app.paste(line);
        if outcome.code != Some(0) {
            return Err(format!("`{line}` failed: {}{}", outcome.stdout, outcome.stderr));
        }
        expect_same(&format!("after `{line}`"), &app.live(), &good_objects)?;
        expect_none(&losses(app)).map_err(|fault| format!("after `{line}`, {fault}"))?;
    }
    let Step { meant, chart, .. } = &steps[good - 1];
    for supplied in supplied_after(app, steps.len()) {
        expect_same("on the way", &supplied, &[adapted(&meant.values(), *chart)])?;
    }
    recovered
}

fn try_seed(cluster: &Cluster, version: HelmVersion, seed: u64) -> Checked {
    let history = generate(seed);
    let app = App::new(cluster, version, &format!("{version}-seed-{seed}"));
    let outcome = check(&app, &history);
    let outcome = outcome.map_err(|fault| format!("seed {seed}, {version}: {fault}\n{history}"));
    println!("{}", outcome.clone().err().unwrap_or(format!("seed {seed}, {version}: ok")));
    outcome
}

#[test]
#[ignore = "needs tests/run"]
fn after_any_history_a_fix_brings_back_the_last_good_revision() {
    let cluster = &cluster_with_charts();
    for chart in Chart::ALL {
        cluster.write(&format!("{chart}/templates/claim.yaml"), KEPT_CLAIM);
    }
    let faults = thread::scope(|scope| {
        let players = HelmVersion::BOTH.map(|version| {
            let faults = seeds().filter_map(move |seed| try_seed(cluster, version, seed).err());
            scope.spawn(|| faults.collect::<Vec<_>>())
        });
        players.map(|player| player.join().unwrap()).concat()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
