//! What a finding says on the command line.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, hotfix, production, rows};

/// A release whose resources follow its values.
fn deploy(app: &mut Release, values: Value) {
    let resource = |kind: &str, field: &str, content: &Value| {
        json!({"kind": kind, "metadata": {"name": "app"}, field: content}).to_string()
    };
    let replicas = values["replicaCount"].as_u64().unwrap_or(2);
    let mut resources = vec![
        resource("Deployment", "spec", &json!({"replicas": replicas})),
        resource("ConfigMap", "data", values.get("config").unwrap_or(&json!({}))),
    ];
    resources.extend(values.get("ingress").map(|spec| resource("Ingress", "spec", spec)));
    app.deploy(values).manifest(&resources.join("\n---\n"));
}

#[test]
fn the_harm_and_the_fix_come_first_and_the_rest_is_behind_the_id() {
    let mut values = production();
    values["autoscaling"] = (0..40).map(|n| (format!("step{n}"), n)).collect();
    values["ingress"] = json!({"host": "pay.example.org", "class": "nginx"});
    values["settings"] = json!({"database": {"pool": 9, "size": 4}, "auth": {"sso": true}});
    let mut app = Release::new("shop", "app");
    deploy(&mut app, values);
    deploy(&mut app, hotfix());
    let logbook = Logbook::of(&app.secrets());

    let brief = logbook.run("findings --kind values-lost").success();
    let parts = [
        "Effect  Ingress/app is gone",
        "Fix     helm rollback app 1 -n shop",
        "Why     Only image.tag was supplied",
        "Lost    settings.{auth,database}, ",
        "ingress.{class,host}",
        "More    `--id ",
    ];
    assert!(parts.map(|part| brief.find(part).expect(&brief)).is_sorted(), "{brief}");
    assert!(brief.lines().count() <= 12, "{brief}");
    let id = logbook.json("findings")[0]["id"].clone();
    let full = logbook.run(["findings", "--id", id.as_str().unwrap()]).success();
    assert!(full.find("Fix  ").unwrap() < full.find("autoscaling.step39").unwrap(), "{full}");
}

#[test]
fn a_finding_with_much_to_say_still_fits_a_small_terminal() {
    let name = "a-rather-long-name-of-a-release";
    let resources = (0..9).map(|n| {
        json!({"kind": "PersistentVolumeClaim", "metadata": {"name": format!("data-{n}")}})
            .to_string()
    });
    let settings =
        |value: u32| -> Value { (0..9).map(|n| (format!("setting{n}"), value)).collect() };
    let mut app = Release::new(name, name);
    app.deploy(production()).manifest(&resources.collect::<Vec<_>>().join("\n---\n"));
    app.deploy(hotfix()).manifest("kind: A");
    app.deploy(settings(1)).manifest("kind: B");
    let logbook = Logbook::of(&app.secrets());

    let brief = logbook.run("findings --kind values-lost").success();
    let first = brief.split("\n\n").next().unwrap();
    let rows: usize = first.lines().map(|line| line.chars().count().div_ceil(80)).sum();
    assert!(
        rows <= 24 && first.contains("data-0 is gone") && first.contains("more effects"),
        "{first}"
    );
}

#[test]
fn an_effect_that_was_put_right_is_no_longer_named_until_it_is_back() {
    let mut app = Release::new("shop", "app");
    deploy(&mut app, production());
    deploy(&mut app, hotfix());
    let logbook = Logbook::new();
    let effects = |app: &Release| {
        logbook.scan(&app.secrets());
        let findings = logbook.json("findings --state all --kind values-lost");
        rows(&findings).iter().find(|it| it["revision"] == 2).unwrap()["effects"].clone()
    };
    let all = json!([
        "Deployment/app: replicas 6 to 2",
        "ConfigMap/app: lost gatewayTimeout, gatewayUrl and profile"
    ]);
    assert_eq!(effects(&app), all);
    deploy(&mut app, json!({"replicaCount": 6, "config": {"profile": "prod"}}));
    assert_eq!(effects(&app), json!(["ConfigMap/app: lost gatewayTimeout and gatewayUrl"]));
    app.rollback(2);
    assert_eq!(effects(&app), all);
    app.rollback(1);
    assert_eq!(effects(&app), all, "a resolved finding says what it had done");
}

#[rstest]
#[case::a_failed_rollback("Rollback \"app\" failed: no such resource")]
#[case::one_that_timed_out("Release \"app\" failed: context deadline exceeded")]
#[case::a_stale_checkout("Upgrade \"app\" failed: context deadline exceeded")]
fn values_that_come_back_are_not_called_lost(#[case] description: &str) {
    let mut more = production();
    more["podAnnotations"]["example.org/owner"] = json!("kim");
    more["podAnnotations"]["example.org/wiki"] = json!("payments");
    let mut app = Release::new("shop", "app");
    app.deploy(more);
    for minor in 5..8 {
        let mut values = production();
        values["image"]["tag"] = json!(format!("1.{minor}.0"));
        app.clock += jiff::SignedDuration::from_hours(400);
        app.deploy(if minor == 5 { production() } else { values });
    }
    app.deploy(production());
    app.rollback(1).status("failed").description(description);
    let findings = Logbook::of(&app.secrets()).json("findings --state all --kind values-lost");
    let mut of_last = rows(&findings).iter().filter(|finding| finding["revision"] == 6);
    let expected = "Revision 6 set 2 values that revision 5 had left out.";
    assert_eq!(
        of_last.next().map(|finding| finding["summary"].as_str().unwrap()),
        description.starts_with("Upgrade").then_some(expected)
    );
}

#[test]
fn before_a_trap_stands_the_value_that_ran() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"image": {"tag": "1.9"}}));
    app.deploy(json!({"image": {"tag": 1.1}}));
    let traps = Logbook::of(&app.secrets()).json("findings --kind type-trap");
    assert_eq!(column(&traps[0]["keys"], "before"), json!(["1.9"]));
}
