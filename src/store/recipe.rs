//! Cutting a record into parts that other revisions share, and putting it together again byte for
//! byte.
//!
//! A *recipe* is a series of steps, each a little-endian `u32` length, that many literal bytes and,
//! unless the recipe ends there, the id of a part. A record's *root* part is one byte that says how
//! many times to follow a recipe, and then the first recipe: a long recipe is itself cut up. The
//! last step yields the labels as JSON, a newline and the record.

use std::collections::HashMap;
use std::ops::Range;

use fastcdc::v2020::FastCDC;

use super::sql::json_text;
use crate::release::{Labels, Size, Span};
use crate::seal::{ContentId, Key, Tampered};

/// A shorter stretch costs less as a literal than as a part.
const SHORTEST_PART: usize = 128;
/// A longer one is cut where its content says, so that changing one value stores one chunk.
const LONGEST_PART: usize = 32 << 10;

/// A record with its parts located and named. Nothing is compressed until the store turns out to
/// lack it.
pub struct SplitRecord {
    pub(super) json: Vec<u8>,
    spans: Vec<(ContentId, Span)>,
    recipes: Vec<(ContentId, Vec<u8>)>,
    pub(super) root: ContentId,
    pub(super) size: Size,
}

/// The content of a part.
pub struct Part<'a> {
    pub id: ContentId,
    pub bytes: &'a [u8],
    pub is_base64: bool,
}

impl SplitRecord {
    pub fn new(key: &Key, labels: &Labels, json: Vec<u8>, spans: Vec<Span>, size: Size) -> Self {
        let chunked = spans.into_iter().flat_map(|Span { range, is_base64 }| {
            // Chart files change as a whole, and base64 cannot be cut just anywhere.
            let ranges = if is_base64 { vec![range] } else { chunks(&json, range) };
            ranges.into_iter().map(move |range| Span { range, is_base64 })
        });
        let named = |span: Span| (key.name(&json[span.range.clone()]), span);
        let spans: Vec<_> =
            chunked.filter(|span| span.range.len() >= SHORTEST_PART).map(named).collect();

        let (mut recipe, mut literal, mut done) =
            (Vec::new(), format!("{}\n", json_text(labels)).into_bytes(), 0);
        for (id, span) in &spans {
            literal.extend(&json[done..span.range.start]);
            push_step(&mut recipe, &std::mem::take(&mut literal), id);
            done = span.range.end;
        }
        literal.extend(&json[done..]);
        push_step(&mut recipe, &literal, &[]);

        let (mut recipes, mut depth) = (Vec::new(), 1);
        while recipe.len() > LONGEST_PART {
            let mut outer = Vec::new();
            for range in chunks(&recipe, 0..recipe.len()) {
                let chunk = recipe[range].to_vec();
                let id = key.name(&chunk);
                push_step(&mut outer, &[], &id);
                recipes.push((id, chunk));
            }
            (recipe, depth) = (outer, depth + 1);
        }
        recipe.insert(0, depth);
        let root = key.name(&recipe);
        recipes.push((root, recipe));
        Self { json, spans, recipes, root, size }
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let spans = self.spans.iter().map(|(id, span)| Part {
            id: *id,
            bytes: &self.json[span.range.clone()],
            is_base64: span.is_base64,
        });
        spans.chain(self.recipes.iter().map(|(id, bytes)| Part {
            id: *id,
            bytes,
            is_base64: false,
        }))
    }
}

fn chunks(bytes: &[u8], range: Range<usize>) -> Vec<Range<usize>> {
    if range.len() <= LONGEST_PART {
        return vec![range];
    }
    let chunks =
        FastCDC::new(&bytes[range.clone()], LONGEST_PART / 16, LONGEST_PART / 4, LONGEST_PART);
    chunks
        .map(|chunk| range.start + chunk.offset..range.start + chunk.offset + chunk.length)
        .collect()
}

fn push_step(recipe: &mut Vec<u8>, literal: &[u8], id: &[u8]) {
    recipe.extend(
        u32::try_from(literal.len())
            .expect("a record is limited to far less than 4 GiB")
            .to_le_bytes(),
    );
    recipe.extend(literal);
    recipe.extend(id);
}

/// The literal and the part of each step.
pub(super) fn steps(mut recipe: &[u8]) -> impl Iterator<Item = (&[u8], Option<&ContentId>)> {
    std::iter::from_fn(move || {
        let (length, rest) = recipe.split_first_chunk()?;
        let (literal, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let (id, rest) = rest.split_first_chunk().unzip();
        recipe = rest.unwrap_or_default();
        Some((literal, id))
    })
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
