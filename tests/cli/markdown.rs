//! `-o markdown`.

use serde_json::{Value, json};

use crate::support::{Logbook, Release, production};

fn logbook() -> Logbook {
    Logbook::of(&Release::with_accident("shop", "app").secrets())
}

#[test]
fn a_finding_has_its_keys_in_a_table_and_its_command_in_a_block() {
    let logbook = logbook();
    let finding = &logbook.json("findings")[0];
    let page = logbook.run("findings -o markdown").success();
    assert!(page.starts_with("### critical values-lost: `shop/app` revision "), "{page}");
    assert!(page.contains("| `replicaCount` | `6` | `2` | default |"), "{page}");
    assert!(page.contains(finding["id"].as_str().unwrap()), "{page}");
    let command = format!("```sh\n{}\n```", finding["advice"].as_str().unwrap());
    assert!(page.contains(&command), "{page}");
}

#[test]
fn a_diff_says_what_it_compares() {
    let page = logbook().run("diff app --all -o markdown").success();
    assert!(page.starts_with("From revision "), "{page}");
    assert!(page.contains("| `replicaCount` | changed | `6` | `2` | user |"), "{page}");
}

#[test]
fn an_empty_answer_is_a_sentence() {
    let logbook = logbook();
    let findings = logbook.run("findings --state resolved -o markdown").success();
    assert!(findings.starts_with("No resolved findings"), "{findings}");
    let diff = logbook.run("diff app 1 1 -o markdown").success();
    assert!(diff.trim_end().ends_with("are the same."), "{diff}");
}

#[test]
fn other_commands_name_those_that_have_markdown() {
    let logbook = logbook();
    for command in ["history app", "values app", "recover-values app"] {
        let error = logbook.run(format!("{command} -o markdown")).error();
        assert!(error.contains("only check, diff, events, findings and scan"), "{error}");
    }
}

#[test]
fn the_verdict_on_many_dry_runs_fits_a_comment() {
    let dry_run = |number| {
        let mut app = Release::new("shop", &format!("app-{number}"));
        format!("{}\n", app.deploy(production()).status("pending-install").record)
    };
    let dry_runs: String = (0..1000).map(dry_run).collect();
    let comment = Logbook::new().run_with_input("check -o markdown", dry_runs).success();
    assert!((60_000..=65_536).contains(&comment.len()), "{}", comment.len());
    assert!(comment.starts_with("This is shortened"), "{comment}");
}

#[test]
fn a_shortened_comment_has_the_worst_findings_first_and_sums_up_a_long_one() {
    let dry_run = |name: &str, default: Value, supplied: Value, keys: usize| {
        let each = |value: &Value| (0..keys).map(|n| (format!("key{n}"), value.clone())).collect();
        let mut app = Release::new("shop", name);
        app.defaults = each(&default);
        format!("{}\n", app.deploy(each(&supplied)).status("pending-install").record)
    };
    let dry_runs = [
        dry_run("a-mild", json!(["a", "b"]), json!(["a"]), 1),
        dry_run("b-long", json!({"a": 1}), json!({}), 2000),
    ];
    let comment = Logbook::new().run_with_input("check -o markdown", dry_runs.concat()).success();
    assert!(comment.starts_with("This is shortened") && comment.len() <= 65_536, "{comment}");
    let (long, mild) = comment.split_once("### info list-replaced: `shop/a-mild`").unwrap();
    assert!(long.contains("### warning no-effect: `shop/b-long`"), "{long}");
    assert!(long.contains("an empty map") && !long.contains("| `key0` |"), "{long}");
    assert!(mild.contains("| `key0` |") && mild.contains("would open 1 finding"), "{mild}");
}
