//! Changes at their edges, on the page and on the command line.

use jiff::{SignedDuration, Timestamp};
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Page, Release, get, production};

fn deployed(namespace: &str, name: &str, at: Timestamp, values: Value) -> Vec<Value> {
    let mut app = Release::new(namespace, name);
    app.clock = at;
    app.deploy(values);
    app.secrets()
}

#[test]
fn a_date_in_the_future_is_called_that_and_hides_nothing() {
    let in_days = |days: i64| Timestamp::now() + SignedDuration::from_hours(24 * days);
    let logbook = Logbook::new();
    let releases = [("shop", "ahead", 400), ("shop", "recent", -2), ("quiet", "old", -90)];
    let secrets =
        releases.map(|(place, name, days)| deployed(place, name, in_days(days), json!({})));
    logbook.scan_cluster("east", &secrets.concat());
    let daemon = logbook.demo("");

    let usual = daemon.page("/changes?cluster=east");
    usual
        .says("ahead install dated in the future")
        .says("recent install Values of")
        .omits("quiet /");
    daemon.page("/changes?namespace=quiet").says("old install");
    let table = logbook.run("changes").success();
    assert_eq!(table.matches("(dated in the future)").count(), 1, "{table}");
    daemon
        .page("/drift?release=ahead&at=1h")
        .says("Revision 1 in east/shop is dated in the future");

    let remark = "The period begins in the future, at 2999-01-01 00:00:00 UTC.";
    daemon.page("/changes?since=2999-01-01").says(remark);
    assert!(logbook.run("changes --since 2999-01-01").exits(0).stderr.contains(remark));
}

#[test]
fn a_path_that_nothing_has_had_gets_near_ones_and_one_that_did_not_change_gets_none() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({}));
    app.deploy(json!({"worker": {"poolSize": 4}, "env": [{"name": "A", "value": 1}]}));
    let mut other = Release::new("vault", "other");
    other.deploy(json!({"worker": {"poolSite": 1}}));
    // Without its first revision, no value of app has ever changed.
    let logbook = Logbook::of(&[&app.secrets()[1..], &other.secrets()].concat());
    let daemon = logbook.demo("");

    for (path, nearest) in [
        ("replicacount", json!("replicaCount")),
        ("worker.poolSite", json!("worker.poolSize")),
        ("poolSize", json!("*.poolSize")),
        ("*.polSize", json!("*.poolSize")),
        (".Values.wroker", json!("worker")),
        ("env.vale", json!("env")),
        ("worker.poolSize", Value::Null),
        ("env[*].value", Value::Null),
        ("*.name", Value::Null),
    ] {
        let query = format!("changes?namespace=shop&release=app&path={path}");
        let answer = get(&daemon.url(&format!("/api/v1/{query}"))).unwrap().json();
        let page = daemon.any_page(&format!("/{query}"));
        let notes = logbook.run(["changes", "app", "-n", "shop", "--path", path]).exits(0).stderr;
        assert_eq!(answer.get("near_paths").is_some(), !nearest.is_null(), "{path}");
        assert_eq!(notes.contains("has a value at"), !nearest.is_null(), "{notes}");
        assert_eq!(page.status, if nearest.is_null() { 200 } else { 404 }, "{path}");
        if let Some(nearest) = nearest.as_str() {
            assert_eq!(answer["near_paths"][0], nearest, "{path}");
            assert!(notes.contains(&format!("The nearest on record: {nearest}")), "{notes}");
            daemon.page(&page.link(nearest)).says("No such change is on record");
        }
    }
}

#[rstest]
fn pages_know_their_position_and_lead_back(#[values("", "replicaCount")] path: &str) {
    // Seven at each instant, so that no page ends where one does.
    let secrets = (0..7).flat_map(|number| {
        let mut app = Release::new("shop", &format!("app-{number}"));
        (10..22).for_each(|replicas| _ = app.deploy(json!({"replicaCount": replicas})));
        app.secrets()
    });
    let logbook = Logbook::of(&secrets.collect::<Vec<_>>());
    let daemon = logbook.demo("");
    let rows = |page: &Page| page.texts(r#"<tr class="group">(.*?)</tr>"#);

    let mut pages = vec![daemon.page(&format!("/changes?cluster=default&path={path}"))];
    for _ in 0..3 {
        let next = daemon.page(&pages.last().unwrap().link("Next"));
        assert_eq!(rows(&daemon.page(&next.link("Previous"))), rows(pages.last().unwrap()));
        pages.push(next);
    }
    for (page, position) in pages.iter().zip(["1–25", "26–50", "51–75", "76–84"]) {
        page.says(&format!("{position} of 84"));
    }
    daemon.page(&pages[0].link("Diff of revision 12")).says("replicaCount 20 21");
}

#[test]
fn a_gap_names_its_cluster() {
    let mut app = Release::new("shop", "app");
    (0..3).for_each(|_| _ = app.deploy(production()));
    let (logbook, secrets) = (Logbook::new(), app.secrets());
    logbook.scan_cluster("west", &[secrets[0].clone(), secrets[2].clone()]);
    let gap = "Revision 2 of app in shop of cluster west";
    assert!(logbook.run("changes").exits(0).stderr.contains(gap));
    logbook.demo("").page("/changes?release=app").says(gap);
}

#[test]
fn a_time_is_repeated_as_it_was_taken() {
    let logbook = Logbook::of(&Release::with_accident("shop", "app").secrets());
    let page = logbook.demo("").page("/changes?since=2026-03-02+11:00+GMT%2B1&until=2026/03/02");
    page.says("2 events,")
        .says("Since 2026-03-02 10:00 UTC, up to and including 2026-03-02 23:59 UTC");
    for command in ["changes --since", "events --until", "values app --at", "drift app --at"] {
        let notes = logbook.run(format!("{command} '2:00 PM'")).exits(0).stderr;
        assert!(notes.starts_with("Taking '2:00 PM' as 2") && notes.contains(" 14:00:00 UTC."));
    }
}
