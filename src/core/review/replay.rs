//! Runs the auditor along a timeline: forward with each revision, and back with each restore.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use jiff::Timestamp;

use super::past_verdicts::PastVerdicts;
use super::{Checkpoint, Plan, Recorded, digest_of_rules};
use crate::audit::{Auditor, Memory, Observed, Preview, Revision, Verdict};
use crate::mask::Secrets;
use crate::policy::ReleasePolicy;
use crate::release::{Labels, Record, Size};
use crate::timeline::{Node, Placement, RevisionPk, Running, Step, Timeline};

/// A record, with the labels of its object.
pub struct Parsed {
    pub record: Record,
    pub labels: Labels,
}

/// One use of a revision's record.
#[derive(Clone, Copy)]
pub struct Read {
    pk: RevisionPk,
    pub size: Size,
    /// False where it is only read again.
    pub brings_in_revision: bool,
}

pub struct Replay {
    timeline: Timeline,
    revisions: HashMap<RevisionPk, Recorded>,
    past_verdicts: PastVerdicts,
    tasks: VecDeque<Task>,
    state: Checkpoint,
    checkpoint: Checkpoint,
    previous: Option<Arc<Revision>>,
    running: Option<Arc<Revision>>,
    forks: HashMap<RevisionPk, Fork>,
    has_conditions: bool,
}

enum Task {
    Resume(Node),
    RecallPrevious(Node),
    RecallRunning(Running),
    Judge(Placement),
    Restore { to: Node, at: Timestamp },
    MarkCheckpoint,
}

/// A revision that a later restore goes back to.
#[derive(Default)]
struct Fork {
    memory: Memory,
    restores_left: usize,
}

pub enum Progress<'a> {
    Judged(Box<Judged<'a>>),
    /// The revision at the horizon.
    Resumed(Arc<Revision>),
    /// With the ids of the findings that the restore ended.
    Restored {
        at: Timestamp,
        ended: Vec<String>,
    },
}

pub struct Judged<'a> {
    pub placement: Placement,
    pub recorded: &'a Recorded,
    pub labels: Labels,
    pub verdict: Verdict,
    /// The revision at the position before, and the one that was running.
    pub previous: Option<&'a Revision>,
    pub baseline: Option<&'a Revision>,
}

impl Task {
    /// False for a task that only reads a revision again.
    fn brings_in_revision(&self) -> bool {
        matches!(self, Self::Resume(_) | Self::Judge(_))
    }

    fn record(&self) -> Option<RevisionPk> {
        match self {
            Self::Resume(node)
            | Self::RecallPrevious(node)
            | Self::Judge(Placement { node, .. }) => Some(node.pk),
            Self::RecallRunning(running) => Some(running.pk),
            Self::Restore { .. } | Self::MarkCheckpoint => None,
        }
    }
}

impl Replay {
    pub fn new(Plan { timeline, revisions, start, endings, is_meant }: Plan) -> Self {
        let mut forks = HashMap::<_, Fork>::new();
        for step in &timeline.steps {
            if let Step::Restore { to, .. } = step {
                forks.entry(to.pk).or_default().restores_left += 1;
            }
        }
        let mut replay = Self {
            tasks: tasks(&timeline),
            timeline,
            past_verdicts: PastVerdicts::new(&revisions, endings, is_meant.into_keys().collect()),
            revisions,
            checkpoint: Checkpoint::default(),
            state: start,
            previous: None,
            running: None,
            forks,
            has_conditions: true,
        };
        let Checkpoint { cursor, memory, memory_of_previous } = &replay.state;
        for (node, memory) in
            [(cursor.current, Some(memory)), (cursor.previous, memory_of_previous.as_ref())]
        {
            let fork = node.and_then(|node| replay.forks.get_mut(&node.pk));
            if let Some((fork, memory)) = fork.zip(memory) {
                fork.memory = memory.clone();
            }
        }
        replay
    }

    pub fn without_conditions(self) -> Self {
        Self { has_conditions: false, ..self }
    }

    /// Has it stop once it has passed `last`. `None` if that is not ahead of it.
    pub fn until(mut self, last: RevisionPk) -> Option<Self> {
        let is_last = |task: &Task| task.brings_in_revision() && task.record() == Some(last);
        self.tasks.truncate(self.tasks.iter().position(is_last)? + 1);
        Some(self)
    }

    /// Those that are left, in their order.
    pub fn reads(&self) -> impl Iterator<Item = Read> {
        self.tasks.iter().filter_map(|task| {
            let (pk, brings_in_revision) = (task.record()?, task.brings_in_revision());
            Some(Read { pk, size: self.revisions[&pk].size, brings_in_revision })
        })
    }

    /// The revisions of the first `reads`, until their records come to `most_bytes`.
    pub fn chunk(&self, reads: impl Iterator<Item = Read>, most_bytes: usize) -> Vec<&Recorded> {
        let mut bytes = 0;
        let fits = |read: &Read| {
            let has_room = bytes < most_bytes;
            bytes += read.size.bytes as usize;
            has_room
        };
        reads.take_while(fits).map(|read| &self.revisions[&read.pk]).collect()
    }

    /// Runs tasks until `records` are used up. They must be those of the next [`Self::reads`].
    pub fn advance(
        &mut self,
        records: Vec<Parsed>,
        policy: &ReleasePolicy,
        mut report: impl FnMut(Progress),
    ) {
        let rules = digest_of_rules(policy);
        let mut records = records.into_iter();
        while let Some(task) = self.tasks.pop_front() {
            let parsed = task.record().and_then(|_| records.next());
            if let Some((parsed, previous)) = parsed.as_ref().zip(self.previous.as_ref()) {
                parsed.record.follow(&previous.record);
            }
            match (task, parsed) {
                (Task::Resume(node), Some(parsed)) => {
                    report(Progress::Resumed(self.resume(node, parsed)));
                }
                (Task::RecallPrevious(node), Some(parsed)) => self.recall_previous(node, parsed),
                (Task::RecallRunning(running), Some(parsed)) => {
                    let Running { pk, installation, .. } = running;
                    self.running = Some(self.recall(&self.state.memory, pk, installation, parsed));
                }
                (Task::Judge(placement), Some(parsed)) => {
                    self.judge(placement, parsed, policy, &rules, &mut report);
                }
                (Task::Restore { to, at }, _) => {
                    report(Progress::Restored { at, ended: self.restore(to) });
                }
                (Task::MarkCheckpoint, _) => self.checkpoint = self.state.clone(),
                (task, None) => return self.tasks.push_front(task),
            }
        }
    }

    fn resume(&mut self, node: Node, parsed: Parsed) -> Arc<Revision> {
        let revision = self.recall(&self.state.memory, node.pk, node.link.installation, parsed);
        self.note_fork(node.pk);
        self.previous = Some(revision.clone());
        self.running = Some(revision.clone());
        revision
    }

    fn note_fork(&mut self, pk: RevisionPk) {
        if let Some(fork) = self.forks.get_mut(&pk) {
            fork.memory = self.state.memory.clone();
        }
    }

    fn recall_previous(&mut self, node: Node, parsed: Parsed) {
        let memory = self.state.memory_of_previous.as_ref().unwrap_or(&self.state.memory);
        self.previous = Some(self.recall(memory, node.pk, node.link.installation, parsed));
        // Unless a task of its own follows, this is also the one that runs.
        let runs = self.state.cursor.current.and_then(|current| current.running).is_some();
        self.running = self.previous.clone().filter(|_| runs);
    }

    fn recall(
        &self,
        memory: &Memory,
        pk: RevisionPk,
        installation: u32,
        parsed: Parsed,
    ) -> Arc<Revision> {
        let observed = self.observed(pk, parsed);
        Arc::new(memory.recall(observed.entry(installation, false), observed.record))
    }

    fn observed(&self, pk: RevisionPk, Parsed { record, labels }: Parsed) -> Observed {
        let Recorded { facts, id, actor, client, .. } = &self.revisions[&pk];
        let statuses = facts.statuses.iter().map(|seen| (seen.status, seen.description.clone()));
        Observed {
            id: id.clone(),
            record,
            labels,
            statuses: statuses.collect(),
            actor: actor.clone(),
            client: client.clone(),
        }
    }

    fn auditor<'a>(&mut self, policy: &'a ReleasePolicy<'a>) -> Auditor<'a> {
        let memory = std::mem::take(&mut self.state.memory);
        let baseline = self.running.clone();
        // It drops its baseline when the release's name goes to another chart.
        let baseline = baseline.filter(|running| memory.baseline() == Some(&running.entry.id));
        let auditor = Auditor::resume(policy, memory, baseline);
        if self.has_conditions { auditor } else { auditor.without_conditions() }
    }

    fn judge(
        &mut self,
        placement: Placement,
        parsed: Parsed,
        policy: &ReleasePolicy,
        rules: &str,
        report: &mut impl FnMut(Progress),
    ) {
        let Node { pk, link, .. } = placement.node;
        let observed = self.observed(pk, parsed);
        let mut entry = observed.entry(link.installation, link.follows_gap);
        entry.is_rollback |= placement.has_returned;
        let recorded = self.past_verdicts.next(&self.revisions[&pk], &placement, rules);
        let mut auditor = self.auditor(policy);
        let verdict = auditor.judge(entry, observed.record, recorded);
        self.state.memory = auditor.into_memory();
        self.state.memory_of_previous = None;
        self.note_fork(pk);

        let now = verdict.revision.clone();
        report(Progress::Judged(Box::new(Judged {
            placement,
            recorded: &self.revisions[&pk],
            labels: observed.labels,
            verdict,
            previous: self.previous.as_deref(),
            baseline: self.running.as_deref(),
        })));
        if now.entry.was_deployed {
            self.running = Some(now.clone());
        }
        self.previous = Some(now);
    }

    /// Returns the ids of the findings that it ends.
    fn restore(&mut self, to: Node) -> Vec<String> {
        let mut fork = self.forks.remove(&to.pk).unwrap_or_default();
        let left = std::mem::replace(&mut self.state.memory, fork.memory.clone());
        fork.restores_left -= 1;
        if fork.restores_left > 0 {
            self.forks.insert(to.pk, fork);
        }
        let ended = open_only_in(&left, &self.state.memory);
        self.state.memory_of_previous.get_or_insert(left);
        self.running = None;
        ended
    }

    /// The timeline, its checkpoint, and the auditor's memory at its end.
    pub fn finish(self) -> (Timeline, Checkpoint, Memory) {
        let checkpoint = Checkpoint { cursor: self.timeline.checkpoint.clone(), ..self.checkpoint };
        (self.timeline, checkpoint, self.state.memory)
    }

    pub fn into_preview<'a>(
        mut self,
        secrets: Secrets,
        policy: &'a ReleasePolicy<'a>,
    ) -> Preview<'a> {
        let Timeline { current, installations, .. } = self.timeline;
        Preview::new(self.auditor(policy), secrets).after(current.link, installations)
    }
}

fn tasks(timeline: &Timeline) -> VecDeque<Task> {
    let start = &timeline.start;
    let mut tasks: VecDeque<_> = start.previous.map(Task::RecallPrevious).into_iter().collect();
    let running = start.current.and_then(|current| current.running);
    let is_other = |running: &Running| start.previous.is_some_and(|it| it.pk != running.pk);
    tasks.extend(running.filter(is_other).map(Task::RecallRunning));

    let (before, after) = timeline.steps.split_at(timeline.steps_to_checkpoint);
    let tasks_of = |step: &Step| match *step {
        Step::Write(ref placement) => vec![Task::Judge(placement.clone())],
        Step::Resume(node) => vec![Task::Resume(node)],
        Step::Restore { to, at } => {
            let recall = to.running.map(Task::RecallRunning);
            [Task::Restore { to, at }].into_iter().chain(recall).collect()
        }
    };
    tasks.extend(before.iter().flat_map(tasks_of));
    tasks.push_back(Task::MarkCheckpoint);
    tasks.extend(after.iter().flat_map(tasks_of));
    tasks
}

fn open_only_in(one: &Memory, other: &Memory) -> Vec<String> {
    let in_other: HashSet<_> = other.open_findings().map(|open| &open.id).collect();
    let ids = one.open_findings().map(|open| &open.id);
    ids.filter(|id| !in_other.contains(id)).cloned().collect()
}
