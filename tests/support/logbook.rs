//! The built binary, with a home and a database of its own.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{Args, Cluster, Daemon, Outcome, dump, run, run_with_input};

/// Runs `helm-logbook` in a temporary folder, with none of the caller's environment and so no
/// cluster.
pub struct Logbook {
    home: TempDir,
    environment: Vec<(String, OsString)>,
}

impl Default for Logbook {
    fn default() -> Self {
        Self::new()
    }
}

impl Logbook {
    /// One with no database yet.
    pub fn new() -> Self {
        let logbook = Self { home: TempDir::new().unwrap(), environment: Vec::new() };
        let (home, db) = (logbook.home.path().to_owned(), logbook.db());
        logbook.env("HOME", home).env("HELM_LOGBOOK_DB", db)
    }

    /// One that has scanned `secrets`.
    pub fn of(secrets: &[Value]) -> Self {
        let logbook = Self::new();
        logbook.scan(secrets);
        logbook
    }

    /// One that reaches `cluster` as its admin.
    pub fn on(cluster: &Cluster) -> Self {
        Self::new().env("KUBECONFIG", cluster.kubeconfig())
    }

    /// Sets a variable for every later command.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.into(), value.as_ref().into()));
        self
    }

    /// A path in the folder that commands run in.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn db(&self) -> PathBuf {
        self.path("logbook.db")
    }

    /// Writes a file that commands can refer to as `name`.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    /// Every byte of the database and its journal files.
    pub fn stored_bytes(&self) -> Vec<u8> {
        let journals = ["logbook.db-wal", "logbook.db-shm"]
            .map(|name| fs::read(self.path(name)).unwrap_or_default());
        [fs::read(self.db()).unwrap(), journals.concat()].concat()
    }

    /// A command to adjust further, and then to hand to [`run`].
    pub fn command(&self, args: impl Args) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_helm-logbook"));
        command
            .args(args.words())
            .current_dir(&self.home)
            .env_clear()
            .envs(self.environment.iter().cloned());
        command
    }

    pub fn run(&self, args: impl Args) -> Outcome {
        run(&mut self.command(args))
    }

    pub fn run_with_input(&self, args: impl Args, input: impl AsRef<[u8]>) -> Outcome {
        run_with_input(&mut self.command(args), input)
    }

    /// What a command prints with `-o json`.
    #[track_caller]
    pub fn json(&self, args: impl Args) -> Value {
        run(self.command(args).args(["-o", "json"])).json()
    }

    /// Records a dump of `secrets`, and gives the open findings.
    #[track_caller]
    pub fn scan(&self, secrets: &[Value]) -> Value {
        self.run_with_input("scan --file - -o json", dump(secrets)).json()
    }

    /// Records a dump of `secrets` as that of a `cluster`.
    #[track_caller]
    pub fn scan_cluster(&self, cluster: &str, secrets: &[Value]) {
        let command = ["scan", "--file", "-", "-o", "json", "--cluster", cluster];
        self.run_with_input(command, dump(secrets)).json();
    }

    /// Starts `serve` with more `flags` (`""` for none), and waits until it is ready.
    #[track_caller]
    pub fn serve(&self, flags: impl Args) -> Daemon {
        Daemon::start(self.command("serve").args(flags.words())).ready()
    }

    /// Starts `demo` with more `flags`, and waits until it has recorded. It also serves what was
    /// scanned before.
    #[track_caller]
    pub fn demo(&self, flags: impl Args) -> Daemon {
        Daemon::start(self.command("demo").args(flags.words())).ready()
    }

    /// Starts `serve …` or `demo …` without waiting.
    pub fn start(&self, args: impl Args) -> Daemon {
        Daemon::start(&mut self.command(args))
    }
}
