//! A real etcd on loopback, and its snapshots.

use std::net::SocketAddr;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Server, free_address, program, run, send};

const SNAPSHOT_FILE: &str = "snapshot.db";
const MOST_STEPS_IN_TRANSACTION: usize = 128;

/// Dropping it stops the server and removes its files.
pub(super) struct Etcd {
    // Fields are dropped in this order.
    pub server: Server,
    pub folder: TempDir,
    pub address: SocketAddr,
}

pub struct Snapshot(TempDir);

impl Etcd {
    pub fn start() -> Self {
        Self::start_with(None)
    }

    /// The revision is not bumped, so it goes on counting from that of the snapshot.
    pub fn from_snapshot(snapshot: &Snapshot) -> Self {
        Self::start_with(Some(snapshot))
    }

    fn start_with(snapshot: Option<&Snapshot>) -> Self {
        let folder = TempDir::new().unwrap();
        let address = free_address();
        let peers = format!("http://{}", free_address());
        let member = [
            "--data-dir=etcd".into(),
            format!("--initial-advertise-peer-urls={peers}"),
            format!("--initial-cluster=default={peers}"),
        ];
        if let Some(Snapshot(saved)) = snapshot {
            let mut restore = program("etcdctl");
            restore.args(["snapshot", "restore"]).arg(saved.path().join(SNAPSHOT_FILE));
            run(restore.args(&member).current_dir(&folder)).success();
        }
        let mut command = program("etcd");
        command.current_dir(&folder).args(member).args([
            format!("--listen-client-urls=http://{address}"),
            format!("--advertise-client-urls=http://{address}"),
            format!("--listen-peer-urls={peers}"),
        ]);
        let server = Server::start(&mut command, &folder.path().join("etcd.log"));
        Self { server, folder, address }
    }

    pub fn snapshot(&self) -> Snapshot {
        let folder = TempDir::new().unwrap();
        run(self.client().args(["snapshot", "save", SNAPSHOT_FILE]).current_dir(&folder)).success();
        Snapshot(folder)
    }

    /// Drops the history before `revision`.
    pub fn compact(&self, revision: u64) {
        run(self.client().args(["compact", &revision.to_string()])).success();
    }

    pub fn revision(&self) -> u64 {
        let answer = self.call("range", json!({"key": BASE64_STANDARD.encode("/")}));
        answer["header"]["revision"].as_str().unwrap().parse().unwrap()
    }

    /// The keys of Kubernetes' objects that were created after `revision`.
    pub fn keys_created_after(&self, revision: u64) -> Vec<String> {
        // `0` comes right after `/`.
        let [first, end] = ["/registry/", "/registry0"].map(|key| BASE64_STANDARD.encode(key));
        let range = json!({"key": first, "range_end": end, "keys_only": true, "min_create_revision": revision + 1});
        let answer = self.call("range", range);
        let key = |entry: &Value| BASE64_STANDARD.decode(entry["key"].as_str().unwrap()).unwrap();
        let entries = answer["kvs"].as_array().into_iter().flatten();
        entries.map(|entry| String::from_utf8(key(entry)).unwrap()).collect()
    }

    pub fn delete(&self, keys: &[String]) {
        let delete = |key| json!({"request_delete_range": {"key": BASE64_STANDARD.encode(key)}});
        for keys in keys.chunks(MOST_STEPS_IN_TRANSACTION) {
            self.call("txn", json!({"success": Value::from_iter(keys.iter().map(delete))}));
        }
    }

    fn call(&self, method: &str, request: Value) -> Value {
        let url = format!("http://{}/v3/kv/{method}", self.address);
        let reply = send(|client| client.post(url).json(&request)).unwrap();
        assert_eq!(reply.status, 200, "{}", reply.body);
        reply.json()
    }

    fn client(&self) -> Command {
        let mut command = program("etcdctl");
        command.arg(format!("--endpoints=http://{}", self.address));
        command
    }
}
