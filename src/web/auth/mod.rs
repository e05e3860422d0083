//! Who is calling, and what they may do.
//!
//! Every caller has a token: in a header, or behind the cookie of a session. A [`Method`] turns
//! the token into a [`Caller`] on each request, so a session cannot outlive its token. The
//! [`Authority`] then says what a user may do in each namespace.

mod authority;
mod cache;
mod cookie;
mod kubernetes;
mod oidc;
mod session;
mod throttle;

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use k8s_openapi::api::authentication::v1::UserInfo;

pub use self::authority::Authority;
pub use self::cookie::Cookie;
pub use self::kubernetes::TokenReviews;
pub use self::oidc::{Attempt, OidcOptions, Provider};
pub use self::session::Sessions;
use self::throttle::Throttle;
use super::access::text;
use super::{Problem, Token};

/// Who answers for identity.
pub enum Method {
    /// Whoever reaches the port is let in.
    Open,
    Shared(Token),
    Kubernetes(TokenReviews),
    Oidc(Box<Provider>),
}

#[derive(Clone)]
pub enum Caller {
    /// Has the shared token, or needs none. They read and acknowledge everywhere, and never reveal.
    Nameless,
    User(Arc<User>),
}

pub struct User {
    info: UserInfo,
    /// Who the user is to each cluster that accepted the token, since one name can mean different
    /// accounts in two clusters. `None` if the company's provider vouches for `info` everywhere.
    accounts: Option<Vec<(String, UserInfo)>>,
    /// Set if the provider said nothing of the user's groups.
    why_no_groups: Option<String>,
}

impl User {
    pub fn name(&self) -> &str {
        self.info.username.as_deref().unwrap_or_default()
    }

    fn groups(&self) -> &[String] {
        self.info.groups.as_deref().unwrap_or_default()
    }

    fn known_to(&self, cluster: &str) -> Option<&UserInfo> {
        let Some(accounts) = &self.accounts else { return Some(&self.info) };
        accounts.iter().find(|(name, _)| name == cluster).map(|(_, info)| info)
    }
}

pub struct Authenticator {
    pub method: Method,
    throttle: Throttle,
}

impl Authenticator {
    pub fn new(method: Method) -> Self {
        Self { method, throttle: Throttle::default() }
    }

    /// The problem has the status 401 only if the token is wrong, and not if that cannot be told.
    pub async fn identify(&self, token: &str) -> Result<Caller, Problem> {
        let token = token.trim();
        let verdict = match &self.method {
            Method::Open => Ok(Caller::Nameless),
            Method::Shared(shared) if shared.is(token) => Ok(Caller::Nameless),
            Method::Shared(_) => Err(unauthorized("that is not this daemon's token")),
            Method::Oidc(provider) => provider.identify(token).await.map(Caller::User),
            // A review costs the API server something, so it waits for its turn beforehand.
            Method::Kubernetes(reviews) => {
                return reviews.identify(token, &self.throttle).await.map(Caller::User);
            }
        };
        if verdict.as_ref().is_err_and(Problem::is_unauthorized) {
            self.throttle.take_turn().await?;
        }
        verdict
    }

    /// For a request without a session.
    pub async fn identify_bearer(&self, headers: &HeaderMap) -> Result<Caller, Problem> {
        let remedy = match self.method {
            Method::Open => return Ok(Caller::Nameless),
            Method::Shared(_) => "name the file that holds it with --token-file",
            Method::Kubernetes(_) => "send one of yours with --kubeconfig-token or --token-file",
            Method::Oidc(_) => "send an ID token with --token-file or --kubeconfig-token",
        };
        let verdict = match bearer(headers) {
            Some(token) => self.identify(token).await,
            None => Err(unauthorized("this daemon needs a token")),
        };
        match verdict {
            Err(problem) if problem.is_unauthorized() => {
                Err(unauthorized(format!("{problem}: {remedy}")))
            }
            verdict => verdict,
        }
    }
}

/// Proxies that sign users in forward the token in either header.
fn bearer(headers: &HeaderMap) -> Option<&str> {
    let authorization = text(headers, "authorization").and_then(|value| value.split_once(' '));
    authorization
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token)
        .or_else(|| text(headers, "x-forwarded-access-token"))
}

fn unauthorized(why: impl Into<String>) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, why)
}

/// The cause names addresses and clusters, so it is for the log alone.
fn unavailable(whom: &str, cause: impl Into<anyhow::Error>) -> Problem {
    let cause = format!("{:#}", cause.into());
    tracing::warn!("cannot ask {whom}: {}", crate::text::printable(&cause));
    let message = format!("cannot ask {whom}, so nothing is shown: the daemon's log says why");
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, message)
}
