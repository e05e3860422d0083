//! A running `helm-logbook serve` or `demo`.

use std::net::SocketAddr;
use std::ops::{Deref, DerefMut};
use std::process::Command;

use tempfile::TempDir;

use super::{Metrics, Server, free_address, get};

/// A [`Server`], so it has `log`, `terminate` and `kill`, and is killed when dropped.
pub struct Daemon {
    server: Server,
    /// Of the web pages and the API.
    pub address: SocketAddr,
    pub metrics_address: SocketAddr,
    _log_folder: TempDir,
}

impl Daemon {
    /// Starts `command` on free ports.
    pub fn start(command: &mut Command) -> Self {
        let (address, metrics_address, folder) =
            (free_address(), free_address(), TempDir::new().unwrap());
        command
            .arg(format!("--listen={address}"))
            .arg(format!("--metrics-listen={metrics_address}"));
        let server = Server::start(command, &folder.path().join("helm-logbook.log"));
        Self { server, address, metrics_address, _log_folder: folder }
    }

    /// Waits until the first sync is stored and judged.
    #[track_caller]
    pub fn ready(mut self) -> Self {
        let url = format!("http://{}/readyz", self.metrics_address);
        self.wait_until("the daemon is ready", || get(&url).is_ok_and(|reply| reply.status == 200));
        self
    }

    /// The URL of a web page or of the API; `""` gives the one for `--server`.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// The status of `/livez` or `/readyz`, if the daemon answers.
    pub fn probe(&self, path: &str) -> Option<u16> {
        get(&format!("http://{}{path}", self.metrics_address)).ok().map(|reply| reply.status)
    }

    #[track_caller]
    pub fn metrics(&self) -> Metrics {
        let reply = get(&format!("http://{}/metrics", self.metrics_address)).unwrap();
        assert_eq!(reply.status, 200, "{}", reply.body);
        Metrics { text: reply.body }
    }
}

impl Deref for Daemon {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl DerefMut for Daemon {
    fn deref_mut(&mut self) -> &mut Server {
        &mut self.server
    }
}
