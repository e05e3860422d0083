//! werf and nelm set `first_deployed` and `last_deployed` to now on every write of a record. Those
//! times tell revisions and installations apart, so here they are taken from what is on record.

use std::collections::{BTreeSet, HashMap};

use jiff::{SignedDuration, Timestamp};
use sqlx::types::Json;

use super::{Header, Observation, Result, Stamp, Transaction};
use crate::audit::ControllerKind;
use crate::release::Status;

/// What makes a revision the one that it is.
#[derive(sqlx::FromRow)]
struct Identity {
    id: String,
    uid: Option<String>,
    number: u32,
    #[sqlx(try_from = "Stamp")]
    first_deployed: Timestamp,
    #[sqlx(try_from = "Stamp")]
    deployed_at: Timestamp,
    is_present: bool,
}

impl Transaction {
    /// Gives each observation of a release that werf has written the id and times of the revision
    /// that its object already holds, or else the installation of the revisions beside it.
    pub async fn undo_reset_times(&mut self, observations: &mut [&mut Observation]) -> Result<()> {
        let mut releases = self.releases_with_reset_times(observations).await?;
        let are_reset = observations.iter().filter(|it| it.has_reset_times);
        releases.extend(are_reset.map(|it| it.release().map(String::from)));
        if releases.is_empty() {
            return Ok(());
        }

        let mut by_release: HashMap<_, Vec<&mut Observation>> = HashMap::new();
        for observation in observations {
            let release = observation.release().map(String::from);
            by_release.entry(release).or_default().push(observation);
        }
        for release in releases {
            let mut known = self.identities(&release).await?;
            let mut observations = by_release.remove(&release).unwrap_or_default();
            // A list comes in the order of names: v1, v10, v2.
            if observations.iter().all(|it| !it.status.is_pending()) {
                observations.sort_by_key(|it| it.header.number);
            }
            for observation in observations {
                identify(observation, &mut known);
            }
        }
        Ok(())
    }

    /// Helm copies a reset time into the revisions that follow, so one such write is enough.
    async fn releases_with_reset_times(
        &mut self,
        observations: &[&mut Observation],
    ) -> Result<BTreeSet<[String; 3]>> {
        let sql = "
            SELECT DISTINCT l.cluster, l.namespace, l.name, r.client FROM jsonb_each(?)
            CROSS JOIN release l
                ON (l.cluster, l.namespace, l.name)
                    = (value ->> 'cluster', value ->> 'namespace', value ->> 'release')
            CROSS JOIN revision r ON r.release = l.pk
            WHERE r.client IS NOT NULL";
        let headers: HashMap<_, _> =
            observations.iter().map(|it| (it.release(), &it.header)).collect();
        let releases = Vec::from_iter(headers.into_values());
        let rows: Vec<(String, String, String, String)> =
            sqlx::query_as(sql).bind(Json(releases)).fetch_all(&mut *self.sql).await?;
        let reset = rows.into_iter().filter(|(.., client)| ControllerKind::resets_times(client));
        Ok(reset.map(|(cluster, namespace, name, _)| [cluster, namespace, name]).collect())
    }

    /// The latest last.
    async fn identities(
        &mut self,
        [cluster, namespace, name]: &[String; 3],
    ) -> Result<Vec<Identity>> {
        let sql = "
            SELECT id, uid, number, first_deployed, deployed_at, deleted_at IS NULL AS is_present
            FROM revision WHERE release =
                (SELECT pk FROM release WHERE (cluster, namespace, name) = (?, ?, ?))
            ORDER BY is_present, pk";
        let query = sqlx::query_as(sql).bind(cluster).bind(namespace).bind(name);
        Ok(query.fetch_all(&mut *self.sql).await?)
    }
}

fn identify(observation: &mut Observation, known: &mut Vec<Identity>) {
    let Observation { header, has_reset_times, status, .. } = observation;
    let is_same = |it: &&Identity| {
        it.id == header.id
            || (it.number == header.number && it.uid.is_some() && it.uid == header.uid)
    };
    if let Some(same) = known.iter().rfind(is_same) {
        header.id.clone_from(&same.id);
        header.first_deployed = same.first_deployed.into();
        header.deployed_at = same.deployed_at.into();
        return;
    }

    let Header { number, first_deployed, deployed_at, .. } = *header;
    let [mut first_deployed, deployed_at] =
        [first_deployed, deployed_at].map(|time| time.0.unwrap_or_default());
    let is_install = number <= 1
        || *status == Status::PendingInstall
        || (!*has_reset_times && first_deployed == deployed_at);
    if is_install {
        known.iter_mut().for_each(|earlier| earlier.is_present = false);
    } else {
        let present = || known.iter().filter(|it| it.is_present);
        let below = present().filter(|it| it.number < number).max_by_key(|it| it.number);
        first_deployed = match below.or_else(|| present().min_by_key(|it| it.number)) {
            Some(neighbour) => neighbour.first_deployed,
            // The install is pruned. All that is known is that it came earlier.
            None if *has_reset_times => {
                deployed_at.checked_sub(SignedDuration::from_secs(1)).unwrap_or(deployed_at)
            }
            None => first_deployed,
        };
    }
    header.first_deployed = first_deployed.into();
    let (id, uid) = (header.id.clone(), header.uid.clone());
    known.push(Identity { id, uid, number, first_deployed, deployed_at, is_present: true });
}
