//! The OCI image, unpacked and run under bubblewrap as a container runtime would run the chart's pod.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::pod::{Pod, text};
use super::{NAMESPACE, chart, cluster};
use crate::support::{
    Args, Cluster, Daemon, HelmVersion, column, free_address, program, repository, rows, run,
};

struct Image {
    folder: TempDir,
    config: Value,
}

impl Image {
    /// Of the binary under test.
    fn build() -> Self {
        let folder = TempDir::new().unwrap();
        let inside =
            |mut command: Command, args: &[&str]| run(command.current_dir(&folder).args(args));
        let script = Command::new(repository("deploy/image/build.sh"));
        inside(script, &[env!("CARGO_BIN_EXE_helm-logbook"), "layout"]).success();
        inside(program("umoci"), &["unpack", "--rootless", "--image", "layout:latest", "bundle"])
            .success();
        // Another implementation reads it than the one that wrote it.
        let described = inside(program("skopeo"), &["inspect", "--config", "oci:layout:latest"]);
        Self { config: described.exits(0).json()["config"].take(), folder }
    }

    fn root(&self) -> PathBuf {
        self.folder.path().join("bundle/rootfs")
    }

    /// Each path of the only layer that is not root's, with its owner. GNU tar lists them, which
    /// fails on an archive that is cut short.
    fn not_owned_by_root(&self) -> Vec<String> {
        let mut inspect = program("skopeo");
        inspect.current_dir(&self.folder).args("inspect --raw oci:layout:latest".words());
        let manifest = run(&mut inspect).exits(0).json();
        let [layer] = rows(&manifest["layers"]) else { panic!("{manifest}") };
        let blob = format!("layout/blobs/{}", text(&layer["digest"]).replace(':', "/"));

        let mut list = Command::new("tar");
        list.current_dir(&self.folder).args("--list --verbose --file".words()).arg(blob);
        let listing = run(&mut list).success();
        let entries = listing.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        entries
            .filter(|fields| fields[1] != "0/0")
            .map(|fields| format!("{} {}", fields[5], fields[1]))
            .collect()
    }

    /// The entry point, with the pod's user, variables and volumes, on a read-only root. It shares
    /// this machine's network, to reach the API server on loopback.
    fn container(&self, cluster: &Cluster, pod: &Pod) -> Command {
        let context = &pod.template["spec"]["securityContext"];
        let mut command = program("bwrap");
        command
            .args("--unshare-user --unshare-pid --as-pid-1 --die-with-parent --clearenv".words());
        command.args(
            format!("--uid {} --gid {}", context["runAsUser"], context["runAsGroup"]).words(),
        );
        command.arg("--bind").arg(self.root()).args("/ --proc /proc --dev /dev".words());

        for (mount, (path, folder)) in
            rows(&pod.container()["volumeMounts"]).iter().zip(&pod.mounts)
        {
            let flag = if mount["readOnly"] == true { "--ro-bind" } else { "--bind" };
            command.arg(flag).arg(folder).arg(path);
        }
        command.arg("--ro-bind").arg(service_account(cluster, pod));
        command.args("/var/run/secrets/kubernetes.io/serviceaccount --remount-ro /".words());

        for variable in rows(&self.config["Env"]) {
            command.arg("--setenv").args(text(variable).splitn(2, '='));
        }
        for variable in rows(&pod.container()["env"]) {
            command.args(["--setenv", text(&variable["name"]), text(&variable["value"])]);
        }
        command.args(["--setenv", "KUBERNETES_SERVICE_HOST", &cluster.address.ip().to_string()]);
        command.args(["--setenv", "KUBERNETES_SERVICE_PORT", &cluster.address.port().to_string()]);
        command.args(rows(&self.config["Entrypoint"]).iter().map(text));
        command
    }
}

/// The folder that the kubelet projects into a pod.
fn service_account(cluster: &Cluster, pod: &Pod) -> PathBuf {
    let name = text(&pod.template["spec"]["serviceAccountName"]);
    let token = cluster.kubectl(["create", "token", name, "-n", NAMESPACE]).success();
    cluster.write("account/token", token.trim());
    cluster.write("account/namespace", NAMESPACE);
    cluster.write("account/ca.crt", fs::read(cluster.path("apiserver.crt")).unwrap());
    cluster.path("account")
}

/// What the Dockerfile's last stage sets, in the form of an image's configuration.
fn config_of_dockerfile() -> Value {
    let dockerfile = fs::read_to_string(repository("deploy/Dockerfile")).unwrap();
    let stage = dockerfile.split_once("FROM scratch\n").unwrap().1;
    let mut config = json!({});
    for (instruction, rest) in stage.lines().filter_map(|line| line.split_once(' ')) {
        match instruction {
            "LABEL" => {
                let (name, value) = rest.split_once('=').unwrap();
                config["Labels"][name] = value.trim_matches('"').into();
            }
            "ENV" => config["Env"] = json!([rest.replace('"', "")]),
            "USER" => config["User"] = rest.into(),
            "EXPOSE" => {
                config["ExposedPorts"] = rest.split(' ').map(|port| (port, json!({}))).collect()
            }
            "ENTRYPOINT" => config["Entrypoint"] = rest.parse().unwrap(),
            "CMD" => config["Cmd"] = rest.parse().unwrap(),
            other => assert!(["#", "COPY"].contains(&other), "{other}"),
        }
    }
    config
}

/// bubblewrap makes every file the container's own, so it would not notice these.
fn closed_to_others(root: &Path) -> String {
    run(Command::new("find").arg(root).args("! -perm -o+r -o -perm -u+x ! -perm -o+x".words()))
        .success()
}

#[test]
#[ignore = "needs tests/run"]
fn the_image_runs_as_the_charts_pod() {
    let image = Image::build();
    assert_eq!(image.config, config_of_dockerfile());
    assert_eq!(image.not_owned_by_root(), ["./home/nonroot/ 65532/65532"]);
    assert_eq!(closed_to_others(&image.root()), "");
    assert!(image.root().join("etc/ssl/certs/ca-certificates.crt").is_file());

    // Nothing is written after this, so the API server never calls the guard's Service.
    let cluster = cluster();
    let helm = cluster.helm(HelmVersion::V4, NAMESPACE).validating();
    helm.run(["install", "helm-logbook", &chart(), "--set", "guard.enabled=true"]);
    let pod = Pod::of_deployment_in(&cluster, NAMESPACE);

    // The listeners move to free ports on loopback.
    let args =
        rows(&pod.container()["args"]).iter().map(text).filter(|arg| !arg.contains("listen="));
    let mut container = image.container(&cluster, &pod);
    container.args(args).arg(format!("--guard-listen={}", free_address()));
    let mut daemon = Daemon::start(&mut container).ready();
    assert_eq!(daemon.metrics().sum("values_lost", &[("severity", "critical")]), 16.0);

    let exec = |args: &str| run(image.container(&cluster, &pod).args(args.words()));
    assert_eq!(column(&exec("findings -n shop -o json").json(), "cluster"), json!(["in-cluster"]));
    assert_eq!(exec("values app -n shop --revision 1 --reveal -o json").json()["replicaCount"], 6);
    exec("backup /tmp/copy.db").success();
    assert!(exec("backup /copy.db").error().contains("Read-only file system"));

    // A process with the id 1 ignores SIGTERM unless it has a handler.
    run(Command::new("pgrep").args(["-P", &daemon.pid().to_string()])).success().lines().for_each(
        |child| {
            run(Command::new("kill").args(["-s", "TERM", child])).success();
        },
    );
    assert!(daemon.wait_for_exit().success());
}
