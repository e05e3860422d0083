//! What a text looks like as a whole, wherever it stands.

use regex::Regex;

pub const MASK_OPENING: &str = "<masked:";

/// A pattern that is compiled when it is first used.
macro_rules! pattern {
    ($($format:tt)+) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::mask::appearance::compile(&format!($($format)+)));
        &*PATTERN
    }};
}
pub(super) use pattern;

/// Classes and word boundaries are ASCII, which keeps the automata small and quick. A negated class
/// still matches any character.
pub fn compile(pattern: &str) -> Regex {
    let ascii = pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9A-Za-z_]");
    Regex::new(&ascii.replace(r"\d", "[0-9]")).expect("the patterns are tested")
}

/// A number of up to five digits with an optional unit, or a duration such as `1h30m`.
const QUANTITY: &str =
    r"-?\d{1,5}(?:\.\d{1,3})?(?:[kKMGTP]i?[bB]?|[mg]b?|%)?|(?:\d{1,5}(?:[num]?s|[mhdwy])){1,3}";
/// An address, or a name in lower case that ends in a country's domain or a common one.
const HOST: &str = concat!(
    r"(?:(?:\*\.)?(?:[a-z0-9-]+\.)+(?:[a-z]{2}|com|org|net|edu|gov|dev|app|cloud|local|internal|svc)",
    r"|localhost|\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?)(?::\d{1,5})?"
);
const IMAGE_PATH: &str = r"(?:/[a-z0-9._-]+)+(?::[\w.-]+)?(?:@sha256:[0-9a-f]{64})?";
const VERSION: &str = r"v?\d{1,4}(?:\.\d{1,4}){1,2}";
const VARIABLE: &str = r#"\$\(\w*\)|\$\{\w*\}|\{\{[^"]*\}\}"#;
const SETTING_WORD: &str = "(?i-u:yes|no|on|off|none|optional|required|(?:en|dis)abled?|\
    basic|bearer|ldap|oauth2?|oidc|saml|kerberos|anonymous|plain|login|token|password|default)";
const FILE_PATH: &str = r"\.{0,2}(?:/[a-z0-9_.*-]+)+/?";

pub fn is_mask(text: &str) -> bool {
    text.strip_prefix(MASK_OPENING).is_some_and(|rest| rest.len() == 9 && rest.ends_with('>'))
}

/// The pieces of `text` before, between and after its masks.
pub fn around_masks(text: &str) -> Vec<&str> {
    pattern!("{MASK_OPENING}[0-9a-f]{{8}}>").split(text).collect()
}

pub fn masks_in(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    pattern!("{MASK_OPENING}[0-9a-f]{{8}}>").find_iter(text).map(|mask| mask.range())
}

/// Nothing, a switch, a mask, or a variable that stands for the real value.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    is_mask(text) || pattern!("^(?:|(?i-u:true|false|null)|{VARIABLE})$").is_match(text)
}

/// A switch, a port, a count, a duration, a quantity or a version.
pub fn is_setting(text: &str) -> bool {
    is_placeholder(text) || pattern!("^(?:{QUANTITY}|{VERSION})$").is_match(text)
}

/// What needs no evidence to be readable, under any key.
pub fn is_harmless(text: &str) -> bool {
    let is_tagged = || text.rsplit('/').next().is_some_and(|name| name.contains(':'));
    pattern!("^(?:true|false|{QUANTITY}|{VERSION}|{HOST})$").is_match(text)
        || (pattern!("^{HOST}{IMAGE_PATH}$").is_match(text) && is_tagged())
}

/// An image or a part of its reference, which only its key tells from a login such as `app:tiger`.
pub fn may_name_image(text: &str) -> bool {
    pattern!(r"^[\w.-]+(?::\d+)?(?:{IMAGE_PATH}|:[\w.-]+)?$").is_match(text)
}

/// A setting, or the place where something is: a file, a host, a URL or a shell's variable.
pub fn is_setting_or_place(text: &str) -> bool {
    is_setting(text)
        || pattern!(r"^(?:{SETTING_WORD}|{HOST}|{FILE_PATH}|https?://\S+|\$[A-Z_]+|\$\(.*);?$")
            .is_match(text)
}

/// Whether `text` is a URL with a path or a query long enough to be a token.
pub fn may_hold_token(text: &str) -> bool {
    pattern!(r"://[^/\s]*/\S{{6}}").is_match(text)
}

/// Long, with letters and digits mixed, and not a label key or a host name.
pub fn looks_random(text: &str) -> bool {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    text.len() >= 12
        && !text.contains(['.', ' '])
        && runs.filter(|run| is_mixed(run)).map(str::len).sum::<usize>() * 2 >= text.len()
}

fn is_mixed(run: &str) -> bool {
    run.contains(|c: char| c.is_ascii_digit()) && run.contains(|c: char| c.is_ascii_alphabetic())
}

/// One word with the digits or signs that people add to a password, and that names seldom have.
pub fn resembles_password(word: &str) -> bool {
    let has_addition = pattern!(r"[A-Za-z]{{4}}\d|[A-Za-z]\d+[A-Za-z]{{2}}|\w[!#%^&*?+~]|\d{{6}}");
    word.len() >= 6
        && !word.contains(char::is_whitespace)
        && has_addition.is_match(word)
        && !is_setting_or_place(word)
}

/// Whether finding `text` elsewhere is unlikely to be chance. The password `postgres` also names an
/// image and a host, and a chart may have `CHANGE_ME` for the password and the image's tag alike.
pub fn is_distinctive(text: &str) -> bool {
    let reminder = pattern!("(?i-u)^<?(?:change|override|replace|set)[-_ ]?(?:me|this|it)>?$");
    let is_word =
        text.chars().all(|c| c.is_ascii_lowercase()) || text.chars().all(|c| c.is_ascii_digit());
    text.len() >= if is_word { 11 } else { 6 } && !reminder.is_match(text)
}
