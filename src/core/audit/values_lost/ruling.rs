//! Whether a loss pages: by the policy, by what kind of revision it is, or else by its points.

use super::cause::Cause;
use super::evidence::Evidence;
use super::signs::{self, MARGIN};
use crate::audit::{FindingKey, Sign};
use crate::text::enumerate;

pub struct Ruling {
    pub pages: bool,
    pub nearly_pages: bool,
    pub cause: Cause,
    pub signs: Vec<Sign>,
    /// The probable cause, and then what decided it.
    pub reasons: Vec<String>,
    pub returns_to: Vec<String>,
}

impl Ruling {
    /// `pinned` are the keys whose change the policy pages for.
    pub fn on(evidence: &Evidence, pinned: &[FindingKey]) -> Self {
        let Evidence { case, now, baseline, losses, .. } = evidence;
        let mut ruling = if now.entry.is_rollback {
            Self::on_rollback(evidence)
        } else if now.record.renders_as(&baseline.record) {
            Self::harmless(Cause::Edit, "The rendered resources did not change.".into())
        } else {
            Self::by_points(evidence)
        };

        let lost = losses.casualties().find(|key| case.policy.always_pages(&key.path));
        let demand = match (pinned.first(), lost) {
            (Some(key), _) => format!("The policy file pins {}.", key.path),
            (None, Some(key)) => format!("The policy file always pages for {}.", key.path),
            (None, None) => return ruling,
        };
        ruling.reasons.insert(usize::from(ruling.pages), demand);
        Self { pages: true, nearly_pages: false, ..ruling }
    }

    pub fn score(&self) -> i32 {
        self.signs.iter().map(|sign| sign.points).sum()
    }

    fn harmless(cause: Cause, reason: String) -> Self {
        Self {
            pages: false,
            nearly_pages: false,
            cause,
            signs: Vec::new(),
            reasons: vec![reason],
            returns_to: Vec::new(),
        }
    }

    /// A bare `helm rollback` goes one step back, and after a repair that step is the accident.
    fn on_rollback(evidence: &Evidence) -> Self {
        let Evidence { case, now, .. } = evidence;
        let target = case.past.original_of(now).filter(|(_, accidents)| !accidents.is_empty());
        let Some((target, returns_to)) = target else {
            return Self::harmless(Cause::Rollback, Cause::Rollback.describe(evidence));
        };
        let (revision, findings) = (target.revision, enumerate(&returns_to, 3));
        let reason = format!(
            "This rollback returns to revision {revision}, and so to the loss of finding {findings}."
        );
        Self { pages: true, returns_to, ..Self::harmless(Cause::Rollback, reason) }
    }

    fn by_points(evidence: &Evidence) -> Self {
        let mut read = signs::read(evidence);
        let score: i32 = read.iter().map(|(sign, _)| sign.points).sum();
        let pages_at = signs::pages_at(evidence.case.policy.sensitivity());
        let pages = score >= pages_at;
        let nearly_pages = !pages && score >= pages_at - MARGIN;
        read.sort_by_key(|(sign, _)| -sign.points);
        let (signs, sentences): (Vec<_>, Vec<_>) = read.into_iter().unzip();

        let cause = if pages || nearly_pages { Cause::of(evidence, &signs) } else { Cause::Edit };
        let opening = match nearly_pages {
            true => format!(
                "It nearly paged, with {score} of {pages_at} points. {}",
                cause.describe(evidence)
            ),
            false => cause.describe(evidence),
        };
        Self {
            pages,
            nearly_pages,
            cause,
            signs,
            reasons: [vec![opening], sentences].concat(),
            returns_to: Vec::new(),
        }
    }
}
