//! Differences for people.

use anstyle::Style;

use super::{BAD, Cell, DOUBTFUL, FAINT, GOOD, PLAIN, STRONG, Table, styled, value};
use crate::logbook::Delta;
use crate::text::{count, printable};
use crate::values::{Change, Value};

const HUNK_INDENT: usize = 5;

pub struct Deltas(Table);

impl Deltas {
    pub fn new() -> Self {
        Self(Table::new(["", "PATH", "BEFORE", "AFTER", "BY"]))
    }

    /// Says what the following differences belong to.
    pub fn heading(&mut self, text: &str) {
        self.0.interlude(&styled(STRONG, "", text));
    }

    pub fn aside(&mut self, text: &str) {
        self.0.interlude(&styled(FAINT, "   ", text));
    }

    pub fn add(&mut self, delta: &Delta) {
        let (sign, style) = if delta.is_uncertain { ("?", FAINT) } else { mark(delta.change) };
        let side = |side: &Value, absent_if: Change, kind: Option<_>| match (side, kind) {
            _ if delta.change == absent_if => value(&Value::Null),
            (Value::String(text), _) if !delta.hunks.is_empty() => {
                format!("({})", count(text.lines().count(), "line"))
            }
            (_, Some(kind)) => format!("{side} ({kind})"),
            _ => side.to_string(),
        };
        let (old_type, new_type) = delta.type_change.map(|it| (it.before, it.after)).unzip();
        self.0.row([
            Cell::styled(sign, style),
            Cell::styled(delta.label(), style).unbroken(),
            Cell::plain(side(&delta.before, Change::Added, old_type)),
            Cell::plain(side(&delta.after, Change::Removed, new_type)),
            Cell::plain(delta.source.map_or("", |source| source.as_str())),
        ]);
        for hunk in &delta.hunks {
            let start = format!("@ line {}", hunk.after_line);
            self.0.interlude(&styled(FAINT, &" ".repeat(HUNK_INDENT), &start));
            hunk.lines.iter().for_each(|line| self.0.interlude(&hunk_line(line)));
        }
    }

    /// A resource that came or went is one line. `-o json` has its content.
    pub fn add_resource(&mut self, deltas: &[Delta]) {
        let name = deltas[0].resource.as_deref().unwrap_or_default();
        match deltas {
            [whole] if whole.is_whole_resource() => {
                let (sign, style) = mark(whole.change);
                self.0.interlude(&styled(style, &format!("{sign}  "), name));
            }
            _ => {
                self.heading(name);
                deltas.iter().for_each(|delta| self.add(delta));
            }
        }
    }

    pub fn finish(self) -> String {
        self.0.to_string()
    }
}

fn mark(change: Change) -> (&'static str, Style) {
    match change {
        Change::Added => ("+", GOOD),
        Change::Removed => ("-", BAD),
        Change::Changed => ("~", DOUBTFUL),
    }
}

/// It is never cut, since the difference may be at its end.
fn hunk_line(line: &str) -> String {
    let (sign, text) = line.split_at(line.ceil_char_boundary(1));
    let style = match sign {
        "+" => GOOD,
        "-" => BAD,
        _ => PLAIN,
    };
    format!("{:HUNK_INDENT$}{style}{} {}{style:#}\n", "", printable(sign), printable(text))
}
