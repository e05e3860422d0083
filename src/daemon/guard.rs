//! The guard's flags, and its place among the daemon's listeners.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::bail;

use super::{Daemon, bind};
use crate::cluster::Cluster;
use crate::guard::{CertificateFiles, Certificates, Guard, report_bypasses};
use crate::logbook::Logbook;
use crate::policy::GuardMode;
use crate::recorder::Recorder;

#[derive(clap::Args)]
#[command(next_help_heading = "The guard")]
pub struct GuardOptions {
    /// Answer admission requests at /validate; the policy file may set another mode for a
    /// namespace
    #[arg(long, env = "HELM_LOGBOOK_GUARD", value_name = "MODE", ignore_case = true)]
    #[arg(requires_all = ["guard_cert", "guard_key"])]
    guard: Option<GuardMode>,

    /// Address of the guard
    #[arg(
        long,
        env = "HELM_LOGBOOK_GUARD_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:9733"
    )]
    guard_listen: SocketAddr,

    /// Its certificate chain in PEM; a change takes effect with the next request
    #[arg(long, env = "HELM_LOGBOOK_GUARD_CERT", value_name = "FILE", requires = "guard")]
    guard_cert: Option<PathBuf>,

    /// Its private key in PEM
    #[arg(long, env = "HELM_LOGBOOK_GUARD_KEY", value_name = "FILE", requires = "guard")]
    guard_key: Option<PathBuf>,

    /// Answer only clients that have a certificate from this authority
    #[arg(long, env = "HELM_LOGBOOK_GUARD_CLIENT_CA", value_name = "FILE", requires = "guard")]
    guard_client_ca: Option<PathBuf>,

    /// A namespace that the webhook's selector leaves out, so that a revision there is no bypass
    #[arg(long, env = "HELM_LOGBOOK_GUARD_EXEMPT", value_name = "NAMESPACE", requires = "guard")]
    #[arg(value_delimiter = ',')]
    guard_exempt: Vec<String>,
}

impl GuardOptions {
    pub fn is_on(&self) -> bool {
        self.guard.is_some()
    }
}

impl Daemon {
    /// Starts the guard, if it was asked for.
    pub async fn guard(
        &mut self,
        options: GuardOptions,
        clusters: &[Cluster],
        namespaces: &[String],
        recorder: &Recorder,
        logbook: Logbook,
    ) -> anyhow::Result<()> {
        let (Some(mode), Some(cert), Some(key)) =
            (options.guard, options.guard_cert, options.guard_key)
        else {
            return Ok(());
        };
        let [cluster] = clusters else {
            bail!(
                "an admission request does not say which cluster it is from: use --guard with \
                 one --context"
            )
        };
        let certificates =
            Certificates::load(CertificateFiles { cert, key, client_ca: options.guard_client_ca })?;
        let listener = bind(options.guard_listen, "--guard-listen").await?;
        tracing::info!(address = %listener.local_addr()?, %mode, "the guard is on");
        let guard = Guard::new(mode, &cluster.name, namespaces, recorder, logbook);
        report_bypasses(recorder, options.guard_exempt);
        self.serve(listener, guard.server(certificates));
        Ok(())
    }
}
