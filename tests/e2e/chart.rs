//! What `deploy/` installs: the chart, the plain manifests and the plugin.

mod fleet;
mod image;
mod pod;
mod teams;

use std::fs;
use std::path::Path;
use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

use self::pod::Pod;
use crate::support::{
    Args, Cluster, HelmVersion, Logbook, Outcome, Release, Shell, code_blocks, column, dump,
    eventually_eq, program, repository, rows, run,
};

const NAMESPACE: &str = "helm-logbook";

fn chart() -> String {
    repository("deploy/chart").display().to_string()
}

/// `helm template`, for a release `logbook` in `ops`.
fn template(version: HelmVersion, flags: impl Args) -> Outcome {
    run(program(&version.to_string())
        .args(["template", "logbook", &chart(), "-n", "ops"])
        .args(flags.words()))
}

/// The one object that a template renders with these `--set` values.
pub fn rendered(file: &str, values: &str) -> Value {
    let flags = format!("--show-only templates/{file}.yaml --set {values}");
    serde_saphyr::from_str(&template(HelmVersion::V4, flags).success()).unwrap()
}

/// A cluster with an accident in each of two namespaces, and one for the daemon that enforces
/// `restricted`.
fn cluster() -> Cluster {
    let cluster = Cluster::empty();
    for namespace in ["shop", "search"] {
        cluster.namespace(namespace);
        cluster.create(&Release::with_accident(namespace, "app").secrets());
    }
    cluster.namespace(NAMESPACE);
    cluster
        .kubectl(["label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted"])
        .success();
    cluster
}

fn admit(cluster: &Cluster, pod: &Value) -> Outcome {
    cluster.kubectl_with_input(
        ["create", "--dry-run=server", "-n", NAMESPACE, "-f", "-"],
        pod.to_string(),
    )
}

fn may(cluster: &Cluster, action: &str) -> bool {
    cluster
        .kubectl(format!("auth can-i {action} --as system:serviceaccount:{NAMESPACE}:helm-logbook"))
        .code
        == Some(0)
}

fn create_secret(cluster: &Cluster, name: &str, key: &str) {
    let content = format!("{:032x}", getrandom::u64().unwrap());
    cluster
        .kubectl(format!(
            "create secret generic {name} -n {NAMESPACE} --from-literal={key}={content}"
        ))
        .success();
}

/// The Prometheus Operator's kinds, with no schema.
fn define_operator_kinds(cluster: &Cluster) {
    let definition = |kind: &str| {
        let plural = format!("{}s", kind.to_lowercase());
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.monitoring.coreos.com")},
            "spec": {
                "group": "monitoring.coreos.com",
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
            },
        })
    };
    cluster.create(&["ServiceMonitor", "PrometheusRule"].map(definition));
    eventually_eq(Some(0), || cluster.kubectl("get servicemonitors,prometheusrules").code);
}

#[rstest]
#[ignore = "needs tests/run"]
fn the_default_installation_is_restricted_reads_only_and_keeps_its_history_through_a_reinstall(
    #[values(HelmVersion::V3, HelmVersion::V4)] version: HelmVersion,
) {
    let cluster = cluster();
    let helm = cluster.helm(version, NAMESPACE).validating();
    helm.run(["install", "helm-logbook", &chart()]);
    let pod = Pod::of_deployment_in(&cluster, NAMESPACE);

    admit(&cluster, &pod.manifest()).success();
    let mut as_root = pod.manifest();
    as_root["spec"]["securityContext"]["runAsUser"] = json!(0);
    assert!(admit(&cluster, &as_root).exits(1).stderr.contains("violates PodSecurity"));
    assert_eq!(pod.container()["securityContext"]["readOnlyRootFilesystem"], true);
    assert!(rows(&pod.container()["args"]).contains(&json!("--listen=127.0.0.1:9731")));
    assert!(may(&cluster, "watch secrets -A"));
    for action in ["create secrets", "delete secrets", "patch configmaps", "list pods"] {
        assert!(!may(&cluster, &format!("{action} -n {NAMESPACE}")), "{action}");
    }

    let mut daemon = pod.start();
    let findings = pod.exec("findings --state all -o json").json();
    let mut namespaces = rows(&column(&findings, "namespace")).to_vec();
    namespaces.sort_by_key(Value::to_string);
    assert_eq!(namespaces, ["search", "shop"], "the chart itself has no finding");
    assert!(daemon.terminate().success());

    // From here on, only the kept volume and the kept key can give shop's values.
    cluster.kubectl("delete secrets -n shop --all").success();
    helm.run(["upgrade", "helm-logbook", &chart(), "--set", "logFormat=text"]);
    helm.run("rollback helm-logbook 1");
    helm.run("uninstall helm-logbook");
    helm.run(["install", "helm-logbook", &chart()]);
    let pod = Pod::of_deployment_in(&cluster, NAMESPACE);
    let _daemon = pod.start();
    assert_eq!(
        pod.exec("values app -n shop --revision 1 --reveal -o json").json()["replicaCount"],
        6
    );

    // As Argo CD would, rendering with no cluster to look the key up in.
    let new_key =
        helm.run(["template", "helm-logbook", &chart(), "--show-only", "templates/key.yaml"]);
    assert!(
        cluster.kubectl_with_input("apply -f -", new_key).exits(1).stderr.contains("immutable")
    );
}

#[rstest]
#[ignore = "needs tests/run"]
fn with_every_option_it_reads_only_its_namespaces_and_finds_nothing_in_itself(
    #[values(HelmVersion::V3, HelmVersion::V4)] version: HelmVersion,
) {
    let cluster = cluster();
    define_operator_kinds(&cluster);
    create_secret(&cluster, "sealing", "key");
    create_secret(&cluster, "web", "bearer");
    let values = repository("tests/e2e/chart/every-option.yaml");
    cluster.helm(version, NAMESPACE).validating().run([
        "install",
        "helm-logbook",
        &chart(),
        "-f",
        values.to_str().unwrap(),
    ]);
    let pod = Pod::of_deployment_in(&cluster, NAMESPACE);

    admit(&cluster, &pod.manifest()).success();
    assert!(may(&cluster, "list secrets -n shop") && !may(&cluster, "list secrets -n search"));
    cluster.kubectl(["get", "secret", "helm-logbook-key", "-n", NAMESPACE]).exits(1);

    let daemon = pod.start();
    let metrics = daemon.metrics();
    assert_eq!(
        metrics.sum("release_info", &[("kube_cluster", "prod")]),
        2.0,
        "shop's app, and itself"
    );
    assert_eq!(metrics.sum("forbidden_scopes", &[]), 0.0);
    let findings = pod.exec("findings --state all -o json").json();
    assert_eq!(column(&findings, "namespace"), json!(["shop"]), "{findings:#}");
    assert_eq!(findings[0]["state"], "acknowledged", "by the policy");
}

#[test]
#[ignore = "needs tests/run"]
fn the_plain_manifests_run_without_helm() {
    let cluster = cluster();
    create_secret(&cluster, "helm-logbook-key", "logbook.key");
    let kubectl = |verb: &str, file: &str| {
        cluster.kubectl([verb, "-f", repository(file).to_str().unwrap()]).success()
    };
    kubectl("apply", "deploy/storage/claim.yaml");
    kubectl("apply", "deploy/manifests.yaml");
    let pod = Pod::of_deployment_in(&cluster, NAMESPACE);
    admit(&cluster, &pod.manifest()).success();
    assert_eq!(pod.start().metrics().sum("values_lost", &[("severity", "critical")]), 16.0);

    kubectl("delete", "deploy");
    let kept = "get -n helm-logbook pvc/helm-logbook secret/helm-logbook-key -o json";
    for object in rows(&cluster.kubectl(kept).exits(0).json()["items"]) {
        assert_eq!(object["metadata"]["deletionTimestamp"], Value::Null, "{}", object["kind"]);
    }
}

#[test]
#[ignore = "needs tests/run"]
fn the_generated_files_are_current() {
    let fresh = TempDir::new().unwrap();
    let helm = program("helm4");
    run(Command::new(repository("deploy/generate.sh"))
        .arg(fresh.path())
        .env("HELM", helm.get_program()))
    .success();
    for file in ["manifests.yaml", "storage/claim.yaml", "chart/files/dashboard.json"] {
        let read = |folder: &Path| fs::read_to_string(folder.join(file)).unwrap();
        assert!(
            read(fresh.path()) == read(&repository("deploy")),
            "deploy/{file} is stale: run deploy/generate.sh"
        );
    }
}

#[test]
fn the_chart_and_the_plugin_have_the_version_of_the_crate() {
    for (file, field) in [("chart/Chart.yaml", "appVersion"), ("plugin/plugin.yaml", "version")] {
        let manifest: Value =
            serde_saphyr::from_str(&fs::read_to_string(repository("deploy").join(file)).unwrap())
                .unwrap();
        assert_eq!(manifest[field], env!("CARGO_PKG_VERSION"), "{file}");
    }
}

#[rstest]
#[case::a_misspelled_key("--set persistance.size=1Gi", "persistance")]
#[case::a_misspelled_rule("--set policy.rules[0].ignor[0]=a", "ignor")]
#[case::an_unquoted_version("--set-json image.tag=1.10", "tag")]
#[case::a_tag_in_the_repository("--set image.repository=example.org/logbook:1", "repository")]
#[case::minutes_meant_as_months("--set retain=6m", "retain")]
#[case::an_unknown_alert(
    "--set prometheusRule.enabled=true,prometheusRule.disabled[0]=Lost",
    "no alert Lost"
)]
#[ignore = "needs tests/run"]
fn a_mistake_in_the_values_is_refused_by_name(#[case] flags: &str, #[case] name: &str) {
    for version in HelmVersion::BOTH {
        let error = template(version, flags).exits(1).stderr;
        assert!(error.contains(name), "{error}");
    }
}

#[test]
#[ignore = "needs tests/run"]
fn a_new_policy_makes_a_new_pod() {
    let annotations = |values| {
        rendered("deployment", values)["spec"]["template"]["metadata"]["annotations"].clone()
    };
    assert_ne!(
        annotations("policy.rules[0].ignore[0]=a"),
        annotations("policy.rules[0].ignore[0]=b")
    );
}

#[test]
#[ignore = "needs tests/run"]
fn alerts_can_be_left_out_labelled_and_linked_to_the_runbook() {
    let options = [
        "enabled=true",
        "disabled[0]=HelmUnreadKeys",
        "alertLabels.team=sre",
        "runbookUrl=https://example.org/a",
    ];
    let object = rendered(
        "prometheusrule",
        &options.map(|option| format!("prometheusRule.{option}")).join(","),
    );
    let rules: Vec<_> =
        rows(&object["spec"]["groups"]).iter().flat_map(|group| rows(&group["rules"])).collect();
    let alert = |name: &str| rules.iter().find(|rule| rule["alert"] == name);
    assert_eq!(alert("HelmUnreadKeys"), None);
    let page = alert("HelmValuesLost").unwrap();
    assert_eq!(page["labels"], json!({"severity": "critical", "team": "sre"}));
    assert_eq!(page["annotations"]["runbook_url"], "https://example.org/a#helmvalueslost");
    assert!(
        !object.to_string().contains("deploy/helm-logbook"),
        "every command names this release's Deployment"
    );
}

#[rstest]
#[ignore = "needs tests/run"]
fn the_plugin_passes_on_arguments_the_namespace_and_the_exit_status(
    #[values(HelmVersion::V3, HelmVersion::V4)] version: HelmVersion,
) {
    let logbook = Logbook::new();
    let secrets = ["shop", "search"]
        .map(|namespace| Release::with_accident(namespace, "app").secrets())
        .concat();
    logbook.write("dump.json", dump(&secrets));
    let binaries = Path::new(env!("CARGO_BIN_EXE_helm-logbook")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let helm = |args: Vec<String>| {
        let (mut helm, home) = (program(&version.to_string()), logbook.path(""));
        helm.env_clear().env("PATH", &path).env("HOME", &home).env("HELM_LOGBOOK_DB", logbook.db());
        run(helm.current_dir(home).args(args))
    };
    helm(["plugin", "install", repository("deploy/plugin").to_str().unwrap()].words()).success();
    helm("logbook scan -A --file dump.json".words()).exits(1);
    assert_eq!(
        column(&helm("logbook findings -n shop -o json".words()).json(), "namespace"),
        json!(["shop"])
    );
}

#[test]
#[ignore = "needs tests/run"]
fn the_archive_of_a_release_installs_as_a_plugin_with_its_own_binary() {
    let logbook = Logbook::of(&Release::with_accident("shop", "app").secrets());
    let archive = logbook.path("helm-logbook-linux-amd64.tar.gz");
    let mut package = Command::new(repository("deploy/package.sh"));
    run(package.arg(env!("CARGO_BIN_EXE_helm-logbook")).arg(&archive)).success();
    let recipes = code_blocks("docs/install.md", "sh");
    let recipe = recipes.iter().find(|recipe| recipe.contains("HELM_PLUGINS")).unwrap();

    for version in HelmVersion::BOTH {
        let mut shell = Shell::with_only_helm(version);
        shell.export("HELM_LOGBOOK_DB", logbook.db());
        shell.run(&format!("cp '{}' .", archive.display())).success();
        shell.run("command -v helm-logbook").exits(127);
        shell.run(&format!("set -e\n{recipe}")).success();
        let findings = shell.run("helm logbook findings -A -o json").json();
        assert_eq!(column(&findings, "release"), json!(["app"]));
    }
}
