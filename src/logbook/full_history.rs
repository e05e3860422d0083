//! Where a release stands, as the pages of its revisions need to know it.

use jiff::Timestamp;

use super::{History, Logbook, Question, Release, Result, Revision, RevisionRef};
use crate::store::Which;

/// A [`History`], together with the release and the revision that runs.
pub struct FullHistory<'a>(pub &'a History);

pub struct ReleaseHistory {
    pub release: Release,
    /// Oldest first.
    pub revisions: Vec<Revision>,
    /// Of the revision whose deployment has not ended. After a failure, that is not the latest.
    pub running_id: Option<String>,
}

impl Question for FullHistory<'_> {
    type Answer = ReleaseHistory;

    async fn answer(&self, logbook: &Logbook) -> Result<ReleaseHistory> {
        let release = logbook.release(&self.0.selector, &self.0.release).await?;
        let revisions = logbook.reader.revisions(&release).await?;
        let running = logbook.reader.revision(&release, Which::DeployedAt(Timestamp::MAX)).await?;
        Ok(ReleaseHistory {
            release: release.into(),
            revisions: revisions.into_iter().map(Revision::from).collect(),
            running_id: running.map(|revision| revision.id),
        })
    }
}

/// The revision of a [`History`] that a number or an id stands for.
pub struct OneRevision<'a>(pub &'a History, pub RevisionRef);

impl Question for OneRevision<'_> {
    type Answer = Revision;

    async fn answer(&self, logbook: &Logbook) -> Result<Revision> {
        let release = logbook.release(&self.0.selector, &self.0.release).await?;
        Ok(logbook.revision(&release, Some(&self.1)).await?.into())
    }
}
