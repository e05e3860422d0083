//! Whether the work grows in step with the input, for each way in which a history can be large.
//!
//! It compares CPU time, which depends less than wall time on what else the machine does.

use serde_json::{Value, json};

use crate::draft::{Draft, secrets};
use crate::generate::write_dump;
use crate::measure::{Report, children_cpu_seconds, wall};
use crate::shapes::{SHAPES, Shape};
use crate::support::{Logbook, rows};

const FACTOR: usize = 10;
/// Linear work takes ten times as long, and a little more for sorting and for the processor's
/// caches. Quadratic work takes a hundred times as long.
const MOST_GROWTH: f64 = 20.0;
/// The kernel counts in hundredths of a second, so a short scan is repeated for this long.
const LEAST_SECONDS: f64 = 1.0;

pub fn tenfold(report: &mut Report) {
    let (_, start_up) = scan(&[Draft::supplying(json!({"host": "db"}))]);
    report.figure("a scan of one small record, CPU ms", start_up * 1000.0);
    for shape in SHAPES {
        let small = seconds_for(shape, shape.size) - start_up;
        let large = seconds_for(shape, shape.size * FACTOR) - start_up;
        let [small_ms, large_ms] = [small, large].map(|seconds| seconds * 1000.0);
        let what = format!("{}: {small_ms:.0} to {large_ms:.0} ms", shape.name);
        report.target(&what, large / small.max(f64::EPSILON), MOST_GROWTH);
    }
}

fn seconds_for(shape: &Shape, size: usize) -> f64 {
    let drafts = (shape.history)(size);
    let (logbook, seconds) = scan(&drafts);
    // A record that is refused, or that misses the rule it aims at, would be quick at any size.
    let counted = logbook.json(["query", "SELECT count(*) AS n FROM revisions"]);
    assert_eq!(counted[0]["n"], drafts.len(), "{}", shape.name);
    if let Some(kind) = shape.raises {
        let findings = logbook.json("findings --state all");
        let is_of_kind = |finding: &Value| finding["kind"] == kind;
        assert!(rows(&findings).iter().any(is_of_kind), "{} raised no {kind}", shape.name);
    }
    seconds
}

/// A logbook that has scanned the history, and the mean CPU seconds of such a scan.
fn scan(drafts: &[Draft]) -> (Logbook, f64) {
    let secrets = secrets("app", drafts);
    let before = children_cpu_seconds();
    let mut runs = 0.0;
    loop {
        let logbook = Logbook::new();
        write_dump(&logbook, secrets.iter().cloned());
        wall(&mut logbook.command("scan --file dump.json"));
        runs += 1.0;
        let seconds = children_cpu_seconds() - before;
        if seconds >= LEAST_SECONDS {
            return (logbook, seconds / runs);
        }
    }
}
