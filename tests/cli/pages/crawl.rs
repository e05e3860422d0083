//! Every link of every page, over histories in which all that can be odd is.

use std::collections::BTreeSet;

use fastrand::Rng;
use regex::Regex;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, hotfix, production};

const PASSWORD: &str = "correct-horse-battery";
/// The second is named as on EKS.
const CLUSTERS: [&str; 2] = ["east", "arn:aws:eks:eu-west-1:1:cluster/prod"];

fn values(random: &mut Rng) -> Value {
    let mut values = if random.u8(..4) == 0 { hotfix() } else { production() };
    let shapes = [
        json!(null),
        json!({}),
        json!("one\ntwo\n"),
        json!({"policy.csv": format!("p, {}\ng, admin\n", random.u8(..3))}),
        json!([{"name": "a", "value": random.u8(..3)}, {"name": "b"}]),
        json!([random.u8(..3)]),
    ];
    for key in ["odd key?&#/", " ", ""] {
        if random.bool() {
            values[key] = random.choice(&shapes).unwrap().clone();
        }
    }
    values["database"] = json!({"password": PASSWORD});
    values
}

/// The Secrets of one installation, of which some were never seen.
fn installation(random: &mut Rng, app: &mut Release) -> Vec<Value> {
    let mut secrets = Vec::new();
    for _ in 0..random.usize(1..6) {
        let written = app.revisions.len();
        match random.u8(..9) {
            0 | 1 => _ = app.deploy(values(random)).status("failed"),
            2 => _ = app.deploy(values(random)).status("pending-upgrade"),
            3 if written > 0 => _ = app.rollback(random.usize(1..=written)),
            4 if written > 0 => {
                app.chart_version = format!("2.{written}.0");
                app.reuse_values();
            }
            // Helm's Secrets go back, so that a number is used again.
            5 if written > 1 => {
                secrets.push(app.revisions.pop().unwrap().status("superseded").secret());
                app.deploy(values(random));
            }
            _ => _ = app.deploy(values(random)),
        }
    }
    if random.u8(..4) == 0 {
        app.revisions.last_mut().unwrap().status("uninstalled");
    }
    secrets.extend(app.secrets());
    let last = secrets.pop();
    secrets.retain(|_| random.u8(..4) > 0);
    secrets.into_iter().chain(last).collect()
}

fn history(random: &mut Rng, namespace: &str) -> Vec<Value> {
    let mut app = Release::new(namespace, "app");
    app.defaults = json!({"replicaCount": 2, "image": {"tag": "1.0.0"}});
    let mut secrets = installation(random, &mut app);
    if random.bool() {
        secrets.extend(installation(random, &mut app.reinstalled()));
    }
    secrets
}

#[rstest]
fn every_link_leads_to_an_answer_and_none_to_a_password(#[values(1, 2, 3)] seed: u64) {
    let (mut random, logbook) = (Rng::with_seed(seed), Logbook::new());
    for cluster in CLUSTERS {
        let secrets = ["one", "two"].map(|namespace| history(&mut random, namespace));
        logbook.scan_cluster(cluster, &secrets.concat());
    }
    let daemon = logbook.demo("");

    // A link to the period up to now is a new one every second.
    let now = Regex::new("until=[^&]*").unwrap();
    let mut seen = BTreeSet::new();
    let mut waiting = vec![("/".to_owned(), String::new())];
    let mut oddities = BTreeSet::new();
    while let Some((path, from)) = waiting.pop() {
        let page = daemon.any_page(&path);
        let is_answer = page.status == 200 && !page.html.contains(r#"role="alert""#);
        assert!(is_answer, "{from} links to {path}: {}", page.text());
        assert!(!page.html.contains(PASSWORD), "{path}");
        // Only a finding can name a key that has never had a value.
        let is_empty = page.html.contains(r#"id="never-set""#);
        assert!(
            !is_empty || from.starts_with("/findings/"),
            "{from} links to {path}: {}",
            page.text()
        );

        let odd = ["status failed", r##"href="#missing""##, r##"href="#reinstalled""##];
        oddities.extend(odd.into_iter().filter(|mark| page.html.contains(mark)));
        // The demo's own releases are not odd.
        for (_, link) in page.links().into_iter().filter(|(_, it)| !it.contains("cluster=demo")) {
            if seen.insert(now.replace(&link, "until=").into_owned()) {
                waiting.push((link, path.clone()));
            }
        }
    }
    assert_eq!(oddities.len(), 3, "this seed gives only {oddities:?}");
    let views = ["/findings/", "layer=manifest", "origin=supplied", "path=odd+key", "cluster=arn"];
    for view in views {
        assert!(seen.iter().any(|link| link.contains(view)), "no link has {view}");
    }
}
