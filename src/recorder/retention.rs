//! When old history is removed: as soon as each cluster has been read, and then a few times a day.

use std::collections::HashSet;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::lists::Lists;
use crate::release::Scope;
use crate::store::{Result, StaleRelease, Writer};
use crate::text::count;

const LONGEST_INTERVAL: Duration = Duration::from_hours(6);
/// How soon to look again at a release that was waiting for the archive.
const ARCHIVE_PAUSE: Duration = Duration::from_secs(10);

/// How long history is kept, such as `400d`.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    age: Span,
    waits_for_archive: bool,
}

impl FromStr for Retention {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let span =
            text.trim().to_ascii_lowercase().parse().ok().filter(|span: &Span| span.is_positive());
        let span = span.ok_or("expected a length of time such as 400d, 8w or 2y")?;
        // Whoever writes 6m for half a year would lose all of it.
        if span.get_minutes() != 0 {
            return Err(
                "m could be minutes or months: write 6mo for six months, or give days or hours",
            );
        }
        Ok(Self { age: span, waits_for_archive: false })
    }
}

impl Retention {
    /// With an archive, a release keeps its history until all of it is published.
    pub fn publishing(self, waits_for_archive: bool) -> Self {
        Self { waits_for_archive, ..self }
    }

    pub fn cutoff(self, now: Timestamp) -> Timestamp {
        let cutoff = now.to_zoned(TimeZone::UTC).saturating_sub(self.age).timestamp();
        cutoff.max(Timestamp::UNIX_EPOCH)
    }

    pub fn interval(self) -> Duration {
        let now = Timestamp::now();
        (now.duration_since(self.cutoff(now)).unsigned_abs() / 10).min(LONGEST_INTERVAL)
    }
}

pub struct Timetable {
    retention: Retention,
    next: Instant,
    /// The clusters whose first list is still to come.
    awaited: HashSet<String>,
}

impl Timetable {
    pub fn new(retention: Retention, scopes: &[Arc<Scope>]) -> Self {
        let awaited = scopes.iter().map(|scope| scope.cluster.clone()).collect();
        Self { retention, next: Instant::now() + retention.interval(), awaited }
    }

    /// If it is time, removes the old history of each release that is not being listed. If there
    /// was any, returns what is left of those releases, which must be reviewed.
    pub async fn apply(
        &mut self,
        writer: &Writer,
        lists: &Lists,
    ) -> Result<Option<Vec<StaleRelease>>> {
        let is_read = |cluster: &String| lists.has_read(cluster);
        if self.awaited.extract_if(is_read).count() == 0 && Instant::now() < self.next {
            return Ok(None);
        }
        self.next = Instant::now() + self.retention.interval();
        let cutoff = self.retention.cutoff(Timestamp::now());

        let mut transaction = writer.begin().await?;
        let mut releases = transaction.releases_older_than(cutoff).await?;
        releases.retain(|release| !lists.is_listing(release));
        let mut unpublished = HashSet::new();
        if self.retention.waits_for_archive {
            unpublished = transaction.unpublished_releases().await?;
        }
        if releases.extract_if(.., |release| unpublished.contains(&release.pk)).count() > 0 {
            self.next = self.next.min(Instant::now() + ARCHIVE_PAUSE);
        }
        let removed = transaction.retire(&releases, cutoff).await?;
        transaction.retire_watches(cutoff).await?;
        let changed = transaction.changed_releases().await?;
        transaction.commit().await?;
        if removed > 0 {
            tracing::info!("removed {} from before {cutoff:.0}", count(removed, "revision"));
        }
        Ok((removed > 0).then_some(changed))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("400d", Some("2025-02-03T00:00:00Z"))]
    #[case(" 8W", Some("2026-01-13T00:00:00Z"))]
    #[case("6mo", Some("2025-09-10T00:00:00Z"))]
    #[case("19998y", Some("1970-01-01T00:00:00Z"))]
    #[case("6m", None)]
    #[case("0d", None)]
    #[case("-7d", None)]
    #[case("400", None)]
    #[case("2026-03-02", None)]
    fn only_an_unmistakable_length_of_time_gives_a_cutoff(
        #[case] text: &str,
        #[case] expected: Option<&str>,
    ) {
        let cutoff = |retention: Retention| {
            retention.cutoff("2026-03-10T00:00:00Z".parse().unwrap()).to_string()
        };
        assert_eq!(text.parse().ok().map(cutoff).as_deref(), expected);
    }
}
