//! Trading a token, pasted or from the company's provider, for a session.

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::extract::rejection::FormRejection;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Frame;
use super::link::Link;
use crate::web::access::text;
use crate::web::auth::{Attempt, Cookie};
use crate::web::{Gate, Method, Problem};

pub const CALLBACK: &str = "/sign-in/callback";
const TIME_AT_PROVIDER: Duration = Duration::from_mins(15);
/// So that it fits in a cookie of 4 KiB, and in the request line that a proxy allows.
const LONGEST_NEXT: usize = 2600;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    method: &'a Method,
    /// The page that was asked for.
    next: Link,
    /// What was typed there and has not been saved.
    draft: Option<String>,
    failure: Option<Problem>,
}

impl<'a> SignIn<'a> {
    fn new(gate: &'a Gate, next: Link, failure: Option<Problem>) -> Self {
        Self { method: gate.method(), draft: next.parameter("reason"), next, failure }
    }

    fn begin(&self) -> Link {
        Link::local("/sign-in/provider").with("next", &self.next)
    }

    fn carries_draft(&self) -> bool {
        self.next.parameter("reason").is_some()
    }
}

impl IntoResponse for SignIn<'_> {
    fn into_response(mut self) -> Response {
        if self.next.to_string().len() > LONGEST_NEXT {
            self.next = Link::local(self.next.path());
        }
        let page = Frame::anonymous(&Uri::from_static("/sign-in"))
            .show("Sign in", &self)
            .map(|(_, page)| page);
        let status = self.failure.map_or(StatusCode::UNAUTHORIZED, |problem| problem.status);
        (status, [(header::WWW_AUTHENTICATE, "Bearer")], page).into_response()
    }
}

#[derive(Deserialize)]
struct Draft {
    reason: String,
    #[serde(default, rename = "for")]
    lasts: String,
}

/// Stands in for the page that was asked for. A reason that was typed there goes back into its
/// field afterwards.
pub async fn ask_to_sign_in(gate: &Gate, request: Request) -> Response {
    let mut next = Link::local(&request.uri().to_string());
    if !request.method().is_safe()
        && let Ok(Form(Draft { reason, lasts })) = Form::from_request(request, &()).await
    {
        next = next.with("reason", reason).with("for", lasts);
    }
    SignIn::new(gate, next, None).into_response()
}

#[derive(Deserialize)]
pub struct Credentials {
    token: String,
    #[serde(default)]
    next: String,
}

pub async fn with_token(
    Extension(gate): Extension<Arc<Gate>>,
    headers: HeaderMap,
    credentials: Result<Form<Credentials>, FormRejection>,
) -> Result<Response, Problem> {
    let Form(Credentials { token, next }) = credentials?;
    let next = Link::local(&next);
    let onward = Redirect::to(&next.to_string());
    if matches!(gate.method(), Method::Open) {
        return Ok(onward.into_response());
    }
    if let Err(problem) = gate.admission.authenticator.identify(&token).await {
        return Ok(SignIn::new(&gate, next, Some(problem)).into_response());
    }
    let cookie = gate.sessions.open(&session_cookie(&headers), &token).await?;
    Ok(([cookie], onward).into_response())
}

/// The value of [`Cookie::attempt`].
#[derive(Serialize, Deserialize)]
struct Pending {
    attempt: Attempt,
    next: String,
}

pub async fn to_provider(
    Extension(gate): Extension<Arc<Gate>>,
    headers: HeaderMap,
    uri: Uri,
) -> Result<Response, Problem> {
    let next = Link::local(&uri.to_string()).typed("next");
    let Method::Oidc(provider) = gate.method() else { return Ok(home().await.into_response()) };
    let callback = callback(&gate, &headers)?;
    let cookie = Cookie::attempt(&headers).over_tls(callback.scheme() == "https");
    Ok(match provider.begin(callback).await {
        Ok((url, attempt)) => {
            let pending = URL_SAFE_NO_PAD.encode(json!(Pending { attempt, next }).to_string());
            ([cookie.set(&pending, TIME_AT_PROVIDER)], Redirect::to(url.as_str())).into_response()
        }
        Err(problem) => SignIn::new(&gate, Link::local(&next), Some(problem)).into_response(),
    })
}

pub async fn from_provider(
    Extension(gate): Extension<Arc<Gate>>,
    headers: HeaderMap,
    uri: Uri,
) -> Result<Response, Problem> {
    let reply = Link::local(&uri.to_string());
    let Method::Oidc(provider) = gate.method() else { return Ok(home().await.into_response()) };
    let callback = callback(&gate, &headers)?;
    let is_tls = callback.scheme() == "https";
    let cookie = Cookie::attempt(&headers).over_tls(is_tls);
    let pending = cookie.value.as_ref().and_then(|value| URL_SAFE_NO_PAD.decode(value).ok());
    let pending: Option<Pending> = pending.and_then(|json| serde_json::from_slice(&json).ok());
    let next = Link::local(pending.as_ref().map_or("/", |pending| &pending.next));

    let refusal = |why: String| Err(Problem::new(StatusCode::UNAUTHORIZED, why));
    let token = match (pending, reply.parameter("code")) {
        (None, _) => refusal("that sign-in began too long ago, or at another address".into()),
        (_, None) => {
            refusal(format!("the provider did not sign you in ({})", reply.typed("error")))
        }
        (Some(pending), Some(code)) => {
            provider.finish(pending.attempt, callback, &reply.typed("state"), code).await
        }
    };
    Ok(match token {
        Ok(token) => {
            let session = Cookie::session(&headers).over_tls(is_tls);
            let cookies = [gate.sessions.open(&session, &token).await?, cookie.clear()];
            (AppendHeaders(cookies), Redirect::to(&next.to_string())).into_response()
        }
        Err(problem) => SignIn::new(&gate, next, Some(problem)).into_response(),
    })
}

/// It needs no session, since a tab may be older than its session.
pub async fn sign_out(
    Extension(gate): Extension<Arc<Gate>>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let cookie = session_cookie(&headers);
    gate.sessions.end(&cookie).await?;
    Ok(([cookie.clear()], home().await).into_response())
}

pub async fn home() -> Redirect {
    Redirect::to("/")
}

fn callback(gate: &Gate, headers: &HeaderMap) -> Result<Url, Problem> {
    Ok(gate.admission.rules.address(headers)?.with_path(CALLBACK))
}

/// The Origin of a form tells whether a proxy in front speaks TLS.
fn session_cookie(form: &HeaderMap) -> Cookie {
    let is_tls = text(form, "origin").is_some_and(|origin| origin.starts_with("https://"));
    Cookie::session(form).over_tls(is_tls)
}
