//! What a text looks like as a whole, wherever it stands.

use std::sync::LazyLock;

use regex::Regex;

pub const MASK_OPENING: &str = "<masked:";

pub fn is_mask(text: &str) -> bool {
    text.strip_prefix(MASK_OPENING).is_some_and(|rest| rest.len() == 9 && rest.ends_with('>'))
}

/// The pieces of `text` before, between and after its masks.
pub fn around_masks(text: &str) -> Vec<&str> {
    static MASK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("{MASK_OPENING}[0-9a-f]{{8}}>")).expect("the pattern is tested")
    });
    MASK.split(text).collect()
}

/// Nothing, a switch, a mask, or a variable that stands for the real value.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    let is_variable = |open, close| {
        let name = text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
    };
    ["", "true", "false", "null"].iter().any(|word| text.eq_ignore_ascii_case(word))
        || is_variable("$(", ")")
        || is_variable("${", "}")
        || (text.starts_with("{{") && text.ends_with("}}") && !text.contains('"'))
        || is_mask(text)
}

/// Long, with letters and digits mixed, and not a label key or a host name.
pub fn looks_random(text: &str) -> bool {
    let is_mixed = |run: &str| {
        run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    text.len() >= 12
        && !text.contains(['.', ' '])
        && runs.filter(|run| is_mixed(run)).map(str::len).sum::<usize>() * 2 >= text.len()
}

/// A switch, a port, a count, a duration or a quantity.
pub fn is_setting(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let digits = text.len() - unit.len();
    is_placeholder(text) || ((1..6).contains(&digits) && unit.len() <= 2)
}

/// Whether finding `text` elsewhere is unlikely to be chance. The password `postgres` also names an
/// image and a host.
pub fn is_distinctive(text: &str) -> bool {
    let is_word =
        text.chars().all(|c| c.is_ascii_lowercase()) || text.chars().all(|c| c.is_ascii_digit());
    text.len() >= if is_word { 11 } else { 6 } && !is_reminder(text)
}

/// `CHANGE_ME` and the like, which a chart may have as its default for the password and for the
/// image's tag alike.
fn is_reminder(text: &str) -> bool {
    static REMINDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?i-u)^<?(?:change|override|replace|set)[-_ ]?(?:me|this|it)>?$")
            .expect("the pattern is tested")
    });
    REMINDER.is_match(text)
}
