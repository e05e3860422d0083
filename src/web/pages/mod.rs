//! The pages: a file for each, with its template in `../templates`. They show answers, and judge
//! nothing themselves.

mod address;
mod assets;
mod changes;
mod diff;
mod findings;
mod frame;
mod link;
mod overview;
mod pager;
mod plot;
mod release;
mod show;
mod sign_in;
mod values;

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::response::Html;
use axum::routing::{get, post};
use serde::de::DeserializeOwned;

pub use self::frame::Frame;
use super::{Problem, Site};

type PageResult = Result<Html<String>, Problem>;

pub(super) fn router() -> Router<Arc<Site>> {
    Router::new()
        .route("/", get(overview::page))
        .route("/findings", get(findings::list))
        .route("/findings/{id}", get(findings::page).post(findings::acknowledge))
        .route("/releases/{namespace}/{release}", get(release::page))
        .route("/releases/{namespace}/{release}/diff", get(diff::page))
        .route("/releases/{namespace}/{release}/values", get(values::tree))
        .route("/releases/{namespace}/{release}/blame", get(values::history))
        .route("/changes", get(changes::page))
        .route("/sign-in", post(sign_in::sign_in).get(sign_in::home))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/assets/{name}", get(assets::serve))
}

/// What a browser needs in order to sign in.
pub fn is_public(path: &str) -> bool {
    path == "/sign-in" || path.starts_with("/assets/")
}

/// A page's query string. A bad one gets an error page.
struct QueryString<T>(T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for QueryString<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(Query::try_from_uri(&parts.uri)?.0))
    }
}

/// A form sends the fields that were left empty too.
fn filled(field: &str) -> Option<String> {
    Some(field.trim().to_owned()).filter(|text| !text.is_empty())
}
