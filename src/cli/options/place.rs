//! Which cluster and namespaces a command is about.
//!
//! Helm does not pass `-n` and `--kube-context` to a plugin as flags, but as variables. Without
//! `-n`, it sets the variable to the context's own namespace.

use anyhow::{anyhow, ensure};

use super::Options;
use crate::cluster::{Access, Cluster, ClusterError, Listing};
use crate::logbook::Selector;
use crate::release::{Driver, Scope};

/// It becomes part of a URL, so it must be what Kubernetes allows.
pub(super) fn namespace(name: &str) -> Result<String, &'static str> {
    let is_valid = name.len() <= 63
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    if is_valid {
        Ok(name.into())
    } else {
        Err("a namespace is at most 63 lower-case letters, digits and dashes")
    }
}

/// The flag's values, or else Helm's own variable. An empty one counts as unset, since that is how
/// Helm passes it to a plugin.
pub(super) fn or_from_helm(given: &[String], variable: &str) -> Vec<String> {
    if is_given(given) {
        given.iter().filter(|value| !value.is_empty()).cloned().collect()
    } else {
        std::env::var(variable).into_iter().filter(|value| !value.is_empty()).collect()
    }
}

fn is_given(values: &[String]) -> bool {
    values.iter().any(|value| !value.is_empty())
}

impl Options {
    /// Where Helm would look for a release. Empty for all.
    pub fn namespaces(&self) -> anyhow::Result<Vec<String>> {
        if self.all_namespaces {
            return Ok(Vec::new());
        }
        let valid = |name: &String| namespace(name).map_err(|why| anyhow!("HELM_NAMESPACE: {why}"));
        or_from_helm(&self.namespace, "HELM_NAMESPACE").iter().map(valid).collect()
    }

    /// The namespaces that the user chose. This leaves out the context's own, which Helm passes
    /// even without `-n`, and which would silently narrow a list.
    fn named_namespaces(&self) -> anyhow::Result<Vec<String>> {
        let mut names = self.namespaces()?;
        if !is_given(&self.namespace) {
            let context = or_from_helm(&[], "HELM_KUBECONTEXT").pop();
            let helms = Access { kubeconfig: self.kubeconfig.clone(), context, name: None };
            names.retain(|name| *name != helms.default_namespace());
        }
        Ok(names)
    }

    /// The namespaces that `scan` and `serve` read. A user who may not list all of them gets the
    /// one that Helm passed.
    pub async fn namespaces_to_record(&self, clusters: &[Cluster]) -> anyhow::Result<Vec<String>> {
        let (named, helms) = (self.named_namespaces()?, self.namespaces()?);
        if named != helms {
            for cluster in clusters {
                let all = Scope {
                    cluster: cluster.name.clone(),
                    driver: Driver::Secret,
                    namespace: None,
                };
                let probe = Listing::Release("helm-logbook-probe");
                let listed = cluster.list(&all, probe, |_| std::future::ready(())).await;
                if matches!(listed, Err(ClusterError::Forbidden(_))) {
                    return Ok(helms);
                }
            }
        }
        Ok(named)
    }

    /// For a question about one release.
    pub fn selector(&self) -> anyhow::Result<Selector> {
        self.selector_in(self.namespaces()?)
    }

    /// For a question about many.
    pub fn list_selector(&self) -> anyhow::Result<Selector> {
        self.selector_in(self.named_namespaces()?)
    }

    /// For a question that compares clusters, which Helm's context must not narrow.
    pub fn fleet_selector(&self) -> anyhow::Result<Selector> {
        let selector = self.list_selector()?;
        if is_given(&self.context) {
            return Ok(selector);
        }
        Ok(Selector { cluster: self.cluster.clone(), context: None, ..selector })
    }

    /// The place that this command line names, ignoring variables from the environment.
    pub fn typed_place(&self) -> anyhow::Result<Selector> {
        let is_typed_namespace = self.is_typed("namespace", &self.namespace, "HELM_NAMESPACE");
        let mut namespaces = if is_typed_namespace { self.named_namespaces()? } else { Vec::new() };
        let Selector { cluster, context, .. } = self.selector_in(Vec::new())?;
        Ok(Selector {
            cluster: cluster.filter(|_| self.is_flag("cluster")),
            // With `--kubeconfig-token`, the context only chooses the credentials.
            context: context.filter(|_| self.is_context_typed() && !self.kubeconfig_token),
            namespace: namespaces.pop(),
        })
    }

    fn selector_in(&self, mut namespaces: Vec<String>) -> anyhow::Result<Selector> {
        ensure!(namespaces.len() <= 1, "this command takes one namespace, or -A for all");
        let mut contexts = or_from_helm(&self.context, "HELM_KUBECONTEXT");
        ensure!(contexts.len() <= 1, "this command takes one context");
        // A variable that names staging must not answer for `--context prod`.
        let is_overruled = self.is_context_typed() && !self.is_flag("cluster");
        Ok(Selector {
            cluster: self.cluster.clone().filter(|_| !is_overruled),
            context: Access::helm_server().or(contexts.pop()),
            namespace: namespaces.pop(),
        })
    }

    fn is_context_typed(&self) -> bool {
        self.is_typed("context", &self.context, "HELM_KUBECONTEXT")
    }

    /// Whether `values` came from our flag, or Helm has handed on its own in `variable`.
    fn is_typed(&self, flag: &str, values: &[String], variable: &str) -> bool {
        if is_given(values) {
            return self.is_flag(flag);
        }
        std::env::var_os("HELM_PLUGIN_NAME").is_some() && is_given(&or_from_helm(&[], variable))
    }
}
