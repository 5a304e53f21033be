//! Keeps a policy off other clusters' resources where names cannot tell them apart.
//!
//! The conditions are on what is allowed. An explicit deny would also undo another cluster's policy
//! on the same role.

use serde_json::Value as Json;

use super::policy::{Condition, Test};
use super::{Policy, Subject};
use crate::json::{entries, items};

/// The tags in which eksmith, EKS and its controllers name a cluster.
const NAMING_TAGS: [&str; 6] = [
    eksmith_constructs::assembly::CLUSTER_TAG,
    "aws:eks:cluster-name",
    "cluster.k8s.amazonaws.com/name",
    "eks:cluster-name",
    "eks:eks-cluster-name",
    "elbv2.k8s.aws/cluster",
];

/// What a config may borrow from another cluster: how its id starts or the property that names it,
/// its service and kind in an ARN, and the actions that use it without deleting it.
#[rustfmt::skip]
const BORROWED: [(&str, &str, &str, &str); 10] = [
    ("vpc-", "ec2", "vpc", "CreateFlowLogs CreateRouteTable CreateSecurityGroup CreateSubnet CreateVpcEndpoint"),
    ("subnet-", "ec2", "subnet", "CreateNatGateway CreateNetworkInterface CreateVpcEndpoint ModifyVpcEndpoint RunInstances"),
    ("sg-", "ec2", "security-group",
        "AuthorizeSecurityGroupEgress AuthorizeSecurityGroupIngress CreateNetworkInterface CreateVpcEndpoint
         ModifyVpcEndpoint RevokeSecurityGroupEgress RevokeSecurityGroupIngress RunInstances
         UpdateSecurityGroupRuleDescriptionsEgress UpdateSecurityGroupRuleDescriptionsIngress"),
    ("rtb-", "ec2", "route-table",
        "AssociateRouteTable CreateRoute CreateVpcEndpoint DeleteRoute DisassociateRouteTable ModifyVpcEndpoint ReplaceRoute"),
    ("lt-", "ec2", "launch-template", "RunInstances"),
    ("KeyName", "ec2", "key-pair", "RunInstances"),
    ("GroupName", "ec2", "placement-group", "RunInstances"),
    ("fs-", "elasticfilesystem", "file-system",
        "CreateAccessPoint CreateMountTarget DeleteMountTarget ModifyMountTargetSecurityGroups"),
    ("fs-", "fsx", "file-system", "CreateDataRepositoryAssociation"),
    (":key/", "kms", "key", "CreateGrant Decrypt Encrypt GenerateDataKey GenerateDataKeyWithoutPlaintext"),
];

impl Subject<'_> {
    /// Holds unless eksmith's tag names another cluster.
    pub(super) fn unless_anothers(&self) -> Condition {
        self.unless_named_in(&NAMING_TAGS[..1])
    }

    /// Holds in the region, unless any tag names another cluster.
    pub(super) fn in_region_unless_anothers(&self) -> Condition {
        self.in_region().into_iter().chain(self.unless_named_in(&NAMING_TAGS)).collect()
    }

    pub(super) fn in_region(&self) -> Condition {
        [Test::equals("aws:RequestedRegion", &self.cluster().region)].into()
    }

    fn unless_named_in(&self, tags: &[&str]) -> Condition {
        let test = |tag| Test::equals(&format!("aws:ResourceTag/{tag}"), &self.cluster().name);
        tags.iter().map(|tag| test(tag).if_exists()).collect()
    }
}

/// Lets the actions that the policy has use what the templates name, whichever cluster's that is.
pub(super) fn allow_borrowed(policy: &mut Policy, subject: &Subject<'_>) {
    let mut named = Vec::new();
    for resource in subject.resources().chain(subject.direct_resources()) {
        texts("", &resource["Properties"], &mut named);
    }
    for (mark, service, kind, actions) in BORROWED {
        let arns = Vec::from_iter(named.iter().filter_map(|(key, text)| {
            let is_id =
                |rest: &str| rest.len() >= 8 && rest.bytes().all(|it| it.is_ascii_hexdigit());
            if *key == mark || text.strip_prefix(mark).is_some_and(is_id) {
                return Some(subject.arn(service, &format!("{kind}/{text}")));
            }
            let is_arn = text.starts_with("arn:") && text.split(':').nth(2) == Some(service);
            (is_arn && text.contains(mark)).then(|| (*text).to_owned())
        }));
        for action in actions.split_whitespace().map(|name| format!("{service}:{name}")) {
            if policy.has(&action) {
                policy.allow(&action, arns.iter().cloned());
            }
        }
    }
}

/// Collects each text with its key. A policy's resources are not the caller's to use.
fn texts<'a>(key: &'a str, value: &'a Json, found: &mut Vec<(&'a str, &'a str)>) {
    found.extend(value.as_str().map(|text| (key, text)));
    for (key, inner) in entries(value).filter(|(key, _)| *key != "Statement") {
        texts(key, inner, found);
    }
    items(value).iter().for_each(|item| texts(key, item, found));
}
