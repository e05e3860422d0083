//! Going through the revisions in their order, and on to where the cluster stands now.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};

use super::{
    Cursor, Deployment, Event, EventKind, Facts, Horizon, Link, Missing, NeedsWholeHistory, Node,
    Placement, Restore, RevisionPk, Running, Step, Timeline, horizon,
};
use crate::release::Status;

type Result<T> = std::result::Result<T, NeedsWholeHistory>;

pub struct Walk<'a> {
    facts: HashMap<RevisionPk, &'a Facts>,
    in_cluster: BTreeMap<u32, &'a Facts>,
    restores_after: HashMap<RevisionPk, Vec<Restore>>,
    start: Cursor,
    cursor: Cursor,
    checkpoint: (Cursor, usize),
    nodes: HashMap<RevisionPk, Node>,
    /// For each installation, the latest revision with each number.
    numbered: HashMap<Timestamp, BTreeMap<u32, Node>>,
    steps: Vec<Step>,
    deployments: Vec<Deployment>,
    events: Vec<Event>,
    /// What became of each revision whose deployment has ended: superseded or uninstalled.
    endings: HashMap<RevisionPk, Status>,
    new_restores: Vec<Restore>,
}

impl<'a> Walk<'a> {
    pub fn new(start: Cursor, revisions: &'a [Facts], restores: &[Restore]) -> Self {
        let mut in_cluster: Vec<_> = revisions.iter().filter(|f| f.is_in_cluster()).collect();
        in_cluster.sort_by_key(|facts| facts.time());
        let mut restores_after = HashMap::<_, Vec<_>>::new();
        for restore in restores {
            restores_after.entry(restore.after).or_default().push(*restore);
        }
        let known = [start.previous, start.current].into_iter().flatten();
        Self {
            facts: revisions.iter().map(|facts| (facts.pk, facts)).collect(),
            in_cluster: in_cluster.into_iter().map(|facts| (facts.number, facts)).collect(),
            restores_after,
            cursor: start.clone(),
            checkpoint: (start.clone(), 0),
            nodes: known.map(|node| (node.pk, node)).collect(),
            start,
            numbered: HashMap::new(),
            steps: Vec::new(),
            deployments: Vec::new(),
            events: Vec::new(),
            endings: HashMap::new(),
            new_restores: Vec::new(),
        }
    }

    pub fn write(&mut self, facts: &Facts) -> Result<()> {
        if let Some(predecessor) = self.predecessor_in_cluster(facts) {
            self.discover_restore(predecessor.pk, facts.time())?;
        } else if let Some(predecessor) = self.predecessor_by_number(facts)? {
            self.restore(predecessor, facts.time());
        }
        self.mark_checkpoint();
        self.place(facts);
        self.follow_restores_after(facts)
    }

    /// Takes up the revision at the horizon where its writing left it.
    pub fn resume(&mut self, horizon: Horizon, facts: &Facts) -> Result<()> {
        let Facts { pk, first_deployed, number, .. } = *facts;
        let installation = horizon.installation;
        let link = Link { first_deployed, number, installation, follows_gap: false };
        self.begin_deployment(pk, horizon.since, false);
        let running = Running { pk, installation, number };
        let node = self.arrive(facts, horizon.position, link, Some(running), false);
        self.steps.push(Step::Resume(node));
        self.follow_restores_after(facts)
    }

    fn follow_restores_after(&mut self, facts: &Facts) -> Result<()> {
        for restore in self.restores_after.remove(&facts.pk).unwrap_or_default() {
            // A revision that was recorded later may have changed the order.
            if let Some(node) = self.nodes.get(&restore.revision) {
                self.restore(*node, restore.at);
            } else if self.is_partial() {
                return Err(NeedsWholeHistory);
            }
        }
        Ok(())
    }

    /// The revision before a new one, if the cluster still has it.
    fn predecessor_in_cluster(&self, facts: &Facts) -> Option<&'a Facts> {
        let is_new = facts.position.is_none() && facts.written_at.is_some();
        let below = *self.in_cluster.get(&facts.number.checked_sub(1)?).filter(|_| is_new)?;
        let is_earlier = below.position.is_some() || self.nodes.contains_key(&below.pk);
        (below.first_deployed == facts.first_deployed && is_earlier).then_some(below)
    }

    /// The revision that Helm must have had, if that cannot be the current one.
    fn predecessor_by_number(&self, facts: &Facts) -> Result<Option<Node>> {
        let Facts { first_deployed, number, .. } = *facts;
        let Some(current) = self.cursor.current else { return Ok(None) };
        let known = [Some(current), self.cursor.previous].into_iter().flatten();
        let may_be_known =
            known.map(|node| node.link.first_deployed).any(|it| it == first_deployed);
        if current.leads_to(first_deployed, number) {
            Ok(None)
        } else if self.is_partial() && may_be_known {
            Err(NeedsWholeHistory)
        } else {
            let installation = self.numbered.get(&first_deployed);
            let lower = installation.into_iter().flat_map(|nodes| nodes.range(..number));
            Ok(lower.map(|(_, node)| *node).max_by_key(|node| node.position))
        }
    }

    fn place(&mut self, facts: &Facts) {
        let parent = self.cursor.current;
        let link = self.link_of(facts);
        let missing = missing_before(facts, link, parent);
        let baseline = parent.and_then(|parent| parent.running);
        let has_whole_ancestry = missing.is_none()
            && parent.map_or(facts.number == 1, |parent| parent.has_whole_ancestry);
        let own = Running { pk: facts.pk, installation: link.installation, number: link.number };
        let own = Some(own).filter(|_| facts.was_deployed());

        let continues = parent.is_some_and(|it| it.link.installation == link.installation);
        if let Some(last) = parent.filter(|_| !continues) {
            self.note_uninstall_before(last, facts.time());
            self.end_deployment(self.departure_before(facts.time()), Status::Uninstalled);
        }
        let has_returned = self.has_returned(facts);
        let kind = match has_returned {
            true => EventKind::Restore,
            false => EventKind::of_writing(facts, !continues && missing.is_none()),
        };
        self.note(kind, facts.pk, facts.time());
        if own.is_some() {
            self.end_deployment(facts.time(), Status::Superseded);
            self.begin_deployment(facts.pk, facts.time(), has_returned);
        }

        let position = self.cursor.position();
        let node = self.arrive(facts, position, link, own.or(baseline), has_whole_ancestry);
        self.steps.push(Step::Write(Placement {
            node,
            parent: parent.map(|parent| parent.pk),
            baseline: baseline.map(|baseline| baseline.pk),
            has_known_past: baseline.is_some() || has_whole_ancestry,
            missing,
            written_at: facts.written_at,
            has_returned,
        }));
    }

    fn has_returned(&self, facts: &Facts) -> bool {
        let at_horizon = self.start.retired.horizon.and_then(|it| self.facts.get(&it.revision));
        at_horizon.is_some_and(|it| horizon::predates(facts, it)) && !facts.was_seen_pending()
    }

    /// Makes `facts` the current revision.
    fn arrive(
        &mut self,
        facts: &Facts,
        position: i64,
        link: Link,
        running: Option<Running>,
        has_whole_ancestry: bool,
    ) -> Node {
        if let Some(at) = facts.uninstalled_at() {
            self.note(EventKind::Uninstall, facts.pk, at);
            self.end_deployment(at, Status::Uninstalled);
        }
        let node = Node {
            pk: facts.pk,
            position,
            link,
            deployed_at: facts.deployed_at,
            running,
            in_force: self.runs(),
            has_whole_ancestry,
            is_uninstalled: facts.uninstalled_at().is_some(),
        };
        self.cursor.installations = self.cursor.installations.max(link.installation);
        self.cursor.previous = Some(node);
        self.cursor.current = Some(node);
        self.nodes.insert(node.pk, node);
        self.numbered.entry(link.first_deployed).or_default().insert(link.number, node);
        node
    }

    /// An installation keeps its number, also if none of its earlier revisions leads to this one.
    fn link_of(&self, facts: &Facts) -> Link {
        let parent = self.cursor.current.map(|parent| parent.link);
        let link =
            Link::after(parent, self.cursor.installations, facts.first_deployed, facts.number);
        let sibling =
            self.numbered.get(&facts.first_deployed).and_then(|nodes| nodes.values().next());
        Link { installation: sibling.map_or(link.installation, |it| it.link.installation), ..link }
    }

    /// Goes back to `to`, and says whether that changed what runs. Deleting an attempt does not:
    /// Helm may have applied some of it, so its findings must stay.
    fn restore(&mut self, to: Node, at: Timestamp) -> bool {
        let stand = |node: Node| (node.running, node.in_force, node.link.installation);
        if self.cursor.current.map(stand) == Some(stand(to)) {
            return false;
        }
        let is_same_installation =
            self.cursor.current.map(|node| node.link.installation) == Some(to.link.installation);
        let ending = if is_same_installation { Status::Superseded } else { Status::Uninstalled };
        self.end_deployment(self.departure_before(at), ending);
        if let Some(running) = to.in_force {
            self.begin_deployment(running, at, true);
        }
        self.cursor.current = Some(to);
        self.note(EventKind::Restore, to.pk, at);
        self.steps.push(Step::Restore { to, at });
        self.mark_checkpoint();
        true
    }

    fn runs(&self) -> Option<RevisionPk> {
        self.cursor.open.map(|open| open.revision)
    }

    /// Handles a restore that only the cluster's state shows, and that must therefore be stored.
    fn discover_restore(&mut self, revision: RevisionPk, at: Timestamp) -> Result<()> {
        let Some(previous) = self.cursor.previous.filter(|_| self.runs() != Some(revision)) else {
            return Ok(());
        };
        match self.nodes.get(&revision).copied() {
            Some(node) if self.restore(node, at) => {
                self.new_restores.push(Restore { revision, after: previous.pk, at });
            }
            None if self.is_partial() => return Err(NeedsWholeHistory),
            _ => {}
        }
        Ok(())
    }

    fn begin_deployment(&mut self, revision: RevisionPk, at: Timestamp, is_restore: bool) {
        let since = self.advance_clock(at);
        let ordinal = self.cursor.ended;
        self.cursor.open = Some(Deployment { ordinal, revision, since, until: None, is_restore });
    }

    fn end_deployment(&mut self, at: Timestamp, ending: Status) {
        let Some(open) = self.cursor.open.take() else { return };
        let until = self.advance_clock(at);
        self.endings.insert(open.revision, ending);
        // A restore that was only inferred from the next revision has no known duration, so it gets
        // no deployment.
        if !open.is_restore || until > open.since {
            self.deployments.push(Deployment { until: Some(until), ..open });
            self.cursor.ended += 1;
        }
    }

    fn advance_clock(&mut self, to: Timestamp) -> Timestamp {
        *self.cursor.clock.insert(self.cursor.clock.map_or(to, |clock| clock.max(to)))
    }

    /// When the revision that runs left the cluster, which it had done by `latest`.
    fn departure_before(&self, latest: Timestamp) -> Timestamp {
        let Some(open) = self.cursor.open else { return latest };
        let facts = self.facts.get(&open.revision);
        facts.and_then(|facts| facts.departure(open.since..latest)).unwrap_or(latest)
    }

    fn note(&mut self, kind: EventKind, revision: RevisionPk, at: Timestamp) {
        let ordinal = self.cursor.events;
        self.events.push(Event { ordinal, kind, revision, at, is_inferred: false });
        self.cursor.events += 1;
    }

    /// Notes the uninstall before a new install. If nobody saw it, it is dated just before that
    /// install.
    fn note_uninstall_before(&mut self, last: Node, install: Timestamp) {
        if last.is_uninstalled {
            return;
        }
        let seen = self.facts.get(&last.pk).and_then(|it| it.departure(it.time()..install));
        let just_before = install.checked_sub(SignedDuration::from_nanos(1)).unwrap_or(install);
        self.note(EventKind::Uninstall, last.pk, seen.unwrap_or(just_before));
        if let Some(uninstall) = self.events.last_mut() {
            uninstall.is_inferred = seen.is_none();
        }
    }

    fn mark_checkpoint(&mut self) {
        self.checkpoint = (self.cursor.clone(), self.steps.len());
    }

    fn is_partial(&self) -> bool {
        self.start.previous.is_some()
    }

    pub fn finish(mut self, now: Timestamp) -> Result<Timeline> {
        let head = self.head();
        if let Some(restored) = head.and_then(|head| self.restored(head)) {
            self.discover_restore(restored, now)?;
        }
        let current = self.cursor.current.ok_or(NeedsWholeHistory)?;
        let uninstalled_at = match head {
            Some(head) if head.status == Status::Uninstalled => head.uninstalled_at(),
            Some(_) => None,
            None => {
                let kept = self.facts.get(&current.pk).and_then(|facts| facts.uninstalled_at());
                let deleted = self.facts.values().filter_map(|facts| facts.deleted_at).max();
                kept.or(deleted.filter(|_| !self.start.retired.is_in_cluster))
            }
        };
        if let Some(at) = uninstalled_at {
            if !current.is_uninstalled {
                self.note(EventKind::Uninstall, current.pk, at);
            }
            self.end_deployment(at, Status::Uninstalled);
        }

        let statuses = self.statuses();
        let (checkpoint, steps_to_checkpoint) = self.checkpoint;
        self.deployments.extend(self.cursor.open);
        Ok(Timeline {
            start: self.start,
            checkpoint,
            steps_to_checkpoint,
            steps: self.steps,
            deployments: self.deployments,
            events: self.events,
            new_restores: self.new_restores,
            statuses,
            current,
            head: head.map_or(current.pk, |head| head.pk),
            status: match uninstalled_at {
                Some(_) => Status::Uninstalled,
                // Without a head, Helm has only what retention has removed.
                None => head.map_or(Status::Superseded, |it| it.status),
            },
            installations: self.cursor.installations,
            uninstalled_at,
        })
    }

    /// Helm uses the highest number that it has. Dumps do not say what it has, so there the last
    /// one that was written stands for it.
    fn head(&self) -> Option<&'a Facts> {
        let position =
            |facts: &&Facts| self.nodes.get(&facts.pk).map(|node| node.position).or(facts.position);
        let present = self.facts.values().copied().filter(|facts| facts.deleted_at.is_none());
        let last = present.max_by_key(position)?;
        if last.was_seen_in_cluster {
            self.in_cluster.values().next_back().copied()
        } else {
            Some(last)
        }
    }

    /// The revision to go back to, if Helm holds another one as deployed than the one that runs.
    fn restored(&self, head: &Facts) -> Option<RevisionPk> {
        // After an uninstall, Helm may go on calling an earlier revision deployed.
        let expected = self.runs().or(self.cursor.current.map(|current| current.pk));
        if !head.is_in_cluster() || expected == Some(head.pk) {
            return None;
        }
        let deployed = self.in_cluster.values().rfind(|facts| facts.status == Status::Deployed);
        let deployed = deployed.filter(|_| head.status != Status::Uninstalled);
        let deployed_pk = deployed.map(|deployed| deployed.pk);
        // Going back to the head also restores the failed attempts after the deployed revision.
        if self.nodes.get(&head.pk).is_none_or(|node| node.in_force == deployed_pk) {
            return Some(head.pk);
        }
        // In the middle of a deletion or a restore, Helm has no deployed revision.
        let deployed = deployed?;
        let running = self.runs().and_then(|running| self.facts.get(&running));
        let is_outranked =
            running.is_some_and(|it| it.is_in_cluster() && it.number >= deployed.number);
        (!is_outranked).then_some(deployed.pk)
    }

    /// Helm does not write the last status of a revision that it deletes, and nobody may have been
    /// watching when it wrote the one before.
    fn statuses(&self) -> BTreeMap<RevisionPk, Status> {
        let running = self.start.open.map(|open| open.revision);
        let may_have_changed = |facts: &&&Facts| {
            let is_ahead = facts.position.is_none_or(|at| at >= self.start.position());
            let is_resumed = self.nodes.contains_key(&facts.pk) && !self.is_partial();
            is_ahead || is_resumed || facts.news.is_some() || running == Some(facts.pk)
        };
        let is_before_horizon = |facts: &Facts| {
            let horizon = self.start.retired.horizon;
            facts.position.zip(horizon).is_some_and(|(own, horizon)| own < horizon.position)
        };
        let status = |facts: &Facts| {
            let runs = self.runs() == Some(facts.pk);
            let ending = self.endings.get(&facts.pk).filter(|_| !runs && !facts.is_in_cluster());
            match facts.status {
                Status::Uninstalling if facts.deleted_at.is_some() => Status::Uninstalled,
                // Helm gives this status to a failed install or rollback too.
                Status::Superseded if !facts.was_deployed() => Status::Failed,
                Status::Deployed if is_before_horizon(facts) => Status::Superseded,
                Status::Deployed => ending.copied().unwrap_or(Status::Deployed),
                other => other,
            }
        };
        self.facts
            .values()
            .filter(may_have_changed)
            .map(|facts| (facts.pk, status(facts)))
            .collect()
    }
}

fn missing_before(facts: &Facts, link: Link, parent: Option<Node>) -> Option<Missing> {
    let number_before = parent.map_or(0, |parent| parent.link.number);
    match parent.filter(|parent| parent.link.installation == link.installation) {
        Some(parent) => link
            .follows_gap
            .then_some(Missing { first_number: number_before + 1, since: parent.deployed_at }),
        None => {
            // An install can go on counting, as after `install --replace`.
            let is_install = facts.number <= 1
                || facts.number - 1 == number_before
                || facts.deployed_at <= facts.first_deployed;
            (!is_install).then_some(Missing { first_number: 1, since: facts.first_deployed })
        }
    }
}
