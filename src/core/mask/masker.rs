//! Replacing sensitive values with masks.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::appearance::{MASK_OPENING, around_masks, is_distinctive, masks_in, pattern};
use super::evidence::Basis;
use super::names::Name;
use super::needles::Needles;
use super::quotes::{quoted_parts, words};
use super::secrets::{Reason, Secrets};
use super::spelling::{Spellings, spellings};
use super::taint::TextKind;
use super::walk::{Exposure, Located, Location, may_hold_scalar, rewrite};
use crate::policy::{Masking, ReleasePolicy};
use crate::release::Record;
use crate::seal::Key;
use crate::text::stands_alone;
use crate::values::{Path, Value, as_text, scalars};

/// A longer text gets one mask, and not one for each line.
const MOST_LINES: usize = 5000;
/// A longer value is searched for line by line, since no message quotes all of it.
const LONGEST_QUOTED: usize = 8192;

/// Masks the values of one release. A mask reads `<masked:1f0c77ab>`, and is the same for the same
/// value in the same namespace.
pub struct Masker<'a> {
    key: &'a Key,
    namespace: &'a str,
    secrets: &'a Secrets,
    policy: &'a ReleasePolicy<'a>,
    /// The records that the texts to be masked are about, and may quote.
    records: Vec<&'a Record>,
    /// The values of `records` that nothing shows to be harmless.
    unshown: OnceLock<Unshown>,
    /// The contents of the Secrets of `records`.
    generated: OnceLock<Needles>,
    /// The plain text behind each mask that a stored row may have, and whether it is a number.
    originals: OnceLock<HashMap<String, (String, bool)>>,
    earlier: Option<&'a Masker<'a>>,
    hidden: &'a [Path],
}

struct Unshown {
    spellings: Spellings,
    /// The words of those values that no readable value or name has.
    words: HashSet<String>,
}

/// Where a text comes from, which decides what is masked in it. Each variant masks all that the
/// earlier ones do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Context {
    /// A readable value, or an image: credentials.
    Value,
    /// A sentence of ours: values without evidence too.
    Sentence,
    /// A resource: short credentials too, and what a template generated for a Secret.
    Resource,
    /// A Secret, or what Helm said: short values without evidence too.
    Private,
}

impl<'a> Masker<'a> {
    pub fn new(
        key: &'a Key,
        namespace: &'a str,
        secrets: &'a Secrets,
        policy: &'a ReleasePolicy<'a>,
    ) -> Self {
        Self {
            key,
            namespace,
            secrets,
            policy,
            records: Vec::new(),
            unshown: OnceLock::new(),
            generated: OnceLock::new(),
            originals: OnceLock::new(),
            earlier: None,
            hidden: &[],
        }
    }

    /// A masker for what is said about `records`, and for what they rendered.
    pub fn about(&self, records: impl IntoIterator<Item = &'a Record>) -> Self {
        let records = records.into_iter().collect();
        Self { records, ..Self::new(self.key, self.namespace, self.secrets, self.policy) }
    }

    /// Uses `earlier` for the values on record, and masks everything at the `hidden` paths.
    pub fn after(self, earlier: &'a Self, hidden: &'a [Path]) -> Self {
        Self { earlier: Some(earlier), hidden, ..self }
    }

    /// The masker for the earlier side of a comparison.
    pub fn earlier(&self) -> &Self {
        self.earlier.unwrap_or(self)
    }

    /// Masks `value`, which stands at `path`. It may have been masked before.
    pub fn value(&self, path: &Path, value: &Value) -> Value {
        let mut mask = |located: Located| match located.text.contains(MASK_OPENING) {
            true => self.masked_scalar(&located),
            false => self.scalar(&located),
        };
        let masked = may_hold_scalar(value)
            .then(|| rewrite(&Location::of(path), value, self.policy, &mut mask));
        masked.flatten().unwrap_or_else(|| value.clone())
    }

    fn scalar(&self, located: &Located) -> Option<String> {
        let Located { location, text, exposure, .. } = *located;
        let is_assumed = self.hidden.iter().any(|path| location.path.starts_with(path));
        match exposure {
            Exposure::Exempt if !is_assumed => None,
            _ if is_assumed || !self.has_evidence(located) => {
                Some(self.hide(text, located.is_number))
            }
            _ => self.recognised(located, Context::Value),
        }
    }

    /// Stored findings and rows come with masks, which other rules may have made.
    fn masked_scalar(&self, located: &Located) -> Option<String> {
        if let Some(&(ref text, is_number)) = self.originals().get(located.text) {
            let masked = self.scalar(&Located { text, is_number, ..*located });
            // A number would come back as a text.
            return masked.or_else(|| (!is_number).then(|| text.clone()));
        }
        let pieces = around_masks(located.text);
        if pieces.iter().all(|piece| piece.trim().is_empty()) {
            return None;
        }
        let trees = self.records.iter().flat_map(|it| [&it.supplied, &it.chart.values]);
        let mut originals = trees.filter_map(|tree| located.location.path.get(tree)?.as_str());
        let is_shown = originals.any(|text| {
            let shown = self.scalar(&Located { text, ..*located });
            shown.is_some_and(|shown| around_masks(&shown) == pieces)
        });
        if is_shown { None } else { self.scalar(located) }
    }

    fn has_evidence(&self, located: &Located) -> bool {
        match self.secrets.evidence.basis(located.text, located.location.label()) {
            Some(Basis::Default) => true,
            Some(Basis::Shown) if self.policy.masking() != Some(Masking::Strict) => true,
            _ => located.is_harmless(),
        }
    }

    fn recognised(&self, located: &Located, context: Context) -> Option<String> {
        let Located { location, text, exposure, .. } = *located;
        match (exposure, self.secrets.reason(text, location.label())) {
            (Exposure::Sensitive(_), Some(Reason::Cleared))
                if self.policy.is_sensitive(&location.path).is_none() =>
            {
                self.within(text, Vec::new(), context)
            }
            (Exposure::Open, None | Some(Reason::Cleared)) => {
                self.within(text, located.sensitive_parts(TextKind::Unknown), context)
            }
            _ => Some(self.hide(text, located.is_number)),
        }
    }

    /// Masks what is sensitive in a rendered resource. The policy's paths are those of values, so
    /// they exempt nothing here.
    pub fn resource(&self, body: &Value) -> Value {
        let context = if body["kind"] == "Secret" { Context::Private } else { Context::Resource };
        let mut mask = |located: Located| {
            let is_masked = around_masks(located.text).iter().all(|it| it.trim().is_empty());
            if is_masked { None } else { self.recognised(&located, context) }
        };
        rewrite(&Location::root(), body, &ReleasePolicy::default(), &mut mask)
            .unwrap_or_else(|| body.clone())
    }

    /// Masks what is sensitive within one of Helm's descriptions.
    pub fn message(&self, text: &str) -> String {
        if pattern!(r"^(?:(?:Install|Upgrade) complete|Preparing upgrade|Rollback to \d+)$")
            .is_match(text)
        {
            return text.into();
        }
        let (location, exposure) = (&Location::root(), Exposure::Open);
        let mut ranges = Located { location, text, is_number: false, exposure }
            .sensitive_parts(TextKind::Message);
        ranges.extend(quoted_parts(text, &self.unshown().words));
        self.within(text, ranges, Context::Private).unwrap_or_else(|| text.to_owned())
    }

    /// Masks copies of sensitive values, short ones too, in a name within a Secret.
    pub fn private(&self, text: &str) -> String {
        self.within(text, Vec::new(), Context::Private).unwrap_or_else(|| text.to_owned())
    }

    /// Masks only copies of sensitive values. For our own sentences, where `password: null` is
    /// advice.
    pub fn known(&self, text: &str) -> String {
        self.within(text, Vec::new(), Context::Sentence).unwrap_or_else(|| text.to_owned())
    }

    /// Labels stay readable unless their name is that of a credential, since people search by them
    /// and a commit hash only looks random.
    pub fn label(&self, name: &str, value: &str) -> String {
        if Name::of(name).is_of_credential() { self.whole(value) } else { self.known(value) }
    }

    /// The mask that stands for all of `text`.
    pub fn whole(&self, text: &str) -> String {
        format!("{MASK_OPENING}{}>", self.key.fingerprint(self.namespace, text))
    }

    /// Quoting a number changes how it is rendered, so it changes its mask too.
    fn hide(&self, text: &str, is_number: bool) -> String {
        if is_number { self.whole(&format!("\0number {text}")) } else { self.by_line(text) }
    }

    /// A mask for each line, so that a diff shows which have changed. A key in PEM changes whole.
    pub fn by_line(&self, text: &str) -> String {
        let breaks = text.trim_end().matches('\n').take(MOST_LINES).count();
        if breaks == 0 || breaks == MOST_LINES || text.starts_with("-----BEGIN") {
            return self.whole(text);
        }
        let mask = |line: &str| if line.is_empty() { String::new() } else { self.whole(line) };
        text.split('\n').map(mask).collect::<Vec<_>>().join("\n")
    }

    fn within(
        &self,
        text: &str,
        mut ranges: Vec<Range<usize>>,
        context: Context,
    ) -> Option<String> {
        let words = |short: &Needles| -> Vec<_> {
            short.find(text).filter(|range| stands_alone(text, range)).collect()
        };
        let credentials = &self.secrets.spellings;
        ranges.extend(credentials.distinctive.find(text));
        if context >= Context::Sentence {
            ranges.extend(self.unshown().spellings.distinctive.find(text));
        }
        if context >= Context::Resource {
            ranges.extend(words(&credentials.short));
            ranges.extend(self.generated().find(text));
        }
        if context >= Context::Private {
            ranges.extend(words(&self.unshown().spellings.short));
        }
        if ranges.is_empty() {
            return None;
        }
        // A mask that is there stays whole, though a short value may stand in it.
        ranges.extend(masks_in(text));
        let masks: BTreeSet<_> = masks_in(text).map(|mask| (mask.start, mask.end)).collect();
        let (mut masked, mut shown_from) = (String::new(), 0);
        for range in merged(ranges).into_iter().filter(|it| !masks.contains(&(it.start, it.end))) {
            masked += &text[shown_from..range.start];
            shown_from = range.end;
            masked += &self.whole(&text[range]);
        }
        Some(masked + &text[shown_from..])
    }

    fn unshown(&self) -> &Unshown {
        self.unshown.get_or_init(|| {
            let (mut unshown, mut readable) = (BTreeSet::new(), BTreeSet::new());
            for (key, value) in self.records.iter().flat_map(|it| it.users_values()).flatten() {
                rewrite(&Location::root().key(key, None), value, self.policy, &mut |located| {
                    let Located { text, exposure, .. } = located;
                    if exposure == Exposure::Exempt || self.has_evidence(&located) {
                        readable.insert(text.to_owned());
                    } else if text.len() <= LONGEST_QUOTED {
                        unshown.insert(text.to_owned());
                    } else {
                        let lines = text.lines().map(str::trim).take(MOST_LINES);
                        let starts = lines.map(|it| &it[..it.floor_char_boundary(LONGEST_QUOTED)]);
                        unshown.extend(starts.map(str::to_owned));
                    }
                    None
                });
            }
            let mut spellings = Spellings::default();
            unshown.difference(&readable).for_each(|text| _ = spellings.add(text));
            let names = self.records.iter().flat_map(|record| record.own_names());
            let open: HashSet<_> =
                readable.iter().map(String::as_str).chain(names).flat_map(words).collect();
            let hidden =
                unshown.iter().flat_map(|text| words(text)).filter(|word| !open.contains(word));
            Unshown { spellings, words: hidden.map(str::to_owned).collect() }
        })
    }

    fn generated(&self) -> &Needles {
        self.generated.get_or_init(|| {
            let contents = self.records.iter().flat_map(|record| record.secret_contents());
            let distinctive = contents.map(str::trim).filter(|content| is_distinctive(content));
            Needles::new(distinctive.flat_map(spellings))
        })
    }

    fn originals(&self) -> &HashMap<String, (String, bool)> {
        self.originals.get_or_init(|| {
            let trees = self.records.iter().flat_map(|it| [&it.supplied, &it.chart.values]);
            let mut originals = HashMap::default();
            for scalar in trees.flat_map(|tree| tree.values()).flat_map(scalars) {
                let text = as_text(scalar);
                let former = format!("{MASK_OPENING}{}>", self.key.former_fingerprint(&text));
                let masks = [former, self.hide(&text, scalar.is_number())];
                originals.extend(masks.map(|mask| (mask, (text.clone(), scalar.is_number()))));
            }
            originals
        })
    }

    pub fn reasons(&self) -> Reasons {
        let masks = self.secrets.hidden().flat_map(|(text, reason)| {
            [false, true].map(|is_number| (self.hide(text, is_number), reason))
        });
        Reasons(masks.collect())
    }
}

/// Why the values of a release are masked, by their masks.
pub struct Reasons(HashMap<String, Reason>);

impl Reasons {
    /// A sentence for each reason that `value` has a mask for.
    pub fn of(&self, value: &Value) -> BTreeSet<&'static str> {
        let masked =
            scalars(value).filter_map(Value::as_str).filter(|it| it.contains(MASK_OPENING));
        let sentence = |text: &str| match self.0.get(text) {
            Some(Reason::Policy) => "The policy file names it as sensitive.",
            Some(Reason::Strict) => "Strict masking hides it.",
            Some(_) => "Its name, its form or its use is that of a credential.",
            None if around_masks(text).iter().any(|piece| !piece.trim().is_empty()) => {
                "A part of it looks like a credential."
            }
            None => "Neither the chart nor a resource other than a Secret shows it.",
        };
        masked.map(sentence).collect()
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
        Masker::new(&key, "prod", &secrets, &policy)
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
    #[case(json!({"basicAuthUsers": {"alice": "x4711"}}))]
    #[case(json!({"secureJsonData": {"httpHeaderValue1": "x4711"}}))]
    #[case(json!({"snippet": "if ($http_x_api_key != \"x4711\") { return 403; }"}))]
    #[case(json!({"url": "https://db.example.org/write?u=app&p=x4711&db=a"}))]
    #[case(json!({"url": "https://db.example.org/write?p=x4711&db=a&u=app"}))]
    #[case(json!({"job": "sync system/x4711@db:1521/XE"}))]
    #[case(json!({"user_key": "x4711"}))]
    fn a_credential_is_masked(#[case] values: Value) {
        let shown = masked(&[supplying(values)], "");
        let fingerprints = regex::Regex::new("<masked:[0-9a-f]{8}>").unwrap();
        assert!(
            fingerprints.is_match(&shown) && !fingerprints.replace_all(&shown, "").contains("4711"),
            "{shown}"
        );
    }

    #[rstest]
    #[case::field("verbose", "kind: A\nlevel: verbose", true)]
    #[case::exponent("1500000", "kind: A\nsize: \"1.5e+06\"", true)]
    #[case::flag("warn", "kind: A\nargs: [--level=warn]", true)]
    #[case::setting("warn", "kind: A\nfile: |\n  level = warn\n  port = 1", true)]
    #[case::long_part("orders-europe", "kind: A\nurl: amqp://mq/orders-europe/in", true)]
    #[case::folded("one two three", "kind: A\nnote: one two\n  three", true)]
    #[case::json("a&b \"c\"", r#"{"kind": "A", "file": "{\"x\":\"a\\u0026b \\\"c\\\"\"}"}"#, true)]
    #[case::indented("a: 1\nb: two\n", "kind: A\nspec:\n  a: 1\n  b: two", true)]
    #[case::tpl("{{ .Release.Name }}-db", "kind: A\nhost: app-db", true)]
    #[case::literal_in_action("{{ \"tiger\" | sha1sum }}", "kind: A\nx: 46e3d7", false)]
    #[case::part_of_word("tiger", "kind: A\nname: tigers", false)]
    #[case::part_of_name("tiger", "kind: A\nname: paper-tiger", false)]
    #[case::prose("tiger", "kind: A\nnote: the tiger sleeps", false)]
    #[case::key("tiger", "kind: A\ntiger: 1", false)]
    #[case::comment("tiger", "kind: A\n# was: tiger\nx: 1 # or: tiger", false)]
    #[case::one_line_missing("a: 1\nb: two\n", "kind: A\nspec:\n  a: 1", false)]
    #[case::secret("orders-europe", "kind: Secret\nstringData: {a: orders-europe}", false)]
    #[case::list(
        "orders-europe",
        "kind: List\nitems: [{kind: Secret, stringData: {a: orders-europe}}]",
        false
    )]
    #[case::nested(
        "orders-europe",
        "kind: A\nspec: {kind: Secret, stringData: {a: orders-europe}}",
        false
    )]
    #[case::weak_password(
        "tiger",
        "kind: A\nx: tiger\n---\nkind: Secret\nstringData: {a: tiger}",
        false
    )]
    #[case::unreadable("tiger", "kind: A\nx: tiger\ny: [", false)]
    fn a_text_is_readable_only_where_a_resource_shows_it(
        #[case] text: &str,
        #[case] manifest: &str,
        #[case] is_readable: bool,
    ) {
        let shown = masked(&[supplying(json!({"motto": text})).with("/manifest", manifest)], "");
        assert_eq!(!shown.contains(MASK_OPENING), is_readable, "{shown}");
    }

    #[test]
    fn a_default_is_evidence_unless_a_reuse_may_have_stored_it() {
        let values = json!({"motto": "granted"});
        let revision = |number| Fixture::new(number).supplied(values.clone()).with("/manifest", "");
        let restating = |number| revision(number).defaults(values.clone());
        assert_eq!(masked(&[restating(1)], ""), values.to_string());
        assert!(masked(&[restating(7), restating(8)], "").contains(MASK_OPENING));
        assert!(masked(&[revision(1), restating(2)], "").contains(MASK_OPENING));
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
