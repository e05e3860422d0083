//! Identity by OpenID Connect: the code flow with PKCE for browsers, and ID tokens for the API.

mod claims;
mod http;
mod options;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthorizationCode, ClaimsVerificationError, ClientId, ClientSecret,
    CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, IssuerUrl, Nonce, NonceVerifier,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope, TokenResponse,
};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use self::http::Http;
pub use self::options::OidcOptions;
use super::{User, unauthorized, unavailable};
use crate::values::Tree;
use crate::web::Problem;
use crate::web::access::is_confidential;
use crate::web::token::read_text;

/// A key that the provider has withdrawn is trusted for no longer than this.
const KEYS_LIFETIME: Duration = Duration::from_mins(5);
/// A signature that fits no key may mean a new key, but must not cost a request each time.
const SHORTEST_REFRESH: Duration = Duration::from_secs(5);
const PROVIDER: &str = "the OpenID provider";

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

type IdToken = openidconnect::IdToken<
    OtherClaims,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims(Tree);

impl AdditionalClaims for OtherClaims {}

pub struct Provider {
    options: OidcOptions,
    issuer: IssuerUrl,
    client_id: ClientId,
    secret: Option<ClientSecret>,
    http: Http,
    /// The latest discovery, with its time.
    discovered: Mutex<Option<(Instant, Result<Client, Problem>)>>,
}

/// What a browser keeps while it is at the provider.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

impl Provider {
    /// Makes no request yet: recording and paging must start while the provider is down.
    pub fn new(options: OidcOptions) -> anyhow::Result<Self> {
        let (issuer, client_id) = (options.issuer.clone().zip(options.client_id.clone()))
            .context("--auth oidc needs --oidc-issuer and --oidc-client-id")?;
        let issuer = IssuerUrl::new(issuer).context("--oidc-issuer is not a URL")?;
        ensure!(is_confidential(issuer.url()), "--oidc-issuer must begin with https://");
        let secret = options.client_secret_file.as_deref().map(read_text).transpose()?;
        Ok(Self {
            http: Http::new(issuer.url(), options.ca_file.as_deref())?,
            issuer,
            client_id: ClientId::new(client_id),
            secret: secret.map(ClientSecret::new),
            options,
            discovered: Mutex::default(),
        })
    }

    /// Where to send the browser, which the provider then sends on to `callback`.
    pub async fn begin(&self, callback: Url) -> Result<(Url, Attempt), Problem> {
        let client = self.client(KEYS_LIFETIME).await?;
        let client = client.set_redirect_uri(RedirectUrl::from_url(callback));
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let flow = CoreAuthenticationFlow::AuthorizationCode;
        let scopes = self.options.scopes.iter().filter(|scope| !scope.is_empty());
        let (url, state, nonce) = client
            .authorize_url(flow, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(scopes.cloned().map(Scope::new))
            .set_pkce_challenge(challenge)
            .url();
        Ok((url, Attempt { state, nonce, verifier }))
    }

    /// Trades the code that the browser brought back for an ID token, and verifies that.
    pub async fn finish(
        &self,
        attempt: Attempt,
        callback: Url,
        state: &str,
        code: String,
    ) -> Result<String, Problem> {
        if blake3::hash(state.as_bytes()) != blake3::hash(attempt.state.secret().as_bytes()) {
            return Err(unauthorized("this browser has begun another sign-in since"));
        }
        let client = self.client(KEYS_LIFETIME).await?;
        let client = client.set_redirect_uri(RedirectUrl::from_url(callback));
        let request = client
            .exchange_code(AuthorizationCode::new(code))
            .map_err(|error| unavailable(PROVIDER, error))?
            .set_pkce_verifier(attempt.verifier);
        let response = request.request_async(&self.http).await.map_err(|error| match error {
            RequestTokenError::ServerResponse(refusal) => {
                unauthorized(format!("the provider gave no token: {refusal}"))
            }
            RequestTokenError::Request(error) => unavailable(PROVIDER, error),
            // The cause of any other may quote a token.
            other => unavailable(PROVIDER, anyhow!("{other}")),
        })?;
        let token = response.id_token().map(ToString::to_string);
        let token = token.ok_or_else(|| unauthorized("the provider gave no ID token"))?;
        self.verify(&token, &attempt.nonce).await?;
        Ok(token)
    }

    /// The nonce ties a token to one sign-in, so only [`Self::finish`] can check it.
    pub(super) async fn identify(&self, token: &str) -> Result<Arc<User>, Problem> {
        self.verify(token, |_: Option<&Nonce>| Ok(())).await
    }

    async fn verify(
        &self,
        token: &str,
        nonce: impl NonceVerifier + Copy,
    ) -> Result<Arc<User>, Problem> {
        let token: IdToken = token.parse().map_err(|_| unauthorized("that is not an ID token"))?;
        let claims = |client: Client| {
            // As for Kubernetes, it is enough that this client is among the audiences.
            let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
            token.claims(&verifier, nonce).map(|claims| json!(claims))
        };
        let mut verdict = claims(self.client(KEYS_LIFETIME).await?);
        if matches!(verdict, Err(ClaimsVerificationError::SignatureVerification(_))) {
            verdict = claims(self.client(SHORTEST_REFRESH).await?);
        }
        let claims =
            verdict.map_err(|why| unauthorized(format!("that ID token is not valid ({why})")))?;
        let info = self.options.claims.user(&claims).map_err(unauthorized)?;
        let why_no_groups = self.options.claims.why_no_groups(&claims);
        Ok(Arc::new(User { info, accounts: None, why_no_groups }))
    }

    /// With the provider's endpoints and keys as they were at most `age` ago.
    async fn client(&self, age: Duration) -> Result<Client, Problem> {
        let mut discovered = self.discovered.lock().await;
        if let Some((at, client)) = &*discovered
            && at.elapsed() < if client.is_ok() { age } else { SHORTEST_REFRESH }
        {
            return client.clone();
        }
        let client = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http)
            .await
            .map(|found| {
                Client::from_provider_metadata(found, self.client_id.clone(), self.secret.clone())
            })
            .map_err(|error| unavailable(PROVIDER, error));
        *discovered = Some((Instant::now(), client.clone()));
        client
    }
}
