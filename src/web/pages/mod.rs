//! The pages: a file for each, with its template in `../templates`. They show answers, and judge
//! nothing themselves.

mod address;
mod assets;
mod blame;
mod changes;
mod diff;
mod drift;
mod finding;
mod findings;
mod frame;
mod highlight;
mod lines;
mod link;
mod mistake;
mod overview;
mod pager;
mod plot;
mod release;
mod reveal;
mod revisions;
mod show;
mod sign_in;
mod sync;
mod values;

use axum::Router;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{MethodRouter, get, post};

pub use self::frame::Frame;
pub use self::sign_in::ask_to_sign_in;
use super::Problem;

type PageResult = Result<(StatusCode, Html<String>), Problem>;

/// Every page. The OpenAPI document lists these paths, and a test walks them from there as a user
/// of one namespace.
pub(super) fn routes() -> Vec<(&'static str, MethodRouter)> {
    vec![
        ("/", get(overview::page)),
        ("/findings", get(findings::page)),
        ("/findings/{id}", get(finding::page).post(finding::acknowledge)),
        ("/releases/{namespace}/{release}", get(release::page)),
        ("/releases/{namespace}/{release}/diff", get(diff::page)),
        ("/releases/{namespace}/{release}/values", get(values::page)),
        ("/releases/{namespace}/{release}/blame", get(blame::page)),
        ("/releases/{namespace}/{release}/reveal", post(reveal::page).get(reveal::back)),
        ("/changes", get(changes::page)),
        ("/drift", get(drift::page)),
        ("/sign-in", post(sign_in::with_token).get(sign_in::home)),
        ("/sign-in/provider", get(sign_in::to_provider)),
        (sign_in::CALLBACK, get(sign_in::from_provider)),
        ("/sign-out", post(sign_in::sign_out).get(sign_in::home)),
        ("/assets/{name}", get(assets::serve)),
    ]
}

pub(super) fn router() -> Router {
    routes().into_iter().fold(Router::new(), |router, (path, page)| router.route(path, page))
}

/// What a browser needs in order to sign in.
pub fn is_public(path: &str) -> bool {
    matches!(path, "/sign-in" | "/sign-in/provider" | sign_in::CALLBACK | "/sign-out")
        || path.starts_with("/assets/")
}

/// A form sends the fields that were left empty too.
fn filled(field: &str) -> Option<String> {
    Some(field.trim().to_owned()).filter(|text| !text.is_empty())
}
