//! What the overview shows. A fleet has many releases, so only those on its page are read whole.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use super::{Logbook, Question, Recent, Release, Result, Selector};

/// How many releases have each word of a search in their names, chart or status.
pub struct CountReleases<'a>(pub &'a Selector, pub &'a str);

impl Question for CountReleases<'_> {
    type Answer = usize;

    async fn answer(&self, logbook: &Logbook) -> Result<usize> {
        Ok(logbook.reader.count_releases(self.0.filter(None), self.1).await?)
    }
}

/// A range of the releases that `among` counts, with the one that was deployed last first.
pub struct LatestReleases<'a> {
    pub among: CountReleases<'a>,
    pub range: Range<usize>,
    pub recent_revisions: u32,
}

impl Question for LatestReleases<'_> {
    /// Each with its latest revisions, oldest first.
    type Answer = Vec<(Release, Vec<Recent>)>;

    async fn answer(&self, Logbook { reader, .. }: &Logbook) -> Result<Self::Answer> {
        let CountReleases(selector, search) = self.among;
        let releases =
            reader.latest_releases(selector.filter(None), search, self.range.clone()).await?;
        let keys = releases.iter().map(|release| release.pk).collect_vec();
        let recent = reader.recent(&keys, self.recent_revisions).await?;
        let mut recent = recent.into_iter().into_group_map_by(|revision| revision.release);
        let recent = keys.iter().map(|key| recent.remove(key).unwrap_or_default());
        Ok(releases.into_iter().zip(recent).collect())
    }
}

/// Of these names, or of all, those that are installed in several places, and in how many.
pub struct Namesakes<'a>(pub Option<&'a [String]>);

impl Question for Namesakes<'_> {
    type Answer = BTreeMap<String, i64>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        Ok(logbook.reader.installed_more_than_once(self.0).await?)
    }
}
