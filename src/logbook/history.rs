//! Which releases there are, and which revisions each has had.

use serde::{Deserialize, Serialize};

use super::{Logbook, Question, Release, Result, Revision, Selector};

/// Every release on record, uninstalled ones too.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct Releases {
    #[serde(flatten)]
    pub selector: Selector,
}

impl Question for Releases {
    type Answer = Vec<Release>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Release>> {
        let selector = logbook.resolve(&self.selector).await?;
        let releases = logbook.reader.releases(selector.filter(None)).await?;
        Ok(releases.into_iter().map(Release::from).collect())
    }
}

/// Every revision on record, oldest first, of every installation.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct History {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: String,
}

impl Question for History {
    type Answer = Vec<Revision>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Revision>> {
        let release = logbook.release(&self.selector, &self.release).await?;
        Ok(logbook.reader.revisions(&release).await?.into_iter().map(Revision::from).collect())
    }
}
