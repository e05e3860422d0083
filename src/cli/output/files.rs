//! The table that compares values files with a revision.

use super::{Cell, DOUBTFUL, PLAIN, Table, blame};
use crate::audit::Origin;
use crate::logbook::{Agreement, Subject, Traced};

/// Leaves out the defaults that no file mentions.
pub fn table(values: &[Traced]) -> String {
    let mut table = Table::new(["PATH", "DEPLOYED", "FROM", "SHADOWS"]);
    for traced in values {
        let Some(agreement) = traced.agreement else { continue };
        let (value, origin) = match &traced.subject {
            Subject::Deployed(blamed) => (blame::value(&blamed.holding), blamed.holding.origin),
            Subject::Absent { .. } => (Cell::plain("-"), None),
        };
        let winner = traced.file.as_ref().zip(traced.line).map(place).unwrap_or_default();
        let from = match (agreement, origin) {
            (Agreement::Same, _) => winner,
            (Agreement::Unknown, _) => format!("{winner}, if it has this masked value"),
            (Agreement::Differs, _) => "--set, or an edit since".into(),
            (_, Some(Origin::Carried)) => "--reuse-values".into(),
            (Agreement::NoFile, _) => "--set, or another file".into(),
            (Agreement::Shadowed, _) => "a later file, above or below it".into(),
            (Agreement::NotSupplied, Some(_)) => "the default: not supplied".into(),
            (Agreement::NotSupplied, None) => "not supplied".into(),
        };
        let shadowed: Vec<_> =
            traced.shadowed.iter().zip(traced.shadowed_lines.iter().copied()).map(place).collect();
        table.row([
            Cell::plain(traced.subject.path()).unbroken(),
            value,
            Cell::styled(from, if agreement == Agreement::Same { PLAIN } else { DOUBTFUL }),
            Cell::plain(shadowed.join(", ")),
        ]);
    }
    table.to_string()
}

fn place((file, line): (&String, usize)) -> String {
    format!("{file}:{line}")
}
