//! `--keep-upgrade`.

use serde_json::json;

use super::assert_says;
use crate::recovery::app::{HOTFIX, INSTALL, with_each_helm};
use crate::recovery::charts::Chart;

#[test]
#[ignore = "needs tests/run"]
fn all_is_as_it_was_but_for_the_new_image() {
    with_each_helm(|mut app| {
        // From a file the number renders with an exponent, and so it must again.
        app.cluster.write("large.yaml", "config: {maxBytes: 1500000}");
        app.name_chart(Chart::First);
        let cases = [("--set config.maxBytes=1500000", "1500000"), ("-f large.yaml", "1.5e+06")];
        for ((flags, rendered), logbook) in cases.into_iter().zip([String::new(), app.db()]) {
            app.helm.run(format!("{} {flags}", INSTALL.replace("install", "upgrade --install")));
            let mut expected = app.live();
            assert_eq!(expected["ConfigMap/app"]["MAX_BYTES"], rendered);
            app.deploy(HOTFIX);
            app.kubectl("scale deployment app --replicas=9");

            app.fix(&format!("--keep-upgrade --yes {logbook}")).success();
            let image =
                &mut expected["Deployment/app"]["template"]["spec"]["containers"][0]["image"];
            *image = image.as_str().unwrap().replace("1.4.0", "1.4.1").into();
            assert_eq!(app.live(), expected);
            app.assert_no_page();
        }
    });
}

#[test]
#[ignore = "needs tests/run"]
fn without_the_values_or_their_chart_nothing_is_deployed() {
    with_each_helm(|mut app| {
        app.deploy(INSTALL);
        app.deploy(HOTFIX);
        assert_says(&app.fix("--keep-upgrade --yes").exits(2), &["--chart"]);
        app.name_chart(Chart::Minor);
        assert_says(&app.fix("--keep-upgrade --yes").exits(2), &["1.1.0", "1.0.0"]);

        app.name_chart(Chart::First);
        app.helm.run(format!("{HOTFIX} --history-max 2"));
        app.pages();
        std::fs::remove_file(app.logbook.db().with_file_name("logbook.key")).unwrap();
        assert_says(&app.fix(&format!("--keep-upgrade --yes {}", app.db())).exits(2), &["key"]);
        assert_says(&app.fix("--keep-upgrade --yes").exits(2), &["name the logbook"]);
        assert_eq!(json!(app.descriptions_after(3)), json!([]));
    });
}
