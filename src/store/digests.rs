//! A keyed digest of each release's rows, by which `verify` finds what was changed without the key.
//!
//! It is the sum of a keyed hash of each row. Triggers on the writer's connection list the rows that
//! a transaction adds and removes, and its commit adds and subtracts their hashes. No sum is ever made
//! anew from what is on file, so a later write cannot make an altered row pass.

use std::collections::BTreeMap;

use futures::TryStreamExt;
use jiff::Timestamp;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use super::Result;
use super::sealed::{open_inline, seal_inline};
use crate::seal::Key;

/// The first format that has digests.
pub const FIRST_FORMAT: i64 = 3;

/// The row that has the sums of all releases.
pub const TOTAL: i64 = 0;

const PERMIT: &[u8] = b"digests may begin";

/// What each of a release's sums is about.
pub const SUBJECTS: [&str; 4] = ["revisions", "values", "findings", "events"];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sums(pub [u64; SUBJECTS.len()]);

/// What is hashed of a table's rows, with `@` for the row. It is part of the format.
struct Table {
    name: &'static str,
    /// Its place in [`SUBJECTS`].
    subject: usize,
    /// The release's key, or null for a row that does not count.
    release: &'static str,
    columns: &'static str,
    more: &'static str,
}

const TABLES: [Table; 8] = [
    Table {
        name: "release",
        subject: 0,
        release: "@.pk",
        columns: "pk cluster namespace name driver retired_installations head current status
                  uninstalled_at horizon resource_namespace",
        more: "NULL",
    },
    Table {
        name: "revision",
        subject: 0,
        release: "@.release",
        columns: "pk id release number first_deployed deployed_at recorded_at deleted_at written_at
                  driver status shown_status chart chart_version app_version subcharts helm client
                  actor position installation parent baseline was_deployed is_rollback overrides
                  has_known_past missing_from missing_since description labels images user_changes
                  chart_changes was_seen_in_cluster follows_first_sync supplied",
        more: "hex(@.record)",
    },
    Table {
        name: "status",
        subject: 0,
        release: "(SELECT release FROM revision WHERE pk = @.revision)",
        columns: "revision status at actor",
        more: "hex(substr(@.description, 1, 16))",
    },
    Table {
        name: "leaf",
        subject: 1,
        release: "@.release",
        columns: "release position until origin value supplied chart_default change before source
                  changed_at changes",
        more: "(SELECT path FROM path WHERE pk = @.path)",
    },
    Table {
        name: "finding",
        subject: 2,
        release: "@.release",
        columns: "id release revision baseline baseline_id kind severity first_severity detected_at
                  resolved_at resolved_revision declaration outstanding defaulted harm detail",
        more: "NULL",
    },
    Table {
        name: "event",
        subject: 3,
        release: "iif(@.ordinal IS NOT NULL OR @.is_in_digest, @.release, NULL)",
        columns: "id release ordinal revision kind at actor reason finding until",
        more: "NULL",
    },
    Table {
        name: "deployment",
        subject: 3,
        release: "@.release",
        columns: "release ordinal revision since until is_restore",
        more: "NULL",
    },
    Table {
        name: "restore",
        subject: 3,
        release: "@.release",
        columns: "release revision after at",
        more: "NULL",
    },
];

impl Table {
    /// SQL for the release and the subject of `row`, and for its text, which holds no NUL.
    fn entry(&self, row: &str) -> String {
        let Self { name, subject, release, columns, more } = self;
        let values: Vec<_> = columns.split_whitespace().map(|name| format!("@.{name}")).collect();
        let (pattern, values) = (",%Q".repeat(values.len() + 1), values.join(", "));
        format!("{release}, {subject}, format('{name}{pattern}', {values}, {more})")
            .replace('@', row)
    }
}

impl Sums {
    fn add_row(&mut self, key: &Key, subject: u8, row: &[u8], sign: i64) {
        let hash = u128::from_le_bytes(key.name(row)) as u64;
        let sum = &mut self.0[usize::from(subject)];
        *sum = sum.wrapping_add(hash.wrapping_mul(sign as u64));
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|subject| self.0[subject].wrapping_add(other.0[subject])))
    }

    fn seal(self, key: &Key) -> Vec<u8> {
        seal_inline(key, self.0.map(u64::to_le_bytes).as_flattened())
    }

    pub fn open(key: &Key, sealed: &[u8]) -> Option<Self> {
        let bytes = open_inline(key, sealed).ok()?;
        let sums: [[u8; 8]; _] = bytes.as_chunks().0.try_into().ok()?;
        Some(Self(sums.map(u64::from_le_bytes)))
    }
}

/// Has `connection` list the rows that it changes, for [`update`].
pub async fn follow_changes(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    // A cascade would delete the statuses after the revision that names their release.
    let mut sql = String::from(
        "CREATE TEMP TABLE changed (sign, release, subject, row);
         CREATE TEMP TRIGGER statuses_first BEFORE DELETE ON main.revision
         BEGIN DELETE FROM status WHERE revision = old.pk; END;",
    );
    for table in &TABLES {
        let list =
            |sign, row| format!("INSERT INTO changed VALUES ({sign}, {});", table.entry(row));
        let (added, removed, name) = (list(1, "new"), list(-1, "old"), table.name);
        sql += &format!(
            "CREATE TEMP TRIGGER {name}_added AFTER INSERT ON main.{name} BEGIN {added} END;
             CREATE TEMP TRIGGER {name}_removed AFTER DELETE ON main.{name} BEGIN {removed} END;
             CREATE TEMP TRIGGER {name}_updated AFTER UPDATE ON main.{name}
             BEGIN {removed} {added} END;"
        );
    }
    sqlx::query(AssertSqlSafe(sql)).persistent(false).execute(connection).await.map(drop)
}

/// Takes in what has changed on this connection, and the acts that were made without the key.
pub async fn update(connection: &mut SqliteConnection, key: &Key) -> Result<()> {
    let sql = "
        UPDATE event SET is_in_digest = true WHERE ordinal IS NULL AND NOT is_in_digest;
        SELECT release, subject, sign, CAST(group_concat(row, char(0)) AS BLOB) FROM changed
        WHERE release IS NOT NULL GROUP BY release, subject, sign;
        DELETE FROM changed";
    let changed: Vec<(i64, u8, i64, Vec<u8>)> =
        sqlx::query_as(sql).fetch_all(&mut *connection).await?;
    let mut changes = BTreeMap::<_, Sums>::new();
    for (release, subject, sign, rows) in changed {
        let (sums, mut start) = (changes.entry(release).or_default(), 0);
        for end in memchr::memchr_iter(0, &rows).chain([rows.len()]) {
            sums.add_row(key, subject, &rows[start..end], sign);
            start = end + 1;
        }
    }
    add(connection, key, changes).await
}

/// For a database that is new or in an earlier format. The permit outlasts a kill, and it takes the
/// key to write one, so that emptying the digests does not have them made anew.
pub async fn allow_beginning(connection: &mut SqliteConnection, key: &Key) -> Result<()> {
    let insert = sqlx::query("INSERT INTO key_check VALUES (?)");
    insert.bind(&key.name(PERMIT)[..]).execute(connection).await?;
    Ok(())
}

/// Makes the first digests, if that was allowed.
pub async fn begin(connection: &mut SqliteConnection, key: &Key) -> Result<()> {
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    let spend = sqlx::query("DELETE FROM key_check WHERE fingerprint = ?");
    if spend.bind(&key.name(PERMIT)[..]).execute(&mut *transaction).await?.rows_affected() > 0 {
        let sql = "DELETE FROM digest; INSERT INTO digest VALUES ($1, $2, $3)";
        let since = seal_inline(key, format!("{:.0}", Timestamp::now()).as_bytes());
        let query = sqlx::query(sql).bind(TOTAL).bind(Sums::default().seal(key)).bind(since);
        query.execute(&mut *transaction).await?;
        let sums = sums_on_file(&mut transaction, key).await?;
        add(&mut transaction, key, sums).await?;
    }
    Ok(transaction.commit().await?)
}

/// By release.
pub async fn sums_on_file(
    connection: &mut SqliteConnection,
    key: &Key,
) -> Result<BTreeMap<i64, Sums>> {
    let mut sums = BTreeMap::<_, Sums>::new();
    for table in &TABLES {
        let sql = format!(
            "WITH entry (release, subject, row) AS (SELECT {} FROM {} t)
             SELECT CAST(release AS INTEGER), subject, CAST(row AS BLOB) FROM entry
             WHERE release IS NOT NULL",
            table.entry("t"),
            table.name
        );
        let query = sqlx::query_as::<_, (i64, u8, Vec<u8>)>(AssertSqlSafe(sql));
        let mut rows = query.fetch(&mut *connection);
        while let Some((release, subject, row)) = rows.try_next().await? {
            sums.entry(release).or_default().add_row(key, subject, &row, 1);
        }
    }
    Ok(sums)
}

async fn add(
    connection: &mut SqliteConnection,
    key: &Key,
    mut changes: BTreeMap<i64, Sums>,
) -> Result<()> {
    changes.retain(|_, change| *change != Sums::default());
    let Some(total) = changes.values().copied().reduce(Sums::plus) else { return Ok(()) };
    changes.insert(TOTAL, total);

    let sql = "
        SELECT value, CAST(sums AS BLOB), (SELECT name || ' in ' || namespace || ' of cluster ' || cluster
                                           FROM release WHERE pk = value)
        FROM jsonb_each(?) LEFT JOIN digest ON release = value";
    let query = sqlx::query_as(sql).bind(Json(Vec::from_iter(changes.keys())));
    let stored: Vec<(i64, Option<Vec<u8>>, Option<String>)> =
        query.fetch_all(&mut *connection).await?;
    for (release, sealed, names) in stored {
        // A digest that is damaged stays so.
        let sums = sealed.map_or(Some(Sums::default()), |sealed| Sums::open(key, &sealed));
        let Some(sums) = sums.map(|sums| sums.plus(changes[&release])) else { continue };
        let sql = if sums == Sums::default() && release != TOTAL {
            "DELETE FROM digest WHERE release = $1"
        } else {
            "INSERT INTO digest VALUES ($1, $2, $3) ON CONFLICT DO UPDATE SET sums = $2"
        };
        let names = names.map(|names| seal_inline(key, names.as_bytes()));
        let query = sqlx::query(sql).bind(release).bind(sums.seal(key)).bind(names);
        query.execute(&mut *connection).await?;
    }
    Ok(())
}
