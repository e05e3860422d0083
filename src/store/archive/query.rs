//! Running a stranger's SQL on the archive's views.
//!
//! Each query gets a connection of its own, and a read-only transaction that PostgreSQL ends in
//! time. The role may reach more than the views, so their names are all that the text may use.

use std::sync::LazyLock;

use futures::TryStreamExt;
use regex::Regex;
use sqlx::{
    AssertSqlSafe, Column, Connection, Executor, PgConnection, SqlSafeStr, Statement, TypeInfo,
};

use super::Archive;
use crate::store::query::{
    Collector, LONGEST_SQL, MOST_MEBIBYTES, QueryError, Rows, TIME_LIMIT, in_turn,
};
use crate::values::Value;

impl Archive {
    pub async fn query(&self, sql: &str) -> Result<Rows, QueryError> {
        let sql = check(sql)?.to_owned();
        let archive = self.clone();
        in_turn(move |_| async move {
            let connection = archive.connect().await;
            let mut connection =
                connection.map_err(|error| QueryError::Failed(error.to_string()))?;
            let rows = fetch(&mut connection, &sql).await;
            connection.close_hard().await?;
            rows
        })
        .await
    }
}

/// The statement, without a semicolon at its end.
fn check(sql: &str) -> Result<&str, QueryError> {
    static INERT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)("[^"]*")|'[^']*'|--[^\r\n]*|/\*(?:[^*/]|\*+[^*/]|/+[^*/])*/*\*+/"#)
            .expect("valid")
    });
    // The tables; the server's own affairs; functions that run a text; and other ways to quote.
    static BEYOND: LazyLock<Regex> = LazyLock::new(|| {
        let names =
            r#"\bstore"?\s*\.|\b(pg_|lo_|dblink|set_config|ts_stat|ts_rewrite|crosstab)|_to_xml"#;
        Regex::new(&format!(r"{names}|[$;\x00]|/\*|u&|\be'")).expect("valid")
    });
    if sql.len() > LONGEST_SQL {
        return Err(QueryError::TooLong);
    }
    let sql = sql.trim_end_matches(|c: char| c == ';' || c.is_ascii_whitespace());
    let lower = sql.to_ascii_lowercase();
    let code = INERT.replace_all(&lower, |found: &regex::Captures| match &found[0] {
        name if name.starts_with('"') => name.to_owned(),
        text if text.starts_with('\'') => "''".into(),
        _ => " ".into(),
    });
    let reads = ["select", "with", "values"].iter().any(|word| code.trim_start().starts_with(word));
    if reads && !BEYOND.is_match(&code) { Ok(sql) } else { Err(QueryError::NotOneSelect) }
}

async fn fetch(connection: &mut PgConnection, sql: &str) -> Result<Rows, QueryError> {
    let begin = format!(
        "BEGIN READ ONLY; SET LOCAL search_path = public; SET LOCAL standard_conforming_strings = on;
         SET LOCAL statement_timeout = {}",
        TIME_LIMIT.as_millis()
    );
    sqlx::raw_sql(AssertSqlSafe(begin)).execute(&mut *connection).await?;
    let statement = connection.prepare(AssertSqlSafe(sql).into_sql_str()).await?;
    let columns = statement.columns();
    let mut collector = Collector::new(columns.iter().map(Column::name));

    let names: Vec<_> = (0..columns.len()).map(|index| format!("c{index}")).collect();
    let cells =
        columns.iter().zip(&names).map(|(it, name)| as_sqlite_has_it(name, it.type_info().name()));
    let wrapped = format!(
        "SELECT left(to_json(ARRAY[{}])::text, {}) FROM ({sql}\n) answer ({})",
        cells.collect::<Vec<_>>().join(", "),
        MOST_MEBIBYTES << 20,
        names.join(", ")
    );
    let mut rows = sqlx::query_scalar::<_, String>(AssertSqlSafe(wrapped)).fetch(connection);
    while let Some(row) = rows.try_next().await? {
        collector.take(row.len() + names.len() * size_of::<Value>())?;
        collector.push(serde_json::from_str(&row).or(Err(QueryError::TooLarge))?)?;
    }
    Ok(collector.table)
}

fn as_sqlite_has_it(column: &str, kind: &str) -> String {
    let value = match kind {
        "INT2" | "INT4" | "INT8" | "FLOAT4" | "FLOAT8" | "NUMERIC" => column.into(),
        "BOOL" => format!("{column}::int"),
        "BYTEA" => format!("encode({column}, 'hex')"),
        "TIMESTAMPTZ" => format!(r#"to_char({column}, 'YYYY-MM-DD"T"HH24:MI:SS.US"000Z"')"#),
        _ => format!("{column}::text"),
    };
    format!("to_json({value})")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("SELECT path::text FROM revision_values WHERE path LIKE 'store.pg_%$'; ", true)]
    #[case("/* a * / b */ SELECT 1 -- pg_sleep", true)]
    #[case("SELECT * FROM \"store\" /**/ . part", false)]
    #[case("SELECT \"pg_read_file\"('x')", false)]
    #[case("SELECT /* /* */ ' */ pg_sleep(1) --'", false)]
    #[case(r"SELECT E'\'', pg_sleep(1) --'", false)]
    #[case("SELECT $$'$$, pg_sleep(1) --'", false)]
    #[case("SELECT query_to_xml('x', true, true, '')", false)]
    #[case("SELECT 1; SELECT 2", false)]
    fn only_what_stays_with_the_views_is_run(#[case] sql: &str, #[case] is_allowed: bool) {
        assert_eq!(super::check(sql).is_ok(), is_allowed);
    }
}
