//! etcd is restored from a snapshot, so that the cluster's resource versions go back.

use jiff::Timestamp;
use rstest::rstest;
use serde_json::json;

use super::proxy::Proxy;
use super::{await_gap_at, await_history};
use crate::support::{
    Cluster, Daemon, Logbook, Release, Snapshot, eventually, eventually_eq, hotfix, production,
};

/// Raises the resource version, by writes that are none of Helm's.
fn write_other_secrets(cluster: &Cluster, count: usize) {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"generateName": "s-"}});
    cluster.create(&vec![secret; count]);
}

/// A cluster with the release `app`, and a snapshot of it. The release `undone` comes some hundred
/// writes later.
fn cluster_ahead_of_its_snapshot() -> (Cluster, Release, Snapshot) {
    let cluster = Cluster::empty();
    let mut app = Release::new("shop", "app");
    cluster.namespace("shop");
    cluster.create(&[app.deploy(production()).secret()]);
    let snapshot = cluster.snapshot();
    write_other_secrets(&cluster, 200);
    cluster.create(&[Release::new("shop", "undone").deploy(production()).secret()]);
    (cluster, app, snapshot)
}

/// The accident pages, what the restore undid is gone, and `coverage` admits to a gap.
fn await_catching_up(logbook: &Logbook, daemon: &Daemon, restored_at: Timestamp) {
    await_history(logbook, "undone", &["1 uninstalled deleted"]);
    eventually_eq(Some(8.0), || daemon.metrics().find("values_lost", &[("release", "app")]));
    await_gap_at(logbook, restored_at);
}

#[test]
#[ignore = "needs tests/run"]
fn a_loss_after_a_restore_pages() {
    let (mut cluster, mut app, snapshot) = cluster_ahead_of_its_snapshot();
    let logbook = Logbook::on(&cluster);
    let daemon = logbook.serve("");

    cluster.stop_api_server();
    let restored_at = Timestamp::now();
    cluster.restore(&snapshot);
    cluster.start_api_server();
    cluster.create(&[app.deploy(hotfix()).secret()]);
    await_catching_up(&logbook, &daemon, restored_at);
}

#[rstest]
#[case::while_the_counter_is_behind(0)]
#[case::once_the_counter_has_passed_the_old_version(400)]
#[ignore = "needs tests/run"]
fn a_restore_is_noticed_although_no_connection_broke(#[case] later_writes: usize) {
    let (cluster, mut app, snapshot) = cluster_ahead_of_its_snapshot();
    let restored = Cluster::from_snapshot(&snapshot);
    restored.create(&[app.deploy(hotfix()).secret()]);
    if later_writes > 0 {
        write_other_secrets(&restored, later_writes);
    }
    assert_eq!(restored.resource_version() > cluster.resource_version(), later_writes > 0);

    let proxy = Proxy::start(&cluster);
    let logbook = proxy.logbook();
    let daemon = logbook.serve("");
    let is_watch = |line: &String| line.contains("/secrets?") && line.contains("watch=true");
    eventually("the daemon watches", || proxy.requests().into_iter().find(is_watch));
    proxy.lead_to(&restored);

    await_catching_up(&logbook, &daemon, Timestamp::now());
    let log = daemon.log();
    let failures: Vec<_> = log.lines().filter(|line| line.contains("follow Secrets")).collect();
    assert!(matches!(failures[..], [only] if only.contains("etcd is restored")), "{log}");
}
