//! Running a stranger's SQL on the views.
//!
//! Each query gets a read-only connection of its own. The database is attached to it under a name
//! that nobody can guess, and a temporary view that leads nowhere hides each table. The real views
//! still find their own tables.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use futures::TryStreamExt;
use regex::Regex;
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{
    AssertSqlSafe, Column, ConnectOptions, Connection, Executor, Row, SqlSafeStr, SqliteConnection,
    Statement, TypeInfo, ValueRef,
};
use tokio::sync::Semaphore;

use super::Store;
use crate::text::hex;
use crate::values::Value;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MOST_ROWS: usize = 100_000;
const MOST_MEBIBYTES: usize = 32;
const LONGEST_SQL: usize = 64 << 10;
/// SQLite has this limit only for a whole process. Recording needs a small part of it.
const LIMIT_MEMORY: &str = "PRAGMA hard_heap_limit = 268435456";

static RUNNING: Semaphore = Semaphore::const_new(2);

pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error(
        "a query is one SELECT statement without parameters; it cannot write, attach a file or use a pragma"
    )]
    NotOneSelect,
    #[error("a query is at most {LONGEST_SQL} bytes long")]
    TooLong,
    #[error("the query did not end within {} seconds: narrow it to a release, a path or a period", TIME_LIMIT.as_secs())]
    TooSlow,
    #[error(
        "the result has more than {MOST_ROWS} rows or {MOST_MEBIBYTES} MiB: narrow it, or page with LIMIT and OFFSET"
    )]
    TooLarge,
    #[error("the query needs more than 256 MiB of memory: narrow it before it sorts or groups")]
    TooHungry,
    #[error(
        "there is no view {0}: query revisions, deployments, value_changes, revision_values, images, events, findings or coverage"
    )]
    NoView(String),
    #[error("the query failed: {0}")]
    Failed(String),
}

impl From<sqlx::Error> for QueryError {
    fn from(error: sqlx::Error) -> Self {
        const SQLITE_NOMEM: &str = "7";
        const SQLITE_INTERRUPT: &str = "9";
        let Some(cause) = error.as_database_error() else { return Self::Failed(error.to_string()) };
        match cause.message().strip_prefix("no such table: ") {
            Some(name) => Self::NoView(name.trim_start_matches("main.").into()),
            None if cause.code().is_some_and(|code| code == SQLITE_INTERRUPT) => Self::TooSlow,
            None if cause.code().is_some_and(|code| code == SQLITE_NOMEM) => Self::TooHungry,
            None => Self::Failed(cause.message().into()),
        }
    }
}

impl Store {
    pub async fn query(&self, sql: &str) -> Result<Table, QueryError> {
        check(sql)?;
        let (store, sql, deadline) = (self.clone(), sql.to_owned(), Instant::now() + TIME_LIMIT);
        // SQLite cannot be interrupted within one call of a function. A task of its own keeps the
        // turn until it ends.
        let answer = async {
            let turn = RUNNING.acquire().await;
            tokio::spawn(async move {
                let _turn = turn;
                let mut connection = store.views_only(deadline).await?;
                let rows = fetch(&mut connection, &sql).await;
                connection.close().await?;
                rows
            })
            .await
        };
        match tokio::time::timeout_at(deadline.into(), answer).await {
            Ok(ended) => ended.map_err(|error| QueryError::Failed(error.to_string()))?,
            Err(_) => Err(QueryError::TooSlow),
        }
    }

    async fn views_only(&self, deadline: Instant) -> Result<SqliteConnection, QueryError> {
        let options = SqliteConnectOptions::new()
            .filename(":memory:")
            .read_only(true)
            .pragma("temp_store", "memory");
        let mut connection =
            options.row_buffer_size(1).disable_statement_logging().connect().await?;
        let file = self.file();
        let mut name = [0; 16];
        getrandom::fill(&mut name).map_err(|error| QueryError::Failed(error.to_string()))?;
        let (schema, file) = (format!("s{}", hex(&name)), file.as_os_str().as_encoded_bytes());
        let attach = format!(
            "ATTACH CAST(? AS TEXT) AS {schema}; SELECT name FROM {schema}.sqlite_schema WHERE type = 'table' OR name = 'standing'"
        );
        let tables: Vec<String> =
            sqlx::query_scalar(AssertSqlSafe(attach)).bind(file).fetch_all(&mut connection).await?;

        let hidden = tables.iter().filter(|table| !table.starts_with("sqlite_"));
        let hide: String = hidden
            .map(|table| format!("CREATE TEMP VIEW \"{table}\" AS SELECT * FROM main.\"{table}\";"))
            .collect();
        sqlx::raw_sql(AssertSqlSafe(format!("{hide} {LIMIT_MEMORY}; PRAGMA query_only = on")))
            .execute(&mut connection)
            .await?;
        connection
            .lock_handle()
            .await?
            .set_progress_handler(1000, move || Instant::now() < deadline);
        Ok(connection)
    }
}

/// sqlx runs every statement in a text, and some pragmas act as soon as they are prepared, so this
/// comes first.
fn check(sql: &str) -> Result<(), QueryError> {
    static INERT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?(?:\*/|$)"#)
            .expect("valid")
    });
    if sql.len() > LONGEST_SQL {
        return Err(QueryError::TooLong);
    }
    let sql = sql.to_ascii_lowercase();
    let code = INERT.replace_all(&sql, " ");
    let code = code.trim_start().trim_end_matches(|c: char| c == ';' || c.is_ascii_whitespace());
    let reads = ["select", "with", "values"].iter().any(|word| code.starts_with(word));
    // The name of a parameter may hold a quote, which would throw the pattern off.
    let is_one = !code.contains([';', '$', '@', ':', '#', '?']) && !sql.contains('\0');
    // These are tables of every schema, which no view can hide. A name may be quoted, but not
    // spelled another way.
    let pries = ["pragma_", "dbstat", "sqlite_stat"].iter().any(|name| sql.contains(name));
    if reads && is_one && !pries { Ok(()) } else { Err(QueryError::NotOneSelect) }
}

async fn fetch(connection: &mut SqliteConnection, sql: &str) -> Result<Table, QueryError> {
    let statement = connection.prepare(AssertSqlSafe(sql).into_sql_str()).await?;
    let mut taken = HashSet::new();
    let unique = |name: &str| {
        let candidates =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}:{number}")));
        candidates.into_iter().find(|candidate| taken.insert(candidate.clone())).unwrap_or_default()
    };
    let columns: Vec<_> = statement.columns().iter().map(Column::name).map(unique).collect();

    let (mut rows, mut room) = (Vec::new(), MOST_MEBIBYTES << 20);
    let mut stream = statement.query().fetch(connection);
    while let Some(row) = stream.try_next().await? {
        if rows.len() == MOST_ROWS {
            return Err(QueryError::TooLarge);
        }
        rows.push(
            (0..columns.len())
                .map(|column| cell(&row, column, &mut room))
                .collect::<Result<_, _>>()?,
        );
    }
    Ok(Table { columns, rows })
}

/// Takes the size of the cell from `room`.
fn cell(row: &SqliteRow, column: usize, room: &mut usize) -> Result<Value, QueryError> {
    let mut take =
        |bytes: usize| room.checked_sub(bytes).map(|left| *room = left).ok_or(QueryError::TooLarge);
    take(size_of::<Value>())?;
    let raw = row.try_get_raw(column)?;
    Ok(match raw.type_info().name() {
        _ if raw.is_null() => Value::Null,
        "INTEGER" => row.try_get_unchecked::<i64, _>(column)?.into(),
        "REAL" => row.try_get_unchecked::<f64, _>(column)?.into(),
        kind => {
            let bytes: &[u8] = row.try_get_unchecked(column)?;
            take(bytes.len())?;
            if kind == "BLOB" { hex(bytes).into() } else { String::from_utf8_lossy(bytes).into() }
        }
    })
}
