//! One sensitive value, for a user who may see it and has asked.

use askama::Template;
use axum::Form;
use axum::extract::rejection::FormRejection;
use axum::response::Redirect;
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::link::Link;
use super::{Frame, PageResult};
use crate::logbook::{Layer, RevealValues, RevisionRef, Values};
use crate::values::{Path, Value};
use crate::web::Site;

#[derive(Deserialize)]
pub struct RevealForm {
    revision: RevisionRef,
    path: Path,
}

#[derive(Template)]
#[template(path = "reveal.html")]
struct RevealPage<'a> {
    path: &'a Path,
    text: String,
    back: Link,
}

/// It takes a POST, so that no link, preview or crawler can reveal anything.
pub async fn page(
    site: Site,
    frame: Frame,
    address: ReleaseAddress,
    form: Result<Form<RevealForm>, FormRejection>,
) -> PageResult {
    let Form(RevealForm { revision, path }) = form?;
    let back = address.values(&revision.to_string());
    let values = Values {
        selector: address.selector(),
        release: address.release.clone(),
        revision: Some(revision),
        at: None,
        layer: Layer::Computed,
    };
    let text = match site.ask(&RevealValues { values, path: Some(path.clone()) }).await? {
        Value::String(text) => text,
        other => format!("{other:#}"),
    };
    frame.show(&format!("{}: {path}", address.release), &RevealPage { path: &path, text, back })
}

/// Where a user arrives who had to sign in first.
pub async fn back(address: ReleaseAddress) -> Redirect {
    Redirect::to(&address.values("").to_string())
}
