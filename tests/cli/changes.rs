//! `changes`, and what it and `values --at` say about gaps.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, dump, get, odd_history, rows};

/// Revisions at 09:00, 10:00, 11:00 and 12:00.
fn app(namespace: &str) -> Vec<Value> {
    let mut app = Release::new(namespace, "app");
    for n in [3, 4, 5, 6] {
        let env = json!([{"name": "A", "value": "same"}, {"name": "B", "value": n}]);
        app.deploy(json!({"replicaCount": n, "worker": {"replicaCount": n}, "env": env}));
    }
    app.secrets()
}

#[test]
fn a_period_takes_in_both_its_ends_and_every_release() {
    let logbook = Logbook::of(&[app("a"), app("b")].concat());
    let period =
        "changes --since '2026-03-02 10:00' --until '2026-03-02 11:00' --path replicaCount";
    assert_eq!(column(&logbook.json(period), "after"), json!([4, 4, 5, 5]));
    assert_eq!(column(&logbook.json(format!("{period} -n b")), "namespace"), json!(["b", "b"]));
    assert!(
        logbook
            .run("changes --since 2026-03-03 --until 2026-03-02")
            .error()
            .contains("ends before it begins")
    );
    assert!(logbook.run("changes ap").error().contains("no release ap"));
}

#[rstest]
#[case("*.replicaCount", json!(["replicaCount", "worker.replicaCount"]))]
#[case("worker", json!(["worker.replicaCount"]))]
#[case("work", json!([]))]
#[case("env", json!(["env[1].value"]))]
#[case("env[*].value", json!(["env[1].value"]))]
#[case("env[0]", json!([]))]
#[case("*.value", json!(["env[1].value"]))]
#[case(".Values.worker.replicaCount", json!(["worker.replicaCount"]))]
#[case(".worker.replicaCount", json!(["worker.replicaCount"]))]
fn a_pattern_matches_paths_and_what_lies_below_them(
    #[case] pattern: &str,
    #[case] expected: Value,
) {
    let changes =
        Logbook::of(&app("a")).json(["changes", "--since", "2026-03-02 12:00", "--path", pattern]);
    assert_eq!(column(&changes, "path"), expected);
}

#[test]
fn an_answer_says_where_the_record_has_a_gap() {
    let secrets = app("a");
    let logbook = Logbook::of(&[&secrets[..2], &secrets[3..]].concat());
    let notes = |command: &str| logbook.run(command).exits(0).stderr;
    for command in [
        "changes --since '2026-03-02 11:00' --until '2026-03-02 11:30'",
        "values app --at '2026-03-02 11:30'",
    ] {
        assert!(notes(command).contains("Revision 3 of app in a"), "{}", notes(command));
    }
    assert!(!notes("changes --until '2026-03-02 09:30'").contains("Revision 3"));
    assert_eq!(notes("values app --at '2026-03-02 09:30'"), "");
    assert!(notes("values app --at 2026-03-03").contains("No daemon watched"));
}

#[test]
fn a_retry_shows_what_went_live_and_the_attempt_stays_marked() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"replicaCount": 3}));
    app.deploy(json!({"replicaCount": 20})).status("failed");
    app.deploy(json!({"replicaCount": 20}));
    let logbook = Logbook::of(&app.secrets());
    let command = "changes --since '2026-03-02 10:00'";
    let changes = logbook.json(command);
    assert_eq!(column(&changes, "before"), json!([3, 3]));
    assert_eq!(column(&changes, "was_deployed"), json!([false, true]));
    let table = logbook.run(command).success();
    assert!(table.contains("revision 2 (failed)") && table.contains("revision 3\n"), "{table}");
}

#[test]
fn a_row_that_follows_missing_revisions_says_so() {
    let secrets = app("a");
    let logbook = Logbook::of(&[&secrets[..2], &secrets[3..]].concat());
    let command = "changes --path replicaCount";
    assert_eq!(column(&logbook.json(command), "follows_gap"), json!([false, false, true]));
    assert!(logbook.run(command).success().contains("revision 4, or a revision just before it"));
}

#[rstest]
fn a_place_that_is_not_on_record_is_no_all_clear(
    #[values("changes", "findings", "events")] command: &str,
) {
    let logbook = Logbook::of(&[app("pay-prod"), app("shop")].concat());
    logbook.run_with_input("scan --cluster prod-eu --file -", dump(&app("shop"))).exits(0);
    let error = |flags: &str| logbook.run(format!("{command} {flags}")).error();
    assert!(error("-n pay-prd").contains("never watched"));
    assert!(error("-n pay-prd").contains("nearest names are pay-prod and shop"));
    assert!(error("--cluster prod-ue").contains("nearest names are prod-eu"));
    assert!(error("--cluster prod-eu -n pay-prod").contains("nearest name is shop"));
}

#[test]
fn a_name_that_several_places_share_means_all_and_each_row_names_its_cluster() {
    let logbook = Logbook::of(&[app("a"), app("b")].concat());
    let command = "changes app --since '2026-03-02 12:00' --path replicaCount";
    assert_eq!(rows(&logbook.json(command)).len(), 2);
    assert!(!logbook.run(command).success().contains(" on "));
    logbook.run_with_input("scan --cluster prod-eu --file -", dump(&app("c"))).exits(0);
    assert!(logbook.run(format!("{command} -n c")).success().contains(" on prod-eu"));
}

#[test]
fn the_newest_gaps_are_those_that_are_shown() {
    let mut app = Release::new("shop", "app");
    (0..61).for_each(|_| _ = app.deploy(json!({})));
    let logbook = Logbook::of(&app.secrets().into_iter().step_by(2).collect::<Vec<_>>());
    let notes = logbook.run("changes").exits(0).stderr;
    assert!(notes.contains("Revision 60 ") && !notes.contains("Revision 2 "), "{notes}");
    let daemon = logbook.demo("");
    let page = get(&daemon.url("/changes?release=app")).unwrap().body;
    assert!(page.contains("Revision 60 ") && !page.contains("Revision 2 "));
}

#[test]
fn until_includes_all_that_it_names_everywhere() {
    let mut app = Release::new("shop", "app");
    app.clock = "2026-03-02T14:07:11Z".parse().unwrap();
    app.deploy(json!({"replicaCount": 77}));
    let logbook = Logbook::of(&app.secrets());
    let daemon = logbook.demo("");
    for (until, found) in [
        ("2026-03-02", 1),
        ("2026-03-02T14:07", 1),
        ("2026-03-02T14:07:10Z", 0),
        ("2026-03-02T14:06", 0),
        ("2026-03-01", 0),
    ] {
        for question in ["changes --path replicaCount", "events"] {
            for source in [String::new(), format!("--server {}", daemon.url(""))] {
                let answer = logbook.json(format!("{question} --until {until} {source}"));
                assert_eq!(rows(&answer).len(), found, "{question} {until} {source}");
            }
        }
        let page = get(&daemon.url(&format!("/changes?until={until}"))).unwrap().body;
        assert_eq!(page.matches("1 event,").count(), found, "{until}");
    }
    let day = logbook.json("events --since 2026-03-02 --until 2026-03-02");
    assert_eq!(column(&day, "kind"), json!(["install"]));
}

/// `diff` has one row where a map becomes another kind of value, and `changes` one for each leaf.
fn by_leaf(row: &Value) -> Vec<Value> {
    if row["change"] != "changed" || !(row["before"].is_object() || row["after"].is_object()) {
        return vec![row.clone()];
    }
    let side = |(name, change): (&str, &str)| {
        let path = row["path"].as_str().unwrap();
        let leaves = match row[name].as_object() {
            Some(map) => map.iter().map(|(key, value)| (format!("{path}.{key}"), value)).collect(),
            None => vec![(path.to_owned(), &row[name])],
        };
        let leaf = |(path, value)| json!({"path": path, "change": change, name: value, "source": row["source"]});
        leaves.into_iter().map(leaf).collect::<Vec<_>>()
    };
    [("before", "removed"), ("after", "added")].into_iter().flat_map(side).collect()
}

#[test]
fn changes_diff_and_the_view_agree_on_odd_histories() {
    let secrets = (0..6).flat_map(|seed| odd_history(seed, "shop", &format!("app-{seed}")));
    let logbook = Logbook::of(&secrets.collect::<Vec<_>>());
    let daemon = logbook.demo("");
    let (changes, view) =
        (logbook.json("changes"), logbook.json(["query", "SELECT * FROM value_changes"]));
    let revisions = logbook.json(["query", "SELECT * FROM revisions"]);
    assert!(rows(&revisions).len() > 40);
    for revision in rows(&revisions) {
        let [namespace, release, id] =
            ["namespace", "release", "revision_id"].map(|name| revision[name].as_str().unwrap());
        let own = |list: &Value| -> Vec<Value> {
            rows(list).iter().filter(|row| row["revision_id"] == id).cloned().collect()
        };
        let url =
            format!("/api/v1/diff?namespace={namespace}&release={release}&to={id}&layer=computed");
        let diff = get(&daemon.url(&url)).unwrap().json();
        let brief = |rows: &[Value]| {
            let fields = ["path", "change", "before", "after", "source"];
            let mut rows: Vec<_> =
                rows.iter().map(|row| fields.map(|name| row[name].to_string())).collect();
            rows.sort();
            rows
        };
        let changes = own(&changes);
        let differences: Vec<_> = rows(&diff["differences"]).iter().flat_map(by_leaf).collect();
        assert_eq!(brief(&changes), brief(&differences), "{release} {id}");

        // The view has one row for a whole list.
        let leaf =
            |row: &Value| row["path"].as_str().unwrap().split('[').next().unwrap().to_owned();
        let leaves =
            |rows: &[Value]| rows.iter().map(leaf).collect::<std::collections::BTreeSet<_>>();
        assert_eq!(leaves(&changes), leaves(&own(&view)), "{release} {id}");
        for row in own(&view) {
            let Some(change) = changes.iter().find(|it| it["path"] == row["path"]) else {
                continue;
            };
            for side in ["before", "after"] {
                let value: Value =
                    serde_json::from_str(row[side].as_str().unwrap_or("null")).unwrap();
                assert_eq!(value, change[side], "{release} {id} {}", row["path"]);
            }
        }
    }
}

#[test]
fn each_of_thousands_of_values_has_its_own_history() {
    const VALUES: usize = 4500;
    let mut app = Release::new("shop", "app");
    for value in [1, 2, 3] {
        let keys = (0..VALUES).map(|key| (format!("key{key}"), json!(value)));
        app.deploy(json!({"many": Value::Object(keys.collect())}));
    }
    let sql = "SELECT revision, value, count(*) AS n FROM revision_values
               WHERE path LIKE 'many.%' GROUP BY 1, 2";
    let counted = Logbook::of(&app.secrets()).json(["query", sql]);
    assert_eq!(column(&counted, "revision"), json!([1, 2, 3]));
    assert_eq!(column(&counted, "n"), json!([VALUES, VALUES, VALUES]));
}
