//! The chart as a cluster's publisher, and as the fleet's server.

use serde_json::json;

use super::pod::Pod;
use super::{NAMESPACE, admit, chart, cluster};
use crate::support::{HelmVersion, Postgres, column, eventually_eq, get};

#[test]
#[ignore = "needs tests/run"]
fn one_installation_publishes_and_another_serves_with_no_volume_and_no_rights() {
    let (cluster, postgres) = (cluster(), Postgres::empty());
    let url = postgres.url().replace(&format!(":{}", Postgres::PASSWORD), "");
    let install = |namespace: &str, values: &str| {
        let helm = cluster.helm(HelmVersion::V4, namespace).validating();
        let secret =
            format!("--from-literal=url={url} --from-literal=password={}", Postgres::PASSWORD);
        cluster.kubectl(format!("create secret generic archive -n {namespace} {secret}")).success();
        helm.run(format!(
            "install helm-logbook {} --set archive.existingSecret=archive,{values}",
            chart()
        ));
        Pod::of_deployment_in(&cluster, namespace)
    };
    let publisher = install(NAMESPACE, "clusterName=prod-eu");
    let daemon = publisher.start();
    eventually_eq(Some(1.0), || daemon.metrics().find("archive_up", &[]));

    let grant =
        "policy.access[0].users={dev},policy.access[0].namespace=shop,policy.access[0].verbs={get}";
    let pod = install("fleet", &format!("archive.serve=true,{grant}"));
    admit(&cluster, &pod.manifest()).success();
    let server = pod.start();
    let clusters = || {
        column(&get(&server.url("/api/v1/findings?severity=critical")).unwrap().json(), "cluster")
    };
    eventually_eq(json!(["prod-eu", "prod-eu"]), clusters);

    assert_eq!(cluster.kubectl("get pvc -n fleet -o name").success(), "");
    assert_eq!(cluster.kubectl("get deploy -n fleet -o jsonpath={..replicas}").success(), "2");
    let may = "auth can-i list secrets -A --as system:serviceaccount:fleet:helm-logbook";
    assert_eq!(cluster.kubectl(may).stdout.trim(), "no");
}
