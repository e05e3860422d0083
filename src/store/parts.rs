//! Sealed content: the parts of records, and small values that carry their own id.

use std::collections::{HashMap, HashSet};

use sqlx::types::Json;
use sqlx::{QueryBuilder, SqliteConnection};

use super::packing::{Packer, Unpacker};
use super::recipe::{Cut, follow, steps};
use super::{Result, Transaction};
use crate::release::{Labels, Outline, Record};
use crate::seal::{ContentId, Key, Tampered};
use crate::text::hex;

/// A record exactly as it was first seen.
pub struct Stored {
    pub labels: Labels,
    pub json: Vec<u8>,
}

impl Stored {
    /// It was parsed before it was stored, so a failure means damage.
    pub fn record(&self) -> Result<Record, Tampered> {
        Outline::without_limits(&self.json)
            .and_then(|outline| outline.record())
            .map_err(|_| Tampered)
    }
}

impl Transaction {
    /// Stores those parts of `cuts` that are new.
    pub(super) async fn put_parts(&mut self, cuts: &[&Cut]) -> Result<()> {
        let mut seen = HashSet::new();
        let parts: Vec<_> =
            cuts.iter().flat_map(|cut| cut.parts()).filter(|part| seen.insert(part.id)).collect();
        let sql = "SELECT key FROM jsonb_each(?) wanted WHERE NOT EXISTS (SELECT 1 FROM part WHERE part.id = unhex(wanted.value))";
        let ids: Vec<_> = parts.iter().map(|part| hex(&part.id)).collect();
        let missing: Vec<u32> =
            sqlx::query_scalar(sql).bind(Json(ids)).fetch_all(&mut *self.sql).await?;

        let mut packer = Packer::new();
        for batch in missing.chunks(256) {
            let mut insert = QueryBuilder::new("INSERT INTO part (id, sealed) ");
            insert.push_values(
                batch.iter().map(|&index| &parts[index as usize]),
                |mut row, part| {
                    row.push_bind(part.id.to_vec())
                        .push_bind(self.key.seal(&part.id, &packer.pack_part(part)));
                },
            );
            insert.build().persistent(false).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}

/// Parts as they are in the database.
pub(super) struct Layer(Vec<(Vec<u8>, Vec<u8>)>);

impl Layer {
    pub async fn fetch(connection: &mut SqliteConnection, ids: HashSet<ContentId>) -> Result<Self> {
        let sql = "SELECT part.id, sealed FROM jsonb_each(?) wanted JOIN part ON part.id = unhex(wanted.value)";
        let ids: Vec<_> = ids.iter().map(|id| hex(id)).collect();
        Ok(Self(sqlx::query_as(sql).bind(Json(ids)).fetch_all(connection).await?))
    }

    fn open(self, key: &Key) -> Result<HashMap<ContentId, Vec<u8>>, Tampered> {
        let mut unpacker = Unpacker::new();
        let open = |(id, sealed): (Vec<u8>, Vec<u8>)| {
            let id = id.try_into().map_err(|_| Tampered)?;
            Ok((id, unpacker.unpack(&key.open(&id, &sealed)?)?))
        };
        self.0.into_iter().map(open).collect()
    }
}

/// The records with these roots, in their order. Parts that several share are fetched and opened
/// once.
pub(super) async fn assemble<F: Future<Output = Result<Layer>>>(
    key: &Key,
    roots: &[ContentId],
    fetch: impl Fn(HashSet<ContentId>) -> F,
) -> Result<Vec<Stored>> {
    let parts = fetch(roots.iter().copied().collect()).await?.open(key)?;
    let start = |root| {
        parts
            .get(root)
            .and_then(|part| part.split_first())
            .map(|(&depth, recipe)| (depth, recipe.to_vec()))
    };
    // For each record, how many times a recipe is still to be followed, and the next one.
    let mut recipes: Vec<(u8, Vec<u8>)> =
        roots.iter().map(start).collect::<Option<_>>().ok_or(Tampered)?;
    loop {
        let unfinished: Vec<_> = recipes.iter_mut().filter(|(depth, _)| *depth > 0).collect();
        if unfinished.is_empty() {
            return Ok(recipes
                .into_iter()
                .map(|(_, text)| split_labels(text))
                .collect::<Result<_, _>>()?);
        }
        let wanted = unfinished
            .iter()
            .flat_map(|(_, recipe)| steps(recipe))
            .filter_map(|(_, id)| id.copied())
            .collect();
        let parts = fetch(wanted).await?.open(key)?;
        for (depth, recipe) in unfinished {
            (*depth, *recipe) = (*depth - 1, follow(recipe, &parts)?);
        }
    }
}

/// The ids of all the parts that the records with these roots are made of. Only recipes are opened.
pub(super) async fn parts_of(
    sql: &mut SqliteConnection,
    key: &Key,
    roots: &[ContentId],
) -> Result<HashSet<ContentId>> {
    let named =
        |recipe: &[u8]| steps(recipe).filter_map(|(_, id)| id.copied()).collect::<HashSet<_>>();
    let mut ids: HashSet<_> = roots.iter().copied().collect();
    let opened = Layer::fetch(sql, ids.clone()).await?.open(key)?;
    for root in roots {
        let (&depth, recipe) =
            opened.get(root).and_then(|part| part.split_first()).ok_or(Tampered)?;
        let mut recipe = recipe.to_vec();
        for _ in 1..depth {
            ids.extend(named(&recipe));
            recipe = follow(&recipe, &Layer::fetch(sql, named(&recipe)).await?.open(key)?)?;
        }
        ids.extend(named(&recipe));
    }
    Ok(ids)
}

fn split_labels(mut text: Vec<u8>) -> Result<Stored, Tampered> {
    let end = memchr::memchr(b'\n', &text).ok_or(Tampered)?;
    let labels = serde_json::from_slice(&text[..end]).map_err(|_| Tampered)?;
    text.drain(..=end);
    Ok(Stored { labels, json: text })
}

/// Seals a value that is kept in a column of its own: its id, and then the ciphertext.
pub(super) fn seal_inline(key: &Key, content: &[u8]) -> Vec<u8> {
    let id = key.name(content);
    [&id[..], &key.seal(&id, content)].concat()
}

pub(super) fn open_inline(key: &Key, sealed: &[u8]) -> Result<Vec<u8>, Tampered> {
    let (id, sealed) = sealed.split_first_chunk().ok_or(Tampered)?;
    key.open(id, sealed)
}
