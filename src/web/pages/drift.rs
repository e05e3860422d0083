//! One release across namespaces and clusters.

use std::collections::BTreeMap;

use askama::Template;
use axum::http::StatusCode;

use super::address::ReleaseAddress;
use super::link::Link;
use super::mistake::Mistake;
use super::pager::Pager;
use super::{Frame, StatusAndPage, show};
use crate::logbook::{Drift, DriftChoices, DriftColumn, DriftRow, Spread};
use crate::time;
use crate::web::Site;

/// A fleet has many columns, so a page has as many rows as this leaves room for.
const CELLS_SHOWN: usize = 2000;

#[derive(Template)]
#[template(path = "drift.html")]
struct DriftPage<'a> {
    here: &'a Link,
    release: &'a str,
    mistake: Option<&'a Mistake>,
    spread: Option<&'a Spread>,
    rows: &'a [DriftRow],
    pager: Pager,
    /// Until a release is named, those that there are to compare.
    choices: BTreeMap<String, i64>,
}

impl DriftPage<'_> {
    fn values(&self, column: &DriftColumn) -> Link {
        ReleaseAddress::new(&column.cluster, &column.namespace, self.release)
            .values(&column.revision.id)
    }
}

pub async fn page(site: Site, frame: Frame) -> StatusAndPage {
    let here = &frame.here;
    let release = here.filled("release").unwrap_or_default();
    let answer = ask(&site, here, &release).await;
    let spread = answer.as_ref().ok().and_then(Option::as_ref);

    let (columns, rows) = spread.map_or((0, &[][..]), |it| (it.columns.len(), &it.rows));
    let (rows, pager) = Pager::paginate(here, rows, CELLS_SHOWN.div_ceil(columns + 1));
    let mistake = answer.as_ref().err();
    let choices = if release.is_empty() { site.ask(&DriftChoices).await? } else { BTreeMap::new() };
    let page = DriftPage { here, release: &release, mistake, spread, rows, pager, choices };
    Ok((Mistake::status_of(&answer), frame.show("Drift", &page)?))
}

/// `None` until a release is named.
async fn ask(site: &Site, here: &Link, release: &str) -> Result<Option<Spread>, Mistake> {
    if release.is_empty() {
        return Ok(None);
    }
    let at = here.filled("at").map(|text| time::parse(&text)).transpose();
    let at = at.map_err(|why| Mistake::new(StatusCode::BAD_REQUEST, format!("At: {why}.")))?;
    Ok(Some(site.ask(&Drift { selector: here.selector(), release: release.into(), at }).await?))
}
