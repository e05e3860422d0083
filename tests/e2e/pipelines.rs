//! The manual's recipe for helmfile, with real helmfile.

use serde_json::{Value, json};

use crate::support::{Cluster, HelmVersion, Shell, code_blocks, column};

fn release(name: &str, namespace: &str, values: &[&str]) -> Value {
    json!({"name": name, "namespace": namespace, "chart": "./chart", "values": values})
}

fn recipe() -> String {
    let recipes = code_blocks("docs/prevention.md", "sh");
    recipes.iter().find(|recipe| recipe.starts_with("helmfile")).unwrap().trim().to_owned()
}

#[test]
#[ignore = "needs tests/run"]
fn check_judges_every_release_of_a_helmfile_and_passes_none_that_it_did_not_see() {
    let cluster = Cluster::empty().with_chart();
    let recipe = recipe();
    let script = cluster.write("helm-dry-run", &code_blocks("docs/prevention.md", "bash")[0]);
    cluster.write("hotfix.yaml", "image: {tag: 1.4.1}");
    cluster.write("broken.yaml", "image: text");

    for version in HelmVersion::BOTH {
        let helm = cluster.helm(version, &version.to_string());
        let release = |name, file| release(name, &helm.namespace, &[file]);
        let mut shell = Shell::new(&cluster, version).with_program("helmfile");
        shell.export("HELMFILE_FILE_PATH", cluster.path("helmfile.yaml"));
        shell.run(&format!("install {} .", script.display())).success();
        let check = |releases: &[Value], flags: &str| {
            cluster.write("helmfile.yaml", format!("releases: {}\n", json!(releases)));
            shell.run(&format!("{recipe} {flags}"))
        };
        for name in ["a", "b", "c"] {
            helm.run(format!("install {name} chart -f prod.yaml"));
        }
        let sound = release("b", "prod.yaml");

        let with_new = check(&[sound.clone(), release("new", "prod.yaml")], "").exits(0);
        assert_eq!(with_new.stderr.matches("and not page").count(), 2, "{}", with_new.stderr);

        let two_losses = [release("c", "hotfix.yaml"), sound.clone(), release("a", "hotfix.yaml")];
        let findings = check(&two_losses, "-o json").exits(1).json();
        assert_eq!(column(&findings, "release"), json!(["a", "c"]), "{version}");
        let comment = check(&two_losses, "-o markdown").exits(1).stdout;
        assert!(comment.contains(&format!("### critical values-lost: `{version}/c` revision 2")));
        assert!(comment.contains("Revision 2 of b in"), "{comment}");

        // The shell has no pipefail, so only `check` can fail the line.
        let error = check(&[sound.clone(), release("a", "broken.yaml")], "").error();
        assert!(error.contains("helmfile failed"), "{error}");

        let mut unwanted = release("c", "prod.yaml");
        unwanted["installed"] = false.into();
        check(&[sound, unwanted], "").exits(0);

        let without_script = recipe.replace(r#"--helm-binary "$PWD/helm-dry-run""#, "");
        assert_ne!(without_script, recipe);
        shell.run(&without_script).error();
        for command in ["sync", "destroy"] {
            shell.run(&recipe.replace("diff", command)).error();
        }
        let untouched = helm.try_run("list -o json").json();
        assert_eq!(column(&untouched, "revision"), json!(["1", "1", "1"]));
    }
}
