//! The same few keys, with more or less harm done.

use super::*;

#[rstest]
#[case("kind: PersistentVolumeClaim", Harm::Data, Severity::Critical)]
#[case("kind: NetworkPolicy", Harm::Access, Severity::Warning)]
#[case("kind: Service", Harm::Service, Severity::Info)]
#[case("kind: ConfigMap", Harm::Configuration, Severity::Info)]
fn harm_lowers_the_evidence_that_is_needed(
    #[case] resource: &str,
    #[case] harm: Harm,
    #[case] expected: Severity,
) {
    let mut history = History::new(defaults());
    let values = with(prod(), "extra", json!({"enabled": true, "size": 3}));
    history.judge(history.next(values).with("/manifest", resource));
    let verdict = history.judge(history.next(prod()).with("/manifest", "kind: A"));
    let [finding] = &verdict.findings[..] else { panic!("{} findings", verdict.findings.len()) };
    assert_eq!((finding.detail.harm, finding.severity), (Some(harm), expected));
}

#[test]
fn deleting_data_as_part_of_an_edit_is_a_warning() {
    let mut history = History::new(defaults());
    let values = with(prod(), "extra.size", json!(3));
    history.judge(history.next(values).with("/manifest", "kind: PersistentVolumeClaim"));
    let next = history.next(with(prod(), "config.bucket", json!("receipts")));
    assert_eq!(
        severity(&history.judge(next.with("/manifest", "kind: A"))),
        Some(Severity::Warning)
    );
}
