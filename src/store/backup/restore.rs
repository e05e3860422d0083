//! Putting a backup in place of the database.
//!
//! The backup is copied beside the database and checked there. Only a rename replaces anything.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::blocking;
use crate::seal::{Key, KeyError};
use crate::store::open::{lock, private_file};
use crate::store::{Location, StoreError, Verification, Writer};

#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    #[error("it is not a helm-logbook database")]
    Foreign,
    #[error("a later version of helm-logbook wrote it (format {0})")]
    Later(i64),
    #[error("it is damaged or cut short ({0})")]
    Damaged(String),
    #[error(
        "it is not whole, and so replaces no database: take an earlier backup, or move the database aside. {0}"
    )]
    NotWhole(String),
    #[error("it was not sealed with the key at {0}: name its own with --key-file")]
    WrongKey(PathBuf),
    #[error("another program is using {0}: stop that first")]
    InUse(PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Store(StoreError),
}

impl From<StoreError> for RestoreError {
    /// Most errors would name the draft, which means nothing to the user.
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Foreign(_) => Self::Foreign,
            StoreError::Later(_, format) => Self::Later(format),
            StoreError::Key(KeyError::Wrong(key)) => Self::WrongKey(key),
            other => Self::Store(other),
        }
    }
}

impl From<sqlx::Error> for RestoreError {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error().filter(|_| is_damage(&error)) {
            Some(cause) => Self::Damaged(cause.message().into()),
            None => Self::Store(error.into()),
        }
    }
}

type Result<T> = std::result::Result<T, RestoreError>;

impl Location {
    /// Takes the writer's lock, and leaves the database as it was on any error. A backup with
    /// problems is taken only where there is no database, since it is better than none.
    pub async fn restore(&self, mut backup: impl Read + Send + 'static) -> Result<Verification> {
        let _lock = lock(self)?;
        // Opening the draft must not make a key.
        Key::read(&self.key).map_err(StoreError::from)?;
        // SQLite keeps the log beside the file that a link leads to.
        let database = self.database.canonicalize().unwrap_or_else(|_| self.database.clone());
        let target = Self { database, ..self.clone() };

        let scratch = tempfile::Builder::new().prefix("restoring-").tempdir_in(target.folder())?;
        let draft = Self { database: scratch.path().join("logbook.db"), ..self.clone() };
        let mut file = private_file(&draft.database)?;
        let size = blocking::run(move || io::copy(&mut backup, &mut file)).await?;
        draft.check_pages(size).await?;
        let writer = Writer::open(draft.clone()).await?;
        let restored = writer.store().verify(writer.key()).await;
        writer.close().await;
        let restored = restored?;
        if let Some(problem) = restored.problems.first().filter(|_| target.database.exists()) {
            return Err(RestoreError::NotWhole(problem.clone()));
        }
        draft.empty_log().await?;
        File::open(&draft.database)?.sync_all()?;

        target.empty_log().await?;
        // SQLite would lay the old log over the new file.
        for suffix in ["-wal", "-shm", "-journal"] {
            match fs::remove_file(target.companion(suffix)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        let folder = File::open(target.folder())?;
        folder.sync_all()?;
        fs::rename(&draft.database, &target.database)?;
        folder.sync_all()?;
        Ok(restored)
    }

    /// Whether this file of `size` bytes is a logbook, and whole as far as SQLite can tell.
    async fn check_pages(&self, size: u64) -> Result<()> {
        let mut connection = self.options().connect().await?;
        let checked = async {
            let sql = "SELECT page_count * page_size, (SELECT * FROM pragma_integrity_check)
                       FROM pragma_page_count, pragma_page_size";
            let (expected, verdict): (u64, String) =
                match sqlx::query_as(sql).fetch_one(&mut connection).await {
                    Err(error) if code_of(&error) == Some(SQLITE_NOTADB) => {
                        return Err(RestoreError::Foreign);
                    }
                    row => row?,
                };
            self.format(&mut connection).await?.ok_or(RestoreError::Foreign)?;
            match verdict.as_str() {
                "ok" if size >= expected => Ok(()),
                "ok" => Err(RestoreError::Damaged(format!("{size} of {expected} bytes"))),
                _ => Err(RestoreError::Damaged(verdict)),
            }
        }
        .await;
        connection.close().await?;
        checked
    }

    /// Moves the log's changes into the file, so that removing the log loses nothing.
    async fn empty_log(&self) -> Result<()> {
        if !self.database.exists() || !self.companion("-wal").exists() {
            return Ok(());
        }
        let checkpoint = async {
            let mut connection: SqliteConnection = self.options().connect().await?;
            let query = sqlx::query_scalar::<_, bool>("PRAGMA wal_checkpoint(TRUNCATE)");
            let is_busy = query.fetch_one(&mut connection).await;
            connection.close().await?;
            is_busy
        };
        match checkpoint.await {
            Ok(true) => Err(RestoreError::InUse(self.database.clone())),
            // Damage is the usual reason to restore.
            Err(error) if !is_damage(&error) => Err(error.into()),
            _ => Ok(()),
        }
    }
}

const SQLITE_CORRUPT: u8 = 11;
const SQLITE_NOTADB: u8 = 26;

/// SQLite's primary result code, which is the low byte of the extended one.
fn code_of(error: &sqlx::Error) -> Option<u8> {
    Some(error.as_database_error()?.code()?.parse::<u32>().ok()? as u8)
}

fn is_damage(error: &sqlx::Error) -> bool {
    matches!(code_of(error), Some(SQLITE_CORRUPT | SQLITE_NOTADB))
}
