//! Claims that an accident took out of the release. No controller runs here, so a deleted claim
//! stays terminating until the test takes its finalizer away, as the end of its pod would.

use serde_json::json;

use super::{PROD, assert_says};
use crate::recovery::app::{App, step, text, with_each_helm};

const ACCIDENT: &str = "upgrade app extras --set image.tag=1.4.1";

fn install<'a>(app: App<'a>, policy: &str) -> App<'a> {
    let app = app.with_extras();
    app.helm.run(format!("install app extras {PROD} --set claim.policy={policy}"));
    app
}

fn end_pod(app: &App) {
    app.kubectl(r#"patch pvc data --type=merge -p {"metadata":{"finalizers":null}}"#);
}

#[test]
#[ignore = "needs tests/run"]
fn a_kept_claim_is_not_called_gone_and_is_taken_back() {
    with_each_helm(|app| {
        let app = install(app, "keep");
        let (sound, claim) = (app.live(), app.get("pvc data"));
        let page = &app.deploy("upgrade app extras --set debug=true")[0];
        let effects = page["effects"].to_string();
        assert!(effects.contains("Claim/data is kept") && !effects.contains("gone"), "{effects}");
        assert_eq!(page["deleted_claims"], json!([]));

        app.follow(page);
        assert_eq!(app.live(), sound);
        assert_eq!(app.get("pvc data")["metadata"]["uid"], claim["metadata"]["uid"]);
        app.assert_no_page();
    });
}

/// Binds the claim to a volume that would be deleted with it.
fn bind_volume(app: &App) {
    let name = &app.helm.namespace;
    let uid = &app.get("pvc data")["metadata"]["uid"];
    app.cluster.create(&[json!({
        "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
        "spec": {
            "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"},
            "hostPath": {"path": "/data"}, "persistentVolumeReclaimPolicy": "Delete",
            "claimRef": {"namespace": name, "name": "data", "uid": uid},
        },
    })]);
    app.kubectl(&format!(r#"patch pvc data -p {{"spec":{{"volumeName":"{name}"}}}}"#));
}

#[test]
#[ignore = "needs tests/run"]
fn a_volume_is_saved_after_upgrades_have_ended_the_page() {
    with_each_helm(|app| {
        let app = install(app, "none");
        bind_volume(&app);
        app.deploy(ACCIDENT);
        for tag in ["1.5.0", "1.6.0"] {
            app.deploy(&format!(
                "upgrade app extras {PROD} --set claim.policy=none,image.tag={tag}"
            ));
        }
        app.assert_no_page();

        assert_says(&app.fix("--yes").exits(1), &["is Terminating", "Do not restart"]);
        let volume = app.get(&format!("pv {}", app.helm.namespace));
        assert_eq!(volume["spec"]["persistentVolumeReclaimPolicy"], "Retain");
        end_pod(&app);
        assert!(!app.fix("--yes").exits(0).stdout.contains("empty"));
    });
}

#[test]
#[ignore = "needs tests/run"]
fn the_volume_of_a_terminating_claim_is_retained_and_then_reserved_for_the_new_one() {
    with_each_helm(|app| {
        let app = install(app, "none");
        let name = &app.helm.namespace;
        let uid = &app.get("pvc data")["metadata"]["uid"];
        bind_volume(&app);
        let sound = app.live();
        let volume = || app.get(&format!("pv {name}"))["spec"].clone();
        let page = &app.deploy(ACCIDENT)[0];
        assert_eq!(step(page, &["Do not restart", "data", "Retain"]), page["steps"][0]);

        let first = app.paste(text(&page["advice"])).exits(1);
        assert_says(&first, &["is Terminating", "Do not restart"]);
        assert_eq!(volume()["persistentVolumeReclaimPolicy"], "Retain");
        assert_eq!(app.live(), sound);

        end_pod(&app);
        let second = app.paste(text(&page["advice"])).exits(0);
        assert!(!second.stdout.contains("empty"), "{second:?}");
        assert_eq!(volume()["claimRef"], json!({"namespace": name, "name": "data"}));
        assert_ne!(&app.get("pvc data")["metadata"]["uid"], uid);
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_claim_that_is_gone_comes_back_empty() {
    with_each_helm(|app| {
        let app = install(app, "none");
        let page = &app.deploy(ACCIDENT)[0];
        end_pod(&app);
        step(page, &["the new claim is empty"]);
        assert_says(&app.paste(text(&page["advice"])).exits(0), &["the new claim is empty"]);
        app.assert_no_page();
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_claim_that_came_since_the_target_is_not_deleted() {
    with_each_helm(|app| {
        let app = app.with_extras();
        app.helm.run(format!("install app extras {PROD}"));
        app.helm.run("upgrade app extras --set claim.policy=none");
        assert_says(&app.fix("--yes").exits(2), &["would delete PersistentVolumeClaim/data"]);

        app.kubectl("annotate pvc data --overwrite helm.sh/resource-policy=keep");
        assert_says(&app.fix("--yes").exits(0), &["is kept"]);
        assert_eq!(app.get("pvc data")["metadata"]["deletionTimestamp"], json!(null));
    });
}

#[test]
#[ignore = "needs tests/run"]
fn a_chart_that_deletes_a_claim_fails_the_check_pages_and_is_undone() {
    const CLAIM: &str = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, \
                         spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    with_each_helm(|app| {
        app.cluster.copy_chart("stateful", |text| text);
        app.cluster.write("stateful/templates/claim.yaml", CLAIM);
        app.helm.run(format!("install app stateful {PROD}"));
        let upgrade = format!("upgrade app chart-1.0.0 {PROD}");
        let dry_run = app.helm.run(format!("{upgrade} --dry-run=server -o json"));
        assert_says(&app.logbook.run_with_input("check", dry_run).exits(1), &["harm: data"]);

        let page = &app.deploy(&upgrade)[0];
        assert_eq!([&page["kind"], &page["harm"]], ["chart-effect", "data"]);
        let keep = format!("{} --yes --keep-upgrade --chart stateful", app.db());
        assert_says(&app.fix(&keep).exits(2), &["leave out --keep-upgrade"]);
        end_pod(&app);
        assert_says(&app.paste(text(&page["advice"])).exits(0), &["the new claim is empty"]);
        assert_eq!(app.get("pvc data")["metadata"]["deletionTimestamp"], json!(null));
        app.assert_no_page();
    });
}
