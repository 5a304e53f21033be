//! Imports a cluster that has one of everything, and synthesizes the result.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use eksmith_constructs::assembly::{Action, Assembly};
use eksmith_constructs::diff::{self, Effect};
use eksmith_constructs::lock::{DefaultRoute, Lock, SubnetFact};
use eksmith_constructs::{Synthesis, config};
use serde_json::{Value as Json, json};

use super::boot::Boot;
use super::draft::Draft;
use super::found::{Found, ScalingGroup, Template};
use crate::json::entries;
use crate::live::launch_template::Version;
use crate::live::parts::Parts;

const A: &str = "subnet-0000000a";
const B: &str = "subnet-0000000b";
const NODE_CONFIG: &str = "MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=\"B\"\r\n\r\n\
    --B\r\nContent-Type: application/node.eks.aws\r\n\r\n\
    {kind: NodeConfig, spec: {cluster: {name: old}, kubelet: {config: {maxPods: 17, clusterDNS: [10.100.0.10]}, \
    flags: ['--node-labels=tier=web', '--register-with-taints=gpu=true:NoSchedule,spot:NoExecute']}}}\r\n--B--\r\n";

fn role(name: &str) -> String {
    format!("arn:aws:iam::111122223333:role/{name}")
}

fn cluster() -> Json {
    json!({
        "Name": "old", "Version": "1.35", "RoleArn": role("cluster"), "Status": "ACTIVE",
        "ResourcesVpcConfig": {
            "VpcId": "vpc-00000001", "SubnetIds": [B, A], "ClusterSecurityGroupId": "sg-00000001",
            "EndpointPublicAccess": false, "EndpointPrivateAccess": true, "PublicAccessCidrs": ["0.0.0.0/0"],
        },
        "KubernetesNetworkConfig": {"IpFamily": "ipv4", "ServiceIpv4Cidr": "10.100.0.0/16"},
        "AccessConfig": {"AuthenticationMode": "API_AND_CONFIG_MAP"},
        "Logging": {"ClusterLogging": [{"Types": ["audit"], "Enabled": true}, {"Types": ["api"], "Enabled": false}]},
        "Tags": {"team": "ml", "aws:cloudformation:stack-name": "s", "alpha.eksctl.io/cluster-name": "old"},
        "WarpDrive": {"Factor": "9\nname: other"},
    })
}

fn template(user_data: &str) -> Template {
    let data = json!({
        "ImageId": "ami-00000001", "InstanceType": "m6i.large", "SecurityGroupIds": ["sg-00000001", "sg-00000002"],
        "UserData": BASE64_STANDARD.encode(user_data),
        "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 80, "VolumeType": "gp3", "Encrypted": true}}],
    });
    Template {
        version: Version { id: "lt-00000001".into(), number: 3, data, is_whole: true },
        image: Some("amazon-eks-node-al2023-x86_64-standard-1.35-v20260714".into()),
        role: Some(role("own-nodes")),
    }
}

fn scaling_group(name: &str, user_data: &str, outdated: usize) -> ScalingGroup {
    let model = json!({
        "AutoScalingGroupName": name, "MinSize": "1", "MaxSize": "1", "DesiredCapacity": "1",
        "VPCZoneIdentifier": [A], "Cooldown": "300", "HealthCheckGracePeriod": 15,
        "LaunchTemplate": {"LaunchTemplateId": "lt-00000001", "Version": "$Latest"},
        "Tags": [{"Key": "kubernetes.io/cluster/old", "Value": "owned", "PropagateAtLaunch": true}],
    });
    ScalingGroup { model, template: Some(template(user_data)), outdated }
}

fn found() -> Found {
    let subnet = |zone: &str| SubnetFact {
        vpc: "vpc-00000001".into(),
        zone: format!("us-west-2{zone}"),
        cidr: "10.0.0.0/24".into(),
        ipv6: false,
        public_ip_on_launch: false,
        on_outpost: false,
        default_route: DefaultRoute::Nat,
    };
    let addon =
        |name: &str| json!({"AddonName": name, "AddonVersion": "v1.0.0-eksbuild.1", "Arn": name});
    let mut cni = addon("vpc-cni");
    cni["ServiceAccountRoleArn"] = role("cni").into();
    cni["ConfigurationValues"] = "env:\n  WARM_IP_TARGET: '2'".into();
    let parts = Parts {
        cluster: cluster(),
        groups: vec![json!({
            "NodegroupName": "gpu_", "Version": "1.35", "AmiType": "AL2023_x86_64_NVIDIA", "DiskSize": 50,
            "InstanceTypes": ["g6.xlarge"], "Subnets": [A, B], "NodeRole": role("nodes"), "CapacityType": "SPOT",
            "ScalingConfig": {"MinSize": 1, "MaxSize": 3, "DesiredSize": 2}, "Labels": {"on": "true"},
            "RemoteAccess": {"Ec2SshKey": "ops", "SourceSecurityGroups": ["sg-00000003"]},
        })],
        profiles: vec![json!({
            "FargateProfileName": "jobs", "PodExecutionRoleArn": role("pods"), "Subnets": [A, B],
            "Selectors": [{"Namespace": "jobs", "Labels": {}}],
        })],
        addons: vec![cni, addon("aws-ebs-csi-driver")],
        entries: vec![
            json!({"PrincipalArn": role("nodes"), "Type": "EC2_LINUX"}),
            json!({"PrincipalArn": role("admin"), "Type": "STANDARD",
                "Username": "arn:aws:sts::111122223333:assumed-role/admin/{{SessionName}}"}),
        ],
        associations: vec![
            json!({"Namespace": "a", "ServiceAccount": "b", "RoleArn": role("b"), "Policy": "{}"}),
        ],
        ..Parts::default()
    };
    Found {
        parts,
        scaling_groups: vec![
            scaling_group("plain", NODE_CONFIG, 0),
            scaling_group("scripted", "#!/bin/sh\nexport TOKEN=hunter2", 1),
        ],
        subnets: [(A.into(), subnet("a")), (B.into(), subnet("b"))].into(),
        ..Found::default()
    }
}

struct Imported {
    config: String,
    lock: Lock,
    notes: String,
}

impl Imported {
    fn of(found: &Found) -> Self {
        let mut draft = Draft::of(found, "us-west-2");
        draft.lock.subnets.clone_from(&found.subnets);
        draft.lock.subnets.extend(found.pod_subnets.clone());
        while draft.leave_out_additions(&synthesize(&draft.text(), &draft.lock)) {}
        draft.take_back_pod_subnets(&synthesize(&draft.text(), &draft.lock));
        let lock = Lock::parse(draft.lock.to_yaml().as_bytes()).unwrap();
        Self { config: draft.text(), lock, notes: draft.notes.join("\n") }
    }

    #[track_caller]
    fn edited(&self, old: &str, new: &str) -> Synthesis {
        assert!(self.config.contains(old), "{}", self.config);
        synthesize(&self.config.replacen(old, new, 1), &self.lock)
    }

    #[track_caller]
    fn assembly(&self, old: &str, new: &str) -> Assembly {
        let synthesis = self.edited(old, new);
        synthesis.assembly.unwrap_or_else(|| panic!("{}{:#?}", self.config, synthesis.diagnostics))
    }

    /// What an edit does, and the consents that it needs.
    #[track_caller]
    fn effects(&self, old: &str, new: &str) -> (BTreeMap<String, Effect>, Vec<String>) {
        let diff = diff::compare(&self.assembly("", ""), &self.assembly(old, new));
        assert_eq!(diff.refusals, []);
        let effects = diff.changes.iter().map(|it| (format!("{}/{}", it.step, it.id), it.action));
        (effects.collect(), diff.consent_ids().into_iter().map(String::from).collect())
    }
}

fn synthesize(config: &str, lock: &Lock) -> Synthesis {
    config::synthesize(config.as_bytes(), "eksmith.yaml", lock, &BTreeMap::new())
}

fn resources<'a>(assembly: &'a Assembly, step: &str) -> &'a Json {
    let Action::Stack(stack) = &assembly.steps[step].action else { panic!("{step}") };
    &stack.template["Resources"]
}

#[test]
fn synthesis_holds_what_was_found_and_nothing_more() {
    let imported = Imported::of(&found());
    let assembly = imported.assembly("", "");
    let steps = assembly.steps.iter().filter(|(_, step)| step.finishes.is_none());
    let held = steps.map(|(step, _)| {
        let kinds = entries(resources(&assembly, step)).map(|(_, it)| it["Type"].as_str().unwrap());
        format!("{step}: {}", Vec::from_iter(kinds).join(" "))
    });
    assert_eq!(
        Vec::from_iter(held),
        [
            "access: AWS::EKS::AccessEntry",
            "account-a.b: AWS::EKS::PodIdentityAssociation",
            "addon-aws-ebs-csi-driver: AWS::EKS::Addon",
            "addon-vpc-cni: AWS::EKS::Addon",
            "cluster: AWS::EKS::Cluster",
            "fargate: AWS::EKS::FargateProfile",
            "nodes-gpu: AWS::EKS::Nodegroup",
            "nodes-plain: AWS::AutoScaling::AutoScalingGroup",
            "nodes-scripted: AWS::AutoScaling::AutoScalingGroup",
        ]
    );
    let properties = |step: &str, id: &str| resources(&assembly, step)[id]["Properties"].clone();
    let (group, live) = (properties("nodes-gpu", "Group"), &found().parts.groups[0]);
    for (key, value) in entries(live).filter(|(key, _)| *key != "ScalingConfig") {
        assert_eq!(group[key], *value, "{key}");
    }
    assert!(group["LaunchTemplate"].is_null());
    assert!(!properties("cluster", "Cluster").to_string().contains("Bootstrap"));
    assert_eq!(properties("addon-vpc-cni", "Addon")["ResolveConflicts"], "PRESERVE");
    assert_eq!(properties("account-a.b", "Identity")["Policy"], "{}");
    let plain = properties("nodes-plain", "Group");
    assert_eq!(plain["LaunchTemplate"], json!({"LaunchTemplateId": "lt-00000001", "Version": "3"}));
    assert_eq!(plain["HealthCheckGracePeriod"], 15);
    assert!(plain["Tags"].to_string().contains("kubernetes.io/cluster/old"));
    // One of its nodes is outdated, and a deploy must not replace it unasked.
    assert!(!assembly.steps.contains_key("roll/nodes-scripted"));
}

#[test]
fn all_that_no_key_holds_is_listed_and_no_script_is_copied() {
    let Imported { config, lock, notes } = Imported::of(&found());
    for expected in [
        r#"controlPlane: eksmith does not know WarpDrive.Factor, which is "9\nname: other""#,
        "nodeGroups.plain: no key holds HealthCheckGracePeriod",
        "addons.coredns: this is not one of the cluster's EKS add-ons",
        "devicePlugins.nvidia: off",
        "role/nodes",
        "alpha.eksctl.io/cluster-name",
        "it follows the version $Latest",
    ] {
        assert!(notes.contains(expected), "{expected}\n{notes}");
    }
    assert!(!notes.contains("Cooldown") && !config.contains("SessionName"), "{config}");
    let script = BASE64_STANDARD.encode("#!/bin/sh");
    assert!(
        [config, lock.to_yaml()].iter().all(|it| !it.contains("hunter2") && !it.contains(&script))
    );
}

#[test]
fn only_an_edit_that_cannot_be_made_in_place_replaces_anything() {
    let imported = Imported::of(&found());
    let in_place = [("nodes-gpu/Group".to_owned(), Effect::Update)].into();
    assert_eq!(imported.effects("max: 3", "max: 5"), (BTreeMap::clone(&in_place), Vec::new()));
    assert_eq!(imported.effects("\"on\":", "other:"), (in_place, Vec::new()));
    for (old, new) in
        [("g6.xlarge", "g6.2xlarge"), ("50Gi", "60Gi"), ("capacity: spot", "capacity: onDemand")]
    {
        let (effects, consents) = imported.effects(old, new);
        assert_eq!(effects["nodes-gpu/Group"], Effect::Replace);
        assert_eq!(effects["nodes-gpu/LaunchTemplate"], Effect::Add);
        assert_eq!(consents, ["nodes-gpu"]);
        assert_eq!(imported.edited(old, new).lock.adopted, imported.lock.adopted);
    }
    let (effects, _) = imported.effects("namespace: jobs", "namespace: batch");
    assert_eq!(Vec::from_iter(effects.into_values()), [Effect::Replace]);
}

#[test]
fn a_self_managed_group_moves_to_a_template_of_eksmiths_that_is_like_its_own() {
    let imported = Imported::of(&found());
    let (effects, consents) = imported.effects("version: \"1.35\"", "version: \"1.36\"");
    assert_eq!(consents, [""; 0]);
    assert_eq!([effects["nodes-plain/Group"], effects["nodes-gpu/Group"]], [Effect::Update; 2]);
    assert!(!effects.contains_key("nodes-scripted/Group"));

    let assembly = imported.assembly("tier: web", "tier: api");
    let data =
        &resources(&assembly, "nodes-plain")["LaunchTemplate"]["Properties"]["LaunchTemplateData"];
    assert_eq!(data["BlockDeviceMappings"][0]["Ebs"]["VolumeSize"], 80);
    assert_eq!(data["SecurityGroupIds"][1], "sg-00000002");
    for expected in ["tier=api", "gpu=true:NoSchedule", "spot=:NoExecute", "maxPods: 17"] {
        assert!(data["UserData"].to_string().contains(expected), "{expected}\n{data}");
    }

    // Nodes that had a group in place of the cluster's do not get that as well.
    let mut apart = found();
    let template = apart.scaling_groups[0].template.as_mut().unwrap();
    template.version.data["SecurityGroupIds"] = json!(["sg-00000002"]);
    let assembly = Imported::of(&apart).assembly("tier: web", "tier: api");
    let template = &resources(&assembly, "nodes-plain")["LaunchTemplate"]["Properties"];
    assert_eq!(template["LaunchTemplateData"]["SecurityGroupIds"], json!(["sg-00000002"]));

    let refused = imported.edited("  scripted:\n", "  scripted:\n    labels: {a: b}\n");
    assert_eq!(refused.diagnostics[0].rule, "adopted-group");
}

#[test]
fn a_new_role_for_irsa_trusts_the_provider_that_is_there() {
    let imported = Imported::of(&Found { has_oidc_provider: true, ..found() });
    let assembly =
        imported.assembly("serviceAccounts:\n", "serviceAccounts:\n  c/d: {identity: irsa}\n");
    assert!(resources(&assembly, "access")["OidcProvider"].is_null());
    assert!(resources(&assembly, "account-c.d")["Role"].to_string().contains(":oidc-provider/"));
}

#[test]
fn auto_mode_and_the_config_map_are_expressed() {
    let mut auto = cluster();
    auto["ComputeConfig"] =
        json!({"Enabled": true, "NodePools": ["system"], "NodeRoleArn": role("auto")});
    let mut old = cluster();
    old["AccessConfig"] = Json::Null;
    for (cluster, place, expected) in [
        (auto.clone(), "ComputeConfig", auto["ComputeConfig"].clone()),
        (old, "AccessConfig", json!({"AuthenticationMode": "CONFIG_MAP"})),
    ] {
        let parts = Parts { cluster, ..Parts::default() };
        let found = Found { parts, subnets: found().subnets, ..Found::default() };
        let assembly = Imported::of(&found).assembly("", "");
        assert_eq!(Vec::from_iter(assembly.steps.keys()), ["cluster"]);
        assert_eq!(resources(&assembly, "cluster")["Cluster"]["Properties"][place], expected);
    }
}

#[test]
fn components_remote_networks_warm_pools_and_capabilities_have_keys() {
    let mut found = found();
    let scoring =
        json!({"Type": "MostAllocated", "Resources": [{"Name": "nvidia.com/gpu", "Weight": 9}]});
    let more = json!({
        "KubeSchedulerConfig": {"NodeResourcesFit": {"ScoringStrategy": scoring}},
        "KubeApiServerConfig": {"EventTtl": "30m", "ServiceNodePortRange": {"MinPort": 20000, "MaxPort": 32767}},
        "KubeControllerManagerConfig": {"PodGcControllerConfig": {"TerminatedPodGcThreshold": 11000}},
        "RemoteNetworkConfig": {"RemoteNodeNetworks": [{"Cidrs": ["172.16.0.0/18"]}]},
    });
    entries(&more).for_each(|(key, value)| found.parts.cluster[key] = value.clone());
    let warm_pool = json!({"Enabled": true, "PoolState": "RUNNING", "MinSize": 1});
    found.parts.groups[0]["WarmPoolConfig"] = warm_pool.clone();
    found.parts.groups[0]["CapacityType"] = "ON_DEMAND".into();
    let statement = json!({"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"});
    let association = &mut found.parts.associations[0];
    association["Policy"] =
        json!({"Statement": [statement], "Version": "2012-10-17"}).to_string().into();
    association["DisableSessionTags"] = true.into();
    let argo_cd = json!({"ArgoCd": {
        "AwsIdc": {"IdcInstanceArn": "arn:aws:sso:::instance/ssoins-0000000000000001"},
        "RbacRoleMappings": [{"Role": "ADMIN", "Identities": [{"Id": "u", "Type": "SSO_USER"}]}],
    }});
    found.parts.capabilities = vec![
        json!({"CapabilityName": "cd", "Type": "ARGOCD", "RoleArn": role("cd"), "Configuration": argo_cd}),
    ];

    let imported = Imported::of(&found);
    let kept = imported.lock.adopted.values().flat_map(|it| it.kept.keys());
    assert!(
        kept.into_iter().all(|it| it == "Tags" || it == "HealthCheckGracePeriod"),
        "{}",
        imported.notes
    );
    let assembly = imported.assembly("", "");
    let properties = |step: &str, id: &str| resources(&assembly, step)[id]["Properties"].clone();
    entries(&more).for_each(|(key, it)| assert_eq!(properties("cluster", "Cluster")[key], *it));
    assert_eq!(properties("nodes-gpu", "Group")["WarmPoolConfig"], warm_pool);
    assert_eq!(properties("capability-cd", "Capability")["Configuration"], argo_cd);
    assert!(properties("account-a.b", "Identity")["Policy"].to_string().contains("s3:GetObject"));
    // Its remote nodes have their role and their way in already.
    assert_eq!(entries(resources(&assembly, "access")).count(), 1);
    assert!(!assembly.steps.contains_key("hybrid"));
}

#[test]
fn pod_subnets_get_their_key_only_where_that_deploys_the_same() {
    let (a, b) = ("subnet-000000aa", "subnet-000000bb");
    let usual = json!({
        "eniConfig": {"create": true, "region": "us-west-2", "subnets": {
            "us-west-2a": {"id": a, "securityGroups": ["sg-00000009"]}, "us-west-2b": {"id": b},
        }},
        "env": {
            "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "true", "WARM_IP_TARGET": "2",
            "ENI_CONFIG_LABEL_DEF": "topology.kubernetes.io/zone",
        },
    });
    let but = |pointer: &str, value: Json| {
        let mut other = usual.clone();
        *other.pointer_mut(pointer).unwrap() = value;
        other
    };
    for (configuration, has_key) in [
        (usual.clone(), true),
        (but("/env/ENI_CONFIG_LABEL_DEF", json!("rack")), false),
        (but("/eniConfig/create", json!(false)), false),
        (but("/eniConfig/subnets/us-west-2b/id", json!(a)), false),
        // A group has nodes in the zone that is left out.
        (but("/eniConfig/subnets", json!({"us-west-2a": {"id": a}})), false),
    ] {
        let mut found = found();
        found.parts.addons[0]["ConfigurationValues"] = configuration.to_string().into();
        let raw = Imported::of(&found);
        found.pod_subnets =
            [(a.into(), found.subnets[A].clone()), (b.into(), found.subnets[B].clone())].into();
        let imported = Imported::of(&found);
        assert!(!raw.config.contains("podSubnets:"));
        assert_eq!(imported.config.contains("podSubnets:"), has_key, "{}", imported.config);
        assert_eq!(imported.config.contains("CUSTOM_NETWORK"), !has_key);
        let assembly = imported.assembly("", "");
        assert_eq!(diff::compare(&raw.assembly("", ""), &assembly).changes, []);
        let sent = &resources(&assembly, "addon-vpc-cni")["Addon"]["Properties"];
        assert_eq!(super::addons::configuration(&sent["ConfigurationValues"]), Some(configuration));
    }
}

#[test]
fn a_local_cluster_keeps_its_aws_auth() {
    let mut cluster = cluster();
    let arn = "arn:aws:outposts:us-west-2:111122223333:outpost/op-0123456789abcdef0";
    let outpost = json!({"OutpostArns": [arn], "ControlPlaneInstanceType": "m5.large"});
    (cluster["OutpostConfig"], cluster["AccessConfig"]) = (outpost.clone(), Json::Null);
    let found = Found {
        parts: Parts { cluster, ..Parts::default() },
        scaling_groups: vec![scaling_group("plain", NODE_CONFIG, 0)],
        subnets: found().subnets,
        on_outposts: [A.into(), B.into()].into(),
        ..Found::default()
    };
    let imported = Imported::of(&found);
    let assembly = imported.assembly("", "");
    assert_eq!(resources(&assembly, "cluster")["Cluster"]["Properties"]["OutpostConfig"], outpost);
    assert!(!assembly.steps.contains_key("manifests/aws-auth"));
    let refused = imported.edited("nodeGroups:\n", "nodeGroups:\n  new: {type: selfManaged}\n");
    assert!(refused.diagnostics.iter().any(|it| it.rule == "config-map-mode"));
}

#[test]
fn user_data_is_read_only_if_all_of_it_has_a_setting() {
    let read = |text: &str, is_toml| Boot::read(&BASE64_STANDARD.encode(text), is_toml, &cluster());
    let toml = "[settings.kubernetes]\ncluster-name = 'old'\nmax-pods = 9\nnode-taints = {a = 'b:NoSchedule'}\n";
    let boot = read(toml, true).unwrap();
    assert_eq!(json!(boot.settings), json!({"maxPods": 9}));
    assert_eq!(json!(boot.taints), json!([{"key": "a", "value": "b", "effect": "NoSchedule"}]));
    assert!(read(&format!("{toml}bootstrap-token = 'x'"), true).is_none());
    assert!(read(&format!("{toml}standalone-mode = false"), true).is_none());
    assert!(read(NODE_CONFIG, false).is_some());
    assert!(read(&NODE_CONFIG.replace("--node-labels", "--v"), false).is_none());
    let script = "--B\r\nContent-Type: text/x-shellscript\r\n\r\nreboot\r\n--B--";
    assert!(read(&NODE_CONFIG.replace("--B--", script), false).is_none());
}
