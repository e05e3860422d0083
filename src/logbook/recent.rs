//! The recent history of many releases at a glance.

use super::{Logbook, Question, Release, Result};
pub use crate::store::Recent;

/// For each release that [`super::Releases`] gave, its last revisions, oldest first.
pub struct RecentRevisions<'a> {
    pub releases: &'a [Release],
    pub length: u32,
}

impl Question for RecentRevisions<'_> {
    type Answer = Vec<Vec<Recent>>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        let ids: Vec<_> = self.releases.iter().map(|release| &*release.revision_id).collect();
        Ok(logbook.reader.recent(&ids, self.length).await?)
    }
}
