//! The terminal of someone who pastes a command.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use super::{Cluster, HelmVersion, Logbook, Outcome, program, run};

const HELM_LOGBOOK: &str = env!("CARGO_BIN_EXE_helm-logbook");

/// `sh` with `helm`, `kubectl` and `helm-logbook` on PATH, and the admin's kubeconfig.
///
/// It is given no namespace and no database, so a command must name them.
pub struct Shell {
    programs: TempDir,
    /// Its working folder, its home and its folder for temporary files.
    folder: TempDir,
    environment: Vec<(String, OsString)>,
}

impl Shell {
    pub fn new(cluster: &Cluster, helm: HelmVersion) -> Self {
        let mut shell = Self::with_only_helm(helm).with_program("kubectl");
        symlink(HELM_LOGBOOK, shell.programs.path().join("helm-logbook")).unwrap();
        shell.export("KUBECONFIG", cluster.kubeconfig());
        shell
    }

    /// One with no cluster, where helm-logbook is not installed.
    pub fn with_only_helm(helm: HelmVersion) -> Self {
        let programs = TempDir::new().unwrap();
        symlink(locate(&helm.to_string()), programs.path().join("helm")).unwrap();
        Self { programs, folder: TempDir::new().unwrap(), environment: Vec::new() }
    }

    /// Puts another outside program on PATH.
    pub fn with_program(self, name: &str) -> Self {
        symlink(locate(name), self.programs.path().join(name)).unwrap();
        self
    }

    /// Sets a variable for every later command.
    pub fn export(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.push((name.into(), value.as_ref().into()));
    }

    /// Stands in for a pod, since none runs: `kubectl exec` into this Deployment runs the binary on
    /// `logbook`'s database.
    pub fn pretend_pod(&self, namespace: &str, deployment: &str, logbook: &Logbook) {
        let script = format!(
            r#"#!/bin/sh
if [ "$1 $2 $3 $4" = "exec -n {namespace} deploy/{deployment}" ]; then
  while [ "$1" != -- ]; do shift; done
  shift 2
  exec env -i HELM_LOGBOOK_DB='{database}' '{HELM_LOGBOOK}' "$@" </dev/null
fi
exec '{kubectl}' "$@"
"#,
            database = logbook.db().display(),
            kubectl = locate("kubectl").display(),
        );
        let path = self.programs.path().join("kubectl");
        // Writing through the link would overwrite the real kubectl.
        fs::remove_file(&path).unwrap();
        fs::write(&path, script).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn run(&self, line: &str) -> Outcome {
        let folder = self.folder.path();
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", line])
            .current_dir(folder)
            .env_clear()
            .envs(self.environment.iter().cloned());
        command.envs(env::var_os("GOGC").map(|percent| ("GOGC", percent)));
        command.env("PATH", format!("{}:/usr/bin:/bin", self.programs.path().display()));
        run(command.env("HOME", folder).env("TMPDIR", folder))
    }

    /// The path and text of each file that its commands have left behind.
    pub fn files(&self) -> Vec<(PathBuf, String)> {
        files_under(self.folder.path())
    }
}

fn locate(name: &str) -> PathBuf {
    let command = program(name);
    let path = env::var_os("PATH").unwrap_or_default();
    // Joining an absolute path gives that path.
    let mut candidates = env::split_paths(&path).map(|folder| folder.join(command.get_program()));
    candidates
        .find(|file| file.is_file())
        .unwrap_or_else(|| panic!("no {name}; tests/run finds or installs it"))
}

fn files_under(path: &Path) -> Vec<(PathBuf, String)> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| files_under(&entry.unwrap().path()))
            .collect();
    }
    vec![(path.to_owned(), String::from_utf8_lossy(&fs::read(path).unwrap()).into())]
}
