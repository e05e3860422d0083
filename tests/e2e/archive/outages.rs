//! The cluster is out of reach for a while, or in part.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::proxy::{Mode, Proxy};
use super::{await_gap_at, await_history, history};
use crate::support::{
    Cluster, Daemon, Database, HelmVersion, Logbook, Release, User, column, eventually,
    eventually_eq, hotfix, joint_kubeconfig,
};

fn last_sync(daemon: &Daemon, cluster: &str) -> f64 {
    daemon.metrics().sum("last_sync_timestamp_seconds", &[("kube_cluster", cluster)])
}

fn errors(daemon: &Daemon, cluster: &str) -> f64 {
    daemon.metrics().sum("watch_errors_total", &[("kube_cluster", cluster)])
}

fn seconds(time: Timestamp) -> f64 {
    time.as_millisecond() as f64 / 1000.0
}

#[test]
#[ignore = "needs tests/run"]
fn after_a_restart_and_a_compaction_it_catches_up_and_says_what_it_missed() {
    let mut cluster = Cluster::empty().with_chart();
    let proxy = Proxy::start(&cluster);
    let helm = cluster.helm(HelmVersion::V4, "shop");
    helm.run("install app chart -f prod.yaml");
    helm.run("install gone chart");
    let logbook = proxy.logbook();
    let daemon = logbook.serve("");

    proxy.set(Mode::Refuse(503));
    eventually("both watches have failed", || (errors(&daemon, "test") >= 2.0).then_some(()));
    let during = Timestamp::now();
    for _ in 2..=4 {
        helm.run("upgrade app chart --history-max 2 --set image.tag=1.4.1");
    }
    helm.run("uninstall gone");
    cluster.forget_changes();
    assert!(last_sync(&daemon, "test") < seconds(during));
    proxy.set(Mode::Forward);

    await_history(&logbook, "app", &["1 superseded deleted", "3 superseded", "4 deployed"]);
    assert!(proxy.responses().contains(r#""code":410"#));
    assert_eq!(history(&logbook, "gone"), ["1 uninstalled deleted"]);
    eventually("the sync is recent", || {
        (last_sync(&daemon, "test") > seconds(during)).then_some(())
    });
    let metrics = daemon.metrics();
    assert_eq!(
        (metrics.sum("values_lost", &[]), metrics.samples("release_info", &[("release", "gone")])),
        (8.0, vec![])
    );
    await_gap_at(&logbook, during);
    let missing = "SELECT concat_ws(' ', release, first_revision, last_revision) FROM coverage WHERE kind = 'missing'";
    assert_eq!(Database::read(&logbook.db()).texts(missing), ["app 2 2"]);
}

#[test]
#[ignore = "needs tests/run"]
fn it_backs_off_from_429_and_403_and_outlasts_a_connection_that_goes_silent() {
    let cluster = Cluster::empty().with_chart();
    let (proxy, helm) = (Proxy::start(&cluster), cluster.helm(HelmVersion::V3, "refused"));
    // Each has a daemon of its own, so that its backing off starts from nothing.
    for (release, mode) in
        [("busy", Mode::Refuse(429)), ("forbidden", Mode::Refuse(403)), ("silent", Mode::Silent)]
    {
        helm.run(format!("install {release} chart"));
        helm.run(format!("upgrade {release} chart"));
        let logbook = proxy.logbook();
        let daemon = logbook.serve("-n refused");

        proxy.set(mode);
        let during = Timestamp::now();
        cluster
            .kubectl(format!("delete secret -n refused sh.helm.release.v1.{release}.v1"))
            .success();
        helm.run(format!("upgrade {release} chart"));
        if mode != Mode::Silent {
            let asked = eventually("it has asked thrice", || {
                Some(proxy.refusals()).filter(|asked| asked.len() >= 3)
            });
            // A busy machine can only make these longer.
            let least = Duration::from_millis(if release == "busy" { 2000 } else { 375 });
            assert!(
                asked[1] - asked[0] >= least
                    && asked[2] - asked[1] >= least.max(Duration::from_millis(750))
            );
            assert_eq!(daemon.metrics().sum("forbidden_scopes", &[]) > 0.0, release == "forbidden");
            assert!(last_sync(&daemon, "test") <= seconds(during));
        }
        assert_eq!(history(&logbook, release), ["1 superseded", "2 deployed"]);

        proxy.set(Mode::Forward);
        await_history(&logbook, release, &["1 superseded deleted", "2 superseded", "3 deployed"]);
        assert!(
            errors(&daemon, "test") > 0.0 && daemon.log().contains("cannot follow Secrets"),
            "{}",
            daemon.log()
        );
        await_gap_at(&logbook, during);
        assert_eq!(daemon.probe("/readyz"), Some(200));
    }
}

#[test]
#[ignore = "needs tests/run"]
fn what_it_may_not_read_is_a_warning_and_is_recorded_once_it_may() {
    let cluster = Cluster::empty().with_chart();
    let allow = |namespace: &str| {
        cluster
            .kubectl(format!(
                "create role reader -n {namespace} --verb list,watch --resource secrets"
            ))
            .success();
        cluster
            .kubectl(format!("create rolebinding reader -n {namespace} --role reader --user guest"))
            .success();
    };
    for namespace in ["allowed", "denied"] {
        cluster.namespace(namespace);
        cluster.create(&Release::with_accident(namespace, namespace).secrets());
    }
    let logbook = Logbook::new().env("KUBECONFIG", cluster.kubeconfig_of(User::Guest));
    assert!(logbook.run("scan -n allowed").error().contains("Grant list and watch"));

    allow("allowed");
    let scanned = eventually("the role applies", || {
        Some(logbook.run("scan -n allowed,denied")).filter(|scan| scan.code == Some(1))
    });
    assert!(scanned.stderr.contains("cannot list Secrets in namespace denied"), "{scanned:?}");
    let daemon = logbook.serve("-n allowed,denied");
    assert_eq!(daemon.metrics().sum("forbidden_scopes", &[]), 3.0);
    assert_eq!(column(&logbook.json("releases"), "release"), json!(["allowed"]));

    allow("denied");
    await_history(&logbook, "denied", &["1 superseded", "2 deployed"]);
    eventually_eq(2.0, || daemon.metrics().sum("forbidden_scopes", &[]));
    assert_eq!(
        daemon.log().matches("cannot follow ConfigMaps in namespace allowed").count(),
        1,
        "{}",
        daemon.log()
    );
}

#[test]
#[ignore = "needs tests/run"]
fn a_cluster_that_is_down_holds_back_no_other() {
    let (east, mut west) = (Cluster::empty().with_chart(), Cluster::empty());
    let logbook = Logbook::new().env("KUBECONFIG", "kubeconfig");
    let mut app = Release::new("fleet", "app");
    app.deploy(crate::support::production());
    for cluster in [&east, &west] {
        cluster.namespace("fleet");
        cluster.create(&app.secrets());
    }
    logbook.write("kubeconfig", joint_kubeconfig(&[("east", &east), ("west", &west)]));

    west.stop_api_server();
    let daemon = logbook.serve("-n fleet --context east --context west");
    east.create(&[app.deploy(hotfix()).secret()]);
    eventually_eq(Some(8.0), || daemon.metrics().find("values_lost", &[("kube_cluster", "east")]));
    assert!(last_sync(&daemon, "east") > 0.0 && errors(&daemon, "east") == 0.0);
    assert!(last_sync(&daemon, "west") == 0.0 && errors(&daemon, "west") > 0.0);

    west.start_api_server();
    await_history(&logbook, "app --cluster west", &["1 deployed"]);
    eventually("the west is in sync", || (last_sync(&daemon, "west") > 0.0).then_some(()));
    assert_eq!(column(&logbook.json("findings"), "cluster"), json!(["east"]));

    let errors_before = errors(&daemon, "west");
    west.stop_api_server();
    eventually("the west fails again", || (errors(&daemon, "west") > errors_before).then_some(()));
    east.create(&[app.rollback(1).secret()]);
    eventually_eq(0.0, || daemon.metrics().sum("values_lost", &[("kube_cluster", "east")]));
    assert_eq!(daemon.metrics().sum("release_revision", &[("kube_cluster", "west")]), 1.0);
    assert_eq!(daemon.probe("/readyz"), Some(200));
}
