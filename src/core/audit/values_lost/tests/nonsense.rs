//! Texts that nobody means, and those that only look so.

use super::*;

const HOST: &str = "db.example.org";
const URL: &str = "https://pay.example.org/v2";

fn upgrade(before: &str, after: &str) -> (History, Verdict) {
    let mut history = running(with(prod(), "config.target", json!(before)));
    let verdict = history.upgrade(with(prod(), "config.target", json!(after)));
    (history, verdict)
}

#[rstest]
#[case(HOST, "${DB_HOST}")]
#[case(HOST, "$DB_HOST")]
#[case(HOST, "{{ db_host }}")]
#[case(HOST, "${{ vars.DB_HOST }}")]
#[case(HOST, "__DB_HOST__")]
#[case(HOST, "<no value>")]
#[case("postgres", "${db_host}")]
#[case("/data/acme/files", "/data//files")]
#[case(HOST, "db..org")]
#[case(HOST, ".example.org")]
#[case(URL, "https://")]
#[case(URL, "https:///v2")]
#[case(URL, "https://undefined/v2")]
#[case("registry.example.org/pay", "/pay")]
#[case("sha-4f0a9c1", "sha-")]
#[case("postgres://app:hunter2@db/pay", "postgres://app:@db/pay")]
#[case("two words", "ENC[AES256_GCM,data:bm90,type:str]")]
#[case("hunter2", "ref+vault://secret/pay#/password")]
#[case("hunter2", "<path:secret/data/pay#password>")]
#[case("hunter2", "<masked:6d94c810>")]
fn nonsense_pages_until_a_real_value_is_supplied(#[case] before: &str, #[case] after: &str) {
    let (mut history, verdict) = upgrade(before, after);
    let finding = verdict.find(Kind::ValuesLost).unwrap();
    assert!(finding.pages());
    assert_eq!(finding.detail.keys[0].outcome, Some(Outcome::Garbled));

    history.upgrade(with(prod(), "config.target", json!("${OTHER}")));
    assert!(history.open_pages() > 0);
    history.upgrade(with(prod(), "config.target", json!("another.example.org")));
    assert_eq!(history.open_pages(), 0);
}

#[rstest]
#[case::a_script("exec server", "exec server --port ${PORT}")]
#[case::a_programs_own_template("Something is wrong", "{{ .CommonLabels.alertname }}")]
#[case::another_variable("${HOST}", "${DB_HOST}")]
#[case::a_shorter_host(HOST, "example.org")]
#[case::a_shorter_address(URL, "https://pay.example.org/")]
#[case::an_absolute_path("var/data", "/data")]
#[case::any_interface("0.0.0.0:8080", ":8080")]
#[case::not_only_loopback("localhost:8080", ":8080")]
#[case::a_choice("smtp", "null")]
#[case::a_format("json-v2", "{{.Message}}")]
#[case::of_nginx(URL, "https://${host}/v2")]
#[case::a_pattern("^a$", "^(a|b)$")]
fn an_edit_is_no_nonsense(#[case] before: &str, #[case] after: &str) {
    assert_eq!(severity(&upgrade(before, after).1), None);
}

#[rstest]
#[case::filled_in_by_tpl("{{ .Release.Name }}-db", "kind: A\nhost: app-db")]
#[case::defined_for_the_container("${HOST}", "kind: A\nhost: ${HOST}\nenv: [{name: HOST}]")]
#[case::left_to_kubernetes("$(HOST)", "kind: A\nenv: [{name: URL, value: $(HOST)}]")]
fn a_variable_is_meant_if_it_is(#[case] after: &str, #[case] manifest: &str) {
    let mut history = running(with(prod(), "config.target", json!(HOST)));
    let next = history.next(with(prod(), "config.target", json!(after)));
    assert_eq!(severity(&history.judge(next.with("/manifest", manifest))), None);
}

#[rstest]
#[case("kind: A\nenv:\n- name: DB_HOST\n  value: ${DB_HOST}")]
#[case("kind: A\ndata:\n  DB_HOST: ${DB_HOST}")]
fn a_variable_does_not_define_itself(#[case] manifest: &str) {
    let mut history = running(with(prod(), "config.target", json!(HOST)));
    let next = history.next(with(prod(), "config.target", json!("${DB_HOST}")));
    assert_eq!(
        severity(&history.judge(next.with("/manifest", manifest))),
        Some(Severity::Critical)
    );
}
