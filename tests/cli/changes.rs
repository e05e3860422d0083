//! `changes`, and what it and `values --at` say about gaps.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column};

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
