//! Aligned columns that fit the page.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{FAINT, PLAIN, WIDTH};
use crate::text::printable;

const GAP: usize = 2;
/// A cell that needs more lines than this is cut, and `-o json` has the rest.
const MOST_LINES: usize = 4;

pub struct Cell {
    text: String,
    style: Style,
    is_unbroken: bool,
}

impl Cell {
    pub fn styled(text: impl Display, style: Style) -> Self {
        Self { text: printable(&text.to_string()).into_owned(), style, is_unbroken: false }
    }

    pub fn plain(text: impl Display) -> Self {
        Self::styled(text, PLAIN)
    }

    /// Too long for its column, it takes a line of its own. So a path can be searched for, and
    /// copied.
    pub fn unbroken(self) -> Self {
        Self { is_unbroken: true, ..self }
    }

    /// Breaks after a space or punctuation where there is one in the second half of a line.
    fn lines(&self, width: usize) -> Vec<String> {
        let (mut lines, mut rest) = (Vec::new(), self.text.as_str());
        while rest.width() > width {
            let is_last = lines.len() + 1 == MOST_LINES;
            let mut room = width - usize::from(is_last);
            let overflows = |c: char| {
                room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_none()
            };
            let fits = rest.find(overflows).unwrap_or(rest.len()).max(rest.ceil_char_boundary(1));
            if is_last {
                lines.push(format!("{}…", &rest[..fits]));
                return lines;
            }
            let end = rest[..fits]
                .rfind([' ', '.', ',', '/'])
                .map(|at| at + 1)
                .filter(|&end| end > fits / 2)
                .unwrap_or(fits);
            lines.push(rest[..end].trim_end().to_owned());
            rest = &rest[end..];
        }
        lines.push(rest.to_owned());
        lines
    }
}

/// The widest columns give way, by wrapping, until the table fits.
pub struct Table {
    rows: Vec<Vec<Cell>>,
    /// Finished text that follows the row with this index.
    interludes: BTreeMap<usize, String>,
    indent: usize,
}

impl Table {
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        let headings = headings.into_iter().map(|heading| Cell::styled(heading, FAINT)).collect();
        Self { rows: vec![headings], interludes: BTreeMap::new(), indent: 0 }
    }

    pub fn indented(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Adds lines that run across the columns. They must be printable, and end in a line break.
    pub fn interlude(&mut self, lines: &str) {
        self.interludes.entry(self.rows.len() - 1).or_default().push_str(lines);
    }

    /// 0 for a column that has nothing under its heading, which is left out.
    fn widths(&self) -> Vec<usize> {
        let widest = |column: usize| {
            let body = self.rows[1..]
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.text.width())
                .max();
            body.filter(|&width| width > 0)
                .map_or(0, |width| width.max(self.rows[0][column].text.width()).min(WIDTH))
        };
        let mut widths: Vec<_> = (0..self.rows[0].len()).map(widest).collect();
        let total = |widths: &[usize]| {
            widths.iter().filter(|&&width| width > 0).map(|width| width + GAP).sum::<usize>()
        };
        while self.indent + total(&widths) > WIDTH + GAP {
            match widths.iter_mut().max().filter(|widest| **widest > 8) {
                Some(widest) => *widest -= 1,
                None => break,
            }
        }
        widths
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.widths();
        for (index, row) in self.rows.iter().enumerate() {
            let (mut start, mut placed) = (self.indent, Vec::new());
            for (cell, &width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
                let overflows = cell.is_unbroken && cell.text.width() > width;
                placed.push((
                    start,
                    cell.style,
                    cell.lines(if overflows {
                        width.max(WIDTH.saturating_sub(start))
                    } else {
                        width
                    }),
                ));
                if overflows {
                    write_side_by_side(f, &std::mem::take(&mut placed))?;
                }
                start += width + GAP;
            }
            write_side_by_side(f, &placed)?;
            f.write_str(self.interludes.get(&index).map_or("", String::as_str))?;
        }
        Ok(())
    }
}

/// Each cell has the column at which it starts, its style and its lines.
fn write_side_by_side(
    f: &mut fmt::Formatter<'_>,
    cells: &[(usize, Style, Vec<String>)],
) -> fmt::Result {
    for line in 0..cells.iter().map(|(.., lines)| lines.len()).max().unwrap_or(0) {
        let mut column = 0;
        for (start, style, lines) in cells {
            if let Some(text) = lines.get(line).filter(|text| !text.is_empty()) {
                write!(f, "{:1$}{style}{text}{style:#}", "", start.saturating_sub(column))?;
                column = start + text.width();
            }
        }
        writeln!(f)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(rows: &[[&str; 3]]) -> String {
        let mut table = Table::new(["A", "B", "C"]);
        rows.iter().for_each(|row| table.row(row.map(Cell::plain)));
        anstream::adapter::strip_str(&table.to_string()).to_string()
    }

    #[test]
    fn columns_align_by_width_on_screen_and_an_empty_one_is_left_out() {
        assert_eq!(render(&[["日本", "", "x"], ["a\n", "", "y"]]), "A     C\n日本  x\na\\n   y\n");
    }

    #[test]
    fn an_unbroken_cell_takes_a_line_of_its_own() {
        let (mut table, path) = (Table::new(["A", "B"]), "a.".repeat(40));
        table.row([Cell::plain(&path).unbroken(), Cell::plain("x".repeat(49))]);
        let text = anstream::adapter::strip_str(&table.to_string()).to_string();
        assert_eq!(text, format!("{:51}B\n{path}\n{:51}{}\n", "A", "", "x".repeat(49)));
    }

    #[test]
    fn long_cells_wrap_and_then_are_cut() {
        let text = render(&[["short", &"word ".repeat(15), &"x".repeat(1000)]]);
        assert!(text.lines().all(|line| line.width() <= WIDTH), "{text}");
        assert_eq!((text.matches("word").count(), text.matches('…').count()), (15, 1));
    }
}
