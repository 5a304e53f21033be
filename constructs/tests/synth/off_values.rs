//! A setting that is removed sends its off value, and one that was never there sends nothing.

use eksmith_constructs::diff::{add_off_values, compare};
use serde_json::{Value as Json, json};

use crate::support::{Made, lock_at, locked};

const GROUP: &str = "nodeGroups: {a: {}}";

/// What `after` makes under the lock of `before`, and still makes under its own.
fn edited(before: &str, after: &str) -> Made {
    let once = locked(after, locked(before, lock_at(1)).lock);
    let twice = locked(after, once.lock.clone());
    assert_eq!((&once.assembly.steps, &once.lock), (&twice.assembly.steps, &twice.lock));
    // A deploy sends the same under a lock that never knew of the setting.
    let mut forgetful = locked(after, lock_at(1)).assembly;
    add_off_values(&locked(before, lock_at(1)).assembly, &mut forgetful);
    assert_eq!(forgetful.steps, twice.assembly.steps);
    twice
}

fn cluster(made: &Made) -> &Json {
    made.properties("cluster", "Cluster")
}

#[test]
fn each_setting_of_the_control_plane_has_an_off_value() {
    let never = locked(GROUP, lock_at(2));
    let off = json!({"Enabled": false});
    for (setting, pointer, value) in [
        ("autoMode: true", "/ComputeConfig", off.clone()),
        ("autoMode: true", "/StorageConfig/BlockStorage", off.clone()),
        ("autoMode: true", "/KubernetesNetworkConfig/ElasticLoadBalancing", off.clone()),
        ("controlPlane: {zonalShift: true}", "/ZonalShiftConfig", off),
        ("controlPlane: {deletionProtection: true}", "/DeletionProtection", json!(false)),
        (
            "controlPlane: {scalingTier: tier-xl}",
            "/ControlPlaneScalingConfig/Tier",
            json!("standard"),
        ),
        ("controlPlane: {supportType: standard}", "/UpgradePolicy/SupportType", json!("EXTENDED")),
        (
            "controlPlane: {securityGroups: [{eksmith.ref: resources.G}]}\nresources: {G: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: a}}}",
            "/ResourcesVpcConfig/SecurityGroupIds",
            json!([]),
        ),
    ] {
        let made = edited(&format!("{GROUP}\n{setting}"), GROUP);
        assert_eq!(cluster(&made).pointer(pointer), Some(&value), "{setting}");
        assert_eq!(cluster(&never).pointer(pointer), None, "{setting}");
    }
}

#[test]
fn the_public_ranges_stay_with_their_new_value() {
    let ranges = |network: &str, endpoint: &str| {
        let config = |endpoint| {
            format!("{GROUP}\nnetwork: {network}\ncontrolPlane: {{endpoint: {endpoint}}}")
        };
        let made = edited(&config("{publicCidrs: [1.2.3.0/24]}"), &config(endpoint));
        cluster(&made)["ResourcesVpcConfig"]["PublicAccessCidrs"].clone()
    };
    assert_eq!(ranges("{}", "{}"), json!(["0.0.0.0/0"]));
    assert_eq!(ranges("{ipFamily: ipv6}", "{}"), json!(["0.0.0.0/0", "::/0"]));
    assert_eq!(ranges("{}", "{public: false}"), json!([]));
    let never = locked(GROUP, lock_at(2));
    assert_eq!(cluster(&never)["ResourcesVpcConfig"].get("PublicAccessCidrs"), None);
}

#[test]
fn the_last_built_in_pool_leaves_an_empty_list() {
    let made = edited("autoMode: true", "autoMode: {builtInPools: []}\nnodePools: {a: {}}");
    assert_eq!(cluster(&made)["ComputeConfig"], json!({"Enabled": true, "NodePools": []}));
}

#[test]
fn an_addon_is_told_that_its_role_and_configuration_are_gone() {
    let cni = "addons: {vpc-cni: {role: {}, configuration: {env: {WARM_IP_TARGET: 5}}}}";
    let made = edited(&format!("{GROUP}\n{cni}"), GROUP);
    let addon = made.properties("addon-vpc-cni", "Addon");
    assert_eq!(addon["ConfigurationValues"], "{}");
    assert_eq!(addon["PodIdentityAssociations"], json!([]));
    let other = made.properties("addon-kube-proxy", "Addon");
    assert_eq!(
        (other.get("ConfigurationValues"), other.get("PodIdentityAssociations")),
        (None, None)
    );
}

#[test]
fn groups_and_accounts_send_off_values_too() {
    let made = edited(
        "nodeGroups: {a: {repair: true}, b: {type: selfManaged, capacity: spot, spot: {capacityRebalance: true}}}\n\
         serviceAccounts: {web/app: {sessionTags: false}}",
        "nodeGroups: {a: {}, b: {type: selfManaged, capacity: spot}}\nserviceAccounts: {web/app: {}}",
    );
    assert_eq!(made.properties("nodes-a", "Group")["NodeRepairConfig"], json!({"Enabled": false}));
    assert_eq!(made.properties("nodes-b", "Group")["CapacityRebalance"], false);
    assert_eq!(made.properties("account-web.app", "Identity")["DisableSessionTags"], false);
}

#[test]
fn components_remote_networks_capabilities_and_warm_pools_send_off_values() {
    let al2023 = "launchTemplate: {image: {family: al2023}}";
    let argo_cd = "identityCenter: 'arn:aws:sso:::instance/ssoins-0123456789abcdef'";
    let made = edited(
        &format!(
            "controlPlane:
  scalingTier: tier-xl
  remoteNetworks: {{nodes: [172.16.0.0/18], pods: [172.17.0.0/18]}}
  scheduler: {{scoring: mostAllocated}}
  apiServer: {{eventTtl: 30m, minNodePort: 20000}}
  controllerManager: {{maxTerminatedPods: 10000, autoscalerSyncPeriod: 10s}}
nodeGroups: {{a: {{{al2023}, warmPool: {{maxPrepared: 2, reuse: true}}}}}}
capabilities:
  ack: {{type: ack, ack: {{crossNamespace: true}}}}
  cd: {{type: argocd, argocd: {{{argo_cd}, admins: {{users: [a]}}, vpcEndpoints: [vpce-00000001]}}}}"
        ),
        &format!(
            "nodeGroups: {{a: {{{al2023}, warmPool: true}}}}
capabilities: {{ack: {{type: ack}}, cd: {{type: argocd, argocd: {{{argo_cd}}}}}}}"
        ),
    );
    assert_eq!(cluster(&made)["KubeApiServerConfig"]["EventTtl"], "60m");
    let cd = &made.properties("capability-cd", "Capability")["Configuration"]["ArgoCd"];
    assert_eq!(cd["RbacRoleMappings"], json!([]));
}

/// What `deploy` sends for `after`, where `before` is deployed.
fn deployed_over(before: &str, after: &str) -> Made {
    let mut made = locked(after, lock_at(2));
    add_off_values(&locked(before, lock_at(2)).assembly, &mut made.assembly);
    let mut again = locked(after, lock_at(2)).assembly;
    add_off_values(&made.assembly, &mut again);
    assert_eq!(again, made.assembly, "the next deploy would change it again");
    made
}

#[test]
fn a_deploy_clears_spot_settings_and_an_entrys_grants() {
    let config = |spot: &str, grants: &str| {
        format!(
            "nodeGroups: {{a: {{type: selfManaged, capacity: spot, \
             spot: {{allocationStrategy: lowest-price, {spot}}}}}}}\n\
             access: [{{principal: 'arn:aws:iam::111122223333:role/dev', {grants}}}]"
        )
    };
    let before = config("maxPrice: '0.1', onDemandBase: 1, pools: 3", "groups: [dev]");
    let made = deployed_over(&before, &config("", "policies: [{name: AmazonEKSViewPolicy}]"));
    let spot =
        &made.properties("nodes-a", "Group")["MixedInstancesPolicy"]["InstancesDistribution"];
    let sent = ["SpotMaxPrice", "OnDemandBaseCapacity", "SpotInstancePools"].map(|key| &spot[key]);
    assert_eq!(json!(sent), json!(["", 0, 2]));
    assert_eq!(made.all("access", "AWS::EKS::AccessEntry")[0]["KubernetesGroups"], json!([]));
}

#[test]
fn an_entry_goes_back_to_the_username_that_eks_derives() {
    for (principal, derived) in [
        ("role/teams/dev", "arn:aws:sts::111122223333:assumed-role/dev/{{SessionName}}"),
        ("user/ann", "arn:aws:iam::111122223333:user/ann"),
    ] {
        let entry = format!("principal: 'arn:aws:iam::111122223333:{principal}', groups: [dev]");
        let config = |more: &str| format!("{GROUP}\naccess: [{{{entry}, {more}}}]");
        let username = |before: &str| {
            let made = deployed_over(&config(before), &config(""));
            made.all("access", "AWS::EKS::AccessEntry")[0].get("Username").cloned()
        };
        assert_eq!((username("username: builder"), username("")), (Some(json!(derived)), None));
    }
}

#[test]
fn a_warm_pool_is_turned_off_in_a_group_that_outlives_it() {
    let config = |template: &str, pool: &str| {
        format!("nodeGroups: {{a: {{launchTemplate: {template}, {pool}}}, linux: {{}}}}")
    };
    let pool_after = |template: &str| {
        let before = config(template, "warmPool: {maxPrepared: 2}");
        let made = deployed_over(&before, &config(template, ""));
        made.properties("nodes-a", "Group").get("WarmPoolConfig").cloned()
    };
    assert_eq!(pool_after("{image: {family: windows2022}}"), Some(json!({"Enabled": false})));
    assert_eq!(pool_after("{image: {family: al2023}}"), None);
}

#[test]
fn a_raw_resource_is_deployed_as_written() {
    let addon = |more: &str| {
        let properties = format!("{{ClusterName: demo, AddonName: adot, {more}}}");
        format!("{GROUP}\nresources: {{A: {{Type: AWS::EKS::Addon, Properties: {properties}}}}}")
    };
    let made = deployed_over(&addon("ConfigurationValues: '{}'"), &addon(""));
    assert_eq!(made.properties("resources", "A").get("ConfigurationValues"), None);
}

#[test]
fn a_role_that_has_no_off_value_cannot_be_taken_away() {
    let refusals = |before: &str, after: &str| {
        let [before, after] =
            [before, after].map(|it| locked(&format!("{GROUP}\n{it}"), lock_at(2)));
        Vec::from_iter(
            compare(&before.assembly, &after.assembly).refusals.into_iter().map(|it| it.rule),
        )
    };
    let irsa = "addons: {vpc-cni: {identity: irsa, role: {}}}";
    assert_eq!(refusals(irsa, ""), ["role-stays"]);
    assert_eq!(refusals(irsa, "addons: {vpc-cni: {role: {}}}"), [""; 0]);
    let chained = "serviceAccounts: {web/app: {targetRoleArn: 'arn:aws:iam::444455556666:role/a'}}";
    assert_eq!(refusals(chained, "serviceAccounts: {web/app: {}}"), ["role-stays"]);
    assert_eq!(refusals(chained, &chained.replace("role/a", "role/b")), [""; 0]);
    assert_eq!(refusals(chained, ""), [""; 0]);
    let limited = "serviceAccounts: {web/app: \
                   {sessionPolicy: [{Effect: Allow, Action: 's3:Get*', Resource: '*'}]}}";
    assert_eq!(refusals(limited, "serviceAccounts: {web/app: {}}"), ["role-stays"]);
    assert_eq!(refusals(limited, &limited.replace("s3:Get*", "*")), [""; 0]);
}
