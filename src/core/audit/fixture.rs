//! A release's history for unit tests.

use std::sync::Arc;

use super::{Auditor, Entry, Finding, Kind, Memory, Revision, Verdict};
use crate::policy::Policy;
use crate::release::fixture::Fixture;
use crate::values::Value;

/// Its memory goes through JSON between revisions, as it does between runs of the daemon.
pub struct History {
    defaults: Value,
    template: Option<String>,
    policy: Policy,
    memory: String,
    baseline: Option<(Entry, Fixture)>,
    revisions: u32,
}

impl History {
    pub fn new(defaults: Value) -> Self {
        let memory = serde_json::to_string(&Memory::default()).unwrap();
        Self {
            defaults,
            template: None,
            policy: Policy::default(),
            memory,
            baseline: None,
            revisions: 0,
        }
    }

    pub fn under(self, policy: &str) -> Self {
        Self { policy: Policy::parse(policy).unwrap(), ..self }
    }

    /// The chart's one template from the next revision on.
    pub fn reading(self, template: &str) -> Self {
        Self { template: Some(template.into()), ..self }
    }

    /// The chart's defaults from the next revision on.
    pub fn defaulting_to(self, defaults: Value) -> Self {
        Self { defaults, ..self }
    }

    /// As if Helm had pruned that many revisions before anyone looked.
    pub fn after_pruning(self, revisions: u32) -> Self {
        Self { revisions, ..self }
    }

    /// The next revision, not yet judged.
    pub fn next(&self, supplied: Value) -> Fixture {
        let next =
            Fixture::new(self.revisions + 1).defaults(self.defaults.clone()).supplied(supplied);
        self.template
            .iter()
            .fold(next, |next, template| next.template("templates/all.yaml", template))
    }

    /// The next revision as `--reuse-values` writes it.
    pub fn reusing(&self, supplied: Value) -> Fixture {
        self.next(supplied).defaults(self.baseline.as_ref().unwrap().1.record().computed().into())
    }

    /// How many findings that page are open.
    pub fn open_pages(&self) -> usize {
        let memory: Memory = serde_json::from_str(&self.memory).unwrap();
        memory.open_findings().filter(|open| open.is_accident(&memory.past)).count()
    }

    /// As a person does with an acknowledgement without an end, or by taking that back.
    pub fn say(&mut self, finding: &Finding, is_meant: bool) {
        let mut memory: Memory = serde_json::from_str(&self.memory).unwrap();
        memory.acknowledge(&[(finding.id.clone(), is_meant)].into());
        self.memory = serde_json::to_string(&memory).unwrap();
    }

    pub fn upgrade(&mut self, supplied: Value) -> Verdict {
        self.judge(self.next(supplied))
    }

    pub fn judge(&mut self, revision: Fixture) -> Verdict {
        self.judge_as(revision, |_| {})
    }

    pub fn judge_as(&mut self, revision: Fixture, adjust: impl FnOnce(&mut Entry)) -> Verdict {
        self.revisions += 1;
        let mut entry = Entry {
            id: self.revisions.to_string(),
            installation: 1,
            was_deployed: true,
            ..Entry::default()
        };
        adjust(&mut entry);

        let memory: Memory = serde_json::from_str(&self.memory).unwrap();
        let recall = |(entry, fixture): &(Entry, Fixture)| -> Revision {
            memory.recall(entry.clone(), fixture.record())
        };
        let baseline = self.baseline.as_ref().map(recall).map(Arc::new);
        let policy = self.policy.for_release("test", "prod", "app");
        let mut auditor = Auditor::resume(&policy, memory, baseline);
        let verdict = auditor.judge(entry.clone(), revision.record(), Default::default());

        self.memory = serde_json::to_string(&auditor.into_memory()).unwrap();
        if entry.was_deployed {
            self.baseline = Some((entry, revision));
        }
        verdict
    }
}

impl Verdict {
    pub fn find(&self, kind: Kind) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.kind == kind)
    }

    /// The paths of the new finding of that kind, if there is one.
    pub fn paths(&self, kind: Kind) -> Vec<String> {
        self.find(kind)
            .iter()
            .flat_map(|finding| &finding.detail.keys)
            .map(|key| key.path.to_string())
            .collect()
    }
}
