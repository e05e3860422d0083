//! Nothing is lost and nothing leaks, as far as that can be shown with no cluster.

mod backup;
mod database;
mod format;
mod intent;
mod masking;
mod odd_records;
mod restore;

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::support::{Daemon, Logbook};

/// Starts `serve` on a cluster that never answers, so that it holds the database and serves only
/// what is on record.
fn serve_what_is_on_record(logbook: &Logbook) -> (Daemon, TcpListener) {
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let kubeconfig = json!({
        "current-context": "mute",
        "contexts": [{"name": "mute", "context": {"cluster": "mute"}}],
        "clusters": [{"name": "mute", "cluster": {"server": format!("http://{}", mute.local_addr().unwrap())}}],
    });
    logbook.write("kubeconfig", kubeconfig.to_string());
    let mut daemon = logbook.start("serve --kubeconfig kubeconfig");
    let livez = format!("http://{}/livez", daemon.metrics_address);
    daemon.wait_until("the daemon answers", || crate::support::get(&livez).is_ok());
    (daemon, mute)
}

fn permissions(file: &Path) -> u32 {
    file.metadata().unwrap().permissions().mode() & 0o777
}

fn holds(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}
mod verify;
