//! Aligned columns: wrapped to fit a terminal, and in a pipe one row a line, for `grep`.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use anstyle::Style;
use comfy_table::{ColumnConstraint, ContentArrangement, ContentLineStyle, LineStyle, TableStyle};
use unicode_width::UnicodeWidthStr;

use super::{FAINT, PLAIN, width};
use crate::text::printable;

/// On a terminal, a cell that needs more lines than this is cut.
const MOST_LINES: usize = 6;
/// In a pipe, a wider cell pushes the rest of its own row aside, and widens no column.
const WIDEST_ALIGNED: usize = 80;
/// comfy-table draws these between cells and between rows. No printable text has them.
const CELL_BREAK: char = '\u{1f}';
const ROW_BREAK: char = '\u{1e}';

#[derive(Clone, Default)]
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

    /// Such a cell is never wrapped, so that a path can be copied. If it is too long for its
    /// column, it gets a line of its own.
    pub fn unbroken(self) -> Self {
        Self { is_unbroken: true, ..self }
    }
}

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

    /// The text of a table whose rows have each cell beside its heading.
    pub fn of<const N: usize>(rows: impl Iterator<Item = [(&'static str, Cell); N]>) -> String {
        let mut rows = rows.peekable();
        let mut table = Self::new(rows.peek().into_iter().flatten().map(|(heading, _)| *heading));
        rows.for_each(|row| table.row(row.map(|(_, cell)| cell)));
        table.to_string()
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

    /// A column that has nothing under its heading is left out.
    fn render(&self, width: Option<usize>) -> String {
        let is_used = |at: &usize| self.rows[1..].iter().any(|row| !row[*at].text.is_empty());
        let columns: Vec<_> = (0..self.rows[0].len()).filter(is_used).collect();
        let rows = self.rows.iter().map(|row| columns.iter().map(|at| &row[*at]).collect());
        let rows: Vec<Vec<_>> = rows.collect();
        let laid_out = match width {
            _ if columns.is_empty() => vec![Vec::new(); rows.len()],
            Some(width) => wrap(&rows, width.saturating_sub(self.indent)),
            None => align(&rows),
        };
        let mut text = String::new();
        for (index, (row, lines)) in rows.iter().zip(laid_out).enumerate() {
            for line in lines {
                let mut padding = self.indent;
                for (Cell { style, .. }, part) in row.iter().zip(line.split(CELL_BREAK)) {
                    let content = part.trim_end_matches(' ');
                    if !content.is_empty() {
                        _ = write!(text, "{:padding$}{style}{content}{style:#}", "");
                        padding = 0;
                    }
                    padding += part.len() - content.len() + 1;
                }
                text.push('\n');
            }
            text += self.interludes.get(&index).map_or("", String::as_str);
        }
        text
    }
}

/// The one line of each row, with its cells padded.
fn align(rows: &[Vec<&Cell>]) -> Vec<Vec<String>> {
    let widest = |column: usize| {
        let widths = rows.iter().map(|row| row[column].text.width());
        widths.filter(|width| *width <= WIDEST_ALIGNED).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows[0].len()).map(widest).collect();
    let padded = |(Cell { text, .. }, width): (&&Cell, &usize)| {
        format!("{text}{:1$} {CELL_BREAK}", "", width.saturating_sub(text.width()))
    };
    rows.iter().map(|row| vec![row.iter().zip(&widths).map(padded).collect()]).collect()
}

/// The lines of each row, with their cells padded.
fn wrap(rows: &[Vec<&Cell>], width: usize) -> Vec<Vec<String>> {
    let mut table = comfy_table::Table::new();
    let style = TableStyle::new()
        .content_lines(ContentLineStyle::none().junction(CELL_BREAK))
        .row_separator(LineStyle::none().fill(ROW_BREAK));
    table.load_style(style).set_truncation_indicator("…");
    table.set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(width.try_into().unwrap_or(u16::MAX));

    let mut laid_out = Vec::new();
    for row in rows {
        let overflows = |cell: &&Cell| cell.is_unbroken && cell.text.width() > width * 2 / 5;
        let apart = row.iter().position(overflows).map_or(0, |at| at + 1);
        let own_line = row[..apart].iter().map(|cell| format!("{} {CELL_BREAK}", cell.text));
        laid_out.push(Vec::from_iter((apart > 0).then(|| own_line.collect::<String>())));
        let visible = row.iter().enumerate().map(|(at, Cell { text, .. })| match at < apart {
            true => "",
            false => &text[..text.floor_char_boundary(width * MOST_LINES * 4)],
        });
        let mut row = comfy_table::Row::from(visible);
        row.max_height(MOST_LINES);
        table.add_row(row);
    }
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 1));
        if rows.iter().any(|row| row[at].is_unbroken) {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    let lines: Vec<_> = table.lines().collect();
    for (row, lines) in laid_out.iter_mut().zip(lines.split(|line| line.contains(ROW_BREAK))) {
        row.extend_from_slice(lines);
    }
    laid_out
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(width()))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn render(rows: &[[&str; 3]], width: Option<usize>) -> String {
        let mut table = Table::new(["A", "B", "C"]);
        for [a, b, c] in rows {
            table.row([Cell::plain(a).unbroken(), Cell::plain(b), Cell::plain(c)]);
            table.interlude("-\n");
        }
        anstream::adapter::strip_str(&table.render(width)).to_string()
    }

    #[rstest]
    fn columns_align_by_width_on_screen_and_an_empty_one_is_left_out(
        #[values(None, Some(80))] width: Option<usize>,
    ) {
        let text = render(&[["日本", "", "x"], ["a\n", "", "y"]], width);
        assert_eq!(text, "A     C\n日本  x\n-\na\\n   y\n-\n");
    }

    #[test]
    fn in_a_pipe_a_row_is_one_whole_line_and_widens_no_other() {
        let long = "x".repeat(70_000);
        let text = render(&[["a", &long, "c"], ["a", "b", "c"]], None);
        assert_eq!(text, format!("A  B  C\na  {long}  c\n-\na  b  c\n-\n"));
    }

    #[rstest]
    fn on_a_terminal_cells_wrap_and_then_are_cut_but_a_path_stays_whole(
        #[values(60, 100, 200)] width: usize,
    ) {
        let (path, words, long) = ("a.".repeat(25), "word ".repeat(15), "x".repeat(70_000));
        let text = render(&[[&path, &words, &long], ["b", "c", "d"]], Some(width));
        let widest = text.lines().map(UnicodeWidthStr::width).max().unwrap();
        assert!((width - 2..=width).contains(&widest), "{text}");
        let counts = [&*path, "word", "…"].map(|part| text.matches(part).count());
        assert_eq!(counts, [1, 15, 1], "{text}");
        assert!(text.contains("…\n-\nb "), "{text}");
    }
}
