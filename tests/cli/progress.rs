//! A first sync that takes long says how far it has come.

use std::net::TcpListener;

use serde_json::json;

use crate::support::{Logbook, Server, eventually};

#[test]
fn a_slow_scan_and_a_slow_daemon_log_their_progress() {
    // It accepts connections, and never answers.
    let cluster = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", cluster.local_addr().unwrap());
    let kubeconfig = json!({
        "clusters": [{"name": "slow", "cluster": {"server": url}}],
        "contexts": [{"name": "slow", "context": {"cluster": "slow"}}],
        "current-context": "slow",
    });
    let logbook = Logbook::new().env("KUBECONFIG", "kubeconfig");
    logbook.write("kubeconfig", kubeconfig.to_string());

    let daemon = logbook.start("serve");
    let scan =
        Server::start(&mut logbook.command("scan --db own/scan.db"), &logbook.path("scan.log"));
    for (process, line) in [
        (&*daemon, "the first sync is under way: 0 records read, 0 reviews done"),
        (&scan, "Scanning: 0 records read, 0 reviews done."),
    ] {
        eventually(line, || process.log().contains(line).then_some(()));
    }
}
