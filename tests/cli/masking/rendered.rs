//! What the rendered resources say about the values.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{is_masked, stores};
use crate::support::{Logbook, Release, production};

fn recorded(values: &Value, manifest: &str) -> Logbook {
    let mut app = Release::new("shop", "app");
    app.deploy(values.clone()).manifest(manifest);
    Logbook::of(&app.secrets())
}

#[test]
fn a_value_that_only_a_template_names_as_a_credential_is_masked() {
    let manifest = "\
kind: Pod
env:
  - name: DB_PASSWORD
    value: \"sunflower\"
  - {name: API_TOKEN, value: marigold}
  - name: GREETING
    value: welcome
";
    let logbook = recorded(&json!({"x": "sunflower", "y": "marigold", "z": "welcome"}), manifest);
    assert!(!stores(&logbook, "sunflower") && !stores(&logbook, "marigold"));
    assert_eq!(logbook.json("values app")["z"], "welcome");
}

#[test]
fn so_is_one_that_stands_apart_from_its_name_in_a_container() {
    let manifest = "\
kind: Pod
spec:
  containers:
    - args:
        - --password
        - sunflower
        - -u
        - admin:marigold
      env:
        - value: primrose
          # Rotated by hand.
          name: DB_PASSWORD
";
    let logbook = recorded(&json!({"x": "sunflower", "y": "marigold", "z": "primrose"}), manifest);
    assert!(logbook.json("values app").as_object().unwrap().values().all(is_masked));
}

#[test]
fn a_commit_stays_readable_as_a_tag_and_a_label_but_a_token_in_a_label_does_not() {
    let commit = "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567";
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"image": {"tag": commit}, "env": {"RELEASE": commit}}))
        .label("git-sha", commit)
        .label("deploy-token", "sunflower");
    let logbook = Logbook::of(&app.secrets());
    assert_eq!(logbook.json("values app")["image"]["tag"], commit);
    assert_eq!(logbook.json(format!("events --labels git-sha={commit}"))[0]["revision"], 1);
    assert!(!stores(&logbook, "sunflower"));
}

#[test]
fn a_secret_with_a_copy_of_all_values_hides_only_what_nothing_else_shows() {
    let mut values = production();
    values["hub"] = json!({
        "shown": "Data Science", "mountPath": "/home/jovyan", "image": {"name": "quay.io/jupyter/base"},
        "class": "fast-disks", "memory": "1024Mi", "host": "hub.example.org",
        "unexplained": "open-sesame", "password": "shown-too",
    });
    let copy = json!({"kind": "Secret", "stringData": {"values.yaml": values.to_string()}});
    let shows = json!({"kind": "ConfigMap", "data": {"a": "Data Science", "b": "shown-too"}});
    let shown = recorded(&values, &format!("{copy}\n---\n{shows}")).json("values app");

    let hub = shown["hub"].as_object().unwrap();
    let masked: Vec<_> = hub.keys().filter(|key| is_masked(&hub[*key])).collect();
    assert_eq!(masked, ["class", "mountPath", "password", "unexplained"]);
    assert_eq!(hub["image"], values["hub"]["image"]);
}

#[test]
fn a_secret_key_is_readable_only_where_a_resource_uses_it_as_a_reference() {
    let values =
        json!({"redis": {"secretKey": "redis-password"}, "s3": {"secretKey": "s3-password"}});
    let manifest =
        "kind: Pod\nvalueFrom:\n  secretKeyRef:\n    name: app\n    key: \"redis-password\"\n";
    let shown = recorded(&values, manifest).json("values app");
    assert_eq!(shown["redis"], values["redis"]);
    assert!(is_masked(&shown["s3"]["secretKey"]));
}

#[test]
fn the_finding_for_a_misspelled_key_does_not_show_the_password() {
    let mut app = Release::new("shop", "app");
    let revision = app.deploy(json!({"database": {"pasword": "sunflower"}}));
    let template = BASE64_STANDARD.encode("a: {{ .Values.database.password }}");
    revision.record["chart"]["templates"][0]["data"] = template.into();
    let logbook = Logbook::of(&app.secrets());
    assert!(logbook.json("findings --state all").to_string().contains("Did you mean"));
    assert!(!stores(&logbook, "sunflower"));
}

#[test]
fn so_is_a_map_from_variables_to_the_entries_of_a_secret() {
    let values = json!({"secrets": {"DB_PASSWORD": "db-password", "API_TOKEN": "brave-otter"}});
    let manifest = "kind: Pod\nvalueFrom:\n  secretKeyRef:\n    name: app\n    key: db-password\n";
    let shown = &recorded(&values, manifest).json("values app")["secrets"];
    assert!(shown["DB_PASSWORD"] == "db-password" && is_masked(&shown["API_TOKEN"]), "{shown}");
}

#[test]
fn a_text_that_only_some_revisions_show_is_readable_in_all_and_never_reads_as_changed() {
    let (logbook, mut app) = (Logbook::new(), Release::new("shop", "app"));
    let values = json!({"banner": "Closed on Sunday"});
    let shows = json!({"kind": "ConfigMap", "data": values}).to_string();
    for (manifest, is_readable) in
        [("", false), ("", false), ("", false), (&shows, true), ("", true)]
    {
        app.deploy(values.clone()).manifest(manifest);
        logbook.scan(&app.secrets());
        assert_eq!(logbook.json("values app --revision 1") == values, is_readable);
        assert_eq!(logbook.json("values app") == values, is_readable);
    }
    assert_eq!(logbook.json("blame app banner")[0]["since"], 1);
}

#[test]
fn a_diff_of_a_masked_text_shows_which_lines_changed() {
    let mut app = Release::new("shop", "app");
    for receiver in ["night-owls", "early-birds"] {
        let config = format!("route:\n  receiver: {receiver}\n  group_by: [team]\n");
        app.deploy(json!({"alerting": config})).manifest("");
    }
    let diff = Logbook::of(&app.secrets()).json("diff app");
    let lines = diff[0]["hunks"][0]["lines"].as_array().unwrap();
    let starts: Vec<_> = lines.iter().map(|line| &line.as_str().unwrap()[..9]).collect();
    assert_eq!(starts, [" <masked:", "-<masked:", "+<masked:", " <masked:"]);
}
