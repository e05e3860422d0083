//! The other tests prove little unless their fixtures behave as the real thing does.

use crate::support::{Cluster, HelmVersion, Release, User, hotfix, production, rows};

#[test]
#[ignore = "needs tests/run"]
fn helm_reads_generated_records_as_its_own() {
    let cluster = Cluster::empty().with_chart();
    cluster.namespace("shop");
    cluster.create(&Release::with_accident("shop", "generated").secrets());

    for version in HelmVersion::BOTH {
        let (generated, real) =
            (cluster.helm(version, "shop"), cluster.helm(version, &version.to_string()));
        real.run("install app chart -f prod.yaml");
        assert_eq!(generated.values("generated --revision 1"), real.values("app"));
        assert_eq!(generated.values("generated --revision 1"), production());
        assert_eq!(generated.values("generated"), hotfix());
        assert_eq!(
            rows(&generated.try_run("history generated -o json").json())[0]["status"],
            "superseded"
        );
    }
    assert_eq!(cluster.release_secrets().len(), 4);
}

#[test]
#[ignore = "needs tests/run"]
fn a_cluster_keeps_nothing_of_the_test_before() {
    for _ in 0..2 {
        let cluster = Cluster::empty();
        assert_eq!(cluster.kubectl("get secrets,deployments -A -o name").success(), "");
        cluster.kubectl("create namespace shop").success();
        cluster.create(&Release::with_accident("shop", "app").secrets());
    }
}

#[test]
#[ignore = "needs tests/run"]
fn the_api_server_knows_each_user_also_after_a_restart() {
    let mut cluster = Cluster::empty();
    cluster.kubectl("create serviceaccount robot").success();
    let robot = cluster.kubeconfig_of_service_account("default", "robot");
    cluster.stop_api_server();
    cluster.start_api_server();

    for (kubeconfig, name, allowed) in [
        (cluster.kubeconfig_of(User::Pipeline), "pipeline", "yes"),
        (cluster.kubeconfig_of(User::Guest), "guest", "no"),
        (robot, "system:serviceaccount:default:robot", "no"),
    ] {
        let ask = |question| {
            cluster.kubectl(format!("auth {question} --kubeconfig '{}'", kubeconfig.display()))
        };
        assert_eq!(ask("whoami -o json").json()["status"]["userInfo"]["username"], name);
        assert_eq!(ask("can-i list secrets").stdout.trim(), allowed);
    }
}
