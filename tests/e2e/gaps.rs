//! Answers tell when the daemon was watching from when it was not.

use jiff::Timestamp;

use crate::support::{Cluster, Logbook, Release, eventually};

#[test]
#[ignore = "needs tests/run"]
fn changes_names_the_time_in_which_the_daemon_was_down() {
    let cluster = Cluster::start();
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
