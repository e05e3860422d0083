//! Trading the token for a cookie.

use std::sync::Arc;

use askama::Template;
use axum::extract::rejection::FormRejection;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use jiff::Timestamp;
use serde::Deserialize;

use super::Frame;
use super::link::Link;
use crate::web::access::{SESSION_COOKIE, text};
use crate::web::token::SESSION;
use crate::web::{AccessRules, Problem};

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    next: &'a Link,
    was_wrong: bool,
}

/// It stands in for the page that was asked for, which is `next`.
pub fn form(frame: &Frame, next: &Link, was_wrong: bool) -> Response {
    let page = frame.show("Sign in", &SignIn { next, was_wrong });
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], page).into_response()
}

#[derive(Deserialize)]
pub struct Credentials {
    token: String,
    #[serde(default)]
    next: String,
}

pub async fn sign_in(
    Extension(access): Extension<Arc<AccessRules>>,
    uri: Uri,
    headers: HeaderMap,
    credentials: Result<Form<Credentials>, FormRejection>,
) -> Result<Response, Problem> {
    let Form(Credentials { token: offered, next }) = credentials?;
    let next = Link::local(&next);
    let onward = Redirect::to(&next.to_string());
    Ok(match &access.token {
        None => onward.into_response(),
        Some(token) if token.is(&offered) => {
            (cookie(&token.session(Timestamp::now()), SESSION.as_secs(), &headers), onward)
                .into_response()
        }
        Some(_) => form(&Frame::anonymous(&uri), &next, true),
    })
}

pub async fn sign_out(headers: HeaderMap) -> impl IntoResponse {
    (cookie("", 0, &headers), home().await)
}

pub async fn home() -> Redirect {
    Redirect::to("/")
}

/// `Lax`, since an alert's link comes from another site. Only the Origin tells whether a proxy in
/// front speaks TLS.
fn cookie(value: &str, seconds: i64, request: &HeaderMap) -> [(header::HeaderName, String); 1] {
    let is_tls = text(request, "origin").is_some_and(|origin| origin.starts_with("https://"));
    let secure = if is_tls { "; Secure" } else { "" };
    [(
        header::SET_COOKIE,
        format!(
            "{SESSION_COOKIE}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}"
        ),
    )]
}
