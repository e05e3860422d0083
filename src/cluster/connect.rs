//! From a kubeconfig, or a pod's service account, to a client.

use std::path::PathBuf;
use std::time::Duration;

use kube::config::{Config, KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::Cluster;

/// A connection that a load balancer dropped looks like a quiet one. A watch ends by itself before
/// this is up.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
const UNNAMED: &str = "default";

/// How to reach one cluster, and what to call it.
#[derive(Clone, Default)]
pub struct Access {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub name: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error(
        "found no cluster: there is no kubeconfig, and this is not a pod. Name one with --kubeconfig or KUBECONFIG, or try `helm-logbook demo`"
    )]
    NoCluster,
    #[error(
        "cannot use the kubeconfig: {0}. Name another with --kubeconfig, or a context in it with --context"
    )]
    Kubeconfig(String),
    #[error("cannot set up a client for the cluster: {0}")]
    Client(String),
}

impl From<KubeconfigError> for ConnectError {
    fn from(error: KubeconfigError) -> Self {
        Self::Kubeconfig(match error {
            // The parser's message quotes the lines around the fault, which may hold a token.
            KubeconfigError::Parse(_) => "it is not a valid kubeconfig".into(),
            other => other.to_string(),
        })
    }
}

impl Access {
    /// The name given, or else that of the kubeconfig's context.
    pub fn cluster_name(&self) -> String {
        self.name.clone().or_else(|| self.context_name()).unwrap_or_else(|| UNNAMED.into())
    }

    pub fn context_name(&self) -> Option<String> {
        self.context.clone().or_else(|| {
            self.read_kubeconfig().ok()?.current_context.filter(|name| !name.is_empty())
        })
    }

    /// The names of all contexts in the kubeconfig, if there is one.
    pub fn contexts(&self) -> Vec<String> {
        self.read_kubeconfig()
            .into_iter()
            .flat_map(|kubeconfig| kubeconfig.contexts)
            .map(|context| context.name)
            .collect()
    }

    /// Makes no request yet.
    pub async fn connect(&self) -> Result<Cluster, ConnectError> {
        let is_named = self.kubeconfig.is_some()
            || self.context.is_some()
            || std::env::var_os("KUBECONFIG").is_some_and(|path| !path.is_empty());
        let mut config = match self.read_kubeconfig() {
            Err(KubeconfigError::FindPath | KubeconfigError::ReadConfig(..)) if !is_named => {
                Config::incluster().map_err(|_| ConnectError::NoCluster)?
            }
            kubeconfig => {
                let options = KubeConfigOptions {
                    context: self.context.clone(),
                    ..KubeConfigOptions::default()
                };
                Config::from_custom_kubeconfig(kubeconfig?, &options).await?
            }
        };
        config.connect_timeout = Some(Duration::from_secs(10));
        config.read_timeout = Some(LONGEST_SILENCE);
        config.reset_reader_on_write = true;
        // The caller backs off, and counts each failure.
        config.default_retry = false;
        let url = config.cluster_url.to_string();
        let client = config
            .try_into()
            .map_err(|error: kube::Error| ConnectError::Client(error.to_string()))?;
        Ok(Cluster { name: self.cluster_name(), client, url })
    }

    fn read_kubeconfig(&self) -> Result<Kubeconfig, KubeconfigError> {
        self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from)
    }
}
