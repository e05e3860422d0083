//! `verify` finds what was changed without the key, and nothing else.

use rstest::rstest;
use serde_json::json;

use crate::support::{Database, Logbook, Release, hotfix, production};

fn app() -> Release {
    let mut app = Release::new("shop", "app");
    app.deploy(production());
    app.deploy(hotfix());
    app
}

/// With a page that has been acknowledged.
fn logbook() -> Logbook {
    let logbook =
        Logbook::of(&[app().secrets(), Release::with_accident("shop", "other").secrets()].concat());
    let page = logbook.json("findings app")[0]["id"].as_str().unwrap().to_owned();
    logbook.run(["ack", &page, "--reason", "scaled down"]).success();
    logbook
}

#[test]
fn a_logbook_and_its_backup_are_whole() {
    let logbook = logbook();
    let found = logbook.json("verify");
    assert_eq!((&found["revisions"], &found["problems"]), (&json!(4), &json!([])));
    assert!(!found["notes"].to_string().contains("Not vouched"), "{found}");

    logbook.run("backup copy.db").exits(0);
    assert_eq!(logbook.json("verify --db copy.db --key-file logbook.key"), found);
}

const APP: &str = "(SELECT pk FROM release WHERE name = 'app')";

#[rstest]
#[case::a_value("UPDATE leaf SET value = '7' WHERE value = '6' AND release = APP", "its values")]
#[case::a_value_removed("DELETE FROM leaf WHERE position = 1 AND release = APP", "its values")]
#[case::a_path("UPDATE path SET path = 'replicas' WHERE path = 'replicaCount'", "its values")]
#[case::an_actor("UPDATE revision SET actor = 'someone' WHERE release = APP", "its revisions")]
#[case::a_verdict("UPDATE finding SET severity = 'info' WHERE release = APP", "its findings")]
#[case::a_verdict_removed("DELETE FROM finding WHERE release = APP", "its findings")]
#[case::a_reason("UPDATE event SET reason = 'approved' WHERE ordinal IS NULL", "its events")]
#[case::an_act_removed("DELETE FROM event WHERE ordinal IS NULL", "its events")]
#[case::an_act_made_new("UPDATE event SET is_in_digest = 0 WHERE ordinal IS NULL", "its events")]
#[case::all_digests_removed("DELETE FROM digest", "")]
#[case::its_digest_removed("DELETE FROM digest WHERE release = APP", "")]
fn a_later_write_does_not_make_an_alteration_pass(#[case] sql: &str, #[case] subject: &str) {
    let logbook = logbook();
    Database::write(&logbook.db()).texts(&sql.replace("APP", APP));
    let assert_found = || {
        let said = logbook.run("verify").exits(1).stdout;
        assert!(said.contains("app in shop of cluster") && said.contains(subject), "{said}");
    };
    assert_found();

    let mut app = app();
    app.deploy(production());
    logbook.scan(&app.secrets());
    assert_found();
}

#[test]
fn a_release_that_is_removed_is_named_and_one_removed_with_its_digest_is_noticed() {
    let logbook = logbook();
    let mut database = Database::write(&logbook.db());
    let pk = database.texts("SELECT CAST(pk AS TEXT) FROM release WHERE name = 'app'").remove(0);
    for table in ["event", "leaf", "revision"] {
        database.texts(&format!("DELETE FROM {table} WHERE release = {pk}"));
    }
    database.texts(&format!("DELETE FROM release WHERE pk = {pk}"));
    let said = logbook.run("verify").exits(1).stdout;
    assert!(said.starts_with("app in shop") && said.contains("was removed"), "{said}");

    database.texts(&format!("DELETE FROM digest WHERE release = {pk}"));
    assert!(logbook.run("verify").exits(1).stdout.contains("do not add up"));
}

#[test]
fn a_damaged_record_and_a_redefined_view_are_found() {
    let logbook = logbook();
    let mut database = Database::write(&logbook.db());
    database.texts(&format!(
        "UPDATE part SET sealed = zeroblob(length(sealed))
         WHERE id = (SELECT record FROM revision WHERE number = 2 AND release = {APP})"
    ));
    database.texts("CREATE TRIGGER mute AFTER INSERT ON finding BEGIN DELETE FROM finding; END");
    database.texts("DROP VIEW images");
    database.texts("CREATE VIEW images AS SELECT 1");
    let said = logbook.run("verify").exits(1).stdout;
    assert!(said.contains("is damaged: revision 2.") && said.contains("view images"), "{said}");
    assert!(said.contains("trigger mute"), "{said}");
}

#[test]
fn an_acknowledgement_without_the_key_is_never_vouched_for_but_cannot_be_removed() {
    let logbook = Logbook::of(&app().secrets());
    let page = logbook.json("findings app")[0]["id"].as_str().unwrap().to_owned();
    logbook.run(["ack", &page, "--reason", "meant", "--key-file", "absent.key"]).success();
    let note = "Not vouched for: 1 act made without the key, on app in shop.";
    assert!(logbook.run("verify").exits(0).stdout.contains(note));

    logbook.scan(&[]);
    assert!(logbook.run("verify").exits(0).stdout.contains(note));
    Database::write(&logbook.db()).texts("DELETE FROM event WHERE ordinal IS NULL");
    logbook.run("verify").exits(1);
}

#[rstest]
#[case::of_no_release("NULL, 'acknowledgement', id")]
#[case::a_rewrite("release, 'rewrite', NULL")]
fn an_act_that_was_put_into_the_file_is_not_vouched_for(#[case] columns: &str) {
    let logbook = Logbook::of(&app().secrets());
    Database::write(&logbook.db()).texts(&format!(
        "INSERT INTO event (id, at, release, kind, finding) SELECT 'x', detected_at, {columns}
         FROM finding WHERE severity = 'critical'"
    ));
    logbook.scan(&[]);
    assert!(logbook.run("verify").stdout.contains("1 act made without the key, on app in shop"));
}

#[test]
fn a_database_that_is_made_to_look_new_gets_no_new_digests() {
    let logbook = logbook();
    Database::write(&logbook.db()).texts("DELETE FROM digest; DELETE FROM key_check");
    logbook.scan(&[]);
    assert!(logbook.run("verify").exits(1).stdout.contains("cannot be vouched for"));
}
