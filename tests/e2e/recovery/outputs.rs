//! The output of `recover-values` and `export-secret`, given to real Helm and kubectl.

use serde_json::{Value, json};

use crate::support::{Cluster, HelmVersion, Logbook, column, production};

/// Texts that YAML takes for something else, or changes, unless they are written with care.
fn awkward() -> Value {
    let long = "word  ".repeat(40);
    let texts = [
        "1.10",
        "NO",
        "0755",
        "on",
        "y",
        "~",
        "null",
        "",
        "1e3",
        "1_000",
        "0o17",
        "0X1F",
        "0b1",
        "-0b1",
        "+_1",
        "1_e3",
        "08",
        ".5",
        ".inf",
        "2001-12-14",
        "<<",
        "=",
        "a: b",
        "a #b",
        "- a",
        "*a",
        "{{ a }}",
        " a",
        "a ",
        "a\n",
        "a\n\n",
        "\na",
        "  a\nb",
        "a \n b\t\n",
        "a\r\nb",
        "\ta\nb",
        "---",
        "a\n---\nb",
        "å😀",
        long.as_str(),
    ];
    let as_keys: Value = texts.iter().map(|text| (text.to_string(), json!(text))).collect();
    json!({"list": texts[..], "map": as_keys, "numbers": [0.1, -3, 1e21, 1.5e-7], "empty": [[], {}, null]})
}

#[test]
#[ignore = "needs tests/run"]
fn recovered_values_are_the_lost_ones_exactly_with_the_hotfix() {
    let cluster = Cluster::empty().with_chart();
    let logbook = Logbook::on(&cluster);
    // The second can be written only with escapes.
    for (number, extra) in
        [awkward(), json!("\u{1b}\u{85}\u{2028}\u{feff}\u{ffff}")].into_iter().enumerate()
    {
        let mut values = production();
        values["extra"] = extra;
        values["database"] = json!({"password": "hunter2-4711"});
        values["tolerations"] = Value::Null;
        values["env"] = json!([{"name": "A", "value": "NO"}, {"name": "B", "value": "1.10"}]);
        let escape = |c: char| {
            if ('\u{7f}'..='\u{ffff}').contains(&c) {
                format!("\\u{:04x}", u32::from(c))
            } else {
                c.into()
            }
        };
        cluster.write("all.yaml", values.to_string().chars().map(escape).collect::<String>());

        for version in HelmVersion::BOTH {
            let helm = cluster.helm(version, &format!("{version}-{number}"));
            helm.run("install app chart -f all.yaml");
            let mut expected = helm.values("app");
            helm.run("upgrade app chart --set image.tag=1.4.1,env[0].name=C,env[0].value=new");
            logbook.run("scan").exits(1);

            cluster.write(
                "recovered.yaml",
                logbook.run(format!("recover-values app -n {} --reveal", helm.namespace)).success(),
            );
            helm.run("upgrade app chart -f recovered.yaml");
            expected["image"]["tag"] = json!("1.4.1");
            expected["env"].as_array_mut().unwrap().push(json!({"name": "C", "value": "new"}));
            assert_eq!(helm.values("app"), expected, "{version}");
            logbook.run("scan").exits(0);
        }
    }
}

#[test]
#[ignore = "needs tests/run"]
fn a_value_that_was_only_carried_is_recovered_too() {
    let cluster = Cluster::empty().with_chart();
    let (logbook, helm) = (Logbook::on(&cluster), cluster.helm(HelmVersion::V3, "shop"));
    helm.run("install app chart -f prod.yaml");
    logbook.run("scan");
    helm.run("upgrade app chart --reuse-values --set replicaCount=null");
    helm.run("upgrade app chart --set image.tag=1.4.0");
    logbook.run("scan").exits(1);
    for flags in ["", "--reveal"] {
        assert_eq!(logbook.json(format!("recover-values app {flags}")), production());
    }
}

#[test]
#[ignore = "needs tests/run"]
fn helm_rolls_back_to_a_pruned_revision_once_it_is_exported() {
    let cluster = Cluster::empty().with_chart();
    let logbook = Logbook::on(&cluster);
    for (version, driver) in
        [(HelmVersion::V3, "secret"), (HelmVersion::V4, "secret"), (HelmVersion::V4, "configmap")]
    {
        let helm = cluster.helm(version, &format!("{version}-{driver}")).env("HELM_DRIVER", driver);
        helm.run("install app chart -f prod.yaml");
        logbook.run("scan");
        for tag in ["1.4.1", "1.4.2"] {
            helm.run(format!("upgrade app chart --set image.tag={tag} --history-max 2"));
        }
        logbook.run("scan");
        assert_ne!(helm.try_run("rollback app 1").code, Some(0));

        let object = logbook
            .run(format!("export-secret app -n {} --revision 1 --reveal", helm.namespace))
            .success();
        cluster.kubectl_with_input("create -f -", object).success();
        helm.run("rollback app 1");
        assert_eq!(helm.values("app"), production());
        logbook.run("scan").exits(0);
        assert_eq!(
            column(&logbook.json(format!("history app -n {}", helm.namespace)), "revision"),
            json!([1, 2, 3, 4])
        );
    }
}
