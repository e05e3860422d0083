//! `events`, labels, images and the trail of acknowledgements.

use serde_json::json;

use crate::support::{Logbook, Release, column, eventually_eq, get, production};

#[test]
fn all_that_happened_is_an_event_in_the_command_the_view_and_the_page() {
    let mut first = Release::new("shop", "app");
    first.deploy(production());
    first.chart_version = "2.0.0".into();
    first.deploy(production());
    first.deploy(production()).status("failed").description("Upgrade \"app\" failed: timed out");
    first.rollback(2);
    let mut second = first.reinstalled();
    second.deploy(production());
    second.deploy(production()).status("pending-upgrade");
    let logbook = Logbook::of(&first.secrets());
    logbook.scan(&second.secrets());

    let kinds = ["install", "upgrade", "failure", "rollback", "uninstall", "install", "upgrade"];
    let events = logbook.json("events");
    assert_eq!(column(&events, "kind"), json!(kinds));
    assert_eq!(column(&events, "revision"), json!([1, 2, 3, 4, 4, 1, 2]));
    let view = logbook.json(["query", "SELECT kind FROM events ORDER BY at"]);
    assert_eq!(column(&view, "kind"), json!(kinds));
    let period = "events app --since '2026-03-02 10:00' --until '2026-03-02 11:00'";
    assert_eq!(column(&logbook.json(period), "kind"), json!(["upgrade", "failure"]));

    let page = get(&logbook.demo("").url("/changes?release=app")).unwrap().body;
    for text in [logbook.run("events").success(), page] {
        for words in ["uninstall", "1.0.0 to 2.0.0", "pending-upgrade"] {
            assert!(text.contains(words), "{words} in {text}");
        }
    }
}

#[test]
fn labels_tie_a_revision_to_its_change() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({}));
    app.deploy(json!({})).label("git-sha", "1f2e").label("ticket", "CHG-1");
    app.deploy(json!({})).label("git-sha", "1f2e3d").label("old-ticket", "CHG-1");
    let logbook = Logbook::of(&app.secrets());
    let history = logbook.json("history app");
    assert_eq!(history[0]["labels"], json!({}));
    assert_eq!(history[1]["labels"], json!({"git-sha": "1f2e", "ticket": "CHG-1"}));
    let sql = "SELECT revision FROM revisions WHERE json_extract(labels, '$.ticket') = 'CHG-1'";
    assert_eq!(logbook.json(["query", sql]), json!([{"revision": 2}]));
    for (labels, revisions) in [
        ("git-sha=1f2e", json!([2])),
        ("ticket=CHG-1", json!([2])),
        ("git-sha=1f2e3d,ticket=CHG-1", json!([])),
    ] {
        assert_eq!(column(&logbook.json(["events", "--labels", labels]), "revision"), revisions);
    }
    assert!(logbook.run("events --labels ticket").error().contains("expected labels such as"));
}

#[test]
fn the_images_of_resources_and_hooks_are_in_a_view() {
    let pod = |kind: &str, image: &str| {
        format!(
            "kind: {kind}\nmetadata: {{name: app}}\nspec:\n  template:\n    spec:\n      containers:\n      - {{name: main, image: '{image}'}}\n"
        )
    };
    let mut app = Release::new("shop", "app");
    app.deploy(json!({})).manifest(&pod("Rollout", "web:1"));
    app.deploy(json!({})).manifest(&pod("Rollout", "web:2")).record["hooks"] =
        json!([{"name": "migrate", "manifest": pod("Job", "tools:7")}]);
    let sql =
        "SELECT concat_ws(' ', revision, resource, container, image) AS row FROM images ORDER BY 1";
    assert_eq!(
        column(&Logbook::of(&app.secrets()).json(["query", sql]), "row"),
        json!(["1 Rollout/app main web:1", "2 Job/app main tools:7", "2 Rollout/app main web:2"])
    );
}

#[test]
fn no_word_on_a_finding_is_lost_and_one_that_was_given_for_a_time_runs_out() {
    let logbook = Logbook::of(&Release::with_accident("shop", "app").secrets());
    let id = logbook.json("findings")[0]["id"].as_str().unwrap().to_owned();
    let ack = |flags: &str| logbook.json(format!("ack {id} {flags}"));
    assert!(ack("--reason first --for 4h")["acknowledgement"]["until"].is_string());
    assert_eq!(ack("--reason second")["acknowledgement"]["reason"], "second");
    assert_eq!(ack("--undo")["state"], "open");
    let trail = logbook.json(format!("events --finding {id}"));
    assert_eq!(column(&trail, "kind"), json!(["acknowledgement", "acknowledgement", "withdrawal"]));
    assert_eq!(column(&trail, "reason"), json!(["first", "second", null]));

    ack("--reason briefly --for 1s");
    eventually_eq(json!([id]), || column(&logbook.json("findings"), "id"));
    assert!(logbook.run(format!("ack {id} --reason x --for never")).error().contains("such as"));
}

#[test]
fn the_finding_that_did_most_harm_comes_first() {
    let losing = |name: &str, values| {
        let mut release = Release::new("shop", name);
        release.deploy(values);
        release.deploy(json!({}));
        release.secrets()
    };
    let many: serde_json::Map<_, _> = (0..25).map(|n| (format!("note{n}"), json!("a"))).collect();
    let releases = [
        losing("notes", json!({"podAnnotations": many})),
        losing("password", json!({"database": {"password": "hunter2-4711"}})),
    ];
    let logbook = Logbook::of(&releases.concat());
    let findings = logbook.json("findings --kind values-lost --severity critical");
    assert_eq!(column(&findings, "release"), json!(["password", "notes"]));
    let worst = logbook.json(["query", "SELECT harm FROM findings WHERE release = 'password'"]);
    assert_eq!([&worst[0]["harm"], &findings[0]["harm"]], ["access", "access"]);
}
