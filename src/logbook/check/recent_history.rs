//! The end of a release's history, read without the writer, to judge what would come next.

use std::sync::Arc;

use jiff::Timestamp;

use crate::audit::{ControllerKind, Preview};
use crate::mask::Secrets;
use crate::policy::ReleasePolicy;
use crate::release::{Record, Status};
use crate::review::{Plan, Previewer};
use crate::seal::Key;
use crate::store::{Result, Store, Stored};
use crate::timeline::Node;

/// If more records than this must be read, the review has not caught up.
const MOST_READ: usize = 10;

pub struct RecentHistory {
    previewer: Previewer,
    records: Vec<Stored>,
    secrets: Secrets,
    current: Node,
    has_reset_times: bool,
}

impl RecentHistory {
    /// `None` unless the release's head has `number`, if one is given, and Helm has finished with it.
    pub async fn load(
        store: &Store,
        key: &Arc<Key>,
        release: [&str; 3],
        number: Option<u32>,
        new_previewer: fn(Plan) -> Previewer,
    ) -> Result<Option<Self>> {
        let Some(mut snapshot) = store.snapshot(key, release).await? else { return Ok(None) };
        let Some(plan) = snapshot.plan_from_checkpoint(Timestamp::now()).await? else {
            return Ok(None);
        };
        let Some(secrets) = snapshot.secrets() else { return Ok(None) };
        drop(snapshot);

        let head = &plan.revisions[&plan.timeline.head].facts;
        let is_finished = head.statuses.iter().any(|seen| !seen.status.is_pending());
        let is_expected = number.is_none_or(|number| number == head.number);
        let current = plan.timeline.current;
        let has_reset_times = (plan.revisions.values())
            .any(|it| it.client.as_deref().is_some_and(ControllerKind::resets_times));
        let previewer = new_previewer(plan);
        let wanted: Vec<_> = previewer.wanted().iter().map(|recorded| recorded.record).collect();
        if !is_finished || !is_expected || wanted.len() > MOST_READ {
            return Ok(None);
        }
        let records = store.records(key, &wanted).await?;
        Ok(Some(Self { previewer, records, secrets, current, has_reset_times }))
    }

    /// Gives an upgrade the `first_deployed` of its installation, where werf has reset that.
    pub fn undo_reset_times(&self, upgrade: &mut Record, client: Option<&str>) {
        let is_reset = self.has_reset_times || client.is_some_and(ControllerKind::resets_times);
        if is_reset && upgrade.status != Status::PendingInstall {
            upgrade.first_deployed = self.current.link.first_deployed;
        }
    }

    /// Whether `upgrade` goes on from it. If not, the cluster has been restored unseen.
    pub fn leads_to(&self, upgrade: &Record) -> bool {
        self.current.leads_to(upgrade.first_deployed, upgrade.revision)
    }

    pub fn preview<'a>(self, policy: &'a ReleasePolicy<'a>) -> Result<Preview<'a>> {
        let records = self.records.into_iter().map(Stored::parse);
        Ok(self.previewer.preview(records.collect::<Result<_, _>>()?, self.secrets, policy))
    }
}
