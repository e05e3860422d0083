//! `drift`, within one database. `tests/e2e/fleet/drift.rs` has clusters with keys of their own.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, dump, get, rows};

fn running(namespace: &str, values: Value) -> Release {
    let mut app = Release::new(namespace, "app");
    app.deploy(values);
    app
}

fn fleet(releases: &[Release]) -> Logbook {
    Logbook::of(&releases.iter().flat_map(Release::secrets).collect::<Vec<_>>())
}

/// Each row on a line, with `*` before an odd cell and `?` before one that is not comparable.
fn lines(answer: &Value) -> Vec<String> {
    let cell = |cell: &Value| {
        let odd = if cell["is_odd"] == true { "*" } else { "" };
        let unknown = if cell["is_comparable"] == true { "" } else { "?" };
        format!("{odd}{unknown}{}", cell["value"])
    };
    let line = |row: &Value| {
        let cells: Vec<_> = rows(&row["cells"]).iter().map(cell).collect();
        let entry = row["entry"].as_str().map(|name| format!("({name})")).unwrap_or_default();
        format!("{} {}{entry}: {}", row["aspect"], row["name"], cells.join(" ")).replace('"', "")
    };
    rows(&answer["rows"]).iter().map(line).collect()
}

#[test]
fn charts_images_and_values_that_differ_are_rows_with_the_odd_one_marked() {
    let pod = |name: &str, image: &str| {
        let spec = json!({"containers": [{"name": "main", "image": image}]});
        format!("---\n{}\n", json!({"kind": "Pod", "metadata": {"name": name}, "spec": spec}))
    };
    let place = |namespace: &str, chart: &str, image: &str, values: Value| {
        let mut app = Release::new(namespace, "app");
        app.chart_version = chart.into();
        app.deploy(values).manifest(&(pod("web", image) + &pod(namespace, "tools:1")));
        app
    };
    let logbook = fleet(&[
        place("asia", "1.0.0", "web:2", json!({"replicaCount": 6, "zone": 1})),
        place("europe", "1.0.0", "web:1", json!({"replicaCount": 6.0, "zone": 2, "extra": {}})),
        place("us", "1.1.0", "web:2", json!({"zone": 3})),
    ]);
    let answer = logbook.json("drift app");
    assert_eq!(column(&answer["columns"], "namespace"), json!(["asia", "europe", "us"]));
    assert_eq!(
        lines(&answer),
        [
            "chart version: 1.0.0 1.0.0 *1.1.0",
            "image Pod/web(main): web:2 *web:1 web:2",
            "value replicaCount: 6 6.0 *2",
            "value zone: 1 2 3",
        ]
    );
    assert!(logbook.run("drift app").success().contains(r#"* "web:1""#));

    let daemon = logbook.demo("");
    assert_eq!(lines(&logbook.json(["drift", "app", "--server", &daemon.url("")])), lines(&answer));
    let page = get(&daemon.url("/drift?release=app")).unwrap().body;
    assert_eq!(page.matches("odd one out</").count(), 3, "{page}");
    assert_eq!(get(&daemon.url("/drift?release=app&at=soon")).unwrap().status, 400);
    assert_eq!(get(&daemon.url("/drift?release=ap")).unwrap().status, 404);
}

#[test]
fn named_entries_are_compared_one_by_one_and_then_their_order() {
    let [a, b] = ["A", "B"].map(|name| json!({"name": name}));
    let logbook = fleet(&[
        running("one", json!({"env": [a, b]})),
        running("three", json!({"env": [b, a]})),
        running("two", json!({"env": [a, {"name": "C"}, b]})),
    ]);
    assert_eq!(
        lines(&logbook.json("drift app")),
        ["value env(C): null null *{name:C}", "order env: [A,B] *[B,A] [A,B]"]
    );
}

#[test]
fn a_column_is_the_revision_that_ran_at_the_time() {
    let mut old = running("old", json!({"replicaCount": 3}));
    old.deploy(json!({"replicaCount": 4}));
    old.deploy(json!({"replicaCount": 5})).status("failed");
    let mut young = Release::new("young", "app");
    young.clock = "2026-03-02T09:30:00Z".parse().unwrap();
    young.deploy(json!({"replicaCount": 3}));
    let logbook = fleet(&[old, young]);
    assert_eq!(lines(&logbook.json("drift app")), ["value replicaCount: 4 5 3"]);
    let before_failure = logbook.json(["drift", "app", "--at", "2026-03-02 10:30"]);
    assert_eq!(lines(&before_failure), ["value replicaCount: 4 3"]);

    let alike = logbook.run(["drift", "app", "--at", "2026-03-02 9:45 UTC"]);
    assert!(alike.stderr.contains("All have the same"), "{}", alike.stderr);
    let early = ["drift", "app", "--at", "2026-03-02 9:15"];
    assert_eq!(column(&logbook.json(early)["not_deployed"], "namespace"), json!(["young"]));
    assert!(logbook.run(early).stderr.contains("nothing to compare"));
}

#[test]
fn clusters_in_one_database_share_a_key_and_only_flags_narrow_the_question() {
    let logbook = Logbook::new().env("HELM_NAMESPACE", "default").env("HELM_KUBECONTEXT", "c0");
    for number in 0..6 {
        let password = if number == 5 { "another-passphrase-2" } else { "the-usual-passphrase-1" };
        let app = running("shop", json!({"password": password}));
        let scan = format!("scan -A --file - --cluster c{number}");
        logbook.run_with_input(scan, dump(&app.secrets())).success();
    }
    let answer = logbook.json("drift app");
    let cells = &answer["rows"][0]["cells"];
    assert_eq!(column(cells, "is_odd"), json!([false, false, false, false, false, true]));
    assert_eq!(column(cells, "is_comparable"), json!(vec![true; 6]));
    let shown = logbook.run("drift app").success();
    assert!(shown.contains("c5/shop") && !shown.contains("passphrase"), "{shown}");
    assert_eq!(shown.matches("password").count(), 1, "in a pipe, a row is one line: {shown}");
    assert_eq!(
        column(&logbook.json("drift app --cluster c2")["columns"], "cluster"),
        json!(["c2"])
    );
}

#[rstest]
#[case("failed", "two (failed)")]
#[case("pending-upgrade", "two (pending)")]
fn an_upgrade_that_may_be_partly_applied_has_a_column(#[case] status: &str, #[case] heading: &str) {
    let [one, mut two] = ["one", "two"].map(|name| running(name, json!({"replicaCount": 3})));
    two.deploy(json!({"replicaCount": 9})).status(status);
    let logbook = fleet(&[one, two]);
    for flags in ["", " --at 2026-03-02T10:30:00Z"] {
        let answer = logbook.json(format!("drift app{flags}"));
        assert_eq!(column(&answer["columns"], "is_attempt"), json!([false, false, true]));
        assert_eq!(lines(&answer), ["value replicaCount: 3 3 *9"]);
    }
    let shown = logbook.run("drift app").exits(0);
    assert!(shown.stdout.contains(heading) && !shown.stderr.contains("the same"), "{shown:?}");
    assert!(get(&logbook.demo("").url("/drift?release=app")).unwrap().body.contains(heading));
}

#[test]
fn a_failed_install_has_a_column_and_a_failure_that_was_deployed_over_has_none() {
    let mut repaired = running("one", json!({"replicaCount": 3}));
    repaired.deploy(json!({"replicaCount": 9})).status("failed");
    repaired.deploy(json!({"replicaCount": 3}));
    let mut never_deployed = Release::new("two", "app");
    never_deployed.deploy(json!({"replicaCount": 4})).status("failed");
    let answer = fleet(&[repaired, never_deployed]).json("drift app");
    assert_eq!(column(&answer["columns"], "is_attempt"), json!([false, true]));
    assert_eq!(lines(&answer), ["value replicaCount: 3 4"]);
}
