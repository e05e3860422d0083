//! The one rule of retention, for a logbook and for the archive.
//!
//! It drops a prefix of a release's history and renumbers nothing. Within that prefix it spares the
//! revisions that an unresolved finding is about or was held against, and those that somebody has
//! acted on since the cutoff.

use jiff::Timestamp;

use super::Result;
use super::either::Either;

/// The first position of release `$1` that is needed: it was written or in force after the cutoff
/// `$2`, the release is at it, or a finding that pages, or will again, was held against it.
const FIRST_NEEDED: &str = "
    SELECT min(r.position) FROM release l JOIN revision r ON r.release = l.pk
    WHERE l.pk = $1 AND (r.deployed_at >= $2
        OR r.pk IN (SELECT revision FROM deployment
                    WHERE release = $1 AND coalesce(until, '~') >= $2)
        OR r.id IN (SELECT baseline_id FROM standing
                    WHERE release = $1 AND resolved_at IS NULL AND severity = 'critical'
                      AND (state = 'open' OR until IS NOT NULL))
        OR (r.pk IN (l.head, l.current) AND (coalesce(l.uninstalled_at, '~') >= $2
            OR EXISTS (SELECT 1 FROM event WHERE release = $1 AND ordinal IS NULL AND at >= $2))))";

/// The last position of release `$1`, up to `$2`, from which a timeline can go on: its revision was
/// deployed, and no later event concerns an earlier one.
const HORIZON: &str = "
    SELECT r.position FROM revision r
    WHERE r.release = $1 AND r.position <= $2
      AND EXISTS (SELECT 1 FROM deployment WHERE revision = r.pk AND NOT is_restore)
      AND NOT EXISTS (
          SELECT 1 FROM event e JOIN revision earlier ON earlier.pk = e.revision
          WHERE e.release = $1 AND earlier.position < r.position
            AND e.ordinal > (SELECT min(ordinal) FROM event WHERE revision = r.pk))
    ORDER BY r.position DESC LIMIT 1";

/// The revisions of release `$1` that go, given its horizon `$2` and the cutoff `$3`. A page that
/// ended after the horizon can come back: by a restore, a reinstall, or the upgrade after a rollback
/// that timed out.
const REMOVABLE: &str = "
    FROM revision WHERE release = $1 AND position < $2
    AND pk NOT IN (
        SELECT r.pk FROM finding f JOIN revision r ON r.pk = f.revision OR r.id = f.baseline_id
        WHERE f.release = $1 AND (f.resolved_at IS NULL OR f.severity = 'critical'
            AND f.resolved_at > (SELECT deployed_at FROM revision WHERE release = $1 AND position = $2)))
    AND pk NOT IN (SELECT revision FROM event
                   WHERE release = $1 AND ordinal IS NULL AND at >= $3 AND revision IS NOT NULL)";

/// Once those are gone. The arguments are the same.
const TIDY: [&str; 6] = [
    "DELETE FROM leaf WHERE release = $1 AND position < $2 AND NOT EXISTS (
         SELECT 1 FROM revision r WHERE r.release = $1 AND r.position >= leaf.position
         AND r.position < CASE WHEN leaf.origin IS NULL THEN leaf.position + 1
                               ELSE coalesce(leaf.until, $2 + 1) END)",
    // What still holds now begins at the next revision that is left, where it is no change.
    "UPDATE leaf SET change = NULL, before = NULL, source = NULL, changed_at = NULL, changes = NULL,
         position = (SELECT min(r.position) FROM revision r
                     WHERE r.release = $1 AND r.position > leaf.position)
     WHERE release = $1 AND position < $2
       AND position NOT IN (SELECT position FROM revision WHERE release = $1 AND position < $2)",
    "UPDATE revision SET has_known_past = false, baseline = NULL
     WHERE release = $1 AND baseline NOT IN (SELECT pk FROM revision WHERE release = $1)",
    "DELETE FROM deployment
     WHERE release = $1 AND revision NOT IN (SELECT pk FROM revision WHERE release = $1)",
    "DELETE FROM finding
     WHERE release = $1 AND revision NOT IN (SELECT pk FROM revision WHERE release = $1)",
    "DELETE FROM event WHERE release = $1 AND (ordinal IS NOT NULL OR at < $3)
     AND coalesce(revision NOT IN (SELECT pk FROM revision WHERE release = $1), true)",
];

/// Has each revision of release `$1` whose parent is not on record say what is missing before it,
/// and go on from the last revision that is.
pub(super) const BRIDGE_GAPS: [&str; 2] = [
    "UPDATE revision SET (missing_from, missing_since) = (
         SELECT nullif(coalesce(max(earlier.number), 0) + 1, revision.number),
                coalesce(max(earlier.deployed_at), revision.first_deployed)
         FROM revision earlier
         WHERE earlier.release = $1 AND earlier.installation = revision.installation
           AND earlier.position < revision.position AND earlier.number < revision.number)
     WHERE release = $1 AND position IS NOT NULL AND number > 1 AND deployed_at > first_deployed
       AND (missing_from IS NOT NULL
            OR coalesce(parent NOT IN (SELECT pk FROM revision WHERE release = $1), true))",
    "UPDATE revision SET parent = (
         SELECT pk FROM revision earlier
         WHERE earlier.release = $1 AND earlier.position < revision.position
         ORDER BY earlier.position DESC LIMIT 1)
     WHERE release = $1
       AND coalesce(parent NOT IN (SELECT pk FROM revision WHERE release = $1), true)",
];

/// The first stretch of each scope stays: it says since when a cluster is on record, and makes the
/// rest a gap.
const OLD_WATCHES: &str = "
    DELETE FROM watch WHERE until < $1 AND since > (
        SELECT min(since) FROM watch w
        WHERE (w.cluster, w.driver, w.namespace) = (watch.cluster, watch.driver, watch.namespace))";

/// What retention does to one release.
#[derive(Clone, Copy, PartialEq)]
pub enum Trim {
    Nothing,
    /// It removes what lies before this position.
    Before(i64),
    /// The release was uninstalled before the cutoff.
    Everything,
}

impl Either<'_> {
    pub async fn plan_trim(&mut self, release: i64, cutoff: Timestamp) -> Result<Trim> {
        let Some(needed) = self.number(FIRST_NEEDED, &[release.into(), cutoff.into()]).await?
        else {
            return Ok(Trim::Everything);
        };
        let Some(horizon) = self.horizon(release, needed).await? else { return Ok(Trim::Nothing) };
        let any = format!("SELECT position {REMOVABLE} LIMIT 1");
        let any = self.number(&any, &[release.into(), horizon.into(), cutoff.into()]).await?;
        Ok(any.map_or(Trim::Nothing, |_| Trim::Before(horizon)))
    }

    /// The horizon that the shortest retention would give the release.
    pub async fn latest_horizon(&mut self, release: i64) -> Result<Option<i64>> {
        let needed = self.number(FIRST_NEEDED, &[release.into(), Timestamp::MAX.into()]).await?;
        let latest = self.horizon(release, needed.unwrap_or(i64::MAX)).await?;
        // A page that has come back may need more than is left.
        Ok(latest.max(self.present_horizon(release).await?))
    }

    /// Of a logbook's release.
    pub async fn present_horizon(&mut self, release: i64) -> Result<Option<i64>> {
        let sql =
            "SELECT position FROM revision WHERE pk = (SELECT horizon FROM release WHERE pk = $1)";
        self.number(sql, &[release.into()]).await
    }

    async fn horizon(&mut self, release: i64, latest: i64) -> Result<Option<i64>> {
        self.number(HORIZON, &[release.into(), latest.into()]).await
    }

    /// Returns how many revisions it has removed.
    pub async fn trim(&mut self, release: i64, trim: Trim, cutoff: Timestamp) -> Result<usize> {
        let removed = match trim {
            Trim::Nothing => 0,
            Trim::Before(horizon) => {
                let arguments = [release.into(), horizon.into(), cutoff.into()];
                let removed = self.execute(&format!("DELETE {REMOVABLE}"), &arguments).await?;
                for sql in TIDY.into_iter().chain(BRIDGE_GAPS) {
                    self.execute(sql, &arguments).await?;
                }
                removed
            }
            Trim::Everything => {
                let release = [release.into()];
                let removed =
                    self.execute("DELETE FROM revision WHERE release = $1", &release).await?;
                self.execute("DELETE FROM leaf WHERE release = $1", &release).await?;
                self.execute("DELETE FROM event WHERE release = $1", &release).await?;
                self.execute("DELETE FROM release WHERE pk = $1", &release).await?;
                removed
            }
        };
        Ok(removed as usize)
    }

    pub async fn trim_watches(&mut self, cutoff: Timestamp) -> Result<()> {
        self.execute(OLD_WATCHES, &[cutoff.into()]).await.map(drop)
    }
}
