//! Reading records back from their parts.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::either::Either;
use super::parts::Parts;
use super::recipe::{follow, parts_named_in};
use super::{Release, Result, Revision, Sealed, Store};
use crate::mask::Secrets;
use crate::release::{Labels, RawRecord, Record};
use crate::review::Parsed;
use crate::seal::{ContentId, Key, Tampered};

/// How much JSON is held at once by what goes through all records.
const BYTES_AT_ONCE: i64 = 4 << 20;

/// A record exactly as it was first seen.
pub struct Stored {
    pub labels: Labels,
    pub json: Vec<u8>,
}

impl Stored {
    pub fn parse(self) -> Result<Parsed> {
        let record = RawRecord::without_limits(&self.json)?.record()?;
        Ok(Parsed { record, labels: self.labels })
    }

    pub fn record(self) -> Result<Record> {
        Ok(self.parse()?.record)
    }
}

impl Store {
    /// The sensitive values that all revisions of `release` have shown.
    pub async fn secrets(&self, key: &Key, release: &Release) -> Result<Secrets> {
        let query =
            sqlx::query_scalar("SELECT secrets FROM review WHERE release = ?").bind(release.pk);
        let sealed: Option<Sealed> = query.fetch_optional(&self.readers).await?;
        Ok(sealed.ok_or(Tampered)?.open(key)?)
    }

    /// The whole record of `revision`, unmasked.
    pub async fn stored(&self, key: &Arc<Key>, revision: &Revision) -> Result<Stored> {
        let query =
            sqlx::query_scalar("SELECT record FROM revision WHERE id = ?").bind(&revision.id);
        let root: Vec<u8> = query.fetch_one(&self.readers).await?;
        Ok(self.records(key, &[root_from(&root)]).await?.pop().ok_or(Tampered)?)
    }

    /// The records with these roots, in their order.
    pub async fn records(&self, key: &Arc<Key>, roots: &[ContentId]) -> Result<Vec<Stored>> {
        self.next_records(key, roots, &mut LastParts::default()).await
    }

    /// The same, for a caller who goes through a history.
    pub async fn next_records(
        &self,
        key: &Arc<Key>,
        roots: &[ContentId],
        last: &mut LastParts,
    ) -> Result<Vec<Stored>> {
        if roots.is_empty() {
            return Ok(Vec::new());
        }
        let mut connection = self.readers.acquire().await?;
        let records = Either::Logbook(&mut connection).assemble(key, "", roots, 0, last).await?;
        Ok(records.into_iter().map(Assembly::finish).collect::<Option<_>>().ok_or(Tampered)?)
    }
}

/// The root and the chart that were opened last. The next are deltas on those.
#[derive(Default)]
pub struct LastParts {
    root: Parts,
    chart: Parts,
}

/// A root that is damaged names no part.
pub fn root_from(column: &[u8]) -> ContentId {
    column.try_into().unwrap_or_default()
}

/// Cuts the revisions of a long history into runs whose records fit in memory together.
pub fn runs<T>(mut revisions: &[T], size: impl Fn(&T) -> i64) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let is_full = |revision: &T| {
            bytes += size(revision);
            bytes >= BYTES_AT_ONCE
        };
        let length = revisions.iter().position(is_full).map_or(revisions.len(), |last| last + 1);
        revisions.split_off(..length).filter(|run| !run.is_empty())
    })
}

/// A record on its way back from its parts.
struct Assembly {
    /// How many times a recipe is still to be followed.
    rounds: u8,
    /// The next recipe, and in the end the record. `None` if a part is damaged.
    text: Option<Vec<u8>>,
    parts: HashSet<ContentId>,
}

impl Assembly {
    fn finish(self) -> Option<Stored> {
        let mut text = self.text?;
        let end = memchr::memchr(b'\n', &text)?;
        let labels = serde_json::from_slice(&text[..end]).ok()?;
        text.drain(..=end);
        Some(Stored { labels, json: text })
    }
}

impl Either<'_> {
    /// `None` for each that is damaged.
    pub async fn intact_records(
        &mut self,
        key: &Arc<Key>,
        cluster: &str,
        roots: &[ContentId],
    ) -> Result<Vec<Option<Stored>>> {
        let records = self.assemble(key, cluster, roots, 0, &mut LastParts::default()).await?;
        Ok(records.into_iter().map(Assembly::finish).collect())
    }

    /// For each record the ids of its parts, without their bases. Only recipes are opened. Of a
    /// damaged record, it gives those up to the recipe that does not open.
    pub async fn parts_of(
        &mut self,
        key: &Arc<Key>,
        roots: &[ContentId],
    ) -> Result<Vec<HashSet<ContentId>>> {
        let with_last = |Assembly { text, mut parts, .. }| {
            parts.extend(parts_named_in(&text.unwrap_or_default()));
            parts
        };
        let records = self.assemble(key, "", roots, 1, &mut LastParts::default()).await?;
        Ok(records.into_iter().map(with_last).collect())
    }

    /// Follows the recipes of each record until so many rounds are `left`.
    async fn assemble(
        &mut self,
        key: &Arc<Key>,
        cluster: &str,
        roots: &[ContentId],
        left: u8,
        last: &mut LastParts,
    ) -> Result<Vec<Assembly>> {
        let parts = self.originals(key, cluster, roots.into(), &mut last.root).await?;
        let begin = |root: &ContentId| {
            let (rounds, recipe) = parts.get(root).and_then(|part| part.split_first()).unzip();
            let rounds = rounds.copied().unwrap_or_default();
            Assembly { rounds, text: recipe.map(Vec::from), parts: HashSet::from([*root]) }
        };
        let mut records: Vec<_> = roots.iter().map(begin).collect();
        drop(parts);

        loop {
            let unfinished: Vec<_> = records.iter_mut().filter(|it| it.rounds > left).collect();
            if unfinished.is_empty() {
                return Ok(records);
            }
            let recipes = unfinished.iter().filter_map(|record| record.text.as_deref());
            let wanted = recipes.flat_map(parts_named_in).collect();
            let parts = self.originals(key, cluster, wanted, &mut last.chart).await?;
            for record in unfinished {
                record.rounds -= 1;
                let Some(recipe) = record.text.take() else { continue };
                record.parts.extend(parts_named_in(&recipe));
                record.text = follow(&recipe, &parts).ok();
            }
        }
    }

    async fn originals(
        &mut self,
        key: &Arc<Key>,
        cluster: &str,
        ids: Vec<ContentId>,
        last: &mut Parts,
    ) -> Result<HashMap<ContentId, Vec<u8>>> {
        let last_id = ids.last().copied();
        let mut originals = HashMap::new();
        for (id, part) in self.open_parts(key, cluster, ids, std::mem::take(last)).await? {
            originals.insert(id, part.content.original());
            last.extend((Some(id) == last_id).then_some((id, part)));
        }
        Ok(originals)
    }
}
