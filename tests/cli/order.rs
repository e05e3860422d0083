//! The same records give the same answers, however they arrive.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, hotfix, production, rows};

/// Accidents, repairs, a failure, a rollback, a reinstall and more than nine revisions.
fn eventful_history() -> Vec<Value> {
    let mut app = Release::with_accident("shop", "app");
    app.rollback(1);
    app.deploy(json!({"replicaCount": -1})).status("failed");
    app.chart_version = "1.1.0".into();
    app.defaults["config"]["country"] = json!("FI");
    for replicas in 6..12 {
        let mut values = production();
        values["replicaCount"] = json!(replicas);
        app.deploy(values);
    }
    app.deploy(hotfix());
    let mut again = app.reinstalled();
    again.deploy(production());
    again.deploy(json!({}));
    [app.secrets(), again.secrets(), Release::with_accident("other", "app").secrets()].concat()
}

/// Everything on record, but for the times at which it was noticed.
fn answers(logbook: &Logbook) -> Vec<Value> {
    let questions =
        ["releases", "history app -n shop", "findings --state all", "diff app -n shop 3 11 --all"];
    let mut answers = questions.map(|question| logbook.json(question)).to_vec();
    for row in answers.iter_mut().flat_map(|answer| answer.as_array_mut().unwrap()) {
        row.as_object_mut()
            .unwrap()
            .retain(|field, _| !["recorded_at", "detected_at"].contains(&field.as_str()));
    }
    answers
}

#[test]
fn any_order_with_repeats_over_several_scans_gives_the_same_answers() {
    let secrets = eventful_history();
    let expected = answers(&Logbook::of(&secrets));
    assert_eq!(rows(&expected[1]).len(), 13);
    assert!(rows(&column(&expected[2], "state")).contains(&json!("resolved")));

    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let mut arrivals =
            [secrets.clone(), rng.choose_multiple(secrets.iter().cloned(), 5)].concat();
        rng.shuffle(&mut arrivals);
        let logbook = Logbook::new();
        for part in arrivals.chunks(rng.usize(3..=arrivals.len())) {
            logbook.scan(part);
        }
        for (ours, expected) in answers(&logbook).iter().zip(&expected) {
            assert_eq!(ours, expected, "seed {seed}");
        }
    }
}

#[test]
fn a_partial_dump_does_not_mean_that_the_rest_was_deleted() {
    let logbook = Logbook::of(&Release::with_accident("shop", "app").secrets());
    logbook.scan(&Release::with_accident("shop", "other").secrets());

    assert_eq!(column(&logbook.json("history app"), "in_cluster"), json!([true, true]));
    assert_eq!(column(&logbook.json("findings app"), "state"), json!(["open"]));
}
