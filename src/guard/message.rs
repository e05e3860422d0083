//! What Helm prints to whoever typed the command. It names keys, and leaves their values out.

use super::Accident;
use crate::audit::Finding;
use crate::recovery::{Plan, way_through_the_guard};
use crate::text::{enumerate, printable};

const PREFIX: &str = "helm-logbook: ";
const KEYS_NAMED: usize = 12;
const EFFECTS_NAMED: usize = 2;
/// The probable cause, and the weightiest sign.
const REASONS_NAMED: usize = 2;
/// The API server keeps 4,096 characters of warnings, and may cut each to this.
const LONGEST_WARNING: usize = 256;
/// A key is the user's text, and may be of any length.
const LONGEST_LINE: usize = 2048;

/// The upgrade goes ahead, and then no flag can reuse what it lost: the way back is the plan.
pub fn warnings(Accident { finding, plan }: &Accident) -> Vec<String> {
    let room = LONGEST_WARNING - PREFIX.len();
    let mut lines = describe(finding, room);
    // A command that was cut short would do something else.
    let undoing = plan
        .as_ref()
        .map(|plan| format!("To undo it: {}", plan.advice))
        .filter(|line| line.len() <= room);
    lines.push(undoing.unwrap_or_else(|| {
        format!("To undo it, see `helm-logbook findings --id {}`.", finding.id)
    }));
    lines.push(format!("Then upgrade again: {}", finding.detail.advice));
    lines.iter().map(|line| cut(&format!("{PREFIX}{line}"), LONGEST_WARNING)).collect()
}

pub fn unjudged() -> String {
    format!("{PREFIX}This is not checked for lost values: the release's history cannot be judged.")
}

pub fn refusal(Accident { finding, plan }: &Accident) -> String {
    let mut lines =
        vec!["this upgrade looks like an accident, and nothing was applied.".to_owned()];
    lines.extend(describe(finding, LONGEST_LINE));
    lines.push(format!("Fix: {}", finding.detail.advice));
    let baseline = finding.baseline.as_ref().map(|(_, id)| id);
    if let Some(Plan { target, advice, .. }) =
        plan.as_ref().filter(|plan| Some(&plan.target.id) != baseline)
    {
        lines.push(format!(
            "What runs now has lost values too. To go back to revision {}: {advice}",
            target.number
        ));
    }
    lines.push(format!(
        "If it is meant: {}",
        way_through_the_guard(finding.detail.controller.as_ref())
    ));
    lines.iter().map(|line| cut(line, LONGEST_LINE)).collect::<Vec<_>>().join("\n  ")
}

/// As many keys as fit into `room`, worst first. What a chart did may have none.
fn keys(finding: &Finding, room: usize) -> Option<String> {
    let paths = || finding.detail.counted().map(|key| &key.path);
    let naming = |most| format!("Keys: {}.", enumerate(paths(), most));
    paths().next()?;
    let fitting = (2..=KEYS_NAMED).rev().map(naming).find(|line| line.len() <= room);
    fitting.or_else(|| Some(cut(&naming(1), room)))
}

/// For the log and for the event of a refusal.
pub fn one_line(finding: &Finding) -> String {
    let keys = keys(finding, 256).map(|keys| format!(" {keys}")).unwrap_or_default();
    format!("{}{keys}", finding.detail.summary)
}

fn describe(finding: &Finding, room: usize) -> Vec<String> {
    let detail = &finding.detail;
    let effects =
        detail.effects.iter().take(EFFECTS_NAMED).map(|effect| format!("Effect: {effect}"));
    let reasons = detail.reasons.iter().take(REASONS_NAMED).map(|reason| format!("Why: {reason}"));
    [detail.summary.clone()]
        .into_iter()
        .chain(keys(finding, room))
        .chain(effects)
        .chain(reasons)
        .collect()
}

pub fn cut(line: &str, longest: usize) -> String {
    let line = printable(line);
    if line.len() <= longest {
        line.into()
    } else {
        format!("{}...", &line[..line.floor_char_boundary(longest - 3)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::{Detail, FindingKey, Kind, Severity};
    use crate::values::{Path, Value};

    #[test]
    fn warnings_fit_what_the_api_server_passes_on_whatever_the_keys_are() {
        let key = |name: String| FindingKey {
            path: Path::root().key(&name),
            before: "former".into(),
            after: Value::Null,
            ..FindingKey::default()
        };
        for length in [1, 20, 5000] {
            let keys =
                (0..500).map(|number| key(format!("{number}\n{}", "å".repeat(length)))).collect();
            let finding = Finding {
                id: "7f3a".into(),
                kind: Kind::ValuesLost,
                severity: Severity::Critical,
                baseline: Some((7, String::new())),
                acknowledgement: None,
                detail: Detail { keys, effects: vec!["e".repeat(length); 20], ..Detail::default() },
            };
            let warnings = warnings(&Accident { finding, plan: None });
            assert!(
                warnings.iter().all(|line| line.len() <= 256 && !line.contains(char::is_control)),
                "{warnings:?}"
            );
            let all = warnings.concat();
            assert!(
                all.len() < 4096 && all.contains("findings --id 7f3a") && !all.contains("former")
            );
        }
    }
}
