//! This daemon's cookies.

use std::time::Duration;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, header};

use crate::web::access::text;

/// One of them, as the browser that sent a request knows it.
pub struct Cookie {
    name: String,
    pub value: Option<String>,
    is_tls: bool,
}

impl Cookie {
    pub fn session(request: &HeaderMap) -> Self {
        Self::new("session", request)
    }

    /// It lasts while the browser is at the provider.
    pub fn attempt(request: &HeaderMap) -> Self {
        Self::new("attempt", request)
    }

    /// Browsers keep cookies by host alone, so the name holds the port. That is the port which the
    /// browser uses: behind two forwarded ports, both daemons listen on the same one.
    fn new(purpose: &str, request: &HeaderMap) -> Self {
        let host = text(request, "host").and_then(|host| host.parse::<Authority>().ok());
        let name = match host.and_then(|host| host.port_u16()) {
            Some(port) => format!("helm_logbook_{purpose}_{port}"),
            None => format!("helm_logbook_{purpose}"),
        };
        let lines = request.get_all(header::COOKIE).iter();
        let value = lines
            .flat_map(|line| line.as_bytes().split(|&byte| byte == b';'))
            .filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='))
            .find_map(|(other, value)| (other == name).then(|| value.to_owned()));
        Self { name, value, is_tls: false }
    }

    pub fn over_tls(self, is_tls: bool) -> Self {
        Self { is_tls, ..self }
    }

    /// `Lax`, since an alert's link and the provider's redirect come from other sites.
    pub fn set(&self, value: &str, lifetime: Duration) -> (HeaderName, String) {
        let (name, seconds) = (&self.name, lifetime.as_secs());
        let secure = if self.is_tls { "; Secure" } else { "" };
        let line =
            format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}");
        (header::SET_COOKIE, line)
    }

    pub fn clear(&self) -> (HeaderName, String) {
        self.set("", Duration::ZERO)
    }
}
