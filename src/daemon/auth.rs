//! The flags that choose who answers for identity.

use anyhow::ensure;

use crate::cluster::Cluster;
use crate::web::{Method, OidcOptions, Provider, Token, TokenReviews};
use crate::words::words;

words! {
    pub enum AuthMode {
        /// One shared token, from --token-file, that reads and acknowledges everywhere
        Token = "token",
        /// Each user's own token for the cluster
        Kubernetes = "kubernetes",
        /// The company's OpenID provider
        Oidc = "oidc",
    }
}

#[derive(clap::Args)]
pub struct AuthOptions {
    /// How callers are authenticated
    #[arg(long, env = "HELM_LOGBOOK_AUTH", default_value = "token", ignore_case = true)]
    auth: AuthMode,

    #[command(flatten)]
    oidc: OidcOptions,
}

impl AuthOptions {
    pub fn names_users(&self) -> bool {
        self.auth != AuthMode::Token
    }

    /// A flag that would be ignored is refused, since whoever gave it believes that it protects
    /// something.
    pub async fn method(
        &self,
        token: Option<Token>,
        clusters: impl Future<Output = anyhow::Result<Vec<Cluster>>>,
    ) -> anyhow::Result<Method> {
        let mode = self.auth;
        ensure!(
            mode == AuthMode::Token || token.is_none(),
            "with --auth {mode} there is no shared token: leave out --token-file"
        );
        ensure!(
            mode == AuthMode::Oidc || self.oidc.issuer.is_none(),
            "--oidc-issuer needs --auth oidc"
        );
        Ok(match mode {
            AuthMode::Token => token.map_or(Method::Open, Method::Shared),
            AuthMode::Kubernetes => Method::Kubernetes(TokenReviews::new(clusters.await?)),
            AuthMode::Oidc => Method::Oidc(Box::new(Provider::new(self.oidc.clone())?)),
        })
    }
}
