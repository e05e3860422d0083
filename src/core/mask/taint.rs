//! In free text, a word for a credential taints the value that follows it, whatever the syntax in
//! between.

use std::cell::LazyCell;
use std::ops::Range;

use super::appearance::{is_placeholder, is_setting_or_place, pattern, resembles_password};
use super::extent::{End, value_at};
use super::names::{Certainty, Name};
use super::shapes::Found;

/// A part of every name that may be that of a credential. It only saves reading all the others.
const STEM: &str = "(?i-u:pas|pw|secr|tok|key|cred|auth|salt|psk|connection|webhook|cookie|dsn|user\
                    |login|account|unseal|notif|pin|pepper|community|bearer|jwt|identified|encrypt\
                    |sig|licen|secure)";
/// From a name to the `value` that goes with it: in a later XML element or attribute, or the next
/// key of a map.
const TO_VALUE: &str = concat!(
    r#"[\\"']*(?:</[\w-]+>(?:\s*<\w+>[^<]*</\w+>)*?|(?: +\w+="[^"]*")*?>?)"#,
    r#"[\s,]*(?:<[\w-]*|[\\"']*)(?i-u:value)[\\"']* *"#
);
/// The rest of an opening XML tag.
const TAG_END: &str = "(?: [^<>]*[^/<>])?>";
/// How many bytes are read for a separator, or for a value that is a credential only if it looks
/// like one.
const NEAR: usize = 256;

/// What is known of a text before it is read.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum TextKind {
    /// Sentences, such as Helm's errors.
    Message,
    Unknown,
}

/// What joins a name to its value.
#[derive(Clone, Copy, PartialEq)]
enum Delimiter {
    /// `=`, `=>`, or a call's bracket or comma.
    Operator,
    /// A colon, or the `value` that goes with a `name`.
    Colon,
    /// The end of an XML tag.
    Tag,
    Space,
}

pub fn names(text: &str) -> regex::Matches<'static, '_> {
    pattern!(r"[\w.-]*{STEM}[\w.-]*").find_iter(text)
}

pub fn find(text: &str, text_kind: TextKind) -> Vec<Found> {
    let mut found = Vec::new();
    let mut words = names(text).peekable();
    let mut read_up_to = 0;
    while let Some(first) = words.peek() {
        let line_start = text[..first.start()].rfind('\n').map_or(0, |at| at + 1);
        let line = text[line_start..].split_inclusive('\n').next().unwrap_or_default();
        let is_prose = LazyCell::new(|| is_prose(line));
        while let Some(word) = words.next_if(|word| word.start() < line_start + line.len()) {
            let name = Name::of(word.as_str());
            if word.start() < read_up_to || !name.may_name_credential() {
                continue;
            }
            let before = &text[line_start..word.start()];
            let mention = Mention { text, text_kind, name, at: word.range(), before };
            let Some((value, certainty)) = mention.value(*is_prose) else { continue };
            if certainty.is_some() || name.taints_any_word() {
                read_up_to = value.end;
            }
            if let Some(certainty) = certainty {
                found.extend(with_parts(text, value, certainty));
            }
        }
    }
    found
}

/// Whether a line is a sentence. A comment after a setting does not count.
fn is_prose(line: &str) -> bool {
    let before_comment = pattern!(r"\S (?:#|//|-- |; )").split(line).next().unwrap_or(line);
    pattern!(" (?:the|an?|to|of|for|is|are|was|be|has|not|your?|that|and|or|from|already) ")
        .is_match(before_comment)
}

/// A value may take in more than the credential, so its likely parts are worth knowing too.
pub fn with_parts(text: &str, value: Range<usize>, certainty: Certainty) -> Vec<Found> {
    let parts = pattern!(r#"[^\s&;,:{{}}"']+"#).find_iter(&text[value.clone()]);
    let parts = parts.filter(|part| resembles_password(part.as_str()));
    let parts =
        parts.map(|part| Found::suspected(value.start + part.start()..value.start + part.end()));
    parts.chain([Found { range: value.clone(), certainty }]).collect()
}

/// A name at its place in a text.
struct Mention<'a> {
    text: &'a str,
    text_kind: TextKind,
    name: Name,
    at: Range<usize>,
    /// What precedes it in its line.
    before: &'a str,
}

impl Mention<'_> {
    /// The value that it names, and whether that is a credential.
    fn value(&self, is_prose: bool) -> Option<(Range<usize>, Option<Certainty>)> {
        let (delimiter, start) = self.delimiter()?;
        let word = &self.text[self.at.clone()];
        let is_flag = word.starts_with('-');
        let is_directive = is_flag
            || matches!(word, "requirepass" | "bindpw")
            || self.text[self.at.end..start].trim().eq_ignore_ascii_case("by");
        let is_in_sentence = (is_prose || self.text_kind == TextKind::Message)
            && !is_directive
            && (delimiter == Delimiter::Space
                || (delimiter == Delimiter::Colon && !self.opens_line()));
        let range = if !self.name.taints_any_word() {
            value_at(self.up_to_near(start), start, End::Word)
        } else if is_in_sentence || (is_flag && delimiter == Delimiter::Space) {
            value_at(self.text, start, End::Word)
        } else {
            value_at(self.text, start, self.end(delimiter))
        };

        let value = &self.text[range.clone()];
        let is_quoted = self.text[..range.start].ends_with(['"', '\'']);
        // Kubernetes' errors quote the names of Secrets.
        let is_ordinary = match is_quoted {
            true => pattern!("^[sS]ecrets?$").is_match(word),
            false => pattern!(r"^[A-Za-z][a-z'-]*[.,:;!?]?$").is_match(value),
        };
        let certainty = match self.name.judge(value) {
            _ if is_placeholder(value) || (is_in_sentence && is_ordinary) => None,
            Some(_) if delimiter == Delimiter::Space && !is_directive => {
                (is_quoted || !is_setting_or_place(value)).then_some(Certainty::Suspected)
            }
            certainty => certainty,
        };
        Some((range, certainty))
    }

    /// What separates the name from its value, and where that ends.
    fn delimiter(&self) -> Option<(Delimiter, usize)> {
        let after = &self.up_to_near(self.at.end)[self.at.end..];
        let previous = self.before.chars().next_back().unwrap_or(' ');
        let operator = pattern!(r#"^[\\"'\])]*[ \t]*(?:=>|:=|:-|=)|^[\\"']*[,(] *(?:<<)?\\?["']"#);
        // Within a path or a variable, a word is no name unless an operator makes it one.
        let stands_alone = previous.is_whitespace() || "\"';".contains(previous);
        let delimiters = [
            (Delimiter::Tag, pattern!(r#"^(?:{TO_VALUE}>|"{TAG_END})"#), true),
            (Delimiter::Colon, pattern!("^{TO_VALUE}[:=]"), true),
            (Delimiter::Tag, pattern!("^{TAG_END}"), previous == '<'),
            (Delimiter::Operator, operator, true),
            (Delimiter::Colon, pattern!(r#"^[\\"'\]]*[ \t]*:"#), !"/$".contains(previous)),
            (Delimiter::Space, pattern!(r#"^(?: (?i-u:by))?[ \t]*\r?\n\s*'"#), stands_alone),
            (Delimiter::Space, pattern!(r#"^["']?[ \t]+(?i-u:by )?"#), stands_alone),
        ];
        delimiters.into_iter().filter(|(.., applies)| *applies).find_map(
            |(delimiter, pattern, _)| {
                let without_quote =
                    pattern.find(after)?.as_str().trim_end_matches(['\\', '"', '\'']);
                Some((delimiter, self.at.end + without_quote.len()))
            },
        )
    }

    /// The text up to a little after `position`, so that no part of it is read again and again.
    fn up_to_near(&self, position: usize) -> &str {
        &self.text[..self.text.floor_char_boundary(position + NEAR)]
    }

    fn opens_line(&self) -> bool {
        self.before.trim_end_matches([' ', '\t', '-', '#']).is_empty()
    }

    fn end(&self, delimiter: Delimiter) -> End {
        let is_quoted_alone = self.text[self.at.end..].starts_with(['"', '\'', '\\']);
        match (delimiter, self.before.chars().next_back()) {
            (Delimiter::Tag, _) => End::Element,
            (_, Some(quote @ ('"' | '\''))) if !is_quoted_alone => End::Quote(quote),
            (Delimiter::Operator, Some('?')) => End::Field('&'),
            (Delimiter::Operator, Some(separator @ ('&' | ';' | ','))) => End::Field(separator),
            (Delimiter::Operator, _) if !self.opens_line() => End::Word,
            _ => End::Line,
        }
    }
}
