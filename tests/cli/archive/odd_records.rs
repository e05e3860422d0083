//! Records that can be read, but that no ordinary chart would bring.

use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, dump, hotfix, production, rows, run};

const HOSTILE: &str = "a\u{1b}[2J\u{1b}]0;b\u{7}\r\u{9b}31m\u{202e}\0z";

fn nested(levels: usize) -> Value {
    (0..levels).fold(json!("deep"), |inner, _| json!({"a": inner}))
}

#[rstest]
#[case::keys_that_differ_after_a_nul(json!({"a\0b": 1, "a\0c": 2, "a": 3}))]
#[case::keys_that_read_as_paths(json!({"": {"": 1}, ".": 2, "a.b": 3, "a": {"b": 4}, "a[0]": 5, "\\": 6}))]
#[case::keys_that_read_as_numbers(json!({"1": 1, "01": 2, "1.0": 3, "1e0": 4}))]
#[case::numbers_at_their_limits(json!({"a": u64::MAX, "b": i64::MIN, "c": 1e308, "d": 5e-324}))]
#[case::the_deepest_map(nested(99))]
#[case::the_deepest_list(json!({"a": (0..98).fold(json!(1), |inner, _| json!([inner]))}))]
fn odd_values_come_back_as_they_were_and_their_loss_is_found(#[case] values: Value) {
    let mut app = Release::new("shop", "app");
    app.deploy(values.clone());
    app.deploy(hotfix());
    let logbook = Logbook::of(&app.secrets());
    assert_eq!(logbook.json("values app --revision 1"), values);
    assert_eq!(logbook.json("values app --revision 1 --reveal"), values);
    assert!(rows(&logbook.json("findings")).iter().any(|finding| finding["kind"] == "values-lost"));
}

#[rstest]
#[case::nested_lists(format!("kind: Secret\ndata: {}", "[".repeat(100_000)))]
#[case::nested_blocks(format!("kind: Secret\ndata:\n{}a", "- ".repeat(100_000)))]
#[case::aliases_of_aliases((1..40).fold("kind: Secret\na0: &a0 [x, x]\n".into(), |text: String, n| format!("{text}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)))]
fn a_manifest_that_cannot_be_parsed_hides_no_loss(#[case] manifest: String) {
    let mut app = Release::new("shop", "app");
    app.deploy(production()).manifest(&manifest);
    app.deploy(hotfix());
    assert_eq!(Logbook::new().scan(&app.secrets())[0]["kind"], "values-lost");
}

#[test]
fn control_characters_reach_no_terminal() {
    let mut app = Release::new("shop", "app");
    app.chart_version = HOSTILE.into();
    let mut values = production();
    values["config"]["profile"] = HOSTILE.into();
    values["podAnnotations"][HOSTILE] = HOSTILE.into();
    let manifest =
        json!({"kind": HOSTILE, "metadata": {"name": HOSTILE}, "data": {HOSTILE: HOSTILE}});
    app.deploy(values.clone())
        .description(HOSTILE)
        .label("team", HOSTILE)
        .manifest(&manifest.to_string());
    app.deploy(hotfix()).description(HOSTILE).label("logbook-intended", HOSTILE);
    let mut secrets = app.secrets();
    secrets.push(
        json!({"kind": "Secret", "type": "helm.sh/release.v1", "metadata": {"name": HOSTILE}}),
    );

    let logbook = Logbook::new();
    logbook.write("dump.json", dump(&secrets));
    let commands = [
        "scan --file dump.json",
        "releases",
        "history app",
        "values app --revision 1",
        "values app --revision 1 --reveal",
        "diff app",
        "findings --state all",
        "diff app --manifest",
        "blame app",
        "changes --since 2026-01-01",
        "query 'SELECT description, chart_version FROM revisions'",
    ];
    for command in commands {
        for format in ["table", "json", "yaml"] {
            let outcome = logbook.run(format!("{command} -o {format}")).exits(0);
            let is_obeyed = |c: char| c != '\n' && (c.is_control() || c == '\u{202e}');
            assert!(
                !(outcome.stdout.contains(is_obeyed) || outcome.stderr.contains(is_obeyed)),
                "{outcome:?}"
            );
        }
    }
    assert_eq!(logbook.json("values app --revision 1 --reveal"), values);
}

#[rstest]
fn a_shell_reads_the_names_in_advice_as_names(
    #[values("a b", "a';echo b;'", "$(echo a)`echo b`", "*")] name: &str,
) {
    let open = Logbook::new().scan(&Release::with_accident(name, name).secrets());
    let script =
        format!("helm() {{ printf '%s\\n' \"$@\"; }}; {}", open[0]["advice"].as_str().unwrap());
    let words = run(Command::new("sh").args(["-c", &script])).success();
    assert_eq!(words.lines().collect::<Vec<_>>(), ["rollback", name, "1", "-n", name]);
}
