//! The `HELM_KUBE*` variables. Helm reads them, and hands its `--kube-*` flags to a plugin in them.

use kube::config::{Config, Context, Kubeconfig, NamedCluster, NamedContext};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::ConnectError;

/// For a plugin, Helm sets those without a value to nothing.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The API server that takes the place of the context's.
pub fn server() -> Option<String> {
    let server = variable("HELM_KUBEAPISERVER")?;
    Some(if server.contains("://") { server } else { format!("https://{server}") })
}

/// Points every context at `server`. Like Helm, this needs no kubeconfig to start from.
pub fn redirect(kubeconfig: &mut Kubeconfig, server: &str) {
    if kubeconfig.current_context.is_none() {
        let context = Some(Context { cluster: server.into(), ..Context::default() });
        kubeconfig.contexts.push(NamedContext {
            name: server.into(),
            context,
            ..Default::default()
        });
        kubeconfig.clusters.push(NamedCluster { name: server.into(), ..Default::default() });
        kubeconfig.current_context = Some(server.into());
    }
    for named in &mut kubeconfig.clusters {
        named.cluster.get_or_insert_default().server = Some(server.into());
    }
}

/// Applies all the others but `HELM_KUBECONTEXT`, which is the default of `--context`.
pub fn apply(config: &mut Config) -> Result<(), ConnectError> {
    let user = &mut config.auth_info;
    if let Some(token) = variable("HELM_KUBETOKEN") {
        user.token = Some(token.trim().into());
        user.token_file = None;
        user.auth_provider = None;
        user.password = None;
    }
    if let Some(name) = variable("HELM_KUBEASUSER") {
        user.impersonate = Some(name);
    }
    if let Some(groups) = variable("HELM_KUBEASGROUPS") {
        let groups = groups.split(',').filter(|group| !group.is_empty());
        user.impersonate_groups = Some(groups.map(String::from).collect());
    }
    if let Some(file) = variable("HELM_KUBECAFILE") {
        config.root_cert = Some(read_authorities(&file)?);
        config.root_cert_file = None;
        config.accept_invalid_certs = false;
    }
    if let Some(name) = variable("HELM_KUBETLS_SERVER_NAME") {
        config.tls_server_name = Some(name);
    }
    // The spellings of Go's `ParseBool`.
    let skips_verification = variable("HELM_KUBEINSECURE_SKIP_TLS_VERIFY")
        .is_some_and(|value| ["1", "t", "T", "true", "True", "TRUE"].contains(&value.as_str()));
    config.accept_invalid_certs |= skips_verification;
    Ok(())
}

fn read_authorities(file: &str) -> Result<Vec<Vec<u8>>, ConnectError> {
    let unusable =
        |why: String| ConnectError::Client(format!("HELM_KUBECAFILE names {file}: {why}"));
    let certificates: Vec<_> = CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .map_err(|error| unusable(error.to_string()))?;
    if certificates.is_empty() {
        return Err(unusable("it holds no certificate in PEM".into()));
    }
    Ok(certificates.iter().map(|certificate| certificate.to_vec()).collect())
}
