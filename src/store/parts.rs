//! The sealed parts of records.
//!
//! Each is stored once, under a keyed hash of its content, as a delta on its *base*: the same part of
//! the release's record before. Reading one unpacks its whole chain of bases, so chains are short.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sqlx::QueryBuilder;

use super::either::{Argument, Either};
use super::packing::Content;
use super::recipe::{SplitRecord, parts_named_in};
use super::{Result, Transaction};
use crate::blocking;
use crate::seal::{ContentId, Key};
use crate::text::hex;

const LONGEST_CHAIN: usize = 20;
const MOST_BYTES_IN_CHAIN: usize = 48 << 20;

/// As it is in the database.
pub struct SealedPart {
    pub base: Option<ContentId>,
    pub sealed: Vec<u8>,
}

pub struct Part {
    pub content: Content,
    /// How many parts it takes to unpack it, itself included.
    chain: usize,
}

pub type Parts = HashMap<ContentId, Part>;

/// Some parts, with all their bases.
pub struct SealedParts(pub HashMap<ContentId, SealedPart>);

impl Either<'_> {
    /// The archive keeps the parts of each `cluster` apart.
    pub async fn sealed_parts(&mut self, cluster: &str, ids: &[ContentId]) -> Result<SealedParts> {
        let (first, own) = match self {
            _ if ids.is_empty() => return Ok(SealedParts(HashMap::new())),
            Self::Logbook(_) => ("SELECT unhex(value) FROM jsonb_each($1)", "$2 IS NOT NULL"),
            Self::Archive(_) => ("SELECT decode(unnest($1::text[]), 'hex')", "cluster = $2"),
        };
        let sql = format!(
            "WITH RECURSIVE needed (id) AS (
                 {first} UNION SELECT base FROM needed CROSS JOIN part
                 WHERE part.id = needed.id AND {own} AND base IS NOT NULL)
             SELECT part.id, base, sealed FROM needed CROSS JOIN part
             WHERE part.id = needed.id AND {own}"
        );
        let ids = Argument::Texts(ids.iter().map(|id| hex(id)).collect());
        type Row = (Vec<u8>, Option<Vec<u8>>, Vec<u8>);
        let rows: Vec<Row> = self.all(&sql, &[ids, cluster.into()]).await?;
        let parts = rows.into_iter().filter_map(|(id, base, sealed)| {
            let base = base.map(ContentId::try_from).transpose().ok()?;
            Some((id.try_into().ok()?, SealedPart { base, sealed }))
        });
        Ok(SealedParts(parts.collect()))
    }

    /// Adds the parts with these `ids` to those that are `opened`, unless they are damaged or missing.
    pub async fn open_parts(
        &mut self,
        key: &Arc<Key>,
        cluster: &str,
        ids: Vec<ContentId>,
        mut opened: Parts,
    ) -> Result<Parts> {
        let (sealed, key) = (self.sealed_parts(cluster, &ids).await?, key.clone());
        if sealed.0.is_empty() {
            return Ok(opened);
        }
        // It is quickest if the oldest come first.
        let open = move || {
            for id in ids {
                if !opened.contains_key(&id) {
                    opened.extend(sealed.open(&key, &id, &opened).map(|part| (id, part)));
                }
            }
            opened
        };
        Ok(blocking::run(open).await)
    }
}

impl SealedParts {
    fn open(&self, key: &Key, id: &ContentId, opened: &Parts) -> Option<Part> {
        let (mut chain, mut next) = (Vec::new(), Some(*id));
        while let Some(id) = next.filter(|id| !opened.contains_key(id)) {
            // A chain with more links than there are parts goes in a circle.
            let part = self.0.get(&id).filter(|_| chain.len() < self.0.len())?;
            chain.push((id, part));
            next = part.base;
        }

        let mut last = None;
        for (id, SealedPart { base, sealed }) in chain.into_iter().rev() {
            let packed = key.open(&seal_id(key, &id, base.as_ref()), sealed).ok()?;
            let base: Option<&Part> = last.as_ref().or_else(|| opened.get(base.as_ref()?));
            let content = Content::unpack(&packed, base.map(|it| &it.content)).ok()?;
            last = Some(Part { content, chain: base.map_or(0, |it| it.chain) + 1 });
        }
        last
    }
}

/// A part opens only with the base that it was made for.
fn seal_id(key: &Key, id: &ContentId, base: Option<&ContentId>) -> ContentId {
    base.map_or(*id, |base| key.name(&[*id, *base].concat()))
}

impl Transaction {
    /// Stores those parts of one release's `records` that are new, or are damaged on file.
    pub(super) async fn put_parts(
        &mut self,
        [cluster, namespace, name]: [&str; 3],
        records: Vec<Arc<SplitRecord>>,
    ) -> Result<()> {
        let sql = "
            SELECT record FROM revision WHERE release =
                (SELECT pk FROM release WHERE (name, namespace, cluster) = ($1, $2, $3))
            ORDER BY position DESC NULLS FIRST, pk DESC LIMIT 1";
        let query = sqlx::query_scalar(sql).bind(name).bind(namespace).bind(cluster);
        let last_root: Option<Vec<u8>> = query.fetch_optional(&mut *self.sql).await?;
        let last_root = last_root.and_then(|root| ContentId::try_from(root).ok());

        let mut logbook = Either::Logbook(&mut self.sql);
        let on_file =
            logbook.open_parts(&self.key, "", Vec::from_iter(last_root), Parts::new()).await?;
        let recipe = on_file.values().find_map(|root| root.content.bytes.get(1..));
        let last_chart = recipe.and_then(|recipe| parts_named_in(recipe).next());
        let own = records.iter().flat_map(|record| [record.chart, record.root]);
        let wanted = last_chart.into_iter().chain(own).collect();
        let mut on_file = logbook.open_parts(&self.key, "", wanted, on_file).await?;

        let key = self.key.clone();
        let seal = move || {
            let mut new = Vec::new();
            let mut chain = Chain { key: &key, on_file: &mut on_file, new: &mut new };
            chain.add(last_chart, records.iter().map(|it| (it.chart, || it.chart_content())));
            chain.add(last_root, records.iter().map(|it| (it.root, || it.root_content())));
            new
        };
        for batch in blocking::run(seal).await.chunks(256) {
            let mut insert = QueryBuilder::new("INSERT OR REPLACE INTO part (id, base, sealed) ");
            insert.push_values(batch, |mut row, (id, SealedPart { base, sealed })| {
                row.push_bind(&id[..]).push_bind(base.map(Vec::from)).push_bind(sealed);
            });
            insert.build().persistent(false).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Stores a part whole, unless it is damaged. The deltas on it stay valid.
    pub(super) async fn detach_part(&mut self, id: ContentId) -> Result<()> {
        let mut opened = Either::Logbook(&mut self.sql)
            .open_parts(&self.key, "", vec![id], Parts::new())
            .await?;
        let Some(Part { content, .. }) = opened.remove(&id) else { return Ok(()) };
        let key = self.key.clone();
        let sealed = blocking::run(move || key.seal(&id, &content.pack(None))).await;
        let update = sqlx::query("UPDATE part SET base = NULL, sealed = ? WHERE id = ?");
        update.bind(sealed).bind(&id[..]).execute(&mut *self.sql).await?;
        Ok(())
    }
}

struct Chain<'a> {
    key: &'a Key,
    on_file: &'a mut Parts,
    new: &'a mut Vec<(ContentId, SealedPart)>,
}

impl Chain<'_> {
    /// Seals each of `parts` that is not on file, as a delta on the one before it.
    fn add(
        &mut self,
        mut previous: Option<ContentId>,
        parts: impl Iterator<Item = (ContentId, impl FnOnce() -> Content)>,
    ) {
        let Self { key, on_file, new } = self;
        for (id, content) in parts {
            if !on_file.contains_key(&id) {
                let content = content();
                let has_room = |part: &&Part| {
                    part.chain < LONGEST_CHAIN
                        && part.chain * content.bytes.len() < MOST_BYTES_IN_CHAIN
                };
                let part = previous.and_then(|id| on_file.get(&id)).filter(has_room);
                let (base, chain) = (part.and(previous), part.map_or(0, |it| it.chain) + 1);
                let packed = content.pack(part.map(|it| &it.content));
                let sealed = key.seal(&seal_id(key, &id, base.as_ref()), &packed);
                new.push((id, SealedPart { base, sealed }));
                on_file.insert(id, Part { content, chain });
            }
            previous = Some(id);
        }
    }
}

/// Adds the bases of `ids`, given the base of each part that has one.
pub fn add_bases(ids: &mut HashSet<ContentId>, base_of: impl Fn(&ContentId) -> Option<ContentId>) {
    let mut pending = Vec::from_iter(ids.iter().copied());
    while let Some(id) = pending.pop() {
        pending.extend(base_of(&id).filter(|base| ids.insert(*base)));
    }
}
