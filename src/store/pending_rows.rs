//! The rows of a review, as they wait for its commit.
//!
//! A release is committed whole, and its history may be of any length, so all but the last
//! chunk wait compressed.

use std::collections::HashMap;
use std::mem::take;

use jiff::Timestamp;
use serde::Serialize;

use super::sql::{Stamp, json_text};
use crate::audit::{Kind, Origin, Severity};
use crate::review::{LeafRow, RevisionRow, Rows, Source, Written};
use crate::values::{Change, Path};

/// SQLite holds several copies of a chunk while it unfolds it.
const LEAVES_PER_CHUNK: usize = 1000;

#[derive(Default)]
pub struct PendingRows {
    compressed: Vec<[Vec<u8>; 3]>,
    last: Option<[String; 3]>,
}

/// One chunk, as the JSON arrays that the statements of a commit unfold.
pub(super) struct Chunk {
    pub revisions: String,
    pub leaves: String,
    pub findings: String,
}

#[derive(Serialize)]
struct RevisionColumns<'a> {
    pk: i64,
    position: i64,
    installation: u32,
    parent: Option<i64>,
    baseline: Option<i64>,
    has_known_past: bool,
    missing_from: Option<u32>,
    missing_since: Stamp,
    written_at: Stamp,
    was_deployed: bool,
    is_rollback: bool,
    overrides: usize,
    description: &'a str,
    labels: Option<String>,
    images: Option<String>,
    user_changes: usize,
    chart_changes: usize,
}

#[derive(Serialize)]
pub(super) struct LeafColumns<'a> {
    position: i64,
    path: &'a Path,
    /// Whether it ends a state that is already on file.
    replaces: bool,
    until: Option<i64>,
    origin: Option<Origin>,
    computed: Option<String>,
    supplied: Option<String>,
    chart_default: Option<String>,
    #[serde(flatten)]
    change: Option<ChangeColumns>,
}

#[derive(Serialize)]
struct ChangeColumns {
    change: Change,
    before: Option<String>,
    source: Source,
    changed_at: i64,
    changes: usize,
}

#[derive(Serialize)]
struct FindingColumns<'a> {
    id: &'a str,
    revision: i64,
    baseline: &'a Option<(u32, String)>,
    kind: Kind,
    severity: Severity,
    declaration: Option<String>,
    detail: String,
    /// The column has this name in every format, and holds the finding's rank.
    harm: i64,
}

impl PendingRows {
    pub fn push(&mut self, Rows { revisions, findings }: &Rows) {
        if revisions.is_empty() {
            return;
        }
        let mut leaves = revisions.iter().flat_map(|revision| {
            revision.leaves.iter().map(|leaf| {
                LeafColumns::of(leaf, revision.placement.node.position, revision.written_at)
            })
        });
        let mut revisions: Vec<_> = revisions.iter().map(RevisionColumns::of).collect();
        let mut findings: Vec<_> = findings.iter().map(FindingColumns::of).collect();
        loop {
            let mut batch: Vec<_> = leaves.by_ref().take(LEAVES_PER_CHUNK).collect();
            LeafColumns::end_replaced(&mut batch);
            let (revisions, findings) = (take(&mut revisions), take(&mut findings));
            let tables = [json_text(&revisions), json_text(&batch), json_text(&findings)];
            let compress = |json: String| zstd::bulk::compress(json.as_bytes(), -1);
            let earlier = self.last.replace(tables);
            self.compressed.extend(
                earlier.map(|it| it.map(|json| compress(json).expect("the level is valid"))),
            );
            if batch.len() < LEAVES_PER_CHUNK {
                return;
            }
        }
    }

    pub(super) fn chunks(&self) -> impl Iterator<Item = Chunk> {
        let decompress = |compressed: &Vec<u8>| {
            let json = zstd::decode_all(&compressed[..]).expect("`push` has compressed it");
            String::from_utf8(json).expect("JSON is text")
        };
        let earlier = self.compressed.iter().map(move |tables| tables.each_ref().map(decompress));
        let chunk =
            |[revisions, leaves, findings]: [String; 3]| Chunk { revisions, leaves, findings };
        earlier.chain(self.last.clone()).map(chunk)
    }
}

impl<'a> RevisionColumns<'a> {
    fn of(row: &'a RevisionRow) -> Self {
        let placement = &row.placement;
        let images: Vec<_> =
            row.containers.iter().map(|it| [&it.resource, &it.name, &it.image]).collect();
        let changes_by = |source| {
            let changes = row.leaves.iter().filter_map(|leaf| leaf.change.as_ref());
            changes.filter(|change| change.source == source).map(|change| change.count).sum()
        };
        Self {
            pk: placement.node.pk,
            position: placement.node.position,
            installation: placement.node.link.installation,
            parent: placement.parent,
            baseline: placement.baseline,
            has_known_past: placement.has_known_past,
            missing_from: placement.missing.map(|missing| missing.first_number),
            missing_since: Stamp(placement.missing.map(|missing| missing.since)),
            written_at: Stamp(placement.written_at),
            was_deployed: row.was_deployed,
            is_rollback: row.is_rollback,
            overrides: row.overrides,
            description: &row.description,
            labels: (!row.labels.is_empty()).then(|| json_text(&row.labels)),
            images: (!images.is_empty()).then(|| json_text(&images)),
            user_changes: changes_by(Source::User),
            chart_changes: changes_by(Source::Chart),
        }
    }
}

impl<'a> LeafColumns<'a> {
    pub(super) fn of(row: &'a LeafRow, position: i64, written_at: Timestamp) -> Self {
        let LeafRow { path, leaf, replaces, change } = row;
        let (leaf, change) = (leaf.as_ref(), change.as_ref());
        let supplied_otherwise = leaf.filter(|leaf| leaf.supplied != leaf.computed);
        Self {
            position,
            path,
            replaces: *replaces,
            until: None,
            origin: leaf.map(|leaf| leaf.origin),
            computed: leaf.and_then(|leaf| leaf.computed.as_ref()).map(json_text),
            supplied: supplied_otherwise.and_then(|leaf| leaf.supplied.as_ref()).map(json_text),
            chart_default: leaf.and_then(|leaf| leaf.chart_default.as_ref()).map(json_text),
            change: change.map(|change| ChangeColumns {
                change: change.kind,
                before: change.before.as_ref().map(json_text),
                source: change.source,
                changed_at: written_at.as_second(),
                changes: change.count,
            }),
        }
    }

    /// Ends each state that a later one among `leaves` replaces. A row that grows after it was
    /// written splits its page, and leaves both halves half empty.
    fn end_replaced(leaves: &mut [Self]) {
        let mut latest = HashMap::new();
        for index in 0..leaves.len() {
            if let Some(earlier) = latest.insert(leaves[index].path, index)
                && take(&mut leaves[index].replaces)
            {
                leaves[earlier].until = Some(leaves[index].position);
            }
        }
    }
}

impl<'a> FindingColumns<'a> {
    fn of(Written { revision, finding }: &'a Written) -> Self {
        Self {
            id: &finding.id,
            revision: *revision,
            baseline: &finding.baseline,
            kind: finding.kind,
            severity: finding.severity,
            declaration: finding.acknowledgement.as_ref().map(json_text),
            detail: json_text(&finding.detail),
            harm: finding.detail.rank(),
        }
    }
}
