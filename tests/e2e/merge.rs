//! Random defaults and supplied values go through real Helm, and our computed values must be
//! Helm's.

use std::collections::BTreeSet;

use fastrand::Rng;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Cluster, HelmVersion, Logbook};

const SEEDS: u64 = 6;
/// Top-level keys merge independently, so one release tries this many cases.
const WIDTH: usize = 300;

fn random_value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 7 } else { 14 }) {
        0 | 1 => Value::Null,
        2 => json!({}),
        3 => json!(rng.i32(-1..3)),
        4 => rng
            .choice([
                json!(""),
                json!("text"),
                json!("1.10"),
                json!(false),
                json!(true),
                json!(0.5),
            ])
            .unwrap(),
        5 => json!([]),
        6 => (0..rng.u8(1..3)).map(|_| random_value(rng, depth.saturating_sub(1))).collect(),
        // Few names, so that the two sides often meet.
        _ => random_map(rng, ["a", "b", "c.d"].map(String::from), depth - 1),
    }
}

fn random_map(rng: &mut Rng, keys: impl IntoIterator<Item = String>, depth: u8) -> Value {
    keys.into_iter()
        .filter_map(|key| (rng.u8(..4) > 0).then(|| (key, random_value(rng, depth))))
        .collect()
}

fn random_document(rng: &mut Rng) -> String {
    random_map(rng, (0..WIDTH).map(|n| format!("key{n}")), 3).to_string()
}

/// Equality; without `exact_nulls`, a null in a map is as good as no key.
pub fn agree(ours: &Value, helms: &Value, exact_nulls: bool) -> bool {
    match (ours, helms) {
        (Value::Object(a), Value::Object(b)) if !exact_nulls => {
            a.keys().chain(b.keys()).all(|key| agree(&ours[key], &helms[key], false))
        }
        _ => ours == helms,
    }
}

#[rstest]
#[ignore = "needs tests/run"]
fn computed_values_are_those_of_helm(
    #[values(HelmVersion::V3, HelmVersion::V4)] version: HelmVersion,
) {
    let cluster = Cluster::empty();
    let helm = cluster.helm(version, "merge");
    cluster.write("chart/Chart.yaml", "apiVersion: v2\nname: random\nversion: 1.0.0\n");
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        for file in ["chart/values.yaml", "first.yaml", "second.yaml"] {
            cluster.write(file, random_document(&mut rng));
        }
        helm.run(format!("install seed-{seed} chart -f first.yaml"));
        helm.run(format!("upgrade seed-{seed} chart --reuse-values -f second.yaml"));
    }
    let logbook = Logbook::on(&cluster);
    logbook.json("scan");

    let exact_nulls = helm.has_reference_null_rules();
    for (seed, revision) in (0..SEEDS).flat_map(|seed| [(seed, 1), (seed, 2)]) {
        let which = format!("seed-{seed} --revision {revision}");
        let supplied = helm.values(which.as_str());
        assert_eq!(logbook.json(format!("values {which} --reveal")), supplied, "{which}");

        let (ours, helms) = (
            logbook.json(format!("values {which} --all --reveal")),
            helm.values(which.clone() + " --all"),
        );
        let keys: BTreeSet<_> =
            [&ours, &helms].into_iter().flat_map(|all| all.as_object().unwrap().keys()).collect();
        assert!(keys.len() > WIDTH / 2, "{which} has too few values to prove anything");
        for key in keys {
            let only = |all: &Value| -> Value {
                all.get(key).map(|value| (key, value.clone())).into_iter().collect()
            };
            let (ours, helms) = (only(&ours), only(&helms));
            assert!(
                agree(&ours, &helms, exact_nulls),
                "{which}: {} gives {ours}, but Helm {helms}",
                only(&supplied)
            );
        }
    }
}
