//! A text that no open resource holds appears nowhere, unless it is plainly harmless.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use serde_json::{Value, json};

use super::stores;
use crate::support::{Logbook, Release, dump, get, hotfix, production, rows};

const RELEASES: usize = 12;

/// Each text has one word that stands nowhere else, by which a part of it is found too.
struct Texts {
    random: Rng,
    words: Vec<String>,
}

impl Texts {
    fn text(&mut self) -> String {
        let length = self.random.usize(7..14);
        let word: String = (0..length).map(|_| self.random.lowercase()).collect();
        let texts = [
            word.clone(),
            format!("correct {word} battery"),
            format!("{word}-2031!"),
            format!("https://feed.example.org/{word}?a=b&c"),
            format!("route:\n  receiver: {word}\n"),
            format!("\"å{word}' \\"),
            format!("<masked:0123abcd> {word}"),
            format!("{{{{ \"{word}\" }}}}"),
        ];
        self.words.push(word);
        self.random.choice(texts).unwrap()
    }

    /// A text at some depth of maps and lists.
    fn value(&mut self, text: &str) -> Value {
        let key = self.random.choice(["motto", "name", "admin", "url", "path", "value"]).unwrap();
        match self.random.u8(0..5) {
            0 => json!({key: self.value(text)}),
            1 => json!([self.value(text), "x"]),
            2 => json!([{"name": text}, {"name": "kept"}]),
            _ => text.into(),
        }
    }

    fn history(&mut self, name: &str) -> Vec<Value> {
        let mut app = Release::new("shop", name);
        for _ in 0..5 {
            if !app.revisions.is_empty() && self.random.u8(0..4) == 0 {
                app.reuse_values().manifest("");
                continue;
            }
            let text = self.text();
            let mut values = if self.random.bool() { production() } else { hotfix() };
            let key = self.random.choice(["extra", "env", "resources", "imaeg"]).unwrap();
            values[key] = self.value(&text);
            let secret = json!({
                "kind": "Secret",
                "metadata": {"name": "app", "annotations": {"note": text}},
                "data": {"a": BASE64_STANDARD.encode(&text)},
            });
            let revision = app.deploy(values).manifest(&secret.to_string());
            if self.random.u8(0..4) == 0 {
                revision.status("failed").description(&format!("cannot use {}", json!(text)));
            }
        }
        app.secrets()
    }
}

#[test]
fn a_text_that_no_open_resource_holds_is_in_no_answer_log_metric_or_byte_of_the_file() {
    let mut texts = Texts { random: Rng::with_seed(26), words: Vec::new() };
    let names: Vec<_> = (0..RELEASES).map(|number| format!("app{number}")).collect();
    let secrets: Vec<_> = names.iter().flat_map(|name| texts.history(name)).collect();
    let logbook = Logbook::new();
    logbook.write("dump.json", dump(&secrets));
    let scan = logbook.run("scan --file dump.json");
    let mut seen = vec![scan.stdout, scan.stderr];

    let daemon = logbook.demo("");
    let mut paths = Vec::from(["findings", "changes", "events", "releases"].map(String::from));
    for name in &names {
        paths.push(format!("history?release={name}"));
        for revision in 1..=5 {
            paths.push(format!("blame?release={name}&revision={revision}"));
            paths.push(format!("diff?release={name}&from=1&to={revision}&layer=manifest"));
        }
    }
    for path in paths {
        let reply = get(&daemon.url(&format!("/api/v1/{path}"))).unwrap();
        assert_eq!(reply.status, 200, "{path}");
        seen.push(reply.body);
    }
    seen.push(daemon.metrics().text);

    assert!(rows(&logbook.json("findings --state all")).len() >= RELEASES);
    for word in &texts.words {
        assert_eq!(seen.iter().find(|answer| answer.contains(word)), None, "{word}");
        assert!(!stores(&logbook, word), "{word} is in the file");
    }
}
