//! Finding sealed content that no longer opens.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use futures::TryStreamExt;

use super::either::Either;
use super::records::{root_from, runs};
use super::sealed::open_inline;
use super::{Result, Store};
use crate::seal::Key;
use crate::text::enumerate;

/// A release of which something is damaged.
pub struct Damage {
    cluster: String,
    namespace: String,
    release: String,
    /// The numbers of the damaged revisions. If there is none, it is the state of its review.
    revisions: BTreeSet<i64>,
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
    pub async fn damage(&self, key: &Arc<Key>) -> Result<Vec<Damage>> {
        let mut snapshot = self.readers.begin().await?;
        let mut damaged = Either::Logbook(&mut snapshot).damaged_records(key, None).await?;

        let sql = "SELECT release, number, status.description
                   FROM status JOIN revision ON pk = status.revision
                   UNION ALL SELECT release, NULL, checkpoint FROM review WHERE checkpoint IS NOT NULL
                   UNION ALL SELECT release, NULL, secrets FROM review
                   UNION ALL SELECT release, NULL, summary FROM review WHERE summary IS NOT NULL";
        let mut values =
            sqlx::query_as::<_, (i64, Option<i64>, Vec<u8>)>(sql).fetch(&mut *snapshot);
        while let Some((release, number, sealed)) = values.try_next().await? {
            if open_inline(key, &sealed).is_err() {
                damaged.entry(release).or_default().extend(number);
            }
        }
        drop(values);
        Either::Logbook(&mut snapshot).name_damage(damaged).await
    }
}

/// The numbers of the damaged revisions, by the key of their release.
type Damaged = BTreeMap<i64, BTreeSet<i64>>;

impl Either<'_> {
    /// In the archive, those of one `cluster`.
    pub async fn damaged_records(
        &mut self,
        key: &Arc<Key>,
        cluster: Option<&str>,
    ) -> Result<Damaged> {
        let sql = "SELECT release, number, record, record_size FROM revision WHERE release IN
                       (SELECT pk FROM release WHERE cluster = coalesce($1, cluster))
                   ORDER BY release, position";
        let revisions: Vec<(i64, i64, Vec<u8>, i64)> = self.all(sql, &[cluster.into()]).await?;
        let mut damaged = Damaged::new();
        for run in Vec::from_iter(runs(&revisions, |(.., size)| *size)) {
            let roots: Vec<_> = run.iter().map(|(_, _, root, _)| root_from(root)).collect();
            let records = self.intact_records(key, cluster.unwrap_or_default(), &roots).await?;
            for ((release, number, ..), _) in run.iter().zip(records).filter(|it| it.1.is_none()) {
                damaged.entry(*release).or_default().insert(*number);
            }
        }
        Ok(damaged)
    }

    pub async fn name_damage(&mut self, damaged: Damaged) -> Result<Vec<Damage>> {
        let mut named = Vec::new();
        for (pk, revisions) in damaged {
            let sql = "SELECT cluster, namespace, name FROM release WHERE pk = $1";
            if let Some((cluster, namespace, release)) = self.all(sql, &[pk.into()]).await?.pop() {
                named.push(Damage { cluster, namespace, release, revisions });
            }
        }
        Ok(named)
    }
}
