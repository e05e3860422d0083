//! Who may ask.
//!
//! Without a token, whoever reaches the loopback port may. A web page in that person's browser
//! reaches it too, so the rules on Host (against DNS rebinding) and on cross-site writes keep such
//! a page out.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use anyhow::ensure;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, header};
use jiff::Timestamp;

use super::{Problem, Token};

pub const SESSION_COOKIE: &str = "helm_logbook_session";

pub struct AccessRules {
    pub(super) token: Option<Token>,
    hosts: Vec<AllowedHost>,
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

fn is_loopback_address(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl AccessRules {
    pub fn new(
        address: SocketAddr,
        token: Option<Token>,
        hosts: Vec<AllowedHost>,
    ) -> anyhow::Result<Self> {
        ensure!(
            token.is_some() || is_loopback_address(address.ip()),
            "--listen {address} would show every release's values to the network: add --token-file, or listen on \
             127.0.0.1 and use `kubectl port-forward`"
        );
        Ok(Self { token, hosts })
    }

    pub(super) fn check_source(&self, method: &Method, headers: &HeaderMap) -> Result<(), Problem> {
        let host = text(headers, "host").unwrap_or_default();
        // A token already keeps out a page that has rebound its name.
        let takes_any_host = self.token.is_some() && self.hosts.is_empty();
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

    pub(super) fn check_credentials(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let Some(token) = &self.token else { return Ok(()) };
        let bearer = text(headers, "authorization").and_then(|value| value.split_once(' '));
        let bearer = bearer
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, offered)| offered);
        let cookies = headers
            .get_all(header::COOKIE)
            .iter()
            .flat_map(|line| line.as_bytes().split(|&c| c == b';'));
        let mut sessions = cookies.filter_map(|cookie| {
            str::from_utf8(cookie).ok()?.trim().strip_prefix(SESSION_COOKIE)?.strip_prefix('=')
        });
        if bearer.is_some_and(|offered| token.is(offered))
            || sessions.any(|session| token.has_session(session, Timestamp::now()))
        {
            return Ok(());
        }
        let what = if bearer.is_some() {
            "that is not this daemon's token"
        } else {
            "this daemon needs a token"
        };
        Err(Problem::new(
            StatusCode::UNAUTHORIZED,
            format!("{what}: name the file that holds it with --token-file"),
        ))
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
        assert_eq!(AccessRules::new(address, None, Vec::new()).is_ok(), is_allowed);
    }
}
