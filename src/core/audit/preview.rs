//! Judging a revision that Helm has not written yet, for `check` and for the guard.

use super::environments::environments_in;
use super::values_lost::placeholders;
use super::{Auditor, Cause, Detail, Entry, Kind, Observed, Outcome, Revision, Verdict};
use crate::mask::{Blinder, Masker, Secrets, blinded};
use crate::release::Record;
use crate::seal;
use crate::text::enumerate;
use crate::timeline::Link;
use crate::values::{Path, Value};

/// An auditor that goes through earlier revisions only to judge one more. Nothing of it is kept.
pub struct Preview<'a> {
    auditor: Auditor<'a>,
    secrets: Secrets,
    /// The revision that the next one goes on from, and how many installations there have been.
    last: Option<Link>,
    installations: u32,
}

impl<'a> Preview<'a> {
    pub fn new(auditor: Auditor<'a>, secrets: Secrets) -> Self {
        Self { auditor, secrets, last: None, installations: 0 }
    }

    /// For an auditor that has come as far as `last`.
    pub fn after(self, last: Link, installations: u32) -> Self {
        Self { last: Some(last), installations, ..self }
    }

    /// Takes in the next of the earlier revisions. Its findings are not masked.
    pub fn follow(&mut self, earlier: Observed) -> Verdict {
        let entry = self.place(&earlier);
        self.learn(&earlier.record);
        self.auditor.judge(entry, earlier.record, Default::default())
    }

    fn place(&mut self, next: &Observed) -> Entry {
        let Record { first_deployed, revision, .. } = next.record;
        let link = Link::after(self.last, self.installations, first_deployed, revision);
        self.last = Some(link);
        self.installations = self.installations.max(link.installation);
        next.entry(link.installation, link.follows_gap)
    }

    /// What `candidate` would raise and resolve once deployed, worst first and masked under `key`.
    /// A loss comes with the way to avoid it.
    pub fn conclude(mut self, candidate: Observed, key: &seal::Key) -> Verdict {
        self.learn(&candidate.record);
        let baseline = self.auditor.baseline.clone();
        let entry = self.place(&candidate);
        let verdict = self.judge_candidate(entry, candidate.record);
        let now = verdict.revision.clone();
        let sides = baseline.iter().chain([&now]).map(|side| &side.record);
        let masker = Masker::new(key, &now.record.namespace, &self.secrets, self.auditor.policy);
        masked(verdict, &masker.about(sides))
    }

    /// Like [`Self::conclude`], for a caller who may not see the values on record, and so must not
    /// learn whether a guess equals one. A masked value is taken as unchanged, unless the caller
    /// lists it as `changed`. Also returns the paths of the values that were not compared.
    pub fn conclude_blind(
        mut self,
        mut candidate: Observed,
        changed: Option<&[Path]>,
        key: &seal::Key,
    ) -> (Verdict, Vec<Path>) {
        let (policy, recorded) = (self.auditor.policy, std::mem::take(&mut self.secrets));
        let Some(baseline) = self.auditor.baseline.clone() else {
            return (self.conclude(candidate, key), Vec::new());
        };
        let (earlier, none) =
            (Masker::new(key, "on record", &recorded, policy), Secrets::default());
        let mut blinder = Blinder {
            recorded: &earlier,
            stranger: &Masker::new(key, "candidate", &none, policy),
            could_equal,
            changed: changed.unwrap_or_default(),
            assumed: Vec::new(),
            salted: Vec::new(),
        };
        let blind = blinded(&candidate.record, &baseline.record, &mut blinder);
        let hidden = [blinder.assumed, blinder.salted.clone()].concat();
        let given = std::mem::replace(&mut candidate.record, blind);
        let mut own = Secrets::default();
        own.learn(&given, policy);
        let masker = Masker::new(key, "candidate", &own, policy).about([&given]);
        // A controller's changed defaults are compared as supplied values, which would let the
        // caller test guesses.
        let entry = Entry { controller: None, ..self.place(&candidate) };
        let verdict = self.judge_candidate(entry, candidate.record);
        let verdict = masked(verdict, &masker.after(&earlier, &hidden));
        (verdict, if changed.is_some() { blinder.salted } else { hidden })
    }

    fn judge_candidate(&mut self, entry: Entry, record: Record) -> Verdict {
        // A retry of a failed upgrade may be no news to the logbook, but it would lose the values
        // all the same.
        self.auditor.reports_every_attempt = true;
        let baseline = self.auditor.baseline.clone();
        let entry = Entry { was_deployed: true, ..entry };
        let mut verdict = self.auditor.judge(entry, record, Default::default());
        for finding in &mut verdict.findings {
            if let (Kind::ValuesLost, Some(baseline)) = (finding.kind, &baseline) {
                finding.detail.advice = remedy(&finding.detail, baseline, &verdict.revision);
            }
        }
        verdict.findings.sort_by_key(|it| std::cmp::Reverse((it.severity, it.detail.rank())));
        verdict
    }

    fn learn(&mut self, record: &Record) {
        let before = self.auditor.baseline.as_ref().map(|baseline| &baseline.record);
        self.secrets.learn_after(before, record, self.auditor.policy);
    }
}

/// False if the two values differ in a way that a finding may name anyway, such as their
/// environment.
fn could_equal(given: &Value, recorded: &Value) -> bool {
    given.is_number() == recorded.is_number()
        && environments_in(given) == environments_in(recorded)
        && placeholders(given) == placeholders(recorded)
}

fn masked(verdict: Verdict, masker: &Masker) -> Verdict {
    let findings = verdict.findings.into_iter().map(|finding| finding.masked(masker)).collect();
    Verdict { findings, ..verdict }
}

/// The change to the Helm command that keeps the values. No flag that reuses values wins over one
/// that is supplied.
fn remedy(detail: &Detail, baseline: &Revision, now: &Revision) -> String {
    let lost = || detail.counted();
    let all_are = |outcome| lost().all(|key| key.outcome == Some(outcome));
    let moves = enumerate(
        lost().filter_map(|key| Some(format!("{} to {}", key.path, key.moved_to.as_ref()?))),
        3,
    );
    let were_in_chart = lost().all(|key| !baseline.overrides.contains(&key.path));
    let files =
        format!("the -f files and --set flags that revision {} had", baseline.record.revision);
    if !moves.is_empty() && all_are(Outcome::Ignored) {
        format!("Adapt the values to the new chart: move {moves}.")
    } else if all_are(Outcome::Ignored) {
        format!(
            "Adapt the values to the new chart as its upgrade notes say, or stay on chart {}.",
            baseline.chart_version()
        )
    } else if all_are(Outcome::Blanked) {
        "Set the variable that fills these values, or leave out a key that is meant to go.".into()
    } else if detail.cause == Some(Cause::Placeholder) {
        "Run the step that fills in, decrypts or looks up these values.".into()
    } else if lost().all(|key| key.slipped_to.is_some()) {
        "Correct the indentation or the spelling in the values file.".into()
    } else if detail.cause == Some(Cause::OlderCheckout) {
        format!(
            "Deploy from the branch that revision {} came from, brought up to date.",
            baseline.record.revision
        )
    } else if were_in_chart && baseline.record.chart.has_values_files() {
        "Put these values, or the file that held them, back in the HelmRelease's valuesFiles."
            .into()
    } else if were_in_chart && now.entry.controller.is_some() {
        "Put these values back in the chart's values.yaml, or supply them.".into()
    } else if let Some(controller) = &now.entry.controller {
        format!("Put these values back in {}.", controller.kind.place_of_values())
    } else if baseline.entry.installation != now.entry.installation {
        format!("Pass {files}.")
    } else if all_are(Outcome::Shrunk) {
        "Supply each list whole: Helm replaces a list, and does not merge it.".into()
    } else if lost()
        .any(|key| now.supplied(&key.path).is_some() && key.outcome != Some(Outcome::Shrunk))
    {
        format!("Pass {files}, in the same order.")
    } else if lost().any(|key| baseline.supplied(&key.path).is_none()) {
        "Add --reuse-values, or supply these values again.".into()
    } else if now.record.supplied.is_empty() {
        format!("Leave out --reset-values, or pass {files}.")
    } else {
        format!("Add --reset-then-reuse-values (--reuse-values before Helm 3.14), or pass {files}.")
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::audit::{Finding, Memory};
    use crate::policy::ReleasePolicy;
    use crate::release::Labels;
    use crate::release::fixture::Fixture;

    fn revision(number: u32, supplied: Value) -> Fixture {
        Fixture::new(number)
            .defaults(json!({"replicas": 1, "tag": "1", "hosts": []}))
            .supplied(supplied)
    }

    fn prod() -> Value {
        json!({"replicas": 6, "tag": "2", "hosts": ["a", "b"]})
    }

    fn loss_after(history: &[Fixture], candidate: Fixture) -> Option<Finding> {
        let observed = |fixture: &Fixture| {
            let record = fixture.record();
            Observed::once(record.revision.to_string(), record, Labels::new())
        };
        let policy = ReleasePolicy::default();
        let mut preview =
            Preview::new(Auditor::resume(&policy, Memory::default(), None), Secrets::default());
        history.iter().for_each(|earlier| _ = preview.follow(observed(earlier)));
        let verdict = preview.conclude(observed(&candidate), &seal::Key::ephemeral().unwrap());
        verdict.findings.into_iter().find(|finding| finding.kind == Kind::ValuesLost)
    }

    #[rstest]
    #[case(json!({"tag": "3"}), "Add --reset-then-reuse-values")]
    #[case(json!({}), "Leave out --reset-values")]
    #[case(json!({"replicas": 6, "tag": "2", "hosts": ["a"]}), "Supply each list whole")]
    #[case(json!({"replicas": 1, "tag": "1"}), "in the same order")]
    fn a_loss_names_what_the_command_lacks(#[case] supplied: Value, #[case] expected: &str) {
        let advice =
            loss_after(&[revision(1, prod())], revision(2, supplied)).unwrap().detail.advice;
        assert!(advice.contains(expected), "{advice}");
    }

    #[test]
    fn only_reuse_values_keeps_a_value_that_is_no_longer_supplied() {
        let rest = json!({"tag": "2", "hosts": ["a", "b"]});
        let history = [revision(1, prod()), revision(2, rest.clone()).defaults(prod())];
        assert!(
            loss_after(&history, revision(3, rest))
                .unwrap()
                .detail
                .advice
                .starts_with("Add --reuse-values")
        );
    }

    /// What a caller who may not see masked values is told, without the masks.
    fn blind(policy: &str, history: &[Value], given: Value, changed: Option<&[Path]>) -> String {
        let observed = |(supplied, number): (&Value, u32)| {
            let fixture = revision(number, supplied.clone());
            let manifest = json!({"kind": format!("A{number}"), "data": supplied["profile"]});
            let record = fixture.with("/manifest", manifest.to_string()).record();
            Observed::once(number.to_string(), record, Labels::new())
        };
        let policy = crate::policy::Policy::parse(policy).unwrap();
        let policy = policy.for_release("test", "prod", "app");
        let mut preview =
            Preview::new(Auditor::resume(&policy, Memory::default(), None), Secrets::default());
        history.iter().zip(1..).for_each(|earlier| _ = preview.follow(observed(earlier)));
        let candidate = observed((&given, history.len() as u32 + 1));
        let (verdict, not_compared) =
            preview.conclude_blind(candidate, changed, &seal::Key::ephemeral().unwrap());
        let findings: Vec<_> =
            verdict.findings.iter().map(|it| (it.severity, &it.detail)).collect();
        let told = json!([findings, verdict.resolved, not_compared]).to_string();
        regex::regex!(r"<masked:\w+>").replace_all(&told, "*").into()
    }

    #[rstest]
    #[case::at_a_lost_value(
        &[json!({"password": "Winter2026", "tag": "2"}), json!({"tag": "2", "debug": true})],
        |guess: &str| json!({"password": guess, "tag": "2"}),
    )]
    #[case::at_an_earlier_revision(
        &[
            json!({"password": "Winter2026", "replicas": 3, "size": 1}),
            json!({"password": "Spring2027", "replicas": 3, "size": 1}),
            json!({"password": "Spring2027", "replicas": 4, "size": 1}),
            json!({"password": "Spring2027", "replicas": 4, "size": 2}),
        ],
        |guess: &str| json!({"password": guess, "replicas": 3, "size": 1}),
    )]
    #[case::at_an_entry_of_a_list(
        &[json!({"tokens": ["Autumn2026", "Winter2026"], "tag": "2"})],
        |guess: &str| json!({"tokens": ["Autumn2026", "", guess], "tag": "2"}),
    )]
    #[case::under_another_key(
        &[json!({"password": "Winter2026", "tag": "2"})],
        |guess: &str| json!({"phrase": guess, "tag": "2"}),
    )]
    fn a_right_guess_is_answered_as_a_wrong_one(
        #[case] history: &[Value],
        #[case] guessing: fn(&str) -> Value,
        #[values(None, Some("password"))] changed: Option<&str>,
    ) {
        let changed = changed.map(|path| vec![path.parse().unwrap()]);
        let [right, wrong] = ["Winter2026", "Summer2026"]
            .map(|guess| blind("rules: []", history, guessing(guess), changed.as_deref()));
        assert_eq!(right, wrong);
    }

    #[test]
    fn a_readable_value_is_known_when_it_comes_back() {
        let sound = json!({"profile": "live", "replicas": 6});
        let history = [sound.clone(), json!({"tag": "2"})];
        let told = blind("rules: [{pinned: [profile]}]", &history, sound, None);
        assert!(told.starts_with(r#"[[],[""#) && told.ends_with(",[]]"), "{told}");
    }

    #[test]
    fn a_masked_value_is_judged_as_changed_if_the_caller_says_so_and_else_is_named() {
        let history = [json!({"password": "Winter2026"})];
        let told = |changed| {
            blind(
                "rules: [{pinned: [password]}]",
                &history,
                json!({"password": "Summer2026"}),
                changed,
            )
        };
        assert_eq!(told(None), r#"[[],[],["password"]]"#);
        assert_eq!(told(Some(&[])), "[[],[],[]]");
        let changed = ["password".parse().unwrap()];
        assert!(told(Some(&changed)).starts_with(r#"[[["critical""#));
    }

    #[test]
    fn a_loss_is_reported_however_often_it_has_been_tried() {
        let failed =
            (2..9).map(|number| revision(number, json!({})).with("/info/status", "failed"));
        let history: Vec<_> = [revision(1, prod())].into_iter().chain(failed).collect();
        assert!(loss_after(&history, revision(9, json!({}))).unwrap().pages());
    }
}
