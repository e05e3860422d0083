//! `recover-values` and `export-secret`. `tests/e2e/recovery.rs` gives their output to real Helm.

use serde_json::json;

use crate::support::{Logbook, Release, column, decode, hotfix, production, rows};

#[test]
fn lost_values_come_back_beside_all_that_was_supplied_since() {
    let mut app = Release::with_accident("shop", "app");
    app.deploy(json!({"image": {"tag": "1.4.2"}, "replicaCount": 8}));
    let logbook = Logbook::of(&app.secrets());

    let mut expected = production();
    (expected["image"]["tag"], expected["replicaCount"]) = (json!("1.4.2"), json!(8));
    assert_eq!(logbook.json("recover-values app"), expected);
    let file = logbook.run("recover-values app").success();
    assert!(file.contains("they were:\n#   replicaCount: 6\nconfig:"), "{file}");
}

#[test]
fn the_file_says_what_it_does_with_the_values_of_a_failed_upgrade() {
    let mut app = Release::with_accident("shop", "app");
    app.deploy(json!({"image": {"tag": "broken"}})).status("failed");
    let logbook = Logbook::of(&app.secrets());

    let file = logbook.run("recover-values app").success();
    assert!(
        file.starts_with("# This file leaves out the changes of revision 3")
            && !file.contains("broken"),
        "{file}"
    );
    let file = logbook.run("recover-values app --lost-only").success();
    assert!(
        file.starts_with("# This file keeps the changes of revision 3") && file.contains("broken"),
        "{file}"
    );
}

#[test]
fn a_mask_is_never_printed() {
    let (mut app, mut values) = (Release::new("shop", "app"), production());
    values["database"] = json!({"password": "hunter2-4711"});
    app.deploy(values);
    app.deploy(hotfix());
    let logbook = Logbook::of(&app.secrets());

    let refusal = logbook.run("recover-values app").exits(2);
    assert!(
        refusal.stdout == "*helm-logbook-recover-values-failed\n"
            && refusal.stderr.contains("database.password")
            && refusal.stderr.contains("--reveal")
    );
    assert_eq!(logbook.json("recover-values app --reveal")["database"]["password"], "hunter2-4711");
    assert!(logbook.run("export-secret app --revision 1").error().contains("--reveal"));
}

#[test]
fn a_loss_that_is_no_longer_open_is_undone_only_when_it_is_named() {
    let logbook = Logbook::of(
        &[
            Release::with_accident("shop", "app").secrets(),
            Release::with_accident("shop", "other").secrets(),
        ]
        .concat(),
    );
    let findings = logbook.json("findings app");
    let id = rows(&findings).iter().find(|finding| finding["kind"] == "values-lost").unwrap()["id"]
        .as_str()
        .unwrap();
    logbook.run(["ack", id, "--reason", "for now"]).success();

    assert_eq!(logbook.json("recover-values app"), hotfix());
    assert_eq!(logbook.json(["recover-values", "app", "--finding", id])["replicaCount"], 6);
    assert!(
        logbook
            .run(["recover-values", "other", "--finding", id])
            .error()
            .contains("finding of other in shop")
    );
}

#[test]
fn a_record_that_was_first_seen_pending_is_not_exported_as_a_lock() {
    let mut app = Release::new("shop", "app");
    let first = app.deploy(json!({"big": 9_007_199_254_740_993_u64})).label("team", "pay");
    let logbook = Logbook::of(&[first
        .clone()
        .status("pending-install")
        .description("Initial install underway")
        .secret()]);
    app.deploy(hotfix());
    logbook.scan(&app.secrets());

    let (exported, original) =
        (logbook.json("export-secret app --revision 1 --reveal"), &app.secrets()[0]);
    assert_eq!(
        (decode(&exported), &exported["metadata"]),
        (decode(original), &original["metadata"])
    );
}

#[test]
fn a_reinstall_with_the_same_broken_values_is_no_repair() {
    let broken = Release::with_accident("shop", "app");
    let mut again = broken.reinstalled();
    again.deploy(hotfix());
    let logbook = Logbook::of(&[broken.secrets(), again.secrets()].concat());
    let pages = || logbook.json("findings --severity critical");
    assert_eq!(column(&pages(), "installation"), json!([1]));
    let recovered = logbook.json("recover-values app");
    assert_eq!(recovered["replicaCount"], production()["replicaCount"]);

    again.deploy(recovered);
    logbook.scan(&again.secrets());
    assert_eq!(pages(), json!([]));
}

#[test]
fn another_environments_file_on_top_of_a_loss_leaves_nothing_behind() {
    let mut app = Release::with_accident("shop-prod", "app");
    app.deploy(json!({"image": {"tag": "1.4.1"}, "config": {"profile": "staging", "debug": true}}));
    let mut expected = production();
    expected["image"]["tag"] = json!("1.4.1");
    assert_eq!(Logbook::of(&app.secrets()).json("recover-values app"), expected);
}
