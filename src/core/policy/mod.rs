//! The policy file: what a team has decided about some of its releases and paths.

mod access;
mod kind;
mod patterns;

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::access::Grant;
pub use self::access::Verb;
pub use self::kind::Kind;
use self::patterns::{cluster, leaf_patterns, name, path_patterns};
use crate::bom;
use crate::values::{Glob, Path, null_as_empty};
use crate::words::words;

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    #[serde(default, deserialize_with = "null_as_empty")]
    rules: Vec<Rule>,
    /// It changes no finding and no mask, so it is left out of the policy's digest.
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing)]
    access: Vec<Grant>,
}

/// Applies to the releases that match all of `cluster`, `namespace` and `release` that it gives.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Rule {
    #[serde(default, deserialize_with = "cluster")]
    cluster: Option<Glob>,
    #[serde(default, deserialize_with = "name")]
    namespace: Option<Glob>,
    #[serde(default, deserialize_with = "name")]
    release: Option<Glob>,
    reason: Option<String>,
    #[serde(default, deserialize_with = "leaf_patterns")]
    ignore: Vec<Glob>,
    #[serde(default, deserialize_with = "leaf_patterns")]
    always_page: Vec<Glob>,
    #[serde(default, deserialize_with = "leaf_patterns")]
    pinned: Vec<Glob>,
    sensitivity: Option<Sensitivity>,
    #[serde(default, deserialize_with = "null_as_empty")]
    disable: Vec<Kind>,
    #[serde(default, deserialize_with = "path_patterns")]
    sensitive: Vec<Glob>,
    #[serde(default, deserialize_with = "path_patterns")]
    not_sensitive: Vec<Glob>,
    masking: Option<Masking>,
    /// It is left out of the policy's digest, so that changing it does not mask the history again.
    #[serde(skip_serializing)]
    guard: Option<GuardMode>,
}

words! {
    /// How few points are enough to page.
    #[derive(Default)]
    pub enum Sensitivity {
        Low = "low",
        #[default]
        Normal = "normal",
        High = "high",
    }
}

words! {
    /// Which supplied texts are masked.
    pub enum Masking {
        /// Those that are recognised as sensitive
        Standard = "standard",
        /// All that are not plainly harmless
        Strict = "strict",
    }
}

words! {
    /// What the guard does about an upgrade that would page, mildest first.
    pub enum GuardMode {
        /// Only record who deployed
        Record = "record",
        /// Also have Helm print a loss that would page
        Warn = "warn",
        /// Refuse such an upgrade
        Deny = "deny",
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error("cannot read the policy file {0}")]
    Read(PathBuf, #[source] io::Error),
    #[error("the policy file {0} is not valid: {1}")]
    Invalid(PathBuf, String),
}

impl Policy {
    pub fn read(file: &std::path::Path) -> Result<Self, PolicyError> {
        let text =
            bom::read_to_string(file).map_err(|error| PolicyError::Read(file.into(), error))?;
        Self::parse(&text).map_err(|error| PolicyError::Invalid(file.into(), error.to_string()))
    }

    pub fn parse(text: &str) -> Result<Self, serde_saphyr::Error> {
        let options = serde_saphyr::options! { with_snippet: false };
        let documents: Vec<Self> =
            serde_saphyr::from_str_multiple_with_options::<Self, _>(text, options)?;
        let mut policy = Self::default();
        for document in documents {
            policy.rules.extend(document.rules);
            policy.access.extend(document.access);
        }
        Ok(policy)
    }

    /// `namespace` is where the release runs. This leaves out the rules that only set the guard's
    /// mode, which changes no finding.
    pub fn for_release(&self, cluster: &str, namespace: &str, release: &str) -> ReleasePolicy<'_> {
        ReleasePolicy(
            self.matching(cluster, namespace, release)
                .into_iter()
                .filter(|rule| rule.bears_on_findings())
                .collect(),
        )
    }

    pub fn sets_guard_mode(&self) -> bool {
        self.rules.iter().any(|rule| rule.guard.is_some())
    }

    /// The mode of the most specific rule that gives one. Of two that only overlap, the milder
    /// wins, since that blocks nobody.
    pub fn guard_mode(&self, cluster: &str, namespace: &str, release: &str) -> Option<GuardMode> {
        let mut rules = self.matching(cluster, namespace, release);
        rules.retain(|rule| rule.guard.is_some());
        let has_exception =
            |rule: &Rule| rules.iter().any(|other| rule.includes(other) && !other.includes(rule));
        rules.iter().filter(|rule| !has_exception(rule)).filter_map(|rule| rule.guard).min()
    }

    fn matching(&self, cluster: &str, namespace: &str, release: &str) -> Vec<&Rule> {
        let allows =
            |glob: &Option<Glob>, name| glob.as_ref().is_none_or(|glob| glob.matches(name));
        let applies = |rule: &&Rule| {
            allows(&rule.cluster, cluster)
                && allows(&rule.namespace, namespace)
                && allows(&rule.release, release)
        };
        self.rules.iter().filter(applies).collect()
    }
}

impl Rule {
    /// Whether it applies to every release that `other` applies to.
    fn includes(&self, other: &Self) -> bool {
        let globs = |rule: &Self| {
            [&rule.cluster, &rule.namespace, &rule.release]
                .map(|glob| glob.clone().unwrap_or_else(|| Glob::from("*".to_owned())))
        };
        globs(self).iter().zip(&globs(other)).all(|(own, other)| own.includes(other))
    }

    fn bears_on_findings(&self) -> bool {
        let Self {
            ignore,
            always_page,
            pinned,
            sensitivity,
            disable,
            sensitive,
            not_sensitive,
            ..
        } = self;
        let names_paths = [ignore, always_page, pinned, sensitive, not_sensitive]
            .iter()
            .any(|globs| !globs.is_empty());
        names_paths || sensitivity.is_some() || self.masking.is_some() || !disable.is_empty()
    }
}

/// The rules that apply to one release. Their order does not matter: the more careful of two always
/// wins.
#[derive(Clone, Default, Serialize)]
pub struct ReleasePolicy<'a>(Vec<&'a Rule>);

impl ReleasePolicy<'_> {
    /// The reason for ignoring `path`, if it is ignored.
    pub fn ignores(&self, path: &Path) -> Option<&str> {
        let rule = self.naming(path, |rule| &rule.ignore).filter(|_| !self.always_pages(path))?;
        Some(rule.reason.as_deref().unwrap_or("ignored by the policy file"))
    }

    pub fn always_pages(&self, path: &Path) -> bool {
        self.naming(path, |rule| &rule.always_page).is_some() || self.pins(path)
    }

    pub fn pins(&self, path: &Path) -> bool {
        self.naming(path, |rule| &rule.pinned).is_some()
    }

    pub fn pins_any(&self) -> bool {
        self.0.iter().any(|rule| !rule.pinned.is_empty())
    }

    pub fn sensitivity(&self) -> Sensitivity {
        self.0.iter().filter_map(|rule| rule.sensitivity).max().unwrap_or_default()
    }

    pub fn disables(&self, kind: Kind) -> bool {
        self.0.iter().any(|rule| rule.disable.contains(&kind))
    }

    /// `None` if no rule says, which unmasks nothing that strict masking once hid.
    pub fn masking(&self) -> Option<Masking> {
        self.0.iter().filter_map(|rule| rule.masking).max()
    }

    /// `None` leaves it to recognition.
    pub fn is_sensitive(&self, path: &Path) -> Option<bool> {
        let named = self.naming(path, |rule| &rule.sensitive).map(|_| true);
        named.or_else(|| self.naming(path, |rule| &rule.not_sensitive).map(|_| false))
    }

    fn naming(&self, path: &Path, list: impl Fn(&Rule) -> &Vec<Glob>) -> Option<&Rule> {
        self.0.iter().copied().find(|rule| list(rule).iter().any(|glob| glob.covers(path)))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("rules:\n  - namespace: prod\n    ignor: [a]\n", "ignor")]
    #[case("rules:\n  - namespace: prod\n    disable: [unread-keys]\n", "unread-keys")]
    #[case("rules:\n  - namespace: prod\n    sensitivity: paranoid\n", "paranoid")]
    #[case(
        "rules:\n  - namespace: prod\n    pinned: [.merchant.id]\n",
        "`.merchant.id` can match nothing"
    )]
    #[case("rules:\n  - namespace: prod\n    sensitive: [a..b]\n", "`a..b` can match nothing")]
    #[case(
        "rules:\n  - namespace: prod\n    ignore: ['env[0].value']\n",
        "a list counts as one value"
    )]
    #[case("rules:\n  - namespace: prod\n    ignore: ['a, b']\n", "can match nothing")]
    #[case("rules:\n  - namespace: prod\n    alwaysPage: [tag=1]\n", "can match nothing")]
    #[case("rules:\n  - namespace: prod\n    release: 'pay|shop'\n", "can match nothing")]
    #[case("rules:\n  - namespace: prod\n    cluster: ''\n", "can match nothing")]
    fn a_typo_is_an_error_with_its_line(#[case] text: &str, #[case] typo: &str) {
        let error = Policy::parse(text).err().unwrap().to_string();
        assert!(error.contains(typo) && error.contains("line 3"), "{error}");
    }

    #[rstest]
    fn a_file_without_rules_is_an_empty_policy(
        #[values("", "# none yet\n", "rules:\n", "\u{feff}rules: []\r\n")] text: &str,
    ) {
        assert!(Policy::parse(text).unwrap().for_release("c", "prod", "app").0.is_empty());
    }

    #[rstest]
    fn a_file_means_the_same_however_it_was_saved(
        #[values(
            "---\nrules: [{release: app, ignore: [a]}]\n---\n",
            "rules: []\n---\nrules: [{release: APP, ignore: [a]}]",
            "rules:\r\n- ignore: [a]\r\n  sensitive:\r\n  # - b\r\n"
        )]
        text: &str,
    ) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let utf16: Vec<_> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [text.as_bytes(), &utf16] {
            std::fs::write(&file, saved).unwrap();
            let policy = Policy::read(file.path()).unwrap();
            assert!(
                policy.for_release("c", "prod", "app").ignores(&"a".parse().unwrap()).is_some()
            );
        }
    }

    #[test]
    fn fixed_words_are_read_in_any_letter_case() {
        let policy =
            Policy::parse("rules: [{sensitivity: HIGH, guard: Deny, disable: [Unread-Key]}]")
                .unwrap();
        let rule = policy.for_release("c", "prod", "app").0[0];
        assert_eq!(
            (rule.sensitivity, rule.guard),
            (Some(Sensitivity::High), Some(GuardMode::Deny))
        );
        assert_eq!(rule.disable, [Kind::UnreadKey]);
    }

    #[rstest::rstest]
    #[case("namespace: '*'", "namespace: '*-prod'")]
    #[case("reason: any", "namespace: '*-prod'")]
    #[case("namespace: '*-prod'", "namespace: pay-prod")]
    #[case("namespace: 'pay*'", "namespace: 'pay-*d'")]
    #[case("namespace: 'pay-pro*'", "namespace: 'pay-pro?'")]
    #[case("namespace: '*-prod'", "namespace: '*-prod', release: app")]
    #[case("cluster: c, release: '*'", "cluster: c, namespace: '*-prod'")]
    fn the_more_specific_guard_mode_wins_in_any_order(#[case] wide: &str, #[case] narrow: &str) {
        for (of_wide, of_narrow) in
            [(GuardMode::Warn, GuardMode::Deny), (GuardMode::Deny, GuardMode::Record)]
        {
            let wide = format!("{{{wide}, guard: {of_wide}}}");
            let narrow = format!("{{{narrow}, guard: {of_narrow}}}");
            for rules in
                [format!("rules: [{wide}, {narrow}]"), format!("rules: [{narrow}, {wide}]")]
            {
                let mode = Policy::parse(&rules).unwrap().guard_mode("c", "pay-prod", "app");
                assert_eq!(mode, Some(of_narrow), "{rules}");
            }
        }
    }

    #[test]
    fn of_guard_rules_that_only_overlap_the_milder_wins() {
        let rules = "rules: [{guard: record}, {namespace: '*-prod', guard: deny},
                             {release: sandbox, guard: warn}, {namespace: pay-prod, ignore: [a]}]";
        let policy = Policy::parse(rules).unwrap();
        let modes = ["sandbox", "app"].map(|release| policy.guard_mode("c", "pay-prod", release));
        assert_eq!(modes, [Some(GuardMode::Warn), Some(GuardMode::Deny)]);
    }

    #[test]
    fn no_guard_mode_alters_the_rules_for_findings() {
        let guarded = "rules: [{ignore: [a], guard: deny}, {namespace: 'dev-*', guard: record}]";
        let [guarded, plain] =
            [guarded, "rules: [{ignore: [a]}]"].map(|text| Policy::parse(text).unwrap());
        let modes = ["prod", "dev-1"].map(|namespace| guarded.guard_mode("c", namespace, "app"));
        assert_eq!(modes, [Some(GuardMode::Deny), Some(GuardMode::Record)]);
        assert_eq!(plain.guard_mode("c", "prod", "app"), None);

        let rules = |policy: &Policy| {
            serde_json::to_string(&policy.for_release("c", "dev-1", "app")).unwrap()
        };
        assert_eq!(rules(&guarded), rules(&plain));
    }

    #[test]
    fn a_rule_applies_where_all_its_globs_match_and_paging_beats_ignoring() {
        let policy = Policy::parse(
            "rules: [{ignore: ['*']}, {namespace: 'pay-*', release: api, alwaysPage: [resources]}]",
        )
        .unwrap();
        let path = "resources.limits.cpu".parse().unwrap();
        assert_eq!(policy.for_release("c", "pay-prod", "api").ignores(&path), None);
        assert!(policy.for_release("c", "pay-prod", "worker").ignores(&path).is_some());
    }
}
