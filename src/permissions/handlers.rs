//! What CloudFormation does for each resource, by its type's schema and the properties that it has.

use eksmith_constructs::catalogue::{handler_actions, resource_kinds};
use serde_json::{Value as Json, json};

use super::policy::covers;
use super::subject::{pattern, service_of};
use super::{Policy, Subject};
use crate::json::{entries, items, text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    Read,
    /// A deploy also reads, removes and rolls back.
    Write,
    Delete,
}

/// A schema lists what any property could need. By type, the actions that only some call for: each
/// line has those properties, and then the actions, of which `*` ends a pattern.
const OPTIONAL: [(&str, &str); 11] = [
    (
        "AWS::AutoScaling::AutoScalingGroup",
        "TargetGroupARNs,LoadBalancerNames,TrafficSources autoscaling:Attach* autoscaling:Detach* elasticloadbalancing:*
         TrafficSources vpc-lattice:*
         LifecycleHookSpecificationList autoscaling:PutLifecycleHook autoscaling:DeleteLifecycleHook
         NotificationConfigurations,NotificationConfiguration autoscaling:PutNotif* autoscaling:DeleteNotif*
         LaunchConfigurationName,InstanceId ssm:* ec2:Get* cloudwatch:*",
    ),
    ("AWS::EC2::EIP", "InstanceId ec2:AssociateAddress\nTransferAddress ec2:AcceptAddressTransfer"),
    (
        "AWS::EC2::NatGateway",
        "SecondaryAllocationIds,AvailabilityZoneAddresses ec2:AssociateNat* ec2:DisassociateNat*
         SecondaryPrivateIpAddresses,SecondaryPrivateIpAddressCount ec2:AssignPrivate* ec2:UnassignPrivate*",
    ),
    ("AWS::EC2::VPC", "VpcEncryptionControl ec2:CreateVpcEncryptionControl\nInstanceTenancy ec2:ModifyVpcTenancy"),
    ("AWS::EC2::VPCEndpoint", "ServiceNetworkArn,ResourceConfigurationArn vpc-lattice:Create*\nServiceRegion vpce:*"),
    ("AWS::EC2::VPCGatewayAttachment", "VpnGatewayId ec2:AttachVpnGateway ec2:DetachVpnGateway"),
    (
        "AWS::EFS::FileSystem",
        "ReplicationConfiguration elasticfilesystem:CreateReplication* elasticfilesystem:DeleteReplication* iam:PassRole",
    ),
    ("AWS::EKS::Capability", "Configuration sso:* identitystore:*"),
    (
        "AWS::EKS::Cluster",
        "EncryptionConfig kms:*
         ComputeConfig,OutpostConfig iam:CreateInstanceProfile iam:DeleteInstanceProfile iam:TagInstanceProfile \
            iam:GetInstanceProfile iam:AddRoleTo* iam:RemoveRoleFrom*",
    ),
    (
        "AWS::Logs::LogGroup",
        "KmsKeyId logs:AssociateKmsKey logs:DisassociateKmsKey
         DataProtectionPolicy logs:PutDataProtectionPolicy logs:CreateLogDelivery firehose:*
         DataProtectionPolicy,ResourcePolicyDocument logs:PutResourcePolicy logs:DeleteResourcePolicy
         FieldIndexPolicies logs:PutIndexPolicy logs:DeleteIndexPolicy",
    ),
    (
        "AWS::S3::Bucket",
        "MetadataConfiguration,MetadataTableConfiguration s3tables:* s3:CreateBucketMetadata* s3:UpdateBucketMetadata* \
            s3:DeleteBucketMetadata*
         ReplicationConfiguration iam:PassRole s3:PutReplicationConfiguration
         WebsiteConfiguration s3:PutBucketWebsite s3:DeleteBucketWebsite
         AccessControl s3:PutBucketAcl",
    ),
];

pub(super) fn allow(policy: &mut Policy, subject: &Subject<'_>, work: Work) {
    // Its stack is made only when it is needed, so no assembly holds it.
    let bucket = (work != Work::Read && subject.has_large_template())
        .then(|| json!({"Type": "AWS::S3::Bucket"}));
    for resource in subject.resources().chain(&bucket) {
        allow_for(policy, subject, resource, work);
    }
}

pub(super) fn allow_for(policy: &mut Policy, subject: &Subject<'_>, resource: &Json, work: Work) {
    let (kind, properties) = (text(&resource["Type"]), &resource["Properties"]);
    let Some(listed) = handler_actions(kind) else {
        return policy.unknown.extend((work != Work::Read).then(|| kind.to_owned()));
    };
    let mut actions = match work {
        Work::Read => Vec::new(),
        Work::Write => [listed.write, listed.delete].concat(),
        Work::Delete => listed.delete,
    };
    actions.retain(|action| !is_uncalled_for(kind, properties, action));
    actions.extend(listed.read.into_iter().filter(|_| work != Work::Delete));

    let own = own_arns(subject, kind, properties);
    for action in actions {
        let is_its_kind = |(service, kind, _): &&(&str, &str, _)| {
            service_of(action) == *service && resource_kinds(action).any(|it| it.starts_with(kind))
        };
        let linked_roles = || subject.arn("iam", "role/aws-service-role/*");
        match (action, own.iter().find(is_its_kind)) {
            ("iam:PassRole", _) => subject.allow_on(policy, action, subject.roles()),
            ("iam:CreateServiceLinkedRole", _) => policy.allow(action, [linked_roles()]),
            ("iam:PutRolePolicy", _) if kind.starts_with("AWS::FSx::") => {
                policy.allow(action, [linked_roles()])
            }
            (_, Some((service, _, names))) => {
                subject.allow_on(policy, action, names.iter().map(|it| subject.arn(service, it)))
            }
            _ => subject.allow(policy, action),
        }
    }
    if work == Work::Write {
        allow_references(policy, subject, properties);
    }
}

fn is_uncalled_for(kind: &str, properties: &Json, action: &str) -> bool {
    let lines =
        OPTIONAL.iter().filter(|(its, _)| *its == kind).flat_map(|(_, lines)| lines.lines());
    lines.filter_map(|line| line.trim().split_once(' ')).any(|(keys, actions)| {
        actions.split_whitespace().any(|pattern| covers(pattern, action))
            && keys.split(',').all(|key| properties[key].is_null())
    })
}

/// What a resource's handlers act on, if that can be named now: its service, IAM's word for its
/// kind, and the last part of each ARN.
fn own_arns(
    subject: &Subject<'_>,
    kind: &str,
    properties: &Json,
) -> Option<(&'static str, &'static str, Vec<String>)> {
    let names = |start: &str, key| {
        Vec::from_iter(subject.names(kind, properties, key).iter().map(|it| format!("{start}{it}")))
    };
    let in_iam = |word, key| {
        let names = subject.paths_and_names(kind, properties, key);
        ("iam", word, names.iter().map(|it| format!("{word}{it}")).collect())
    };
    // A reference is to one of the cluster's own.
    let all = |kind: &str, key| {
        let own = subject.resources().filter(|it| it["Type"] == kind);
        Vec::from_iter(own.flat_map(|it| subject.names(kind, &it["Properties"], key)))
    };
    let buckets = |names: Vec<String>| names.iter().map(|it| it.to_lowercase()).collect();
    Some(match kind {
        "AWS::AutoScaling::AutoScalingGroup" => {
            let groups = names("autoScalingGroup:*:autoScalingGroupName/", "AutoScalingGroupName");
            ("autoscaling", "autoScalingGroup", groups)
        }
        "AWS::EC2::KeyPair" => ("ssm", "parameter", vec!["parameter/ec2/keypair/*".to_owned()]),
        "AWS::EKS::Cluster" => {
            ("iam", "instance-profile", vec!["instance-profile/eks-*".to_owned()])
        }
        "AWS::Events::Rule" if properties["EventBusName"].is_null() => {
            ("events", "rule", names("rule/", "Name"))
        }
        "AWS::FSx::DataRepositoryAssociation" => {
            let path = pattern(&properties["DataRepositoryPath"])?;
            ("s3", "bucket", vec![path.strip_prefix("s3://")?.split('/').next()?.to_owned()])
        }
        "AWS::IAM::InstanceProfile" => in_iam("instance-profile", "InstanceProfileName"),
        "AWS::IAM::ManagedPolicy" => in_iam("policy", "ManagedPolicyName"),
        "AWS::IAM::OIDCProvider" => {
            let of_eks = || format!("oidc?eks.{}.*", subject.cluster().region);
            let issuer = pattern(&properties["Url"])
                .map_or_else(of_eks, |url| url.replacen("https://", "", 1));
            ("iam", "oidc-provider", vec![format!("oidc-provider/{issuer}")])
        }
        "AWS::IAM::Role" => in_iam("role", "RoleName"),
        "AWS::IAM::RolePolicy" if properties["RoleName"]["Ref"].is_string() => {
            ("iam", "role", subject.own_roles())
        }
        "AWS::Logs::LogGroup" => {
            let groups = names("log-group:", "LogGroupName").into_iter();
            ("logs", "log-group", groups.flat_map(|it| [format!("{it}:*"), it]).collect())
        }
        "AWS::S3::Bucket" => ("s3", "bucket", buckets(names("", "BucketName"))),
        "AWS::S3::BucketPolicy" => {
            let names = pattern(&properties["Bucket"])
                .map_or_else(|| all("AWS::S3::Bucket", "BucketName"), |it| vec![it]);
            ("s3", "bucket", buckets(names))
        }
        "AWS::SQS::Queue" => ("sqs", "queue", names("", "QueueName")),
        "AWS::SQS::QueuePolicy"
            if items(&properties["Queues"]).iter().all(|it| it["Ref"].is_string()) =>
        {
            ("sqs", "queue", all("AWS::SQS::Queue", "QueueName"))
        }
        _ => return None,
    })
    .filter(|(.., names)| !names.is_empty())
}

/// CloudFormation itself reads what a `{{resolve:…}}` names.
fn allow_references(policy: &mut Policy, subject: &Subject<'_>, value: &Json) {
    let written = pattern(value).unwrap_or_default();
    for reference in written.split("{{resolve:").skip(1).filter_map(|rest| rest.split("}}").next())
    {
        match reference.split_once(':') {
            Some(("ssm" | "ssm-secure", name)) => {
                policy.allow("ssm:GetParameters", [subject.parameter(name)])
            }
            Some(("secretsmanager", id)) => {
                let id =
                    Vec::from_iter(id.split(':').take(if id.starts_with("arn:") { 7 } else { 1 }));
                policy.allow("secretsmanager:GetSecretValue", subject.secret(&id.join(":")));
            }
            _ => {}
        }
    }
    let inner =
        entries(value).filter(|(key, _)| *key != "Fn::Sub").map(|(_, it)| it).chain(items(value));
    inner.for_each(|it| allow_references(policy, subject, it));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_optional_action_is_one_that_its_type_lists() {
        for (kind, lines) in OPTIONAL {
            let listed = handler_actions(kind).unwrap();
            for pattern in lines.lines().flat_map(|line| line.split_whitespace().skip(1)) {
                assert!(listed.write.iter().any(|it| covers(pattern, it)), "{kind} {pattern}");
            }
        }
    }
}
