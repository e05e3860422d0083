//! Which values a chart's templates can read.
//!
//! The templates are parsed ([`lexer`], [`parser`]) and then run without data ([`interpreter`]):
//! every branch is taken, and an expression stands for all that it could be ([`possible`]). The
//! result, [`Reads`], errs on one side only: where the templates cannot be followed, it says so
//! instead of calling a value unread.

mod fallback;
mod functions;
mod heap;
mod interpreter;
mod lexer;
mod parser;
mod possible;
mod reads;
#[cfg(test)]
mod tests;

pub use fallback::{Fallback, Substitute};
pub use reads::{IntegerForm, PathReads, Reads, Usage};

/// Scans a chart's `templates`, given as stored: (`templates/service.yaml`, its text).
///
/// `snippets` are the texts that `tpl` could be handed: the chart's other files and the strings
/// among its values. Work, memory and recursion are bounded for any input.
pub fn scan<'a>(
    templates: impl IntoIterator<Item = (&'a str, &'a str)>,
    snippets: impl IntoIterator<Item = &'a str>,
) -> Reads {
    interpreter::run(&parser::Program::parse(templates, snippets))
}

/// Whether `text` could read values if `tpl` were handed it. No other snippet changes the result of
/// [`scan`].
pub fn is_snippet(text: &str) -> bool {
    text.contains("{{")
        && ["Values", "include", "template", "tpl"].iter().any(|word| text.contains(word))
}
