//! Replacing sensitive values with masks.

use std::ops::Range;

use super::Key;
use super::appearance::{MASK_OPENING, is_distinctive, is_mask};
use super::names::Name;
use super::needles::Needles;
use super::secrets::{Reason, Secrets};
use super::spelling::spellings;
use super::taint::Genre;
use super::walk::{Exposure, Located, Location, may_hold_scalar, rewrite};
use crate::policy::ReleasePolicy;
use crate::release::Record;
use crate::text::stands_alone;
use crate::values::{Path, Value};

/// Masks the values of one release. A mask reads `<masked:1f0c77ab>`, and is the same for the same
/// value.
pub struct Masker<'a> {
    key: &'a Key,
    secrets: &'a Secrets,
    policy: &'a ReleasePolicy<'a>,
    /// What templates generated for Secrets, if this masks what was rendered.
    generated: Option<Needles>,
}

impl<'a> Masker<'a> {
    pub fn new(key: &'a Key, secrets: &'a Secrets, policy: &'a ReleasePolicy<'a>) -> Self {
        Self { key, secrets, policy, generated: None }
    }

    /// A stricter masker for what `records` rendered and what Helm said about them. No key names a
    /// value there, so short values are masked too, and so is what a template generated for a
    /// Secret.
    pub fn for_rendered(&self, records: &[&Record]) -> Self {
        let contents = records.iter().flat_map(|record| record.secret_contents());
        let distinctive = contents.map(str::trim).filter(|content| is_distinctive(content));
        Self { generated: Some(Needles::new(distinctive.flat_map(spellings))), ..*self }
    }

    /// Masks `value`, which stands at `path`.
    pub fn value(&self, path: &Path, value: &Value) -> Value {
        let mut mask = |located: Located| {
            let Located { location, text, exposure } = located;
            match (exposure, self.secrets.reason(text, location.label())) {
                (Exposure::Exempt, _) => None,
                _ if is_mask(text) => None,
                (Exposure::Sensitive(_), Some(Reason::Cleared))
                    if self.policy.is_sensitive(&location.path).is_none() =>
                {
                    self.within(text, Vec::new())
                }
                (Exposure::Open, None | Some(Reason::Cleared)) => {
                    self.within(text, located.sensitive_parts(Genre::Unknown))
                }
                _ => Some(self.whole(text)),
            }
        };
        let masked = may_hold_scalar(value)
            .then(|| rewrite(&Location::of(path), value, self.policy, &mut mask));
        masked.flatten().unwrap_or_else(|| value.clone())
    }

    /// Masks what is sensitive within one of Helm's descriptions.
    pub fn message(&self, text: &str) -> String {
        let located = Located { location: &Location::root(), text, exposure: Exposure::Open };
        self.within(text, located.sensitive_parts(Genre::Message))
            .unwrap_or_else(|| text.to_owned())
    }

    /// Masks only the values that were learned. For our own sentences, where `password: null` is
    /// advice.
    pub fn known(&self, text: &str) -> String {
        self.within(text, Vec::new()).unwrap_or_else(|| text.to_owned())
    }

    /// People search by labels, and a commit looks random, so only its name can give one away.
    pub fn label(&self, name: &str, value: &str) -> String {
        if Name::of(name).is_of_credential() { self.whole(value) } else { self.known(value) }
    }

    /// The mask that stands for all of `text`.
    pub fn whole(&self, text: &str) -> String {
        format!("{MASK_OPENING}{}>", self.key.fingerprint(text))
    }

    fn within(&self, text: &str, mut ranges: Vec<Range<usize>>) -> Option<String> {
        ranges.extend(self.secrets.distinctive().find(text));
        if let Some(generated) = &self.generated {
            let short = self.secrets.short().find(text);
            ranges.extend(short.filter(|range| stands_alone(text, range)));
            ranges.extend(generated.find(text));
        }
        if ranges.is_empty() {
            return None;
        }
        let (mut masked, mut shown_from) = (String::new(), 0);
        for range in merged(ranges) {
            masked += &text[shown_from..range.start];
            shown_from = range.end;
            masked += &self.whole(&text[range]);
        }
        Some(masked + &text[shown_from..])
    }
}

pub(super) fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// Whether any part of `value` is masked, which makes it unfit to give to Helm.
pub fn holds_mask(value: &Value) -> bool {
    value.to_string().contains(MASK_OPENING)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::policy::Policy;
    use crate::release::fixture::Fixture;

    /// The masked values of the first revision, once all revisions have been seen.
    fn masked(revisions: &[Fixture], policy: &str) -> String {
        let (key, policy) = (Key::ephemeral().unwrap(), Policy::parse(policy).unwrap());
        let policy = policy.for_release("", "prod", "app");
        let mut secrets = Secrets::default();
        for revision in revisions {
            secrets.learn(&revision.record(), &policy);
        }
        Masker::new(&key, &secrets, &policy)
            .value(&Path::root(), &revisions[0].record().supplied.into())
            .to_string()
    }

    fn supplying(values: Value) -> Fixture {
        Fixture::new(1).supplied(values)
    }

    #[rstest]
    #[case(json!({"db": {"password": "4711"}}))]
    #[case(json!({"db": {"password": 4711}}))]
    #[case(json!({"password": {"value": "4711"}}))]
    #[case(json!({"secrets": {"stripe": "x4711"}}))]
    #[case(json!({"env": [{"name": "API_TOKEN", "value": "4711"}]}))]
    #[case(json!({"secrets": {"chatUrl": "https://example.org/4711"}}))]
    #[case(json!({"file": "db:\n  password: pw-4711 # rotate yearly\n", "command": "connect -ppw-4711"}))]
    #[case(json!({"apiKeys": ["-first", "second-4711"]}))]
    #[case(json!({"args": ["-password", "4711"]}))]
    #[case(json!({"args": ["--password", "4711"]}))]
    #[case(json!({"password": "pw-4711", "command": "connect -ppw-4711"}))]
    #[case(json!({"secrets": {"stripeKey": "two words.4711"}}))]
    #[case(json!({"EXISTING_DB_PASSWORD": "x4711"}))]
    #[case(json!({"database": {"pasword": "x4711"}}))]
    #[case(json!({"command": ["mysql", "-px4711"]}))]
    #[case(json!({"command": ["curl", "-u", "admin:x4711"]}))]
    #[case(json!({"command": ["curl", "-uadmin:x4711"]}))]
    #[case(json!({"command": ["mysql"], "args": ["-px4711"]}))]
    #[case(json!({"database": {"pasword": "4711"}}))]
    #[case(json!({"secrets": {"stripeKey": "x4711.horse.io"}}))]
    fn a_credential_is_masked(#[case] values: Value) {
        let shown = masked(&[supplying(values)], "");
        let fingerprints = regex::Regex::new("<masked:[0-9a-f]{8}>").unwrap();
        assert!(
            fingerprints.is_match(&shown) && !fingerprints.replace_all(&shown, "").contains("4711"),
            "{shown}"
        );
    }

    #[test]
    fn what_people_need_to_read_stays_even_if_a_secret_holds_a_copy() {
        let values = json!({
            "image": {"tag": "1.4.0-rc1", "repository": "postgres"}, "replicaCount": 6, "debug": "true", "timeout": "30s",
            "existingSecret": "db", "secret": {"name": "db", "create": true}, "password": "",
            "env": [{"name": "API_TOKEN", "valueFrom": {"secretKeyRef": {"name": "api", "key": "token"}}}],
        });
        let manifest =
            "kind: Secret\nstringData: {a: 1.4.0-rc1, b: '6', c: 'true', d: 30s, e: postgres}";
        assert_eq!(
            masked(&[supplying(values.clone()).with("/manifest", manifest)], ""),
            values.to_string()
        );
    }

    #[rstest]
    #[case::to_json(json!("a&b-4711"), r#"{"x":"a\u0026b-4711"}"#)]
    #[case::to_yaml(json!("it's: 4711"), "x: 'it''s: 4711'")]
    #[case::urlquery(json!("a/b-4711"), "https://example.org/?x=a%2Fb-4711")]
    #[case::b64enc(json!("ab-4711"), r#"{"auth":"dXNlcjphYi00NzEx"}"#)]
    #[case::number_from_a_file(json!(47_110_001), "x: 4.7110001e+07")]
    #[case::tpl(json!("host {{ .Release.Name }}-database\nlogin 4711\n"), "host app-database\nlogin 4711\n")]
    fn a_value_is_masked_however_a_template_wrote_it_into_a_secret(
        #[case] value: Value,
        #[case] written: &str,
    ) {
        let manifest = json!({"kind": "Secret", "stringData": {"file": written}}).to_string();
        let shown = masked(&[supplying(json!({"motto": value})).with("/manifest", manifest)], "");
        assert!(shown.starts_with(r#"{"motto":"<masked:"#) && shown.len() < 40, "{shown}");
    }

    #[test]
    fn a_secret_that_cannot_be_parsed_still_gives_its_data_away() {
        let manifest = "kind: Secret\nmetadata: {name: \"it\\'s\"}\ndata: {a: Z3JhbnRlZA==}";
        assert!(
            masked(&[supplying(json!({"motto": "granted"})).with("/manifest", manifest)], "")
                .contains(MASK_OPENING)
        );
    }

    #[test]
    fn a_chart_that_deals_in_secrets_and_the_name_of_the_release_stay_readable() {
        let limits = json!({"resources": {"limits": {"memory": "1024Mi"}}});
        let values = json!({"external-secrets": {"log": "debug-2"}, "token-service": limits, "host": "payments.example.org"});
        let named = |values| supplying(values).with("/name", "payments.example");
        assert_eq!(
            masked(&[named(values.clone()), named(json!({"secret": "payments.example"}))], ""),
            values.to_string()
        );
    }

    #[test]
    fn a_value_that_a_later_revision_puts_into_a_secret_is_masked_in_an_earlier_one() {
        let earlier = supplying(json!({"license": "granted", "motto": "granted"}));
        let later = supplying(json!({"license": "granted"}))
            .with("/manifest", "kind: Secret\ndata: {a: Z3JhbnRlZA==}");
        assert!(!masked(std::slice::from_ref(&earlier), "").contains(MASK_OPENING));
        let shown = masked(&[earlier, later], "");
        assert!(
            shown.contains(r#""license":"<masked:"#) && shown.contains(r#""motto":"granted""#),
            "{shown}"
        );
    }

    #[test]
    fn a_reminder_to_set_a_password_is_masked_only_as_the_password() {
        let shown =
            masked(&[supplying(json!({"password": "override_me", "imageTag": "override_me"}))], "");
        assert!(
            shown.contains(r#""password":"<masked:"#)
                && shown.contains(r#""imageTag":"override_me""#),
            "{shown}"
        );
    }

    #[test]
    fn the_policy_adds_and_exempts_paths() {
        let values = supplying(json!({"customer": {"id": "acme"}, "csrfToken": "header"}));
        let shown =
            masked(&[values], "rules: [{sensitive: [customer], notSensitive: [csrfToken]}]");
        assert!(!shown.contains("acme") && shown.contains("header"), "{shown}");
    }
}
