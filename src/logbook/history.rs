//! Which releases there are, and which revisions each has had.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::paging::short_listing;
use super::{Logbook, Question, Release, Result, Revision, Selector};
use crate::store::Which;

/// Every release on record, uninstalled ones too.
#[derive(Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Releases {
    #[serde(flatten)]
    pub selector: Selector,
}

short_listing!(Releases => Release);

impl Question for Releases {
    type Answer = Vec<Release>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Release>> {
        let selector = logbook.resolve(&self.selector).await?;
        logbook.ensure_known(&Selector { namespace: None, ..selector.clone() }).await?;
        Ok(logbook.reader.releases(selector.filter(None)).await?)
    }
}

/// Every revision on record, oldest first, of every installation.
#[derive(Serialize, Deserialize, utoipa::ToSchema, clap::Args)]
pub struct History {
    #[serde(flatten)]
    #[arg(skip)]
    pub selector: Selector,
    /// The release; it needs a namespace only if several have one of that name
    pub release: String,
}

short_listing!(History => Revision);

impl Question for History {
    type Answer = Vec<Revision>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Revision>> {
        let release = logbook.release(&self.selector, &self.release).await?;
        Ok(logbook.reader.revisions(&release).await?)
    }
}

/// A release, its [`History`], and the revision that runs. After a failure, that is not the latest.
pub struct FullHistory(pub History);

impl Question for FullHistory {
    type Answer = (Release, Vec<Revision>, Option<Revision>);

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        let release = logbook.release(&self.0.selector, &self.0.release).await?;
        let revisions = logbook.reader.revisions(&release).await?;
        let running = logbook.reader.revision(&release, Which::DeployedAt(Timestamp::MAX)).await?;
        Ok((release, revisions, running))
    }
}
