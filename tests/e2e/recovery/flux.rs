//! A release that Flux writes. No controller runs here, so the test leaves Flux's marks itself.

use serde_json::{Value, json};

use super::app::{App, step};
use super::source::Source;
use crate::support::{Cluster, HelmVersion, eventually};

const OBJECT: &str = "helmreleases.helm.toolkit.fluxcd.io";

fn define_helm_releases(cluster: &Cluster) {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    cluster.create(&[json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": OBJECT},
        "spec": {
            "group": "helm.toolkit.fluxcd.io",
            "scope": "Namespaced",
            "names": {"plural": "helmreleases", "kind": "HelmRelease"},
            "versions": [{"name": "v2", "served": true, "storage": true, "schema": schema}],
        },
    })]);
    eventually("HelmReleases are served", || {
        cluster.kubectl(["get", OBJECT]).code.filter(|&c| c == 0)
    });
}

/// Creates a HelmRelease whose name and namespace are not the release's, and a chart that is
/// labelled with them.
fn create_helm_release(cluster: &Cluster, name: &str) {
    cluster.namespace("flux-system");
    cluster.create(&[json!({
        "apiVersion": "helm.toolkit.fluxcd.io/v2",
        "kind": "HelmRelease",
        "metadata": {"name": name, "namespace": "flux-system"},
        "spec": {"releaseName": "app"},
    })]);
    let labels = format!(
        "\nmetadata:\n  labels:\n    helm.toolkit.fluxcd.io/name: {name}\n    helm.toolkit.fluxcd.io/namespace: flux-system\n"
    );
    cluster.copy_chart("labelled", |text| text.replace("\nmetadata:\n", &labels));
}

/// Writes a revision's Secret anew, under Flux's field manager.
fn rewrite_as_flux(app: &App, revision: u32) {
    let name = format!("secret sh.helm.release.v1.app.v{revision} -n {}", app.helm.namespace);
    let mut secret = app.cluster.kubectl(format!("get {name} -o json")).json();
    secret["metadata"]["resourceVersion"] = Value::Null;
    app.cluster.kubectl(format!("delete {name}")).success();
    app.cluster
        .kubectl_with_input("create --field-manager=helm-controller -f -", secret.to_string())
        .success();
}

#[test]
#[ignore = "needs tests/run"]
fn the_advice_suspends_the_helm_release_and_a_step_resumes_it() {
    let cluster = Cluster::start();
    Source::first().check_out(&cluster);
    define_helm_releases(&cluster);
    for version in HelmVersion::BOTH {
        let app = App::new(&cluster, version, &version.to_string());
        let name = format!("{version}-app");
        create_helm_release(&cluster, &name);
        let spec = || {
            cluster.kubectl(format!("get {OBJECT} {name} -n flux-system -o json")).json()["spec"]
                .clone()
        };
        app.deploy("install app labelled -f common.yaml -f prod.yaml");
        let sound = app.live();
        app.helm.run("upgrade app labelled --set image.tag=1.4.1");
        rewrite_as_flux(&app, 2);
        let page = &app.pages()[0];
        step(page, &["Git", "valuesFrom"]);

        app.follow(page);
        assert_eq!(spec(), json!({"releaseName": "app", "suspend": true}), "{version}");
        assert_eq!(app.live(), sound, "{version}");
        app.assert_no_page();

        app.paste(step(page, &["kubectl patch", "false"])).success();
        assert_eq!(spec()["suspend"], false, "{version}");
    }
}
