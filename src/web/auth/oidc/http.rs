//! Requests to the provider.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use futures::future::BoxFuture;
use openidconnect::{AsyncHttpClient, HttpRequest, HttpResponse};
use reqwest::{Certificate, Url};

use crate::web::client::http_client;

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// The library's own adapter is for an older reqwest.
pub struct Http(reqwest::Client);

impl Http {
    pub fn new(issuer: &Url, ca_file: Option<&Path>) -> anyhow::Result<Self> {
        let mut client = http_client(issuer).timeout(TIME_LIMIT);
        if let Some(file) = ca_file {
            let authorities = read_authorities(file)
                .with_context(|| format!("cannot use --oidc-ca-file {}", file.display()))?;
            client = client.tls_certs_only(authorities);
        }
        Ok(Self(client.build().context("cannot set up TLS: name authorities with --oidc-ca-file")?))
    }
}

fn read_authorities(file: &Path) -> anyhow::Result<Vec<Certificate>> {
    let authorities = Certificate::from_pem_bundle(crate::web::token::read_text(file)?.as_bytes())?;
    ensure!(!authorities.is_empty(), "it holds no PEM certificate");
    Ok(authorities)
}

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = reqwest::Error;
    type Future = BoxFuture<'c, reqwest::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let response = self.0.execute(request.try_into()?).await?;
            let mut copy = HttpResponse::default();
            *copy.status_mut() = response.status();
            *copy.headers_mut() = response.headers().clone();
            *copy.body_mut() = response.bytes().await?.into();
            Ok(copy)
        })
    }
}
