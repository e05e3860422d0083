//! The recent history of many releases at a glance.

use super::{Logbook, Question, Release, Result};
pub use crate::store::Step;

/// For each release that [`super::Releases`] gave, its last revisions, oldest first.
pub struct Trails<'a> {
    pub releases: &'a [Release],
    pub length: u32,
}

impl Question for Trails<'_> {
    type Answer = Vec<Vec<Step>>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        Ok(logbook.store.trails(self.releases, self.length).await?)
    }
}
