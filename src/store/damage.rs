//! Finding sealed content that no longer opens.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use futures::TryStreamExt;
use sqlx::SqliteConnection;

use super::parts::{open_inline, parts_of};
use super::{Result, Store, StoreError};
use crate::seal::{ContentId, Key};
use crate::text::enumerate;

/// A release of which something is damaged.
pub struct Damage {
    cluster: String,
    namespace: String,
    release: String,
    /// The numbers of the damaged revisions. If there is none, it is the state of its review.
    revisions: BTreeSet<u32>,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cluster, namespace, release, revisions } = self;
        let what = match revisions.len() {
            0 => "the state of its last review".into(),
            1 => format!("revision {}", enumerate(revisions, 1)),
            _ => format!("revisions {}", enumerate(revisions, 10)),
        };
        write!(f, "{release} in {namespace} of cluster {cluster} is damaged: {what}.")
    }
}

impl Store {
    /// Opens all that is sealed, as it is at one moment.
    pub async fn damage(&self, key: &Key) -> Result<Vec<Damage>> {
        let mut snapshot = self.readers.begin().await?;
        let mut damaged = BTreeMap::<i64, BTreeSet<u32>>::new();

        let sound = sound_parts(&mut snapshot, key).await?;
        let sql = "SELECT release, number, record FROM revision";
        let records: Vec<(i64, u32, Vec<u8>)> =
            sqlx::query_as(sql).fetch_all(&mut *snapshot).await?;
        for (release, number, root) in records {
            if !is_whole(&mut snapshot, key, &root, &sound).await? {
                damaged.entry(release).or_default().insert(number);
            }
        }

        let sql = "SELECT release, number, status.description
                   FROM status JOIN revision ON pk = status.revision
                   UNION ALL SELECT release, NULL, checkpoint FROM review
                   UNION ALL SELECT release, NULL, secrets FROM review
                   UNION ALL SELECT release, NULL, summary FROM review WHERE summary IS NOT NULL";
        let mut values =
            sqlx::query_as::<_, (i64, Option<u32>, Vec<u8>)>(sql).fetch(&mut *snapshot);
        while let Some((release, number, sealed)) = values.try_next().await? {
            if open_inline(key, &sealed).is_err() {
                damaged.entry(release).or_default().extend(number);
            }
        }
        drop(values);

        let mut named = Vec::new();
        for (pk, revisions) in damaged {
            let query = sqlx::query_as("SELECT cluster, namespace, name FROM release WHERE pk = ?");
            let (cluster, namespace, release) = query.bind(pk).fetch_one(&mut *snapshot).await?;
            named.push(Damage { cluster, namespace, release, revisions });
        }
        Ok(named)
    }
}

async fn sound_parts(sql: &mut SqliteConnection, key: &Key) -> Result<HashSet<ContentId>> {
    let mut sound = HashSet::new();
    let mut parts =
        sqlx::query_as::<_, (Vec<u8>, Vec<u8>)>("SELECT id, sealed FROM part").fetch(sql);
    while let Some((id, sealed)) = parts.try_next().await? {
        sound.extend(ContentId::try_from(id).ok().filter(|id| key.open(id, &sealed).is_ok()));
    }
    Ok(sound)
}

/// Whether every part of the record with this `root` is there and `sound`.
async fn is_whole(
    sql: &mut SqliteConnection,
    key: &Key,
    root: &[u8],
    sound: &HashSet<ContentId>,
) -> Result<bool> {
    let Ok(root) = root.try_into() else { return Ok(false) };
    match parts_of(sql, key, &[root]).await {
        Ok(records) => Ok(records.iter().all(|parts| parts.is_subset(sound))),
        Err(StoreError::Tampered(_)) => Ok(false),
        Err(error) => Err(error),
    }
}
