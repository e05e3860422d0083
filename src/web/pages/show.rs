//! Small pieces that many pages show. Each is a template, so users' text in it is escaped.

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::Timestamp;

use crate::logbook::Revision;
use crate::seal::holds_mask;
use crate::text::printable;
use crate::values::{Path, Value};

/// A value with more characters than this is folded.
const LONG: usize = 120;

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% if let Some(whole) = whole -%}
        <details class="long"><summary><code>{{ line }}…</code></summary><pre>{{ whole }}</pre></details>
    {%- else -%}
        <code class="{{ class }}">{{ line }}</code>
    {%- endif %}"#
)]
pub struct ShownValue {
    class: &'static str,
    line: String,
    whole: Option<String>,
}

/// As JSON, so that `"6"` and `6` differ.
pub fn value(value: &Value) -> ShownValue {
    let line = printable(&value.to_string()).into_owned();
    if line.chars().count() <= LONG {
        return ShownValue {
            class: if holds_mask(value) { "masked" } else { "value" },
            line,
            whole: None,
        };
    }
    let whole = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
    let whole = whole.split('\n').map(printable).collect::<Vec<_>>().join("\n");
    ShownValue { class: "value", line: line.chars().take(LONG / 2).collect(), whole: Some(whole) }
}

/// Where null stands for absent.
pub fn side(side: &Value) -> ShownValue {
    if side.is_null() {
        ShownValue { class: "absent", line: "not set".into(), whole: None }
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
pub fn path(path: &Path) -> ShownPath {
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

/// The options of a `<select>`, latest first.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% for revision in revisions.iter().rev() -%}
        <option value="{{ revision.id }}"{% if revision.id == chosen %} selected{% endif %}>
        {{- revision.revision }} · {{ revision.deployed_at.strftime("%Y-%m-%d %H:%M") }}</option>
    {%- endfor %}"#
)]
pub struct Choices<'a> {
    revisions: &'a [Revision],
    chosen: &'a str,
}

pub fn choices<'a>(revisions: &'a [Revision], chosen: &'a str) -> Choices<'a> {
    Choices { revisions, chosen }
}

impl HtmlSafe for ShownValue {}
impl HtmlSafe for ShownPath {}
impl HtmlSafe for Prose {}
impl HtmlSafe for Time {}
impl HtmlSafe for Choices<'_> {}
