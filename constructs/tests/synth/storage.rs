//! File systems, buckets and volumes.

use std::collections::BTreeMap;

use eksmith_constructs::assembly::StepRole;
use eksmith_constructs::diff::{self, Observed};
use eksmith_constructs::lock::Lock;
use serde_json::{Value as Json, json};

use crate::support::{Made, cluster, locked, synth};

const GPU: &str = "nodeGroups:
  system: {}
  gpu: {instanceTypes: [p5.48xlarge], launchTemplate: {efa: true, capacityReservation: auto}}
";

fn lustre(settings: &str) -> String {
    format!("{GPU}storage: {{lustre: {{data: {{{settings}}}}}}}")
}

fn subnet(made: &Made) -> &Json {
    &made.properties("store-lustre-data", "FileSystem")["SubnetIds"][0]["Ref"]
}

fn statements<'a>(made: &'a Made, step: &str) -> &'a Json {
    &made.properties(step, "Role")["Policies"][0]["PolicyDocument"]["Statement"]
}

#[test]
fn lustre_follows_the_efa_group_and_stays_when_that_moves() {
    let first = locked(&lustre(""), Lock::default());
    assert_eq!(subnet(&first), "NetworkPrivateSubnetD");

    let mut lock = first.lock.clone();
    lock.reservations.values_mut().for_each(|it| it.zone = "us-west-2c".to_owned());
    let synthesis = cluster(&lustre("")).synth_with(&lock, &BTreeMap::new());
    let said = Vec::from_iter(synthesis.diagnostics.iter().map(|it| it.message.as_str()));
    assert_eq!(said, ["gpu is in us-west-2c, and this file system stays in us-west-2d"]);
    let moved = Made::from(synthesis);
    assert_eq!(moved.template("store-lustre-data"), first.template("store-lustre-data"));

    // Its subnet and its zone outlast its place in the config.
    let without = locked(GPU, moved.lock);
    assert!(without.template("network")["Resources"]["PrivateSubnetD"].is_object());
    assert_eq!(subnet(&locked(&lustre(""), without.lock)), "NetworkPrivateSubnetD");
}

#[test]
fn a_guess_is_not_pinned() {
    assert_eq!(synth(&lustre("")).lock.pins, BTreeMap::new());
}

#[test]
fn the_data_depends_on_nothing_that_goes_with_the_cluster() {
    let made = synth(&format!(
        "{GPU}storage: {{lustre: {{a: {{}}}}, efs: {{a: {{}}}}, buckets: {{a: {{}}}}}}"
    ));
    for (step, id, needs) in [
        ("store-lustre-a", "FileSystem", &["network"][..]),
        ("store-efs-a", "FileSystem", &[]),
        ("store-buckets-a", "Bucket", &[]),
    ] {
        assert!(made.assembly.steps[step].needs.iter().eq(needs), "{step}");
        let resource = &made.template(step)["Resources"][id];
        assert_eq!(resource["DeletionPolicy"], "RetainExceptOnCreate");
        assert_eq!(resource["UpdateReplacePolicy"], "Retain");
    }
    assert_eq!(made.properties("store-efs-a", "FileSystem")["Encrypted"], true);
    let built = made.all("network", "AWS::EC2::Subnet").len() / 2;
    assert_eq!(made.all("custom-mount-efs-a", "AWS::EFS::MountTarget").len(), built);
}

#[test]
fn a_renamed_store_keeps_its_resources_and_the_lock_remembers() {
    let config = |entry: &str| format!("{GPU}storage: {{lustre: {{{entry}, claims: [a/b]}}}}}}");
    let first = locked(&config("data: {size: 1200"), Lock::default());
    let mut lock = first.lock.clone();
    for entry in
        ["b: {renamedFrom: data", "b: {size: 1200", "c: {renamedFrom: b", "c: {renamedFrom: b"]
    {
        let renamed = locked(&config(entry), lock);
        let diff = diff::compare(&first.assembly, &renamed.assembly);
        assert!(diff.is_empty() && diff.kept.is_empty(), "{entry}: {diff:#?}");
        lock = renamed.lock;
    }
    let mistyped = locked(&config("b: {renamedFrom: dat"), first.lock);
    assert!(locked(&config("b: {renamedFrom: data"), mistyped.lock).has("store-lustre-data"));
}

#[test]
fn a_store_that_leaves_is_kept_unless_it_is_named() {
    let before = locked(&lustre("claims: [a/b]"), Lock::default());
    let after = locked(GPU, before.lock.clone());
    let mut observed = Observed { storage_drivers: Some([].into()), ..Observed::default() };
    let kept = diff::compare_deployed(&before.assembly, &after.assembly, &observed);
    assert_eq!(kept.of_step("store-lustre-data").count(), 0);
    assert_eq!(kept.of_step("manifests/claims-lustre-data").count(), 2);
    assert!(kept.kept["store-lustre-data"].text.ends_with("--allow-delete storage.lustre.data"));
    assert_eq!(kept.consent_ids(), [""; 0]);

    observed.agreed = vec!["storage.lustre.data".to_owned()];
    let deleted = diff::compare_deployed(&before.assembly, &after.assembly, &observed);
    assert_eq!((deleted.consent_ids(), deleted.kept.len()), (vec!["storage.lustre.data"], 0));
}

#[test]
fn what_would_lose_the_data_or_fail_late_is_refused_in_the_plan() {
    let before = locked(&lustre("size: 2400, s3: 's3://one', claims: [a/b]"), Lock::default());
    let refusals = |config: &str| {
        let diff = diff::compare(&before.assembly, &locked(config, before.lock.clone()).assembly);
        Vec::from_iter(diff.refusals.into_iter().map(|it| it.message)).join("; ")
    };
    for (settings, cause) in [
        ("size: 1200", "cannot shrink 2400 GiB to 1200"),
        ("size: 2400, zone: us-west-2a", "cannot move"),
        ("size: 4800, throughput: 500", "at once"),
        ("size: 2400, s3: 's3://two'", "one link"),
    ] {
        assert!(refusals(&lustre(settings)).contains(cause), "{settings}");
    }
    let moved = format!("{GPU}storage: {{efs: {{data: {{claims: [a/b]}}}}}}");
    assert!(refusals(&moved).contains("cannot move the PersistentVolumeClaim"));
    assert_eq!(refusals(&lustre("size: 4800, s3: 's3://one'")), "");

    let unlinked = locked(&lustre("size: 2400, claims: [a/b]"), before.lock.clone());
    let linking = diff::compare(&unlinked.assembly, &before.assembly);
    assert_eq!(linking.consent_ids(), ["store-lustre-data/Link"]);
}

#[test]
fn lustre_over_efa_sets_up_its_group_and_no_other() {
    let made = synth(
        "nodeGroups:
  system: {launchTemplate: {image: {family: al2023}}}
  gpu: {instanceTypes: [p5.48xlarge], launchTemplate: {efa: true, image: {family: al2023}}}
storage: {lustre: {data: {efa: true}}}",
    );
    let file_system = made.properties("store-lustre-data", "FileSystem");
    assert_eq!(file_system["StorageCapacity"], 4800);
    assert_eq!(file_system["LustreConfiguration"]["EfaEnabled"], true);
    assert!(made.user_data("gpu").contains(r#"--net efa --if "${devices[i]}""#));
    assert!(!made.user_data("system").contains("lnetctl"));
    for kind in ["AWS::EC2::SecurityGroupIngress", "AWS::EC2::SecurityGroupEgress"] {
        let rules = made.all("custom-mount-lustre-data", kind);
        assert_eq!(rules.iter().filter(|it| it["IpProtocol"] == "-1").count(), 2, "{kind}");
    }
}

#[test]
fn each_role_reaches_only_its_own_buckets() {
    let made = synth(
        "autoMode: true
serviceAccounts: {a/reader: {role: {presets: [ssm]}}}
storage:
  buckets:
    sets: {existing: sets, claims: [a/sets], read: [a/reader]}
    logs: {existing: logs, write: [a/writer]}",
    );
    let reading = json!([
        {"Action": ["s3:ListBucket"], "Effect": "Allow", "Resource": ["arn:aws:s3:::sets"]},
        {"Action": ["s3:GetObject"], "Effect": "Allow", "Resource": ["arn:aws:s3:::sets/*"]},
    ]);
    assert_eq!(*statements(&made, "account-a.reader"), reading);
    assert_eq!(*statements(&made, "addon-aws-mountpoint-s3-csi-driver"), reading);
    let writing = &statements(&made, "account-a.writer")[1];
    assert_eq!(writing["Resource"], json!(["arn:aws:s3:::logs/*"]));
    assert!(writing["Action"].to_string().contains("s3:PutObject"));
    let options = &made.object("claims-buckets-sets", "PersistentVolume")["spec"]["mountOptions"];
    assert_eq!(*options, json!(["allow-other", "read-only"]));
    assert!(!made.has("store-buckets-sets"));
}

#[test]
fn a_driver_may_only_look_unless_it_is_listed_and_has_a_class_or_a_preset() {
    let step = "addon-aws-fsx-csi-driver";
    let narrow = synth(&lustre(""));
    assert_eq!(narrow.properties(step, "Role")["ManagedPolicyArns"], Json::Null);
    assert_eq!(statements(&narrow, step)[0]["Action"], json!(["fsx:DescribeFileSystems"]));

    let listed = synth(&format!("{}\naddons: {{aws-fsx-csi-driver: {{}}}}", lustre("")));
    assert_eq!(listed.properties(step, "Role"), narrow.properties(step, "Role"));
    let class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, \
                 provisioner: fsx.csi.aws.com}";
    let with_class = format!("{{}}}}\nmanifests: {{z: {{objects: [{class}]}}}}");
    for rest in [&with_class, "{role: {presets: [fsx]}}}"] {
        let wide = synth(&format!("{}\naddons: {{aws-fsx-csi-driver: {rest}", lustre("")));
        assert!(wide.properties(step, "Role").to_string().contains("AmazonFSxFullAccess"));
    }
    let ebs = |addons: &str| {
        let made = synth(&format!("nodeGroups: {{a: {{}}}}\nstorage: {{ebs: true}}\n{addons}"));
        made.properties("addon-aws-ebs-csi-driver", "Role").clone()
    };
    assert_eq!(ebs("addons: {aws-ebs-csi-driver: {}}"), ebs(""));
    let values = listed.properties(step, "Addon")["ConfigurationValues"].as_str().unwrap();
    assert_eq!(values, r#"{"node":{"tolerations":[{"operator":"Exists"}]}}"#);
}

#[test]
fn ebs_has_a_class_for_each_kind_of_node() {
    for (nodes, provisioner, has_driver) in [
        ("nodeGroups: {a: {}}", "ebs.csi.aws.com", true),
        ("autoMode: true", "ebs.csi.eks.amazonaws.com", false),
    ] {
        let made = synth(&format!("{nodes}\nstorage: {{ebs: true}}\nmanifests: {{app: {{}}}}"));
        let class = made.object("classes-ebs", "StorageClass");
        assert_eq!(class["provisioner"], provisioner);
        assert_eq!(class["parameters"], json!({"encrypted": "true", "type": "gp3"}));
        assert_eq!(
            class["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"],
            "true"
        );
        assert_eq!(made.has("addon-aws-ebs-csi-driver"), has_driver);
        assert!(made.orders("manifests/classes-ebs", "manifests/app"));
    }
}

#[test]
fn a_private_cluster_gets_the_drivers_endpoints() {
    let made = synth(
        "network: {nat: none, endpoints: true}\nnodeGroups: {a: {}}\nstorage: {lustre: {a: {}}, efs: {a: {}}}",
    );
    for id in ["EndpointFsx", "EndpointElasticfilesystem", "EndpointS3", "EndpointEksAuth"] {
        assert!(made.properties("egress", id).is_object());
    }
}

#[test]
fn claims_go_before_their_way_in() {
    let made = synth("nodeGroups: {a: {}}\nstorage: {efs: {home: {claims: [a/b]}}}");
    assert!(
        made.assembly.steps["manifests/claims-efs-home"].needs.contains("custom-mount-efs-home")
    );
}

#[test]
fn a_reader_does_not_make_the_mounts_of_a_new_bucket_read_only() {
    for (settings, option) in [("read: [b/c]", "allow-delete"), ("existing: sets", "read-only")] {
        let made = synth(&format!(
            "autoMode: true\nstorage: {{buckets: {{a: {{claims: [a/b], {settings}}}}}}}"
        ));
        let volume = made.object("claims-buckets-a", "PersistentVolume");
        assert_eq!(volume["spec"]["mountOptions"][1], option);
    }
}

#[test]
fn a_driver_that_eksmith_does_not_run_is_left_alone_or_reported() {
    let chart = |name: &str| {
        format!("charts: {{a: {{chart: 'oci://example.com/{name}', version: 1.0.0}}}}")
    };
    let efs =
        synth(&format!("{GPU}storage: {{efs: {{a: {{}}}}}}\n{}", chart("aws-efs-csi-driver")));
    assert!(!efs.has("addon-aws-efs-csi-driver"));

    let name = "aws-mountpoint-s3-csi-driver";
    for (more, rule) in [
        (chart(name), "foreign-grant"),
        (
            format!("addons: {{{name}: {{role: {{arn: 'arn:aws:iam::111122223333:role/a'}}}}}}"),
            "foreign-grant",
        ),
        (format!("addons: {{{name}: false}}"), "no-driver"),
    ] {
        let config = format!("{GPU}storage: {{buckets: {{a: {{claims: [a/b]}}}}}}\n{more}");
        let found = cluster(&config).synth().diagnostics;
        assert_eq!(Vec::from_iter(found.iter().map(|it| &it.rule)), [rule], "{more}");
    }
}

#[test]
fn a_stack_is_kept_for_its_role_and_not_for_its_name() {
    let mut before = locked(&lustre(""), Lock::default()).assembly;
    let after = locked(GPU, Lock::default()).assembly;
    let mut store = before.steps["store-lustre-data"].clone();
    before.steps.insert("archive".to_owned(), store.clone());
    store.role = StepRole::Construct;
    before.steps.insert("store-lustre-data".to_owned(), store);

    let diff = diff::compare(&before, &after);
    assert!(diff.kept.keys().eq(["archive"]), "{:?}", diff.kept);
    assert_ne!(diff.of_step("store-lustre-data").count(), 0);
}

#[test]
fn mount_targets_are_an_entrys_own_only_if_its_stack_made_them() {
    let entries = "storage: {efs: {a: {}, b: {existing: fs-0123456789abcdef0}}}";
    for (maker, is_own) in [("custom-mount-efs-b", true), ("custom-mount-efs-a", false)] {
        let mut lock = synth(GPU).lock;
        let fact = json!({
            "vpc": "vpc-00000001", "vpcMadeFor": "demo", "securityGroup": "sg-00000001",
            "securityGroupMadeBy": format!("demo/{maker}"),
        });
        lock.file_systems
            .insert("fs-0123456789abcdef0".to_owned(), serde_json::from_value(fact).unwrap());
        let made = locked(&format!("{GPU}{entries}"), lock);
        assert_eq!(made.has("custom-mount-efs-b"), is_own, "{maker}");
        assert_eq!(made.has("custom-mount-existing"), !is_own, "{maker}");
    }
}
