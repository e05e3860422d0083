//! Releases that a controller writes. None runs here, so the tests leave its marks themselves.

use serde_json::{Value, json};

use super::{PROD, assert_says};
use crate::recovery::app::{App, HOTFIX, INSTALL, step, text, with_each_helm};
use crate::recovery::charts::Chart;
use crate::support::{Cluster, HelmVersion, Outcome, decode, encode, eventually};

/// Creates a controller's object, and its definition if need be.
fn create(app: &App, group: &str, kind: &str, metadata: &Value) {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"plural": plural, "kind": kind},
            "versions": [{"name": "v2", "served": true, "storage": true, "schema": schema}],
        },
    });
    let object = json!({"apiVersion": format!("{group}/v2"), "kind": kind, "metadata": metadata});
    for object in [definition, object] {
        eventually("the object is accepted", || {
            let applied = app.cluster.kubectl_with_input("apply -f -", object.to_string());
            applied.code.filter(|&code| code == 0)
        });
    }
}

/// Writes a revision's Secret anew, under a controller's field manager.
fn rewrite_as(app: &App, manager: &str, revision: u32) {
    let name = format!("secret sh.helm.release.v1.app.v{revision}");
    let mut secret = app.get(&name);
    secret["metadata"]["resourceVersion"] = Value::Null;
    app.kubectl(&format!("delete {name}"));
    let create = format!("create --field-manager={manager} -f -");
    app.cluster.kubectl_with_input(create, secret.to_string()).success();
}

fn resume(app: &App, fixed: &Outcome) {
    let command = fixed.stdout.lines().find(|line| line.contains("kubectl patch"));
    app.paste(command.expect("a command that resumes")).success();
}

#[test]
#[ignore = "needs tests/run"]
fn flux_is_suspended_and_what_it_applied_server_side_is_undone() {
    with_each_helm(|app| {
        let (app, group) = (app.with_extras(), "helm.toolkit.fluxcd.io");
        create(
            &app,
            group,
            "HelmRelease",
            &json!({"name": "app", "namespace": app.helm.namespace}),
        );
        app.deploy(&format!("install app extras {PROD}"));
        let sound = app.live();
        app.helm.run("upgrade app extras --set debug=true");
        rewrite_as(&app, "helm-controller", 2);
        let apply = format!(
            "apply --server-side --force-conflicts --field-manager=helm-controller -n {} -f -",
            app.helm.namespace
        );
        app.cluster.kubectl_with_input(apply, app.helm.run("get manifest app")).success();
        let page = &app.pages()[0];
        step(page, &["Git", "valuesFrom"]);

        let fixed = app.paste(text(&page["advice"])).exits(0);
        assert_eq!(app.get("helmrelease app")["spec"]["suspend"], true);
        assert_eq!(app.live(), sound);
        app.assert_no_page();

        resume(&app, &fixed);
        assert_eq!(app.get("helmrelease app")["spec"]["suspend"], false);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn k3s_is_suspended_and_resumed() {
    with_each_helm(|app| {
        let chart = json!({"name": "app", "namespace": "kube-system"});
        create(&app, "helm.cattle.io", "HelmChart", &chart);
        let unmanaged = || {
            let chart = app.cluster.kubectl("get helmchart app -n kube-system -o json").json();
            chart["metadata"]["annotations"]["helmcharts.helm.cattle.io/unmanaged"].clone()
        };
        app.deploy(INSTALL);
        let page = &app.deploy(&format!("{HOTFIX} -l helmcharts.helm.cattle.io/configHash=a"))[0];

        let fixed = app.paste(text(&page["advice"])).exits(0);
        assert_eq!(unmanaged(), "true");
        resume(&app, &fixed);
        assert_eq!(unmanaged(), Value::Null);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_release_that_terraform_replaced_gets_its_values_back() {
    with_each_helm(|mut app| {
        app.deploy(INSTALL);
        let sound = app.live();
        app.deploy("uninstall app");
        app.helm.run("install app chart-1.0.0 --set image.tag=1.4.0");
        rewrite_as(&app, "terraform-provider-helm_v3.0.2_x5", 1);
        let page = &app.pages()[0];

        app.name_chart(Chart::First);
        let fixed = app.paste(text(&page["advice"])).exits(0);
        assert_says(&fixed, &["terraform apply", "helm_release"]);
        assert_eq!(app.live(), sound);
        app.paste(text(&page["advice"])).success();
        assert_eq!(app.descriptions_after(1), ["Recovered the values of revision 1"]);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_release_whose_times_nelm_has_reset_is_known_again() {
    let cluster = Cluster::empty().with_chart();
    let app = App::new(&cluster, HelmVersion::V3, "shop");
    let reset = |revision: u32| {
        let mut secret = app.get(&format!("secret sh.helm.release.v1.app.v{revision}"));
        let (mut record, now) = (decode(&secret), json!(jiff::Timestamp::now()));
        (record["info"]["first_deployed"], record["info"]["last_deployed"]) = (now.clone(), now);
        secret["data"]["release"] = encode(record.to_string()).into();
        cluster
            .kubectl_with_input("replace --field-manager=nelm -f -", secret.to_string())
            .success();
    };
    app.helm.run("install app chart -f prod.yaml");
    app.helm.run("upgrade app chart --set image.tag=1.4.1");
    (1..=2).for_each(|revision| rewrite_as(&app, "nelm", revision));
    assert_eq!(app.pages().len(), 1);
    (1..=2).for_each(reset);

    let refused = app.fix(&format!("--yes {}", app.db())).exits(2);
    assert_says(&refused, &["werf or nelm applies this release"]);
    let dry_run = app.helm.run("upgrade app chart -f prod.yaml --dry-run=server -o json");
    let checked = app.logbook.run_with_input("check --repairs", dry_run).exits(0);
    assert_says(&checked, &["would repair the loss of revision 2"]);
}

#[test]
#[ignore = "needs tests/run"]
fn what_flux_has_rolled_back_is_not_rolled_back_again() {
    let cluster = Cluster::empty().with_chart();
    let app = App::new(&cluster, HelmVersion::V4, "shop");
    for command in [
        "install app chart -f prod.yaml",
        "upgrade app chart --set image.tag=1.4.1",
        "rollback app 1",
    ] {
        app.helm.run(command);
    }
    (1..=3).for_each(|revision| rewrite_as(&app, "helm-controller", revision));
    assert_eq!(app.pages().len(), 1);

    let fixed = app.fix(&format!("--yes {}", app.db())).exits(0);
    assert_says(&fixed, &["The cause is in Git", "The live objects match revision 3"]);
    assert!(app.descriptions_after(3).is_empty());
}
