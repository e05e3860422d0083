//! Servers that one test has finished with, kept running for the next.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

pub(super) struct Spares<T>(Mutex<Vec<(T, Janitor)>>);

impl<T> Spares<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn keep(&self, spare: T, janitor: Janitor) {
        self.0.lock().unwrap().push((spare, janitor));
    }

    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap().pop().map(|(spare, _janitor)| spare)
    }
}

/// Stops processes and removes their folders when the test binary ends, which drops no static.
/// Dropping it calls that off.
pub(super) struct Janitor(Child);

impl Janitor {
    pub fn new(signal: &str, pids: &[u32], folders: &[&Path]) -> Self {
        // Its input closes however this process ends. A server may still write while it stops.
        let script =
            r#"read -r _; kill -s "$SIGNAL" $PIDS; rm -rf "$@" || { sleep 1; rm -rf "$@"; }"#;
        let pids: Vec<_> = pids.iter().map(u32::to_string).collect();
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script, "janitor"]).args(folders);
        shell.env("SIGNAL", signal).env("PIDS", pids.join(" "));
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self(shell.spawn().unwrap())
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}
