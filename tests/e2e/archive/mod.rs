//! Nothing is lost and nothing leaks, whatever Helm, the cluster or the machine does.

mod bad_records;
mod crashes;
mod histories;
mod leaks;
mod lists;
mod outages;
mod proxy;
mod restores;
mod retention;

use jiff::Timestamp;
use serde_json::Value;

use crate::support::{Database, Logbook, eventually_eq, rows};

/// Each revision on record as `2 superseded`, with ` deleted` once it has left the cluster.
fn history(logbook: &Logbook, release: &str) -> Vec<String> {
    let outcome = logbook.run(format!("history {release} -o json"));
    let describe = |row: &Value| {
        let place = if row["in_cluster"] == true { "" } else { " deleted" };
        format!("{} {}{place}", row["revision"], row["status"].as_str().unwrap())
    };
    if outcome.code == Some(0) {
        rows(&outcome.json()).iter().map(describe).collect()
    } else {
        Vec::new()
    }
}

#[track_caller]
fn await_history(logbook: &Logbook, release: &str, expected: &[&str]) {
    eventually_eq(expected.join(", "), || history(logbook, release).join(", "));
}

#[track_caller]
fn await_gap_at(logbook: &Logbook, time: Timestamp) {
    let gaps = format!(
        "coverage WHERE kind = 'gap' AND driver = 'secret' AND '{time:.9}' BETWEEN since AND until"
    );
    eventually_eq(1, || Database::read(&logbook.db()).count(&gaps));
}
