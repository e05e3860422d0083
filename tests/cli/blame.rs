//! `blame`, with and without files. `tests/e2e/files.rs` holds the reading of files against real
//! Helm.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, repository, rows};

#[track_caller]
fn fields(list: &Value, path: &str, names: &[&str]) -> Value {
    let row = rows(list)
        .iter()
        .find(|row| row["path"] == path)
        .unwrap_or_else(|| panic!("no {path} in {list}"));
    names.iter().map(|name| row[name].clone()).collect()
}

fn supplying(values: Value) -> Logbook {
    let mut app = Release::new("shop", "app");
    app.deploy(values);
    Logbook::of(&app.secrets())
}

#[test]
fn a_value_holds_since_it_last_changed_whatever_became_of_the_default_it_hides() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"replicaCount": 4}));
    app.deploy(json!({"replicaCount": 6, "license": null}));
    app.defaults["replicaCount"] = json!(3);
    app.deploy(json!({"replicaCount": 6, "license": null}));
    let logbook = Logbook::of(&app.secrets());

    let names = ["value", "origin", "chart_default", "since"];
    for command in ["blame app", "blame app replicaCount"] {
        assert_eq!(
            fields(&logbook.json(command), "replicaCount", &names),
            json!([6, "supplied", 3, 2])
        );
    }
    assert_eq!(
        fields(&logbook.json("blame app"), "license", &names),
        json!([null, "supplied", "", 2])
    );
    assert_eq!(
        fields(&logbook.json("blame app"), "image.tag", &names),
        json!(["1.0.0", "default", null, 1])
    );
    assert_eq!(
        fields(&logbook.json("blame app --revision 1"), "replicaCount", &names),
        json!([4, "supplied", 2, 1])
    );
    assert_eq!(
        column(&logbook.json("blame app replicaCount")[0]["history"], "chart_default"),
        json!([2, 2, 3])
    );
}

#[test]
fn an_origin_has_a_revision_of_its_own_only_where_it_is_younger_than_the_value() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({}));
    app.deploy(json!({"replicaCount": 2}));
    app.defaults["replicaCount"] = json!(3);
    app.deploy(json!({"replicaCount": 2}));
    app.deploy(json!({"replicaCount": 3}));
    let mut again = app.reinstalled();
    again.deploy(json!({}));
    again.deploy(json!({"replicaCount": 3}));
    let logbook = Logbook::of(&[app.secrets(), again.secrets()].concat());

    let ids = column(&logbook.json("history app"), "id");
    let expected = json!([[1, null], [1, 2], [1, 2], [4, null], [1, null], [1, 2]]);
    for path in ["", " replicaCount"] {
        let since = |id: &Value| {
            let command = format!("blame app{path} --revision {}", id.as_str().unwrap());
            fields(&logbook.json(command), "replicaCount", &["since", "origin_since"])
        };
        assert_eq!(Value::from_iter(rows(&ids).iter().map(since)), expected, "{path}");
    }
    assert!(logbook.run("blame app").success().contains("supplied since 2"));
}

#[test]
fn a_path_within_a_list_has_a_history_also_once_it_is_gone() {
    let mut app = Release::new("shop", "app");
    for env in
        [json!([]), json!([{"value": "a"}]), json!([{"value": "a"}, {"value": "b"}]), json!([])]
    {
        app.deploy(json!({"env": env}));
    }
    let logbook = Logbook::of(&app.secrets());
    let history = &logbook.json("blame app env[0].value")[0]["history"];
    assert_eq!(
        (column(history, "since"), column(history, "origin")),
        (json!([2, 4]), json!(["supplied", null]))
    );
    assert!(logbook.run("blame app en").error().contains("no value at en"));
}

#[test]
fn since_reaches_neither_past_a_reinstall_nor_with_certainty_past_missing_revisions() {
    let mut first = Release::new("shop", "app");
    first.deploy(json!({}));
    first.deploy(json!({"replicaCount": 6}));
    let mut second = first.reinstalled();
    for tag in ["a", "b", "c"] {
        second.deploy(json!({"replicaCount": 6, "image": {"tag": tag}}));
    }
    let seen = second.secrets();
    let logbook = Logbook::of(&[&first.secrets()[..], &seen[..1], &seen[2..]].concat());

    let names = ["installation", "since", "or_earlier"];
    for command in ["blame app", "blame app replicaCount"] {
        assert_eq!(fields(&logbook.json(command), "replicaCount", &names), json!([2, 1, false]));
    }
    assert_eq!(fields(&logbook.json("blame app"), "image.tag", &names), json!([2, 3, true]));
    assert!(logbook.run("blame app").stderr.contains("Revision 2 of app in shop"));
}

#[test]
fn a_long_history_gives_the_same_answers_as_a_short_one() {
    let mut app = Release::new("shop", "app");
    app.defaults = json!({"replicaCount": 2});
    for n in 1..=1002 {
        app.deploy(if n < 500 {
            json!({"build": n, "early": true})
        } else {
            json!({"build": n, "replicaCount": 6})
        });
    }
    let logbook = Logbook::of(&app.secrets());
    for n in [1000, 1001] {
        let values = logbook.json(format!("blame app --revision {n}"));
        assert_eq!(
            (column(&values, "value"), column(&values, "since")),
            (json!([n, 6]), json!([n, 500]))
        );
    }
}

#[test]
fn each_value_is_traced_to_the_file_and_line_that_wins_it() {
    let logbook = supplying(
        json!({"replicaCount": 6, "image": {"tag": "2"}, "config": {"profile": "x"}, "cache": false}),
    );
    logbook.write(
        "base.yaml",
        "replicaCount: 3\nimage:\n  tag: '1'\ncache:\n  enabled: true\nextra: 1\n",
    );
    logbook.write("prod.yaml", "# production\nreplicaCount: 6\ncache: false\n");
    let outcome = logbook.run("blame app -f base.yaml -f prod.yaml -o json");
    let trace = |path| fields(&outcome.json(), path, &["agreement", "file", "line", "shadowed"]);
    assert_eq!(trace("replicaCount"), json!(["same", "prod.yaml", 2, ["base.yaml"]]));
    assert_eq!(trace("image.tag"), json!(["differs", null, null, ["base.yaml"]]));
    assert_eq!(trace("config.profile"), json!(["no-file", null, null, []]));
    assert_eq!(trace("cache.enabled"), json!(["shadowed", null, null, ["base.yaml"]]));
    assert_eq!(trace("extra"), json!(["not-supplied", null, null, ["base.yaml"]]));
    assert_eq!(trace("license"), json!([null, null, null, []]));
    assert_eq!(outcome.stderr, "");
    assert_eq!(
        column(&logbook.json("blame app image -f base.yaml"), "path"),
        json!(["image.repository", "image.tag"])
    );
}

#[test]
fn the_order_that_explains_a_deployment_is_named() {
    let logbook = supplying(json!({"x": "a", "y": "a", "z": "c", "hotfix": 1}));
    logbook.write("a.yaml", "x: a\ny: a\nhotfix: 0\n".replace("y:", "'y':"));
    logbook.write("b.yaml", "x: b\nz: b\n");
    logbook.write("c.yaml", "'y': c\nz: c\n");
    let notes = logbook.run("blame app -f a.yaml -f b.yaml -f c.yaml").stderr;
    assert_eq!(notes, "Another order explains 2 more values: -f b.yaml -f c.yaml -f a.yaml\n");
    assert_eq!(logbook.run("blame app -f b.yaml,c.yaml,a.yaml").stderr, "");
}

#[test]
fn a_sensitive_value_is_compared_where_the_key_is_and_never_shown() {
    let logbook = supplying(
        json!({"database": {"password": 2505}, "apiToken": "deployed-token", "image": {"tag": 1.1}}),
    );
    logbook.write(
        "prod.yaml",
        "database:\n  password: 04711\napiToken: edited-token\nimage:\n  tag: 1.10\nunknown: 04712\n",
    );
    let agreements = || {
        ["database.password", "apiToken"].map(|path| {
            fields(&logbook.json("blame app -f prod.yaml"), path, &["agreement"])[0].clone()
        })
    };
    let shown = || {
        let outcome = logbook.run("blame app -f prod.yaml").exits(0);
        let shown = regex::Regex::new("<masked:[0-9a-f]+>")
            .unwrap()
            .replace_all(&outcome.stdout, "")
            .into_owned()
            + &outcome.stderr;
        assert!(!["471", "250", "-token"].iter().any(|part| shown.contains(part)), "{shown}");
        shown
    };
    assert_eq!(agreements(), ["same", "differs"]);
    assert!(shown().contains("prod.yaml:2: Helm reads database.password as a number"));
    assert!(shown().contains("prod.yaml:5: image.tag is written 1.10, which Helm reads as 1.1."));

    fs::remove_file(logbook.path("logbook.key")).unwrap();
    assert_eq!(agreements(), ["unknown", "unknown"]);
    assert!(shown().contains("2 masked values cannot be compared"));
}

#[test]
fn files_are_held_against_the_masked_answers_of_a_daemon() {
    let (server, laptop) = (Logbook::new(), Logbook::new());
    let daemon = server.start("demo").ready();
    let file = fs::read(repository("src/demo/values/payments-prod.yaml")).unwrap();
    let command = format!(
        "blame payments-api -n pay-prod --revision 1 -f - -o json --server {}",
        daemon.url("")
    );
    let values = laptop.run_with_input(command, file).json();
    assert_eq!(fields(&values, "replicaCount", &["agreement", "line"]), json!(["same", 1]));
    assert_eq!(fields(&values, "database.password", &["agreement", "line"]), json!(["unknown", 7]));
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let logbook = supplying(json!({}));
    logbook.write("bad.yaml", "a: 1\nb: [\n");
    assert!(logbook.run("blame app -f bad.yaml").error().contains("values file bad.yaml: line "));
    assert!(
        logbook
            .run("blame app -f absent.yaml")
            .error()
            .contains("values file absent.yaml: No such file")
    );
}

#[rstest::rstest]
#[case(".Values.image.tag", &["image.tag"])]
#[case(".image.tag", &["image.tag"])]
#[case("podAnnotations.prometheus.io/scrape", &[r"podAnnotations.prometheus\.io/scrape"])]
#[case("grafana.ini.server", &[r"grafana\.ini.server.port"])]
#[case("*.value", &["extraEnv[1].value"])]
fn a_path_is_taken_as_people_type_it(#[case] typed: &str, #[case] expected: &[&str]) {
    let values = json!({
        "podAnnotations": {"prometheus.io/scrape": "true"},
        "grafana.ini": {"server": {"port": 3000}},
        "extraEnv": [{"name": "A"}, {"name": "B", "value": "b"}],
    });
    let logbook = supplying(values.clone());
    assert_eq!(column(&logbook.json(["blame", "app", typed]), "path"), json!(expected));

    logbook.write("values.yaml", values.to_string());
    let held = logbook.json(["blame", "app", typed, "-f", "values.yaml"]);
    let leaves: Vec<_> = expected.iter().map(|path| path.split('[').next()).collect();
    assert_eq!(column(&held, "path"), json!(leaves));
}

#[test]
fn a_value_whose_first_attempt_failed_holds_since_its_retry() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"replicaCount": 6}));
    app.deploy(json!({"replicaCount": 20})).status("failed");
    app.deploy(json!({"replicaCount": 20}));
    let logbook = Logbook::of(&app.secrets());
    let of_all = logbook.json("blame app");
    let replicas = rows(&of_all).iter().find(|it| it["path"] == "replicaCount").unwrap();
    let traced = &logbook.json("blame app replicaCount")[0];
    assert_eq!((&replicas["since"], &traced["since"]), (&json!(3), &json!(3)));
    assert_eq!(column(&traced["history"], "status"), json!(["superseded", "failed", "deployed"]));
}
