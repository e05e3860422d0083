//! `recover-values`, after accidents that did more than drop keys.

use serde_json::json;

use super::app::{INSTALL, with_each_helm};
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
