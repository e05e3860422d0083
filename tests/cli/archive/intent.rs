//! What people say about findings: with `ack`, and in the policy file.

use rstest::rstest;
use serde_json::{Value, json};

use super::{holds, serve_what_is_on_record};
use crate::support::{Logbook, Release, column, dump, hotfix, production, rows};

fn accident() -> Vec<Value> {
    Release::with_accident("shop", "app").secrets()
}

/// An edit that removes one key and is no accident.
fn edit(name: &str) -> Release {
    let (mut release, mut values) = (Release::new("shop", name), production());
    release.deploy(values.clone());
    values["config"].as_object_mut().unwrap().remove("gatewayTimeout");
    release.deploy(values);
    release
}

fn under(policy: &str) -> Logbook {
    let logbook = Logbook::new().env("HELM_LOGBOOK_CONFIG", "policy.yaml");
    logbook.write("policy.yaml", policy);
    logbook
}

/// Changes the policy, and gives the exit status of the next scan.
fn rebuild(logbook: &Logbook, policy: &str) -> Option<i32> {
    logbook.write("policy.yaml", policy);
    logbook.run_with_input("scan --file -", dump(&[])).code
}

#[track_caller]
fn only_finding(logbook: &Logbook, release: &str) -> Value {
    let findings = logbook.json(["findings", release, "--state", "all"]);
    assert_eq!(rows(&findings).len(), 1, "{findings}");
    findings[0].clone()
}

#[test]
fn the_metrics_of_a_running_daemon_follow_an_acknowledgement_and_its_undoing() {
    let logbook = Logbook::of(&accident());
    let (daemon, _cluster) = serve_what_is_on_record(&logbook);
    let id = only_finding(&logbook, "app")["id"].as_str().unwrap().to_owned();
    let paging = || {
        let metrics = daemon.metrics();
        (
            metrics.sum("values_lost", &[]),
            metrics.samples("finding_timestamp_seconds", &[("id", &id)]).len(),
        )
    };
    assert_eq!(paging(), (8.0, 1));

    let acknowledged = logbook.json(["ack", &id, "--reason", "scaled down, CHG-1042"]);
    assert_eq!(acknowledged["state"], "acknowledged");
    assert_eq!(acknowledged["acknowledgement"]["reason"], "scaled down, CHG-1042");
    assert_eq!((paging(), logbook.json("findings")), ((0.0, 0), json!([])));

    let undone = logbook.json(["ack", &id, "--undo"]);
    assert_eq!((&undone["state"], &undone["acknowledgement"]), (&json!("open"), &Value::Null));
    assert_eq!(paging(), (8.0, 1));
}

#[test]
fn an_acknowledgement_covers_one_finding_and_not_the_next_accident() {
    let mut app = Release::with_accident("shop", "app");
    let logbook = Logbook::new();
    let id = logbook.scan(&app.secrets())[0]["id"].as_str().unwrap().to_owned();
    assert!(logbook.run(["ack", &id, "--reason", " "]).error().contains("a reason is"));
    assert!(logbook.run("ack 0123 --reason fine").error().contains("no finding 0123"));
    logbook.run(["ack", &id, "--reason", "fine"]).success();
    logbook.run_with_input("scan --file -", dump(&app.secrets())).exits(0);

    app.deploy(production());
    app.deploy(json!({"image": {"tag": "1.4.2"}}));
    logbook.run_with_input("scan --file -", dump(&app.secrets())).exits(1);
    assert_eq!(column(&logbook.json("findings --state all"), "state"), json!(["open", "resolved"]));
}

#[test]
fn a_loss_that_the_policy_ignores_is_on_record_with_its_reason_and_only_where_the_rule_applies() {
    let logbook = under(
        "rules:\n  - namespace: preview-*\n    ignore: ['*']\n    reason: previews come and go\n",
    );
    let open =
        logbook.scan(&[accident(), Release::with_accident("preview-7", "copy").secrets()].concat());
    assert_eq!(column(&open, "release"), json!(["app"]));
    let ignored = &only_finding(&logbook, "copy")["acknowledgement"];
    assert_eq!(
        (&ignored["by"], &ignored["reason"]),
        (&json!("policy"), &json!("previews come and go"))
    );
}

#[test]
fn ignoring_some_paths_leaves_the_others_in_the_finding() {
    let open = under("rules: [{ignore: [resources, 'config.gateway*']}]").scan(&accident());
    let mut paths: Vec<_> =
        rows(&open[0]["keys"]).iter().map(|key| key["path"].as_str().unwrap()).collect();
    paths.retain(|path| *path != "image.tag");
    paths.sort_unstable();
    assert_eq!(paths, ["config.profile", r"podAnnotations.example\.org/team", "replicaCount"]);
}

#[test]
fn always_page_makes_an_edit_critical_even_where_it_is_ignored() {
    assert_eq!(only_finding(&Logbook::of(&edit("app").secrets()), "app")["severity"], "info");
    let logbook = under("rules: [{ignore: ['*']}, {release: app, alwaysPage: [config]}]");
    assert_eq!(column(&logbook.scan(&edit("app").secrets()), "severity"), json!(["critical"]));
}

#[test]
fn a_kind_that_is_disabled_is_not_found() {
    let logbook = under("rules: [{release: app, disable: [values-lost]}]");
    logbook.scan(&[accident(), Release::with_accident("shop", "other").secrets()].concat());
    assert_eq!(column(&logbook.json("findings --state all"), "release"), json!(["other"]));
}

#[test]
fn a_change_of_sensitive_paths_reaches_what_is_already_on_record() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"customer": {"id": "acme-4711"}, "greeting": "hello acme-4711", "csrfToken": "X-Csrf-Header"}));
    app.deploy(hotfix());
    let logbook = under("");
    logbook.scan(&app.secrets());
    let shown = |text| {
        (
            holds(&logbook.stored_bytes(), text),
            logbook.run("values app --revision 1").success().contains(text),
        )
    };
    assert_eq!((shown("acme-4711"), shown("X-Csrf-Header")), ((true, true), (false, false)));

    rebuild(&logbook, "rules: [{sensitive: [customer], notSensitive: [csrfToken]}]");
    assert_eq!((shown("acme-4711"), shown("X-Csrf-Header")), ((false, false), (true, true)));

    rebuild(&logbook, "");
    assert_eq!(
        shown("acme-4711"),
        (false, false),
        "a policy file that was forgotten unmasks nothing"
    );
}

#[rstest]
#[case("rules:\n  - namespace: shop\n    allwaysPage: [a]\n", "allwaysPage", "line 3")]
#[case(
    "# ours\r\nrules:\r\n  - release: app\r\n    disable: [value-lost]\r\n",
    "value-lost",
    "line 4"
)]
#[case("rule:\n  - ignore: [a]\n", "rule", "line 1")]
fn a_typo_in_the_policy_names_its_line_before_anything_is_written(
    #[case] policy: &str,
    #[case] typo: &str,
    #[case] line: &str,
) {
    let logbook = under(policy);
    let said = logbook.run_with_input("scan --file -", dump(&accident())).error();
    assert!(["policy.yaml", typo, line].iter().all(|part| said.contains(part)), "{said}");
    assert!(!logbook.db().exists());
}

#[test]
fn a_page_stays_as_it_is_under_another_policy_or_none() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"merchant": "shop-eu"}));
    app.deploy(json!({"merchant": "shop-us"}));
    let logbook = under("rules: [{pinned: [merchant]}]");
    let before =
        logbook.scan(&[app.secrets(), Release::with_accident("shop", "other").secrets()].concat());
    assert_eq!(column(&before, "severity"), json!(["critical", "critical"]));

    for policy in ["", "rules: [{ignore: [resources], sensitivity: low}]"] {
        assert_eq!(rebuild(&logbook, policy), Some(1));
        assert_eq!(logbook.json("findings"), before);
    }
    app.deploy(json!({"merchant": "shop-eu"}));
    assert_eq!(column(&logbook.scan(&app.secrets()), "release"), json!(["other"]));
}

#[rstest]
#[case("rules: [{ignore: ['*'], reason: a sandbox}]", "a sandbox")]
#[case("rules: [{disable: [values-lost]}]", "the policy file disables values-lost")]
fn a_rule_that_names_an_open_page_acknowledges_it_until_a_person_takes_that_back(
    #[case] policy: &str,
    #[case] reason: &str,
) {
    let logbook = under("");
    let id = logbook.scan(&accident())[0]["id"].clone();
    for policy in [policy, ""] {
        assert_eq!(rebuild(&logbook, policy), Some(0));
        let finding = only_finding(&logbook, "app");
        assert_eq!([&finding["id"], &finding["state"]], [&id, &json!("acknowledged")]);
        assert_eq!(finding["acknowledgement"]["reason"], reason);
    }
    logbook.run(["ack", id.as_str().unwrap(), "--undo"]).success();
    assert_eq!(rebuild(&logbook, "rules: [{sensitivity: low}]"), Some(1));
}

#[test]
fn a_revision_that_arrives_late_takes_no_acknowledged_finding_back() {
    let mut app = Release::with_accident("shop", "app");
    app.deploy(hotfix());
    let (logbook, secrets) = (Logbook::new(), app.secrets());
    let id = logbook.scan(&[secrets[0].clone(), secrets[2].clone()])[0]["id"].clone();
    logbook.run(["ack", id.as_str().unwrap(), "--reason", "meant"]).success();
    logbook.scan(&secrets);
    assert_eq!(column(&logbook.json("findings --state acknowledged"), "id"), json!([id]));
}

#[test]
fn a_stricter_policy_pages_for_nothing_old_but_for_the_next_revision() {
    let logbook = under(
        "rules: [{release: ignored, ignore: ['*']}, {release: disabled, disable: [values-lost]}]",
    );
    let mut edited = edit("edited");
    let [ignored, disabled] =
        ["ignored", "disabled"].map(|name| Release::with_accident("shop", name).secrets());
    logbook.scan(&[edited.secrets(), ignored, disabled].concat());

    for policy in ["rules: [{alwaysPage: [config]}]", "rules: [{alwaysPage: [config, resources]}]"]
    {
        assert_eq!(rebuild(&logbook, policy), Some(0));
        assert_eq!(logbook.json("findings"), json!([]));
    }
    assert_eq!(only_finding(&logbook, "edited")["first_severity"], "info");

    let mut values = edited.revisions[1].record["config"].clone();
    values["config"].as_object_mut().unwrap().remove("profile");
    edited.deploy(values);
    let open = logbook.scan(&edited.secrets());
    assert_eq!(column(&open, "severity"), json!(["critical"]));
    assert_eq!(open[0]["revision"], 3);
}

#[test]
fn a_page_that_was_over_does_not_return_under_a_stricter_policy() {
    let mut app = Release::with_accident("shop", "app");
    let mut most = production();
    most["config"].as_object_mut().unwrap().remove("gatewayTimeout");
    app.deploy(most);
    let logbook = under("rules: [{ignore: [config.gatewayTimeout]}]");
    logbook.scan(&app.secrets());
    assert_eq!(only_finding(&logbook, "app")["state"], "resolved");

    assert_eq!(rebuild(&logbook, ""), Some(0));
    let finding = only_finding(&logbook, "app");
    assert_eq!(
        [&finding["state"], &finding["severity"], &finding["first_severity"]],
        ["resolved", "critical", "critical"]
    );
}

#[test]
fn a_controller_declares_a_loss_with_a_value_that_is_itself_no_finding() {
    let mut app = Release::new("shop", "app");
    app.deploy(production());
    app.deploy(json!({"global": {"logbook-intended": "CHG-7"}}));
    app.deploy(json!({}));
    let declared = &only_finding(&Logbook::of(&app.secrets()), "app")["acknowledgement"];
    assert_eq!(declared["reason"], "logbook-intended=CHG-7");
}

#[test]
fn an_edit_that_later_deployments_kept_closes_and_says_so() {
    let mut app = edit("app");
    let logbook = Logbook::of(&app.secrets());
    for _ in 0..3 {
        assert_eq!(only_finding(&logbook, "app")["state"], "open");
        app.deploy(app.revisions[1].record["config"].clone());
        logbook.scan(&app.secrets());
    }
    let finding = only_finding(&logbook, "app");
    assert_eq!([&finding["state"], &finding["kept"]], [&json!("resolved"), &json!(true)]);
    assert!(logbook.run("findings --state all").success().contains("closed by itself"));
}

#[test]
fn an_edit_is_listed_only_on_request_and_scan_counts_what_would_have_been_heard() {
    let releases = [
        edit("edit"),
        Release::with_near_miss("shop", "doubt"),
        Release::with_accident("shop", "lost"),
    ];
    let (logbook, secrets) = (Logbook::new(), releases.map(|it| it.secrets()).concat());
    let said = logbook.run_with_input("scan --file -", dump(&secrets)).exits(1).stderr;
    let last = "Of 3 past upgrades, 1 would have paged and 1 would have warned.";
    assert_eq!(said.lines().last(), Some(last));

    let releases = |flags| column(&logbook.json(format!("findings {flags}")), "release");
    assert_eq!(releases(""), json!(["lost", "doubt"]));
    assert_eq!(releases("--severity info"), json!(["edit"]));
    assert_eq!(releases("--state all"), json!(["lost", "doubt", "edit"]));
}
