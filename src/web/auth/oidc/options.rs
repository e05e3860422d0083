//! The flags of `--auth oidc`.

use std::path::PathBuf;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "OpenID Connect")]
pub struct OidcOptions {
    /// The provider, exactly as the `iss` claim of its tokens names it
    #[arg(long = "oidc-issuer", env = "HELM_LOGBOOK_OIDC_ISSUER", value_name = "URL")]
    pub issuer: Option<String>,

    /// This daemon's client ID at the provider
    #[arg(long = "oidc-client-id", env = "HELM_LOGBOOK_OIDC_CLIENT_ID", value_name = "ID")]
    pub(super) client_id: Option<String>,

    /// The file that holds the client's secret [default: a public client, which has none]
    #[arg(
        long = "oidc-client-secret-file",
        env = "HELM_LOGBOOK_OIDC_CLIENT_SECRET_FILE",
        value_name = "PATH"
    )]
    pub(super) client_secret_file: Option<PathBuf>,

    /// The authorities of the provider's certificate, as PEM [default: the system's]
    #[arg(long = "oidc-ca-file", env = "HELM_LOGBOOK_OIDC_CA_FILE", value_name = "PATH")]
    pub(super) ca_file: Option<PathBuf>,

    /// What to ask for besides `openid`
    #[arg(
        long = "oidc-scope",
        env = "HELM_LOGBOOK_OIDC_SCOPE",
        value_name = "SCOPE",
        value_delimiter = ',',
        default_value = "email,profile"
    )]
    pub(super) scopes: Vec<String>,

    #[command(flatten)]
    pub(super) claims: super::claims::ClaimNames,
}
