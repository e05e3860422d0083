//! `events`, labels, images and the trail of acknowledgements.

use std::process::Command;

use serde_json::json;

use crate::support::{Logbook, Release, column, eventually_eq, get, hotfix, production, rows, run};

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
fn a_page_and_its_end_are_on_the_timeline_of_a_post_mortem() {
    let mut app = Release::with_accident("shop", "app");
    app.rollback(1);
    app.deploy(hotfix()).label("logbook-intended", "CHG-1");
    let logbook = Logbook::of(&app.secrets());

    let events = logbook.json("events");
    let kinds = ["install", "upgrade", "page", "rollback", "resolution", "upgrade"];
    assert_eq!(column(&events, "kind"), json!(kinds));
    assert_eq!(events[2]["finding"], logbook.json("findings --state resolved")[0]["id"]);
    assert_eq!(logbook.json("events --kind resolution"), json!([events[4]]));
    assert_eq!(column(&logbook.json("events --since 2026-03-02T10:30"), "kind"), json!(kinds[3..]));

    let document = logbook.run("events -o markdown").success();
    for row in [
        "| 2026-03-02 10:00:00 | `shop/app` | 2 | page | finding ",
        "Harm: capacity. Found afterwards. |",
        "| 2026-03-02 11:00:00 | `shop/app` | 2 | resolution | finding ",
        "Revision 3 put it right. |",
    ] {
        assert!(document.contains(row), "{row} in {document}");
    }
    let page = get(&logbook.demo("").url("/changes?release=app")).unwrap().body;
    assert!(page.contains("6 events") && page.contains("Revision 3 put it right."), "{page}");
}

#[test]
fn values_that_were_rewritten_in_place_are_one_event_unless_helm_did_it() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"id": 9_007_199_254_740_993_u64, "size": 1, "db": {"password": "hunter2"}}));
    app.deploy(app.revisions[0].record["config"].clone());
    let logbook = Logbook::of(&app.secrets());
    let mut rewrite = |key: &str, value| {
        app.revisions[0].record["config"][key] = value;
        logbook.scan(&app.secrets());
        column(&logbook.json("events --kind rewrite"), "reason")
    };
    assert_eq!(rewrite("id", json!(9_007_199_254_740_992_u64)), json!([]));
    assert_eq!(rewrite("size", json!(null)), json!([]));
    let event = json!([
        "Its values were changed in place, at db.password. The logbook keeps those that it saw first."
    ]);
    assert_eq!(rewrite("db", json!({"password": "hunter3"})), event);
    assert_eq!(rewrite("id", json!(null)), event);
    assert_eq!(logbook.json("values app --revision 1 --reveal")["db"]["password"], "hunter2");
    assert_eq!(logbook.json("events --kind reveal")[0]["actor"], whoami::username().unwrap());

    // Helm writes no null into the latest revision.
    app.revisions[1].record["config"]["size"] = json!(null);
    logbook.scan(&app.secrets());
    assert!(logbook.run("events --kind rewrite").success().contains("at size."));
    assert!(!logbook.run("verify").exits(0).stdout.contains("Not vouched"));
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
    assert_eq!(
        column(&trail, "kind"),
        json!(["page", "acknowledgement", "acknowledgement", "withdrawal"])
    );
    assert_eq!(
        rows(&column(&trail, "reason"))[1..],
        [json!("first"), json!("second"), json!(null)]
    );
    let user = run(Command::new("id").arg("-un")).success();
    assert_eq!(column(&trail, "actor"), json!([null, user.trim(), user.trim(), user.trim()]));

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
