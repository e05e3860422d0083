//! Seeded histories with all that is odd: failures, rollbacks, gaps and reinstalls.

use serde_json::{Value, json};

use super::Release;

/// The Secrets of one release, of all its installations.
pub fn odd_history(seed: u64, namespace: &str, name: &str) -> Vec<Value> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut release, mut secrets) = (Release::new(namespace, name), Vec::new());
    for _ in 0..random.usize(4..14) {
        let count = release.revisions.len();
        match random.u8(0..10) {
            0 if count > 0 => {
                secrets.extend(release.secrets());
                release = release.reinstalled();
                release.deploy(values(&mut random));
            }
            1 if count > 1 => {
                release.rollback(random.usize(1..count));
            }
            2 | 3 => {
                let failure = format!("Upgrade \"{name}\" failed: timed out");
                release.deploy(values(&mut random)).status("failed").description(&failure);
            }
            4 => {
                release.chart_version = format!("1.{}.0", random.u8(1..));
                release.defaults["timeout"] = random.u8(..3).into();
                release.deploy(values(&mut random));
            }
            _ => {
                release.deploy(values(&mut random)).label("ticket", &format!("CHG-{count}"));
            }
        }
    }
    let mut last = release.secrets();
    if last.len() > 3 && random.bool() {
        last.remove(1);
    }
    [secrets, last].concat()
}

fn values(random: &mut fastrand::Rng) -> Value {
    let names = ["A", "B", "C", "D"].into_iter();
    let mut env: Vec<_> =
        names.map(|name| json!({"name": name, "value": random.u8(..2)})).collect();
    env.retain(|_| random.u8(..4) > 0);
    let mut values = json!({
        "replicaCount": random.u8(1..4),
        "image": {"tag": format!("1.{}", random.u8(..3))},
        "env": env,
        "resources": random.choice([json!(null), json!({}), json!({"limits": {"cpu": 1}})]),
        "extra": random.choice([json!("flat"), json!({"value": true}), json!([1, 2])]),
        "podAnnotations": {"example.org/team": random.choice(["pay", "shop"])},
    });
    values.as_object_mut().unwrap().retain(|_, _| random.u8(..5) > 0);
    values
}
