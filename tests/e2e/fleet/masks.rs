//! New masking reaches what only the archive still has.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{asker, assert_same, contents, publish};
use crate::support::{Cluster, Logbook, Postgres, Release, column, eventually_eq};

fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

/// A logbook that has published all of `app`, and has then removed all but the revisions `kept`.
fn retired(app: &Release, postgres: &Postgres, kept: Value) -> Logbook {
    let cluster = Cluster::empty();
    let logbook = Logbook::on(&cluster);
    publish(&logbook, postgres, "eu", &app.secrets());
    let mut daemon = logbook.serve("--cluster eu --retain 400d");
    let numbers = "SELECT revision FROM revisions ORDER BY position";
    eventually_eq(kept, || column(&logbook.json(["query", numbers]), "revision"));
    daemon.terminate();
    publish(&logbook, postgres, "eu", &[]);
    logbook
}

fn with_policy(logbook: Logbook, policy: &str) -> Logbook {
    let file = logbook.write("policy.yaml", policy);
    logbook.env("HELM_LOGBOOK_CONFIG", file)
}

#[test]
#[ignore = "needs tests/run"]
fn short_values_are_masked_in_a_description_that_only_the_archive_has() {
    let (postgres, mut app) = (Postgres::empty(), Release::new("shop", "app"));
    // The cluster keeps `sunshine`, forgets `moonlight`, and `masked` stands in every mask.
    let values = |old: &str| json!({"foo": "sunshine", "bar": old, "baz": "masked"});
    app.clock = days_ago(900);
    app.deploy(values("moonlight"));
    app.deploy(values("moonlight")).status("failed").description("no sunshine, no moonlight");
    app.deploy(values("starlight"));
    app.deploy(values("starlight"));
    let logbook = retired(&app, &postgres, json!([4]));
    let description = || postgres.sql("SELECT description FROM revisions WHERE revision = 2");
    assert_eq!(description(), "no sunshine, no moonlight");

    let logbook = with_policy(logbook, "rules: [{sensitive: [foo, bar, baz]}]");
    publish(&logbook, &postgres, "eu", &[]);
    let masked = description();
    let masks = regex::Regex::new("<masked:[0-9a-f]{8}>").unwrap();
    assert_eq!(masks.replace_all(&masked, "*"), "no *, no *");
    let dump = postgres.dump();
    assert!(!dump.contains("sunshine") && !dump.contains("moonlight"));

    let logbook = with_policy(logbook, "rules: [{sensitive: [foo, bar, baz, other]}]");
    publish(&logbook, &postgres, "eu", &[]);
    assert_eq!(description(), masked);
}

#[test]
#[ignore = "needs tests/run"]
fn a_value_that_has_not_changed_since_before_the_horizon_is_masked_anew() {
    let (postgres, mut app) = (Postgres::empty(), Release::new("shop", "app"));
    for days in [900, 800, 700, 10] {
        app.clock = days_ago(days);
        app.deploy(json!({"csrfToken": "header", "motto": format!("day-{days}")}));
    }
    let logbook = retired(&app, &postgres, json!([3, 4]));
    let archive = asker(&postgres);
    let changes = ["(SELECT revision, path, change, before, source FROM value_changes) v"];
    let changes_before = contents(&archive, &changes);
    assert!(!archive.run("values app").success().contains("header"));

    let logbook = with_policy(logbook, "rules: [{notSensitive: [csrfToken]}]");
    publish(&logbook, &postgres, "eu", &[]);
    assert!(logbook.run("values app").success().contains("header"));
    let values = ["(SELECT * FROM revision_values WHERE revision >= 3) v"];
    assert_same(&contents(&logbook, &values), &contents(&archive, &values));
    assert_same(&changes_before, &contents(&archive, &changes));
}

#[test]
#[ignore = "needs tests/run"]
fn strict_masking_reaches_the_revisions_that_only_the_archive_has() {
    let (postgres, mut app) = (Postgres::empty(), Release::new("shop", "app"));
    for days in [900, 800, 700, 10] {
        app.clock = days_ago(days);
        app.deploy(json!({"banner": "closed on Sunday", "motto": format!("sunflower {days}")}));
    }
    let logbook = retired(&app, &postgres, json!([3, 4]));
    assert!(postgres.dump().contains("sunflower 900"));

    publish(&with_policy(logbook, "rules: [{masking: strict}]"), &postgres, "eu", &[]);
    let dump = postgres.dump();
    assert!(!dump.contains("sunflower") && !dump.contains("Sunday"));
    assert_eq!(column(&asker(&postgres).json("diff app 1 4"), "path"), json!(["motto"]));
}
