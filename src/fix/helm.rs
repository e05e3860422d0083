//! Runs the user's own Helm. Values reach it only through its standard input.

use std::io::{Cursor, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};

use crate::cluster::Access;
use crate::mask::without_values;
use crate::release::{Driver, DryRuns, Record};

pub struct Helm {
    pub release: String,
    pub namespace: String,
    pub driver: Driver,
    /// Helm 4 has flags for server-side apply, which Helm 3 refuses.
    pub knows_server_side: bool,
    access: Access,
}

pub struct Upgrade {
    pub chart: String,
    pub version: String,
    /// For the revision in Helm's history.
    pub description: String,
    /// A values file.
    pub values: String,
    /// Arguments for `--set`, none of them sensitive.
    pub integers: Vec<String>,
}

impl Helm {
    pub fn find(
        access: &Access,
        namespace: &str,
        release: &str,
        driver: Driver,
    ) -> anyhow::Result<Self> {
        let version = output(program().args(["version", "--template", "{{.Version}}"]), "")?;
        let version = String::from_utf8_lossy(&version);
        let major = version.trim().trim_start_matches('v').split('.').next();
        let Some(major @ 3..) = major.and_then(|major| major.parse::<u32>().ok()) else {
            bail!("this needs Helm 3 or later, and `helm version` says {version}")
        };
        Ok(Self {
            release: release.into(),
            namespace: namespace.into(),
            driver,
            knows_server_side: major > 3,
            access: access.clone(),
        })
    }

    /// It prunes nothing, so that the target is still there for another try.
    pub(super) fn roll_back(&self, revision: u32, flags: &[&str]) -> anyhow::Result<()> {
        let mut command = self.command("rollback", flags);
        command.args(["--history-max=0", "--", &self.release, &revision.to_string()]);
        output(&mut command, "").map(drop)
    }

    /// The record that `upgrade` would write.
    pub fn dry_run(&self, upgrade: &Upgrade) -> anyhow::Result<Record> {
        let json = self.upgrade(upgrade, &["--dry-run=server", "--output=json"])?;
        let read = DryRuns::new(Cursor::new(json)).next_with_json();
        Ok(read.context("Helm's dry run printed nothing")??.0)
    }

    /// Returns what Helm prints.
    pub(super) fn upgrade(&self, upgrade: &Upgrade, flags: &[&str]) -> anyhow::Result<Vec<u8>> {
        let mut command = self.command("upgrade", flags);
        command.args(["--reset-values", "--history-max=0", "--values=-"]);
        command.arg(format!("--version={}", upgrade.version));
        command.arg(format!("--description={}", upgrade.description));
        command.args(upgrade.integers.iter().map(|integer| format!("--set={integer}")));
        output(command.args(["--", &self.release, &upgrade.chart]), &upgrade.values)
    }

    /// The context is named even if it is the current one, which may change while a person reads
    /// the plan.
    fn command(&self, action: &str, flags: &[&str]) -> Command {
        let mut command = program();
        command.env("HELM_DRIVER", self.driver.as_str());
        command.args([action, "--namespace", &self.namespace]).args(flags);
        command.args(self.access.context_name().map(|name| format!("--kube-context={name}")));
        if let Some(kubeconfig) = &self.access.kubeconfig {
            command.arg("--kubeconfig").arg(kubeconfig);
        }
        command
    }
}

/// Helm tells a plugin where it is.
fn program() -> Command {
    Command::new(std::env::var_os("HELM_BIN").unwrap_or_else(|| "helm".into()))
}

/// What `command` prints when it is given `input`. If it fails, the error is what it complained of.
fn output(command: &mut Command, input: &str) -> anyhow::Result<Vec<u8>> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().context("cannot run `helm`: install it, or put it on PATH")?;
    let mut stdin = child.stdin.take().context("Helm has no standard input")?;
    let output = std::thread::scope(|scope| {
        // If Helm ends before it has read this, its exit status says so.
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let complaint = complaint.split_once("Error: ").map_or(&*complaint, |(_, error)| error);
    ensure!(output.status.success(), "Helm failed: {}", without_values(complaint));
    Ok(output.stdout)
}
