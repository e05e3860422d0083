//! Findings, differences and events as GitHub's Markdown, for a pull request or a post-mortem.
//!
//! Users' text gets in only through [`text`], [`code`] and [`block`], so it cannot become markup,
//! a link or a mention.

use regex::regex;

use crate::audit::FindingKey;
use crate::logbook::{Delta, Event, Finding};
use crate::text::{count, enumerate, is_command, printable};
use crate::values::{Change, Value};

/// GitHub counts characters, of which a text never has more than bytes.
const LONGEST_COMMENT: usize = 65_536;

/// A finding that is on record, with every key.
pub fn finding(finding: &Finding) -> String {
    heading(finding) + &paragraph(&finding.status_line()) + &body(finding)
}

/// The verdicts on dry runs and the findings that those would open, which have no id and no time
/// worth showing. It fits a comment on GitHub.
pub fn comment(verdicts: &[String], findings: &[&Finding]) -> String {
    let in_full = |finding: &Finding| heading(finding) + &body(finding);
    let verdicts = || verdicts.iter().map(|verdict| paragraph(verdict));
    let whole: String = verdicts().chain(findings.iter().map(|it| in_full(it))).collect();
    if whole.len() <= LONGEST_COMMENT {
        return whole;
    }

    let mut worst_first = findings.to_vec();
    worst_first.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let share = LONGEST_COMMENT / (findings.len() + 1);
    let within_share = |finding: &Finding| {
        Some(in_full(finding)).filter(|text| text.len() <= share).unwrap_or_else(|| {
            let detail = &finding.detail;
            heading(finding) + &paragraph(&detail.summary) + &paragraph(&detail.advice)
        })
    };
    let mut comment = paragraph(&format!(
        "This is shortened to fit a comment. Without `-o markdown`, `check` prints its {} in full.",
        count(findings.len(), "finding")
    ));
    for block in worst_first.into_iter().map(within_share).chain(verdicts()) {
        if comment.len() + block.len() <= LONGEST_COMMENT {
            comment += &block;
        }
    }
    comment
}

fn heading(finding: &Finding) -> String {
    let Finding { severity, kind, namespace, release, revision, .. } = finding;
    let name = code(&format!("{namespace}/{release}"));
    format!("### {severity} {kind}: {name} revision {revision}{}\n\n", finding.harm_note())
}

fn body(finding: &Finding) -> String {
    let Finding { acknowledgement, detail, steps, also_open, .. } = finding;
    let mut page = String::new();
    if let Some(acknowledgement) = acknowledgement {
        page += &paragraph(&format!("Acknowledged: {}", acknowledgement.reason));
    }
    page.extend(finding.delivery_warning().map(|warning| paragraph(&warning)));
    page += &paragraph(&detail.summary);
    page += &list("Effect", &detail.effects);
    page += &format!("**{}**\n\n", finding.advice_heading());
    for step in std::iter::once(&detail.advice).chain(steps) {
        page += &if is_command(step) { block("sh", [step]) } else { paragraph(step) };
    }
    if !also_open.is_empty() {
        let ids = enumerate(also_open, 5);
        page += &paragraph(&format!("The release still has a critical loss: {ids}."));
    }
    page += &list("Why", &detail.reasons);
    let [before, after] = finding.sides();
    page + &table(["Key", before, after, "Outcome", "Note"], detail.keys.iter().map(key_row))
}

fn key_row(key: &FindingKey) -> [String; 5] {
    let side = |value: &Value| if value.is_null() { String::new() } else { json(value) };
    [
        code(&key.path.to_string()),
        side(&key.before),
        side(&key.after),
        key.outcome.map(|outcome| outcome.to_string()).unwrap_or_default(),
        key.note.as_deref().map(text).unwrap_or_default(),
    ]
}

/// A timeline. Its times have seconds, since a page follows its cause within one.
pub fn events(events: &[Event], names_clusters: bool) -> String {
    let row = |event: &Event| {
        [
            event.at.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            code(if names_clusters { &event.cluster } else { "" }),
            code(&format!("{}/{}", event.namespace, event.release)),
            event.revision.map(|number| number.to_string()).unwrap_or_default(),
            event.kind.to_string(),
            event.actor.as_deref().map(code).unwrap_or_default(),
            text(&event.remarks().join("; ")),
        ]
    };
    let header = ["Time (UTC)", "Cluster", "Release", "Revision", "Event", "Actor", "Remarks"];
    table(header, events.iter().map(row))
}

/// A table of the differences, and below it the changed lines of each longer text.
pub fn differences(deltas: &[Delta]) -> String {
    let header = ["Resource", "Path", "Change", "Before", "After", "By"];
    let mut page = table(header, deltas.iter().map(delta_row));
    for delta in deltas.iter().filter(|delta| !delta.hunks.is_empty()) {
        let place = delta.resource.iter().cloned().chain([delta.path.to_string()]);
        page += &format!("{}\n\n", code(&place.collect::<Vec<_>>().join(" ")));
        let lines = delta.hunks.iter().flat_map(|hunk| {
            let start = format!("@@ line {} @@", hunk.after_line);
            std::iter::once(start).chain(hunk.lines.iter().cloned())
        });
        page += &block("diff", lines);
    }
    page
}

fn delta_row(delta: &Delta) -> [String; 6] {
    let side = |value: &Value, absent_if: Change| {
        if delta.change == absent_if || delta.is_whole_resource() {
            String::new()
        } else if delta.hunks.is_empty() {
            json(value)
        } else {
            "see below".into()
        }
    };
    let is_uncertain = delta.is_uncertain && delta.change == Change::Changed;
    let change = if is_uncertain { "not comparable" } else { delta.change.as_str() };
    [
        delta.resource.as_deref().map(code).unwrap_or_default(),
        code(&delta.label()),
        change.into(),
        side(&delta.before, Change::Added),
        side(&delta.after, Change::Removed),
        delta.source.map(|source| source.to_string()).unwrap_or_default(),
    ]
}

/// As JSON, so that `"6"` and `6` differ.
fn json(value: &Value) -> String {
    code(&value.to_string())
}

pub fn paragraph(sentences: &str) -> String {
    format!("{}\n\n", text(sentences))
}

fn list(title: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let items: String = items.iter().map(|item| format!("- {}\n", text(item))).collect();
    format!("**{title}**\n\n{items}\n")
}

/// Leaves out each column that is empty in every row.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.collect();
    let columns: Vec<_> =
        (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
    if columns.is_empty() {
        return String::new();
    }
    let line = |cells: [String; N]| {
        // A bar ends a cell even within code.
        let cells: Vec<_> = columns.iter().map(|&at| cells[at].replace('|', r"\|")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let head = [header.map(String::from), ["---"; N].map(String::from)];
    head.into_iter().chain(rows).map(line).collect::<String>() + "\n"
}

/// Sentences on one line. What they quote in backticks stays code.
fn text(sentences: &str) -> String {
    let word_pattern = regex!(r"`(?<quoted>[^`]+)`(?<stop>[.,:;]?)(?: |$)|[^ ]+");
    let line = printable(sentences);
    let words = word_pattern.captures_iter(&line).enumerate().map(|(position, word)| {
        match word.name("quoted") {
            Some(quoted) => code(quoted.as_str()) + &word["stop"],
            None if is_plain(&word[0], position == 0) => word[0].to_owned(),
            None => {
                let stem = word[0].trim_end_matches(['.', ',', ';']);
                if stem.is_empty() { code(&word[0]) } else { code(stem) + &word[0][stem.len()..] }
            }
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Whether a word means nothing to Markdown or to GitHub. A backslash would not do for the others:
/// GitHub finds links, mentions and emoji after it has taken the backslashes out.
fn is_plain(word: &str, starts_line: bool) -> bool {
    let stem = word.strip_suffix(':').unwrap_or(word);
    let is_harmless =
        |c: char| !c.is_ascii() || c.is_alphanumeric() || ".,;'\"()/-%=?!+".contains(c);
    let could_start_list = word.starts_with(['-', '+']) || {
        let after_digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
        matches!(after_digits, "." | ")")
    };
    (stem.chars().all(is_harmless) || regex!(r"^[0-9]{2}:[0-9]{2}[.,;]?$").is_match(stem))
        && !stem.to_ascii_lowercase().contains("www.")
        && !(starts_line && could_start_list)
}

fn code(content: &str) -> String {
    if content.is_empty() {
        return String::new();
    }
    let content = printable(content);
    let ticks = "`".repeat(longest_run_of_backticks(&content) + 1);
    // A reader takes one space off each end, unless there is nothing else.
    let needs_room = content.starts_with(['`', ' ']) || content.ends_with(['`', ' ']);
    let room = if needs_room && !content.trim_matches(' ').is_empty() { " " } else { "" };
    format!("{ticks}{room}{content}{room}{ticks}")
}

fn block(language: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let content: String =
        lines.into_iter().map(|line| format!("{}\n", printable(line.as_ref()))).collect();
    let fence = "`".repeat(longest_run_of_backticks(&content).max(2) + 1);
    format!("{fence}{language}\n{content}{fence}\n\n")
}

fn longest_run_of_backticks(content: &str) -> usize {
    content.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    /// How many elements a Markdown reader finds, the text that it shows, and the part of that
    /// text which is outside code.
    fn read(markdown: &str) -> (usize, String, String) {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_MATH;
        let (mut elements, mut shown, mut prose) = (0, String::new(), String::new());
        for event in Parser::new_ext(markdown, options) {
            match event {
                Event::Text(text) => {
                    shown += &text;
                    prose += &text;
                }
                Event::Code(code) => shown += &code,
                Event::End(_) => {}
                _ => elements += 1,
            }
        }
        (elements, shown, prose)
    }

    #[test]
    fn a_time_and_the_comma_after_a_name_stay_outside_code() {
        assert_eq!(
            text("At 14:07, it lost DB_HOST, and more."),
            "At 14:07, it lost `DB_HOST`, and more."
        );
    }

    fn awkward_texts() -> impl Iterator<Item = String> {
        let pieces = [
            "`",
            "```",
            " ",
            "    ",
            "\n",
            "\r\n",
            "|",
            "\\",
            "*",
            "_",
            "~~",
            "$",
            "#",
            "-",
            "---",
            "+",
            "1.",
            "2)",
            ">",
            "<b>",
            "&amp;",
            "[a](b)",
            "![",
            "[x]",
            "@team",
            ":tada:",
            "a",
            "å",
            "https://example.org",
            "www.example.org",
            "\u{1b}",
            ".",
            ":",
            "=",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let texts = (0..5000).map(move |_| {
            (0..random.usize(1..7))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect::<String>()
        });
        texts.filter(|text| !text.trim_matches(' ').is_empty())
    }

    #[test]
    fn a_value_reads_back_exactly_from_a_cell_and_from_a_block() {
        for value in awkward_texts() {
            let (elements, shown, _) = read(&table(["Key"], [[code(&value)]].into_iter()));
            assert_eq!((elements, shown), (5, format!("Key{}", printable(&value))), "{value:?}");
            let (elements, shown, _) = read(&block("sh", [&value]));
            assert_eq!((elements, shown), (1, format!("{}\n", printable(&value))), "{value:?}");
        }
    }

    #[test]
    fn a_sentence_becomes_no_markup_link_or_mention() {
        let letters = |text: &str| text.replace(['`', ' '], "");
        for sentence in awkward_texts() {
            let (elements, shown, prose) = read(&paragraph(&sentence));
            let expected = (1, letters(&printable(&sentence)));
            assert_eq!((elements, letters(&shown)), expected, "{sentence:?}");
            for trigger in ["@", "#", "://", "www.", ":tada:"] {
                assert!(!prose.contains(trigger), "{sentence:?}");
            }
        }
    }

    #[test]
    fn an_ordinary_sentence_is_left_as_it_is() {
        let sentence = "Only image.tag was supplied: probably `helm upgrade --set`, (by hand).";
        assert_eq!(text(sentence), sentence);
    }
}
