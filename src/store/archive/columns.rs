//! The columns that are the same in both databases. Rows travel between them as JSON.

use std::time::Duration;

use futures::stream::{BoxStream, Fuse};
use futures::{StreamExt, TryStreamExt};
use sqlx::{AssertSqlSafe, PgConnection};

use super::{ArchiveError, Result};

const BYTES_AT_ONCE: usize = 256 << 10;
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Columns {
    pub table: &'static str,
    /// Names, with spaces between them.
    pub plain: &'static str,
    pub blobs: &'static str,
}

pub const REVISION: Columns = Columns {
    table: "revision",
    plain: "id number first_deployed deployed_at recorded_at deleted_at written_at driver status
            was_seen_in_cluster record_size record_values chart chart_version app_version subcharts
            helm client actor has_known_past shown_status missing_from missing_since was_deployed
            is_rollback overrides description labels images user_changes chart_changes rules
            follows_first_sync uid",
    blobs: "record",
};
pub const STATUS: Columns =
    Columns { table: "status", plain: "status at actor", blobs: "description" };
pub const RESTORE: Columns = Columns { table: "restore", plain: "at", blobs: "" };
pub const DEPLOYMENT: Columns =
    Columns { table: "deployment", plain: "since until is_restore", blobs: "" };
pub const EVENT: Columns =
    Columns { table: "event", plain: "kind at actor reason finding until", blobs: "" };
pub const FINDING: Columns = Columns {
    table: "finding",
    plain: "id baseline baseline_id kind severity first_severity detected_at resolved_at
            resolved_revision declaration outstanding defaulted harm detail",
    blobs: "",
};
pub const LEAF: Columns = Columns {
    table: "leaf",
    plain: "origin value supplied chart_default change before source changed_at changes",
    blobs: "",
};
pub const REVIEW: Columns = Columns { table: "review", plain: "", blobs: "secrets" };
pub const WATCH: Columns =
    Columns { table: "watch", plain: "cluster driver namespace since until", blobs: "" };

impl Columns {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.plain.split_whitespace().chain(self.blobs.split_whitespace())
    }

    /// For SQLite: the start of a `SELECT` of each row of the table, called `t`, with `more` pairs
    /// of a name and a value.
    pub fn select_as_json(&self, more: &str) -> String {
        let plain = self.plain.split_whitespace().map(|name| format!("'{name}', t.{name}"));
        let blobs = self.blobs.split_whitespace();
        let blobs = blobs.map(|name| format!(r"'{name}', '\x' || hex(t.{name})"));
        let pairs = plain.chain(blobs).chain([more.to_owned()]).filter(|pair| !pair.is_empty());
        format!("SELECT json_object({})", pairs.collect::<Vec<_>>().join(", "))
    }

    /// For PostgreSQL: an `INSERT` of the rows in `$1`, called `t`.
    pub fn insert_into_archive(&self) -> String {
        format!(
            "INSERT INTO {0} SELECT * FROM json_populate_recordset(null::{0}, $1::json) t",
            self.table
        )
    }

    /// The same for the rows that pass `filter`. Where one has the `key` of a row that is there, it
    /// replaces these columns and `more`.
    pub fn upsert_into_archive(&self, filter: &str, key: &str, more: &[&str]) -> String {
        let names = self.names().chain(more.iter().copied());
        let updates: Vec<_> = names.map(|name| format!("{name} = excluded.{name}")).collect();
        let insert = self.insert_into_archive();
        format!("{insert} {filter} ON CONFLICT ({key}) DO UPDATE SET {}", updates.join(", "))
    }

    /// For SQLite: an `INSERT` of the rows in `$1`, called `t`, with `more` columns and their
    /// values.
    pub fn insert_into_logbook(&self, more: &[(&str, &str)]) -> String {
        let plain = self.plain.split_whitespace().map(|name| format!("t.value ->> '{name}'"));
        let blobs = self.blobs.split_whitespace();
        let blobs = blobs.map(|name| format!("unhex(substr(t.value ->> '{name}', 3))"));
        let names: Vec<_> = self.names().chain(more.iter().map(|(name, _)| *name)).collect();
        let values = plain.chain(blobs).chain(more.iter().map(|(_, value)| value.to_string()));
        format!(
            "INSERT OR IGNORE INTO {} ({}) SELECT {} FROM jsonb_each($1) t",
            self.table,
            names.join(", "),
            values.collect::<Vec<_>>().join(", ")
        )
    }
}

/// The next rows as one JSON array of bounded size, unless they are at an end.
pub async fn next_batch(
    rows: &mut Fuse<BoxStream<'_, sqlx::Result<String>>>,
) -> Result<Option<String>> {
    let mut batch = String::new();
    while batch.len() < BYTES_AT_ONCE
        && let Some(row) = rows.try_next().await?
    {
        batch.push(if batch.is_empty() { '[' } else { ',' });
        batch += &row;
    }
    Ok((!batch.is_empty()).then(|| replace_nul(batch) + "]"))
}

/// Runs `insert` on the archive with each batch of `rows`.
pub async fn send(
    rows: BoxStream<'_, sqlx::Result<String>>,
    insert: &str,
    archive: &mut PgConnection,
) -> Result<()> {
    let mut rows = rows.fuse();
    while let Some(batch) = next_batch(&mut rows).await? {
        in_time(sqlx::query(AssertSqlSafe(insert)).bind(batch).execute(&mut *archive)).await?;
    }
    Ok(())
}

/// PostgreSQL's text cannot hold that character. JSON within the JSON keeps its own spelling of it.
pub fn replace_nul(json: String) -> String {
    if !json.contains(r"\u0000") {
        return json;
    }
    let pieces = json.split(r"\\").map(|piece| piece.replace(r"\u0000", r"\ufffd"));
    pieces.collect::<Vec<_>>().join(r"\\")
}

/// A server that has gone silent must not hold a publication for ever.
pub async fn in_time<T>(request: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    let answer = tokio::time::timeout(TIME_LIMIT, request).await;
    Ok(answer.or(Err(ArchiveError::Silent(TIME_LIMIT.as_secs())))??)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_real_nul_is_replaced() {
        let json = r#"["a\u0000", "\"b\\u0000\"", "\\\u0000"]"#;
        assert_eq!(super::replace_nul(json.into()), r#"["a\ufffd", "\"b\\u0000\"", "\\\ufffd"]"#);
    }
}
