//! A database of each released format must give the same answers for ever.
//!
//! `tests/format-1` was made with `WRITE_FORMAT=1 cargo test --test cli format`. Once a format is
//! released its folder never changes: a new migration adds another.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Database, Logbook, Release, column, dump, hotfix, production, repository};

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
    for name in FILES {
        fs::copy(logbook.path(name), repository("tests/format-1").join(name)).unwrap();
    }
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

#[test]
fn a_database_of_format_1_gives_its_answers_and_goes_on_recording() {
    if std::env::var_os("WRITE_FORMAT").is_some_and(|format| format == "1") {
        write_fixture();
    }
    let logbook = Logbook::new();
    for name in FILES {
        fs::copy(repository("tests/format-1").join(name), logbook.path(name)).unwrap();
    }
    // Only a writer migrates, so with a second format this first look goes.
    assert_answers(&logbook);

    let mut app = app();
    let again = logbook.run_with_input("scan --file -", dump(&app.secrets()));
    assert!(again.stderr.contains("Recorded 0 new revisions"), "{again:?}");
    assert_answers(&logbook);

    app.deploy(with_password());
    assert_eq!(logbook.scan(&app.secrets()), json!([]));
    assert_eq!(logbook.json("diff app 1 5"), json!([]), "a mask stays the same");
}
