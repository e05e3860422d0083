//! Checking that a logbook is whole.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::TryStreamExt;
use serde::Serialize;
use sqlx::{Connection, SqliteConnection};

use super::digests::{SUBJECTS, Sums, TOTAL, sums_on_file};
use super::either::Either;
use super::open::MIGRATIONS;
use super::sealed::open_inline;
use super::{Result, Store, acts};
use crate::seal::Key;
use crate::text::{count, enumerate};

#[derive(Default, Serialize)]
pub struct Verification {
    pub releases: i64,
    pub revisions: i64,
    /// A sentence for each thing that is not as it was recorded.
    pub problems: Vec<String>,
    /// A sentence for each thing that could not be checked.
    pub notes: Vec<String>,
}

impl Store {
    pub async fn verify(&self, key: &Arc<Key>) -> Result<Verification> {
        let mut snapshot = self.readers.begin().await?;
        let mut found = Verification::default();
        let sql = "PRAGMA integrity_check(1)";
        let verdict: String = sqlx::query_scalar(sql).fetch_one(&mut *snapshot).await?;
        if verdict != "ok" {
            found.problems.push(format!("The file is damaged: {verdict}."));
        }

        let sql = "SELECT (SELECT count(*) FROM release), (SELECT count(*) FROM revision)";
        (found.releases, found.revisions) = sqlx::query_as(sql).fetch_one(&mut *snapshot).await?;
        if self.is_in_earlier_format() {
            found
                .notes
                .push("An earlier format has no digests, so only its records were checked.".into());
        } else {
            found.compare_digests(&mut snapshot, key).await?;
            found.compare_schema(&mut snapshot).await?;
        }
        drop(snapshot);
        found.problems.extend(self.damage(key).await?.iter().map(ToString::to_string));
        Ok(found)
    }
}

impl Verification {
    async fn compare_digests(&mut self, sql: &mut SqliteConnection, key: &Key) -> Result<()> {
        let mut actual = sums_on_file(sql, key).await?;
        let total = actual.values().copied().fold(Sums::default(), Sums::plus);

        let select = "
            SELECT pk, CAST(sums AS BLOB), CAST(about AS BLOB),
                   name || ' in ' || namespace || ' of cluster ' || cluster
            FROM (SELECT pk FROM release UNION SELECT release FROM digest)
            LEFT JOIN digest ON release = pk LEFT JOIN release USING (pk)";
        type Row = (i64, Option<Vec<u8>>, Option<Vec<u8>>, Option<String>);
        let (mut has_total, known) = (false, self.problems.len());
        for (release, sums, about, names) in
            sqlx::query_as::<_, Row>(select).fetch_all(&mut *sql).await?
        {
            let recorded = sums.and_then(|sealed| Sums::open(key, &sealed));
            let about = about.and_then(|it| String::from_utf8(open_inline(key, &it).ok()?).ok());
            if release == TOTAL {
                has_total = recorded == Some(total);
                self.notes.extend(about.map(|since| format!("Digests are kept since {since}.")));
                continue;
            }

            let actual = actual.remove(&release).unwrap_or_default();
            let differ = |recorded: Sums| {
                let subjects = SUBJECTS.iter().zip(recorded.0.into_iter().zip(actual.0));
                enumerate(subjects.filter(|(_, (a, b))| a != b).map(|(subject, _)| subject), 4)
            };
            let problem = match recorded {
                Some(recorded) if recorded == actual => continue,
                _ if names.is_none() => "was removed".into(),
                Some(recorded) => {
                    format!("is altered: its {} are not as recorded", differ(recorded))
                }
                None => "cannot be vouched for: its digest is damaged or missing".into(),
            };
            let names = about.or(names).unwrap_or("A release".into());
            self.problems.push(format!("{names} {problem}."));
        }
        if !has_total && self.problems.len() == known {
            self.problems.push(
                "The releases do not add up to the logbook's digest: one was removed whole or put \
                 back to an earlier state, or that digest is damaged."
                    .into(),
            );
        }

        self.note_unsigned_acts(acts::unsigned(Either::Logbook(sql), None, key).await?);
        Ok(())
    }

    /// Takes the release of each, in order.
    pub(super) fn note_unsigned_acts(&mut self, mut releases: Vec<String>) {
        if !releases.is_empty() {
            let acts = count(releases.len(), "act");
            releases.dedup();
            let releases = enumerate(releases, 10);
            self.notes
                .push(format!("Not vouched for: {acts} made without the key, on {releases}."));
        }
    }

    /// Another view would give other answers from the same rows, and a trigger could drop new ones.
    async fn compare_schema(&mut self, sql: &mut SqliteConnection) -> Result<()> {
        let mut blank = SqliteConnection::connect("sqlite::memory:").await?;
        MIGRATIONS.run(&mut blank).await.map_err(sqlx::Error::from)?;
        let select = "SELECT type, name, sql FROM sqlite_schema WHERE type IN ('view', 'trigger')";
        type Schema = BTreeSet<(String, String, String)>;
        let actual: Schema = sqlx::query_as(select).fetch(sql).try_collect().await?;
        let expected: Schema = sqlx::query_as(select).fetch(&mut blank).try_collect().await?;
        // A view of the user's own does no harm.
        let added = actual.difference(&expected).filter(|(kind, ..)| kind == "trigger");
        let altered = expected.difference(&actual).chain(added);
        let problems = altered.map(|(kind, name, _)| format!("The {kind} {name} is altered."));
        self.problems.extend(BTreeSet::from_iter(problems));
        Ok(())
    }
}
