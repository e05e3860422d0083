//! `recover-values`, after accidents that did more than drop keys.

use serde_json::json;

use super::app::{HOTFIX, INSTALL, text, with_each_helm};
use super::charts::Chart;
use super::source::{LICENSE, Source, adapted};
use crate::support::rows;

const STAGING: &str =
    "upgrade app chart-1.0.0 -f common.yaml -f staging.yaml --set image.tag=1.4.1";

fn meant() -> Source {
    Source { tag: "1.4.1".into(), ..Source::first() }
}

#[test]
#[ignore = "needs tests/run"]
fn productions_values_take_the_place_of_stagings() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        assert_eq!(app.deploy(STAGING).len(), 1);

        app.recover(Chart::First, "").success();
        assert_eq!(app.helm.values("app"), meant().values());
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn the_page_stays_while_only_the_lost_values_are_back() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        let page = &app.deploy(STAGING)[0];

        app.recover(Chart::First, "--lost-only").success();
        let values = app.helm.values("app");
        assert_eq!(
            (&values["license"], &values["config"]["profile"]),
            (&json!(LICENSE), &json!("staging"))
        );
        assert_eq!(app.pages().first().map(|open| &open["id"]), Some(&page["id"]));
    });
}

#[test]
#[ignore = "needs tests/run"]
fn keys_move_to_where_the_new_chart_reads_them() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        let page = &app.deploy("upgrade app chart-2.0.0 --set image.tag=1.4.1")[0];
        let moved = json!({"path": "config.gatewayUrl", "moved_to": "settings.gatewayUrl"});
        assert!(rows(&page["not_read"]).contains(&moved), "{page:#}");

        app.recover(Chart::Moved, "").success();
        assert_eq!(app.helm.values("app"), adapted(&meant().values(), Chart::Moved));
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_key_that_the_new_chart_ignores_is_named_and_the_page_stays() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        let page = &app.deploy("upgrade app chart-3.0.0 --set image.tag=1.4.1")[0];
        let comments = app.recovery_comments();
        assert!(comments.contains("ignore") && comments.contains("license"), "{comments}");

        app.recover(Chart::Dropped, "").success();
        assert_eq!(app.live()["ConfigMap/app"]["GATEWAY_URL"], "https://pay.example.org");
        let left: Vec<_> =
            app.pages().iter().map(|open| json!([open["id"], open["outstanding"]])).collect();
        assert_eq!(left, [json!([page["id"], ["license"]])]);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_rollback_to_two_accidents_is_undone_with_all_that_both_brought() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        app.deploy("upgrade app chart-1.0.0 -f common.yaml --set image.tag=1.4.1");
        app.deploy(STAGING);
        app.deploy("upgrade app chart-1.0.0 -f common.yaml -f prod.yaml --set image.tag=1.4.1");
        assert_eq!(app.deploy("rollback app 3").len(), 1);

        app.recover(Chart::First, "").success();
        assert_eq!(app.helm.values("app"), meant().values());
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_rollback_to_keys_that_the_chart_ignores_leaves_none_of_them_behind() {
    with_each_helm(|app| {
        let moved = adapted(&meant().values(), Chart::Moved);
        app.cluster.write("unmoved.yaml", meant().values().to_string());
        app.cluster.write("moved.yaml", moved.to_string());
        app.deploy(INSTALL);
        assert_eq!(app.deploy("upgrade app chart-2.0.0 -f unmoved.yaml").len(), 1);
        assert!(app.deploy("upgrade app chart-2.0.0 -f moved.yaml").is_empty());
        assert_eq!(app.deploy("rollback app 2").len(), 1);

        app.recover(Chart::Moved, "").success();
        assert_eq!(app.helm.values("app"), moved);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_rollback_to_an_older_chart_keeps_the_values_where_that_chart_reads_them() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        app.deploy(STAGING);
        app.cluster.write("moved.yaml", adapted(&meant().values(), Chart::Moved).to_string());
        assert!(app.deploy("upgrade app chart-2.0.0 -f moved.yaml").is_empty());
        assert_eq!(app.deploy("rollback app 2").len(), 1);

        app.recover(Chart::First, "").success();
        assert_eq!(app.helm.values("app"), meant().values());
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn when_the_command_fails_so_does_the_helm_behind_it() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        app.deploy(HOTFIX);
        let (namespace, database) = (&app.helm.namespace, app.logbook.db());
        let (database, chart) = (database.display(), app.cluster.path("chart-1.0.0"));
        for (arguments, cause) in [
            (format!("app --db '{database}'"), "--reveal"),
            (format!("app --db '{database}' -o json"), "--reveal"),
            (format!("other --db '{database}' --reveal"), "other"),
            ("app --db missing.db --reveal".into(), "missing.db"),
            ("app --reveel".into(), "--reveel"),
        ] {
            let outcome = app.paste(&format!(
                "helm-logbook recover-values {arguments} | \
                 helm upgrade app '{}' -n {namespace} -f -",
                chart.display()
            ));
            let said = outcome.exits(1).stderr;
            assert!(said.contains(cause) && said.contains("recover-values-failed"), "{said}");
        }
        assert_eq!(rows(&app.helm.try_run("history app -o json").json()).len(), 2);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_loss_that_is_only_silenced_is_undone() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        let page = &app.deploy(HOTFIX)[0];
        app.logbook.run(["ack", text(&page["id"]), "--reason", "on it", "--for", "4h"]).success();

        app.recover(Chart::First, "").success();
        assert_eq!(app.helm.values("app"), meant().values());
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_large_number_renders_as_it_did_or_is_named_on_standard_error() {
    const TEMPLATE: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: numbers}
data:
  quoted: {{ .Values.quoted | quote }}
  list: "{{ range .Values.list }}{{ .size }}ms {{ end }}"
  cast: "{{ int64 .Values.cast }}"
  encoded: {{ toYaml .Values.encoded | quote }}
  fromFile: "{{ .Values.fromFile }}"
  both: '{{ .Values.both }} {{ toJson .Values.both }}'
"#;
    const NUMBERS: &str = "-f numbers.yaml --set config.maxBytes=1500000,quoted=-9007199254740993 \
        --set list[0].size=2000000,cast=3000000,encoded.size=4000000";
    with_each_helm(|app| {
        app.cluster.write("chart-1.0.0/templates/numbers.yaml", TEMPLATE);
        app.cluster.write("numbers.yaml", "fromFile: 5000000");
        app.deploy(&format!("{INSTALL} {NUMBERS}"));
        let mut sound = app.live();
        assert_eq!(sound["ConfigMap/app"]["MAX_BYTES"], "1500000");
        assert_eq!(sound["ConfigMap/numbers"]["fromFile"], "5e+06");
        app.deploy("upgrade app chart-1.0.0 --set image.tag=1.4.0");

        let said = app.recover(Chart::First, "").exits(0).stderr;
        assert!(!said.contains("Warning"), "{said}");
        assert_eq!(app.live(), sound);
        app.assert_no_page();

        let upgrade = INSTALL.replace("install", "upgrade");
        app.deploy(&format!("{upgrade} {NUMBERS},both=6000000,cache.shards=7000000"));
        sound = app.live();
        app.deploy("upgrade app chart-1.0.0 --set image.tag=1.4.0");
        let said = app.recover(Chart::First, "").exits(0).stderr;
        assert!(["--set", "both", "cache.shards"].iter().all(|it| said.contains(it)), "{said}");
        assert_eq!(app.live()["ConfigMap/app"], sound["ConfigMap/app"]);
    });
}
