//! One release across namespaces and clusters.

use std::collections::BTreeMap;

use askama::Template;

use super::address::ReleaseAddress;
use super::link::Link;
use super::pager::Pager;
use super::{Frame, PageResult, show};
use crate::logbook::{Drift, DriftColumn, DriftRow, DriftTable, Namesakes};
use crate::web::Site;

/// A fleet has many columns, so a page has as many rows as this leaves room for.
const CELLS_SHOWN: usize = 2000;

#[derive(Template)]
#[template(path = "drift.html")]
struct DriftPage<'a> {
    frame: &'a Frame,
    release: &'a str,
    table: Option<&'a DriftTable>,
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

pub async fn page(site: Site, frame: Frame) -> PageResult {
    let (here, mut table, mut choices) = (&frame.here, None, BTreeMap::new());
    let release = here.filled("release").unwrap_or_default();
    if release.is_empty() {
        choices = site.ask(&Namesakes(None)).await?;
    } else {
        let at = frame.parse("At", &here.typed("at"));
        let question = Drift { selector: here.selector(), release: release.clone(), at };
        table = frame.note(site.ask(&question).await).filter(|_| frame.mistake().is_none());
    }
    let table = table.as_ref();
    let (columns, rows) = table.map_or((0, &[][..]), |it| (it.columns.len(), &it.rows));
    let (rows, pager) = Pager::paginate(here, rows, CELLS_SHOWN.div_ceil(columns + 1));
    frame
        .show("Drift", &DriftPage { frame: &frame, release: &release, table, rows, pager, choices })
}
