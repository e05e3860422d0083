//! Helm's storage, and a daemon that looks at it now and then.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use crate::release::Status;
use crate::timeline::{
    Cursor, Deployment, Facts, News, Placement, Restore, RevisionPk, SeenStatus, Timeline,
};

#[derive(Clone, Debug)]
pub struct Secret {
    pub pk: RevisionPk,
    first_deployed: Timestamp,
    deployed_at: Timestamp,
    pub status: Status,
    description: &'static str,
}

/// By number.
pub type Secrets = BTreeMap<u32, Secret>;

#[derive(Default)]
pub struct Helm {
    pub secrets: Secrets,
    pub now: Timestamp,
    /// How far the deployer's clock is behind.
    pub lag: SignedDuration,
    written: i64,
}

impl Helm {
    pub fn tick(&mut self) -> Timestamp {
        self.now = self.now.max(Timestamp::from_second(1_000_000).unwrap());
        self.now += SignedDuration::from_secs(61);
        self.now
    }

    /// `helm upgrade --install`. Returns the revision's key, which counts all that were written.
    pub fn deploy(&mut self) -> RevisionPk {
        let deployed = self.secrets.values_mut().filter(|it| it.status == Status::Deployed);
        deployed.for_each(|secret| secret.status = Status::Superseded);
        self.write(Status::Deployed, "Upgrade complete")
    }

    pub fn fail(&mut self) -> RevisionPk {
        self.write(Status::Failed, "Upgrade \"app\" failed")
    }

    fn write(&mut self, status: Status, description: &'static str) -> RevisionPk {
        self.written += 1;
        let deployed_at = self.tick() - self.lag + SignedDuration::from_nanos(self.written);
        let last = self.secrets.last_key_value();
        let number = last.map_or(1, |(number, _)| number + 1);
        let first_deployed = last.map_or(deployed_at, |(_, last)| last.first_deployed);
        let secret = Secret { pk: self.written, first_deployed, deployed_at, status, description };
        self.secrets.insert(number, secret);
        self.written
    }

    /// `helm uninstall --keep-history`.
    pub fn uninstall(&mut self) {
        let deployed = self.secrets.values_mut().filter(|it| it.status == Status::Deployed);
        deployed.for_each(|secret| secret.status = Status::Superseded);
        if let Some(last) = self.secrets.values_mut().next_back() {
            last.status = Status::Uninstalled;
        }
    }

    /// Spares the deployed one, and the sign of an uninstall, which nothing else would show.
    pub fn prune_to(&mut self, most: usize) {
        let spare = |(_, secret): &(&u32, &Secret)| {
            !matches!(secret.status, Status::Deployed | Status::Uninstalled)
        };
        let old = self.secrets.iter().rev().skip(most).filter(spare).map(|(number, _)| *number);
        for number in old.collect::<Vec<_>>() {
            self.secrets.remove(&number);
        }
    }

    pub fn head(&self) -> Option<RevisionPk> {
        let last = self.secrets.values().next_back();
        last.filter(|secret| secret.status != Status::Uninstalled).map(|secret| secret.pk)
    }

    pub fn deployed(&self) -> Option<RevisionPk> {
        self.secrets.values().rfind(|it| it.status == Status::Deployed).map(|secret| secret.pk)
    }
}

/// What the store keeps.
#[derive(Default)]
pub struct Daemon {
    facts: BTreeMap<RevisionPk, Facts>,
    restores: Vec<Restore>,
    checkpoint: Option<Cursor>,
    pub placements: Vec<Placement>,
    pub deployments: Vec<Deployment>,
    pub statuses: BTreeMap<RevisionPk, Status>,
    pub whole_readings: usize,
}

impl Daemon {
    /// Records how the cluster is now, and derives the timeline as a review does.
    pub fn look(&mut self, helm: &mut Helm) -> Timeline {
        let now = helm.tick();
        for facts in self.facts.values_mut().filter(|facts| facts.deleted_at.is_none()) {
            if helm.secrets.values().all(|secret| secret.pk != facts.pk) {
                facts.deleted_at = Some(now);
                facts.news = facts.news.max(Some(News::State));
            }
        }
        for (number, secret) in &helm.secrets {
            self.record(*number, secret, now);
        }
        let resumed = self.checkpoint.clone().and_then(|cursor| {
            let window = self.window(&cursor);
            Timeline::derive(cursor, window, &self.restores, now).ok()
        });
        self.whole_readings += usize::from(resumed.is_none());
        let timeline = resumed.unwrap_or_else(|| self.whole(now));
        self.commit(&timeline);
        timeline
    }

    pub fn whole(&self, now: Timestamp) -> Timeline {
        let facts = self.facts.values().cloned().collect();
        Timeline::derive(Cursor::default(), facts, &self.restores, now).unwrap()
    }

    fn record(&mut self, number: u32, secret: &Secret, now: Timestamp) {
        let &Secret { pk, first_deployed, deployed_at, status, description } = secret;
        let facts = self.facts.entry(pk).or_insert_with(|| Facts {
            was_seen_in_cluster: true,
            recorded_at: now,
            statuses: Vec::new(),
            ..Facts::dumped(pk, number, first_deployed, deployed_at)
        });
        if facts.deleted_at.take().is_some() || facts.status != status {
            facts.news = facts.news.max(Some(News::State));
        }
        if facts.first_seen_as(status).is_none() {
            let is_retirement =
                status == Status::Superseded && facts.first_seen_as(Status::Deployed).is_some();
            let news = if is_retirement { News::State } else { News::Substance };
            facts.news = facts.news.max(Some(news));
            facts.statuses.push(SeenStatus { status, at: now, description: description.into() });
        }
        facts.statuses.sort_by_key(|seen| seen.status);
        facts.status = status;
    }

    fn window(&self, cursor: &Cursor) -> Vec<Facts> {
        let in_cluster = self.facts.values().filter(|facts| facts.is_in_cluster());
        let highest = in_cluster.max_by_key(|facts| facts.number).map(|facts| facts.pk);
        let is_wanted = |facts: &&Facts| {
            facts.position.is_none_or(|position| position >= cursor.position())
                || facts.news.is_some()
                || cursor.revisions().chain(highest).any(|pk| pk == facts.pk)
        };
        self.facts.values().filter(is_wanted).cloned().collect()
    }

    fn commit(&mut self, timeline: &Timeline) {
        self.placements.truncate(timeline.start.position() as usize);
        for placement in timeline.placements() {
            let facts = self.facts.get_mut(&placement.node.pk).unwrap();
            facts.position = Some(placement.node.position);
            facts.written_at = placement.written_at;
            self.placements.push(placement.clone());
        }
        self.facts.values_mut().for_each(|facts| facts.news = None);
        self.deployments.truncate(timeline.start.ordinal() as usize);
        self.deployments.extend(&timeline.deployments);
        self.restores.extend(&timeline.new_restores);
        self.statuses.extend(&timeline.statuses);
        self.checkpoint = Some(timeline.checkpoint.clone());
    }

    pub fn order(&self) -> Vec<RevisionPk> {
        self.placements.iter().map(|placement| placement.node.pk).collect()
    }

    pub fn running(&self) -> Option<RevisionPk> {
        self.deployments.last().filter(|last| last.until.is_none()).map(|last| last.revision)
    }
}
