//! The list of findings, and acknowledging one.

use serde_json::json;

use crate::support::{Daemon, Logbook, Page, Release, hotfix, production, send};

fn rows(page: &Page) -> Vec<String> {
    page.texts(r#"<li class="is-\w+">(.*?)</li>"#)
}

fn post(daemon: &Daemon, path: &str, form: &str) -> Page {
    let reply = send(|client| {
        let request = client.post(daemon.url(path)).body(form.to_owned());
        request.header("content-type", "application/x-www-form-urlencoded")
    });
    reply.unwrap().into()
}

/// With the address of its one finding.
fn with_accident() -> (Logbook, String) {
    let logbook = Logbook::new();
    let found = logbook.scan(&Release::with_accident("shop", "app").secrets());
    (logbook, format!("/findings/{}", found[0]["id"].as_str().unwrap()))
}

#[test]
fn links_narrow_the_list_and_its_heading_names_each_filter() {
    let logbook = Logbook::new();
    let releases = [Release::with_accident("one", "app"), Release::with_near_miss("two", "app")];
    for cluster in ["east", "west"] {
        logbook.scan_cluster(cluster, &releases.clone().map(|it| it.secrets()).concat());
    }
    let daemon = logbook.demo("");

    let both = daemon.page(&daemon.page("/findings").link("2 in one"));
    let places: Vec<_> = both.texts(r#"<span class="where faint">(.*?)</span>"#);
    assert!(["in east / one", "in west / one"].iter().all(|it| places.contains(&it.to_string())));
    let west = daemon.page(&both.link("west"));
    west.says("Open findings in namespace one in cluster west");
    assert_eq!((rows(&west).len(), west.chosen("cluster")), (1, "west".into()));

    let warnings =
        daemon.page("/findings?cluster=east&namespace=&kind=values-lost&severity=warning");
    warnings.says("Open warning values-lost findings in cluster east");
    assert!(matches!(&rows(&warnings)[..], [row] if row.contains("east / two")));

    let namespace = daemon.page(&daemon.page("/?q=two").link("two"));
    namespace.says("No critical finding is open in namespace two");
    assert_eq!(rows(&daemon.page(&namespace.link("1 open"))).len(), 1);
}

#[test]
fn the_worst_is_on_top_and_a_row_says_what_was_lost_and_what_that_did() {
    let mut worst = Release::new("shop", "worst");
    worst.deploy(production());
    worst.deploy(json!({}));
    let mut secrets = worst.secrets();
    for number in 0..19 {
        let mut later = Release::new("shop", &format!("app-{number}"));
        later.clock = worst.clock;
        later.deploy(json!({"replicaCount": 6}));
        later.deploy(json!({}));
        secrets.extend(later.secrets());
    }
    let logbook = Logbook::new();
    logbook.scan_cluster("east", &secrets);
    let daemon = logbook.demo("");

    for path in ["/findings?cluster=east", "/?cluster=east"] {
        let rows = rows(&daemon.page(path));
        assert!(rows[1].starts_with("critical app-"), "{}", rows[1]);
        for words in [
            "worst lost values",
            "resources.{limits,requests}",
            "Deployment/worst: replicas 6 to 2",
        ] {
            assert!(rows[0].contains(words), "{}", rows[0]);
        }
    }
}

#[test]
fn after_a_partial_repair_only_what_is_still_lost_is_named_so() {
    let mut app = Release::with_accident("shop", "app");
    let mut most = production();
    most.as_object_mut().unwrap().remove("podAnnotations");
    app.deploy(most);
    let logbook = Logbook::of(&app.secrets());
    let daemon = logbook.demo("");

    let list = daemon.page("/findings?release=app");
    list.says(r"Still lost podAnnotations.example\.org/team").omits("replicas");
    let finding = daemon.page(&list.link("app lost values"));
    let lost = finding.texts(r#"<dd id="lost">(.*?)</dd>"#);
    assert_eq!(lost, [r#"podAnnotations.example\.org/team "payments" → not set"#]);
}

#[test]
fn an_acknowledgement_comes_first_and_a_closed_row_says_how_it_closed() {
    let (logbook, finding) = with_accident();
    let mut repaired = Release::new("shop", "repaired");
    for values in [production(), hotfix(), production()] {
        repaired.deploy(values);
    }
    logbook.scan(&repaired.secrets());
    let daemon = logbook.demo("");
    assert_eq!(post(&daemon, &finding, "reason=night+mode&for=4h").status, 303);
    daemon.page(&finding).says(" UTC, until 20");

    let text = daemon.page(&finding).text();
    let places = ["Acknowledged by a person night mode 20", "helm rollback"];
    assert!(places.map(|words| text.find(words).unwrap()).is_sorted(), "{text}");
    let row = |name| rows(&daemon.page(&format!("/findings?state=all&release={name}"))).remove(0);
    assert!(row("app").starts_with("acknowledged") && row("app").contains("night mode"));
    assert!(row("repaired").starts_with("resolved") && row("repaired").contains("by revision 3"));
}

#[test]
fn a_second_reason_replaces_the_first_only_once_its_writer_has_seen_that() {
    let (logbook, finding) = with_accident();
    let daemon = logbook.demo("");
    assert_eq!(post(&daemon, &finding, "reason=the+first").status, 303);

    let refused = post(&daemon, &finding, "reason=the+second");
    assert_eq!(refused.status, 409);
    refused.says("Nothing was changed").says("the first");
    assert!(refused.html.contains(r#"value="the second""#));
    daemon.page(&finding).says("the first");

    let seen = refused.texts(r#"name="replaces" value="(.*?)""#).remove(0);
    assert_eq!(post(&daemon, &finding, &format!("reason=the+second&replaces={seen}")).status, 303);
    daemon.page(&finding).says("the second");

    // A tab that still shows the first cannot take back the second.
    assert_eq!(post(&daemon, &finding, &format!("replaces={seen}")).status, 409);
    daemon.page(&finding).says("the second");
}

#[test]
fn a_double_click_acknowledges_once_and_is_no_conflict() {
    let (logbook, finding) = with_accident();
    let daemon = logbook.demo("");
    let click = || post(&daemon, &finding, "reason=night+mode+&for=4h").status;
    let together = std::thread::scope(|scope| {
        [scope.spawn(click), scope.spawn(click)].map(|thread| thread.join().unwrap())
    });
    assert_eq!((together, click()), ([303, 303], 303));
    assert_eq!(logbook.json("events app --kind acknowledgement").as_array().unwrap().len(), 1);
    for other in ["reason=night+mode", "reason=night+mode&for=7d"] {
        assert_eq!(post(&daemon, &finding, other).status, 409, "{other}");
    }
}

#[test]
fn a_reason_that_is_refused_stays_in_the_form() {
    let (logbook, finding) = with_accident();
    let reason = "x".repeat(2001);
    let refused = post(&logbook.demo(""), &finding, &format!("reason={reason}"));
    assert!(refused.status == 400 && refused.html.contains(&format!(r#"value="{reason}""#)));
}

#[test]
fn a_wrong_name_gets_no_all_clear_but_links_to_the_right_ones() {
    let logbook = Logbook::new();
    for cluster in ["east", "west"] {
        logbook.scan_cluster(cluster, &Release::with_accident("billing", "app").secrets());
    }
    let daemon = logbook.demo("");
    for (path, status, choice) in [
        ("/releases/billing/app/values?q=replica", 400, "west / billing / app"),
        ("/releases/shop/app?cluster=east", 404, "east / billing / app"),
        ("/findings?namespace=biling", 404, "billing"),
        ("/findings?cluster=eats", 404, "east"),
        ("/findings?namespace=shop&release=app", 404, "east / billing / app"),
        ("/findings?severity=high", 400, "critical"),
        ("/?namespace=biling", 404, "billing"),
        ("/findings/0", 404, "All findings"),
    ] {
        let page = daemon.any_page(path);
        assert_eq!(page.status, status, "{path}: {}", page.text());
        page.omits("--").omits(" -n").omits("helm-logbook findings").omits("finding is open");
        daemon.page(&page.link(choice)).says("app");
    }
    assert_eq!(daemon.any_page("/findings?namespace=biling").chosen("namespace"), "biling");
}
