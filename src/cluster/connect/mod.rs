//! From a kubeconfig, or a pod's service account, to a client.

mod helm;
mod renewal;
mod token;

use std::io::ErrorKind;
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
    #[error(
        "the kubeconfig's client certificate is of X.509 version 1, which this TLS library does not take. Have it signed again with an extension such as extendedKeyUsage=clientAuth, or use a token"
    )]
    OldCertificate,
    #[error(
        "a SOCKS proxy that needs a password is not supported. Use one without, such as `ssh -D`, or an HTTP proxy"
    )]
    SocksPassword,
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
    /// The name given, or else that of Helm's API server, or else that of the context.
    pub fn cluster_name(&self) -> String {
        let name = self.name.clone().or_else(Self::helm_server).or_else(|| self.context_name());
        name.unwrap_or_else(|| UNNAMED.into())
    }

    /// The server that `HELM_KUBEAPISERVER` names. It may be of another cluster than the context,
    /// whose history it must not be mixed into.
    pub fn helm_server() -> Option<String> {
        let url: http::Uri = helm::server()?.parse().ok()?;
        let without_password = url.authority()?.as_str().rsplit('@').next()?;
        Some(format!("{without_password}{}", url.path().trim_end_matches('/')))
    }

    /// The context that leads to this cluster.
    pub fn context_name(&self) -> Option<String> {
        if helm::server().is_some() {
            return None;
        }
        self.context.clone().or_else(|| self.read_kubeconfig().ok()?.current_context)
    }

    /// The namespace that Helm uses where none is named.
    pub fn default_namespace(&self) -> String {
        let of_context = || {
            let kubeconfig = self.read_kubeconfig().ok()?;
            let name = self.context.clone().or(kubeconfig.current_context)?;
            kubeconfig.contexts.into_iter().find(|it| it.name == name)?.context?.namespace
        };
        let of_pod = || Some(Config::incluster().ok()?.default_namespace);
        of_context().or_else(of_pod).unwrap_or_else(|| "default".into())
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
        let mut config = self.config().await?;
        helm::apply(&mut config)?;
        if config.proxy_url.as_ref().is_some_and(is_socks_with_password) {
            return Err(ConnectError::SocksPassword);
        }
        config.connect_timeout = Some(Duration::from_secs(10));
        config.read_timeout = Some(LONGEST_SILENCE);
        config.reset_reader_on_write = true;
        // The caller backs off, and counts each failure.
        config.default_retry = false;
        let url = config.cluster_url.to_string();
        Ok(Cluster { name: self.cluster_name(), client: renewal::client(config).await?, url })
    }

    async fn config(&self) -> Result<Config, ConnectError> {
        let is_named =
            self.kubeconfig.is_some() || self.context.is_some() || !listed_files().is_empty();
        let server = helm::server();
        let mut kubeconfig = match self.read_kubeconfig() {
            Err(error) if is_missing(&error) && server.is_some() && self.kubeconfig.is_none() => {
                Kubeconfig::default()
            }
            Err(KubeconfigError::FindPath | KubeconfigError::ReadConfig(..)) if !is_named => {
                return Config::incluster().map_err(|_| ConnectError::NoCluster);
            }
            kubeconfig => kubeconfig?,
        };
        if let Some(server) = server {
            helm::redirect(&mut kubeconfig, &server);
        }
        let options = KubeConfigOptions { context: self.context.clone(), ..Default::default() };
        Ok(Config::from_custom_kubeconfig(kubeconfig, &options).await?)
    }

    /// Like kubectl, this skips the files of `KUBECONFIG` that do not exist, as long as one does.
    fn read_kubeconfig(&self) -> Result<Kubeconfig, KubeconfigError> {
        let files = self.kubeconfig.clone().map_or_else(listed_files, |file| vec![file]);
        let mut read: Vec<_> = files.iter().map(Kubeconfig::read_from).collect();
        if read.is_empty() {
            read.push(Kubeconfig::read());
        } else if read.iter().any(Result::is_ok) {
            read.retain(|file| !file.as_ref().is_err_and(is_missing));
        }
        read.into_iter().try_fold(Kubeconfig::default(), |merged, file| {
            let mut file = file?;
            file.current_context.take_if(|name| name.is_empty());
            merged.merge(file)
        })
    }
}

fn listed_files() -> Vec<PathBuf> {
    let list = std::env::var_os("KUBECONFIG").unwrap_or_default();
    std::env::split_paths(&list).filter(|file| !file.as_os_str().is_empty()).collect()
}

fn is_missing(error: &KubeconfigError) -> bool {
    match error {
        KubeconfigError::ReadConfig(error, _) => error.kind() == ErrorKind::NotFound,
        other => matches!(other, KubeconfigError::FindPath),
    }
}

/// kube would leave the password out, and the proxy's refusal does not say why.
fn is_socks_with_password(proxy: &http::Uri) -> bool {
    proxy.scheme_str().is_some_and(|scheme| scheme.starts_with("socks"))
        && proxy.authority().is_some_and(|authority| authority.as_str().contains('@'))
}
