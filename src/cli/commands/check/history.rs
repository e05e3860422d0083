//! What the cluster still has of the release that a dry run upgrades.

use anyhow::{Context, anyhow, bail, ensure};
use jiff::Timestamp;
use tokio::sync::OnceCell;

use crate::audit::ControllerKind;
use crate::cluster::{Access, Cluster, ClusterError, Listing};
use crate::release::{Driver, Object, Record, Scope, Status};
use crate::text::{enumerate, printable};
use crate::values::{Change, Difference, Path, Segment, edits};

/// The revisions of one release that the cluster has, in their order.
pub struct HelmHistory {
    pub namespace: String,
    pub revisions: Vec<Packed>,
}

/// A revision that is kept compressed until it is needed, since a release may have thousands.
pub struct Packed {
    pub first_deployed: Timestamp,
    pub number: u32,
    status: Status,
    pub driver: Driver,
    pub object: Object,
}

/// Connects once, when the first history is asked for.
pub struct Histories {
    access: Access,
    cluster: OnceCell<Cluster>,
    /// Where to look after the release's own namespace: Flux may store a release elsewhere.
    other_namespaces: Vec<String>,
}

impl Histories {
    pub fn new(access: Access, other_namespaces: Vec<String>) -> Self {
        Self { access, cluster: OnceCell::new(), other_namespaces }
    }

    pub async fn before(&self, candidate: &Record) -> anyhow::Result<HelmHistory> {
        match candidate.status {
            Status::PendingInstall => Ok(self.before_install(candidate).await),
            _ => self.before_upgrade(candidate).await,
        }
    }

    /// Where the values differ from those of the deployed revision, if that can be read. Whoever
    /// made the dry run can read it, while the daemon must not tell how masked values compare.
    pub async fn changed_paths(&self, candidate: &Record) -> Option<Vec<Path>> {
        let revisions = self.before_upgrade(candidate).await.ok()?.revisions;
        let deployed = revisions.iter().rfind(|packed| packed.status == Status::Deployed)?;
        let before = deployed.object.record(deployed.driver).ok()?.computed();
        // A new key is left out, since its value may only have moved there.
        let is_new_value = |edit: &Difference| {
            let is_in_list = edit.path.segments().iter().any(|it| matches!(it, Segment::Index(_)));
            edit.change == Change::Changed || (edit.change == Change::Added && is_in_list)
        };
        let edits = edits(&before, &candidate.computed());
        Some(edits.into_iter().filter(is_new_value).map(|edit| edit.path).collect())
    }

    async fn cluster(&self) -> anyhow::Result<&Cluster> {
        Ok(self.cluster.get_or_try_init(|| self.access.connect()).await?)
    }

    /// The revisions that `helm uninstall --keep-history` left. A first install can be checked
    /// without a cluster, so failing to reach one is only a warning.
    async fn before_install(&self, candidate: &Record) -> HelmHistory {
        let namespace = candidate.namespace.clone();
        let listed = async { list(self.cluster().await?, &namespace, &candidate.name).await }.await;
        let revisions = listed.map(|(revisions, _)| revisions).unwrap_or_else(|error| {
            tracing::warn!("cannot look for an earlier installation: {error:#}");
            Vec::new()
        });
        HelmHistory { namespace, revisions }
    }

    async fn before_upgrade(&self, candidate: &Record) -> anyhow::Result<HelmHistory> {
        let cluster = self.cluster().await?;
        let mut others = self.other_namespaces.clone();
        let Record { name, revision, first_deployed, .. } = candidate;
        others.retain(|other| *other != candidate.namespace);
        let (namespaces, mut forbidden) =
            ([vec![candidate.namespace.clone()], others].concat(), None);
        for namespace in &namespaces {
            let (mut revisions, refusal) = list(cluster, namespace, name).await?;
            forbidden = forbidden.or(refusal);
            // werf gives each revision a time of its own, and Helm copies one to the dry run.
            if revisions.iter().any(Packed::has_reset_times)
                && revisions.iter().any(|packed| packed.first_deployed == *first_deployed)
            {
                revisions.iter_mut().for_each(|packed| packed.first_deployed = *first_deployed);
            }
            revisions.retain(|packed| packed.first_deployed == *first_deployed);
            let Some(latest) = revisions.iter().map(|packed| packed.number).max() else {
                continue;
            };
            ensure!(
                revision.checked_sub(1) == Some(latest),
                "the dry run is of revision {revision}, but {name} in namespace {namespace} is now at {latest}: run it again"
            );
            return Ok(HelmHistory { namespace: namespace.clone(), revisions });
        }
        forbidden.map_or(Ok(()), Err)?;
        bail!(
            "the installation of {name} that the dry run upgrades is not in namespace {} of cluster {}: \
             name the cluster that Helm used with --context or --kubeconfig",
            enumerate(&namespaces, 5),
            cluster.name,
        )
    }
}

/// The release's revisions in their order, and the error for the first scope that may not be
/// listed.
pub async fn list(
    cluster: &Cluster,
    namespace: &str,
    name: &str,
) -> anyhow::Result<(Vec<Packed>, Option<anyhow::Error>)> {
    let (mut revisions, mut unreadable, mut forbidden) = (Vec::new(), Vec::new(), None);
    for scope in Scope::each(&cluster.name, &[namespace.into()]) {
        let keep = |object: Object| {
            let driver = scope.driver;
            match object.record(driver) {
                Ok(Record { first_deployed, revision: number, status, .. }) => {
                    revisions.push(Packed { first_deployed, number, status, driver, object })
                }
                Err(why) => unreadable.push((driver.kind(), object.metadata, why)),
            }
            std::future::ready(())
        };
        match cluster.list(&scope, Listing::Release(name), keep).await {
            // Whoever may deploy with one driver need not be allowed the other.
            Err(ClusterError::Forbidden(why)) => {
                forbidden.get_or_insert(anyhow!(
                    "cannot list {scope}: {why}. Run this with the credentials that Helm has"
                ));
            }
            listed => _ = listed.with_context(|| format!("cannot list {scope}"))?,
        }
    }
    revisions.sort_by_key(|packed| packed.number);

    // An unreadable revision from before the running one cannot change the verdict.
    let running = revisions.iter().rfind(|packed| packed.status == Status::Deployed);
    let running = running.map_or(0, |packed| packed.number);
    for (kind, metadata, why) in unreadable {
        // Without this label, Helm did not write the object.
        let number = metadata.labels.and_then(|labels| labels.get("version")?.parse::<u32>().ok());
        let complaint = format!("cannot read {kind} {}: {why}", metadata.name);
        ensure!(
            number.is_none_or(|number| number < running),
            "{name} in {namespace} cannot be judged: {complaint}"
        );
        tracing::warn!("{}", printable(&complaint));
    }
    Ok((revisions, forbidden))
}

impl Packed {
    pub fn has_reset_times(&self) -> bool {
        self.object.clients().any(ControllerKind::resets_times)
    }
}
