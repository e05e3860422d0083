//! `restore FILE`.

use std::fs;

use serde_json::{Value, json};

use super::{permissions, serve_what_is_on_record};
use crate::support::{Database, Logbook, Release, column, production, repository};

/// It has the releases `early` and `late`, and `backup.db` has only the first.
fn logbook_with_backup() -> Logbook {
    let logbook = Logbook::of(&Release::with_accident("shop", "early").secrets());
    logbook.run("backup backup.db").success();
    logbook.scan(&Release::with_accident("shop", "late").secrets());
    logbook
}

fn releases(logbook: &Logbook) -> Value {
    column(&logbook.json("releases"), "release")
}

/// Leaves an acknowledgement that is only in the log, as a daemon that was killed does.
fn leave_a_log(logbook: &Logbook) {
    let (mut daemon, _cluster) = serve_what_is_on_record(logbook);
    let id = logbook.json("findings early")[0]["id"].as_str().unwrap().to_owned();
    logbook.run(["ack", &id, "--reason", "meant"]).success();
    daemon.kill();
    assert!(fs::metadata(logbook.path("logbook.db-wal")).unwrap().len() > 0);
}

#[test]
fn a_backup_takes_the_place_of_the_database_and_of_its_log() {
    let logbook = logbook_with_backup();
    leave_a_log(&logbook);
    let said = logbook.run("restore backup.db").exits(0).stderr;
    assert!(said.contains("Restored 2 revisions"), "{said}");
    assert!(!logbook.path("logbook.db-wal").exists());
    assert_eq!(permissions(&logbook.db()), 0o600);

    Database::read(&logbook.db()).assert_sound();
    assert_eq!(releases(&logbook), json!(["early"]));
    assert_eq!(column(&logbook.json("findings"), "state"), json!(["open"]));
    assert_eq!(logbook.json("values early --revision 1 --reveal"), production());
    logbook.scan(&Release::with_accident("shop", "late").secrets());
    assert_eq!(releases(&logbook), json!(["early", "late"]));
}

#[test]
fn a_pod_restores_from_standard_input_over_a_ruined_database_whatever_archive_it_has() {
    let logbook = logbook_with_backup();
    leave_a_log(&logbook);
    logbook.write("logbook.db", [7; 20_000]);
    let logbook = logbook.env("HELM_LOGBOOK_ARCHIVE", "postgres://archive.invalid/logbook");
    logbook.run_with_input("restore -", fs::read(logbook.path("backup.db")).unwrap()).success();
    assert_eq!(releases(&logbook), json!(["early"]));
}

#[test]
fn a_backup_in_an_earlier_format_needs_only_its_key() {
    let logbook = Logbook::new();
    fs::copy(repository("tests/format-1/logbook.db"), logbook.path("backup.db")).unwrap();
    assert!(logbook.run("restore backup.db").error().contains("there is no key"));
    assert!(!logbook.db().exists() && !logbook.path("logbook.key").exists());
    fs::copy(repository("tests/format-1/logbook.key"), logbook.path("logbook.key")).unwrap();
    logbook.run("restore backup.db").success();
    assert_eq!(releases(&logbook), json!(["app", "known", "large"]));
}

#[test]
fn what_is_not_a_whole_backup_with_this_key_changes_nothing() {
    let logbook = logbook_with_backup();
    leave_a_log(&logbook);
    let whole = fs::read(logbook.path("backup.db")).unwrap();
    logbook.write("empty.db", "");
    logbook.write("text.db", "error: unable to upgrade connection\n");
    logbook.write("half.db", &whole[..whole.len() / 2]);
    logbook.write("nearly.db", &whole[..whole.len() - 1]);
    Database::write(&logbook.write("foreign.db", "")).texts("CREATE TABLE other (id)");
    Database::write(&logbook.write("altered.db", &whole)).texts(
        "UPDATE part SET sealed = zeroblob(length(sealed)) WHERE id = (SELECT max(id) FROM part)",
    );
    fs::copy(logbook.path("backup.db"), logbook.path("edited.db")).unwrap();
    Database::write(&logbook.path("edited.db")).texts("DELETE FROM event");
    fs::copy(repository("tests/format-2/logbook.db"), logbook.path("stranger.db")).unwrap();

    let stored =
        || ["logbook.db", "logbook.db-wal"].map(|name| fs::read(logbook.path(name)).unwrap());
    let before = stored();
    for (file, cause) in [
        ("absent.db", "cannot open the backup"),
        ("empty.db", "not a helm-logbook database"),
        ("text.db", "not a helm-logbook database"),
        ("foreign.db", "not a helm-logbook database"),
        ("half.db", "cut short"),
        ("nearly.db", "cut short"),
        ("altered.db", "is damaged: revision"),
        ("edited.db", "its events are not as recorded"),
        ("stranger.db", "not sealed with the key"),
        ("logbook.db", "is not a backup"),
        ("", "name one backup file"),
    ] {
        let error = logbook.run(format!("restore {file}")).error();
        assert!(error.contains(cause), "{file}: {error}");
        assert!(stored() == before, "{file}");
    }
    assert!(fs::read_dir(logbook.path("")).unwrap().all(|entry| entry.unwrap().path().is_file()));
}

#[test]
fn a_damaged_backup_is_taken_where_there_is_no_database_and_its_damage_is_named() {
    let logbook = logbook_with_backup();
    Database::write(&logbook.path("backup.db"))
        .texts("DELETE FROM part WHERE id = (SELECT record FROM revision WHERE number = 1)");
    let said = logbook.run("restore backup.db --db new.db").exits(0).stderr;
    // The second is a delta on the first.
    assert!(
        said.contains("early in shop") && said.contains("damaged: revisions 1 and 2"),
        "{said}"
    );
    assert_eq!(logbook.json("history early --db new.db"), logbook.json("history early"));
}

#[test]
fn the_database_of_a_running_daemon_is_not_replaced() {
    let logbook = logbook_with_backup();
    let _daemon = serve_what_is_on_record(&logbook);
    assert!(logbook.run("restore backup.db").error().contains("already writing"));
    assert_eq!(releases(&logbook), json!(["early", "late"]));
}
