//! Speed, memory and size of the built binary, beside Helm and the bare download. Linux only, since
//! it reads `/proc`.
//!
//! Run it with `tests/run --bench [PART...]`. It exits with 1 if a target is missed.

// Public, since the benchmark uses only a part of it.
#[path = "../../tests/support/mod.rs"]
pub mod support;

mod archive;
mod draft;
mod fleet;
mod generate;
mod growth;
mod measure;
mod memory;
mod pages;
mod postgres;
mod real;
mod shapes;
mod teams;

use std::process::ExitCode;

use measure::Report;

type Part = fn(&mut Report);

const PARTS: [(&str, Part); 14] = [
    ("cost", real::cost),
    ("sync", real::first_sync),
    ("fleet", fleet::typical),
    ("large", fleet::large),
    ("archive", archive::deep),
    ("postgres", postgres::twenty_clusters),
    ("overview", postgres::overview),
    ("busy", fleet::busy),
    ("upkeep", fleet::upkeep),
    ("loop", archive::looping),
    ("pages", pages::crowded),
    ("teams", teams::few_of_many),
    ("growth", growth::tenfold),
    ("memory", memory::at_the_limits),
];

fn main() -> ExitCode {
    let wanted: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|wanted| PARTS.iter().all(|(name, _)| name != wanted))
    {
        eprintln!("no part {unknown}: there are {}", PARTS.map(|(name, _)| name).join(", "));
        return ExitCode::from(2);
    }
    let mut report = Report::default();
    for (name, part) in PARTS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        println!("\n{name}");
        part(&mut report);
    }
    ExitCode::from(u8::from(report.missed))
}
