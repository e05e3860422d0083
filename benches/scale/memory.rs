//! Peak memory on the largest records that the limits in `docs/install.md` let through.

use serde_json::{Value, json};

use crate::draft::{Draft, map, resource, secrets};
use crate::generate::write_dump;
use crate::measure::{Report, wall_and_peak};
use crate::support::Logbook;

/// What `docs/install.md` tells people to give the daemon.
const MOST_MIB: f64 = 256.0;

/// A revision of some size. All of its bulk differs from one round to the next.
type Shape = fn(size: usize, round: usize) -> Draft;

/// Each with a size that is past the limits.
const SHAPES: &[(&str, usize, Shape)] = &[
    ("a supplied text", 400_000, |size, round| {
        Draft::supplying(json!({"text": lines(size, round)}))
    }),
    ("a default text", 400_000, |size, round| Draft {
        defaults: json!({"text": lines(size, round)}),
        ..plain()
    }),
    ("YAML in a text", 150_000, |size, round| {
        let entries = format!("- a: {round}\n").repeat(size);
        Draft::supplying(json!({"file": format!("password: hunter-2\nroutes:\n{entries}")}))
    }),
    ("many keys", 80_000, |size, round| Draft::supplying(keys(size, round))),
    ("deep keys", 8000, |size, round| {
        Draft::supplying((0..90).fold(keys(size, round), |inner, _| json!({"a": inner})))
    }),
    ("a text in a Secret", 1_500_000, |size, round| Draft {
        manifest: resource("Secret", "a", "stringData", &json!({"a": lines(size, round)})),
        ..plain()
    }),
    ("many fields of resources", 160, |size, round| {
        let spec = json!(vec![json!({"a": round}); 1000]);
        let workload = |n| resource("Deployment", &format!("worker-{n}"), "spec", &spec);
        Draft { manifest: (0..size).map(workload).collect(), ..plain() }
    }),
    ("a long template", 800_000, |size, round| Draft {
        template: format!("{{{{ list {} }}}}", format!("{round} ").repeat(size)),
        ..plain()
    }),
];

pub fn at_the_limits(report: &mut Report) {
    for &(name, too_large, shape) in SHAPES {
        let size = largest_accepted(shape, too_large);
        // Each release changes all of it, and then loses it.
        let history = [shape(size, 1), shape(size, 2), Draft::supplying(json!({"tag": "2"}))];
        let all = ["a", "b", "c"].iter().flat_map(|release| secrets(release, &history)).collect();
        report.target(&format!("{name}, in three releases, peak MiB"), peak(all), MOST_MIB);
    }
}

fn largest_accepted(shape: Shape, too_large: usize) -> usize {
    let is_accepted = |size| {
        let logbook = Logbook::new();
        write_dump(&logbook, secrets("app", &[shape(size, 1)]));
        !logbook.run("scan --file dump.json").stderr.contains("past the limit")
    };
    assert!(!is_accepted(too_large));
    let (mut accepted, mut refused) = (0, too_large);
    while refused - accepted > too_large / 50 {
        let middle = accepted.midpoint(refused);
        *if is_accepted(middle) { &mut accepted } else { &mut refused } = middle;
    }
    accepted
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

fn plain() -> Draft {
    Draft::supplying(keys(8, 0))
}

fn keys(size: usize, round: usize) -> Value {
    map(size, |n| (format!("key{n}"), format!("value-{round}")))
}

fn lines(size: usize, round: usize) -> String {
    format!("lorem ipsu{round}\n").repeat(size)
}
