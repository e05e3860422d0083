//! Whoever may write a Secret may write anything under Helm's labels.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::await_history;
use crate::support::{Cluster, Logbook, Release, encode, eventually_eq, hotfix, production};

const QUOTED: &str = "hunter2-must-not-be-quoted";

/// Each as `data.release`, with the cause that the log must give.
fn unreadable(good: &Value) -> Vec<(Value, &'static str)> {
    let with = |field: &str, json: &str| {
        let mut record = good.clone();
        record[field] = "PLACEHOLDER".into();
        json!(encode(record.to_string().replace(r#""PLACEHOLDER""#, json)))
    };
    let gzip =
        BASE64_STANDARD.decode(BASE64_STANDARD.decode(encode(good.to_string())).unwrap()).unwrap();
    let mut cases = vec![
        (Value::Null, "no text under the key"),
        (json!(""), "no text under the key"),
        (json!(BASE64_STANDARD.encode(format!("!{QUOTED}!"))), "not base64"),
        (
            json!(BASE64_STANDARD.encode(BASE64_STANDARD.encode(&gzip[..gzip.len() / 2]))),
            "cut short",
        ),
        (json!(encode(QUOTED)), "does not hold a JSON object"),
        (json!(encode(json!([QUOTED]).to_string())), "does not hold a JSON object"),
        (json!(encode(json!({"hello": QUOTED}).to_string())), "`chart` is missing"),
        (with("config", &json!(QUOTED).to_string()), "`config` is missing or of the wrong type"),
        (with("config", "[]"), "`config` is missing or of the wrong type"),
        (with("version", r#""2""#), "`version` is missing or of the wrong type"),
        (
            with("chart", "[null, null, null, null, null]"),
            "`chart` is missing or of the wrong type",
        ),
        (
            with("config", &format!("{}1{}", r#"{"a":"#.repeat(100_000), "}".repeat(100_000))),
            "levels of nesting",
        ),
        (
            with("config", &format!(r#"{{"a":[{}0]}}"#, "0,".repeat(7_000_000))),
            "number and depth of its values",
        ),
        (
            with("config", &json!({"text": " ".repeat(15 << 20)}).to_string()),
            "the texts among its values",
        ),
    ];
    cases.extend(std::iter::repeat_n((json!(encode(vec![b' '; 256 << 20])), "limit of 16 MiB"), 8));
    cases
}

#[test]
#[ignore = "needs tests/run"]
fn each_bad_record_is_counted_and_named_once_and_is_no_loss_of_values() {
    let cluster = Cluster::empty();
    cluster.namespace("bad");
    let mut app = Release::new("bad", "app");
    cluster.create(&[app.deploy(production()).secret()]);
    let cases = unreadable(&app.revisions[0].record);
    let secret = |(data, _): &(Value, &str)| {
        let mut secret = app.deploy(production()).secret();
        secret["data"] = if data.is_null() { json!({}) } else { json!({"release": data}) };
        secret
    };
    let secrets: Vec<_> = cases.iter().map(secret).collect();
    let (listed, watched) = secrets.split_at(secrets.len() - 4);

    cluster.create(listed);
    let logbook = Logbook::on(&cluster);
    let mut daemon = logbook.serve("-n bad");
    cluster.create(watched);
    cluster.kubectl("label secrets -n bad --all touched=yes").success();
    cluster.create(&[app.deploy(production()).secret()]);
    await_history(&logbook, "app", &["1 deployed", &format!("{} deployed", cases.len() + 2)]);
    assert_eq!(daemon.metrics().sum("unreadable_records", &[]), cases.len() as f64);
    assert_eq!(logbook.json("findings --state all"), json!([]));

    #[cfg(target_os = "linux")]
    {
        let status = std::fs::read_to_string(format!("/proc/{}/status", daemon.pid())).unwrap();
        let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap();
        let mebibytes = peak.parse::<u64>().unwrap() >> 10;
        println!("peak memory: {mebibytes} MiB");
        assert!(mebibytes < 200);
    }

    daemon.terminate();
    let restarted = logbook.serve("-n bad");
    assert_eq!(restarted.metrics().sum("unreadable_records", &[]), cases.len() as f64);
    let log = daemon.log() + &restarted.log();
    for (secret, (_, cause)) in secrets.iter().zip(&cases) {
        let name = format!("bad/{} ", secret["metadata"]["name"].as_str().unwrap());
        let lines: Vec<_> = log.lines().filter(|line| line.contains(&name)).collect();
        assert!(matches!(lines[..], [line] if line.contains(cause)), "{name}{cause}: {lines:?}");
    }
    assert!(!log.contains(QUOTED));

    cluster.kubectl("delete secrets -n bad -l touched,version!=1").success();
    cluster.create(&[app.deploy(hotfix()).secret()]);
    eventually_eq([0.0, 8.0], || {
        ["unreadable_records", "values_lost"].map(|name| restarted.metrics().sum(name, &[]))
    });
}
