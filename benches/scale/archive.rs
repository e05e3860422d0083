//! Long histories, through `scan --file`: the same pipeline without the API server.

use crate::generate::{Generated, Size, write_dump};
use crate::measure::{Report, median, request_ms, wall, wall_and_peak};
use crate::support::Logbook;

const REVISIONS_EACH: usize = 100;

/// 100,000 revisions beside 10,000.
pub fn deep(report: &mut Report) {
    let scan = |revisions: usize| {
        let logbook = Logbook::new();
        let releases =
            (0..revisions / REVISIONS_EACH).map(|number| Generated::new(number, Size::TYPICAL));
        write_dump(
            &logbook,
            releases.flat_map(|release| release.history(REVISIONS_EACH).collect::<Vec<_>>()),
        );
        let (seconds, peak) = wall_and_peak(&mut logbook.command("scan --file dump.json"));
        assert_eq!(
            logbook.json(["query", "SELECT count(*) AS n FROM revisions"])[0]["n"],
            revisions
        );
        (logbook, seconds * 1000.0 / revisions as f64, peak)
    };
    let ((_, few, few_peak), (logbook, many, many_peak)) = (scan(10_000), scan(100_000));
    report.figure("ms per revision at 10,000", few);
    report.target("ms per revision at 100,000", many, few * 1.5);
    report.figure("peak MiB at 10,000", few_peak);
    report.target("peak MiB at 100,000", many_peak, 48.0);

    let supplied = logbook.json("values app-7 --revision 1");
    let key = supplied["section0"].as_object().unwrap().keys().next().unwrap();
    let one_hour = "changes --since 2026-02-01T10:00:00Z --until 2026-02-01T11:00:00Z";
    let questions = [
        ("history", "history app-500"),
        ("diff", "diff app-500 --all"),
        ("blame", "blame app-500"),
        ("values at a time", "values app-500 --all --at 2026-03-01"),
        ("changes in an hour", one_hour),
        ("changes of a path", &format!("changes --path section0.{key}")),
        ("changes of a pattern", &format!("changes --path *.{key}")),
    ];
    for (name, question) in questions {
        report.target(&format!("{name}, ms"), answer_ms(&logbook, question), 100.0);
    }

    let daemon = logbook.demo("");
    let lists = [
        "releases",
        "history?release=app-500",
        "changes",
        "changes?path=image.tag",
        "changes?path=*.tag&namespace=team-3",
        "events",
        "findings",
        "findings?page_size=25",
        "findings?state=open",
        "coverage",
    ];
    let pages = ["/", "/findings", "/changes?since=", "/changes?path=image.tag"].map(String::from);
    for path in lists.map(|list| format!("/api/v1/{list}")).into_iter().chain(pages) {
        let most = if path == "/api/v1/findings" { 50.0 } else { 100.0 };
        report.target(&format!("{path}, ms"), request_ms(&daemon.url(&path)), most);
    }
}

fn answer_ms(logbook: &Logbook, question: &str) -> f64 {
    assert!(logbook.run(question).success().lines().count() > 1, "`{question}` has nothing to say");
    median((0..11).map(|_| wall(&mut logbook.command(question)))) * 1000.0
}

/// One release that a controller has upgraded 20,000 times.
pub fn looping(report: &mut Report) {
    let release = Generated::new(0, Size::SMALL).without_accidents();
    let next_after = |revisions: usize| {
        let logbook = Logbook::new();
        write_dump(&logbook, release.history(revisions));
        wall(&mut logbook.command("scan --file dump.json"));
        let milliseconds = median((revisions + 1..=revisions + 9).map(|next| {
            write_dump(&logbook, [next - 1, next].map(|revision| release.secret(revision, next)));
            wall(&mut logbook.command("scan --file dump.json")) * 1000.0
        }));
        (logbook, milliseconds)
    };
    let ((_, early), (logbook, late)) = (next_after(5), next_after(20_000));
    report.figure("scan of about the 10th revision, ms", early);
    report.target("scan of about the 20,000th, ms", late, early * 1.5);
    for question in ["diff app-0 --all", "blame app-0", "history app-0"] {
        report.figure(&format!("{question}, ms"), answer_ms(&logbook, question));
    }
}
