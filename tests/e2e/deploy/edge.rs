//! Pod ranges, Local Zones, hybrid nodes, capabilities, Outposts and large templates.

use serde_json::{Value as Json, json};

use super::{Bed, changed, list, text};
use crate::support::Run;

const OUTPOST: &str = "outpost: {arn: 'arn:aws:outposts:us-west-2:111122223333:outpost/op-0123456789abcdef0', zone: us-west-2b}";

const LOCAL_CLUSTER: &str = "controlPlane: {onOutpost: {instanceType: m5.large}}
nodeGroups:
  floor: {type: selfManaged, instanceTypes: [m5.large], size: 1}";

#[track_caller]
fn destroy(bed: &Bed, before: &Json) {
    bed.project.eksmith(&["destroy", "--yes"]).succeeds();
    assert_eq!(bed.sandbox.get("/inventory"), *before);
}

#[test]
fn a_running_cluster_gains_the_rest_of_eks() {
    let bed = Bed::new("nodeGroups:\n  web: {instanceTypes: [m5.large], size: 1}");
    let empty = bed.sandbox.get("/inventory");
    bed.deploy().succeeds();
    bed.project.eksmith(&["node-config", "rack1"]).fails().says("no role for hybrid nodes");
    let (nodes, group) = (bed.instances("web"), bed.stack("nodes-web")["Outputs"].take());

    bed.edit("zones: 2", "zones: 2, podCidr: 100.64.0.0/16, localZones: [us-west-2-lax-1a]");
    bed.append(
        "  near: {zones: [us-west-2-lax-1a], size: 1, warmPool: {min: 1}}
controlPlane:
  scheduler: {scoring: mostAllocated}
  apiServer: {eventTtl: 30m}
  remoteNetworks: {nodes: [172.16.0.0/18], pods: [172.17.0.0/18]}
capabilities:
  kro: {type: kro, clusterRoles: [edit]}",
    );
    bed.deploy().succeeds();
    // The sandbox's nodes are Ready only if their zone has an `ENIConfig` that fits.
    let rolled = bed.instances("web");
    assert!(rolled.len() == 1 && rolled.is_disjoint(&nodes));
    assert_eq!(bed.stack("nodes-web")["Outputs"], group);
    let zone = &bed.nodes("near")[0]["metadata"]["labels"]["topology.kubernetes.io/zone"];
    assert_eq!(zone, "us-west-2-lax-1a");
    assert_eq!(bed.kubectl("get eniconfigs -o name").lines().count(), 3);
    let kro =
        bed.aws("eks/DescribeCapability", json!({"clusterName": "demo", "capabilityName": "kro"}));
    let group = format!("eks-access-entry:{}", text(&kro["capability"]["roleArn"]));
    assert_eq!(
        bed.kubectl(&format!("auth can-i create pods --as kro --as-group {group}")).trim(),
        "yes"
    );
    bed.assert_settled();

    let printed = bed.project.eksmith(&["node-config", "rack1"]).succeeds().stdout;
    let config: Json = serde_saphyr::from_str(&printed).unwrap();
    assert_eq!(config["spec"]["cluster"], json!({"name": "demo", "region": "us-west-2"}));
    let activation = bed.aws("ssm/DescribeActivations", json!({}))["ActivationList"][0].take();
    assert_eq!(config["spec"]["hybrid"]["ssm"]["activationId"], activation["ActivationId"]);
    assert_eq!(activation["RegistrationLimit"], 1);

    let ranges = |range: &str| json!([{"cidrs": [range]}]);
    let remote = json!({"remoteNodeNetworks": ranges("172.16.0.0/18"), "remotePodNetworks": ranges("172.18.0.0/18")});
    for (key, value) in
        [("kubeApiServerConfig", json!({"eventTtl": "10m"})), ("remoteNetworkConfig", remote)]
    {
        let update = bed.aws("eks/UpdateClusterConfig", json!({"name": "demo", key: value}));
        let request = json!({"name": "demo", "updateId": update["update"]["id"]});
        super::eventually("the update", || {
            bed.aws("eks/DescribeUpdate", request.clone())["update"]["status"] == "Successful"
        });
    }
    let near = &bed.nodes("near")[0]["metadata"]["labels"]["eks.amazonaws.com/nodegroup"];
    let warm_pool = json!({"clusterName": "demo", "nodegroupName": near, "warmPoolConfig": {"enabled": true, "minSize": 0}});
    bed.aws("eks/UpdateNodegroupConfig", warm_pool);
    bed.aws("eks/DeleteCapability", json!({"clusterName": "demo", "capabilityName": "kro"}));
    let subnets = list(bed.aws("ec2/DescribeSubnets", json!({}))["Subnets"].take());
    let is_new = |it: &&Json| {
        text(&it["CidrBlock"]).starts_with("100.64.")
            && it["AvailabilityZone"] == "us-west-2-lax-1a"
    };
    let subnet = &subnets.iter().find(is_new).unwrap()["SubnetId"];
    bed.aws(
        "ec2/CreateTags",
        json!({"Resources": [subnet], "Tags": [{"Key": "Name", "Value": "mine"}]}),
    );
    let drifted = || {
        let drift = bed.project.eksmith(&["drift", "--output", "json"]).exits(3).json();
        Vec::from_iter(list(drift["drift"].clone()).iter().map(Json::to_string))
    };
    super::eventually("four resources differ", || drifted().len() == 4);
    let found = drifted().concat();
    for sign in ["EventTtl", "172.18.0.0/18", "WarmPoolConfig.MinSize", "capability-kro", "mine"] {
        assert!(found.contains(sign), "{sign}: {found}");
    }
    destroy(&bed, &empty);
}

#[test]
fn a_cluster_that_has_the_rest_of_eks_is_imported_and_adopted() {
    let bed = Bed::new(
        "autoMode: true
nodeGroups:
  near: {zones: [us-west-2-lax-1a], size: 1, warmPool: {min: 1}}
controlPlane:
  scheduler: {scoring: mostAllocated}
  remoteNetworks: {nodes: [172.16.0.0/18]}
identityProviders:
  staff: {issuerUrl: 'https://id.example.com', clientId: kubernetes}
capabilities:
  kro: {type: kro}",
    );
    bed.edit("zones: 2", "zones: 2, podCidr: 100.64.0.0/16, localZones: [us-west-2-lax-1a]");
    let config = bed.come_back();
    for setting in [
        "autoMode",
        "warmPool",
        "mostAllocated",
        "172.16.0.0/18",
        "id.example.com",
        "type: kro",
        "podSubnets",
    ] {
        assert!(config.contains(setting), "{setting}:\n{config}");
    }
}

#[test]
fn a_local_cluster_is_imported_and_adopted() {
    let bed = Bed::new(LOCAL_CLUSTER);
    bed.edit("zones: 2", &format!("zones: 2, {OUTPOST}"));
    let config = bed.come_back();
    assert!(config.contains("onOutpost") && config.contains("op-0123456789abcdef0"), "{config}");
}

impl Bed {
    /// Deploys, releases, imports and adopts, with no change to a node. Gives the imported config.
    #[track_caller]
    fn come_back(&self) -> String {
        self.deploy().succeeds();
        let instances = self.sandbox.get("/inventory")["ec2:instances"].take();
        assert!(instances.is_array());
        let import = "import cluster --name demo --region us-west-2 --out eksmith.yaml --force";
        for command in ["release --yes", import, "adopt --yes", "diff --fail-on change,drift"] {
            self.project.eksmith(&Vec::from_iter(command.split(' '))).succeeds();
        }
        assert_eq!(self.sandbox.get("/inventory")["ec2:instances"], instances);
        self.project.read("eksmith.yaml")
    }
}

#[test]
fn a_thousand_access_entries_go_through_a_bucket_and_none_moves() {
    let entries = |people: std::ops::Range<u32>| -> String {
        people.map(|n| format!("- principal: arn:aws:iam::111122223333:role/p{n:03}\n")).collect()
    };
    let bed = Bed::new(&format!("access:\n{}", entries(995..1000)));
    let empty = bed.sandbox.get("/inventory");
    bed.deploy().succeeds();
    assert_eq!(bed.stack("templates"), Json::Null);

    // These all sort before the deployed ones.
    bed.append(&entries(0..995));
    let deploy = bed.deploy().succeeds();
    assert_eq!(changed(&deploy), ["access updated", "access-2 created", "access-3 created"]);
    // The last stack is small enough to be sent as it is.
    assert_eq!(bed.count_writes("PutObject"), 2);
    assert_eq!(bed.count_writes("DeleteObject"), 2);
    let (mut people, mut request) = (0, json!({"clusterName": "demo"}));
    loop {
        let mut page = bed.aws("eks/ListAccessEntries", request.clone());
        people += list(page["accessEntries"].take())
            .iter()
            .filter(|it| text(it).contains(":role/p"))
            .count();
        request["nextToken"] = page["nextToken"].take();
        if request["nextToken"].is_null() {
            break;
        }
    }
    assert_eq!(people, 1000);

    // As if a deploy had been killed between sending a template and deleting it.
    let outputs = list(bed.stack("templates")["Outputs"].take());
    let bucket = &outputs.iter().find(|it| it["OutputKey"] == "Name").unwrap()["OutputValue"];
    bed.aws("s3/PutObject", json!({"Bucket": bucket, "Key": "eksmith-0.json", "Body": ""}));
    destroy(&bed, &empty);
}

#[test]
fn a_local_cluster_is_reached_by_its_id_and_admits_its_nodes() {
    let bed = Bed::new(LOCAL_CLUSTER);
    bed.edit("zones: 2", &format!("zones: 2, {OUTPOST}"));
    let empty = bed.sandbox.get("/inventory");
    bed.deploy().succeeds();
    assert_eq!(bed.nodes("floor").len(), 1);
    let kubeconfig = bed.project.eksmith(&["kubeconfig", "--print"]).succeeds().stdout;
    assert!(kubeconfig.contains(text(&bed.cluster()["id"])));
    bed.assert_settled();
    destroy(&bed, &empty);
}

#[test]
fn a_direct_control_plane_takes_the_components_settings_and_a_group_on_an_outpost() {
    let bed = Bed::new(
        "nodeGroups:
  floor: {type: selfManaged, onOutpost: true, instanceTypes: [m5.large], size: 1}
controlPlane:
  directApi: true
  controllerManager: {maxTerminatedPods: 10000}
  remoteNetworks: {nodes: [172.16.0.0/18], certificateAuthority: '-----BEGIN CERTIFICATE-----'}",
    );
    bed.edit("zones: 2", &format!("zones: 2, {OUTPOST}"));
    bed.deploy().succeeds();
    assert_eq!(bed.nodes("floor").len(), 1);
    let printed = bed.project.eksmith(&["node-config", "rack1"]).succeeds().stdout;
    assert!(
        printed.contains("nodeName: rack1") && printed.contains("trustAnchorArn: arn:"),
        "{printed}"
    );

    bed.edit("controllerManager: {maxTerminatedPods: 10000}", "scheduler: {weights: {cpu: 3}}");
    bed.deploy().succeeds();
    let cluster = bed.cluster();
    let collector = &cluster["kubeControllerManagerConfig"]["podGcControllerConfig"];
    assert_eq!(collector["terminatedPodGcThreshold"], 12_500);
    let strategy = &cluster["kubeSchedulerConfig"]["nodeResourcesFit"]["scoringStrategy"];
    assert_eq!(strategy["resources"], json!([{"name": "cpu", "weight": 3}]));
    bed.assert_settled();
}
