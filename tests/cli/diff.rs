//! `diff`: values, resources and two releases.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, production};

fn between(before: Value, after: Value) -> Logbook {
    let mut app = Release::new("shop", "app");
    app.deploy(before);
    app.deploy(after);
    Logbook::of(&app.secrets())
}

#[test]
fn each_computed_change_is_put_down_to_the_user_or_the_chart_as_in_changes() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"config": {}}));
    app.defaults["config"]["country"] = json!("NO");
    app.defaults["config"]["added"] = json!(1);
    app.deploy(json!({"config": {}, "replicaCount": 3, "cache": null, "license": {"file": "a"}}));
    let logbook = Logbook::of(&app.secrets());

    let differences = logbook.json("diff app --all");
    assert_eq!(
        column(&differences, "path"),
        json!(["cache.enabled", "config.added", "config.country", "license", "replicaCount"])
    );
    assert_eq!(column(&differences, "source"), json!(["user", "chart", "chart", "user", "user"]));
    let by_chart = logbook.json("changes --since 2026-03-02T09:30:00Z --source chart");
    assert_eq!(column(&by_chart, "path"), json!(["config.added", "config.country"]));
}

#[test]
fn a_type_change_and_the_name_of_a_list_entry_are_shown() {
    let logbook = between(
        json!({"env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]}),
        json!({"env": [{"name": "B", "value": 2}]}),
    );
    let differences = logbook.json("diff app");
    assert_eq!(column(&differences, "entry"), json!(["A", "B"]));
    assert_eq!(differences[1]["type_change"], json!({"before": "string", "after": "number"}));
    assert!(logbook.run("diff app").success().contains(r#""2" (string)"#));
}

#[test]
fn a_long_text_is_compared_line_by_line_and_stays_text_on_a_terminal() {
    let text = |tenth: &str| {
        (1..=20)
            .map(|n| if n == 10 { format!("{tenth}\n") } else { format!("line {n}\n") })
            .collect::<String>()
    };
    let logbook = between(
        json!({"script": text("old")}),
        json!({"script": text(&format!("\u{1b}[2J{}", "x".repeat(200)))}),
    );
    let hunks = &logbook.json("diff app")[0]["hunks"];
    assert_eq!(
        (&hunks[0]["before_line"], &hunks[0]["lines"][2], hunks.get(1)),
        (&json!(8), &json!("-old"), None)
    );
    let shown = logbook.run("diff app").success();
    assert!(
        shown.contains(r"+ \u{1b}[2J")
            && !shown.contains("line 7")
            && shown.contains(&"x".repeat(200)),
        "{shown}"
    );
}

#[test]
fn the_version_labels_of_a_new_chart_are_one_line_for_people() {
    let mut app = Release::new("shop", "app");
    for version in [1, 2] {
        let labels = json!({"helm.sh/chart": format!("app-{version}.0.0")});
        let metadata = json!({"name": "app", "labels": labels});
        let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": metadata}});
        let deployment = json!({"kind": "Deployment", "metadata": metadata, "spec": spec});
        let service = json!({"kind": "Service", "metadata": metadata});
        app.deploy(json!({})).manifest(&format!("{deployment}\n---\n{service}"));
    }
    let logbook = Logbook::of(&app.secrets());
    assert_eq!(logbook.json("diff app --manifest").as_array().unwrap().len(), 4);
    let page = logbook.demo("").page("/releases/shop/app/diff?layer=manifest").text();
    let printed =
        ["table", "markdown"].map(|it| logbook.run(format!("diff app --manifest -o {it}")));
    for text in printed.map(|it| it.success()).into_iter().chain([page]) {
        assert!(text.contains("Version labels of 2 resources: app-1.0.0 to app-2.0.0."), "{text}");
        assert!(text.contains("matchLabels") && !text.contains("Service"), "{text}");
    }
}

#[test]
fn two_releases_are_compared_with_their_resources_paired() {
    let (mut staging, mut prod) =
        (Release::new("staging", "app-staging"), Release::new("prod", "app-prod"));
    staging.deploy(json!({"replicaCount": 1}));
    prod.deploy(json!({"replicaCount": 6}));
    let logbook = Logbook::of(&[staging.secrets(), prod.secrets()].concat());
    let diff = "diff app-prod --from-namespace staging --from-release app-staging";
    assert_eq!(
        logbook.json(diff),
        json!([{"path": "replicaCount", "change": "changed", "before": 1, "after": 6}])
    );
    let resources = logbook.json(format!("{diff} --manifest"));
    assert_eq!(
        (&resources[1]["resource"], &resources[1]["path"]),
        (&json!("Deployment/app-prod"), &json!("spec.replicas"))
    );
    assert!(
        logbook
            .run("diff app-prod --from-namespace staging")
            .error()
            .contains("no release app-prod in namespace staging")
    );
}

#[test]
fn no_part_of_a_manifest_shows_a_sensitive_value() {
    let manifest = |n: u32| {
        let encoded = BASE64_STANDARD.encode(format!("user:generated-{n}"));
        format!(
            r#"---
kind: Secret
metadata:
  name: a
  annotations: {{kubectl.kubernetes.io/last-applied-configuration: '{{"data":{{"old":"applied-{n}"}}}}', checksum/a: applied-{n}}}
data: {{auth: {encoded}}}
stringData: {{pin: z{n}}}
---
kind: ConfigMap
metadata: {{name: b}}
data:
  visible: plain-{n}
  command: connect supplied-{n} user:generated-{n} hooked-{n}
  supplied-{n}: as a key
  nested: "outer:\n  first-half-{n}\n  second-half-{n}\n"
  embedded: "kind: Secret\ndata: {{a: embedded-{n}}}"
binaryData: {{file: binary-{n}}}
---
kind: Template
metadata: {{name: c}}
objects: [{{kind: Secret, data: {{a: inner-{n}}}}}]
---
broken: [unreadable-{n}
"#
        )
    };
    let mut app = Release::new("shop", "app");
    for n in [1, 2] {
        let supplied = json!({"database": {"password": format!("supplied-{n}")}, "apiToken": format!("first-half-{n}\nsecond-half-{n}")});
        let hook = format!("kind: Secret\nmetadata: {{name: hook}}\nstringData: {{a: hooked-{n}}}");
        app.deploy(supplied).manifest(&manifest(n)).record["hooks"] = json!([{"manifest": hook}]);
    }
    let logbook = Logbook::of(&app.secrets());

    let leak =
        regex::Regex::new(r"(generated|applied|supplied|hooked|half|embedded|binary|inner|unreadable)-\d|z[12]|dXNlcj")
            .unwrap();
    for command in
        ["diff app --manifest", "diff app --manifest -o json", "diff app 2 1 --manifest -o yaml"]
    {
        let shown = logbook.run(command).success();
        assert!(
            ["plain-1", "plain-2", "stringData.pin", "Secret/hook (hook)", "unreadable"]
                .iter()
                .all(|part| shown.contains(part)),
            "{shown}"
        );
        assert_eq!(leak.find(&shown), None, "{shown}");
    }
}

#[test]
fn what_is_sensitive_in_one_namespace_cannot_be_guessed_with_the_resources_of_another() {
    let (mut one, mut other) = (Release::new("one", "app"), Release::new("other", "app"));
    one.deploy(json!({"database": {"password": "shared-4711"}}));
    one.deploy(production()).manifest("kind: ConfigMap\nmetadata: {name: a}\ndata: {a: x, b: x}");
    other
        .deploy(json!({"customer": "acme-17"}))
        .manifest("kind: ConfigMap\nmetadata: {name: a}\ndata: {a: shared-4711, b: acme-17}");
    let logbook = Logbook::of(&[one.secrets(), other.secrets()].concat());
    logbook.write("policy.yaml", "rules: [{sensitive: [customer], notSensitive: [data]}]");
    for sides in ["-n one --from-namespace other", "-n other --from-namespace one"] {
        let shown =
            logbook.run(format!("diff app --manifest {sides} --config policy.yaml")).success();
        assert!(shown.contains("shared-4711") && !shown.contains("acme-17"), "{shown}");
    }
}

#[test]
fn resources_need_the_key_and_values_do_not() {
    let logbook = between(json!({"replicaCount": 3}), json!({"replicaCount": 4}));
    std::fs::remove_file(logbook.path("logbook.key")).unwrap();
    logbook.run("diff app --all --exit-code").exits(1);
    assert!(logbook.run("diff app --manifest").error().contains("no key"));
}

#[test]
fn numbers_that_fall_in_two_installations_are_named_so() {
    let first = Release::with_accident("shop", "app");
    let mut second = first.reinstalled();
    second.deploy(json!({}));
    let logbook = Logbook::of(&[first.secrets(), second.secrets()].concat());
    let note = logbook.run("diff app 1 2").exits(0).stderr;
    assert!(
        note.starts_with("From revision 1 of installation 2 to revision 2 of installation 1"),
        "{note}"
    );
}

#[test]
fn entries_that_were_reordered_show_beside_an_edit() {
    let logbook = between(
        json!({"init": [{"name": "migrate", "image": "m:1"}, {"name": "wait"}]}),
        json!({"init": [{"name": "wait"}, {"name": "migrate", "image": "m:2"}]}),
    );
    for command in ["diff app", "changes --since 2026-03-02T09:30:00Z"] {
        let found = logbook.json(command);
        assert_eq!(column(&found, "path"), json!(["init[0]", "init[0].image", "init[1]"]));
        assert_eq!(column(&found, "change"), json!(["added", "changed", "removed"]));
        assert_eq!(column(&found, "entry"), json!(["wait", "migrate", "wait"]));
    }
}

#[test]
fn an_entry_of_a_secret_that_became_empty_reads_as_empty() {
    let secret = |data: &str| format!("kind: Secret\nmetadata: {{name: app}}\ndata: {data}\n");
    let mut app = Release::new("shop", "app");
    app.deploy(json!({})).manifest(&secret("{password: aHVudGVyMg==, token: c2VzYW1l}"));
    app.deploy(json!({})).manifest(&secret("{password: '', token: null}"));
    let found = Logbook::of(&app.secrets()).json("diff app --manifest");
    assert_eq!(column(&found, "after"), json!(["", null]));
    for difference in found.as_array().unwrap() {
        assert!(difference["before"].as_str().unwrap().starts_with("<masked:"), "{difference}");
    }
}

#[test]
fn an_empty_map_inside_a_list_is_a_change() {
    let logbook = between(
        json!({"ingress": [], "from": [{"podSelector": {"app": "a"}}]}),
        json!({"ingress": [{}], "from": [{"podSelector": {"app": "a"}, "namespaceSelector": {}}]}),
    );
    for command in ["diff app", "diff app --all", "changes --since 2026-03-02T09:30:00Z"] {
        let paths = column(&logbook.json(command), "path");
        assert_eq!(paths, json!(["from[0].namespaceSelector", "ingress[0]"]), "{command}");
    }
}
