//! One pass over the objects of a scope, which sends on those that are new or have changed.
//!
//! Its objects come in the server's order, however often it breaks off, unless it has to start over.

use std::collections::{HashSet, VecDeque};

use futures::FutureExt;
use futures::future::OptionFuture;
use jiff::Timestamp;

use super::Follower;
use super::inventory::{Inventory, name_of};
use crate::cluster::{ClusterError, Cursor, Listing};
use crate::release::{Object, Scope};

/// With more changes than this, one list of everything is quicker than a request for each.
const MOST_FETCHED_BY_NAME: usize = 500;

pub struct Pass {
    step: Step,
    started: Timestamp,
    /// The [`name_of`] each object that has been listed.
    present: HashSet<u64>,
    /// The namespace and name of each object that is yet to be fetched.
    changed: VecDeque<(String, String)>,
}

enum Step {
    /// Listing without the records, to find what has changed.
    FindChanged(Cursor),
    /// Fetching what had changed at this resource version, by name.
    FetchChanged(String),
    FetchAll(Cursor),
}

impl Pass {
    pub fn new(inventory: &Inventory) -> Self {
        let step = if inventory.is_empty() {
            Step::FetchAll(Listing::Whole.cursor())
        } else {
            Step::FindChanged(Listing::Metadata.cursor())
        };
        Self { step, started: Timestamp::now(), present: HashSet::new(), changed: VecDeque::new() }
    }

    /// The pass shows the cluster as it was at this time or later.
    pub fn started(&self) -> Timestamp {
        self.started
    }

    /// Goes on to the end, and returns the resource version from which to watch.
    pub async fn run(
        &mut self,
        follower: &Follower,
        inventory: &mut Inventory,
    ) -> Result<String, ClusterError> {
        let intake = &follower.intake;
        if self.is_at_start() {
            intake.finish().await;
            self.started = Timestamp::now();
            self.present.clear();
            self.changed.clear();
        }
        let result = self.fetch(follower, inventory).await;
        match result {
            Ok(_) => {
                inventory.retain(&self.present);
                intake.end_list(Some(std::mem::take(&mut self.present))).await;
                // Only the watch can vouch for the time that the list took.
                intake.watched(self.started, self.started).await;
            }
            // The rest will not come, so what is on record may as well be judged.
            Err(ClusterError::Forbidden(_)) => intake.end_list(None).await,
            Err(_) => {}
        }
        result
    }

    fn is_at_start(&self) -> bool {
        match &self.step {
            Step::FindChanged(cursor) | Step::FetchAll(cursor) => cursor.is_at_start(),
            Step::FetchChanged(_) => false,
        }
    }

    async fn fetch(
        &mut self,
        follower: &Follower,
        inventory: &mut Inventory,
    ) -> Result<String, ClusterError> {
        let Follower { cluster, scope, .. } = follower;
        let Self { step, present, changed, .. } = self;
        loop {
            match step {
                Step::FindChanged(cursor) => {
                    let note = |object: Object| {
                        present.insert(name_of(&object));
                        if inventory.has(&object) {
                            inventory.insert(&object);
                        } else if changed.len() <= MOST_FETCHED_BY_NAME {
                            changed.push_back((object.metadata.namespace, object.metadata.name));
                        }
                        async {}
                    };
                    let version = cluster.list_from(scope, Listing::Metadata, cursor, note).await?;
                    if changed.len() <= MOST_FETCHED_BY_NAME {
                        *step = Step::FetchChanged(version);
                    } else {
                        present.clear();
                        *step = Step::FetchAll(Listing::Whole.cursor());
                    }
                }
                Step::FetchChanged(version) => {
                    // One that is pruned before it is fetched still comes with its deletion, in the
                    // watch from `version`.
                    let Some((namespace, name)) = changed.front() else {
                        return Ok(version.clone());
                    };
                    let scope = Scope { namespace: Some(namespace.clone()), ..Scope::clone(scope) };
                    let send = |object| send_if_changed(follower, inventory, object);
                    cluster.list(&scope, Listing::Named(name), send).await?;
                    changed.pop_front();
                }
                Step::FetchAll(cursor) => {
                    let send = |object: Object| {
                        present.insert(name_of(&object));
                        send_if_changed(follower, inventory, object)
                    };
                    return cluster.list_from(scope, Listing::Whole, cursor, send).await;
                }
            }
        }
    }
}

fn send_if_changed<'a>(
    follower: &'a Follower,
    inventory: &mut Inventory,
    object: Object,
) -> impl Future<Output = ()> + use<'a> {
    let is_changed = !inventory.has(&object);
    inventory.insert(&object);
    OptionFuture::from(is_changed.then(|| follower.intake.listed(object))).map(drop)
}
