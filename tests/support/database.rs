//! A logbook's file as any SQLite client sees it.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, SqliteConnection};
use tokio::runtime::Runtime;

/// One connection, closed when dropped.
pub struct Database {
    runtime: Runtime,
    connection: Option<SqliteConnection>,
}

impl Database {
    /// It leaves the write-ahead log as it finds it.
    pub fn read(file: &Path) -> Self {
        Self::connect(SqliteConnectOptions::new().filename(file).read_only(true))
    }

    pub fn write(file: &Path) -> Self {
        Self::connect(SqliteConnectOptions::new().filename(file).create_if_missing(true))
    }

    fn connect(options: SqliteConnectOptions) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let connection = Some(runtime.block_on(options.connect()).unwrap());
        Self { runtime, connection }
    }

    /// Runs statements, and gives the first column of their rows, which must be text.
    #[track_caller]
    pub fn texts(&mut self, sql: &str) -> Vec<String> {
        let rows =
            sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(self.connection.as_mut().unwrap());
        self.runtime.block_on(rows).unwrap()
    }

    /// How many rows there are in `from`: a table or view, and perhaps a `WHERE` clause.
    #[track_caller]
    pub fn count(&mut self, from: &str) -> usize {
        self.texts(&format!("SELECT CAST(count(*) AS TEXT) FROM {from}"))[0].parse().unwrap()
    }

    #[track_caller]
    pub fn assert_sound(&mut self) {
        assert_eq!(self.texts("PRAGMA integrity_check"), ["ok"]);
        assert_eq!(self.count("pragma_foreign_key_check"), 0);
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            _ = self.runtime.block_on(connection.close());
        }
    }
}
