//! `demo` shows the recorded incident with no cluster.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Logbook, eventually, repository, rows};

#[test]
fn the_demo_prints_the_incident_and_keeps_serving() {
    let logbook = Logbook::new();
    let mut demo = logbook.start("demo").ready();

    let advice = "helm rollback payments-api 7 -n pay-prod";
    eventually("the demo has printed its finding", || demo.log().contains(advice).then_some(()));
    assert_eq!(
        demo.metrics().sum("values_lost", &[("namespace", "pay-prod"), ("severity", "critical")]),
        10.0
    );
    assert_eq!(demo.terminate().code(), Some(0));
}

#[test]
fn the_recording_raises_the_findings_of_its_story_and_no_others() {
    let logbook = Logbook::new();
    logbook
        .run_with_input("scan --file -", fs::read(repository("src/demo/recording.json")).unwrap())
        .exits(1);

    let brief = |f: &Value| {
        json!([f["release"], f["revision"], f["kind"], f["severity"] == "critical", f["state"]])
    };
    let mut findings: Vec<_> =
        rows(&logbook.json("findings --state all")).iter().map(brief).collect();
    findings.sort_by_key(Value::to_string);
    assert_eq!(
        findings,
        [
            json!(["mailer", 2, "stale-defaults", false, "open"]),
            json!(["payments-api", 8, "values-lost", true, "open"]),
            json!(["search", 2, "no-effect", false, "open"]),
            json!(["search", 2, "unread-key", false, "open"]),
            json!(["storefront", 3, "values-lost", true, "resolved"]),
            json!(["storefront", 6, "values-lost", false, "open"]),
            json!(["wiki", 2, "values-lost", true, "open"]),
        ]
    );
}
