//! The daemon follows what Helm does: in its metrics, its log and its history.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::HelmVersion::{self, V3, V4};
use crate::support::{Cluster, Daemon, Helm, Logbook, Release, User, column, eventually_eq, rows};

/// The gauges `values_lost` and `values_defaulted` after [`cause_accident`].
const ACCIDENT: [Option<f64>; 2] = [Some(8.0), Some(7.0)];

fn cause_accident(helm: &Helm) {
    helm.run("install app chart -f prod.yaml");
    helm.run("upgrade app chart --set image.tag=1.4.1");
}

fn losses(daemon: &Daemon, namespace: &str) -> [Option<f64>; 2] {
    let metrics = daemon.metrics();
    let labels = [("namespace", namespace), ("release", "app"), ("severity", "critical")];
    ["values_lost", "values_defaulted"].map(|name| metrics.find(name, &labels))
}

fn latest_revision(daemon: &Daemon, namespace: &str) -> Option<f64> {
    daemon.metrics().find("release_revision", &[("namespace", namespace)])
}

#[rstest]
#[ignore = "needs tests/run"]
fn a_hand_run_upgrade_raises_the_gauges_until_it_is_rolled_back(
    #[values(V3, V4)] version: HelmVersion,
) {
    let cluster = Cluster::empty().with_chart();
    let helm = cluster.helm(version, "shop");
    let logbook = Logbook::on(&cluster);
    let mut daemon = logbook.serve("");

    helm.run("install app chart -f prod.yaml");
    eventually_eq(Some(1.0), || latest_revision(&daemon, "shop"));
    assert_eq!(losses(&daemon, "shop"), [Some(0.0); 2]);

    helm.run("upgrade app chart --set image.tag=1.4.1");
    eventually_eq(ACCIDENT, || losses(&daemon, "shop"));

    assert_eq!(daemon.terminate().code(), Some(0), "SIGTERM is a clean stop");
    let daemon = logbook.serve("");
    assert_eq!(losses(&daemon, "shop"), ACCIDENT, "the first scrape after a restart is right");

    let findings = logbook.json("findings");
    let advice = findings[0]["advice"].as_str().unwrap();
    crate::support::Shell::new(&cluster, helm.version).run(advice).success();
    eventually_eq([Some(0.0); 2], || losses(&daemon, "shop"));
    eventually_eq(json!(["superseded", "superseded", "deployed"]), || {
        column(&logbook.json("history app"), "status")
    });
    assert_eq!(column(&logbook.json("findings --state resolved"), "resolved_revision"), json!([3]));

    helm.run("uninstall app");
    eventually_eq(json!([false, false, false]), || {
        column(&logbook.json("history app"), "in_cluster")
    });
    eventually_eq(false, || daemon.metrics().text.contains(r#"release="app""#));
}

#[test]
#[ignore = "needs tests/run"]
fn each_finding_is_logged_once_as_text_or_as_json() {
    let cluster = Cluster::empty().with_chart();
    let helm = cluster.helm(V4, "shop");
    let logbooks = [Logbook::on(&cluster), Logbook::on(&cluster)];
    let mut daemons = [logbooks[0].serve(""), logbooks[1].serve("--log-format json")];

    cause_accident(&helm);
    helm.run("upgrade app chart --set image.tag=1.4.2");
    for daemon in &mut daemons {
        eventually_eq(Some(3.0), || latest_revision(daemon, "shop"));
        daemon.terminate();
    }

    let findings = logbooks[0].json("findings");
    let [finding] = rows(&findings) else { panic!("not one finding: {findings}") };
    let id = finding["id"].as_str().unwrap();
    for log in daemons.each_ref().map(|daemon| daemon.log()) {
        let lines: Vec<_> = log.lines().filter(|line| line.contains(id)).collect();
        assert_eq!(lines.len(), 1, "{log}");
        for part in ["shop", "app", "values-lost", "critical", finding["summary"].as_str().unwrap()]
        {
            assert!(lines[0].contains(part), "no {part:?} in {}", lines[0]);
        }
    }
    for line in daemons[1].log().lines() {
        assert!(serde_json::from_str::<Value>(line).is_ok_and(|event| event.is_object()), "{line}");
    }
    let restarted = logbooks[0].serve("");
    assert!(
        !restarted.log().contains(id),
        "a restart announces nothing again: {}",
        restarted.log()
    );
}

#[test]
#[ignore = "needs tests/run"]
fn only_the_named_namespaces_are_recorded() {
    let cluster = Cluster::empty().with_chart();
    for namespace in ["before", "ignored"] {
        cluster.namespace(namespace);
        cluster.create(&Release::with_accident(namespace, "app").secrets());
    }
    let logbook = Logbook::on(&cluster);
    let daemon = logbook.serve("-n before -n later");
    assert_eq!(losses(&daemon, "before"), ACCIDENT, "ready means stored and judged");

    cluster.helm(V3, "ignored").run("install other chart");
    cause_accident(&cluster.helm(V3, "later"));
    eventually_eq(ACCIDENT, || losses(&daemon, "later"));
    assert_eq!(column(&logbook.json("releases"), "namespace"), json!(["before", "later"]));

    let scanner = Logbook::on(&cluster);
    scanner.run("scan -n later").exits(1);
    assert_eq!(column(&scanner.json("releases"), "namespace"), json!(["later"]));
}

#[test]
#[ignore = "needs tests/run"]
fn a_scan_of_the_cluster_finds_what_a_scan_of_kubectls_output_finds() {
    let cluster = Cluster::empty().with_chart();
    for version in HelmVersion::BOTH {
        cause_accident(&cluster.helm(version, &version.to_string()));
    }
    cluster.kubectl("create secret generic unrelated --from-literal=release=none").success();
    let direct = Logbook::on(&cluster).run("scan -o json").exits(1).json();
    assert_eq!(rows(&direct).len(), 2);

    for format in ["json", "yaml"] {
        let dump = cluster.kubectl(["get", "secrets", "-A", "-o", format]).success();
        let scan =
            format!("scan --file - --cluster {} -o json", direct[0]["cluster"].as_str().unwrap());
        let dumped = Logbook::on(&cluster).run_with_input(scan, dump).exits(1).json();
        for field in ["id", "summary", "keys", "advice"] {
            assert_eq!(column(&dumped, field), column(&direct, field), "{format}");
        }
    }
}

#[test]
#[ignore = "needs tests/run"]
fn a_scan_says_what_keeps_it_from_the_cluster() {
    let mut cluster = Cluster::empty();
    let guest = Logbook::new().env("KUBECONFIG", cluster.kubeconfig_of(User::Guest));
    let message = guest.run("scan").error().to_lowercase();
    assert!(["secrets", "list", "-n"].iter().all(|part| message.contains(part)), "{message}");

    let message = Logbook::on(&cluster).run("scan --context elsewhere").error();
    assert!(message.contains("elsewhere"), "{message}");

    cluster.stop_api_server();
    let message = Logbook::on(&cluster).run("scan").error();
    assert!(message.contains(&cluster.address.to_string()), "{message}");
}

#[rstest]
#[ignore = "needs tests/run"]
fn only_a_rewrite_by_hand_is_an_event(#[values(V3, V4)] version: HelmVersion) {
    let cluster = Cluster::empty().with_chart();
    let helm = cluster.helm(version, "shop");
    let logbook = Logbook::on(&cluster);
    let _daemon = logbook.serve("");
    helm.run("install app chart -f prod.yaml --set config.account=9007199254740993");
    helm.run("upgrade app chart --reuse-values --set config.profile=null,resources=null,a.b=null");
    helm.run("rollback app 1");

    let mut secret = cluster.kubectl("get secret -n shop sh.helm.release.v1.app.v3 -o json").json();
    let mut record = crate::support::decode(&secret);
    record["config"]["replicaCount"] = json!(1);
    secret["data"]["release"] = crate::support::encode(record.to_string()).into();
    cluster.kubectl_with_input("replace -f -", secret.to_string()).success();
    eventually_eq(json!([3]), || column(&logbook.json("events --kind rewrite"), "revision"));
}
