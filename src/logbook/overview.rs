//! What the overview shows. A fleet has many releases, so only those on its page are read whole.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::{Logbook, Question, Release, Result, Selector};
use crate::store::{FindingFilter, Recent};

/// How many releases have each word of `search` in their names, chart or status.
pub struct CountReleases<'a> {
    pub selector: &'a Selector,
    pub search: &'a str,
}

impl Question for CountReleases<'_> {
    type Answer = usize;

    async fn answer(&self, logbook: &Logbook) -> Result<usize> {
        let selector = logbook.resolve(self.selector).await?;
        Ok(logbook.reader.count_releases(selector.filter(None), self.search).await?)
    }
}

/// How many critical findings are open.
pub struct CountCritical<'a>(pub &'a Selector);

impl Question for CountCritical<'_> {
    type Answer = usize;

    async fn answer(&self, logbook: &Logbook) -> Result<usize> {
        let selector = logbook.resolve(self.0).await?;
        let filter =
            FindingFilter { releases: selector.filter(None), ..FindingFilter::open_critical() };
        Ok(logbook.reader.count_findings(filter).await?)
    }
}

/// A range of the releases that `among` counts, with the one that was deployed last first.
pub struct LatestReleases<'a> {
    pub among: CountReleases<'a>,
    pub range: Range<usize>,
    pub recent_revisions: u32,
}

pub struct ReleaseSummary {
    pub release: Release,
    /// Oldest first.
    pub recent: Vec<Recent>,
    pub has_open_critical: bool,
    /// In how many places its name is installed, if in several.
    pub places: Option<i64>,
}

impl Question for LatestReleases<'_> {
    type Answer = Vec<ReleaseSummary>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        let (reader, selector) = (&logbook.reader, logbook.resolve(self.among.selector).await?);
        let filter = selector.filter(None);
        let stored = reader.latest_releases(filter, self.among.search, self.range.clone()).await?;
        let heads: Vec<_> = stored.iter().map(|release| &*release.revision_id).collect();
        let recent = reader.recent(&heads, self.recent_revisions).await?;
        let names = stored.iter().map(|release| release.release.clone()).collect();
        let places = reader.installed_more_than_once(Some(names)).await?;
        let critical = reader
            .findings(FindingFilter { among: Some(&stored), ..FindingFilter::open_critical() });
        let critical = critical.await?;
        let critical: HashSet<_> =
            critical.iter().map(|it| [&it.cluster, &it.namespace, &it.release]).collect();

        let summary = |(it, recent): (Release, _)| ReleaseSummary {
            has_open_critical: critical.contains(&[&it.cluster, &it.namespace, &it.release]),
            places: places.get(&it.release).copied(),
            release: it,
            recent,
        };
        let releases = logbook.with_unjudged_causes(stored, filter).await?;
        Ok(releases.into_iter().zip(recent).map(summary).collect())
    }
}

/// The names that are installed in several places, and in how many.
pub struct DriftChoices;

impl Question for DriftChoices {
    type Answer = BTreeMap<String, i64>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        Ok(logbook.reader.installed_more_than_once(None).await?)
    }
}
