//! The archive of 20 clusters and 200,000 revisions.

use std::fs;

use crate::generate::{Generated, Size, write_dump};
use crate::measure::{Report, median, peak_mib, request_ms, wait_for, wall};
use crate::support::{Cluster, Logbook, Postgres, dump, get};

const CLUSTERS: usize = 20;
const RELEASES: usize = 200;
const REVISIONS_EACH: usize = 50;
const REVISIONS: usize = CLUSTERS * RELEASES * REVISIONS_EACH;

pub fn twenty_clusters(report: &mut Report) {
    let postgres = Postgres::start();
    let source = Logbook::new();
    let releases: Vec<_> =
        (0..RELEASES).map(|number| Generated::new(number, Size::SMALL)).collect();
    write_dump(&source, releases.iter().flat_map(|release| release.history(REVISIONS_EACH)));

    let mut seconds = 0.0;
    for number in 0..CLUSTERS {
        let (logbook, name) = (Logbook::new(), format!("cluster-{number}"));
        let file = source.path("dump.json");
        wall(logbook.command(["scan", "--cluster", &name, "--file"]).arg(file));
        if number == 0 {
            fs::copy(logbook.db(), source.db()).unwrap();
            fs::copy(logbook.path("logbook.key"), source.path("logbook.key")).unwrap();
            continue;
        }
        logbook.write("nothing.json", dump(&[]));
        let url = role(&postgres, &name, &format!("--publishes {name}"));
        let publish = format!("scan --cluster {name} --file nothing.json --archive {url}");
        seconds += wall(&mut logbook.command(publish));
    }
    let published = REVISIONS - REVISIONS / CLUSTERS;
    report.target("catching up, ms for each revision", seconds * 1000.0 / published as f64, 1.0);

    let server = Logbook::new().env("HELM_LOGBOOK_DB", role(&postgres, "web", "--serves"));
    let server = server.serve("");
    live(report, source, &postgres, &server.url(""));
    postgres.sql("VACUUM ANALYZE");
    let count: usize = postgres.sql("SELECT count(*) FROM revisions").parse().unwrap();
    assert!(count > REVISIONS);
    let bytes: f64 = postgres.sql("SELECT pg_database_size('postgres')").parse().unwrap();
    report.figure("KiB for each revision", bytes / count as f64 / 1024.0);
    let open = postgres.sql("SELECT count(*) FROM findings WHERE state = 'open'");
    report.figure("open findings", open.parse().unwrap());

    let findings = get(&server.url("/api/v1/findings?page_size=1")).unwrap().json();
    let finding = format!("/findings/{}", findings[0]["id"].as_str().unwrap());
    let release = "release=app-7&cluster=cluster-7";
    let questions = [
        "releases".into(),
        "findings?state=open".into(),
        "findings".into(),
        "findings?page_size=25".into(),
        "changes".into(),
        "changes?path=image.tag".into(),
        "changes?since=2026-02-01T00:00:00Z&until=2026-02-02T00:00:00Z".into(),
        "events".into(),
        format!("history?{release}"),
        format!("values?{release}&at=2026-02-01"),
        format!("diff?{release}&layer=computed"),
        format!("blame?{release}"),
        "drift?release=app-7".to_owned(),
    ];
    let pages =
        ["/", "/findings", "/changes", "/releases/team-0/app-7?cluster=cluster-7", &finding];
    let questions = questions.iter().map(|question| format!("/api/v1/{question}"));
    for path in questions.chain(pages.map(String::from)) {
        let most = if path == "/api/v1/findings" { 100.0 } else { 200.0 };
        report.target(&format!("{path:.46}, ms"), request_ms(&server.url(&path)), most);
    }
}

/// The overview, as a fleet of 50 releases to a cluster grows.
pub fn overview(report: &mut Report) {
    let (postgres, source) = (Postgres::start(), Logbook::new());
    let releases: Vec<_> = (0..50).map(|number| Generated::new(number, Size::SMALL)).collect();
    write_dump(&source, releases.iter().flat_map(|release| release.history(3)));
    let server = Logbook::new().env("HELM_LOGBOOK_DB", role(&postgres, "web", "--serves"));
    let server = server.serve("");
    let [few, many] = [0..20, 20..200].map(|clusters| {
        for name in clusters.map(|number| format!("cluster-{number}")) {
            let url = role(&postgres, &name, &format!("--publishes {name}"));
            let (logbook, dump) = (Logbook::new(), source.path("dump.json"));
            wall(
                logbook.command(format!("scan --cluster {name} --archive {url} --file")).arg(dump),
            );
        }
        postgres.sql("VACUUM ANALYZE");
        request_ms(&server.url("/"))
    });
    report.figure("with 20 clusters, ms", few);
    report.target("with 200, ms", many, few * 2.0);
}

fn role(postgres: &Postgres, name: &str, duty: &str) -> String {
    let owner = Logbook::new().env("HELM_LOGBOOK_ARCHIVE", postgres.url());
    owner.write("password", "not-a-real-password");
    owner.run(format!("archive-role {name} {duty} --password-file password")).success();
    postgres.url_of(name, "not-a-real-password")
}

/// The first cluster has a daemon, which catches up and then follows an API server.
fn live(report: &mut Report, logbook: Logbook, postgres: &Postgres, server: &str) {
    let cluster = Cluster::start();
    let logbook = logbook.env("KUBECONFIG", cluster.kubeconfig());
    // The first start finds every release gone and judges it, which no later one does.
    drop(logbook.serve("--cluster cluster-0"));
    let alone = logbook.serve("--cluster cluster-0");
    let usual_peak = peak_mib(alone.pid()).unwrap();
    drop(alone);

    let url = role(postgres, "cluster-0", "--publishes cluster-0");
    let daemon = logbook.serve(format!("--cluster cluster-0 --archive {url}"));
    let waiting = "SELECT count(*) FROM store.release WHERE cluster = 'cluster-0'";
    wait_for(|| postgres.sql(waiting) == RELEASES.to_string());
    report.target("more MiB in the daemon", peak_mib(daemon.pid()).unwrap() - usual_peak, 16.0);

    let release = Generated::new(RELEASES, Size::SMALL);
    cluster.namespace(&release.namespace);
    let history = format!("{server}/api/v1/history?release={}", release.name);
    let delays: Vec<_> = (1..=20)
        .map(|revision| {
            cluster.create(&[release.secret(revision, revision)]);
            let length = || get(&history).unwrap().json().as_array().map(Vec::len);
            wait_for(|| length() == Some(revision))
        })
        .collect();
    report.figure("from a write to the archive, median s", median(delays.clone()));
    report.target("the slowest of 20, s", delays.into_iter().fold(0.0, f64::max), 2.0);
}
