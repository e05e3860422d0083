//! Judging a dry run against all that is on record.

mod forecast;
mod recent_history;

use std::io::Cursor;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

pub use self::forecast::{Forecast, Forecaster, PriorHistory};
pub use self::recent_history::RecentHistory;
use super::{Logbook, LogbookError, Namespace, Question, Result, Right, Selector, Visibility};
use crate::blocking;
use crate::policy::Verb;
use crate::recovery::Situation;
use crate::release::{Data, Driver, DryRuns, Labels, Object, Record, Status};
use crate::review::Previewer;
use crate::store::Release;
use crate::values::Path;

/// How long to wait for the record of an upgrade that has only just ended.
const CATCHING_UP: Duration = Duration::from_secs(2);
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// What an upgrade would do. Nothing of it is kept.
#[derive(Clone, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Check {
    pub cluster: Option<String>,
    /// The asker's kubeconfig context. It stands for `cluster` if one is on record by that name.
    pub context: Option<String>,
    pub namespace: String,
    pub release: String,
    /// Where else Helm may store the release, as under Flux.
    #[serde(default)]
    pub stored_in: Vec<String>,
    /// What `helm upgrade --dry-run=server -o json` printed, after gzip and base64.
    pub dry_run: String,
    /// The value that the upgrade's label `logbook-intended` will have.
    pub intended: Option<String>,
    /// Fail if it cannot be told whether there is an earlier loss to repair.
    #[serde(default)]
    pub repairs: bool,
    /// The paths at which it replaces a value of the deployed revision. Any other masked value is
    /// taken as unchanged.
    #[schema(value_type = Option<Vec<String>>)]
    pub changed: Option<Vec<Path>>,
}

/// What is on record of the release that a dry run goes on from.
struct OnRecord {
    history: RecentHistory,
    situation: Situation,
    labels: Labels,
}

impl Question for Check {
    type Answer = Forecast;

    /// The namespace of a first install is not on record, so nothing has hidden it from the caller.
    async fn needs(&self, logbook: &Logbook) -> Result<Option<Right>> {
        Ok(Some((Verb::Get, self.locate(logbook).await?.0)))
    }

    async fn answer(&self, logbook: &Logbook) -> Result<Forecast> {
        logbook.store()?;
        let (place, release) = self.locate(logbook).await?;
        let mut candidate = self.candidate().await?;
        let on_record = match release {
            Some(release) => Some(logbook.leading_to(&release, &mut candidate).await?),
            None if candidate.status == Status::PendingInstall => None,
            None => {
                return Err(LogbookError::Invalid(format!(
                    "the dry run upgrades {}, but no such release is on record in {place}",
                    candidate.name
                )));
            }
        };

        let is_among_several_clusters = logbook.has_several_clusters().await?;
        let (logbook, Self { intended, repairs, changed, .. }) = (logbook.clone(), self.clone());
        blocking::run(move || {
            let Namespace { cluster, namespace } = place;
            let runs_in = candidate.runs_in(&namespace);
            let policy = logbook.policy.for_release(&cluster, runs_in, &candidate.name);
            let past = match on_record {
                Some(OnRecord { history, situation, labels }) => PriorHistory {
                    namespace,
                    preview: history.preview(&policy)?,
                    situation,
                    labels,
                },
                None => PriorHistory::empty(namespace, &policy),
            };
            let forecaster = Forecaster {
                cluster: &cluster,
                setup: &logbook.setup,
                is_blind: true,
                changed: changed.as_deref(),
                intended: intended.as_deref(),
                must_repair: repairs,
                is_among_several_clusters,
            };
            forecaster.forecast(candidate, past)
        })
        .await
    }
}

impl Check {
    /// Where the release is stored, or would be.
    async fn locate(&self, logbook: &Logbook) -> Result<(Namespace, Option<Release>)> {
        let cluster = self.cluster(logbook).await?;
        for namespace in [&self.namespace].into_iter().chain(&self.stored_in) {
            let selector = Selector {
                cluster: Some(cluster.clone()),
                context: None,
                namespace: Some(namespace.clone()),
            };
            let releases = selector.filter(Some(&self.release));
            logbook.ensure_judged(releases).await?;
            let found = logbook.reader.releases(releases).await?.pop();
            if found.is_some() {
                return Ok((Namespace { cluster, namespace: namespace.clone() }, found));
            }
        }
        Ok((Namespace { cluster, namespace: self.namespace.clone() }, None))
    }

    async fn cluster(&self, logbook: &Logbook) -> Result<String> {
        // A team that has installed nothing yet sees no cluster, and its right is checked after this.
        let has_none = logbook.reader.clusters().await?.is_empty();
        let all = has_none.then(|| logbook.reader.clone().limited_to(Visibility::All));
        let clusters = all.as_ref().unwrap_or(&logbook.reader).clusters().await?;
        let on_record = |name: &&String| clusters.iter().any(|cluster| cluster.name == **name);
        let named = self.cluster.as_ref().or(self.context.as_ref()).filter(on_record);
        if named.is_none() {
            let cluster = self.cluster.clone();
            logbook.ensure_known(&Selector { cluster, ..Selector::default() }).await?;
        }
        match (named, &clusters[..]) {
            (Some(name), _) => Ok(name.clone()),
            (None, [only]) if !logbook.has_several_clusters().await? => Ok(only.name.clone()),
            (None, []) => Err(LogbookError::Invalid(
                "nothing is on record to check against: leave out --server".into(),
            )),
            (None, _) => Err(LogbookError::Invalid(
                "several clusters are on record: name the dry run's with --cluster".into(),
            )),
        }
    }

    async fn candidate(&self) -> Result<Record> {
        let data = Some(Data::bare(self.dry_run.clone().into()));
        let read = blocking::run(move || {
            let json = Object { data, ..Object::default() }.unpack(Driver::ConfigMap)?;
            DryRuns::new(Cursor::new(json)).next().transpose()
        });
        match read.await {
            Ok(Some(record))
                if (&record.namespace, &record.name) == (&self.namespace, &self.release) =>
            {
                Ok(record)
            }
            Ok(_) => Err(LogbookError::Invalid("the dry run is of another release".into())),
            Err(why) => Err(LogbookError::Invalid(format!("cannot read the dry run: {why}"))),
        }
    }
}

impl Logbook {
    /// A verdict against any other history than the one that Helm saw would be wrong.
    async fn leading_to(&self, release: &Release, candidate: &mut Record) -> Result<OnRecord> {
        let store = self.store()?;
        let key = store.key().await?;
        let names = [&release.cluster, &release.namespace, &release.release].map(String::as_str);
        let is_install = candidate.status == Status::PendingInstall;
        let predecessor = candidate.revision.checked_sub(1).filter(|_| !is_install);

        let last_look = Instant::now() + CATCHING_UP;
        let history = loop {
            let history =
                RecentHistory::load(store, &key, names, predecessor, Previewer::new).await?;
            history.iter().for_each(|history| history.undo_reset_times(candidate, None));
            match history {
                Some(history) if is_install || history.leads_to(candidate) => break history,
                _ if Instant::now() < last_look => sleep(BETWEEN_LOOKS).await,
                _ => {
                    return Err(LogbookError::Invalid(format!(
                        "the dry run of revision {} does not go on from revision {} of {release}, \
                         the latest on record in cluster {}: run it again, against that cluster",
                        candidate.revision, release.revision, release.cluster
                    )));
                }
            }
        };
        let release =
            self.reader.releases(release.filter()).await?.pop().unwrap_or(release.clone());
        let labels = if is_install {
            Labels::new()
        } else {
            store.stored(&key, &self.revision(&release, None).await?).await?.labels
        };
        Ok(OnRecord { history, situation: self.situation(&release).await?, labels })
    }
}
