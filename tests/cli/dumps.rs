//! `scan --file` reads a dump however it was printed and saved.

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, dump, production, rows};

fn secrets() -> Vec<Value> {
    Release::with_accident("shop", "app").secrets()
}

fn list() -> Value {
    serde_json::from_str(&dump(&secrets())).unwrap()
}

fn yaml(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap()
}

#[rstest]
#[case::compact_json(dump(&secrets()))]
#[case::indented_json(format!("{:#}\n", list()))]
#[case::yaml(yaml(&list()))]
#[case::yaml_documents(secrets().iter().map(|secret| format!("---\n{}", yaml(secret))).collect())]
fn every_form_of_a_dump_gives_the_same_finding(#[case] text: String) {
    let expected = Logbook::new().scan(&secrets());
    assert_eq!(column(&expected, "kind"), json!(["values-lost"]));

    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for saved in [format!("\n\n{text}\n\n"), from_windows, text] {
        let logbook = Logbook::new();
        logbook.write("saved", &saved);
        for outcome in [
            logbook.run("scan --file saved -o json"),
            Logbook::new().run_with_input("scan --file - -o json", &saved),
        ] {
            let findings = outcome.exits(1).json();
            for field in ["id", "keys"] {
                assert_eq!(column(&findings, field), column(&expected, field), "{saved:?}");
            }
        }
    }
}

#[rstest]
#[case::json(secrets()[0].to_string())]
#[case::yaml(yaml(&secrets()[0]))]
fn one_secret_is_a_dump_too(#[case] text: String) {
    let logbook = Logbook::new();
    logbook.run_with_input("scan --file -", text).success();
    assert_eq!(logbook.json("values app"), production());
}

#[test]
fn objects_that_are_not_helms_are_passed_over() {
    let other = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "type": "Opaque",
        "metadata": {"name": "unrelated", "namespace": "shop"},
        "data": {"release": "bm9uZQ=="},
    });
    let logbook = Logbook::new();
    let outcome =
        logbook.run_with_input("scan --file -", dump(&[vec![other], secrets()].concat())).exits(1);

    assert!(!outcome.stderr.contains("unrelated"), "{}", outcome.stderr);
    assert_eq!(rows(&logbook.json("releases")).len(), 1);
}

#[rstest]
#[case::empty(String::new())]
#[case::cut_short(dump(&secrets())[..900].into())]
#[case::a_table("NAME                        TYPE\nsh.helm.release.v1.app.v1   helm.sh/release.v1\n".into())]
#[case::a_values_file(yaml(&production()))]
fn a_file_that_is_no_dump_is_an_error_and_not_a_clean_result(#[case] text: String) {
    let logbook = Logbook::new();
    logbook.write("wrong.txt", text);
    let message = logbook.run("scan --file wrong.txt").error();
    assert!(message.contains("wrong.txt"), "{message}");
}
