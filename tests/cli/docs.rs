//! The docs are run on the demo's data, and held against the binary.

use std::fs;

use regex::Regex;

use crate::support::{Logbook, column, repository, rows};

fn demo() -> Logbook {
    let logbook = Logbook::new();
    logbook
        .run_with_input(
            "scan --cluster demo --file -",
            fs::read(repository("src/demo/recording.json")).unwrap(),
        )
        .exits(1);
    logbook
}

fn page(name: &str) -> String {
    fs::read_to_string(repository("docs").join(name)).unwrap()
}

/// From the heading with this title to the next heading of any level.
fn section<'a>(page: &'a str, title: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("# {title}\n")).expect(title);
    rest.split("\n#").next().unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0)
        .collect()
}

#[test]
fn the_guide_shows_what_its_commands_print() {
    let (logbook, guide) = (demo(), page("after-an-incident.md"));
    // Each database has a key of its own, and so its own masks.
    let mask = Regex::new("<masked:[0-9a-f]{8}>").unwrap();
    let sessions = blocks(&guide, "console");
    assert!(sessions.len() >= 10);
    for step in sessions.iter().flat_map(|session| session.split("$ helm-logbook ").skip(1)) {
        let (command, expected) = step.split_once('\n').unwrap();
        let (command, file) = command
            .split_once(" > ")
            .map_or((command, None), |(command, file)| (command, Some(file)));
        let printed = logbook.run(command).success();
        match file {
            Some(file) => _ = logbook.write(file, printed),
            None => assert_eq!(
                mask.replace_all(&printed, ""),
                mask.replace_all(expected, ""),
                "{command}"
            ),
        }
    }
}

#[test]
fn each_of_the_ten_queries_finds_something() {
    let (logbook, page) = (demo(), page("reference.md"));
    // A recording has no gap, so make one.
    let secrets = crate::support::Release::with_accident("shop", "late").secrets();
    logbook.scan(&secrets[1..]);
    let queries = blocks(&page, "sql");
    assert_eq!(queries.len(), 10);
    for sql in queries {
        assert!(!rows(&logbook.json(["query", sql])).is_empty(), "{sql}");
    }
}

#[test]
fn every_column_of_every_view_is_described() {
    let (logbook, page) = (demo(), page("reference.md"));
    for view in [
        "revisions",
        "deployments",
        "value_changes",
        "revision_values",
        "images",
        "events",
        "findings",
        "coverage",
    ] {
        let header =
            logbook.run(["query", "--csv", &format!("SELECT * FROM {view} LIMIT 0")]).success();
        for name in header.trim().split(',').map(|name| name.replace('"', "`")) {
            let is_described = [&format!("`{view}`"), "Common columns"]
                .iter()
                .any(|title| section(&page, title).contains(&name));
            assert!(is_described, "{view}: {name}");
        }
    }
    assert_eq!(column(&logbook.json(["query", "SELECT count(*) AS n FROM revisions"]), "n")[0], 26);
}

#[test]
fn every_command_has_an_example_completions_and_a_place_in_the_reference() {
    let (logbook, reference) = (Logbook::new(), page("reference.md"));
    let (help, completions) =
        (logbook.run("--help").success(), logbook.run("completions bash").success());
    let command = Regex::new(r"(?m)^  ([a-z-]+)  ").unwrap();
    let commands: Vec<_> = command
        .captures_iter(&help)
        .map(|found| found[1].to_owned())
        .filter(|name| name != "help")
        .collect();
    assert!(commands.len() >= 15, "{help}");
    for name in commands {
        let help = logbook.run([name.as_str(), "--help"]).success();
        assert!(
            help.contains("Example")
                && completions.contains(&name)
                && section(&reference, "Commands").contains(&format!("`{name}`")),
            "{name}"
        );
    }
}
