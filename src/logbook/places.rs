//! The clusters and namespaces that are on record. A question about any other must not read as all
//! clear.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::paging::short_listing;
use super::{Cluster, Logbook, LogbookError, Namespace, Question, Result, Selector, Visibility};

const NAMES_OFFERED: usize = 3;
const GONE_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Every cluster on record, by name.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Clusters {}

short_listing!(Clusters => Cluster);

impl Cluster {
    /// Whether, by `moment`, another of `all` had been watched for a week longer. The history of a
    /// cluster that was replaced stays, but says nothing of what runs.
    pub fn is_gone(&self, all: &[Self], moment: Timestamp) -> bool {
        let latest = all.iter().filter_map(|cluster| cluster.last_sync).max();
        let silence = |(own, latest): (_, Timestamp)| latest.min(moment).duration_since(own);
        self.last_sync.zip(latest).map(silence) > Some(GONE_AFTER)
    }
}

impl Question for Clusters {
    type Answer = Vec<Cluster>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Cluster>> {
        Ok(logbook.reader.clusters().await?)
    }
}

/// Every namespace that has a release or is watched by name, by cluster and name.
pub struct Namespaces;

impl Question for Namespaces {
    type Answer = Vec<Namespace>;

    async fn answer(&self, logbook: &Logbook) -> Result<Vec<Namespace>> {
        Ok(logbook.reader.namespaces().await?)
    }
}

impl Logbook {
    /// It counts those in which the caller sees nothing, since their kubeconfig may name one.
    pub(super) async fn has_several_clusters(&self) -> Result<bool> {
        Ok(self.reader.clone().limited_to(Visibility::All).clusters().await?.len() > 1)
    }

    /// `selector` with its context as the cluster, unless it names one. A daemon may know the
    /// context's cluster by another name, but only the asker can say that the two are the same.
    pub(super) async fn resolve(&self, selector: &Selector) -> Result<Selector> {
        let (None, Some(context)) = (&selector.cluster, &selector.context) else {
            return Ok(selector.clone());
        };
        if let Some(nearest) = self.instead_of_cluster(context).await? {
            return Err(LogbookError::NoClusterForContext { context: context.clone(), nearest });
        }
        Ok(Selector { cluster: Some(context.clone()), ..selector.clone() })
    }

    /// The same for a list, once it is clear that all that it names is on record.
    pub(super) async fn scope(
        &self,
        selector: &Selector,
        release: Option<&str>,
    ) -> Result<Selector> {
        let resolved = self.resolve(selector).await?;
        match release {
            Some(name) => drop(self.releases_named(&resolved, name).await?),
            None => self.ensure_known(&resolved).await?,
        }
        Ok(resolved)
    }

    pub(super) async fn ensure_known(&self, selector: &Selector) -> Result<()> {
        if let Some(name) = &selector.cluster
            && let Some(nearest) = self.instead_of_cluster(name).await?
        {
            return Err(LogbookError::NoCluster { name: name.clone(), nearest });
        }
        if let Some(name) = &selector.namespace {
            let mut known = self.reader.namespaces().await?;
            known.retain(|it| selector.cluster.as_ref().is_none_or(|name| *name == it.cluster));
            if known.iter().all(|it| it.namespace != *name) {
                let nearest = nearest(name, known.into_iter().map(|it| it.namespace));
                return Err(LogbookError::NoNamespace { name: name.clone(), nearest });
            }
        }
        Ok(())
    }

    /// The nearest names, unless a cluster on record has this one.
    async fn instead_of_cluster(&self, name: &str) -> Result<Option<Vec<String>>> {
        let known = self.reader.clusters().await?.into_iter().map(|it| it.name).collect_vec();
        Ok(known.iter().all(|it| it != name).then(|| nearest(name, known.into_iter())))
    }
}

/// The few of `known` that are most like `name`.
pub(super) fn nearest(name: &str, known: impl Iterator<Item = String>) -> Vec<String> {
    // No name in Kubernetes is longer, and the distance takes quadratic time.
    let name: String = name.to_lowercase().chars().take(253).collect();
    let known = known.map(|it| (strsim::osa_distance(&name, &it), it)).sorted().dedup();
    known.take(NAMES_OFFERED).map(|(_, name)| name).collect()
}
