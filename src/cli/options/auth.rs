//! Tokens: those that a daemon takes, and the one that `--server` sends.

use anyhow::ensure;

use super::Options;
use crate::cluster::Cluster;
use crate::daemon::Listeners;
use crate::web::{Admission, Authenticator, Authority, Client, ServerUrl, Token};

impl Options {
    /// How the daemon authenticates and authorizes callers. `watched` is awaited last, so that a
    /// wrong flag is reported without connecting.
    pub async fn admission(
        &self,
        listeners: &Listeners,
        watched: impl Future<Output = anyhow::Result<Vec<Cluster>>>,
    ) -> anyhow::Result<Admission> {
        let token = self.token_file.as_deref().map(Token::read_shared).transpose()?;
        let rules = listeners.rules(token.is_some())?;
        let method = listeners.auth.method(token, self.clusters()).await?;
        let policy = self.policy()?;
        let names_users = listeners.auth.names_users();
        let watched = if names_users { watched.await? } else { Vec::new() };
        if policy.has_grants() && !names_users {
            tracing::warn!("the policy's `access` has no effect with --auth token");
        } else if policy.has_grants() && !watched.is_empty() {
            tracing::warn!("the policy's `access` has no effect on a watched cluster: use Roles");
        }
        Ok(Admission {
            rules,
            authenticator: Authenticator::new(method),
            authority: Authority::new(watched, policy),
        })
    }

    /// The daemon that `--server` names.
    pub async fn daemon(&self) -> anyhow::Result<Option<&Client>> {
        let Some(server) = &self.server else { return Ok(None) };
        Ok(Some(self.client.get_or_try_init(|| self.connect_to(server)).await?))
    }

    async fn connect_to(&self, server: &ServerUrl) -> anyhow::Result<Client> {
        let token = if self.kubeconfig_token {
            Some(self.kubeconfig_token_for(server).await?)
        } else {
            self.token_file.as_deref().map(Token::read).transpose()?
        };
        Client::new(server.clone(), token)
    }

    async fn kubeconfig_token_for(&self, server: &ServerUrl) -> anyhow::Result<Token> {
        ensure!(
            server.is_confidential(),
            "the kubeconfig's token opens the cluster, so it is not sent to {server} in the clear: \
             use https://, or `kubectl port-forward`"
        );
        Ok(self.access()?.token().await?.into())
    }
}
