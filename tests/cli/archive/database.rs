//! The key, the lock and the format guard the file.

use std::fs;

use rstest::rstest;

use super::{permissions, serve_what_is_on_record};
use serde_json::json;

use crate::support::{Database, Logbook, Release, column, dump, rows};

fn recorded() -> Logbook {
    Logbook::of(&Release::with_accident("shop", "app").secrets())
}

fn scan_error(logbook: &Logbook, flags: &str) -> String {
    logbook.run_with_input(format!("scan --file - {flags}"), dump(&[])).error()
}

#[test]
fn the_database_its_log_its_key_and_a_new_folder_are_private() {
    let logbook = Logbook::new().env("HELM_LOGBOOK_DB", "data/logbook.db");
    let _daemon = serve_what_is_on_record(&logbook);
    assert_eq!(permissions(&logbook.path("data")), 0o700);
    for name in ["logbook.db", "logbook.db-wal", "logbook.db-shm", "logbook.key"] {
        assert_eq!(permissions(&logbook.path("data").join(name)), 0o600, "{name}");
    }
}

#[rstest]
#[case::missing(None, "there is no key at")]
#[case::wrong(Some("0123456789abcdef0123456789abcdef"), "is not the one that sealed this database")]
#[case::empty(Some(""), "is not a key")]
fn a_bad_key_is_named_and_never_replaced_and_masked_history_still_answers(
    #[case] key: Option<&str>,
    #[case] message: &str,
) {
    let logbook = recorded();
    let (file, before) = (logbook.path("logbook.key"), fs::read(logbook.db()).unwrap());
    key.map_or_else(|| fs::remove_file(&file), |key| fs::write(&file, key)).unwrap();

    for said in [scan_error(&logbook, ""), logbook.run("values app --reveal").error()] {
        assert!(said.contains(message) && said.contains("logbook.key"), "{said}");
    }
    assert_eq!(fs::read_to_string(file).ok().as_deref(), key);
    assert!(fs::read(logbook.db()).unwrap() == before);
    assert_eq!(logbook.json("values app --revision 1")["replicaCount"], 6);
}

#[test]
fn a_second_writer_is_refused_under_any_name_until_the_first_is_dead() {
    let logbook = recorded();
    let (mut first, _cluster) = serve_what_is_on_record(&logbook);
    std::os::unix::fs::symlink(logbook.db(), logbook.path("alias.db")).unwrap();

    let mut second = logbook.start("serve --kubeconfig kubeconfig");
    assert_eq!(second.wait_for_exit().code(), Some(2));
    assert!(second.log().contains("already writing"), "{}", second.log());
    assert!(scan_error(&logbook, "--db alias.db").contains("already writing"));

    first.kill();
    assert_eq!(rows(&logbook.scan(&[])).len(), 1);
}

#[rstest]
fn a_database_from_a_later_version_is_refused_untouched(#[values(false, true)] was_killed: bool) {
    let (source, logbook) = (recorded(), Logbook::new());
    let mut later = Database::write(&source.db());
    later.texts(
        "INSERT INTO _sqlx_migrations VALUES (9999, 'later', CURRENT_TIMESTAMP, true, x'00', 0)",
    );
    // While its writer is open, the change is only in the log.
    let _still_open = was_killed.then_some(later);
    let contents = |logbook: &Logbook| {
        ["logbook.db", "logbook.db-wal", "logbook.key"]
            .map(|name| (name, fs::read(logbook.path(name)).unwrap_or_default()))
    };
    let before = contents(&source);
    assert_eq!(before[1].1.is_empty(), !was_killed);
    before
        .iter()
        .filter(|(_, bytes)| !bytes.is_empty())
        .for_each(|(name, bytes)| _ = logbook.write(name, bytes));

    for said in [
        scan_error(&logbook, ""),
        logbook.run("releases").error(),
        logbook.run("ack 0 --undo").error(),
    ] {
        assert!(said.contains("later version"), "{said}");
    }
    assert!(contents(&logbook) == before);
}

#[test]
fn another_programs_file_is_refused_untouched_and_gets_no_key() {
    let logbook = Logbook::new();
    Database::write(&logbook.path("other.db")).texts("CREATE TABLE orders (id)");
    logbook.write("values.yaml", "replicaCount: 6\n".repeat(100));
    for name in ["other.db", "values.yaml"] {
        let before = fs::read(logbook.path(name)).unwrap();
        assert!(
            scan_error(&logbook, &format!("--db {name}"))
                .contains("is not a helm-logbook database")
        );
        assert!(fs::read(logbook.path(name)).unwrap() == before);
    }
    assert!(!logbook.path("logbook.key").exists());
}

#[test]
fn a_damaged_record_is_never_revealed_and_stops_no_other_release() {
    let mut app = Release::with_accident("shop", "app");
    let logbook = Logbook::of(&app.secrets());
    let damage = "UPDATE part SET sealed = randomblob(length(sealed)) WHERE id IN (SELECT record FROM revision)";
    Database::write(&logbook.db()).texts(damage);
    assert!(logbook.run("values app --reveal").error().contains("damaged"));

    app.deploy(crate::support::production());
    let news = [app.secrets().split_off(2), Release::with_accident("shop", "other").secrets()];
    let scanned = logbook.run_with_input("scan --file -", dump(&news.concat())).exits(2);
    assert!(scanned.stderr.contains("cannot judge shop/app"), "{scanned:?}");
    assert_eq!(rows(&logbook.json("findings other")).len(), 1);

    assert_eq!(column(&logbook.scan(&app.secrets()), "release"), json!(["other"]));
    assert_eq!(logbook.json("values app --revision 1 --reveal"), crate::support::production());
}

#[test]
fn an_old_record_that_stays_damaged_keeps_no_new_revision_from_being_judged_or_masked() {
    let mut app = Release::new("shop", "app");
    (0..3).for_each(|_| _ = app.deploy(crate::support::production()));
    let logbook = Logbook::of(&app.secrets());
    let damage = "UPDATE part SET sealed = randomblob(length(sealed))
                  WHERE id IN (SELECT record FROM revision WHERE number = 1)";
    Database::write(&logbook.db()).texts(damage);

    app.deploy(crate::support::hotfix());
    let policy = logbook.write("policy.yaml", "rules: [{sensitive: [config.gatewayUrl]}]");
    let logbook = logbook.env("HELM_LOGBOOK_CONFIG", policy);
    assert_eq!(column(&logbook.scan(&app.secrets()[1..]), "severity"), json!(["critical"]));
    assert!(!super::holds(&logbook.stored_bytes(), "pay.example.org"));
}
