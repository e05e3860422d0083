//! Where a request may come from.
//!
//! Without a token, whoever reaches the loopback port may ask. A web page in that person's browser
//! reaches it too, so the rules on Host (against DNS rebinding) and on cross-site writes keep such
//! a page out.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use anyhow::ensure;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode};
use reqwest::Url;

use super::{Problem, ServerUrl};

pub struct AccessRules {
    needs_token: bool,
    hosts: Vec<AllowedHost>,
    public_url: Option<ServerUrl>,
}

/// A name or an address, at any port.
#[derive(Clone)]
pub struct AllowedHost(String);

impl FromStr for AllowedHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let authority = text.parse::<Authority>().ok().filter(|_| !text.contains(['*', '@']));
        let host = authority.ok_or("expected one host's name, such as logbook.example.org")?;
        Ok(Self(host.host().trim_end_matches('.').to_ascii_lowercase()))
    }
}

/// For a host as a URL spells it.
pub(super) fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(is_loopback_address)
}

/// Whether a token that is sent there is safe from those on the way.
pub(super) fn is_confidential(url: &Url) -> bool {
    url.scheme() == "https" || url.host_str().is_some_and(is_loopback)
}

fn is_loopback_address(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl AccessRules {
    pub fn new(
        address: SocketAddr,
        needs_token: bool,
        hosts: Vec<AllowedHost>,
        public_url: Option<ServerUrl>,
    ) -> anyhow::Result<Self> {
        ensure!(
            needs_token || is_loopback_address(address.ip()),
            "--listen {address} would show every release's values to the network: add --token-file \
             or --auth, or listen on 127.0.0.1 and use `kubectl port-forward`"
        );
        Ok(Self { needs_token, hosts, public_url })
    }

    pub(super) fn check_source(&self, method: &Method, headers: &HeaderMap) -> Result<(), Problem> {
        let host = text(headers, "host").unwrap_or_default();
        // A token already keeps out a page that has rebound its name.
        let takes_any_host = self.needs_token && self.hosts.is_empty();
        if !takes_any_host
            && !host.parse().is_ok_and(|AllowedHost(name)| is_loopback(&name) || self.allows(&name))
        {
            let message = format!(
                "this daemon does not answer to {host:?}: use localhost, or add --allowed-host"
            );
            return Err(Problem::new(StatusCode::FORBIDDEN, message));
        }
        // A browser sends at least one of these with a write, and other programs need neither.
        let is_own = match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
            (Some(site), _) => matches!(site, "same-origin" | "none"),
            (None, Some(origin)) => {
                origin.split_once("://").is_some_and(|(_, from)| from.eq_ignore_ascii_case(host))
            }
            (None, None) => true,
        };
        if !method.is_safe() && !is_own {
            return Err(Problem::new(
                StatusCode::FORBIDDEN,
                "another site sent this request, so nothing was done",
            ));
        }
        Ok(())
    }

    fn allows(&self, name: &str) -> bool {
        self.hosts.iter().any(|host| host.0 == name)
    }

    /// Where the caller reaches this daemon. Users' tokens need TLS, so anywhere but on loopback a
    /// proxy is taken to provide it.
    pub(super) fn address(&self, headers: &HeaderMap) -> Result<ServerUrl, Problem> {
        if let Some(url) = &self.public_url {
            return Ok(url.clone());
        }
        let host = text(headers, "host").unwrap_or_default();
        let is_local = host.parse().is_ok_and(|AllowedHost(name)| is_loopback(&name));
        let is_plain = is_local && text(headers, "x-forwarded-proto") != Some("https");
        let scheme = if is_plain { "http" } else { "https" };
        (format!("{scheme}://{host}").parse())
            .map_err(|_| Problem::bad_request("the Host header names no host"))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("127.0.0.1:9731", true)]
    #[case("[::1]:9731", true)]
    #[case("[::ffff:127.0.0.1]:9731", true)]
    #[case("0.0.0.0:9731", false)]
    #[case("[::]:9731", false)]
    #[case("192.0.2.1:9731", false)]
    fn only_loopback_needs_no_token(#[case] address: SocketAddr, #[case] is_allowed: bool) {
        assert_eq!(AccessRules::new(address, false, Vec::new(), None).is_ok(), is_allowed);
    }
}
