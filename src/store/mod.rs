//! All SQL.
//!
//! The tables are described in `migrations/`. A [`Store`] is an open SQLite file, of which there
//! may be any number. A [`Reader`] answers questions from one, or from the archive. The one
//! [`Writer`] records facts and what is derived from them, each in a
//! [`Transaction`].

mod acts;
mod ancestry;
mod archive;
mod backup;
mod changes;
mod commit;
mod coverage;
mod damage;
mod digests;
mod either;
mod erase;
mod events;
mod facts;
mod filter;
mod findings;
mod gauges;
mod history;
mod keys;
mod load;
mod objects;
mod open;
mod outbox;
mod packing;
mod parts;
mod pending_rows;
mod query;
mod reader;
mod recipe;
mod records;
mod releases;
mod remask;
mod retention;
mod sealed;
mod sessions;
mod sql;
mod stale;
mod summary;
mod trim;
mod values;
mod verify;

use std::path::PathBuf;
use std::sync::Arc;

use sqlx::{AssertSqlSafe, Sqlite, SqlitePool};

pub use acts::Act;
pub use ancestry::Ancestor;
pub use archive::{Archive, ArchiveAddress, ArchiveError, Duty, read_password};
pub use changes::{ChangeFilter, ChangedIn, LeafChange, StoredPath};
pub use commit::Derivation;
pub use coverage::{Cluster, Gap, GapKind, UnjudgedRelease, Watch};
pub use events::{Event, EventFilter, FindingTimes};
pub use facts::{Observation, SeenIn, revision_id};
pub use filter::{Order, Period, ReleaseFilter};
pub use findings::{Alarms, Finding, FindingFilter, FindingRef, State};
pub use gauges::{Gauges, OpenCritical, ReleaseGauges};
pub use history::{Revision, Which};
pub use objects::{ObjectName, ObjectState, fingerprint};
pub use open::Location;
pub use pending_rows::PendingRows;
pub use query::Rows;
pub use reader::{Namespace, Reader, Visibility};
pub use recipe::SplitRecord;
pub use records::{LastParts, Stored};
pub use releases::{Recent, Release};
pub use sessions::Sessions;
pub use stale::StaleRelease;
pub use values::{LeafState, Leaves};
pub use verify::Verification;

use self::sealed::Sealed;
use crate::release::Unreadable;
use crate::seal::{Key, KeyError, Tampered};

#[derive(Clone)]
pub struct Store {
    location: Location,
    readers: SqlitePool,
    /// Of a database in an earlier format: the copy in today's, from which the answers come.
    upgraded: Option<Arc<tempfile::TempDir>>,
    /// A key that is in no file.
    held_key: Option<Arc<Key>>,
}

/// Holds the lock that keeps any other writer out.
pub struct Writer {
    store: Store,
    key: Arc<Key>,
    connection: SqlitePool,
    _lock: std::fs::File,
}

/// Rolled back unless it is committed.
pub struct Transaction {
    sql: sqlx::Transaction<'static, Sqlite>,
    key: Arc<Key>,
    /// Marks what it changes, for a review.
    ticket: i64,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "there is no database at {0}: record one with `helm-logbook scan` or `serve`, name another with --db, or ask a daemon with --server"
    )]
    Missing(PathBuf),
    #[error("{0} is not a helm-logbook database: name another file with --db")]
    Foreign(PathBuf),
    #[error("{0} was written by a later version of helm-logbook (format {1}): upgrade to open it")]
    Later(PathBuf, i64),
    #[error(
        "{0} is in an earlier format, and no copy in today's can be made in {1}: name another folder with TMPDIR"
    )]
    Upgrade(PathBuf, PathBuf, #[source] Box<dyn std::error::Error + Send + Sync>),
    #[error(
        "another helm-logbook is already writing to {0}: stop it, or name another database with --db"
    )]
    Locked(PathBuf),
    #[error("cannot open the database {0}")]
    Open(PathBuf, #[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("the system gives no random numbers: {0}")]
    Random(getrandom::Error),
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Tampered(#[from] Tampered),
    #[error("a record on file cannot be read: {0}")]
    Unreadable(#[from] Unreadable),
    #[error("helm-logbook failed on one of its records: please report this as a bug")]
    Panic,
    #[error("the archive's PostgreSQL does not answer: {0}")]
    ArchiveDown(String),
    #[error("database: {0}")]
    Sql(sqlx::Error),
}

// Not `#[from]`: sqlx repeats its cause in its own message.
impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Sql(error)
    }
}

impl StoreError {
    /// Whether it lies with one release, so that trying again is no use and the others can go on.
    pub fn is_of_one_release(&self) -> bool {
        matches!(self, Self::Tampered(_) | Self::Unreadable(_) | Self::Panic)
    }
}

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

fn random_id<const BYTES: usize>() -> Result<String> {
    let mut id = [0; BYTES];
    getrandom::fill(&mut id).map_err(StoreError::Random)?;
    Ok(crate::text::hex(&id))
}

impl Writer {
    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn key(&self) -> &Arc<Key> {
        &self.key
    }

    pub async fn begin(&self) -> Result<Transaction> {
        self.begin_with("PRAGMA synchronous = full; BEGIN IMMEDIATE").await
    }

    /// A power cut may undo this one, until a later one has waited for the disk.
    pub async fn begin_without_sync(&self) -> Result<Transaction> {
        self.begin_with("PRAGMA synchronous = normal; BEGIN IMMEDIATE").await
    }

    async fn begin_with(&self, statement: &'static str) -> Result<Transaction> {
        let mut sql = self.connection.begin_with(statement).await?;
        let next = "SELECT coalesce(max(ticket), 0) + 1 FROM release WHERE ticket IS NOT NULL";
        let ticket = sqlx::query_scalar(next).fetch_one(&mut *sql).await?;
        Ok(Transaction { sql, key: self.key.clone(), ticket })
    }

    /// Empties the write-ahead log, where overwritten text lingers. False if a reader still needs
    /// it.
    pub async fn scrub(&self) -> Result<bool> {
        let mut connection = self.connection.acquire().await?;
        // A reader must not hold up the recording, so this does not wait for one.
        sqlx::query("PRAGMA busy_timeout = 0").execute(&mut *connection).await?;
        let is_busy = sqlx::query_scalar::<_, bool>("PRAGMA wal_checkpoint(TRUNCATE)")
            .fetch_one(&mut *connection)
            .await;
        let wait_again = format!("PRAGMA busy_timeout = {}", open::BUSY_TIMEOUT.as_millis());
        sqlx::query(AssertSqlSafe(wait_again)).execute(&mut *connection).await?;
        Ok(!is_busy?)
    }

    /// Leaves the database as one file, unless another process is reading it.
    pub async fn close(&self) {
        self.store.readers.close().await;
        self.connection.close().await;
    }
}

impl Transaction {
    pub async fn commit(mut self) -> Result<()> {
        digests::update(&mut self.sql, &self.key).await?;
        Ok(self.sql.commit().await?)
    }
}
