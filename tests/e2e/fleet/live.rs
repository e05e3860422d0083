//! Two live clusters, each with its daemon, and one archive.

use std::fs;

use serde_json::json;

use super::{asker, assert_same, contents};
use crate::support::{
    Cluster, Daemon, HelmVersion, Logbook, Postgres, column, eventually, eventually_eq,
};

fn pages(daemon: &Daemon) -> bool {
    daemon.metrics().find("findings_open", &[("severity", "critical")]).unwrap_or(0.0) > 0.0
}

#[test]
#[ignore = "needs tests/run"]
fn two_clusters_share_one_page_and_a_lost_volume_comes_back() {
    let (mut postgres, clusters) =
        (Postgres::empty(), [(); 2].map(|()| Cluster::empty().with_chart()));
    let url = postgres.url();
    let flags = |name: &str| format!("--cluster {name} --archive {url}");
    let [eu, us] = clusters.each_ref().map(Logbook::on);
    let (mut eu_daemon, _us_daemon) = (eu.serve(flags("prod-eu")), us.serve(flags("prod-us")));
    let helms = clusters.each_ref().map(|it| it.helm(HelmVersion::V4, "shop"));
    helms.iter().for_each(|helm| _ = helm.run("install app chart -f prod.yaml"));
    eventually("the archive is set up", || {
        (eu_daemon.metrics().find("archive_up", &[]) == Some(1.0)).then_some(())
    });
    let archive = asker(&postgres);
    let server = archive.serve("");
    eventually_eq(json!(["deployed", "deployed"]), || column(&archive.json("releases"), "status"));
    let freshness = || server.page("/").texts(r#"<span class="pill[^>]*>(fresh|behind)<"#);
    eventually_eq(vec!["fresh".to_owned(); 2], freshness);
    server.page("/").says("prod-eu / shop").says("prod-us / shop");

    // Paging needs no archive.
    postgres.crash();
    helms[0].run("upgrade app chart --set image.tag=1.4.1");
    eventually_eq(true, || {
        pages(&eu_daemon) && eu_daemon.metrics().sum("archive_lag_seconds", &[]) > 1.0
    });
    assert_eq!((eu_daemon.probe("/readyz"), server.probe("/readyz")), (Some(200), Some(503)));
    postgres.start_again(&[]);
    eventually_eq(0.0, || eu_daemon.metrics().sum("archive_lag_seconds", &[]));
    assert!(!eu_daemon.log().contains(Postgres::PASSWORD));

    let finding =
        archive.json("findings --severity critical")[0]["id"].as_str().unwrap().to_owned();
    archive.run(["ack", &finding, "--reason", "meant", "--server", &server.url("")]).success();
    eventually_eq(false, || pages(&eu_daemon));

    // A twin of the daemon, from a copy of its volume.
    let twin = Logbook::on(&clusters[0]);
    eu.run(["backup", twin.db().to_str().unwrap()]).success();
    fs::copy(eu.path("logbook.key"), twin.path("logbook.key")).unwrap();
    let twin = twin.serve(flags("prod-eu"));
    eventually_eq(true, || twin.log().contains("another daemon is publishing"));
    drop(twin);

    eventually_eq(0.0, || eu_daemon.metrics().sum("archive_lag_seconds", &[]));
    eu_daemon.terminate();
    let views = ["revisions", "events", "findings", "value_changes"];
    let before = contents(&eu, &views);
    fs::remove_file(eu.db()).unwrap();
    let empty = eu.serve(flags("prod-eu"));
    eventually_eq(true, || empty.log().contains("helm-logbook restore"));
    drop(empty);
    for name in ["logbook.db", "logbook.db-wal", "logbook.db-shm"] {
        _ = fs::remove_file(eu.path(name));
    }
    eu.run(format!("restore {}", flags("prod-eu"))).success();
    assert_same(&before, &contents(&eu, &views));

    // What happened while it was away is noticed.
    clusters[0].kubectl("delete secret -n shop sh.helm.release.v1.app.v1").success();
    helms[0].run("upgrade app chart -f prod.yaml");
    let _daemon = eu.serve(flags("prod-eu"));
    let in_cluster = || column(&archive.json("history app --cluster prod-eu"), "in_cluster");
    eventually_eq(json!([false, true, true]), in_cluster);
}
