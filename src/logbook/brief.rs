//! A finding in a few lines, as a list, a terminal and an alert show it.

use std::collections::HashSet;

use super::{Finding, State};
use crate::audit::{FindingKey, Harm, Kind, Outcome, Severity, names_access};
use crate::text::{enumerate, fitting};
use crate::time::minute;
use crate::values::Path;

/// In bytes: about three lines of a terminal, and at least half of one for the names within a section.
const ROOM: usize = 200;
const ROOM_IN_A_SECTION: usize = 40;

/// The keys that a finding is about now, worst first.
pub struct Keys<'a> {
    pub label: &'static str,
    pub all: Vec<&'a FindingKey>,
}

impl<'a> Keys<'a> {
    /// After a partial repair, only those that are left.
    pub fn of(finding: &'a Finding) -> Self {
        let outstanding: HashSet<_> = finding.outstanding.iter().collect();
        let (left, put_right): (Vec<_>, Vec<_>) =
            finding.detail.counted().partition(|key| outstanding.contains(&key.path));
        let is_partial = finding.resolved_at.is_none() && !left.is_empty() && !put_right.is_empty();
        let all = if is_partial { left } else { finding.detail.counted().collect() };
        let is_new =
            |key: &&FindingKey| key.outcome == Some(Outcome::Replaced) && key.before.is_null();
        let label = match (finding.kind == Kind::ValuesLost && !all.iter().all(is_new), is_partial)
        {
            (true, false) => "Lost",
            (true, true) => "Still lost",
            (false, false) => "Keys",
            (false, true) => "Keys left",
        };
        Self { label, all }
    }

    /// Each top-level section once, as in `ingress.{enabled,host}`, so that a large one hides no
    /// other. Those that decide who gets in come first.
    pub fn outline(&self) -> String {
        let mut sections: Vec<_> =
            self.all.chunk_by(|a, b| a.path.prefix(1) == b.path.prefix(1)).collect();
        sections.sort_by_key(|keys| !keys.iter().any(|key| names_access(&key.path)));
        let room = ROOM_IN_A_SECTION.max(ROOM / 2 / sections.len().max(1));
        let sections: Vec<_> = sections.into_iter().map(|keys| section(keys, room)).collect();
        enumerate(&sections, fitting(&sections, ROOM))
    }
}

fn section(keys: &[&FindingKey], room: usize) -> String {
    let first = &keys[0].path;
    let is_shared = |depth: &usize| {
        let ancestor = first.prefix(*depth);
        keys.iter().all(|key| key.path != ancestor && key.path.starts_with(&ancestor))
    };
    let depth = (1..first.segments().len()).rfind(is_shared).filter(|_| keys.len() > 1);
    let Some(depth) = depth else { return first.to_string() };
    let mut branches: Vec<Path> = keys.iter().map(|key| key.path.prefix(depth + 1)).collect();
    branches.dedup();
    branches.sort_by_key(|branch| !names_access(branch));
    let stem = format!("{}.", first.prefix(depth));
    let name = |branch: &Path| branch.to_string().replacen(&stem, "", 1);
    let names: Vec<_> = branches.iter().map(name).collect();
    let (named, others) = names.split_at(fitting(&names, room));
    format!("{stem}{{{}{}}}", named.join(","), if others.is_empty() { "" } else { ",…" })
}

impl Finding {
    /// What follows from an acknowledgement or a withdrawal that its cluster does not have.
    pub fn delivery_warning(&self) -> Option<String> {
        let Self { cluster, state, severity, .. } = self;
        let (act, result) = match (state, severity) {
            _ if self.is_delivered => return None,
            (State::Resolved, _) => return None,
            (State::Acknowledged, Severity::Critical) => ("acknowledgement", "may go on paging"),
            (State::Acknowledged, _) => ("acknowledgement", "may still have it open"),
            (State::Open, _) => ("withdrawal", "may still have it acknowledged"),
        };
        Some(format!(
            "The {act} is not delivered: cluster {cluster} {result} until its daemon reaches the archive."
        ))
    }

    /// That of a value trap says nothing that its kind does not.
    pub fn harm_done(&self) -> Option<Harm> {
        self.detail.harm.filter(|_| self.kind.is_loss())
    }

    /// The end of a heading.
    pub fn harm_note(&self) -> String {
        self.harm_done().map(|harm| format!(", harm: {harm}")).unwrap_or_default()
    }

    /// Its id, its state, and when, where and by whom its revision was deployed, in one line.
    pub fn status_line(&self) -> String {
        let state = match (self.state, self.resolved_revision) {
            (State::Resolved, Some(revision)) if self.detail.kept => {
                format!("closed by itself, since the deployments up to revision {revision} kept it")
            }
            (State::Resolved, Some(revision)) => format!("resolved by revision {revision}"),
            (state, _) => state.to_string(),
        };
        let time = minute(self.deployed_at);
        let actor = self.actor.as_ref().map(|actor| format!(" by {actor}")).unwrap_or_default();
        format!("{}, {state}, deployed {time} UTC{actor} on {}", self.id, self.cluster)
    }

    /// The headings of its keys' `before` and `after`.
    pub fn sides(&self) -> [&'static str; 2] {
        match self.kind {
            Kind::StaleDefaults | Kind::ListReplaced => ["Default", "In force"],
            _ => ["Before", "After"],
        }
    }
}
