//! What people do beside the daemon: acknowledging, revealing and the like.
//!
//! Acknowledging needs no key. Where the key is at hand, an act's id ends in a keyed hash of it, by
//! which `verify` tells it from one that anybody who can write to the file may have added.

use jiff::{SignedDuration, Timestamp};
use sqlx::Connection;

use super::either::Either;
use super::reader::Database;
use super::sql::{Stamp, json_text};
use super::{Reader, Release, Result, digests, random_id};
use crate::seal::Key;
use crate::text::hex;
use crate::timeline::EventKind;

/// An event that no revision shows.
#[derive(Clone, Copy)]
pub struct Act<'a> {
    pub kind: EventKind,
    pub revision_id: Option<&'a str>,
    pub actor: Option<&'a str>,
    pub reason: Option<&'a str>,
    pub finding: Option<&'a str>,
    pub until: Option<Timestamp>,
}

impl<'a> Act<'a> {
    pub fn new(kind: EventKind, actor: Option<&'a str>) -> Self {
        Self { kind, actor, revision_id: None, reason: None, finding: None, until: None }
    }
}

/// The length of the part of an id that only makes it unique.
const NONCE: usize = 16;

/// The columns of an act that its id vouches for.
#[derive(Default, serde::Serialize, sqlx::FromRow)]
pub(super) struct Signed {
    pub namespace: String,
    pub name: String,
    pub kind: String,
    pub at: Stamp,
    pub actor: Option<String>,
    pub reason: Option<String>,
    pub finding: Option<String>,
    pub until: Stamp,
}

impl Signed {
    /// It starts as `unique` does.
    pub fn id(&self, key: &Key, unique: &str) -> String {
        let nonce = unique.get(..NONCE).unwrap_or_default();
        format!("{nonce}{}", hex(&key.name(json_text(&(nonce, self)).as_bytes())[..12]))
    }
}

impl Reader {
    pub async fn note(&self, release: &Release, act: Act<'_>) -> Result<()> {
        // The last word on a finding counts, whichever machine's clock dated the one before.
        let sql = "SELECT max(at) FROM event WHERE finding = $1";
        let (Stamp(last),) = self.statement(sql).with(act.finding).one().await?;
        let at = Some(Timestamp::now()).max(last.map(|at| at + SignedDuration::from_micros(1)));

        let signed = Signed {
            namespace: release.namespace.clone(),
            name: release.release.clone(),
            kind: act.kind.as_str().into(),
            at: Stamp(at),
            actor: act.actor.map(Into::into),
            reason: act.reason.map(Into::into),
            finding: act.finding.map(Into::into),
            until: Stamp(act.until),
        };
        let with_key = match &self.database {
            Database::Sqlite { store, .. } => store.key().await.ok().map(|key| (store, key)),
            Database::Postgres(_) => None,
        };
        let id = match &with_key {
            Some((_, key)) => signed.id(key, &random_id::<12>()?),
            None => random_id::<12>()?,
        };
        let sql = "
            INSERT INTO event (id, release, revision, kind, at, actor, reason, finding, until)
            VALUES ($1, $2, (SELECT pk FROM revision WHERE id = $3), $4, $5, $6, $7, $8, $9)";
        let insert = self.statement(sql).with(id.as_str()).with(release.pk);
        let insert = insert.with(act.revision_id).with(act.kind.as_str()).with(at).with(act.actor);
        insert.with(act.reason).with(act.finding).with(act.until).execute().await?;

        // Without the key, the digests are left to the next writer.
        let Some((store, key)) = with_key else { return Ok(()) };
        let mut connection = store.connect_to_write().await?;
        digests::follow_changes(&mut connection).await?;
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        digests::update(&mut transaction, &key).await?;
        transaction.commit().await?;
        Ok(connection.close().await?)
    }
}

/// The release of each act that was made without the key.
pub(super) async fn unsigned(
    mut database: Either<'_>,
    cluster: Option<&str>,
    key: &Key,
) -> Result<Vec<String>> {
    #[derive(sqlx::FromRow)]
    struct Row {
        id: String,
        #[sqlx(flatten)]
        act: Signed,
    }
    let sql = "
        SELECT e.id, namespace, name, kind, CASE WHEN kind <> $2 THEN at END AS at, actor, reason,
               finding, until
        FROM event e JOIN release l
            ON l.pk = coalesce((SELECT min(release) FROM finding WHERE id = e.finding), e.release)
        WHERE (ordinal IS NULL OR finding IS NOT NULL) AND cluster = coalesce($1, cluster)
        ORDER BY namespace, name";
    let arguments = [cluster.into(), EventKind::Rewrite.as_str().into()];
    let rows = database.all::<Row>(sql, &arguments).await?.into_iter();
    let unsigned = rows.filter(|row| row.id != row.act.id(key, &row.id));
    Ok(unsigned.map(|Row { act, .. }| format!("{} in {}", act.name, act.namespace)).collect())
}
