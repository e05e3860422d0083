//! A team's real history, from the corpus that `CORPUS` names. `verdicts/make_corpus.py` makes one.

use std::fs::File;
use std::io::BufReader;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::fleet;
use crate::generate::{secret_bytes, write_dump};
use crate::measure::{Report, children_cpu_seconds, median, seconds, store_bytes, wall_and_peak};
use crate::support::{Cluster, Logbook, decode, encode};

const REVISIONS: usize = 10_000;

/// `scan --file`, beside the least that it could cost.
pub fn cost(report: &mut Report) {
    let Some(secrets) = history() else { return };
    let bytes: f64 = secrets.iter().map(secret_bytes).sum();
    let runs = [(); 3].map(|()| {
        let logbook = Logbook::new();
        write_dump(&logbook, secrets.iter().cloned());
        let before = children_cpu_seconds();
        let (_, peak) = wall_and_peak(&mut logbook.command("scan --file dump.json"));
        let cpu = children_cpu_seconds() - before;
        [cpu, seconds(|| secrets.iter().for_each(unpack)).1, peak, store_bytes(&logbook)]
    });
    let [cpu, unpacking, peak, store] = [0, 1, 2, 3].map(|it| median(runs.map(|run| run[it])));
    report.figure("CPU for each revision, ms", cpu * 1000.0 / secrets.len() as f64);
    report.target("CPU / undoing base64 and gzip", cpu / unpacking, 6.0);
    report.target("peak MiB", peak, 48.0);
    report.target("store / the Secrets' bytes", store / bytes, 0.25);
}

/// The daemon, on a cluster that holds copies of the history.
pub fn first_sync(report: &mut Report) {
    let Some(secrets) = history() else { return };
    let cluster = Cluster::start();
    let copies = (0..).flat_map(|copy| secrets.iter().map(move |secret| copied(secret, copy)));
    let copies: Vec<_> = copies.take(REVISIONS).collect();
    for secrets in copies.chunk_by(|a, b| a["metadata"]["namespace"] == b["metadata"]["namespace"])
    {
        let name = &secrets[0]["metadata"]["namespace"];
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        cluster.create(&[&[namespace], secrets].concat());
    }
    fleet::first_sync(report, &cluster, REVISIONS);
}

/// The Secrets of the real branch, in the order of a list.
fn history() -> Option<Vec<Value>> {
    let Some(path) = std::env::var_os("CORPUS") else {
        println!("  skipped: name a corpus with CORPUS");
        return None;
    };
    let rows = serde_json::Deserializer::from_reader(BufReader::new(File::open(path).unwrap()));
    let rows = rows.into_iter::<Value>().map(Result::unwrap).filter(|row| row["branch"] == 0);
    let mut secrets: Vec<_> = rows.map(|mut row| row["secret"].take()).collect();
    secrets
        .sort_by_cached_key(|it| ["namespace", "name"].map(|key| it["metadata"][key].to_string()));
    Some(secrets)
}

fn unpack(secret: &Value) {
    let once = BASE64_STANDARD.decode(secret["data"]["release"].as_str().unwrap()).unwrap();
    let gzip = BASE64_STANDARD.decode(once).unwrap();
    std::io::copy(&mut GzDecoder::new(&gzip[..]), &mut std::io::sink()).unwrap();
}

/// In a namespace of its own, which its resources name too.
fn copied(secret: &Value, copy: usize) -> Value {
    let old = secret["metadata"]["namespace"].as_str().unwrap();
    let new = format!("{old:.55}-c{copy}");
    let mut copied = secret.clone();
    copied["data"]["release"] = encode(decode(secret).to_string().replace(old, &new)).into();
    copied["metadata"]["namespace"] = new.into();
    copied
}
