//! The half of the store that SQLite and PostgreSQL share.
//!
//! Both have tables of the same names and columns, so each statement is written once, in the SQL
//! that both speak.

use std::fmt::Display;
use std::sync::Arc;

use sqlx::{Connection, SqlitePool};

use super::archive::explain;
use super::either::{Argument, Either, Row};
use super::{Archive, Result, Store, StoreError};

/// Answers questions about what its caller may see, and takes the few writes that people make.
#[derive(Clone)]
pub struct Reader {
    pub(super) database: Database,
    pub(super) visibility: Visibility,
}

#[derive(Clone)]
pub(super) enum Database {
    Sqlite { readers: SqlitePool, store: Arc<Store> },
    Postgres(Archive),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, sqlx::FromRow)]
pub struct Namespace {
    pub cluster: String,
    pub namespace: String,
}

impl Display for Namespace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.namespace, self.cluster)
    }
}

/// What a caller may see. All else reads as if it did not exist.
#[derive(Clone, Debug)]
pub enum Visibility {
    All,
    Only(Arc<[Namespace]>),
}

impl Reader {
    pub fn limited_to(self, visibility: Visibility) -> Self {
        Self { visibility, ..self }
    }

    pub fn archive(&self) -> Option<&Archive> {
        match &self.database {
            Database::Sqlite { .. } => None,
            Database::Postgres(archive) => Some(archive),
        }
    }

    pub fn sees_all(&self) -> bool {
        matches!(self.visibility, Visibility::All)
    }

    pub(super) fn statement(&self, sql: impl Into<String>) -> Statement<'_> {
        Statement { reader: self, sql: sql.into(), arguments: Vec::new() }
    }
}

/// SQL of our own, with everything that comes from a user as an argument.
pub(super) struct Statement<'a> {
    pub reader: &'a Reader,
    sql: String,
    arguments: Vec<Argument>,
}

impl Statement<'_> {
    /// Gives the next of the `$1`, `$2` and so on that the text already has.
    pub fn with(mut self, argument: impl Into<Argument>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub fn push(&mut self, sql: impl Display) -> &mut Self {
        self.sql += &sql.to_string();
        self
    }

    pub fn bind(&mut self, argument: impl Into<Argument>) -> &mut Self {
        self.arguments.push(argument.into());
        let number = self.arguments.len();
        self.push(format_args!("${number}"))
    }

    /// Adds a condition such as `l.cluster =`, if there is something to compare with.
    pub fn and(&mut self, comparison: &str, wanted: Option<impl Into<Argument>>) -> &mut Self {
        match wanted {
            Some(wanted) => self.push(format_args!(" AND {comparison} ")).bind(wanted),
            None => self,
        }
    }

    /// Adds the condition that `column` is in a list, if there is one.
    pub fn and_among(&mut self, column: &str, list: Option<impl Into<Argument>>) -> &mut Self {
        let Some(list) = list else { return self };
        let (start, end) = match self.reader.database {
            Database::Sqlite { .. } => ("IN (SELECT value FROM json_each(", "))"),
            Database::Postgres(_) => ("= ANY(", ")"),
        };
        self.push(format_args!(" AND {column} {start}")).bind(list).push(end)
    }

    /// Adds the condition that `column` holds `part`.
    pub fn and_contains(&mut self, column: &str, part: &str) -> &mut Self {
        let find = if self.reader.archive().is_some() { "strpos" } else { "instr" };
        self.push(format_args!(" AND {find}({column}, ")).bind(part).push(") > 0")
    }

    pub async fn all<T: Row>(&mut self) -> Result<Vec<T>> {
        let Self { reader, sql, arguments } = self;
        match &reader.database {
            Database::Sqlite { readers, .. } => {
                Either::Logbook(&mut *readers.acquire().await?).all(sql, arguments).await
            }
            Database::Postgres(archive) => {
                match Either::Archive(&mut *archive.acquire().await?).all(sql, arguments).await {
                    Err(StoreError::Sql(error)) => Err(explain(error)),
                    rows => rows,
                }
            }
        }
    }

    /// The first column of each row.
    pub async fn column<T>(&mut self) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        Ok(self.all().await?.into_iter().map(|(value,)| value).collect())
    }

    pub async fn first<T: Row>(&mut self) -> Result<Option<T>> {
        Ok(self.push(" LIMIT 1").all().await?.pop())
    }

    pub async fn one<T: Row>(&mut self) -> Result<T> {
        Ok(self.first().await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The one number that it selects.
    pub async fn count(&mut self) -> Result<usize> {
        let (count,): (Option<i64>,) = self.one().await?;
        Ok(count.and_then(|count| count.try_into().ok()).unwrap_or_default())
    }

    pub async fn execute(&mut self) -> Result<()> {
        let Database::Sqlite { store, .. } = &self.reader.database else {
            return self.all::<()>().await.map(drop);
        };
        let mut connection = store.connect_to_write().await?;
        Either::Logbook(&mut connection).execute(&self.sql, &self.arguments).await?;
        Ok(connection.close().await?)
    }
}
