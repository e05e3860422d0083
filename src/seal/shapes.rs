//! Credentials that a text gives away by itself.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use regex::Regex;

use super::appearance::{is_distinctive, is_placeholder, looks_random};
use super::names::{NameClass, classify};
use super::needles::Needles;
use super::walk::{Exposure, Located, Location, rewrite};
use crate::policy::ReleasePolicy;
use crate::release::base64;
use crate::values::read_resource;

/// Each pattern with an example that it must match. Its first group, or else all of it, is the
/// credential. The examples are joined from two halves so that secret scanners pass over this file.
const FORMATS: &[(&str, [&str; 2])] = &[
    (
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z)",
        ["-----BEGIN EC PRIVATE", " KEY-----\nMHcC"],
    ),
    // Digits and a slash are a port and a path.
    (
        r#"://[^\s:/@]*:([0-9]*[^0-9/\s"][^\s"]*|/[^\s"]*|[0-9]+)@[\w\[{$]"#,
        ["postgres://app:", "p@ss/w@db/pay"],
    ),
    (r"\b\w+:([^\s:]+)@tcp\(", ["app:", "s3cret@tcp(db:3306)/pay"]),
    (r"://([0-9a-f]{32})@", ["https://0123456789abcdef", "0123456789abcdef@sentry.example.org/1"]),
    (r"\b(?:Bearer|Basic) ([\w.~+/=-]{16,})", ["Bearer ", "0123456789abcdef"]),
    (r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b", ["AKIA", "IOSFODNN7EXAMPLE"]),
    (
        r"\b(?:gh[pousr]_|github_pat_|glpat-|npm_|dckr_pat_|hvs\.)[\w-]{20,}",
        ["ghp_", "0123456789abcdefghijklmnopqrstuvwxyz"],
    ),
    (r"\bxox[abeprs]-[\w-]{10,}", ["xoxb-", "1234567890-abcdef"]),
    (
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})",
        ["hooks.slack.com/services/", "T000/B000/XXXXXXXX"],
    ),
    (r"\b(?:[sr]k_(?:live|test)_\w{16,}|sk-[\w-]{32,})", ["sk_live_", "0123456789abcdef"]),
    (r"\bAIza[\w-]{35}", ["AIza", "0123456789abcdefghijklmnopqrstuvwxy"]),
    (r"\bSG\.[\w-]{16,}\.[\w-]{16,}", ["SG.0123456789abcdef", ".0123456789abcdef"]),
    (r"\bAGE-SECRET-KEY-1[0-9A-Z]{20,}", ["AGE-SECRET-KEY-1", "0123456789ABCDEFGHIJ"]),
    (r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*", ["eyJhbGciOiJub25lIn0", ".eyJzdWIiOiJhIn0.c2ln"]),
    (
        r"\$(?:2[abxy]|apr1|argon2id?|[56])\$[\w./$=,+-]{16,}",
        ["admin:$2y$10$", "0123456789abcdefghijkl"],
    ),
];

/// Classes and word boundaries are ASCII, which keeps the automata small. A negated class still
/// matches any character.
fn compile(pattern: &str) -> Regex {
    let ascii = pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9A-Za-z_]");
    Regex::new(&ascii).expect("the patterns are tested")
}

static ANY_FORMAT: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        &FORMATS.iter().map(|(pattern, _)| format!("(?:{pattern})")).collect::<Vec<_>>().join("|"),
    )
});

/// A name that may be that of a credential.
const NAME: &str = r"[\w.-]*(?i-u:pass|pw|secret|token|key|cred|auth|salt|psk|connection|webhook|cookie|dsn)[\w.-]*";

/// A name up to where its value begins: in YAML, JSON, properties, a query, a flag, XML or an `env`
/// entry.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let quote = r#"(?:\\?["'])?"#;
    let entry = format!(r"\bname{quote}\s*:\s*{quote}({NAME}){quote},?\s*{quote}value{quote}\s*:");
    // Redis and OpenLDAP have only a space after theirs.
    let before_space = format!(r"(--{NAME}|\b(?:requirepass|bindpw))[ \t]");
    compile(&format!(
        r"(?:{entry}|({NAME}){quote}[ \t]*(?:=>|[:=])|{before_space}|<({NAME})>)[ \t]*"
    ))
});

/// Where `text` holds credentials. The ranges may overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    if is_encoded_private_key(text) {
        return std::iter::once(0..text.len()).collect();
    }
    let formats = ANY_FORMAT
        .captures_iter(text)
        .filter_map(|found| found.iter().flatten().last().map(|group| group.range()));
    let assigned = ASSIGNMENT.captures_iter(text).filter_map(|found| {
        let name = found.iter().flatten().last()?;
        let value = assigned_value(text, found.get_match().range());
        let is_credential = match classify(name.as_str()) {
            NameClass::Credential => true,
            NameClass::HoldsCredentials => text[value.clone()].parse::<f64>().is_err(),
            NameClass::Doubtful => looks_random(&text[value.clone()]),
            _ => false,
        };
        is_credential.then_some(value)
    });
    let mut ranges: Vec<_> = formats.chain(assigned).chain(within_document(text)).collect();
    ranges.retain(|range| !is_placeholder(&text[range.clone()]));
    ranges.sort_by_key(|range| (range.start, range.end));
    ranges.dedup();
    ranges
}

/// Where a text that is YAML or JSON has what would be sensitive among values, however far below
/// its name.
fn within_document(text: &str) -> Vec<Range<usize>> {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| compile(NAME));
    let is_telling = |name: regex::Match| {
        matches!(classify(name.as_str()), NameClass::Credential | NameClass::HoldsCredentials)
    };
    let is_worth_parsing = (text.contains('\n') || text.starts_with(['{', '[']))
        && NAMES.find_iter(text).any(is_telling);
    let Some(document) = is_worth_parsing.then(|| read_resource(text)).flatten() else {
        return Vec::new();
    };
    let mut sensitive = BTreeSet::new();
    rewrite(
        &Location::root(),
        &document,
        &ReleasePolicy::default(),
        &mut |Located { text, exposure, .. }| {
            sensitive.extend(
                (exposure == Exposure::Sensitive && is_distinctive(text)).then(|| text.to_owned()),
            );
            None
        },
    );
    drop(document);
    Needles::new(sensitive).find(text).collect()
}

/// The value that follows the name at `name`.
fn assigned_value(text: &str, name: Range<usize>) -> Range<usize> {
    let (start, rest) = (name.end, &text[name.end..]);
    if let Some(quote) = ["\\\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
        let inside = &rest[quote.len()..];
        let closing = inside.match_indices(quote).find(|&(at, _)| !inside[..at].ends_with('\\'));
        return start + quote.len()
            ..start + quote.len() + closing.map_or(inside.len(), |(at, _)| at);
    }
    if rest.starts_with(['{', '[']) {
        return start..start;
    }
    let before = text[..name.start].trim_end_matches([' ', '\t']);
    let opens_line = before.is_empty() || before.ends_with('\n');
    let length = if text[name.clone()].starts_with('<') {
        rest.find("</")
    } else if opens_line {
        rest.find(['\r', '\n'])
    } else if text[..name.start].ends_with(';') {
        // A connection string, whose values may have spaces.
        rest.find([';', '"', '\r', '\n'])
    } else {
        rest.find(|c: char| c.is_whitespace() || "&;,\"'".contains(c))
    };
    let value = rest[..length.unwrap_or(rest.len())].trim_end();
    if opens_line && matches!(value.trim_end_matches(['-', '+']), "|" | ">") {
        return block_scalar(text, start, name.start - before.len());
    }
    start..start + value.len()
}

/// The lines after the one at `header` that are indented deeper than `indent`.
fn block_scalar(text: &str, header: usize, indent: usize) -> Range<usize> {
    let mut lines = text[header..].split_inclusive('\n');
    let start = header + lines.next().map_or(0, str::len);
    let is_inside =
        |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > indent;
    let block = &text[start..start + lines.take_while(is_inside).map(str::len).sum::<usize>()];
    let start = start + block.len() - block.trim_start().len();
    start..start + block.trim().len()
}

fn is_encoded_private_key(text: &str) -> bool {
    // "-----BEGIN" in base64.
    text.starts_with("LS0tLS1CRUdJT")
        && base64()
            .decode(text.split_whitespace().collect::<String>())
            .is_ok_and(|pem| memchr::memmem::find(&pem, b"PRIVATE KEY").is_some())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn found(text: &str) -> Vec<&str> {
        find(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn each_format_matches_its_example() {
        for (pattern, halves) in FORMATS {
            let example = halves.concat();
            assert!(
                compile(pattern).is_match(&example) && !found(&example).is_empty(),
                "{pattern}"
            );
        }
    }

    #[rstest]
    #[case("postgres://app:p@ss@db/pay", "p@ss")]
    #[case("host: db\npassword: two words\nport: 1", "two words")]
    #[case("[db]\r\n  password = hunter2\r\n", "hunter2")]
    #[case(r#"{"user":"a","apiKey":"x\"y"}"#, r#"x\"y"#)]
    #[case(r#"{\"password\":\"hunter2\"}"#, "hunter2")]
    #[case("Server=db;Password=hunter2;Pooling=true", "hunter2")]
    #[case("https://example.org/?access_token=abc&page=2", "abc")]
    #[case("Server=db;Password=two words;Pooling=true", "two words")]
    #[case("redis://:123456@db", "123456")]
    #[case("secrets:\n  stripe: hunter2\nhost: db", "hunter2")]
    #[case("password:\n  hunter2\n", "hunter2")]
    #[case(r#"{"apiKeys":["hunter2"]}"#, "hunter2")]
    #[case("- value: hunter2\n  name: API_TOKEN\n", "hunter2")]
    #[case("maxmemory 1gb\nrequirepass hunter2\n", "hunter2")]
    #[case("run --db-password hunter2 --verbose", "hunter2")]
    #[case("-Dkeystore.password=hunter2", "hunter2")]
    #[case("<password>two words</password>", "two words")]
    #[case("- name: API_TOKEN\n  value: abc\n- name: MODE\n  value: live", "abc")]
    #[case("db:\n  password: |\n    one\n    two\n  host: db", "one\n    two")]
    fn only_the_credential_in_a_text_is_found(#[case] text: &str, #[case] credential: &str) {
        assert_eq!(found(text), [credential]);
    }

    #[rstest]
    #[case("https://example.org:8443/path")]
    #[case("oci://registry.example.org:5000/app@sha256:0123")]
    #[case("registry.example.org/app@sha256:0123456789abcdef0123456789abcdef")]
    #[case("postgres://app:$(DB_PASSWORD)@db/pay")]
    #[case("secretName: db\nmax_tokens: 4096\nuseToken: true\nkey: kubernetes.io/hostname")]
    #[case("password: {{ .Values.password }}")]
    fn ordinary_text_holds_none(#[case] text: &str) {
        assert_eq!(found(text), [""; 0]);
    }
}
