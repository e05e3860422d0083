//! What the everyday commands answer, in each format, and how they fail.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, dump, hotfix, production, rows};

fn after_an_accident() -> Logbook {
    Logbook::of(&Release::with_accident("shop", "app").secrets())
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[rstest]
#[case::releases("releases", &["shop", "app", "payments-api", "deployed"])]
#[case::history("history app", &["superseded", "deployed", "2026-03-02", "Install complete"])]
#[case::values("values app --revision 1", &["replicaCount: 6"])]
#[case::computed_values("values app --all", &["replicaCount: 2", "1.4.1"])]
#[case::diff("diff app", &["replicaCount", "image.tag", "1.4.0", "1.4.1"])]
#[case::findings("findings", &["shop", "app", "critical", "helm rollback app 1 -n shop"])]
fn each_command_answers_as_plain_text_and_the_same_as_json_and_yaml(
    #[case] command: &str,
    #[case] parts: &[&str],
) {
    let logbook = after_an_accident();

    let table = logbook.run(command).success();
    assert_mentions(&table, parts);
    assert!(!table.contains('\x1b'), "colour in a pipe: {table:?}");

    let yaml: Value =
        serde_saphyr::from_str(&logbook.run(format!("{command} -o yaml")).success()).unwrap();
    assert_eq!(yaml, logbook.json(command));
}

#[test]
fn history_lists_every_installation_oldest_first() {
    let first = Release::with_accident("shop", "app");
    let mut second = first.reinstalled();
    second.deploy(json!({"replicaCount": 3}));
    let logbook = Logbook::of(&[second.secrets(), first.secrets()].concat());

    let history = logbook.json("history app");
    assert_eq!(column(&history, "installation"), json!([1, 1, 2]));
    assert_eq!(column(&history, "revision"), json!([1, 2, 1]));
    assert_eq!(history[0]["deployed_at"], "2026-03-02T09:00:00Z");
    assert_eq!(
        logbook.json("values app --revision 1"),
        json!({"replicaCount": 3}),
        "a number means the latest"
    );
    assert_eq!(
        logbook.json(["values", "app", "--revision", history[0]["id"].as_str().unwrap()]),
        production()
    );
}

#[test]
fn values_are_those_of_the_latest_revision_or_of_the_one_deployed_at_a_time() {
    let logbook = after_an_accident();
    assert_eq!(logbook.json("values app"), hotfix());
    assert_eq!(logbook.json("values app --at 2026-03-02T09:59:59Z"), production());
    assert_eq!(logbook.json("values app --at 2026-03-02T11:00:00+01:00"), hotfix());
}

#[test]
fn a_diff_tells_supplied_from_computed_values() {
    let logbook = after_an_accident();
    let replicas = |command: &str| {
        let diff = logbook.json(command);
        let row = rows(&diff).iter().find(|row| row["path"] == "replicaCount").unwrap();
        json!([row["change"], row["before"], row["after"]])
    };
    assert_eq!(replicas("diff app"), json!(["removed", 6, null]));
    assert_eq!(replicas("diff app 2 1"), json!(["added", null, 6]));
    assert_eq!(replicas("diff app --all"), json!(["changed", 6, 2]));

    logbook.run("diff app --exit-code").exits(1);
    logbook.run("diff app 1 1 --exit-code").exits(0);
}

#[test]
fn a_scan_fails_while_a_critical_finding_is_open_and_not_acknowledged() {
    let logbook = Logbook::new();
    logbook.write("dump.json", dump(&Release::with_accident("shop", "app").secrets()));
    let findings = logbook.run("scan --file dump.json -o json").exits(1).json();
    let id = findings[0]["id"].as_str().unwrap();

    logbook.run(["ack", id, "--reason", "scaled down for the move"]).success();
    assert_eq!(logbook.run("scan --file dump.json -o json").exits(0).json(), json!([]));
    assert_mentions(
        &logbook.json("findings --state acknowledged").to_string(),
        &[id, "scaled down for the move"],
    );

    logbook.run(["ack", id, "--undo"]).success();
    logbook.run("scan --file dump.json").exits(1);
}

#[rstest]
#[case::unknown_release("history ap", &["ap"])]
#[case::unknown_revision("values app -n shop --revision 12", &["12", "app", "shop", "1-2"])]
#[case::ambiguous_release("history app", &["shop", "staging", "-n"])]
#[case::unknown_finding("ack 0badf00d --reason why", &["0badf00d"])]
#[case::no_such_file("scan --file nowhere.json", &["nowhere.json"])]
#[case::no_cluster_to_scan("scan", &["kubeconfig"])]
#[case::no_cluster_to_watch("serve --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0", &["kubeconfig"])]
fn an_error_names_what_is_wrong(#[case] command: &str, #[case] parts: &[&str]) {
    let secrets =
        ["shop", "staging"].map(|namespace| Release::with_accident(namespace, "app").secrets());
    let outcome = Logbook::of(&secrets.concat()).run(command).exits(2);
    assert_mentions(&outcome.stderr, parts);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_question_without_a_database_says_how_to_get_one_and_makes_none() {
    let logbook = Logbook::new();
    assert_mentions(&logbook.run("releases").error(), &[logbook.db().to_str().unwrap(), "scan"]);
    assert!(!logbook.db().exists());
}
