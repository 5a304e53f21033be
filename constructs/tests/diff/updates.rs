//! Updates of a cluster's parts that EKS refuses, or may refuse.

use crate::Outcome;
use crate::history::section;

#[test]
fn a_capability_is_not_followed_at_once_by_another_of_its_type() {
    let old = "capabilities: {a: {type: kro}}";
    let renamed = section(old, "capabilities: {b: {type: kro}}");
    assert_eq!(renamed.refuses(&["only-one"]).refusals[0].path.as_str(), "capabilities.b");
    section(old, "capabilities: {b: {type: ack}}").refuses(&[]);
    // CloudFormation deletes a capability before it replaces it.
    section(old, "capabilities: {a: {type: ack}}").refuses(&[]);
}

#[test]
fn an_identity_provider_changes_only_under_its_name() {
    let provider = |name: &str, client: &str| {
        format!(
            "identityProviders: {{{name}: {{issuerUrl: 'https://a.example', clientId: {client}}}}}"
        )
    };
    section(&provider("staff", "a"), &provider("people", "a")).refuses(&["only-one"]);
    section(&provider("staff", "a"), &provider("staff", "b")).refuses(&[]);
}

#[test]
fn a_raw_association_or_addon_does_not_become_a_key_in_one_deploy() {
    let association = "resources: {A: {Type: AWS::EKS::PodIdentityAssociation, Properties: \
        {ClusterName: demo, Namespace: web, ServiceAccount: app, \
        RoleArn: 'arn:aws:iam::111122223333:role/a'}}}";
    section(association, "serviceAccounts: {web/app: {}}").refuses(&["only-one"]);
    section(association, "serviceAccounts: {api/app: {}}").refuses(&[]);

    let addon = "resources: {A: {Type: AWS::EKS::Addon, Properties: \
        {ClusterName: demo, AddonName: metrics-server}}}";
    section(addon, "addons: {metrics-server: {}}").refuses(&["only-one"]);
    section(&addon.replace("demo", "other"), "addons: {metrics-server: {}}").refuses(&[]);
}

#[test]
fn an_addon_does_not_take_over_a_service_accounts_association() {
    let addon = "addons: {vpc-cni: {role: {}}}";
    section("serviceAccounts: {kube-system/aws-node: {create: false}}", addon)
        .refuses(&["only-one"]);
    section("serviceAccounts: {kube-system/other: {}}", addon).refuses(&[]);
}

#[test]
fn a_plan_tells_of_a_skipped_version_of_the_cni() {
    let moved = |name: &str, from: u32, to: u32| {
        let at = |minor| format!("addons: {{{name}: {{version: v1.{minor}.0-eksbuild.1}}}}");
        section(&at(from), &at(to))
    };
    for (from, to, next) in [(19, 22, 20), (22, 19, 21)] {
        moved("vpc-cni", from, to).refuses(&[]).says(&[&format!(
            "takes vpc-cni from v1.{from}.0-eksbuild.1 to v1.{to}.0-eksbuild.1, which EKS may refuse \
             as more than one minor version; first deploy it with a `version` of v1.{next}"
        )]);
    }
    moved("vpc-cni", 19, 20).says(&[]);
    moved("coredns", 11, 13).says(&[]);
}
