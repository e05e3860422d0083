//! A value, a revision or a diff without masks, for a user who may see it and has asked.

use askama::Template;
use axum::Form;
use axum::extract::rejection::FormRejection;
use axum::response::Redirect;
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::link::Link;
use super::{Frame, PageResult, diff, show};
use crate::logbook::{
    Compared, Delta, Diff, Layer, RevealDiff, RevealValues, RevisionRef, RevisionSelector, Values,
};
use crate::values::{Path, Value};
use crate::web::Site;

#[derive(Deserialize)]
pub struct RevealForm {
    revision: RevisionRef,
    /// Without this or `diff`, all values are revealed.
    path: Option<Path>,
    diff: Option<Compared>,
    from: Option<RevisionRef>,
}

#[derive(Template)]
#[template(path = "reveal.html")]
struct RevealPage<'a> {
    subject: &'a str,
    text: String,
    back: Link,
}

#[derive(Template)]
#[template(path = "reveal_diff.html")]
struct RevealedDiff<'a> {
    title: &'a str,
    address: &'a ReleaseAddress,
    shown: &'a [Delta],
    back: Link,
}

/// It takes a POST, so that no link, preview or crawler can reveal anything.
pub async fn page(
    site: Site,
    frame: Frame,
    address: ReleaseAddress,
    form: Result<Form<RevealForm>, FormRejection>,
) -> PageResult {
    let Form(RevealForm { revision, path, diff, from }) = form?;
    let (selector, release) = (address.selector(), address.release.clone());
    if let Some(layer) = diff {
        let diff = Diff { selector, release, from, to: Some(revision), layer, ..Diff::default() };
        return diff_page(&site, &frame, &address, diff).await;
    }
    let back = address.values(&revision.to_string());
    let of = RevisionSelector { selector, release, revision: Some(revision), at: None };
    let values = Values { of, layer: Layer::Computed };
    let text = match site.ask(&RevealValues { values, path: path.clone() }).await? {
        Value::String(text) => text,
        other => format!("{other:#}"),
    };
    let subject = &path.map_or_else(|| "all values".into(), |path| path.to_string());
    frame.show(&format!("{}: {subject}", address.release), &RevealPage { subject, text, back })
}

async fn diff_page(site: &Site, frame: &Frame, address: &ReleaseAddress, diff: Diff) -> PageResult {
    let layer = diff.layer;
    let comparison = site.ask(&RevealDiff(diff)).await?;
    let from = comparison.from.as_ref().map_or("", |from| &from.id);
    let title =
        &format!("{}: revealed diff of revision {}", address.release, comparison.to.revision);
    let back = address.diff(&comparison.to.id).with("from", from).with("layer", layer);
    frame.show(title, &RevealedDiff { title, address, shown: &comparison.differences, back })
}

/// Where a user arrives who had to sign in first.
pub async fn back(address: ReleaseAddress) -> Redirect {
    Redirect::to(&address.values("").to_string())
}
