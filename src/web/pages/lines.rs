//! A value that is too large for a cell, shown line by line across the whole width.

use askama::Template;
use askama::filters::HtmlSafe;
use itertools::Itertools;
use regex::Regex;

use super::highlight::Highlighted;
use crate::logbook::Hunk;
use crate::text::{count, printable};
use crate::values::Value;
use crate::words::words;

/// A value with more characters than this does not fit a cell.
const WIDEST_CELL: usize = 120;
/// Of a text that is not compared with another, the lines after these are folded.
const LINES_SHOWN: usize = 12;
/// Fewer lines than this are not worth a fold.
const FEWEST_FOLDED: usize = 4;

/// The text of a value that does not fit a cell. That of a list or a map is YAML, in which the
/// texts within keep their lines.
pub fn large_text(value: &Value) -> Option<String> {
    let is_large = has_lines(value) || value.to_string().chars().count() > WIDEST_CELL;
    is_large.then(|| text_of(value))
}

fn has_lines(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim_end().contains('\n'),
        Value::Array(entries) => entries.iter().any(has_lines),
        Value::Object(entries) => entries.values().any(has_lines),
        _ => false,
    }
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => serde_saphyr::to_string(other).unwrap_or_else(|_| other.to_string()),
    }
}

words! {
    /// What became of a line. It is also the line's class in the stylesheet.
    #[derive(Default)]
    pub enum Mark {
        Same = "same",
        Went = "went",
        Came = "came",
        /// No line: it fills the gap opposite one.
        #[default]
        Filler = "filler",
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub number: Option<usize>,
    pub mark: Mark,
    pub text: Highlighted,
}

impl Line {
    fn new(number: Option<usize>, mark: Mark, text: &str) -> Self {
        // Tabs indent, and other control characters are spelled out.
        Self { number, mark, text: text.split('\t').map(printable).join("\t").into() }
    }

    /// Those of a hunk, numbered as in the later text, or if they went as in the earlier one.
    fn all_of(hunk: &Hunk) -> Vec<Self> {
        let (mut before, mut after) = (hunk.before_line.., hunk.after_line..);
        let read = |line: &String| match line.split_at_checked(1).unwrap_or_default() {
            ("-", text) => Self::new(before.next(), Mark::Went, text),
            ("+", text) => Self::new(after.next(), Mark::Came, text),
            (_, text) => {
                before.next();
                Self::new(after.next(), Mark::Same, text)
            }
        };
        let mut lines: Vec<_> = hunk.lines.iter().map(read).collect();
        for run in lines.chunk_by_mut(|a, b| a.mark != Mark::Same && b.mark != Mark::Same) {
            let (went, came): (Vec<_>, Vec<_>) =
                run.iter_mut().partition(|it| it.mark == Mark::Went);
            for (went, came) in went.into_iter().zip(came) {
                Highlighted::mark_changes(&mut went.text, &mut came.text);
            }
        }
        lines
    }
}

/// A hunk's lines in pairs, with those that went opposite those that came.
pub fn paired(hunk: &Hunk) -> Vec<[Line; 2]> {
    let mut before = hunk.before_line..;
    let mut rows = Vec::new();
    let lines = Line::all_of(hunk);
    for run in lines.chunk_by(|a, b| a.mark != Mark::Same && b.mark != Mark::Same) {
        let side = |without: Mark| run.iter().filter(move |line| line.mark != without).cloned();
        let left = side(Mark::Came).map(|line| Line { number: before.next(), ..line });
        rows.extend(
            left.zip_longest(side(Mark::Went)).map(|pair| <[_; 2]>::from(pair.or_default())),
        );
    }
    rows
}

#[derive(Template)]
#[template(path = "lines.html")]
pub struct Lines {
    parts: Vec<Part>,
}

impl HtmlSafe for Lines {}

enum Part {
    Line(Line),
    Fold(Vec<Line>),
}

impl Lines {
    /// All of a `value`, with one `mark`.
    pub fn whole(value: &Value, mark: Mark) -> Self {
        let text = text_of(value);
        let mut lines = numbered(&text, mark).into_iter();
        let mut shown = Self { parts: lines.by_ref().take(LINES_SHOWN).map(Part::Line).collect() };
        shown.push_folded(lines.as_slice());
        shown
    }

    /// Both sides of a change, if one of them does not fit a cell. Null stands for absent.
    pub fn of_change(before: &Value, after: &Value) -> Option<Vec<Self>> {
        large_text(before).or_else(|| large_text(after))?;
        if before.is_null() || before == after {
            let mark = if before.is_null() { Mark::Came } else { Mark::Same };
            return Some(vec![Self::whole(after, mark)]);
        } else if after.is_null() {
            return Some(vec![Self::whole(before, Mark::Went)]);
        } else if let Some(compared) = Self::compared(before, after) {
            return Some(vec![compared]);
        }
        let mut sides = [Self::whole(before, Mark::Went), Self::whole(after, Mark::Came)];
        if let [[Part::Line(went)], [Part::Line(came)]] =
            sides.each_mut().map(|it| &mut it.parts[..])
        {
            Highlighted::mark_changes(&mut went.text, &mut came.text);
        }
        Some(sides.into())
    }

    /// All of `after`, with the lines that changed marked and those far from them folded. `None`
    /// if the two do not differ in lines.
    pub fn compared(before: &Value, after: &Value) -> Option<Self> {
        let text = text_of(after);
        let hunks = Hunk::between(&text_of(before), &text);
        hunks.first()?;
        let lines = numbered(&text, Mark::Same);
        let mut shown = Self { parts: Vec::new() };
        let mut done = 0;
        for hunk in &hunks {
            let skipped = lines.get(done..hunk.after_line - 1).unwrap_or_default();
            shown.push_folded(skipped);
            let changed = Line::all_of(hunk);
            let length = changed.iter().filter(|line| line.mark != Mark::Went).count();
            done = hunk.after_line - 1 + length;
            shown.parts.extend(changed.into_iter().map(Part::Line));
        }
        shown.push_folded(lines.get(done..).unwrap_or_default());
        Some(shown)
    }

    /// Leaves only what the later text has.
    pub fn without_removed(mut self) -> Self {
        self.parts.retain(|part| !matches!(part, Part::Line(line) if line.mark == Mark::Went));
        self
    }

    /// Marks what `search` finds, and takes each line that has it out of its fold.
    pub fn searched(self, search: &Regex) -> Self {
        let mut shown = Self { parts: Vec::new() };
        for part in self.parts {
            match part {
                Part::Line(line) => shown.parts.push(Part::Line(line)),
                Part::Fold(lines) => {
                    let is_hit = |line: &Line| search.is_match(&line.text.text);
                    for run in lines.chunk_by(|a, b| !is_hit(a) && !is_hit(b)) {
                        shown.push_folded(run);
                    }
                }
            }
        }
        for part in &mut shown.parts {
            if let Part::Line(line) = part {
                line.text.mark_hits(search);
            }
        }
        shown
    }

    fn push_folded(&mut self, lines: &[Line]) {
        match lines.len() {
            ..FEWEST_FOLDED => self.parts.extend(lines.iter().cloned().map(Part::Line)),
            _ => self.parts.push(Part::Fold(lines.into())),
        }
    }
}

fn numbered(text: &str, mark: Mark) -> Vec<Line> {
    (1..).zip(text.split_terminator('\n')).map(|(n, line)| Line::new(Some(n), mark, line)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lines_that_went_stand_opposite_those_that_came() {
        let lines = [" a", "-b", "+B", "+C", " d"].map(String::from).into();
        let rows = paired(&Hunk { before_line: 1, after_line: 11, lines });
        let side = |line: &Line| format!("{}{}", line.number.unwrap_or_default(), line.text);
        let rows: Vec<_> =
            rows.iter().map(|[left, right]| format!("{} {}", side(left), side(right))).collect();
        assert_eq!(rows, ["1a 11a", "2b 12B", "0 13C", "3d 14d"]);
    }

    #[test]
    fn a_compared_text_is_still_whole_and_only_new_lines_are_marked() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let old: Vec<_> = (0..random.usize(2..60)).map(|n| format!("line {n}")).collect();
            let mut new = old.clone();
            new.retain(|_| random.u8(..20) > 0);
            new.insert(random.usize(..=new.len()), "new".into());
            let [before, after] = [&old, &new].map(|lines| json!(lines.join("\n") + "\n"));

            let mut shown = Vec::new();
            for part in Lines::compared(&before, &after).unwrap().without_removed().parts {
                match part {
                    Part::Line(line) => {
                        assert_eq!(line.mark == Mark::Came, line.text.text == "new");
                        assert_eq!(line.number, Some(shown.len() + 1));
                        shown.push(line.text.text);
                    }
                    Part::Fold(lines) => shown.extend(lines.into_iter().map(|it| it.text.text)),
                }
            }
            assert_eq!(shown, new);
        }
    }
}
