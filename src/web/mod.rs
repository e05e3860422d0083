//! The JSON API and the pages on `--listen`, and the client that `--server` uses.

mod access;
mod api;
mod auth;
mod client;
mod pages;
mod problem;
mod site;
mod token;

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};

pub use self::access::{AccessRules, AllowedHost};
pub use self::api::Endpoint;
pub use self::auth::{Authenticator, Authority, Method, OidcOptions, Provider, TokenReviews};
pub use self::client::{Client, ServerUrl};
use self::pages::Frame;
use self::problem::Problem;
pub use self::site::Admission;
use self::site::{Gate, Site, Viewer};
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

pub fn server(logbook: Logbook, health: Arc<Health>, admission: Admission) -> Server {
    let gate = Arc::new(Gate::new(logbook, health, admission));
    let router = api::router()
        .merge(pages::router())
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "there is nothing at this address"))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(Extension(gate.clone()))
        .layer(middleware::from_fn_with_state(gate, apply_rules));
    Server::new(router, LIMITS)
}

/// Every request passes here, so no route can be without the access rules, the time limit or the
/// headers.
async fn apply_rules(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let uri = request.uri().clone();
    let answer = tokio::time::timeout(TIME_LIMIT, admit(gate, request, next)).await;
    let answer = answer.unwrap_or_else(|_| {
        let message = format!("no answer within {TIME_LIMIT:?}: ask for less, or try again");
        Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, message))
    });
    let mut response = answer.into_response();
    if let Some(problem) = problem_on_page(&response, &uri) {
        response = Frame::anonymous(&uri).problem(&problem);
    }
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn admit(gate: Arc<Gate>, mut request: Request, next: Next) -> Result<Response, Problem> {
    gate.admission.rules.check_source(request.method(), request.headers())?;
    let uri = request.uri().clone();
    if pages::is_public(uri.path()) {
        return Ok(next.run(request).await);
    }
    let site = match gate.admit(request.headers()).await {
        Err(problem) if problem.is_unauthorized() && is_page(&uri) => {
            return Ok(pages::ask_to_sign_in(&gate, request).await);
        }
        verdict => verdict?,
    };
    request.extensions_mut().insert(site.clone());
    let response = next.run(request).await;
    // A frame asks the database too, and would wait for it once more.
    let is_available = |problem: &Problem| problem.status != StatusCode::SERVICE_UNAVAILABLE;
    match problem_on_page(&response, &uri).filter(is_available) {
        Some(problem) => Ok(Frame::new(&site, &uri).await?.problem(&problem)),
        None => Ok(response),
    }
}

fn problem_on_page(response: &Response, uri: &Uri) -> Option<Problem> {
    response.extensions().get().filter(|_| is_page(uri)).cloned()
}

fn is_page(uri: &Uri) -> bool {
    !uri.path().starts_with("/api/")
}
