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

use super::{Store, random_id};
use crate::text::hex;
use crate::values::Value;

pub(super) const TIME_LIMIT: Duration = Duration::from_secs(10);
const MOST_ROWS: usize = 100_000;
pub(super) const MOST_MEBIBYTES: usize = 32;
pub(super) const LONGEST_SQL: usize = 64 << 10;
/// SQLite has this limit only for a whole process. Recording needs a small part of it.
const LIMIT_MEMORY: &str = "PRAGMA hard_heap_limit = 268435456";

static RUNNING: Semaphore = Semaphore::const_new(2);

#[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct Rows {
    /// No two are the same: a repeated name gets a suffix such as `:2`.
    pub columns: Vec<String>,
    /// Numbers, strings and nulls. A blob is written in hex.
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
        const POSTGRES_QUERY_CANCELED: &str = "57014";
        let Some(cause) = error.as_database_error() else { return Self::Failed(error.to_string()) };
        let (message, code) = (cause.message(), cause.code());
        let relation = message.strip_prefix("relation \"");
        let relation = relation.and_then(|rest| rest.strip_suffix("\" does not exist"));
        match (message.strip_prefix("no such table: ").or(relation), code.as_deref()) {
            (Some(name), _) => Self::NoView(name.trim_start_matches("main.").into()),
            (_, Some(SQLITE_INTERRUPT | POSTGRES_QUERY_CANCELED)) => Self::TooSlow,
            (_, Some(SQLITE_NOMEM)) => Self::TooHungry,
            _ => Self::Failed(message.into()),
        }
    }
}

/// Gives a query its deadline, and its turn.
pub(super) async fn in_turn<F>(query: impl FnOnce(Instant) -> F) -> Result<Rows, QueryError>
where
    F: Future<Output = Result<Rows, QueryError>> + Send + 'static,
{
    let deadline = Instant::now() + TIME_LIMIT;
    let query = query(deadline);
    // SQLite cannot be interrupted within one call of a function. A task of its own keeps the turn
    // until it ends.
    let answer = async {
        let turn = RUNNING.acquire().await;
        tokio::spawn(async move {
            let _turn = turn;
            query.await
        })
        .await
    };
    match tokio::time::timeout_at(deadline.into(), answer).await {
        Ok(ended) => ended.map_err(|error| QueryError::Failed(error.to_string()))?,
        Err(_) => Err(QueryError::TooSlow),
    }
}

/// A table as it grows, within the limits.
pub(super) struct Collector {
    pub table: Rows,
    room: usize,
}

impl Collector {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut taken = HashSet::new();
        let unique = |name: &str| {
            let numbered = (2..).map(|number| format!("{name}:{number}"));
            let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
            candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default()
        };
        let table = Rows { columns: names.map(unique).collect(), rows: Vec::new() };
        Self { table, room: MOST_MEBIBYTES << 20 }
    }

    pub fn take(&mut self, bytes: usize) -> Result<(), QueryError> {
        self.room = self.room.checked_sub(bytes).ok_or(QueryError::TooLarge)?;
        Ok(())
    }

    pub fn push(&mut self, row: Vec<Value>) -> Result<(), QueryError> {
        if self.table.rows.len() == MOST_ROWS {
            return Err(QueryError::TooLarge);
        }
        self.table.rows.push(row);
        Ok(())
    }
}

impl Store {
    pub async fn query(&self, sql: &str) -> Result<Rows, QueryError> {
        check(sql)?;
        let (store, sql) = (self.clone(), sql.to_owned());
        in_turn(move |deadline| async move {
            let mut connection = store.views_only(deadline).await?;
            let rows = fetch(&mut connection, &sql).await;
            connection.close().await?;
            rows
        })
        .await
    }

    async fn views_only(&self, deadline: Instant) -> Result<SqliteConnection, QueryError> {
        let options = SqliteConnectOptions::new()
            .filename(":memory:")
            .read_only(true)
            .pragma("temp_store", "memory");
        let mut connection =
            options.row_buffer_size(1).disable_statement_logging().connect().await?;
        let file = self.file();
        let name = random_id::<16>().map_err(|error| QueryError::Failed(error.to_string()))?;
        let (schema, file) = (format!("s{name}"), file.as_os_str().as_encoded_bytes());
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

async fn fetch(connection: &mut SqliteConnection, sql: &str) -> Result<Rows, QueryError> {
    let statement = connection.prepare(AssertSqlSafe(sql).into_sql_str()).await?;
    let mut collector = Collector::new(statement.columns().iter().map(Column::name));
    let mut stream = statement.query().fetch(connection);
    while let Some(row) = stream.try_next().await? {
        let cells = (0..row.len()).map(|column| cell(&row, column, &mut collector));
        let cells = cells.collect::<Result<_, _>>()?;
        collector.push(cells)?;
    }
    Ok(collector.table)
}

/// Takes the size of the cell from the table's room.
fn cell(row: &SqliteRow, column: usize, collector: &mut Collector) -> Result<Value, QueryError> {
    collector.take(size_of::<Value>())?;
    let raw = row.try_get_raw(column)?;
    Ok(match raw.type_info().name() {
        _ if raw.is_null() => Value::Null,
        "INTEGER" => row.try_get_unchecked::<i64, _>(column)?.into(),
        "REAL" => row.try_get_unchecked::<f64, _>(column)?.into(),
        kind => {
            let bytes: &[u8] = row.try_get_unchecked(column)?;
            collector.take(bytes.len())?;
            if kind == "BLOB" { hex(bytes).into() } else { String::from_utf8_lossy(bytes).into() }
        }
    })
}
