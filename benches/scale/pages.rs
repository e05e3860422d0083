//! The web pages, each on the data that makes it largest.

use crate::generate::{Generated, Size, write_dump};
use crate::measure::{Report, request_ms, wall};
use crate::support::Logbook;

/// 1,000 releases, of which one has 1,000 revisions and one has 5,000 values.
pub fn crowded(report: &mut Report) {
    let logbook = Logbook::new();
    let (long, large) = (Generated::new(0, Size::TYPICAL), Generated::new(1, Size::LARGE));
    let others = (2..1000)
        .flat_map(|number| Generated::new(number, Size::TYPICAL).history(2).collect::<Vec<_>>());
    write_dump(
        &logbook,
        others.chain(long.history(1000)).chain([large.secret(1, 2), large.secret_as(2, 2, true)]),
    );
    wall(&mut logbook.command("scan --file dump.json"));
    let finding = logbook.json("findings app-1")[0]["id"].as_str().unwrap().to_owned();

    let daemon = logbook.demo("");
    let pages = [
        ("overview", "/"),
        ("release of 1,000 revisions", "/releases/team-0/app-0"),
        ("path that changed in each", "/releases/team-0/app-0/blame?path=image.tag"),
        ("5,000 values", "/releases/team-0/app-1/values"),
        ("diff that lost half of them", "/releases/team-0/app-1/diff?layer=computed"),
        ("its finding", &format!("/findings/{finding}")),
        ("changes of the last week", "/changes"),
    ];
    for (name, path) in pages {
        report.target(&format!("{name}, ms"), request_ms(&daemon.url(path)), 200.0);
    }
}
