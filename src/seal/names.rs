//! What the name of a key, variable or flag says about its value.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::values::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameClass {
    /// `password`, `API_TOKEN`: whatever it holds is a credential.
    Credential,
    /// `secrets`, `passwordHash`: the text in it or below it is, but a number is a setting.
    HoldsCredentials,
    /// `key`, `auth`: it is a credential if it looks random.
    Doubtful,
    /// `existingSecret`, `tokenFile`, `enabled`: it refers to a credential or configures one.
    Reference,
    /// `tag`, `replicas`: people need to read it, even if the chart also copies it into a Secret.
    Public,
    Ordinary,
}

/// Also as the end of a longer word, as in `PGPASSWORD`.
const CREDENTIAL_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "token",
    "credential",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "authorization",
    "connectionstring",
    "dockerconfigjson",
];
const CREDENTIAL_WORDS: &[&str] =
    &["pass", "pwd", "pw", "creds", "salt", "psk", "requirepass", "bindpw", "keytab"];
/// What makes `key` a credential when it comes just before it.
const KINDS_OF_KEY: &[&str] = &[
    "access",
    "account",
    "admin",
    "api",
    "app",
    "application",
    "auth",
    "client",
    "consumer",
    "cookie",
    "crypto",
    "deploy",
    "encrypt",
    "encryption",
    "fernet",
    "gpg",
    "hmac",
    "integration",
    "jwt",
    "licence",
    "license",
    "master",
    "private",
    "root",
    "secret",
    "service",
    "session",
    "shared",
    "signing",
    "ssh",
    "ssl",
    "storage",
    "tls",
    "write",
];
const KINDS_OF_SECRET_OBJECT: &[&str] = &["tls", "ssl", "cert", "certificate", "ca"];
/// What makes the `secret` after it a reference to one, or ciphertext.
const KINDS_OF_REFERENCE: &[&str] = &["pull", "from", "external", "sealed"];
const REFERENCE_ENDINGS: &[&str] = &[
    "name",
    "names",
    "namespace",
    "ref",
    "refs",
    "from",
    "path",
    "file",
    "filename",
    "dir",
    "url",
    "uri",
    "endpoint",
    "host",
    "enabled",
    "create",
    "ttl",
    "lifetime",
    "timeout",
    "interval",
    "expiry",
    "expiration",
    "length",
    "type",
    "kind",
    "mode",
    "method",
    "policy",
    "mount",
    "mounts",
    "store",
    "class",
    "provider",
    "annotations",
    "labels",
    "prefix",
    "header",
    "audience",
    "scope",
    "scopes",
    "issuer",
    // A chart that deals in secrets, and the settings of its pods.
    "operator",
    "controller",
    "driver",
    "injector",
    "resources",
    "selector",
    "affinity",
    "tolerations",
    "context",
];
const PUBLIC_ENDINGS: &[&str] =
    &["tag", "digest", "image", "repository", "registry", "replicas", "version"];

const MOST_REMEMBERED: usize = 2048;
const LONGEST_REMEMBERED: usize = 64;

/// Every key of every revision is classified, and the same few come again and again.
pub fn classify(name: &str) -> NameClass {
    thread_local!(static KNOWN: RefCell<HashMap<String, NameClass>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| match known.get(name) {
        Some(&class) => class,
        None if name.len() > LONGEST_REMEMBERED => classify_anew(name),
        None => {
            if known.len() == MOST_REMEMBERED {
                known.clear();
            }
            *known.entry(name.into()).or_insert(classify_anew(name))
        }
    })
}

fn classify_anew(name: &str) -> NameClass {
    let words = words(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let is_credential = |word: &str| {
        CREDENTIAL_WORDS.contains(&word) || CREDENTIAL_ENDINGS.iter().any(|end| word.ends_with(end))
    };
    let mentions_credential = words
        .iter()
        .any(|word| is_credential(word) || word.strip_suffix('s').is_some_and(is_credential))
        || words
            .windows(2)
            .any(|pair| KINDS_OF_KEY.contains(&pair[0]) && matches!(pair[1], "key" | "keys"));

    match words[..] {
        _ if words.contains(&"existing") => NameClass::Reference,
        [.., kind, "secret" | "secrets"] if KINDS_OF_REFERENCE.contains(&kind) => {
            NameClass::Reference
        }
        [.., "public", "key" | "keys"] | ["public", .., "key" | "keys"] => NameClass::Reference,
        [.., "webhook", "url"] | [.., "connection", "string"] | [.., "basic", "auth"] => {
            NameClass::Credential
        }
        [.., last] if REFERENCE_ENDINGS.contains(&last) => NameClass::Reference,
        [.., kind, "secret"] if KINDS_OF_SECRET_OBJECT.contains(&kind) => NameClass::Reference,
        // `passwordSecretKey` is the entry of a Secret that holds the password.
        [.., "password" | "user" | "username" | "file" | "url" | "id" | "key", "secret", "key"] => {
            NameClass::Doubtful
        }
        // `passwordSecret` names a Secret more often than it holds a password.
        [.., "password" | "credentials", "secret"] => NameClass::Doubtful,
        [.., kind, "key"] if KINDS_OF_KEY.contains(&kind) => NameClass::Credential,
        // `passwordKey` names an entry of a Secret, but `tokenKey` may well sign tokens.
        [.., "key" | "auth" | "dsn" | "cookie"] => NameClass::Doubtful,
        [.., last] if is_credential(last) => NameClass::Credential,
        [.., last] if PUBLIC_ENDINGS.contains(&last) => NameClass::Public,
        [.., "replica", "count"] => NameClass::Public,
        _ if mentions_credential => NameClass::HoldsCredentials,
        _ => NameClass::Ordinary,
    }
}

pub fn names_url(name: &str) -> bool {
    words(name).last().is_some_and(|word| word == "url" || word == "uri")
}

/// Whether any key of `path` speaks of a credential, if only to refer to one.
pub fn names_credential(path: &Path) -> bool {
    let words: Vec<_> = path.keys().flat_map(words).collect();
    words.iter().any(|word| {
        matches!(classify(word), NameClass::Credential | NameClass::HoldsCredentials)
            || word == "vault"
    })
}

/// The words of a name in camelCase, snake_case or kebab-case, in lower case and without digits.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    let mut chars = name.chars().peekable();
    while let Some(c) = chars.next() {
        if c.is_ascii_alphabetic() {
            let ends_acronym =
                previous.is_ascii_uppercase() && chars.peek().is_some_and(char::is_ascii_lowercase);
            let starts = !previous.is_ascii_alphabetic()
                || (c.is_ascii_uppercase() && (previous.is_ascii_lowercase() || ends_acronym));
            match words.last_mut() {
                Some(word) if !starts => word.push(c.to_ascii_lowercase()),
                _ => words.push(c.to_ascii_lowercase().into()),
            }
        }
        previous = c;
    }
    words
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(
        NameClass::Credential,
        "password PGPASSWORD db_pass API_TOKEN clientSecret AWS_SECRET_ACCESS_KEY apiKey APIKey tls.key"
    )]
    #[case(
        NameClass::Credential,
        "Authorization slackWebhookUrl .dockerconfigjson --admin-password password2"
    )]
    #[case(NameClass::Credential, "registryPullPassword IMAGE_PULL_TOKEN PUBLIC_DB_PASSWORD")]
    #[case(
        NameClass::Reference,
        "external-secrets vault-secrets-operator envFromSecret TOKEN_AUDIENCE tokenScopes"
    )]
    #[case(
        NameClass::HoldsCredentials,
        "secrets credentials passwordHash SECRET_KEY_BASE maxTokens secretEnv apiKeys"
    )]
    #[case(
        NameClass::Doubtful,
        "key auth passwordSecret passwordSecretKey adminPasswordKey topologyKey SENTRY_DSN"
    )]
    #[case(
        NameClass::Reference,
        "existingSecret secretName secretKeyRef imagePullSecrets tlsSecret tokenFile tokenTTL publicKey"
    )]
    #[case(NameClass::Public, "tag imageDigest replicaCount minReplicas")]
    #[case(NameClass::Ordinary, "bypass passthrough keycloak author monkey")]
    fn names_are_read_word_by_word(#[case] expected: NameClass, #[case] names: &str) {
        for name in names.split(' ') {
            assert_eq!(classify(name), expected, "{name}");
        }
    }
}
