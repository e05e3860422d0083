//! How long history is kept, and removing what is older.

use std::str::FromStr;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::Recorder;
use crate::store::Result;
use crate::text::{count, printable};

const LONGEST_INTERVAL: Duration = Duration::from_hours(6);
/// How soon to look again at a release that was waiting for its review or for the archive.
const PAUSE: Duration = Duration::from_secs(2);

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

pub async fn retire(recorder: &Recorder, retention: Retention) -> Result<()> {
    let Recorder { writer, policy, health, .. } = recorder;
    let cutoff = retention.cutoff(Timestamp::now());
    writer.retire_watches(cutoff).await?;
    let mut releases = writer.releases_older_than(cutoff).await?;
    let give_up_at = Instant::now() + retention.interval();
    loop {
        let (mut removed, mut waiting) = (0, Vec::new());
        for release in releases {
            match writer.retire(&release, cutoff, policy, retention.waits_for_archive).await {
                Ok(Some(revisions)) => removed += revisions,
                Ok(None) => waiting.push(release),
                Err(error) if error.is_of_one_release() => {
                    let name = format!("{}/{}", release.namespace, release.name);
                    tracing::error!("cannot remove old history of {}: {error}", printable(&name));
                    health.counters.store_errors.inc();
                }
                Err(error) => return Err(error),
            }
        }
        if removed > 0 {
            writer.shrink().await?;
            while !writer.scrub().await? && Instant::now() < give_up_at {
                tokio::time::sleep(PAUSE).await;
            }
            tracing::info!("removed {} from before {cutoff:.0}", count(removed, "revision"));
        }
        if waiting.is_empty() || Instant::now() >= give_up_at {
            return Ok(());
        }
        tokio::time::sleep(PAUSE).await;
        releases = waiting;
    }
}
