//! The release that is to be fixed, read from Helm's records.

use std::collections::HashMap;

use anyhow::{bail, ensure};
use jiff::{SignedDuration, Timestamp};

use crate::cli::Options;
use crate::cli::commands::check::history::{self, Packed};
use crate::cluster::{Access, Cluster};
use crate::logbook::Revision;
use crate::release::{Driver, Record, Status};
use crate::text::count;
use crate::values::Value;

/// Helm gives up after five minutes unless told otherwise, for its hooks and again for `--wait`.
const LONGEST_OPERATION: SignedDuration = SignedDuration::from_mins(15);

/// The release as Helm has it now.
pub struct Release {
    pub access: Access,
    pub cluster: Cluster,
    pub namespace: String,
    /// Oldest first, and at least one.
    pub records: Vec<Record>,
    /// The UIDs of the objects whose times werf has reset, by their revisions' numbers.
    uids: HashMap<u32, String>,
    pub driver: Driver,
    /// Whether Helm used server-side apply for the latest revision.
    pub is_server_side: bool,
}

impl Release {
    pub async fn read(options: &Options, name: &str) -> anyhow::Result<Self> {
        let access = options.access()?;
        let cluster = options.clusters().await?.remove(0);
        let namespace = options.selector()?.namespace.unwrap_or_else(|| access.default_namespace());
        let (revisions, forbidden) = history::list(&cluster, &namespace, name).await?;
        let Some(Packed { driver, object, .. }) = revisions.last() else {
            forbidden.map_or(Ok(()), Err)?;
            bail!(
                "Helm has no release {name} in namespace {namespace} of {}: name its place with -n \
                 and --context",
                access.context_name().unwrap_or(cluster.name)
            )
        };
        let latest: Value = serde_json::from_slice(&object.unpack(*driver)?)?;
        let (driver, is_server_side) = (*driver, latest["apply_method"] == "ssa");
        let records = revisions.iter().map(|packed| packed.object.record(packed.driver));
        let records = records.collect::<Result<_, _>>()?;
        let reset = revisions.iter().filter(|packed| packed.has_reset_times());
        let uids =
            reset.filter_map(|it| Some((it.number, it.object.metadata.uid.clone()?))).collect();
        Ok(Self { access, cluster, namespace, records, uids, driver, is_server_side })
    }

    pub fn latest(&self) -> &Record {
        self.records.last().expect("there is at least one")
    }

    /// The last revision that was deployed, or else the latest.
    pub fn running(&self) -> &Record {
        let got_through = |it: &&Record| Status::was_deployed([(it.status, &*it.description)]);
        self.records.iter().rfind(got_through).unwrap_or(self.latest())
    }

    pub fn record(&self, number: u32) -> Option<&Record> {
        self.records.iter().find(|record| record.revision == number)
    }

    pub fn has(&self, revision: &Revision) -> bool {
        self.record(revision.revision).is_some_and(|record| self.is_same(record, revision))
    }

    pub fn is_same(&self, record: &Record, revision: &Revision) -> bool {
        let has_uid = |uid| revision.uid.as_ref() == Some(uid);
        record.revision == revision.revision
            && (record.last_deployed == revision.deployed_at
                || self.uids.get(&record.revision).is_some_and(has_uid))
    }

    /// Whether `history` has the latest revision, in the status that it has now.
    pub fn is_as_in(&self, history: &[Revision]) -> bool {
        let latest = self.latest();
        history.iter().any(|it| self.is_same(latest, it) && it.status == latest.status)
    }

    pub fn ensure_runs_where_it_is_stored(&self) -> anyhow::Result<()> {
        let runs_in = &self.latest().namespace;
        ensure!(
            runs_in.is_empty() || *runs_in == self.namespace,
            "the release runs in {runs_in} and is stored in {}, where Helm would put its \
             resources: correct the values where its controller reads them",
            self.namespace
        );
        Ok(())
    }

    pub fn ensure_helm_may_act(&self, target: u32) -> anyhow::Result<()> {
        self.ensure_runs_where_it_is_stored()?;
        let Record { name, revision, status, last_deployed, .. } = self.latest();
        ensure!(
            !matches!(status, Status::Uninstalling | Status::Uninstalled),
            "{name} is {status}, so there is nothing to fix"
        );
        let age = Timestamp::now().duration_since(*last_deployed);
        ensure!(
            !status.is_pending() || age > LONGEST_OPERATION,
            "another operation is in progress: revision {revision} has been {status} for {}. Let it \
             end, or stop it, and run this again. If that Helm was killed, run `helm rollback {name} \
             {target} -n {}` first, or wait until the revision is {} minutes old",
            count(age.as_secs().max(0) as usize, "second"),
            self.namespace,
            LONGEST_OPERATION.as_mins(),
        );
        Ok(())
    }
}
