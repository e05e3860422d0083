//! Removing from the archive what was over before a cutoff. This needs no key, so it also reaches
//! the history of clusters that are gone.

use jiff::Timestamp;

use super::{Archive, Result};
use crate::store::either::Either;
use crate::store::trim::Trim;

/// What release `$1` no longer needs, in the tables that differ from a logbook's.
const TIDY: [&str; 3] = [
    "DELETE FROM status
     WHERE release = $1 AND revision NOT IN (SELECT pk FROM revision WHERE release = $1)",
    "DELETE FROM restore
     WHERE release = $1 AND revision NOT IN (SELECT pk FROM revision WHERE release = $1)",
    "DELETE FROM part_use WHERE release = $1
     AND used_at < (SELECT min(deployed_at) FROM revision WHERE release = $1)",
];
/// A part that the logbook has stored anew may have another base here, of which it notes no use. So
/// a base goes only in a later round than the last delta on it.
const UNUSED_PARTS: &str = "DELETE FROM part p
    WHERE NOT EXISTS (SELECT FROM part_use u WHERE (u.id, u.cluster) = (p.id, p.cluster))
      AND NOT EXISTS (SELECT FROM part d WHERE (d.base, d.cluster) = (p.id, p.cluster))";

impl Archive {
    /// Returns how many revisions it has removed.
    pub async fn retire(&self, cutoff: Timestamp) -> Result<usize> {
        let mut connection = self.pool.acquire().await?;
        let old = "SELECT DISTINCT release FROM revision WHERE deployed_at < $1";
        let releases: Vec<(i64,)> =
            Either::Archive(&mut connection).all(old, &[cutoff.into()]).await?;
        let mut removed = 0;
        for (release,) in releases {
            let mut transaction = sqlx::Connection::begin(&mut *connection).await?;
            let mut archive = Either::Archive(&mut transaction);
            // First the lock, so that the plan is for what was last published.
            let lock = "SELECT FROM release WHERE pk = $1 FOR UPDATE";
            archive.execute(lock, &[release.into()]).await?;
            let trim = archive.plan_trim(release, cutoff).await?;
            removed += archive.trim(release, trim, cutoff).await?;
            for sql in TIDY.into_iter().filter(|_| trim != Trim::Nothing) {
                archive.execute(sql, &[release.into()]).await?;
            }
            transaction.commit().await?;
        }
        let mut archive = Either::Archive(&mut connection);
        while archive.execute(UNUSED_PARTS, &[]).await? > 0 {}
        archive.trim_watches(cutoff).await?;
        Ok(removed)
    }
}
