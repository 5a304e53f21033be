//! The training platform, and the life of its stores.
//!
//! Its example is among the longest tests, which start in the order of their names.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::{SystemTime, UNIX_EPOCH};

use eksmith_constructs::names::sha256;
use serde_json::{Value as Json, json};

use super::{Cluster, eventually};
use crate::destroy::inventory;
use crate::support::{Run, Sandbox, example};

const LUSTRE: &str = "    data: {size: 4800, throughput: 250, claims: [training/data]}\n";
const DEVELOPER: &str = "access:
  - principal: arn:aws:iam::111122223333:role/developer
    policies: [{name: AmazonEKSClusterAdminPolicy}]
";
const CRD: &str = "crd/targetgroupbindings.elbv2.k8s.aws";

fn buy_block(sandbox: &Sandbox, zone: &str) {
    let request = json!({
        "InstanceType": "p5.48xlarge", "AvailabilityZone": zone, "InstanceCount": 2,
        "InstancePlatform": "Linux/UNIX", "InstanceMatchCriteria": "targeted",
    });
    let reply = sandbox.post("aws/ec2/CreateCapacityReservation", request);
    let id = reply["CapacityReservation"]["CapacityReservationId"].as_str().unwrap();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let block = json!({"ReservationType": "capacity-block", "StartDate": now - 3600, "EndDate": now + 86400});
    sandbox.post(&format!("reservations/{id}"), block);
}

impl Cluster {
    /// Starts a pod on a GPU node with these claims, and waits until its status holds `outcome`.
    #[track_caller]
    fn mount(&self, claims: &[&str], outcome: &str) {
        let volumes =
            claims.iter().map(|it| json!({"name": it, "persistentVolumeClaim": {"claimName": it}}));
        let pod = json!({
            "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "probe", "namespace": "training"},
            "spec": {
                "containers": [{"name": "a", "image": "a", "resources": {"limits": {"nvidia.com/gpu": 1}}}],
                "serviceAccountName": "trainer",
                "tolerations": [{"operator": "Exists"}],
                "volumes": Vec::from_iter(volumes),
            },
        });
        self.create(&pod.to_string());
        let status = || {
            self.sandbox.get("clusters/platform/api/v1/namespaces/training/pods/probe")["status"]
                .to_string()
        };
        eventually(outcome, || status().contains(outcome));
        self.run("kubectl delete pod/probe -n training --force");
    }

    /// What the volume of each claim says of its store, by the claim's name.
    fn stores(&self) -> Json {
        let volumes = self.list("persistentvolumes").into_iter();
        volumes
            .map(|it| {
                (
                    it["spec"]["claimRef"]["name"].as_str().unwrap().to_owned(),
                    it["spec"]["csi"].clone(),
                )
            })
            .collect()
    }
}

#[test]
fn the_example_mounts_its_stores_and_they_outlive_the_config_and_the_cluster() {
    let sandbox = Sandbox::start();
    buy_block(&sandbox, "us-west-2d");
    let before = inventory(&sandbox);
    let config = example("training-platform")
        .replace("  buckets:", "  efs: {home: {claims: [training/home]}}\n  buckets:")
        + DEVELOPER;
    let cluster = Cluster { project: sandbox.project(&config), sandbox, name: "platform".into() };
    let (project, all) = (&cluster.project, ["data", "checkpoints", "home"]);
    let deploy = |config: &str, flags: &[&str]| {
        project.write("eksmith.yaml", config);
        project.eksmith(&["deploy", "--yes"]).args(flags).succeeds()
    };
    let run = |arguments: &[&str]| cluster.sandbox.least_privileged(project, arguments).succeeds();

    run(&["lock"]);
    run(&["deploy", "--yes"]);
    assert!(project.read("eksmith.lock").contains("storage.lustre.data.zone: us-west-2d"));
    cluster.mount(&all, "\"Running\"");
    assert!(cluster.list("pvc -n training").iter().all(|it| it["status"]["phase"] == "Bound"));
    assert!(cluster.has("localqueue/default -n training"));
    cluster.assert_settled();
    let stores = cluster.stores();

    // With a wrong port and a wrong role nothing mounts. The same deploy upgrades the controller.
    let outdate = json!([{"op": "replace", "path": "/spec/versions/0/served", "value": false}]);
    cluster.run(&format!("kubectl patch {CRD} --type=json -p {outdate}"));
    let broken = config.replace("loadBalancerController: true", "loadBalancerController: {version: 9.0.0}")
        + "patches:
  - {target: custom-mount-lustre-data/FromNodes988, merge: {Properties: {FromPort: 989, ToPort: 989}}}
  - target: addon-aws-mountpoint-s3-csi-driver/Role
    jsonPatch: [{op: remove, path: /Properties/Policies/0/PolicyDocument/Statement/1}]\n";
    project.write("eksmith.yaml", broken);
    run(&["deploy", "--yes"]);
    cluster.mount(&["data"], "on port 988");
    cluster.mount(&["checkpoints"], "allowed s3:GetObject");
    assert_eq!(cluster.get(CRD)["spec"]["versions"][0]["served"], true);

    // Out of the config it stays, and `existing` mounts it like any other.
    let without = config.replace(LUSTRE, "    other: {}\n");
    deploy(&without, &[]).says("keeps storage.lustre.data");
    assert!(!cluster.has("pvc/data -n training"));
    let id = stores["data"]["volumeHandle"].as_str().unwrap();
    let borrowed =
        config.replace(LUSTRE, &format!("    old: {{existing: {id}, claims: [training/data]}}\n"));
    deploy(&borrowed, &["--allow-delete", "storage.lustre.other"])
        .says("deletes storage.lustre.other");
    cluster.mount(&["data"], "\"Running\"");
    assert_eq!(cluster.stores(), stores);
    project
        .eksmith(&["diff", "--fail-on", "change,drift"])
        .succeeds()
        .says("keeps storage.lustre.data");

    project.eksmith(&["destroy", "--yes"]).succeeds().says("--allow-delete storage.efs.home");
    let left = inventory(&cluster.sandbox);
    assert_eq!(left["cloudformation:stacks"].as_array().unwrap().len(), 4, "{left:#}");
    deploy(&config, &[]);
    assert_eq!(cluster.stores(), stores);
    cluster.mount(&all, "\"Running\"");

    let named = "storage.lustre.data,storage.efs.home,storage.buckets.checkpoints";
    run(&["destroy", "--yes", "--allow-delete", named]);
    cluster.sandbox.assert_nothing_was_denied();
    assert_eq!(inventory(&cluster.sandbox), before);
}

/// Serves `content` at `/file`, and a redirect to that at `/latest`. Gives its URL.
fn serve(content: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let (status, body) = match head[0].split(' ').nth(1).unwrap() {
                "/file" => ("200 OK", content),
                "/latest" => ("302 Found\r\nLocation: /file", ""),
                _ => ("404 Not Found", ""),
            };
            write!(stream, "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                .unwrap();
        }
    });
    url
}

#[test]
fn lock_fetches_files_and_looks_file_systems_up() {
    const CONTENT: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: fetched}\n";
    let (sandbox, url, digest) = (Sandbox::start(), serve(CONTENT), sha256(CONTENT.as_bytes()));
    let home = sandbox.plant("AWS::EFS::FileSystem", json!({}));
    let project = sandbox.project("");
    let lock = |page: &str, digest: &str, id: &str| {
        let files =
            format!("manifests: {{a: {{files: [{{url: '{url}/{page}', sha256: '{digest}'}}]}}}}");
        project.write(
            "eksmith.yaml",
            format!("{}{files}\nstorage: {{efs: {{a: {{existing: {id}}}}}}}", super::BASE),
        );
        project.eksmith(&["lock"])
    };

    lock("gone", &digest, "fs-00000000").fails().says("404").says("no EFS file system fs-00000000");
    lock("file", &"0".repeat(64), &home).fails().says(&format!("has the SHA-256 {digest}"));
    assert!(!project.path("eksmith.files").exists());
    project.eksmith(&["synth", "--locked"]).fails();

    lock("latest", &digest, &home).succeeds();
    // The copy serves, wherever the file is now.
    lock("gone", &digest, &home).succeeds();
    project.eksmith(&["synth", "--locked"]).succeeds();
    assert!(project.read("eksmith.out/manifests/a.yaml").contains("fetched"));
    assert!(project.read("eksmith.out/stacks/custom-mount-efs-a.yaml").contains(&home));
}
