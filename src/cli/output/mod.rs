//! Printing answers: for people, or as JSON, YAML or Markdown.
//!
//! Users' text reaches a terminal only through [`Table`], [`paragraph`] and [`document`], which
//! make it printable.

pub mod blame;
pub mod deltas;
pub mod files;
pub mod findings;
mod table;

use std::fmt::Write as _;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

pub use self::table::{Cell, Table};
use crate::logbook::Gap;
use crate::release::Status;
use crate::text::{count, is_unprintable, printable};
use crate::values::Value;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Yaml,
    Markdown,
}

impl Format {
    /// Prints `answer`, or for a table what `for_people` makes of it.
    pub fn print<T: Serialize>(
        self,
        answer: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> anyhow::Result<()> {
        if self == Self::Table { print(&for_people(answer)) } else { self.print_document(answer) }
    }

    /// [`Self::print`], for an answer that also has a form in Markdown.
    pub fn print_with_markdown<T: Serialize>(
        self,
        answer: &T,
        for_people: impl FnOnce(&T) -> String,
        markdown: impl FnOnce(&T) -> String,
    ) -> anyhow::Result<()> {
        if self == Self::Markdown {
            print(&markdown(answer))
        } else {
            self.print(answer, for_people)
        }
    }

    /// Prints something that a program will read, which has no table: as JSON if that was asked
    /// for, else as YAML.
    pub fn print_document(self, answer: &impl Serialize) -> anyhow::Result<()> {
        Ok(io::stdout().lock().write_all(document(self, answer)?.as_bytes())?)
    }
}

/// The columns of the terminal that answers go to. In a pipe there is no limit.
pub fn width() -> Option<usize> {
    static WIDTH: LazyLock<Option<usize>> = LazyLock::new(|| width_of(io::stdout()));
    *WIDTH
}

fn width_of(stream: impl AsFd) -> Option<usize> {
    terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into())
}

/// anstream drops the colours in a pipe and under NO_COLOR.
pub fn print(text: &str) -> anyhow::Result<()> {
    Ok(anstream::stdout().lock().write_all(text.as_bytes())?)
}

/// JSON, or else YAML that Helm reads back as it is.
pub fn document(format: Format, answer: &impl Serialize) -> anyhow::Result<String> {
    anyhow::ensure!(
        format != Format::Markdown,
        "only check, diff, events, findings and scan print Markdown: choose another format with -o"
    );
    if format != Format::Json {
        let yaml = serde_saphyr::to_string(answer)?;
        // JSON is YAML too, and has an escape for everything.
        if !yaml.contains(needs_escape) {
            return Ok(yaml);
        }
    }
    Ok(escape(serde_json::to_string_pretty(answer)?) + "\n")
}

/// What a terminal would obey, or Helm's YAML reader refuse.
fn needs_escape(c: char) -> bool {
    (c != '\n' && is_unprintable(c)) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// serde_json escapes only the characters below a space.
fn escape(json: String) -> String {
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json;
    }
    json.chars().fold(String::with_capacity(json.len()), |mut escaped, c| {
        match needs_escape(c) {
            true => _ = write!(escaped, "\\u{:04x}", u32::from(c)),
            false => escaped.push(c),
        }
        escaped
    })
}

/// A remark that is not part of the answer.
pub fn note(text: &str) {
    anstream::eprintln!("{}", printable(text));
}

/// A [`note`] that may be longer than a line.
pub fn remark(text: &str) {
    anstream::eprint!("{}", wrapped("", text, width_of(io::stderr())));
}

/// Says where the record behind an answer may be incomplete.
pub fn gaps(gaps: &[Gap]) {
    const MOST_SHOWN: usize = 5;
    let (rest, shown) = gaps.split_at(gaps.len().saturating_sub(MOST_SHOWN));
    shown.iter().for_each(|gap| remark(&gap.to_string()));
    if !rest.is_empty() {
        let earlier = count(rest.len(), "earlier gap");
        remark(&format!("And {earlier}: name a shorter period or a release to see those."));
    }
}

/// `text` wrapped at spaces, with `lead` before its first line and as much room before the others.
pub fn paragraph(lead: &str, text: &str) -> String {
    wrapped(lead, text, width())
}

/// A [`paragraph`] in one style.
pub fn styled(style: Style, lead: &str, text: &str) -> String {
    format!("{style}{}{style:#}", paragraph(lead, text))
}

fn wrapped(lead: &str, text: &str, room: Option<usize>) -> String {
    let indent = lead.chars().count();
    let (mut wrapped, mut column) = (lead.to_owned(), indent);
    for word in printable(text).split(' ') {
        let width = unicode_width::UnicodeWidthStr::width(word);
        if column > indent {
            let fits = room.is_none_or(|room| column + 1 + width <= room);
            wrapped += &if fits { " ".to_owned() } else { format!("\n{:indent$}", "") };
            column = if fits { column + 1 } else { indent };
        }
        wrapped += word;
        column += width;
    }
    wrapped + "\n"
}

/// A value on one line, as JSON so that `"6"` and `6` differ. Null reads as absent.
pub fn value(value: &Value) -> String {
    if value.is_null() { "-".into() } else { value.to_string() }
}

/// As when the output goes to `head`.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn status(status: Status) -> Cell {
    let style = match status {
        Status::Deployed => GOOD,
        Status::Failed => BAD,
        Status::Superseded | Status::Uninstalled => FAINT,
        _ => DOUBTFUL,
    };
    Cell::styled(status, style)
}
