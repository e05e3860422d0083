//! What can be seen and reached on a small screen, in the dark, and without a mouse.

use rstest::rstest;
use serde_json::{Value, json};

use super::{Browser, ENTER};
use crate::support::{Logbook, Release, production};

const TAB: char = '\u{e004}';
/// More presses of the tab key than any page here needs.
const MOST_STOPS: usize = 120;

/// The lowest contrast of any text with what lies behind it, as WCAG 2 defines that.
const LOWEST_CONTRAST: &str = r#"(() => {
    const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const luminance = (layers) => {
        for (const colour of layers) {
            canvas.fillStyle = colour;
            canvas.fillRect(0, 0, 1, 1);
        }
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
            .map((byte) => byte / 255)
            .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (element) =>
        element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
    const hasText = (element) => [...element.childNodes].some((it) => it.nodeType == 3 && it.data.trim());
    return [...document.querySelectorAll("body :not(svg *, option, .off)")]
        .filter((element) => hasText(element) && element.checkVisibility())
        .map((element) => {
            const [back, text] = [behind(element), [getComputedStyle(element).color]].map(luminance);
            return [Math.max(back / text, text / back), element.outerHTML.slice(0, 80)];
        })
        .sort((a, b) => a[0] - b[0])[0];
})()"#;

impl Browser {
    pub(super) fn emulate(&self, what: &str, parameters: Value) {
        let command = json!({"cmd": format!("Emulation.{what}"), "params": parameters});
        self.command("goog/cdp/execute", command);
    }

    pub(super) fn resize(&self, (width, height): (u32, u32)) {
        let screen =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.emulate("setDeviceMetricsOverride", screen);
    }

    fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| {
            ["keyDown", "keyUp"].map(|stroke| json!({"type": stroke, "value": key}))
        });
        let keyboard = json!({"type": "key", "id": "keys", "actions": Value::from_iter(strokes)});
        self.command("actions", json!({"actions": [keyboard]}));
    }

    #[track_caller]
    fn tab_to(&self, selector: &str) {
        let has_focus = format!("document.activeElement.matches({})", json!(selector));
        let is_reached = (0..MOST_STOPS).any(|_| {
            self.press(&TAB.to_string());
            self.evaluate(&has_focus) == true
        });
        assert!(is_reached, "the tab key does not reach {selector}");
        assert_eq!(self.evaluate("getComputedStyle(document.activeElement).outlineStyle"), "solid");
    }

    fn is_on_first_screen(&self, selector: &str) -> bool {
        let edges = format!("document.querySelector({}).getBoundingClientRect()", json!(selector));
        self.evaluate(&format!("{edges}.height > 0 && {edges}.bottom <= innerHeight")) == true
    }
}

fn demo_finding(logbook: &Logbook) -> String {
    let open = logbook.json("findings payments-api -n pay-prod");
    format!("/findings/{}", open[0]["id"].as_str().unwrap())
}

#[rstest]
#[ignore = "needs tests/run"]
fn what_matters_is_on_the_first_screen_and_every_page_is_legible(
    #[values((390, 720), (1024, 768))] size: (u32, u32),
) {
    let mut app = Release::new("shop", "app");
    let mut values = production();
    values["script"] = json!("set -e\nmigrate --all\n");
    app.deploy(values.clone());
    let mut again = app.reinstalled();
    values["script"] = json!("set -e\nmigrate --none\n");
    again.deploy(json!({}));
    again.deploy(values).status("failed");
    let logbook = Logbook::of(&[app.secrets(), again.secrets()].concat());
    let (daemon, browser) = (logbook.demo(""), Browser::start());
    browser.resize(size);

    let finding = demo_finding(&logbook);
    browser.open(&daemon.url(&finding));
    for part in ["#harm", "#effect", "#fix", "#lost"] {
        assert!(browser.is_on_first_screen(part), "{part}");
    }
    browser.enter("[name=reason]", "night mode");
    browser.shows("#acknowledgement", "night mode");
    assert!(browser.is_on_first_screen("#acknowledgement"));

    let release = ["", "/diff", "/values", "/blame?path=script", "/diff?from=9"]
        .map(|page| format!("/releases/shop/app{page}"));
    let pages = ["/", "/findings?state=all", &finding].map(String::from);
    for scheme in ["light", "dark"] {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        browser.emulate("setEmulatedMedia", json!({"features": features}));
        for page in pages.iter().chain(&release) {
            browser.open(&daemon.url(page));
            let lowest = browser.evaluate(LOWEST_CONTRAST);
            assert!(lowest[0].as_f64().unwrap() >= 4.5, "{page} in {scheme}: {lowest}");
            let root = "document.documentElement";
            let overflow = browser.evaluate(&format!("{root}.scrollWidth - {root}.clientWidth"));
            assert_eq!(overflow, 0, "{page}");
        }
    }

    browser.open(&daemon.url("/releases/shop/app/values?q=replicaCount"));
    browser.shows(".tree", "supplied");
    browser.open(&daemon.url("/releases/shop/app/blame?path=script"));
    let width = |part| browser.evaluate(&format!("document.querySelector('{part}').offsetWidth"));
    assert!(width(".lines").as_f64().unwrap() > 0.9 * width("table").as_f64().unwrap());
}

#[test]
#[ignore = "needs tests/run"]
fn the_keyboard_alone_filters_copies_and_acknowledges() {
    let logbook = Logbook::new();
    let (daemon, browser) = (logbook.demo(""), Browser::start());
    browser.open(&daemon.url("/findings"));
    let clipboard = json!({"descriptor": {"name": "clipboard-read"}, "state": "granted"});
    browser.command("permissions", clipboard);
    let copy_markdown = || {
        browser.tab_to("[data-copies=markdown]");
        browser.press(&ENTER.to_string());
        browser.shows("[data-copies=markdown]", "Copied");
        browser.evaluate("navigator.clipboard.readText()").as_str().unwrap().to_owned()
    };

    browser.tab_to("[name=namespace]");
    browser.press("pay-p");
    browser.tab_to(".filters button");
    browser.press(&ENTER.to_string());
    browser.shows("h1", "Open findings in namespace pay-prod");
    browser.tab_to("a.finding");
    browser.press(&ENTER.to_string());
    browser.shows("h1", "payments-api lost values");
    assert!(copy_markdown().contains("| `replicaCount` | `6` | `2` |"));

    browser.tab_to("[name=reason]");
    browser.press(&format!("night mode{ENTER}"));
    browser.shows("#acknowledgement", "night mode");

    browser.tab_to("#compare");
    browser.press(&ENTER.to_string());
    browser.shows(".deltas", "replicaCount");
    let diff = copy_markdown();
    assert!(diff.contains("revision 7") && diff.contains("| `replicaCount` | removed |"), "{diff}");
    assert_eq!(browser.errors(), Vec::<Value>::new());
}

#[test]
#[ignore = "needs tests/run"]
fn local_time_stands_beside_utc_with_its_day_where_that_differs() {
    let logbook = Logbook::of(&Release::with_accident("shop", "app").secrets());
    let (daemon, browser) = (logbook.demo(""), Browser::start());
    for (zone, shown) in [
        ("UTC", "2026-03-02 10:00 UTC"),
        ("Europe/Berlin", "2026-03-02 10:00 UTC (11:00 GMT+1)"),
        ("America/St_Johns", "2026-03-02 10:00 UTC (06:30 GMT-3:30)"),
        ("Pacific/Kiritimati", "2026-03-02 10:00 UTC (2026-03-03 00:00 GMT+14)"),
    ] {
        browser.emulate("setTimezoneOverride", json!({"timezoneId": zone}));
        browser.open(&daemon.url("/releases/shop/app"));
        assert_eq!(browser.evaluate("document.querySelector('.revisions td').innerText"), shown);
    }
}

#[test]
#[ignore = "needs tests/run"]
fn on_a_phone_pins_stay_apart_and_the_headings_of_drift_stay_in_view() {
    let mut app = Release::new("shop", "app");
    for number in 0..60 {
        app.deploy(Value::from_iter((number..70).map(|key| (format!("key{key}"), key))));
    }
    let mut other = Release::new("other", "app");
    other.deploy(Value::from_iter((0..80).map(|number| (format!("other{number}"), 1))));
    let logbook = Logbook::of(&[app.secrets(), other.secrets()].concat());
    let (daemon, browser) = (logbook.demo(""), Browser::start());
    browser.resize((375, 700));

    browser.open(&daemon.url("/releases/shop/app"));
    let edges = "[...document.querySelectorAll('.plot > svg .pin')]
        .map((pin) => pin.getBoundingClientRect()).flatMap((box) => [box.left, box.right])";
    let edges: Vec<f64> = serde_json::from_value(browser.evaluate(edges)).unwrap();
    assert!(edges.len() > 100 && edges.is_sorted_by(|a, b| a < b), "{edges:?}");

    browser.open(&daemon.url("/drift?release=app"));
    browser.evaluate("document.querySelector('.drift tbody tr:last-child').scrollIntoView(false)");
    let top =
        browser.evaluate("document.querySelector('.drift thead').getBoundingClientRect().top");
    assert!(top.as_f64().unwrap() >= 0.0 && browser.is_on_first_screen(".drift thead"), "{top}");
}
