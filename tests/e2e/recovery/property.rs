//! Whatever the history, a page's advice leads to its target, and `recover-values` to what the team
//! meant.
//!
//! `RECOVERY_SEEDS=40` plays the first 40 seeds, and `RECOVERY_SEEDS=17..18` only seed 17. Helm 3
//! plays the even ones.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::{env, thread};

use serde_json::Value;

use super::app::{App, text};
use super::charts::{Chart, cluster_with_charts};
use super::history::{Action, Step, generate, running};
use crate::support::{Cluster, HelmVersion, rows};

/// Values by their dotted path. A list is one value.
type Leaves = BTreeMap<String, Value>;

/// What the test saw for itself after a step.
struct Note {
    pages: Vec<Value>,
    /// Of a revision that was deployed, and left no page open.
    live: Option<Value>,
    /// What the revision that is deployed supplies.
    supplied: Leaves,
}

fn seeds() -> Range<u64> {
    let wanted = env::var("RECOVERY_SEEDS").unwrap_or_else(|_| "6".into());
    let (start, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    let number =
        |text: &str| text.parse().expect("RECOVERY_SEEDS is a number, or a range such as 17..18");
    number(start)..number(end)
}

fn perform(app: &App, step: &Step) -> Vec<Value> {
    let mut command = step.command.clone();
    for (index, values) in step.files.iter().enumerate() {
        let name = format!("{}/{index}.yaml", app.helm.namespace);
        app.cluster.write(&name, values.to_string());
        command += &format!(" -f {name}");
    }
    app.helm.try_run(command).exits(i32::from(step.action == Action::Failure));
    app.pages()
}

fn play(app: &App, steps: &[Step]) -> Vec<Note> {
    let mut notes: Vec<Note> = Vec::new();
    for step in steps {
        let pages = perform(app, step);
        notes.push(if step.action == Action::Failure {
            Note { pages, live: None, supplied: notes.last().unwrap().supplied.clone() }
        } else {
            let live = pages.is_empty().then(|| app.live());
            Note { pages, live, supplied: as_read_by(step.chart, &app.helm.values("app")) }
        });
    }
    notes
}

fn leaves(value: &Value) -> Leaves {
    let Value::Object(entries) = value else { return [(String::new(), value.clone())].into() };
    let mut all = Leaves::new();
    for (key, inner) in entries {
        for (path, leaf) in leaves(inner) {
            all.insert(if path.is_empty() { key.clone() } else { format!("{key}.{path}") }, leaf);
        }
    }
    all
}

/// The section that `chart` reads goes by `config`, and its other spelling by `unread`.
fn as_read_by(chart: Chart, values: &Value) -> Leaves {
    let rename = |path: String| match path.split_once('.') {
        Some((section, rest)) if section == chart.section() => format!("config.{rest}"),
        Some(("config" | "settings", rest)) => format!("unread.{rest}"),
        _ => path,
    };
    leaves(values).into_iter().map(|(path, value)| (rename(path), value)).collect()
}

fn differing<'a>(one: &'a Leaves, other: &'a Leaves) -> BTreeSet<&'a String> {
    one.keys().chain(other.keys()).filter(|path| one.get(*path) != other.get(*path)).collect()
}

fn difference(path: &str, actual: &Leaves, expected: &Leaves) -> String {
    let show = |side: &Leaves| side.get(path).map_or("absent".into(), Value::to_string);
    format!("{path} is {}, not {}", show(actual), show(expected))
}

fn describe(pages: &[Value]) -> String {
    let page = |page: &Value| {
        format!("revision {} ({}) lacks {}", page["revision"], page["cause"], page["outstanding"])
    };
    pages.iter().map(page).collect::<Vec<_>>().join("; ")
}

fn advice_faults(app: &App, notes: &[Note]) -> Vec<String> {
    let pages = &notes.last().unwrap().pages;
    let target = notes.iter().rposition(|note| note.live.is_some()).unwrap();
    let misled = pages.iter().filter(|page| page["target"] != target + 1);
    let mut faults: Vec<_> = misled
        .map(|page| format!("the target is {}, not {}", page["target"], target + 1))
        .collect();

    let advice = text(&pages[0]["advice"]);
    let outcome = app.paste(advice);
    if outcome.code != Some(0) {
        faults.push(format!("`{advice}` failed: {}", outcome.stderr));
        return faults;
    }
    let (actual, expected) = (leaves(&app.live()), leaves(notes[target].live.as_ref().unwrap()));
    let differences =
        differing(&actual, &expected).into_iter().map(|path| difference(path, &actual, &expected));
    faults.extend(differences.map(|difference| format!("after `{advice}`, {difference}")));
    let left = app.pages();
    if !left.is_empty() {
        faults.push(format!("after `{advice}`, a page is open: {}", describe(&left)));
    }
    faults
}

/// Values, or their absence, that the team does not mean and that no recovery can know to be wrong.
///
/// They came with an accident that opened no page, or with a rollback to a time when the team did
/// mean them.
fn unknowable<'a>(steps: &[Step], notes: &'a [Note]) -> Vec<(&'a String, Option<Value>)> {
    let mut values = Vec::new();
    for (step, [before, after]) in steps[1..].iter().zip(notes.array_windows()) {
        let is_new = |page: &Value| before.pages.iter().all(|old| old["id"] != page["id"]);
        let has_paged = after.pages.iter().any(is_new);
        let changes = differing(&before.supplied, &after.supplied).into_iter();
        let changes = changes.map(|path| (path, after.supplied.get(path).cloned()));
        match step.action {
            _ if step.is_sound => values.clear(),
            Action::Rollback(_) if after.pages.is_empty() => values.extend(changes),
            Action::Rollback(number) => {
                let meant_then = leaves(&steps[number - 1].meant.values());
                values.extend(changes.map(|(path, _)| (path, meant_then.get(path).cloned())));
            }
            Action::Accident(_) if !has_paged => values.extend(changes),
            _ => {}
        }
    }
    values
}

/// Values that a page still asks for after a rollback past the revision that set them. That the
/// team no longer wants them shows only in Git, so the page stays until someone acknowledges it.
fn owed_despite_a_revert<'a>(
    steps: &[Step],
    notes: &'a [Note],
) -> Vec<(&'a String, Option<Value>)> {
    let reverts = steps
        .iter()
        .zip(notes)
        .filter(|(step, _)| step.is_sound && matches!(step.action, Action::Rollback(_)));
    let mut owed = Vec::new();
    for page in reverts.flat_map(|(_, note)| &note.pages) {
        for key in rows(&page["keys"])
            .iter()
            .filter(|key| rows(&page["outstanding"]).contains(&key["path"]))
        {
            if let Value::String(path) = &key["path"] {
                owed.push((path, Some(key["before"].clone())));
            }
        }
    }
    owed
}

fn recovery_faults(twin: &App, steps: &[Step], notes: &[Note]) -> Vec<String> {
    for step in steps {
        perform(twin, step);
    }
    let (chart, meant) = (running(steps).chart, &steps.last().unwrap().meant);
    let comments = twin.recovery_comments();
    let outcome = twin.recover(chart, "");
    if outcome.code != Some(0) {
        return vec![format!(
            "the upgrade with recovered values failed: {}{comments}",
            outcome.stderr
        )];
    }

    let (mut actual, mut expected) =
        (as_read_by(chart, &twin.helm.values("app")), leaves(&meant.values()));
    if meant.chart == Chart::Dropped || chart == Chart::Dropped {
        actual.remove("license");
        expected.remove("license");
    }
    let unknowable = [unknowable(steps, notes), owed_despite_a_revert(steps, notes)].concat();
    let wrong = differing(&actual, &expected)
        .into_iter()
        .filter(|&path| !unknowable.contains(&(path, actual.get(path).cloned())));
    let mut faults: Vec<_> =
        wrong.map(|path| format!("recovered, {}", difference(path, &actual, &expected))).collect();

    let left = twin.pages();
    let is_ignored =
        |page: &Value| rows(&page["outstanding"]).iter().all(|path| comments.contains(text(path)));
    match comments.contains("ignore") {
        true if left.is_empty() => {
            faults.push("recovered, no page is open though keys are ignored".into())
        }
        true if left.iter().all(is_ignored) => {}
        false if left.is_empty() => {}
        _ => faults.push(format!("recovered, a page is open: {}", describe(&left))),
    }
    if !faults.is_empty() {
        faults.push(format!("recover-values said:\n{comments}"));
    }
    faults
}

/// What went wrong, or `None` if the history did not end in a page.
fn try_seed(cluster: &Cluster, version: HelmVersion, seed: u64) -> Option<Vec<String>> {
    let steps = generate(seed);
    let app = App::new(cluster, version, &format!("seed-{seed}"));
    let notes = play(&app, &steps);
    println!("seed {seed} ({version}):\n{}", report(&steps, &notes));
    if notes.last().unwrap().pages.is_empty() {
        return None;
    }
    let twin = App::new(cluster, version, &format!("seed-{seed}-twin"));
    let faults = [advice_faults(&app, &notes), recovery_faults(&twin, &steps, &notes)].concat();
    println!("seed {seed} has {} faults: {faults:#?}", faults.len());
    Some(faults.iter().map(|fault| format!("seed {seed}: {fault}")).collect())
}

fn report(steps: &[Step], notes: &[Note]) -> String {
    let mut report = String::new();
    for (number, (step, note)) in (1..).zip(steps.iter().zip(notes)) {
        let pages: Value = note.pages.iter().map(|page| page["revision"].clone()).collect();
        report += &format!("  {number} {:?}: {}; open pages {pages}\n", step.action, step.command);
    }
    report
}

#[test]
#[ignore = "needs tests/run"]
fn after_any_history_both_ways_of_recovery_bring_the_values_back() {
    let cluster = &cluster_with_charts();
    let play_half = |version, parity| -> Vec<_> {
        seeds()
            .filter(|seed| seed % 2 == parity)
            .filter_map(|seed| try_seed(cluster, version, seed))
            .collect()
    };
    let paged = thread::scope(|scope| {
        let halves = [(HelmVersion::V3, 0), (HelmVersion::V4, 1)];
        let players =
            halves.map(|(version, parity)| scope.spawn(move || play_half(version, parity)));
        players.map(|player| player.join().unwrap()).concat()
    });

    let (faults, played) = (paged.concat(), seeds().count());
    println!("{} of {played} histories ended in a page", paged.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(paged.len() * 2 >= played, "too few histories ended in a page to show anything");
}
