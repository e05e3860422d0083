//! One pass over revisions in their order, a few at a time.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::plan::{Checkpoint, Plan};
use super::verdicts::{News, Verdicts};
use super::{leaves, rules_for};
use crate::audit::{Auditor, Entry, Memory, Observed, Revision};
use crate::policy::ReleasePolicy;
use crate::release::Status;
use crate::seal::{Masker, Secrets};
use crate::store::{Derived, Facts, Result, Sealed, UnderReview};

/// How much JSON is parsed and held at once.
const BYTES_PER_CHUNK: usize = 1 << 20;
/// A pass holds several records and their trees. So that memory does not grow with the number of
/// cores, passes run side by side only while their largest records together stay below this.
const BYTES_SIDE_BY_SIDE: u32 = 12 << 20;
static ROOM: Semaphore = Semaphore::const_new(BYTES_SIDE_BY_SIDE as usize);

pub struct Pass<'a> {
    store: &'a UnderReview<'a>,
    policy: &'a ReleasePolicy<'a>,
    auditor: Auditor<'a>,
    verdicts: Verdicts<'a>,
    previous: Option<Arc<Revision>>,
    position: i64,
    last_position: i64,
    checkpoint: Option<Sealed>,
}

pub struct Passed {
    pub news: Vec<News>,
    /// The sensitive values that it recognised, in every spelling.
    pub learned: Vec<String>,
    /// Whether it recognised any after something had been derived without knowing it.
    pub learned_late: bool,
}

impl<'a> Pass<'a> {
    pub async fn run(
        store: &'a UnderReview<'a>,
        policy: &'a ReleasePolicy<'a>,
        secrets: &mut Secrets,
        plan: Plan,
    ) -> Result<Passed> {
        let Plan { start: Checkpoint { position, memory }, previous, baseline, revisions } = plan;
        let largest = revisions.iter().map(|facts| facts.record_size).max().unwrap_or_default();
        let _room = ROOM.acquire_many(largest.min(BYTES_SIDE_BY_SIDE)).await;
        let (auditor, previous) = resume(store, policy, memory, baseline, previous).await?;
        // All passes take turns at one connection, so those of a first sync do not ask for what
        // cannot be there.
        let is_first =
            store.release.rules.is_none() && revisions.iter().all(|facts| facts.position.is_none());
        let earlier = if is_first { Vec::new() } else { store.findings_from(position).await? };
        let mut pass = Self {
            store,
            policy,
            auditor,
            previous,
            verdicts: Verdicts::new(store, &rules_for(policy), earlier),
            position,
            last_position: position + revisions.len() as i64 - 1,
            checkpoint: None,
        };
        if !is_first {
            store.clear_leaves_from(position).await?;
        }

        let (mut learned, mut learned_late) = (Vec::new(), false);
        for chunk in chunks(&revisions) {
            let loaded = load(store, &chunk).await?;
            let known_before = learned.len();
            let mut before = pass.previous.as_ref().map(|previous| &previous.record);
            for Observed { record, .. } in &loaded {
                learned.extend(secrets.learn_after(before.replace(record), record, policy));
            }
            learned_late |= learned.len() > known_before && pass.position > 0;
            let masker = Masker::new(store.key, secrets, policy);
            let derived: Vec<_> = chunk
                .iter()
                .zip(loaded)
                .map(|(facts, loaded)| pass.derive(facts, loaded, &masker))
                .collect();
            store.put_derived(&derived).await?;
            pass.verdicts.flush().await?;
        }
        Ok(Passed { news: pass.finish(secrets).await?, learned, learned_late })
    }

    fn derive(&mut self, facts: &Facts, loaded: Observed, masker: &Masker) -> Derived {
        let position = self.position;
        if position == self.last_position {
            self.checkpoint = Some(Sealed::new(
                self.store.key,
                &Checkpoint { position, memory: self.auditor.memory() },
            ));
        }
        let entry = loaded
            .entry_after(self.previous.as_deref(), self.store.release.retired_installations + 1);
        let description = describe(&loaded, masker);
        let verdict = self.auditor.judge(entry, loaded.record);
        let now = verdict.revision.clone();
        self.verdicts.add(facts, verdict, masker);

        let leaves = leaves::changed(self.previous.as_deref(), &now, masker);
        let Entry { installation, was_deployed, is_rollback, .. } = now.entry;
        let overrides = now.overrides.len();
        let is_out_of_step = now.record.revision.checked_sub(1)
            != Some(self.previous.as_ref().map_or(0, |previous| previous.record.revision));
        (self.previous, self.position) = (Some(now), position + 1);
        Derived {
            pk: facts.pk,
            position,
            installation,
            was_deployed,
            is_rollback,
            is_out_of_step,
            overrides,
            description,
            leaves,
        }
    }

    async fn finish(self, secrets: &Secrets) -> Result<Vec<News>> {
        let Self { store, policy, .. } = self;
        let checkpoint =
            self.checkpoint.unwrap_or_else(|| Sealed::new(store.key, &<Checkpoint>::default()));
        let uninstalled_at =
            store.finish(&rules_for(policy), &checkpoint, &Sealed::new(store.key, secrets)).await?;
        self.verdicts
            .finish(
                self.auditor.open_findings(),
                uninstalled_at,
                &Masker::new(store.key, secrets, policy),
            )
            .await
    }
}

/// The auditor at a checkpoint, and the revision just before that.
pub async fn resume<'a>(
    store: &UnderReview<'_>,
    policy: &'a ReleasePolicy<'a>,
    memory: Memory,
    baseline: Option<Facts>,
    previous: Option<Facts>,
) -> Result<(Auditor<'a>, Option<Arc<Revision>>)> {
    let (wanted, mut recalled) = (baseline.iter().chain(&previous).collect::<Vec<_>>(), Vec::new());
    for (facts, loaded) in wanted.iter().zip(load(store, &wanted).await?) {
        let entry = loaded.entry(facts.installation.unwrap_or_default(), false);
        recalled.push(Arc::new(memory.recall(entry, loaded.record)));
    }
    let baseline =
        recalled.iter().find(|revision| memory.baseline() == Some(&revision.entry.id)).cloned();
    Ok((Auditor::resume(policy, memory, baseline), recalled.pop()))
}

/// The description at the latest status. Being superseded adds nothing to that of a revision that
/// was seen deployed.
fn describe(loaded: &Observed, masker: &Masker) -> String {
    let was_seen_deployed = loaded.statuses.iter().any(|(status, _)| *status == Status::Deployed);
    let mut latest_first = loaded
        .statuses
        .iter()
        .rev()
        .filter(|(status, _)| !was_seen_deployed || *status != Status::Superseded);
    match latest_first.next().map_or("", |(_, description)| description) {
        stock @ ("Install complete" | "Upgrade complete" | "Preparing upgrade") => stock.to_owned(),
        other => masker.for_rendered(&[&loaded.record]).text(other),
    }
}

pub async fn load(store: &UnderReview<'_>, revisions: &[&Facts]) -> Result<Vec<Observed>> {
    if revisions.is_empty() {
        return Ok(Vec::new());
    }
    let (records, statuses) = (store.records(revisions).await?, store.statuses(revisions).await?);
    let mut loaded = Vec::new();
    for ((facts, stored), statuses) in revisions.iter().zip(records).zip(statuses) {
        let [actor, client] = [&facts.actor, &facts.client].map(Option::clone);
        let id = facts.id.clone();
        loaded.push(Observed {
            id,
            record: stored.record()?,
            labels: stored.labels,
            statuses,
            actor,
            client,
        });
    }
    Ok(loaded)
}

fn chunks(revisions: &[Facts]) -> impl Iterator<Item = Vec<&Facts>> {
    let mut rest = revisions.iter().peekable();
    std::iter::from_fn(move || {
        let (mut chunk, mut bytes) = (Vec::new(), 0);
        while let Some(facts) = rest.next_if(|_| bytes < BYTES_PER_CHUNK) {
            bytes += facts.record_size as usize;
            chunk.push(facts);
        }
        (!chunk.is_empty()).then_some(chunk)
    })
}
