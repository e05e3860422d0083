//! The archive of a fleet, on a real PostgreSQL.

mod access;
mod dashboard;
mod delivery;
mod drift;
mod live;
mod masks;
mod pages;
mod pages_last;
mod pgbouncer;
mod questions;
mod retention;
mod unwatched;
mod upsets;
mod verify;
mod watches;

use serde_json::Value;

use crate::support::{Logbook, Outcome, Postgres, dump, odd_history, rows};

/// Asks the archive, with no key and no database of its own.
pub fn asker(postgres: &Postgres) -> Logbook {
    Logbook::new().env("HELM_LOGBOOK_DB", postgres.url())
}

/// Records `secrets` as those of `cluster`, and publishes.
pub fn try_publish(logbook: &Logbook, url: &str, cluster: &str, secrets: &[Value]) -> Outcome {
    let scan = ["scan", "--file", "-", "--cluster", cluster, "--archive", url, "-o", "json"];
    logbook.run_with_input(scan, dump(secrets))
}

#[track_caller]
pub fn publish(logbook: &Logbook, postgres: &Postgres, cluster: &str, secrets: &[Value]) {
    try_publish(logbook, &postgres.url(), cluster, secrets).json();
}

fn odd_fleet(releases: u64) -> Vec<Value> {
    let history =
        |seed| odd_history(seed, ["shop", "shop-b"][seed as usize % 2], &format!("app-{seed}"));
    (0..releases).flat_map(history).collect()
}

const VIEWS: [&str; 8] = [
    "revisions",
    "deployments",
    "value_changes",
    "revision_values",
    "images",
    "events",
    "findings",
    "coverage",
];

/// Every row of every view, in one order. PostgreSQL keeps a time to the microsecond.
fn contents(logbook: &Logbook, views: &[&str]) -> Vec<String> {
    let nanoseconds = regex::Regex::new(r"(\.\d{6})\d{3}Z").unwrap();
    let mut contents = Vec::new();
    for view in views {
        let answer = logbook.json(["query", &format!("SELECT * FROM {view}")]);
        let cut =
            |row: &Value| format!("{view} {}", nanoseconds.replace_all(&row.to_string(), "$1"));
        contents.extend(rows(&answer).iter().map(cut));
    }
    contents.sort();
    contents
}

#[track_caller]
fn assert_same(one: &[String], other: &[String]) {
    let lacking = |all: &[String], of: &[String]| {
        all.iter().filter(|row| of.binary_search(row).is_err()).take(5).cloned().collect::<Vec<_>>()
    };
    assert_eq!(lacking(one, other), lacking(other, one), "rows that only one side has");
    assert!(one.len() == other.len() && !one.is_empty());
}

#[track_caller]
fn assert_archived(logbook: &Logbook, postgres: &Postgres) {
    assert_same(&contents(logbook, &VIEWS), &contents(&asker(postgres), &VIEWS));
    logbook.run("verify").exits(0);
    verify_archive(logbook, postgres).exits(0);
}

fn verify_archive(logbook: &Logbook, postgres: &Postgres) -> Outcome {
    logbook.run(["verify", "--db", &postgres.url(), "--key-file", "logbook.key"])
}
