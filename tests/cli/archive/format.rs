//! A database of each released format must give the same answers for ever.
//!
//! The folder of today's format is made with `WRITE_FORMAT=1 cargo test --test cli format`. Once a
//! format is released its folder never changes: a new migration adds another.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Database, Logbook, Release, column, dump, hotfix, production, repository};

const LATEST: u32 = 3;
const FILES: [&str; 2] = ["logbook.db", "logbook.key"];
const PASSWORD: &str = "not-a-real-password-1";

fn with_password() -> Value {
    let mut values = production();
    values["database"] = json!({"password": PASSWORD});
    values
}

/// Long enough for a recipe that is itself cut up.
fn catalogue() -> Value {
    json!({"env": (0..400).map(|n| json!({"name": format!("ITEM_{n}"), "value": "in stock ".repeat(9)})).collect::<Value>()})
}

fn app() -> Release {
    let mut app = Release::new("shop", "app");
    app.deploy(with_password()).label("team", "pay");
    app.deploy(hotfix());
    app.rollback(1);
    app.deploy(hotfix());
    app
}

fn write_fixture() {
    let mut large = Release::new("shop", "large");
    large.deploy(catalogue()).record["info"]["resources"] = catalogue();
    let logbook = Logbook::of(
        &[app().secrets(), large.secrets(), Release::with_accident("shop", "known").secrets()]
            .concat(),
    );
    let known = logbook.json("findings known")[0]["id"].as_str().unwrap().to_owned();
    logbook.run(["ack", &known, "--reason", "scaled down"]).success();
    // Only a writer folds the log into the file.
    logbook.scan(&[]);
    fs::create_dir_all(folder(LATEST)).unwrap();
    for name in FILES {
        fs::copy(logbook.path(name), folder(LATEST).join(name)).unwrap();
    }
}

fn folder(format: u32) -> std::path::PathBuf {
    repository(&format!("tests/format-{format}"))
}

fn stored_in(format: u32) -> Logbook {
    let logbook = Logbook::new();
    for name in FILES {
        fs::copy(folder(format).join(name), logbook.path(name)).unwrap();
    }
    logbook
}

fn format_of(logbook: &Logbook) -> u32 {
    Database::read(&logbook.db()).count("_sqlx_migrations") as u32
}

#[track_caller]
fn assert_answers(logbook: &Logbook) {
    assert_eq!(column(&logbook.json("releases"), "release"), json!(["app", "known", "large"]));
    let history = logbook.json("history app");
    assert_eq!(
        column(&history, "status"),
        json!(["superseded", "superseded", "superseded", "deployed"])
    );
    assert_eq!(
        (&history[0]["id"], &history[2]["description"]),
        (&json!("c1c4b6a1b5a40706"), &json!("Rollback to 1"))
    );
    assert_eq!(logbook.json("values app --at 2026-03-02T10:30:00Z"), hotfix());
    assert_eq!(logbook.json("values app --revision 3 --reveal"), with_password());
    assert_eq!(logbook.json("values large --reveal"), catalogue());
    let masked = logbook.json("values app --revision 1")["database"]["password"].clone();
    assert!(masked.as_str().unwrap().starts_with("<masked:"), "{masked}");

    let changes = logbook.json("changes app --since 2026-03-02T09:30:00Z --path replicaCount");
    assert_eq!(column(&changes, "before"), json!([6, 2, 6]));

    assert_eq!(logbook.json("verify")["problems"], json!([]));
    let mut database = Database::read(&logbook.db());
    database.assert_sound();
    let findings = "SELECT concat_ws(' ', id, release, revision, state, first_severity, acknowledgement ->> 'reason')
                    FROM findings WHERE kind = 'values-lost' ORDER BY release, revision";
    assert_eq!(
        database.texts(findings),
        [
            "66a318be8d0e app 2 resolved critical",
            "7d2e3826236c app 4 open critical",
            "33c01ec88b80 known 2 acknowledged critical scaled down"
        ]
    );
    let replicas = "SELECT value FROM revision_values WHERE release = 'app' AND path = 'replicaCount' ORDER BY revision";
    assert_eq!(database.texts(replicas), ["6", "2", "6", "2"]);
}

#[rstest]
fn a_database_of_each_format_gives_its_answers_and_goes_on_recording(
    #[values(1, 2, 3)] format: u32,
) {
    if format == LATEST && std::env::var_os("WRITE_FORMAT").is_some() {
        write_fixture();
    }
    let logbook = stored_in(format);
    assert_answers(&logbook);
    assert!(fs::read(logbook.db()).unwrap() == fs::read(folder(format).join(FILES[0])).unwrap());

    let mut app = app();
    let again = logbook.run_with_input("scan --file -", dump(&app.secrets()));
    assert!(again.stderr.contains("Recorded 0 new revisions"), "{again:?}");
    assert_eq!(format_of(&logbook), LATEST);
    assert_answers(&logbook);

    app.deploy(with_password());
    assert_eq!(logbook.scan(&app.secrets()), json!([]));
    assert_eq!(logbook.json("diff app 1 5"), json!([]), "a mask stays the same");
}

#[test]
fn a_backup_in_the_first_format_answers_without_its_key_and_leaves_no_copy() {
    let scratch = tempfile::tempdir().unwrap();
    let logbook = stored_in(1).env("TMPDIR", scratch.path());
    fs::remove_file(logbook.path("logbook.key")).unwrap();

    assert_eq!(logbook.json("values app --at 2026-03-02T10:30:00Z"), hotfix());
    assert_eq!(logbook.json("findings app")[0]["target"], 3);
    assert!(logbook.run("events").exits(0).stderr.contains("in an earlier format"));
    let sql = "SELECT revision FROM deployments WHERE release = 'app' AND deployed_until IS NULL";
    assert_eq!(logbook.json(["query", sql]), json!([{"revision": 4}]));
    assert_eq!((format_of(&logbook), fs::read_dir(scratch.path()).unwrap().count()), (1, 0));
}

#[test]
fn a_database_in_an_earlier_format_takes_no_acknowledgement_until_it_is_upgraded() {
    for logbook in [1, 2].map(stored_in) {
        let acknowledge = "ack 7d2e3826236c --reason meant";
        assert!(logbook.run(acknowledge).error().contains("run `scan` or `serve`"));
        logbook.scan(&[]);
        assert_eq!(logbook.json(acknowledge)["state"], "acknowledged");
    }
}

#[test]
fn a_kill_during_the_migration_loses_nothing() {
    let logbook = stored_in(1);
    // Rows of no release, which make the migration long enough to be caught in its middle.
    Database::write(&logbook.db()).texts(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
         INSERT INTO leaf (release, position, path, origin, value) SELECT 99, i, 1, 'default', i FROM n",
    );
    logbook.write("empty.json", dump(&[]));
    let mut scan = logbook.command("scan --file empty.json").stderr(Stdio::null()).spawn().unwrap();
    while fs::metadata(logbook.path("logbook.db-wal")).map_or(0, |log| log.len()) < 100_000 {
        assert!(scan.try_wait().unwrap().is_none(), "the migration wrote too little");
        thread::sleep(Duration::from_millis(1));
    }
    scan.kill().unwrap();
    scan.wait().unwrap();

    assert_eq!(format_of(&logbook), 1, "the kill came too late to show anything");
    logbook.scan(&[]);
    assert_eq!(format_of(&logbook), LATEST);
    assert_eq!(Database::read(&logbook.db()).count("leaf WHERE release = 99"), 200_000);
    assert_answers(&logbook);
}
