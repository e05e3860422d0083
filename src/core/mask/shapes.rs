//! Credentials that a text gives away by itself.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use base64::Engine;
use regex::{Captures, Regex};

use super::appearance::{compile, is_distinctive, is_placeholder};
use super::names::{Certainty, Name};
use super::needles::Needles;
use super::spelling::escapings;
use super::taint::TextKind;
use super::walk::{Exposure, Located, Location, rewrite};
use super::{command, taint};
use crate::policy::ReleasePolicy;
use crate::release::base64;
use crate::text::stands_alone;
use crate::values::read_resource;

const CLEAN_TEXTS_KEPT: usize = 1 << 14;

/// A credential within a text.
pub struct Found {
    pub range: Range<usize>,
    pub certainty: Certainty,
}

impl Found {
    pub fn suspected(range: Range<usize>) -> Self {
        Self { range, certainty: Certainty::Suspected }
    }
}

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

/// The same, for places that often hold a credential. An alternative without a group is an exception.
const SUSPECT_FORMATS: &[(&str, [&str; 2])] = &[
    // A URL's user part, up to the last `@`. Without a password, the user may be a token.
    (
        r"://[\w.:/-]+@sha256:|(?:sql|postgres|asyncpg|s3|ssh|sftp)://[\w.-]+@[^\s@]*(?:\s|$)|://(?:[^\s:/]*:(\S+)|([^\s:/@]{5,}))@",
        ["postgres://app:", "7/x@db"],
    ),
    // The same without a scheme.
    (
        r#"(?:^|[\s"'=])(?:mailto:|jdbc:\S*|\S+@sha256:|[\w.-]+:([^\s/]\S*)@[\w(])"#,
        ["app:", "x@db"],
    ),
    (
        r"(?:jdbc:oracle:\w+:|(?:sqlplus|expdp|impdp)(?: -\w+)* )\w+/(\S+)@",
        ["jdbc:oracle:thin:scott/", "x@db"],
    ),
    // The same for any client, but for an image or an action with its version, and a Kerberos principal.
    (
        r#"(?:^|[\s"'=])(?:\S+@(?:sha256:|v\d|main\b|master\b|latest\b)|\w+/_HOST@|[A-Za-z]\w*/([^\s/]\S*)@[\w(/])"#,
        ["sync scott/", "x@db:1521/XE"],
    ),
    // InfluxDB's login, in either order.
    (
        r#"[?&]u=[^\s&]*&(?:\S*?&)??p=([^\s"']+?)(?:&[a-z]+=|[\s"']|$)|[?&]p=([^\s"']+?)&(?:[a-z]+=[^\s&]*&)*u="#,
        ["/write?u=app&p=", "x"],
    ),
    // A comparison with a header or a variable that holds a credential.
    (
        r#"(?i-u:key|token|secret|password|authorization|auth)["'\])}]* *(?:[!=]==?|!?~\*?| eq | ne | -m str ) *["']([^"']+)["']"#,
        ["if ($http_x_api_key != ", "\"x\")"],
    ),
    // The path of a webhook is all that it takes to call it.
    (
        r#"://(?:[^\s/]*hook[^\s/]*|[^\s"']*?hooks?)/([^\s"']{8,})"#,
        ["https://chat.example.org/hooks/", "abcdefgh"],
    ),
    (r"\$(?:2[abxy]|apr1|argon2id?)\$\S+", ["$2y$10$", "x"]),
    // An XML attribute that comes before its name.
    (
        r#"\bvalue="([^"]+)"\s+(?:name|key)="[^"]*(?i-u:password|secret|token)""#,
        [r#"<property value="x" "#, r#"name="db.password"/>"#],
    ),
    // JAAS names a password after its user.
    (r#"\buser_\w+="([^"]+)""#, ["user_kafka=", "\"x\";"]),
    // What follows a port in a record such as PostgreSQL's password file.
    (r"[a-z*]:(?:\d{4,5}|\*):(?:[\w*-]+:)+([^\s:]*[^\s\d:]\S*)", ["db:5432:pay:app:", "x"]),
    (r"\b(?:user|USER|SETUSER) \S+ (?:\S+ ){0,4}>(\S+)", ["user app on >", "x ~*"]),
];

/// Where `text` holds credentials that a name or a format gives away. The ranges may overlap.
pub fn find(text: &str, text_kind: TextKind) -> Vec<Found> {
    // Most texts hold none, and come again in other revisions and releases.
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static CLEAN: [AtomicU64; CLEAN_TEXTS_KEPT] = [const { AtomicU64::new(0) }; _];

    let hash = HASHER.hash_one((text, text_kind));
    let slot = &CLEAN[hash as usize % CLEAN.len()];
    if slot.load(Ordering::Relaxed) == hash {
        return Vec::new();
    }
    let found = search(text, text_kind);
    if found.is_empty() {
        slot.store(hash, Ordering::Relaxed);
    }
    found
}

fn search(text: &str, text_kind: TextKind) -> Vec<Found> {
    if is_encoded_private_key(text) {
        return vec![Found { range: 0..text.len(), certainty: Certainty::Certain }];
    }
    let mut found = find_in_lines(text, text_kind);
    let is_worth_parsing = (text.contains('\n') || text.starts_with(['{', '[']))
        && (command::logs_in(text) || speaks_of_credential(text));
    if is_worth_parsing {
        found.extend(within_document(text));
    }
    found.retain(|found| !is_placeholder(&text[found.range.clone()]));
    found
}

fn speaks_of_credential(text: &str) -> bool {
    taint::names(text).any(|name| Name::of(name.as_str()).taints_any_word())
}

fn find_in_lines<'a>(text: &'a str, text_kind: TextKind) -> Vec<Found> {
    static COMPILED: LazyLock<Vec<(Regex, Certainty)>> = LazyLock::new(|| {
        let certain = FORMATS.iter().map(|(it, _)| (compile(it), Certainty::Certain));
        certain
            .chain(SUSPECT_FORMATS.iter().map(|(it, _)| (compile(it), Certainty::Suspected)))
            .collect()
    });
    let mut found = taint::find(text, text_kind);
    found.extend(command::find(text));
    // One automaton for all of them would grow to megabytes for each thread.
    for &(ref format, certainty) in COMPILED.iter().filter(|(format, _)| format.is_match(text)) {
        let credential =
            |all: Captures<'a>| all.iter().skip(usize::from(all.len() > 1)).flatten().last();
        let groups = format.captures_iter(text).filter_map(credential);
        found.extend(groups.map(|group| Found { range: group.range(), certainty }));
    }
    found
}

/// Where a text that is YAML or JSON has what would be sensitive among values, however far below
/// its name.
fn within_document(text: &str) -> Vec<Found> {
    let Some(document) = read_resource(text) else { return Vec::new() };
    let (mut sensitive, mut certain) = (BTreeSet::new(), BTreeSet::new());
    let mut visit = |Located { text, exposure, .. }: Located| {
        if let (Exposure::Sensitive(certainty), 6..) = (exposure, text.len()) {
            sensitive.extend(escapings(text));
            certain.extend(
                (certainty == Certainty::Certain && is_distinctive(text)).then(|| text.to_owned()),
            );
        }
        None
    };
    rewrite(&Location::root(), &document, &ReleasePolicy::default(), &mut visit);
    drop(document);
    let judge = |range: Range<usize>| match certain.contains(&text[range.clone()]) {
        true => Some(Found { range, certainty: Certainty::Certain }),
        false => stands_alone(text, &range).then(|| Found::suspected(range)),
    };
    Needles::new(sensitive).find(text).filter_map(judge).collect()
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
    use crate::mask::masker::merged;
    use crate::mask::random;

    /// What would be masked.
    fn found(text: &str) -> Vec<&str> {
        let ranges = find(text, TextKind::Unknown)
            .into_iter()
            .map(|found| found.range)
            .chain(random::find(text));
        merged(ranges.collect()).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn each_format_matches_its_example() {
        for (pattern, halves) in FORMATS.iter().chain(SUSPECT_FORMATS) {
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
    #[case("smtps://alerts@example.org:hunter@host", "hunter")]
    #[case("postgres://app:7/hunter@db", "7/hunter")]
    #[case("jdbc:oracle:thin:scott/tiger@db", "tiger")]
    #[case(r#"<property name="db.password" value="hunter"/>"#, "hunter")]
    #[case("<name>db.password</name>\n<value>hunter</value>", "hunter")]
    #[case(r#"<password encrypted="false">hunter</password>"#, "hunter")]
    #[case("Driver=x;password={hun;ter};Encrypt=yes", "{hun;ter}")]
    #[case("run password=a&b,c;d now", "a&b,c;d")]
    #[case("password = \"\"\"hunter\"\"\"\nport = 1", "hunter")]
    #[case(r#"rails['smtp_password'] = "hunter""#, "hunter")]
    #[case("CREATE USER app WITH PASSWORD 'it''s'; GRANT ALL", "it''s")]
    #[case("create user app identified by 'hunter';", "hunter")]
    #[case("grant all on db to app identified by 'hunter';", "hunter")]
    #[case("Host db\nHTTP_Passwd hunter\nPort 1", "hunter")]
    #[case(r#"<entry key="password">hunter</entry>"#, "hunter")]
    #[case(r#"connect(auth=("app", "hunter"))"#, r#"app", "hunter"#)]
    #[case("{{ if .x }}\npassword: |\n\n  hunter\n{{ end }}", "hunter")]
    #[case("masterauth hunter", "hunter")]
    #[case("masterauth hunter # the same as on the primary", "hunter # the same as on the primary")]
    #[case("grant connect to app identified by hunter", "hunter")]
    #[case("CREATE USER app IDENTIFIED BY\n  'hunter';", "hunter")]
    #[case("CREATE USER app WITH PASSWORD\n  'hunter';", "hunter")]
    #[case("CREATE USER app WITH PASSWORD '12345';", "12345")]
    #[case("<property name=\"password\">\n  <value>hunter</value>", "hunter")]
    #[case("<name>db.password</name><description>x</description><value>hunter</value>", "hunter")]
    #[case("curl -fsSu admin:hunter https://example.org", "admin:hunter")]
    #[case("curl -u :hunter https://example.org", ":hunter")]
    #[case("mysql -phunter shop", "hunter")]
    #[case("curl -u admin:hunter https://example.org", "admin:hunter")]
    #[case("start with q7VxK2mZr9TfLw4B today", "q7VxK2mZr9TfLw4B")]
    fn only_the_credential_in_a_text_is_found(#[case] text: &str, #[case] credential: &str) {
        assert_eq!(found(text), [credential]);
    }

    #[rstest]
    #[case("https://example.org:8443/path")]
    #[case("oci://registry.example.org:5000/app@sha256:0123")]
    #[case("registry.example.org/app@sha256:0123456789abcdef0123456789abcdef")]
    #[case("ghcr.io/acme/api:0a1b2c3d4e5f60718293a4b5c6d7e8f901234567")]
    #[case("postgres://app:$(DB_PASSWORD)@db/pay")]
    #[case("secretName: db\nmax_tokens: 4096\nuseToken: true\nkey: kubernetes.io/hostname")]
    #[case("password: {{ .Values.password }}")]
    #[case("apps/v1, Kind=Secret: failed to convert the object")]
    #[case(r#"cannot patch "app" with kind Secret: Secret "app-db" is invalid"#)]
    #[case("postgresql://reporting@db/pay")]
    #[case(r#"secrets "app-db" not found"#)]
    #[case("Enter your password to continue")]
    #[case("mkdir -p data && psql -U app -p 5432")]
    #[case("location / {\n  proxy_pass http://app:8080;\n}")]
    #[case("commit: 0a1b2c3d4e5f60718293a4b5c6d7e8f901234567 5f1c2a90-11aa-4b0e-9c55-0d3e7a6b8c21")]
    fn ordinary_text_holds_none(#[case] text: &str) {
        assert_eq!(found(text), [""; 0]);
    }

    #[rstest]
    #[case(r#"Kind=Secret: Apply failed with 1 conflict: conflict with "kubectl-edit""#, false)]
    #[case(r#"Upgrade "shop-auth" failed: context deadline exceeded"#, false)]
    #[case("login refused with password: hunter-2", true)]
    fn a_message_keeps_its_ordinary_words(#[case] text: &str, #[case] has_credential: bool) {
        assert_eq!(!find(text, TextKind::Message).is_empty(), has_credential);
    }
}
