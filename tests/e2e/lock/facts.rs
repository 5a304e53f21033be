//! Each kind of fact.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use eksmith_constructs::catalogue;
use eksmith_constructs::lock::DefaultRoute;
use serde_json::json;

use super::{HEAD, lock, with_groups};
use crate::support::{ExistingVpc, Run, Sandbox};

#[test]
fn a_zone_that_cannot_hold_a_control_plane_is_skipped() {
    let sandbox = Sandbox::start();
    let config = "name: demo\nregion: us-east-1\nversion: \"1.36\"\nnetwork: {zones: 5}\n";
    let locked = lock(&sandbox.project(config));
    let ids: Vec<&str> =
        locked.placements[&"controlPlane".into()].iter().map(|zone| &*locked.zones[zone]).collect();
    let first_five: Vec<&str> = locked.zones.values().take(5).map(String::as_str).collect();
    assert!(first_five.contains(&"use1-az3"), "the test needs the zone to be in the way");
    assert!(ids.len() == 5 && !ids.contains(&"use1-az3"), "{ids:?}");
}

#[test]
fn a_type_newer_than_the_catalogue_is_read_as_the_catalogue_would_read_it() {
    let sandbox = Sandbox::start();
    for (name, like) in [("p9.48xlarge", "p6-b300.48xlarge"), ("c99gn.16xlarge", "c8gn.16xlarge")] {
        sandbox
            .post("instance-types", json!({"name": name, "like": like, "zones": ["us-west-2b"]}));
        let group = format!("new: {{instanceTypes: [{name}], launchTemplate: {{efa: true}}}}");
        let project = with_groups(&sandbox, &[&group]);
        let locked = lock(&project);
        assert_eq!(locked.instance_types[name], catalogue::instance_type(like).unwrap());
        assert_eq!(locked.placements[&"nodeGroups.new".into()], ["us-west-2b"]);
        project.eksmith(&["synth", "--locked"]).succeeds();
    }
}

#[test]
fn a_default_type_that_the_region_lacks_is_dropped() {
    let sandbox = Sandbox::start();
    sandbox.post("instance-types", json!({"name": "t3.large", "like": "t3.large", "zones": []}));
    let project = with_groups(&sandbox, &["a: {}", "b: {}"]);
    lock(&project);
    project.eksmith(&["synth", "--locked"]).succeeds();
    let stack = project.read("eksmith.out/stacks/nodes-a.yaml");
    assert!(stack.contains("m5.large") && !stack.contains("t3.large"), "{stack}");

    // Taking it up now would replace the group, which was not named.
    sandbox.post(
        "instance-types",
        json!({"name": "t3.large", "like": "t3.large", "zones": ["us-west-2a"]}),
    );
    project.eksmith(&["lock", "--update", "nodeGroups.b"]).succeeds();
    project.eksmith(&["synth", "--locked"]).succeeds();
    assert_eq!(project.read("eksmith.out/stacks/nodes-a.yaml"), stack);
    assert!(project.read("eksmith.out/stacks/nodes-b.yaml").contains("t3.large"));
}

#[test]
fn a_custom_images_architecture_picks_the_types() {
    let sandbox = Sandbox::start();
    let arm = sandbox.post("images", json!({"architecture": "arm64", "family": "al2023"}));
    let parameter = json!({"Name": "/images/arm", "Type": "String", "Value": arm["id"]});
    sandbox.post("aws/ssm/PutParameter", parameter);
    let group = "a: {launchTemplate: {image: {family: al2023, ssmParameter: /images/arm}}}";
    let project = with_groups(&sandbox, &[group]);
    assert_eq!(lock(&project).images["/images/arm"].id, arm["id"]);
    project.eksmith(&["synth", "--locked"]).succeeds();
    let stack = project.read("eksmith.out/stacks/nodes-a.yaml");
    assert!(stack.contains("m7g.large") && !stack.contains("m6i"), "{stack}");
}

#[test]
fn an_existing_vpc_gives_its_zones_and_routes() {
    let sandbox = Sandbox::start();
    let vpc = ExistingVpc::new(&sandbox);
    sandbox.post("faults", json!({"pageSize": 1}));
    let project = sandbox.project(format!("{HEAD}{}", vpc.config()));
    let locked = lock(&project);
    assert_eq!(locked.vpcs[&vpc.id].cidrs, ["10.7.0.0/16"]);
    let subnets = vpc.private_subnets.iter().map(|id| &locked.subnets[id]);
    assert_eq!(
        subnets.map(|it| (it.zone.as_str(), it.default_route)).collect::<Vec<_>>(),
        [("us-west-2b", DefaultRoute::Nat), ("us-west-2c", DefaultRoute::Nat)]
    );
    project.eksmith(&["synth", "--locked"]).succeeds();

    project.edit("eksmith.yaml", &vpc.private_subnets[0], "subnet-0123456789abcdef0");
    project.eksmith(&["lock"]).fails().says("no subnet subnet-0123456789abcdef0 in us-west-2");
}

#[test]
fn all_that_aws_lacks_is_reported_at_once_each_at_its_line() {
    let sandbox = Sandbox::start();
    let project = sandbox.project(format!(
        "{HEAD}nodeGroups:
  a: {{launchTemplate: {{image: {{family: al2023, ssmParameter: /no/such}}}}}}
  b: {{launchTemplate: {{image: {{family: al2023, id: ami-0123456789abcdef0}}}}}}
  c: {{launchTemplate: {{image: {{version: 0.0.1}}}}}}
  d: {{instanceTypes: [z99.large]}}
addons:
  no-such-addon: {{}}
"
    ));
    let mut run = project.eksmith(&["lock"]).fails();
    for (line, cause) in [
        (5, "there is no SSM parameter /no/such in us-west-2"),
        (6, "sees no image ami-0123456789abcdef0"),
        (7, "AWS publishes no such image"),
        (8, "EC2 has no instance type z99.large"),
        (10, "EKS has no add-on `no-such-addon` for Kubernetes 1.36"),
    ] {
        run = run.says(cause).says(&format!("eksmith.yaml:{line}:"));
    }
    assert!(!project.path("eksmith.lock").exists());
}

#[test]
fn a_chart_is_pinned_at_its_newest_version_until_it_is_updated() {
    let sandbox = Sandbox::start();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let project = sandbox.project(format!(
        "{HEAD}nodeGroups: {{a: {{}}}}\ncharts:\n  app: {{chart: app, repository: \"{url}\"}}\n"
    ));
    let publish = |version: &str| {
        project
            .write("app/Chart.yaml", format!("{{apiVersion: v2, name: app, version: {version}}}"));
        project.command("helm").args(["package", "app", "--destination", "repo"]).succeeds();
        project.command("helm").args(["repo", "index", "repo"]).succeeds();
    };
    let repository = project.path("repo");
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let body = fs::read(repository.join(&head[0].split(' ').nth(1).unwrap()[1..])).unwrap();
            client.write_all(&[b"HTTP/1.0 200 OK\r\n\r\n", &body[..]].concat()).unwrap();
        }
    });

    publish("1.9.0");
    publish("1.10.0");
    let key = format!("{url}/app");
    assert_eq!(lock(&project).charts[&key], "1.10.0");
    publish("2.0.0");
    assert_eq!(lock(&project).charts[&key], "1.10.0");
    project
        .eksmith(&["lock", "--update", "charts"])
        .succeeds()
        .says("old: 1.10.0")
        .says("new: 2.0.0");

    project.edit("eksmith.yaml", "chart: app", "chart: ap");
    project.eksmith(&["lock"]).fails().says(&format!("helm cannot read the chart {url}/ap"));
}
