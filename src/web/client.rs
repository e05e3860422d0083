//! Asking a daemon, for `--server`.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, anyhow};
use reqwest::{Method, StatusCode, Url, redirect};

use super::access::{is_confidential, is_loopback, text};
use super::api::PREFIX;
use super::api::paging::{LARGEST_PAGE, NEXT_CURSOR, Paging};
use super::{Endpoint, Problem, TIME_LIMIT, Token};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// How often a list may change under its pages before that is an error.
const RESTARTS: usize = 3;

/// It may have a path, as behind a proxy.
#[derive(Clone)]
pub struct ServerUrl(Url);

impl FromStr for ServerUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |url: &Url| {
            url.query().is_none() && url.fragment().is_none() && !url.authority().contains('@')
        };
        let url =
            text.trim().parse().ok().filter(|url: &Url| matches!(url.scheme(), "http" | "https"));
        url.filter(is_plain).map(Self).ok_or("expected a URL such as http://localhost:9731")
    }
}

impl ServerUrl {
    pub fn is_confidential(&self) -> bool {
        is_confidential(&self.0)
    }

    pub(super) fn with_path(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        url.set_path(path);
        url
    }
}

impl std::fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

/// For requests to `url` that carry a secret, which must not follow a redirect.
pub(super) fn http_client(url: &Url) -> reqwest::ClientBuilder {
    // This fails only if one is installed already.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but it is what kube uses too"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut http = reqwest::Client::builder().redirect(redirect::Policy::none());
    if url.host_str().is_some_and(is_loopback) {
        http = http.no_proxy();
    }
    if url.scheme() == "http" {
        // A system without root certificates can still use a forwarded port.
        http = http.tls_certs_only([]);
    }
    http.connect_timeout(CONNECT_LIMIT)
}

pub struct Client {
    http: reqwest::Client,
    server: ServerUrl,
    token: Option<Token>,
}

impl Client {
    pub fn new(server: ServerUrl, token: Option<Token>) -> anyhow::Result<Self> {
        let http = http_client(&server.0).read_timeout(2 * TIME_LIMIT).build()?;
        Ok(Self { http, server, token })
    }

    /// The whole answer, from however many pages.
    pub async fn ask<E: Endpoint>(&self, question: &E) -> anyhow::Result<E::Answer> {
        let (mut answer, mut cursor) = self.page(question, None).await?;
        let has_shifted = |problem: &Problem| problem.status == StatusCode::CONFLICT;
        let mut restarts = 0;
        while cursor.is_some() {
            match self.page(question, cursor).await {
                Err(error)
                    if restarts < RESTARTS && error.downcast_ref().is_some_and(has_shifted) =>
                {
                    restarts += 1;
                    (answer, cursor) = self.page(question, None).await?;
                }
                page => {
                    let more;
                    (more, cursor) = page?;
                    E::append(&mut answer, more);
                }
            }
        }
        Ok(answer)
    }

    async fn page<E: Endpoint>(
        &self,
        question: &E,
        cursor: Option<String>,
    ) -> anyhow::Result<(E::Answer, Option<String>)> {
        let server = &self.server;
        let request = self.http.request(E::METHOD, format!("{server}{PREFIX}/{}", E::NAME));
        let mut request =
            if E::METHOD == Method::GET { request.query(question) } else { request.json(question) };
        if E::IS_PAGED {
            request = request.query(&Paging { page_size: Some(LARGEST_PAGE), cursor });
        }
        if let Some(token) = &self.token {
            request = request.bearer_auth(token.expose());
        }
        let unreachable = |error: reqwest::Error| {
            let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
            anyhow!(
                "no answer from {server} ({cause}): is the daemon, or `kubectl port-forward`, running?"
            )
        };
        let response = request.send().await.map_err(unreachable)?;
        let (status, next) =
            (response.status(), text(response.headers(), NEXT_CURSOR).map(String::from));
        let body = response.bytes().await.map_err(unreachable)?;
        let foreign = || {
            format!(
                "{server} answered {status}, but not as this version's API: is that its --listen port?"
            )
        };
        if !status.is_success() {
            let problem: Problem = serde_json::from_slice(&body).ok().with_context(foreign)?;
            return Err(Problem { status, ..problem }.into());
        }
        Ok((serde_json::from_slice(&body).with_context(foreign)?, next))
    }
}
