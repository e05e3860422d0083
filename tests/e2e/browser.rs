//! The pages in headless Chromium, driven through WebDriver.

mod clusters;
mod layout;

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    Logbook, Release, Server, eventually, eventually_eq, free_address, get, program, rows, send,
};

const ENTER: char = '\u{e007}';

pub struct Browser {
    session: String,
    _driver: Server,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let (address, profile) = (free_address(), TempDir::new().unwrap());
        let mut driver = program("chromedriver");
        let mut driver = Server::start(
            driver.arg(format!("--port={}", address.port())),
            &profile.path().join("log"),
        );
        driver.wait_until("chromedriver answers", || {
            get(&format!("http://{address}/status")).is_ok()
        });

        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --window-size=1280,1000";
        let mut flags: Vec<_> = flags.split(' ').map(String::from).collect();
        flags.push(format!("--user-data-dir={}", profile.path().join("profile").display()));
        // Chromium's sandbox does not work for root.
        flags
            .extend((profile.path().metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
        let mut options = json!({"args": flags});
        if let Ok(binary) = std::env::var("E2E_CHROMIUM") {
            options["binary"] = binary.into();
        }
        let wishes =
            json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let session = format!("http://{address}/session");
        let reply = send(|client| {
            client.post(&session).json(&json!({"capabilities": {"alwaysMatch": wishes}}))
        });
        let reply = reply.unwrap().json();
        let id =
            reply["value"]["sessionId"].as_str().unwrap_or_else(|| panic!("no browser: {reply}"));
        Self { session: format!("{session}/{id}"), _driver: driver, _profile: profile }
    }

    fn try_command(&self, path: &str, body: Value) -> Result<Value, String> {
        let reply =
            send(|client| client.post(format!("{}/{path}", self.session)).json(&body)).unwrap();
        if reply.status == 200 { Ok(reply.json()["value"].take()) } else { Err(reply.body) }
    }

    pub fn command(&self, path: &str, body: Value) -> Value {
        self.try_command(path, body).unwrap()
    }

    pub fn open(&self, url: &str) {
        self.command("url", json!({"url": url}));
    }

    fn evaluate(&self, expression: &str) -> Value {
        self.command("execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Waits until the element is there.
    pub fn act(&self, selector: &str, action: &str, body: Value) {
        let find = || {
            self.try_command("element", json!({"using": "css selector", "value": selector})).ok()
        };
        let element = eventually(&format!("the page has {selector}"), find);
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.command(&format!("element/{id}/{action}"), body);
    }

    pub fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    pub fn enter(&self, selector: &str, text: &str) {
        self.act(selector, "value", json!({"text": format!("{text}{ENTER}")}));
    }

    #[track_caller]
    pub fn shows(&self, selector: &str, text: &str) {
        let script = json!({"script": "return document.querySelector(arguments[0]).innerText", "args": [selector]});
        eventually_eq(text.to_owned(), || {
            let shown = self.try_command("execute/sync", script.clone()).unwrap_or_default();
            let shown = shown.as_str().unwrap_or_default();
            if shown.contains(text) { text.into() } else { shown.into() }
        });
    }

    /// Among them is whatever the Content-Security-Policy blocked.
    fn errors(&self) -> Vec<Value> {
        rows(&self.command("se/log", json!({"type": "browser"}))).to_vec()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Killing the driver alone would leave Chromium running.
        _ = send(|client| client.delete(&self.session));
    }
}

#[test]
#[ignore = "needs tests/run"]
fn on_call_signs_in_reads_the_finding_and_its_diff_and_acknowledges_it() {
    let logbook = Logbook::new();
    logbook.write("token", "5f1d0c7be3a94c2e8d6b");
    let (daemon, browser) = (logbook.demo("--token-file token"), Browser::start());
    // The demo's other critical finding is out of the way, so that the overview ends up clear.
    let other = logbook.json("findings wiki")[0]["id"].as_str().unwrap().to_owned();
    logbook.run(["ack", &other, "--reason", "the wiki is public now"]).success();
    browser.open(&daemon.url("/"));
    browser.enter("[name=token]", "5f1d0c7be3a94c2e8d6b");
    browser.shows("h1", "1 critical finding open");
    assert_eq!(browser.evaluate("document.cookie"), "");
    // The sign-in page's own status is 401.
    browser.errors();

    browser.click("a.finding");
    browser.shows("h1", "payments-api lost values");
    browser.shows("#fix", "helm rollback payments-api 7 -n pay-prod");
    browser.click("[data-copies=fix]");
    browser.shows("[data-copies=fix]", "Copied");

    browser.click("#compare");
    browser.shows(".deltas", "replicaCount");
    browser.click(".switch a:last-child");
    browser.shows(".deltas", "Deployment/payments-api");
    browser.command("back", json!({}));
    browser.command("back", json!({}));

    browser.enter("[name=reason]", "scaled down for the night");
    browser.shows("#state", "acknowledged");
    let acknowledged = logbook.json("findings payments-api -n pay-prod --state acknowledged");
    assert_eq!(acknowledged[0]["acknowledgement"]["reason"], "scaled down for the night");
    browser.click(".brand");
    browser.shows("h1", "No critical finding is open");
    assert_eq!(browser.errors(), Vec::<Value>::new());

    browser.click(".top button");
    browser.shows("h1", "Sign in");
}

#[test]
#[ignore = "needs tests/run"]
fn markup_in_a_release_stays_text_and_no_page_is_wider_than_a_phone() {
    const MARKUP: &str = "'></a></title></svg></code><marquee>hello</marquee>";
    let mut app = Release::new("shop", "app");
    app.chart_version = MARKUP.into();
    let text = format!("{}\n{MARKUP}\n", "long".repeat(50));
    app.deploy(json!({"replicaCount": 6, "banner": MARKUP, MARKUP: {"text": text}, "text": text}));
    app.deploy(json!({"text": format!("{text}more\n")})).description(MARKUP);
    let logbook = Logbook::of(&app.secrets());
    let id = logbook.json("findings app")[0]["id"].as_str().unwrap().to_owned();
    logbook.run(["ack", &id, "--reason", MARKUP]).success();

    let (daemon, browser) = (logbook.demo(""), Browser::start());
    browser.resize((375, 800));
    let release = ["", "/diff", "/values?revision=1", "/blame?path=banner"]
        .map(|page| format!("/releases/shop/app{page}"));
    for page in release.into_iter().chain([
        "/".into(),
        format!("/findings/{id}"),
        "/changes?release=app".into(),
    ]) {
        browser.open(&daemon.url(&page));
        browser.shows("main", MARKUP);
        assert_eq!(browser.evaluate("document.querySelectorAll('marquee').length"), 0, "{page}");
        let overflow =
            "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(browser.evaluate(overflow), 0, "{page}");
    }
    assert_eq!(browser.errors(), Vec::<Value>::new());
}
