//! Sealed content: the parts of records, and small values that carry their own id.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::types::Json;
use sqlx::{QueryBuilder, SqliteConnection};

use super::either::Either;
use super::packing::{Packer, Unpacker};
use super::recipe::{SplitRecord, follow, steps};
use super::sql::json_text;
use super::{Result, Store, StoredRelease, StoredRevision, Transaction};
use crate::blocking;
use crate::mask::Secrets;
use crate::release::{Charts, Labels, RawRecord, Record};
use crate::review::Parsed;
use crate::seal::{ContentId, Key, Tampered};
use crate::text::hex;

/// A record exactly as it was first seen.
pub struct Stored {
    pub labels: Labels,
    pub json: Vec<u8>,
}

impl Stored {
    pub fn parse(self, charts: &Charts) -> Result<Parsed> {
        let record = RawRecord::without_limits(&self.json)?.record(charts)?;
        Ok(Parsed { record, labels: self.labels })
    }

    pub fn record(self) -> Result<Record> {
        Ok(self.parse(&Charts::default())?.record)
    }
}

impl Transaction {
    /// Stores those parts of `records` that are new, or are damaged on file.
    pub(super) async fn put_parts(&mut self, records: Vec<Arc<SplitRecord>>) -> Result<()> {
        let sql = "SELECT key FROM jsonb_each(?) wanted
                   WHERE NOT EXISTS (SELECT 1 FROM part WHERE part.id = unhex(wanted.value))";
        let ids = records.iter().flat_map(|record| record.parts()).map(|part| part.id);
        let ids = Vec::from_iter(ids.collect::<HashSet<_>>());
        self.drop_damaged_parts(&ids).await?;
        let query = sqlx::query_scalar(sql).bind(Json(hex_each(&ids)));
        let missing: Vec<u32> = query.fetch_all(&mut *self.sql).await?;
        let mut missing: HashSet<_> =
            missing.into_iter().map(|index| ids[index as usize]).collect();

        let key = self.key.clone();
        let sealed: Vec<_> = blocking::run(move || {
            let mut packer = Packer::new();
            let parts = records.iter().flat_map(|record| record.parts());
            let new = parts.filter(|part| missing.remove(&part.id));
            new.map(|part| (part.id, key.seal(&part.id, &packer.pack_part(&part)))).collect()
        })
        .await;
        for batch in sealed.chunks(256) {
            let mut insert = QueryBuilder::new("INSERT INTO part (id, sealed) ");
            insert.push_values(batch, |mut row, (id, sealed)| {
                row.push_bind(&id[..]).push_bind(sealed);
            });
            insert.build().persistent(false).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}

pub(super) fn hex_each<'a>(ids: impl IntoIterator<Item = &'a ContentId>) -> Vec<String> {
    ids.into_iter().map(|id| hex(id)).collect()
}

/// Parts as they are in the database.
struct SealedParts(Vec<(Vec<u8>, Vec<u8>)>);

impl SealedParts {
    async fn fetch(connection: &mut SqliteConnection, ids: &HashSet<ContentId>) -> Result<Self> {
        let sql = "SELECT part.id, sealed
                   FROM jsonb_each(?) wanted JOIN part ON part.id = unhex(wanted.value)";
        Ok(Self(sqlx::query_as(sql).bind(Json(hex_each(ids))).fetch_all(connection).await?))
    }

    /// Leaves out those that are damaged.
    fn open(self, key: &Key) -> HashMap<ContentId, Vec<u8>> {
        let mut unpacker = Unpacker::new();
        let open = |(id, sealed): (Vec<u8>, Vec<u8>)| -> Result<_, Tampered> {
            let id = id.try_into().map_err(|_| Tampered)?;
            Ok((id, unpacker.unpack(&key.open(&id, &sealed)?)?))
        };
        self.0.into_iter().flat_map(open).collect()
    }
}

impl Store {
    /// The sensitive values that all revisions of `release` have shown.
    pub async fn secrets(&self, key: &Key, release: &StoredRelease) -> Result<Secrets> {
        let query =
            sqlx::query_scalar("SELECT secrets FROM review WHERE release = ?").bind(release.pk);
        let sealed: Option<Sealed> = query.fetch_optional(&self.readers).await?;
        Ok(sealed.ok_or(Tampered)?.open(key)?)
    }

    /// The whole record of `revision`, unmasked.
    pub async fn stored(&self, key: &Arc<Key>, revision: &StoredRevision) -> Result<Stored> {
        let query =
            sqlx::query_scalar("SELECT record FROM revision WHERE id = ?").bind(&revision.id);
        let root: Vec<u8> = query.fetch_one(&self.readers).await?;
        let root = root.try_into().or(Err(Tampered))?;
        Ok(self.records(key, &[root]).await?.pop().ok_or(Tampered)?)
    }

    /// The records with these roots, in their order. Parts that several share are opened once.
    pub async fn records(&self, key: &Arc<Key>, roots: &[ContentId]) -> Result<Vec<Stored>> {
        if roots.is_empty() {
            return Ok(Vec::new());
        }
        let mut connection = self.readers.acquire().await?;
        Either::Logbook(&mut connection).records(key, "", roots).await
    }
}

impl Either<'_> {
    /// The records with these roots. The archive keeps the parts of each `cluster` apart.
    pub async fn records(
        &mut self,
        key: &Arc<Key>,
        cluster: &str,
        roots: &[ContentId],
    ) -> Result<Vec<Stored>> {
        let parts = self.parts(key, cluster, roots.iter().copied().collect()).await?;
        // For each record, how many times a recipe is still to be followed, and the next one.
        let mut recipes = Vec::new();
        for root in roots {
            let root = parts.get(root).and_then(|part| part.split_first()).ok_or(Tampered)?;
            recipes.push((*root.0, root.1.to_vec()));
        }
        loop {
            let unfinished: Vec<_> = recipes.iter_mut().filter(|(depth, _)| *depth > 0).collect();
            if unfinished.is_empty() {
                let records = recipes.into_iter().map(|(_, text)| split_labels(text));
                return Ok(records.collect::<Result<_, _>>()?);
            }
            let wanted = unfinished.iter().flat_map(|(_, recipe)| parts_named_in(recipe));
            let parts = self.parts(key, cluster, wanted.collect()).await?;
            for (depth, recipe) in unfinished {
                *recipe = follow(recipe, &parts)?;
                *depth -= 1;
            }
        }
    }

    async fn parts(
        &mut self,
        key: &Arc<Key>,
        cluster: &str,
        ids: HashSet<ContentId>,
    ) -> Result<HashMap<ContentId, Vec<u8>>> {
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let sealed = match self {
            Self::Logbook(logbook) => SealedParts::fetch(logbook, &ids).await?,
            Self::Archive(archive) => {
                let sql = "SELECT id, sealed FROM part WHERE cluster = $1 AND id = ANY($2)";
                let ids: Vec<_> = ids.iter().map(|id| id.to_vec()).collect();
                let query = sqlx::query_as(sql).bind(cluster).bind(ids);
                SealedParts(query.fetch_all(&mut **archive).await?)
            }
        };
        let key = key.clone();
        Ok(blocking::run(move || sealed.open(&key)).await)
    }
}

fn parts_named_in(recipe: &[u8]) -> HashSet<ContentId> {
    steps(recipe).filter_map(|(_, id)| id.copied()).collect()
}

/// For each of the records with these roots, the ids of its parts. Only recipes are opened. Of a
/// damaged record, it gives those up to the recipe that does not open.
pub(super) async fn parts_of(
    sql: &mut SqliteConnection,
    key: &Key,
    roots: &[ContentId],
) -> Result<Vec<HashSet<ContentId>>> {
    let opened = SealedParts::fetch(sql, &roots.iter().copied().collect()).await?.open(key);
    let mut records = Vec::new();
    for root in roots {
        let (&depth, recipe) =
            opened.get(root).and_then(|part| part.split_first()).unwrap_or((&0, &[]));
        let (mut ids, mut recipe) = (HashSet::from([*root]), recipe.to_vec());
        for _ in 1..depth {
            let named = parts_named_in(&recipe);
            let parts = SealedParts::fetch(sql, &named).await?.open(key);
            recipe = follow(&recipe, &parts).unwrap_or_default();
            ids.extend(named);
        }
        ids.extend(parts_named_in(&recipe));
        records.push(ids);
    }
    Ok(records)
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

/// A value that was compressed and sealed.
#[derive(sqlx::Type)]
#[sqlx(transparent)]
pub(super) struct Sealed(Vec<u8>);

impl Sealed {
    pub fn new(key: &Key, value: &impl Serialize) -> Self {
        Self(seal_inline(key, &Packer::new().pack(json_text(value).as_bytes())))
    }

    pub fn open<T: DeserializeOwned>(&self, key: &Key) -> Result<T, Tampered> {
        let json = Unpacker::new().unpack(&open_inline(key, &self.0)?)?;
        serde_json::from_slice(&json).or(Err(Tampered))
    }
}
