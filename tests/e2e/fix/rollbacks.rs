//! The way back, and the proof that it was taken.

use serde_json::json;

use super::{PROD, assert_says};
use crate::recovery::app::{HOTFIX, INSTALL, text, with_each_helm};
use crate::support::HelmVersion;

#[test]
#[ignore = "needs tests/run"]
fn after_changes_by_hand_and_a_failed_try_it_goes_straight_to_the_target_and_only_once() {
    with_each_helm(|app| {
        let app = app.with_extras();
        app.helm.run(format!("install app extras {PROD}"));
        let sound = app.live();
        app.helm.run("upgrade app extras --set debug=true");
        app.kubectl("scale deployment app --replicas=9");
        app.kubectl("set resources deployment app -c api --limits=memory=9Gi");
        let attempt = match app.helm.version {
            HelmVersion::V3 => "upgrade app extras --set replicaCount=many",
            HelmVersion::V4 => "rollback app 1",
        };
        assert_ne!(app.helm.try_run(attempt).code, Some(0));
        let page = &app.pages()[0];

        app.follow(page);
        assert_eq!(app.live(), sound);
        let written = app.descriptions_after(2);
        assert_eq!(written.last().unwrap(), "Rollback to 1");
        assert!(!written.iter().any(|description| description == "Rollback to 2"));

        app.follow(page);
        app.fix(&format!("--yes {}", app.db())).success();
        assert_eq!(app.descriptions_after(2), written);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn an_acknowledgement_moves_the_target_unless_it_has_an_end() {
    with_each_helm(|app| {
        app.deploy(INSTALL);
        let meant = format!("upgrade app chart-1.0.0 {PROD} --set database.password=");
        let first = app.deploy(&meant).remove(0);
        app.deploy(&format!("{meant},replicaCount=8"));
        let sound = app.live();
        app.deploy(HOTFIX);

        app.logbook.run(["ack", text(&first["id"]), "--reason", "later", "--for", "1h"]).success();
        let silenced = app.pages().remove(0);
        assert_eq!(silenced["target"], 1);
        app.logbook.run(["ack", text(&first["id"]), "--reason", "meant"]).success();
        let stale = app.paste(&format!("{} {}", text(&silenced["advice"]), app.db())).exits(2);
        assert_says(&stale, &["now leads back to revision 3"]);

        // The shell has no logbook, and so only --to knows of the acknowledgement.
        let page = app.pages().remove(0);
        for _ in 0..2 {
            app.fix(&format!("--yes --to {}", text(&page["target_id"]))).success();
        }
        assert_eq!(app.live(), sound);
        assert_eq!(app.descriptions_after(4), ["Rollback to 3"]);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn it_finishes_a_rollback_that_ended_the_page_and_left_parts_of_the_accident() {
    with_each_helm(|app| {
        let app = app.with_extras();
        app.helm.run(format!("install app extras {PROD}"));
        let sound = app.live();
        app.helm.run("upgrade app extras --set debug=true");
        let failing = format!("upgrade app extras {PROD} --set replicaCount=-1");
        assert_ne!(app.helm.try_run(failing).code, Some(0));
        app.helm.run("rollback app 1");
        app.assert_no_page();
        assert_ne!(app.live(), sound);

        assert_says(&app.fix("--yes").exits(0), &["ConfigMap/debug is left"]);
        assert_eq!(app.live(), sound);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn without_a_loss_it_names_what_differs_and_changes_nothing() {
    with_each_helm(|app| {
        app.helm.run(INSTALL);
        app.kubectl("set env deployment app DEBUG=1");
        assert_says(&app.fix("--yes").exits(0), &["env.DEBUG", "set by hand"]);

        app.kubectl("scale deployment app --replicas=9");
        app.kubectl("delete configmap app");
        let words = ["Deployment/app differs at spec.replicas", "ConfigMap/app is missing"];
        assert_says(&app.fix("--yes").exits(1), &words);
        assert_eq!(json!(app.descriptions_after(1)), json!([]));
    });
}
