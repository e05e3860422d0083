//! Passwords of each kind, planted in each form of `tests/masking`.

use std::collections::HashMap;
use std::fs;

use rstest::rstest;
use serde::Deserialize;
use serde_json::Value;

use super::with_masking;
use crate::support::{Logbook, Release, repository, rows};

const PASSWORDS: [(&str, &str); 7] = [
    ("one word", "sunflower"),
    ("several words", "violet-otter-jumps"),
    ("word and year", "Lantern2031"),
    ("random", "q7VxK2mZr9TfLw4B"),
    ("hexadecimal", "9f3be07c51d2a846c0e7b19d34fa6258"),
    ("words and punctuation", "Kite&moth,Fern;42!"),
    ("random with punctuation", "Gx7/#qT@Lm:2$vR+z"),
];
/// So many characters of a password in a row count as a leak.
const FRAGMENT: usize = 4;

#[derive(Deserialize)]
struct Form {
    software: String,
    form: String,
    values: String,
}

impl Form {
    fn with(&self, password: &str) -> Value {
        let values: Value = serde_saphyr::from_str(&self.values).unwrap();
        serde_json::from_str(&values.to_string().replace("@PW@", password)).unwrap()
    }

    fn is_leaked_by(&self, shown: &str, password: &str) -> bool {
        let fragments = (FRAGMENT..=password.len()).map(|end| &password[end - FRAGMENT..end]);
        fragments.filter(|it| !self.values.contains(it)).any(|fragment| shown.contains(fragment))
    }
}

/// For each form of a table, its name and the kinds of password that stay readable in it.
///
/// Each planting is a release of its own with a resource that shows it, so only recognition can
/// tell.
fn leaks(table: &str, masking: &str) -> Vec<(String, Vec<&'static str>)> {
    let table = fs::read_to_string(repository(&format!("tests/masking/{table}.yaml"))).unwrap();
    let forms: Vec<Form> = serde_saphyr::from_str(&table).unwrap();
    let name = |form: usize, kind: usize| format!("form-{form}-{kind}");
    let mut secrets = Vec::new();
    for (number, form) in forms.iter().enumerate() {
        for (kind, (_, password)) in PASSWORDS.iter().enumerate() {
            let mut release = Release::new("shop", &name(number, kind));
            release.deploy(form.with(password));
            secrets.extend(release.secrets());
        }
    }
    let logbook = with_masking(Logbook::new(), &format!("masking: {masking}"));
    logbook.scan(&secrets);

    let sql =
        "SELECT release, group_concat(value, ' ') AS shown FROM revision_values GROUP BY release";
    let answer = logbook.json(["query", sql]);
    let mask = regex::Regex::new("<masked:[0-9a-f]{8}>").unwrap();
    let shown: HashMap<_, _> = rows(&answer)
        .iter()
        .map(|row| {
            (
                row["release"].as_str().unwrap(),
                mask.replace_all(row["shown"].as_str().unwrap(), " "),
            )
        })
        .collect();
    let leaks_of = |(number, form): (usize, &Form)| {
        let kinds = PASSWORDS.iter().enumerate();
        let leaked = kinds.filter(|(kind, (_, password))| {
            form.is_leaked_by(&shown[&*name(number, *kind)], password)
        });
        (format!("{}: {}", form.software, form.form), leaked.map(|(_, (kind, _))| *kind).collect())
    };
    forms.iter().enumerate().map(leaks_of).collect()
}

/// `--nocapture` shows the counts, and `LIST_LEAKS=1` the forms.
#[rstest]
#[case("forms-1", "standard", 0.95)]
#[case("forms-1", "strict", 1.0)]
#[case("forms-2", "standard", 0.95)]
#[case("forms-2", "strict", 1.0)]
fn planted_passwords_are_masked(#[case] table: &str, #[case] masking: &str, #[case] least: f64) {
    let leaks = leaks(table, masking);
    let planted = leaks.len() * PASSWORDS.len();
    let masked = planted - leaks.iter().map(|(_, kinds)| kinds.len()).sum::<usize>();
    let tight = leaks.iter().filter(|(_, kinds)| kinds.is_empty()).count();
    println!(
        "{table}, {masking}: {masked} of {planted} masked; every kind in {tight} of {} forms",
        leaks.len()
    );
    for (kind, _) in PASSWORDS {
        println!("  {kind}: {}", leaks.iter().filter(|(_, kinds)| !kinds.contains(&kind)).count());
    }
    if std::env::var_os("LIST_LEAKS").is_some() {
        leaks.iter().filter(|(_, kinds)| !kinds.is_empty()).for_each(|leak| println!("  {leak:?}"));
    }
    assert!(masked as f64 >= least * planted as f64, "{masked} of {planted}");
}
