//! Peak memory on records that are close to the limits in `docs/upkeep.md`.

use serde_json::{Value, json};

use crate::draft::{Draft, map, secrets};
use crate::generate::write_dump;
use crate::measure::{Report, wall_and_peak};
use crate::support::Logbook;

/// What `docs/performance.md` tells people to give the daemon.
const MOST_MIB: f64 = 256.0;
const TEXT_BYTES: usize = 9_000_000;

pub fn at_the_limits(report: &mut Report) {
    report.target("three releases of 90,000 values, peak MiB", peak(many_values()), MOST_MIB);
    report.target("a value of 8.6 MiB of YAML, peak MiB", peak(long_yaml("file")), MOST_MIB);
    report.target("the same as a credential, peak MiB", peak(long_yaml("secret")), MOST_MIB);
}

fn peak(secrets: Vec<Value>) -> f64 {
    let logbook = Logbook::new();
    let revisions = secrets.len();
    write_dump(&logbook, secrets);
    let (_, peak) = wall_and_peak(&mut logbook.command("scan --file dump.json"));
    let counted = logbook.json(["query", "SELECT count(*) AS n FROM revisions"]);
    assert_eq!(counted[0]["n"], revisions, "a record was refused");
    peak
}

/// Each release is upgraded once with all its values, and then loses them.
fn many_values() -> Vec<Value> {
    let section = map(100, |n| (format!("key{n}"), format!("value-{n}")));
    let values = map(900, |n| (format!("section{n}"), section.clone()));
    let full = Draft::supplying(values);
    let history = [full.clone(), full, Draft::supplying(json!({"tag": "2"}))];
    ["a", "b", "c"].iter().flat_map(|name| secrets(name, &history)).collect()
}

/// It names a password, and so is parsed in search of more.
fn long_yaml(key: &str) -> Vec<Value> {
    let mut text = "password: hunter-2\nroutes:\n".to_owned();
    while text.len() < TEXT_BYTES {
        text += &format!("- match:\n    host: host-{}.example.org\n", text.len() % 1000);
    }
    let draft = Draft { manifest: String::new(), ..Draft::supplying(json!({key: text})) };
    secrets("app", &[draft])
}
