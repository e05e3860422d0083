//! The JSON API and the pages on `--listen`, and the client that `--server` uses.

mod access;
mod api;
mod client;
mod pages;
mod problem;
mod site;
mod token;

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};

pub use self::access::{AccessRules, AllowedHost};
pub use self::api::Endpoint;
pub use self::client::{Client, ServerUrl};
use self::pages::Frame;
use self::problem::Problem;
use self::site::{Site, Sites};
pub use self::token::Token;
use crate::logbook::Logbook;
use crate::recorder::Health;
use crate::server::{Limits, Server};

/// Far above the longest query, even with each of its characters escaped.
const LARGEST_BODY: usize = 4 << 20;
/// An exchange leaves time for a large answer to cross a slow link.
const LIMITS: Limits =
    Limits { connections: 256, opening: Duration::from_secs(10), exchange: Duration::from_mins(5) };
/// For reading a request's body and working out the answer.
const TIME_LIMIT: Duration = Duration::from_secs(30);

const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // With `no-referrer`, browsers would also blank the Origin of our own forms.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub fn server(logbook: Logbook, health: Arc<Health>, access: AccessRules) -> Server {
    let access = Arc::new(access);
    let sites = Arc::new(Sites::new(logbook, health));
    let router = api::router()
        .merge(pages::router())
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "there is nothing at this address"))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(Extension(access.clone()))
        .layer(middleware::from_fn_with_state((access, sites), apply_rules));
    Server::new(router, LIMITS)
}

/// Every request passes here, so no route can be without the access rules, the time limit or the
/// headers.
async fn apply_rules(
    State((access, sites)): State<(Arc<AccessRules>, Arc<Sites>)>,
    mut request: Request,
    next: Next,
) -> Response {
    let uri = request.uri().clone();
    let answer = async {
        access.check_source(request.method(), request.headers())?;
        if !pages::is_public(uri.path()) {
            access.check_credentials(request.headers())?;
            request.extensions_mut().insert(sites.for_caller(access.token.is_some()));
        }
        tokio::time::timeout(TIME_LIMIT, next.run(request)).await.map_err(|_| {
            let message = format!("no answer within {TIME_LIMIT:?}: ask for less, or try again");
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, message)
        })
    };
    let mut response = answer.await.into_response();
    if let Some(problem) =
        response.extensions().get::<Problem>().filter(|_| !uri.path().starts_with("/api/"))
    {
        response = Frame::anonymous(&uri).problem(problem);
    }
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
