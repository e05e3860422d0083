//! A verdict that is on record. It is a fact, which other rules or another policy do not change.

use super::{Case, Finding, Kind, Report};

/// What the auditor is to take as given for a revision. The default leaves everything to it.
#[derive(Default)]
pub struct RecordedVerdict {
    pub findings: Vec<Finding>,
    /// The ids of the findings that are over once this revision is judged.
    pub ended: Vec<String>,
    /// Whether the auditor may add no finding of its own.
    pub is_final: bool,
}

impl Finding {
    pub(super) fn is_lasting(&self, case: &Case) -> bool {
        self.id == Self::id_of(case.now, self.kind, true)
    }

    /// A loss is stored with masked values. This puts the real ones back, so that their return can
    /// be recognised.
    pub(super) fn unmask_values(&mut self, case: &Case) {
        let held_against = self.baseline.as_ref().map(|(_, id)| id);
        let baseline = case.baseline.filter(|it| Some(&it.entry.id) == held_against);
        let Some(baseline) = baseline.filter(|_| self.kind == Kind::ValuesLost) else { return };
        for key in &mut self.detail.keys {
            [key.before, key.after] = [baseline, case.now]
                .map(|side| side.computed(&key.path).cloned().unwrap_or_default());
        }
    }

    pub(super) fn report(&self) -> Report {
        Report { severity: self.severity, detail: self.detail.clone() }
    }
}
