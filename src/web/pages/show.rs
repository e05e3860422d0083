//! Small pieces that many pages show. Each is a template, so users' text in it is escaped.

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::Timestamp;
use regex::Regex;

use super::highlight::Highlighted;
use super::lines::{Lines, Mark, large_text};
use crate::audit::{Acknowledgement, Acknowledger, Kind};
use crate::logbook::Gap;
use crate::mask::holds_mask;
use crate::text::printable;
use crate::values::Value;

/// How many characters of a folded value stay in view.
const OPENING: usize = 60;
const GAPS_SHOWN: usize = 20;

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% if let Some(whole) = whole -%}
        <details class="long"><summary><code>{{ line }}…</code></summary>{{ whole }}</details>
    {%- else -%}
        <code class="{{ class }}">{{ line }}</code>
    {%- endif %}"#
)]
pub struct ShownValue {
    class: &'static str,
    line: Highlighted,
    whole: Option<Lines>,
}

/// As JSON, so that `"6"` and `6` differ.
pub fn value(value: &Value) -> ShownValue {
    let line = printable(&value.to_string()).into_owned().into();
    let Some(text) = large_text(value) else {
        let class = if holds_mask(value) { "masked" } else { "value" };
        return ShownValue { class, line, whole: None };
    };
    let opening = printable(text.trim_start().lines().next().unwrap_or_default());
    let whole = Some(Lines::whole(value, Mark::Same));
    let line = opening.chars().take(OPENING).collect::<String>().into();
    ShownValue { class: "value", line, whole }
}

/// Both sides of a change that fits its cells, with the words marked that differ.
pub fn changed(before: &Value, after: &Value) -> [ShownValue; 2] {
    let [mut before, mut after] = [before, after].map(value);
    if before.class == "value" && after.class == "value" {
        Highlighted::mark_changes(&mut before.line, &mut after.line);
    }
    [before, after]
}

impl ShownValue {
    pub fn searched(mut self, search: Option<&Regex>) -> Self {
        search.into_iter().for_each(|search| self.line.mark_hits(search));
        self
    }
}

/// The start of a [`side`], on one line.
pub fn glimpse(value: &Value) -> ShownValue {
    match side(value) {
        ShownValue { class, line, whole: Some(_) } => {
            ShownValue { class, line: (line.text + "…").into(), whole: None }
        }
        short => short,
    }
}

/// Where null stands for absent.
pub fn side(side: &Value) -> ShownValue {
    if side.is_null() {
        ShownValue { class: "absent", line: "not set".to_owned().into(), whole: None }
    } else {
        value(side)
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = "<code>{% for part in text.split_inclusive('.') %}{{ part }}<wbr>{% endfor %}</code>"
)]
pub struct ShownPath {
    text: String,
}

/// It breaks after a dot, if it must.
pub fn path(path: &impl ToString) -> ShownPath {
    ShownPath { text: printable(&path.to_string()).into() }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for part in text.split('`') -%}
        {% if loop.index0 % 2 == 1 %}<code>{{ part }}</code>{% else %}{{ part }}{% endif %}
    {%- endfor %}"
)]
pub struct Prose {
    text: String,
}

/// A message, in which backquotes set off code.
pub fn prose(text: &str) -> Prose {
    Prose { text: printable(text).into() }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<time datetime="{{ time }}">{{ time.strftime("%Y-%m-%d %H:%M") }} UTC</time>"#
)]
pub struct Time {
    time: Timestamp,
}

pub fn time(time: &Timestamp) -> Time {
    Time { time: *time }
}

#[derive(Template)]
#[template(path = "gaps.html")]
pub struct Gaps<'a> {
    gaps: &'a [Gap],
    is_open: bool,
}

/// They are folded, unless the answer is empty and so could read as an all-clear.
pub fn gaps(gaps: &[Gap], is_answer_empty: bool) -> Gaps<'_> {
    Gaps { gaps, is_open: is_answer_empty }
}

/// The words that follow "Acknowledged by".
pub fn acknowledger(acknowledgement: &Acknowledgement) -> &str {
    match acknowledgement.by {
        Acknowledger::Person => acknowledgement.user.as_deref().unwrap_or("a person"),
        Acknowledger::Label => "the revision's label",
        Acknowledger::Policy => "the policy",
    }
}

/// The words that follow the release's name.
pub fn headline(kind: &Kind) -> &'static str {
    match kind {
        Kind::ValuesLost => "lost values",
        Kind::StaleDefaults => "kept an old chart's defaults",
        Kind::UnreadKey => "was given keys that its chart does not read",
        Kind::NoEffect => "was given a change that had no effect",
        Kind::ListReplaced => "replaced a default list",
        Kind::TypeTrap => "was given a value of a doubtful type",
        Kind::ChartEffect => "was changed by its chart",
    }
}

impl HtmlSafe for Gaps<'_> {}
impl HtmlSafe for ShownValue {}
impl HtmlSafe for ShownPath {}
impl HtmlSafe for Prose {}
impl HtmlSafe for Time {}
