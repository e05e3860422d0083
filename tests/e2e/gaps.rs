//! Answers tell when the daemon was watching from when it was not.

use jiff::Timestamp;
use serde_json::json;

use crate::support::{Cluster, Database, Logbook, Release, eventually, get};

#[test]
#[ignore = "needs tests/run"]
fn changes_names_the_time_in_which_the_daemon_was_down() {
    let cluster = Cluster::empty();
    cluster.namespace("shop");
    cluster.create(&Release::with_accident("shop", "app").secrets());
    let logbook = Logbook::on(&cluster);
    let notes = |since: Timestamp| logbook.run(format!("changes --since {since}")).exits(0).stderr;
    let wait_until_watched = || {
        eventually("no gap is open", || {
            (!notes(Timestamp::now()).contains("No daemon")).then_some(())
        })
    };

    let mut daemon = logbook.serve("");
    wait_until_watched();
    daemon.terminate();
    let stopped = Timestamp::now();

    let _daemon = logbook.serve("");
    eventually("the gap is on record", || notes(stopped).contains(" between ").then_some(()));
    wait_until_watched();
    assert!(notes(Timestamp::UNIX_EPOCH).contains(" before "));
}

#[test]
#[ignore = "needs tests/run"]
fn a_namespace_that_is_no_longer_watched_is_no_all_clear_even_without_a_release() {
    let cluster = Cluster::empty();
    let logbook = Logbook::on(&cluster);
    let is_watched = |namespace: &str| {
        let sql = format!("SELECT * FROM coverage WHERE namespace = '{namespace}'");
        (logbook.json(["query", &sql]) != json!([])).then_some(())
    };
    let mut daemon = logbook.serve("-n kept,dropped");
    eventually("both are watched", || is_watched("kept").and(is_watched("dropped")));
    daemon.terminate();
    // As if the daemon had been stopped for longer than its heartbeat allows.
    Database::write(&logbook.db()).texts(
        "UPDATE watch SET since = '2026-01-01T00:00:00.000000000Z', until = '2026-01-02T00:00:00.000000000Z'",
    );

    let daemon = logbook.serve("-n kept");
    let lapse = "No daemon watched namespace dropped";
    for page in ["/", "/findings", "/?namespace=dropped"] {
        let body = || get(&daemon.url(page)).unwrap().body;
        eventually("the page says so", || body().contains(lapse).then_some(()));
    }
    assert!(logbook.run("findings -n dropped").exits(0).stderr.contains(lapse));
    assert!(!get(&daemon.url("/?namespace=kept")).unwrap().body.contains("No daemon"));
}
