//! Findings for people.

use anstyle::Style;

use super::{BAD, Cell, DOUBTFUL, FAINT, PLAIN, STRONG, Table, paragraph, time, value};
use crate::audit::{Acknowledgement, FindingKey, Severity};
use crate::logbook::{Finding, UnjudgedRelease};
use crate::markdown;
use crate::text::{count, enumerate, is_command, printable};

/// With more keys than this, those of one subtree are shown as one line.
const KEYS_SHOWN: usize = 12;

/// `in_full` shows every key.
pub fn render(findings: &[Finding], in_full: bool) -> String {
    findings
        .iter()
        .map(|finding| heading(finding) + &body(finding, in_full))
        .collect::<Vec<_>>()
        .join("\n")
}

/// `otherwise` stands for an empty list, since an empty comment would say nothing.
pub fn as_markdown(findings: &[Finding], unjudged: &[UnjudgedRelease], otherwise: &str) -> String {
    if findings.is_empty() && unjudged.is_empty() {
        return markdown::paragraph(otherwise);
    }
    let unjudged = unjudged.iter().map(|release| markdown::paragraph(&format!("{release}.")));
    unjudged.chain(findings.iter().map(markdown::finding)).collect()
}

/// Names each release that a list of findings cannot speak for, and fails if there is one.
pub fn ensure_all_judged(unjudged: &[UnjudgedRelease]) -> anyhow::Result<()> {
    unjudged.iter().for_each(|release| super::note(&format!("{release}.")));
    anyhow::ensure!(
        unjudged.is_empty(),
        "{} could not be judged, so a loss may be missing from this list",
        count(unjudged.len(), "release")
    );
    Ok(())
}

pub fn style(severity: Severity) -> Style {
    match severity {
        Severity::Critical => BAD,
        Severity::Warning => DOUBTFUL,
        Severity::Info => PLAIN,
    }
}

fn heading(finding: &Finding) -> String {
    let Finding { kind, severity, revision, .. } = finding;
    let (style, name) = (style(*severity), format!("{}/{}", finding.namespace, finding.release));
    let mut text = format!(
        "{style}{severity}{style:#} {kind}  {STRONG}{}{STRONG:#} revision {revision}{}\n",
        printable(&name),
        finding.harm_note(),
    );

    text += &format!("{FAINT}{}{FAINT:#}", paragraph("  ", &finding.standing()));
    if let Some(Acknowledgement { reason, user, until, .. }) = &finding.acknowledgement {
        let mut said = reason.clone();
        said.extend(user.as_ref().map(|user| format!(" (by {user})")));
        said.extend(until.map(|until| format!(" (until {} UTC)", time(until))));
        text += &paragraph("  Acknowledged: ", &said);
    }
    if let Some(warning) = finding.delivery_warning() {
        text += &format!("{DOUBTFUL}{}{DOUBTFUL:#}", paragraph("  ", &warning));
    }
    text
}

pub fn body(finding: &Finding, in_full: bool) -> String {
    let Finding { detail, severity, steps, also_open, .. } = finding;
    let mut text = paragraph("  ", &detail.summary) + &keys(&detail.keys, in_full).to_string();
    let mut section = |label: &str, lines: &[String]| {
        for (position, line) in lines.iter().enumerate() {
            text += &paragraph(&format!("  {:8}", if position == 0 { label } else { "" }), line);
        }
    };
    if in_full || *severity == Severity::Critical {
        section("Effect", &detail.effects);
        section("Why", &detail.reasons);
    }
    text += &advice("  Fix     ", &detail.advice);
    // Whoever is given a rollback must see what else it undoes.
    let shown = if in_full || *severity == Severity::Critical { steps.len() } else { 0 };
    text.extend(steps[..shown].iter().map(|step| advice("          ", step)));
    if shown < steps.len() {
        text += &paragraph("          ", "--id shows what else that undoes, and another way.");
    }
    if !also_open.is_empty() {
        text += &paragraph(
            "  Open    ",
            &format!("The release still has a critical loss: {}.", enumerate(also_open, 5)),
        );
    }
    text
}

/// A command must stay on one line to be copied.
fn advice(lead: &str, text: &str) -> String {
    if is_command(text) {
        format!("{lead}{STRONG}{}{STRONG:#}\n", printable(text))
    } else {
        paragraph(lead, text)
    }
}

fn keys(keys: &[FindingKey], in_full: bool) -> Table {
    let mut table = Table::new(["KEY", "BEFORE", "AFTER", "OUTCOME", "NOTE"]).indented(4);
    let is_folded = !in_full && keys.len() > KEYS_SHOWN;
    let groups: Vec<_> = keys
        .chunk_by(|a, b| {
            is_folded && a.path.prefix(1) == b.path.prefix(1) && a.counts() == b.counts()
        })
        .collect();
    let shown = if is_folded { groups.len().min(KEYS_SHOWN) } else { groups.len() };
    for group in &groups[..shown] {
        let mut outcomes: Vec<_> =
            group.iter().filter_map(|key| Some(key.outcome?.as_str())).collect();
        outcomes.sort_unstable();
        outcomes.dedup();
        let (path, before, after, note) = match group {
            [key] => {
                (key.path.to_string(), value(&key.before), value(&key.after), key.note.clone())
            }
            _ => (
                format!("{}.*", FindingKey::common_ancestor(group)),
                count(group.len(), "value"),
                String::new(),
                None,
            ),
        };
        table.row(
            [path, before, after, outcomes.join(", "), note.unwrap_or_default()].map(Cell::plain),
        );
    }
    if is_folded {
        let hidden: usize = groups[shown..].iter().map(|group| group.len()).sum();
        let more = if hidden > 0 { format!("{hidden} more; ") } else { String::new() };
        table.row([Cell::styled(format!("({more}--id lists every key)"), FAINT)]);
    }
    table
}
