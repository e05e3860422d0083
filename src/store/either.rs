//! Running one statement on SQLite or on PostgreSQL.

use jiff::Timestamp;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Arguments, AssertSqlSafe, FromRow, PgConnection, SqliteConnection, postgres, sqlite};

use super::Result;
use super::sql::{Stamp, json_text, without_nul};

/// A connection to either database, for work that is the same in both.
pub(super) enum Either<'a> {
    Logbook(&'a mut SqliteConnection),
    Archive(&'a mut PgConnection),
}

pub(super) trait Row:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}

impl<T> Row for T where T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{}

#[derive(Clone, serde::Serialize)]
#[serde(untagged)]
pub(super) enum Argument {
    Integer(i64),
    Text(Option<String>),
    Bytes(Vec<u8>),
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

impl Either<'_> {
    pub async fn all<T: Row>(&mut self, sql: &str, arguments: &[Argument]) -> Result<Vec<T>> {
        let sql = AssertSqlSafe(sql);
        Ok(match self {
            Self::Logbook(logbook) => {
                sqlx::query_as_with(sql, for_sqlite(arguments)?).fetch_all(&mut **logbook).await?
            }
            Self::Archive(archive) => {
                sqlx::query_as_with(sql, for_postgres(arguments)?).fetch_all(&mut **archive).await?
            }
        })
    }

    /// The first column of the first row, unless there is none or that is null.
    pub async fn number(&mut self, sql: &str, arguments: &[Argument]) -> Result<Option<i64>> {
        let rows: Vec<(Option<i64>,)> = self.all(sql, arguments).await?;
        Ok(rows.first().and_then(|row| row.0))
    }

    /// Returns how many rows it has changed.
    pub async fn execute(&mut self, sql: &str, arguments: &[Argument]) -> Result<u64> {
        let sql = AssertSqlSafe(sql);
        Ok(match self {
            Self::Logbook(logbook) => {
                let query = sqlx::query_with(sql, for_sqlite(arguments)?);
                query.execute(&mut **logbook).await?.rows_affected()
            }
            Self::Archive(archive) => {
                let query = sqlx::query_with(sql, for_postgres(arguments)?);
                query.execute(&mut **archive).await?.rows_affected()
            }
        })
    }
}

fn for_sqlite(arguments: &[Argument]) -> sqlx::Result<sqlite::SqliteArguments> {
    let mut all = sqlite::SqliteArguments::default();
    for argument in arguments {
        match argument {
            Argument::Integer(number) => all.add(number),
            Argument::Text(text) => all.add(text),
            Argument::Bytes(bytes) => all.add(bytes),
            list => all.add(json_text(list)),
        }
        .map_err(sqlx::Error::Encode)?;
    }
    Ok(all)
}

fn for_postgres(arguments: &[Argument]) -> sqlx::Result<postgres::PgArguments> {
    let mut all = postgres::PgArguments::default();
    for argument in arguments {
        match argument {
            Argument::Integer(number) => all.add(number),
            Argument::Text(text) => all.add(text.as_deref().map(without_nul)),
            Argument::Bytes(bytes) => all.add(bytes),
            Argument::Integers(numbers) => all.add(numbers),
            Argument::Texts(texts) => {
                all.add(texts.iter().map(|text| without_nul(text)).collect::<Vec<_>>())
            }
        }
        .map_err(sqlx::Error::Encode)?;
    }
    Ok(all)
}

macro_rules! arguments {
    ($($from:ty: $convert:expr;)+) => {$(
        impl From<$from> for Argument {
            fn from(value: $from) -> Self {
                $convert(value)
            }
        }
    )+};
}

arguments! {
    i64: Self::Integer;
    u32: |number: u32| Self::Integer(number.into());
    usize: |number: usize| Self::Integer(number.try_into().unwrap_or(i64::MAX));
    &str: |text: &str| Some(text).into();
    Option<&str>: |text: Option<&str>| Self::Text(text.map(Into::into));
    Timestamp: |time| Some(time).into();
    Option<Timestamp>: |time| Self::Text(Stamp(time).text());
    Vec<u8>: Self::Bytes;
    Vec<i64>: Self::Integers;
    Vec<String>: Self::Texts;
    &[i64]: |numbers: &[i64]| Self::Integers(numbers.into());
    &[String]: |texts: &[String]| Self::Texts(texts.into());
}
