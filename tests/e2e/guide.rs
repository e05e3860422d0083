//! The commands of `docs/getting-started.md`, in one shell.

use crate::support::{Cluster, HelmVersion, Shell, code_blocks, free_address, repository};

#[test]
#[ignore = "needs tests/run"]
fn the_guide_leads_from_nothing_to_a_page_and_back() {
    let blocks = code_blocks("docs/getting-started.md", "sh");
    // The binary under test stands in for what this installs.
    let (install, steps) = blocks.split_first().unwrap();
    assert_eq!(install, "cargo install --locked --path .\n");

    let cluster = Cluster::empty();
    let mut shell =
        Shell::new(&cluster, HelmVersion::V4).with_program("prometheus").with_program("promtool");
    let [web, metrics, prometheus] = [(); 3].map(|()| free_address().to_string());
    shell.export("HELM_LOGBOOK_LISTEN", web);
    shell.export("HELM_LOGBOOK_METRICS_LISTEN", &metrics);
    let steps =
        steps.concat().replace("127.0.0.1:9732", &metrics).replace("127.0.0.1:9090", &prometheus);
    let stop_servers = "trap 'kill $daemon $prometheus 2>/dev/null || true' EXIT";
    let script = cluster.write("guide.sh", format!("{stop_servers}\n{steps}"));

    shell.run(&format!("ln -s '{}' .", repository("deploy").display())).success();
    let printed = shell.run(&format!("timeout 300 sh -e '{}'", script.display())).success();
    for expected in [
        r#"alertstate="firing""#,
        "lost 3 of the 3 values",
        "Deployment/shop: replicas 3 to 1",
        "The live objects match revision 3.",
        r#"release "shop" uninstalled"#,
    ] {
        assert!(printed.contains(expected), "no {expected} in:\n{printed}");
    }
}
