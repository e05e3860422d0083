//! A real etcd on loopback, and its snapshots.

use std::net::SocketAddr;
use std::process::Command;

use tempfile::TempDir;

use super::{Server, free_address, program, run};

const SNAPSHOT_FILE: &str = "snapshot.db";

/// Dropping it stops the server and removes its files.
pub(super) struct Etcd {
    // Fields are dropped in this order.
    _server: Server,
    _folder: TempDir,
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
        Self { _server: server, _folder: folder, address }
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

    fn client(&self) -> Command {
        let mut command = program("etcdctl");
        command.arg(format!("--endpoints=http://{}", self.address));
        command
    }
}
