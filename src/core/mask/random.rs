//! Words that look generated or chosen as a password, with nothing to name them.

use std::ops::Range;

use super::appearance::pattern;

/// What looks random and is meant to be known.
const PUBLIC: &[&str] = &[
    r"(?s:-----BEGIN (?:CERTIFICATE|[A-Z ]*PUBLIC KEY)[A-Z ]*-----[^-]*)",
    // The same in base64.
    r"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t[\w+/=]*",
    r"\b(?:ssh-(?:rsa|ed25519|dss)|ecdsa-sha2-\w+) [\w+/=]+",
    r"(?i-u:sha|md)\d+[:-][\w+/=]+",
    r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    r#"(?:(?:^|[^A-Za-z])(?i-u:id|sha|commit|checksum|digest|tag|version|revision|image|name)|Id|ID)["']? ?[:=] ?["']?[\w./:-]+"#,
    // An image with its tag.
    r#"(?:^|[\s"'=])(?:[a-z0-9-]+\.)+[a-z]+(?::\d+)?(?:/[a-z0-9._-]+)+:[\w.-]+"#,
    r"%[0-9A-F]{2}",
    r"<masked:\w{8}>",
    r"\d{4}-\d\d-\d\dT[\d:.]+Z?",
];

/// Each such word, apart from the plain beginning of a URL or an assignment.
pub fn find(text: &str) -> Vec<Range<usize>> {
    if !pattern!(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]").is_match(text) {
        return Vec::new();
    }
    let blank = |public: &regex::Captures| " ".repeat(public[0].len());
    let text = pattern!("{}", PUBLIC.join("|")).replace_all(text, blank);
    let mut found = Vec::new();
    for word in pattern!(r#"[^\s"']{{8,}}"#).find_iter(&text) {
        let mut pieces = pattern!(r"[^/.:=,;<>()\[\]{{}}|\\]+").find_iter(word.as_str());
        let piece = pieces.find(|piece| is_random(piece.as_str())).map(|piece| piece.start());
        let has = |class: fn(u8) -> bool| word.as_str().bytes().any(class);
        let has_signs =
            || has(is_sign) && has(|it| it.is_ascii_uppercase()) && is_random(word.as_str());
        if let Some(start) = piece.or_else(|| has_signs().then_some(0)) {
            let known = pattern!(r"^(?:[\w:+-]+://[^/]*(?:/[a-z0-9._-]*)*[/?]|[\w.-]+[=:])");
            let known = known.find(&word.as_str()[..start]).map_or(0, |known| known.end());
            found.push(word.start() + known..word.end());
        }
    }
    found
}

fn is_random(piece: &str) -> bool {
    let has = |class: fn(&u8) -> bool| piece.as_bytes().iter().any(class);
    let has_both_cases = has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase);
    let is_chosen =
        || pattern!(r"^[A-Z][A-Za-z]{{3,}}[!#@_-]?\d{{2,}}[!#$%&*?@]*$").is_match(piece);
    match (has_both_cases, has(u8::is_ascii_digit)) {
        (true, true) => {
            (piece.len() >= 10 && turns(piece) >= 0.3) || (piece.len() >= 8 && is_chosen())
        }
        (true, false) => piece.len() >= 16 && turns(piece) >= 0.3,
        (false, false) => false,
        (false, true) => piece.split(['-', '_']).any(|run| run.len() >= 16 && turns(run) >= 0.2),
    }
}

/// The share of characters at which a name would begin a new word. It is about a half in random
/// text, and about a sixth in camelCase.
fn turns(text: &str) -> f64 {
    let is_turn = |&&[a, b]: &&[u8; 2]| {
        let is_mixed = a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && a.is_ascii_digit() != b.is_ascii_digit();
        is_mixed || (a.is_ascii_lowercase() && b.is_ascii_uppercase()) || is_sign(b)
    };
    text.as_bytes().array_windows().filter(is_turn).count() as f64 / text.len() as f64
}

fn is_sign(byte: u8) -> bool {
    b"!#$%^&*?+~@".contains(&byte)
}
