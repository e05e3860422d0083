//! Which releases there are, and which revisions each has had.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Logbook, Question, Release, Result, Revision, Selector};
use crate::store::{ReleaseFilter, StoredRelease};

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
        logbook.ensure_known(&Selector { namespace: None, ..selector.clone() }).await?;
        let releases = logbook.reader.releases(selector.filter(None)).await?;
        logbook.with_unjudged_causes(releases, selector.filter(None)).await
    }
}

impl Logbook {
    /// All of `releases` match `filter`.
    pub(super) async fn with_unjudged_causes(
        &self,
        releases: Vec<StoredRelease>,
        filter: ReleaseFilter<'_>,
    ) -> Result<Vec<Release>> {
        let unjudged = self.unjudged(filter).await?.into_iter();
        let mut causes: HashMap<_, _> =
            unjudged.map(|it| ([it.cluster, it.namespace, it.release], it.cause)).collect();
        let with_cause = |release: Release| {
            let names = [&release.cluster, &release.namespace, &release.release].map(String::clone);
            Release { unjudged: causes.remove(&names), ..release }
        };
        Ok(releases.into_iter().map(Release::from).map(with_cause).collect())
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
