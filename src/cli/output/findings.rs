//! Findings for people.

use std::collections::HashSet;

use anstyle::Style;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{BAD, Cell, DOUBTFUL, FAINT, PLAIN, STRONG, Table, paragraph, styled, value};
use crate::audit::{Acknowledgement, Severity};
use crate::logbook::{Finding, Keys, UnjudgedRelease};
use crate::markdown;
use crate::text::{count, enumerate, fitting, is_command, printable};
use crate::time::minute;

/// Limits for the short form of a finding.
const EFFECTS_SHOWN: usize = 6;
const ROOM_FOR_EFFECTS: usize = 300;
const KEYS_SHOWN: usize = 5;
const SCREEN_ROWS: usize = 24;
const SCREEN_COLUMNS: usize = 80;

/// Unless `in_full`, each fits a screen.
pub fn render(findings: &[Finding], in_full: bool) -> String {
    let render = |finding: &Finding| {
        let showing = |most| heading(finding) + &body(finding, most);
        if in_full {
            return showing(None);
        }
        let mut longer = (2..=EFFECTS_SHOWN).rev().map(|most| showing(Some(most)));
        longer.find(|text| rows(text) <= SCREEN_ROWS).unwrap_or_else(|| showing(Some(1)))
    };
    findings.iter().map(render).join("\n")
}

/// How many rows of the terminal `text` takes, or of a small one if there is none.
fn rows(text: &str) -> usize {
    let columns = super::width().unwrap_or(SCREEN_COLUMNS).max(1);
    let plain = anstream::adapter::strip_str(text).to_string();
    plain.lines().map(|line| line.width().div_ceil(columns).max(1)).sum()
}

/// Prints `otherwise` for an empty list, so that a pull request's comment is never blank.
pub fn as_markdown(findings: &[Finding], unjudged: &[UnjudgedRelease], otherwise: &str) -> String {
    if findings.is_empty() && unjudged.is_empty() {
        return markdown::paragraph(otherwise);
    }
    let unjudged = unjudged.iter().map(|release| markdown::paragraph(&format!("{release}.")));
    unjudged.chain(findings.iter().map(markdown::finding)).collect()
}

/// Names each release that is not judged, and fails if there is one.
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

    text += &styled(FAINT, "  ", &finding.status_line());
    if let Some(Acknowledgement { reason, user, until, .. }) = &finding.acknowledgement {
        let mut said = reason.clone();
        said.extend(user.as_ref().map(|user| format!(" (by {user})")));
        said.extend(until.map(|until| format!(" (until {} UTC)", minute(until))));
        text += &paragraph("  Acknowledged: ", &said);
    }
    if let Some(warning) = finding.delivery_warning() {
        text += &styled(DOUBTFUL, "  ", &warning);
    }
    text
}

/// The harm and the fix come first. The short form has at `most` so many effects, and keys.
pub fn body(finding: &Finding, most: Option<usize>) -> String {
    let keys_shown = most.map_or(usize::MAX, |most| most.min(KEYS_SHOWN));
    let Finding { id, kind, detail, steps, outcome, also_open, .. } = finding;
    let keys = Keys::of(finding);
    let (mut effects, mut steps, mut reasons) = (&*detail.effects, &**steps, &*detail.reasons);
    let mut left_out = Vec::new();
    if let Some(most) = most {
        effects = &effects[..fitting(effects, ROOM_FOR_EFFECTS).min(most)];
        left_out.extend((effects.len() < detail.effects.len()).then_some("more effects"));
        reasons = &reasons[..reasons.len().min(1)];
        // Steps after the outcome may be left out, unless they are about a controller that would
        // undo the fix.
        let last = steps.iter().position(|step| Some(step) == outcome.as_ref());
        if let Some(last) =
            last.filter(|last| detail.controller.is_none() && last + 1 < steps.len())
        {
            steps = &steps[..=last];
            left_out.push("more advice");
        }
        left_out.extend((reasons.len() < detail.reasons.len()).then_some("all reasons"));
        left_out.extend((kind.is_loss() && !keys.all.is_empty()).then_some("the values"));
        left_out.extend((!kind.is_loss() && detail.keys.len() > keys_shown).then_some("all keys"));
    }

    let mut text = paragraph("  ", &detail.summary) + &section("Effect", effects);
    text += &advice(finding.advice_heading(), &detail.advice);
    text.extend(steps.iter().map(|step| advice("", step)));
    if !also_open.is_empty() {
        let ids = enumerate(also_open, 5);
        text += &section("Open", &[format!("The release still has a critical loss: {ids}.")]);
    }
    text += &section("Why", reasons);
    if most.is_none() || !kind.is_loss() {
        text += &table(finding, keys_shown).to_string();
    } else if !keys.all.is_empty() {
        text += &section(keys.label, &[keys.outline()]);
    }
    if !left_out.is_empty() {
        text += &section("More", &[format!("`--id {id}` shows {}.", enumerate(left_out, 4))]);
    }
    text
}

fn lead(label: &str) -> String {
    format!("  {label:7} ")
}

fn section(label: &str, lines: &[String]) -> String {
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    labels.zip(lines).map(|(label, line)| paragraph(&lead(label), line)).collect()
}

/// A command must stay on one line to be copied.
fn advice(label: &str, text: &str) -> String {
    if is_command(text) {
        format!("{}{STRONG}{}{STRONG:#}\n", lead(label), printable(text))
    } else {
        paragraph(&lead(label), text)
    }
}

fn table(finding: &Finding, most: usize) -> Table {
    let [before, after] = finding.sides().map(str::to_uppercase);
    let mut table = Table::new(["KEY", &before, &after, "OUTCOME", "NOTE"]).indented(4);
    let left: HashSet<_> = Keys::of(finding).all.iter().map(|key| &key.path).collect();
    for key in finding.detail.keys.iter().take(most) {
        let outcome = match key.counts() && !left.contains(&key.path) {
            true => "put right",
            false => key.outcome.map_or("", |outcome| outcome.as_str()),
        };
        table.row([
            Cell::plain(&key.path).unbroken(),
            Cell::plain(value(&key.before)),
            Cell::plain(value(&key.after)),
            Cell::plain(outcome),
            Cell::plain(key.note.as_deref().unwrap_or_default()),
        ]);
    }
    table
}
