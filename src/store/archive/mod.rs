//! The archive: a PostgreSQL database to which the logbooks of many clusters are published.
//!
//! Its tables are described in `migrations/archive/`. It has no key and judges nothing. A
//! [`Reader`] answers from it, and a [`publication::Publication`] is the one way in which history gets there.

mod address;
mod catch_up;
mod columns;
mod digests;
mod leaves;
mod overlap;
mod publication;
mod query;
mod records;
mod restore;
mod retention;
mod roles;
mod step;

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::postgres::PgPoolOptions;
use sqlx::{Connection, Executor, PgConnection, PgPool, Postgres};

pub use self::address::{ArchiveAddress, read_password};
pub use self::roles::Duty;
use super::reader::Database;
use super::{Reader, StoreError, Visibility};

/// Each brings the archive to the format of its number.
const MIGRATIONS: [&str; 2] = [
    include_str!("../../../migrations/archive/0001_archive.sql"),
    include_str!("../../../migrations/archive/0002_append_only.sql"),
];
const FORMAT: i64 = MIGRATIONS.len() as i64;
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// How long a question waits for the pool before it asks why, and then for the answer to that.
const POOL_WAIT: Duration = Duration::from_millis(250);
const PROBE_LIMIT: Duration = Duration::from_secs(5);
/// Sent once connected, since PgBouncer refuses settings at the start.
const SESSION: &str = "
    SET search_path = store;
    SET TimeZone = 'UTC';
    SET bytea_output = hex;
    -- Compiling takes longer than any of our statements.
    SET jit = off;
    -- A filter's values decide which index serves it.
    SET plan_cache_mode = force_custom_plan;
    -- A daemon that has vanished must soon give up its cluster's name.
    SET tcp_keepalives_idle = 30;
    SET tcp_keepalives_interval = 5";

#[derive(Clone)]
pub struct Archive {
    address: ArchiveAddress,
    pub(super) pool: PgPool,
}

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("cannot connect to the archive {0}: {1}")]
    Connect(String, String),
    #[error("{0} is not an archive yet: publish to it with `scan --archive` or `serve --archive`")]
    Empty(String),
    #[error(
        "cannot set up or upgrade the archive {0} ({1}): as the database's owner, run any command on it once, such as `helm-logbook releases --db URL`"
    )]
    SetUp(String, sqlx::Error),
    #[error(
        "the archive is in format {0}, which this version of helm-logbook cannot use: upgrade it"
    )]
    Later(i64),
    #[error(
        "the archive holds another logbook's history of cluster {0}, and nothing was overwritten. If this is that cluster, stop the daemon, move its database aside and run `helm-logbook restore` with the cluster's key. If it is another, give it a name of its own with --cluster"
    )]
    OtherLogbook(String),
    #[error(
        "the archive holds more of cluster {0} than this database, which may be an old copy, and nothing was overwritten. Stop the daemon, move its database aside and run `helm-logbook restore`"
    )]
    OlderCopy(String),
    #[error(
        "another daemon is publishing cluster {0}: stop it, or give this one another --cluster"
    )]
    Occupied(String),
    #[error("this role may not publish cluster {0}: see `helm-logbook archive-role`")]
    NotPublisher(String),
    #[error("the archive has no cluster {0} that this role may see")]
    NoCluster(String),
    #[error("that is not the key with which cluster {0} was sealed: name it with --key-file")]
    WrongKey(String),
    #[error("no cluster that this role may see was sealed with that key: name one with --key-file")]
    NoClusterWithKey,
    #[error("the archive did not answer within {0} seconds")]
    Silent(u64),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl ArchiveError {
    /// Whether the archive works, but will not take a cluster from this logbook.
    pub fn is_refusal(&self) -> bool {
        use ArchiveError::*;
        matches!(self, OtherLogbook(_) | OlderCopy(_) | Occupied(_) | NotPublisher(_))
    }
}

impl From<sqlx::Error> for ArchiveError {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(error.into())
    }
}

type Result<T, E = ArchiveError> = std::result::Result<T, E>;

impl Archive {
    /// Connects to nothing yet.
    pub fn new(address: ArchiveAddress) -> Self {
        let pool = PgPoolOptions::new().max_connections(4).acquire_timeout(CONNECT_LIMIT);
        let pool = pool.after_connect(|connection, _| {
            Box::pin(async move { connection.execute(SESSION).await.map(drop) })
        });
        Self { pool: pool.connect_lazy_with(address.options()), address }
    }

    /// Checks that it is there, and brings it to today's format.
    pub async fn open(address: ArchiveAddress) -> Result<Self> {
        let archive = Self::new(address);
        let mut connection = archive.connect().await?;
        if format_of(&mut connection).await? == 0 {
            return Err(ArchiveError::Empty(archive.address.to_string()));
        }
        archive.migrate(&mut connection).await?;
        connection.close().await?;
        Ok(archive)
    }

    pub fn reader(&self) -> Reader {
        Reader { database: Database::Postgres(self.clone()), visibility: Visibility::All }
    }

    pub async fn is_reachable(&self) -> bool {
        self.reader().statement("SELECT FROM format").execute().await.is_ok()
    }

    /// A connection of the pool. That tries a server which is down again and again, and then does
    /// not say why it failed, so while it is slow the server is tried directly.
    pub(super) async fn acquire(&self) -> Result<PoolConnection<Postgres>, StoreError> {
        let outage = async {
            tokio::time::sleep(POOL_WAIT).await;
            let options = self.address.options();
            let probe = tokio::time::timeout(PROBE_LIMIT, PgConnection::connect_with(&options));
            match probe.await.unwrap_or(Err(sqlx::Error::PoolTimedOut)).map_err(explain) {
                Err(outage @ StoreError::ArchiveDown(_)) => return outage,
                Ok(connection) => _ = connection.close().await,
                Err(_) => {}
            }
            std::future::pending().await
        };
        tokio::select! {
            connection = self.pool.acquire() => connection.map_err(explain),
            outage = outage => Err(outage),
        }
    }

    /// A connection of its own. Unlike the pool, this says why there is none.
    async fn connect(&self) -> Result<PgConnection> {
        let options = self.address.options();
        let connected = tokio::time::timeout(CONNECT_LIMIT, async {
            let mut connection = PgConnection::connect_with(&options).await?;
            connection.execute(SESSION).await?;
            Ok::<_, sqlx::Error>(connection)
        });
        let cause = match connected.await {
            Ok(Ok(connection)) => return Ok(connection),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "no answer".into(),
        };
        Err(ArchiveError::Connect(self.address.to_string(), self.address.explain(cause)))
    }

    /// The same, to a database that has its tables, if need be from now on.
    async fn connect_and_set_up(&self) -> Result<PgConnection> {
        let mut connection = self.connect().await?;
        self.migrate(&mut connection).await?;
        Ok(connection)
    }

    async fn migrate(&self, connection: &mut PgConnection) -> Result<()> {
        if format_of(connection).await? >= FORMAT {
            return Ok(());
        }
        let mut transaction = connection.begin().await?;
        // Several daemons may come to it at once.
        let lock = "SELECT pg_advisory_xact_lock(hashtext('helm-logbook'), 0)";
        sqlx::query(lock).execute(&mut *transaction).await?;
        let done = format_of(&mut transaction).await?;
        for migration in MIGRATIONS.into_iter().skip(done as usize) {
            let made = sqlx::raw_sql(migration).execute(&mut *transaction).await;
            made.map_err(|error| ArchiveError::SetUp(self.address.to_string(), error))?;
        }
        Ok(transaction.commit().await?)
    }
}

/// Tells a server that is not there from a statement that failed.
pub(super) fn explain(error: sqlx::Error) -> StoreError {
    StoreError::ArchiveDown(match error {
        sqlx::Error::PoolTimedOut => "timed out".into(),
        sqlx::Error::Io(error) => error.to_string(),
        // It is starting, stopping or recovering from a crash.
        sqlx::Error::Database(error) if error.code().is_some_and(|it| it.starts_with("57P")) => {
            error.message().into()
        }
        other => return other.into(),
    })
}

/// 0 for a database that is no archive yet.
async fn format_of(connection: &mut PgConnection) -> Result<i64> {
    let sql =
        "SELECT EXISTS (SELECT FROM pg_tables WHERE (schemaname, tablename) = ('store', 'format'))";
    if !sqlx::query_scalar(sql).fetch_one(&mut *connection).await? {
        return Ok(0);
    }
    // A reader's role sees only the views, which no format changes.
    let sql = "SELECT has_schema_privilege('store', 'USAGE')";
    if !sqlx::query_scalar(sql).fetch_one(&mut *connection).await? {
        return Ok(FORMAT);
    }
    let sql = "SELECT version, oldest_accepted FROM store.format";
    let (version, oldest_accepted): (i64, i64) = sqlx::query_as(sql).fetch_one(connection).await?;
    if oldest_accepted <= FORMAT { Ok(version) } else { Err(ArchiveError::Later(version)) }
}
