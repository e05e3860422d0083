//! Opening a database: for reading, or with its lock, key and migrations for writing.

use std::convert::Infallible;
use std::error::Error;
use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sqlx::migrate::Migrator;
use sqlx::sqlite::{
    SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous,
};
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use super::backup::folder_of;
use super::reader::Database;
use super::{Reader, Result, Store, StoreError, Visibility, Writer, digests};
use crate::seal::{ContentId, Key, KeyError};

pub(super) static MIGRATIONS: Migrator = sqlx::migrate!();
const APPLICATION_ID: i64 = i32::from_be_bytes(*b"HLog") as i64;
const UPGRADED_COPY: &str = "logbook.db";
const REPORT_INTERVAL: Duration = Duration::from_secs(2);
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub struct Location {
    pub database: PathBuf,
    pub key: PathBuf,
}

impl Location {
    /// Unless named, the key is `logbook.key` beside the database.
    pub fn new(database: PathBuf, key: Option<PathBuf>) -> Self {
        Self { key: key.unwrap_or_else(|| database.with_file_name("logbook.key")), database }
    }

    /// A file that belongs to the database, such as `logbook.db-wal`.
    pub fn companion(&self, suffix: &str) -> PathBuf {
        let mut name = self.database.clone().into_os_string();
        name.push(suffix);
        name.into()
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.database)
    }

    pub(super) fn options(&self) -> SqliteConnectOptions {
        SqliteConnectOptions::new()
            .filename(&self.database)
            .busy_timeout(BUSY_TIMEOUT)
            .disable_statement_logging()
    }

    /// The system caches the file for all of them, so a reader keeps only 256 KiB of its own.
    fn for_reading(&self) -> SqliteConnectOptions {
        self.options().read_only(true).pragma("cache_size", "-256")
    }

    pub(super) fn for_writing(&self) -> SqliteConnectOptions {
        self.options()
            .journal_mode(SqliteJournalMode::Wal)
            // A long value takes whole pages of its own, and each commit writes some forty.
            .page_size(2048)
            .auto_vacuum(SqliteAutoVacuum::Incremental)
            // A value that is masked after the fact must not stay behind in a free page.
            .pragma("secure_delete", "on")
            // 4 MiB. The recording waits for a checkpoint, so a larger one would delay a page.
            .pragma("wal_autocheckpoint", "2048")
            .pragma("journal_size_limit", "4194304")
            .pragma("temp_store", "memory")
            .pragma("cache_size", "-1024")
    }

    fn cannot_open(&self, cause: impl Into<Box<dyn Error + Send + Sync>>) -> StoreError {
        StoreError::Open(self.database.clone(), cause.into())
    }

    /// The format of the database, or `None` if it is empty. Reading this changes nothing.
    pub(super) async fn format(&self, connection: &mut SqliteConnection) -> Result<Option<i64>> {
        let sql = "SELECT application_id, (SELECT count(*) FROM sqlite_schema WHERE tbl_name <> '_sqlx_migrations')
                   FROM pragma_application_id";
        match sqlx::query_as::<_, (i64, i64)>(sql).fetch_one(&mut *connection).await {
            Ok((APPLICATION_ID, _)) => {}
            Ok((0, 0)) => return Ok(None),
            Err(error) if !is_not_a_database(&error) => {
                return Err(self.cannot_open(error.to_string()));
            }
            _ => return Err(StoreError::Foreign(self.database.clone())),
        }
        let format = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations")
            .fetch_one(connection)
            .await?;
        if format > latest_format() {
            Err(StoreError::Later(self.database.clone(), format))
        } else {
            Ok(Some(format))
        }
    }

    async fn migrate(&self, key: &Key, format: Option<i64>, has_key: bool) -> Result<()> {
        let mut connection = self.for_writing().connect().await?;
        if has_key && format < Some(digests::FIRST_FORMAT) {
            digests::allow_beginning(&mut connection, key).await?;
        }
        let migrated = MIGRATIONS.run(&mut connection).await;
        migrated.map_err(|error| self.cannot_open(error.to_string()))?;
        if !has_key {
            let mut transaction = connection.begin().await?;
            let insert = sqlx::query("INSERT INTO key_check VALUES (?)");
            insert.bind(&key_check(key)[..]).execute(&mut *transaction).await?;
            let is_empty = sqlx::query_scalar("SELECT NOT EXISTS (SELECT 1 FROM release)");
            if is_empty.fetch_one(&mut *transaction).await? {
                digests::allow_beginning(&mut transaction, key).await?;
            }
            transaction.commit().await?;
        }
        digests::begin(&mut connection, key).await?;
        Ok(connection.close().await?)
    }

    /// A step is one transaction, so the size of the log is all that shows how far it has come.
    async fn report_upgrade(&self) -> Infallible {
        loop {
            tokio::time::sleep(REPORT_INTERVAL).await;
            let mebibytes =
                |suffix| self.companion(suffix).metadata().map_or(0, |it| it.len() >> 20);
            let (size, written) = (mebibytes(""), mebibytes("-wal"));
            tracing::warn!(
                "upgrading the database of {size} MiB to format {}: this step has written {written} MiB",
                latest_format()
            );
        }
    }
}

/// What the right key makes of a fixed text.
pub(super) fn key_check(key: &Key) -> ContentId {
    key.name(b"key check")
}

fn latest_format() -> i64 {
    MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or_default()
}

fn is_not_a_database(error: &sqlx::Error) -> bool {
    const SQLITE_NOTADB: &str = "26";
    error
        .as_database_error()
        .and_then(|error| error.code())
        .is_some_and(|code| code == SQLITE_NOTADB)
}

/// Connections stay open: closing the last one would checkpoint and delete the log.
fn pool(connections: u32) -> SqlitePoolOptions {
    let pool = SqlitePoolOptions::new().max_connections(connections);
    pool.idle_timeout(None).max_lifetime(None).test_before_acquire(false)
}

impl Store {
    pub async fn open(location: Location) -> Result<Self> {
        if !location.database.try_exists().map_err(|error| location.cannot_open(error))? {
            return Err(StoreError::Missing(location.database));
        }
        let store = Self::unchecked(location);
        let Self { location, readers, .. } = &store;
        let mut connection =
            readers.acquire().await.map_err(|error| location.cannot_open(error.to_string()))?;
        match location.format(&mut connection).await? {
            None => Err(StoreError::Missing(location.database.clone())),
            Some(format) if format < latest_format() => {
                drop(connection);
                let database = location.database.clone();
                let upgraded = store.upgraded_copy().await;
                upgraded.map_err(|error| StoreError::Upgrade(database, std::env::temp_dir(), error))
            }
            Some(_) => Ok(store),
        }
    }

    /// The file may be a backup, or belong to an older daemon, so a reader must not migrate it.
    async fn upgraded_copy(self) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let owner_only = std::fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("helm-logbook-").permissions(owner_only).tempdir()?;
        let copy = Location::new(folder.path().join(UPGRADED_COPY), None);
        self.copy_into(folder.path()).await?.persist(&copy.database)?;
        self.readers.close().await;

        let options = copy.options().synchronous(SqliteSynchronous::Off);
        let connection = pool(1).connect_lazy_with(options);
        MIGRATIONS.run(&connection).await?;
        connection.close().await;
        Ok(Self {
            location: self.location,
            upgraded: Some(Arc::new(folder)),
            ..Self::unchecked(copy)
        })
    }

    fn unchecked(location: Location) -> Self {
        Self {
            readers: pool(4).connect_lazy_with(location.for_reading()),
            location,
            upgraded: None,
            held_key: None,
        }
    }

    /// The same without a need for the key's file.
    pub fn holding(self, key: Arc<Key>) -> Self {
        Self { held_key: Some(key), ..self }
    }

    pub fn reader(&self) -> Reader {
        let database =
            Database::Sqlite { readers: self.readers.clone(), store: Arc::new(self.clone()) };
        Reader { database, visibility: Visibility::All }
    }

    /// For the few writes that people make, beside the writer.
    pub(super) async fn connect_to_write(&self) -> Result<SqliteConnection> {
        let options = self.location.options().filename(self.file());
        Ok(options.pragma("temp_store", "memory").connect().await?)
    }

    pub fn is_in_earlier_format(&self) -> bool {
        self.upgraded.is_some()
    }

    /// The file that the answers come from.
    pub(super) fn file(&self) -> PathBuf {
        let copy = self.upgraded.as_ref().map(|folder| folder.path().join(UPGRADED_COPY));
        copy.unwrap_or_else(|| self.location.database.clone())
    }

    /// Reads the key, and checks that it is this database's.
    pub async fn key(&self) -> Result<Arc<Key>> {
        if let Some(key) = &self.held_key {
            return Ok(key.clone());
        }
        let key = Key::read(&self.location.key)?;
        let sql = "SELECT EXISTS (SELECT 1 FROM key_check WHERE fingerprint = ?)";
        let is_right: bool =
            sqlx::query_scalar(sql).bind(&key_check(&key)[..]).fetch_one(&self.readers).await?;
        if is_right {
            Ok(Arc::new(key))
        } else {
            Err(KeyError::Wrong(self.location.key.clone()).into())
        }
    }
}

impl Writer {
    /// Opens or creates the database. A key is made only for a database that has never had one.
    pub async fn open(location: Location) -> Result<Self> {
        let lock = lock(&location)?;
        // SQLite gives the log the same permissions. Closing a file drops SQLite's locks on it, so
        // this comes first.
        private_file(&location.database).map_err(|error| location.cannot_open(error))?;

        let store = Store::unchecked(location.clone());
        // Closing a connection that may write would fold a log into a database that is then
        // refused.
        let probe = location.options().read_only(location.companion("-wal").exists());
        let mut probe =
            probe.connect().await.map_err(|error| location.cannot_open(error.to_string()))?;
        let format = location.format(&mut probe).await?;
        let has_key = format.is_some()
            && sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM key_check)")
                .fetch_one(&mut probe)
                .await?;
        probe.close().await?;
        let key = match Key::read(&location.key) {
            _ if has_key => store.key().await?,
            Err(KeyError::Missing(_)) => Arc::new(Key::create(&location.key)?),
            provided => Arc::new(provided?),
        };
        // A connection from before a migration would expect the old columns.
        store.readers.close().await;

        let is_upgrade = format.is_some_and(|format| format < latest_format());
        tokio::select! {
            migrated = location.migrate(&key, format, has_key) => migrated?,
            never = location.report_upgrade(), if is_upgrade => match never {},
        }

        let connection = pool(1)
            .after_connect(|connection, _| Box::pin(digests::follow_changes(connection)))
            .connect_with(location.for_writing())
            .await?;
        Ok(Self { store: Store::unchecked(location), key, connection, _lock: lock })
    }
}

/// The system releases this lock however the process ends.
pub(super) fn lock(location: &Location) -> Result<File> {
    let create = || {
        if let Some(folder) = location.database.parent() {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        // Two names of one database must share a lock.
        let database =
            location.database.canonicalize().unwrap_or_else(|_| location.database.clone());
        private_file(&Location::new(database, None).companion(".lock"))
    };
    let file = create().map_err(|error| location.cannot_open(error))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError::Locked(location.database.clone())),
        Err(TryLockError::Error(error)) => Err(location.cannot_open(error)),
    }
}

pub(super) fn private_file(path: &Path) -> std::io::Result<File> {
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}
