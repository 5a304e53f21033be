//! What lives inside a cluster, and how users reach it.

mod access;
mod ai_platform;
mod attached;
mod charts;
mod examples;
mod helm_3;
mod losses;
mod manifests;
mod moves;
mod pools;
mod secrets;

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value as Json;

use crate::support::{Finished, Project, Run, Sandbox};

const BASE: &str = "\
name: inside
region: us-west-2
version: '1.36'
nodeGroups:
  system: {instanceTypes: [m6i.large], size: 2}
";

/// A cluster in a sandbox of its own, seen as its administrator.
struct Cluster {
    project: Project,
    sandbox: Sandbox,
    name: String,
}

impl Cluster {
    /// [`BASE`], not yet deployed.
    fn new() -> Self {
        let sandbox = Sandbox::start();
        Self { project: sandbox.project(BASE), sandbox, name: "inside".into() }
    }

    /// Runs `test` on a new cluster in which each claim gets bound, as Helm waits for that.
    fn with_volumes(test: impl FnOnce(&Self) + Send) {
        let cluster = Self::new();
        cluster.deploy("").succeeds();
        std::thread::scope(|scope| {
            let test = scope.spawn(|| test(&cluster));
            while !test.is_finished() {
                let claims = cluster.sandbox.get("/clusters/inside/api/v1/persistentvolumeclaims");
                let claims = claims["items"].as_array().unwrap().iter();
                for claim in claims.filter(|claim| claim["status"]["phase"] == "Pending") {
                    let [name, namespace] =
                        ["name", "namespace"].map(|key| claim["metadata"][key].as_str().unwrap());
                    let patch =
                        r#"--subresource=status --type=merge -p {"status":{"phase":"Bound"}}"#;
                    cluster
                        .admin(&format!("kubectl patch pvc/{name} -n {namespace} {patch}"))
                        .output()
                        .unwrap();
                }
                std::thread::sleep(Duration::from_millis(300));
            }
        });
    }

    /// The command that deploys [`BASE`] with `more`.
    fn deploy(&self, more: &str) -> Command {
        self.project.write("eksmith.yaml", format!("{BASE}{more}"));
        self.project.eksmith(&["deploy", "--yes"])
    }

    /// Writes a chart whose one template is `objects`.
    fn chart(&self, folder: &str, objects: &str) {
        let header = format!("{{apiVersion: v2, name: {folder}, version: 1.0.0}}");
        self.project.write(&format!("{folder}/Chart.yaml"), header);
        self.project.write(&format!("{folder}/templates/all.yaml"), objects);
    }

    /// `kubectl` or `helm`, with the sandbox's own credentials.
    fn admin(&self, line: &str) -> Command {
        let kubeconfig = self.sandbox.get(&format!("/clusters/{}/kubeconfig", self.name));
        let mut words = line.split_whitespace();
        let mut command = self.project.command(words.next().unwrap());
        command.args(words).env("KUBECONFIG", kubeconfig["path"].as_str().unwrap());
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> Finished {
        self.admin(line).succeeds()
    }

    /// An object such as `configmap/a -n b`, or null. For a bare kind, the list.
    #[track_caller]
    fn get(&self, what: &str) -> Json {
        let found = self.run(&format!("kubectl get {what} --ignore-not-found -o json"));
        if found.stdout.is_empty() { Json::Null } else { found.json() }
    }

    #[track_caller]
    fn list(&self, what: &str) -> Vec<Json> {
        self.get(what)["items"].as_array().cloned().unwrap_or_default()
    }

    #[track_caller]
    fn has(&self, what: &str) -> bool {
        !self.get(what).is_null()
    }

    #[track_caller]
    fn uid(&self, what: &str) -> String {
        self.get(what)["metadata"]["uid"].as_str().unwrap_or_else(|| panic!("no {what}")).to_owned()
    }

    /// Makes objects as someone other than eksmith.
    #[track_caller]
    fn create(&self, yaml: &str) {
        self.project.write("foreign.yaml", yaml);
        self.run("kubectl create -f foreign.yaml");
    }

    /// The API server's own count of writes, those that changed nothing included, of the sorts
    /// that no controller makes.
    fn writes(&self) -> u64 {
        let metrics = self.run("kubectl get --raw /metrics").stdout;
        let is_ours = |line: &&str| {
            let is_read =
                ["GET", "LIST", "WATCH"].iter().any(|v| line.contains(&format!("verb=\"{v}\"")));
            line.contains("verb=\"APPLY\"") || line.contains("resource=\"secrets\"") && !is_read
        };
        let lines = metrics.lines().filter(|line| line.starts_with("apiserver_request_total{"));
        lines
            .filter(|line| is_ours(line) && line.contains("dry_run=\"\""))
            .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
            .sum()
    }

    /// Asserts that deploying the same again writes nothing in the cluster.
    #[track_caller]
    fn assert_settled(&self) {
        let before = self.writes();
        assert!(before > 0, "the metrics count no writes at all");
        self.project.eksmith(&["deploy", "--yes"]).succeeds();
        assert_eq!(self.writes(), before);
        self.project.eksmith(&["diff", "--fail-on", "change,drift"]).succeeds();
    }
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(180), "never came true: {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}
