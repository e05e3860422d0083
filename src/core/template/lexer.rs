//! Splits a Go template into actions, and each action into tokens. The text between actions reads
//! no value.

use std::rc::Rc;
use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Longer text names no key, variable or template.
pub const LONGEST_NAME: usize = 256;

static OPENING: LazyLock<Finder> = LazyLock::new(|| Finder::new("{{"));

/// The text is not a Go template, or is larger or nested deeper than the scanner follows.
#[derive(Debug, PartialEq)]
pub struct Malformed;

#[derive(Clone, Debug, PartialEq)]
pub enum Lexeme<'a> {
    /// A keyword or the name of a function.
    Word(&'a str),
    /// `$name` without its sign, so `$` is the empty name.
    Variable(&'a str),
    Dot,
    /// `.name`, directly after what it is a field of. A leading `.name` is a [`Lexeme::Dot`] and
    /// this.
    Field(&'a str),
    Text(Rc<str>),
    /// A number or a character.
    Number(&'a str),
    Declare,
    Assign,
    Comma,
    Pipe,
    Open,
    Close,
}

pub struct Lexer<'a> {
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    /// The tokens of the next action that is not a comment, if they are no more than `limit`.
    pub fn action(&mut self, limit: usize) -> Result<Option<Vec<Lexeme<'a>>>, Malformed> {
        while let Some(opening) = OPENING.find(self.rest.as_bytes()) {
            let inside = &self.rest[opening + OPENING.needle().len()..];
            // Without the space, the dash is the sign of a number.
            self.rest = inside
                .strip_prefix('-')
                .and_then(|rest| rest.strip_prefix(is_space))
                .unwrap_or(inside);
            let Some(comment) = self.rest.strip_prefix("/*") else {
                return self.tokens(limit).map(Some);
            };
            self.rest = comment.split_once("*/").ok_or(Malformed)?.1;
            self.tokens(0)?;
        }
        Ok(None)
    }

    fn tokens(&mut self, limit: usize) -> Result<Vec<Lexeme<'a>>, Malformed> {
        let mut tokens = Vec::new();
        while tokens.len() <= limit {
            let spaced = !self.take_while(is_space).is_empty();
            if self.eat("}}") || (spaced && self.eat("-}}")) {
                return Ok(tokens);
            }
            let token = self.token()?;
            let follows_operand = matches!(
                tokens.last(),
                Some(Lexeme::Word(_) | Lexeme::Variable(_) | Lexeme::Field(_) | Lexeme::Close)
            );
            let follows_keyword =
                matches!(tokens.last(), Some(Lexeme::Word("if" | "with" | "range")));
            if matches!(token, Lexeme::Field(_)) && (spaced || !follows_operand || follows_keyword)
            {
                tokens.push(Lexeme::Dot);
            }
            tokens.push(token);
        }
        Err(Malformed)
    }

    fn token(&mut self) -> Result<Lexeme<'a>, Malformed> {
        let mut ahead = self.rest.chars();
        let (first, second) = (ahead.next().ok_or(Malformed)?, ahead.next());
        if matches!((first, second), ('0'..='9' | '+' | '-', _) | ('.', Some('0'..='9'))) {
            return Ok(Lexeme::Number(
                self.take_while(|c| is_name(c) || matches!(c, '.' | '+' | '-')),
            ));
        }
        if is_name(first) {
            return Ok(Lexeme::Word(self.name()?));
        }
        self.rest = &self.rest[first.len_utf8()..];
        Ok(match first {
            '.' if second.is_some_and(is_name) => Lexeme::Field(self.name()?),
            '.' => Lexeme::Dot,
            '$' => Lexeme::Variable(self.name()?),
            '"' => Lexeme::Text(unescape(self.quoted('"')?).into()),
            '`' => Lexeme::Text(self.quoted('`')?.into()),
            '\'' => Lexeme::Number(self.quoted('\'')?),
            ':' if self.eat("=") => Lexeme::Declare,
            '=' => Lexeme::Assign,
            ',' => Lexeme::Comma,
            '|' => Lexeme::Pipe,
            '(' => Lexeme::Open,
            ')' => Lexeme::Close,
            _ => return Err(Malformed),
        })
    }

    fn name(&mut self) -> Result<&'a str, Malformed> {
        Some(self.take_while(is_name)).filter(|name| name.len() <= LONGEST_NAME).ok_or(Malformed)
    }

    /// What stands before the closing `quote`. Backslashes escape, except in backquotes.
    fn quoted(&mut self, quote: char) -> Result<&'a str, Malformed> {
        let mut escaped = false;
        let inside = self.take_while(|c| {
            let closes = c == quote && !escaped;
            escaped = c == '\\' && !escaped && quote != '`';
            !closes
        });
        self.rest = self.rest.strip_prefix(quote).ok_or(Malformed)?;
        Ok(inside)
    }

    fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n')
}

fn is_name(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

/// Go's escapes are JSON's, but for a few that no key or template name holds.
fn unescape(inside: &str) -> String {
    let unescaped =
        inside.contains('\\').then(|| serde_json::from_str(&format!("\"{inside}\"")).ok());
    unescaped.flatten().unwrap_or_else(|| inside.to_owned())
}
