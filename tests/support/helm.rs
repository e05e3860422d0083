//! Real Helm, on a [`Cluster`].

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::{fmt, fs};

use serde_json::{Value, json};

use super::{Args, Cluster, Outcome, User, production, repository, run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HelmVersion {
    V3,
    V4,
}

impl HelmVersion {
    pub const BOTH: [Self; 2] = [Self::V3, Self::V4];
}

/// `helm3` or `helm4`: also a good name for a namespace.
impl fmt::Display for HelmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::V3 { "helm3" } else { "helm4" })
    }
}

/// One version of Helm, in one namespace. It runs in the cluster's folder, and so sees
/// [`Cluster::write`]'s files.
#[derive(Clone)]
pub struct Helm<'a> {
    cluster: &'a Cluster,
    pub version: HelmVersion,
    pub namespace: String,
    environment: Vec<(String, OsString)>,
    validates: bool,
}

impl<'a> Helm<'a> {
    pub(super) fn new(cluster: &'a Cluster, version: HelmVersion, namespace: &str) -> Self {
        Self {
            cluster,
            version,
            namespace: namespace.into(),
            environment: Vec::new(),
            validates: false,
        }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.into(), value.as_ref().into()));
        self
    }

    /// Has it fetch the cluster's schemas, as it does by default. That is two thirds of what an
    /// upgrade costs, and changes nothing in the record.
    pub fn validating(self) -> Self {
        Self { validates: true, ..self }
    }

    pub fn as_user(&self, user: User) -> Self {
        self.clone().env("KUBECONFIG", self.cluster.kubeconfig_of(user))
    }

    pub fn command(&self, args: impl Args) -> Command {
        let mut words = args.words();
        if !self.validates && ["install", "upgrade"].contains(&&*words[0]) {
            words.push("--disable-openapi-validation".into());
        }
        let mut command = self.cluster.client(&self.version.to_string());
        command
            .args(words)
            .env("HELM_NAMESPACE", &self.namespace)
            .envs(self.environment.iter().cloned());
        command
    }

    /// Runs a command that must succeed, and gives its output.
    #[track_caller]
    pub fn run(&self, args: impl Args) -> String {
        self.try_run(args).success()
    }

    pub fn try_run(&self, args: impl Args) -> Outcome {
        run(&mut self.command(args))
    }

    /// What `helm get values` says with these arguments, and `{}` where it says `null`.
    #[track_caller]
    pub fn values(&self, args: impl Args) -> Value {
        let values = run(self.command("get values -o json").args(args.words())).json();
        if values.is_null() { json!({}) } else { values }
    }

    /// Whether this release of Helm keeps and drops nulls as the two that helm-logbook follows.
    pub fn has_reference_null_rules(&self) -> bool {
        let version = self.run("version --short");
        ["v3.19.0+", "v4.2."].iter().any(|reference| version.starts_with(reference))
    }
}

impl Cluster {
    /// Lays out `tests/charts/payments-api` as `chart` and [`production`] as `prod.yaml`, ready for
    /// `helm.run("install app chart -f prod.yaml")`.
    pub fn with_chart(self) -> Self {
        self.copy_chart("chart", |text| text);
        self.write("prod.yaml", production().to_string());
        self
    }

    /// Copies `tests/charts/payments-api` to `name`, with the text of each file put through `edit`.
    pub fn copy_chart(&self, name: &str, edit: impl Fn(String) -> String) {
        self.copy(&repository("tests/charts/payments-api"), name, &edit);
    }

    fn copy(&self, from: &Path, to: &str, edit: &impl Fn(String) -> String) {
        if from.is_file() {
            self.write(to, edit(fs::read_to_string(from).unwrap()));
            return;
        }
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            self.copy(&entry.path(), &format!("{to}/{}", entry.file_name().display()), edit);
        }
    }
}
