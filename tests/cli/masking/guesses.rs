//! A mask must not let anybody test a guess.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Logbook, Release, column, encode, hotfix, production, send};

fn with_password(mut values: Value, password: &str) -> Value {
    values["database"] = json!({"password": password});
    values
}

#[test]
fn each_namespace_has_its_own_masks_and_the_key_tells_which_values_are_equal() {
    let passwords = [("shop", "Winter2026"), ("same", "Winter2026"), ("other", "Summer2026")];
    let releases = passwords.map(|(namespace, password)| {
        let mut app = Release::new(namespace, "app");
        app.deploy(with_password(json!({}), password));
        app.secrets()
    });
    let logbook = Logbook::of(&releases.concat());
    assert_ne!(logbook.json("values app -n shop"), logbook.json("values app -n same"));

    assert_eq!(logbook.json("diff app -n shop --from-namespace same"), json!([]));
    let diff = logbook.json("diff app -n shop --from-namespace other");
    assert!(diff[0]["path"] == "database.password" && diff[0]["is_uncertain"].is_null(), "{diff}");
    let drift = logbook.json("drift app -A");
    assert_eq!(column(&drift["rows"][0]["cells"], "is_odd"), json!([true, false, false]));
}

#[test]
fn a_check_on_the_server_answers_a_right_guess_as_it_does_a_wrong_one() {
    let manifest = |password: &str, name: &str| {
        let secret =
            json!({"kind": "Secret", "metadata": {"name": "db"}, "stringData": {"pw": password}});
        format!("{secret}\n---\n{}", json!({"kind": "ConfigMap", "metadata": {"name": name}}))
    };
    let mut app = Release::new("shop", "app");
    app.deploy(with_password(production(), "Winter2026")).manifest(&manifest("Winter2026", "app"));
    let logbook = Logbook::of(&app.secrets());
    let cluster = logbook.json("releases")[0]["cluster"].clone();
    let daemon = logbook.demo("");

    let answer = |guess: &str| {
        let mut app = app.clone();
        let dry_run = app.deploy(with_password(hotfix(), guess)).manifest(&manifest(guess, guess));
        let packed = encode(dry_run.status("pending-upgrade").record.to_string());
        let packed = String::from_utf8(BASE64_STANDARD.decode(packed).unwrap()).unwrap();
        let body =
            json!({"cluster": cluster, "namespace": "shop", "release": "app", "dry_run": packed});
        let reply = send(|client| client.post(daemon.url("/api/v1/check")).json(&body));
        let volatile = regex::Regex::new(r#"<masked:\w+>|"detected_at":"[^"]*""#).unwrap();
        volatile.replace_all(&reply.unwrap().json().to_string(), "*").into_owned()
    };
    let right = answer("Winter2026");
    assert!(right.contains("values-lost") && right.contains("1 masked value"), "{right}");
    assert_eq!(right, answer("Summer2026"));
}

fn logbook_of(releases: [(&str, Value); 2]) -> Logbook {
    let secrets = releases.map(|(namespace, values)| {
        let mut app = Release::new(namespace, "app");
        app.deploy(values).manifest("");
        app.secrets()
    });
    Logbook::of(&secrets.concat())
}

#[test]
fn entries_of_one_name_are_no_list_of_guesses() {
    let entry = |guess: u32| json!({"name": "P", "value": format!("guess-{guess}")});
    let guesses = json!({"env": (0..50).map(entry).collect::<Vec<_>>()});
    let logbook = logbook_of([("shop", json!({"env": [entry(17)]})), ("dev", guesses)]);
    let diff = logbook.json("diff app -n shop --from-namespace dev").to_string();
    assert!(diff.matches("<masked:").count() > 50, "{diff}");
}

#[test]
fn a_text_shows_which_lines_differ_between_namespaces() {
    let text = |middle| json!({"file": format!("first quince\n{middle}\nlast medlar")});
    let logbook = logbook_of([("shop", text("sloe")), ("dev", text("damson"))]);
    let diff = logbook.json("diff app -n shop --from-namespace dev");
    let lines = |side: &str| diff[0][side].as_str().unwrap().lines();
    let same: Vec<_> = lines("before").zip(lines("after")).map(|(a, b)| a == b).collect();
    assert_eq!(same, [true, false, true]);
}

#[test]
fn quoting_a_masked_number_is_a_change() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"account": 48_291_736})).manifest("");
    app.deploy(json!({"account": "48291736"})).manifest("");
    let diff = Logbook::of(&app.secrets()).json("diff app");
    assert_eq!(column(&diff, "path"), json!(["account"]));
    assert!(!diff.to_string().contains("48291736"), "{diff}");
}

#[test]
fn an_error_shows_no_piece_of_a_masked_value() {
    let mut app = Release::new("shop", "app");
    app.deploy(json!({"old": "greengage"})).manifest("");
    let error = r#"Upgrade "app" failed: cannot patch {"a":"greengage"}: parsing "medlar": found in ...|e and damso|..., timed out"#;
    app.deploy(json!({"list": "medlar,quince and damson"}))
        .manifest("")
        .status("failed")
        .description(error);
    let history = Logbook::of(&app.secrets()).json("history app").to_string();
    assert!(
        ["greengage", "medlar", "damso"].iter().all(|piece| !history.contains(piece)),
        "{history}"
    );
    assert!(
        history.contains(r#"Upgrade \"app\" failed: cannot patch"#)
            && history.contains("timed out")
    );
}

#[test]
fn a_check_on_the_server_sees_another_environments_masked_values() {
    let values = |environment: &str| {
        let url = |service| format!("postgres://app@{service}-{environment}/orders");
        json!({"db": url("db"), "cache": url("cache"), "queue": url("queue")})
    };
    let mut app = Release::new("prod", "app");
    app.deploy(values("prod")).manifest("kind: A");
    let logbook = Logbook::of(&app.secrets());
    let cluster = logbook.json("releases")[0]["cluster"].clone();
    let daemon = logbook.demo("");
    let dry_run = app.deploy(values("staging")).manifest("kind: B").status("pending-upgrade");
    let packed = BASE64_STANDARD.decode(encode(dry_run.record.to_string())).unwrap();
    let body = json!({"cluster": cluster, "namespace": "prod", "release": "app", "dry_run": String::from_utf8(packed).unwrap()});
    let reply = send(|client| client.post(daemon.url("/api/v1/check")).json(&body)).unwrap().json();
    assert_eq!(reply["findings"][0]["severity"], "critical", "{reply}");
}
