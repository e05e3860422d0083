//! The daemon on a real API server.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::generate::{Generated, Size, secret_bytes, write_dump};
use crate::measure::{
    Report, cpu_seconds, median, peak_mib, seconds, store_bytes, wait_for, wall, wall_and_peak,
};
use crate::support::{Cluster, Daemon, HelmVersion, Logbook, program};

/// 10,000 revisions of 2,000 releases.
pub fn typical(report: &mut Report) {
    const REVISIONS_EACH: usize = 5;
    let mut cluster = Cluster::start();
    let releases: Vec<_> = (0..2000).map(|number| Generated::new(number, Size::TYPICAL)).collect();
    let bytes = fill(&cluster, &releases, REVISIONS_EACH);
    report.figure("mean Secret, KiB", bytes / 10_000.0 / 1024.0);

    let helm = |namespace| cluster.helm(HelmVersion::V4, namespace);
    let (logbook, mut daemon, first_sync) = first_sync(report, &cluster, 10_000);
    report.target(
        "scrape of 2,000 releases, ms",
        median((0..21).map(|_| seconds(|| daemon.metrics()).1)) * 1000.0,
        50.0,
    );

    let latencies = releases
        .iter()
        .skip(1)
        .step_by(100)
        .map(|release| write_to_metric(&cluster, &daemon, release, REVISIONS_EACH + 1));
    report.target("slowest of 20 from write to metric, s", latencies.fold(0.0, f64::max), 0.25);
    let busy = cpu_seconds(daemon.pid());
    sleep(Duration::from_secs(60));
    report.target(
        "idle for a minute, % of a core",
        (cpu_seconds(daemon.pid()) - busy) / 60.0 * 100.0,
        0.5,
    );
    daemon.terminate();
    report.target("store / the Secrets' bytes", store_bytes(&logbook) / bytes, 0.25);
    let (daemon, restart) = sync(&logbook);
    report.target("restart / first sync", restart / first_sync, 0.25);

    let sample = || releases.iter().step_by(80);
    let ours = sample().map(|Generated { name, namespace, .. }| {
        wall(&mut logbook.command(format!("values {name} -n {namespace} --all")))
    });
    let helms = sample().map(|Generated { name, namespace, .. }| {
        wall(&mut helm(namespace).command(format!("get values {name} --all")))
    });
    report.target("values --all / helm get values --all", median(ours) / median(helms), 0.25);

    cluster.stop_api_server();
    assert_eq!(daemon.metrics().sum("release_info", &[]), 2000.0, "a scrape needs no API server");
}

/// Times the daemon's first sync beside Helm, and returns it with its seconds.
pub fn first_sync(
    report: &mut Report,
    cluster: &Cluster,
    revisions: usize,
) -> (Logbook, Daemon, f64) {
    let download = median((0..3).map(|_| download(cluster)));
    let helm = cluster.helm(HelmVersion::V4, "default");
    let (listing, listing_peak) = wall_and_peak(&mut helm.command("list -A --max 0"));
    report.figure("bare download, s", download);
    report.figure("helm list -A, s", listing);
    report.figure("helm list -A, peak MiB", listing_peak);

    let logbook = Logbook::on(cluster);
    let (daemon, seconds) = sync(&logbook);
    assert_eq!(daemon.metrics().sum("revisions_recorded_total", &[]), revisions as f64);
    report.target("first sync, s", seconds, listing / 2.0);
    report.target("peak MiB", peak_mib(daemon.pid()).unwrap(), 48.0);
    (logbook, daemon, seconds)
}

/// 300 records near the limit of 1 MiB, and 200 revisions of such a chart that differ by an image
/// tag.
pub fn large(report: &mut Report) {
    let cluster = Cluster::start();
    let releases: Vec<_> = (0..30).map(|number| Generated::new(number, Size::LARGE)).collect();
    report.figure("mean Secret, KiB", fill(&cluster, &releases, 10) / 300.0 / 1024.0);
    let logbook = Logbook::on(&cluster);
    let (daemon, first_sync) = sync(&logbook);
    assert_eq!(daemon.metrics().sum("revisions_recorded_total", &[]), 300.0);
    report.figure("first sync, s", first_sync);
    report.target("peak MiB", peak_mib(daemon.pid()).unwrap(), 200.0);

    let secrets: Vec<_> = Generated::new(0, Size::LARGE).without_accidents().history(200).collect();
    let bytes: f64 = secrets.iter().map(secret_bytes).sum();
    report.target(
        "store of 200 image tags / the Secrets' bytes",
        store_bytes(&Logbook::of(&secrets)) / bytes,
        0.1,
    );
}

/// A loss in a small release, while another cluster of large ones has its first sync.
pub fn busy(report: &mut Report) {
    let (small, large) = (Cluster::start(), Cluster::start());
    let releases: Vec<_> = (0..10).map(|number| Generated::new(number, Size::TYPICAL)).collect();
    fill(&small, &releases, 2);
    fill(&large, &(10..30).map(|it| Generated::new(it, Size::LARGE)).collect::<Vec<_>>(), 10);
    let logbook = Logbook::new();
    let renamed = |cluster: &Cluster, name: &str| {
        let mut config: Value =
            serde_json::from_slice(&std::fs::read(cluster.kubeconfig()).unwrap()).unwrap();
        for list in ["clusters", "users", "contexts"] {
            config[list][0]["name"] = name.into();
        }
        config["contexts"][0]["context"] = json!({"cluster": name, "user": name});
        logbook.write(name, config.to_string())
    };
    let files = std::env::join_paths([renamed(&small, "small"), renamed(&large, "large")]).unwrap();
    let logbook = logbook.env("KUBECONFIG", files);
    let daemon = logbook.start("serve --context small --context large");
    let is_synced = |name| {
        daemon.metrics().find("last_sync_timestamp_seconds", &[("kube_cluster", name)]) > Some(0.0)
    };
    wait_for(|| daemon.probe("/livez") == Some(200) && is_synced("small"));
    let latencies = releases.iter().map(|release| write_to_metric(&small, &daemon, release, 3));
    let slowest = latencies.fold(0.0, f64::max);
    assert!(!is_synced("large"), "the first sync ended too soon to show anything");
    report.target("slowest of 10 from write to metric, s", slowest, 0.25);
}

/// Losses in small releases, while 10,000 other revisions are masked anew and then removed.
pub fn upkeep(report: &mut Report) {
    const WRITES: usize = 50;
    let cluster = Cluster::start();
    let releases: Vec<_> =
        (0..2 * WRITES).map(|it| Generated::new(it, Size::TYPICAL).without_accidents()).collect();
    fill(&cluster, &releases, 2);
    let logbook = Logbook::on(&cluster);
    let old = (0..500).map(|number| Generated::new(number, Size::TYPICAL));
    write_dump(&logbook, old.flat_map(|release| release.history(20).collect::<Vec<_>>()));
    wall(&mut logbook.command("scan --cluster old --file dump.json"));
    logbook.write("policy.yaml", "rules: [{cluster: old, sensitive: [image.tag]}]");

    let works = [("new masking", ""), ("retention", "--retain 1d")];
    for ((work, flags), releases) in works.into_iter().zip(releases.chunks(WRITES)) {
        let daemon = logbook.start(format!("serve --config policy.yaml {flags}"));
        wait_for(|| daemon.probe("/readyz") == Some(200));
        let latency = |release| {
            sleep(Duration::from_millis(300));
            write_to_metric(&cluster, &daemon, release, 3)
        };
        let slowest = releases.iter().map(latency).fold(0.0, f64::max);
        report.target(&format!("slowest write to metric during {work}, s"), slowest, 0.25);
    }
}

/// Returns the bytes of the Secrets.
fn fill(cluster: &Cluster, releases: &[Generated], revisions: usize) -> f64 {
    let fill_namespace = |releases: &[Generated]| {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": releases[0].namespace}});
        let secrets: Vec<Value> =
            releases.iter().flat_map(|release| release.history(revisions)).collect();
        let bytes: f64 = secrets.iter().map(secret_bytes).sum();
        cluster.create(&[vec![namespace], secrets].concat());
        bytes
    };
    let namespaces: Vec<_> = releases.chunk_by(|a, b| a.namespace == b.namespace).collect();
    std::thread::scope(|scope| {
        let shares = namespaces.chunks(namespaces.len().div_ceil(4));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().copied().map(fill_namespace).sum::<f64>()))
            .collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

/// With curl, since kubectl asks for gzip, which takes the API server longer than the transfer.
fn download(cluster: &Cluster) -> f64 {
    let kubeconfig: Value =
        serde_json::from_slice(&std::fs::read(cluster.kubeconfig()).unwrap()).unwrap();
    let authorization = format!(
        "Authorization: Bearer {}",
        kubeconfig["users"][0]["user"]["token"].as_str().unwrap()
    );
    let url = format!("https://{}/api/v1/secrets?labelSelector=owner%3Dhelm", cluster.address);
    wall(
        program("curl")
            .args(["-sf", "--noproxy", "*", "-H", &authorization, &url, "--cacert"])
            .arg(cluster.path("apiserver.crt")),
    )
}

fn sync(logbook: &Logbook) -> (Daemon, f64) {
    let daemon = logbook.start("serve");
    let seconds = wait_for(|| daemon.probe("/readyz") == Some(200));
    (daemon, seconds)
}

fn write_to_metric(
    cluster: &Cluster,
    daemon: &Daemon,
    release: &Generated,
    revision: usize,
) -> f64 {
    cluster.create(&[release.secret_as(revision, revision, true)]);
    let labels = [("release", release.name.as_str()), ("revision", &revision.to_string())];
    wait_for(|| daemon.metrics().find("finding_timestamp_seconds", &labels).is_some())
}
