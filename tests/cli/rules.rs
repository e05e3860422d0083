//! A verdict on record is told from one of today's rules by `RULES_VERSION`, and history is masked
//! anew when that rises. So no verdict and no mask may change without it.

use serde_json::{Value, json};

use crate::support::{Database, Logbook, Release, hotfix, production, repository, rows};

/// Each version of the rules with the digest of its verdicts. Add a line; never edit one that was
/// released.
const VERDICTS: &[(&str, &str)] = &[
    ("2", "8389eab8a4f6f064"),
    ("3", "8389eab8a4f6f064"),
    ("4", "8389eab8a4f6f064"),
    ("5", "561254570ba351fe"),
    ("6", "310fc80894659674"),
];

/// The same for what is masked.
const MASKS: &[(&str, &str)] = &[("5", "e1a483ac2cc7cd74"), ("6", "e1a483ac2cc7cd74")];

/// One step of a team that mostly edits, and now and then has an accident. It returns what is
/// supplied.
fn next_values(
    random: &mut fastrand::Rng,
    file: &mut Value,
    earlier: &[Value],
    release: &mut Release,
) -> Value {
    let mut accident = file.clone();
    match random.u8(0..16) {
        0 => return hotfix(),
        1 => accident["config"]["gatewayUrl"] = json!(""),
        2 => {
            accident["image"]["resources"] =
                accident.as_object_mut().unwrap().remove("resources").unwrap()
        }
        3 => return earlier[random.usize(..earlier.len())].clone(),
        4 => {
            accident["config"] =
                json!({"profile": "staging", "gatewayUrl": "https://pay.staging.example.org"})
        }
        5 => accident.as_object_mut().unwrap().retain(|_, _| random.bool()),
        6 => accident["replicaCuont"] = json!(3),
        7 => {
            let major = random.u8(1..4);
            let defaults = release.defaults.as_object_mut().unwrap();
            let section =
                defaults.remove("config").or_else(|| defaults.remove("settings")).unwrap();
            defaults.insert(if major == 3 { "settings" } else { "config" }.into(), section);
            release.chart_version = format!("{major}.0.0");
        }
        edit => {
            match edit {
                8 => file["replicaCount"] = json!(random.u8(3..20)),
                9 => file["database"] = json!({"password": format!("pass-{}", random.u32(..))}),
                10 => _ = file.as_object_mut().unwrap().remove("podAnnotations"),
                11 => {
                    file["env"] = (0..random.u8(1..4))
                        .map(|n| json!({"name": format!("V{n}"), "value": "x"}))
                        .collect()
                }
                _ => file["image"]["tag"] = json!(format!("1.{}.0", earlier.len() + 4)),
            }
            return file.clone();
        }
    }
    accident
}

fn history(seed: u64) -> Vec<Value> {
    let (mut random, mut release) =
        (fastrand::Rng::with_seed(seed), Release::new("shop-prod", &format!("app{seed}")));
    let (mut file, mut earlier) = (production(), vec![production()]);
    release.deploy(production());
    for _ in 0..25 {
        let supplied = next_values(&mut random, &mut file, &earlier, &mut release);
        earlier.push(file.clone());
        release.clock += jiff::SignedDuration::from_hours(random.i64(0..400));
        let revision = release.deploy(supplied);
        if random.u8(0..12) == 0 {
            revision.status("failed");
        }
    }
    release.secrets()
}

#[test]
fn verdicts_change_only_with_the_version_of_the_rules() {
    let logbook = Logbook::of(&(0..12).flat_map(history).collect::<Vec<_>>());
    let findings = logbook.json("findings --state all");
    let fields = [
        "id",
        "severity",
        "state",
        "resolved_revision",
        "summary",
        "reasons",
        "score",
        "keys",
        "outstanding",
    ];
    let mut verdicts: Vec<_> = rows(&findings)
        .iter()
        .map(|row| json!(fields.map(|name| &row[name])).to_string())
        .collect();
    verdicts.sort();
    // Each database has a key of its own.
    let text = regex::Regex::new("<masked:[0-9a-f]{8}>")
        .unwrap()
        .replace_all(&verdicts.concat(), "masked")
        .into_owned();
    for outcome in ["default", "removed", "shrunk", "replaced", "ignored", "blanked"] {
        assert!(
            text.contains(&format!(r#""outcome":"{outcome}""#)),
            "the history has no key that is {outcome}"
        );
    }

    let rules = Database::read(&logbook.db()).texts("SELECT rules FROM release");
    let (version, digest) =
        (rules[0].split('-').next().unwrap(), blake3::hash(text.as_bytes()).to_hex());
    assert_eq!(
        VERDICTS.last(),
        Some(&(version, &digest[..16])),
        "if verdicts were meant to change, raise RULES_VERSION and add its line to VERDICTS"
    );
}

#[test]
fn masks_change_only_with_the_version_of_the_rules() {
    let table = std::fs::read_to_string(repository("tests/masking/forms-1.yaml")).unwrap();
    let mut secrets = Vec::new();
    for (number, form) in serde_saphyr::from_str::<Vec<Value>>(&table).unwrap().iter().enumerate() {
        let text = form["values"].as_str().unwrap();
        let values: Value = serde_saphyr::from_str(text).unwrap();
        let values: Value =
            serde_json::from_str(&values.to_string().replace("@PW@", "sunflower")).unwrap();
        // As the fields of a resource, within a file, and nowhere.
        let file = json!({"kind": "ConfigMap", "data": {"file": text}}).to_string();
        for (way, manifest) in [None, Some(&*file), Some("")].into_iter().enumerate() {
            let mut release = Release::new("shop", &format!("app-{number}-{way}"));
            let revision = release.deploy(values.clone());
            if let Some(manifest) = manifest {
                revision.manifest(manifest);
            }
            secrets.extend(release.secrets());
        }
    }
    let logbook = Logbook::of(&secrets);
    let mut database = Database::read(&logbook.db());
    let sql = "SELECT value FROM revision_values WHERE origin = 'supplied' ORDER BY release, path";
    let values = database.texts(sql).join("\n");
    let text = regex::Regex::new("<masked:[0-9a-f]{8}>").unwrap().replace_all(&values, "masked");

    let rules = database.texts("SELECT rules FROM release");
    let (version, digest) =
        (rules[0].split('-').next().unwrap(), blake3::hash(text.as_bytes()).to_hex());
    assert_eq!(
        MASKS.last(),
        Some(&(version, &digest[..16])),
        "if masks were meant to change, raise RULES_VERSION and add its line to MASKS"
    );
}
