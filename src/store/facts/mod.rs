//! Recording revisions. Observations in any order, with repeats, leave the same facts.

mod reset_times;
mod rewrites;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::TryStreamExt;
use jiff::Timestamp;
use serde::Serialize;
use sqlx::types::Json;

use super::either::Either;
use super::records::root_from;
use super::sealed::seal_inline;
use super::sql::Stamp;
use super::{Result, SplitRecord, Transaction};
use crate::audit::ControllerKind;
use crate::release::{Digest, Driver, Object, Record, Scope, Size, Status, digest_of};
use crate::seal::ContentId;
use crate::text::hex;
use crate::values::NullRules;

/// Where a record was found.
#[derive(Clone, Copy, PartialEq)]
pub enum SeenIn {
    /// The API server: this is how the record is now.
    Cluster,
    /// A dump, which may be older than what is already known.
    Dump,
}

/// One look at one revision.
#[derive(Clone)]
pub struct Observation {
    header: Header,
    /// Whether its times are those of the last write, and not of the deployment.
    has_reset_times: bool,
    is_in_cluster: bool,
    status: Status,
    status_at: Stamp,
    /// Who set that status.
    status_by: Option<String>,
    description: String,
    supplied: Digest,
    record: Arc<SplitRecord>,
}

#[derive(Clone, Serialize)]
struct Header {
    id: String,
    cluster: String,
    namespace: String,
    resource_namespace: String,
    release: String,
    driver: Driver,
    number: u32,
    first_deployed: Stamp,
    deployed_at: Stamp,
    chart: String,
    chart_version: String,
    app_version: String,
    subcharts: Vec<String>,
    helm: u8,
    client: Option<String>,
    actor: Option<String>,
    uid: Option<String>,
}

/// Not from the object's UID, which a restore from a backup changes.
pub fn revision_id(cluster: &str, namespace: &str, record: &Record) -> String {
    let identity =
        (cluster, namespace, &record.name, record.revision, Stamp::from(record.last_deployed));
    blake3::hash(super::sql::json_text(&identity).as_bytes()).to_hex()[..16].to_owned()
}

impl Observation {
    pub fn new(
        scope: &Scope,
        seen_in: SeenIn,
        object: &Object,
        record: &Record,
        split: SplitRecord,
    ) -> Self {
        let stored_in = Some(&object.metadata.namespace).filter(|namespace| !namespace.is_empty());
        let namespace = stored_in.unwrap_or(&record.namespace);
        let chart = &record.chart;
        let header = Header {
            id: revision_id(&scope.cluster, namespace, record),
            cluster: scope.cluster.clone(),
            namespace: namespace.clone(),
            resource_namespace: record.runs_in(namespace).into(),
            release: record.name.clone(),
            driver: scope.driver,
            number: record.revision,
            first_deployed: record.first_deployed.into(),
            deployed_at: record.last_deployed.into(),
            subcharts: chart.subcharts().map(str::to_owned).collect(),
            helm: if record.null_rules == NullRules::Helm4 { 4 } else { 3 },
            chart: chart.metadata.name.clone(),
            chart_version: chart.metadata.version.clone(),
            app_version: chart.metadata.app_version.clone(),
            client: object.client().map(str::to_owned),
            actor: None,
            uid: object.metadata.uid.clone(),
        };
        let uninstalled_at = record.uninstalled_at.filter(|_| record.status == Status::Uninstalled);
        Self {
            header,
            has_reset_times: object.clients().any(ControllerKind::resets_times),
            is_in_cluster: seen_in == SeenIn::Cluster,
            status: record.status,
            status_at: uninstalled_at.unwrap_or_else(Timestamp::now).into(),
            status_by: None,
            description: record.description.clone(),
            supplied: digest_of(&record.supplied),
            record: Arc::new(split),
        }
    }

    /// Names the user who created the object. It counts only if the revision is new.
    pub fn by(mut self, actor: Option<String>) -> Self {
        self.header.actor = actor;
        self
    }

    /// Names the user who began to uninstall the release. It counts only if the status is new.
    pub fn uninstalled_by(mut self, actor: Option<String>) -> Self {
        self.status_by = actor;
        self
    }

    /// Whether the cluster shows it as deployed, or as on its way there.
    pub fn may_run(&self) -> bool {
        self.is_in_cluster && (self.status == Status::Deployed || self.status.is_pending())
    }

    /// The revision's id.
    pub fn id(&self) -> &str {
        &self.header.id
    }

    /// Its cluster, namespace and name.
    pub fn release(&self) -> [&str; 3] {
        [&self.header.cluster, &self.header.namespace, &self.header.release]
    }

    pub fn record(&self) -> ContentId {
        self.record.root
    }

    pub fn size(&self) -> Size {
        self.record.size
    }
}

/// What is known of a revision, as the observations of one batch add to it.
#[derive(sqlx::FromRow)]
struct Known {
    id: String,
    record: Vec<u8>,
    record_size: u32,
    record_values: u32,
    #[sqlx(try_from = "String")]
    status: Status,
    #[sqlx(json)]
    statuses: Vec<Status>,
    is_in_cluster: bool,
    supplied: Option<String>,
    #[sqlx(skip)]
    is_damaged: bool,
}

#[derive(Serialize)]
struct RevisionRow<'a> {
    #[serde(flatten)]
    header: &'a Header,
    record: String,
    record_size: u32,
    record_values: u32,
    status: Status,
    is_in_cluster: bool,
    is_altered: bool,
    supplied: Option<String>,
}

#[derive(Serialize)]
struct StatusRow<'a> {
    id: &'a str,
    status: Status,
    at: Stamp,
    actor: Option<&'a str>,
    description: String,
}

impl Known {
    fn nothing(observation: &Observation) -> Self {
        Self {
            id: observation.id().into(),
            record: Vec::new(),
            record_size: 0,
            record_values: 0,
            status: observation.status,
            statuses: Vec::new(),
            is_in_cluster: false,
            supplied: None,
            is_damaged: false,
        }
    }

    /// Later rewrites round large integers and may plant nulls, so the record at its earliest
    /// status is the true one, unless it is damaged. Says whether this one is to be kept.
    fn take_record(&mut self, observation: &Observation) -> bool {
        let is_best =
            self.is_damaged || self.statuses.iter().all(|&seen| observation.status < seen);
        if is_best {
            self.record = observation.record.root.to_vec();
            self.record_size = observation.record.size.bytes;
            self.record_values = observation.record.size.values;
        }
        is_best
    }

    /// The revision's row, if the observation changes it.
    fn update<'a>(&mut self, observation: &'a Observation) -> Option<RevisionRow<'a>> {
        let &Observation { ref header, is_in_cluster, status, .. } = observation;
        let is_new_status = !self.statuses.contains(&status);
        let is_retirement =
            status == Status::Superseded && self.statuses.contains(&Status::Deployed);
        let latest = if is_in_cluster { status } else { status.max(self.status) };
        let is_news = std::mem::take(&mut self.is_damaged)
            || is_new_status
            || latest != self.status
            || (is_in_cluster && !self.is_in_cluster);
        self.statuses.extend(is_new_status.then_some(status));
        self.status = latest;
        self.is_in_cluster |= is_in_cluster;
        is_news.then(|| RevisionRow {
            header,
            record: hex(&self.record),
            record_size: self.record_size,
            record_values: self.record_values,
            status: latest,
            is_in_cluster,
            is_altered: is_new_status && !is_retirement,
            supplied: self.supplied.clone(),
        })
    }
}

impl Transaction {
    /// Adds what `observations` show that is not yet known, and returns how many revisions are new.
    pub async fn record(&mut self, observations: &[&Observation]) -> Result<usize> {
        let observations = &self.without_those_behind_horizon(observations).await?;
        let mut known = self.known(observations).await?;
        let already_known = known.len();
        let mut records = Vec::new();
        let mut revisions = Vec::new();
        let mut statuses = Vec::new();
        let mut suspects = Vec::new();
        for &observation in observations {
            let id = observation.id();
            let known = known.entry(id.into()).or_insert_with(|| Known::nothing(observation));
            suspects.extend(known.take_values(observation, &self.key));
            if known.take_record(observation) {
                records.push(observation);
            }
            if !known.statuses.contains(&observation.status) {
                let sealed = seal_inline(&self.key, observation.description.as_bytes());
                let Observation { status, status_at: at, .. } = *observation;
                let actor = observation.status_by.as_deref();
                statuses.push(StatusRow { id, status, at, actor, description: hex(&sealed) });
            }
            revisions.extend(known.update(observation));
        }
        if !revisions.is_empty() {
            for own in records.chunk_by(|a, b| a.release() == b.release()) {
                let records = own.iter().map(|observation| observation.record.clone());
                self.put_parts(own[0].release(), records.collect()).await?;
            }
            self.put_revisions(&revisions, &statuses).await?;
            self.displace_rivals(observations).await?;
        }
        for suspect in suspects {
            self.note_rewrite(suspect).await?;
        }
        Ok(known.len() - already_known)
    }

    /// Retention has passed those, so only one that Helm has gone back to is of use.
    async fn without_those_behind_horizon<'a>(
        &mut self,
        observations: &[&'a Observation],
    ) -> Result<Vec<&'a Observation>> {
        let sql = "
            SELECT value ->> 'id' FROM jsonb_each(?)
            CROSS JOIN release l ON (l.name, l.namespace, l.cluster)
                = (value ->> 'release', value ->> 'namespace', value ->> 'cluster')
            CROSS JOIN revision h ON h.pk = l.horizon
            WHERE value ->> 'deployed_at' < h.deployed_at
              AND (value ->> 'first_deployed', value ->> 'number') < (h.first_deployed, h.number)
              AND NOT EXISTS (SELECT 1 FROM revision WHERE id = value ->> 'id')";
        let past = observations.iter().filter(|it| !it.may_run());
        let query = sqlx::query_scalar(sql).bind(Json(Vec::from_iter(past.map(|it| &it.header))));
        let behind: HashSet<String> = query.fetch(&mut *self.sql).try_collect().await?;
        Ok(observations.iter().copied().filter(|it| !behind.contains(it.id())).collect())
    }

    async fn known(&mut self, observations: &[&Observation]) -> Result<HashMap<String, Known>> {
        let sql = "
            SELECT id, record, record_size, record_values, status, supplied,
                   was_seen_in_cluster AND deleted_at IS NULL AS is_in_cluster,
                   (SELECT json_group_array(status) FROM status WHERE revision = pk) AS statuses
            FROM revision WHERE id IN (SELECT value FROM jsonb_each(?))";
        let ids: Vec<_> = observations.iter().map(|observation| observation.id()).collect();
        let mut rows: Vec<Known> =
            sqlx::query_as(sql).bind(Json(ids)).fetch_all(&mut *self.sql).await?;
        let roots: Vec<_> = rows.iter().map(|known| root_from(&known.record)).collect();
        let records = Either::Logbook(&mut self.sql).intact_records(&self.key, "", &roots).await?;
        for (known, record) in rows.iter_mut().zip(records) {
            known.is_damaged = record.is_none();
        }
        Ok(rows.into_iter().map(|known| (known.id.clone(), known)).collect())
    }

    async fn put_revisions(
        &mut self,
        revisions: &[RevisionRow<'_>],
        statuses: &[StatusRow<'_>],
    ) -> Result<()> {
        let sql = "
            INSERT INTO release (cluster, namespace, name, driver, resource_namespace, ticket)
            SELECT value ->> 'cluster', value ->> 'namespace', value ->> 'release',
                   value ->> 'driver', value ->> 'resource_namespace', $4
            FROM jsonb_each($1) WHERE true
            ON CONFLICT DO UPDATE SET driver = excluded.driver, ticket = $4,
                resource_namespace = excluded.resource_namespace;

            INSERT INTO revision (
                id, release, number, first_deployed, deployed_at, recorded_at, driver, record,
                record_size, record_values, status, chart, chart_version, app_version, subcharts,
                helm, client, actor, was_seen_in_cluster, ticket, is_altered, uid, supplied,
                follows_first_sync)
            SELECT value ->> 'id', l.pk, value ->> 'number', value ->> 'first_deployed',
                   value ->> 'deployed_at', $3, value ->> 'driver', unhex(value ->> 'record'),
                   value ->> 'record_size', value ->> 'record_values', value ->> 'status',
                   value ->> 'chart', value ->> 'chart_version', value ->> 'app_version',
                   value -> 'subcharts', value ->> 'helm', value ->> 'client', value ->> 'actor',
                   value ->> 'is_in_cluster', $4, value ->> 'is_altered', value ->> 'uid',
                   value ->> 'supplied',
                   value ->> 'is_in_cluster' AND EXISTS (
                       SELECT 1 FROM watch w WHERE w.namespace IN ('', l.namespace)
                           AND (w.cluster, w.driver) = (l.cluster, value ->> 'driver'))
            FROM jsonb_each($1) CROSS JOIN release l ON (l.name, l.namespace, l.cluster)
                = (value ->> 'release', value ->> 'namespace', value ->> 'cluster')
            ON CONFLICT DO UPDATE SET record = excluded.record, record_size = excluded.record_size,
                record_values = excluded.record_values, status = excluded.status,
                client = coalesce(client, excluded.client), uid = coalesce(excluded.uid, uid),
                deleted_at = iif(excluded.was_seen_in_cluster, NULL, deleted_at),
                was_seen_in_cluster = was_seen_in_cluster OR excluded.was_seen_in_cluster,
                ticket = $4, is_altered = is_altered OR excluded.is_altered;

            INSERT INTO status (revision, status, at, actor, description)
            SELECT r.pk, value ->> 'status', value ->> 'at', value ->> 'actor',
                   unhex(value ->> 'description')
            FROM jsonb_each($2) CROSS JOIN revision r ON r.id = value ->> 'id'";
        let query = sqlx::query(sql).bind(Json(revisions)).bind(Json(statuses));
        query.bind(Stamp::now()).bind(self.ticket).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Two records with one number cannot both be in the cluster, and neither a dump nor an object
    /// that is overwritten shows a deletion. The one that the cluster showed last stays, and among
    /// dumps the one that was written last.
    async fn displace_rivals(&mut self, observations: &[&Observation]) -> Result<()> {
        let sql = "
            SELECT iif(value OR b.deployed_at < a.deployed_at, b.id, a.id)
            FROM jsonb_each(?) CROSS JOIN revision a ON a.id = key
            CROSS JOIN revision b ON (b.release, b.number, b.driver) = (a.release, a.number, a.driver)
            WHERE b.pk <> a.pk";
        let mut holders = HashMap::new();
        for Observation { header, is_in_cluster, .. } in observations {
            let Header { cluster, namespace, release, driver, number, id, .. } = header;
            let among_dumps = Some(id).filter(|_| !is_in_cluster);
            let place = (cluster, namespace, release, driver, number, among_dumps);
            holders.insert(place, (id, is_in_cluster));
        }
        let is_in_cluster_by_id: HashMap<_, _> = holders.into_values().collect();
        let query = sqlx::query_scalar(sql).bind(Json(is_in_cluster_by_id));
        let displaced: Vec<Option<String>> = query.fetch_all(&mut *self.sql).await?;
        self.mark_deleted(&displaced).await
    }
}
