//! What `--help` shows, and which options a command accepts.

use regex::Regex;
use rstest::rstest;
use serde_json::json;

use crate::support::{Logbook, Release, column};

fn listed(pattern: &str, help: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(help).map(|found| found[1].to_owned()).collect()
}

#[test]
fn commands_are_grouped_by_job_with_the_daily_ones_first() {
    let help = Logbook::new().run("--help").success();
    assert_eq!(
        listed(r"(?m)^([A-Z][a-z ]+):$", &help)[..5],
        ["When you are paged", "Investigate", "Record and check", "Recover by hand", "Administer"]
    );
    assert_eq!(listed(r"(?m)^  ([a-z-]+)  ", &help)[..3], ["findings", "fix", "ack"]);
    assert!(help.lines().all(|line| line.len() <= 100) && !help.contains("--db"), "{help}");
}

#[rstest]
#[case("completions", "--help")]
#[case("backup", "--help --db --key-file")]
#[case("verify", "--help --db --archive-password-file --key-file --cluster --output")]
fn a_command_shows_only_the_options_that_it_uses(#[case] command: &str, #[case] options: &str) {
    let help = Logbook::new().run([command, "--help"]).success();
    assert_eq!(listed(r"(?m)^  (?:-\w,|   ) (--[a-z-]+)", &help).join(" "), options);
}

#[test]
fn the_help_explains_only_what_the_command_takes_and_shows_no_variables_value() {
    let logbook = Logbook::new().env("HELM_LOGBOOK_DB", "postgres://owner:hunter2@localhost/x");
    let [changes, events, history] =
        ["changes", "events", "history"].map(|name| logbook.run([name, "--help"]).success());
    assert!(changes.contains("A TIME is") && changes.contains("A KEY is"), "{changes}");
    assert!(events.contains("markdown") && !events.contains("A KEY is"), "{events}");
    assert!(!history.contains("markdown") && !history.contains("A TIME is"), "{history}");
    assert!(history.contains("HELM_LOGBOOK_DB") && !history.contains("hunter2"), "{history}");
}

#[test]
fn a_script_may_give_any_command_the_shared_options_before_or_after_its_name() {
    let secrets = ["shop", "staging"].map(|it| Release::with_accident(it, "app").secrets());
    let logbook = Logbook::of(&secrets.concat()).env("HELM_LOGBOOK_DB", "elsewhere.db");
    let shared = "--db logbook.db --key-file logbook.key -n shop -o json --log-format json \
                  --log-signs --runs-in a/b --kubeconfig none --archive-password-file none";
    for line in [format!("{shared} releases"), format!("releases {shared}")] {
        assert_eq!(column(&logbook.run(line).json(), "namespace"), json!(["shop"]));
    }
    logbook.run(format!("{shared} backup before.db")).success();
    logbook.run(format!("backup after.db {shared}")).success();
    logbook.run(format!("completions bash {shared}")).success();
    logbook.run("releases --reveal").exits(2);
}
