//! A blocking HTTP client for servers on loopback.

use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, Url, redirect};
use serde_json::Value;

use super::Daemon;
use super::wait::PATIENCE;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body)
            .unwrap_or_else(|error| panic!("no JSON ({error}) in {self:?}"))
    }
}

/// Fails only if no reply came.
pub fn get(url: &str) -> reqwest::Result<Reply> {
    send(|client| client.get(url))
}

/// Sends any request, and follows no redirect: `send(|client| client.post(url).json(&body))`.
pub fn send(request: impl FnOnce(&Client) -> RequestBuilder) -> reqwest::Result<Reply> {
    // reqwest wants a provider even for plain HTTP. Only the first call installs it.
    #[expect(deprecated, reason = "loopback needs no post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .redirect(redirect::Policy::none())
        .timeout(PATIENCE)
        .build()?;
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let response = request(&client).send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Ok(Reply { status, headers, body: response.text().await? })
    })
}

/// Every page of a list, given a URL that has a query already.
pub fn pages(url: &str) -> Vec<Reply> {
    let next = |reply: &Reply| {
        let cursor = reply.headers.get("next-cursor")?.to_str().unwrap();
        Some(get(&format!("{url}&cursor={cursor}")).unwrap())
    };
    std::iter::successors(Some(get(url).unwrap()), next).collect()
}

/// The cookie of somebody who has signed in.
pub struct Session(pub String);

impl Session {
    #[track_caller]
    pub fn open(daemon: &Daemon, token: &str) -> Self {
        let reply = send(|client| form(client.post(daemon.url("/sign-in")), &[("token", token)]));
        let reply = reply.unwrap();
        assert_eq!(reply.status, 303, "{}", reply.body);
        let cookie = reply.headers["set-cookie"].to_str().unwrap();
        Self(cookie.split(';').next().unwrap().into())
    }

    pub fn get(&self, url: &str) -> Reply {
        send(|client| client.get(url).header("cookie", &self.0)).unwrap()
    }

    pub fn post(&self, url: &str, fields: &[(&str, &str)]) -> Reply {
        send(|client| form(client.post(url), fields).header("cookie", &self.0)).unwrap()
    }
}

pub fn form(request: RequestBuilder, fields: &[(&str, &str)]) -> RequestBuilder {
    let encoded = Url::parse_with_params("http://localhost", fields).unwrap();
    request
        .header("content-type", "application/x-www-form-urlencoded")
        .body(encoded.query().unwrap_or_default().to_owned())
}
