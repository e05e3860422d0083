//! The releases that have no verdict. Wherever "no findings" would stand, these stand too.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Logbook, LogbookError, Question, Result, Selector};
use crate::store::{ReleaseFilter, StoredUnjudged};

/// Every release whose latest revision has no verdict, by cluster, namespace and name.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Unjudged {
    #[serde(flatten)]
    pub selector: Selector,
    pub release: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UnjudgedRelease {
    pub cluster: String,
    pub namespace: String,
    pub release: String,
    /// Why it has no verdict, in words for people.
    pub cause: String,
}

impl fmt::Display for UnjudgedRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cluster, namespace, release, cause } = self;
        write!(f, "{release} in {namespace} of cluster {cluster} is not judged: {cause}")
    }
}

impl Question for Unjudged {
    type Answer = Vec<UnjudgedRelease>;

    async fn answer(&self, logbook: &Logbook) -> Result<Self::Answer> {
        let release = self.release.as_deref();
        // A release of which no record can be read is on record only here.
        let selector = match logbook.scope(&self.selector, release).await {
            Err(LogbookError::Unjudged(_)) => logbook.scope(&self.selector, None).await?,
            scope => scope?,
        };
        logbook.unjudged(selector.filter(release)).await
    }
}

impl Logbook {
    pub async fn unjudged(&self, releases: ReleaseFilter<'_>) -> Result<Vec<UnjudgedRelease>> {
        let rows = self.reader.unjudged(releases).await?.into_iter();
        let named = |StoredUnjudged { cluster, namespace, name, cause }| UnjudgedRelease {
            cluster,
            namespace,
            release: name,
            cause,
        };
        Ok(rows.map(named).collect())
    }

    /// Fails with the cause if any of `releases` has no verdict.
    pub async fn ensure_judged(&self, releases: ReleaseFilter<'_>) -> Result<()> {
        match self.unjudged(releases).await?.into_iter().next() {
            Some(release) => Err(LogbookError::Unjudged(release)),
            None => Ok(()),
        }
    }
}
