//! The command of a plan, written for a POSIX shell and for where its reader is.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use super::PastRevision;
use crate::release::Driver;
use crate::text::shell_word;

/// How the reader of a piece of advice reaches the logbook and the clusters.
#[derive(Clone, Default)]
pub struct ClientSetup {
    pub logbook: LogbookLocation,
    /// The kubeconfig's context for each cluster, where it is known.
    pub contexts: BTreeMap<String, String>,
}

/// Where the database and its key are.
#[derive(Clone)]
pub enum LogbookLocation {
    /// `None` is the usual place.
    Local {
        is_plugin: bool,
        database: Option<PathBuf>,
        key: Option<PathBuf>,
    },
    Pod(Deployment),
    /// Behind a daemon that knows its reader by name.
    Daemon {
        url: String,
        takes_kubeconfig_token: bool,
        may_reveal: bool,
    },
    /// An archive, which has no key. Only the cluster's daemon has that.
    Archive,
}

impl Default for LogbookLocation {
    fn default() -> Self {
        Self::Local { is_plugin: false, database: None, key: None }
    }
}

/// The Deployment that runs the daemon.
#[derive(Clone)]
pub struct Deployment {
    pub namespace: String,
    pub name: String,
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
    pub setup: &'a ClientSetup,
}

impl Address<'_> {
    /// The context to name in a command. Among several clusters it is guessed if need be: a wrong
    /// name merely fails, while none would act on whichever context is current.
    fn context(&self) -> Option<&str> {
        let known = self.setup.contexts.get(self.cluster).map(String::as_str);
        known.or(self.is_among_several_clusters.then_some(self.cluster))
    }

    fn context_flag(&self, flag: &str) -> String {
        self.context().map(|context| format!(" {flag} {}", shell_word(context))).unwrap_or_default()
    }

    /// A name that begins with a dash would read as a flag.
    fn name(&self) -> String {
        if self.release.starts_with('-') { "RELEASE".into() } else { shell_word(self.release) }
    }

    pub(super) fn roll_back(&self, target: &PastRevision) -> String {
        let driver = if target.driver == Driver::ConfigMap { "HELM_DRIVER=configmap " } else { "" };
        let (name, namespace, context) =
            (self.name(), shell_word(self.namespace), self.context_flag("--kube-context"));
        format!("{driver}helm rollback {name} {} -n {namespace}{context}", target.number)
    }

    pub(super) fn program(&self) -> &'static str {
        match self.setup.logbook {
            LogbookLocation::Local { is_plugin: true, .. } => "helm logbook",
            _ => "helm-logbook",
        }
    }

    /// The flags that let `fix` read sealed values.
    pub(super) fn way_to_the_key(&self) -> String {
        match self.setup.logbook {
            LogbookLocation::Archive => " --runs-in helm-logbook/helm-logbook".into(),
            _ => self.server(),
        }
    }

    /// Whether the daemon would refuse its reader the sealed values.
    pub(super) fn is_refused_the_key(&self) -> bool {
        matches!(self.setup.logbook, LogbookLocation::Daemon { may_reveal: false, .. })
    }

    /// How to see the values that are to be put back.
    pub(super) fn recovering_values(&self) -> String {
        let condition = match self.setup.logbook {
            LogbookLocation::Archive => ", if it asks the cluster's daemon and not the archive",
            _ if self.is_refused_the_key() => {
                " for somebody with the verb `reveal`, which you lack"
            }
            _ => "",
        };
        format!("`{} recover-values` prints the values{condition}.", self.program())
    }

    fn server(&self) -> String {
        let LogbookLocation::Daemon { url, takes_kubeconfig_token, .. } = &self.setup.logbook
        else {
            return String::new();
        };
        let token = if *takes_kubeconfig_token {
            format!("--kubeconfig-token{}", self.context_flag("--context"))
        } else {
            "--token-file \"${HELM_LOGBOOK_TOKEN_FILE:?}\"".into()
        };
        format!(" --server {} {token}", shell_word(url))
    }

    /// The target's id depends on the cluster's name and on when it was deployed, so the command
    /// cannot act on another cluster, and needs no logbook while Helm has that revision.
    pub(super) fn fix(&self, target: &PastRevision, flags: &str, needs_key: bool) -> String {
        let mut line = format!(
            "{} fix {} -n {} --to {}{flags} --yes",
            self.program(),
            self.name(),
            shell_word(self.namespace),
            target.id
        );
        if self.context() != Some(self.cluster) {
            line += &format!(" --cluster {}", shell_word(self.cluster));
        }
        let server = self.server();
        if !server.contains(" --context ") {
            line += &self.context_flag("--context");
        }
        match &self.setup.logbook {
            LogbookLocation::Daemon { .. } => line += &server,
            LogbookLocation::Pod(Deployment { namespace, name }) => {
                line += &format!(" --runs-in {}", shell_word(&format!("{namespace}/{name}")))
            }
            // Paths are named only when needed, so that a finding reads the same from any copy of
            // the database.
            LogbookLocation::Local { database, key, .. } if needs_key => {
                for (flag, file) in [("--db", database), ("--key-file", key)] {
                    let Some(file) = file else { continue };
                    line += &format!(" {flag} {}", shell_word(&file.to_string_lossy()));
                }
            }
            LogbookLocation::Archive if needs_key => line += &self.way_to_the_key(),
            LogbookLocation::Local { .. } | LogbookLocation::Archive => {}
        }
        line
    }

    pub fn diff(&self, from: &str, to: &str) -> String {
        let (program, name, namespace) = (self.program(), self.name(), shell_word(self.namespace));
        let (mut line, server) =
            (format!("{program} diff {name} {from} {to} -n {namespace}"), self.server());
        // A daemon takes the context that goes with the token for the cluster's name.
        let is_renamed = !server.is_empty() && self.context().is_some_and(|it| it != self.cluster);
        if self.is_among_several_clusters || is_renamed {
            line += &format!(" --cluster {}", shell_word(self.cluster));
        }
        line + &server
    }
}
