//! Writes the manual's tables of signs and kinds from their declarations.

use std::fs;

use clap::ValueEnum;

use super::{OF_AN_ACCIDENT, OF_AN_EDIT, PLAIN, Rule};
use crate::audit::Kind;
use crate::expected::{assert_holds, repository};

/// The doc comment of a variant, without its last full stop.
fn description(variant: &impl ValueEnum) -> String {
    let word = variant.to_possible_value().unwrap();
    word.get_help().unwrap_or_else(|| panic!("{} has no doc comment", word.get_name())).to_string()
}

fn row_of_kind(kind: &Kind) -> String {
    let description = description(kind);
    let (what, severity) = description.split_once(". Severity: ").expect("a severity");
    format!("| `{kind}` | {what} | {severity} |\n")
}

fn row_of_sign((name, points, _): &Rule) -> String {
    let points: Vec<_> = points.iter().map(|it| format!("{it:+}").replace('-', "−")).collect();
    format!("| `{name}` | {} | {} |\n", points.join(", "), description(name))
}

/// Replaces the rows of the table whose first column has this title.
fn with_rows(page: &str, title: &str, rows: impl Iterator<Item = String>) -> String {
    let table = page.find(&format!("\n| {title} |")).expect(title);
    let (before, rest) = page.split_at(table + page[table..].find("--- |\n").unwrap() + 6);
    let (_, after) = rest.split_once("\n\n").unwrap();
    format!("{before}{}\n{after}", rows.collect::<String>())
}

#[test]
fn the_manual_has_the_expected_tables() {
    let file = repository("docs/findings.md");
    let page = fs::read_to_string(&file).unwrap();
    let page = with_rows(&page, "Kind", Kind::value_variants().iter().map(row_of_kind));
    let rules = [PLAIN, OF_AN_ACCIDENT, OF_AN_EDIT].into_iter().flatten();
    assert_holds(&file, &with_rows(&page, "Sign", rules.map(row_of_sign)));
}
