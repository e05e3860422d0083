//! The commands of a plan, written for a POSIX shell and for where its reader is.
//!
//! What holds a secret only ever goes into a pipe.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use super::PastRevision;
use crate::release::Driver;
use crate::text::shell_word;

/// What the process that gives advice knows of how its reader reaches things.
#[derive(Clone, Default)]
pub struct Vantage {
    pub logbook: Whereabouts,
    /// The kubeconfig's context for each cluster, where it is known.
    pub contexts: BTreeMap<String, String>,
}

/// Where the database and its key are.
#[derive(Clone)]
pub enum Whereabouts {
    /// `None` is the usual place.
    Local {
        is_plugin: bool,
        database: Option<PathBuf>,
        key: Option<PathBuf>,
    },
    Pod(Deployment),
    /// Behind a daemon that knows its reader by name, and so may reveal.
    Daemon {
        url: String,
        takes_kubeconfig_token: bool,
    },
}

impl Default for Whereabouts {
    fn default() -> Self {
        Self::Local { is_plugin: false, database: None, key: None }
    }
}

impl Vantage {
    /// The same for a reader who tells our commands where the database is.
    pub(super) fn without_files(&self) -> Self {
        let mut vantage = self.clone();
        if let Whereabouts::Local { database, key, .. } = &mut vantage.logbook {
            (*database, *key) = (None, None);
        }
        vantage
    }
}

/// The daemon's own.
#[derive(Clone)]
pub struct Deployment {
    namespace: String,
    name: String,
}

impl FromStr for Deployment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split_once('/')
            .filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty());
        let (namespace, name) =
            parts.ok_or("expected NAMESPACE/DEPLOYMENT, such as helm-logbook/helm-logbook")?;
        Ok(Self { namespace: namespace.into(), name: name.into() })
    }
}

/// One release, as commands name it.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub cluster: &'a str,
    /// Where Helm stores it.
    pub namespace: &'a str,
    pub release: &'a str,
    pub is_among_several_clusters: bool,
    pub vantage: &'a Vantage,
}

impl Address<'_> {
    /// Among several clusters, a command that named none would act on whichever context is current.
    /// One that names a context that does not exist merely fails.
    pub(super) fn context(&self) -> Option<&str> {
        let known = self.vantage.contexts.get(self.cluster).map(String::as_str);
        known.or(self.is_among_several_clusters.then_some(self.cluster))
    }

    pub(super) fn context_flag(&self, flag: &str) -> String {
        self.context().map(|context| format!(" {flag} {}", shell_word(context))).unwrap_or_default()
    }

    /// A name that begins with a dash would read as a flag.
    pub(super) fn name(&self) -> String {
        if self.release.starts_with('-') {
            "RELEASE".into()
        } else {
            shell_word(self.release).into()
        }
    }

    fn helm(&self, driver: Driver, command: &str, arguments: &str) -> String {
        let environment = if driver == Driver::ConfigMap { "HELM_DRIVER=configmap " } else { "" };
        let (name, namespace, context) =
            (self.name(), shell_word(self.namespace), self.context_flag("--kube-context"));
        format!("{environment}helm {command} {name} {arguments} -n {namespace}{context}")
    }

    fn program(&self) -> &'static str {
        match self.vantage.logbook {
            Whereabouts::Local { is_plugin: true, .. } => "helm logbook",
            _ => "helm-logbook",
        }
    }

    pub(super) fn is_reached_through_daemon(&self) -> bool {
        matches!(self.vantage.logbook, Whereabouts::Daemon { .. })
    }

    fn selector(&self) -> String {
        format!("-n {}{}", shell_word(self.namespace), self.cluster_and_server())
    }

    fn cluster_and_server(&self) -> String {
        // A daemon takes the context that goes with the token for the cluster's name.
        let is_renamed = self.is_reached_through_daemon()
            && self.context().is_some_and(|context| context != self.cluster);
        let cluster = (self.is_among_several_clusters || is_renamed)
            .then(|| format!(" --cluster {}", shell_word(self.cluster)));
        cluster.unwrap_or_default() + &self.server()
    }

    fn server(&self) -> String {
        let Whereabouts::Daemon { url, takes_kubeconfig_token } = &self.vantage.logbook else {
            return String::new();
        };
        let token = if *takes_kubeconfig_token {
            format!("--kubeconfig-token{}", self.context_flag("--context"))
        } else {
            "--token-file \"${HELM_LOGBOOK_TOKEN_FILE:?}\"".into()
        };
        format!(" --server {} {token}", shell_word(url))
    }

    /// A command of ours that needs the key.
    fn reveal(&self, command: &str, arguments: &str) -> String {
        let line = format!(
            "{} {command} {} {}{arguments} --reveal",
            self.program(),
            self.name(),
            self.selector()
        );
        match &self.vantage.logbook {
            Whereabouts::Daemon { .. } => line,
            Whereabouts::Pod(Deployment { namespace, name }) => {
                format!(
                    "kubectl exec -n {} {} -- {line}",
                    shell_word(namespace),
                    shell_word(&format!("deploy/{name}"))
                )
            }
            Whereabouts::Local { database, key, .. } => {
                let files = [("--db", database), ("--key-file", key)].into_iter();
                let flags = files.filter_map(|(flag, file)| {
                    Some(format!(" {flag} {}", shell_word(&file.as_ref()?.to_string_lossy())))
                });
                line + &flags.collect::<String>()
            }
        }
    }

    /// If Helm has pruned `target`, this first gives it back.
    pub(super) fn roll_back(&self, target: &PastRevision) -> String {
        let rollback = self.helm(target.driver, "rollback", &target.number.to_string());
        if target.in_cluster {
            return rollback;
        }
        let export = self.reveal("export-secret", &format!(" --revision {}", target.id));
        format!("{export} | kubectl create{} -f - && {rollback}", self.context_flag("--context"))
    }

    /// Helm takes a rollback from the latest record, also one that failed, and so would leave in
    /// place whatever only the running revision has. This makes that the latest again, and
    /// prunes nothing.
    pub(super) fn redeploy(&self, running: &PastRevision) -> String {
        self.helm(running.driver, "rollback", &format!("{} --history-max 0", running.number))
    }

    /// Helm does not record where a chart came from, so the reader names it in `CHART`. If
    /// `recover-values` fails, Helm is given no values, and then keeps those that it has.
    pub(super) fn recover(&self, latest: &PastRevision, finding: Option<&str>) -> String {
        let finding = finding.map(|id| format!(" --finding {id}")).unwrap_or_default();
        let chart = format!("\"${{CHART:?}}\" --version {}", shell_word(&latest.chart_version));
        format!(
            "{} | {} -f -",
            self.reveal("recover-values", &finding),
            self.helm(latest.driver, "upgrade", &chart)
        )
    }

    pub(super) fn check(&self, upgrade: &str, flags: &str) -> String {
        let history = if self.is_reached_through_daemon() {
            self.cluster_and_server()
        } else {
            self.context_flag("--context")
        };
        format!("{upgrade} --dry-run=server -o json | {} check{flags}{history}", self.program())
    }

    pub fn diff(&self, from: &str, to: &str) -> String {
        format!("{} diff {} {from} {to} {}", self.program(), self.name(), self.selector())
    }
}
