//! Recognising a cluster that is on record under another name, by the UIDs of its objects.
//!
//! A second history of the same Secrets would lack the acknowledgements and all that Helm has
//! pruned, and the pages of the first would never end. So a name that is new to the database is
//! checked before anything is recorded under it.

use std::collections::HashMap;
use std::io::Read;

use super::RecordError;
use super::follower::{Follower, backoff};
use crate::cluster::{ClusterError, Listing, read_dump};
use crate::release::Object;
use crate::store::Store;

#[derive(Debug, thiserror::Error)]
#[error(
    "{object} is already on record in cluster {known}, so cluster {name} would be a second history \
     of the same releases, and nothing was recorded. Go on with --cluster {known}. If this is a \
     copy of that cluster, give it a database of its own with --db"
)]
pub struct Renamed {
    object: String,
    name: String,
    known: String,
}

pub struct NameCheck {
    name: String,
    /// The cluster of each UID that is on record. It is empty if there is nothing to check.
    others: HashMap<String, String>,
}

impl NameCheck {
    pub async fn of(name: &str, store: &Store) -> Result<Self, RecordError> {
        Ok(Self { name: name.into(), others: store.uids_unless_known(name).await? })
    }

    pub fn is_needed(&self) -> bool {
        !self.others.is_empty()
    }

    fn recognise(&self, object: &Object) -> Option<Renamed> {
        let metadata = &object.metadata;
        Some(Renamed {
            known: self.others.get(metadata.uid.as_ref()?)?.clone(),
            object: format!("{}/{}", metadata.namespace, metadata.name),
            name: self.name.clone(),
        })
    }

    pub fn dump(&self, dump: impl Read) -> Result<(), RecordError> {
        let mut renamed = None;
        let read = read_dump(dump, &mut |object| {
            renamed = renamed.take().or_else(|| self.recognise(&object));
            renamed.is_none()
        });
        renamed.map_or(Ok(()), Err)?;
        Ok(read?)
    }

    /// Lists the names in each scope of one cluster.
    pub(super) async fn cluster(&self, followers: &[Follower]) -> Result<(), RecordError> {
        for Follower { cluster, scope, .. } in followers.iter().filter(|_| self.is_needed()) {
            let mut renamed = None;
            let note = |object| {
                renamed = renamed.take().or_else(|| self.recognise(&object));
                std::future::ready(())
            };
            let listed = cluster.list(scope, Listing::Metadata, note).await;
            renamed.map_or(Ok(()), Err)?;
            match listed {
                Ok(_) | Err(ClusterError::Forbidden(_)) => {}
                Err(error) => return Err(RecordError::Cluster((**scope).clone(), error)),
            }
        }
        Ok(())
    }

    /// The same, for as long as it takes the cluster to answer.
    pub(super) async fn await_cluster(self, followers: &[Follower]) -> Result<(), RecordError> {
        let mut failures = 0;
        loop {
            match self.cluster(followers).await {
                Err(RecordError::Cluster(_, error)) => {
                    let delay = backoff(failures, &error);
                    failures += 1;
                    followers.iter().for_each(|follower| follower.report(&error, delay));
                    tokio::time::sleep(delay).await;
                }
                checked => return checked,
            }
        }
    }
}
