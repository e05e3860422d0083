//! `masking: strict`.

use serde_json::json;

use super::{is_masked, stores, with_masking};
use crate::support::{Logbook, Release};

#[test]
fn only_what_is_plainly_harmless_or_exempt_stays_readable() {
    let readable = json!({
        "count": 6, "on": true, "quoted": "false", "memory": "1536Mi", "timeout": "1h30m",
        "host": "db.example.org:5432", "address": "10.0.0.0/8", "chart": "1.4.0",
        "sidecar": "ghcr.io/acme/proxy:v2-alpine", "image": {"repository": "acme/app", "tag": "latest"},
        "exempt": "anything", "default": "as shipped",
    });
    let hidden = json!({
        "word": "sunflower", "login": "app:tiger", "dotted": "correct.horse.battery", "pin": 482_913,
        "url": "https://example.org/x", "path": "/srv/x", "short": "a", "template": "{{ a }} b {{ c }}",
    });
    let mut app = Release::new("shop", "app");
    app.defaults["readable"] = json!({"default": "as shipped"});
    app.deploy(json!({"readable": readable, "hidden": hidden}));
    let logbook = with_masking(Logbook::new(), "masking: strict, notSensitive: ['*.exempt']");
    logbook.scan(&app.secrets());

    let shown = logbook.json("values app");
    assert_eq!(shown["readable"], readable);
    assert!(shown["hidden"].as_object().unwrap().values().all(is_masked), "{shown}");
}

#[test]
fn a_reused_value_does_not_pass_for_a_default_when_its_first_revision_is_not_on_record() {
    let values = json!({"motto": "sunflower"});
    let mut app = Release::new("shop", "app");
    app.deploy(values.clone());
    app.defaults["motto"] = values["motto"].clone();
    app.deploy(values);
    let logbook = with_masking(Logbook::new(), "masking: strict");
    logbook.scan(&app.secrets()[1..]);
    assert!(is_masked(&logbook.json("values app")["motto"]));
}

#[test]
fn turning_it_on_erases_and_only_saying_standard_turns_it_off() {
    let mut app = Release::new("shop", "app");
    for revision in 0..20 {
        app.deploy(
            json!({"motto": format!("sunflower {revision}"), "filler": "x".repeat(revision * 40)}),
        );
    }
    let mut logbook = Logbook::of(&app.secrets());
    assert!(stores(&logbook, "sunflower"));
    for (rule, is_readable) in
        [("masking: strict", false), ("", false), ("masking: standard", true)]
    {
        logbook = with_masking(logbook, rule);
        logbook.scan(&[]);
        assert_eq!(stores(&logbook, "sunflower"), is_readable, "{rule}");
    }
}

#[test]
fn neither_a_note_nor_a_hidden_default_nor_a_manifest_gives_a_text_away() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({}));
    app.defaults["motto"] = json!("reused-words");
    let names = json!([{"name": "sunflower"}, {"name": "marigold"}, {"name": "aster"}]);
    let values = json!({"motto": "new", "allow": names, "words": "violet-otter\nred kite flies\n"});
    let file =
        "kind: ConfigMap\ndata:\n  a: |\n    list:\n      violet-otter\n      red kite flies\n";
    app.deploy(values).manifest(file);
    app.deploy(json!({"allow": [{"name": "aster"}]}));
    let logbook = with_masking(Logbook::new(), "masking: strict");
    logbook.scan(&app.secrets()[1..]);

    assert!(logbook.json("findings --state all").to_string().contains("Lost 2 of 3 items."));
    assert!(!stores(&logbook, "sunflower") && !stores(&logbook, "reused-words"));
    let diff = logbook.json("diff app --manifest").to_string();
    assert!(diff.contains("list:") && !diff.contains("otter") && !diff.contains("kite"), "{diff}");
}
