//! A value, a revision or a diff without masks, for a user who may see it and has asked.

use askama::Template;
use askama::filters::HtmlSafe;
use axum::Form;
use axum::extract::rejection::FormRejection;
use axum::response::Redirect;
use serde::Deserialize;

use super::address::ReleaseAddress;
use super::diff::Differences;
use super::link::Link;
use super::{Frame, PageResult};
use crate::logbook::{
    Compared, Diff, Layer, Release, RevealDiff, RevealValues, RevisionRef, Values,
};
use crate::values::{Path, Value};
use crate::web::{Problem, Site};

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
    differences: Differences<'a>,
    back: Link,
}

/// The button that reveals a diff.
#[derive(Template)]
#[template(path = "reveal_diff_form.html")]
pub struct DiffButton {
    address: ReleaseAddress,
    from: Option<String>,
    to: String,
    layer: Compared,
}

impl HtmlSafe for DiffButton {}

impl DiffButton {
    /// `None` for a user who may not reveal. The revisions go by their ids.
    pub async fn new(
        site: &Site,
        release: &Release,
        from: Option<&str>,
        to: &str,
        layer: Compared,
    ) -> Result<Option<Self>, Problem> {
        let may_reveal = site.may_reveal(&release.place()).await?;
        let (address, from) = (ReleaseAddress::of(release), from.map(Into::into));
        Ok(may_reveal.then(|| Self { address, from, to: to.into(), layer }))
    }
}

/// It takes a POST, so that no link, preview or crawler can reveal anything.
pub async fn page(
    site: Site,
    frame: Frame,
    address: ReleaseAddress,
    form: Result<Form<RevealForm>, FormRejection>,
) -> PageResult {
    let Form(RevealForm { revision, path, diff, from }) = form?;
    if let Some(layer) = diff {
        let (selector, release) = (address.selector(), address.release.clone());
        let diff = Diff { selector, release, from, to: Some(revision), layer, ..Diff::default() };
        return diff_page(&site, &frame, &address, diff).await;
    }
    let back = address.values(&revision.to_string());
    let values = Values {
        selector: address.selector(),
        release: address.release.clone(),
        revision: Some(revision),
        at: None,
        layer: Layer::Computed,
    };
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
    let (sides, shown) = (["Before", "After"].map(String::from), &comparison.differences);
    let page = RevealedDiff {
        title,
        differences: Differences { address, sides, shown, total: shown.len() },
        back: address.diff(&comparison.to.id).with("from", from).with("layer", layer),
    };
    frame.show(title, &page)
}

/// Where a user arrives who had to sign in first.
pub async fn back(address: ReleaseAddress) -> Redirect {
    Redirect::to(&address.values("").to_string())
}
