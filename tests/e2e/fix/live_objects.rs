//! What Helm's rollback alone leaves wrong, or makes worse.

use serde_json::json;

use super::{PROD, assert_says};
use crate::recovery::app::{HOTFIX, INSTALL, with_each_helm};

const HOOK: &str = r#"
---
apiVersion: v1
kind: Secret
metadata: {name: migration, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
stringData: {password: {{ .Values.database.password | quote }}}"#;

#[test]
#[ignore = "needs tests/run"]
fn what_a_hook_wrote_comes_back() {
    with_each_helm(|app| {
        let chart = format!("hooked-{}", app.helm.namespace);
        app.cluster.copy_chart(&chart, |text| text.replace("\n          # probes", HOOK));
        app.helm.run(format!("install app {chart} {PROD}"));
        let sound = app.get("secret migration")["data"].clone();
        let page = &app.deploy(&format!("upgrade app {chart} --set image.tag=1.4.1"))[0];
        assert_ne!(app.get("secret migration")["data"], sound);

        app.follow(page);
        assert_eq!(app.get("secret migration")["data"], sound);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn it_says_that_it_scales_down_and_a_paused_rollout_is_no_repair() {
    with_each_helm(|app| {
        app.helm.run(INSTALL);
        app.helm.run(HOTFIX);
        app.kubectl("scale deployment app --replicas=12");
        app.kubectl("rollout pause deployment app");
        assert_says(&app.fix("--yes").exits(1), &["down from 12 to 6", "is paused"]);

        app.kubectl("rollout resume deployment app");
        app.kubectl("autoscale deployment app --max=20");
        app.kubectl("scale deployment app --replicas=15");
        app.fix("--yes").success();
        assert_eq!(app.get("deployment app")["spec"]["replicas"], 15);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn it_names_the_pods_that_a_restored_secret_does_not_reach() {
    with_each_helm(|app| {
        app.helm.run(INSTALL);
        app.helm.run("upgrade app chart-1.0.0 --reuse-values --set database.password=");
        assert_says(&app.fix("--yes").exits(0), &["kubectl rollout restart deployment/app"]);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn it_deletes_nothing_that_another_release_has_taken_over() {
    with_each_helm(|app| {
        let app = app.with_extras();
        app.helm.run(format!("install app extras {PROD}"));
        app.helm.run("upgrade app extras --set debug=true");
        app.kubectl("annotate configmap debug --overwrite meta.helm.sh/release-name=other");
        assert_says(&app.fix("--yes").exits(2), &["ConfigMap/debug, which is no longer"]);
        assert_eq!(json!(app.descriptions_after(2)), json!([]));
    });
}

#[test]
#[ignore = "needs tests/run"]
fn values_that_the_target_lacked_are_not_recovered() {
    with_each_helm(|app| {
        app.helm.run(INSTALL);
        app.helm.run("upgrade app chart-1.0.0 --reuse-values --set database.password=");
        app.helm.run(HOTFIX);
        let chart = app.cluster.path("chart-1.0.0");
        app.fix(&format!("--yes --to 2 --keep-upgrade --chart {}", chart.display())).success();
        let values = app.helm.try_run("get values app --all -o json").json();
        assert_eq!(
            (&values["replicaCount"], &values["database"]["password"]),
            (&json!(6), &json!(""))
        );
    });
}
