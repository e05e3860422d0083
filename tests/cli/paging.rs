//! Changes and events in pages, through the API and on the page.

use regex::Regex;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Logbook, Release, get, odd_history, pages, rows};

fn odd_fleet() -> Logbook {
    let secrets = (0..8).flat_map(|seed| odd_history(seed, "shop", &format!("app-{seed}")));
    Logbook::of(&secrets.collect::<Vec<_>>())
}

#[test]
fn pages_add_up_to_the_whole_list_and_to_its_count() {
    let logbook = odd_fleet();
    let daemon = logbook.demo("");
    for (list, filter) in [
        ("changes", ""),
        ("changes", "source=user&since=2026-03-02T11:00:00Z"),
        ("changes", "path=env"),
        ("changes", "path=*.value&until=2026-03-02T13:00:00Z"),
        ("changes", "path=replicaCount&since=2026-03-02T10:00:00.5Z"),
        ("changes", "path=podAnnotations.example.org/team&release=app-3"),
        ("events", ""),
        ("events", "kind=failure"),
        ("events", "kind=page"),
    ] {
        let url = daemon.url(&format!("/api/v1/{list}?{filter}&page_size="));
        let whole = get(&format!("{url}10000")).unwrap().json()[list].clone();
        let size = rows(&whole).len().div_ceil(9);
        let pages = pages(&format!("{url}{size}"));
        assert!(pages.len() > 1, "{list} {filter}");
        let items = pages.iter().flat_map(|page| rows(&page.json()[list]).to_vec());
        assert_eq!(items.collect::<Value>(), whole, "{list} {filter}");
        assert_eq!(pages[0].headers["total-count"], rows(&whole).len().to_string(), "{filter}");
    }
}

#[rstest]
fn a_cursor_outlasts_later_items_but_not_new_ones_before_it(
    #[values("changes", "events")] list: &str,
) {
    let mut apps: Vec<_> = (0..24).map(|n| Release::new("shop", &format!("app-{n}"))).collect();
    // All are installed at one instant.
    apps.iter_mut().for_each(|app| _ = app.deploy(json!({})));
    let secrets = |apps: &[Release]| apps.iter().flat_map(Release::secrets).collect::<Vec<_>>();
    let logbook = Logbook::of(&secrets(&apps[..4]));
    let url = format!("/api/v1/{list}?page_size=3");
    let first = get(&logbook.demo("").url(&format!("{url}&cluster=default"))).unwrap();
    let cursor = first.headers["next-cursor"].to_str().unwrap();
    let second = || get(&logbook.demo("").url(&format!("{url}&cluster=default&cursor={cursor}")));
    let fourth = second().unwrap().json()[list][0].clone();

    apps[0].deploy(json!({"replicaCount": 9}));
    logbook.scan(&secrets(&apps[..4]));
    assert_eq!(second().unwrap().json()[list][0]["revision_id"], fourth["revision_id"]);
    logbook.scan(&secrets(&apps));
    assert_eq!(second().unwrap().status, 409);
}

#[test]
fn many_large_installs_in_one_week_make_a_page() {
    let installs = (0..35).flat_map(|number| {
        let mut app = Release::new("shop", &format!("app-{number}"));
        app.defaults = (0..1500).map(|key| (format!("key{key}"), key)).collect();
        app.deploy(json!({}));
        app.secrets()
    });
    let logbook = Logbook::of(&installs.collect::<Vec<_>>());
    let daemon = logbook.demo("");
    let page = get(&daemon.url("/changes?cluster=default&since=2026-03-01")).unwrap();
    assert!(page.status == 200 && page.body.contains("1488 more"));
    assert_eq!(
        get(&daemon.url("/api/v1/changes?cluster=default")).unwrap().headers["total-count"],
        "52500"
    );
}

#[rstest]
fn a_deploy_between_two_pages_repeats_no_row(#[values("", "replicaCount")] path: &str) {
    let mut app = Release::new("shop", "app");
    (0..30).for_each(|number| _ = app.deploy(json!({"replicaCount": number + 10})));
    let logbook = Logbook::of(&app.secrets());
    let page = |link: &str| get(&logbook.demo("").url(link)).unwrap().body;
    let numbers = |page: &str| -> Vec<u32> {
        let link = Regex::new(r">revision (\d+)<").unwrap();
        link.captures_iter(page).map(|found| found[1].parse().unwrap()).collect()
    };
    let first = page(&format!("/changes?release=app&path={path}"));
    app.deploy(json!({"replicaCount": 99}));
    logbook.scan(&app.secrets());
    let next = Regex::new(r#"href="([^"]*)">Next"#).unwrap().captures(&first).unwrap();
    let second = page(&next[1].replace("&#38;", "&"));
    assert_eq!([numbers(&first), numbers(&second)].concat(), Vec::from_iter((1..=30).rev()));
}
