//! The life of `examples/environments`.

use eksmith_constructs::lock::Lock;
use serde_json::{Value as Json, json};

use crate::deploy::changed;
use crate::support::{Project, Run, Sandbox};

const HELLO: &str = "charts:\n  hello: {chart: 'oci://registry.example.com/charts/hello'}\n";
const SETTINGS: &str = "manifests:
  settings: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}}]}
";

#[track_caller]
fn lock_of(project: &Project, environment: &str) -> Lock {
    Lock::parse(project.read(&format!("{environment}.lock")).as_bytes()).unwrap()
}

#[test]
fn prod_is_deployed_promoted_renamed_and_pruned_by_approval() {
    let sandbox = Sandbox::start();
    let project = Project::environments().with_env(&sandbox.env);
    let prod = |args: &[&str], code| project.eksmith(args).args(["-f", "prod.yaml"]).exits(code);
    let deploy = |code| prod(&["deploy", "--locked", "--yes", "-o", "json"], code);
    let instances = |key: &str| {
        let all = sandbox.get("instances?region=eu-west-1");
        let running = all.as_array().unwrap().iter().filter(|it| it["state"] == "running");
        Vec::from_iter(running.map(|it| it[key].clone()))
    };

    // The example, with a chart, and with a group that fills a reservation.
    let request = json!({
        "InstanceType": "m5.large", "AvailabilityZone": "eu-west-1a", "InstanceCount": 1,
        "InstancePlatform": "Linux/UNIX", "InstanceMatchCriteria": "targeted",
    });
    let reply = sandbox.post("aws/ec2/CreateCapacityReservation?region=eu-west-1", request);
    let reservation = &reply["CapacityReservation"]["CapacityReservationId"];
    let train = "  train: {instanceTypes: [m5.large], size: 1, update: {strategy: terminateFirst}, \
                 launchTemplate: {capacityReservation: auto}}\n";
    project.write("prod.yaml", project.read("prod.yaml") + train + SETTINGS);
    project.write("base.yaml", project.read("base.yaml") + HELLO);
    for config in ["dev.yaml", "staging.yaml", "prod.yaml"] {
        project.eksmith(&["lock", "-f", config]).succeeds();
    }
    deploy(0);

    // Prod gets what staging has tested, and not what has come out since.
    let publish = |version: &str| {
        sandbox.post("releases", json!({"family": "bottlerocket"}));
        sandbox.post("addon-versions", json!({"addon": "coredns", "version": version}));
    };
    publish("v9.1.0-eksbuild.1");
    project.eksmith(&["lock", "--update", "-f", "staging.yaml"]).succeeds();
    let newest = lock_of(&project, "staging").charts.into_values().next().unwrap();
    project.edit("staging.lock", &format!("hello: \"{newest}\""), "hello: 7.7.7");
    publish("v9.2.0-eksbuild.1");
    prod(&["promote", "--from", "staging.yaml"], 0);
    let [tested, promoted] = ["staging", "prod"].map(|it| lock_of(&project, it));
    assert_eq!((&promoted.addons, &promoted.charts), (&tested.addons, &tested.charts));
    assert!(promoted.prices.rates.contains_key("controlPlane"));
    let [tested, promoted] = [tested, promoted].map(|it| it.images.into_values().next().unwrap());
    assert!(
        promoted.name == tested.name
            && promoted.name.contains("v1.65.0")
            && promoted.id != tested.id
    );
    deploy(0);
    assert_eq!(instances("image"), vec![Json::from(promoted.id); 3]);
    prod(&["promote", "--from", "staging.lock"], 0).says("prod.lock is up to date");

    // A new name alone has no room in the reservation, however that is named.
    let nodes = instances("id");
    project.edit("prod.yaml", "train: {", "h200: {");
    prod(&["deploy", "--yes"], 1).says("`renamedFrom: train`");
    project.edit("prod.yaml", "auto", &reservation.to_string());
    let refused = prod(&["deploy", "--yes", "--allow-delete", "train"], 1);
    refused.says("reservation-full").says("there is room for 0");
    project.edit("prod.yaml", &reservation.to_string(), "auto");

    project.edit("prod.yaml", "h200: {", "h200: {renamedFrom: train, ");
    project.edit("base.yaml", "hello: {", "greeter: {renamedFrom: hello, ");
    assert_eq!(changed(&deploy(0)), [""; 0]);
    prod(&["lock"], 0).says("+ formerNames nodeGroups.h200: train");
    project.edit("prod.yaml", "renamedFrom: train, ", "");
    prod(&["diff", "--fail-on", "change"], 0);
    prod(&["roll", "h200"], 0);
    assert_eq!(instances("id"), nodes);

    // Prod is protected, so any removal needs consent. An approval gives it once.
    let with_settings = project.read("prod.yaml");
    project.commit();
    project.edit("prod.yaml", SETTINGS, "");
    deploy(1).says("--allow-delete manifests/settings");
    prod(&["approve", "--base", "HEAD"], 0);
    assert_eq!(changed(&deploy(0)), ["manifests/settings deleted"]);
    project.write("prod.yaml", with_settings);
    deploy(0);
    project.edit("prod.yaml", SETTINGS, "");
    deploy(1).says("--allow-delete manifests/settings").says("are spent");
    prod(&["approve"], 0);
    prod(&["diff", "--fail-on", "unapproved"], 0).says("has an approval");
}

#[test]
fn promotion_goes_by_release_and_refuses_one_that_is_not_there() {
    let sandbox = Sandbox::start();
    let project = Project::environments().with_env(&sandbox.env);
    let promote = |code| {
        project.eksmith(&["promote", "--from", "staging.yaml", "-f", "prod.yaml"]).exits(code)
    };
    // An image of the team's own, which has another id in each region.
    let publish = |region: &str, name: &str| {
        let id =
            sandbox.post(&format!("images?region={region}"), json!({"name": name}))["id"].take();
        let parameter = json!({"Name": "/own", "Type": "String", "Value": id, "Overwrite": true});
        sandbox.post(&format!("aws/ssm/PutParameter?region={region}"), parameter);
        id
    };
    promote(1).says("there is no staging.lock");

    let image = |settings: &str| format!("launchTemplate: {{image: {{{settings}}}}}");
    project.edit("base.yaml", "labels: {workload: batch}", &image("family: al2023"));
    let own = image("family: bottlerocket, ssmParameter: /own");
    project.edit("base.yaml", "nodeGroups:\n", &format!("nodeGroups:\n  own: {{{own}}}\n"));
    project.write("prod.yaml", project.read("prod.yaml") + "  arm: {arch: arm64}\n");
    publish("us-west-2", "own-1");
    project.eksmith(&["lock", "-f", "staging.yaml"]).succeeds();
    sandbox.post("releases", json!({"family": "al2023"}));

    publish("eu-west-1", "own-0");
    promote(1).says("no image own-1 in eu-west-1");
    let copy = publish("eu-west-1", "own-1");
    publish("eu-west-1", "own-2");
    let text = project.read("staging.lock");
    let version = &lock_of(&project, "staging").addons["1.36/coredns"];
    project.write("staging.lock", text.replace(version, "v9.9.9-eksbuild.9"));
    promote(1).says("no coredns v9.9.9-eksbuild.9");
    assert!(!project.path("prod.lock").exists());

    project.write("staging.lock", text);
    promote(0).says("has not tested the image /aws/service/bottlerocket/aws-k8s-1.36/arm64");
    let [tested, promoted] = ["staging", "prod"].map(|it| lock_of(&project, it).images);
    assert_eq!((tested.len(), &json!(promoted["/own"].id)), (3, &copy));
    for (source, image) in tested {
        assert!(
            promoted[&source].name == image.name && promoted[&source].id != image.id,
            "{source}"
        );
    }

    // A hotfix that only prod has had is undone only on request.
    project.eksmith(&["lock", "--update", "images", "-f", "prod.yaml"]).succeeds();
    let fixed = project.read("prod.lock");
    promote(0).says("stays at own-2, as staging.yaml has the older own-1");
    assert_eq!(project.read("prod.lock"), fixed);
    let back = ["promote", "--from", "staging.yaml", "-f", "prod.yaml", "--allow-older"];
    project.eksmith(&back).succeeds().says("goes back from own-2 to own-1");
    assert_eq!(lock_of(&project, "prod").images, promoted);
}
