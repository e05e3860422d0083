//! What the name of a key, variable or flag says about its value.

use std::cell::RefCell;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::appearance::{
    is_setting_or_place, looks_random, may_hold_token, pattern, resembles_password,
};
use crate::values::Path;

/// Both are masked, but the auditor counts only a certain credential as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Suspected,
    Certain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub class: NameClass,
    pub hint: Hint,
}

/// What a name plainly says.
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

/// What a name only suggests, which is enough for masking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// `pasword`, `EXISTING_DB_PASSWORD`: a credential, whatever it looks like.
    NearMiss,
    /// `routingKey`: a credential, unless it is a setting or a place.
    Credential,
    /// `keys`, `stringData`, `secureJsonData`: the same, for all that is below it too.
    Credentials,
    /// `notifyUrl`: a credential if it is a URL with a path.
    Callback,
    /// `login`: a credential if it has a password after a user's name.
    Login,
    /// `users`: the same, or a map from users' names to their passwords.
    Users,
    /// `key`, `license`: a credential if it resembles one.
    Possible,
    /// `clientId`, `commit`: it may look random and be no credential.
    Identifier,
    None,
}

struct Words {
    /// With spaces between them.
    text: &'static str,
    split: OnceLock<Vec<&'static str>>,
}

impl Words {
    const fn new(text: &'static str) -> Self {
        Self { text, split: OnceLock::new() }
    }

    fn all(&self) -> &[&'static str] {
        self.split.get_or_init(|| self.text.split(' ').collect())
    }

    fn has(&self, word: &str) -> bool {
        self.all().contains(&word)
    }

    fn end(&self, word: &str) -> bool {
        self.all().iter().any(|known| word.ends_with(known))
    }
}

/// Also as the end of a longer word, as in `PGPASSWORD`.
static CREDENTIAL_ENDINGS: Words = Words::new(
    "password passwd passphrase passcode secret token credential apikey accesskey secretkey \
     privatekey authorization connectionstring dockerconfigjson",
);
static CREDENTIAL_WORDS: Words = Words::new("pass pwd pw creds salt psk requirepass bindpw keytab");
/// What makes `key` a credential when it comes just before it.
static KINDS_OF_KEY: Words = Words::new(
    "access account admin api app application auth client consumer cookie crypto deploy encrypt \
     encryption fernet gpg hmac integration jwt licence license master private root secret service \
     session shared signing ssh ssl storage tls write",
);
static KINDS_OF_SECRET_OBJECT: Words = Words::new("tls ssl cert certificate ca");
/// What makes the `secret` after it a reference to one, or ciphertext.
static KINDS_OF_REFERENCE: Words = Words::new("pull from external sealed");
/// The last line is for a chart that deals in secrets, and the settings of its pods.
static REFERENCE_ENDINGS: Words = Words::new(
    "name names namespace ref refs from path file filename dir url uri endpoint host enabled \
     create ttl lifetime timeout interval expiry expiration length type kind mode method policy \
     mount mounts store class provider annotations labels prefix header audience scope scopes issuer \
     operator controller driver injector resources selector affinity tolerations context",
);
static PUBLIC_ENDINGS: Words = Words::new("tag digest image repository registry replicas version");

static SUSPECT_ENDINGS: Words = Words::new("pass pw pwd key cookie auth authtok community");
static SUSPECT_WORDS: Words =
    Words::new("pin pepper bearer jwt identified encrypt unseal sas sig cred");
/// They only end as a suspect word does.
static INNOCENT_WORDS: Words = Words::new("bypass compass monkey hotkey valkey oauth");
/// What makes the `key` after it that of a map, or one that anybody may know.
static KINDS_OF_MAP_KEY: Words = Words::new(
    "password secret token username file url id key name map label topology tag group cache \
     partition sort primary foreign message time log value field public pub site host cert ca",
);
static CALLBACK_WORDS: Words =
    Words::new("notify notification notifications webhook slack heartbeat");
static LOGIN_WORDS: Words = Words::new("user login account userinfo");
static USERS_WORDS: Words = Words::new("users userlist logins accounts");
static POSSIBLE_WORDS: Words =
    Words::new("key dsn cookie license licence seed signature code hash");
static IDENTIFIER_WORDS: Words = Words::new(
    "id ids uid uuid guid arn sha commit revision ref branch checksum fingerprint thumbprint name \
     names bucket",
);

const MOST_REMEMBERED: usize = 2048;
const LONGEST_REMEMBERED: usize = 64;

impl Name {
    pub const ORDINARY: Self = Self { class: NameClass::Ordinary, hint: Hint::None };

    /// Every key of every revision is read, and the same few come again and again.
    pub fn of(name: &str) -> Self {
        thread_local!(static KNOWN: RefCell<HashMap<String, Name>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| match known.get(name) {
            Some(&known) => known,
            None if name.len() > LONGEST_REMEMBERED => Self::read(name),
            None => {
                if known.len() == MOST_REMEMBERED {
                    known.clear();
                }
                *known.entry(name.into()).or_insert(Self::read(name))
            }
        })
    }

    fn read(name: &str) -> Self {
        let words = words(name);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        Self { class: class_of(&words), hint: hint_of(&words) }
    }

    pub fn is_of_credential(self) -> bool {
        matches!(self.class, NameClass::Credential | NameClass::HoldsCredentials)
    }

    /// Whether even an ordinary word is masked under this name.
    pub fn taints_any_word(self) -> bool {
        self.is_of_credential()
            || matches!(self.hint, Hint::NearMiss | Hint::Credential | Hint::Credentials)
    }

    /// Whether [`Self::judge`] takes any value for one.
    pub fn may_name_credential(self) -> bool {
        self.is_of_credential()
            || self.class == NameClass::Doubtful
            || !matches!(self.hint, Hint::Identifier | Hint::None)
    }

    /// Whether `value` is a credential under this name.
    pub fn judge(self, value: &str) -> Option<Certainty> {
        let is_certain = match self.class {
            NameClass::Credential => true,
            // `MAX_TOKENS` is a count also in quotes, as the value of an environment variable is.
            NameClass::HoldsCredentials => !(value.len() < 8 && value.parse::<f64>().is_ok()),
            NameClass::Doubtful => looks_random(value),
            _ => false,
        };
        let is_suspected = || match self.hint {
            Hint::NearMiss => true,
            Hint::Credential | Hint::Credentials => !is_setting_or_place(value),
            Hint::Callback => may_hold_token(value),
            Hint::Login | Hint::Users => is_login(value),
            Hint::Possible => resembles_password(value),
            Hint::Identifier | Hint::None => false,
        };
        is_certain
            .then_some(Certainty::Certain)
            .or_else(|| is_suspected().then_some(Certainty::Suspected))
    }
}

/// `admin:x`, `neo4j/x` or `"app" "x"`, but not one of Kubernetes' users or `1000:1000`.
fn is_login(text: &str) -> bool {
    pattern!(r#"(?m)^(?:[\w.@-]+[:/%=]|:)[^\s/]|["'],? +["']"#).is_match(text)
        && !pattern!(r"^(?:system:|arn:|\d+:\d+$|\w+=.*,\s*\w+=)").is_match(text)
}

fn is_credential(word: &str) -> bool {
    CREDENTIAL_WORDS.has(word) || CREDENTIAL_ENDINGS.end(word)
}

fn class_of(words: &[&str]) -> NameClass {
    let is_key = |pair: &[&str]| KINDS_OF_KEY.has(pair[0]) && matches!(pair[1], "key" | "keys");
    let mentions_credential = words.windows(2).any(is_key)
        || words
            .iter()
            .any(|word| is_credential(word) || word.strip_suffix('s').is_some_and(is_credential));

    match *words {
        _ if words.contains(&"existing") => NameClass::Reference,
        [.., kind, "secret" | "secrets"] if KINDS_OF_REFERENCE.has(kind) => NameClass::Reference,
        [.., "public", "key" | "keys"] | ["public", .., "key" | "keys"] => NameClass::Reference,
        [.., "webhook", "url"] | [.., "connection", "string"] | [.., "basic", "auth"] => {
            NameClass::Credential
        }
        [.., last] if REFERENCE_ENDINGS.has(last) => NameClass::Reference,
        [.., kind, "secret"] if KINDS_OF_SECRET_OBJECT.has(kind) => NameClass::Reference,
        // `passwordSecretKey` is the entry of a Secret that holds the password.
        [.., "password" | "user" | "username" | "file" | "url" | "id" | "key", "secret", "key"] => {
            NameClass::Doubtful
        }
        // `passwordSecret` names a Secret more often than it holds a password.
        [.., "password" | "credentials", "secret"] => NameClass::Doubtful,
        [.., kind, "key"] if KINDS_OF_KEY.has(kind) => NameClass::Credential,
        [.., "key" | "auth" | "dsn" | "cookie"] => NameClass::Doubtful,
        [.., last] if is_credential(last) => NameClass::Credential,
        [.., last] if PUBLIC_ENDINGS.has(last) => NameClass::Public,
        [.., "replica", "count"] => NameClass::Public,
        _ if mentions_credential => NameClass::HoldsCredentials,
        _ => NameClass::Ordinary,
    }
}

fn hint_of(words: &[&str]) -> Hint {
    let Some(&last) = words.last() else { return Hint::None };
    let last_two = words[words.len().saturating_sub(2)..].concat();
    match *words {
        [.., "secret" | "secrets" | "credentials"] | ["public", .., "key" | "keys"] => Hint::None,
        [.., "public" | "pub" | "authorized", "key" | "keys"] => Hint::Identifier,
        [.., "add" | "create", "user"] => Hint::Credential,
        [.., "secret", "id"] | [.., "auth", "string" | "params" | "header"] => Hint::Credential,
        [.., kind, "key" | "keys"] if KINDS_OF_MAP_KEY.has(kind) => Hint::Possible,
        [.., "keys"] | [.., "string", "data"] => Hint::Credentials,
        ["key"] => Hint::Possible,
        _ if INNOCENT_WORDS.has(last) => Hint::None,
        _ if SUSPECT_WORDS.has(last) || SUSPECT_ENDINGS.end(last) => Hint::Credential,
        // A plural may count them.
        _ if last.strip_suffix('s').is_some_and(is_credential) => Hint::Credential,
        _ if is_nearly_credential(last) || is_nearly_credential(&last_two) => Hint::NearMiss,
        _ if words.contains(&"secure") => Hint::Credentials,
        [.., "service", "accounts"] => Hint::Login,
        _ if USERS_WORDS.has(last) || USERS_WORDS.has(&last_two) => Hint::Users,
        _ if LOGIN_WORDS.has(last) || LOGIN_WORDS.has(&last_two) => Hint::Login,
        _ if POSSIBLE_WORDS.has(last) => Hint::Possible,
        _ if IDENTIFIER_WORDS.has(last) => Hint::Identifier,
        _ if words.iter().any(|word| CALLBACK_WORDS.has(word)) => Hint::Callback,
        _ => Hint::None,
    }
}

/// Within one slip of the keyboard, or two in a long word.
fn is_nearly_credential(word: &str) -> bool {
    let letters = |word: &str| word.bytes().fold(0_u32, |set, letter| set | 1 << (letter % 32));
    let own = letters(word);
    CREDENTIAL_ENDINGS.all().iter().any(|known| {
        let slips = if known.len() >= 8 { 2 } else { 1 };
        // The distance is slow, and each slip brings in at most one new letter.
        word.len().abs_diff(known.len()) <= slips
            && (own & !letters(known)).count_ones() as usize <= slips
            && strsim::osa_distance(word, known) <= slips
    })
}

pub fn names_url(name: &str) -> bool {
    words(name).last().is_some_and(|word| word == "url" || word == "uri")
}

/// Whether any key of `path` speaks of a credential, if only to refer to one.
pub fn names_credential(path: &Path) -> bool {
    path.keys().flat_map(words).any(|word| Name::of(&word).is_of_credential() || word == "vault")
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
            assert_eq!(Name::of(name).class, expected, "{name}");
        }
    }
}
