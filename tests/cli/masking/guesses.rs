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
