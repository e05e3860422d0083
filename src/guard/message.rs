//! What Helm prints to whoever typed the command. It names keys, and leaves their values out.

use crate::audit::{Finding, INTENT_LABEL};
use crate::text::{enumerate, printable};

const KEYS_NAMED: usize = 12;
const EFFECTS_NAMED: usize = 2;
/// The API server keeps 4,096 characters of warnings, and may cut each to this.
const LONGEST_WARNING: usize = 256;
/// A key is the user's text, and may be of any length.
const LONGEST_LINE: usize = 2048;

pub fn warnings(finding: &Finding) -> Vec<String> {
    let mut lines = describe(finding, LONGEST_WARNING - "helm-logbook: ".len());
    lines.push(format!("Fix: the upgrade goes ahead, so run it again. {}", finding.detail.advice));
    lines.iter().map(|line| cut(&format!("helm-logbook: {line}"), LONGEST_WARNING)).collect()
}

pub fn refusal(finding: &Finding) -> String {
    let mut lines = vec!["this upgrade looks like an accident, and nothing was applied.".to_owned()];
    lines.extend(describe(finding, LONGEST_LINE));
    lines.push(format!("Fix: {}", finding.detail.advice));
    lines.push(format!(
        "If it is meant: add --labels {INTENT_LABEL}=TICKET, with a value that this release has not had before."
    ));
    lines.iter().map(|line| cut(line, LONGEST_LINE)).collect::<Vec<_>>().join("\n  ")
}

/// As many keys as fit into `room`, worst first.
pub fn keys(finding: &Finding, room: usize) -> String {
    let paths = || finding.detail.keys.iter().filter(|key| key.counts()).map(|key| &key.path);
    let naming = |most| format!("Keys: {}.", enumerate(paths(), most));
    (2..=KEYS_NAMED).rev().map(naming).find(|line| line.len() <= room).unwrap_or_else(|| cut(&naming(1), room))
}

fn describe(finding: &Finding, room: usize) -> Vec<String> {
    let detail = &finding.detail;
    let effects = detail.effects.iter().take(EFFECTS_NAMED).map(|effect| format!("Effect: {effect}"));
    let cause = detail.reasons.first().map(|cause| format!("Why: {cause}"));
    [detail.summary.clone(), keys(finding, room)].into_iter().chain(effects).chain(cause).collect()
}

fn cut(line: &str, longest: usize) -> String {
    let line = printable(line);
    if line.len() <= longest { line.into() } else { format!("{}...", &line[..line.floor_char_boundary(longest - 3)]) }
}
