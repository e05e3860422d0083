use std::fs;
use std::process::Command;

use serde_json::json;

use super::{permissions, serve_what_is_on_record};
use crate::support::{Database, Logbook, Release, run};

fn logbook_with_a_password() -> Logbook {
    let mut app = Release::with_accident("shop", "app");
    app.deploy(json!({"database": {"password": "correct-horse-7"}}));
    Logbook::of(&app.secrets())
}

fn files(logbook: &Logbook) -> Vec<String> {
    let names = fs::read_dir(logbook.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| !name.starts_with("logbook.")).collect()
}

#[test]
fn a_backup_is_one_private_file_that_answers_without_the_key_and_reveals_with_it() {
    let logbook = logbook_with_a_password();
    let said = logbook.run("backup copy.db").exits(0).stderr;
    assert!(said.contains("key is not in the backup") && said.contains("logbook.key"), "{said}");
    assert_eq!(files(&logbook), ["copy.db"]);
    assert_eq!(permissions(&logbook.path("copy.db")), 0o600);

    let restored = Logbook::new();
    fs::copy(logbook.path("copy.db"), restored.db()).unwrap();
    for question in ["history app", "findings --state all", "values app --all"] {
        assert_eq!(restored.json(question), logbook.json(question), "{question}");
    }
    assert!(restored.run("values app --reveal").error().contains("there is no key"));

    fs::copy(logbook.path("logbook.key"), restored.path("logbook.key")).unwrap();
    assert_eq!(restored.json("values app --reveal")["database"]["password"], "correct-horse-7");
    restored.scan(&Release::with_accident("shop", "other").secrets());
    let mut database = Database::read(&restored.db());
    assert_eq!(database.count("revisions"), 5);
    assert_eq!(
        database.count(
            "pragma_auto_vacuum, pragma_journal_mode WHERE auto_vacuum = 2 AND journal_mode = 'wal'"
        ),
        1
    );
}

#[test]
fn a_backup_on_standard_output_is_the_same_database() {
    let logbook = logbook_with_a_password();
    let _daemon = serve_what_is_on_record(&logbook);
    let output = logbook.command("backup -").output().unwrap();
    assert!(output.status.success());
    assert_eq!(files(&logbook), ["kubeconfig"]);

    logbook.write("copy.db", output.stdout);
    assert_eq!(logbook.json("history app --db copy.db"), logbook.json("history app"));
}

#[rstest::rstest]
#[case::a_flipped_bit(
    "UPDATE part SET sealed = unhex(iif(hex(sealed) LIKE '0%', '1', '0') || substr(hex(sealed), 2))
     WHERE id = (SELECT record FROM revision WHERE number = 2)",
    "is damaged: revision 2."
)]
#[case::missing_parts(
    "DELETE FROM part WHERE id NOT IN (SELECT record FROM revision)",
    "is damaged: revisions 1 and 2."
)]
#[case::a_checkpoint("UPDATE review SET checkpoint = zeroblob(64)", "the state of its last review")]
fn a_backup_of_a_damaged_logbook_is_written_and_fails_by_naming_the_damage(
    #[case] damage: &str,
    #[case] named: &str,
) {
    let logbook = Logbook::of(&Release::with_accident("shop", "app").secrets());
    Database::write(&logbook.db()).texts(damage);
    let said = logbook.run("backup copy.db").exits(2).stderr;
    assert!(said.contains("app in shop") && said.contains(named), "{said}");
    assert_eq!(Database::read(&logbook.path("copy.db")).count("revisions"), 2);
}

#[test]
fn a_backup_replaces_no_file() {
    let logbook = logbook_with_a_password();
    logbook.write("empty", "");
    for name in ["empty", "logbook.db", "logbook.key"] {
        let before = fs::read(logbook.path(name)).unwrap();
        assert!(logbook.run(["backup", name]).error().contains("never replaces a file"));
        assert_eq!(fs::read(logbook.path(name)).unwrap(), before);
    }
}

#[test]
fn a_backup_that_runs_out_of_room_leaves_no_file() {
    let logbook = logbook_with_a_password();
    let mut limited = Command::new("sh");
    // 80 blocks are room for SQLite's shared memory, but not for the copy.
    limited.args([
        "-c",
        r#"trap "" XFSZ; ulimit -f 80; exec "$@""#,
        "sh",
        env!("CARGO_BIN_EXE_helm-logbook"),
    ]);
    let said = run(limited
        .args(["backup", "copy.db", "--db", "logbook.db"])
        .current_dir(logbook.path(""))
        .env_clear());
    assert!(said.error().contains("cannot write a backup"));
    assert_eq!(files(&logbook), [""; 0]);
}
