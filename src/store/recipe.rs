//! Cutting a record into parts, and putting it together again byte for byte.
//!
//! A *recipe* is a series of steps, each a little-endian `u32` length, that many literal bytes and,
//! unless the recipe ends there, the id of a part. A record's *root* part is one byte that says how
//! many times to follow a recipe, and then the first recipe. The last step yields the labels as JSON,
//! a newline and the record.
//!
//! A new root names one part, the chart. Those of formats 1 and 2 name many, in several rounds.

use std::collections::HashMap;

use super::packing::{Content, push_counted, split_counted};
use super::sql::json_text;
use crate::release::{ChartSpan, Labels, Size};
use crate::seal::{ContentId, Key, Tampered};

/// A record with its parts located and named. Nothing is compressed until the store turns out to
/// lack it.
pub struct SplitRecord {
    pub(super) json: Vec<u8>,
    labels: String,
    span: ChartSpan,
    pub(super) chart: ContentId,
    pub(super) root: ContentId,
    pub(super) size: Size,
}

impl SplitRecord {
    pub fn new(key: &Key, labels: &Labels, json: Vec<u8>, span: ChartSpan, size: Size) -> Self {
        let (labels, chart) = (json_text(labels) + "\n", key.name(&json[span.range.clone()]));
        let mut record = Self { json, labels, span, chart, root: ContentId::default(), size };
        record.root = key.name(&record.recipe());
        record
    }

    pub(super) fn root_content(&self) -> Content {
        Content::plain(self.recipe())
    }

    pub(super) fn chart_content(&self) -> Content {
        Content::of_chart(&self.json, &self.span)
    }

    fn recipe(&self) -> Vec<u8> {
        let Self { json, labels, span, chart, .. } = self;
        let mut recipe = vec![1];
        push_counted(&mut recipe, &[labels.as_bytes(), &json[..span.range.start]].concat());
        recipe.extend(chart);
        push_counted(&mut recipe, &json[span.range.end..]);
        recipe
    }
}

/// The literal and the part of each step.
fn steps(mut recipe: &[u8]) -> impl Iterator<Item = (&[u8], Option<&ContentId>)> {
    std::iter::from_fn(move || {
        let (literal, rest) = split_counted(recipe)?;
        let (id, rest) = rest.split_first_chunk().unzip();
        recipe = rest.unwrap_or_default();
        Some((literal, id))
    })
}

pub(super) fn parts_named_in(recipe: &[u8]) -> impl Iterator<Item = ContentId> {
    steps(recipe).filter_map(|(_, id)| id.copied())
}

pub(super) fn follow(
    recipe: &[u8],
    parts: &HashMap<ContentId, Vec<u8>>,
) -> Result<Vec<u8>, Tampered> {
    let mut pieces = Vec::new();
    for (literal, id) in steps(recipe) {
        pieces.push(literal);
        if let Some(id) = id {
            pieces.push(parts.get(id).ok_or(Tampered)?);
        }
    }
    Ok(pieces.concat())
}
