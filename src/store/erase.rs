//! Finding values that stood in the clear before they were recognised, and erasing what masking
//! them leaves behind.

use futures::TryStreamExt;
use sqlx::{ConnectOptions, Connection};

use super::{Result, StaleRelease, Store, Writer};
use crate::mask::Needles;

impl Store {
    /// Whether any of `texts` is in the clear in what was last committed for `release`.
    pub async fn shows_any(&self, release: &StaleRelease, texts: &[String]) -> Result<bool> {
        let sql = "
            SELECT concat_ws(' ', value, supplied, chart_default, before) FROM leaf
            WHERE release = $1
            UNION ALL SELECT concat_ws(' ', description, labels, images) FROM revision
            WHERE release = $1
            UNION ALL SELECT concat(detail, declaration) FROM finding WHERE release = $1";
        let needles = Needles::new(texts.iter().cloned());
        let shows = |row: String| std::future::ready(needles.find(&row).next().is_some());
        Ok(sqlx::query_scalar(sql).bind(release.pk).fetch(&self.readers).try_any(shows).await?)
    }
}

impl Writer {
    /// If a review has asked for it, writes the tables that hold values into clean pages.
    ///
    /// `secure_delete` clears a row where it is, but not the copies that SQLite left when it moved
    /// the row between pages. `VACUUM` would, but it copies the sealed records too, and needs a
    /// temporary folder or as much memory.
    pub async fn erase_old_copies(&self) -> Result<()> {
        const REWRITE: &str = "
            CREATE TABLE spare AS SELECT * FROM leaf;
            DELETE FROM leaf; INSERT INTO leaf SELECT * FROM spare; DROP TABLE spare;
            CREATE TABLE spare AS SELECT * FROM finding;
            DELETE FROM finding; INSERT INTO finding SELECT * FROM spare; DROP TABLE spare;
            CREATE TABLE spare AS SELECT * FROM revision;
            DELETE FROM revision; INSERT INTO revision SELECT * FROM spare; DROP TABLE spare;
            DELETE FROM residue;
            PRAGMA incremental_vacuum";
        if !sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM residue)")
            .fetch_one(&self.connection)
            .await?
        {
            return Ok(());
        }
        // On this connection nothing cascades from the revisions, and the digests stay as they are.
        let _writer = self.connection.acquire().await?;
        let mut connection =
            self.store.location.for_writing().foreign_keys(false).connect().await?;
        let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
        sqlx::raw_sql(REWRITE).execute(&mut *transaction).await?;
        transaction.commit().await?;
        connection.close().await?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Location;

    #[tokio::test]
    async fn what_an_old_row_left_in_a_page_is_erased_and_the_rows_stay() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("logbook.db");
        let writer = Writer::open(Location::new(file.clone(), None)).await.unwrap();
        let leave_residue = "
            INSERT INTO leaf (release, position, path, value) VALUES (1, 0, 1, 'first'), (1, 0, 2, 'the old hunter2'), (1, 0, 3, 'last');
            PRAGMA secure_delete = off; DELETE FROM leaf WHERE path = 2; PRAGMA secure_delete = on;
            INSERT INTO residue VALUES (1)";
        sqlx::raw_sql(leave_residue).execute(&writer.connection).await.unwrap();
        let is_in_file = async || {
            assert!(writer.scrub().await.unwrap());
            memchr::memmem::find(&std::fs::read(&file).unwrap(), b"hunter2").is_some()
        };
        assert!(is_in_file().await);

        writer.erase_old_copies().await.unwrap();
        assert!(!is_in_file().await);
        let sql = "SELECT group_concat(value), (SELECT count(*) FROM residue), (SELECT * FROM pragma_foreign_keys) FROM leaf";
        let left: (String, u32, bool) =
            sqlx::query_as(sql).fetch_one(&writer.connection).await.unwrap();
        assert_eq!(left, ("first,last".into(), 0, true));
    }
}
