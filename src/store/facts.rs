//! Recording revisions. Sightings in any order, with repeats, leave the same facts.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use sqlx::types::Json;

use super::parts::seal_inline;
use super::sql::Stamp;
use super::{Cut, Result, Transaction};
use crate::release::{Driver, Object, Record, Scope, Status};
use crate::text::hex;
use crate::values::NullRules;

/// Who says that a record exists.
#[derive(Clone, Copy, PartialEq)]
pub enum Witness {
    /// The API server: this is how the record is now.
    Cluster,
    /// A dump, which may be older than what is already known.
    Dump,
}

/// One look at one revision.
pub struct Sighting {
    header: Header,
    witness: Witness,
    status: Status,
    status_at: Stamp,
    description: String,
    cut: Cut,
}

#[derive(Serialize)]
struct Header {
    id: String,
    cluster: String,
    namespace: String,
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
}

/// Not from the object's UID, which a restore from a backup changes.
pub fn revision_id(cluster: &str, namespace: &str, record: &Record) -> String {
    let identity =
        (cluster, namespace, &record.name, record.revision, Stamp::from(record.last_deployed));
    blake3::hash(super::sql::json_text(&identity).as_bytes()).to_hex()[..16].to_owned()
}

impl Sighting {
    pub fn new(scope: &Scope, witness: Witness, object: &Object, record: Record, cut: Cut) -> Self {
        let namespace = if object.metadata.namespace.is_empty() {
            &record.namespace
        } else {
            &object.metadata.namespace
        };
        let (id, namespace) = (revision_id(&scope.cluster, namespace, &record), namespace.clone());
        let Record { name: release, revision: number, last_deployed, chart, .. } = record;
        let header = Header {
            id,
            cluster: scope.cluster.clone(),
            namespace,
            release,
            driver: scope.driver,
            number,
            first_deployed: record.first_deployed.into(),
            deployed_at: last_deployed.into(),
            subcharts: chart.subcharts().map(str::to_owned).collect(),
            helm: if record.null_rules == NullRules::Helm4 { 4 } else { 3 },
            chart: chart.metadata.name,
            chart_version: chart.metadata.version,
            app_version: chart.metadata.app_version,
            client: object.client().map(str::to_owned),
            actor: None,
        };
        let uninstalled_at = record.uninstalled_at.filter(|_| record.status == Status::Uninstalled);
        let status_at = uninstalled_at.unwrap_or_else(Timestamp::now).into();
        Self {
            header,
            witness,
            status: record.status,
            status_at,
            description: record.description,
            cut,
        }
    }

    /// Names the user who created the object. It counts only if this is the revision's first
    /// sighting.
    pub fn by(mut self, actor: Option<String>) -> Self {
        self.header.actor = actor;
        self
    }

    /// The revision's id.
    pub fn id(&self) -> &str {
        &self.header.id
    }

    pub fn size(&self) -> usize {
        self.cut.size()
    }
}

/// What is known of a revision, as the sightings of one batch add to it.
#[derive(sqlx::FromRow)]
struct Known {
    id: String,
    record: String,
    record_size: u32,
    #[sqlx(try_from = "String")]
    status: Status,
    #[sqlx(json)]
    statuses: Vec<Status>,
    is_deleted: bool,
}

#[derive(Serialize)]
struct RevisionRow<'a> {
    #[serde(flatten)]
    header: &'a Header,
    record: String,
    record_size: u32,
    status: Status,
    is_live: bool,
    /// Whether it must be judged again, or only the state of its release has changed.
    alters_verdict: bool,
}

#[derive(Serialize)]
struct StatusRow<'a> {
    id: &'a str,
    status: Status,
    at: Stamp,
    description: String,
}

impl Transaction {
    /// Adds what `sightings` show that is not yet known, and returns how many revisions are new.
    pub async fn record(&mut self, sightings: &[&Sighting]) -> Result<usize> {
        let mut known = self.known(sightings).await?;
        let already_known = known.len();
        let (mut cuts, mut revisions, mut statuses) = (Vec::new(), Vec::new(), Vec::new());
        for &Sighting { ref header, witness, status, status_at, ref description, ref cut } in
            sightings.iter().copied()
        {
            let id = &header.id;
            let known = known.entry(id.clone()).or_insert_with(|| Known {
                id: id.clone(),
                record: String::new(),
                record_size: 0,
                status,
                statuses: Vec::new(),
                is_deleted: false,
            });
            // Later rewrites round large integers and may plant nulls, so the record at its
            // earliest status is the true one.
            let is_earliest = known.statuses.iter().all(|&seen| status < seen);
            if is_earliest {
                (known.record, known.record_size) = (hex(&cut.root), cut.size() as u32);
                cuts.push(cut);
            }
            let is_new_status = !known.statuses.contains(&status);
            let is_retirement =
                status == Status::Superseded && known.statuses.contains(&Status::Deployed);
            if is_new_status {
                known.statuses.push(status);
                statuses.push(StatusRow {
                    id,
                    status,
                    at: status_at,
                    description: hex(&seal_inline(&self.key, description.as_bytes())),
                });
            }
            let is_live = witness == Witness::Cluster;
            let current = if is_live { status } else { status.max(known.status) };
            if is_new_status || current != known.status || (is_live && known.is_deleted) {
                known.status = current;
                let (record, record_size, alters_verdict) =
                    (known.record.clone(), known.record_size, is_new_status && !is_retirement);
                revisions.push(RevisionRow {
                    header,
                    record,
                    record_size,
                    status: current,
                    is_live,
                    alters_verdict,
                });
            }
        }
        if !revisions.is_empty() {
            self.put_parts(&cuts).await?;
            self.put_revisions(&revisions, &statuses).await?;
        }
        Ok(known.len() - already_known)
    }

    async fn known(&mut self, sightings: &[&Sighting]) -> Result<HashMap<String, Known>> {
        let sql = "SELECT id, hex(record) AS record, record_size, status, deleted_at IS NOT NULL AS is_deleted,
                          (SELECT json_group_array(status) FROM status WHERE revision = pk) AS statuses
                   FROM revision WHERE id IN (SELECT value FROM jsonb_each(?))";
        let ids: Vec<_> = sightings.iter().map(|sighting| sighting.id()).collect();
        let rows: Vec<Known> =
            sqlx::query_as(sql).bind(Json(ids)).fetch_all(&mut *self.sql).await?;
        Ok(rows.into_iter().map(|known| (known.id.clone(), known)).collect())
    }

    async fn put_revisions(
        &mut self,
        revisions: &[RevisionRow<'_>],
        statuses: &[StatusRow<'_>],
    ) -> Result<()> {
        let sql = "
            INSERT INTO release (cluster, namespace, name, driver, stale_from)
            SELECT value ->> 'cluster', value ->> 'namespace', value ->> 'release', value ->> 'driver',
                   coalesce((SELECT position FROM revision WHERE id = value ->> 'id' AND value ->> 'alters_verdict'), $4)
            FROM jsonb_each($1) WHERE true
            ON CONFLICT DO UPDATE SET driver = excluded.driver, stale_from = min(coalesce(stale_from, $4), excluded.stale_from);

            INSERT INTO revision (id, release, number, first_deployed, deployed_at, recorded_at, driver, record, record_size,
                                  status, chart, chart_version, app_version, subcharts, helm, client, actor)
            SELECT value ->> 'id', l.pk, value ->> 'number', value ->> 'first_deployed', value ->> 'deployed_at', $3,
                   value ->> 'driver', unhex(value ->> 'record'), value ->> 'record_size', value ->> 'status',
                   value ->> 'chart', value ->> 'chart_version', value ->> 'app_version', value -> 'subcharts',
                   value ->> 'helm', value ->> 'client', value ->> 'actor'
            FROM jsonb_each($1) CROSS JOIN release l
            WHERE (l.name, l.namespace, l.cluster) = (value ->> 'release', value ->> 'namespace', value ->> 'cluster')
            ON CONFLICT DO UPDATE SET record = excluded.record, record_size = excluded.record_size, status = excluded.status,
                                      client = coalesce(client, excluded.client);

            UPDATE revision SET deleted_at = NULL
            WHERE deleted_at IS NOT NULL AND id IN (SELECT value ->> 'id' FROM jsonb_each($1) WHERE value ->> 'is_live');

            -- A dump shows no deletions, but two records with one number cannot both be in the cluster.
            UPDATE revision SET deleted_at = $3 WHERE deleted_at IS NULL AND pk IN (
                SELECT iif(a.deployed_at < b.deployed_at, a.pk, b.pk)
                FROM jsonb_each($1) CROSS JOIN revision a ON a.id = value ->> 'id'
                CROSS JOIN revision b ON (b.release, b.number, b.driver) = (a.release, a.number, a.driver) AND b.pk <> a.pk
                WHERE NOT value ->> 'is_live');

            INSERT INTO status (revision, status, at, description)
            SELECT r.pk, value ->> 'status', value ->> 'at', unhex(value ->> 'description')
            FROM jsonb_each($2) CROSS JOIN revision r ON r.id = value ->> 'id'";
        let query = sqlx::query(sql)
            .bind(Json(revisions))
            .bind(Json(statuses))
            .bind(Stamp::now())
            .bind(super::review::AFTER_ALL);
        query.execute(&mut *self.sql).await?;
        Ok(())
    }
}
